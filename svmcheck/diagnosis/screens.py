"""Cheap necessary conditions, which refute most hypotheses before anything is solved.

With multipliers, `RowScreen` checks the KKT conditions on a few rows. Without them, `CostScreen`
checks stationarity along a few directions.
"""

import math

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval, largest
from svmcheck.arithmetic.space import Function
from svmcheck.arithmetic.tiles import blocks
from svmcheck.bounds.candidate import Candidate
from svmcheck.diagnosis.hypotheses import Variant
from svmcheck.diagnosis.misses import outside_box
from svmcheck.diagnosis.tolerances import SCREEN_ROWS
from svmcheck.judge.nearby import allowed, violations_of
from svmcheck.model.arrays import Mask, Rows, Vector, dense
from svmcheck.model.kernel import kernel_matrix
from svmcheck.tolerances import EVALUATION_NOISE

_SUPPORT_BLOCK = 4096

_EMPTY = Interval(math.inf, 0.0)


def telling_rows(candidate: Candidate, tol: float) -> Rows:
    """The worst offenders, free vectors, whose conditions are equalities, and some of the rest."""
    n, alpha = len(candidate.form.y), np.asarray(candidate.alpha)
    if n <= SCREEN_ROWS:
        return np.arange(n)
    worst = np.argsort(-violations_of(candidate, tol, candidate.unit).by_row)[: SCREEN_ROWS // 4]
    free = np.flatnonzero(np.logical_and(*_sides(candidate.form, alpha, tol)))
    some = [_spaced(free, SCREEN_ROWS // 2), _spaced(np.arange(n), SCREEN_ROWS // 4)]
    return np.unique(np.concatenate([worst, *some]))


def _sides(form: Form, alpha: Vector, tol: float) -> tuple[Mask, Mask]:
    """The rows whose α is clearly above 0, and those whose α is clearly below its cap."""
    return form.active & (alpha > tol * alpha.max()), alpha < (1 - tol) * form.upper


def sampled_scores(form: Form, coef: Vector, rows: Rows) -> Vector:
    """Σ cⱼK(xⱼ, x) on some rows."""
    X, support = form.X, np.flatnonzero(coef)
    if form.linear:
        return np.asarray(X[rows] @ (coef @ X))
    if form.kernel.name == "precomputed":
        return dense(X[rows]) @ coef
    scores = np.zeros(len(rows))
    for block in blocks(len(support), _SUPPORT_BLOCK):
        scores += kernel_matrix(form.kernel, X[rows], X[support[block]]) @ coef[support[block]]
    return scores


class RowScreen:
    """The intercepts that each sampled row allows, given its score without one."""

    def __init__(self, form: Form, variant: Variant, rows: Rows, tol: float) -> None:
        alpha = np.asarray(variant.alpha)
        above, below = (side[rows] for side in _sides(form, alpha, tol))
        y = form.y[rows]
        self._breakpoints = y * (form.target - form.ridge * alpha)[rows]
        self._floors, self._ceilings = np.where(y > 0, below, above), np.where(y > 0, above, below)
        self._b = variant.b
        if variant.b is None and not form.free:
            self._b = form.bias * float(alpha @ form.y)
        self.equalities = int(np.count_nonzero(above & below))

    def violation(self, scores: Vector) -> float:
        """The worst miss of a margin, with the model's b, or with the best b if it has none."""
        breakpoints = self._breakpoints - scores
        floor = breakpoints.max(initial=-np.inf, where=self._floors)
        ceiling = breakpoints.min(initial=np.inf, where=self._ceilings)
        if self._b is None:
            return float(np.maximum(floor - ceiling, 0) / 2)
        return float(np.max([floor - self._b, self._b - ceiling, 0]))


def constraints_plausible(form: Form, variant: Variant, limit: float, unit: float) -> bool:
    """Whether α is in its box, and agrees with b, to within the limit."""
    alpha = np.asarray(variant.alpha)
    size, imbalance = limit * float(np.abs(alpha).sum()), form.imbalance(alpha * form.y)
    if not outside_box(form, alpha).sum() <= size:
        return False
    if form.free:
        return abs(imbalance) <= size
    return variant.b is None or abs(variant.b - form.bias * imbalance) <= limit * unit


def _spaced(rows: Rows, count: int) -> Rows:
    return np.take(rows, np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(np.intp))


class CostScreen:
    """The values of C at which a model without multipliers may be optimal.

    At an optimum, w·v = Σ αᵢyᵢ v·φ(xᵢ) for every direction v. The margins put each αᵢ in an
    interval that is proportional to C. So each direction confines C to an interval, for one product
    with the data, and a problem whose C lies outside it need not be solved.

    `miss` is how far the model may be from the optimum, as `score_miss` measures it.
    """

    def __init__(self, candidate: Candidate, miss: float, tol: float) -> None:
        self._candidate, form = candidate, candidate.form
        size = max(float(candidate.scores.values[form.active].std()), candidate.unit)
        self._band = min(miss * size, math.sqrt(tol) * candidate.unit)
        self._slack = min(miss, math.sqrt(tol))
        self._norm = candidate.scores.norm.high
        self._directions = [] if form.hard else self._chosen_directions()

    @property
    def plausible(self) -> bool:
        """Whether the model may be optimal at the C of its own problem."""
        if self._candidate.form.hard:
            shortfall = self._candidate.shortfall[self._candidate.form.active]
            return bool(abs(shortfall.max()) <= self._band)
        if self._candidate.form.total:  # in a one-class problem C is only a scale
            return True
        low, high = self.factors()
        return low <= 1 <= high

    def factors(self, narrowing: float = 1.0, *, intercept: bool = True) -> Interval:
        """The multiples of C at which the model may be optimal. If low > high there are none."""
        candidate, form = self._candidate, self._candidate.form
        band, slack = narrowing * self._band, narrowing * self._slack
        least, most = allowed(form, candidate.shortfall, band)
        open_rows = most - least
        tests = [(u, dot, slack * self._norm * length) for u, dot, length in self._directions]
        if form.free and open_rows.any():  # Σαy = 0, so centring u narrows the interval
            tests = [(u - open_rows @ u / open_rows.sum(), *rest) for u, *rest in tests]  # type: ignore[misc]
        if intercept and (form.free or form.bias):
            b, bias = candidate.f.b, form.bias or math.inf
            error = (band + slack * abs(b)) / bias + form.tie * float(most.sum())
            tests.append((np.ones(len(form.y)), b / bias, error))
        ends = []
        for u, dot, error in tests:
            pull = form.y * u
            base = float(least @ pull)
            ends.append(_at_most(base + float(open_rows @ np.minimum(pull, 0)), dot + error))
            ends.append(_at_most(-base - float(open_rows @ np.maximum(pull, 0)), error - dot))
        return Interval(max(end.low for end in ends), min(end.high for end in ends))

    def _chosen_directions(self) -> list[tuple[Vector, float, float]]:
        """w itself, and the part of the loss's gradient across it: each as v·φ(x), v·w and ‖v‖."""
        candidate, form = self._candidate, self._candidate.form
        g, norm2 = candidate.scores.values - candidate.f.b, candidate.scores.nominal_norm2
        if not (norm2 > 0 and largest(np.abs(g)) > EVALUATION_NOISE * abs(candidate.f.b)):
            return [(np.zeros(len(g)), 0.0, 0.0)]  # g is lost in the rounding of b
        least, most = allowed(form, candidate.shortfall, self._band / 2)
        c = form.y * (least + most) / 2
        if form.free:
            c -= c.sum() * form.cost / form.cost.sum()
        c /= np.abs(c).sum() or 1.0
        pull, along = candidate.space.scores(Function(c)), float(c @ g) / norm2
        across = math.sqrt(max(pull.norm2.high - along * along * norm2, 0.0))
        if not across > self._slack * pull.norm.high / len(c):  # what is left is rounding
            return [(g, norm2, self._norm)]
        return [(g, norm2, self._norm), (pull.values - along * g, 0.0, across)]


def _at_most(slope: float, limit: float) -> Interval:
    """The λ ≥ 0 with slope·λ ≤ limit."""
    if slope < 0:
        return Interval(max(limit / slope, 0.0), math.inf)
    if not limit >= 0:
        return _EMPTY
    return Interval(0.0, limit / slope if slope > 0 else math.inf)
