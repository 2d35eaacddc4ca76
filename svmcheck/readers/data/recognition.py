"""Tell a data file's format by its content, and read it."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from svmcheck.model.arrays import read_only
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, as_text, read_bytes
from svmcheck.readers.data.binary import read_npz, read_parquet
from svmcheck.readers.data.delimited import read_delimited
from svmcheck.readers.data.held_out import rows_of
from svmcheck.readers.data.record import Data, Wanted, labels_in_words
from svmcheck.readers.libsvm_text import Lines, parse_lines, uses_index_zero
from svmcheck.runtime import progress
from svmcheck.wording import count

_SPARSE_LINE = re.compile(
    r"(?m)^[ \t]*[^\s#]+[ \t]+(qid:\S+[ \t]+)?-?\d+:\S*([ \t]+\d+:|[ \t]*(#|$))"
)
_SNIFFED = 2**16

_NOT_DATA = (
    (
        r"svm_type|solver_type|<\?xml|%YAML",
        "a model, not a data file. Give the model first and the data second",
    ),
    (r"[{\[]\s*[\"\[{]", "JSON. Give a case file to svmcheck check, and save other data as CSV"),
    (r"(?is)(%[^\n]*\s+)*@relation", "ARFF. Save it as CSV"),
)


def read_data(path: FilePath, wanted: Wanted) -> Data:
    with progress.task("Reading the data"):
        data = _read(path, read_bytes(path), wanted)
    return replace(data, description=f"{Path(path).name}, {data.description}")


def _read(path: FilePath, content: bytes, wanted: Wanted) -> Data:
    if content.startswith(b"PAR1"):
        if wanted.header is False:
            raise InputError(f"{path} is Parquet, which names its columns. Leave out --no-header.")
        return rows_of(read_parquet(path, content), wanted)
    if content.startswith(b"PK\x03\x04"):
        return read_npz(path, content, wanted)
    if content.startswith(b"\x93NUMPY"):
        raise InputError(f"{path} is one NumPy array. Save both with numpy.savez(path, X=X, y=y).")
    text = as_text(path, content)
    for opening, what in _NOT_DATA:
        if re.match(opening, text[:_SNIFFED].lstrip()):
            raise InputError(f"{path} is {what}.")
    if _SPARSE_LINE.search(text[:_SNIFFED]):
        if wanted.weights is not None:
            raise InputError(
                f"{path} is in LIBSVM's format, which has no column for --sample-weight. Save the "
                "data and the weights as CSV, Parquet or .npz."
            )
        return _read_sparse(path, text, wanted)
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
    y, X = parse_lines(lines, "label")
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
