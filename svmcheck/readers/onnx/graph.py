"""The SVMs in an ONNX graph, and how they are wired. No other node is interpreted."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.refusals import imported

_MODELS = ("SVMClassifier", "SVMRegressor", "LinearClassifier", "LinearRegressor")
_RESHAPING = ("Identity", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Sign")
_FOLDS = "clf_length"
"""The constant in which skl2onnx counts the folds of a calibration."""


class Svm(NamedTuple):
    """The node that takes the features, and the one whose last output is f.

    They are the same, unless the first is a MatMul and the second adds b.
    """

    node: Any
    scorer: Any


@dataclass(frozen=True, eq=False)
class Graph:
    """ONNX lists each node after those that it reads, so one pass follows any value."""

    path: FilePath
    proto: Any
    nodes: list[Any]
    constants: dict[str, Any]

    @cached_property
    def svms(self) -> list[Svm]:
        """In the order of their classes, or of their pairs of classes."""
        found = self._found
        if not found:
            kinds = ", ".join(dict.fromkeys(str(node.op_type) for node in self.nodes))
            raise self.refusal(f"has no SVM or linear node among {kinds:.120}")
        if len(found) > 1 and self.is_calibrated and self.constant(_FOLDS) > 1:
            raise self.refusal(
                f"averages {len(found)} SVMs that were fitted to folds, and does not record the "
                "rows of each; with ensemble=False a calibration has just one"
            )
        if self._is_bypassed or (len(found) > 1 and not self._gatherings):
            raise self.refusal("combines several models, which may each have had their own data")
        return [found[k] for k in self._gatherings[0]] if len(found) > 1 else found

    @property
    def by_pairs(self) -> bool:
        """One against one gathers the labels of its SVMs as well as their scores."""
        return len(self._gatherings) > 1

    @property
    def is_calibrated(self) -> bool:
        return _FOLDS in self.constants

    @property
    def classes(self) -> tuple[Any, ...] | None:
        """The list in which the last ArgMax looks the label up, if it does."""
        winners = {node.output[0] for node in self.tail if node.op_type == "ArgMax"}
        for node in reversed(self.tail):
            if node.op_type == "ArrayFeatureExtractor" and node.input[1] in winners:
                return tuple(self.constant(node.input[0]).tolist())
        return None

    @cached_property
    def tail(self) -> list[Any]:
        """The nodes that the outputs of the SVMs go through."""
        reached, nodes = {name for svm in self._found for name in svm.scorer.output}, []
        for node in self.nodes:
            if reached.intersection(node.input):
                reached.update(node.output)
                nodes.append(node)
        return nodes

    @property
    def steps_after(self) -> list[str]:
        """Their operators, apart from those that only reshape or take a sign."""
        return [node.op_type for node in self.tail if node.op_type not in _RESHAPING]

    def leading_to(self, names: Iterable[str]) -> list[Any]:
        """The nodes that these values need."""
        wanted, nodes = set(names), []
        for node in reversed(self.nodes):
            if wanted.intersection(node.output):
                wanted.update(node.input)
                nodes.append(node)
        return nodes[::-1]

    def attributes(self, node: Any) -> dict[str, Any]:
        value_of = imported("onnx").helper.get_attribute_value
        return {attribute.name: value_of(attribute) for attribute in node.attribute}

    def constant(self, name: str) -> Any:
        return imported("onnx").numpy_helper.to_array(self.constants[name])

    def with_numbers(
        self, attributes: Mapping[str, Mapping[str, Any]], constants: Mapping[str, Any]
    ) -> Any:
        """A copy with other constants, and other attributes in the nodes of these first outputs."""
        onnx, proto = imported("onnx"), copy.deepcopy(self.proto)
        for node in proto.graph.node:
            for old in node.attribute if node.output else ():
                if (values := attributes.get(node.output[0], {}).get(old.name)) is not None:
                    values = np.ravel(values).tolist() if np.ndim(values) else int(values)
                    old.CopyFrom(onnx.helper.make_attribute(old.name, values, attr_type=old.type))
        for tensor in proto.graph.initializer:
            if (values := constants.get(tensor.name)) is not None:
                old = self.constant(tensor.name)
                values = np.asarray(values, old.dtype).reshape(old.shape)
                tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))
        return proto

    def refusal(self, fact: str) -> InputError:
        return InputError(f"{self.path} {fact}. Audit the estimator that it was converted from.")

    @cached_property
    def _found(self) -> list[Svm]:
        """A linear model may be a MatMul and an Add. A projection, such as PCA, adds nothing."""
        if found := [Svm(node, node) for node in self.nodes if node.op_type in _MODELS]:
            return found
        affine = [
            node
            for node in self.nodes
            if node.op_type in ("MatMul", "Add") and self.constants.keys() & node.input[1:]
        ]
        products = {node.output[0]: node for node in affine if node.op_type == "MatMul"}
        sums = (node for node in affine if node.op_type == "Add" and node.input[0] in products)
        return [Svm(products[node.input[0]], node) for node in sums]

    @cached_property
    def _gatherings(self) -> list[list[int]]:
        """For each Concat that takes one value from each SVM, the order in which it does."""
        found, gatherings = self._found, []
        sources = {name: {k} for k, svm in enumerate(found) for name in svm.scorer.output}
        for node in self.tail:
            each = [sources.get(name, set()) for name in node.input]
            sources |= {name: set().union(*each) for name in node.output}
            order = [k for one in each for k in one]
            is_each_once = len(each) == len(order) == len(set(order)) == len(found) > 1
            if node.op_type == "Concat" and is_each_once:
                gatherings.append(order)
        return gatherings

    @property
    def _is_bypassed(self) -> bool:
        """Whether the rows reach a prediction by another way, or one model feeds the next."""
        models = {id(svm.node) for svm in self._found}
        reached = {value.name for value in self.proto.graph.input} - self.constants.keys()
        for node in self.nodes:
            if id(node) not in models and node.op_type != "Shape" and reached & {*node.input}:
                reached.update(node.output)
        return any(
            id(node) in models
            or node.op_type.startswith("TreeEnsemble")
            or (node.op_type != "Shape" and reached & {*node.input})
            for node in self.tail
        )


def graph_of(path: FilePath, content: bytes) -> Graph:
    onnx = imported("onnx")
    from google.protobuf.message import DecodeError

    try:
        proto = onnx.load_model_from_string(content)
    except DecodeError:
        raise InputError(f"{path} is a truncated or damaged ONNX file. Save it again.") from None
    _require_self_contained(path, proto)
    constants = {tensor.name: tensor for tensor in proto.graph.initializer}
    return Graph(path, proto, list(proto.graph.node), constants)


def _require_self_contained(path: FilePath, proto: Any) -> None:
    """The graph will be run, so it must read no other file, and have no loop to hang in."""
    attributes = [attribute for node in proto.graph.node for attribute in node.attribute]
    sparse = [*proto.graph.sparse_initializer, *(each.sparse_tensor for each in attributes)]
    tensors = [*proto.graph.initializer, *(each.t for each in attributes)]
    tensors += [part for each in sparse for part in (each.values, each.indices)]
    if any(tensor.data_location for tensor in tensors):
        raise InputError(f"{path} keeps its weights in another file. Save it as one.")
    if proto.functions or any(each.HasField("g") or each.graphs for each in attributes):
        raise InputError(
            f"{path} has a loop, a branch or a function of its own, which no SVM needs. Audit the "
            "estimator that it was converted from."
        )
