"""How hard the suite's data is, and how strictly a fit is judged."""

import math
from dataclasses import dataclass, replace
from typing import Any

from svmcheck.model.arrays import validated_tol
from svmcheck.model.errors import as_choice
from svmcheck.model.problem import Problem
from svmcheck.solvers.optimum import Optimum
from svmcheck.testing.suite.reference import inseparable, reference
from svmcheck.testing.suite.tolerances import (
    APPROXIMATE_ACCURACY,
    APPROXIMATE_STIFFNESS,
    APPROXIMATE_TOL,
    SOLVER_ACCURACY,
    STIFFNESS,
)
from svmcheck.testing.suite.transforms import rescaled
from svmcheck.tolerances import DEFAULT_TOL

_EVERYDAY = (
    "tiny",
    "separable",
    "overlapping",
    "blobs",
    "unbalanced",
    "duplicates",
    "conflicting",
    "wide",
    "weighted",
)
_DEMANDING = ("shifted", "rescaled", "small_C", "large_C", "hard_margin", "inseparable")
_ILL_CONDITIONED = (
    "collinear",
    "grid_ties",
    "all_at_bound",
    "w_zero",
    "margin_1e-6",
    "feature_scales",
    "offset_1e6",
    "C_1e-6",
    "C_1e8",
    "barely_separable",
    "barely_not_separable",
    "poly_unscaled",
)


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
    families: tuple[str, ...]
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
        """
        if not (
            self.short_rows and problem.kernel.name == "linear" and problem.intercept == "free"
        ):
            return problem
        longest = math.sqrt(max(_scale(problem), 1.0))
        return rescaled(problem, 2.0 ** -math.ceil(math.log2(longest)))  # exact, so ties stay

    def admits(self, problem: Problem) -> bool:
        """Whether a sound solver can be expected to solve this problem, or to refuse it."""
        if (problem.C < math.inf and self.excess(problem) <= 1) or inseparable(problem):
            return True
        best = reference(problem)
        if not isinstance(best, Optimum):
            return False
        return bool(best.alpha.max() * _scale(problem) <= self.stiffness)

    def excess(self, problem: Problem) -> float:
        """How many times too stiff the problem would be with an α at its bound."""
        return float(problem.C * problem.sample_weight.max() * _scale(problem) / self.stiffness)


PROFILES = {
    profile.name: profile
    for profile in (
        Profile("standard", _EVERYDAY + _DEMANDING, STIFFNESS),
        Profile(
            "approximate",
            _EVERYDAY,
            APPROXIMATE_STIFFNESS,
            APPROXIMATE_TOL,
            APPROXIMATE_ACCURACY,
            order=0.5,
            short_rows=True,
            # A gradient step depends on the units and the origin of the features.
            waived=("invariance-translation", "invariance-scale"),
        ),
        Profile("harsh", _EVERYDAY + _DEMANDING + _ILL_CONDITIONED, math.inf),
    )
}


def profile_named(name: Any, tol: Any = None) -> Profile:
    profile = PROFILES[as_choice(name, "profile", PROFILES)]
    return profile if tol is None else profile.at(validated_tol(tol))


def _scale(problem: Problem) -> float:
    """max Kᵢᵢ. An intercept is one more feature of 1, where the solver does not treat it apart."""
    K = problem.kernel(problem.X, problem.X)
    return float(K.diagonal().max()) + (problem.intercept == "penalized")
