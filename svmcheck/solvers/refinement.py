"""The active-set method in 256 bits, to sharpen a float answer where rationals would grow too long.

Breakpoints are exact. A direction comes from iterative refinement, with residuals in rationals and
corrections in float64, or on a small face from a solve in long floats. From a good start one Newton
step on the free rows is enough. Any row that floats have misplaced is then moved as usual.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from flint import arb_mat, ctx, fmpq

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import (
    ZERO,
    affordable,
    as_flint,
    nearest_floats,
    rational,
    rationals,
)
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.bounds.exact import exactly_feasible
from svmcheck.bounds.proposal import Proposal
from svmcheck.model.arrays import Rows, Vector
from svmcheck.solvers.active_set import ActiveSet
from svmcheck.solvers.exact import RationalHessian, exact_proposal, rational_start, witness_at
from svmcheck.solvers.hessians import FloatHessian
from svmcheck.tolerances import REFINED_BITS, REFINED_FLATNESS, REFINED_VIOLATION

_DIRECT_ROWS = 48  # up to here a solve in long floats is the quicker
_MOST_DIRECT_ROWS = 400  # it takes three seconds
_CORRECTIONS = 16  # enough if each gains ten bits
_ACCURACY = 2.0**-10  # of the noise, so that rows which depend on the face are level too

# What things cost, in operations on one rational.
_PER_ROW = 40
_PER_FACE_ENTRY = 12
_PER_KERNEL_VALUE = 20
_PER_PRODUCT = 1 / 8  # FLINT multiplies whole matrices of integers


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
    return exact_proposal(H.exact, witness_at(H.exact, alpha, H.form.active)), run.optimal


class LongHessian(RationalHessian):
    """It keeps count of its `work`, so it serves one run."""

    def __init__(self, floats: FloatHessian) -> None:
        super().__init__(floats.form)
        self.floats, self.scale, self.work = floats, floats.scale, 0.0
        self._noise = rational(REFINED_VIOLATION) * rational(floats.scale)
        self._flat = rational(REFINED_FLATNESS) * rational(floats.mean_square)
        self._seen = np.zeros(len(self.y), dtype=bool)

    def image(self, rows: Rows, c: Rationals) -> Rationals:
        self._seen[rows], new = True, np.count_nonzero(~self._seen[rows])
        if self.form.linear:
            per_row = _PER_PRODUCT * self.form.X.shape[1]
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
