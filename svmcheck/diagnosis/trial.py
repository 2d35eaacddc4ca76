"""A model paired with a problem that it may solve."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.model.arrays import Vector
from svmcheck.model.problem import Problem


@dataclass(frozen=True, eq=False)
class Trial:
    """The model has α, or w, or both; or else only the coefficients of a kernel expansion."""

    problem: Problem
    alpha: Vector | None
    w: Vector | None
    expansion: Vector | None
    b: float | None
    """None asks for the intercept that suits the rest."""

    @property
    def coef(self) -> Vector | None:
        return self.expansion if self.alpha is None else self.alpha * Form(self.problem).y

    @property
    def valid(self) -> bool:
        """Whether an estimated number has kept the problem and the model in range."""
        parts = (self.alpha, self.w, self.expansion, self.b)
        finite = all(part is None or np.isfinite(part).all() for part in parts)
        return finite and self.problem.C > 0 and 0 < self.problem.intercept_scaling < math.inf

    def on(self, **changes: Any) -> Self:
        """The same model on another problem. The data is neither copied nor validated again."""
        problem = object.__new__(Problem)
        vars(problem).update(vars(self.problem), **changes)
        return replace(self, problem=problem)

    def times(self, factor: float) -> Self:
        """The model of factor·f."""
        alpha, w, expansion = (
            None if part is None else factor * part for part in (self.alpha, self.w, self.expansion)
        )
        b = None if self.b is None else factor * self.b
        return replace(self, alpha=alpha, w=w, expansion=expansion, b=b)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A diagnosis that holds if its trial passes."""

    diagnosis: Diagnosis
    trial: Trial
    fitted: int = 0
    """How many numbers were chosen to suit the model."""
    guesses: int = 0
    """How many choices were made from a list: of faults to combine, of formulas, of scalers."""
    measured: float | None = None
    """For a problem that the verdict rule cannot judge by w: how far the model is from `trial`,
    which then is that problem's own solution."""
