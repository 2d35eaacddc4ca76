"""A model saved by OpenCV's ``ml.SVM``, as XML, YAML or JSON."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate, combinations
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import Dense, Matrix, dense
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.kernel import PARAMETERS, CallableKernel, Kernel
from svmcheck.model.problem import Kind
from svmcheck.readers.reading import Settings
from svmcheck.readers.stored import Rounding, StoredFunction, StoredModel, pair_count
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

_DEEPEST = 32  # some versions of libyaml recurse until the process dies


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
            raise self.damaged(f"'{key}' has {len(numbers):,} numbers, where {count:,} are due")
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
            f"{self.path} is not a whole OpenCV SVM: {fault}. Save the trained model again."
        )


def read_opencv(path: FilePath, text: str) -> StoredModel:
    svm = _Node(path, _parse_storage(path, text)).child("opencv_ml_svm")
    svm_type = svm.choice("svmType", _TYPES)
    kind, keys = _TYPES[svm_type]
    settings: dict[str, Any] = {name: svm.number(key) for name, key in keys.items()}
    labels: tuple[int, ...] = ()
    if kind == "classification":
        k = int(svm.whole("class_count", least=2)[0])
        labels = tuple(svm.whole("class_labels", k, -(2**31)).tolist())
        weighted = svm_type == "C_SVC" and "class_weights" in svm.entries
        weights = svm.numbers("class_weights", k) if weighted else np.ones(k)
        settings["class_weight"] = dict(zip(labels, weights.tolist(), strict=True))
    total, features = (int(svm.whole(key, least=1)[0]) for key in ("sv_total", "var_count"))
    with np.errstate(over="ignore"):  # nine digits name a float32, but are not its value
        stored = svm.numbers("support_vectors", total * features).astype(np.float32)
    if not np.isfinite(stored).all():
        raise svm.damaged("a support vector is not finite")
    vectors, kernel = stored.astype(float).reshape(total, features), _kernel(svm.child("kernel"))
    functions = _functions(svm, len(labels), total)
    shared: dict[str, Any] = {
        "source": f"OpenCV model {Path(path).name}",
        "kind": kind,
        "labels": labels,
        "kernel": kernel,
        "recorded": Settings(**settings),
        "features": features,
        "float32": True,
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
        vectors = node.whole("index", count) if classes else np.arange(count)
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
    if name == "inter":
        return CallableKernel(function=_intersection)
    if name == "chi2":
        gamma = node.number("gamma")
        return CallableKernel(function=lambda A, B: np.exp(-gamma * _chi_squared(A, B)))
    return Kernel(name, **{key: node.number(key) for key in PARAMETERS[name]})


def _intersection(A: Matrix, B: Matrix) -> Dense:
    """Σ min(xₖ, vₖ)."""
    rows = dense(B)
    return np.array([np.minimum(x, rows).sum(axis=1) for x in dense(A)])


def _chi_squared(A: Matrix, B: Matrix) -> Dense:
    """Σ (xₖ − vₖ)²/(xₖ + vₖ), without the terms whose denominator is 0."""
    rows = dense(B)
    terms = ((x - rows) ** 2 / np.where(x + rows, x + rows, np.inf) for x in dense(A))
    return np.array([row.sum(axis=1) for row in terms])


def _parse_storage(path: FilePath, text: str) -> Any:
    """The file as nested dicts and lists of strings."""
    import yaml

    # Entities and aliases can blow up a small file, and OpenCV writes neither.
    if re.search(r"<!DOCTYPE|<!ENTITY|[&*]", text):
        raise InputError(f"{path} has entities or aliases, so OpenCV did not write it.")
    try:
        if text.lstrip().startswith("<"):
            return _from_xml(ElementTree.fromstring(text.lstrip()))
        steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", text))
        if max(accumulate(steps), default=0) > _DEEPEST or "- " * _DEEPEST in text:
            raise ValueError("it is nested too deeply")
        # OpenCV's dialect has a directive of its own, and no space after the colons within braces.
        standard = re.sub(r"([{,]\s*\w+):(?=\S)", r"\1: ", re.sub(r"\A\s*%YAML.*", "", text))
        return yaml.load(standard, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (ElementTree.ParseError, yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{path} is truncated or damaged: {cause:.160}. Save the model again."
        ) from None


def _from_xml(element: ElementTree.Element) -> Any:
    if not len(element):
        words = (element.text or "").split()
        return words[0] if len(words) == 1 else words
    if all(child.tag == "_" for child in element):
        return [_from_xml(child) for child in element]
    return {child.tag: _from_xml(child) for child in element}
