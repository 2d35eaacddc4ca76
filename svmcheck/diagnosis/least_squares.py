"""The squared hinge without its clamp at zero, which is ridge regression on the labels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.tiles import blocks
from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.trial import Hypothesis
from svmcheck.limits import FEATURE_COLUMNS
from svmcheck.model.arrays import Vector, dense

_BLOCK_ROWS = 4096


def unclamped(bench: Bench) -> Iterator[Hypothesis]:
    """It is no SVM, so no cause names it. But it can lie close to the optimum for a small C."""
    stated, form = bench.stated, bench.form
    if stated.alpha is not None or stated.w is None or form.hard:
        return
    if not len(stated.w) <= min(len(form.y), FEATURE_COLUMNS) or bench.reference is None:
        return
    w, b = _ridge(form)
    diagnosis = Diagnosis(
        "unexplained",
        "this is the least-squares fit to the labels: its loss is (1 − y·f)² on every row",
        "Clamp the loss at zero, as max(0, 1 − y·f), so that rows beyond the margin cost nothing.",
    )
    fit = replace(stated, w=w, b=b)
    yield Hypothesis(diagnosis, fit, measured=bench.distance_to(fit))


def _ridge(form: Form) -> tuple[Vector, float]:
    """The minimiser of ½‖w‖² + Σ Cᵢ(yᵢ − f(xᵢ))², with the stated kind of intercept."""
    n, d = form.X.shape
    normal, moment = np.eye(d + 1), np.zeros(d + 1)
    normal[d, d] = 0.0 if form.free else 1 / (form.bias or 1.0)
    for rows in blocks(n, _BLOCK_ROWS):
        Z: Any = dense(form.X[rows])
        Z = np.column_stack([Z, np.full(len(Z), float(form.problem.intercept != "none"))])
        weighted = 2 * form.cost[rows] * Z.T
        normal += weighted @ Z
        moment += weighted @ form.y[rows]
    solution: Any = np.linalg.solve(normal, moment)
    return solution[:d], float(solution[d])
