"""Run an ONNX graph, and hold each of its outputs to the scores of its SVM."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from svmcheck.limits import INTERPRETED_KERNEL_VALUES, PROBABILITY_ROWS
from svmcheck.model.arrays import Dense, Mask
from svmcheck.readers.onnx.graph import Graph
from svmcheck.readers.onnx.inputs import Fed
from svmcheck.readers.onnx.runtime import outputs_of, untyped
from svmcheck.readers.reading import UnconfirmedError
from svmcheck.readers.stored import Shown, StoredModel, unelected, winners
from svmcheck.readers.tolerances import FLOAT32_FEATURE, SAME_OUTPUT
from svmcheck.tolerances import DEFAULT_TOL

_CLASSES = "class_labels"
_AFTER_THE_SCORES = ("post_transform", "prob_a", "prob_b", "one_class")


class Ran(NamedTuple):
    """
    Attributes:
        labels: The classes that the graph predicts, if it has any.
        calibrated: Whether it gets those from probabilities that are not LIBSVM's.
    """

    shown: Shown
    labels: Any
    calibrated: bool


@dataclass(frozen=True, eq=False)
class Runner:
    graph: Graph
    model: StoredModel

    @np.errstate(all="ignore")
    def run(self, rows: Fed) -> Ran:
        outputs, scores = self._outputs(rows)
        worded = {name: table for name, table in outputs.items() if self._holds_labels(table)}
        numeric = {name: table for name, table in outputs.items() if name not in worded}
        dissent, chances = self._of_numbers(numeric, scores)
        for name, table in worded.items():
            dissent[name] = self._of_labels(table, scores, chances)
        worst = max(dissent, key=lambda name: (dissent[name].any(), name in worded))
        if chances is not None and not dissent[worst].any() and not self._follow(chances, scores):
            raise UnconfirmedError(
                "the graph turns the scores of its SVM into probabilities, in a way that cannot be "
                "checked"
            )
        conflict = f"its output {worst!r:.40} contradicts the scores of its SVM"
        labels = list(worded.values())
        if not labels and chances is not None:
            labels = [winners(chances, self.model.labels)[:, None]]
        moved = np.any([self._of_labels(each, scores, None, tie=0) for each in labels], axis=0)
        return Ran(
            Shown(scores, np.any(list(dissent.values()), axis=0), conflict, None, moved=moved),
            labels=labels[0][:, 0] if labels and self.model.labels else None,
            calibrated=chances is not None and not self._own_probabilities,
        )

    def _holds_labels(self, table: Any) -> bool:
        if self.model.kind == "one_class" and np.isin(table, (-1, 0, 1)).all():
            return True
        return bool(self.model.kind != "regression" and table.dtype.kind != "f")

    def _of_labels(
        self, table: Any, scores: Dense, chances: Dense | None, tie: float = DEFAULT_TOL
    ) -> Mask:
        """A calibrated model predicts its likeliest class."""
        classes = self.model.labels or (-1, 1)
        sides = [f.sides for f in self.model.functions]
        each = [(None, k) for k in range(len(classes))]
        wrong = np.zeros(len(scores), dtype=bool)
        for column in table.T:
            # Without classes the label is the sign of f, which may be 0.
            labels = column if self.model.labels else np.where(scores[:, 0] == 0, 1, column)
            missed = unelected(labels, classes, sides, scores, tie)
            if missed.any() and chances is not None and not self._own_probabilities:
                missed = unelected(labels, classes, each, chances)
            wrong |= missed
        return wrong

    def _of_numbers(
        self, outputs: dict[str, Any], f: Dense
    ) -> tuple[dict[str, Mask], Dense | None]:
        """The rows on which each output is not f, and the probabilities if they are such."""
        if not outputs:
            return {}, None
        if not self.model.labels:
            return {name: _apart(table, f) for name, table in outputs.items()}, None
        name, table = next(iter(outputs)), np.hstack(list(outputs.values())).astype(float)
        apart = min((_apart(table, layout) for layout in self._layouts(f, table)), key=np.sum)
        shares = (table >= 0).all() and np.allclose(table.sum(axis=1), 1, rtol=0, atol=SAME_OUTPUT)
        if apart.any() and shares and table.shape[1] == len(self.model.labels):
            return {name: np.zeros(len(f), dtype=bool)}, table
        return {name: apart}, None

    def _layouts(self, f: Dense, table: Dense) -> Iterator[Dense]:
        """The tables that skl2onnx makes of a classifier's scores."""
        if len(self.model.labels) == 2:
            for score in (f, _with_tie_broken(f >= 0, f)):
                yield from (score, np.hstack([-score, score]), np.hstack([1 - score, score]))
            if self.graph.svms[0].node.op_type == "SVMClassifier":  # as the operator has it
                yield np.hstack([f, -f])
            return
        yield from (f, class_scores(self.model, f))
        if len(self.graph.svms) > 1 and table.shape == f.shape:
            # Against the rest, f is divided by the sum of |f| (skl2onnx 1.19) or of f (1.20).
            yield f / np.abs(f).sum(axis=1, keepdims=True)
            # That of f may cancel, so the graph's is taken.
            at = np.arange(len(f)), np.abs(f).argmax(axis=1)
            sums = (f[at] / table[at])[:, None]
            yield np.where(_apart(sums, f.sum(axis=1, keepdims=True), f)[:, None], np.nan, f / sums)

    def _follow(self, chances: Dense, scores: Dense) -> bool:
        """Whether probabilities are the operator's own, or rise with the scores.

        Each class's is a rising function of its own score, over a common divisor. So the odds of
        one class against another cannot fall from a row to one whose scores favour it on both.
        """
        if self._own_probabilities:
            return True
        step = -(-len(scores) // PROBABILITY_ROWS)
        p, s = chances[::step].T, class_scores(self.model, scores[::step]).T
        for k in range(len(s)):
            favoured = (s[k, :, None] >= s[k]) & (s[k - 1, :, None] <= s[k - 1])
            odds = np.outer(p[k], p[k - 1])
            if (favoured & (odds < odds.T - SAME_OUTPUT)).any():
                return False
        return bool(np.ptp(chances, axis=0).any() or not np.ptp(scores, axis=0).any())

    @property
    def _own_probabilities(self) -> bool:
        """Whether the SVM's node computes them, and they are only passed on."""
        passed_on = set(self.graph.steps_after) <= {"ZipMap", "Slice"}
        return passed_on and "prob_a" in self.graph.attributes(self.graph.svms[0].node)

    def _scores(self, tables: list[Any]) -> Dense:
        """A column for each function. A binary node gives −f and f; an SVMClassifier f and −f."""
        if len(self.model.labels) == 2 or len(tables) > 1:
            signs = (-1 if svm.node.op_type == "SVMClassifier" else 1 for svm in self.graph.svms)
            tables = [sign * table[:, -1:] for sign, table in zip(signs, tables, strict=True)]
        if (scores := np.hstack(tables)).shape[1] != len(self.model.functions):
            raise UnconfirmedError(
                "the graph's SVM does not give a score for each of its binary problems"
            )
        return np.asarray(scores, dtype=float)

    def _with_bare_scores(self) -> tuple[Any, list[str]]:
        """A copy with more outputs, from a twin of each SVM's node that stops at f."""
        proto, names = copy.deepcopy(self.graph.proto), []
        for k, svm in enumerate(self.graph.svms):
            twin, name = copy.deepcopy(svm.scorer), f"svmcheck.scores.{k}"
            kept = [each for each in twin.attribute if each.name not in _AFTER_THE_SCORES]
            twin.ClearField("attribute")
            twin.attribute.extend(kept)
            twin.name, twin.output[:] = name, [f"{name}.labels", name][-len(twin.output) :]
            proto.graph.node.append(twin)
            names.append(name)
        # skl2onnx can add the list of the classes, which is no prediction.
        outputs = [each for each in proto.graph.output if each.name != _CLASSES]
        if not outputs:
            raise UnconfirmedError("the graph has no output")
        proto.graph.ClearField("output")
        proto.graph.output.extend([*outputs, *map(untyped, names)])
        return proto, names

    def _outputs(self, rows: Fed) -> tuple[dict[str, Any], Dense]:
        """Its own, and the bare scores."""
        (proto, names), types = self._with_bare_scores(), {t.dtype for t in rows.inputs}
        # onnxruntime lacks this operator in doubles. ONNX's own evaluator is plain Python.
        slow = self.graph.svms[0].node.op_type == "SVMRegressor" and np.dtype(float) in types
        if slow and len(rows) * len(self.model.largest_coefficients) > INTERPRETED_KERNEL_VALUES:
            raise UnconfirmedError(
                "onnxruntime cannot run an SVMRegressor in doubles, and this one is too large "
                "to run without it"
            )
        labels = () if self.model.coded else self.model.labels
        outputs = outputs_of(proto, rows, labels, interpreted=slow)
        return outputs, self._scores([outputs.pop(name) for name in names])


def class_scores(model: StoredModel, f: Dense) -> Dense:
    """scikit-learn's score of each class, from a column for each function."""
    if len(model.labels) == 2:
        return np.hstack([-f, f])
    if model.functions[0].negative is None:
        return f
    votes, sums = np.zeros((2, len(f), len(model.labels)))
    for function, column in zip(model.functions, f.T, strict=True):
        pair = np.array(function.sides)
        votes[:, pair] += np.column_stack([column < 0, column >= 0])
        sums[:, pair] += np.column_stack([-column, column])
    return _with_tie_broken(votes, sums)


def _with_tie_broken(votes: Any, sums: Dense) -> Dense:
    """scikit-learn's score of a class, one against one."""
    return np.asarray(votes + sums / (3 * (np.abs(sums) + 1)))


def _apart(table: Any, due: Dense, terms: Dense | None = None) -> Mask:
    """Where they differ, by the measure of what is due, or of the terms that it sums."""
    if table.shape != due.shape or table.dtype.kind not in "fiu":
        return np.ones(len(due), dtype=bool)
    spread = np.nan_to_num(np.ptp(due if terms is None else terms))
    close = np.isclose(table, due, rtol=FLOAT32_FEATURE, atol=SAME_OUTPUT * spread, equal_nan=True)
    return np.asarray(~close.all(axis=1))
