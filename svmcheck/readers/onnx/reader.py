"""An ONNX model, as skl2onnx writes one. It records the function, and nothing of the problem."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from svmcheck.model.arrays import dense
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.readers import refusals
from svmcheck.readers.onnx.export import Export
from svmcheck.readers.onnx.graph import Graph, Svm, graph_of
from svmcheck.readers.onnx.inputs import Inputs
from svmcheck.readers.reading import Settings
from svmcheck.readers.solver_log import SolverLog
from svmcheck.readers.stored import (
    Container,
    Rounding,
    StoredFunction,
    StoredModel,
    expansion,
    libsvm_layout,
    linear_layout,
    one_vs_one,
    one_vs_rest,
    pair_count,
    with_sigmoids,
)
from svmcheck.readers.tolerances import FLOAT32_FEATURE
from svmcheck.tolerances import FLOAT32_ROUNDOFF

_LIKE_LINEAR_SVC = Settings(loss="squared_hinge", intercept="penalized", intercept_scaling=1.0)
_LIKE_LINEAR_SVR = Settings(loss="hinge", intercept="penalized", intercept_scaling=1.0, epsilon=0.0)
_LIKE_SGD = Settings(loss="hinge", intercept="free", intercept_scaling=1.0)


def read_onnx(path: FilePath, content: bytes) -> StoredModel:
    graph, source = graph_of(path, content), f"ONNX model {Path(path).name}"
    try:
        with np.errstate(all="ignore"):
            members = [_member(graph, svm, source) for svm in graph.svms]
        whole, inputs = _whole(graph, members), Inputs.of(graph, members[0].features)
    except InputError:
        raise
    except (KeyError, IndexError, ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is damaged: its attributes are missing or do not fit each other "
            f"({error!r:.100}). Convert the model again."
        ) from None
    export = Export(graph, inputs, whole, members, partial(_written, graph))
    words = inputs.words | {label for label in whole.labels if isinstance(label, str)}
    container = Container(export.read, inputs.names, words, inputs.texts, inputs.gaps)
    return replace(whole, features=inputs.width, container=container)


def _member(graph: Graph, svm: Svm, source: str) -> StoredModel:
    return StoredModel(
        source=source,
        nu_form=None,
        takes_sample_weights=True,
        rounding=Rounding(FLOAT32_ROUNDOFF, FLOAT32_ROUNDOFF),
        **(_kernel_model if "SVM" in svm.node.op_type else _linear_model)(graph, svm),
    )


def _whole(graph: Graph, members: list[StoredModel]) -> StoredModel:
    """The graph's classes, and the sides of each function among them.

    Within a wrapper an SVM calls its classes 0 and 1. One against one looks no label up, and
    predicts its position: then the labels are ``coded``.
    """
    first, m = members[0], len(members)
    if first.kind != "classification" and m > 1:
        raise graph.refusal(f"has {m} regressions, and only a graph with one can be read")
    if first.kind != "classification" and graph.steps_after:
        step = f"{graph.steps_after[0]!s:.40}"
        raise graph.refusal(f"puts the model's output through {step}, and predicts something else")
    labels, coded = graph.classes, "ArgMax" in graph.steps_after and graph.classes is None
    if m == 1:
        if labels is not None and len(labels) != len(first.labels):
            raise ValueError("classes")
        return replace(first, labels=labels or first.labels, coded=coded)
    k = next((k for k in range(m + 1) if pair_count(k) == m), 0) if graph.by_pairs else m
    labels = labels or tuple(range(k))
    if not 2 < k == len(labels) or any(len(member.labels) != 2 for member in members):
        raise graph.refusal("is an ensemble, and does not record the rows of each of its SVMs")
    sides = combinations(range(k), 2) if graph.by_pairs else ((None, j) for j in range(k))
    functions = [StoredFunction(b=0.0, negative=i, positive=j) for i, j in sides]
    return replace(first, labels=labels, functions=functions, coded=coded)


def _written(graph: Graph, members: Sequence[StoredModel]) -> bytes:
    """The same graph, with other numbers in its SVMs."""
    attributes: dict[str, dict[str, Any]] = {}
    constants: dict[str, Any] = {}
    for (node, scorer), model in zip(graph.svms, members, strict=True):
        if "SVM" in node.op_type:
            attributes[node.output[0]] = _expansion_attributes(model)
            continue
        W, b = linear_layout(model)
        by_product = node.op_type == "MatMul"
        if len(model.labels) == 2 and not (by_product and graph.constant(scorer.input[1]).size < 2):
            W, b = np.vstack([-W, W]), np.append(-b, b)
        if by_product:
            constants |= {node.input[1]: W.T, scorer.input[1]: b}
        else:
            attributes[node.output[0]] = {"coefficients": W, "intercepts": b}
    return bytes(graph.with_numbers(attributes, constants).SerializeToString())


def _expansion_attributes(model: StoredModel) -> dict[str, Any]:
    counts, coefficients, intercepts, sigmoids = libsvm_layout(model)
    assert model.vectors is not None
    new: dict[str, Any] = {"support_vectors": dense(model.vectors), "coefficients": coefficients}
    new |= {"rho": intercepts, "vectors_per_class": counts, "n_supports": counts.sum()}
    return new | ({} if sigmoids is None else {"prob_a": sigmoids[0], "prob_b": sigmoids[1]})


def _kernel_model(graph: Graph, svm: Svm) -> dict[str, Any]:
    node = graph.attributes(svm.node)
    name = node.get("kernel_type", b"LINEAR").decode().lower()
    values = dict(zip(("gamma", "coef0", "degree"), node.get("kernel_params", ()), strict=False))
    kernel = Kernel(name, **{key: values[key] for key in PARAMETERS[name]})
    c, rho = (np.array(node[key], dtype=float) for key in ("coefficients", "rho"))
    parts: dict[str, Any]
    if svm.node.op_type == "SVMClassifier":
        labels, counts = _labels(node), np.array(node["vectors_per_class"], dtype=np.intp)
        if len(counts) != len(labels) or counts.min() < 0:
            raise ValueError("vectors_per_class")
        c = c.reshape(len(labels) - 1, sum(counts.tolist()))
        parts = {
            "kind": "classification",
            "labels": labels,
            "functions": one_vs_one(counts, c, rho),
        }
        if node.get("prob_a"):
            parts["functions"] = with_sigmoids(parts["functions"], node["prob_a"], node["prob_b"])
        if len(labels) == 2:  # like every other binary function here, positive for the second
            parts["functions"] = [f.negated() for f in parts["functions"]]
        parts["class_of_vector"] = np.repeat(np.arange(len(labels)), counts)
    else:
        one_class = node.get("one_class") or any(each.op_type == "Sign" for each in graph.tail)
        parts = {"kind": "one_class" if one_class else "regression"}
        parts["functions"] = expansion(c, rho.item())
    vectors = np.array(node["support_vectors"], dtype=float).reshape(c.shape[-1], -1)
    if not (np.isfinite(vectors).all() and vectors.size):
        raise ValueError("support_vectors")
    stored = {"vectors": vectors, "features": vectors.shape[1], "precision": FLOAT32_FEATURE}
    return (
        parts | stored | {"kernel": kernel, "log": SolverLog(solver="smo", library="scikit-learn")}
    )


def _linear_model(graph: Graph, svm: Svm) -> dict[str, Any]:
    """Other linear models are stored in the same way, so the loss can only be assumed.

    So a ridge classifier is not refused, and passes where it is also an optimum of that loss.
    """
    node = graph.attributes(svm.node)
    squashed = {"Sigmoid", "Exp", "Softmax"} & {*graph.steps_after} and not graph.is_calibrated
    if node.get("post_transform", b"NONE") != b"NONE" or squashed:
        raise refusals.other_problem(f"{graph.path}, which gives probabilities,", refusals.LOGISTIC)
    assumed = _LIKE_LINEAR_SVC
    if svm.node.op_type == "MatMul":
        W = graph.constant(svm.node.input[1]).astype(float).T
        b = graph.constant(svm.scorer.input[1]).astype(float)
        labels = tuple(range(max(len(W), 2))) if "ArgMax" in graph.steps_after else ()
        # In doubles a LinearSVC is a product too. skl2onnx gives its b as a row, and SGD's flat.
        assumed, b = assumed if b.ndim == 2 else _LIKE_SGD, b.ravel()
    else:
        labels = _labels(node) if svm.node.op_type == "LinearClassifier" else ()
        W = np.array(node["coefficients"], dtype=float).reshape(len(labels) or 1, -1)
        b = np.array(node["intercepts"], dtype=float)
    if len(labels) == len(W) == 2:  # the rows are −w and w
        if not (np.array_equal(W[0], -W[1]) and b[0] == -b[1]):
            raise ValueError("the two rows of a binary model differ")
        W, b = W[1:], b[1:]
    if not (W.ndim == 2 and W.size and len(W) == len(b) == (len(labels) if len(labels) > 2 else 1)):
        raise ValueError("coefficients")
    assumed = assumed if labels else _LIKE_LINEAR_SVR
    solver: Any = "sgd" if assumed is _LIKE_SGD else assumed.loss
    return {
        "kind": "classification" if labels else "regression",
        "labels": labels,
        "functions": one_vs_rest(W, b, len(labels)),
        "features": W.shape[1],
        "log": SolverLog(solver=solver, library="scikit-learn"),
        "assumed": assumed if b.any() else Settings(intercept="none").over(assumed),
    }


def _labels(node: dict[str, Any]) -> tuple[Any, ...]:
    labels = node.get("classlabels_ints") or [s.decode() for s in node["classlabels_strings"]]
    if len(labels) < 2:
        raise ValueError("classlabels")
    return tuple(labels)
