"""Tell the label, the features and any index among the columns of a table."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.adapters.data.record import Data, Wanted, labels_in_words
from svmcheck.model.arrays import Mask, read_only
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.wording import count

LABEL_NAMES = ("label", "labels", "target", "class", "y")
_INDEX_NAME = re.compile(r"|#|id|idx|index|row|no\.?|unnamed: 0|__index_level_\d+__|\.\.\.1", re.I)
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?")
_FEW_CLASSES = 50
_NAMES_SHOWN = 8


@dataclass(frozen=True, eq=False)
class Table:
    """
    Attributes:
        columns: Each holds numbers if all its cells are numbers, and otherwise text.
        names: None without a header.
        place: From a row to where the file has it, such as "line 7".
        format: For the description.
        typed: Whether the format tells text from numbers and gaps itself. A gap is then "".
    """

    path: FilePath
    columns: Sequence[NDArray[Any]]
    names: Sequence[str] | None
    place: Callable[[int], str]
    format: str
    typed: bool = False

    def title(self, k: int) -> str:
        return f"column {self.names[k]!r:.40}" if self.names and self.names[k] else f"column {k}"

    def is_text(self, k: int) -> bool:
        return self.columns[k].dtype.kind not in "biuf"

    def error(self, k: int, row: int, fault: str) -> InputError:
        return InputError(f"{self.path}, {self.place(row)}, {self.title(k)}: {fault}")


def data_of(table: Table, wanted: Wanted) -> Data:
    every, names = list(range(len(table.columns))), table.names
    by_name = bool(wanted.names and names)
    taken = [k for k in every if names and names[k] in wanted.names]
    label = _stated(table, wanted.label, "--label")
    weights = _stated(table, wanted.weights, "--sample-weight")
    if weights is not None and weights == label:
        raise InputError(f"--label and --sample-weight both name {table.title(weights)}.")
    others = [k for k in every if k not in (label, weights, *taken)]
    index = _index(table, others, wanted, labelled=label is None and wanted.kind != "one_class")
    others = [k for k in others if k not in index]
    if label is None:
        label = _likely_label(table, others, wanted)
    features = taken if by_name else [k for k in others if k != label]
    if not features and by_name:
        raise InputError(
            f"The model was fitted with the columns {_listed(wanted.names)}, but {table.path} has "
            f"{_listed(names or ())}. Name them as they were named for training."
        )
    if not features:
        raise InputError(f"{table.path} has no column of features that the model could use.")
    y = None if label is None or wanted.kind == "one_class" else _labels(table, label, wanted)
    facts = [count(len(table.columns[0]), "row"), count(len(features), "feature")]
    facts += [f"{table.title(k)} left out as an index" for k in index]
    facts += [] if label is None else [f"the label in {table.title(label)}"]
    facts += [] if y is None else [labels_in_words(y, wanted.kind)]
    facts += [] if weights is None else [f"the weights in {table.title(weights)}"]
    columns = {names[k]: _with_gaps(table, k, wanted) for k in features if names and by_name}
    if gaps := sum(np.count_nonzero(cells != cells) for cells in columns.values()):  # NaN
        facts.append(f"{count(int(gaps), 'cell')} read as missing")
    header = "with" if names else "without"
    X = None if by_name else read_only(np.column_stack([_numbers(table, k) for k in features]))
    return Data(
        X=X,
        y=y,
        names=tuple(names[k] for k in features) if names else (),
        weights=None if weights is None else _numbers(table, weights),
        columns=columns,
        description=f"as {table.format} {header} a header: {', '.join(facts)}",
    )


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"{name!r:.30}" for name in names[:_NAMES_SHOWN])
    return shown + ", ..." * (len(names) > _NAMES_SHOWN)


def _stated(table: Table, column: str | None, flag: str) -> int | None:
    names, width = table.names or (), len(table.columns)
    if column is None:
        return None
    for spelling in (str, str.casefold):
        found = [k for k, name in enumerate(names) if spelling(name) == spelling(column.strip())]
        if len(found) > 1:
            raise InputError(
                f"{table.path} has {len(found)} columns {column!r:.40}. Give a position."
            )
        if found:
            return found[0]
    if re.fullmatch(r"-?\d{1,9}", column) and -width <= int(column) < width:
        return int(column) % width
    known = f"Its columns are {_listed(names)}" if names else "It has no header"
    raise InputError(
        f"{table.path} has no column {column!r:.40}. {known}. {flag} also takes a position, from 0 "
        f"to {width - 1}, or -1 for the last."
    )


def _index(table: Table, columns: list[int], wanted: Wanted, *, labelled: bool) -> list[int]:
    """The columns that only number the rows, unless the model needs them all."""
    if len(columns) - labelled in (wanted.features, 0, 1) and not (wanted.names and table.names):
        return []
    found = []
    for k in columns:
        values = _as_numbers(table.columns[k])
        named = table.names and _INDEX_NAME.fullmatch(table.names[k])
        whole = table.is_text(k) or (values == np.round(values)).all()
        counts = not table.is_text(k) and values[0] in (0, 1) and (np.diff(values) == 1).all()
        if (named and whole and len(np.unique(values)) == len(values)) or (counts and k == 0):
            found.append(k)
    return found


def _likely_label(table: Table, columns: list[int], wanted: Wanted) -> int | None:
    """The one column that can be meant. Where two could, the user has to say."""
    names = table.names or [""] * len(table.columns)
    if wanted.kind == "one_class" and len(columns) == wanted.features:
        return None
    clues = [
        columns if wanted.names and table.names else [],
        [k for k in columns if names[k].casefold() in LABEL_NAMES[:-1]],
        # Among x, y and z, it is a coordinate.
        [k for k in columns[:1] + columns[-1:] if names[k].casefold() == LABEL_NAMES[-1]
         and (wanted.kind == "regression" or _could_be_classes(table, k))],
    ]  # fmt: skip
    if wanted.kind != "regression":
        words = [k for k in columns if table.is_text(k) and not _any_number(table.columns[k])]
        least = 1 if wanted.kind == "one_class" else 2
        clues.append([k for k in words if len(np.unique(table.columns[k])) >= least])
    if wanted.kind == "classification":
        clues.append([k for k in {*columns[:1], *columns[-1:]} if _could_be_classes(table, k)])
    for candidates in clues:
        if len(set(candidates)) == 1:
            return candidates[0]
    if wanted.kind == "one_class":
        return None
    for k in columns:  # a stray word may be why no column looked right
        if table.is_text(k) and _any_number(table.columns[k]):
            _numbers(table, k)
    raise InputError(
        f"{table.path} does not show which of its {count(len(table.columns), 'column')} is the "
        "label. Give --label a name, or a position: 0 is the first column and -1 the last."
    )


def _could_be_classes(table: Table, k: int) -> bool:
    values = _as_numbers(table.columns[k])
    whole = table.is_text(k) or (values == np.round(values)).all()
    return bool(whole and 2 <= len(np.unique(values)) <= min(_FEW_CLASSES, len(values) // 2 + 1))


def _as_numbers(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(float) if values.dtype.kind == "b" else values


def _labels(table: Table, k: int, wanted: Wanted) -> NDArray[Any]:
    values, kind = table.columns[k], wanted.kind
    if kind == "regression" or not table.is_text(k):
        return _numbers(table, k) if kind == "regression" or values.dtype.kind == "f" else values
    if (missing := _gaps(table, k, wanted.words, MISSING)).any():
        row = int(np.argmax(missing))
        raise table.error(
            k, row, f"the label is {str(values[row])!r}. Remove the row or fill it in."
        )
    return values.astype(str)


def _numbers(table: Table, k: int) -> NDArray[np.float64]:
    values = table.columns[k]
    if table.is_text(k):
        cells = [str(cell) for cell in values]
        words = (i for i, cell in enumerate(cells) if not is_number(re.sub(r"[,.'\s]", "", cell)))
        if (row := next(words, None)) is None:
            row = next((i for i, cell in enumerate(cells) if not is_number(cell)), 0)
            fault = "it could have a decimal comma or a thousands separator. Save plain numbers"
        elif cells[row].lower() in MISSING:
            fault = "the value is missing. Remove the row or fill it in"
        else:
            fault = "that is not a number. Encode or remove it, or name the label with --label"
        raise table.error(k, row, f"found {str(values[row])!r:.40}, and {fault}.")
    if not (finite := np.isfinite(values)).all():
        row = int(np.argmin(finite))
        raise table.error(k, row, f"found {values[row]}. Remove the row or fill in a finite value.")
    return np.asarray(values, dtype=np.float64)


def _gaps(table: Table, k: int, words: frozenset[str], marks: tuple[str, ...]) -> Mask:
    marks = ("",) if table.typed else marks
    return np.array([cell.lower() in marks and cell not in words for cell in table.columns[k]])


def _with_gaps(table: Table, k: int, wanted: Wanted) -> NDArray[Any]:
    """As pandas would have read them, for a pipeline that fills in what is missing."""
    values, marks = table.columns[k], MISSING[:-1]
    if values.dtype.kind != "O":
        return values
    cells = np.where(_gaps(table, k, frozenset(), marks), np.nan, values)
    if not table.typed and all(is_number(str(cell)) for cell in cells):
        return cells.astype(float)
    return np.where(_gaps(table, k, wanted.words, marks), np.nan, values)


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return "_" not in cell


def _any_number(values: NDArray[Any]) -> bool:
    return any(is_number(str(cell).replace(",", ".")) for cell in np.unique(values.astype(str)))
