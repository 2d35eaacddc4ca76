"""The Hessian of a working set, for conjugate gradients: one stored matrix, or tiles of it."""

import math
from typing import Any, Protocol

import numpy as np

from svmcheck import limits
from svmcheck.arithmetic.rounding import largest
from svmcheck.arithmetic.tiles import blocks
from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.solvers.matrices import KernelBlocks

_FLOPS_PER_BYTE = 2  # what BLAS does in the time that a byte takes to come from memory
_FLOPS_PER_VALUE = 100  # and in the time of a kernel value, beyond its dot product
_SIDE = 512  # of a tile, which then is still in the cache for its second product
_STRIPS = 32  # whose products are held at one time


class Symmetric(Protocol):
    diagonal: Vector
    dtype: np.dtype[Any]
    flops: float
    """What BLAS does in the time of one product."""

    def times(self, v: Vector) -> Vector: ...

    def block(self, rows: Rows, columns: Rows) -> Dense:
        """A copy, in float64."""


class Whole:
    def __init__(self, H: Dense) -> None:
        self._H, self.dtype, self.diagonal = H, H.dtype, H.diagonal().astype(float)
        self.flops = float(_FLOPS_PER_BYTE * H.nbytes)

    def times(self, v: Vector) -> Vector:
        unit = largest(np.abs(v)) or 1.0  # float32 has a short range
        return np.float64(unit) * (self._H @ (v / unit).astype(self._H.dtype))

    def block(self, rows: Rows, columns: Rows) -> Dense:
        return submatrix(self._H, rows, columns)


class Tiled:
    """The tiles on and above the diagonal. Those past FACE_BYTES are computed for each product."""

    def __init__(self, K: KernelBlocks, rows: Rows, *, rough: bool) -> None:
        self._K, self._rows, self._ridge = K, rows, K.form.ridge[rows]
        self._tile, self._parts = K.tiles(rows, rough=rough), blocks(len(rows), _SIDE)
        self.dtype = np.dtype(np.float32 if rough else float)
        sizes = np.array([len(rows[part]) * len(rows[part.start :]) for part in self._parts])
        fits = np.cumsum(sizes) * self.dtype.itemsize <= limits.FACE_BYTES
        self._kept: list[list[Dense]] = [[] for _ in self._parts]
        self.diagonal = self._ridge + K.form.bias
        self.flops = float(_FLOPS_PER_BYTE * self.dtype.itemsize * sizes.sum())
        self.flops += _FLOPS_PER_VALUE * float(sizes[~fits].sum())

        def keep(first: int) -> None:
            part = self._parts[first]
            others = self._parts[first:] if fits[first] else [part]
            tiles = [t.astype(self.dtype, copy=False) for t in map(self._tile(rows[part]), others)]
            self.diagonal[part] += tiles[0].diagonal()
            self._kept[first] = tiles if fits[first] else []

        K.each(keep, range(len(self._parts)))

    def times(self, v: Vector) -> Vector:
        unit = largest(np.abs(v)) or 1.0  # float32 has a short range
        scaled, total = (v / unit).astype(self.dtype), np.zeros(len(v))
        shares: dict[int, Vector] = {}

        def multiply(first: int) -> None:
            shares[first] = self._share(first, scaled)

        for group in blocks(len(self._parts), _STRIPS):
            self._K.each(multiply, strips := range(len(self._parts))[group])
            for first in strips:  # in a fixed order, so that the sum does not depend on the threads
                total += shares.pop(first)
        return unit * total + self._ridge * v + self._K.form.bias * v.sum()

    def block(self, rows: Rows, columns: Rows) -> Dense:
        H = self._K.block(self._rows[rows], self._rows[columns])
        shared, down, across = np.intersect1d(rows, columns, return_indices=True)
        H[down, across] += self._ridge[shared]
        return H

    def _share(self, first: int, v: Vector) -> Vector:
        """What one strip of tiles, and its mirror image, add to Kv."""
        own, others, share = self._parts[first], self._parts[first:], np.zeros(len(v))
        tiles: Any = self._kept[first] or map(self._tile(self._rows[own]), others)
        for other, tile in zip(others, tiles, strict=True):
            share[own] += tile @ v[other]
            if other != own:
                share[other] = v[own] @ tile
        return share


def suits_rough_tiles(K: KernelBlocks, rows: int) -> bool:
    """They are computed again for every few digits. So they must come quickly, or save room."""
    return K.rough_error < math.inf or np.dtype(float).itemsize * rows**2 / 2 > limits.FACE_BYTES


def submatrix(H: Dense, rows: Rows, columns: Rows) -> Dense:
    """In float64. A row at a time is several times quicker than by two indices."""
    if len(rows) <= limits.SMALL_ROWS:
        return H[np.ix_(rows, columns)].astype(float, copy=False)
    part = np.empty((len(rows), len(columns)), H.dtype)
    for out, row in zip(part, rows.tolist(), strict=True):
        H[row].take(columns, out=out, mode="clip")
    return part.astype(float, copy=False)
