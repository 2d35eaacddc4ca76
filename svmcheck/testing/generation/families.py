"""The families of data: how each is built, and what it needs in order to keep its promise."""

from collections.abc import Callable
from dataclasses import dataclass

from hypothesis import strategies as st

from svmcheck.model.kernel import Kernel
from svmcheck.testing.generation import constructions as build
from svmcheck.testing.generation.grid import Table, separated, solvable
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
        if self.C is not None and setting.C_is_given:
            return f"its own C = {self.C:g}, so leave C out"
        if self.kernel not in (None, setting.kernel.name):
            return f"a {self.kernel} kernel, not {setting.kernel!r}"
        if self.soft and setting.hard:
            return "a finite C"
        if self.shifted and setting.hard and setting.through_origin:
            return "a finite C, or a boundary that can miss the origin"
        if self.saturated and setting.loss != "hinge":
            return "the hinge loss, since no other bounds α"
        if self.saturated and setting.C_is_given and not setting.linear:
            return "to choose C itself under a non-linear kernel, so leave C out"
        room = self.lacks_room(setting.min_size, setting.max_size, setting.free_features)
        return f"{room}, beside the column of ones" if room and setting.lifted else room


SEPARABLE = Family("separable", separated)
OVERLAPPING = Family("overlapping", build.overlapping)

DEGENERATE = {
    family.name: family
    for family in (
        Family("duplicates", build.duplicates, rows=3),
        Family("both_labels", build.both_labels),
        Family("collinear", build.collinear, rows=3, features=2),
        Family("grid_ties", build.grid_ties, rows=3, features=2, kernel="linear"),
        Family("all_at_bound", build.balanced, paired=True, soft=True, saturated=True),
        Family("w_zero", build.w_zero, paired=True, soft=True),
        Family("singleton_class", build.singleton_class, rows=3),
        Family("d_gt_n", solvable, features=3, wide=True),
        Family("margin_1e-6", build.margin_one_millionth, rows=3, features=2, kernel="linear"),
        Family("feature_scales", build.feature_scales, features=2),
        Family("offset_1e6", build.offset, shifted=True),
        Family("C_1e-6", solvable, soft=True, C=1e-6),
        Family("C_1e8", solvable, soft=True, C=1e8),
        Family("barely_separable", build.barely_separable, rows=3, features=2, kernel="linear"),
        Family(
            "barely_not_separable", build.barely_not_separable, rows=4, features=2, kernel="linear"
        ),
        Family("poly_unscaled", build.unscaled, kernel="poly"),
    )
}
