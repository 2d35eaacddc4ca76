"""The verdict on a solution of a problem.

    multipliers that miss the KKT conditions    fail
    the backward theorem holds                  pass, and nothing is solved
    otherwise                                   the forward theorem decides

Solvers propose, and the judge decides. A proposal is numbers, which are certified here on the
judge's own problem. So a fault in a solver can cost an `inconclusive`, but never a wrong `pass`.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import largest
from svmcheck.arithmetic.space import Pass, Space, Witness
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.certificate import Certificate, certify
from svmcheck.bounds.nu import implied_by, implied_by_scores, implied_problem
from svmcheck.bounds.proposal import Overlap, Proposer, certificate_of
from svmcheck.judge.backward import Backward
from svmcheck.judge.decision import Decision
from svmcheck.judge.forward import Forward
from svmcheck.judge.kkt import KKT
from svmcheck.judge.recovery import function_with
from svmcheck.judge.residual import Verdict, conjunction
from svmcheck.judge.ruling import Reason, Ruling
from svmcheck.judge.samples import (
    label_agreement,
    label_miss,
    score_agreement,
    stated_intercept,
)
from svmcheck.model.problem import Problem
from svmcheck.model.samples import Samples
from svmcheck.model.solution import (
    Solution,
    amended,
    has_coefficients,
    multipliers_of,
    not_finite,
    samples_of,
)
from svmcheck.tolerances import ABSOLUTE_STOP, NEGLIGIBLE_FRACTION


class Terms(NamedTuple):
    """
    Attributes:
        propose: The solvers on call.
        accuracy: The absolute error in a score that the model's solver is allowed, if it promised
            no less. Where f* is so flat that this much is far, that is no failure, and no pass.
    """

    tol: float
    propose: Proposer
    accuracy: float = 0.0

    @property
    def stop(self) -> float:
        """The absolute miss at which the solver of a regression, or of one class, may stop."""
        return max(ABSOLUTE_STOP, self.accuracy)


@np.errstate(all="ignore")  # overflow ends as NaN or infinity, which never passes
def judge(
    problem: Problem,
    solution: Solution,
    terms: Terms,
    exact: Witness | None = None,
    made: Pass | None = None,
) -> Decision:
    """By the part of a settled solution that says the most. The other parts are held to that.

    `exact` is the function in rationals, where the solution's floats are only its rounding.
    `made` is a pass over the problem's rows that was made together with those of other classes.
    """
    if not_finite(solution):
        return Decision(Ruling("fail", "not_finite"), Form(problem), terms.tol)
    form = Form(implied_problem(problem, solution, terms.tol, terms.stop))
    if not form.nu_is_feasible:
        return Decision(Ruling("fail", "nu_too_large"), form, terms.tol)
    space, (scores, labels) = float_space(form, made), samples_of(solution)
    if has_coefficients(solution):
        decision = _by_coefficients(space, solution, terms, exact)
        if form.mass and form.mirrored and decision.reason in ("multipliers", "nu"):
            other = float_space(Form(implied_by_scores(problem, solution, terms.tol, terms.stop)))
            if _suits(other, solution, terms):
                decision = _by_coefficients(other, solution, terms, exact)
        decision = decision if scores is None else _held_to_scores(decision, scores, terms)
    elif scores is not None:
        decision = _by_scores(space, scores, terms)
        if form.mass and decision.candidate is not None:  # only now is its C or ε known
            decision = _by_scores(float_space(Form(implied_by(decision.candidate))), scores, terms)
    else:
        assert labels is not None
        return _by_labels(space, labels, terms)
    if labels is None:
        return decision
    agreement = label_agreement(decision.candidate, scores, labels, terms.tol, decision.margin)
    return decision.held_to("labels", agreement)


def _by_coefficients(
    space: Space, solution: Solution, terms: Terms, exact: Witness | None
) -> Decision:
    solution = _on_form(space, solution, terms.tol)
    decision = decide(candidate_of(space, solution), terms)
    if exact is None:
        return decision
    return _unrounded(decision, candidate_of(space, solution, exact), terms)


def _on_form(space: Space, solution: Solution, tol: float) -> Solution:
    """With the form's α, and the b that any outputs show."""
    if (alpha := multipliers_of(solution)) is not None:
        solution = amended(solution, alpha=space.form.lifted(alpha))
    return amended(solution, b=stated_intercept(space, solution, tol))


def _suits(space: Space, solution: Solution, terms: Terms) -> bool:
    """Whether the multipliers of a ν-SVR do not fail with this space's ε."""
    candidate = candidate_of(space, _on_form(space, solution, terms.tol))
    kkt = _as_libsvm_stops(KKT(candidate, terms.tol), terms.stop)
    return kkt.verdict != "fail" and conjunction([kkt.nu]) != "fail"


