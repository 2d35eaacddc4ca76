"""Infer the C, ν and ε that a model does not record, from the model itself."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from svmcheck.bounds.nu import implied_epsilon
from svmcheck.model.arrays import Vector
from svmcheck.model.problem import changed
from svmcheck.readers.reading import DEFAULT_C, DEFAULT_NU, Reading, Settings, Unknowns
from svmcheck.readers.tolerances import SAME_CAP
from svmcheck.readers.training.cost_search import best_cost
from svmcheck.readers.training.deployed import Deployed

_STATE_IT = "State the value that you trained with, to check that too."


def completion(
    readings: Callable[[], Iterator[Reading]], deployed: Deployed, known: Settings
) -> Callable[[Reading], Reading]:
    """What gives a reading inferred values for its placeholders. One C serves them all."""
    model = deployed.model
    by_alpha, classifies = model.functions[0].coefficients is not None, bool(model.labels)
    # LIBSVM's ν-SVC takes no class weights, and it infers a C of its own for each pair.
    nu_form = classifies and (known.nu is not None or (known.C is None and model.nu_form))
    unknowns = Unknowns(
        C=known.C is None and not nu_form,
        epsilon=model.kind == "regression" and known.epsilon is None and known.nu is None,
        class_weights=classifies and known.class_weight is None and not (nu_form or model.nu_form),
        sample_weights=model.takes_sample_weights and known.sample_weight is None,
        free_intercept=model.free_intercept,
        standardised=model.kind == "regression" and model.coded and model.target_scaling is None,
        scaled_features=model.scaling is not None,
    )
    caps = _class_caps(deployed) if by_alpha and (unknowns.C or unknowns.class_weights) else {}
    if unknowns.C and model.nu_form is None and by_alpha and len(model.functions) > 1:
        unknowns = replace(unknowns, nu=min(map(_nu, readings())))
    if unknowns.C:
        C = (max(caps.values()).value or DEFAULT_C) if by_alpha else best_cost(readings())
    stops = [cap.value for cap in caps.values() if cap.rows > 1]
    unequal = bool(stops) and min(stops) < max(stops) * (1 - SAME_CAP)
    # Several multipliers at one bound show C, however early the solver stopped.
    unseen = unknowns.C and not (caps and max(caps.values()).rows > 1)
    unknowns = replace(unknowns, estimated=("C",) * unseen + ("ε",) * unknowns.epsilon)

    def complete(reading: Reading) -> Reading:
        own = tuple(caps[label].value for label in reading.classes if caps)
        reading = replace(reading, unknowns=replace(unknowns, class_caps=own, unequal_caps=unequal))
        if known.nu is None and (nu_form or model.kind == "one_class"):
            reading = with_setting(reading, "ν", nu=_nu(reading))
        if unknowns.C:
            reading = with_setting(reading, "C", C=C)
        return with_epsilon(reading) if unknowns.epsilon else reading

    return complete


def with_setting(reading: Reading, symbol: str, **setting: float) -> Reading:
    (value,) = setting.values()
    note = (
        f"The model does not record {symbol}, so the verdict is for an inferred {symbol} = "
        f"{value:.6g}. {_STATE_IT}"
    )
    return replace(
        reading, problem=changed(reading.problem, **setting), notes=(*reading.notes, note)
    )


class _Cap(NamedTuple):
    """The largest α/weight in a class, and the most rows that have it in one function."""

    value: float
    rows: int


def _caps(alpha: Vector, weights: Vector) -> Vector:
    """The least C that each row's multiplier allows."""
    alpha = np.abs(alpha)
    usable = (weights > 0) & (alpha < math.inf)
    return np.where(usable, alpha, 0) / np.where(usable, weights, 1)


def _class_caps(deployed: Deployed) -> dict[Any, _Cap]:
    """A bounded support vector has α = C. If there is none, every larger C gives this model too."""
    training, (function, rows, c) = deployed.placement.training, deployed.terms
    caps, found = _caps(c, training.weights[rows]), {}
    classes = training.class_of_row[rows]
    for k, label in enumerate(training.classes or (None,)):
        own, used_in = caps[classes == k], function[classes == k]
        top = float(own.max(initial=0.0))
        at_top = np.bincount(used_in, own > top * (1 - SAME_CAP))
        found[label] = _Cap(top, int(at_top[used_in[own == top]].max(initial=0)))
    return found


def _nu(reading: Reading) -> float:
    """The largest ν that the multipliers allow. It is the true one if any α is at its bound."""
    problem, alpha = reading.problem, np.asarray(reading.solution.alpha)
    weights = problem.sample_weight
    whole = float(weights.sum() * (_caps(alpha, weights).max() if problem.classes else 1))
    nu = float(np.abs(alpha).sum()) / whole if whole else math.nan
    return min(nu, 1 - SAME_CAP) if nu > 0 else DEFAULT_NU


def with_epsilon(reading: Reading) -> Reading:
    with np.errstate(all="ignore"):
        return with_setting(
            reading, "ε", epsilon=implied_epsilon(reading.problem, reading.solution)
        )
