"""Multipliers that are optimal for another kernel."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.diagnosis.hypotheses import DerivedKernel, Diagnosis, Hypothesis, other_than
from svmcheck.diagnosis.screens import RowScreen
from svmcheck.diagnosis.search import least
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.model.arrays import Dense, Matrix, dot_products, expanded_squares
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.wording import number

_DEGREES = range(1, 7)
_GRID = np.log(2) * np.arange(-14, 11)  # around the natural size of a parameter, by doubling
_EQUALITIES = 3  # b can meet one and the parameter another, so only a third tests anything

_FORMULAS = {
    "rbf": "exp(−gamma·‖x − v‖²)",
    "poly": "(gamma·x·v + coef0)^degree",
    "sigmoid": "tanh(gamma·x·v + coef0)",
    "conjunctions": "Π(1 + xⱼvⱼ)",
}


def other_kernel(tester: HypothesisTester) -> Iterator[Hypothesis]:
    kernel = tester.form.kernel
    if tester.stated.alpha is None or kernel.name not in _FORMULAS:
        return
    yield _hypothesis(tester, Kernel("linear"), "the linear kernel")
    if kernel.name == "rbf":
        what = f"exp(−{number(kernel.gamma)}·‖x − v‖), whose distance is not squared"
        yield _hypothesis(tester, _laplacian(kernel.gamma), what)
    if kernel.name == "conjunctions":
        return
    for gamma, name in _named_gammas(kernel.gamma, tester.form.X).items():
        yield _changed(tester, {"gamma": gamma}, f", which is {name}")
    for changes in _other_shapes(tester):
        yield _changed(tester, changes)
    yield from _searched(tester)


def _other_shapes(tester: HypothesisTester) -> Iterator[dict[str, float]]:
    kernel = tester.form.kernel
    if "coef0" not in PARAMETERS[kernel.name]:
        return
    for coef0 in sorted({0.0, 1.0, -kernel.coef0 + 0.0} - {kernel.coef0}):
        yield {"coef0": coef0}
        if kernel.gamma != 1 and coef0 >= 0:
            yield {"gamma": 1.0, "coef0": coef0}
    if kernel.name == "poly":
        yield from ({"degree": float(degree)} for degree in _DEGREES if degree != kernel.degree)


def _searched(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """Minimise the KKT violation on the screen's rows, whose distances are computed once."""
    form, kernel, coef = tester.form, tester.form.kernel, np.asarray(tester.stated.coef)
    screen, support = RowScreen(form, tester.stated, tester.rows, tester.tol), np.flatnonzero(coef)
    if screen.equalities < _EQUALITIES:
        return
    measure = _squared_distances if kernel.name == "rbf" else dot_products
    table = measure(form.X[tester.rows], form.X[support])
    size = float(np.abs(table).mean())
    if not 0 < size < math.inf:
        return

    def violation(gamma: float, coef0: float) -> float:
        """Relative to the scores, or else a kernel that flattens them would come near any α."""
        scores = _values(kernel, table, gamma, coef0) @ coef[support]
        value = float(screen.violation(scores) / np.ptp(scores))
        return value if value < math.inf else math.inf

    gamma = _minimiser(lambda value: violation(value, kernel.coef0), 1 / size)
    yield _changed(tester, {"gamma": gamma}, fitted=True)
    if kernel.name != "rbf":
        coef0 = _minimiser(lambda value: violation(kernel.gamma, value), 1.0)
        yield _changed(tester, {"coef0": coef0}, fitted=True)


def _values(kernel: Kernel, table: Dense, gamma: float, coef0: float) -> Dense:
    if kernel.name == "rbf":
        return np.exp(-gamma * table)
    argument = gamma * table + coef0
    return np.tanh(argument) if kernel.name == "sigmoid" else argument**kernel.degree


def _minimiser(violation: Callable[[float], float], natural: float) -> float:
    def at(exponent: float) -> float:
        return violation(natural * math.exp(exponent))

    best, step = float(min(_GRID, key=at)), float(_GRID[1] - _GRID[0])
    return natural * math.exp(least(at, best - step, best + step))


def _changed(
    tester: HypothesisTester, changes: dict[str, Any], name: str = "", *, fitted: bool = False
) -> Hypothesis:
    kernel = tester.form.kernel
    new = " and ".join(f"{key} = {number(value)}" for key, value in changes.items())
    old = " and ".join(number(getattr(kernel, key)) for key in changes)
    found = _hypothesis(tester, replace(kernel, **changes), new + (name or f", not {old}"))
    diagnosis = found.diagnosis._replace(slip=name or " and ".join(changes))
    return replace(found, diagnosis=diagnosis, fitted=fitted, guesses=len(changes) - fitted)


def _hypothesis(tester: HypothesisTester, kernel: Kernel, what: str) -> Hypothesis:
    remedy = (
        f"The stated kernel is {_FORMULAS[tester.form.kernel.name]}. Make the solver use that. "
        "If the model is as intended, "
        "state the kernel that it used."
    )
    diagnosis = Diagnosis("wrong_kernel_parameter", f"this is the optimum for {what}", remedy)
    diagnosis = diagnosis._replace(slip=kernel.name)
    return Hypothesis(diagnosis, tester.stated.on(kernel=kernel), guesses=1)


def _laplacian(gamma: float) -> DerivedKernel:
    """exp(−γ‖x − v‖), which is PSD."""
    return DerivedKernel(function=lambda A, B: np.exp(-gamma * np.sqrt(_squared_distances(A, B))))


def _squared_distances(A: Matrix, B: Matrix) -> Dense:
    """By one product. Dense rows are centred first, so that an offset costs no digits."""
    if isinstance(A, np.ndarray) and isinstance(B, np.ndarray):
        centre = B.mean(axis=0)
        A, B = A - centre, B - centre
    return np.maximum(expanded_squares(A, B), 0)


def _named_gammas(gamma: float, X: Matrix) -> dict[float, str]:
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
    return other_than(gamma, names)


def _variance(X: Matrix) -> float:
    if isinstance(X, np.ndarray):
        return float(X.var())
    entries = float(X.shape[0]) * X.shape[1]
    return float(X.data @ X.data / entries - (X.data.sum() / entries) ** 2)
