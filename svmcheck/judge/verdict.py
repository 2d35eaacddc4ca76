"""The verdict: which rule applies, and what its outcome means.

Solvers propose, checks decide. Whatever a solver hands in is certified here before it is used, so
a bug in one can cost an `inconclusive`, but never a wrong `pass`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.certificate import Certificate, certify
from svmcheck.bounds.proposal import Overlap
from svmcheck.judge.classifier import Classifier
from svmcheck.judge.kkt import Multipliers
from svmcheck.judge.residual import Residual, Verdict, residual
from svmcheck.model.solution import Solution
from svmcheck.tolerances import ABSOLUTE_STOP, GAP_PER_TOL

Reason: TypeAlias = Literal[
    "multipliers",  # the rule with multipliers decided
    "classifier",  # the rule for (w, b) alone decided
    "inseparable",  # a hard margin that no function meets
    "convexity",  # the problem is not proven convex, so a KKT point need not be an optimum
    "flat",  # the multipliers pass, but f is too flat for that to prove much
    "loose_intercept",  # the objective is near the optimum, but b is far from it
    "reordered",  # the objective and w are near the optimum, but the ranking is far from it
    "displaced",  # the same, but a regression's predictions are all shifted
    "absolute_stop",  # the miss is large for this problem's scale, but LIBSVM stops there
    "rounding",  # float64 explains the miss, or hides whether there is one
    "no_reference",  # the optimum is not known well enough
]


Proposer: TypeAlias = Callable[[bool], Candidate | Overlap | None]
"""Asks a solver. The argument says whether the verdict depends on it, and so how hard to try."""


@dataclass(frozen=True, eq=False)
class Judgement:
    verdict: Verdict
    reason: Reason
    candidate: Candidate
    multipliers: Multipliers | None = None
    classifier: Classifier | None = None
    own: Certificate | None = None
    """What the candidate itself proves about the optimum."""
    best: Certificate | None = None
    """The same with a solver's help, if one was asked. None where there is no optimum."""

    @property
    def judged_by_w(self) -> bool:
        """Whether (w, b) was compared with the optimum, because α was absent or not enough."""
        blurred = self.multipliers is None or self.multipliers.verdict == "inconclusive"
        return self.reason == "classifier" or (blurred and self.candidate.f.w is not None)

    @cached_property
    def alpha_alone(self) -> Multipliers | None:
        """The rule on α with its own w and its best b, if that passes where the model fails."""
        if self.verdict != "fail" or self.multipliers is None or self.best is None:
            return None
        mended = candidate_of(self.candidate.space, Solution(alpha=self.candidate.alpha))
        rule = Multipliers(mended, self.multipliers.tol)
        return rule if rule.verdict == "pass" and not rule.flat else None

    @property
    def gap(self) -> Residual | None:
        """(P − D)/P after the stretch that tol allows. It is evidence, and never the verdict."""
        if self.own is None or self.multipliers is None:
            return None
        tol = self.multipliers.tol
        primal = Classifier(self.candidate, self.own, tol).adjusted
        value = 0.0 if self.own.is_zero else self.own.gap_to(primal)
        return residual(value, value if self.verdict == "fail" else 0.0, value, GAP_PER_TOL * tol)


def judge(candidate: Candidate, tol: float, *, propose: Proposer) -> Judgement:
    multipliers = None if candidate.alpha is None else _multipliers(candidate, tol)
    candidate = candidate if multipliers is None else multipliers.candidate
    kkt = None if multipliers is None else multipliers.verdict
    if not candidate.form.spectrum.psd:
        if multipliers is not None and kkt == "fail" and not _within_stop(multipliers):
            return Judgement("fail", "multipliers", candidate, multipliers)
        return Judgement("inconclusive", "convexity", candidate, multipliers)

    own = certify(candidate) if multipliers is None else multipliers.certificate
    found = Judgement("pass", "multipliers", candidate, multipliers, None, own, own)
    if multipliers is not None and kkt == "pass":
        if not multipliers.flat:
            return found
        classifier = Classifier(candidate, own, tol)
        if classifier.verdict == "pass" and classifier.agreement.provably_in_order:
            return replace(found, classifier=classifier)

    proposal = propose(kkt != "fail")
    if isinstance(proposal, Overlap):
        from svmcheck.bounds.exact import proves_inseparable

        if candidate.form.hard and proves_inseparable(candidate.form, *proposal):
            return replace(found, verdict="fail", reason="inseparable", own=None, best=None)
    best = _combined(own, proposal) if isinstance(proposal, Candidate) else own
    classifier = _classifier(candidate, best, tol)
    verdict, reason = _decide(multipliers, classifier, own)
    return replace(found, verdict=verdict, reason=reason, classifier=classifier, best=best)


