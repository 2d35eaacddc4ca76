"""The problem in rational arithmetic. Every float is a rational, so nothing is lost."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

import numpy as np
from flint import arb, ctx, fmpq, fmpq_mat
from numpy.typing import NDArray

from svmcheck import limits
from svmcheck.arithmetic.columns import UsedColumns
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.model.arrays import Matrix, Rows, Vector, dense
from svmcheck.model.formulas import Exact
from svmcheck.model.kernel import Kernel, formula_of, kernel_matrix
from svmcheck.tolerances import KERNEL_BITS

ZERO = fmpq(0)

_Scaled: TypeAlias = tuple[Any, Any]
"""A matrix of integers and their one denominator. Finding that costs many products."""

_STRIP = 32  # kernel columns computed at once
_in_use: "WeakValueDictionary[Form, RationalForm]" = WeakValueDictionary()


def rational(value: float) -> Rational:
    return fmpq(*float(value).as_integer_ratio())


def rationals(values: NDArray[Any]) -> Rationals:
    return np.array([rational(v) for v in values.ravel().tolist()], dtype=object).reshape(
        values.shape
    )


def are_rational(values: Iterable[Any]) -> bool:
    """Floats in their place would round."""
    return all(isinstance(value, fmpq) for value in values)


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


def affordable(form: Form, columns: int, reach: int = 1) -> bool:
    """Whether so many columns of K can be held in rationals, within `reach` times the limits."""
    n, most = len(form.problem.y), reach * limits.RATIONAL_ENTRIES
    if form.stored_gram is not None:
        return n * columns <= most
    formula = formula_of(form.kernel)
    if formula is None or not form.columns.are_at_most(most // len(form.y)):
        return False
    factors = formula.factors(d := len(form.columns.indices))
    return form.linear or (
        n * columns <= most
        and n * columns * d * factors <= reach * limits.RATIONAL_WORK
        and factors <= limits.RATIONAL_FACTORS
    )


def rational_form(form: Form) -> "RationalForm":
    """The one that is in use, if any, so that no kernel value is computed twice."""
    if (exact := _in_use.get(form)) is None:
        exact = _in_use[form] = RationalForm(form)
        for shared in (exact.y, exact.target, exact.fixed_target, exact.cost, exact.ridge):
            shared.flags.writeable = False
    return exact


class RationalForm:
    """A `Form` with exact numbers. Columns of the kernel matrix are computed as they are needed.

    An irrational kernel is rounded to KERNEL_BITS; `kernel_error` bounds the error of every
    entry handed out so far. `totals` are those of the form's equalities.
    """

    def __init__(self, form: Form) -> None:
        self.form, problem = form, form.problem
        self.y, self.target = rationals(form.y), rationals(form.target)
        C = 1 if form.hard else rational(problem.C)  # a hard margin never reads the cost
        self.cost: Rationals = rationals(form.weights) * C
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
        self._held: tuple[Rows, _Scaled] | None = None
        self._lacked = 0

    @cached_property
    def X(self) -> Rationals:
        """Without the empty columns of a sparse X. `weights` and `dots` leave them out too."""
        return rationals(dense(self.form.columns.packed(self.form.X)))

    @cached_property
    def provably_psd(self) -> bool:
        """Whether K needs no lift: by its spectrum, or for a small singular K by an exact test."""
        form, rows = self.form, np.flatnonzero(self.form.active)
        testable = is_rational(form.kernel) and len(rows) <= limits.SMALL_ROWS
        return not form.spectrum.lift or (testable and is_psd(self.block(rows, rows)))

    def weights(self, coef: Rationals) -> Rationals:
        """Σ cⱼxⱼ."""
        return _product(_scaled(coef[None, :]), self._scaled_X)

    def float_weights(self, coef: Rationals) -> Vector:
        """The same, rounded, and for every column."""
        return self.form.columns.unpacked(nearest_floats(self.weights(coef)))

    def dots(self, w: Rationals) -> Rationals:
        """w·xᵢ for each training row."""
        return _product(self._scaled_X, _scaled(w))

    def times(self, coef: Rationals) -> Rationals:
        """K·c."""
        if self.form.linear:
            return self.dots(self.weights(coef))
        if self.form.mirrored:  # a row's two copies have one column
            coef = np.add(*np.split(coef, 2))
        rows, support = np.arange(len(coef)), np.flatnonzero(coef)
        # Columns are kept as one matrix of integers, which is rebuilt once those that it lacked
        # have cost as much as that will.
        held, K = self._held or (support[:0], None)
        rest = np.setdiff1d(support, held, assume_unique=True)
        self._lacked += len(rest)
        if K is None or self._lacked > len(held):
            held, rest, self._lacked = np.union1d(held, rest), rest[:0], 0
            self._held = held, (K := _scaled(self.block(rows, held)))
        product = _product(K, _scaled(coef[held]))
        if len(rest):
            product += _product(_scaled(self.block(rows, rest)), _scaled(coef[rest]))
        return product[self.form.origin]

    def times_at(self, X: Matrix, coef: Rationals) -> Rationals:
        """Σ cⱼK(x, xⱼ) for new rows x."""
        form, support = self.form, np.flatnonzero(coef)
        if form.linear:
            known = rationals(dense(X[:, form.columns.indices]))
            return entries(as_flint(known) * as_flint(self.weights(coef)))
        if form.kernel.name == "precomputed":
            K = rationals(dense(X)[:, support])
        elif form.kernel.name == "callable":
            K = rationals(kernel_matrix(form.kernel, X, form.X[support]))
        else:
            tables = X, form.X[support]
            used = UsedColumns(*tables)
            K = self.formula(*(rationals(dense(used.packed(table))) for table in tables))
        return entries(as_flint(K) * as_flint(coef[support]))

    def block(self, rows: Rows, columns: Rows) -> Rationals:
        """K[rows, columns]."""
        if self.form.linear:
            return _dots(self.X[rows], self.X[columns])
        rows, wanted = self.form.origin[rows], self.form.origin[columns].tolist()
        missing = [j for j in dict.fromkeys(wanted) if j not in self._columns]
        for first in range(0, len(missing), _STRIP):
            self._add_columns(missing[first : first + _STRIP])
        picked = [self._columns[j][rows] for j in wanted]
        return np.array(picked, dtype=object).reshape(len(columns), len(rows)).T

    def _add_columns(self, new: list[int]) -> None:
        """On the problem's own rows. Symmetry gives the entries that other columns have already."""
        K = np.empty((len(self.form.problem.y), len(new)), dtype=object)
        for row, column in (known := self._columns.copy()).items():
            K[row] = column[new]
        rest, stored = np.setdiff1d(np.arange(len(K)), list(known)), self.form.stored_gram
        if stored is None:
            K[rest] = self.formula(self.X[rest], self.X[new])
        else:
            K[rest] = rationals(stored[np.ix_(rest, new)])
        self._columns.update(zip(new, K.T, strict=True))

    @cached_property
    def _scaled_X(self) -> _Scaled:
        return _scaled(self.X)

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


def _scaled(A: Rationals) -> _Scaled:
    numerators, denominator = as_flint(A).numer_denom()
    return numerators, denominator


def _product(A: _Scaled, B: _Scaled) -> Rationals:
    return entries(fmpq_mat(A[0] * B[0]) / (A[1] * B[1]))


def _dots(A: Rationals, B: Rationals) -> Rationals:
    return entries(as_flint(A) * as_flint(B).transpose()).reshape(len(A), len(B))
