"""The report of an audit, binary or multiclass, and that of the demo."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from svmcheck.auditing.demo import Demo
from svmcheck.auditing.parts.multiclass import badness
from svmcheck.auditing.result import Result
from svmcheck.report.html import audit_plots, figures
from svmcheck.report.html.fit_plot import fit_plot
from svmcheck.report.html.kkt_plot import kkt_plot, offenders
from svmcheck.report.html.opening import opening_of
from svmcheck.report.html.page import render

_GRID_CLASSES = 40
_DETAILED_PARTS = 100  # the worst; each of the others gets one line

_HELPERS = {
    "opening_of": opening_of,
    "gauge_of": figures.gauge_of,
    "bars_of": figures.bars_of,
    "facts_of": figures.facts_of,
    "objective_remark": figures.objective_remark,
    "data_plot": audit_plots.data_plot,
    "histogram_plot": audit_plots.histogram_plot,
    "spectrum_plot": audit_plots.spectrum_plot,
    "spectrum_range": audit_plots.spectrum_range,
    "fit_plot": fit_plot,
    "kkt_plot": kkt_plot,
    "offenders": offenders,
}


@dataclass(frozen=True)
class Pair:
    """One binary problem of a multiclass model, and its place on the page."""

    result: Result
    anchor: str


def audit_page(result: Result) -> str:
    record = result._saved
    pairs = [Pair(part, f"pair-{index}") for index, part in enumerate(record.parts)]
    return render(
        "audit.html",
        result=record,
        command=record.command or _python_call(record),
        grid=_grid(record.problem.classes, pairs),
        pairs=sorted(pairs, key=lambda pair: badness(pair.result), reverse=True),
        detailed=_DETAILED_PARTS,
        **_HELPERS,
    )


def demo_page(demo: Demo) -> str:
    audits = list(zip(demo.introductions, (r._saved for r in demo.results), strict=True))
    return render("demo.html", audits=audits, **_HELPERS)


def _grid(classes: Sequence[Any], pairs: list[Pair]) -> list[tuple[Any, list[Pair | None]]]:
    """The upper triangle, a row for each class but the last. Empty if it would be no help."""
    by_classes = {pair.result.problem.classes: pair for pair in pairs}
    if len(classes) > _GRID_CLASSES or any(pair.result.name for pair in pairs):
        return []
    rows = [(row, [by_classes.get((row, other)) for other in classes[1:]]) for row in classes[:-1]]
    return rows if any(any(cells) for _, cells in rows) else []


def _python_call(result: Result) -> str:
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
