"""Dual coordinate descent, for linear problems with many rows and many columns.

Each step maximises the dual in one α, and costs one row of X. The coefficients of the `Border` are
the multipliers of an augmented Lagrangian, and move after each sweep. A row that is pressed firmly
against a bound falls asleep, and is only looked at now and then.

On text a solve is some 35 sweeps, bound by their scattered updates of w. On dense rows the sweeps
grow with C·‖x‖², so the rows that they leave in doubt go to a method that factors.
"""

import math
from typing import Any

import numpy as np

from svmcheck.arithmetic.columns import is_mostly_empty
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import dot, largest
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.proposal import Proposal
from svmcheck.limits import COMPILED_ROWS
from svmcheck.model.arrays import Matrix, Rows, Vector, squared_lengths
from svmcheck.runtime import progress
from svmcheck.runtime.compiled import compiled
from svmcheck.solvers.border import Border, outsized_columns, sample_of
from svmcheck.solvers.features import needs_features
from svmcheck.solvers.sizes import has_few_features, rank_bound

MOST_WORK = 2**32
"""The entries of X that are visited before giving up: about half a minute."""

_LEAST_FLOPS = 2**30
_LEAST_RANK = 200  # with fewer columns, a Newton step costs only a few sweeps
_FLOPS_PER_VISIT = 32  # BLAS does these in the time that a sweep takes for one entry
_FACTORINGS = 8, 2  # half of what a hinge needs, and a squared hinge
_PER_KERNEL_VALUE = 8  # visits, to store it and for SMO to use it
_TRIAL = 0.25  # of the budget, by which a run has to be promising
_PROMISING = 1.0  # a gap; until then the objective is mostly the noise of single steps
_NEAR = 1e-3  # the gap from which few rows are in doubt, and so are cheap to factor
_ROW_OVERHEAD = 32  # a visit to an empty row costs as much as this many entries
_PENALTY = 0.03  # on each column of the border, as a share of the mean ‖x‖² of the rest
_RUN = 8  # neighbouring rows are visited together, since memory delivers them twice as fast
_PASSES_AWAKE = 5  # the work between two looks at the sleepers, at most
_DROP = 1e-2  # of the gap, after which the sleepers are looked at sooner

# Each pair is for quick sweeps and for slow ones, whose sleepers are often looked at anyway.
_SLOW = 0.75  # a sweep that gains this share of what the last one did
_MOMENTUM = 0.15, 0.45  # the share of a row's last step that it takes again; 0.7 can diverge
_FIRM = 4.0, 2.0  # the slope that puts a row to sleep, over the typical one of those that move


def sweeping_budget(form: Form) -> float:
    """About half of what it would cost to factor instead, in entries visited.

    It is 0 where factoring is over before Numba would have loaded.
    """
    n, rank = len(form.y), rank_bound(form)
    if form.hard or not form.linear:
        return 0
    if has_few_features(form):
        is_dear = rank >= _LEAST_RANK and n * rank**2 >= _LEAST_FLOPS
        return _factoring(form, n, rank) if is_dear else 0
    if n <= COMPILED_ROWS or needs_features(form):
        return 0
    per_value = _PER_KERNEL_VALUE + form.X.size / n / _FLOPS_PER_VISIT
    is_only_way = n * n * per_value > MOST_WORK or len(outsized_columns(_packed(form)))
    return MOST_WORK if is_only_way else n * n * per_value


def _factoring(form: Form, rows: int, rank: int) -> float:
    return _FACTORINGS[form.squared] * rows * rank**2 / _FLOPS_PER_VISIT


