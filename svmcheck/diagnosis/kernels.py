"""Multipliers that are optimal for another kernel."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.conventions import named_gammas
from svmcheck.diagnosis.derived_kernels import laplacian, squared_distances
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.row_screen import RowScreen
from svmcheck.diagnosis.search import least
from svmcheck.diagnosis.trial import Hypothesis
from svmcheck.model.arrays import Dense
from svmcheck.model.kernel import PARAMETERS, Kernel, dot_products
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


def other_kernel(bench: Bench) -> Iterator[Hypothesis]:
    kernel = bench.form.kernel
    if bench.stated.alpha is None or kernel.name not in _FORMULAS:
        return
    yield _hypothesis(bench, Kernel("linear"), "the linear kernel")
    if kernel.name == "rbf":
        what = f"exp(−{number(kernel.gamma)}·‖x − v‖), whose distance is not squared"
        yield _hypothesis(bench, laplacian(kernel.gamma), what)
    if kernel.name == "conjunctions":
        return
    for gamma, name in named_gammas(kernel.gamma, bench.form.X).items():
        yield _changed(bench, {"gamma": gamma}, f", which is {name}")
    for changes in _other_shapes(bench):
        yield _changed(bench, changes)
    yield from _searched(bench)


def _other_shapes(bench: Bench) -> Iterator[dict[str, float]]:
    kernel = bench.form.kernel
    if "coef0" not in PARAMETERS[kernel.name]:
        return
    for coef0 in sorted({0.0, 1.0, -kernel.coef0 + 0.0} - {kernel.coef0}):
        yield {"coef0": coef0}
        if kernel.gamma != 1 and coef0 >= 0:
            yield {"gamma": 1.0, "coef0": coef0}
    if kernel.name == "poly":
        yield from ({"degree": float(degree)} for degree in _DEGREES if degree != kernel.degree)


def _searched(bench: Bench) -> Iterator[Hypothesis]:
    """Minimise the KKT violation on the screen's rows, whose distances are computed once."""
    form, kernel, coef = bench.form, bench.form.kernel, np.asarray(bench.stated.coef)
    screen, support = RowScreen(form, bench.stated, bench.rows, bench.tol), np.flatnonzero(coef)
    if screen.equalities < _EQUALITIES:
        return
    measure = squared_distances if kernel.name == "rbf" else dot_products
    table = measure(form.X[bench.rows], form.X[support])
    size = float(np.abs(table).mean())
    if not 0 < size < math.inf:
        return

    def violation(gamma: float, coef0: float) -> float:
        """Relative to the scores, or else a kernel that flattens them would come near any α."""
        scores = _values(kernel, table, gamma, coef0) @ coef[support]
        value = float(screen.violation(scores) / np.ptp(scores))
        return value if value < math.inf else math.inf

    gamma = _minimiser(lambda value: violation(value, kernel.coef0), 1 / size)
    yield _changed(bench, {"gamma": gamma}, fitted=True)
    if kernel.name != "rbf":
        coef0 = _minimiser(lambda value: violation(kernel.gamma, value), 1.0)
        yield _changed(bench, {"coef0": coef0}, fitted=True)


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
    bench: Bench, changes: dict[str, Any], name: str = "", *, fitted: bool = False
) -> Hypothesis:
    kernel = bench.form.kernel
    new = " and ".join(f"{key} = {number(value)}" for key, value in changes.items())
    old = " and ".join(number(getattr(kernel, key)) for key in changes)
    found = _hypothesis(bench, replace(kernel, **changes), new + (name or f", not {old}"))
    return replace(found, fitted=fitted, guesses=len(changes) - fitted)


def _hypothesis(bench: Bench, kernel: Kernel, what: str) -> Hypothesis:
    remedy = (
        f"The stated kernel is {_FORMULAS[bench.form.kernel.name]}. Make the solver use that, or "
        "state the kernel that it used."
    )
    diagnosis = Diagnosis("wrong_kernel_parameter", f"this is the optimum for {what}", remedy)
    return Hypothesis(diagnosis, bench.stated.on(kernel=kernel), guesses=1)
