"""Turn what users pass into read-only float64 arrays, or say why that cannot be done."""

import math
import os
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svmcheck.limits import LENT_ENTRIES
from svmcheck.model.errors import InputError
from svmcheck.tolerances import MAX_TOL

Vector: TypeAlias = NDArray[np.float64]
Dense: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = Dense | sparse.csr_array
Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = NDArray[np.intp]
Numbers: TypeAlias = NDArray[Any]
"""Floats or rationals."""

MAX_ROWS = 10**8
MAX_COLUMNS = 10**8
"""A sparse matrix can declare any shape, and we hold vectors as long as each side."""

_borrowed: ContextVar[MutableMapping[int, Any] | None] = ContextVar("borrowed", default=None)


@contextmanager
def borrowing() -> Iterator[None]:
    """Within this, a large float64 table is read where it lies, and validated only once."""
    outer = _borrowed.get()
    token = _borrowed.set(WeakValueDictionary() if outer is None else outer)
    try:
        yield
    finally:
        _borrowed.reset(token)


def as_matrix(value: Any, name: str) -> Matrix:
    """A finite, read-only copy with one row per point. Sparse input stays sparse.

    A read-only memory map of float64 is not copied.
    """
    validated = _borrowed.get()
    if validated is not None and validated.get(id(value)) is value is not None:
        return value  # type: ignore[no-any-return]
    matrix: Any = value
    if not sparse.issparse(value):
        matrix = _locked_view(value) if _needs_no_copy(value) else as_floats(value, name)
    if matrix.ndim != 2 or 0 in matrix.shape:
        remedy = " Use reshape(-1, 1) for one feature, or reshape(1, -1) for one row."
        raise InputError(
            f"{name} must be a table with one row per point and at least one column, "
            f"but has shape {matrix.shape}.{remedy * (matrix.ndim == 1)}"
        )
    if matrix.shape[0] > MAX_ROWS or matrix.shape[1] > MAX_COLUMNS:
        raise InputError(
            f"{name} has shape {matrix.shape}, past the limit of {MAX_ROWS:,} rows and "
            f"{MAX_COLUMNS:,} columns."
        )
    result = _sparse_copy(matrix, name) if sparse.issparse(matrix) else read_only(matrix)
    if not _all_finite(result if isinstance(result, np.ndarray) else result.data):
        entries = sparse.coo_array(result)
        k = np.flatnonzero(~np.isfinite(entries.data))[0]
        raise InputError(
            f"{name} has {describe_non_finite(entries.data[k])} in row {entries.row[k]}, column "
            f"{entries.col[k]} (counting from 0). Remove the row or fill in the value."
        )
    if validated is not None:
        validated[id(result)] = result
    return result


def as_vector(value: Any, name: str) -> Vector:
    """A read-only copy of a vector, a single row or a single column. NaN is kept."""
    array = as_floats(value, name)
    if sum(size != 1 for size in array.shape) > 1:
        raise InputError(f"{name} must be a vector, but has shape {array.shape}.")
    return read_only(array.ravel())


def as_number(value: Any, name: str) -> float:
    """A real number, which may still be NaN or infinite."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputError(f"{name} must be a number, not {value!r:.60}.")
    try:
        return float(value)
    except OverflowError:
        raise InputError(f"{name} is too large for float64.") from None


def validated_tol(value: Any) -> float:
    tol = as_number(value, "tol")
    if not 0 < tol < MAX_TOL:
        raise InputError(f"tol must be above 0 and below {MAX_TOL}, not {tol:g}.")
    return tol


def as_floats(value: Any, name: str) -> NDArray[np.float64]:
    """A dense float64 copy of any shape. A masked entry becomes NaN."""
    try:
        array = dense(value) if bool(sparse.issparse(value)) else np.asarray(value)
        if array.dtype.kind in "cmM":
            raise TypeError(f"it holds {array.dtype} values")
        with np.errstate(over="ignore"):
            floats = np.array(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        flaw = _first_flaw(value) or f"{error!s:.120}"
        raise InputError(
            f"{name} must hold only real numbers, in rows of equal length: {flaw}."
        ) from None
    if isinstance(value, np.ma.MaskedArray):
        floats[np.ma.getmaskarray(value)] = math.nan
    return floats


def is_lent(X: Matrix) -> bool:
    """Whether it is so large that it may be the caller's own."""
    return bool(X.size >= LENT_ENTRIES)


def snapshot(value: Any) -> Any:
    """A copy that the caller's later changes do not reach, unless it is large enough to borrow."""
    size = getattr(value, "size", 0)
    if not isinstance(size, int) or size >= LENT_ENTRIES or not hasattr(value, "copy"):
        return value
    return read_only(value.copy()) if type(value) is np.ndarray else value.copy()


