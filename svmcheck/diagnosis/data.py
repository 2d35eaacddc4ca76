"""The optimum for other data: rescaled, renumbered, or rounded to float32."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.diagnosis.hypotheses import DerivedKernel, Diagnosis, Hypothesis, Variant
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.diagnosis.tolerances import BEYOND_ROUNDING, SMALL_WORK
from svmcheck.judge.kkt import KKT
from svmcheck.limits import SPECTRUM_ROWS
from svmcheck.model.arrays import Matrix, Vector, dense, squared_lengths
from svmcheck.model.kernel import Kernel, kernel_matrix
from svmcheck.model.problem import symmetric
from svmcheck.tolerances import FLOAT32_ROUNDOFF
from svmcheck.wording import count

_REMEDY = (
    "Give the rows exactly as the solver saw them, or turn its scaling off. Scaling changes the "
    "problem, because it changes ‖w‖."
)

STANDARDISE = "Standardise the features and train again: a tighter tolerance will not help."


class _Scaler(NamedTuple):
    """z = (x − shift)/unit."""

    name: str
    shift: Vector
    unit: Vector


def other_rows(tester: HypothesisTester) -> Iterator[Hypothesis]:
    yield from _renumbered(tester)
    stated, X = tester.stated, tester.form.problem.X
    if tester.form.kernel.name == "precomputed" or stated.expansion is not None:
        return
    if not isinstance(X, np.ndarray) and 2 * X.nnz >= X.shape[0] * X.shape[1]:
        X = dense(X)  # it is no larger, and a solver may well have shifted it
    for name, shift, unit in scalers_of(X):
        variant = stated.on(X=_scaled(X, shift, unit))
        clause = f"this is the optimum for the features {name}"
        yield Hypothesis(Diagnosis("wrong_data", clause, _REMEDY), variant, guesses=1)
        if stated.w is not None:
            b = None if stated.b is None else stated.b + float(stated.w @ shift)
            diagnosis = Diagnosis("wrong_data", f"{clause}, converted back to your units", _REMEDY)
            yield Hypothesis(diagnosis, replace(variant, w=stated.w * unit, b=b), guesses=1)
    lengths = _or_one(np.sqrt(squared_lengths(X)))
    clause = "this is the optimum for the rows scaled to unit length"
    unit_rows = X / lengths[:, None] if isinstance(X, np.ndarray) else _diagonal(1 / lengths) @ X
    yield Hypothesis(Diagnosis("wrong_data", clause, _REMEDY), stated.on(X=unit_rows), guesses=1)


def _renumbered(tester: HypothesisTester) -> Iterator[Hypothesis]:
    alpha, active = tester.stated.alpha, tester.form.active
    kept = int(active.sum())
    if alpha is None or tester.form.mirrored or active.all() or alpha[kept:].any():
        return
    placed = np.zeros(len(alpha))
    placed[active] = alpha[:kept]
    dropped = count(len(alpha) - kept, "row")
    diagnosis = Diagnosis(
        "wrong_data",
        f"the multipliers are optimal, but numbered after dropping {dropped} of weight 0",
        "Map the solver's indices back through numpy.flatnonzero(sample_weight).",
    )
    yield Hypothesis(diagnosis, replace(tester.stated, alpha=placed))


def scalers_of(X: Matrix) -> Iterator[_Scaler]:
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


def float32(tester: HypothesisTester) -> Iterator[Hypothesis]:
    stated, form = tester.stated, tester.form
    matrix = Diagnosis(
        "low_precision",
        "the solver's precision is too low for these features: the model is optimal for the "
        "kernel matrix rounded to float32, which is how LIBSVM stores it",
        STANDARDISE,
    )
    if form.kernel.name == "precomputed":
        if stated.alpha is not None:
            yield Hypothesis(matrix, stated.on(X=_rounded(form.problem.X)))
        return
    if (dual := _multipliers_alone(tester)) is not None:
        yield Hypothesis(matrix, dual.on(kernel=_in_float32(form.kernel)))
    elif stated.alpha is None and (solved := _solved_in_float32(tester)) is not None:
        yield Hypothesis(matrix, solved, measured=tester.distance_to(solved))
    if not _rounding_matters(tester):
        return
    clause = "the model is optimal for the features rounded to float32"
    features, X = Diagnosis("low_precision", clause, STANDARDISE), _rounded(form.problem.X)
    yield Hypothesis(features, stated.on(X=X))
    if dual is not None:
        both = features._replace(clause=f"{clause}, with their kernel matrix rounded too")
        yield Hypothesis(both, dual.on(X=X, kernel=_in_float32(form.kernel)))


def _multipliers_alone(tester: HypothesisTester) -> Variant | None:
    """α and b, provided that a given w says nothing else."""
    rule = tester.decision.kkt
    if rule is None or tester.stated.alpha is None:
        return None
    contradicted = rule.stationarity is not None and rule.stationarity.status == "fail"
    return None if contradicted else replace(tester.stated, w=None)


def _solved_in_float32(tester: HypothesisTester) -> Variant | None:
    """The model that a KKT point of the rounded matrix gives, where rounding can move a score."""
    from svmcheck.solvers.router import float_optimum

    stated, form, best = tester.stated, tester.form, tester.reference
    if best is None or len(form.y) > SPECTRUM_ROWS or form.kernel.name == "callable":
        return None
    radius = best.space.radius + best.space.centre_length
    reach = FLOAT32_ROUNDOFF * radius * best.space.reach(np.asarray(best.alpha))
    if not (reach > tester.band and tester.spend()):
        return None
    K = symmetric(_rounded(kernel_matrix(form.kernel, form.problem.X, form.problem.X)), "K")
    rounded = Form(stated.on(X=K, kernel=Kernel("precomputed")).problem)
    vars(rounded).update(spectrum=Spectrum())  # only its KKT conditions are asked about
    found = float_optimum(float_space(rounded))
    if found is None or KKT(found, tester.tol).verdict != "pass":
        return None
    return Variant(stated.problem, None, None, found.f.coef, found.f.b)


def _rounding_matters(tester: HypothesisTester) -> bool:
    """Without multipliers the variant costs a solve, so first see whether it moves any score."""
    stated, X = tester.stated, tester.form.X
    if stated.alpha is not None or stated.w is None:
        return stated.alpha is not None
    return bool(np.abs((_rounded(X) - X) @ stated.w).max() > tester.close_fit * tester.unit)


def _rounded(X: Matrix) -> Any:
    return X.astype(np.float32).astype(np.float64)


def _in_float32(kernel: Kernel) -> DerivedKernel:
    """Each value rounded once, as in LIBSVM's cache. Only KKT conditions are asked of it."""

    def rounded(A: Any, B: Any) -> Any:
        return kernel_matrix(kernel, A, B).astype(np.float32)

    return DerivedKernel(function=rounded)
