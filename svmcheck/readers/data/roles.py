"""Tell the label, the features and any index among the columns of a table.

A column gets a role if the user, the model or the table leaves it no other. Otherwise an error
names the option that would.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import read_only
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.data.record import Data, Roles, Wanted, labels_in_words, listed
from svmcheck.readers.data.table import (
    INDEX_NAME,
    LABEL_NAMES,
    WEIGHT_NAME,
    Table,
    documents,
    is_figure,
    labels,
    numbers,
    with_gaps,
)
from svmcheck.wording import count

_INDEX_HINT = re.compile(r"(?i:row|no\.?|nr\.?|.+[ _.](id|no\.?))|.*[a-z]I[dD]")
"""Names of an index that a feature could have too."""

_FEW_CLASSES = 50
_IDLE_SHOWN = 5
_SHUFFLED_ROWS = 9  # n draws from n values all differ with a chance of n!/nⁿ, below 0.1% from here


def data_of(table: Table, wanted: Wanted) -> Data:
    every, names = list(range(len(table.columns))), table.names
    by_name = bool(wanted.names and names)
    taken = [k for k in every if names and names[k] in wanted.names]
    label = stated_labels(table, wanted)
    weights = stated_column(table, wanted.weights, "--sample-weight")
    if weights is not None and weights in label:
        raise InputError(
            f"--label and --sample-weight both name {table.title(weights)}. Give each its own "
            "column."
        )
    others = [k for k in every if k not in (*label, weights, *taken)]
    index = _index(table, others, wanted, unlabelled=not label)
    others = [k for k in others if k not in index]
    if not label and (likely := likely_label(table, others, wanted)) is not None:
        label = [likely]
    features = taken if by_name else [k for k in others if k not in label]
    if not features and by_name:
        raise InputError(
            f"The model was fitted with the columns {listed(wanted.names)}, but {table.path} has "
            f"{listed(names or ())}. Name them as they were named for training."
        )
    if not features:
        raise InputError(
            f"{table.path} has no column of features that the model could use. Check the file, "
            "and any --label or --index."
        )
    for k in features if names else ():
        if by_name:
            require_one(table, k)
        elif len(features) != wanted.features:
            require_no_weights(table.path, table.name(k))
    return data_with_roles(table, wanted, features, label, weights, index)


def data_with_roles(
    table: Table,
    wanted: Wanted,
    features: list[int],
    label: list[int],
    weights: int | None = None,
    index: Sequence[int] = (),
    *,
    header: bool = True,
) -> Data:
    """Without ``header``, the table's names are not its own."""
    names, by_name = table.names, bool(wanted.names and table.names)
    unused = wanted.kind == "one_class" and wanted.training is None
    outputs = [] if unused else [labels(table, k, wanted) for k in label]
    y = np.column_stack(outputs) if len(outputs) > 1 else next(iter(outputs), None)
    facts = [count(len(table.columns[0]), "row"), count(len(features), "feature")]
    if wanted.takes_documents:
        facts[1] = f"the documents in {table.title(features[0])}"
    facts += [f"{table.title(k)} left out as an index" for k in index]
    facts += [f"the label in {' and '.join(map(table.title, label))}"] if label else []
    facts += [] if y is None else [labels_in_words(y, wanted)]
    facts += [] if weights is None else [f"the weights in {table.title(weights)}"]
    if wanted.training is not None or wanted.takes_documents:
        used = {*features, *label, weights, *index}
        idle = [k for k in range(len(table.columns)) if k not in used]
        facts += [f"{table.title(k)} not used" for k in idle[:_IDLE_SHOWN]]
    classes = frozenset(() if y is None else map(str, np.unique(y)))
    columns = {
        table.name(k): documents(table, k)
        if table.name(k) in wanted.texts
        else with_gaps(table, k, wanted.words, classes)
        for k in features
        if by_name
    }
    having = "with" if names and header else "without"
    X = None
    if wanted.takes_documents:
        X = documents(table, features[0])
    elif not by_name:
        X = read_only(np.column_stack([numbers(table, k, gaps=wanted.gaps) for k in features]))
    given = columns.values() if X is None else [X]
    if gaps := sum(np.count_nonzero(cells != cells) for cells in given):  # NaN
        facts.append(f"{count(int(gaps), 'cell')} read as missing")
    return Data(
        X=X,
        y=y,
        names=tuple(names[k] for k in features) if names else (),
        weights=None if weights is None else numbers(table, weights),
        columns=columns,
        roles=Roles(len(table.columns), tuple(names or ()), features, label, weights),
        description=f"as {table.format} {having} a header: {', '.join(facts)}",
    )


