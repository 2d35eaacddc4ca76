"""What a model predicts when it is used, which its coefficients need not describe."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svmcheck.limits import CONFIRMED_ROWS
from svmcheck.model.arrays import Matrix, Rows, Vector, dense
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.readers.reading import Outputs
from svmcheck.readers.stored import Shown, StoredFunction, StoredModel, scores_of
from svmcheck.readers.training.alignment import rows_of_package, tables_of
from svmcheck.readers.training.matching import rows_differ, with_width


@dataclass(frozen=True, eq=False)
class Deployed:
    """A model that can be run is run. A file that cannot predicts with its own rounded vectors.

    Attributes:
        X: The training rows, as the solver saw them.
        support: Those of them that the model's vectors are copies of.
        shown: What the model gave on its sample, or on all rows.
    """

    model: StoredModel
    X: Matrix
    support: Rows
    from_zero: bool
    shown: Shown | None

    def outputs(self, rows: Rows, column: int, sign: int) -> Outputs | None:
        """One function's scores on these training rows, unless they are exactly those of f."""
        if (shown := self.shown) is not None:
            asked = np.arange(self.X.shape[0]) if self.model.sample is None else self.model.sample
            _, own, at = np.intersect1d(rows, asked, assume_unique=True, return_indices=True)
            return Outputs(own, sign * shown.scores[at, column], shown.roundoff, shown.signs)
        if not self._has_rounded_vectors:
            return None
        X = self.X if len(rows) == self.X.shape[0] else self.X[rows]
        return Outputs(np.arange(len(rows)), sign * self._by_file(column, X), None)

    def predicted(self, column: int, sign: int, X: Any) -> tuple[Matrix, Vector | None]:
        """A `Predictor`, once it is told which function."""
        given, table = tables_of(self.model, rows_of_package(X), self.from_zero, self.X.shape[1])
        if self.model.run is not None:
            shown = self.model.run(given if self.model.rounding else X)
            return table, sign * shown.predictions(column)
        if self._has_rounded_vectors and table.shape[1] == self.X.shape[1]:
            return table, sign * np.sign(self._by_file(column, table))
        return table, None

    def blur(self, column: int) -> float:
        """How far a score moves when each of a file's numbers is off by its rounding."""
        rounding, f = self.model.rounding, self.model.functions[column]
        if rounding is None or not any(rounding):
            return 0.0
        moved = rounding.parameters * abs(f.b)
        if (kernel := self.model.kernel).name == "precomputed":
            return moved
        X = self.X[:: -(-self.X.shape[0] // CONFIRMED_ROWS)]
        stored = scores_of(f, kernel, self._vectors, X)
        rivals = [(_shaken(f, rounding.coefficients), kernel)]
        values = {name: getattr(kernel, name) for name in PARAMETERS[kernel.name]}
        for name in values.keys() - {"degree"}:
            off = values[name] * (1 + rounding.parameters)
            rivals.append((f, Kernel(kernel.name, **values | {name: off})))
        with np.errstate(all="ignore"):
            return moved + sum(
                float(np.abs(scores_of(*rival, self._vectors, X) - stored).max())
                for rival in rivals
            )

    def _by_file(self, column: int, X: Matrix) -> Vector:
        return scores_of(self.model.functions[column], self.model.kernel, self._vectors, X)

    @cached_property
    def _vectors(self) -> Matrix | None:
        """Once they are matched, any further columns hold only zeros."""
        if self.model.vectors is None:
            return None
        vectors: Matrix = with_width(self.model.vectors, self.X.shape[1])
        return dense(vectors) if isinstance(self.X, np.ndarray) else vectors

    @cached_property
    def _has_rounded_vectors(self) -> bool:
        if self.model.rounding is None or self.model.kernel.name == "precomputed":
            return False
        if self._vectors is None or not len(self.support):
            return False
        return bool(rows_differ(self._vectors, self.X[self.support], 0.0).any())


def _shaken(f: StoredFunction, relative: float) -> StoredFunction:
    """Roundings have random signs, so they add up far more slowly than a worst case does."""
    rng = np.random.default_rng(0)
    w, c = (
        None if part is None else part * (1 + relative * rng.choice((-1, 1), len(part)))
        for part in (f.w, f.coefficients)
    )
    return replace(f, w=w, coefficients=c)
