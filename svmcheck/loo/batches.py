"""Refits of a large problem, many at a time: paths propose, SMO tightens, and `proofs` decides."""

from collections.abc import Iterator

import numpy as np

from svmcheck.bounds.certificate import feasible
from svmcheck.loo.fit import Fit
from svmcheck.loo.limits import SMO_STEPS_PER_ROW
from svmcheck.loo.paths import ends_of_paths
from svmcheck.loo.products import Products, Stored
from svmcheck.loo.proofs import Proofs
from svmcheck.loo.tolerances import SMO_GOALS
from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.solvers.floats import signed_box
from svmcheck.solvers.smo import smo


def settle(fit: Fit, rows: Rows) -> Vector:
    """The sign of each row's margin when it alone is left out, or NaN where none is proven."""
    alpha = proposals(fit, rows)
    signs = Proofs(fit.anchor, fit.high, rows, alpha).signs()
    unproven = np.flatnonzero(np.isnan(signs))
    runs = {k: tightened(fit.products, alpha[k], rows[[k]]) for k in unproven}
    while better := {k: a for k in unproven if (a := next(runs[k], None)) is not None}:
        tried, alpha = np.array([*better]), np.array([*better.values()])
        signs[tried] = Proofs(fit.anchor, fit.high, rows[tried], alpha).signs()
        unproven = tried[np.isnan(signs[tried])]
    return signs


def proposals(fit: Fit, rows: Rows) -> Dense:
    """A line of α for each row left out."""
    fit.prepare()
    y = fit.form.y
    return ends_of_paths(fit.tableau, fit.alpha * y, fit.residual, signed_box(fit.form), rows) * y


def tightened(products: Products, alpha: Vector, held_out: Rows) -> Iterator[Vector]:
    """Ever better α without these rows, while SMO reaches its goals. It needs a stored matrix."""
    if not isinstance(products, Stored):
        return
    form, alpha = products.form, alpha.copy()
    low, high = signed_box(form)
    low[held_out] = high[held_out] = alpha[held_out] = 0
    c = feasible(form, alpha) * form.y
    knots, budget = products.knots(c), SMO_STEPS_PER_ROW * len(c)
    for goal in SMO_GOALS:
        violation = smo(products.H, knots, c, (low, high), free=form.free, goal=goal, budget=budget)
        if np.isfinite(c).all():
            yield np.abs(c)
        if not violation <= goal:
            return
