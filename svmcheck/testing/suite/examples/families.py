"""The families of data on which a solver is tested, each aimed at a kind of fault.

Beyond the obvious, each of these aims at a mistake:

    within_tube       ε counted twice, or not at all
    noisy             a wrong bound on α or α*
    two_targets       a step along a pair of zero curvature
    equal_targets     a division by the targets' deviation
    wide_tube         b as a mean over no rows
    no_tube           `epsilon or 0.1`
    large_C           a cut-off relative to C
    large_targets     a limit on the size of a step
    offset_targets    a penalised b
    outlier           a squared loss
    one_point         0/0
    scattered         ρ returned as b
    around_origin     a division by ‖w‖
    magnified         a kernel taken to have a diagonal of 1
    whole_nu          ρ as a mean over no rows
    small_nu          a start that rounds ν·n to 0
    large_nu          a start that overfills a class
    nu_1              a negative ε
    largest_nu        ρ as the middle of an endless interval, on which LIBSVM's ν-SVC fails
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from svmcheck.arithmetic.form import Form
from svmcheck.model.problem import Problem, changed
from svmcheck.testing.generation.families import DEGENERATE, OVERLAPPING, SEPARABLE, Family
from svmcheck.testing.generation.formulations import (
    ALL,
    C_SVC,
    CLASSIFIERS,
    EPSILON_SVR,
    NU_SVC,
    NU_SVR,
    ONE_CLASS,
    REGRESSIONS,
    WITH_C,
    Formulation,
    formulation_of,
)
from svmcheck.testing.generation.grid import Table, arbitrary
from svmcheck.testing.generation.nu import below
from svmcheck.testing.generation.options import Setting
from svmcheck.testing.search import SEEDS
from svmcheck.testing.suite.examples.coverage import Coverage, KernelChoice
from svmcheck.testing.suite.examples.family import MAX_FEATURES, DataFamily
from svmcheck.testing.suite.examples.transforms import (
    LEVEL,
    SCALE,
    SHIFT,
    magnified,
    rescaled,
    shifted,
    with_targets_scaled,
    with_targets_shifted,
)

BLOB_SIZES = (16, 24, 40)


def _unbalanced(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    minority = draw(st.integers(1, max(1, len(table.y) // 4)))
    table.y[:minority], table.y[minority:] = table.y[0], -table.y[0]
    return table


def _blobs(problem: Problem, seed: int) -> Problem:
    """Gaussian data to two decimals, for faults that need more rows or inexact sums.

    Classes are clouds. Targets are a wave along the line between two clouds, with noise.
    """
    random = np.random.default_rng(seed)
    n, d = random.choice(BLOB_SIZES), random.integers(2, MAX_FEATURES, endpoint=True)
    y = random.permutation(np.where(np.arange(n) < n * random.uniform(0.25, 0.75), 1.0, -1.0))
    centre, apart = random.normal(size=(2, d))
    if problem.kind == "one_class":  # one cloud, beside the origin
        y, apart = np.ones(n), 3 * apart / np.linalg.norm(apart) - centre
    X = np.round(centre + np.outer(y, apart) + random.normal(size=(n, d)), 2)
    if problem.kind == "regression":
        along = X @ apart / np.linalg.norm(apart)
        y = np.round(along / 2 + np.sin(2 * along) + random.normal(centre[0], 0.3, n), 2)
    blobs = changed(problem, X=X, y=y, sample_weight=None)
    if formulation_of(problem) is NU_SVC:
        return changed(blobs, nu=below(Form(blobs).largest_nu, problem.nu or 0.0))
    return blobs


def _by(
    change: Callable[..., Problem], amounts: st.SearchStrategy[float]
) -> st.SearchStrategy[Callable[[Problem], Problem]]:
    return amounts.map(lambda amount: lambda problem: change(problem, amount))


def _linear(coverage: Coverage, kernel: KernelChoice) -> bool:
    return kernel.name == "linear"


def _degenerate(name: str, description: str, **more: Any) -> DataFamily:
    return DataFamily(name, description, DEGENERATE[name], **more)


def _ill_conditioned(
    name: str, description: str, formulations: tuple[Formulation, ...] = ALL
) -> DataFamily:
    construction = DEGENERATE[name]
    own_C = construction.C is not None or construction.saturated
    soft = construction.soft or construction.shifted
    values = (1.0, 64.0, 1 / 64) + (math.inf,) * (not soft)
    return DataFamily(
        name, description, construction, C=None if own_C else values, formulations=formulations
    )


_ANY = Family("any", arbitrary)
_SHIFTS = _by(shifted, st.sampled_from((SHIFT, -SHIFT / 2, 2 * SHIFT)))
_SCALES = _by(rescaled, st.sampled_from((SCALE, 1 / SCALE, SCALE, math.sqrt(SCALE))))
_LEVELS = _by(with_targets_shifted, st.sampled_from((LEVEL, -LEVEL / 8, 20.0)))
_UNITS = _by(with_targets_scaled, st.sampled_from((SCALE, 100.0, 16.0)))

_of_classes = partial(DataFamily, formulations=CLASSIFIERS)
_of_targets = partial(DataFamily, formulations=REGRESSIONS)
_of_margins = partial(DataFamily, formulations=(C_SVC,))

EVERYDAY = (
    DataFamily("tiny", "Two or three rows.", _ANY, rows=(2, 3), features=2),
    _of_classes("separable", "The classes can be separated.", SEPARABLE),
    _of_classes("overlapping", "The classes cannot be separated.", OVERLAPPING),
    _of_targets("within_tube", "Some function is within ε of every target.", SEPARABLE),
    _of_targets("noisy", "The targets have nothing to do with X.", _ANY),
    DataFamily(
        "scattered",
        "Any points that can be separated from the origin.",
        _ANY,
        formulations=(ONE_CLASS,),
    ),
    DataFamily(
        "blobs", "Gaussian clouds of 16 to 40 rows.", _ANY, (2, 2), change=_by(_blobs, SEEDS)
    ),
    _of_classes(
        "unbalanced", "One class has at most a quarter of the rows.", Family("", _unbalanced)
    ),
    DataFamily("duplicates", "Rows are repeated.", DEGENERATE["duplicates"]),
    DataFamily("conflicting", "A point has both labels.", DEGENERATE["both_labels"]),
    _degenerate("two_targets", "A point has two targets, more than 2ε apart."),
    DataFamily("wide", "More features than rows.", DEGENERATE["d_gt_n"], (3, 7), features=8),
    DataFamily("weighted", "Weights from 1/4 to 4, and 0.", _ANY, (5, 12), weighted=True),
    _degenerate("equal_targets", "All targets are equal."),
    _degenerate("wide_tube", "ε is so large that there is no support vector."),
    _degenerate("no_tube", "ε is 0."),
    _degenerate("whole_nu", "ν·n is whole, so every α may be at a bound."),
)

DEMANDING = (
    DataFamily(
        "shifted",
        "The data lies 8 to 32 from the origin.",
        _ANY,
        change=_SHIFTS,
        needs=lambda coverage, kernel: kernel.shiftable,
    ),
    DataFamily(
        "rescaled",
        "X times 2¹⁰ or 2⁻¹⁰, with C or γ to match.",
        _ANY,
        change=_SCALES,
        needs=Coverage.scalable,
    ),
    DataFamily(
        "magnified",
        "X times 32.",
        _ANY,
        change=st.just(magnified),
        formulations=(NU_SVC, ONE_CLASS),
        needs=_linear,
    ),
    _of_targets(
        "large_targets",
        "Targets times 16 to 1,024, with ε and C to match.",
        _ANY,
        change=_UNITS,
    ),
    _of_targets(
        "offset_targets",
        "The targets lie 20 to 1,024 from 0.",
        _ANY,
        change=_LEVELS,
        needs=lambda coverage, kernel: coverage.intercept == "free",
    ),
    _degenerate("outlier", "One target, or for one class one point, is far from the others."),
    _degenerate("one_point", "All rows are one point."),
    _degenerate(
        "around_origin", "The points lie evenly around the origin, so w is 0.", needs=_linear
    ),
    _degenerate("small_nu", "ν is so small that no α reaches its bound."),
    _degenerate("large_nu", "ν is just below the largest that is feasible."),
    DataFamily(
        "nu_1", "ν is 1, so the tube closes.", DEGENERATE["largest_nu"], formulations=(NU_SVR,)
    ),
    DataFamily(
        "small_C", "C from 0.001 to 0.03.", _ANY, C=(0.01, 1 / 32, 0.001), formulations=WITH_C
    ),
    DataFamily(
        "large_C",
        "No row needs slack, and C is from 1e3 to 1e5.",
        SEPARABLE,
        C=(1e3, 1e4, 1e5),
        separable=True,
        formulations=(C_SVC, EPSILON_SVR),
    ),
    _of_margins("hard_margin", "Separable, C = ∞.", SEPARABLE, C=(math.inf,), separable=True),
    _of_margins("inseparable", "Inseparable, C = ∞.", OVERLAPPING, (3, 8), C=(math.inf,)),
)

ILL_CONDITIONED = (
    _ill_conditioned("collinear", "All points lie on a line."),
    _ill_conditioned("grid_ties", "Three or more points lie on the margin."),
    _ill_conditioned("all_at_bound", "Every α is at its bound."),
    _ill_conditioned("w_zero", "The optimal w is 0.", (C_SVC,)),
    _ill_conditioned("margin_1e-6", "The hard margin is 2⁻²⁰."),
    _ill_conditioned("feature_scales", "Features in units from 2⁻²⁰ to 2²⁰."),
    _ill_conditioned("offset_1e6", "The data lies 1e6 from the origin."),
    _ill_conditioned("C_1e-6", "C is 1e-6."),
    _ill_conditioned("C_1e8", "C is 1e8."),
    _ill_conditioned("barely_separable", "The hard margin is at most 2⁻¹⁰."),
    _ill_conditioned("barely_not_separable", "The classes overlap by at most 2⁻¹⁰."),
    _ill_conditioned("poly_unscaled", "A polynomial kernel on features of order 100."),
    _ill_conditioned("targets_1e6", "Targets in units of 2²⁰."),
    _ill_conditioned("targets_1e-6", "Targets in units of 2⁻²⁰."),
    _ill_conditioned("target_offset_1e6", "The targets lie 1e6 from 0."),
    _ill_conditioned("largest_nu", "ν is the largest that is feasible.", (NU_SVC,)),
)

FAMILIES = {family.name: family for family in EVERYDAY + DEMANDING + ILL_CONDITIONED}
