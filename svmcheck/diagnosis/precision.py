"""The optimum of the problem as float32 holds it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.derived_kernels import in_float32
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.trial import Hypothesis, Trial
from svmcheck.judge.kkt import Multipliers
from svmcheck.limits import SPECTRUM_ROWS
from svmcheck.model.arrays import Matrix
from svmcheck.model.kernel import Kernel, kernel_matrix
from svmcheck.model.problem import symmetric
from svmcheck.tolerances import FLOAT32_ROUNDOFF

_STANDARDISE = "Standardise the features and train again: a tighter tolerance will not help."


def float32(bench: Bench) -> Iterator[Hypothesis]:
    stated, form = bench.stated, bench.form
    matrix = Diagnosis(
        "low_precision",
        "the model is optimal for the kernel matrix rounded to float32, as LIBSVM caches it",
        _STANDARDISE,
    )
    if form.kernel.name == "precomputed":
        if stated.alpha is not None:
            yield Hypothesis(matrix, stated.on(X=_rounded(form.problem.X)))
        return
    if (dual := _multipliers_alone(bench)) is not None:
        yield Hypothesis(matrix, dual.on(kernel=in_float32(form.kernel)))
    elif stated.alpha is None and (solved := _solved_in_float32(bench)) is not None:
        yield Hypothesis(matrix, solved, measured=bench.distance_to(solved))
    if not _rounding_matters(bench):
        return
    clause = "the model is optimal for the features rounded to float32"
    features, X = Diagnosis("low_precision", clause, _STANDARDISE), _rounded(form.problem.X)
    yield Hypothesis(features, stated.on(X=X))
    if dual is not None:
        both = features._replace(clause=f"{clause}, with their kernel matrix rounded too")
        yield Hypothesis(both, dual.on(X=X, kernel=in_float32(form.kernel)))


def _multipliers_alone(bench: Bench) -> Trial | None:
    """α and b, provided that a given w says nothing else."""
    rule = bench.judgement.multipliers
    if rule is None or bench.stated.alpha is None:
        return None
    contradicted = rule.stationarity is not None and rule.stationarity.status == "fail"
    return None if contradicted else replace(bench.stated, w=None)


def _solved_in_float32(bench: Bench) -> Trial | None:
    """The model that a KKT point of the rounded matrix gives, where rounding can move a score."""
    from svmcheck.solvers.floats import float_optimum

    stated, form, best = bench.stated, bench.form, bench.reference
    if best is None or len(form.y) > SPECTRUM_ROWS or form.kernel.name == "callable":
        return None
    radius = best.space.radius + best.space.centre_length
    reach = FLOAT32_ROUNDOFF * radius * best.space.reach(np.asarray(best.alpha))
    if not (reach > bench.band and bench.spend()):
        return None
    K = symmetric(_rounded(kernel_matrix(form.kernel, form.problem.X, form.problem.X)), "K")
    rounded = Form(stated.on(X=K, kernel=Kernel("precomputed")).problem)
    vars(rounded).update(spectrum=Spectrum())  # only its KKT conditions are asked about
    found = float_optimum(float_space(rounded))
    if found is None or Multipliers(found, bench.tol).verdict != "pass":
        return None
    return Trial(stated.problem, None, None, found.f.coef, found.f.b)


def _rounding_matters(bench: Bench) -> bool:
    """Without multipliers the trial costs a solve, so first see whether it moves any score."""
    stated, X = bench.stated, bench.form.X
    if stated.alpha is not None or stated.w is None:
        return stated.alpha is not None
    return bool(np.abs((_rounded(X) - X) @ stated.w).max() > bench.close_fit * bench.unit)


def _rounded(X: Matrix) -> Any:
    return X.astype(np.float32).astype(np.float64)