class Descent:
    """A run, from a model's multipliers if it has any. It can be taken up again."""

    def __init__(self, form: Form, model: Candidate | None = None) -> None:
        X = _packed(form)
        self.form, self._border = form, (border := Border(form, X))
        self._X, self._rows, (n, d) = border.rest, _as_rows(border.rest), X.shape
        self.alpha, self.w, self.b = np.zeros(n), np.zeros(d), np.zeros(len(border.variances))
        self.shortfall, self._last_steps = np.zeros((2, n))
        self._curvatures = np.full(n, -1.0)
        self.awake, self.gap, self.work = np.flatnonzero(form.active), math.inf, 0
        """`gap` is as of the last look at all rows, and `work` counts the entries visited."""
        self._lots = np.random.default_rng(0)
        self._gain, self._momentum, self._is_slow = math.inf, 0.0, False
        mean_square = float(squared_lengths(sample_of(self._X)).mean()) or 1.0
        penalty = mean_square * min(_PENALTY, 1 / max(len(self.b), 1))
        # Minimising over the sum that a penalised b calls for leaves this share of b and penalty.
        self._kept = 1 / (1 + penalty / border.variances)
        self._penalties, self._sums = self._kept * penalty, 0 * self.b
        self._sums[: len(form.equalities)] = [-total for _, total in form.equalities]
        if model is not None and model.alpha is not None:
            self._start_from(model, np.clip(model.alpha, 0, form.upper))

    @property
    def proposal(self) -> Proposal:
        w = self._border.weights(self.w, self.b)
        return Proposal(self._border.mended(self.alpha, self.b), self.form.columns.unpacked(w))

    @progress.task("Coordinate descent")
    def run(self, gap: float, work: float = MOST_WORK, pause: float = 0.0) -> None:
        """Until this gap is reached, or that of a pause is seen, or this much work is done."""
        while self.gap > max(gap, pause) and self.work < work:
            known = min(self.gap, 1.0)
            goal = max(gap / 2, known * min(_DROP, known))
            until = min(work, self.work + _PASSES_AWAKE * self._cost(len(self.alpha)))
            while self._sweep() > goal and self.work < until:
                pass
            self._wake()

    def run_while_it_pays(self, gap: float, work: float) -> bool:
        """Whether the gap is reached. It stops sooner if factoring has become the cheaper way."""
        self.run(gap, _TRIAL * work, _PROMISING)
        if self.is_promising:
            self.run(gap, work, _NEAR if has_few_features(self.form) else 0.0)
        before = math.inf
        while gap < self.gap <= min(_NEAR, before * _DROP) and self.work < work:
            # Only the rows that are awake are left to factor.
            before, rank = self.gap, min(len(self.awake), len(self.w))
            factoring = _factoring(self.form, len(self.awake), rank)
            self.run(gap, self.work + max(_TRIAL * factoring, self._cost(len(self.alpha))))
        return self.gap <= gap

    @property
    def is_promising(self) -> bool:
        return self.gap <= _PROMISING

    def _start_from(self, model: Candidate, alpha: Vector) -> None:
        self.alpha, self.w = alpha, np.asarray((alpha * self.form.y) @ self._X)
        w = np.asarray(model.scores.w)
        w = w if len(w) == len(self.w) else w[self.form.columns.indices]
        self.b = self._border.coefficients(w, model.f.b)
        self._sums = self._border.sums(alpha * self.form.y)
        self._wake()

    def _sweep(self) -> float:
        """Returns the gap on the rows that are awake, each as the sweep found it."""
        form, rows = self.form, self.awake
        starts = self._lots.permutation(np.arange(-self._lots.integers(_RUN), len(rows), _RUN))
        self.b *= self._kept
        problem = *self._rows, self._curvatures, form.y, form.fixed_target, form.upper, form.ridge
        border = self._border.T, self.b, self._sums, self._penalties
        point = self.alpha, self.w, self.shortfall, self._last_steps
        gain = compiled(_sweep)(rows, starts, *problem, *border, *point, self._momentum)
        self.b += self._penalties * self._sums
        self._is_slow, self._gain = bool(gain > _SLOW * self._gain), gain
        self._momentum = _MOMENTUM[self._is_slow] if gain > 0 else 0.0
        return self._review(rows)

    def _wake(self) -> None:
        form, border = self.form, self._border
        self.shortfall = form.fixed_target - form.y * (self._X @ self.w + border.T @ self.b)
        self.gap, self._gain = self._review(np.flatnonzero(form.active)), math.inf

    def _review(self, rows: Rows) -> float:
        """Choose which of these rows stay awake, and return their share of the relative gap."""
        form, alpha, shortfall = self.form, self.alpha[rows], self.shortfall[rows]
        slope = shortfall - form.ridge[rows] * alpha if form.squared else shortfall
        pressed = slope * (alpha == form.upper[rows]) - slope * (alpha == 0)
        moving = slope[pressed <= 0]
        excess = np.abs(self._sums - self.b / self._border.variances)
        typical = math.sqrt(dot(moving, moving) / len(moving)) if len(moving) else math.inf
        self.awake = rows[~(pressed > _FIRM[self._is_slow] * (typical + self._penalties @ excess))]
        self.work += self._cost(len(rows))
        # P − D is a sum over the rows, plus what mending the border may cost.
        slack = np.maximum(shortfall, 0)
        loss = dot(form.cost[rows], slack * slack if form.squared else slack)
        gap = abs(loss - dot(alpha, shortfall + slope) / 2)
        gap += excess.sum() * largest(np.abs(shortfall))
        return float(np.divide(gap, abs(self._dual()))) if gap else 0.0

    def _dual(self) -> float:
        form, alpha = self.form, self.alpha
        gain = dot(
            alpha, form.fixed_target - form.ridge * alpha / 2 if form.squared else form.fixed_target
        )
        return gain - (dot(self.w, self.w) + dot(self.b, self.b / self._border.variances)) / 2

    def _cost(self, rows: int) -> int:
        """Of a visit to so many rows, and of the sums over all rows and columns that follow it."""
        n, d = self._X.shape
        return int(
            rows * (self._X.size // n + 2 * len(self.b) + _ROW_OVERHEAD)
            + (n + d) // 4
            + _ROW_OVERHEAD**3
        )


def _packed(form: Form) -> Matrix:
    return form.columns.packed(form.X) if is_mostly_empty(form.X) else form.X


def _as_rows(X: Matrix) -> tuple[Any, Any, Any]:
    """Where each row starts, its columns unless it is dense, and its entries."""
    if isinstance(X, np.ndarray):
        return np.arange(0, X.size + 1, X.shape[1]), None, X.ravel()
    return X.indptr, X.indices.view(f"u{X.indices.itemsize}"), X.data  # no test of a sign


def _sweep(  # type: ignore[no-untyped-def]
    rows, starts, indptr, indices, data, curvatures, y, target, upper, ridge,
    T, b, sums, penalties, alpha, w, shortfall, last_steps, momentum,
):  # fmt: skip
    """Returns the gain in the dual. A row's curvature is found when it first moves."""
    gain = 0.0
    for start in starts:
        for place in range(max(start, 0), min(start + _RUN, len(rows))):
            i = rows[place]
            first, end = np.uint64(indptr[i]), np.uint64(indptr[i + 1])
            score = 0.0
            for j in range(len(b)):
                score += T[i, j] * (b[j] + penalties[j] * sums[j])
            for k in range(first, end):
                score += w[k - first if indices is None else indices[k]] * data[k]
            shortfall[i] = target[i] - y[i] * score
            slope, again, last_steps[i] = shortfall[i] - ridge[i] * alpha[i], last_steps[i], 0.0
            if (slope <= 0 and alpha[i] == 0) or (slope >= 0 and alpha[i] == upper[i]):
                continue
            if curvatures[i] < 0:
                square = ridge[i]
                for j in range(len(b)):
                    square += penalties[j] * T[i, j] * T[i, j]
                for k in range(first, end):
                    square += data[k] * data[k]
                curvatures[i] = square
            curvature = curvatures[i]
            ideal = slope / curvature if curvature > 0 else np.sign(slope) * upper[i]
            new = min(max(alpha[i] + ideal + momentum * again, 0.0), upper[i])
            step, alpha[i] = new - alpha[i], new
            gain += step * (slope - curvature * step / 2)
            last_steps[i], change = step, step * y[i]
            for j in range(len(b)):
                sums[j] += change * T[i, j]
            for k in range(first, end):
                w[k - first if indices is None else indices[k]] += change * data[k]
    return gain
