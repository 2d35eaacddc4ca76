"""The problem in rational arithmetic. Every float is a rational, so nothing is lost."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpq_mat
from numpy.typing import NDArray

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.model.arrays import Matrix, Rows, Vector, dense
from svmcheck.model.formulas import Exact
from svmcheck.model.kernel import Kernel, formula_of, kernel_matrix
from svmcheck.tolerances import KERNEL_BITS

ZERO = fmpq(0)


def rational(value: float) -> Rational:
    return fmpq(*float(value).as_integer_ratio())


def rationals(values: NDArray[Any]) -> Rationals:
    return np.array([rational(v) for v in values.ravel().tolist()], dtype=object).reshape(
        values.shape
    )


def nearest(value: Rational) -> float:
    """The nearest float, or infinity past the largest."""
    exact = fmpq(value)
    try:
        return int(exact.p) / int(exact.q)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def nearest_floats(values: Rationals) -> Vector:
    return np.array([nearest(value) for value in values], dtype=np.float64)


def as_flint(A: Rationals) -> Any:
    """A matrix, or a vector as a column. FLINT multiplies far faster than NumPy's objects do."""
    return fmpq_mat(A.shape[0], A.shape[1] if A.ndim == 2 else 1, A.ravel().tolist())


def entries(matrix: Any) -> Rationals:
    return np.array(matrix.entries(), dtype=object)


def is_psd(K: Rationals) -> bool:
    """A symmetric K has no negative eigenvalue exactly when det(tI + K) has no negative term."""
    return bool((K == K.T).all()) and all(c >= 0 for c in as_flint(-K).charpoly().coeffs())


def is_rational(kernel: Kernel) -> bool:
    """Whether the kernel takes rational values. A user's own values count as exact."""
    formula = formula_of(kernel)
    return formula is None or formula.rational


def affordable(form: Form, columns: int) -> bool:
    """Whether this many columns of the kernel matrix can be held in rationals."""
    n, d = map(int, form.X.shape)
    if form.stored_gram is not None:
        return n * columns <= limits.RATIONAL_ENTRIES
    formula = formula_of(form.kernel)
    if formula is None or n * d > limits.RATIONAL_ENTRIES:
        return False
    factors = formula.factors(d)
    return form.linear or (
        n * columns <= limits.RATIONAL_ENTRIES
        and n * columns * d * factors <= limits.RATIONAL_WORK
        and factors <= limits.RATIONAL_FACTORS
    )