def row_count(X: Any) -> int:
    """Of a table of any kind, or a list. 0 for anything else."""
    return int(X.shape[0]) if getattr(X, "shape", ()) else len(X) if hasattr(X, "__len__") else 0


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Lock an array that we own."""
    array.flags.writeable = False
    return array


def dense(matrix: Matrix) -> Dense:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def squared_lengths(matrix: Matrix) -> Vector:
    """‖x‖² for each row x."""
    if isinstance(matrix, np.ndarray):
        return np.asarray(np.einsum("ij,ij->i", matrix, matrix))
    return np.asarray(_with_entries(matrix, matrix.data * matrix.data).sum(axis=1))


def dot_products(A: Matrix, B: Matrix) -> Dense:
    """a·b for all pairs of rows."""
    if not isinstance(A, np.ndarray) and not isinstance(B, np.ndarray) and B.shape[1] > B.nnz:
        A, B = without_empty_columns(A, B)  # SciPy's product allocates a pointer per column
    product: Any = A @ B.T
    return dense(product)


def without_empty_columns(A: Any, B: Any) -> tuple[Matrix, Matrix]:
    used = np.union1d(A.indices, B.indices)
    A, B = (
        sparse.csr_array((M.data, used.searchsorted(M.indices), M.indptr), (M.shape[0], len(used)))
        for M in (A, B)
    )
    return A, B


def expanded_squares(A: Matrix, B: Matrix) -> Dense:
    """‖a − b‖² for all pairs of rows, by one product. Rounding can leave it below 0."""
    return squared_lengths(A)[:, None] + squared_lengths(B) - 2 * dot_products(A, B)


def magnitudes(matrix: Matrix) -> Matrix:
    """|x| for each entry."""
    return (
        np.abs(matrix)
        if isinstance(matrix, np.ndarray)
        else _with_entries(matrix, abs(matrix.data))
    )


def _with_entries(matrix: sparse.csr_array, data: Vector) -> sparse.csr_array:
    """Other values in the same places. Unlike SciPy's own operations, it shares the indices."""
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def describe_non_finite(value: float) -> str:
    return "NaN" if math.isnan(value) else "an infinite value"


def _first_flaw(value: Any) -> str | None:
    """Where a table stops being one of numbers."""
    if isinstance(value, str | os.PathLike):
        return "it is text. Load a data file first, as sklearn.datasets.load_svmlight_file does"
    rows = np.asarray(value, dtype=object) if hasattr(value, "__array__") else value
    if not isinstance(rows, list | tuple | np.ndarray) or getattr(rows, "ndim", 1) == 0:
        return None
    cells = [list(row) if isinstance(row, list | tuple) or np.ndim(row) else [row] for row in rows]
    for i, row in enumerate(cells):
        if len(row) != len(cells[0]):
            return f"row {i} (counting from 0) has length {len(row)}, but row 0 has {len(cells[0])}"
        for j, cell in enumerate(row):
            if not isinstance(cell, Real | np.bool_):
                return (
                    f"row {i}, column {j} (counting from 0) is {cell!r:.40}. Remove or replace it"
                )
    return None


def _needs_no_copy(value: Any) -> bool:
    """Whether it is borrowed, a read-only memory map, or locked as a problem's own X is."""
    if not (type(value) in (np.ndarray, np.memmap) and value.dtype == float and value.flags.forc):
        return False
    if _borrowed.get() is not None and value.size >= LENT_ENTRIES:
        return True
    owner = value
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    if isinstance(owner, np.memmap):
        return owner.mode == "r"
    return bool(value.flags.owndata and value.flags.c_contiguous and not value.flags.writeable)


def _locked_view(array: Dense) -> Dense:
    """The caller's own array keeps its flags."""
    plain = np.asarray(array)
    return read_only(plain.view()) if plain.flags.writeable else plain


def _all_finite(array: Dense) -> bool:
    """A sum is finite only if its terms are, and needs no temporary of their size."""
    with np.errstate(all="ignore"):
        total = np.einsum("i->", array.ravel("K"))
    return bool(np.isfinite(total) or np.isfinite([array.min(), array.max()]).all())


def _sparse_copy(value: Any, name: str) -> Matrix:
    matrix = sparse.csr_array(value, copy=True)
    matrix.data = as_floats(matrix.data, name)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    for part in (matrix.data, matrix.indices, matrix.indptr):
        read_only(part)
    return matrix
