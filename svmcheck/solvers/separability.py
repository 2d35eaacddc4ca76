"""Find a proof that a hard margin has no solution, and report it."""

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import (
    affordable,
    as_flint,
    entries,
    is_rational,
    nearest_floats,
    rational,
    rationals,
)
from svmcheck.arithmetic.space import Rationals
from svmcheck.bounds.exact import proves_inseparable
from svmcheck.bounds.proposal import Overlap
from svmcheck.limits import COMPILED_ROWS, EXACT_ROWS, FEATURE_ENTRIES, RATIONAL_ENTRIES
from svmcheck.model.arrays import Dense, Rows, Vector, dense
from svmcheck.model.problem import changed
from svmcheck.solvers.active_set import ActiveSet
from svmcheck.solvers.errors import NotSeparableError
from svmcheck.solvers.exact import RationalHessian, exact_budget, solve_exactly
from svmcheck.solvers.floats import float_hessian, solve_in_floats
from svmcheck.solvers.sizes import rank_bound

_ROWS_NAMED = 8


def conflicting_rows(form: Form) -> Overlap | None:
    """One point with both labels, which no kernel separates."""
    rows = np.flatnonzero(form.active)
    if not form.columns.are_at_most(FEATURE_ENTRIES // len(rows)):
        return None
    group = np.unique(_dense_rows(form, rows), axis=0, return_inverse=True)[1].ravel()
    positive = form.y[rows] > 0
    shared, i, j = np.intersect1d(group[positive], group[~positive], return_indices=True)
    if not len(shared):
        return None
    return proven(
        form,
        Overlap(np.array([rows[positive][i[0]], rows[~positive][j[0]]]), rationals(np.ones(2))),
    )


def overlap_after(run: ActiveSet) -> Overlap | None:
    """Carry on exactly with the rows on which a float run gave up."""
    form, breakpoints = run.H.form, run.breakpoints()[0]
    suspects = np.flatnonzero(run.alpha) if run.ray is None else run.ray.rows
    if overlap := _overlap_among(form, run.alpha, suspects):
        return overlap
    # Columns that are dependent only up to rounding may still separate so few rows, by a hair.
    # Rows of every margin, from the worst to the best, leave no such freedom.
    level = np.median(breakpoints[suspects]) if form.free and len(suspects) else 0
    rows = np.flatnonzero(form.active)
    by_margin = rows[np.argsort((form.y * (level - breakpoints))[rows])]
    sample = by_margin[np.linspace(0, len(rows) - 1, EXACT_ROWS // 2).astype(int)]
    return _linear_overlap(form, np.union1d(suspects, sample)) if form.linear else None


def overlap_in_a_sample(form: Form) -> Overlap | None:
    """If some rows cannot be separated, neither can all."""
    sides = (np.flatnonzero(form.active & (form.y == sign)) for sign in (-1, 1))
    rows = np.concatenate([side[:: 2 * len(side) // COMPILED_ROWS + 1] for side in sides])
    X = form.gram(rows) if form.kernel.name == "precomputed" else form.X[rows]
    H = float_hessian(Form(changed(form.problem, X=X, y=form.y[rows], sample_weight=None)))
    run = None if H is None else solve_in_floats(H)
    found = None if run is None or run.optimal else overlap_after(run)
    return found and proven(form, Overlap(rows[found.rows], found.weights))


def _linear_overlap(form: Form, rows: Rows) -> Overlap | None:
    """λ ≥ 0 with Σλyx = 0. In exact echelon form, floats can see which rows it needs."""
    if not form.columns.are_at_most(min(len(rows), EXACT_ROWS) - 1):
        return None
    X = _dense_rows(form, rows)
    if form.problem.intercept != "none":
        X = np.column_stack([X, np.ones(len(rows))])
    equations = _echelon(rationals(X.T * form.y[rows]))
    from scipy.optimize import nnls  # slow to import

    system = np.vstack([*map(nearest_floats, equations), np.ones(len(rows))])
    try:
        needed = np.flatnonzero(nnls(system, np.eye(len(system))[-1])[0])
    except (ValueError, RuntimeError):  # overflow, or no convergence
        return None
    reduced = _echelon(equations[:, needed])
    if len(reduced) != len(needed) - 1:
        return None
    return proven(form, Overlap(rows[needed], np.append(-reduced[:, -1], rational(1))))


def _dense_rows(form: Form, rows: Rows) -> Dense:
    return dense(form.columns.packed(form.X[rows]))


def _echelon(A: Rationals) -> Rationals:
    """The non-zero rows of the reduced row echelon form."""
    echelon, rank = as_flint(A).rref()
    return entries(echelon).reshape(A.shape)[:rank]


def _overlap_among(form: Form, alpha: Vector, suspects: Rows) -> Overlap | None:
    """If a few rows cannot be separated, neither can all. An irrational kernel proves nothing."""
    one_of_each = [np.argmax(form.active & (form.y == sign)) for sign in (-1, 1)]
    rows = np.union1d(suspects, one_of_each)
    if len(rows) > EXACT_ROWS or not is_rational(form.kernel):
        return None
    stored = form.stored_gram is not None
    X, kernel = (form.gram(rows), "precomputed") if stored else (form.X[rows], form.kernel)
    part = Form(changed(form.problem, X=X, y=form.y[rows], kernel=kernel, sample_weight=None))
    if not affordable(part, len(rows)):
        return None
    budget = exact_budget(part, min(len(rows), rank_bound(part)))
    found = solve_exactly(RationalHessian(part), part.active, alpha[rows], budget)
    return (
        proven(form, Overlap(rows[found.rows], found.weights))
        if isinstance(found, Overlap)
        else None
    )


def proven(form: Form, overlap: Overlap) -> Overlap | None:
    return overlap if proves_inseparable(form, *overlap) else None


def not_separable(form: Form, overlap: Overlap) -> NotSeparableError:
    rows, positive = overlap.rows, form.y[overlap.rows] > 0
    exact = overlap.weights / max(overlap.weights[positive].sum(), overlap.weights[~positive].sum())
    weights = np.zeros(len(form.y))
    weights[rows] = nearest_floats(exact)
    point = None
    if form.kernel.name != "precomputed" and form.columns.are_at_most(
        RATIONAL_ENTRIES // len(rows)
    ):
        X = rationals(_dense_rows(form, rows))
        one, other = ((exact * side) @ X for side in (positive, ~positive))
        point = form.columns.unpacked(nearest_floats(one)) if (one == other).all() else None
    named = np.flatnonzero(weights)
    listed = ", ".join(map(str, named[:_ROWS_NAMED])) + ", ..." * (len(named) > _ROWS_NAMED)
    shapes = "cones" if form.problem.intercept == "none" else "convex hulls"
    return NotSeparableError(
        f"No hard margin separates the classes: their {shapes} meet, as rows {listed} show "
        "(counting from 0). Use a finite C.",
        point,
        weights,
    )
