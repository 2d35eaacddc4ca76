"""What a stored model predicts in use, which its coefficients need not describe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.arithmetic.one_vs_one import OneVsOne
from svmcheck.limits import CONFIRMED_ROWS
from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, dense
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.model.matching import rows_differ, with_width
from svmcheck.readers.original import Mender, Solved
from svmcheck.readers.probabilities import likeliest_labels
from svmcheck.readers.reading import Outputs
from svmcheck.readers.stored import (
    Shown,
    StoredFunction,
    StoredModel,
    elected,
    has_many_pairs,
    scores_of,
    scores_of_pairs,
    terms_of,
)
from svmcheck.readers.training.alignment import new_rows
from svmcheck.readers.training.placement import Placement


@dataclass(frozen=True, eq=False)
class Deployed:
    """A model that can be run is run. Any other file predicts with its own rounded vectors.

    For a file, this is the `Original`.

    Attributes:
        given: The training rows as the user has them, before any scaling.
        support: Those of them that the model's vectors are copies of.
        shown: What the model gave on its sample, or on all rows.
    """

    model: StoredModel
    placement: Placement
    given: Matrix
    support: Rows
    shown: Shown | None

    @property
    def X(self) -> Matrix:
        """The training rows, as the solver saw them."""
        return self.placement.training.X

    @property
    def calibrated(self) -> bool:
        return False

    @property
    def terms(self) -> tuple[Rows, Rows, Vector]:
        """For each coefficient of the parts: its part, its training row and its value."""
        part, vectors, c = terms_of([oriented.f for oriented in self.placement.parts])
        return part, self.support[vectors], c

    def training_rows(self, rows: Rows | None = None) -> Matrix:
        return self.given if rows is None else self.given[rows]

    def predict(self, X: Any) -> NDArray[Any]:
        model, (given, table) = self.model, self._tables(X)
        shown = None if model.run is None else model.run(given)
        scores = self.scores(table) if shown is None else shown.scores
        if model.kind == "regression":
            return scores[:, 0]
        winners = elected(model.functions, scores, len(model.labels) or 2)
        return self._classes(winners) if model.labels else 2 * winners - 1

    def likeliest(self, rows: Rows) -> NDArray[Any] | None:
        functions, classes = self.model.functions, len(self.model.labels)
        if functions[0].sigmoid is None:
            return None
        scores = self.scores(self.features(self.training_rows(rows)))
        return self._classes(likeliest_labels(functions, scores, classes))

    def holding(self, optima: Sequence[Solved], mend: Mender, *, whole: bool) -> "Deployed":
        calibrate = whole and self.model.functions[0].sigmoid is not None
        model = self.placement.restored(self.model, optima, calibrate=calibrate)
        return replace(self, model=model, support=model.numberings[0], shown=None)

    def product(self) -> bytes:
        assert self.model.write is not None
        return self.model.write(self.model)

    def outputs(self, rows: Rows, column: int, sign: int) -> Outputs | None:
        """One function's scores on these training rows, unless they are exactly those of f."""
        if (shown := self.shown) is not None:
            asked = np.arange(self.X.shape[0]) if self.model.sample is None else self.model.sample
            _, own, at = np.intersect1d(rows, asked, assume_unique=True, return_indices=True)
            return Outputs(own, sign * shown.scores[at, column], shown.roundoff, shown.signs)
        if self._predicts_by_f:
            return None
        X = self.X if len(rows) == self.X.shape[0] else self.X[rows]
        return Outputs(np.arange(len(rows)), sign * self._by_file(column, X), None)

    def outputs_of(self, pairs: OneVsOne) -> tuple[Rows, Dense]:
        """`outputs` for all pairs: some training rows, and a table with a column for each."""
        if (shown := self.shown) is not None:
            asked = np.arange(self.X.shape[0]) if self.model.sample is None else self.model.sample
            columns, signs = np.zeros((2, *pairs.b.shape), dtype=np.intp)
            columns[pairs.pairs] = [part.column for part in self.placement.parts]
            signs[pairs.pairs] = [part.sign for part in self.placement.parts]
            columns, signs = columns + columns.T, signs + signs.T
            classes = self.placement.training.class_of_row[asked]
            return asked, signs[:, classes] * shown.scores[
                np.arange(len(asked)), columns[:, classes]
            ]
        if self._predicts_by_f or self._vectors is None:
            return pairs.order[:0], pairs.coef[:, :0]
        places = np.zeros(len(pairs.order), dtype=np.intp)
        places[pairs.column[self.support]] = np.arange(len(self.support))
        return pairs.order, pairs.sums_with(self._vectors, places).values + pairs.on_rows(pairs.b)

    def features(self, X: Any) -> Matrix:
        return self._tables(X)[1]

    def signs(self, column: int, sign: int, X: Any) -> Vector | None:
        """As a `Predictor` gives them, once it is told which function."""
        table = self.features(X)
        if self.model.run is not None:
            return sign * self.model.run(X).predictions(column)
        return None if self._predicts_by_f else sign * np.sign(self._by_file(column, table))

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
        rivals = [(_perturbed(f, rounding.coefficients), kernel)]
        values = {name: getattr(kernel, name) for name in PARAMETERS[kernel.name]}
        for name in values.keys() - {"degree"}:
            off = values[name] * (1 + rounding.parameters)
            rivals.append((f, Kernel(kernel.name, **values | {name: off})))
        with np.errstate(all="ignore"):
            if self.model.floor is not None:  # its features were computed, and rounded on the way
                noise = rounding.coefficients * (np.abs(dense(X)) + self.model.floor)
                noisy = X + noise * np.random.default_rng(0).choice((-1, 1), X.shape)
                moved += float(np.abs(scores_of(f, kernel, self._vectors, noisy) - stored).max())
            return moved + sum(
                float(np.abs(scores_of(*rival, self._vectors, X) - stored).max())
                for rival in rivals
            )

    def _tables(self, X: Any) -> tuple[Matrix, Matrix]:
        return new_rows(self.model, X, self.placement.keys)

    def _classes(self, labels: Rows) -> NDArray[Any]:
        classes = np.array(self.placement.training.classes, dtype=object)
        return np.asarray(classes[self.placement.class_of_label][labels])

    def scores(self, X: Matrix) -> Dense:
        """A column for each function, on features as the solver sees them."""
        model, vectors = self.model, self._vectors
        if has_many_pairs(model) and vectors is not None and model.kernel.name != "linear":
            return scores_of_pairs(model, with_width(vectors, X.shape[1]), X)
        return np.column_stack([self._by_file(k, X) for k in range(len(model.functions))])

    def _by_file(self, column: int, X: Matrix) -> Vector:
        f, vectors = self.model.functions[column], self._vectors
        if self.model.kernel.name == "precomputed":
            columns, c = self.support[np.asarray(f.vectors)], np.asarray(f.coefficients)
            return np.asarray(X[:, columns] @ c + f.b)
        if vectors is not None and (width := X.shape[1]) > self.X.shape[1]:  # new in a sparse file
            vectors = with_width(vectors, width)
            f = replace(f, w=None)
        return scores_of(f, self.model.kernel, vectors, X)

    @cached_property
    def _vectors(self) -> Matrix | None:
        """Once they are matched, any further columns hold only zeros."""
        if self.model.vectors is None:
            return None
        vectors: Matrix = with_width(self.model.vectors, self.X.shape[1])
        return dense(vectors) if isinstance(self.X, np.ndarray) else vectors

    @property
    def _predicts_by_f(self) -> bool:
        """Whether a model that cannot be run has exactly the function that is judged."""
        return self.placement.other_kernel is None and not self._has_rounded_vectors

    @cached_property
    def _has_rounded_vectors(self) -> bool:
        if self.model.rounding is None or self.model.kernel.name == "precomputed":
            return False
        if self._vectors is None or not len(self.support):
            return False
        return bool(rows_differ(self._vectors, self.X[self.support], 0.0).any())


def _perturbed(f: StoredFunction, relative: float) -> StoredFunction:
    """Roundings have random signs, so they add up far more slowly than a worst case does."""
    rng = np.random.default_rng(0)
    w, c = (
        None if part is None else part * (1 + relative * rng.choice((-1, 1), len(part)))
        for part in (f.w, f.coefficients)
    )
    return replace(f, w=w, coefficients=c)
