"""Run an ONNX graph on rows, in the batches that it takes."""

import os
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from svmcheck.arithmetic.tiles import TILE, blocks
from svmcheck.model.arrays import dense
from svmcheck.readers.onnx.inputs import Fed, Input
from svmcheck.readers.reading import UnconfirmedError
from svmcheck.readers.refusals import imported
from svmcheck.runtime import progress

_FATAL_ONLY = 4  # onnxruntime's log level
_REMEDIES = {
    "(ZipMap)": "skl2onnx needs the option zipmap=False for doubles",
    "construct locale": "install that locale, or convert with the vectoriser's option locale='C'",
}
"""For graphs that skl2onnx writes by default, by a part of onnxruntime's message."""


def outputs_of(
    proto: Any, rows: Fed, labels: tuple[Any, ...] = (), *, interpreted: bool = False
) -> dict[str, Any]:
    """Each as a table with a row for each that was fed. ``labels`` order a ZipMap's keys."""
    # onnxruntime reports its use to its maker unless it is told not to before it loads.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    runtime = imported("onnx.reference" if interpreted else "onnxruntime")
    if (fixed := max(each.batch for each in rows.inputs)) > max(len(rows), TILE):
        raise UnconfirmedError(f"the graph takes only batches of {fixed:,} rows")
    strips, batches = blocks(len(rows), fixed or TILE), []
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            run = runtime.ReferenceEvaluator(proto).run if interpreted else _session(runtime, proto)
            with progress.task("Running the graph", len(strips)) as advance:
                for strip in map(rows.some, strips):
                    size, pairs = fixed or len(strip), zip(strip.inputs, strip.tables, strict=True)
                    answers = run(None, {to.name: _batch(to, table, size) for to, table in pairs})
                    batches.append([_table(each, size, labels)[: len(strip)] for each in answers])
                    advance()
        names = (output.name for output in proto.graph.output)
        return dict(zip(names, map(np.vstack, zip(*batches, strict=True)), strict=True))
    except Exception as error:  # the runtimes have no common base class for theirs
        remedy = "".join(f" ({text})" for sign, text in _REMEDIES.items() if sign in str(error))
        raise UnconfirmedError(f"the graph does not run{remedy}: {error!s:.200}") from None


def untyped(name: str) -> Any:
    """The declaration of one more output."""
    return imported("onnx").helper.make_empty_tensor_value_info(name)


def _session(runtime: Any, proto: Any) -> Callable[..., Any]:
    options = runtime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    session = runtime.InferenceSession(proto.SerializeToString(), options, ["CPUExecutionProvider"])
    return session.run  # type: ignore[no-any-return]


def _batch(to: Input, table: Any, size: int) -> Any:
    padded = np.resize(dense(table).astype(to.dtype), (size, table.shape[1]))
    return padded.ravel() if to.flat else padded


def _table(output: Any, rows: int, labels: tuple[Any, ...]) -> Any:
    """ZipMap gives a dict from class to score for each row."""
    if isinstance(output, list) and isinstance(output[0], dict):
        output = [[row.get(label, np.nan) for label in labels or sorted(row)] for row in output]
    return np.reshape(output, (rows, -1))
