"""The arrays in NumPy's .npy and .npz files, and in MATLAB's .mat. Nothing is ever unpickled."""

import io
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, read_bytes, within_limit
from svmcheck.readers.data.arrays import COLUMN_ARRAYS, data_of_arrays
from svmcheck.readers.data.held_out import rows_of
from svmcheck.readers.data.record import Data, Wanted
from svmcheck.readers.data.table import Table

_MAT_HEADER = 128  # this and the next are from MathWorks' MAT-File Format, for Level 5
_MAT_COMPRESSED = 15
_PACKED_CHUNK = 2**12  # zlib makes at most 4 MB of it


def read_npz(path: FilePath, content: bytes, wanted: Wanted) -> Data:
    with _loading(path, ".npz"), np.load(io.BytesIO(content), allow_pickle=False) as archive:
        arrays = {}
        for name in [name for name in archive if name not in COLUMN_ARRAYS or name == wanted.label]:
            with _loading(path, ".npz", name):
                if isinstance(array := archive[name], np.ndarray):
                    arrays[name] = array
    if not arrays:
        raise InputError(
            f"{path} is a zip archive with no NumPy array in it. Unpack it, or save a spreadsheet "
            "as .xlsx or CSV."
        )
    return data_of_arrays(path, arrays, wanted, "NumPy's .npz")


def read_npy(path: FilePath, content: bytes, wanted: Wanted) -> Data:
    """A table, or the features alone if --label names the .npy file of the labels."""
    array, name = _npy(path, content), "NumPy's .npy"
    if names := array.dtype.names:
        with _loading(path, ".npy"):
            fields = [_column(array[field].reshape(len(array))) for field in names]
        return rows_of(Table(path, fields, names, f"{name},", typed=True), wanted)
    if array.ndim != 2:
        raise InputError(
            f"{path} has the shape {array.shape}, and is no matrix. Give the features as the data, "
            "and the labels as --label y.npy."
        )
    label = wanted.label or ""
    if label.endswith(".npy") and wanted.training is None:
        arrays = {"X": array, label: _npy(label, read_bytes(label))}
        return data_of_arrays(path, arrays, wanted, name)
    alone = array.shape[1] == wanted.features
    if alone and not (label or wanted.training or wanted.kind == "one_class"):
        raise InputError(f"{path} holds only the features. Give the labels as --label y.npy.")
    wanted = replace(wanted, label=None) if label.endswith(".npy") else wanted
    return data_of_arrays(path, {"X" if alone else "array": array}, wanted, name)


def read_mat(path: FilePath, content: bytes, wanted: Wanted) -> Data:
    from scipy.io import loadmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError(
            f"{path} is MATLAB's version 7.3. Save it with save(file, 'X', 'y', '-v7')."
        )
    with _loading(path, "MATLAB"):
        sum(map(len, within_limit(path, _inflated(content))))
        variables = loadmat(io.BytesIO(content), spmatrix=False)
        arrays = {
            name: array
            for name, value in variables.items()
            if not name.startswith("__") and (array := _of_matlab(name, value)) is not None
        }
    others = [name for name in variables if not name.startswith("__") and name not in arrays]
    try:
        return data_of_arrays(path, arrays, wanted, "a MATLAB file")
    except InputError as error:
        raise InputError(
            f"{error}"
            + " MATLAB's structs, tables, strings and categoricals are not read: save their "
            "contents with table2array, double or cellstr." * bool(others)
        ) from None


def _npy(path: FilePath, content: bytes) -> Any:
    with _loading(path, ".npy"):
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)


def _column(values: Any) -> Any:
    return values if values.dtype.kind in "biuf" else values.astype(str).astype(object)


@contextmanager
def _loading(path: FilePath, format: str, name: str = "") -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:  # damage surfaces as almost any error in these parsers
        if "allow_pickle" not in str(error):
            raise InputError(f"{path} is not a whole {format} file: {error!s:.120}.") from None
        raise InputError(
            f"{path}{f': {name!r:.40}' * bool(name)} holds Python objects, as pandas gives them, "
            "and loading those could run code. Save text with np.asarray(y).astype(str), and "
            "numbers with np.asarray(X).astype(float)."
        ) from None


def _inflated(content: bytes) -> Iterator[bytes]:
    """The compressed variables, piece by piece. SciPy would hold them before telling their size."""
    order, at = "<" if content[_MAT_HEADER - 2 : _MAT_HEADER] == b"IM" else ">", _MAT_HEADER
    while at + 8 <= len(content):
        kind, size = struct.unpack_from(f"{order}II", content, at)
        start, at = at + 8, min(at + 8 + size, len(content))
        if kind == _MAT_COMPRESSED:
            inflate = zlib.decompressobj().decompress
            for k in range(start, at, _PACKED_CHUNK):
                yield inflate(content[k : min(k + _PACKED_CHUNK, at)])


def _of_matlab(name: str, value: Any) -> Any:
    """MATLAB has no vectors, pads its rows of characters, and keeps words in cells."""
    if value.dtype.kind == "O" and all(c.dtype.kind == "U" and c.size < 2 for c in value.flat):
        value = np.array(["".join(cell.flat) for cell in value.flat])
    if value.dtype.kind == "U":
        return np.char.rstrip(value)
    if value.dtype.kind not in "biuf":
        return None
    if not isinstance(value, np.ndarray):
        value.check_format(full_check=True)
        return value.toarray().ravel() if 1 in value.shape and name.upper() != "X" else value
    return value.ravel() if value.shape[0] == 1 and value.ndim == 2 else value
