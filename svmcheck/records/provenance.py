"""What it takes to tell whether two results are of the same thing."""

import hashlib
import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

from svmcheck.model.solution import Solution, samples_of


def versions(*packages: str) -> dict[str, str]:
    """Those of svmcheck, Python, NumPy and SciPy, and of these packages."""
    found = {name: version(name) for name in ("numpy", "scipy", *packages)}
    return {"svmcheck": version("svmcheck"), "python": platform.python_version(), **found}


def data_hash(*arrays: Any) -> str:
    """SHA-256 of the shapes and the float64 values. A sparse matrix is hashed as it is stored."""
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(tuple(map(int, array.shape))).encode())
        stored = (
            [array] if isinstance(array, np.ndarray) else [array.indptr, array.indices, array.data]
        )
        for part in stored:
            digest.update(np.ascontiguousarray(part, dtype="<f8").data)
    return f"sha256:{digest.hexdigest()}"


def model_hash(solution: Solution) -> str:
    """The same of a settled solution: α, w, b, and any scores and labels with their probes."""
    parts: list[Any] = [solution.alpha, solution.w, solution.b]
    for samples in samples_of(solution):
        parts += [None, None] if samples is None else [samples.values, samples.probes]
    return data_hash(*(np.array([] if p is None else [p]) if np.ndim(p) == 0 else p for p in parts))


def joint_hash(hashes: Sequence[str | None]) -> str | None:
    """One hash of several, in their order. None if one is missing."""
    if None in hashes:
        return None
    return f"sha256:{hashlib.sha256(''.join(map(str, hashes)).encode()).hexdigest()}"
