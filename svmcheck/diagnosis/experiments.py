"""Run the experiments, and choose among the hypotheses that they confirm."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np

from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.diagnosis import (
    formulation,
    kernels,
    least_squares,
    precision,
    preprocessing,
    price,
    repairs,
    scale,
    symptoms,
    tube,
)
from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.tolerances import GAIN
from svmcheck.diagnosis.trial import Hypothesis
from svmcheck.judge.verdict import Judgement

Experiment: TypeAlias = Callable[[Bench], Iterator[Hypothesis]]

_EXPERIMENTS: tuple[tuple[str, Experiment], ...] = (
    ("wrong_intercept", repairs.intercept),
    ("sign_flipped", repairs.signs),
    ("weights_ignored", formulation.weights),
    ("intercept_missing", formulation.presence_of_intercept),
    ("intercept_penalized", formulation.penalty_on_intercept),
    ("squared_hinge", formulation.loss),
    ("low_precision", precision.float32),
    ("unexplained", least_squares.unclamped),
    ("rescaled", scale.factor),
    ("wrong_data", preprocessing.other_rows),
    ("wrong_kernel_parameter", kernels.other_kernel),
    ("wrong_C", tube.other_epsilon),
    ("wrong_C", tube.other_nu),
    ("wrong_C", price.other_price),
    ("intercept_penalized", formulation.scaling_of_intercept),
)
"""Searches that solve come last, so that they cannot spend the others' budget."""

_TWO_SIDED = ("classification", "regression")
_KINDS: dict[Experiment, tuple[str, ...]] = {
    repairs.signs: ("classification",),
    least_squares.unclamped: ("classification",),
    scale.factor: ("classification",),
    tube.other_epsilon: ("regression",),
    tube.other_nu: ("one_class",),
    formulation.presence_of_intercept: _TWO_SIDED,
    formulation.penalty_on_intercept: _TWO_SIDED,
    formulation.scaling_of_intercept: _TWO_SIDED,
    formulation.loss: _TWO_SIDED,
    price.other_price: _TWO_SIDED,
}
"""The kinds of problem that an experiment applies to, if not all."""

_PREFERENCE = ("wrong_intercept", "sign_flipped", "weights_ignored", "wrong_C")
"""Among equals these come first. With every α at its cap, another C also looks like a factor."""

_SYMPTOMS: tuple[tuple[str, Callable[[Bench], Diagnosis | None]], ...] = (
    ("box_violated", symptoms.box),
    ("equality_violated", symptoms.equality),
    ("not_converged", symptoms.convergence),
)

_OUT_OF_RANGE = (ArithmeticError, ValueError)
"""A variant may overflow, or be singular, where the stated problem is not. That refutes it.

InputError and LinAlgError are both ValueErrors.
"""


class _Confirmed(NamedTuple):
    miss: float
    doubt: float
    diagnosis: Diagnosis


def diagnose(
    judgement: Judgement, tol: float, causes: Collection[str] | None, *, b_given: bool
) -> Diagnosis | None:
    """The cause of a failure, among those asked for, or None. None asks for all."""
    if causes is not None and not causes:
        return None
    bench = Bench(judgement, tol, b_given=b_given)
    confirmed: list[_Confirmed] = []
    kind = bench.form.problem.kind
    with np.errstate(all="ignore"):
        for cause, experiment in _EXPERIMENTS:
            if (causes is None or cause in causes) and kind in _KINDS.get(experiment, (kind,)):
                with suppress(*_OUT_OF_RANGE):
                    confirmed.extend(_confirmed(bench, experiment))
        if confirmed:
            rivals = [item for item in confirmed if item.miss <= bench.rival_miss]
            return _simplest(rivals, bench.form.spectrum)
        for cause, symptom in _SYMPTOMS:
            with suppress(*_OUT_OF_RANGE):
                if (causes is None or cause in causes) and (found := symptom(bench)):
                    return found
    return None


def _confirmed(bench: Bench, experiment: Experiment) -> Iterator[_Confirmed]:
    """Doubt is the miss that is left, times GAIN² for a fitted number and GAIN for a guess."""
    for hypothesis in experiment(bench):
        miss = None
        with suppress(*_OUT_OF_RANGE):
            miss = bench.confirm(hypothesis)
        if miss is not None:
            freedom = GAIN ** (2 * hypothesis.fitted + hypothesis.guesses)
            yield _Confirmed(miss, max(miss, bench.exact_fit) * freedom, hypothesis.diagnosis)
            if miss <= bench.close_fit:  # an experiment offers its simplest hypotheses first
                return


def _simplest(confirmed: list[_Confirmed], spectrum: Spectrum) -> Diagnosis:
    def rank(item: _Confirmed) -> tuple[float, int]:
        return item.doubt, (*_PREFERENCE, item.diagnosis.cause).index(item.diagnosis.cause)

    best, *others = (item.diagnosis for item in sorted(confirmed, key=rank))
    clause = best.clause
    if rival := next((other for other in others if other.cause != best.cause), None):
        clause += f" (another reading fits too: {rival.clause})"
    if not spectrum.psd:
        doubt = "indefinite" if spectrum.status == "indefinite" else "not proven PSD"
        clause += f", where optimal means only a KKT point, since the stated kernel is {doubt}"
    return best._replace(clause=clause)
