"""Judge a model by its labels alone. It may fail, but it cannot pass."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import Interval, largest
from svmcheck.arithmetic.space import Space
from svmcheck.auditing.outputs.by_scores import sampled_rows
from svmcheck.auditing.outputs.reference import reference_of
from svmcheck.auditing.result import Result
from svmcheck.bounds.certificate import dual_bound
from svmcheck.explain.findings import unmeasured
from svmcheck.explain.outcome import Outcome, bare_result, with_findings
from svmcheck.judge.labels import Labels
from svmcheck.judge.outputs import contradiction, resolution, shifts_with
from svmcheck.model.arrays import Vector
from svmcheck.model.samples import Samples
from svmcheck.wording import count, number, percent

_MORE = "decision_function, or alpha and b, or w and b"

_UNSEEN = {
    "primal-feasibility": "Labels do not show the margins.",
    "dual-feasibility": "Labels do not show the multipliers.",
    "complementary-slackness": "Labels show neither the margins nor the multipliers.",
    "support-vectors": "Labels do not show the support vectors.",
    "intercept-recovery": "Labels show where the boundary is, but not the scale of w and b.",
}


def by_labels(space: Space, labels: Samples, tol: float, causes: Collection[str] | None) -> Result:
    if isinstance(best := reference_of(space, tol), Result):
        return best
    form, rule = space.form, Labels(best, labels, tol)
    if (outcome := _refutation(rule)) is None:
        outcome = _unrefuted(rule)
    else:
        outcome = with_label_cause(outcome, rule.optimum.values, labels, tol, causes)
    result = bare_result(form, tol, outcome, Interval(best.low, best.high))
    unseen = (unmeasured(claim, "not_applicable", why) for claim, why in _UNSEEN.items())
    accuracy = float(np.mean((labels.training == form.y)[form.active]))
    return replace(with_findings(result, *unseen), training_accuracy=accuracy)


def with_label_cause(
    outcome: Outcome, scores: Vector, labels: Samples, tol: float, causes: Collection[str] | None
) -> Outcome:
    """Name the repair that gives a function with these scores these labels, if just one does."""
    given, slack = labels.values, resolution(tol, float(np.ptp(scores)))
    if not given.min() < 0 < given.max():  # a constant label could come from anything
        return outcome
    low, high = shifts_with(scores, given)
    flipped, shifted = largest(contradiction(-scores, given)) <= tol, low <= high + slack
    if flipped and not shifted:
        cause, fact = "sign_flipped", "The optimum predicts the opposite labels"
        remedy = "Negate the predictions: the larger label is the positive class."
    elif shifted and not flipped and labels.probes.shape[0]:  # only probes pin the boundary
        cause = "wrong_intercept"
        fact = f"The optimal w gives these labels if b is off by {number(low / 2 + high / 2, 2)}"
        remedy = "Check how predict gets b, and with which sign."
    else:
        return outcome
    if causes is not None and cause not in causes:
        return outcome
    return outcome._replace(cause=cause, fact=f"{outcome.fact}. {fact}", remedy=remedy)


def _refutation(rule: Labels) -> Outcome | None:
    if not largest(rule.misses) > rule.tol:
        return None
    where, remedy = sampled_rows(rule.labels), f"To learn why, give {_MORE}."
    if rule.order.status == "fail":
        fact = f"no w near the optimal one gives its labels on {where}, whatever b is"
        return Outcome("fail", fact, remedy, measured=replace(rule.order, rows=rule.rows))
    excess = rule.excess(_least_objective(rule))
    if excess.status != "fail":
        return None
    fact = (
        f"any function with its labels on {where} could lower its objective by at least "
        f"{percent(excess.value)}, whatever its scale"
    )
    measured = replace(excess, rows=rule.rows)
    return Outcome("fail", fact, remedy, claim="strong-duality", measured=measured)


def _least_objective(rule: Labels) -> float:
    """A rigorous lower bound on the objective of a function with these labels."""
    from svmcheck.solvers.router import float_optimum

    space = float_space(rule.constrained())
    found = float_optimum(space)
    return 0.0 if found is None or found.alpha is None else dual_bound(found, found.alpha)[0]


def _unrefuted(rule: Labels) -> Outcome:
    differing = int((rule.misses > rule.tol).sum())
    seen = "are those of an optimum"
    if differing:
        seen = (
            f"differ from one optimum's on {count(differing, 'row')}, but not so as to rule out "
            "a model that passes"
        )
    fact = (
        f"the labels on {sampled_rows(rule.labels)} {seen}. Labels cannot show the scale of f, "
        "the margins or the multipliers"
    )
    return Outcome("inconclusive", fact, f"To have those checked, give {_MORE}.")
