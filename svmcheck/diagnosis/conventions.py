"""The values that other libraries and other conventions make of C and of gamma, with names."""

import math
from collections.abc import Iterable

import numpy as np

from svmcheck.model.arrays import Matrix
from svmcheck.model.problem import Problem


def named_prices(problem: Problem) -> dict[float, str]:
    C, n, total = problem.C, len(problem.y), float(problem.sample_weight.sum())
    names = [
        (C / n, "your C divided by n"),
        (C * n, "your C times n"),
        (C / 2, "half your C"),
        (2 * C, "twice your C"),
        (1.0, "the default of most libraries"),
        (1 / C, "1/C, as if C were the λ of λ/2·‖w‖²"),
        (1 / (C * n), "1/(Cn), as if C were the λ of λ/2·‖w‖² beside the mean loss"),
        (1 / (2 * C * n), "1/(2Cn), as if C were the λ of λ‖w‖² beside the mean loss"),
        (1 / (2 * C), "1/(2C), as if C were the λ of λ‖w‖²"),
        (C / (2 * n), "your C divided by 2n"),
        (C / total, "your C divided by the total weight"),
        (C * (n / total), "your C divided by the mean weight"),
    ]
    return _others(C, names)


def named_gammas(gamma: float, X: Matrix) -> dict[float, str]:
    d, variance = X.shape[1], _variance(X)
    names = [(gamma / 2, "half your gamma"), (2 * gamma, "twice your gamma")]
    names += [(1 / d, "1/d, LIBSVM's default and scikit-learn's 'auto'"), (1.0, "no factor at all")]
    if variance > 0:
        names.append((1 / (d * variance), "scikit-learn's 'scale', 1/(d·X.var())"))
    if square := gamma * gamma:
        names += [
            (1 / (2 * square), "1/(2·gamma²), as if gamma were the width σ"),
            (1 / gamma, "1/gamma"),
            (1 / square, "1/gamma²"),
            (1 / (2 * gamma), "1/(2·gamma), as if gamma were σ²"),
            (square, "gamma²"),
        ]
    return _others(gamma, names)


def _variance(X: Matrix) -> float:
    if isinstance(X, np.ndarray):
        return float(X.var())
    entries = float(X.shape[0]) * X.shape[1]
    return float(X.data @ X.data / entries - (X.data.sum() / entries) ** 2)


def _others(stated: float, names: Iterable[tuple[float, str]]) -> dict[float, str]:
    """The usable values that are not the stated one. Where two coincide, the first is meant."""
    found: dict[float, str] = {}
    for value, name in names:
        if 0 < value < math.inf and value != stated:
            found.setdefault(value, name)
    return found
