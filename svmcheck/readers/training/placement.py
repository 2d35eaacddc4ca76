"""Which problem each function of a stored model solves, and the way back from their optima."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmcheck.model.arrays import Matrix
from svmcheck.readers.original import RefusedError, Solved
from svmcheck.readers.probabilities import fitted_sigmoid
from svmcheck.readers.reading import OtherKernel, Settings
from svmcheck.readers.stored import StoredFunction, StoredModel
from svmcheck.readers.training.posing import Training


class Oriented(NamedTuple):
    """A function with its sides named as the data's classes, and the larger one positive.

    It is ``sign`` times the model's function number ``column``.
    """

    f: StoredFunction
    column: int
    sign: int


@dataclass(frozen=True, eq=False)
class Placement:
    """
    Attributes:
        functions: The model's own.
        class_of_label: The data's class for each of the model's labels.
        keys: The rows, as the model's support vectors name them.
        known: The settings that were stated or recorded.
        other_kernel: Set if the problems have a stated kernel, and the model another.
    """

    training: Training
    functions: Sequence[StoredFunction]
    class_of_label: list[int]
    keys: Matrix
    known: Settings
    other_kernel: OtherKernel | None = None

    @cached_property
    def parts(self) -> list[Oriented]:
        """In the order of the data's classes."""
        parts = map(self._oriented, self.functions, range(len(self.functions)))
        return sorted(parts, key=lambda part: (part.f.negative or 0, part.f.positive))

    def restored(
        self, model: StoredModel, optima: Sequence[Solved], *, calibrate: bool
    ) -> StoredModel:
        """The model as its library would store these optima, but with no number rounded."""
        if self.other_kernel is not None:
            raise RefusedError(
                f"its kernel is {self.other_kernel.own!r:.80}, so it cannot hold the optimum for "
                f"{self.other_kernel.stated!r:.80}. Train it again with that kernel."
            )
        training = self.training
        label_of_row = np.argsort(self.class_of_label or [0])[training.class_of_row]
        functions = list(self.functions)
        for (f, column, sign), (best, problem) in zip(self.parts, optima, strict=True):
            alpha, rows = np.asarray(best.alpha), training.rows_of(f.negative, f.positive)
            rows, c = rows[alpha != 0], alpha[alpha != 0]
            if f.positive is not None:
                c = np.where(training.class_of_row[rows] == f.positive, c, -c)
            sigmoid = fitted_sigmoid(problem()) if calibrate else None
            new = StoredFunction(
                b=best.b or 0.0, w=best.w, vectors=rows, coefficients=c, sigmoid=sigmoid
            )
            old, new = functions[column], new if sign > 0 else new.negated()
            functions[column] = replace(new, negative=old.negative, positive=old.positive)
        support = np.unique(np.concatenate([np.asarray(f.vectors) for f in functions]))
        support = support[np.argsort(label_of_row[support], kind="stable")]
        position = np.zeros(len(label_of_row), dtype=np.intp)
        position[support] = np.arange(len(support))
        return replace(
            model,
            functions=[replace(f, vectors=position[np.asarray(f.vectors)]) for f in functions],
            vectors=self.keys[support],
            class_of_vector=label_of_row[support],
            numberings=(support,),
            recorded=self._settings(model),
            run=None,
        )

    def _settings(self, model: StoredModel) -> Settings:
        """With the class weights under the model's own labels."""
        weights = self.training.class_weights[self.class_of_label].tolist()
        return replace(self.known, class_weight=dict(zip(model.labels, weights, strict=True)))

    def _oriented(self, f: StoredFunction, column: int) -> Oriented:
        negative, positive = (
            None if k is None else self.class_of_label[k] for k in (f.negative, f.positive)
        )
        if (negative, positive) != (f.negative, f.positive):
            f = replace(f, negative=negative, positive=positive)
        backwards = negative is not None and positive is not None and negative > positive
        return Oriented(f.negated(), column, -1) if backwards else Oriented(f, column, 1)
