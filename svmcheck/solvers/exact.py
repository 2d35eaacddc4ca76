"""The active-set method in rationals: exact, or in 256 bits where exact numbers grow too long.

In 256 bits the breakpoints are still exact. A direction comes from iterative refinement, with
residuals in rationals and corrections in float64, or on a small face from a solve in long floats.
From a float answer, one Newton step on the free rows is mostly enough. Any row that floats have
misplaced is then moved as usual.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from flint import arb_mat, ctx, fmpq

from svmcheck import limits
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
    rational,
    rational_form,
    rationals,
)
from svmcheck.arithmetic.space import Rational, Rationals, Witness
from svmcheck.bounds.exact import exactly_feasible, proves_inseparable
from svmcheck.bounds.objective import best_intercepts
from svmcheck.bounds.proposal import Overlap, Proposal
from svmcheck.model.arrays import Mask, Rows, Vector
from svmcheck.solvers.active_set import ActiveSet, Hessian
from svmcheck.solvers.equalities import Equalities, nu_intercepts
from svmcheck.solvers.hessians import FloatHessian
from svmcheck.tolerances import REFINED_BITS, REFINED_FLATNESS, REFINED_VIOLATION

_STEP_OVERHEAD = 8  # what a step costs with no free vector, counted in free vectors
_ROUNDED_LENGTH = 4  # of an irrational kernel's value as a rational, in floats


_DIRECT_ROWS = 48  # up to here a solve in long floats is the quicker
_MOST_DIRECT_ROWS = 400  # it takes three seconds
_CORRECTIONS = 16  # enough if each gains ten bits
_ACCURACY = 2.0**-10  # of the noise, so that rows which depend on the face are level too

# What things cost, in operations on one rational.
_PER_ROW = 40
_PER_FACE_ENTRY = 12
_PER_KERNEL_VALUE = 20
_PER_PRODUCT = 1 / 8  # FLINT multiplies whole matrices of integers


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
    return _witness_at(H.exact, run.alpha, enabled) if run.optimal else run.ray


def rational_start(H: RationalHessian, guess: Vector | None) -> Rationals:
    """A guess in its box. Rows at their float bound are put on their exact one."""
    if guess is None or not np.isfinite(guess).all():
        return 0 * H.y
    alpha = rationals(np.maximum(guess, 0))
    if not H.form.boxed:
        return alpha
    return np.where(guess >= H.form.cost, H.cost, np.minimum(alpha, H.cost))


def _witness_at(exact: RationalForm, alpha: Rationals, rows: Mask) -> Witness:
    low, high = exact_intercepts(exact, alpha, rows)
    return Witness(alpha, (low + high) / 2)


def exactly(
    form: Form, guess: Vector | None, budget: int | None = None
) -> Proposal | Overlap | None:
    """`solve_exactly` on the whole problem."""
    H = RationalHessian(form)
    found = solve_exactly(H, form.active, guess, budget)
    if isinstance(found, Witness):
        return _proposal(H.exact, found)
    return found if found is not None and proves_inseparable(form, *found) else None


def _proposal(exact: RationalForm, witness: Witness) -> Proposal | None:
    """None if the optimum lies outside the range of float64."""
    alpha, b = nearest_floats(witness.alpha), nearest(witness.b)
    w = exact.float_weights(witness.alpha * exact.y) if exact.form.linear else None
    finite = all(np.isfinite(part).all() for part in (alpha, b, 0.0 if w is None else w))
    return Proposal(alpha, w, witness) if finite else None


def exact_budget(form: Form, free: int) -> int | None:
    """The steps that a caller who did not ask for the exact solver can be made to wait for."""
    if len(form.y) <= limits.SMALL_ROWS:
        return None
    # Multiplication costs the square of the length.
    length = (free + _STEP_OVERHEAD) * (1 if is_rational(form.kernel) else _ROUNDED_LENGTH)
    step = len(form.y) * length**2
    return 0 if free > limits.EXACT_ROWS else limits.EXACT_WORK // step


def budget_from(form: Form, alpha: Vector) -> int | None:
    """The same for a run that starts from α. It is 0 if the columns needed cannot be held."""
    budget = exact_budget(form, int(np.count_nonzero((alpha > 0) & (alpha < form.upper))))
    columns = len(alpha) if len(alpha) <= limits.SMALL_ROWS else int(np.count_nonzero(alpha))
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


def can_refine(form: Form, alpha: Vector) -> bool:
    columns = int(np.count_nonzero(alpha))
    return len(alpha) <= limits.REFINED_ROWS and affordable(form, columns, limits.REFINED_REACH)


def refined(H: "LongHessian", guess: Vector) -> tuple[Proposal | None, bool]:
    """An exactly feasible α that is no worse than the guess, and whether it is the optimum."""
    run = ActiveSet(H, rational_start(H, guess), H.form.active)
    H.work = 0.0
    with suppress(np.linalg.LinAlgError):
        for taken, _ in enumerate(run.steps()):
            if taken and H.work > limits.REFINED_WORK:
                break
    if run.ray is not None:
        return None, False
    alpha = exactly_feasible(H.exact, run.alpha)
    return _proposal(H.exact, _witness_at(H.exact, alpha, H.form.active)), run.optimal


class LongHessian(RationalHessian):
    """The Hessian of refinement. It keeps count of its `work`, so it serves one run."""

    def __init__(self, floats: FloatHessian) -> None:
        super().__init__(floats.form)
        self.floats, self.scale, self.work = floats, floats.scale, 0.0
        self._noise = rational(REFINED_VIOLATION) * rational(floats.scale)
        self._flat = rational(REFINED_FLATNESS) * rational(floats.mean_square)
        self._seen = np.zeros(len(self.y), dtype=bool)

    def image(self, rows: Rows, c: Rationals) -> Rationals:
        self._seen[rows], new = True, np.count_nonzero(~self._seen[rows])
        if self.form.linear:
            per_row = _PER_PRODUCT * len(self.form.columns.indices)
        else:
            per_row = _PER_PRODUCT * len(rows) + _PER_KERNEL_VALUE * new
        self.work += len(self.y) * (_PER_ROW + per_row)
        return super().image(rows, c)

    def breakpoints(self, image: Rationals, c: Rationals) -> tuple[Rationals, Any]:
        return super().breakpoints(image, c)[0], self._noise

    def times(self, rows: Rows, c: Rationals) -> Rationals:
        if len(rows) ** 2 > len(self.y):
            return self.image(rows, c)[rows]
        return super().times(rows, c)

    def curvature(self, rows: Rows, c: Rationals) -> Rational:
        value = super().curvature(rows, c)
        return value if value > self._flat * (c @ c) else ZERO

    def independent(self, rows: Rows) -> Rows:
        return self.floats.independent(rows)

    def shortened(self, length: Rational) -> Rational:
        unit = _power_of_two(fmpq(length)) / 2**REFINED_BITS
        return (length / unit).floor() * unit

    def solve(self, face: Rows, rhs: Rationals) -> Rationals:
        if len(face) > _DIRECT_ROWS:
            try:
                return self._by_refinement(face, rhs)
            except np.linalg.LinAlgError:
                if len(face) > _MOST_DIRECT_ROWS:
                    raise
        return self._directly(face, rhs)

    def _by_refinement(self, face: Rows, rhs: Rationals) -> Rationals:
        basis = self.null_space(face)
        c, residual = 0 * rhs, basis.reduce(rhs)
        size = abs(residual).max()
        for _ in range(_CORRECTIONS):
            if size <= self._noise * rational(_ACCURACY):
                return np.asarray(c)
            unit = _power_of_two(size)  # so that nothing underflows
            measured = np.zeros(len(face))  # from each row's anchor
            measured[basis.others] = nearest_floats(residual / unit)
            correction = self.floats.solve(face, measured)[basis.others]
            if not np.isfinite(correction).all():
                break
            c = c + basis.expand(rationals(correction) * unit)
            residual = basis.reduce(rhs - self.times(face, c))
            size, before = abs(residual).max(), size
            if size > before / 2:
                break
        raise np.linalg.LinAlgError("ill-conditioned face")

    def _directly(self, face: Rows, rhs: Rationals) -> Rationals:
        basis = self.null_space(face)
        self.work += len(face) ** 2 * (_PER_FACE_ENTRY + _PER_PRODUCT * len(face))
        with ctx.workprec(2 * REFINED_BITS):
            A, v = (arb_mat(as_flint(M)) for M in (self._reduced(face), basis.reduce(rhs)))
            try:
                solution = A.solve(v, algorithm="approx").entries()
            except ZeroDivisionError:
                raise np.linalg.LinAlgError("singular face") from None
        return basis.expand(np.array([x.mid().fmpq() for x in solution], dtype=object))


def _power_of_two(value: Rational) -> Rational:
    """Within a factor of two of a positive value."""
    return fmpq(2) ** (value.p.bit_length() - value.q.bit_length())
