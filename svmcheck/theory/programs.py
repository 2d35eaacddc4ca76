"""Small convex quadratic programs in rationals: the textbook's, and Lemke's method for them.

The method knows nothing of SVMs and shares no code with their solvers, so it is a second exact
route to any quantity that can be written as such a program.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from svmcheck.arithmetic.rational import ZERO, as_flint
from svmcheck.arithmetic.space import Rational, Rationals


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise ½zᵀPz + qᵀz subject to Gz ≥ h, and zⱼ ≥ 0 for all but the first `free` entries."""

    P: Rationals
    q: Rationals
    G: Rationals
    h: Rationals
    free: int = 0


class Minimum(NamedTuple):
    z: Rationals
    value: Rational
    multipliers: Rationals
    """One for each row of G."""


def zeros(*shape: int) -> Rationals:
    return np.full(shape, ZERO, dtype=object)


def ones(*shape: int) -> Rationals:
    return np.full(shape, ZERO + 1, dtype=object)


def identity(n: int) -> Rationals:
    return np.asarray(ones(n, n) * np.eye(n, dtype=object))


def slack_form(P: Rationals, Phi: Rationals, y: Rationals, C: Rational | None) -> Program:
    """Minimise ½wᵀPw + CΣξ over (w, b, ξ ≥ 0), with y(Φw + b) + ξ ≥ 1. With no C there is no ξ."""
    n, d = Phi.shape
    slacks = 0 if C is None else n
    curvature = zeros(d + 1 + slacks, d + 1 + slacks)
    curvature[:d, :d] = P
    costs = np.r_[zeros(d + 1), ones(slacks) * C]
    margins = np.column_stack([y[:, None] * Phi, y, identity(n)[:, :slacks]])
    return Program(curvature, costs, margins, ones(n), free=d + 1)


def projection(x: Rationals, w: Rationals, b: Rational) -> Program:
    """Minimise ½‖p − x‖² over p, less a constant, with w·p + b = 0."""
    return Program(identity(len(x)), -x, *_equalities(w[None, :], -b * ones(1)), free=len(x))


def nearest_hull_points(K: Rationals, y: Rationals) -> Program:
    """Minimise ‖Σ λᵢyᵢφ(xᵢ)‖² over λ ≥ 0 that sum to 1 in each class: the hulls' distance²."""
    classes = np.array([(1 + y) / 2, (1 - y) / 2])
    return Program(2 * np.outer(y, y) * K, zeros(len(y)), *_equalities(classes, ones(2)))


def enclosing_ball(K: Rationals) -> Program:
    """Minimise λᵀKλ − Σ λᵢKᵢᵢ over the simplex. The value is −R², for the smallest ball."""
    return Program(2 * K, -K.diagonal(), *_equalities(ones(1, len(K)), ones(1)))


def lagrangian(X: Rationals, y: Rationals, alpha: Rationals) -> Program:
    """Minimise ½‖w‖² − Σ αᵢyᵢ(w·xᵢ + b) over all (w, b). The Lagrangian is this plus Σα."""
    d = X.shape[1]
    curvature = identity(d + 1)
    curvature[d, d] *= 0
    return Program(curvature, -(alpha * y) @ with_ones(X), zeros(0, d + 1), zeros(0), free=d + 1)


def shortest_in_box(g: Rationals, A: Rationals) -> Program:
    """Minimise ‖g + Aᵀt‖² − ‖g‖² over 0 ≤ t ≤ 1."""
    return Program(2 * A @ A.T, 2 * A @ g, -identity(len(A)), -ones(len(A)))


def with_ones(X: Rationals) -> Rationals:
    """The rows (x, 1), on which b is one more weight."""
    return np.column_stack([X, ones(len(X))])


def _equalities(A: Rationals, c: Rationals) -> tuple[Rationals, Rationals]:
    """Az = c, as two inequalities."""
    return np.vstack([A, -A]), np.r_[c, -c]


def minimise(program: Program) -> Minimum | None:
    """None if the program is infeasible or unbounded. P must be positive semi-definite."""
    P, q, G, h = program.P, program.q, program.G, program.h
    n, m, free = len(q), len(h), program.free
    # A free variable is the difference of two that are not negative.
    index, sign = np.r_[:n, :free], np.r_[ones(n), -ones(free)]
    A = G[:, index] * sign
    M = np.block([[P[np.ix_(index, index)] * np.outer(sign, sign), -A.T], [A, zeros(m, m)]])
    found = _complementary(M, np.r_[q[index] * sign, -h])
    if found is None:
        return None
    z = found[:n] - np.r_[found[n : n + free], zeros(n - free)]
    return Minimum(z, ZERO + z @ (P @ z / 2 + q), found[n + free :])


def _complementary(M: Rationals, q: Rationals) -> Rationals | None:
    """u ≥ 0 with s = Mu + q ≥ 0 and uᵀs = 0. If uᵀMu ≥ 0 for all u, None proves there is none."""
    n = len(q)
    if (q >= 0).all():
        return zeros(n)
    # The columns of s − Mu − t·1 = q are q, s, u and then t, which covers the infeasibility.
    tableau = as_flint(np.column_stack([q, identity(n), -M, -ones(n)]))
    basis, cover = list(range(1, n + 1)), 2 * n + 1
    entering, row = cover, _leaving_row(tableau, dict.fromkeys(range(n), 1))
    while True:
        tableau = _pivoted(tableau, row, entering)
        leaving, basis[row] = basis[row], entering
        if leaving == cover:
            values = zeros(cover)
            values[basis] = [tableau[i, 0] for i in range(n)]
            return values[n + 1 :]
        entering = leaving + n if leaving <= n else leaving - n
        blocking = {i: rate for i in range(n) if (rate := tableau[i, entering]) > 0}
        if not blocking:
            return None
        row = _leaving_row(tableau, blocking)


def _leaving_row(tableau: Any, rates: dict[int, Rational]) -> int:
    """The ratio test. Ties are broken lexicographically, which rules out cycling."""
    rows, column = list(rates), 0
    while len(rows) > 1:
        ratios = [tableau[i, column] / rates[i] for i in rows]
        least = min(ratios)
        rows = [i for i, ratio in zip(rows, ratios, strict=True) if ratio == least]
        column += 1
    return rows[0]


def _pivoted(tableau: Any, row: int, column: int) -> Any:
    factors = np.array([tableau[i, column] for i in range(tableau.nrows())], dtype=object)
    pivot_row = np.array([[tableau[row, j] for j in range(tableau.ncols())]], dtype=object)
    pivot = factors[row]
    factors[row] -= 1
    return tableau - as_flint(factors / pivot) * as_flint(pivot_row)
