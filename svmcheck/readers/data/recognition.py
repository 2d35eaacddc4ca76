"""Tell a data file's format by its content, and read it."""

import re
from dataclasses import replace
from pathlib import Path

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, as_text, read_bytes
from svmcheck.readers.data.binary import read_npz, read_parquet
from svmcheck.readers.data.delimited import read_delimited
from svmcheck.readers.data.libsvm import read_sparse
from svmcheck.readers.data.record import Data, Wanted
from svmcheck.readers.data.roles import data_of
from svmcheck.runtime import progress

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
        return data_of(read_parquet(path, content), wanted)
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
        return read_sparse(path, text, wanted)
    return data_of(read_delimited(path, text, wanted), wanted)
