"""A solution, evaluated on the training rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval, length, roundoff
from svmcheck.arithmetic.space import Function, Scores, Space, Witness
from svmcheck.bounds.objective import Objective
from svmcheck.model.arrays import Vector
from svmcheck.model.solution import Solution
from svmcheck.tolerances import (
    NOISE_UNIT,
    PERFECT_FIT,
    PERFECT_FIT_MARGIN,
    QUARTILE_RANGE,
    STORAGE_ERROR,
    TINY_UNIT,
)


@dataclass(frozen=True, eq=False)
class Candidate:
    space: Space
    alpha: Vector | None
    f: Function
    imbalance: float
    """Σαy − total, with one rounding."""
    b_recovered: bool = False

    @property
    def form(self) -> Form:
        return self.space.form

    @cached_property
    def scores(self) -> Scores:
        return self.space.scores(self.f)

    @cached_property
    def margins(self) -> Vector:
        return self.form.y * self.scores.values

    @cached_property
    def shortfall(self) -> Vector:
        """r = target − margin, and 0 on rows that take no part."""
        return np.where(self.form.active, self.form.target - self.margins, 0.0)

    @cached_property
    def error(self) -> Vector:
        """The rounding error of the margins and of a few steps on them, apart from the drift."""
        error = self.scores.error + roundoff(8) * (np.abs(self.margins) + np.abs(self.form.target))
        return np.where(self.form.active, error, 0.0)

    @cached_property
    def objective(self) -> Objective:
        return Objective.of(self.form, self.margins, self.scores.nominal_norm2, self.f.b)

    @cached_property
    def best_shifts(self) -> Interval:
        """The changes of b that suit w."""
        return self.objective.best_shifts(tie=self.form.tie)

    @cached_property
    def intercept_shift(self) -> float:
        """The least of those; or, where b is not free, the one to the B²·Σαy of the multipliers."""
        if self.alpha is not None and not self.form.free:
            return self.form.bias * self.imbalance - self.f.b
        return float(np.clip(0.0, *self.best_shifts))

    @cached_property
    def spread(self) -> float:
        """The range of f over the rows that take part."""
        return float(np.ptp(self.scores.values[self.form.taking_part]))

    @cached_property
    def unit(self) -> float:
        """What a miss of the KKT conditions is measured against: this function's own margin."""
        form, values = self.form, self.scores.values[self.form.taking_part]
        if form.classifies:
            return 1.0
        if form.mirrored:
            margin = max(form.problem.epsilon or 0.0, median_residual(form, values))
            return regression_margin(form, Interval(margin, margin)).low
        quartiles = QUARTILE_RANGE * float(np.ptp(np.quantile(values, (0.25, 0.75))))
        typical = float(np.median(self.space.lengths[form.taking_part]))
        noise = NOISE_UNIT * form.total * self.space.radius * typical
        return max(min(self.spread, quartiles), noise, TINY_UNIT)

    @cached_property
    def alpha_blur(self) -> float:
        """How far storing α in float64 can have moved Σαyφ(x)."""
        if self.alpha is None or self.f.witness is not None:
            return 0.0
        return STORAGE_ERROR * self.space.reach(self.alpha)

    @property
    def witness_rounding(self) -> float:
        """How far the float w is from the witness's, which is the one that is bounded."""
        return self.scores.w_error if self.f.witness is not None else 0.0

    @cached_property
    def blur(self) -> tuple[Vector, float]:
        """How far float64 storage can have moved f: on each row, and on all rows together."""
        moved = self.alpha_blur if self.f.w is None else STORAGE_ERROR * length(self.f.w)
        common = moved * self.space.centre_length + STORAGE_ERROR * abs(self.f.b)
        if self.b_recovered and self.form.bias and self.alpha is not None:  # b = B²·Σαy
            common += self.form.bias * STORAGE_ERROR * float(np.abs(self.alpha).sum())
        # A b or an ε that is read off the scores takes on the blur of the row that sets it.
        read_off = self.b_recovered + (self.form.mirrored and self.form.problem.nu is not None)
        lengths = self.space.lengths + (read_off * self.space.radius if read_off else 0.0)
        return np.where(self.form.active, moved * lengths, 0.0), common

    def precisely(self) -> "Candidate | None":
        """The same in higher precision, unless it already is or that would take too long."""
        from svmcheck.arithmetic.precise import in_higher_precision

        space = in_higher_precision(self.space, self.alpha)
        return None if space is None else replace(self, space=space)

    def refinements(self) -> Iterator["Candidate"]:
        """This candidate, and then, one at a time, the same in each higher precision."""
        candidate: Candidate | None = self
        while candidate is not None:
            yield candidate
            candidate = candidate.precisely()


def median_residual(form: Form, values: Vector) -> float:
    """Of a regression, from its scores on the rows that take part."""
    return float(np.median(np.abs(form.problem.y[form.origin[form.taking_part]] - values)))


def regression_margin(form: Form, margin: Interval, share: float = PERFECT_FIT_MARGIN) -> Interval:
    """The margin, from bounds on the larger of ε and the median residual.

    A perfect fit has none of its own, and gets this share of the targets' scale.
    """
    least, own = PERFECT_FIT * form.target_scale, share * form.target_scale
    if margin.high <= least:
        return Interval(own, own)
    return margin if margin.low > least else Interval(margin.low, max(margin.high, own))


def candidate_of(space: Space, solution: Solution, witness: Witness | None = None) -> Candidate:
    """Evaluate a finite solution, with the form's α. A missing b becomes the one that suits it."""
    form, alpha = space.form, solution.alpha
    coef = None if alpha is None else alpha * form.y
    imbalance = 0.0 if coef is None else form.imbalance(coef)
    candidate = Candidate(space, alpha, Function(coef, solution.w, solution.b or 0.0), imbalance)
    if solution.b is None:
        f = replace(candidate.f, b=_recovered_intercept(candidate))
        return replace(candidate, f=f, b_recovered=form.problem.intercept != "none")
    return candidate if witness is None else _witnessed(candidate, witness)


def _recovered_intercept(candidate: Candidate) -> float:
    if candidate.form.homogeneous and candidate.form.mass and not candidate.scores.norm.low:
        return 0.0  # w = 0 leaves ν-SVC no margin for b to meet
    if candidate.form.bias and candidate.alpha is not None:
        b = candidate.form.bias * candidate.imbalance
    else:
        low, high = candidate.objective.best_shifts(tie=roundoff(len(candidate.form.y)))
        b = low / 2 + high / 2 + 0.0
    return b if math.isfinite(b) else 0.0


def _witnessed(candidate: Candidate, witness: Witness) -> Candidate:
    """Use a witness only if the solution's floats are its rounding, on this very problem."""
    from svmcheck.arithmetic.precise import PreciseSpace
    from svmcheck.arithmetic.rational import nearest, nearest_floats

    f, alpha = candidate.f, candidate.alpha
    if alpha is None or nearest(witness.b) != f.b:
        return candidate
    if not np.array_equal(nearest_floats(witness.alpha), alpha):
        return candidate
    space = PreciseSpace(candidate.space)
    imbalance = nearest(witness.alpha @ space.exact.y - space.exact.total)
    witnessed = Candidate(space, alpha, replace(f, witness=witness), imbalance)
    same_w = f.w is None or np.array_equal(np.asarray(witnessed.scores.w), f.w)
    return witnessed if same_w else candidate