def decide(candidate: Candidate, terms: Terms) -> Decision:
    """On a function that is given by α, by w, or by both."""
    form, tol = candidate.form, terms.tol
    strict = _kkt(candidate, tol)
    backward = None if strict is None else Backward(strict)
    kkt = None if strict is None else _as_libsvm_stops(strict, terms.stop)
    candidate = candidate if kkt is None else kkt.candidate
    found = Decision(Ruling("inconclusive", "convexity"), form, tol, candidate, kkt, backward)
    if kkt is not None and kkt.nu is not None and kkt.nu.status == "fail":
        found = _ruled(found, "fail", "nu")
    if kkt is not None and kkt.verdict == "fail":
        found = _ruled(found, "fail", "multipliers")
    if not form.spectrum.psd:
        return found

    own = None if backward is None else backward.certificate
    found = replace(found, certificate=own)
    if found.verdict != "fail" and backward is not None and backward.holds:
        return _ruled(found, "pass", "backward")
    certificates = _certificates(candidate.space, candidate, own, terms, found.verdict != "fail")
    return _by_distance(found, certificates, lambda best: _forward(candidate, best, tol), terms)


@np.errstate(all="ignore")
def sharpest(best: Certificate, propose: Proposer) -> Certificate:
    """In place of a rough certificate, the first that a solver makes with no verdict in view."""
    if not best.rough:
        return best
    found = _certificates(best.candidate.space, best.candidate, best, Terms(0.0, propose), True)
    return next((one for one in found if isinstance(one, Certificate) and not one.rough), best)


def _unrounded(rounded: Decision, exact: Candidate, terms: Terms) -> Decision:
    """An exact optimum passes even where float64 cannot hold it, and its bounds are as tight."""
    if exact.f.witness is None:
        return rounded
    if rounded.verdict == "pass" and rounded.candidate and rounded.certificate:
        best = min(certify(exact), rounded.certificate, key=lambda found: found.radius)
        forward = rounded.forward and _forward(rounded.candidate, best, terms.tol)
        still = forward is None or forward.verdict == "pass"
        return replace(rounded, certificate=best, forward=forward) if still else rounded
    return decide(exact, terms)


def _kkt(candidate: Candidate, tol: float) -> KKT | None:
    """None where there are no conditions to hold the model to, and its function is judged alone."""
    # The C or ε that ν implies is read in float64, which is too coarse for an exact optimum.
    if candidate.alpha is None or (candidate.form.mass and candidate.f.witness is not None):
        return None
    for precise in candidate.refinements():
        if (kkt := KKT(precise, tol)).verdict != "inconclusive":
            break
    return None if _has_no_margin(kkt) or _is_all_dust(kkt) else kkt


def _as_libsvm_stops(kkt: KKT, stop: float) -> KKT:
    """LIBSVM stops at an absolute miss, whatever the scale of f. Within that, α does not fail."""
    if kkt.verdict != "fail" or kkt.candidate.form.classifies or kkt.band >= stop:
        return kkt
    lenient = KKT(kkt.candidate, kkt.tol, least_band=stop)
    return kkt if lenient.verdict == "fail" else lenient


def _has_no_margin(kkt: KKT) -> bool:
    """A ν-SVC with f = 0 claims that w* = 0. Then α need only be feasible, since ρ is not 1."""
    form, scores = kkt.candidate.form, kkt.candidate.scores.values
    return (
        bool(form.mass and form.classifies)
        and largest(np.abs(scores[form.taking_part])) <= kkt.tol
        and conjunction([kkt.dual, kkt.nu, kkt.stationarity]) != "fail"
    )


def _is_all_dust(kkt: KKT) -> bool:
    """A tube that holds every target has α* = 0, which an interior-point method only approaches.

    No α′ is near such an α in relative terms, so it is measured by C and by what it does to f.
    """
    candidate, form = kkt.candidate, kkt.candidate.form
    alpha = np.abs(np.asarray(candidate.alpha))
    return (
        form.mirrored
        and kkt.verdict == "fail"
        and 0 < largest(alpha) <= NEGLIGIBLE_FRACTION * largest(form.cost)
        and candidate.space.reach(alpha) * candidate.space.radius <= kkt.band
        and largest(candidate.shortfall) <= kkt.band
        and not any(part and part.status == "fail" for part in (kkt.nu, kkt.stationarity))
    )


def _forward(candidate: Candidate, best: Certificate, tol: float) -> Forward:
    """In a higher precision only while the rounding of f itself is the larger doubt."""
    for precise in candidate.refinements():
        forward = Forward(best.candidate if best.candidate.f is precise.f else precise, best, tol)
        if forward.settled or not forward.is_blurred:
            break
    return forward


