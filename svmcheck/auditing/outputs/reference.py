"""The optimum that a model's outputs are compared with."""

import math

from svmcheck.arithmetic.rounding import WHOLE_LINE, Interval
from svmcheck.arithmetic.space import Space
from svmcheck.auditing.judging import propose
from svmcheck.auditing.result import Result
from svmcheck.bounds.certificate import Certificate, certify
from svmcheck.bounds.proposal import Overlap
from svmcheck.explain.outcome import Outcome, bare_result
from svmcheck.explain.summary import without_convexity

GIVE_ALPHA = "Give alpha or dual_coef as well, which needs no solving."


def reference_of(space: Space, tol: float) -> Certificate | Result:
    """A certified optimum, or the result that follows from there being none."""
    form = space.form
    if not form.spectrum.psd:
        cause, fact, remedy = without_convexity(form.spectrum)
        fact = f"there is no proven optimum to compare with: {fact}"
        outcome = Outcome("inconclusive", fact, remedy, cause, "psd")
        return bare_result(form, tol, outcome, WHOLE_LINE)
    proposal = propose(space, True)
    if isinstance(proposal, Overlap):
        from svmcheck.bounds.exact import proves_inseparable

        if form.hard and proves_inseparable(form, *proposal):
            fact, remedy = "no hard margin separates these classes", "Train with a finite C."
            outcome = Outcome("fail", fact, remedy, claim="primal-feasibility")
            return bare_result(form, tol, outcome, Interval(math.inf, math.inf))
    elif proposal is not None and (best := certify(proposal)).relative_gap <= tol**2:
        return best
    fact = "this problem is too large or too ill-conditioned to certify an optimum to compare with"
    return bare_result(form, tol, Outcome("inconclusive", fact, GIVE_ALPHA))
