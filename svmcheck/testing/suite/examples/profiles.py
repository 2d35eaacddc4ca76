"""How hard the suite's data is, and how strictly a fit is judged."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmcheck.model.arrays import validated_tol
from svmcheck.model.errors import as_choice
from svmcheck.model.problem import Problem
from svmcheck.solvers.optimum import Optimum
from svmcheck.testing.generation.formulations import NU_SVC, formulation_of
from svmcheck.testing.suite.examples.families import DEMANDING, EVERYDAY, ILL_CONDITIONED
from svmcheck.testing.suite.examples.family import DataFamily
from svmcheck.testing.suite.examples.reference import inseparable, reference
from svmcheck.testing.suite.examples.stiffness import (
    at_largest_nu,
    kernel_scale,
    margin_of,
    rho_of,
    target_unit,
)
from svmcheck.testing.suite.examples.tolerances import (
    APPROXIMATE_ACCURACY,
    APPROXIMATE_STIFFNESS,
    APPROXIMATE_TOL,
    LEAST_MARGIN,
    SOLVER_ACCURACY,
    STIFFNESS,
)
from svmcheck.testing.suite.examples.transforms import rescaled
from svmcheck.tolerances import DEFAULT_TOL


@dataclass(frozen=True)
class Profile:
    """
    Attributes:
        stiffness: The largest αᵢ·max Kⱼⱼ that a solver is asked to cope with.
        accuracy: The error in a score that is no failure, however flat the optimum.
        order: The accuracy goes as tol to this power.
        short_rows: Whether a linear problem with a free b is posed in units where ‖xᵢ‖ ≤ 1.
        waived: Claims that are not made.
    """

    name: str
    families: tuple[DataFamily, ...]
    stiffness: float
    tol: float = DEFAULT_TOL
    accuracy: float = SOLVER_ACCURACY
    order: float = 1.0
    short_rows: bool = False
    waived: tuple[str, ...] = ()

    def at(self, tol: float) -> "Profile":
        """The same data, for a solver that promises more digits, or fewer."""
        return replace(self, tol=tol, accuracy=self.accuracy * (tol / self.tol) ** self.order)

    def posed(self, problem: Problem) -> Problem:
        """The same problem, in the units that the solver is given.

        Nothing regularises a free b. Where w and b can change together and keep the score of a
        support vector x, the objective curves 1 + ‖x‖² times less than along w. Steps of 1/t then
        converge as t^(−1/(1 + ‖x‖²)), which for long rows is never.

        The ρ of a linear ν-SVC grows with the square of X, and nothing else changes.
        """
        if problem.kernel.name == "linear" and formulation_of(problem) is NU_SVC:
            return _with_wide_margin(problem)
        if not (
            self.short_rows and problem.kernel.name == "linear" and problem.intercept == "free"
        ):
            return problem
        longest = math.sqrt(max(kernel_scale(problem), 1.0))
        return rescaled(problem, 2.0 ** -math.ceil(math.log2(longest)))  # exact, so ties stay

    def admits(self, problem: Problem) -> bool:
        """Whether a sound solver can be expected to solve this problem, or to refuse it."""
        if formulation_of(problem) is NU_SVC:
            if not self._has_margin(problem):
                return False
        elif self._is_soft(problem) or inseparable(problem):
            return True
        best = reference(problem)
        if not isinstance(best, Optimum):
            return False
        stiffness = np.abs(best.alpha).max() * kernel_scale(problem)
        return bool(stiffness <= self.stiffness * max(margin_of(problem, best), 1.0))

    def _is_soft(self, problem: Problem) -> bool:
        """Whether every feasible α will do, so that nothing has to be solved."""
        return problem.C < math.inf and self.excess(problem) * target_unit(problem) <= 1

    def _has_margin(self, problem: Problem) -> bool:
        """A ν-SVC is stored as f/ρ. With ρ = 0 there is none. At the largest ν, ρ has no end."""
        if self.stiffness == math.inf:
            return rho_of(problem) > 0
        return not at_largest_nu(problem) and rho_of(problem) >= LEAST_MARGIN

    def accuracy_on(self, problem: Problem) -> float:
        """A ν-SVC stops before it divides f by ρ, and so divides its error too."""
        rho = rho_of(problem) if formulation_of(problem) is NU_SVC else 1.0
        return (
            self.accuracy / min(max(rho, LEAST_MARGIN), 1.0) if self.order == 1 else self.accuracy
        )

    def excess(self, problem: Problem) -> float:
        """How many times too stiff the problem would be with an α at its bound."""
        limit = self.stiffness * target_unit(problem)
        return float(problem.C * problem.sample_weight.max() * kernel_scale(problem) / limit)


PROFILES = {
    profile.name: profile
    for profile in (
        Profile("standard", EVERYDAY + DEMANDING, STIFFNESS),
        Profile(
            "approximate",
            EVERYDAY,
            APPROXIMATE_STIFFNESS,
            APPROXIMATE_TOL,
            APPROXIMATE_ACCURACY,
            order=0.5,
            short_rows=True,
            # A gradient step depends on the units and the origin of the features and the targets.
            waived=(
                "invariance-translation",
                "invariance-scale",
                "invariance-size",
                "invariance-level",
                "invariance-units",
            ),
        ),
        Profile("harsh", EVERYDAY + DEMANDING + ILL_CONDITIONED, math.inf),
    )
}


def profile_named(name: Any, tol: Any = None) -> Profile:
    profile = PROFILES[as_choice(name, "profile", PROFILES)]
    return profile if tol is None else profile.at(validated_tol(tol))


def _with_wide_margin(problem: Problem) -> Problem:
    if not 0 < (rho := rho_of(problem)) < LEAST_MARGIN:
        return problem
    return rescaled(problem, 2.0 ** math.ceil(math.log(LEAST_MARGIN / rho, 4)))