def _decide(
    multipliers: Multipliers | None, classifier: Classifier, own: Certificate
) -> tuple[Verdict, Reason]:
    if multipliers is not None and multipliers.verdict == "fail":
        return (
            ("inconclusive", "absolute_stop")
            if _within_stop(multipliers)
            else ("fail", "multipliers")
        )
    if multipliers is not None and multipliers.verdict == "pass":  # but f is flat
        if classifier.verdict == "pass":
            return "pass", "multipliers"
        if classifier.verdict == "fail" and _w_contradicts_alpha(multipliers):
            return "fail", "classifier"
        return "inconclusive", "flat"
    if multipliers is not None and classifier.candidate.f.w is None:
        if _beyond_rounding(own, classifier):
            return "fail", "multipliers"
        return "inconclusive", "rounding"
    if classifier.verdict != "inconclusive":
        return classifier.verdict, "classifier"
    if classifier.doubt is not None:
        return "inconclusive", classifier.doubt
    known = classifier.certificate.relative_gap <= classifier.tol**2
    return "inconclusive", "rounding" if known else "no_reference"


def _within_stop(rule: Multipliers) -> bool:
    if rule.candidate.form.classifies or rule.band >= ABSOLUTE_STOP:
        return False
    return Multipliers(rule.candidate, rule.tol, least_band=ABSOLUTE_STOP).verdict != "fail"


def _multipliers(candidate: Candidate, tol: float) -> Multipliers:
    multipliers = Multipliers(candidate, tol)
    while multipliers.verdict == "inconclusive" and (precise := multipliers.candidate.precisely()):
        multipliers = Multipliers(precise, tol)
    return multipliers


def _classifier(candidate: Candidate, certificate: Certificate, tol: float) -> Classifier:
    classifier = Classifier(candidate, certificate, tol)
    while classifier.verdict == "inconclusive" and (precise := classifier.candidate.precisely()):
        classifier = Classifier(precise, certificate, tol)
    return classifier


def _combined(own: Certificate, proposal: Candidate) -> Certificate:
    other = certify(proposal)
    closest = min(own, other, key=lambda certificate: certificate.radius)
    return replace(closest, low=max(own.low, other.low), high=min(own.high, other.high))


def _w_contradicts_alpha(multipliers: Multipliers) -> bool:
    """Where f is flat, even a reversed w moves no score by tol. It is wrong all the same."""
    if multipliers.stationarity is None:
        return False
    apart, error, norm = multipliers.w_mismatch
    return apart - error - multipliers.candidate.alpha_blur > math.sqrt(multipliers.tol) * norm


def _beyond_rounding(own: Certificate, classifier: Classifier) -> bool:
    """Whether α is too far from optimal to be the rounding of multipliers that would pass.

    Rounding can wreck the margins, but it hardly changes Σα, which lies in [P*, 2P*] at the
    optimum; and it moves w by no more than the blur.
    """
    candidate, best = own.candidate, classifier.certificate
    assert candidate.alpha is not None
    if not candidate.form.classifies:
        return False
    allowance = 1 + GAP_PER_TOL * classifier.tol
    total = float(candidate.alpha.sum())
    if not best.low / allowance <= total <= 2 * best.high * allowance:
        return True
    return (
        candidate.scores.norm.low - candidate.alpha_blur
        > math.sqrt(2 * best.high * allowance) * allowance
    )
