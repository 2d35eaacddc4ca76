"""Tables of documents, whose header and columns cannot be told by where the numbers are."""

from collections import Counter

from svmcheck.model.errors import InputError
from svmcheck.readers.data.header import TOP_LINES, Row, Sheet
from svmcheck.readers.data.record import Data, Wanted
from svmcheck.readers.data.roles import (
    data_with_roles,
    index_signs,
    is_named_as_label,
    likely_label,
    stated_column,
    stated_labels,
)
from svmcheck.readers.data.table import LABEL_NAMES, MISSING, Table, is_value

_TEXT_NAMES = ("text", "document", "sentence", "message", "review")
_NAME_WORDS = 3  # a longer cell is likelier a document than the name of a column


def split_words(sheet: Sheet) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the data. Only a header can have titles above it."""
    wanted, rows = sheet.wanted, sheet.rows
    if wanted.header is False:
        return None, rows
    known = wanted.training.roles.names if wanted.training and wanted.training.roles else ()
    known += (*LABEL_NAMES, *_TEXT_NAMES, wanted.label or "", wanted.text or "")
    familiar = {name.casefold() for name in known if name and not is_value(name)}
    seen = Counter(item for _, cells in rows for item in enumerate(cells))

    def is_row(cells: list[str]) -> bool:
        return any(
            cell in wanted.words or is_value(cell) or (seen[k, cell] > 1 and cell not in familiar)
            for k, cell in enumerate(cells)
            if cell
        )

    def is_full(cells: list[str]) -> bool:
        names = sum(cell.lower() not in MISSING for cell in cells)
        indexed = not cells[0] and bool(familiar & set(cells))
        return len(cells) >= sheet.width and names + indexed >= min(sheet.width, 2)

    top = [cells for _, cells in rows[:TOP_LINES]]
    full = [at for at, cells in enumerate(top) if is_full(cells)]
    first_row = next((at for at in full if is_row(top[at])), len(top))
    above = [at for at in full if at < first_row]
    found = [at for at, cells in enumerate(top) if wanted.is_header(cells)]
    found = found or [at for at in above[:2] if familiar & set(map(str.casefold, top[at]))]
    if not found and full:
        short = all(len(cell.split()) <= _NAME_WORDS for cell in top[full[0]])
        if wanted.header or (short and above == [first_row - 1]):
            found = full
        elif above or (len(full) > 1 and all(map(is_value, top[full[0]]))):  # as pandas' 0,1
            raise sheet.doubt(full[0])
    if not found:
        return None, rows
    names = [""] * (sheet.width - len(top[found[0]])) + top[found[0]]  # R's row names have none
    return names[: sheet.width], rows[found[0] + 1 :]


def documents_of(table: Table, wanted: Wanted) -> Data:
    """Training rows or test rows for a model that takes one column of documents."""
    training, every = wanted.training, range(len(table.columns))
    labels = stated_labels(table, wanted) if training is None else []
    weights = stated_column(table, wanted.weights, "--sample-weight")
    others = [k for k in every if k not in (*labels, weights)]
    text = _text_column(table, others, wanted)
    others = [k for k in others if k != text]
    index = [k for k in others if wanted.index is not False and index_signs(table, k) >= 2]
    index = index or (others[:1] if wanted.index and training is None else [])
    others = [k for k in others if k not in index]
    if training is not None and training.label_names and table.names:
        labels = [k for name in training.label_names for k in others if table.name(k) == name]
    elif not labels and others and (training is None or wanted.kind != "one_class"):
        alone = len(others) == 1 and wanted.kind != "one_class"
        label = others[0] if alone else likely_label(table, others, wanted)
        labels = [] if label is None else [label]
    if not labels and training is None and wanted.kind != "one_class":
        raise InputError(f"{table.path} has documents, but no column of labels. Add one.")
    return data_with_roles(table, wanted, [text], labels, weights, index)


def _text_column(table: Table, columns: list[int], wanted: Wanted) -> int:
    """The one that was named, or else the only one of text, or else the only one of prose."""
    if wanted.training is None:
        if (stated := stated_column(table, wanted.text, "--text")) is not None:
            if stated not in columns:
                raise InputError(
                    f"--text and another option both name {table.title(stated)}. Give each its "
                    "own column."
                )
            return stated
    elif named := [k for k in columns if table.name(k) in wanted.training.names]:
        return named[0]
    texts = [
        k
        for k in columns
        if table.is_text(k)
        and not table.is_among(k, wanted.words)
        and not is_named_as_label(table, k, columns, wanted)
    ]
    prose = [k for k in texts if _is_prose(table, k)]
    if len(likely := prose or texts) == 1:
        return likely[0]
    if not likely:
        raise InputError(
            f"The model takes documents, but {table.path} has no column of text. Give the raw "
            "text that the model was fitted to."
        )
    remedy = "Name them as in training" if wanted.training else "Give --text a name or a position"
    raise InputError(
        f"{table.path} does not show which column holds the documents: it could be "
        f"{' or '.join(map(table.title, likely[:2]))}. {remedy}."
    )


def _is_prose(table: Table, k: int) -> bool:
    return 2 * sum(" " in cell for cell in table.columns[k]) > len(table.columns[k])
