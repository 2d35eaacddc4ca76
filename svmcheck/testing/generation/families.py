"""The families of data: how each is built, and what it needs in order to keep its promise.

Each construction turns arbitrary rows into data with one property, and says why it has it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from hypothesis import strategies as st

from svmcheck.model.arrays import Dense
from svmcheck.model.kernel import Kernel
from svmcheck.testing.generation import nu, unlabelled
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
    WITH_NU,
    Formulation,
)
from svmcheck.testing.generation.grid import (
    MILLIONTH,
    OFFSET,
    Table,
    draw_direction,
    draw_point,
    separated,
    solvable,
)
from svmcheck.testing.generation.options import Setting

UNSCALED = 64
"""Takes the grid to ±256, the range of raw pixel values."""

SLIVERS = st.integers(10, 30).map(lambda k: 2.0**-k)
"""From 1e-3 to 1e-9."""


def overlapping(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """A point common to both hulls. Under every kernel at once, only a shared row is one.

    In regression no tube holds the rows, and for one class the origin is in their hull.
    """
    X, y = table.X, table.y
    if setting.kind == "regression":
        return unlabelled.two_targets(draw, setting, table)
    if setting.kind == "one_class":
        X[1] = 0 - X[0]
        return table
    involved = min(len(y), draw(st.sampled_from((3, 4, 2)))) if setting.linear else 2
    if involved == 2:
        return both_labels(draw, setting, table)
    y[1], y[2:involved] = y[0], -y[0]
    X[1] = X[2] + X[involved - 1] - X[0]  # two segments with the same midpoint
    return table


def duplicates(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    n = len(table.y)
    copies = draw(st.integers(1, max(1, n // 2)))
    originals = solvable(draw, setting, table.take(list(range(n - copies))))
    repeated = [draw(st.integers(0, n - copies - 1)) for _ in range(copies)]
    return replace(originals.take([*range(n - copies), *repeated]), weight=table.weight)


def both_labels(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    for i in range(draw(st.integers(1, max(1, len(table.y) // 3)))):
        table.X[2 * i + 1], table.y[2 * i + 1] = table.X[2 * i], -table.y[2 * i]
    return table


def collinear(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """x = origin + t·direction, which keeps any separation of the t."""
    d = table.X.shape[1]
    t = solvable(draw, setting, replace(table, X=table.X[:, :1]))
    origin = np.zeros(d) if setting.through_origin else draw_point(draw, d)
    return replace(t, X=origin + t.X * draw_direction(draw, d))


def grid_ties(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Rows 0 and 1 face each other, which forces w = e₀ and b = 0. Row 2 just touches."""
    X, y = _outside_slab(table, 1.0), table.y
    y[1], X[1] = -y[0], X[0]
    X[:3, 0] = y[:3]
    X[2, 1] += X[2, 1] == X[0, 1]
    return table


