"""The families of data on which a solver is tested, each aimed at a kind of fault."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from svmcheck.model.problem import Problem, changed
from svmcheck.testing.generation.assembly import of_family
from svmcheck.testing.generation.families import DEGENERATE, OVERLAPPING, SEPARABLE, Family
from svmcheck.testing.generation.grid import Table, with_both_classes
from svmcheck.testing.generation.options import Options, Setting
from svmcheck.testing.search import SEEDS
from svmcheck.testing.suite.coverage import Coverage, KernelChoice
from svmcheck.testing.suite.transforms import SCALE, SHIFT, rescaled, shifted

MAX_FEATURES = 4

ORDINARY_C = (1.0, 4.0, 0.25, 16.0, 0.1)
"""With 0.1, sums of multipliers round, as they do on real data."""

BLOB_SIZES = (16, 24, 40)


@dataclass(frozen=True)
class DataFamily:
    """
    Attributes:
        construction: What builds the rows. It may fix C itself, and then `C` is None.
        C: The values to draw from. Infinity is left out for a solver with no hard margin.
        separable: C is not lowered to suit the profile, since α stays far below it.
        change: What is done to the problem afterwards.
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

    def applies(self, coverage: Coverage, kernel: KernelChoice) -> bool:
        construction = self.construction
        return not (
            self._values_of_C(coverage) == ()
            or (self.weighted and not coverage.weights)
            or (self.name == "rescaled" and not kernel.scalable)
            or (self.name == "shifted" and not kernel.shiftable)
            or construction.kernel not in (None, kernel.name)
            or (construction.saturated and coverage.loss != "hinge")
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
        )
        problems = of_family(self.construction, options)
        if self.change is None:
            return problems
        return st.builds(lambda change, problem: change(problem), self.change, problems)

    def _values_of_C(self, coverage: Coverage) -> tuple[float, ...] | None:
        return self.C and tuple(C for C in self.C if C < math.inf or coverage.hard_margin)


def _any_labels(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    return with_both_classes(table)


def _unbalanced(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    minority = draw(st.integers(1, max(1, len(table.y) // 4)))
    table.y[:minority], table.y[minority:] = table.y[0], -table.y[0]
    return table


def _blobs(problem: Problem, seed: int) -> Problem:
    """Two Gaussian clouds to two decimals, for faults that need more rows or inexact sums."""
    random = np.random.default_rng(seed)
    n, d = random.choice(BLOB_SIZES), random.integers(2, MAX_FEATURES, endpoint=True)
    y = random.permutation(np.where(np.arange(n) < n * random.uniform(0.25, 0.75), 1.0, -1.0))
    centre, apart = random.normal(size=(2, d))
    X = np.round(centre + np.outer(y, apart) + random.normal(size=(n, d)), 2)
    return changed(problem, X=X, y=y, sample_weight=None)


def _by(
    change: Callable[..., Problem], amounts: st.SearchStrategy[float]
) -> st.SearchStrategy[Callable[[Problem], Problem]]:
    return amounts.map(lambda amount: lambda problem: change(problem, amount))


def _ill_conditioned(name: str, description: str) -> DataFamily:
    construction = DEGENERATE[name]
    own_C = construction.C is not None or construction.saturated
    soft = construction.soft or construction.shifted
    values = (1.0, 64.0, 1 / 64) + (math.inf,) * (not soft)
    return DataFamily(name, description, construction, C=None if own_C else values)


_ANY = Family("any", _any_labels)
_SHIFTS = _by(shifted, st.sampled_from((SHIFT, -SHIFT / 2, 2 * SHIFT)))
_SCALES = _by(rescaled, st.sampled_from((SCALE, 1 / SCALE, SCALE, math.sqrt(SCALE))))

FAMILIES = {
    family.name: family
    for family in (
        DataFamily("tiny", "Two or three rows.", _ANY, rows=(2, 3), features=2),
        DataFamily("separable", "A hard margin exists.", SEPARABLE),
        DataFamily("overlapping", "The classes' hulls meet.", OVERLAPPING),
        DataFamily(
            "blobs", "Gaussian clouds of 16 to 40 rows.", _ANY, (2, 2), change=_by(_blobs, SEEDS)
        ),
        DataFamily(
            "unbalanced", "One class has at most a quarter of the rows.", Family("", _unbalanced)
        ),
        DataFamily("duplicates", "Rows are repeated.", DEGENERATE["duplicates"]),
        DataFamily("conflicting", "A point has both labels.", DEGENERATE["both_labels"]),
        DataFamily("wide", "More features than rows.", DEGENERATE["d_gt_n"], (3, 7), features=8),
        DataFamily("weighted", "Weights from 1/4 to 4, and 0.", _ANY, (5, 12), weighted=True),
        DataFamily("shifted", "The data lies 8 to 32 from the origin.", _ANY, change=_SHIFTS),
        DataFamily("rescaled", "X times 2¹⁰ or 2⁻¹⁰, with C or γ to match.", _ANY, change=_SCALES),
        DataFamily("small_C", "C from 0.001 to 0.03.", _ANY, C=(0.01, 1 / 32, 0.001)),
        DataFamily(
            "large_C", "Separable, C from 1e3 to 1e5.", SEPARABLE, C=(1e3, 1e4, 1e5), separable=True
        ),
        DataFamily("hard_margin", "Separable, C = ∞.", SEPARABLE, C=(math.inf,), separable=True),
        DataFamily("inseparable", "C = ∞, and the hulls meet.", OVERLAPPING, (3, 8), C=(math.inf,)),
        _ill_conditioned("collinear", "All points lie on a line."),
        _ill_conditioned("grid_ties", "Three or more points lie on the margin."),
        _ill_conditioned("all_at_bound", "Every α is at its bound."),
        _ill_conditioned("w_zero", "The optimal w is 0."),
        _ill_conditioned("margin_1e-6", "The hard margin is 2⁻²⁰."),
        _ill_conditioned("feature_scales", "Features in units from 2⁻²⁰ to 2²⁰."),
        _ill_conditioned("offset_1e6", "The data lies 1e6 from the origin."),
        _ill_conditioned("C_1e-6", "C is 1e-6."),
        _ill_conditioned("C_1e8", "C is 1e8."),
        _ill_conditioned("barely_separable", "The hard margin is at most 2⁻¹⁰."),
        _ill_conditioned("barely_not_separable", "The hulls overlap by at most 2⁻¹⁰."),
        _ill_conditioned("poly_unscaled", "A polynomial kernel on features of order 100."),
    )
}
