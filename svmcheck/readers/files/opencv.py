"""A model saved by OpenCV's ``ml.SVM``, as XML, YAML or JSON.

Version 2 names its node freely, spells ``svmType`` as ``svm_type`` and adds ``var_all``. Later
versions load that too.

The file records the whole problem. Training sees the rows in float32, and by default stops silently
after 1,000 iterations. A linear model keeps only w. Of several SVMs, OpenCV loads the first.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import Dense, dense
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.model.problem import Kind
from svmcheck.readers.files.opencv_kernels import opencv_kernel
from svmcheck.readers.files.opencv_storage import parse_storage, storage_like
from svmcheck.readers.reading import Settings
from svmcheck.readers.solver_log import SolverLog
from svmcheck.readers.stored import Rounding, StoredFunction, StoredModel, linear_layout, pair_count
from svmcheck.readers.tolerances import FLOAT32_FEATURE
from svmcheck.tolerances import FLOAT32_ROUNDOFF

_TYPES: dict[str, tuple[Kind, dict[str, str]]] = {
    "C_SVC": ("classification", {"C": "C"}),
    "NU_SVC": ("classification", {"nu": "nu"}),
    "ONE_CLASS": ("one_class", {"nu": "nu"}),
    "EPS_SVR": ("regression", {"C": "C", "epsilon": "p"}),
    "NU_SVR": ("regression", {"C": "C", "nu": "nu"}),
}
"""The kind of each, and the key of each setting that it uses."""

_KERNELS = ("LINEAR", "POLY", "RBF", "SIGMOID", "CHI2", "INTER")

_TYPE_KEYS = ("svm_type", "svmType")
_KEPT = (
    *("format", *_TYPE_KEYS, "kernel", "C", "nu", "p", "term_criteria"),
    *("var_all", "var_count", "var_idx", "class_count"),
)
"""The keys that a repaired model takes over, with its labels."""


@dataclass(frozen=True)
class _Node:
    """A map of the file, whose errors name the key."""

    path: FilePath
    entries: Any

    def __getitem__(self, key: str) -> Any:
        if not isinstance(self.entries, dict) or key not in self.entries:
            raise self.damaged(f"'{key}' is missing")
        return self.entries[key]

    def child(self, key: str) -> "_Node":
        return _Node(self.path, self[key])

    def choice(self, key: str, choices: Any) -> str:
        if not isinstance(value := self[key], str) or value not in choices:
            raise self.damaged(f"'{key}' is {value!r:.40}, which is none of {', '.join(choices)}")
        return value

    def numbers(self, key: str, count: int | None = None) -> NDArray[Any]:
        value = self.child(key)["data"] if isinstance(self[key], dict) else self[key]
        try:
            numbers = np.array(value, dtype=float).ravel()
        except (TypeError, ValueError):
            raise self.damaged(f"'{key}' must hold finite numbers, in rows of one length") from None
        if count not in (None, len(numbers)):
            raise self.damaged(
                f"'{key}' has {len(numbers):,} numbers, where {count:,} are expected"
            )
        return numbers

    def number(self, key: str) -> float:
        return float(self.numbers(key, 1)[0])

    def whole(self, key: str, count: int = 1, least: int = 0) -> NDArray[np.intp]:
        numbers = self.numbers(key, count)
        if not ((numbers == np.round(numbers)) & (numbers >= least) & (numbers < 2**31)).all():
            raise self.damaged(f"'{key}' must hold whole numbers")
        return numbers.astype(np.intp)

    def damaged(self, fault: str) -> InputError:
        return InputError(
            f"{self.path} is not a complete OpenCV SVM: {fault}. Save the trained model again."
        )


def read_opencv(path: FilePath, text: str) -> StoredModel:
    found = _svms(path, parse_storage(path, text))
    node_name, svm = next(iter(found.items()))
    svm_type = svm.choice(_type_key(svm.entries), _TYPES)
    kind, keys = _TYPES[svm_type]
    settings: dict[str, Any] = {name: svm.number(key) for name, key in keys.items()}
    labels: tuple[int, ...] = ()
    if kind == "classification":
        k = int(svm.whole("class_count", least=2)[0])
        labels = tuple(svm.whole("class_labels", k, -(2**31)).tolist())
        weighted = svm_type == "C_SVC" and "class_weights" in svm.entries
        weights = np.ones(k)
        if weighted:
            with np.errstate(all="ignore"):  # the problem refuses such a C
                weights = svm.numbers("class_weights", k) / _weight_unit(svm.entries, settings["C"])
        settings["class_weight"] = dict(zip(labels, weights.tolist(), strict=True))
    total, features = (int(svm.whole(key, least=1)[0]) for key in ("sv_total", "var_count"))
    with np.errstate(over="ignore"):  # nine digits name a float32, but are not its value
        stored = svm.numbers("support_vectors", total * features).astype(np.float32)
    if not np.isfinite(stored).all():
        raise svm.damaged("a support vector is not finite")
    vectors, kernel = stored.astype(float).reshape(total, features), _kernel(svm.child("kernel"))
    functions = _functions(svm, len(labels), total)
    kept = {key: value for key, value in svm.entries.items() if key in _KEPT}
    shared: dict[str, Any] = {
        "source": f"OpenCV model {Path(path).name}",
        "kind": kind,
        "labels": labels,
        "kernel": kernel,
        "recorded": Settings(**settings),
        "features": features,
        "float32": True,
        "log": SolverLog(
            solver="smo", library="OpenCV", defect=_defect(svm_type, settings, functions[0])
        ),
        "write": partial(_written, text.lstrip()[0], node_name, kept),
        "notes": (_first_of(list(found)),) * (len(found) > 1),
    }
    if kernel.name == "linear":  # each function is compressed to one vector, w
        functions = [_compressed(f, vectors) for f in functions]
        return StoredModel(functions=functions, rounding=Rounding(0.0, FLOAT32_ROUNDOFF), **shared)
    return StoredModel(
        functions=functions,
        vectors=vectors,
        class_of_vector=_classes_of_vectors(svm, functions, total) if labels else None,
        precision=FLOAT32_FEATURE,
        **shared,
    )


def _svms(path: FilePath, tree: Any) -> dict[str | None, _Node]:
    """By the names of their nodes. One that was written straight into the file has none."""
    nodes: dict[str | None, Any] = {None: tree, **(tree if isinstance(tree, dict) else {})}
    found = {
        name: _Node(path, node)
        for name, node in nodes.items()
        if isinstance(node, dict) and node.keys() & {*_TYPE_KEYS, "sv_total"}
    }
    if not found:
        names = ", ".join(f"{name!r:.40}" for name in list(nodes)[1:4]) or "nothing"
        raise InputError(
            f"{path} holds {names}, and no SVM of OpenCV's. Save one with cv2.ml.SVM's save. "
            "Weights alone, such as a HOG detector's, go in a case file for svmcheck check."
        )
    return found


def _first_of(names: list[str | None]) -> str:
    return f"The file holds {len(names)} SVMs. Only the first, {names[0]!r:.40}, was checked."


def _type_key(svm: dict[str, Any]) -> str:
    return "svm_type" if "svm_type" in svm else "svmType"


def _weight_unit(svm: dict[str, Any], C: float) -> float:
    """Version 2 stores its class weights times C."""
    return C if "var_all" in svm else 1.0


def _defect(svm_type: str, settings: dict[str, Any], f: StoredFunction) -> tuple[str, str] | None:
    if svm_type == "NU_SVR" and settings["C"] != 1:
        return "wrong_C", "OpenCV's NU_SVR bounds its multipliers by 1, whatever C is"
    if svm_type == "ONE_CLASS" and (np.asarray(f.coefficients) < 0).any():
        return (
            "box_violated",
            "OpenCV's ONE_CLASS has a bug that leaves a negative multiplier when ν times the "
            "number of rows rounds up",
        )
    return None


def _written(opening: str, node: str | None, kept: dict[str, Any], model: StoredModel) -> bytes:
    known, svm = model.recorded, dict(kept)
    for name, key in _TYPES[svm[_type_key(svm)]][1].items():
        svm[key] = svm[key] if vars(known)[name] is None else float(vars(known)[name])
    if model.labels:
        svm["class_labels"] = _row("i", list(model.labels))
    if isinstance(known.class_weight, dict) and set(known.class_weight.values()) - {1}:
        unit = _weight_unit(svm, known.C or 1.0)
        svm["class_weights"] = _row("d", [unit * each for each in known.class_weight.values()])
    assert model.vectors is not None
    vectors, functions = dense(model.vectors).tolist(), model.functions
    svm |= {"sv_total": len(vectors), "support_vectors": vectors}
    if model.kernel.name == "linear":
        svm |= {"sv_total": len(functions), "support_vectors": linear_layout(model)[0].tolist()}
        svm |= {"uncompressed_sv_total": len(vectors), "uncompressed_support_vectors": vectors}
        functions = [
            replace(f, vectors=np.array([k]), coefficients=np.ones(1))
            for k, f in enumerate(functions)
        ]
    svm["decision_functions"] = []
    for f in functions:
        alpha, index = (np.asarray(part).tolist() for part in (f.coefficients, f.vectors))
        entries = {"sv_count": len(alpha), "rho": -f.b, "alpha": alpha}
        svm["decision_functions"].append(entries | ({"index": index} if model.labels else {}))
    return storage_like(opening, svm if node is None else {node: svm}).encode()


def _row(data_type: str, values: list[Any]) -> dict[str, Any]:
    """Version 2 takes no column."""
    return {"rows": 1, "cols": len(values), "dt": data_type, "data": values}


def _functions(svm: _Node, classes: int, total: int) -> list[StoredFunction]:
    """The pairs come in LIBSVM's order, and each is positive for its smaller label."""
    listed, due = svm["decision_functions"], pair_count(classes) or 1
    if not isinstance(listed, list) or len(listed) != due:
        raise svm.damaged(f"'decision_functions' must list {due:,}")
    functions = []
    sides: Any = combinations(range(classes), 2) if classes else [(None, None)]
    for entries, (positive, negative) in zip(listed, sides, strict=True):
        node = _Node(svm.path, entries)
        count = int(node.whole("sv_count")[0])
        c = node.numbers("alpha", count)
        # OpenCV reads a missing index as zeros, which is right only for a lone w.
        vectors = node.whole("index", count) if classes and total > 1 else np.arange(count)
        if (vectors >= total).any() or not (classes or count == total):
            raise svm.damaged("a function and 'sv_total' count different support vectors")
        f = StoredFunction(b=-node.number("rho"), vectors=vectors, coefficients=c)
        functions.append(replace(f, negative=negative, positive=positive))
    return functions


def _compressed(f: StoredFunction, vectors: Dense) -> StoredFunction:
    with np.errstate(all="ignore"):
        w = np.asarray(f.coefficients) @ vectors[f.vectors]
    return StoredFunction(w=w, b=f.b, negative=f.negative, positive=f.positive)


def _classes_of_vectors(svm: _Node, functions: list[StoredFunction], total: int) -> Any:
    """The file does not say, but a coefficient has the sign of its class."""
    classes = np.zeros(total, dtype=np.intp)
    for f in functions:
        classes[f.vectors] = np.where(np.asarray(f.coefficients) > 0, f.positive, f.negative)  # type: ignore[arg-type]
    if not all(
        np.isin(classes[f.vectors], (f.positive or 0, f.negative or 0)).all() for f in functions
    ):
        raise svm.damaged("the signs of 'alpha' put a support vector in two classes")
    return classes


def _kernel(node: _Node) -> Kernel:
    name = node.choice("type", _KERNELS).lower()
    keys = (PARAMETERS | {"chi2": ("gamma",), "inter": ()})[name]
    node = replace(node, entries={"coef0": 0} | node.entries)  # as OpenCV reads it
    return opencv_kernel(name, {key: node.number(key) for key in keys})
