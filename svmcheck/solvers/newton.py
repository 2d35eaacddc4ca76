"""Newton's methods, which tell the active-set method at which bound each row belongs.

Newton steps on a smoothed hinge show which rows are near their margin, at the cost of one pass
each. The interior-point method then factors only those, and the others are held at a bound until
they object (after Portnoy and Koenker, 1997).
"""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from svmcheck.arithmetic.rounding import dot
from svmcheck.model.arrays import Mask, Vector
from svmcheck.runtime import progress
from svmcheck.solvers.features import Features
from svmcheck.solvers.hessians import FloatHessian
from svmcheck.solvers.interior import Guess, interior_point
from svmcheck.tolerances import RESOLUTION, UNIT_ROUNDOFF

_LEAST_ROWS = 128  # fewer would save less than the cost of calling LAPACK
_TALL = 100  # times the rows of a working set
_THINNING = 8  # a tall problem starts from one row in this many
_SPARE = 1.2  # times the rows in the corner, for the first working set
_ROUNDS = 5  # each doubles the working set, unless it came near
_FEW_OBJECTORS = 0.02  # of the working set: so near an answer guides the next round


def near_optimum(
    H: FloatHessian, shortfall: Vector | None = None, alpha: Vector | None = None
) -> Vector:
    """α with nearly every row at the right bound. A model's shortfalls and α make it quicker."""
    rows = np.flatnonzero(H.form.active)
    few = _LEAST_ROWS + (2 * H.Z.width if isinstance(H, Features) else 0)
    if len(rows) > 2 * _LEAST_ROWS:
        with suppress(np.linalg.LinAlgError):  # the interior-point method is the more robust
            if shortfall is not None and alpha is not None and H.form.boxed:
                guess = _from_a_model(H, shortfall, alpha)
                is_close = np.count_nonzero(guess.doubtful) <= few
                if is_close and (found := _screened(H, guess, _LEAST_ROWS)) is not None:
                    return found
            if shortfall is None and len(rows) > _TALL * few:
                shortfall = _from_a_sample(H)
            smoothed = _Smoothed(H, H.form.cost, shortfall)
            smoothed.run(few)
            if H.form.squared and smoothed.exact:
                return np.maximum(smoothed.c * H.y, 0)
            if (found := _screened(H, smoothed.guess, min(few, 2 * _LEAST_ROWS))) is not None:
                return found
    return interior_point(H, rows, np.zeros(len(H.y)), None)[0]


def _from_a_model(H: FloatHessian, shortfall: Vector, alpha: Vector) -> Guess:
    c = np.clip(alpha, 0, H.form.upper) * H.y
    support = np.flatnonzero(c)
    image = H.image(support, c[support])
    intercepts = H.y * (H.form.fixed_target - shortfall) - H.scores(image, c)
    b = H.equalities.sums(intercepts) / H.equalities.sums(np.ones(len(c)))
    return _guess_at(H, alpha, image, b, shortfall)


def _guess_at(H: FloatHessian, alpha: Vector, image: Vector, b: Vector, slope: Vector) -> Guess:
    """The doubtful rows are those inside their box, and those that the dual's slope would move."""
    past = H.form.active & (alpha >= H.form.upper)
    doubtful = H.form.active & np.where(past, slope < 0, (alpha > 0) | (slope > 0))
    return Guess(image, b, np.abs(slope), doubtful, past)


