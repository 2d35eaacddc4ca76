"""The `loo-bound` finding: the true leave-one-out errors against the model's support vectors."""

from dataclasses import replace

import numpy as np

from svmcheck.bounds.candidate import Candidate
from svmcheck.explain.findings import unmeasured
from svmcheck.judge.decision import Decision
from svmcheck.limits import WORST_ROWS
from svmcheck.loo import LeaveOneOut, leave_one_out
from svmcheck.loo.skips import last_of_class
from svmcheck.model.arrays import Mask
from svmcheck.model.errors import InputError
from svmcheck.model.problem import form_of
from svmcheck.records.audit import Finding
from svmcheck.solvers.errors import NotSeparableError, SolverError
from svmcheck.wording import count

CLAIM = "loo-bound"


def loo_bound_finding(decision: Decision) -> Finding:
    """Check errors ≤ #SV.

    The errors are those of the true optima of the refits. #SV counts the rows to which the model
    gives a margin of at most 1 + tol, at its own b or at any that suits its w, and the last row of
    a class. So counted, the bound holds for the optimum, and a model that breaks it is not that.
    It is false with αᵢ > 0 as the definition.
    """
    if form_of(problem := decision.form.problem):
        return unmeasured(CLAIM, "not_applicable", "The bound holds only for a classifier with C.")
    if decision.candidate is None:
        return unmeasured(CLAIM, "not_applicable", "The solution is not finite.")
    if decision.certificate is None:
        return unmeasured(CLAIM, "not_applicable", "There is no proven optimum to refit.")
    try:
        loo = leave_one_out(problem)
    except NotSeparableError:
        return unmeasured(CLAIM, "not_applicable", "The hard margin has no solution to refit.")
    except (InputError, SolverError) as error:
        return unmeasured(CLAIM, "inconclusive", f"The refits could not be made. {error}")
    with np.errstate(all="ignore"):
        support = _support_vectors(decision.candidate, decision.tol)
    return _compared(loo, support, decision)


def _support_vectors(candidate: Candidate, tol: float) -> Mask:
    form = candidate.form
    low, high = candidate.best_shifts
    harshest = np.minimum(np.where(form.y > 0, low, -high), 0)
    least = candidate.margins + harshest - candidate.error - candidate.scores.drift
    return np.asarray((form.active & ~(least > form.target + tol)) | last_of_class(form))


def _compared(loo: LeaveOneOut, support: Mask, decision: Decision) -> Finding:
    vectors, undecided = int(support.sum()), len(loo.undecided_rows)
    errors = "at most " * bool(undecided) + count(loo.errors, "row")
    fact = f"Leave-one-out refits get {errors} wrong, and"
    found = Finding(
        CLAIM,
        "pass",
        loo.errors,
        vectors,
        (),
        f"{fact} the model has {count(vectors, 'row')} on or inside its margins.",
    )
    if loo.errors <= vectors:
        return found
    if (
        decision.verdict == "pass"
    ):  # a small backward error need not leave every margin near its own
        own = loo.bounds[0].value
        sentence = f"{fact} the optimum has {own:,} on or inside its margins."
        return replace(found, tolerance=own, sentence=sentence)
    if decision.verdict == "fail" and loo.errors - undecided > vectors:
        uncovered = [
            row for row in loo.error_rows if not (support[row] or row in loo.undecided_rows)
        ]
        sentence = f"{found.sentence} An optimal model has at least one such row for each error."
        return replace(
            found, status="fail", worst_rows=tuple(uncovered[:WORST_ROWS]), sentence=sentence
        )
    sentence = f"{found.sentence} Rounding may explain the difference."
    return replace(found, status="inconclusive", sentence=sentence)
