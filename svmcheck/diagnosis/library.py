"""What a library's record of its own run adds to the experiments, and what its solver must reach.

As a rule an experiment that was confirmed stands. The record decides between the causes that
only describe the model: it is evidence for `not_converged`, or evidence against it.
"""

import math
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.optima import optimal_margins
from svmcheck.diagnosis.data import STANDARDISE
from svmcheck.diagnosis.float32 import largest_cost, least_nu, rounding_at_optimum, rounding_of
from svmcheck.diagnosis.hypotheses import Diagnosis
from svmcheck.diagnosis.misses import active_scores, score_miss
from svmcheck.diagnosis.symptoms import CARRY_ON
from svmcheck.diagnosis.tolerances import GAIN, STOP_AHEAD, UNLIKE
from svmcheck.judge.decision import Decision
from svmcheck.model.arrays import squared_lengths
from svmcheck.model.solution import Solution
from svmcheck.readers.objects.estimator import Estimator
from svmcheck.readers.solver_log import Demand, SolverLog
from svmcheck.wording import count, number

_DESCRIPTIONS = ("not_converged", "unexplained")
_SETTLED = ("low_precision", "zero_optimum", "weights_ignored")
_OF_THE_PROBLEM = ("wrong_data", "weights_ignored")
_OTHER_DATA = (
    "Pass the X, y and sample_weight that fit was given, without any rows that were held out."
)


@np.errstate(all="ignore")
def by_log(decision: Decision, found: Diagnosis | None, log: SolverLog | None) -> Diagnosis | None:
    model, cause = decision.candidate, "unexplained" if found is None else found.cause
    if log is None or model is None or decision.verdict != "fail" or cause in _SETTLED:
        return found
    if log.defect is not None:
        return Diagnosis(*log.defect, "Use another library.")
    described = cause in _DESCRIPTIONS or _has_negative_margin(model)
    if log.solver == "smo" and (moved := _beyond_float32(decision, model, described=described)):
        return _rounded(moved, log)
    if log.stopped is None or _is_inconsistent(decision, model):
        return found
    if log.solver == "smo":
        return _of_smo(decision, model, log, None if described else found)
    return _of_linear_solver(decision, model, log, None if described else found)


def _of_smo(
    decision: Decision, model: Candidate, log: SolverLog, confirmed: Diagnosis | None
) -> Diagnosis:
    """It ends only when no KKT condition is missed by more than tol, on its own data."""
    if log.unfinished:
        return confirmed or _stopped_short(log)
    violation = 0.0 if decision.kkt is None else decision.kkt.slackness.value
    promise = (log.tol or 0.0) * _rescaling(decision)
    if not violation > GAIN * promise:
        return confirmed if confirmed and promise < _allowed(decision) else _stopped_short(log)
    if confirmed is not None:
        return confirmed
    if GAIN**2 * (moved := rounding_of(model, decision.tol)) >= violation:  # on a few rows only
        return _rounded(moved, log)
    off = number(violation, 2)
    fact = f"it met its tolerance of {log.tol:g}, but on this data a score is off by {off}"
    return _other_data(f"the solver reports that {fact}")


def _of_linear_solver(
    decision: Decision, model: Candidate, log: SolverLog, confirmed: Diagnosis | None
) -> Diagnosis:
    """Its tolerance promises little, so its settings are tried on these very rows.

    SGD has counted its own rows, and is run again only to see whether it passed by chance.
    """
    best = decision.certificate
    if best is None or (confirmed is None and log.solver == "sgd"):
        return confirmed or _stopped_short(log)
    miss = score_miss(model, best.candidate)
    refits = _refits(model, log.twin)
    loose = next((f for f in refits if not GAIN * score_miss(f, best.candidate) < miss), None)
    if loose is None:
        return confirmed or _other_data(
            "training again on this data, with the same settings, gives a far better model"
        )
    by_chance = miss < UNLIKE or GAIN * score_miss(model, loose) < miss
    return _stopped_short(log) if confirmed is None or by_chance else confirmed


def _refits(model: Candidate, twin: Any) -> Iterator[Candidate]:
    """With two seeds, its own first, so that one lucky order of the rows shows nothing."""
    from sklearn.base import clone

    problem = model.form.problem
    own_seed = twin.random_state if isinstance(twin.random_state, int) else 0
    unweighted = {"class_weight": None} if problem.classes else {}  # the rows' weights hold those
    for seed in (own_seed, own_seed ^ 1):
        refit = clone(twin).set_params(verbose=0, random_state=seed, **unweighted)
        with warnings.catch_warnings(action="ignore"):  # about convergence
            refit.fit(problem.X, problem.y, sample_weight=problem.sample_weight.copy())
        solution = Solution(w=refit.coef_.ravel(), b=Estimator(refit).intercepts)
        yield candidate_of(model.space, solution)


def _has_negative_margin(model: Candidate) -> bool:
    """LIBSVM divides a ν-SVC by its margin, and short of the optimum that can be below 0."""
    nu_svc = bool(model.form.mass and model.form.classifies)
    return nu_svc and model.alpha is not None and not (model.alpha > 0).any()


