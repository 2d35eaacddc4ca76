"""What a library's record of its own run adds to the experiments, and what its solver must reach.

As a rule an experiment that was confirmed stands. The record decides between the causes that
only describe the model: it is evidence for `not_converged`, or evidence against it.
"""

import math
import warnings

import numpy as np

from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.optima import optimal_margins
from svmcheck.diagnosis.data import STANDARDISE
from svmcheck.diagnosis.float32 import largest_cost, least_nu, rounding_at_optimum, rounding_of
from svmcheck.diagnosis.hypotheses import Diagnosis
from svmcheck.diagnosis.misses import active_scores, score_miss
from svmcheck.diagnosis.symptoms import CARRY_ON
from svmcheck.diagnosis.tolerances import GAIN, STOP_AHEAD
from svmcheck.judge.decision import Decision
from svmcheck.model.arrays import squared_lengths
from svmcheck.model.solution import Solution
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
    described = cause in _DESCRIPTIONS
    if log.solver == "smo" and (moved := _beyond_float32(decision, model, described=described)):
        return _rounded(moved, log)
    if log.stopped is None or _is_inconsistent(decision):
        return found
    # A loose fit of a flat optimum passes other problems by chance, and so would its like.
    if log.unfinished and (
        described or (log.twin is not None and not _refit_is_better(decision, log))
    ):
        return Diagnosis("not_converged", _unfinished(log), CARRY_ON)
    if not described:
        return found
    if log.solver == "smo":
        return _by_promise(decision, model, log)
    if _refit_is_better(decision, log):
        return _other_data("and on this data its settings give a far better model", log)
    return _too_loose(log)


def _is_inconsistent(decision: Decision) -> bool:
    """Whether it has a fault that no iterate of a sound solver has."""
    if (kkt := decision.kkt) is None:
        return False
    return any(part and part.status == "fail" for part in (kkt.dual, kkt.stationarity, kkt.nu))


def _unfinished(log: SolverLog) -> str:
    if log.stopped == "max_iter":
        return f"the solver stopped at its max_iter of {log.max_iter:,}"
    epochs = count(log.iterations or 0, "epoch")
    return (
        f"SGD stopped after {epochs}, when its loss no longer fell, which is no test of optimality"
    )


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
    clause = (
        "the solver rounds the kernel matrix, which it keeps in float32, and that alone moves a "
        f"score {by}, however long it runs"
    )
    clause += f" (it also stopped at its max_iter of {log.max_iter or 0:,})" * log.unfinished
    return Diagnosis("low_precision", clause, STANDARDISE)


def _too_loose(log: SolverLog) -> Diagnosis:
    clause = f"the solver met its tolerance of {log.tol:g}, which is too loose for this problem"
    return Diagnosis("not_converged", clause, CARRY_ON)


def _other_data(fact: str, log: SolverLog) -> Diagnosis:
    clause = (
        f"the solver reports that it met its tolerance of {log.tol:g}, {fact}. So it was trained "
        "on other rows, targets or weights, or changed since"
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


def _by_promise(decision: Decision, model: Candidate, log: SolverLog) -> Diagnosis:
    """SMO ends only when no KKT condition is missed by more than tol, on its own data."""
    violation = 0.0 if decision.kkt is None else decision.kkt.slackness.value
    if not violation > GAIN * (log.tol or 0.0) * _rescaling(decision):
        return _too_loose(log)
    if GAIN**2 * (moved := rounding_of(model, decision.tol)) >= violation:  # on a few rows only
        return _rounded(moved, log)
    return _other_data(f"which cannot leave a miss of {number(violation, 2)}", log)


def _refit_is_better(decision: Decision, log: SolverLog) -> bool:
    """The tolerances of the linear solvers promise little, so they are tried on these very rows."""
    from sklearn.base import clone

    model, best, problem = decision.candidate, decision.certificate, decision.form.problem
    if model is None or best is None:
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about convergence
        twin = clone(log.twin).set_params(random_state=0, verbose=0)
        if problem.classes:  # the problem has them among the rows' weights
            twin.set_params(class_weight=None)
        twin.fit(problem.X, problem.y, sample_weight=problem.sample_weight.copy())
    refit = candidate_of(model.space, Solution(w=twin.coef_.ravel(), b=np.sum(twin.intercept_)))
    misses = [score_miss(each, best.candidate) for each in (refit, model)]
    return GAIN**2 * misses[0] < misses[1]


def blames_the_solver(decision: Decision, found: Diagnosis | None, log: SolverLog) -> bool:
    """Whether the remedy lies in its settings, or in doing without it."""
    if decision.overruled is not None or decision.candidate is None:
        return False
    if decision.verdict != "fail":
        return decision.reason == "between"
    cause = "unexplained" if found is None else found.cause
    if cause in ("zero_optimum", "low_precision"):
        return decision.form.classifies or cause == "low_precision"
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
            accuracy = decision.tol / GAIN**2
        accuracy /= max(C, 1.0)
    return Demand(
        kind=form.problem.kind,
        rows=X.shape[0],
        accuracy=accuracy if accuracy > 0 else 0.0,
        squared_length=float(squared_lengths(X).mean()) + 1,
        convex=form.spectrum.psd,
        least_nu=nu,
        largest_nu=form.largest_nu,
    )
