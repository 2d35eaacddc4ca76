"""The table for choosing C with its curves, and a single leave-one-out count."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.ticker import PercentFormatter

from svmcheck.loo.choice import FOLDS, Choice, Counts
from svmcheck.loo.count import RULE, LeaveOneOut
from svmcheck.model.kernel import settings_of
from svmcheck.records.audit import ProblemSummary
from svmcheck.records.loo import ChoiceResult
from svmcheck.report import loo_table
from svmcheck.report.html.canvas import Canvas, Key, Plot, Shape, drawing
from svmcheck.report.html.page import number, render

_MOST_LABELS = 7
_CURVES: tuple[tuple[Key, Shape], ...] = (
    (Key("circle", "ink", "leave-one-out"), "line"),
    (Key("square", "positive", f"{FOLDS}-fold"), "dashed"),
    (Key("triangle", "negative", "support vectors"), "dotted"),
)
_PLOTS = [0, 1], [2]  # apart, since the support vectors would dwarf the errors


def choice_page(result: ChoiceResult) -> str:
    choice = result.choice
    counted = [trial for trial in choice.trials if trial.loo is not None]
    return render(
        "loo.html",
        result=result,
        headline=loo_table.headline(choice, partial(number, digits=6)),
        problem=_problem(choice),
        headings=loo_table.HEADINGS,
        rows=[(trial, loo_table.cells(trial)) for trial in choice.trials],
        plots=[_curves(counted, choice.best, shown) for shown in _PLOTS]
        if len(counted) > 1
        else [],
        notes=[*result.notes, *loo_table.remarks(choice)],
        loo=choice.best.loo,
        rule=RULE,
        folds=FOLDS,
    )


def count_page(loo: LeaveOneOut) -> str:
    return render("loo_count.html", loo=loo, rule=RULE)


def _problem(choice: Choice) -> ProblemSummary:
    """What the formula needs. The page describes the data in the result's own words."""
    problem, C = choice.problem, choice.best.C
    return ProblemSummary(
        rows=0,
        features=0,
        classes=(),
        C=None if math.isinf(C) else C,
        kernel=settings_of(problem.kernel),
        loss=problem.loss,
        intercept=problem.intercept,
        intercept_scaling=problem.intercept_scaling,
        weighted=False,
    )


def _curves(trials: list[Counts], best: Counts, shown: list[int]) -> Plot:
    rates = np.array([_rates(trial) for trial in trials]).T[shown]
    curves = [_CURVES[k] for k in shown]
    with drawing("C", "share of the rows") as canvas:
        across = _axis_of_C(canvas, [trial.C for trial in trials])
        for (key, dashes), rate in zip(curves, rates, strict=True):
            canvas.line(across, rate, Key(dashes, key.colour), linewidth=1)
            size = 3.5 if key.shape == "square" else 6.5  # so that equal rates both show
            canvas.marks(across, rate, key, markersize=size, clip_on=False)
        at = [trials.index(best)]
        ring = Key("ring", "pass", "the best C")
        canvas.marks(across[at], rates[0, at], ring, markeredgewidth=1.2, clip_on=False)
        canvas.axes.set_ylim(0, 1.1 * float(np.nan_to_num(rates, posinf=1).max()) or 0.01)
        canvas.axes.yaxis.set_major_formatter(PercentFormatter(1))
        names = ", ".join(key.label for key, _ in curves)
        return canvas.plot(f"Rates against C: {names}. The table has the numbers.")


def _rates(trial: Counts) -> tuple[float, float, float]:
    loo, folds = trial.loo, trial.cross_validation
    assert loo is not None
    assert folds is not None
    return loo.error_rate, folds.errors / loo.n, loo.support_vector_rate


def _axis_of_C(canvas: Canvas, values: Sequence[float]) -> np.ndarray:
    """Where each C goes on a log scale, with the hard margin one step past the last."""
    logs = np.log10(values)
    finite = logs[np.isfinite(logs)] if np.isfinite(logs).any() else np.zeros(1)
    step = float(np.ptp(finite)) / (_MOST_LABELS - 2) or 1.0
    across = np.where(np.isfinite(logs), logs, finite.max() + step)
    gap = float(np.ptp(across)) / _MOST_LABELS
    labelled = [0]
    for index in range(1, len(values)):
        if across[index] - across[labelled[-1]] >= gap:
            labelled.append(index)
    canvas.axes.set_xticks(across[labelled], [number(values[index]) for index in labelled])
    return across
