"""Sequential minimal optimisation for a support vector machine, in plain NumPy."""

import numpy as np


def smo(K, y, C, tol=1e-6, max_steps=1_000_000):
    """Maximise Σα − ½ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ subject to 0 ≤ αᵢ ≤ Cᵢ and Σαy = 0.

    K is the kernel matrix, y holds ±1, and C is one number or one for each row. Returns α and
    the b of f(x) = Σ αᵢyᵢK(xᵢ, x) + b. ``tol`` is in units of the margin, so it suits data of any
    scale. No cut-off on α would: multiply X by 1000, and α shrinks a millionfold.
    """
    # In terms of beta = αy the two classes need no separate cases.
    lower, upper = np.minimum(0, y * C), np.maximum(0, y * C)
    beta = np.zeros(len(y))
    diagonal = K.diagonal()

    for _ in range(max_steps):
        # wanted[i] is the b that puts row i on its margin. The KKT conditions say that b is at
        # least this where beta can rise, and at most this where it can fall.
        wanted = y - K @ beta
        floors = np.where(beta < upper, wanted, -np.inf)
        ceilings = np.where(beta > lower, wanted, np.inf)
        i = floors.argmax()
        gaps = floors[i] - ceilings
        if gaps.max() <= tol:
            # A free support vector is both a floor and a ceiling, and so pins b down. If there
            # is none, every b between the two is optimal.
            return np.abs(beta), (floors[i] + ceilings.min()) / 2

        curvatures = diagonal[i] + diagonal - 2 * K[i]
        j = best_partner(gaps, curvatures)

        # Between equal points the objective is linear, so only the box ends the step.
        ideal = gaps[j] / curvatures[j] if curvatures[j] > 0 else np.inf
        room_i, room_j = upper[i] - beta[i], beta[j] - lower[j]
        step = min(ideal, room_i, room_j)

        # Land on a bound exactly: one rounding error short of it, the row would count as free.
        beta[i] = upper[i] if step == room_i else beta[i] + step
        beta[j] = lower[j] if step == room_j else beta[j] - step

    raise RuntimeError(f"SMO did not converge in {max_steps} steps. Scale the features or lower C.")


def best_partner(gaps, curvatures):
    """The row whose step would gain most if there were no box: gap² / (2·curvature)."""
    # Not every gap above 0: on rounding errors, equal points would trade α back and forth for ever.
    rows = np.flatnonzero(gaps >= gaps.max() / 100)
    flat = rows[curvatures[rows] <= 0]
    if len(flat):
        return flat[gaps[flat].argmax()]
    return rows[(gaps[rows] ** 2 / curvatures[rows]).argmax()]
