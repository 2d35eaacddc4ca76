"""The optimum of a neighbouring formulation: other weights, another loss, another intercept."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.rounding import Interval
from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.search import PathSearch
from svmcheck.diagnosis.trial import Hypothesis, Trial
from svmcheck.wording import number

_INTERCEPTS = {
    "free": "a free intercept",
    "none": "no intercept",
    "penalized": "a penalised intercept",
}
_LOSSES = {"hinge": "the plain hinge", "squared_hinge": "the squared hinge"}
_SCALINGS = (10.0, 100.0, 0.1, 2.0, 5.0)  # what people choose
_SCALING_RANGE = Interval(1e-2, 1e3)

_FREE_IT = (
    "A constant feature is penalised like any other. Keep b out of the regulariser, which in the "
    "dual is Σαy = 0, or state {}."
)


def weights(bench: Bench) -> Iterator[Hypothesis]:
    stated, weight = bench.stated, bench.form.problem.sample_weight
    if (weight == 1).all():
        return
    remedy = "Make sure that the weights reach the solver: row i costs C·weightᵢ, which caps its α."
    clause = "this is the optimum with every weight equal to 1"
    yield Hypothesis(
        Diagnosis("weights_ignored", clause, remedy), stated.on(sample_weight=np.ones(len(weight)))
    )
    if not weight.all() and (weight[weight > 0] != 1).any():
        clause = "this is the optimum with every positive weight equal to 1"
        trial = stated.on(sample_weight=1.0 * (weight > 0))
        yield Hypothesis(Diagnosis("weights_ignored", clause, remedy), trial, guesses=1)
    if not bench.form.classifies:
        return
    negative, positive = (weight[bench.form.y == sign] for sign in (-1, 1))
    if not (np.ptp(negative) or np.ptp(positive)) and negative[0] != positive[0]:
        clause = "this is the optimum with the weights of the two classes exchanged"
        trial = stated.on(sample_weight=np.where(bench.form.y > 0, negative[0], positive[0]))
        remedy = "Check which label each class weight is given to."
        yield Hypothesis(Diagnosis("weights_ignored", clause, remedy), trial, guesses=1)


def presence_of_intercept(bench: Bench) -> Iterator[Hypothesis]:
    """No intercept where one is stated, or a free one where none is."""
    stated = bench.stated
    if stated.problem.intercept == "none":
        clause = "this is the optimum with a free intercept, but the stated problem has none"
        remedy = "Turn the solver's intercept off, or state intercept='free'."
        yield Hypothesis(
            Diagnosis("intercept_missing", clause, remedy), stated.on(intercept="free")
        )
        return
    without = stated.on(intercept="none")
    remedy = (
        "Turn the solver's intercept on, which in the dual adds the constraint Σαy = 0, or state "
        "intercept='none'."
    )
    clause = "this is the optimum without an intercept: b was held at 0"
    yield Hypothesis(Diagnosis("intercept_missing", clause, remedy), without)
    if stated.b:
        clause = (
            f"this is the optimum without an intercept, to which b = {number(stated.b)} was "
            "added afterwards"
        )
        diagnosis = Diagnosis("intercept_missing", clause, remedy)
        yield Hypothesis(diagnosis, replace(without, b=0.0), fitted=1, guesses=1)


def penalty_on_intercept(bench: Bench) -> Iterator[Hypothesis]:
    """A penalty on b where none is stated, or none where one is."""
    stated, problem = bench.stated, bench.form.problem
    if problem.intercept == "penalized":
        clause = "this is the optimum with a free intercept, but the stated problem penalises it"
        remedy = "Add the penalty on b to the solver's objective, or state intercept='free'."
        diagnosis = Diagnosis("intercept_penalized", clause, remedy)
        yield Hypothesis(diagnosis, stated.on(intercept="free"))
    if bench.form.bias != 1 and stated.b != 0:  # b = 0 is a missing intercept, more simply
        yield _penalised(bench, _with_scaling(stated, 1.0))


def scaling_of_intercept(bench: Bench) -> Iterator[Hypothesis]:
    """A penalty ½(b/B)² with another B. With multipliers, b = B²·Σαy gives B."""
    stated, b = bench.stated, bench.failed.f.b
    if stated.b is None or not abs(b) > bench.band:
        return
    if stated.alpha is not None:
        if b * bench.failed.imbalance > 0:
            scaling = math.sqrt(b / bench.failed.imbalance)
            named = (B for B in _SCALINGS if math.isclose(B, scaling, rel_tol=bench.exact_fit))
            yield _penalised(bench, _with_scaling(stated, next(named, scaling)))
        return
    if not bench.form.hard:
        screen = bench.price_screen(_with_scaling(stated, 1.0), fitted=1)
        low, high = screen.factors(intercept=False)
        if not low <= 1 <= high:
            return
    search = PathSearch(
        bench, lambda B: _with_scaling(stated, B), lambda model: model.f.b / b, _SCALING_RANGE
    )
    if fit := search.among(_SCALINGS):
        yield _penalised(bench, fit.trial)
    if fit := search.anywhere(1.0):
        yield _penalised(bench, fit.trial)


def loss(bench: Bench) -> Iterator[Hypothesis]:
    """The other loss: alone, with another intercept as in LinearSVC, or with a factor of ½."""
    stated, problem = bench.stated, bench.form.problem
    if bench.form.hard:
        return
    other = "hinge" if bench.form.squared else "squared_hinge"
    clause = f"this is the optimum for {_LOSSES[other]}, not {_LOSSES[problem.loss]}"

    def diagnosis(also: str = "", argument: str = "") -> Diagnosis:
        remedy = f"Train with {_LOSSES[problem.loss]}, or state loss={other!r}{argument}."
        return Diagnosis("squared_hinge", clause + also, remedy)

    yield Hypothesis(diagnosis(), stated.on(loss=other))
    for kind in sorted(_INTERCEPTS.keys() - {problem.intercept}):
        trial = stated.on(loss=other, intercept=kind, intercept_scaling=1.0)
        both = diagnosis(f", and with {_INTERCEPTS[kind]}", f" and intercept={kind!r}")
        yield Hypothesis(both, trial, guesses=1)
    if other == "squared_hinge":
        halved = diagnosis(", and with C/2 as its price", f" and C = {number(problem.C / 2)}")
        yield Hypothesis(halved, stated.on(loss=other, C=problem.C / 2), guesses=1)


def _with_scaling(trial: Trial, scaling: float) -> Trial:
    return trial.on(intercept="penalized", intercept_scaling=scaling)


def _penalised(bench: Bench, trial: Trial) -> Hypothesis:
    B, stated = trial.problem.intercept_scaling, bench.form.problem.intercept
    term, arguments = "½b²", "intercept='penalized'"
    if B != 1 or stated == "penalized":
        term, arguments = f"½(b/{number(B)})²", f"{arguments}, intercept_scaling={number(B)}"
    clause = (
        f"this is the optimum with the penalty {term} on the intercept, as a constant feature of "
        f"{number(B)} gives"
    )
    remedy = {
        "free": _FREE_IT.format(arguments),
        "none": f"The stated problem has no intercept. Drop that feature, or state {arguments}.",
        "penalized": f"Give the solver the stated intercept_scaling, or state {arguments}.",
    }[stated]
    diagnosis = Diagnosis("intercept_penalized", clause, remedy)
    return Hypothesis(diagnosis, trial, fitted=B not in (1, *_SCALINGS), guesses=B in _SCALINGS)
