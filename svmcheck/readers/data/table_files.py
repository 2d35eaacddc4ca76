"""The tables that a library reads for us: Parquet, Excel's .xlsx and Weka's ARFF."""

import io
import re
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from svmcheck.limits import FILE_BYTES
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, require_small
from svmcheck.readers.data.delimited import table_of, typed_column
from svmcheck.readers.data.record import Wanted
from svmcheck.readers.data.table import Table
from svmcheck.readers.refusals import imported

_WORD = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|[^\s,{}]+"""
_DECLARATION = re.compile(
    rf"(?im)^[ \t]*@(relation|attribute)[ \t]+({_WORD})[ \t]*(\{{.*\}}|\{{.*)?.*"
)
_OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}
_PANDAS_INDEX = """
    SELECT unnest(json_extract_string(decode(value), '$.index_columns[*]'))
    FROM parquet_kv_metadata(?) WHERE key = 'pandas'
"""


def read_parquet(path: FilePath, content: bytes) -> Table:
    duckdb = imported("duckdb")

    # DuckDB takes a name for a pattern or an address, so it gets a plain copy.
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config=_OFFLINE) as database:
        copy = Path(folder, "data.parquet")
        copy.write_bytes(content)
        try:
            relation = database.read_parquet(str(copy))
            if 8 * np.prod(relation.shape, dtype=float) > FILE_BYTES or not relation.shape[0]:
                raise InputError(f"{path} has no rows, or unpacks to over {FILE_BYTES:,} bytes.")
            columns = relation.fetchnumpy()
            index = [name for (name,) in database.execute(_PANDAS_INDEX, [str(copy)]).fetchall()]
        except (duckdb.Error, UnicodeError, RuntimeError) as error:
            if str(error) == "Query interrupted":  # all that DuckDB leaves of Ctrl-C
                raise KeyboardInterrupt from None
            cause = str(error).replace(str(copy), str(path))
            raise InputError(
                f"{path} is truncated, damaged or not a Parquet file: {cause:.160}"
            ) from None
    filled = list(map(_filled, columns.values()))
    return Table(path, filled, list(columns), "Parquet,", typed=True, index=index)


def _filled(column: Any) -> Any:
    if column.dtype.kind in "biuf":
        return (
            np.ma.filled(column.astype(float), np.nan)
            if np.ma.is_masked(column)
            else np.asarray(column)
        )
    cells = np.ma.filled(column.astype(object), "")
    return np.array([str(cell) for cell in cells], dtype=object)


def read_xlsx(path: FilePath, content: bytes, wanted: Wanted) -> Table:
    """The first sheet, as pandas takes it, with the values that its formulas last had."""
    openpyxl = imported("openpyxl")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheet = book.worksheets[0]
            sheet.reset_dimensions()  # rows past a wrongly recorded size would be lost
            rows = _spelt(path, sheet.values)
            if not all(cells and all(cells) for cells in rows):
                _require_saved_values(path, sheet)
    except InputError:
        raise
    except Exception as error:  # those of zip, of XML and of openpyxl's own checks
        raise InputError(
            f"{path} is truncated, damaged or not an .xlsx file: {error!r:.120}. Save it again."
        ) from None
    lines = [(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]
    name = f"sheet {sheet.title!r:.40}"
    try:
        return table_of(f"{path}, {name}", lines, wanted, f"Excel's {name}")
    except InputError as error:
        others = " Only the first sheet is read: put the data there." * (len(book.worksheets) > 1)
        raise InputError(f"{error}{others}") from None


def _require_saved_values(path: FilePath, sheet: Any) -> None:
    """A program that writes formulas does not compute them, and openpyxl then gives empty cells.

    Only the XML tells those from a formula whose saved value is the empty text.
    """
    with sheet._get_source() as source:
        for _, cell in imported("openpyxl.xml.functions").iterparse(source):
            if cell.tag.endswith("}c") and cell.find("{*}f") is not None:
                value = cell.findtext("{*}v")
                if value is None or not (value or cell.get("t") == "str"):
                    raise InputError(
                        f"{path}, sheet {sheet.title!r:.40}: the formula in "
                        f"{cell.get('r', 'a cell'):.12} was saved without its value. Open the file "
                        "in Excel or LibreOffice and save it again, or write plain numbers."
                    )
            if cell.tag.endswith("}row"):
                cell.clear()


def read_arff(path: FilePath, text: str) -> Table:
    arff = imported("arff", "liac-arff")
    text = _DECLARATION.sub(_plainly, text)
    text = re.sub(r"(?im)^[ \t]*@data[ \t]+(?=[^\s%])", "@data\n", text)  # or that row is lost
    width = text.count("@attribute")
    require_small(path, 8 * width * (text.count("\n") - width))  # sparse rows are filled in
    try:
        relation = arff.load(io.StringIO(text))
    except Exception as error:  # whose own text may fail to print, if the line has a % in it
        line = f", line {error.line}" if isinstance(error, arff.ArffException) else ""
        raise InputError(
            f"{path}{line} cannot be read as ARFF ({type(error).__name__}). A row needs one value "
            "for each attribute, between commas, with no weight or comment after them. Quote a "
            "value that has spaces, and declare every nominal one."
        ) from None
    if not (columns := list(zip(*_spelt(path, relation["data"]), strict=True))):
        raise InputError(f"{path} has no data below its header.")
    names = [name for name, _ in relation["attributes"]]
    return Table(path, list(map(typed_column, columns)), names, "ARFF,", spellings=columns)


def _plainly(declaration: re.Match[str]) -> str:
    """liac-arff is stricter than Weka, cuts off the fraction of an integer, and can hang on a list
    of values. So it gets every line in one form, and strings for all else, as in a CSV file."""
    keyword, name, values = declaration.groups()
    if keyword.lower() == "relation":
        return "@relation data"
    kind = "{" + ",".join(re.findall(_WORD, values)) + "}" if values else "string"
    return f"@attribute {name} {kind}"


def _spelt(path: FilePath, rows: Iterable[Sequence[Any]]) -> list[list[str]]:
    """Rows of one length, as a CSV file would hold them. Empty cells count towards the limit."""
    spelt, width = [], 0
    for row in rows:
        spelt.append(["" if cell is None else str(cell) for cell in row])
        width = max(width, len(row))
        require_small(path, 8 * len(spelt) * width)
    for cells in spelt:
        cells += [""] * (width - len(cells))
    return spelt
