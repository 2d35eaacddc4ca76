"""The C that a linear model's own stationarity shows, with no solve.

At an optimum w = C·v + Σ cⱼxⱼ, where v is the pull of the rows with slack at C = 1, and the sum is
over the rows on the corner of a hinge. Projected off those rows, w and v are parallel, and C is
their ratio. This is only a first guess: the search confirms it, and the judge knows nothing of it.
"""

import math
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.rounding import largest
from svmcheck.bounds.candidate import Candidate
from svmcheck.model.arrays import Matrix, Vector
from svmcheck.readers.reading import DEFAULT_C
from svmcheck.readers.tolerances import CORNER, PROJECTED, SHOWN_COST

_PRODUCTS = 200  # text takes about thirty; past this a solve is cheaper


class Shown(NamedTuple):
    C: float
    doubt: float
    """Relative to C: how far w is from being parallel to v."""


def shown_cost(model: Candidate) -> Shown | None:
    form, r = model.form, model.shortfall
    X, has_b = form.problem.X, form.problem.intercept != "none"
    width = 0.0 if form.squared else CORNER * model.unit
    pull = form.y * form.weights * (2 * np.maximum(r, 0) if form.squared else r > width)
    corner = np.flatnonzero(form.active & (np.abs(r) < width))
    rows, first = np.unique(form.origin[corner], return_index=True)
    # The intercept is one more coordinate, with the feature 1.
    w = np.append(np.asarray(model.f.w), model.f.b / form.bias if form.bias else 0.0)
    v = np.append(np.bincount(form.origin, pull) @ X, has_b * pull.sum())
    w, c = _off_the_rows(w, X[rows], has_b)
    if not pull.any():  # every C from the largest multiplier on has this optimum
        found = Shown(max(largest(np.abs(c) / form.weights[corner[first]]), DEFAULT_C), SHOWN_COST)
    else:
        v, _ = _off_the_rows(v, X[rows], has_b)
        C = w @ w / (w @ v)
        found = Shown(float(C), float(np.linalg.norm(w - C * v) / np.linalg.norm(w)))
    return found if 0 < found.C < math.inf and found.doubt >= 0 else None


def _off_the_rows(u: Vector, Z: Matrix, has_b: bool) -> tuple[Vector, Vector]:
    """What the best combination of the rows leaves of u, and its coefficients."""
    if not Z.shape[0]:
        return u, np.zeros(0)
    from scipy.sparse.linalg import LinearOperator, lsqr

    Zt = Z.T
    combination = LinearOperator(
        (len(u), Z.shape[0]),
        lambda c: np.append(Zt @ c, has_b * c.sum()),
        lambda u: Z @ u[:-1] + has_b * u[-1],
        dtype=float,
    )
    c = lsqr(combination, u, atol=PROJECTED, btol=PROJECTED, iter_lim=_PRODUCTS)[0]
    return u - combination @ c, c
