"""The report of an audit, binary or multiclass, that of the demo, and the view in a notebook.

A page gives the verdict, the impact, the cause and the remedy, then the checks that did not pass,
then the plots. The rest is folded. It draws only the sample of rows that the record holds, so it
does not grow with the data.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcheck.records.audit import AuditRecord, Demo, badness
from svmcheck.records.impact import Impact, bars_of
from svmcheck.report.html.page import number, render
from svmcheck.wording import percent

_GRID_CLASSES = 40
_DETAILED_PARTS = 100  # the worst; each of the others gets one line
_LISTED_PARTS = 6  # the rest are folded
_ANSWERS = {True: "yes", False: "no", None: "not known"}


@dataclass(frozen=True)
class Pair:
    """One binary problem of a multiclass model, and its place on the page."""

    result: AuditRecord
    anchor: str


def audit_page(result: AuditRecord) -> str:
    pairs = [Pair(part, f"pair-{index}") for index, part in enumerate(result.parts)]
    unmet = sum(part.verdict != "pass" for part in result.parts)
    return render(
        "audit.html",
        result=result,
        command=result.command or _python_call(result),
        grid=_grid(result.problem.classes, pairs),
        pairs=sorted(pairs, key=lambda pair: badness(pair.result), reverse=True),
        detailed=_DETAILED_PARTS,
        listed=len(pairs) if len(pairs) <= _LISTED_PARTS else min(unmet or 1, _LISTED_PARTS),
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
        "facts_of": _facts_of,
        "objective_remark": _objective_remark,
    }


def _grid(classes: Sequence[Any], pairs: list[Pair]) -> list[tuple[Any, list[Pair | None]]]:
    """The upper triangle, a row for each class but the last. Empty if it would be no help."""
    by_classes = {pair.result.problem.classes: pair for pair in pairs}
    if not 3 < len(classes) <= _GRID_CLASSES or any(pair.result.name for pair in pairs):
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


def _impact_bars(impact: Impact) -> list[tuple[str, str, float, str]]:
    """Each with its name, its figure, its length in percent, and its style."""
    metric = "Accuracy" if impact.metric == "accuracy" else "R²"
    names = "Predictions that change", f"{metric} of this model", f"{metric} of the optimum"
    bars = zip(names, bars_of(impact), ("changed", "own", "optimum"), strict=False)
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
    hard = " The model's objective ignores the rows that miss the hard margin, so it can be lower."
    summed = " Each objective is the sum over the binary problems."
    return (
        "The figures for the optimum are proven, with rounding errors allowed for."
        + hard * (result.problem.C is None and result.verdict != "pass")
        + summed * bool(result.parts)
    )


def _facts_of(result: AuditRecord) -> Iterator[tuple[str, str]]:
    if result.objective is not None:
        yield "Objective of this model", number(result.objective, 6)
    if math.isfinite(result.objective_bounds[0]):
        yield "Objective of the optimum", _range(result.objective_bounds)
    yield "Scores are optimal", _ANSWERS[result.classifier_optimal]
    if result.kkt_violation is not None:
        yield "Multipliers are optimal", _ANSWERS[result.multipliers_valid]
        yield "Worst row's KKT violation", number(result.kkt_violation)
    if result.duality_gap is not None:
        yield "Relative duality gap", number(result.duality_gap)
    if result.w_error_bound is not None:
        yield "Distance from the optimal w", f"at most {number(result.w_error_bound)}"
    if result.b is not None:
        yield "Intercept b", number(result.b, 6)
    if result.b_bounds is not None:
        yield "Optimal b", _range(result.b_bounds)
    if result.margin is not None:
        yield "Margin, 1/‖w‖", number(result.margin)
    yield from _row_facts(result)


def _range(bounds: Sequence[float]) -> str:
    low, high = (number(bound, 6) for bound in bounds)
    return low if low == high else f"{low} to {high}"


def _row_facts(result: AuditRecord) -> Iterator[tuple[str, str]]:
    if (vectors := result.support_vectors) is not None:
        yield (
            "Support vectors",
            f"{len(vectors):,}, of which {len(vectors.bounded):,} have α at its limit",
        )
    if result.slack is not None:
        with np.errstate(all="ignore"):
            total, most = number(result.slack.sum()), number(result.slack.max())
        yield "Slack", f"{total} in all, up to {most} in a row"
    if result.training_accuracy is not None:
        yield "Training accuracy", percent(result.training_accuracy, 4)
