"""Infer the C, ν and ε that a model does not record, from the model itself."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from svmcheck.adapters.reading import DEFAULT_C, DEFAULT_NU, Reading, Settings
from svmcheck.adapters.stored import StoredModel
from svmcheck.adapters.tolerances import SAME_CAP
from svmcheck.adapters.training.price_search import best_price
from svmcheck.checks.nu import implied_epsilon
from svmcheck.model.arrays import Vector
from svmcheck.model.problem import changed
from svmcheck.tolerances import DEFAULT_TOL

_STATE_IT = "That cannot show that the intended value was used: state it to check that too."


def completed(
    readings: Callable[[], Iterator[Reading]], model: StoredModel, known: Settings
) -> Iterator[Reading]:
    """The readings, with inferred values for their placeholders. One C serves them all."""
    by_alpha = model.functions[0].coefficients is not None
    if model.kind == "one_class":
        yield from readings() if known.nu is not None else map(_with_nu, readings())
    elif model.kind == "classification" and known.nu is not None:
        yield from readings()
    elif model.kind == "classification" and known.C is None and model.nu_form and by_alpha:
        yield from map(_with_nu, readings())
    else:
        C = known.C
        if C is None:
            C = (max(map(_cap, readings())) or DEFAULT_C) if by_alpha else best_price(readings)
        for reading in readings():
            if known.C is None:
                reading = _with(reading, "C", C=C)
                reading = _with_class_caps(reading) if known.class_weight is None else reading
            unknown = model.kind == "regression" and known.epsilon is None and known.nu is None
            yield _with_epsilon(reading) if unknown else reading


def _with(reading: Reading, symbol: str, **setting: float) -> Reading:
    (value,) = setting.values()
    note = (
        f"The model does not record {symbol}, so the verdict is for an inferred {symbol} = "
        f"{value:.6g}. {_STATE_IT}"
    )
    return replace(
        reading, problem=changed(reading.problem, **setting), notes=(*reading.notes, note)
    )


def _caps(reading: Reading) -> Vector:
    """The least C that each row's multiplier allows."""
    alpha, weights = np.abs(np.asarray(reading.solution.alpha)), reading.problem.sample_weight
    usable = (weights > 0) & (alpha < math.inf)
    return np.where(usable, alpha, 0) / np.where(usable, weights, 1)


def _cap(reading: Reading) -> float:
    """A bounded support vector has α = C. If there is none, every larger C gives this model too."""
    return float(_caps(reading).max())


def _with_class_caps(reading: Reading) -> Reading:
    """Several multipliers of a class that stop at the same value, below C, show a class weight."""
    problem = reading.problem
    if not problem.classes:
        return reading
    if reading.solution.alpha is None:
        return replace(reading, notes=(*reading.notes, "Class weights, if any, must be stated."))
    caps, weights, notes = _caps(reading), problem.sample_weight.copy(), []
    for sign, label in zip((-1, 1), reading.classes, strict=True):
        side = problem.y == sign
        share = float(caps[side].max()) / problem.C
        stopped = np.count_nonzero(caps[side] >= share * problem.C * (1 - SAME_CAP))
        if stopped > 1 and 0 < share < 1 - DEFAULT_TOL:
            weights[side] *= share
            notes.append(f"The multipliers of class {label!r} imply a class weight of {share:.6g}.")
    weighted = changed(problem, sample_weight=weights) if notes else problem
    return replace(reading, problem=weighted, notes=(*reading.notes, *notes))


def _with_nu(reading: Reading) -> Reading:
    problem, alpha = reading.problem, np.asarray(reading.solution.alpha)
    whole = float(problem.sample_weight.sum()) * (_cap(reading) if problem.classes else 1.0)
    nu = float(np.abs(alpha).sum()) / whole if whole else math.nan
    return _with(reading, "ν", nu=min(nu, 1 - SAME_CAP) if nu > 0 else DEFAULT_NU)


def _with_epsilon(reading: Reading) -> Reading:
    with np.errstate(all="ignore"):
        return _with(reading, "ε", epsilon=implied_epsilon(reading.problem, reading.solution))
