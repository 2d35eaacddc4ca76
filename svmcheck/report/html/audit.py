"""The report of an audit, binary or multiclass, that of the demo, and the view in a notebook."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from svmcheck.records.audit import AuditRecord, Demo, Finding, badness
from svmcheck.records.impact import Impact, bars_of
from svmcheck.report.html.page import number, render
from svmcheck.wording import percent

_GRID_CLASSES = 40
_DETAILED_PARTS = 100  # the worst; each of the others gets one line
_DECADES = 6  # of a gauge, on each side of the tolerance; the template labels its ends
_ANSWERS = {True: "yes", False: "no", None: "not known"}


@dataclass(frozen=True)
class Pair:
    """One binary problem of a multiclass model, and its place on the page."""

    result: AuditRecord
    anchor: str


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


def audit_page(result: AuditRecord) -> str:
    pairs = [Pair(part, f"pair-{index}") for index, part in enumerate(result.parts)]
    return render(
        "audit.html",
        result=result,
        command=result.command or _python_call(result),
        grid=_grid(result.problem.classes, pairs),
        pairs=sorted(pairs, key=lambda pair: badness(pair.result), reverse=True),
        detailed=_DETAILED_PARTS,
        **_helpers(),
    )


def demo_page(demo: Demo) -> str:
    audits = list(zip(demo.introductions, demo.results, strict=True))
    return render("demo.html", audits=audits, **_helpers())


def notebook_view(result: AuditRecord) -> str:
    """It has no plots, and no style sheet, which could reach the rest of the notebook."""
    return render("notebook.html", result=result)


def _helpers() -> dict[str, Any]:
    """What audit_sections.html calls. Matplotlib loads here, so a notebook does not wait for it."""
    from svmcheck.report.html import audit_plots, impact_plots

    return {
        "plots": audit_plots,
        "impact_plot": impact_plots.impact_plot,
        "impact_bars": _impact_bars,
        "gauge_of": _gauge_of,
        "bars_of": _bars_of,
        "facts_of": _facts_of,
        "objective_remark": _objective_remark,
    }


def _grid(classes: Sequence[Any], pairs: list[Pair]) -> list[tuple[Any, list[Pair | None]]]:
    """The upper triangle, a row for each class but the last. Empty if it would be no help."""
    by_classes = {pair.result.problem.classes: pair for pair in pairs}
    if len(classes) > _GRID_CLASSES or any(pair.result.name for pair in pairs):
        return []
    rows = [(row, [by_classes.get((row, other)) for other in classes[1:]]) for row in classes[:-1]]
    return rows if any(any(cells) for _, cells in rows) else []


def _python_call(result: AuditRecord) -> str:
    """The call for a result that came from Python, which has to name the user's own objects."""
    problem = result.problem
    if result.source is None:
        return f"svmcheck.check(problem, solution, tol={result.tol!r})"
    C = 'float("inf")' if problem.C is None else repr(problem.C)
    settings = [f"C={C}"] * (problem.nu is None or problem.kind == "regression")
    if problem.nu is not None:
        settings.append(f"nu={problem.nu!r}")
    else:
        settings += [f"epsilon={problem.epsilon!r}"] * (problem.epsilon is not None)
        settings += [f"loss={problem.loss!r}", f"intercept={problem.intercept!r}"]
        if problem.intercept_scaling != 1:
            settings.append(f"intercept_scaling={problem.intercept_scaling!r}")
    weights = "  # and the same sample_weight and class_weight" * problem.weighted
    return f"svmcheck.audit(model, X, y, {', '.join(settings)}, tol={result.tol!r}){weights}"


def _gauge_of(finding: Finding) -> Gauge | None:
    value, tolerance = finding.value, finding.tolerance
    if value is None or not tolerance or math.isnan(ratio := value / tolerance):
        return None
    decades = np.clip(math.log10(ratio) if ratio > 0 else -math.inf, -_DECADES, _DECADES)
    return Gauge(round(50 + 47 * float(decades) / _DECADES, 1), number(ratio, 2))


def _bars_of(result: AuditRecord) -> list[Bar]:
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


def _impact_bars(impact: Impact) -> list[tuple[str, str, float, str]]:
    """Each with its name, its figure, its length in percent, and its style."""
    metric = "Accuracy" if impact.metric == "accuracy" else "R²"
    names = "Predictions that change", f"{metric} of this model", "and of the optimum"
    bars = zip(names, bars_of(impact), ("changed", "own", "bound"), strict=False)
    return [
        (name, figure.replace("-", "−"), round(100 * length, 2) or 0, style)
        for name, (length, figure), style in bars
    ]


def _objective_remark(result: AuditRecord) -> str:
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


def _facts_of(result: AuditRecord) -> Iterator[tuple[str, str]]:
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


def _row_facts(result: AuditRecord) -> Iterator[tuple[str, str]]:
    if (vectors := result.support_vectors) is not None:
        yield "Support vectors", f"{len(vectors.free):,} free, {len(vectors.bounded):,} bounded"
    if result.slack is not None:
        with np.errstate(all="ignore"):
            total, most = number(result.slack.sum()), number(result.slack.max())
        yield "Slack", f"{total} in all, {most} at most"
    if result.training_accuracy is not None:
        yield "Training accuracy", percent(result.training_accuracy, 4)
