"""What rational witnesses prove: bounds without float64's floor, and inseparability."""

import math

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.precise import PreciseSpace, enclose
from svmcheck.arithmetic.rational import ZERO, RationalForm, are_rational, is_rational, rationals
from svmcheck.arithmetic.rounding import root
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.objective import best_levels
from svmcheck.model.arrays import Rows, dense


def witness_bounds(candidate: Candidate) -> tuple[float, float, float, Rational]:
    """D(α), P(s·w(α), b), the radius and s, in rationals. An infeasible witness proves nothing."""
    assert isinstance(candidate.space, PreciseSpace)
    assert candidate.f.witness is not None
    form, exact = candidate.form, candidate.space.exact
    alpha, b = candidate.f.witness
    if not _feasible(exact, alpha) or (form.problem.intercept == "none" and b != 0):
        return -math.inf, math.inf, math.inf, 1
    c = alpha * exact.y
    g, g_error = candidate.space.times(c)
    norm2 = c @ g + alpha @ g_error
    curvature = norm2 + exact.ridge * alpha @ alpha + exact.bias * c.sum() ** 2
    dual = alpha @ exact.fixed_target - curvature / 2

    primal = (norm2 + (b * b / exact.bias if form.bias else ZERO)) / 2 + exact.total * b
    shortfall = exact.fixed_target - exact.y * (g + b) + g_error
    for side in (form.y > 0, form.y < 0) if form.mass else ():
        rows = side & form.active
        level = best_levels(shortfall[rows], exact.cost[rows], exact.mass / 2)[1]
        shortfall[side] -= level
        primal += exact.mass / 2 * level
    slack, stretch = np.maximum(shortfall, ZERO)[form.active], 1
    if not form.hard:
        primal += exact.cost[form.active] @ (slack * slack if form.squared else slack)
    elif slack.max() < 1:
        stretch = 1 / (1 - slack.max())
        primal *= stretch * stretch
    else:
        return enclose(dual).low, math.inf, math.inf, 1
    radius = (
        root(enclose(2 * (primal - dual))).high
        + root(enclose((stretch - 1) ** 2 * 2 * primal)).high
    )
    return enclose(dual).low, enclose(primal).high, radius, stretch


def exactly_feasible(exact: RationalForm, alpha: Rationals) -> Rationals:
    """α in its box, and with each equality met exactly by as few rows as will do.

    Rows inside the box go first, since one that leaves its bound must then lie on the margin. Next
    come those on the heavier side, which can fall.
    """
    form = exact.form
    alpha = np.where(form.active, np.maximum(alpha, ZERO), ZERO)
    alpha = np.minimum(alpha, exact.cost) if form.boxed else alpha
    alpha = _padded(exact, alpha) if form.mirrored and form.mass else alpha
    for (side, _), total in zip(form.equalities, exact.totals, strict=True):
        rows = np.arange(len(alpha))[side]
        excess = alpha[rows] @ exact.y[rows] - total
        heavy = exact.y[rows] * excess > 0
        bounded = (alpha[rows] == 0) | ((alpha[rows] == exact.cost[rows]) & form.boxed)
        for i in rows[np.lexsort((~heavy, bounded))]:
            if not excess:
                break
            moved = max(alpha[i] - exact.y[i] * excess, ZERO)
            moved = min(moved, exact.cost[i]) if form.boxed or not form.active[i] else moved
            excess += exact.y[i] * (moved - alpha[i])
            alpha[i] = moved
    return np.asarray(alpha)


def _padded(exact: RationalForm, alpha: Rationals) -> Rationals:
    """A closed tube leaves Σα short of ν. Raising both copies of a row changes neither w nor D."""
    above, below = np.split(alpha.copy(), 2)
    lack = exact.mass / 2 - max(above.sum(), below.sum())
    for i in range(len(above)):
        if not lack > 0:
            break
        step = max(min(exact.cost[i] - max(above[i], below[i]), lack), ZERO)
        above[i], below[i], lack = above[i] + step, below[i] + step, lack - step
    return np.append(above, below)


def proves_inseparable(form: Form, rows: Rows, weights: Rationals) -> bool:
    """Whether λ ≥ 0, λ ≠ 0 on these rows has Σλyφ(x) = 0, and Σλy = 0 if there is an intercept.

    Then Σλᵢyᵢf(xᵢ) = 0 for every f, so no f has all its margins positive (Farkas).
    """
    if len(rows) != len(weights) or not (
        np.isin(rows, np.arange(len(form.y))).all() and are_rational(weights)
    ):
        return False
    c = weights * rationals(form.y[rows])
    if not (form.active[rows].all() and (weights >= 0).all() and weights.any()):
        return False
    if form.problem.intercept != "none" and c.sum() != 0:
        return False
    if form.linear:
        return not (c @ rationals(_used_columns(form, rows))).any()
    if is_rational(form.kernel) and form.stored_gram is not None:
        return not (c @ rationals(form.stored_gram[form.origin[rows]])).any()
    if form.kernel.name in ("poly", "conjunctions") and is_rational(form.kernel):
        points = rationals(_used_columns(form, rows))
        return bool(c @ RationalForm(form).formula(points, points) @ c == 0)
    # Whatever the kernel, identical rows have identical features.
    constant = form.kernel.name == "rbf" and form.kernel.gamma == 0
    _, group = np.unique(_used_columns(form, rows) * (not constant), axis=0, return_inverse=True)
    return all(c[group.ravel() == k].sum() == 0 for k in np.unique(group))


def _used_columns(form: Form, rows: Rows) -> np.ndarray:
    X = form.X[rows]
    return dense(X[:, np.union1d(X.nonzero()[1], [0])])


def _feasible(exact: RationalForm, alpha: Rationals) -> bool:
    form = exact.form
    in_box = (alpha <= exact.cost).all() if form.boxed else not alpha[~form.active].any()
    if form.mirrored and form.mass:
        alpha = _padded(exact, alpha)
    sums = [alpha[rows] @ exact.y[rows] for rows, _ in form.equalities]
    return bool((alpha >= 0).all() and in_box and sums == exact.totals)
