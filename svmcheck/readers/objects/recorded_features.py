"""The features of training that a fitted step still determines, so that no seed is needed."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, as_matrix
from svmcheck.model.matching import rows_differ
from svmcheck.readers.tolerances import NAMED_ROW


def half_the_digits(dtype: Any) -> float:
    """How closely features are recovered, relative to the size of their column: 3.5e-4 in float32.

    A decomposition magnifies its rounding by σ₁/σₖ and by the length of its sums. On MNIST that is
    a few hundred times in all, and this allows three thousand. A pass forgives 30 times as much.
    """
    return float(np.sqrt(np.finfo(dtype).eps))


def recorded_features(step: Any, X: Any) -> Dense | None:
    """What its fit_transform gave, or None unless X is confirmed as the rows that it was given."""
    method = inspect.unwrap(type(step).fit_transform)
    recover = _RECOVERIES.get(method.__qualname__.partition(".")[0])
    return recover(step, X) if recover and method.__module__.startswith("sklearn.") else None


def _of_pca(pca: Any, X: Any) -> Dense | None:
    """The randomised SVD of the centred rows A projects them on a random part of their range.

    So AᵀU = V·S holds exactly, where A·V = U·S holds only nearly. As U lies in the range of A, it
    is that system's solution of least norm. That its columns are orthonormal was not used to find
    it, and confirms it. With fewer rows than columns the two equations change places.
    """
    if pca._fit_svd_solver != "randomized":
        return None
    dtype = pca.components_.dtype
    A = (np.asarray(X, dtype=dtype) - pca.mean_).astype(float)
    V, S = pca.components_.T.astype(float), pca.singular_values_.astype(float)
    U = A @ (V / S if A.shape[0] < A.shape[1] else _least_norm(A, V, S, dtype))
    if not np.abs(U.T @ U - np.eye(len(S))).max() <= half_the_digits(dtype):
        return None
    return np.asarray(U * (np.sqrt(len(A) - 1) if pca.whiten else S), dtype=dtype)


def _least_norm(A: Dense, V: Dense, S: Dense, dtype: Any) -> Dense:
    """Z with AᵀA·Z = V·S, in the basis of A's own singular vectors.

    Dividing by a small σ² would magnify the rounding of V. But the power iterations leave next to
    nothing of U there, so entries that are only rounding are treated as `transform` treats them.
    """
    _, sigma, basis = np.linalg.svd(np.linalg.qr(A, mode="r"))
    parts, sigma = basis @ V, sigma[:, None]
    seen = np.abs(parts) > np.finfo(dtype).eps * S[0] / S
    seen &= sigma > half_the_digits(dtype) * S[-1]
    return np.asarray(basis.T @ (parts * S / np.where(seen, sigma, S) ** 2))


def _of_kernel_pca(step: Any, X: Any) -> Dense | None:
    features = step.eigenvectors_ * np.sqrt(step.eigenvalues_)
    return features if _are_kept(X, step.X_fit_) else None


def _of_embedding(step: Any, X: Any) -> Dense | None:
    return step.embedding_ if _are_kept(X, step.nbrs_._fit_X) else None


def _are_kept(X: Any, kept: Any) -> bool:
    X, kept = as_matrix(X, "X"), as_matrix(kept, "X")
    return X.shape == kept.shape and not rows_differ(X, kept, NAMED_ROW).any()


_RECOVERIES: dict[str, Callable[[Any, Any], Dense | None]] = {
    "PCA": _of_pca,
    "KernelPCA": _of_kernel_pca,
    "Isomap": _of_embedding,
    "LocallyLinearEmbedding": _of_embedding,
}
