"""The screen for a model with multipliers: the KKT conditions on a few rows."""

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.tiles import blocks
from svmcheck.bounds.candidate import Candidate
from svmcheck.diagnosis.misses import outside_box
from svmcheck.diagnosis.tolerances import SCREEN_ROWS
from svmcheck.diagnosis.trial import Trial
from svmcheck.judge.violations import violations_of
from svmcheck.model.arrays import Mask, Rows, Vector, dense
from svmcheck.model.kernel import kernel_matrix

_SUPPORT_BLOCK = 4096


def telling_rows(candidate: Candidate, tol: float) -> Rows:
    """The worst offenders, free vectors, whose conditions are equalities, and some of the rest."""
    n, alpha = len(candidate.form.y), np.asarray(candidate.alpha)
    if n <= SCREEN_ROWS:
        return np.arange(n)
    worst = np.argsort(-violations_of(candidate, tol, candidate.unit).by_row)[: SCREEN_ROWS // 4]
    free = np.flatnonzero(np.logical_and(*sides(candidate.form, alpha, tol)))
    some = [_spaced(free, SCREEN_ROWS // 2), _spaced(np.arange(n), SCREEN_ROWS // 4)]
    return np.unique(np.concatenate([worst, *some]))


def sides(form: Form, alpha: Vector, tol: float) -> tuple[Mask, Mask]:
    """The rows whose α is clearly above 0, and clearly below its cap. Dust is neither's concern."""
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

    def __init__(self, form: Form, trial: Trial, rows: Rows, tol: float) -> None:
        alpha = np.asarray(trial.alpha)
        above, below = (side[rows] for side in sides(form, alpha, tol))
        y = form.y[rows]
        self._knots = y * (form.target - form.ridge * alpha)[rows]
        self._floors, self._ceilings = np.where(y > 0, below, above), np.where(y > 0, above, below)
        self._b = trial.b
        if trial.b is None and not form.free:
            self._b = form.bias * float(alpha @ form.y)
        self.equalities = int(np.count_nonzero(above & below))

    def violation(self, scores: Vector) -> float:
        """The worst miss of a margin, with the model's b, or the kindest if it has none."""
        knots = self._knots - scores
        floor = knots.max(initial=-np.inf, where=self._floors)
        ceiling = knots.min(initial=np.inf, where=self._ceilings)
        if self._b is None:
            return float(np.maximum(floor - ceiling, 0) / 2)
        return float(np.max([floor - self._b, self._b - ceiling, 0]))


def constraints_plausible(form: Form, trial: Trial, limit: float, unit: float) -> bool:
    """Whether α is in its box, and agrees with b, to within the limit."""
    alpha = np.asarray(trial.alpha)
    size, imbalance = limit * float(np.abs(alpha).sum()), form.imbalance(alpha * form.y)
    if not outside_box(form, alpha).sum() <= size:
        return False
    if form.free:
        return abs(imbalance) <= size
    return trial.b is None or abs(trial.b - form.bias * imbalance) <= limit * unit


def _spaced(rows: Rows, count: int) -> Rows:
    return np.take(rows, np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(np.intp))
