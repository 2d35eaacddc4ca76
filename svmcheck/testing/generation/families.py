"""The families of data: how each is built, and what it needs in order to keep its promise."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from hypothesis import strategies as st

from svmcheck.model.kernel import Kernel
from svmcheck.testing.generation import constructions, nu, unlabelled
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
    Table,
    separated,
    solvable,
)
from svmcheck.testing.generation.options import Setting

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
OVERLAPPING = Family("overlapping", constructions.overlapping, needs_origin=True)

_of_classes = partial(Family, formulations=CLASSIFIERS)
_of_targets = partial(Family, formulations=REGRESSIONS)
_of_tubes = partial(Family, formulations=(EPSILON_SVR,))
_of_nu = partial(Family, formulations=WITH_NU)
_WITHOUT_CLASSES = *REGRESSIONS, ONE_CLASS

DEGENERATE = {
    family.name: family
    for family in (
        Family("duplicates", constructions.duplicates, rows=3),
        _of_classes("both_labels", constructions.both_labels),
        Family("collinear", constructions.collinear, rows=3, features=2),
        _of_classes("grid_ties", constructions.grid_ties, rows=3, features=2, kernel="linear"),
        Family(
            "all_at_bound",
            constructions.balanced,
            paired=True,
            soft=True,
            saturated=True,
            formulations=(C_SVC,),
        ),
        _of_classes("w_zero", constructions.w_zero, paired=True, soft=True),
        _of_classes("singleton_class", constructions.singleton_class, rows=3),
        Family("d_gt_n", solvable, features=3, wide=True),
        _of_classes(
            "margin_1e-6", constructions.margin_one_millionth, rows=3, features=2, kernel="linear"
        ),
        Family("feature_scales", constructions.feature_scales, features=2),
        Family("offset_1e6", constructions.offset, shifted=True),
        Family("C_1e-6", solvable, soft=True, C=1e-6, formulations=WITH_C),
        Family("C_1e8", solvable, soft=True, C=1e8, formulations=WITH_C),
        _of_classes(
            "barely_separable", constructions.barely_separable, rows=3, features=2, kernel="linear"
        ),
        _of_classes(
            "barely_not_separable",
            constructions.barely_not_separable,
            rows=4,
            features=2,
            kernel="linear",
        ),
        Family("poly_unscaled", constructions.unscaled, kernel="poly"),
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
        _of_nu("whole_nu", constructions.two_on_each_side, rows=4, parameter=nu.whole),
        _of_nu("small_nu", solvable, parameter=nu.small),
        _of_nu("large_nu", solvable, parameter=nu.large),
        Family("largest_nu", solvable, formulations=(NU_SVC, NU_SVR), parameter=nu.largest),
    )
}