def _from_a_sample(H: FloatHessian) -> Vector:
    """The first steps have most rows in the corner, and a sample points the same way."""
    cost = H.form.cost * (np.random.default_rng(0).integers(_THINNING, size=len(H.y)) == 0)
    rough = _Smoothed(H, cost * (H.form.cost.sum() / cost.sum()))
    rough.run(int(np.count_nonzero(cost)) // _THINNING)
    return rough.shortfall


def _screened(H: FloatHessian, guess: Guess, spare: int) -> Vector | None:
    """Solve for the rows nearest their margin, until none of the others objects."""
    form, working, nearly = H.form, guess.doubtful.copy(), None
    count = int(_SPARE * np.count_nonzero(working)) + spare
    for _ in range(_ROUNDS):
        if count >= len(working) or not np.isfinite(guess.distance).all():
            break
        working[np.argpartition(guess.distance, count)[:count]] = True
        working &= form.active
        fixed, count = form.cost * (guess.past & ~working), 2 * count
        if not _can_balance(H, working, fixed):
            continue
        alpha, path = interior_point(H, np.flatnonzero(working), fixed, guess)
        breakpoints = H.breakpoints(path.image, alpha * H.y)[0] - H.equalities.per_row(path.b)
        reached = _guess_at(H, alpha, path.image, path.b, H.y * breakpoints)
        objectors = np.count_nonzero(reached.doubtful & ~working)
        if not objectors:
            return alpha
        if objectors <= _FEW_OBJECTORS * np.count_nonzero(working):
            guess, working, nearly = reached, reached.doubtful.copy(), alpha
            count = int(_SPARE * np.count_nonzero(working)) + _LEAST_ROWS
        elif 2 * objectors <= count:  # more would only mean that too few rows were free
            working |= reached.doubtful
    return nearly


def _can_balance(H: FloatHessian, working: Mask, fixed: Vector) -> bool:
    """Whether these rows can meet the equalities from strictly inside their box."""
    equalities, room = H.equalities, np.where(working, H.form.upper, 0.0)
    down, up = (equalities.sums(np.where(H.y == sign, room, 0.0)) for sign in (-1, 1))
    lacking = equalities.totals - equalities.sums(fixed * H.y)
    return bool(((-down < lacking) & (lacking < up)).all())


_MAX_STEPS = 30  # about the cost of an interior-point run on all rows
_SHARPENING = 0.2  # of h, at each stage
_COLD_CORNER = 2.0  # of the targets: at f = 0 every row is in the middle of it
_WARM_CORNER = 0.2  # of the targets: wide enough to hold the errors of most failed models
_SETTLED = 0.15  # a stage ends once a step moves fewer than this share of the corner's rows
_WORTHWHILE = 0.6  # a stage must shrink the corner to this share, or the next is not tried
_SHARP = 0.02  # of the scores' deviation: the mean shortfall in a corner that is sharp enough
_SECANTS, _HALVINGS = 8, 24
_SLOPE_DROP = 10  # a line search ends once the slope has fallen by this factor


class _Smoothed:
    """Newton's method on a hinge whose corner is rounded off, and sharpened stage by stage.

    With a corner of width h, a row's multiplier is a function of its shortfall r:

        α(r) = clip(r/(ridge + h/cost), 0, upper).

    The primal is then piecewise quadratic, and a step factors only the rows in the `corner`, which
    become few as h falls (Madsen and Nielsen, 1993). Those `past` it are at their upper bound. The
    squared hinge needs no corner. Sharp corners make for short steps, so this stops early.

    The current point is (c, b), with its image and the scores s = Kc.
    """

    def __init__(self, H: FloatHessian, cost: Vector, shortfall: Vector | None = None) -> None:
        """A model's shortfalls say where the rows are to begin with. Otherwise all are in it."""
        form, n = H.form, len(H.y)
        width = _COLD_CORNER if shortfall is None else _WARM_CORNER
        self.H, self.h = H, 0.0 if form.squared else width * H.scale
        self.cost, self.upper = cost, cost if form.boxed else form.upper
        self.past, self.corner = np.zeros(n, dtype=bool), cost > 0
        self.image = self._fixed_image = H.image(np.arange(0), np.zeros(0))
        self.c, self.s, self.b = np.zeros(n), np.zeros(n), 0 * H.equalities.totals
        self.exact = False
        """Whether c is the optimum for this h."""
        if shortfall is not None:
            self._regroup(shortfall * self._stiffness)
            self.c, self.image, self.s, self.b = self._newton_point()
            self._regroup(self.shortfall * self._stiffness)

    @property
    def shortfall(self) -> Vector:
        f: Vector = self.s + self.H.equalities.per_row(self.b)
        return self.H.form.fixed_target - self.H.y * f

    @property
    def guess(self) -> Guess:
        distance = np.abs(self.shortfall - self.h / 2)
        return Guess(self.image, self.b, distance, self.corner, self.past)

    @property
    def _stiffness(self) -> Vector:
        """dα/dr in the corner, and 0 on rows that take no part."""
        return 2 * self.cost if self.H.form.squared else self.cost / self.h

    def run(self, few: int) -> None:
        """Sharpen until only this few rows are in the corner, or it no longer pays."""
        before = math.inf
        with progress.task("Newton steps") as advance:
            for _ in range(_MAX_STEPS):
                full, moved = self._step()
                advance()
                size, self.exact = int(np.count_nonzero(self.corner)), full and not moved
                if self.h and full and moved <= _SETTLED * size:
                    if size <= few or (size > _WORTHWHILE * before and self._is_sharp()):
                        return
                    self.h, before = self.h * _SHARPENING, size
                elif self.exact or not size:
                    return

    def _is_sharp(self) -> bool:
        """Whether the rows in the corner are near their margin, on the scale of f."""
        return bool(self.shortfall[self.corner].mean() <= _SHARP * self.s.std())

    def _step(self) -> tuple[bool, int]:
        """Whether most of Newton's step was taken, and how many rows changed their place."""
        equalities, stiffness = self.H.equalities, self._stiffness
        c, image, s, b = self._newton_point()
        dc, ds, db = c - self.c, s - self.s, b - self.b
        dr = self.H.y * (ds + equalities.per_row(db))
        constant, curvature = dot(dc, self.s) + float(equalities.totals @ db), dot(dc, ds)
        pull, dpull = self.shortfall * stiffness, dr * stiffness

        def slope(t: float) -> float:
            """Of the primal objective, along the step."""
            return constant + t * curvature - dot(np.clip(pull - t * dpull, 0, self.upper), dr)

        t = _root(slope)
        self.c, self.s, self.b = self.c + t * dc, self.s + t * ds, self.b + t * db
        self.image = self.image + t * (image - self.image)
        moved = self._regroup(pull - t * dpull)
        # Rows that lie on their margin change places for ever, by rounding alone.
        return t > 1 - _SETTLED, 0 if self._is_negligible(dr) else moved

    def _is_negligible(self, change: Vector) -> bool:
        scale = self.s.std() if self.H.form.homogeneous else self.H.scale
        return bool(max(change.max(), -change.min()) <= RESOLUTION * scale)

    def _newton_point(self) -> tuple[Vector, Vector, Vector, Vector]:
        """The optimum, if every row stayed in its place."""
        H, form, face = self.H, self.H.form, np.flatnonzero(self.corner)
        c, b, image = H.y * self.cost * self.past, self.b, self._fixed_image
        if len(face):
            solve = H.shifted_solver(face, 1 / self._stiffness[face] - form.ridge[face])
            lacking = H.equalities.totals - H.equalities.sums(c)
            c[face], b, image = solve(H.y[face] * form.fixed_target[face], lacking, image)
        return c, image, H.scores(image, c), b

    def _regroup(self, pull: Vector) -> int:
        H = self.H
        past = (pull >= self.upper) & (pull > 0)
        corner = (pull > 0) & ~past
        rows = np.flatnonzero(past != self.past)
        change = np.where(past[rows], 1, -1) * H.y[rows] * self.cost[rows]
        self._fixed_image = self._fixed_image + H.image(rows, change)
        moved = np.count_nonzero((past != self.past) | (corner != self.corner))
        self.past, self.corner = past, corner
        return int(moved)


def _root(slope: Callable[[float], float]) -> float:
    """Near where a rising slope crosses 0, in (0, 1], by the Illinois method.

    Where that is slow, as unscaled columns make it, the bracket is halved on a logarithmic scale.
    """
    ends, values = [0.0, 1.0], [slope(0.0), slope(1.0)]
    if not values[0] < 0 < values[1]:
        return 1.0
    enough, t, last = -values[0] / _SLOPE_DROP, 1.0, None
    for taken in range(_SECANTS + _HALVINGS):
        if taken < _SECANTS:
            t = (ends[0] * values[1] - ends[1] * values[0]) / (values[1] - values[0])
        else:
            t = math.sqrt(max(ends[0], ends[1] * UNIT_ROUNDOFF) * ends[1])
        if abs(value := slope(t)) <= enough:
            break
        side = int(value > 0)
        ends[side], values[side] = t, value
        if side == last:
            values[1 - side] /= 2
        last = side
    return t
