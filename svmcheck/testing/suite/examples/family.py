"""A family of data for the suite: to which solvers it applies, and how it is drawn."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from hypothesis import strategies as st

from svmcheck.model.problem import Problem
from svmcheck.testing.generation.assembly import of_family
from svmcheck.testing.generation.families import Family
from svmcheck.testing.generation.formulations import (
    ALL,
    WITH_C,
    Formulation,
)
from svmcheck.testing.generation.options import Options
from svmcheck.testing.suite.examples.coverage import Coverage, KernelChoice

MAX_FEATURES = 4

ORDINARY_C = (1.0, 4.0, 0.25, 16.0, 0.1)
"""With 0.1, sums of multipliers round, as they do on real data."""

ORDINARY_EPSILON = (0.5, 0.25, 0.1, 1.0, 0.125)


@dataclass(frozen=True, eq=False)
class DataFamily:
    """
    Attributes:
        construction: What builds the rows. It may fix C itself, and then `C` is None.
        C: The values to draw from. Infinity is left out for a solver with no hard margin.
        separable: C is not lowered to suit the profile, since α stays far below it.
        change: What is done to the problem afterwards.
        formulations: Those that it is for, as far as the construction has a meaning in them.
        needs: What else it asks of the solver and the kernel.
    """

    name: str
    description: str
    construction: Family
    rows: tuple[int, int] = (4, 12)
    features: int = MAX_FEATURES
    C: tuple[float, ...] | None = ORDINARY_C
    weighted: bool = False
    separable: bool = False
    change: st.SearchStrategy[Callable[[Problem], Problem]] | None = None
    formulations: tuple[Formulation, ...] = ALL
    needs: Callable[[Coverage, KernelChoice], bool] = lambda coverage, kernel: True

    def applies(self, coverage: Coverage, kernel: KernelChoice) -> bool:
        construction = self.construction
        return (
            coverage.formulation in set(self.formulations) & set(construction.formulations)
            and self.needs(coverage, kernel)
            and self._values_of_C(coverage) != ()
            and (coverage.weights or not self.weighted)
            and construction.kernel in (None, kernel.name)
            and (coverage.loss == "hinge" or not construction.saturated)
        )

    def problems(self, coverage: Coverage, kernel: KernelChoice) -> st.SearchStrategy[Problem]:
        values = self._values_of_C(coverage)
        options = Options(
            *self.rows,
            self.features,
            C=None if values is None else st.sampled_from(values),
            kernels=st.sampled_from(kernel.variants),
            losses=st.just(coverage.loss),
            intercepts=st.just(coverage.intercept),
            weighted=st.just(self.weighted),
            kinds=st.just(coverage.kind),
            nu=st.just(coverage.nu),
            epsilon=None if self.construction.parameter else st.sampled_from(ORDINARY_EPSILON),
        )
        problems = of_family(self.construction, options)
        if self.change is None:
            return problems
        return st.builds(lambda change, problem: change(problem), self.change, problems)

    def _values_of_C(self, coverage: Coverage) -> tuple[float, ...] | None:
        if coverage.formulation not in WITH_C:
            return None
        return self.C and tuple(C for C in self.C if C < math.inf or coverage.hard_margin)
