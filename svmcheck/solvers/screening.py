"""Solve on the rows near their margin, with the others held at a bound until they object.

Newton steps on a smoothed hinge show which rows those are, at the cost of one pass each. The
interior-point method then factors only them (after Portnoy and Koenker, 1997).
"""

from contextlib import suppress

import numpy as np

from svmcheck.model.arrays import Mask, Vector
from svmcheck.solvers.hessians import Features, FloatHessian
from svmcheck.solvers.interior_point import interior_point
from svmcheck.solvers.smoothing import Smoothed

_LEAST_ROWS = 128  # fewer would save less than the cost of calling LAPACK
_TALL = 100  # times the rows of a working set
_THINNING = 8  # a tall problem starts from one row in this many
_SPARE = 1.2  # times the rows in the corner, for the first working set
_ROUNDS = 4  # each doubles the working set
_FEW_OBJECTORS = 4  # the active-set method admits these sooner than another round would


def near_optimum(H: FloatHessian, shortfall: Vector | None = None) -> Vector:
    """α with nearly every row at the right bound. A model's shortfalls make it quicker."""
    rows = np.flatnonzero(H.form.active)
    few = _LEAST_ROWS + (2 * H.Z.width if isinstance(H, Features) else 0)
    if len(rows) > 2 * _LEAST_ROWS:
        with suppress(np.linalg.LinAlgError):  # the interior-point method is the more robust
            if shortfall is None and len(rows) > _TALL * few:
                shortfall = _from_a_sample(H)
            smoothed = Smoothed(H, H.form.cost, shortfall)
            smoothed.run(few)
            if H.form.squared and smoothed.exact:
                return np.maximum(smoothed.c * H.y, 0)
            if (alpha := _screened(smoothed, few)) is not None:
                return alpha
    return interior_point(H, rows, np.zeros(len(H.y)))[0]


def _from_a_sample(H: FloatHessian) -> Vector:
    """The first steps have most rows in the corner, and a sample points the same way."""
    cost = H.form.cost * (np.random.default_rng(0).integers(_THINNING, size=len(H.y)) == 0)
    rough = Smoothed(H, cost * (H.form.cost.sum() / cost.sum()))
    rough.run(int(np.count_nonzero(cost)) // _THINNING)
    return rough.shortfall


def _screened(smoothed: Smoothed, few: int) -> Vector | None:
    H, form = smoothed.H, smoothed.H.form
    distance = np.abs(smoothed.shortfall - smoothed.h / 2)
    working = smoothed.corner.copy()
    count = int(_SPARE * np.count_nonzero(working)) + few
    for _ in range(_ROUNDS):
        if count >= len(distance) or not np.isfinite(distance).all():
            return None
        working[np.argpartition(distance, count)[:count]] = True
        working &= form.active
        fixed = form.cost * (smoothed.past & ~working)
        if _can_balance(H, working, fixed):
            alpha, b = interior_point(H, np.flatnonzero(working), fixed)
            objectors = _objectors(H, alpha, b) & ~working
            if np.count_nonzero(objectors) <= _FEW_OBJECTORS:
                return alpha
            # Many objectors mean that too few rows were free, and not that all of these must be.
            working |= objectors & (np.count_nonzero(objectors) <= count)
        count *= 2
    return None


def _can_balance(H: FloatHessian, working: Mask, fixed: Vector) -> bool:
    """Whether these rows can make up Σc = total from strictly inside their box."""
    down, up = (H.form.upper[working & (H.y == sign)].sum() for sign in (-1, 1))
    return not H.form.free or bool(-down < H.total - (fixed * H.y).sum() < up)


def _objectors(H: FloatHessian, alpha: Vector, b: float) -> Mask:
    """The rows on a bound whose margin calls for another α."""
    c, support = alpha * H.y, np.flatnonzero(alpha > 0)
    slope = H.y * (H.knots(H.image(support, c[support]), c)[0] - b)
    return np.asarray(((slope > 0) & (alpha < H.form.upper)) | ((slope < 0) & (alpha > 0)))
