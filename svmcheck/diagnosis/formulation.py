"""The optimum of a neighbouring formulation: other weights, another loss, another intercept."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval
from svmcheck.arithmetic.tiles import blocks
from svmcheck.diagnosis.hypotheses import Diagnosis, Hypothesis, Variant
from svmcheck.diagnosis.search import PathSearch
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.limits import FEATURE_COLUMNS
from svmcheck.model.arrays import Vector, dense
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
    "dual is Σαy = 0. If the model is as intended, state {}."
)

_BLOCK_ROWS = 4096


def weights(tester: HypothesisTester) -> Iterator[Hypothesis]:
    stated, weight = tester.stated, tester.form.problem.sample_weight
    if (weight == 1).all():
        return
    remedy = "Make sure that the weights reach the solver: row i costs C·weightᵢ, which caps its α."
    clause = "this is the optimum with every weight equal to 1"
    yield Hypothesis(
        Diagnosis("weights_ignored", clause, remedy), stated.on(sample_weight=np.ones(len(weight)))
    )
    if not weight.all() and (weight[weight > 0] != 1).any():
        clause = "this is the optimum with every positive weight equal to 1"
        variant = stated.on(sample_weight=1.0 * (weight > 0))
        yield Hypothesis(Diagnosis("weights_ignored", clause, remedy), variant, guesses=1)
    if not tester.form.classifies:
        return
    negative, positive = (weight[tester.form.y == sign] for sign in (-1, 1))
    if not (np.ptp(negative) or np.ptp(positive)) and negative[0] != positive[0]:
        clause = "this is the optimum with the weights of the two classes exchanged"
        variant = stated.on(sample_weight=np.where(tester.form.y > 0, negative[0], positive[0]))
        remedy = "Check which label each class weight is given to."
        yield Hypothesis(Diagnosis("weights_ignored", clause, remedy), variant, guesses=1)


def presence_of_intercept(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """No intercept where one is stated, or a free one where none is."""
    stated = tester.stated
    if stated.problem.intercept == "none":
        clause = "this is the optimum with a free intercept, but the stated problem has none"
        remedy = (
            "Turn the solver's intercept off. If the model is as intended, state intercept='free'."
        )
        yield Hypothesis(
            Diagnosis("intercept_missing", clause, remedy), stated.on(intercept="free")
        )
        return
    without = stated.on(intercept="none")
    remedy = (
        "Turn the solver's intercept on, which in the dual adds the constraint Σαy = 0. "
        "If the model is as intended, state "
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


def penalty_on_intercept(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """A penalty on b where none is stated, or none where one is."""
    stated, problem = tester.stated, tester.form.problem
    if problem.intercept == "penalized":
        clause = "this is the optimum with a free intercept, but the stated problem penalises it"
        remedy = (
            "Add the penalty on b to the solver's objective. "
            "If the model is as intended, state intercept='free'."
        )
        diagnosis = Diagnosis("intercept_penalized", clause, remedy)
        yield Hypothesis(diagnosis, stated.on(intercept="free"))
    if tester.form.bias != 1 and stated.b != 0:  # b = 0 is read as no intercept
        yield _penalised(tester, _with_scaling(stated, 1.0))


def scaling_of_intercept(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """A penalty ½(b/B)² with another B. With multipliers, b = B²·Σαy gives B."""
    stated, b = tester.stated, tester.failed.f.b
    if stated.b is None or tester.nu or not abs(b) > tester.band:
        return
    if stated.alpha is not None:
        if b * tester.failed.imbalance > 0:
            scaling = math.sqrt(b / tester.failed.imbalance)
            named = (B for B in _SCALINGS if math.isclose(B, scaling, rel_tol=tester.exact_fit))
            yield _penalised(tester, _with_scaling(stated, next(named, scaling)))
        return
    if not tester.form.hard:
        screen = tester.cost_screen(_with_scaling(stated, 1.0), fitted=1)
        low, high = screen.factors(intercept=False)
        if not low <= 1 <= high:
            return
    search = PathSearch(
        tester, lambda B: _with_scaling(stated, B), lambda model: model.f.b / b, _SCALING_RANGE
    )
    if fit := search.among(_SCALINGS):
        yield _penalised(tester, fit.variant)
    if fit := search.anywhere(1.0):
        yield _penalised(tester, fit.variant)


def loss(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """The other loss: alone, with another intercept as in LinearSVC, or with a factor of ½."""
    stated, problem = tester.stated, tester.form.problem
    if tester.form.hard:
        return
    other = "hinge" if tester.form.squared else "squared_hinge"
    clause = f"this is the optimum for {_LOSSES[other]}, not {_LOSSES[problem.loss]}"

    def diagnosis(also: str = "", argument: str = "") -> Diagnosis:
        remedy = (
            f"Train with {_LOSSES[problem.loss]}. "
            f"If the model is as intended, state loss={other!r}{argument}."
        )
        return Diagnosis("squared_hinge", clause + also, remedy)

    yield Hypothesis(diagnosis(), stated.on(loss=other))
    for kind in sorted(_INTERCEPTS.keys() - {problem.intercept}):
        variant = stated.on(loss=other, intercept=kind, intercept_scaling=1.0)
        both = diagnosis(f", and with {_INTERCEPTS[kind]}", f" and intercept={kind!r}")
        yield Hypothesis(both, variant, guesses=1)
    if other == "squared_hinge":
        halved = diagnosis(", and with C/2 as its cost", f" and C = {number(problem.C / 2)}")
        yield Hypothesis(halved, stated.on(loss=other, C=problem.C / 2), guesses=1)


def _with_scaling(variant: Variant, scaling: float) -> Variant:
    return variant.on(intercept="penalized", intercept_scaling=scaling)


def _penalised(tester: HypothesisTester, variant: Variant) -> Hypothesis:
    B, stated = variant.problem.intercept_scaling, tester.form.problem.intercept
    term, arguments = "½b²", "intercept='penalized'"
    if B != 1 or stated == "penalized":
        term, arguments = f"½(b/{number(B)})²", f"{arguments}, intercept_scaling={number(B)}"
    clause = (
        f"this is the optimum with the penalty {term} on the intercept, as a constant feature of "
        f"{number(B)} gives"
    )
    remedy = {
        "free": _FREE_IT.format(arguments),
        "none": (
            "The stated problem has no intercept. Drop that feature. "
            f"If the model is as intended, state {arguments}."
        ),
        "penalized": (
            "Give the solver the stated intercept_scaling. "
            f"If the model is as intended, state {arguments}."
        ),
    }[stated]
    diagnosis = Diagnosis("intercept_penalized", clause, remedy)
    return Hypothesis(diagnosis, variant, fitted=B not in (1, *_SCALINGS), guesses=B in _SCALINGS)


def least_squares(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """The squared hinge without its clamp at zero, which is ridge regression on the labels.

    It is no SVM, so no cause names it. But it can lie close to the optimum for a small C.
    """
    stated, form = tester.stated, tester.form
    if stated.alpha is not None or stated.w is None or form.hard:
        return
    if not len(stated.w) <= min(len(form.y), FEATURE_COLUMNS) or tester.reference is None:
        return
    w, b = _ridge(form)
    diagnosis = Diagnosis(
        "unexplained",
        "this is the least-squares fit to the labels: its loss is (1 − y·f)² on every row",
        "Clamp the loss at zero, as max(0, 1 − y·f), so that rows beyond the margin cost nothing.",
    )
    fit = replace(stated, w=w, b=b)
    yield Hypothesis(diagnosis, fit, measured=tester.distance_to(fit))


def _ridge(form: Form) -> tuple[Vector, float]:
    """The minimiser of ½‖w‖² + Σ Cᵢ(yᵢ − f(xᵢ))², with the stated kind of intercept."""
    n, d = form.X.shape
    normal, moment = np.eye(d + 1), np.zeros(d + 1)
    normal[d, d] = 0.0 if form.free else 1 / (form.bias or 1.0)
    for rows in blocks(n, _BLOCK_ROWS):
        Z: Any = dense(form.X[rows])
        Z = np.column_stack([Z, np.full(len(Z), float(form.problem.intercept != "none"))])
        weighted = 2 * form.cost[rows] * Z.T
        normal += weighted @ Z
        moment += weighted @ form.y[rows]
    solution: Any = np.linalg.solve(normal, moment)
    return solution[:d], float(solution[d])
