"""A data file as it was read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from svmcheck.wording import count

_CLASSES_SHOWN = 5
_NAMES_SHOWN = 8


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """What is known of a table before it is read.

    Attributes:
        label: The name of the label's column, or its position from 0. Or several, between commas.
        weights: The same, for the sample weights.
        header, index: Whether the table has a header, and an index column, if the user has said.
        encoding: That of a text file, if the user has said.
        kind: That of the model. A one-class model needs no label.
        features, names: The columns that the model takes, where it says.
        outputs: How many labels it takes for each row, where it says.
        words: The classes and categories that the model knows. None of them marks a gap.
        texts: The columns that the model takes as documents. If it takes a bare list of documents,
            that is one column with the name "".
        text: The name or the position of that one column, if the user has said.
        gaps: Whether the model fills in missing values itself.
        training: The training data, if this table holds test rows. Then labels are optional.
    """

    label: str | None = None
    weights: str | None = None
    header: bool | None = None
    index: bool | None = None
    encoding: str | None = None
    kind: str = "classification"
    features: int | None = None
    names: tuple[str, ...] = ()
    outputs: int = 1
    words: frozenset[str] = frozenset()
    texts: tuple[str, ...] = ()
    text: str | None = None
    gaps: bool = False
    training: "Data | None" = None

    @property
    def takes_documents(self) -> bool:
        return self.texts == ("",)

    def is_header(self, cells: Sequence[str]) -> bool:
        """Whether the line has all the names that the model knows."""
        return bool(self.names) and set(self.names) <= {*cells, *map(identifier, cells)}


class Roles(NamedTuple):
    """The positions of a table's columns, and their names if it has a header."""

    width: int
    names: tuple[str, ...]
    features: list[int]
    labels: list[int]
    weights: int | None

    @property
    def label(self) -> int | None:
        return next(iter(self.labels), None)


@dataclass(frozen=True, eq=False, kw_only=True)
class Data:
    """The features, labels and weights of a data file.

    Attributes:
        X: The features, or a vector of documents. None if the model picks its own, by name, from
            ``columns``.
        literal: Whether feature k of a sparse file is in column k of X, so that column 0 is empty
            unless the file uses it. Where its indices start is decided together with the model.
        names: Those of the features, if the file has a header.
        roles: Those of the columns, if the file is a table.
        description: How the file was read, for the user to confirm.
    """

    X: Any
    y: NDArray[Any] | None
    weights: NDArray[Any] | None = None
    literal: bool = False
    names: tuple[str, ...] = ()
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    roles: Roles | None = None
    description: str = ""

    @property
    def label_names(self) -> list[str]:
        roles = self.roles
        return [roles.names[k] for k in roles.labels] if roles and roles.names else []


def identifier(name: str) -> str:
    """A column's name as skl2onnx spells it in the name of an input."""
    return re.sub(r"^(?=[0-9])|[^\w+]", "_", name)


def are_inlier_labels(y: NDArray[Any]) -> bool:
    """LIBSVM's format has a label on every line, which for one class is often a placeholder."""
    return set(y.tolist()) <= {-1, 1}


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"{name!r:.30}" for name in names[:_NAMES_SHOWN])
    return shown + ", ..." * (len(names) > _NAMES_SHOWN)


def labels_in_words(y: NDArray[Any], wanted: Wanted) -> str:
    if wanted.kind == "one_class" and not (wanted.training and are_inlier_labels(y)):
        return "labels not used"
    if y.ndim == 2:
        return count(y.shape[1], "output")
    if wanted.kind == "regression":
        return f"targets from {y.min():.6g} to {y.max():.6g}"
    labels, counts = np.unique(y, return_counts=True)
    shown = zip(labels[:_CLASSES_SHOWN].tolist(), counts, strict=False)
    classes = ", ".join(f"{_name(label)} ({count(n, 'row')})" for label, n in shown)
    more = ", ..." * (len(labels) > _CLASSES_SHOWN)
    return f"{count(len(labels), 'class', 'classes')}: {classes}{more}"


def _name(label: Any) -> str:
    return f"{label:.15g}" if isinstance(label, float) else f"{label!r:.40}"
