"""Run the experiments, and choose among the hypotheses that they confirm."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.diagnosis import (
    data,
    epsilon_nu,
    formulation,
    kernels,
    parameters,
    repairs,
    scalings,
    symptoms,
    targets,
)
from svmcheck.diagnosis.hypotheses import Diagnosis, Hypothesis
from svmcheck.diagnosis.outputs import of_labels
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.diagnosis.tolerances import GAIN
from svmcheck.judge.decision import Decision
from svmcheck.judge.kkt import KKT
from svmcheck.judge.rule import Terms, decide
from svmcheck.model.arrays import Rows
from svmcheck.model.problem import changed
from svmcheck.model.solution import Solution, has_coefficients, samples_of
from svmcheck.solvers import proposals

Experiment: TypeAlias = Callable[[HypothesisTester], Iterator[Hypothesis]]

_EXPERIMENTS: tuple[tuple[str, Experiment], ...] = (
    ("low_precision", data.float32),
    ("wrong_intercept", repairs.intercept),
    ("sign_flipped", repairs.signs),
    ("sign_flipped", repairs.sign_of_epsilon),
    ("weights_ignored", formulation.weights),
    ("intercept_missing", formulation.presence_of_intercept),
    ("intercept_penalized", formulation.penalty_on_intercept),
    ("squared_hinge", formulation.loss),
    ("unexplained", formulation.least_squares),
    ("rescaled", scalings.factor),
    ("wrong_data", targets.other_targets),
    ("wrong_data", data.other_rows),
    ("wrong_kernel_parameter", kernels.other_kernel),
    ("wrong_C", epsilon_nu.other_epsilon),
    ("wrong_C", epsilon_nu.other_nu),
    ("wrong_C", parameters.other_cost),
    ("wrong_C", epsilon_nu.any_epsilon),
    ("intercept_penalized", formulation.scaling_of_intercept),
)
"""Searches that solve come last, so that they cannot spend the others' budget."""

_TWO_SIDED = ("classification", "regression")
_KINDS: dict[Experiment, tuple[str, ...]] = {
    repairs.sign_of_epsilon: ("regression",),
    formulation.least_squares: ("classification",),
    targets.other_targets: ("regression",),
    epsilon_nu.other_epsilon: ("regression",),
    epsilon_nu.any_epsilon: ("regression",),
    epsilon_nu.other_nu: ("one_class",),
    formulation.presence_of_intercept: _TWO_SIDED,
    formulation.penalty_on_intercept: _TWO_SIDED,
    formulation.scaling_of_intercept: _TWO_SIDED,
    formulation.loss: _TWO_SIDED,
    parameters.other_cost: _TWO_SIDED,
}
"""The kinds of problem that an experiment applies to, if not all."""

_SLIPS = ("wrong_intercept", "sign_flipped")
"""The causes that are mended on the stated problem, with no number fitted."""

_PREFERENCE = (*_SLIPS, "weights_ignored", "wrong_C")
"""Among equals these come first. With every α at its cap, another C also looks like a factor."""

_SYMPTOMS: tuple[tuple[str, Callable[[HypothesisTester], Diagnosis | None]], ...] = (
    ("box_violated", symptoms.box),
    ("equality_violated", symptoms.equality),
    ("wrong_data", targets.nearer_targets),
    ("not_converged", symptoms.convergence),
)

_OUT_OF_RANGE = (ArithmeticError, ValueError)
"""A variant may overflow, or be singular, where the stated problem is not. That refutes it.

InputError and LinAlgError are both ValueErrors.
"""


class _Confirmed(NamedTuple):
    miss: float
    penalised_miss: float
    diagnosis: Diagnosis


@np.errstate(all="ignore")
def diagnose(
    decision: Decision,
    solution: Solution,
    causes: Collection[str] | None = None,
    rows: Rows | None = None,
) -> Diagnosis | None:
    """The cause of a failure, among those asked for, or None. None asks for all.

    `rows` are those that the problem has of the user's X, if not all.
    """
    if decision.verdict != "fail" or (causes is not None and not causes):
        return None
    if (found := _cause(decision, solution, causes, rows)) is None:
        return None
    return found if causes is None or found.cause in causes else None


