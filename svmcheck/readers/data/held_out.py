"""The roles of the columns in a table of test rows. They follow those in training, and the label
may be absent."""

from dataclasses import replace

import numpy as np

from svmcheck.model.arrays import dense
from svmcheck.model.errors import InputError
from svmcheck.readers.data.documents import documents_of
from svmcheck.readers.data.record import Data, Wanted, identifier
from svmcheck.readers.data.roles import (
    data_of,
    data_with_roles,
    index_signs,
    is_named_as_label,
    is_whole,
    likely_label,
    require_one,
)
from svmcheck.readers.data.table import WEIGHT_NAME, Table
from svmcheck.wording import count


def rows_of(table: Table, wanted: Wanted) -> Data:
    """Training rows or test rows, as is wanted."""
    if table.names and (lacking := set(wanted.names) - set(table.names)):
        names = [identifier(name) if identifier(name) in lacking else name for name in table.names]
        table = replace(table, names=names)
    if wanted.takes_documents:
        return documents_of(table, wanted)
    if (training := wanted.training) is None:
        return data_of(table, wanted)
    known = training.names or wanted.names
    if table.names and known:
        return _by_name(table, wanted, training, known)
    return _by_position(table, wanted, training, known)


def _by_name(table: Table, wanted: Wanted, training: Data, known: tuple[str, ...]) -> Data:
    names = list(table.names or ())
    if missing := [name for name in known if name not in names]:
        raise InputError(
            f"{table.path} lacks the column {missing[0]!r:.40}. Name its columns as in the "
            "training data."
        )
    features = [names.index(name) for name in known]
    for k in features:
        require_one(table, k)
    others = [k for k in range(len(names)) if k not in features and index_signs(table, k) < 2]
    label = _named_label(table, others, wanted, training)
    if not label and len(others) == 1 and not training.label_names:
        label = others
    return data_with_roles(table, wanted, features, label)


def _by_position(table: Table, wanted: Wanted, training: Data, known: tuple[str, ...]) -> Data:
    """A header and an index are the table's own, and say more than the training table can."""
    every, roles = range(len(table.columns)), training.roles
    index = [k for k in every if _is_index(table, k, wanted, training)]
    columns = [k for k in every if k not in index and not WEIGHT_NAME.fullmatch(table.name(k))]
    width = len(known) or max(training.X.shape[1] - training.literal, wanted.features or 0)
    own = roles.labels if roles else []
    outputs = max(len(own), 1)
    if roles is not None and roles.weights is not None and len(columns) == width + outputs + 1:
        del columns[sum(k < roles.weights for k in (*roles.features, *own))]
    label: list[int] = []
    if len(columns) == width + outputs:
        label = _named_label(table, columns, wanted, training)
        if not label and roles is not None:
            label = [columns[sum(k < at for k in (*roles.features, *own))] for at in own]
        if not label and (likely := likely_label(table, columns, wanted)) is not None:
            label = [likely]
    if len(features := [k for k in columns if k not in label]) != width:
        raise InputError(
            f"{table.path} has {count(len(columns), 'column')} besides any index, but training has "
            f"{count(width, 'feature')}. Give those, and the label if you have it."
        )
    if training.X is None:  # the model picks its columns by name
        names = dict(zip(features, known, strict=True))
        named = replace(table, names=[names.get(k, "") for k in every])
        return data_with_roles(named, wanted, features, label, index=index, header=False)
    return data_with_roles(table, wanted, features, label, index=index)


def _named_label(table: Table, columns: list[int], wanted: Wanted, training: Data) -> list[int]:
    """The columns named as training's labels are, or else the one that is named as any label is."""
    if len(training.label_names) > 1:
        named = [k for name in training.label_names for k in columns if table.name(k) == name]
        return named if len(named) == len(training.label_names) else []
    own = ("".join(training.label_names) or wanted.label or "").casefold()
    named = [k for k in columns if own and table.name(k).casefold() == own]
    named = named or [k for k in columns if is_named_as_label(table, k, columns, wanted)]
    if len(named) > 1:
        raise InputError(
            f"{table.path} has {len(named)} columns that could be the label. Keep one."
        )
    return named


def _is_index(table: Table, k: int, wanted: Wanted, training: Data) -> bool:
    """A first column of distinct whole numbers is one, unless it is such in training too."""
    if wanted.index is False:
        return False
    signs, values = index_signs(table, k), table.columns[k]
    if signs >= 2 or k > 0 or table.is_text(k):
        return signs >= 2
    distinct = is_whole(table, k) and len(np.unique(values)) == len(values) > 2
    roles = training.roles
    if roles is not None and 0 not in (*roles.features, *roles.labels, roles.weights):
        return distinct and (len(table.columns) == roles.width or not _starts_whole(training))
    return distinct and not _starts_whole(training)


def _starts_whole(training: Data) -> bool:
    """Whether the first feature, or a label that stands before it, holds only whole numbers."""
    roles = training.roles
    if roles is not None and roles.label is not None and roles.label < min(roles.features):
        first = training.y
    elif training.X is None:
        first = training.columns[training.names[0]]
    else:
        first = dense(training.X[:, [int(training.literal)]])
    return first is not None and first.dtype.kind in "biuf" and not np.any(first % 1)
