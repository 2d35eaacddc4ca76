"""One pass over rows × support vectors: a strip of rows a task, in tiles that fit the cache."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np

from svmcheck.arithmetic.rounding import roundoff
from svmcheck.model.arrays import Dense, Matrix, dense
from svmcheck.model.kernel import Kernel, kernel_matrix
from svmcheck.runtime.parallel import in_threads, one_blas_thread, spread

TILE = 256
"""The side of a tile: 512 KiB of float64. It also caps the length of each rounded sum."""

_THREADED_ENTRIES = 2**19  # a smaller pass ends before the threads would repay their start
_SPREAD_ENTRIES = 2**22  # and one below this before another process could answer
_WAKES_BLAS = 2**18  # multiplications, past which OpenBLAS shares a product among threads
_COLUMNS_PER_ENTRY = 128  # a dot product of this length takes about as long as one exp
_THIN = 3  # so many products with a vector are twice as quick as one with their matrix


def blocks(count: int, size: int = TILE) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def summation_error(count: int, size: int = TILE) -> float:
    """The relative error of Σ cⱼvⱼ when it is summed within blocks and then across them."""
    return roundoff(min(count, size) + math.ceil(count / size) + 2)


def tiled_sums(tiles: Iterable[Dense], weights: Dense, rows: int) -> Dense:
    """K @ v for each row v of weights, where K has these tiles from left to right."""
    sums = np.zeros((len(weights), rows), dtype=weights.dtype)
    for tile, block in zip(tiles, blocks(weights.shape[1]), strict=True):
        if len(weights) > _THIN:  # those of many functions, of which few use these vectors
            used = np.flatnonzero(weights[:, block].any(axis=1))
            sums[used] += weights[used, block] @ tile.T
            continue
        for total, v in zip(sums, weights[:, block], strict=True):
            total += tile @ v
    return sums


def by_strips(
    work: Callable[[Any, Matrix], Dense], shared: Any, X: Matrix, S: Matrix, *, threads: bool = True
) -> Dense:
    """work(shared, strip) for each strip of X, joined left to right. S only sizes the work.

    A row's sums are formed within one task, so their error bound holds wherever that runs.
    """
    task, strips = partial(_quietly, work), _Strips(X)
    entries = X.shape[0] * max(S.shape[0], S.size / _COLUMNS_PER_ENTRY)
    if entries >= _SPREAD_ENTRIES:
        return np.hstack(spread(task, strips, shared, description="Scoring rows", threads=threads))
    if threads and entries >= _THREADED_ENTRIES:
        return np.hstack(in_threads(partial(task, shared), strips))
    # BLAS's threads would spin long after so short a pass, and take a core from the next.
    with one_blas_thread() if X.shape[0] * S.size > _WAKES_BLAS else nullcontext():
        return np.hstack([task(shared, strip) for strip in strips])


def kernel_sums(kernel: Kernel, X: Matrix, S: Matrix, weights: Dense) -> Dense:
    """K(X, S) @ v for each v along the last axis of weights. K is never formed."""
    support = [S[block] for block in blocks(S.shape[0])]
    sums = by_strips(_kernel_strip, (kernel, support, weights.reshape(-1, S.shape[0])), X, S)
    return sums.reshape(*weights.shape[:-1], -1)


def _kernel_strip(shared: tuple[Kernel, list[Matrix], Dense], strip: Matrix) -> Dense:
    kernel, support, weights = shared
    A = dense(strip) if isinstance(support[0], np.ndarray) else strip
    return tiled_sums((kernel_matrix(kernel, A, B) for B in support), weights, A.shape[0])


def _quietly(work: Callable[[Any, Matrix], Dense], shared: Any, strip: Matrix) -> Dense:
    with np.errstate(all="ignore"):  # overflow shows in the result
        return work(shared, strip)


class _Strips(Sequence[Matrix]):
    """Cut on demand, since a strip of a sparse matrix is a copy."""

    def __init__(self, X: Matrix) -> None:
        self._X, self._blocks = X, blocks(X.shape[0])

    def __len__(self) -> int:
        return len(self._blocks)

    def __getitem__(self, index: Any) -> Any:
        return self._X[self._blocks[index]]
