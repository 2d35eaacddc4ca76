"""The optimum for other rows: rescaled features, or another numbering."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.tolerances import BEYOND_ROUNDING, SMALL_WORK
from svmcheck.diagnosis.trial import Hypothesis
from svmcheck.model.arrays import Matrix, Vector, dense, squared_lengths
from svmcheck.wording import count

_REMEDY = (
    "Give the rows exactly as the solver saw them, or turn its scaling off. Scaling changes the "
    "problem, because it changes ‖w‖."
)


class _Scaler(NamedTuple):
    """z = (x − shift)/unit."""

    name: str
    shift: Vector
    unit: Vector


def other_rows(bench: Bench) -> Iterator[Hypothesis]:
    yield from _renumbered(bench)
    stated, X = bench.stated, bench.form.problem.X
    if bench.form.kernel.name == "precomputed" or stated.expansion is not None:
        return
    if not isinstance(X, np.ndarray) and 2 * X.nnz >= X.shape[0] * X.shape[1]:
        X = dense(X)  # it is no larger, and a solver may well have shifted it
    for name, shift, unit in _scalers(X):
        trial = stated.on(X=_scaled(X, shift, unit))
        clause = f"this is the optimum for the features {name}"
        yield Hypothesis(Diagnosis("wrong_data", clause, _REMEDY), trial, guesses=1)
        if stated.w is not None:
            b = None if stated.b is None else stated.b + float(stated.w @ shift)
            diagnosis = Diagnosis("wrong_data", f"{clause}, converted back to your units", _REMEDY)
            yield Hypothesis(diagnosis, replace(trial, w=stated.w * unit, b=b), guesses=1)
    lengths = _or_one(np.sqrt(squared_lengths(X)))
    clause = "this is the optimum for the rows scaled to unit length"
    unit_rows = X / lengths[:, None] if isinstance(X, np.ndarray) else _diagonal(1 / lengths) @ X
    yield Hypothesis(Diagnosis("wrong_data", clause, _REMEDY), stated.on(X=unit_rows), guesses=1)


def _renumbered(bench: Bench) -> Iterator[Hypothesis]:
    alpha, active = bench.stated.alpha, bench.form.active
    kept = int(active.sum())
    if alpha is None or bench.form.mirrored or active.all() or alpha[kept:].any():
        return
    placed = np.zeros(len(alpha))
    placed[active] = alpha[:kept]
    dropped = count(len(alpha) - kept, "row")
    diagnosis = Diagnosis(
        "wrong_data",
        f"the multipliers are optimal, but numbered after dropping {dropped} of weight 0",
        "Map the solver's indices back through numpy.flatnonzero(sample_weight).",
    )
    yield Hypothesis(diagnosis, replace(bench.stated, alpha=placed))


def _scalers(X: Matrix) -> Iterator[_Scaler]:
    """Those that change the data. Sparse data is not shifted, which would fill it."""
    n, d = X.shape
    if not isinstance(X, np.ndarray) and d > max(X.nnz, SMALL_WORK // n):
        return  # a vector of column statistics would outweigh the data
    rows: Any = X
    mean, low, high = (np.ravel(dense(v)) for v in (rows.mean(0), rows.min(0), rows.max(0)))
    if isinstance(X, np.ndarray):
        deviation = X.std(axis=0)
    else:
        deviation = np.sqrt(np.maximum(np.ravel(rows.multiply(X).mean(0)) - mean**2, 0))
    deviation, zero = np.where(high > low, deviation, 0.0), np.zeros(d)
    sample = deviation * np.sqrt(n / (n - 1))
    scalers = [
        _Scaler("standardised", mean, deviation),
        _Scaler("divided by their standard deviations", zero, deviation),
        _Scaler("standardised, with n − 1 in the variance", mean, sample),
        _Scaler("divided by their standard deviations, with n − 1 in the variance", zero, sample),
        _Scaler("scaled to [0, 1]", low, high - low),
        _Scaler("scaled to [−1, 1]", (low + high) / 2, (high - low) / 2),
        _Scaler("divided by their largest absolute values", zero, np.maximum(high, -low)),
        _Scaler("centred", mean, np.ones(d)),
    ]
    for name, shift, unit in scalers:
        unit = _or_one(unit)
        changes = max(np.abs(shift / unit).max(), np.abs(unit - 1).max()) > BEYOND_ROUNDING
        if changes and (isinstance(X, np.ndarray) or not shift.any()):
            yield _Scaler(name, shift, unit)


def _scaled(X: Matrix, shift: Vector, unit: Vector) -> Any:
    return (X - shift) / unit if isinstance(X, np.ndarray) else X @ _diagonal(1 / unit)


def _diagonal(values: Vector) -> Any:
    return sparse.diags_array(values, format="csr")


def _or_one(units: Vector) -> Vector:
    return np.where(units > 0, units, 1.0)
