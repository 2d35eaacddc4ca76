"""What an experiment proposes: a variant of the model or its problem, and the diagnosis."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.nu import implied_problem
from svmcheck.model.arrays import Vector
from svmcheck.model.kernel import CallableKernel
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution
from svmcheck.wording import capitalised

CAUSES = (
    "wrong_intercept",
    "sign_flipped",
    "rescaled",
    "wrong_C",
    "intercept_penalized",
    "intercept_missing",
    "squared_hinge",
    "wrong_kernel_parameter",
    "wrong_data",
    "weights_ignored",
    "box_violated",
    "equality_violated",
    "low_precision",
    "indefinite_kernel",
    "zero_optimum",
    "wrong_vote",
    "not_converged",
    "unexplained",
)


class Diagnosis(NamedTuple):
    """A cause, the clause that says what it means for this model, and what to do about it."""

    cause: str
    clause: str
    remedy: str
    nu: float | None = None
    """The least that works, where ν is too small."""
    slip: str = ""
    """Which of the cause's well-known forms it is, such as a negated b, if the clause names one."""
    rivals: tuple[str, ...] = ()
    """The other causes that fit as well."""

    @property
    def sentence(self) -> str:
        return f"{capitalised(self.clause)}."


@dataclass(frozen=True, eq=False)
class Variant:
    """A model paired with a problem that it may solve.

    The model has α, or w, or both; or else only the coefficients of a kernel expansion.
    """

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
        """The same model on another problem. The data is neither copied nor validated again.

        ν goes only with the hinge and a free intercept. Otherwise the C or ε that it implies stays.
        """
        problem = object.__new__(Problem)
        vars(problem).update(vars(self.problem), **changes)
        if (problem.loss, problem.intercept) != ("hinge", "free"):
            vars(problem).update(nu=None)
        return replace(self, problem=problem)

    def implied(self, tol: float) -> Self:
        """With the C or ε that these multipliers of a ν problem amount to."""
        if self.alpha is None or self.problem.nu is None or self.problem.kind == "one_class":
            return self
        solution = Solution(Form(self.problem).folded(self.alpha), b=self.b)
        found = implied_problem(self.problem, solution, tol)
        return self.on(C=found.C, epsilon=found.epsilon)

    def times(self, factor: float) -> Self:
        """The model of factor·f."""
        alpha, w, expansion = (
            None if part is None else factor * part for part in (self.alpha, self.w, self.expansion)
        )
        b = None if self.b is None else factor * self.b
        return replace(self, alpha=alpha, w=w, expansion=expansion, b=b)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A diagnosis that holds if its variant passes."""

    diagnosis: Diagnosis
    variant: Variant
    fitted: int = 0
    """How many numbers were chosen to suit the model."""
    guesses: int = 0
    """How many choices were made from a list: of faults to combine, of formulas, of scalers."""
    measured: float | None = None
    """For a problem that the verdict rule cannot judge by w: how far the model is from `variant`,
    which then is that problem's own solution."""


@dataclass(frozen=True, repr=False)
class DerivedKernel(CallableKernel):
    """A kernel that solvers use by accident, and that no `Kernel` names.

    It is evaluated tile by tile, and taken as PSD without a look at its eigenvalues.
    """


def other_than(stated: float, names: Iterable[tuple[float, str]]) -> dict[float, str]:
    """The positive values besides the stated one, by name. Of equal values the first is kept."""
    found: dict[float, str] = {}
    for value, name in names:
        if 0 < value < math.inf and value != stated:
            found.setdefault(value, name)
    return found