def balanced(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Pairs of rows with opposite labels and one weight, so α ∝ weight has Σαy = 0."""
    table = table.take(list(range(len(table.y) // 2 * 2)))
    table.y[1::2], table.weight[1::2] = -table.y[::2], table.weight[::2]
    return table


def two_on_each_side(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    if setting.kind != "classification":
        return solvable(draw, setting, table)
    table.y[1:4:2] = -table.y[:4:2]
    if draw(st.booleans()):
        _outside_slab(table, 1.0)
    return table


def w_zero(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Σ weightᵢyᵢφ(xᵢ) = 0 and Σ weightᵢyᵢ = 0, so the objective is stationary at f = 0."""
    table = balanced(draw, setting, table)
    X, y, weight = table.X, table.y, table.weight
    shifts = X[1::2].copy()
    X[1::2] = X[::2]
    if setting.linear:  # part the twins, by moves that cancel in the sum
        for i, shift in zip(range(1, len(y) - 2, 2), shifts, strict=False):
            X[i] += y[i] * weight[i + 2] * shift
            X[i + 2] -= y[i + 2] * weight[i] * shift
    return table


def singleton_class(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table.y[1:] = -table.y[0]
    if draw(st.booleans()) or setting.hard:
        _outside_slab(table, 1.0)
    return table


def margin_one_millionth(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    return _pinched(table, MILLIONTH)


def barely_separable(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    return _sheared(draw, _pinched(table, draw(SLIVERS)))


def barely_not_separable(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Row 0 lies on an edge of the triangle of rows 1 to 3, or a sliver inside it."""
    X, y = _pinched(table, 0.0).X, table.y
    y[3], X[3] = y[1], X[0]
    X[3, 0] = y[3]
    X[4:, 0] = y[4:] * np.maximum(np.abs(X[4:, 0]), 1)
    X[0, 0] = y[3] * draw(st.just(0.0) | SLIVERS)
    return _sheared(draw, table)


def feature_scales(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table = solvable(draw, setting, _no_empty_column(table))
    others = [2.0 ** draw(st.integers(-20, 20)) for _ in range(table.X.shape[1] - 2)]
    return replace(table, X=table.X * [MILLIONTH, 1 / MILLIONTH, *others])


def offset(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table = solvable(draw, setting, table)
    signs = [draw(st.sampled_from((1, -1))) for _ in range(table.X.shape[1])]
    return replace(table, X=table.X + OFFSET * np.array(signs))


def unscaled(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table.X[0, 0] = np.copysign(max(abs(table.X[0, 0]), 1), table.X[0, 0])
    table = solvable(draw, setting, table)
    return replace(table, X=table.X * UNSCALED)


def _outside_slab(table: Table, half_width: float) -> Dense:
    """Make y·x₀ ≥ half_width on every row, and return X."""
    table.X[:, 0] = table.y * np.maximum(np.abs(table.X[:, 0]), half_width)
    return table.X


def _pinched(table: Table, margin: float) -> Table:
    """Row 0 faces the midpoint of rows 1 and 2 across x₀ = 0, so this is the widest margin."""
    table.y[1:3] = -table.y[0]
    X = _outside_slab(table, margin)
    X[1, 1] += X[1, 1] == X[0, 1]
    X[2] = 2 * X[0] - X[1]
    X[:3, 0] = table.y[:3] * margin
    return table


def _sheared(draw: st.DrawFn, table: Table) -> Table:
    """Tilt the boundary off the axes, so that finding the gap takes a cancellation."""
    table.X[:, 0] += table.X[:, 1:] @ draw_point(draw, table.X.shape[1] - 1)
    return table


def _no_empty_column(table: Table) -> Table:
    table.X[0] += table.X[0] == 0
    return table


POLYNOMIALS = st.sampled_from(
    [
        Kernel("poly", degree=degree, gamma=gamma, coef0=coef0)
        for coef0 in (1, 0)
        for gamma in (1, 0.5)
        for degree in (2, 3, 4)
        if coef0 or degree % 2
    ]
)


@dataclass(frozen=True)
class Family:
    """A construction with its requirements.

    Attributes:
        rows, features: The least that the construction works with.
        paired: The number of rows is even.
        wide: There are more features than rows.
        soft: C must be finite.
        C: The one C that defines the family.
        kernel: The name of the one kernel under which the property holds.
        shifted: The data is separable only by a boundary that misses the origin.
        saturated: C or X is scaled down until every α is at its bound.
        formulations: Those in which the property has a meaning.
        parameter: Chooses the ν, or else the ε, that defines the family.
        needs_origin: For one class, the origin has to be within reach of the hull.
    """

    name: str
    build: Callable[[st.DrawFn, Setting, Table], Table]
    rows: int = 2
    features: int = 1
    paired: bool = False
    wide: bool = False
    soft: bool = False
    C: float | None = None
    kernel: str | None = None
    shifted: bool = False
    saturated: bool = False
    formulations: tuple[Formulation, ...] = ALL
    parameter: Callable[[st.DrawFn, Setting, Table], float] | None = None
    needs_origin: bool = False

    def sizes(self, min_size: int, max_size: int, max_features: int) -> range:
        """The numbers of rows on offer."""
        least = max(min_size, self.rows)
        most = min(max_size, max_features - 1) if self.wide else max_size
        return range(least + least % 2, most + 1, 2) if self.paired else range(least, most + 1)

    def lacks_room(self, min_size: int, max_size: int, max_features: int) -> str | None:
        """What the size limits deny this family, if anything."""
        if max_features < self.features:
            return f"max_features ≥ {self.features}"
        if max_size < self.rows:
            return f"max_size ≥ {self.rows}"
        if not self.sizes(min_size, max_size, max_features):
            return "max_features > min_size" if self.wide else "an even number of rows"
        return None

    def lacks(self, setting: Setting) -> str | None:
        """What the setting denies this family, if anything."""
        if setting.formulation not in self.formulations:
            titles = " or ".join(each.title for each in self.formulations)
            return f"the {titles}, not the {setting.formulation.title}"
        if (
            self.parameter
            and (own := "nu" if setting.formulation.nu else "epsilon") in setting.given
        ):
            return f"to choose {own} itself, so give no number for it"
        if self.needs_origin and setting.formulation is ONE_CLASS and not setting.odd:
            return "a kernel with φ(−x) = −φ(x) for one class, such as the linear one"
        if self.C is not None and "C" in setting.given:
            return f"its own C = {self.C:g}, so leave C out"
        if self.kernel not in (None, setting.kernel.name):
            return f"a {self.kernel} kernel, not {setting.kernel!r}"
        if self.soft and setting.hard:
            return "a finite C"
        if self.shifted and setting.hard and setting.through_origin:
            return "a finite C, or a boundary that can miss the origin"
        if self.saturated and setting.loss != "hinge":
            return "the hinge loss, since no other bounds α"
        if self.saturated and "C" in setting.given and not setting.linear:
            return "to choose C itself under a non-linear kernel, so leave C out"
        room = self.lacks_room(setting.min_size, setting.max_size, setting.free_features)
        return f"{room}, beside the column of ones" if room and setting.lifted else room


SEPARABLE = Family("separable", separated)
OVERLAPPING = Family("overlapping", overlapping, needs_origin=True)

_of_classes = partial(Family, formulations=CLASSIFIERS)
_of_targets = partial(Family, formulations=REGRESSIONS)
_of_tubes = partial(Family, formulations=(EPSILON_SVR,))
_of_nu = partial(Family, formulations=WITH_NU)
_WITHOUT_CLASSES = *REGRESSIONS, ONE_CLASS

DEGENERATE = {
    family.name: family
    for family in (
        Family("duplicates", duplicates, rows=3),
        _of_classes("both_labels", both_labels),
        Family("collinear", collinear, rows=3, features=2),
        _of_classes("grid_ties", grid_ties, rows=3, features=2, kernel="linear"),
        Family(
            "all_at_bound", balanced, paired=True, soft=True, saturated=True, formulations=(C_SVC,)
        ),
        _of_classes("w_zero", w_zero, paired=True, soft=True),
        _of_classes("singleton_class", singleton_class, rows=3),
        Family("d_gt_n", solvable, features=3, wide=True),
        _of_classes("margin_1e-6", margin_one_millionth, rows=3, features=2, kernel="linear"),
        Family("feature_scales", feature_scales, features=2),
        Family("offset_1e6", offset, shifted=True),
        Family("C_1e-6", solvable, soft=True, C=1e-6, formulations=WITH_C),
        Family("C_1e8", solvable, soft=True, C=1e8, formulations=WITH_C),
        _of_classes("barely_separable", barely_separable, rows=3, features=2, kernel="linear"),
        _of_classes(
            "barely_not_separable", barely_not_separable, rows=4, features=2, kernel="linear"
        ),
        Family("poly_unscaled", unscaled, kernel="poly"),
        _of_targets("equal_targets", unlabelled.equal_targets),
        _of_targets("two_targets", unlabelled.two_targets),
        _of_targets("targets_1e6", unlabelled.large_targets),
        _of_targets("targets_1e-6", unlabelled.small_targets),
        _of_targets("target_offset_1e6", unlabelled.offset_targets),
        _of_tubes("wide_tube", unlabelled.raised, parameter=unlabelled.wide_tube),
        _of_tubes("no_tube", solvable, parameter=unlabelled.no_tube),
        Family("outlier", unlabelled.outlier, rows=3, formulations=_WITHOUT_CLASSES),
        Family("one_point", unlabelled.one_point, formulations=_WITHOUT_CLASSES),
        Family(
            "around_origin",
            unlabelled.around_origin,
            paired=True,
            formulations=(ONE_CLASS,),
            needs_origin=True,
        ),
        _of_nu("whole_nu", two_on_each_side, rows=4, parameter=nu.whole),
        _of_nu("small_nu", solvable, parameter=nu.small),
        _of_nu("large_nu", solvable, parameter=nu.large),
        Family("largest_nu", solvable, formulations=(NU_SVC, NU_SVR), parameter=nu.largest),
    )
}
