"""The whole model behind a result, with its data: what it predicts, and its copy with the optimum.

Like `Live`, it is never saved.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.auditing.live import Live, Optimal
from svmcheck.explain.advice import Advice
from svmcheck.explain.impact import ON_THE_BOUNDARY, Compared, impact_of
from svmcheck.explain.remarks import contrary_probabilities, one_class_only
from svmcheck.limits import PROBABILITY_ROWS
from svmcheck.model.arrays import Rows, Vector
from svmcheck.model.errors import InputError
from svmcheck.model.labels import as_labels, as_targets
from svmcheck.model.problem import Kind, as_weights
from svmcheck.readers.dispatch import Model
from svmcheck.readers.original import IncomparableError, Mender, Original, RefusedError, Solved
from svmcheck.readers.reading import Settings
from svmcheck.readers.training.posing import find_class, listed
from svmcheck.records.audit import AuditRecord
from svmcheck.records.impact import Impact
from svmcheck.runtime.interception import bypassing
from svmcheck.wording import count

_INLIERS = (-1, 1)
_MORE_ROWS = 16


@dataclass(frozen=True, eq=False, kw_only=True)
class Subject:
    """
    Attributes:
        rows: How many X has.
        audit: Judges another model on some data. It and `mend` come from above.
        doubt: Why its optimum may not be the model that was meant, if it may not.
        faithful: Whether its predictions are those of its coefficients.
        advice: What its solver would have to reach, if it did not pass and its library is known.
        blamed: Whether its remedy is that advice.
        missed: The positions of the functions that did not pass.
    """

    model: Model
    original: Original
    X: Any
    y: Any
    stated: Settings
    kind: Kind
    classes: tuple[Any, ...]
    rows: int
    audit: Callable[[Model, Any, Any, Settings], AuditRecord]
    mend: Mender
    doubt: str | None = None
    faithful: bool = True
    advice: Advice | None = None
    blamed: bool = False
    missed: tuple[int, ...] = ()

    def on_test_rows(self, X: Any, y: Any) -> Compared:
        """They are looked at before the audit, so that a mistake in them costs no time."""
        try:
            own = self.predictions(self.original, X)
            truth = None if y is None else self._truth(y, len(own))
        except IncomparableError:
            raise
        except InputError as error:
            raise InputError(f"The test rows cannot be used. {error}") from None
        unknown = 0 if truth is None or self.kind == "regression" else int(np.sum(truth < 0))
        caveat = f"The model was not trained on the class of {count(unknown, 'test row')}."
        caveat *= bool(unknown)
        return Compared("test", np.arange(len(own)), own, truth, self._labels, caveat)

    def impact(self, lives: Sequence[Live], test: tuple[Any, Compared] | None = None) -> Impact:
        """On the test rows, or else on the training rows of positive weight."""
        self.require_known_problem()
        X, compared = test or self._on_training_rows()
        # An estimator that ignores its coefficients would ignore the optimum's too.
        trusted = self.faithful or not self.model.is_estimator
        mended = self.holding(lives, whole=False) if trusted else self.repaired(lives)
        optimal, band = self.predictions(mended, X), lives[0].optimal.band
        if self.kind == "regression" and len(solved_for := lives[0].problem().y) == self.rows:
            shift, unit = self._units(solved_for)
            band *= unit
            if not self.model.is_estimator:  # which would undo its own scaling
                compared = compared._replace(own=shift + unit * compared.own)
                optimal = shift + unit * optimal
        return impact_of(compared, optimal, band)

    def repaired(self, lives: Sequence[Live]) -> Original:
        """A copy that holds the optimum, and has passed an audit of its own."""
        self.require_known_problem()
        mended = self.holding(lives, whole=True)
        self.require_pass(mended.product())
        return mended

    def require_known_problem(self) -> None:
        if self.doubt is not None:
            raise RefusedError(self.doubt)

    def require_pass(self, product: Any) -> None:
        stated = self.stated
        if self.model.is_estimator:  # it records its problem itself
            stated = Settings(sample_weight=stated.sample_weight, assume_psd=stated.assume_psd)
        try:
            record = self.audit(self.model.like(product), self.X, self.y, stated)
        except InputError as error:
            raise RefusedError(f"it cannot be read with the optimum in it. {error}") from None
        if record.verdict == "pass":
            return
        reason = "with the optimum in it, it still does not pass."
        if record.cause == "low_precision":
            reason = "its format's precision cannot hold the optimum."
        finding = " ".join(filter(None, [record.headline, record.diagnosis]))
        raise RefusedError(f"{reason} The audit of the copy says: {finding}")

    def remarks(self, extremes: Rows) -> list[str]:
        """On a classifier that passes. ``extremes`` are rows with a least or a largest score."""
        original, found = self.original, []
        rows, few = (
            self._training_rows,
            original.predict(original.training_rows(extremes % self.rows)),
        )
        # Between its extremes, one function that is not calibrated can have no other class.
        step = len(rows) if len(self.classes) > 2 or original.calibrated else 1
        while step > 1 and (few == few[0]).all():  # another class mostly shows on a few rows
            step = max(step // _MORE_ROWS, 1)
            few = np.append(few, original.predict(original.training_rows(rows[::step])))
        if (few == few[0]).all():
            found.append(one_class_only(few.tolist()[0], len(rows)))
        tried = rows[:: -(-len(rows) // PROBABILITY_ROWS)]
        if (likeliest := original.likeliest(tried)) is not None:
            predicted = self.predictions(original, original.training_rows(tried))
            contrary = self._positions(likeliest) != predicted
            if contrary.any():
                found.append(contrary_probabilities(int(contrary.sum()), len(contrary)))
        return found

    def predictions(self, model: Original, X: Any) -> NDArray[Any]:
        """Values, or positions among the classes."""
        predicted = model.predict(X)
        return predicted.astype(float) if self.kind == "regression" else self._positions(predicted)

    @bypassing()
    def holding(self, lives: Sequence[Live], *, whole: bool) -> Original:
        optima: list[Optimal] = [live.optimal for live in lives]
        if any(best.vanishes for best in optima):
            raise RefusedError("the optimum is f = 0, which predicts nothing. Follow the remedy.")
        solved = [Solved(b.solution, live.problem) for b, live in zip(optima, lives, strict=True)]
        return self.original.holding(solved, self.mend, whole=whole)

    @property
    def _labels(self) -> tuple[Any, ...]:
        return _INLIERS if self.kind == "one_class" else self.classes

    @property
    def _training_rows(self) -> Rows:
        if self.stated.sample_weight is None:
            return np.arange(self.rows)
        return np.flatnonzero(as_weights(self.stated.sample_weight, self.rows))

    def _on_training_rows(self) -> tuple[Any, Compared]:
        rows = self._training_rows
        if np.ndim(self.y) == 1 and self.classes:  # self-training has rows without a class
            rows = rows[self._positions(np.asarray(self.y)[rows]) >= 0]
        X = self.original.training_rows(None if len(rows) == self.rows else rows)
        own, y = self.predictions(self.original, X), self.y
        truth = None if self.kind == "one_class" else self._truth(np.ravel(y)[rows], len(rows))
        caveat = ON_THE_BOUNDARY * (self.kind == "one_class")
        return X, Compared("training", rows, own, truth, self._labels, caveat)

    def _truth(self, y: Any, n: int) -> NDArray[Any]:
        """A new class is never predicted rightly. In place of a known one, it is another coding."""
        if self.kind == "regression":
            return as_targets(y, n)
        truth = self._positions(labels := as_labels(y, n))
        if truth.min() < 0 and (self.kind == "one_class" or len(set(truth)) <= len(self._labels)):
            raise InputError(
                f"Their labels must be the model's, {listed(self._labels)}, but one is "
                f"{labels[truth < 0].tolist()[0]!r:.40}. Code them as in training."
            )
        return truth

    def _positions(self, labels: NDArray[Any]) -> Rows:
        """A label that names no class gets −1."""
        given, known = labels.tolist(), self._labels
        found = {label: find_class(label, known) for label in set(given)}
        return np.array([-1 if (k := found[label]) is None else k for label in given], np.intp)

    def _units(self, solved_for: Vector) -> tuple[float, float]:
        """The user's targets as shift + unit times those of the problem. e1071 scales them."""
        targets = as_targets(self.y, self.rows)
        unit = float(np.ptp(targets) / np.ptp(solved_for)) if np.ptp(solved_for) else 1.0
        return float(targets[0] - unit * solved_for[0]), unit
