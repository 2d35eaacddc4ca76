"""Tell a data file's format by its content, and read it."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from svmcheck.model.arrays import read_only
from svmcheck.model.errors import InputError
from svmcheck.model.files import (
    FilePath,
    decoded,
    read_bytes,
    require_small_archive,
    with_newlines,
)
from svmcheck.readers.data.array_files import read_mat, read_npy, read_npz
from svmcheck.readers.data.delimited import read_delimited
from svmcheck.readers.data.held_out import rows_of
from svmcheck.readers.data.record import Data, Wanted, labels_in_words
from svmcheck.readers.data.table_files import read_arff, read_parquet, read_xlsx
from svmcheck.readers.libsvm_text import Lines, parse_lines, uses_index_zero
from svmcheck.runtime import progress
from svmcheck.wording import count

_SPARSE_LINE = re.compile(
    r"(?m)^[ \t]*[^\s#,;|]+(,\d+)*[ \t]+(qid:\S+[ \t]+)?-?\d+:\S*([ \t]+\d+:|[ \t]*(#|$))"
)
_SNIFFED = 2**16

_NOT_DATA = (
    (
        r"svm_type|solver_type|<\?xml|%YAML",
        "a model, not a data file. Give the model first and the data second",
    ),
    (r"[{\[]\s*[\"\[{]", "JSON. Give a case file to svmcheck check, and save other data as CSV"),
    (r"# Created by Octave", "in Octave's text format. Save it with save -v7"),
)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an .xls file, or a workbook with a password. Save it as .xlsx or CSV",
    b"\x89HDF": "HDF5. Save its arrays as .npz, or with MATLAB's save -v7",
}
_ARFF = re.compile(r"(?i)\s*+(%[^\r\n]*+\s++)*+@relation")


def read_data(path: FilePath, wanted: Wanted) -> Data:
    if wanted.text is not None and not wanted.takes_documents:
        raise InputError("--text is for a model that takes a list of documents. Leave it out.")
    several = InputError(
        f"The model has {wanted.outputs} outputs. Give --label their columns in its order, as in "
        "--label a,b, or the array that holds them all."
    )
    if wanted.outputs > 1 and wanted.label is None:
        raise several
    with progress.task("Reading the data"):
        data = _read(path, read_bytes(path), wanted)
    given = 0 if data.y is None else data.y[:1].size
    if wanted.training is None and wanted.outputs not in (1, given):
        raise several
    return replace(data, description=f"{Path(path).name}, {data.description}")


def _read(path: FilePath, content: bytes, wanted: Wanted) -> Data:
    if content.startswith(b"PAR1"):
        _require_header(path, "Parquet", wanted)
        return rows_of(read_parquet(path, content), wanted)
    if content.startswith(b"PK\x03\x04"):
        if "xl/workbook.xml" in _members(path, content):
            return rows_of(read_xlsx(path, content, wanted), wanted)
        return read_npz(path, content, wanted)
    if content.startswith(b"\x93NUMPY"):
        return read_npy(path, content, wanted)
    if re.match(rb"MATLAB \d\.\d MAT-file", content):
        return read_mat(path, content, wanted)
    if what := _OTHER_FORMATS.get(content[:4]):
        raise InputError(f"{path} is {what}.")
    text, encoding = _decoded(path, content, wanted.encoding)
    data = _read_text(path, text, wanted)
    if encoding == "UTF-8":
        return data
    return replace(data, description=f"in {encoding}, {data.description}")


def _decoded(path: FilePath, content: bytes, encoding: str | None) -> tuple[str, str]:
    try:
        if encoding is None:
            return decoded(path, content)
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except InputError as error:
        raise InputError(f"{error} Or give its --encoding, such as utf-16-le or cp1250.") from None
    except (LookupError, ValueError) as error:
        raise InputError(f"{path} cannot be read with that --encoding: {error!s:.120}.") from None


def _members(path: FilePath, content: bytes) -> list[str]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require_small_archive(archive)
            return archive.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError(f"{path} cannot be read as .npz or .xlsx: {error!s:.120}.") from None


def _require_header(path: FilePath, name: str, wanted: Wanted) -> None:
    if wanted.header is False:
        raise InputError(f"{path} is {name}, which names its columns. Leave out --no-header.")


def _read_text(path: FilePath, text: str, wanted: Wanted) -> Data:
    start = with_newlines(text[:_SNIFFED])
    for opening, what in _NOT_DATA:
        if re.match(opening, start.lstrip()):
            raise InputError(f"{path} is {what}.")
    if _ARFF.match(text):
        _require_header(path, "ARFF", wanted)
        return rows_of(read_arff(path, with_newlines(text)), wanted)
    if not wanted.texts and _SPARSE_LINE.search(start):  # a document may say "at 10:30"
        if wanted.weights is not None:
            raise InputError(
                f"{path} is in LIBSVM's format, which has no column for --sample-weight. Save the "
                "data and the weights as CSV, Parquet or .npz."
            )
        return _read_sparse(path, with_newlines(text), wanted)
    return rows_of(read_delimited(path, text, wanted), wanted)


def _read_sparse(path: FilePath, text: str, wanted: Wanted) -> Data:
    """Blank lines, # comments and qid fields are skipped."""
    if wanted.label not in (None, "0"):
        raise InputError(
            f"{path} is in LIBSVM's format, whose label comes first. Leave out --label."
        )
    if wanted.header or wanted.index:
        raise InputError(
            f"{path} is in LIBSVM's format, which has no header and no index column. Leave out "
            "--header and --index."
        )
    lines = Lines(path, text)
    (y,), X = parse_lines(lines, "label")
    if X.nnz == 0:
        raise InputError(f"{path} has no data: no line reads 'label index:value ...'.")
    if not np.isfinite(y).all():
        row = int(np.argmin(np.isfinite(y)))
        raise lines.error(row, f"{y[row]} is not a class label. Remove the row or give its label.")
    for part in (X.data, X.indices, X.indptr, y):
        read_only(part)
    first, last = 0 if uses_index_zero(X) else 1, X.shape[1] - 1
    description = (
        f"in LIBSVM's format: {count(len(y), 'row')}, {count(last - first + 1, 'feature')} "
        f"(indices {first} to {last}), {labels_in_words(y, wanted)}"
    )
    return Data(X=X, y=y, literal=True, description=description)
