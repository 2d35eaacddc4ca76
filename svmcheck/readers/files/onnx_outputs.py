"""Run an ONNX graph, and hold each of its outputs to the scores of its SVM."""

import copy
import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcheck.arithmetic.tiles import TILE, blocks
from svmcheck.limits import INTERPRETED_KERNEL_VALUES
from svmcheck.model.arrays import Dense, Mask, Matrix, dense
from svmcheck.readers.files.onnx_graph import Graph
from svmcheck.readers.reading import UnconfirmedError
from svmcheck.readers.refusals import imported
from svmcheck.readers.stored import Shown, StoredModel, unelected, winners
from svmcheck.readers.tolerances import FLOAT32_FEATURE, SAME_OUTPUT
from svmcheck.runtime import progress
from svmcheck.tolerances import DEFAULT_TOL

_SCORES = "svmcheck.scores"
_CLASSES = "class_labels"
_AFTER_THE_SCORES = ("post_transform", "prob_a", "prob_b", "one_class")
_FATAL_ONLY = 4  # onnxruntime's log level


@dataclass(frozen=True, eq=False)
class Runner:
    graph: Graph
    model: StoredModel

    def run(self, X: Matrix) -> Shown:
        outputs = self._outputs(X)
        scores = self._columns(outputs.pop(_SCORES))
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
        return Shown(
            scores,
            np.any(list(dissent.values()), axis=0),
            conflict,
            None,
            moved=moved,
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
        apart = min((_apart(table, layout) for layout in self._layouts(f)), key=np.sum)
        shares = (table >= 0).all() and np.allclose(table.sum(axis=1), 1, rtol=0, atol=SAME_OUTPUT)
        if apart.any() and shares and table.shape[1] == len(self.model.labels):
            return {name: np.zeros(len(f), dtype=bool)}, table
        return {name: apart}, None

    def _layouts(self, f: Dense) -> Iterator[Dense]:
        """The tables that skl2onnx makes of a classifier's scores."""
        by_pairs = self.graph.model.op_type == "SVMClassifier"
        if len(self.model.labels) == 2:
            second = -f if by_pairs else f  # positive for the second class
            for score in (second, _with_tie_broken(second >= 0, second)):
                yield from (score, np.hstack([-score, score]), np.hstack([1 - score, score]))
            if by_pairs:  # as the operator itself has it
                yield np.hstack([second, -second])
            return
        yield f
        if by_pairs:
            votes, sums = np.zeros((2, len(f), len(self.model.labels)))
            for function, column in zip(self.model.functions, f.T, strict=True):
                pair = np.array(function.sides)
                votes[:, pair] += np.column_stack([column < 0, column >= 0])
                sums[:, pair] += np.column_stack([-column, column])
            yield _with_tie_broken(votes, sums)

    def _follow(self, chances: Dense, scores: Dense) -> bool:
        """Whether probabilities are the operator's own, or rise with the one score."""
        if self._own_probabilities:
            return True
        if len(self.model.functions) > 1:
            return False
        (f,) = self.model.functions
        rising = chances[np.argsort(scores[:, 0]), f.sides[1]]
        moves = rising[0] < rising[-1] or not np.ptp(scores)
        return bool(moves and (np.diff(rising) >= -SAME_OUTPUT).all())

    @property
    def _own_probabilities(self) -> bool:
        """Whether the SVM's node computes them, and they are only passed on."""
        after = self.graph.steps_after_model()
        return "prob_a" in self.graph.attributes(self.graph.model) and set(after) <= {
            "ZipMap",
            "Slice",
        }

    def _columns(self, table: Any) -> Dense:
        """A column for each function. A binary operator gives −f and f."""
        if table.shape[1] == 2 and len(self.model.labels) == 2:
            table = table[:, 1:]
        if table.shape[1] != len(self.model.functions):
            raise UnconfirmedError(
                "the graph's SVM does not give a score for each of its functions"
            )
        return np.asarray(table, dtype=float)

    def _outputs(self, X: Matrix) -> dict[str, Any]:
        """Each as a table with a row for each of X, the SVM's bare scores among them."""
        # onnxruntime reports its use to its maker unless it is told not to before it loads.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        onnx, runtime = imported("onnx"), imported("onnxruntime")
        proto = self._with_bare_scores(onnx)
        source = next(
            value for value in proto.graph.input if value.name not in self.graph.constants
        )
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                tensor = source.type.tensor_type
                dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
                fixed = tensor.shape.dim[0].dim_value if tensor.shape.dim else 0
                if fixed > max(X.shape[0], TILE):
                    raise UnconfirmedError(f"the graph takes only batches of {fixed:,} rows")
                run, batches = self._session(runtime, proto, X.shape[0]), []
                strips = blocks(X.shape[0], fixed or TILE)
                with progress.task("Running the graph", len(strips)) as advance:
                    for strip in strips:
                        rows = dense(X[strip]).astype(dtype)
                        padded = np.resize(rows, (fixed or len(rows), rows.shape[1]))
                        answers = run(None, {source.name: padded})
                        batches.append(
                            [self._table(each, len(padded))[: len(rows)] for each in answers]
                        )
                        advance()
                names = (output.name for output in proto.graph.output)
                return dict(zip(names, map(np.vstack, zip(*batches, strict=True)), strict=True))
        except UnconfirmedError:
            raise
        except Exception as error:  # the runtimes have no common base class for theirs
            raise UnconfirmedError(f"the graph does not run: {error!s:.200}") from None

    def _table(self, output: Any, rows: int) -> Any:
        """ZipMap gives a dict from class to score for each row."""
        if isinstance(output, list) and isinstance(output[0], dict):
            output = [[row.get(label, np.nan) for label in self.model.labels] for row in output]
        return np.reshape(output, (rows, -1))

    def _session(self, runtime: Any, proto: Any, rows: int) -> Callable[..., Any]:
        if self.graph.model.op_type == "SVMRegressor" and self.graph.takes_doubles:
            # onnxruntime lacks this operator in doubles. ONNX's own evaluator is plain Python.
            assert self.model.vectors is not None
            if rows * self.model.vectors.shape[0] > INTERPRETED_KERNEL_VALUES:
                raise UnconfirmedError(
                    "onnxruntime cannot run an SVMRegressor in doubles, and this one is too large "
                    "to run without it"
                )
            return imported("onnx.reference").ReferenceEvaluator(proto).run  # type: ignore[no-any-return]
        options = runtime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        session = runtime.InferenceSession(
            proto.SerializeToString(), options, ["CPUExecutionProvider"]
        )
        return session.run  # type: ignore[no-any-return]

    def _with_bare_scores(self, onnx: Any) -> Any:
        """A copy with one more output, from a twin of the SVM's node that stops at f."""
        proto, twin = copy.deepcopy(self.graph.proto), copy.deepcopy(self.graph.scorer)
        kept = [each for each in twin.attribute if each.name not in _AFTER_THE_SCORES]
        twin.ClearField("attribute")
        twin.attribute.extend(kept)
        twin.name, twin.output[:] = _SCORES, [f"{_SCORES}.labels", _SCORES][-len(twin.output) :]
        proto.graph.node.append(twin)
        # skl2onnx can add the list of the classes, which is no prediction.
        outputs = [each for each in proto.graph.output if each.name != _CLASSES]
        if not outputs:
            raise UnconfirmedError("the graph has no output")
        proto.graph.ClearField("output")
        proto.graph.output.extend([*outputs, onnx.helper.make_empty_tensor_value_info(_SCORES)])
        return proto


def _with_tie_broken(votes: Any, sums: Dense) -> Dense:
    """scikit-learn's score of a class, one against one."""
    return np.asarray(votes + sums / (3 * (np.abs(sums) + 1)))


def _apart(table: Any, due: Dense) -> Mask:
    if table.shape != due.shape or table.dtype.kind not in "fiu":
        return np.ones(len(due), dtype=bool)
    close = np.isclose(
        table, due, rtol=FLOAT32_FEATURE, atol=SAME_OUTPUT * np.ptp(due), equal_nan=True
    )
    return np.asarray(~close.all(axis=1))
