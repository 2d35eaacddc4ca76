"""The features that an ONNX graph computes for its SVMs, and how far their rounding reaches."""

from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.limits import FEATURE_ENTRIES
from svmcheck.model.arrays import Dense, Matrix, as_matrix, read_only
from svmcheck.model.errors import InputError
from svmcheck.readers.onnx.graph import Graph
from svmcheck.readers.onnx.inputs import Fed
from svmcheck.readers.onnx.runtime import outputs_of, untyped
from svmcheck.readers.reading import UnconfirmedError
from svmcheck.readers.stored import StoredModel
from svmcheck.readers.tolerances import NAMED_ROW, SHAKE

_SHAKES = 4
"""In one draw the changes of two constants may cancel, as the constants themselves do."""


def features_of(graph: Graph, rows: Fed, proto: Any = None) -> list[Dense]:
    """For each SVM, by running the graph, or this copy of it, as far as that."""
    proto = proto or graph.with_numbers({}, {})
    taken = [svm.node.input[0] for svm in graph.svms]
    needed = {name for node in graph.leading_to(taken) for name in node.output}
    nodes = [node for node in proto.graph.node if needed.intersection(node.output)]
    for name in ("node", "output", "value_info"):
        proto.graph.ClearField(name)
    proto.graph.node.extend(nodes)
    proto.graph.output.extend(map(untyped, dict.fromkeys(taken)))
    try:
        tables = {name: t.astype(float) for name, t in outputs_of(proto, rows).items()}
    except (UnconfirmedError, ValueError) as error:
        raise graph.refusal(f"gives no features for these rows, since {error}") from None
    return [tables[name] for name in taken]


def on_features(
    graph: Graph, rows: Fed, members: list[StoredModel]
) -> list[tuple[StoredModel, Matrix]]:
    """Each SVM with its training features, and with the precision to which it has copied them.

    It was trained on features computed in float64, which the graph computes in float32. A step
    that cancels, such as centring, magnifies that error. By how much is measured, by shaking the
    graph's constants.
    """
    if len(rows) * max(member.features or 0 for member in members) > FEATURE_ENTRIES:
        raise graph.refusal(
            f"would compute over {FEATURE_ENTRIES:,} feature values for these rows, which is too "
            "many to hold"
        )
    tables, rng = features_of(graph, rows), np.random.default_rng(0)
    floors = [np.abs(table).max(axis=0) for table in tables]
    with np.errstate(all="ignore"):
        for _ in range(_SHAKES):
            for k, shaken in enumerate(_shaken_features(graph, rows, rng)):
                moves = np.nan_to_num(np.abs(shaken - tables[k]), posinf=0)
                floors[k] = np.maximum(floors[k], moves.max(axis=0) / SHAKE)
    name = "X, as the graph transforms it,"
    return [
        (replace(member, precision=NAMED_ROW, floor=floor), as_matrix(read_only(table), name))
        for member, table, floor in zip(members, tables, floors, strict=True)
    ]


def _shaken_features(graph: Graph, rows: Fed, rng: np.random.Generator) -> list[Dense]:
    def shaken(values: Any) -> Any:
        return values * (1 + SHAKE * rng.normal(size=np.shape(values)))

    nodes = graph.leading_to(svm.node.input[0] for svm in graph.svms)
    attributes = {
        node.output[0]: {each.name: shaken(np.array(each.floats)) for each in lists}
        for node in nodes
        if (lists := [each for each in node.attribute if each.floats])
    }
    used = sorted(graph.constants.keys() & {name for node in nodes for name in node.input})
    try:
        arrays = {name: graph.constant(name) for name in used}
        constants = {name: shaken(a) for name, a in arrays.items() if a.dtype.kind == "f"}
        return features_of(graph, rows, graph.with_numbers(attributes, constants))
    except InputError:  # a constant that had to be exact, which leaves the floors as they are
        return []
