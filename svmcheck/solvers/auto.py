"""The certified default: float64 first, then higher precision, then rationals."""

import numpy as np

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.space import Space, Witness
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.proposal import Overlap
from svmcheck.model.arrays import Vector
from svmcheck.model.problem import changed
from svmcheck.solvers.certified import Attempt, attempt, exact_attempt
from svmcheck.solvers.coordinates import by_coordinates, is_wide
from svmcheck.solvers.decomposition import decomposed
from svmcheck.solvers.exact import RationalHessian, budget_from, solve_exactly
from svmcheck.solvers.floats import solution_of, solve_in_floats
from svmcheck.solvers.hessians import float_hessian
from svmcheck.solvers.separability import conflicting_rows, overlap_after, proven
from svmcheck.tolerances import CERTIFIED_GAP, CERTIFIED_W, SMO_VIOLATION


def search(
    space: Space, model: Candidate | None = None, *, persistent: bool = True
) -> Attempt | Overlap | None:
    """The best answer within the limits, certified as far as it goes, or a proven overlap.

    A model is a place to start from. Unless persistent, it leaves out the exact solver where that
    may take seconds.
    """
    form = space.form
    if form.hard and not form.linear and (overlap := conflicting_rows(form)):
        return overlap
    if (H := float_hessian(form)) is None:
        found = _without_a_matrix(space, model)
        alpha = np.asarray(found.certificate.candidate.alpha) if found else np.zeros(len(form.y))
        settled = found is not None and found.passes
        if form.hard and not settled and (overlap := _overlap_in_a_sample(form)):
            return overlap
    else:
        run = solve_in_floats(H, model)
        if form.hard and not run.optimal and (overlap := overlap_after(run)):
            return overlap
        solution, alpha, settled = solution_of(H, run), run.alpha, run.optimal
        found = None if solution is None else attempt(space, solution, "float64", CERTIFIED_GAP)

    small = len(form.y) <= limits.SMALL_ROWS
    if found and found.meets(CERTIFIED_GAP) and (found.w_error <= CERTIFIED_W or not small):
        return found
    if not (persistent or (small and form.linear)):
        return found
    if (budget := budget_from(form, alpha)) == 0:
        return found
    # A run that went astray is a worse start than none: its α is huge, and inside the box.
    return exactly(space, alpha if settled or not small else None, budget) or found


def _without_a_matrix(space: Space, model: Candidate | None) -> Attempt | None:
    """Sparse rows are quickest one at a time."""
    if is_wide(space.form) and not isinstance(space.form.X, np.ndarray):
        rough = by_coordinates(space.form, SMO_VIOLATION, model)
        if (found := attempt(space, rough, "float64", CERTIFIED_GAP)).meets(CERTIFIED_GAP):
            return found
        model = found.certificate.candidate
    solution = decomposed(space, model)
    return None if solution is None else attempt(space, solution, "float64", CERTIFIED_GAP)


def _overlap_in_a_sample(form: Form) -> Overlap | None:
    """If some rows cannot be separated, neither can all."""
    sides = (np.flatnonzero(form.active & (form.y == sign)) for sign in (-1, 1))
    rows = np.concatenate([side[:: 2 * len(side) // limits.COMPILED_ROWS + 1] for side in sides])
    X = form.gram(rows) if form.kernel.name == "precomputed" else form.X[rows]
    H = float_hessian(Form(changed(form.problem, X=X, y=form.y[rows], sample_weight=None)))
    run = None if H is None else solve_in_floats(H)
    found = None if run is None or run.optimal else overlap_after(run)
    return found and proven(form, Overlap(rows[found.rows], found.weights))


def exactly(
    space: Space, guess: Vector | None, budget: int | None = None
) -> Attempt | Overlap | None:
    H = RationalHessian(space.form)
    found = solve_exactly(H, space.form.active, guess, budget)
    if isinstance(found, Witness):
        return exact_attempt(space, H.exact, found)
    return None if found is None else proven(space.form, found)