class RationalForm:
    """A `Form` with exact numbers. Columns of the kernel matrix are computed as they are needed.

    An irrational kernel is rounded to KERNEL_BITS; `kernel_error` bounds the error of every
    entry handed out so far. `totals` are those of the form's equalities.
    """

    def __init__(self, form: Form) -> None:
        self.form, problem = form, form.problem
        self.y, self.target = rationals(form.y), rationals(form.target)
        price = 1 if form.hard else rational(problem.C)  # a hard margin never reads the cost
        self.cost: Rationals = rationals(form.weights) * price
        nu = fmpq(*Fraction(repr(problem.nu or 0)).as_integer_ratio())  # the decimal that was typed
        self.total = nu * self.cost.sum() if form.total else ZERO
        self.mass, self.totals = ZERO, [self.total] * form.free
        if form.mass:
            sides = (2 * self.cost[rows].sum() for rows, _ in form.equalities)
            self.mass = min(nu * self.cost[: len(problem.y)].sum(), *sides)
            self.totals = [self.mass / 2, -self.mass / 2]
        if form.mirrored:  # t − ε, without its rounding
            self.target = self.y * rationals(problem.y[form.origin]) - rational(
                problem.epsilon or 0
            )
        self.fixed_target = rationals(form.fixed_target) if form.mass else self.target
        ridge = [1 / (2 * cost) if form.squared and cost else ZERO for cost in self.cost]
        self.ridge: Rationals = np.array(ridge, dtype=object)
        self.bias = rational(problem.intercept_scaling) ** 2 if form.bias else ZERO
        self.kernel_error = ZERO
        self._columns: dict[int, Rationals] = {}

    @cached_property
    def X(self) -> Rationals:
        return rationals(dense(self.form.X))

    @cached_property
    def provably_psd(self) -> bool:
        """Whether K needs no lift: by its spectrum, or for a small singular K by an exact test."""
        form, rows = self.form, np.flatnonzero(self.form.active)
        testable = is_rational(form.kernel) and len(rows) <= limits.SMALL_ROWS
        return not form.spectrum.lift or (testable and is_psd(self.block(rows, rows)))

    def weights(self, coef: Rationals) -> Rationals:
        """Σ cⱼxⱼ."""
        return entries(as_flint(coef[None, :]) * self._flint_X)

    def dots(self, w: Rationals) -> Rationals:
        """w·xᵢ for each training row."""
        return entries(self._flint_X * as_flint(w))

    def times(self, coef: Rationals) -> Rationals:
        """K·c."""
        if self.form.linear:
            return self.dots(self.weights(coef))
        support = np.flatnonzero(coef)
        return entries(
            as_flint(self.block(np.arange(len(coef)), support)) * as_flint(coef[support])
        )

    def times_at(self, X: Matrix, coef: Rationals) -> Rationals:
        """Σ cⱼK(x, xⱼ) for new rows x."""
        form, support = self.form, np.flatnonzero(coef)
        if form.linear:
            return entries(as_flint(rationals(dense(X))) * as_flint(self.weights(coef)))
        if form.kernel.name == "precomputed":
            K = rationals(dense(X)[:, support])
        elif form.kernel.name == "callable":
            K = rationals(kernel_matrix(form.kernel, X, form.X[support]))
        else:
            K = self.formula(rationals(dense(X)), self.X[support])
        return entries(as_flint(K) * as_flint(coef[support]))

    def block(self, rows: Rows, columns: Rows) -> Rationals:
        """K[rows, columns]."""
        if self.form.linear:
            return _dots(self.X[rows], self.X[columns])
        if missing := [j for j in columns.tolist() if j not in self._columns]:
            stored, origin = self.form.stored_gram, self.form.origin
            K = (
                self.formula(self.X, self.X[missing])
                if stored is None
                else rationals(stored[np.ix_(origin, origin[missing])])
            )
            self._columns.update(zip(missing, K.T, strict=True))
        picked = [self._columns[j][rows] for j in columns.tolist()]
        return np.array(picked, dtype=object).reshape(len(columns), len(rows)).T

    @cached_property
    def _flint_X(self) -> Any:
        return as_flint(self.X)

    def formula(self, A: Rationals, B: Rationals) -> Rationals:
        """K(a, b) for all pairs of rows, under a named kernel."""
        formula = formula_of(self.form.kernel)
        assert formula is not None
        return formula.exact(A, B, Exact(rational, _dots, self._rounded))

    def _rounded(self, function: Any, arguments: Rationals) -> Rationals:
        """Multiples of 2^−KERNEL_BITS near the function's values, by ball arithmetic."""
        scale, worst, values = 2**KERNEL_BITS, 0, []
        with ctx.workprec(2 * KERNEL_BITS):
            for argument in arguments.ravel():
                ball = function(arb(argument)) * scale
                values.append(fmpq(ball.mid().floor().unique_fmpz(), scale))
                worst = max(worst, int(ball.rad().ceil().unique_fmpz()) + 1)
        self.kernel_error = max(self.kernel_error, fmpq(worst, scale))
        return np.array(values, dtype=object).reshape(arguments.shape)


def _dots(A: Rationals, B: Rationals) -> Rationals:
    return entries(as_flint(A) * as_flint(B).transpose()).reshape(len(A), len(B))
