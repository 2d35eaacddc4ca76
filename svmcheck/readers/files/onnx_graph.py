"""The one SVM or linear node of an ONNX graph, and the scaling that leads to it."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.refusals import imported
from svmcheck.readers.stored import Scaling

_MODELS = ("SVMClassifier", "SVMRegressor", "LinearClassifier", "LinearRegressor", "MatMul")
_UNCHANGED = ("Identity", "Cast")
_RESHAPING = (*_UNCHANGED, "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Sign")
_ARITHMETIC = ("Add", "Sub", "Mul", "Div")
_FLOAT, _DOUBLE = 1, 11  # in TensorProto


@dataclass(frozen=True)
class Graph:
    path: FilePath
    proto: Any
    nodes: list[Any]
    constants: dict[str, Any]
    inputs: set[str]

    @property
    def model(self) -> Any:
        found = [node for node in self.nodes if node.op_type in _MODELS]
        if len(found) != 1:
            kinds = ", ".join(dict.fromkeys(str(node.op_type) for node in self.nodes))
            raise InputError(
                f"{self.path} has {len(found)} SVM or linear nodes among {kinds:.120}, and only a "
                "graph with one can be read. Audit the estimator that it was converted from."
            )
        return found[0]

    @property
    def scorer(self) -> Any:
        """The node whose last output is f: the model, or the one that adds b to its product."""
        if (model := self.model).op_type != "MatMul":
            return model
        (add,) = (n for n in self.nodes if n.op_type == "Add" and n.input[0] in model.output)
        return add

    def has(self, operator: str) -> bool:
        return any(node.op_type == operator for node in self.nodes)

    def attributes(self, node: Any) -> dict[str, Any]:
        value_of = imported("onnx").helper.get_attribute_value
        return {attribute.name: value_of(attribute) for attribute in node.attribute}

    def constant(self, name: str) -> Any:
        return imported("onnx").numpy_helper.to_array(self.constants[name])

    def with_numbers(self, attributes: dict[str, Any], constants: dict[str, Any]) -> bytes:
        """The file, with these in place of the model's attributes and the graph's constants."""
        onnx, proto = imported("onnx"), copy.deepcopy(self.proto)
        for attribute in proto.graph.node[self.nodes.index(self.model)].attribute:
            if (values := attributes.get(attribute.name)) is not None:
                values = np.ravel(values).tolist() if np.ndim(values) else int(values)
                new = onnx.helper.make_attribute(attribute.name, values, attr_type=attribute.type)
                attribute.CopyFrom(new)
        for tensor in proto.graph.initializer:
            if (values := constants.get(tensor.name)) is not None:
                old = self.constant(tensor.name)
                values = values.astype(old.dtype).reshape(old.shape)
                tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))
        return bytes(proto.SerializeToString())

    def scaling(self, features: int) -> Scaling | None:
        """The nodes before the model, composed into (x − shift)·factor."""
        makers = {name: node for node in self.nodes for name in node.output}
        shift, factor, name = np.zeros(features), np.ones(features), self.model.input[0]
        while (node := makers.pop(name, None)) is not None:
            earlier_shift, earlier_factor = self._step(node)
            shift, factor = earlier_shift + shift / earlier_factor, earlier_factor * factor
            name = node.input[0]
        if name not in self.inputs or not shift.shape == factor.shape == (features,):
            raise ValueError("the model's input does not come from the graph's")
        return Scaling(shift, factor) if shift.any() or (factor != 1).any() else None

    @property
    def takes_doubles(self) -> bool:
        return any(each.type.tensor_type.elem_type == _DOUBLE for each in self.proto.graph.input)

    def steps_after_model(self) -> list[str]:
        """The operators that its outputs go through, apart from those that only reshape."""
        reached, steps = set(self.model.output), []
        for node in self.nodes:  # ONNX lists each node after those that it reads
            if reached.intersection(node.input):
                reached.update(node.output)
                steps += [node.op_type] * (node.op_type not in _RESHAPING)
        return steps[self.model.op_type == "MatMul" :]  # whose first step adds b

    def require_plain_output(self) -> None:
        """A function's values may be reshaped on their way out, or cut to their sign."""
        if unknown := self.steps_after_model():
            raise InputError(
                f"{self.path} puts the model's output through {unknown[0]!s:.40}, so it predicts "
                "something else. Audit the estimator that it was converted from."
            )

    def _step(self, node: Any) -> tuple[Any, Any]:
        """The shift and the factor of one node."""
        operator, settings = node.op_type, self.attributes(node)
        if operator in _UNCHANGED and settings.get("to", _FLOAT) in (_FLOAT, _DOUBLE):
            return 0.0, 1.0
        if operator == "Scaler":
            return np.array(settings.get("offset", 0.0)), np.array(settings.get("scale", 1.0))
        if operator in _ARITHMETIC and node.input[1] in self.constants:
            c = np.ravel(self.constant(node.input[1])).astype(float)
            steps = {"Add": (-c, 1.0), "Sub": (c, 1.0), "Mul": (0.0, c), "Div": (0.0, 1 / c)}
            return steps[operator]
        raise InputError(
            f"{self.path} puts its input through {operator!s:.40}, and only scaling can be "
            "followed. Audit the pipeline that it was converted from."
        )


def graph_of(path: FilePath, content: bytes) -> Graph:
    onnx = imported("onnx")
    from google.protobuf.message import DecodeError

    try:
        proto = onnx.load_model_from_string(content)
    except DecodeError:
        raise InputError(f"{path} is a truncated or damaged ONNX file. Save it again.") from None
    graph = proto.graph
    _require_self_contained(path, proto)
    constants = {tensor.name: tensor for tensor in graph.initializer}
    return Graph(path, proto, list(graph.node), constants, {value.name for value in graph.input})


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
