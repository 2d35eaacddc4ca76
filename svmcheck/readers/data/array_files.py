"""The arrays in NumPy's .npy and .npz files, and in MATLAB's .mat. Nothing is ever unpickled."""

import faulthandler
import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.model.arrays import dense
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, read_bytes, within_limit
from svmcheck.readers.data.arrays import COLUMN_ARRAYS, data_of_arrays, names_features
from svmcheck.readers.data.record import Data, Wanted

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
    if array.ndim != 2:
        raise InputError(
            f"{path} has the shape {array.shape}, and is not a matrix. Give the features as the "
            "data, and the labels as --label y.npy."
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
    from svmcheck.runtime.processes import within

    if content.startswith(b"MATLAB 7.3"):
        raise InputError(
            f"{path} is MATLAB's version 7.3. Save it with save(file, 'X', 'y', '-v7')."
        )
    with _loading(path, "MATLAB"):
        sum(map(len, within_limit(path, _inflated(content))))
        variables = within(math.inf, _variables, content)
    arrays = {name: array for name, array in variables.items() if array is not None}
    try:
        return data_of_arrays(path, arrays, wanted, "a MATLAB file")
    except InputError as error:
        raise InputError(
            f"{error}"
            + " MATLAB's structs, tables, strings and categoricals are not read: save their "
            "contents with table2array, double or cellstr." * (len(arrays) < len(variables))
        ) from None


def _npy(path: FilePath, content: bytes) -> Any:
    with _loading(path, ".npy"):
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)


@contextmanager
def _loading(path: FilePath, format: str, name: str = "") -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except BrokenExecutor:
        raise InputError(
            f"{path} is damaged, or too large for the memory. Save it again."
        ) from None
    except Exception as error:  # damage surfaces as almost any error in these parsers
        if "allow_pickle" not in str(error):
            raise InputError(
                f"{path} is truncated, damaged or not a {format} file: {error!s:.120}."
            ) from None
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


def _variables(content: bytes) -> dict[str, Any]:
    """For a process of its own, since a damaged file can crash SciPy's reader."""
    from scipy.io import loadmat

    faulthandler.disable()
    with warnings.catch_warnings(action="ignore"):
        variables = loadmat(io.BytesIO(content), spmatrix=False).items()
    return {name: _of_matlab(name, value) for name, value in variables if not name.startswith("__")}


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
    is_vector = value.ndim == 2 and 1 in value.shape and not names_features(name)
    return dense(value).ravel() if is_vector else value
