"""A solution, evaluated on the training rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import length, roundoff
from svmcheck.arithmetic.space import Function, Scores, Space, Witness
from svmcheck.bounds.objective import Objective
from svmcheck.model.arrays import Vector
from svmcheck.model.solution import Solution
from svmcheck.tolerances import NOISE_UNIT, PERFECT_FIT, QUARTILE_RANGE, STORAGE_ERROR, TINY_UNIT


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
    def spread(self) -> float:
        """The range of f over the rows that take part."""
        return float(np.ptp(self.scores.values[self.form.taking_part]))

    @cached_property
    def bulk_spread(self) -> float:
        """The same, as far as no outlier widens it."""
        quartiles = np.quantile(self.scores.values[self.form.taking_part], (0.25, 0.75))
        return min(self.spread, QUARTILE_RANGE * float(np.ptp(quartiles)))

    @cached_property
    def unit(self) -> float:
        """What a margin's miss is measured against. Only classification has a unit of its own."""
        form, problem = self.form, self.form.problem
        if form.classifies:
            return 1.0
        if not form.mirrored:
            typical = float(np.median(self.space.lengths[form.taking_part]))
            noise = NOISE_UNIT * form.total * self.space.radius * typical
            return max(self.bulk_spread, noise, TINY_UNIT)
        t = problem.y[form.origin[form.taking_part]]
        residual = np.median(np.abs(t - self.scores.values[form.taking_part]))
        floors = PERFECT_FIT * np.median(np.abs(t - np.median(t))), NOISE_UNIT * np.abs(t).max()
        return float(max(problem.epsilon or 0.0, residual, *floors, TINY_UNIT))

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
