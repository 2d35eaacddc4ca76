"""An audit's figures in words, and the lengths of the small bars that stand beside them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmcheck.auditing.result import Finding, Result
from svmcheck.report.html.text import number
from svmcheck.wording import percent

_DECADES = 6  # of a gauge, on each side of the tolerance; the template labels its ends
_ANSWERS = {True: "yes", False: "no", None: "not known"}


class Gauge(NamedTuple):
    position: float
    """In percent of the scale, whose middle is the tolerance."""
    ratio: str


class Bar(NamedTuple):
    name: str
    value: float
    length: float
    """In percent of the longest."""
    own: bool


def gauge_of(finding: Finding) -> Gauge | None:
    value, tolerance = finding.value, finding.tolerance
    if value is None or not tolerance or math.isnan(ratio := value / tolerance):
        return None
    decades = np.clip(math.log10(ratio) if ratio > 0 else -math.inf, -_DECADES, _DECADES)
    return Gauge(round(50 + 47 * float(decades) / _DECADES, 1), number(ratio, 2))


def bars_of(result: Result) -> list[Bar]:
    """The model's objective and the bounds on the optimum, where there is an optimum."""
    low, high = result.objective_bounds
    rows = [] if result.objective is None else [("This model", result.objective, True)]
    if math.isfinite(low):
        rows += [("The optimum is at most", high, False), ("and at least", low, False)]
    longest = max((abs(value) for _, value, _ in rows if 0 < abs(value) < math.inf), default=1.0)
    return [
        Bar(name, value, round(100 * min(abs(value) / longest, 1), 2) if abs(value) > 0 else 0, own)
        for name, value, own in rows
    ]


def objective_remark(result: Result) -> str:
    low, _ = result.objective_bounds
    if low == math.inf:
        return "There is no optimum: no function meets the hard margin."
    if not math.isfinite(low):
        return "The optimum is unknown: no bound on it could be proven."
    hard = " The model's objective counts no missed margin, so it can lie below them."
    summed = " Each figure is the sum over the binary problems."
    return (
        "The bounds hold with every rounding error counted against them."
        + hard * (result.problem.C is None and result.verdict != "pass")
        + summed * bool(result.parts)
    )


def facts_of(result: Result) -> Iterator[tuple[str, str]]:
    yield (
        f"{'Classifier' if result.problem.classes else 'Function'} optimal",
        _ANSWERS[result.classifier_optimal],
    )
    if result.kkt_violation is not None:
        yield "Multipliers valid", _ANSWERS[result.multipliers_valid]
        yield "KKT violation", number(result.kkt_violation)
    if result.duality_gap is not None:
        yield "Relative duality gap", number(result.duality_gap)
    if result.w_error_bound is not None:
        yield "‖w − w*‖", f"at most {number(result.w_error_bound)}"
    if result.b is not None:
        yield "Intercept b", number(result.b, 6)
    if result.b_bounds is not None:
        low, high = (number(bound, 6) for bound in result.b_bounds)
        yield "Every optimal b", low if low == high else f"from {low} to {high}"
    if result.margin is not None:
        yield "Margin 1/‖w‖", number(result.margin)
    yield from _row_facts(result)


def _row_facts(result: Result) -> Iterator[tuple[str, str]]:
    if (vectors := result.support_vectors) is not None:
        yield "Support vectors", f"{len(vectors.free):,} free, {len(vectors.bounded):,} bounded"
    if result.slack is not None:
        with np.errstate(all="ignore"):
            total, most = number(result.slack.sum()), number(result.slack.max())
        yield "Slack", f"{total} in all, {most} at most"
    if result.training_accuracy is not None:
        yield "Training accuracy", percent(result.training_accuracy, 4)