def _certificates(
    space: Space, start: Candidate | None, own: Certificate | None, terms: Terms, needed: bool
) -> Iterator[Certificate | Overlap]:
    """Ever closer to the optimum: the model's own, each solver's, and the best in more digits."""
    if own is None and start is not None and start.alpha is not None:
        own = certify(start)
    if (best := own) is not None and needed:
        yield best
    for proposal in terms.propose(space, start, needed=needed):
        if isinstance(proposal, Overlap):
            yield proposal
            continue
        found = certificate_of(space, proposal)
        if found is not None and (best is None or found.radius <= best.radius):
            yield (best := found)
    if own is not None and best is own and not needed:
        yield own
    if own is None and start is not None:  # without α it proves little, so it comes last
        own = certify(start)
        if best is None or own.radius < best.radius:
            yield (best := own)
    if best is not None and needed:
        yield from map(certify, islice(best.candidate.refinements(), 1, None))


def _by_distance(
    found: Decision,
    certificates: Iterator[Certificate | Overlap],
    measure: Callable[[Certificate], Forward],
    terms: Terms,
) -> Decision:
    """Where the model has failed already, the forward theorem only says how much that matters."""
    forward = None
    for certificate in certificates:
        if not isinstance(certificate, Overlap):
            forward = measure(certificate)
            if forward.verdict == "pass" if certificate.rough else forward.settled:
                break
        elif _is_proof(found.form, certificate):
            return replace(
                _ruled(found, "fail", "inseparable"), certificate=None, overlap=certificate
            )
    if forward is None:
        return _ruled(found, "inconclusive", "no_optimum")
    candidate = found.candidate or forward.candidate
    found = replace(found, candidate=candidate, forward=forward, certificate=forward.certificate)
    if found.verdict == "fail":
        return found
    if forward.verdict == "pass":
        return _ruled(found, "pass", "forward")
    if forward.verdict == "inconclusive":
        doubt: Reason = "rounding" if forward.is_blurred else "no_optimum"
        return _ruled(found, "inconclusive", "between" if forward.between else doubt)
    if _is_as_promised(found, forward, terms.accuracy):
        return _ruled(found, "inconclusive", "accuracy")
    return _ruled(found, "fail", "zero_optimum" if forward.vanishes else "distance")


def _is_proof(form: Form, overlap: Overlap) -> bool:
    from svmcheck.bounds.exact import proves_inseparable  # loads FLINT

    return form.hard and proves_inseparable(form, *overlap)


def _is_as_promised(found: Decision, forward: Forward, accuracy: float) -> bool:
    """Whether the model is that near to the optimum, or to meeting the KKT conditions."""
    if not accuracy:
        return False
    if found.kkt is not None and Backward(found.kkt).delta <= accuracy:
        return True
    on_rows, *others = (clause.value for clause in forward.clauses)
    return max(on_rows, others[0] * forward.certificate.candidate.space.radius) <= accuracy


def _by_scores(space: Space, scores: Samples, terms: Terms) -> Decision:
    def measure(best: Certificate) -> Forward:
        rows = Forward(None, best, terms.tol, scores)
        rho = 1.0 if rows.vanishes or rows.optima is None else rows.optima.rho
        function, misfit = function_with(scores, best, terms.tol, rows.margin, rho)
        return Forward(function, best, terms.tol, scores, misfit)

    found = Decision(Ruling("inconclusive", "convexity"), space.form, terms.tol)
    if not space.form.spectrum.psd:
        return found
    return _by_distance(found, _certificates(space, None, None, terms, True), measure, terms)


def _by_labels(space: Space, labels: Samples, terms: Terms) -> Decision:
    """Labels do not show the scale of f, so they can refute a model but never confirm one."""
    found = Decision(Ruling("inconclusive", "convexity"), space.form, terms.tol)
    if not space.form.spectrum.psd:
        return found
    for best in _certificates(space, None, None, terms, True):
        if isinstance(best, Overlap):
            if _is_proof(space.form, best):
                return replace(_ruled(found, "fail", "inseparable"), overlap=best)
        elif (miss := label_miss(best, labels, terms.tol)) is not None:
            found = replace(found, certificate=best, residuals={"labels_alone": miss})
            return _ruled(found, miss.status, "labels_alone")
    return _ruled(found, "inconclusive", "no_optimum")


def _held_to_scores(decision: Decision, scores: Samples, terms: Terms) -> Decision:
    """Scores that are the function's own cost no solve. Others are judged for themselves too."""
    assert decision.candidate is not None
    agreement = score_agreement(decision.candidate, scores, terms.tol, decision.margin)
    if agreement.status == "pass" or decision.verdict == "fail":
        return decision.held_to("scores", agreement)
    scored = _by_scores(decision.candidate.space, scores, terms)
    if scored.verdict == "fail":
        return replace(scored, residuals={"scores": agreement}, coefficients=decision)
    if scored.verdict == "pass" and agreement.value <= terms.tol:
        return replace(decision, residuals={**decision.residuals, "scores": agreement})
    return decision.held_to("scores", agreement)


def _ruled(decision: Decision, verdict: Verdict, reason: Reason) -> Decision:
    return replace(decision, ruling=Ruling(verdict, reason), overruled=None)
