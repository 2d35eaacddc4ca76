"""An ONNX model, as skl2onnx writes one. It records the function, and nothing of the problem."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from svmcheck.model.arrays import dense
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.readers import refusals
from svmcheck.readers.files.onnx_graph import Graph, graph_of
from svmcheck.readers.files.onnx_outputs import Runner
from svmcheck.readers.reading import Settings
from svmcheck.readers.solver_log import SolverLog
from svmcheck.readers.stored import (
    Rounding,
    StoredModel,
    expansion,
    libsvm_layout,
    linear_layout,
    one_vs_one,
    one_vs_rest,
    with_sigmoids,
)
from svmcheck.readers.tolerances import FLOAT32_FEATURE
from svmcheck.tolerances import FLOAT32_ROUNDOFF

_LIKE_LINEAR_SVC = Settings(loss="squared_hinge", intercept="penalized", intercept_scaling=1.0)
_LIKE_LINEAR_SVR = Settings(loss="hinge", intercept="penalized", intercept_scaling=1.0, epsilon=0.0)
_LIKE_SGD = Settings(loss="hinge", intercept="free", intercept_scaling=1.0)


def read_onnx(path: FilePath, content: bytes) -> StoredModel:
    graph = graph_of(path, content)
    try:
        with np.errstate(all="ignore"):
            parts = _kernel_model(graph) if "SVM" in graph.model.op_type else _linear_model(graph)
            scaling = graph.scaling(parts["features"])
        if parts["kind"] != "classification":
            graph.require_plain_output()
    except InputError:
        raise
    except (KeyError, IndexError, ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is damaged: its attributes are missing or do not fit each other "
            f"({error!r:.100}). Convert the model again."
        ) from None
    stored = StoredModel(
        source=f"ONNX model {Path(path).name}",
        scaling=scaling,
        nu_form=None,
        takes_sample_weights=True,
        rounding=Rounding(FLOAT32_ROUNDOFF, FLOAT32_ROUNDOFF),
        write=partial(_written, graph),
        **parts,
    )
    return replace(stored, run=Runner(graph, stored).run)


def _written(graph: Graph, model: StoredModel) -> bytes:
    """The same graph, with other numbers in its SVM."""
    operator = graph.model.op_type
    if "SVM" in operator:
        counts, coefficients, intercepts, sigmoids = libsvm_layout(model)
        assert model.vectors is not None
        new: dict[str, Any] = {
            "support_vectors": dense(model.vectors),
            "coefficients": coefficients,
        }
        new |= {"rho": intercepts, "vectors_per_class": counts, "n_supports": counts.sum()}
        new |= {} if sigmoids is None else {"prob_a": sigmoids[0], "prob_b": sigmoids[1]}
        return graph.with_numbers(new, {})
    W, b = linear_layout(model)
    if operator == "MatMul":
        return graph.with_numbers({}, {graph.model.input[1]: W.T, graph.scorer.input[1]: b})
    if len(model.labels) == 2:
        W, b = np.vstack([-W, W]), np.append(-b, b)
    return graph.with_numbers({"coefficients": W, "intercepts": b}, {})


def _kernel_model(graph: Graph) -> dict[str, Any]:
    node = graph.attributes(graph.model)
    name = node.get("kernel_type", b"LINEAR").decode().lower()
    values = dict(zip(("gamma", "coef0", "degree"), node.get("kernel_params", ()), strict=False))
    kernel = Kernel(name, **{key: values[key] for key in PARAMETERS[name]})
    c, rho = (np.array(node[key], dtype=float) for key in ("coefficients", "rho"))
    parts: dict[str, Any]
    if graph.model.op_type == "SVMClassifier":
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
        parts["class_of_vector"] = np.repeat(np.arange(len(labels)), counts)
    else:
        one_class = node.get("one_class") or graph.has("Sign")
        parts = {"kind": "one_class" if one_class else "regression"}
        parts["functions"] = expansion(c, rho.item())
    vectors = np.array(node["support_vectors"], dtype=float).reshape(c.shape[-1], -1)
    if not (np.isfinite(vectors).all() and vectors.size):
        raise ValueError("support_vectors")
    stored = {"vectors": vectors, "features": vectors.shape[1], "precision": FLOAT32_FEATURE}
    return (
        parts | stored | {"kernel": kernel, "log": SolverLog(solver="smo", library="scikit-learn")}
    )


def _linear_model(graph: Graph) -> dict[str, Any]:
    """Other linear models are stored in the same way, so the loss can only be assumed."""
    node = graph.attributes(graph.model)
    if node.get("post_transform", b"NONE") != b"NONE" or any(
        map(graph.has, ("Sigmoid", "Exp", "Softmax"))
    ):
        raise refusals.other_problem(f"{graph.path}, which gives probabilities,", refusals.LOGISTIC)
    if graph.model.op_type == "MatMul":
        W = graph.constant(graph.model.input[1]).astype(float).T
        b = graph.constant(graph.scorer.input[1]).astype(float).ravel()
        labels = tuple(graph.constant("classes").tolist()) if graph.has("ArgMax") else ()
        assumed = _LIKE_SGD
    else:
        labels = _labels(node) if graph.model.op_type == "LinearClassifier" else ()
        W = np.array(node["coefficients"], dtype=float).reshape(len(labels) or 1, -1)
        b, assumed = np.array(node["intercepts"], dtype=float), _LIKE_LINEAR_SVC
        if len(labels) == 2:  # the rows are −w and w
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
