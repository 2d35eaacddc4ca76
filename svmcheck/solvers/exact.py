"""The active-set method in rational arithmetic."""

from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import (
    ZERO,
    RationalForm,
    affordable,
    as_flint,
    entries,
    is_rational,
    nearest,
    nearest_floats,
    rational_form,
    rationals,
)
from svmcheck.arithmetic.space import Rational, Rationals, Witness
from svmcheck.bounds.exact import proves_inseparable
from svmcheck.bounds.objective import best_intercepts
from svmcheck.bounds.proposal import Overlap, Proposal
from svmcheck.limits import EXACT_ROWS, EXACT_WORK, SMALL_ROWS
from svmcheck.model.arrays import Mask, Rows, Vector
from svmcheck.solvers.active_set import ActiveSet, Hessian
from svmcheck.solvers.equalities import Equalities, nu_intercepts

_STEP_OVERHEAD = 8  # what a step costs with no free vector, counted in free vectors
_ROUNDED_LENGTH = 4  # of an irrational kernel's value as a rational, in floats


class RationalHessian(Hessian):
    """The image is Hc."""

    def __init__(self, form: Form) -> None:
        self.form, self.exact = form, rational_form(form)
        self.y, self.cost = self.exact.y, self.exact.cost
        self._at_zero = self.y * self.exact.fixed_target
        self.equalities = Equalities(form, self.exact.totals)

    def image(self, rows: Rows, c: Rationals) -> Rationals:
        full = 0 * self.y
        full[rows] = c
        image = self.exact.times(full)
        image[rows] += self.exact.ridge[rows] * c
        return image + self.exact.bias * c.sum() if self.form.bias else image

    def breakpoints(self, image: Rationals, c: Rationals) -> tuple[Rationals, Any]:
        return self._at_zero - image, ZERO

    def times(self, rows: Rows, c: Rationals) -> Rationals:
        return entries(as_flint(self._block(rows)) * as_flint(c))

    def curvature(self, rows: Rows, c: Rationals) -> Rational:
        return c @ self.times(rows, c)

    def solve(self, face: Rows, rhs: Rationals) -> Rationals:
        basis = self.null_space(face)
        try:
            c = entries(as_flint(self._reduced(face)).solve(as_flint(basis.reduce(rhs))))
        except ZeroDivisionError:
            raise np.linalg.LinAlgError("singular face") from None
        return basis.expand(c)

    def independent(self, rows: Rows) -> Rows:
        """The pivot columns of a PSD matrix pick out a non-singular principal submatrix."""
        if not (basis := self.null_space(rows)).size:
            return rows
        matrix = as_flint(self._reduced(rows))
        if matrix.rank() == basis.size:
            return rows
        echelon, rank = matrix.rref()
        pivots = np.argmax(entries(echelon).reshape(matrix.nrows(), -1)[:rank] != 0, axis=1)
        return basis.rows_of(pivots)

    def _block(self, rows: Rows) -> Rationals:
        H = self.exact.block(rows, rows) + self.exact.bias
        H[np.diag_indices(len(rows))] += self.exact.ridge[rows]
        return np.asarray(H)

    def _reduced(self, face: Rows) -> Rationals:
        return self.null_space(face).reduce_square(self._block(face))


def solve_exactly(
    H: RationalHessian, enabled: Mask, guess: Vector | None = None, budget: int | None = None
) -> Witness | Overlap | None:
    """The optimum on the enabled rows, with b in the middle of its interval; or a proof that there
    is none; or None if the budget of steps runs out. A guess only saves steps.
    """
    run = ActiveSet(H, rational_start(H, guess), enabled)
    run.run(budget)
    return witness_at(H.exact, run.alpha, enabled) if run.optimal else run.ray


def rational_start(H: RationalHessian, guess: Vector | None) -> Rationals:
    """A guess in its box. Rows at their float bound are put on their exact one."""
    if guess is None or not np.isfinite(guess).all():
        return 0 * H.y
    alpha = rationals(np.maximum(guess, 0))
    if not H.form.boxed:
        return alpha
    return np.where(guess >= H.form.cost, H.cost, np.minimum(alpha, H.cost))


def witness_at(exact: RationalForm, alpha: Rationals, rows: Mask) -> Witness:
    low, high = exact_intercepts(exact, alpha, rows)
    return Witness(alpha, (low + high) / 2)


def exactly(
    form: Form, guess: Vector | None, budget: int | None = None
) -> Proposal | Overlap | None:
    """`solve_exactly` on the whole problem."""
    H = RationalHessian(form)
    found = solve_exactly(H, form.active, guess, budget)
    if isinstance(found, Witness):
        return exact_proposal(H.exact, found)
    return found if found is not None and proves_inseparable(form, *found) else None


def exact_proposal(exact: RationalForm, witness: Witness) -> Proposal | None:
    """None if the optimum lies outside the range of float64."""
    alpha, b = nearest_floats(witness.alpha), nearest(witness.b)
    w = nearest_floats(exact.weights(witness.alpha * exact.y)) if exact.form.linear else None
    finite = all(np.isfinite(part).all() for part in (alpha, b, 0.0 if w is None else w))
    return Proposal(alpha, w, witness) if finite else None


def exact_budget(form: Form, free: int) -> int | None:
    """The steps that a caller who did not ask for the exact solver can be made to wait for."""
    if len(form.y) <= SMALL_ROWS:
        return None
    # Multiplication costs the square of the length.
    length = (free + _STEP_OVERHEAD) * (1 if is_rational(form.kernel) else _ROUNDED_LENGTH)
    step = len(form.y) * length**2
    return 0 if free > EXACT_ROWS else EXACT_WORK // step


def budget_from(form: Form, alpha: Vector) -> int | None:
    """The same for a run that starts from α. It is 0 if the columns needed cannot be held."""
    budget = exact_budget(form, int(np.count_nonzero((alpha > 0) & (alpha < form.upper))))
    columns = len(alpha) if len(alpha) <= SMALL_ROWS else int(np.count_nonzero(alpha))
    return budget if affordable(form, columns) else 0


def exact_intercepts(
    exact: RationalForm, alpha: Rationals, rows: Mask
) -> tuple[Rational, Rational]:
    """Every optimal b, for an optimal α."""
    c = alpha * exact.y
    if not exact.form.free:
        return (exact.bias * c.sum(),) * 2
    breakpoints = (exact.y * exact.fixed_target - exact.times(c))[rows]
    form, y, cost = exact.form, exact.form.y[rows], exact.cost[rows]
    if form.mass:
        return nu_intercepts(form, breakpoints, y > 0, cost, exact.mass)[:2]
    return best_intercepts(form, breakpoints, y > 0, cost, total=exact.total)