def _is_inconsistent(decision: Decision, model: Candidate) -> bool:
    """Whether it has a fault that no iterate of a sound solver has. Those of ν-SVR may hold less
    than ν demands, since a row's two multipliers cancel."""
    if (kkt := decision.kkt) is None or _has_negative_margin(model):
        return False
    parts = kkt.dual, kkt.stationarity, kkt.nu if model.form.classifies else None
    return any(part and part.status == "fail" for part in parts)


def _stopped_short(log: SolverLog) -> Diagnosis:
    if log.stopped == "max_iter":
        clause = f"{_at_the_limit(log)}, which was probably too soon"
    elif log.solver != "sgd":
        clause = f"the solver met its tolerance of {log.tol:g}, which is probably too loose here"
    elif log.iterations == 1:  # its stopping rule needs two epochs
        clause = "SGD was run by partial_fit, probably too briefly: it never tests for the optimum"
    else:
        epochs = count(log.iterations or 0, "epoch")
        clause = (
            f"SGD stopped after {epochs}, probably too soon: it stops when progress is slow, "
            "whether or not it has reached the optimum"
        )
    return Diagnosis("not_converged", clause, CARRY_ON)


def _at_the_limit(log: SolverLog) -> str:
    return f"the solver stopped at max_iter, after {count(log.iterations or 0, 'iteration')}"


def _beyond_float32(decision: Decision, model: Candidate, *, described: bool) -> float:
    """How far rounding moves a score, if too far for a pass: at the optimum, where the solver was
    heading, or else at the point that it has reached.

    An experiment that was confirmed is a coincidence only if the rounding is as large as the miss.
    """
    moved = rounding_at_optimum(decision)
    moved = rounding_of(model, decision.tol) if moved is None else moved
    miss = math.inf if decision.kkt is None else decision.kkt.slackness.value
    return moved if moved > _allowed(decision) and (described or GAIN * moved > miss) else 0.0


def _rounded(moved: float, log: SolverLog) -> Diagnosis:
    by = f"by {number(moved, 2)}" if moved < math.inf else "without bound"
    fact = f"it keeps the kernel matrix in float32, and that rounding alone moves a score {by}"
    clause = f"the solver's precision is probably too low for these features: {fact}"
    if log.unfinished:
        clause = f"{_at_the_limit(log)}, but more would probably not be enough: {fact}"
    return Diagnosis("low_precision", clause, STANDARDISE)


def _other_data(fact: str) -> Diagnosis:
    clause = (
        f"{fact}. So it was probably trained on other rows, targets or weights, or it or its "
        "settings were changed since"
    )
    return Diagnosis("wrong_data", clause, _OTHER_DATA)


def _allowed(decision: Decision) -> float:
    """The error in a score that a pass allows: tol margins, and less where f* is flat."""
    best = decision.certificate
    solved = best is not None and best.relative_gap <= decision.tol
    nearest = best.candidate if best and solved and not decision.form.mass else decision.candidate
    assert nearest is not None
    flat = math.sqrt(decision.tol) * float(active_scores(nearest).std())
    return min(decision.tol * nearest.unit, flat or math.inf)


def _rescaling(decision: Decision) -> float:
    """LIBSVM solves ν-SVC at C = 1, and multiplies f by the C that it amounts to afterwards."""
    form = decision.form
    return form.problem.C if form.mass and form.classifies else 1.0


def blames_the_solver(decision: Decision, found: Diagnosis | None, log: SolverLog) -> bool:
    """Whether the remedy lies in its settings, or in doing without it."""
    if decision.overruled is not None or decision.candidate is None:
        return False
    if decision.verdict != "fail":
        return decision.reason == "between"
    cause = "unexplained" if found is None else found.cause
    if cause in ("zero_optimum", "low_precision") or log.defect:
        return decision.form.classifies or cause != "zero_optimum"
    return cause in _DESCRIPTIONS or (log.unfinished and cause not in _OF_THE_PROBLEM)


@np.errstate(all="ignore")
def demand_of(decision: Decision, found: Diagnosis | None) -> Demand:
    form, X, nu = decision.form, decision.form.problem.X, None
    accuracy = _allowed(decision) / STOP_AHEAD
    if form.mass and form.classifies:
        C, best = _rescaling(decision), decision.certificate
        if best is not None and best.relative_gap <= decision.tol:
            C /= min(max(optimal_margins(best).low, 0.0) or 1.0, 1.0)
        if found is not None and found.cause in ("zero_optimum", "low_precision"):
            nu, C = found.nu or least_nu(form, decision.tol), largest_cost(form, decision.tol)
        accuracy /= max(C, 1.0)
    return Demand(
        kind=form.problem.kind,
        rows=X.shape[0],
        accuracy=accuracy if accuracy > 0 else 0.0,
        squared_length=float(squared_lengths(X).mean()) + 1,
        convex=form.spectrum.psd,
        least_nu=nu,
        largest_nu=form.largest_nu,
        spread=None if decision.certificate is None else decision.certificate.candidate.spread,
    )
