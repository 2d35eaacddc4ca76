"""An ONNX graph on its training data: the readings of its SVMs, and the graph as a whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import Matrix, Rows, Vector, as_matrix, read_only
from svmcheck.readers.data.record import Data
from svmcheck.readers.onnx.features import features_of, on_features
from svmcheck.readers.onnx.graph import Graph
from svmcheck.readers.onnx.inputs import Fed, Inputs
from svmcheck.readers.onnx.outputs import Ran, Runner, class_scores
from svmcheck.readers.original import IncomparableError, Mender, RefusedError, Solved
from svmcheck.readers.reading import (
    Parts,
    Predictor,
    Reading,
    Readings,
    Settings,
    UnconfirmedError,
    WrongDataError,
)
from svmcheck.readers.stored import StoredModel, elected, winners
from svmcheck.readers.training.alignment import aligned
from svmcheck.readers.training.deployed import Deployed
from svmcheck.readers.training.interpretation import REST, against_the_rest, interpret
from svmcheck.readers.training.posing import Training, training_of
from svmcheck.readers.training.support_rows import classes_of_labels

_POSITIONS = (
    "The graph does not predict a label, but its position among the sorted classes, counting "
    "from 0."
)
_OWN_STEPS = (
    "The graph computes its own features, so it takes the raw rows. If you gave those, its steps "
    "compute other features than training saw, as can happen with a randomised PCA, or with "
    "binning in float32. Then audit the pipeline that it was converted from."
)
_WRAPPER = (
    "skl2onnx 1.19 and 1.20 convert OneVsRestClassifier wrongly around an SVC without "
    "probabilities, and for two classes. Convert the SVM without that wrapper."
)


class Task(NamedTuple):
    """What one SVM of the graph was fitted to. ``against`` names its class, if against the rest."""

    model: StoredModel
    rows: Rows
    y: Any
    stated: Settings
    against: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False)
class Export:
    """
    Attributes:
        whole: The graph's classes, and the sides of all its functions.
        members: The SVM of each node.
        write: The file, with other SVMs in those nodes.
    """

    graph: Graph
    inputs: Inputs
    whole: StoredModel
    members: list[StoredModel]
    write: Callable[[Sequence[StoredModel]], bytes]

    def read(self, X: Any, y: Any, stated: Settings) -> Readings:
        if len(self.members) > 1 and np.prod(getattr(y, "shape", ())[1:]) > 1:
            raise self.graph.refusal("can be read only with one label for each row, and y has more")
        is_sparse_file = isinstance(X, Data) and X.literal and self.inputs.plain
        from_zero = is_sparse_file and aligned(self.members[0], X).model.from_zero
        rows = self.inputs.fed(X, from_zero)
        if self.inputs.plain:
            table = as_matrix(rows.tables[0], "X")
            members = [(member, table) for member in self.members]
        else:
            members = on_features(self.graph, rows, self.members)
        training = training_of(members[0][1], y, self.whole.kernel, self.whole.kind, stated)
        labels, notes = self._labels(training)
        ran, unconfirmed = None, None
        try:
            ran = Runner(self.graph, self.whole).run(rows)
        except UnconfirmedError as error:
            unconfirmed = str(error)
        tasks = [
            self._task(k, member, training, labels, y, stated)
            for k, (member, _) in enumerate(members)
        ]
        wholes = [self._read(k, task, members[k][1], ran) for k, task in enumerate(tasks)]
        svms = [cast(Deployed, whole.original) for whole in wholes]
        names = tuple(training.classes[k] for k in labels)
        original = Exported(self, rows, from_zero, names, svms, ran)
        contradiction = ran and ran.shown.contradiction
        normalised = {"LpNormalization", "ReduceSum"} & {*self.graph.steps_after}
        if ran and contradiction and normalised and not ran.calibrated:
            notes += (_WRAPPER,)
        return replace(
            wholes[0],
            parts=Parts.joined(
                whole.parts.placed(partial(original.placed, k, task))
                for k, (task, whole) in enumerate(zip(tasks, wholes, strict=True))
            ),
            original=original,
            classes=training.classes,
            rows=len(rows),
            notes=(*notes, *dict.fromkeys(note for whole in wholes for note in whole.notes)),
            contradiction=contradiction,
            unconfirmed=unconfirmed,
        )

    def _labels(self, training: Training) -> tuple[list[int], tuple[str, ...]]:
        """The data's class for each of the graph's."""
        k = len(self.whole.labels)
        if self.whole.coded and len(training.classes) == k:
            return list(range(k)), (_POSITIONS,) * (training.classes != self.whole.labels)
        return classes_of_labels(replace(self.whole, coded=False), training, training.X)

    def _task(
        self,
        k: int,
        member: StoredModel,
        training: Training,
        labels: list[int],
        y: Any,
        stated: Settings,
    ) -> Task:
        classes = np.array(training.classes, dtype=object)
        if len(self.members) == 1:
            named = replace(member, labels=tuple(classes[labels]))
            return Task(named, training.rows_of(None, None), y, stated)
        i, j = (None if side is None else labels[side] for side in self.whole.functions[k].sides)
        rows = training.rows_of(i, j)
        if stated.sample_weight is not None:
            stated = replace(stated, sample_weight=training.sample_weights[rows])
        sides = (0, 1) if i is None else (classes[i], classes[j])
        if not isinstance(stated.class_weight, str | None):  # "balanced" is within each problem
            weights = [1.0 if side is None else training.class_weights[side] for side in (i, j)]
            stated = replace(stated, class_weight=dict(zip(sides, weights, strict=True)))
        y = np.array(sides)[1 * (training.class_of_row[rows] == j)]
        return Task(replace(member, labels=sides), rows, y, stated, (classes[j],) * (i is None))

    def _read(self, k: int, task: Task, features: Matrix, ran: Ran | None) -> Readings:
        model, rows = task.model, task.rows
        if ran is not None:  # the whole graph has been run already
            scores = ran.shown.scores[rows, k : k + len(model.functions)]
            model = replace(model, run=lambda _: ran.shown._replace(scores=scores))
        try:
            table = features if len(rows) == features.shape[0] else features[rows]
            return interpret(model, table, task.y, task.stated)
        except WrongDataError as error:
            error.remedy += f" {_OWN_STEPS}" * (not self.inputs.plain)
            raise


@dataclass(frozen=True, eq=False)
class Exported:
    """The `Original` of a graph.

    Attributes:
        from_zero: Whether the features of a sparse training file count from 0.
        classes: The data's name for each of the graph's classes.
        ran: What it gave on its training rows, if it ran.
        mended: Whether ``svms`` hold the optimum. Then it predicts by them, with nothing rounded.
    """

    export: Export
    rows: Fed
    from_zero: bool
    classes: tuple[Any, ...]
    svms: list[Deployed]
    ran: Ran | None
    mended: bool = False

    @property
    def calibrated(self) -> bool:
        return self.ran is not None and self.ran.calibrated

    def training_rows(self, rows: Rows | None = None) -> Fed:
        return self.rows if rows is None else self.rows.some(rows)

    def predict(self, X: Any) -> NDArray[Any]:
        whole = self.export.whole
        if self.mended:
            pairs = zip(self.svms, self._features(X), strict=True)
            scores = np.hstack([svm.scores(table) for svm, table in pairs])
        elif (ran := self._run(X)).labels is not None:
            name_of = dict(zip(whole.labels, self.classes, strict=True))
            return np.array([name_of.get(label, label) for label in ran.labels], dtype=object)
        else:
            scores = ran.shown.scores
        if not whole.labels:
            return scores[:, 0] if whole.kind == "regression" else 2 * (scores[:, 0] > 0) - 1
        if len(self.svms) > 1:  # the wrapper breaks ties, where LIBSVM takes the first class
            return np.asarray(winners(class_scores(whole, scores), self.classes))
        return np.array(self.classes, dtype=object)[
            elected(whole.functions, scores, len(whole.labels))
        ]

    def likeliest(self, rows: Rows) -> NDArray[Any] | None:
        return self.svms[0].likeliest(rows) if len(self.svms) == 1 else None

    def holding(self, optima: Sequence[Solved], mend: Mender, *, whole: bool) -> "Exported":
        if self.ran is None or self.calibrated:
            raise RefusedError(
                "its graph turns the scores into predictions in a way that cannot be fitted "
                "again. Repair the estimator that it was converted from, and convert that."
            )
        shares = [optima] if len(self.svms) == 1 else [[optimum] for optimum in optima]
        svms = [s.holding(own, mend, whole=whole) for s, own in zip(self.svms, shares, strict=True)]
        return replace(self, svms=svms, mended=True)

    def product(self) -> bytes:
        return self.export.write([svm.model for svm in self.svms])

    def placed(self, k: int, task: Task, index: int, part: Reading) -> Reading:
        """A part of one SVM, in the user's rows and classes."""
        _, column, sign = self.svms[k].placement.parts[index]
        predictor = Predictor(partial(self._features_of, k), partial(self._signs, k + column, sign))
        moved = replace(part, rows=read_only(task.rows[part.rows]), predictor=predictor)
        if not task.against:
            return moved
        unknowns, name = replace(part.unknowns, weighted_rest=True), against_the_rest(*task.against)
        return replace(moved, classes=(REST, *task.against), name=name, unknowns=unknowns)

    def _run(self, X: Any) -> Ran:
        if X is self.rows and self.ran is not None:
            return self.ran
        rows = self.export.inputs.fed(X, self.from_zero)
        self._features(rows)  # refuses NaN, for which the graph would still give a label
        try:
            return Runner(self.export.graph, self.export.whole).run(rows)
        except UnconfirmedError as error:  # no fault of these rows
            raise IncomparableError(f"{error}.") from None

    def _signs(self, column: int, sign: int, X: Any) -> Vector:
        return sign * self._run(X).shown.predictions(column)

    def _features(self, X: Any) -> list[Matrix]:
        rows = self.export.inputs.fed(X, self.from_zero)
        if self.export.inputs.plain:
            return [as_matrix(rows.tables[0], "X")] * len(self.svms)
        return [as_matrix(table, "X") for table in features_of(self.export.graph, rows)]

    def _features_of(self, k: int, X: Any) -> Matrix:
        return self._features(X)[k]