def _cause(
    decision: Decision, solution: Solution, causes: Collection[str] | None, rows: Rows | None
) -> Diagnosis | None:
    form, best, labels = decision.form, decision.certificate, samples_of(solution)[1]
    if labels is not None and decision.reason in ("labels", "labels_alone"):
        right = None if best is None else best.candidate
        right = (decision.candidate or right) if decision.own_verdict == "pass" else right
        return None if right is None else of_labels(right, labels, decision.tol)
    if decision.own_verdict != "fail" or decision.candidate is None:
        return None
    if decision.forward is not None and decision.forward.misfit > decision.tol:
        return None  # no function has the model's scores, so there is none to experiment on
    if best is not None and form.homogeneous and (found := symptoms.zero_optimum(decision, best)):
        return found
    if decision.kkt is None and decision.candidate.alpha is not None:  # f alone was judged
        decision = replace(decision, kkt=KKT(decision.candidate, decision.tol))
    numbers = form.origin if rows is None else rows[form.origin]
    b_given = solution.b is not None or not has_coefficients(solution)  # scores include b
    tester = partial(HypothesisTester, numbers=numbers, b_given=b_given, nu=form.problem.nu)
    if decision.kkt is not None and decision.kkt.least_band:  # tiny scores meet it with any sign
        strict = replace(decision, kkt=KKT(decision.kkt.candidate, decision.tol))
        if found := _by_experiment(tester(strict), _SLIPS):
            return found
    if form.mass and (decision.kkt is None or decision.kkt.verdict != "fail"):
        decision = _without_nu(decision)
        if decision.verdict != "fail":
            return symptoms.other_nu(decision, form)
    if _meets_kkt(decision):  # it would meet those of every neighbouring problem too
        causes = ("not_converged",)
    return _by_experiment(tester(decision), causes)


def _meets_kkt(decision: Decision) -> bool:
    """Whether α passes, and a given w is its own, even by the measure of a flat f."""
    if (kkt := decision.kkt) is None or kkt.verdict != "pass":
        return False
    return kkt.stationarity is None or kkt.w_mismatch[0] <= decision.tol * kkt.w_mismatch[2]


def _without_nu(decision: Decision) -> Decision:
    """The decision on the C or ε form that a ν model amounts to.

    Only a right function of ν-SVC shows its C, so a wrong one is held to the optimum's.
    """
    model, tol, problem = decision.candidate, decision.tol, decision.form.problem
    assert model is not None
    optima = decision.forward and decision.forward.optima
    rho = optima.rho if optima and model.alpha is None else 1.0
    space = float_space(Form(changed(problem, nu=None, C=problem.C / rho)))
    return decide(replace(model, space=space), Terms(tol, proposals))


def _by_experiment(tester: HypothesisTester, causes: Collection[str] | None) -> Diagnosis | None:
    confirmed: list[_Confirmed] = []
    kind = tester.form.problem.kind
    for cause, experiment in _EXPERIMENTS:
        if (causes is None or cause in causes) and kind in _KINDS.get(experiment, (kind,)):
            with suppress(*_OUT_OF_RANGE):
                confirmed.extend(_confirmed(tester, experiment))
    if confirmed:
        rivals = [item for item in confirmed if item.miss <= tester.rival_miss]
        return _simplest(rivals, tester.form.spectrum)
    for cause, symptom in _SYMPTOMS:
        with suppress(*_OUT_OF_RANGE):
            if (causes is None or cause in causes) and (found := symptom(tester)):
                return found
    return None


def _confirmed(tester: HypothesisTester, experiment: Experiment) -> Iterator[_Confirmed]:
    """Each is ranked by its miss, times GAIN² for a fitted number and GAIN for a guess."""
    for hypothesis in experiment(tester):
        miss = None
        with suppress(*_OUT_OF_RANGE):
            miss = tester.confirm(hypothesis)
        if miss is not None:
            freedom = GAIN ** (2 * hypothesis.fitted + hypothesis.guesses)
            yield _Confirmed(miss, max(miss, tester.exact_fit) * freedom, hypothesis.diagnosis)
            if miss <= tester.close_fit:  # an experiment offers its simplest hypotheses first
                return


def _simplest(confirmed: list[_Confirmed], spectrum: Spectrum) -> Diagnosis:
    def rank(item: _Confirmed) -> tuple[float, int]:
        return item.penalised_miss, (*_PREFERENCE, item.diagnosis.cause).index(item.diagnosis.cause)

    best, *others = (item.diagnosis for item in sorted(confirmed, key=rank))
    clause = best.clause
    if rival := next((other for other in others if other.cause != best.cause), None):
        clause += f" (another explanation fits too: {rival.clause})"
    if not spectrum.psd:
        status = "not" if spectrum.status == "indefinite" else "not proven"
        clause += (
            ", where optimal means only that it meets the KKT conditions, since the stated kernel "
            f"is {status} positive semi-definite"
        )
    rivals = sorted({other.cause for other in others} - {best.cause})
    return best._replace(clause=clause, rivals=tuple(rivals))
