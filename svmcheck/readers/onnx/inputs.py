"""The user's rows, shared out among the inputs of an ONNX graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import as_floats, as_matrix
from svmcheck.model.errors import InputError
from svmcheck.readers.data.record import Data, identifier, listed
from svmcheck.readers.libsvm_text import uses_index_zero
from svmcheck.readers.onnx.graph import Graph
from svmcheck.readers.refusals import imported
from svmcheck.readers.training.alignment import columns_of


class Input(NamedTuple):
    """
    Attributes:
        batch, width: The rows and the columns that it takes, or 0 for any number.
        flat: Whether it takes its one column as a vector.
    """

    name: str
    dtype: np.dtype[Any]
    batch: int
    width: int
    flat: bool


@dataclass(frozen=True, eq=False)
class Fed:
    """A table for each input. Numbers keep all their digits until the graph is run."""

    inputs: tuple[Input, ...]
    tables: tuple[Any, ...]

    def __len__(self) -> int:
        return int(self.tables[0].shape[0])

    def some(self, rows: Any) -> "Fed":
        return Fed(self.inputs, tuple(table[rows] for table in self.tables))


@dataclass(frozen=True)
class Inputs:
    """
    Attributes:
        words: The categories that the graph knows.
        texts, gaps: As in `Wanted`.
        plain: Whether the one input goes to the SVMs as it is.
    """

    each: tuple[Input, ...]
    words: frozenset[str]
    texts: tuple[str, ...]
    gaps: bool
    plain: bool

    @classmethod
    def of(cls, graph: Graph, features: int | None) -> Self:
        """``features`` are those that its first SVM takes."""
        given = [value for value in graph.proto.graph.input if value.name not in graph.constants]
        each, taken = tuple(map(_input, given)), {svm.node.input[0] for svm in graph.svms}
        if plain := taken == {each[0].name} and len(each) == 1:
            each = (each[0]._replace(width=features or 0),)
        lists = (
            graph.attributes(node).get(key, ())
            for node in graph.leading_to(taken)
            for key in ("cats_strings", "keys_strings")
        )
        words = frozenset(word.decode() for words in lists for word in words)
        documents = [node.input[0] for node in graph.nodes if node.op_type == "Tokenizer"]
        read = {*documents, *(name for node in graph.leading_to(documents) for name in node.input)}
        texts = tuple(one.name if len(each) > 1 else "" for one in each if one.name in read)
        gaps = any(node.op_type == "Imputer" for node in graph.nodes)
        return cls(each, words, texts, gaps, plain)

    @property
    def names(self) -> tuple[str, ...]:
        """Those of the columns, if each is an input of its own."""
        by_column = len(self.each) > 1 and all(one.width == 1 for one in self.each)
        return tuple(one.name for one in self.each) if by_column else ()

    @property
    def width(self) -> int | None:
        widths = [one.width for one in self.each]
        return sum(widths) if all(widths) else None

    def fed(self, X: Any, from_zero: bool = False) -> Fed:
        """Columns go by name where both sides have names, and otherwise in their order."""
        if isinstance(X, Fed):
            return X
        if isinstance(X, Data):
            from_zero = X.literal and (from_zero or uses_index_zero(X.X))
            X = X.columns or columns_of(X, from_zero, self.width)
        keys = list(X if isinstance(X, Mapping) else getattr(X, "columns", ()))
        if isinstance(X, Mapping) or (self.names and any(isinstance(key, str) for key in keys)):
            tables = self._by_name(X, keys)
        else:
            tables = self._in_order(X)
        if len({table.shape[0] for table in tables}) > 1 or not tables[0].shape[0]:
            raise InputError("The columns of X must have the same number of rows, and at least 1.")
        pairs = zip(self.each, tables, strict=True)
        return Fed(self.each, tuple(self._cells(one, table) for one, table in pairs))

    def _by_name(self, X: Any, keys: list[Any]) -> list[Any]:
        key_of = {identifier(str(key)): key for key in keys} | {key: key for key in keys}
        if missing := [one.name for one in self.each if one.name not in key_of]:
            raise InputError(
                f"The graph takes a column {missing[0]!r:.40}, but the data has "
                f"{listed(list(map(str, keys)))}. Name them as they were named for the conversion."
            )
        return [_table(X[key_of[one.name]]) for one in self.each]

    def _in_order(self, X: Any) -> list[Any]:
        table = _table(X)
        if len(self.each) == 1 and self.width is None:
            return [table]
        if table.shape[1] != self.width:
            raise InputError(
                f"The data has {table.shape[1]:,} features, but the model was trained on "
                f"{self.width or 0:,}. Pass the training data, without its labels or an index "
                "among the features."
            )
        ends = np.cumsum([one.width for one in self.each])
        return [table[:, end - one.width : end] for one, end in zip(self.each, ends, strict=True)]

    def _cells(self, to: Input, table: Any) -> Any:
        name = "X" if len(self.each) == 1 else f"The column {to.name!r:.40}"
        if sparse.issparse(table):
            return table
        if to.dtype.kind == "O":
            return np.vectorize(self._word, otypes=[object])(table)
        if table.dtype.kind == "O":
            table = np.where(np.vectorize(_is_gap, otypes=[bool])(table), np.nan, table)
        numbers = as_floats(table, name)
        if to.dtype.kind != "f" and (numbers != np.round(numbers)).any():
            raise InputError(
                f"{name} has a fraction or a missing value, but the graph takes whole numbers."
            )
        return numbers

    def _word(self, cell: Any) -> str:
        """A tensor of strings has no gaps. skl2onnx's imputer takes "" for one, and its encoders
        spell a category of gaps as Python does."""
        if isinstance(cell, str) or str(cell) in self.words:
            return str(cell)
        if _is_gap(cell):
            return ""
        return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _is_gap(cell: Any) -> bool:
    return not isinstance(cell, str) and str(cell) in ("nan", "None", "<NA>")


def _input(value: Any) -> Input:
    tensor = value.type.tensor_type
    if not tensor.elem_type:
        raise InputError(
            f"The graph's input {value.name!r:.40} is not a table. Audit the estimator that it "
            "was converted from."
        )
    dtype = np.dtype(imported("onnx").helper.tensor_dtype_to_np_dtype(tensor.elem_type))
    shape = [dimension.dim_value for dimension in tensor.shape.dim] or [0, 0]
    return Input(value.name, dtype, shape[0], shape[1] if shape[1:] else 1, len(shape) == 1)


def _table(X: Any) -> Any:
    if sparse.issparse(X):
        return as_matrix(X, "X")
    table = np.asarray(X, dtype=None if hasattr(X, "shape") else object)
    if table.ndim not in (1, 2):
        raise InputError(f"X must be a table with one row per point, but has shape {table.shape}.")
    return table[:, None] if table.ndim == 1 else table