def require_one(table: Table, k: int) -> None:
    if list(table.names or ()).count(table.name(k)) > 1:
        raise InputError(f"{table.path} has more than one {table.title(k)}. Rename the others.")


def require_no_weights(path: FilePath, name: str) -> None:
    if WEIGHT_NAME.fullmatch(name):
        raise InputError(
            f"{path}: {name!r} seems to hold the weights of the rows. svmcheck audit takes them "
            "with --sample-weight. Otherwise remove them, or rename them if they are not weights."
        )


def stated_labels(table: Table, wanted: Wanted) -> list[int]:
    """One for each output of the model. A name may hold a comma itself."""
    if wanted.label is None:
        return []
    whole = wanted.label.strip().casefold() in map(str.casefold, table.names or ())
    parts = [wanted.label] if whole else wanted.label.split(",")
    found = [k for part in parts if (k := stated_column(table, part, "--label")) is not None]
    if len(set(found)) < len(found):
        raise InputError(f"--label {wanted.label!r:.60} names a column twice.")
    return found


def stated_column(table: Table, column: str | None, flag: str) -> int | None:
    names, width = table.names or (), len(table.columns)
    if column is None:
        return None
    is_position = re.fullmatch(r"-?\d{1,9}", column) and -width <= int(column) < width
    position = int(column) % width if is_position else None
    for spelling in (str, str.casefold):
        found = [k for k, name in enumerate(names) if spelling(name) == spelling(column.strip())]
        if found and position in (0, width - 1) and position not in found and names[position]:
            found.append(position)
        if len(found) > 1:
            raise InputError(
                f"{table.path} has {len(found)} columns {column!r:.40}, by name or position. "
                f"Give {flag} {' or '.join(str(k - width) for k in found)}, which "
                "count from the end."
            )
        if found:
            return found[0]
    if position is not None:
        return position
    known = f"Its columns are {listed(names)}" if names else "It was read without a header"
    raise InputError(
        f"{table.path} has no column {column!r:.40}. {known}. {flag} also takes a position, from 0 "
        f"to {width - 1}, or -1 for the last."
    )


def _index(table: Table, columns: list[int], wanted: Wanted, *, unlabelled: bool) -> list[int]:
    """The columns that only tell the rows apart."""
    if wanted.index is False:
        return [k for k in columns if table.name(k) in table.index]
    signs = {k: index_signs(table, k) for k in columns}
    sure, possible = ([k for k in columns if signs[k] >= least] for least in (2, 1))
    if wanted.index:
        return possible or columns[:1]
    if unlabelled and wanted.kind == "one_class":  # whose table may have a label or not
        rest = [k for k in columns if k not in possible]
        unlabelled = likely_label(table, rest, replace(wanted, features=None)) is not None
    features = len(columns) - unlabelled
    if wanted.names and table.names:  # then none of these is a feature
        return possible if len(possible) <= features else sure * (len(sure) <= features)
    if features <= 1 or wanted.features in (features, len(columns) * (wanted.kind == "one_class")):
        return []
    if possible != sure and wanted.features != features - len(sure):
        if wanted.features != features - len(possible):
            raise InputError(
                f"{table.path}: {table.title(min(set(possible) - set(sure)))} could be an index "
                "that only tells the rows apart, or a feature. Give --index to leave it out, or "
                "--no-index to keep it."
            )
        return possible
    return sure


def index_signs(table: Table, k: int) -> int:
    """How many signs of an index the column shows: with two it is one, and with one it may be."""
    name, values = table.name(k), _as_numbers(table.columns[k])
    if name in table.index:
        return 2
    named = bool(table.names and INDEX_NAME.fullmatch(name))
    hinted = bool(_INDEX_HINT.fullmatch(name))
    if not (named or hinted or k == 0):
        return 0
    if table.is_text(k) and len(values) > 2 and all(map(is_figure, values[:-1])):
        numbers(table, k)  # refuses a last row of totals
    distinct = is_whole(table, k) and len(np.unique(values)) == len(values)
    if named:
        return 1 + distinct
    if not distinct or table.is_text(k):
        return distinct and hinted
    counts = values.min() in (0, 1) and np.ptp(values) == len(values) - 1
    return hinted + int(counts and (len(values) >= _SHUFFLED_ROWS or (np.diff(values) == 1).all()))


def likely_label(table: Table, columns: list[int], wanted: Wanted) -> int | None:
    """The one column that can be meant. Where two could, the user has to say."""
    if wanted.kind == "one_class" and len(columns) == wanted.features:
        return None
    if wanted.names and table.names and len(columns) == 1:
        return columns[0]
    named = [k for k in columns if is_named_as_label(table, k, columns, wanted)]
    known = [k for k in columns if table.is_text(k) and table.is_among(k, wanted.words)]
    if len(named) == 1 and table.name(named[0]).casefold() == "class":
        # "class" may be a feature, such as a passenger's, beside a binary label at either end.
        ends = [] if named[0] in (columns[0], columns[-1]) else [columns[0], columns[-1]]
        named += [k for k in ends if _could_be_classes(table, k) and _values(table, k) == 2]
    candidates = named or known or _shaped_as_labels(table, columns, wanted)
    if len(candidates := [k for k in candidates if k in known] or candidates) == 1:
        return candidates[0]
    if wanted.kind == "one_class":
        return None
    for k in columns:  # a stray word may be why no column looked right
        if table.is_text(k) and _any_number(table.columns[k]):
            numbers(table, k)
    doubt = f": it could be {' or '.join(map(table.title, candidates[:2]))}" * bool(candidates)
    raise InputError(
        f"{table.path} does not show which of its {count(len(table.columns), 'column')} is the "
        f"label{doubt}. Give --label a name, or a position: 0 is the first column and -1 the last."
    )


def is_named_as_label(table: Table, k: int, columns: list[int], wanted: Wanted) -> bool:
    name, regression = table.name(k).casefold(), wanted.kind == "regression"
    if name != "y":
        return name in LABEL_NAMES and not (regression and name == "class")
    # Within the table, or as in "price, x, y", it is a coordinate.
    after_x = len(columns) > 2 and k == columns[-1] and table.name(columns[-2]).casefold() == "x"
    at_an_end = k in (columns[0], columns[-1]) and not after_x
    return at_an_end and (regression or _could_be_classes(table, k))


def _shaped_as_labels(table: Table, columns: list[int], wanted: Wanted) -> list[int]:
    """The columns of text, and those of a few whole numbers that stand where a label would."""
    if wanted.kind == "regression" or not columns:
        return []
    words = [k for k in columns if table.is_text(k) and not _any_number(table.columns[k])]
    if wanted.kind == "one_class":
        return words
    words = [k for k in words if _values(table, k) > 1]
    first, last = columns[0], columns[-1]
    few = [k for k in columns if k not in words and _could_be_classes(table, k)]
    if len(words) != 1:
        # A label is seldom first, so there it is in doubt beside a column of the same values.
        own = set(table.columns[first].tolist()) if first in few and table.names else None
        return words + [
            k for k in few if k in (first, last) or set(table.columns[k].tolist()) == own
        ]
    # The text could be a feature that was never encoded, as in "sex, age, survived".
    rivals = [k for k in few if _values(table, k) <= _values(table, words[0]) or few == [last]]
    if words == [last] and len(rivals) == len(columns) - 1 > 1:
        return words  # of features that are all binary, none stands out
    return words + [k for k in rivals if k in (first, last) or words[0] not in (first, last)]


def _could_be_classes(table: Table, k: int) -> bool:
    most = min(_FEW_CLASSES, len(table.columns[k]) // 2 + 1)
    return is_whole(table, k) and 2 <= _values(table, k) <= most


def _values(table: Table, k: int) -> int:
    return len(np.unique(table.columns[k]))


def is_whole(table: Table, k: int) -> bool:
    values = _as_numbers(table.columns[k])
    return table.is_text(k) or bool((values == np.round(values)).all())


def _as_numbers(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(float) if values.dtype.kind == "b" else values


def _any_number(values: NDArray[Any]) -> bool:
    return any(map(is_figure, np.unique(values.astype(str))))
