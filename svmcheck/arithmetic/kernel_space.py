"""Non-linear kernels, evaluated through the support vectors."""

from functools import cached_property
from typing import Any

import numpy as np

from svmcheck.arithmetic.expansion import envelope, expand, expand_stored, root_of_diagonal
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.linear import InPlaceSpace, LinearSpace, suits_in_place
from svmcheck.arithmetic.rbf import Grid, expand_split
from svmcheck.arithmetic.rounding import around, exact_sum, roundoff
from svmcheck.arithmetic.space import Function, Pass, Scores, Space
from svmcheck.limits import EXTENDED_WORK
from svmcheck.model.arrays import Matrix, Rows, Vector
from svmcheck.model.kernel import formula_of
from svmcheck.tolerances import EXTENDED_GAIN, UNDERFLOW, UNIT_ROUNDOFF


def float_space(form: Form, made: Pass | None = None) -> Space:
    """The quickest space for a problem. It does not repeat a pass that was `made` for it."""
    if not form.linear:
        return KernelSpace(form, made)
    space = InPlaceSpace(form) if suits_in_place(form) else LinearSpace(form)
    if made is not None:
        space.take(made)
    return space


class KernelSpace(Space):
    """The centre is the origin of feature space."""

    def __init__(self, form: Form, made: Pass | None = None) -> None:
        self.form = form
        self._passes = {} if made is None else {_key(made.factors): (made.values, made.error)}

    def scores(self, f: Function) -> Scores:
        c = f.coef
        assert c is not None
        # Each pass is kept, since the judge and the bounds mostly ask about the same c.
        if (key := _key(c)) not in self._passes:
            self._passes[key] = self._expand(c, None)
        g, error = self._passes[key]
        error, support = error + self.lift(c), c != 0
        terms = c[support] * g[support]
        norm2_error = np.abs(c[support]) @ error[support] + len(terms) * UNDERFLOW
        norm2 = around(exact_sum(terms), float(norm2_error + roundoff(2) * np.abs(terms).sum()))
        return Scores(*_with_intercept(g, error, f.b), drift=0.0, norm2=norm2)

    def scores_at(self, f: Function, X: Matrix) -> tuple[Vector, Vector]:
        assert f.coef is not None
        return _with_intercept(*self._expand(f.coef, X), f.b)

    @cached_property
    def lengths(self) -> Vector:
        form = self.form
        if form.stored_gram is None:
            return self.lengths_at(form.X)
        return root_of_diagonal(form.stored_gram.diagonal())[form.origin]

    def lengths_at(self, X: Matrix) -> Vector:
        return envelope(self.form.kernel, X)

    def centred_norm(self, coef: Vector) -> float:
        return self.scores(Function(coef)).norm.high

    def _expand(self, c: Vector, new_rows: Matrix | None) -> tuple[Vector, Vector]:
        form, support = self.form, np.flatnonzero(c)
        X = form.X if new_rows is None else new_rows
        if not len(support):
            return np.zeros(X.shape[0]), np.zeros(X.shape[0])
        if new_rows is None and form.stored_gram is not None:
            return _from_stored(form, support, c[support])
        if form.kernel.name == "precomputed":
            return expand_stored(X, support, c[support])
        if new_rows is None and form.mirrored:  # both halves are the same points
            half = expand(form.kernel, form.problem.X, form.X[support], c[support])
            return np.tile(half[0], 2), np.tile(half[1], 2)
        return expand(form.kernel, X, form.X[support], c[support])


class ExtendedSpace(KernelSpace):
    """The same pass in long double, for problems too large for rationals.

    Its error bounds are linear in the unit roundoff, so they shrink with it.
    """

    @staticmethod
    def suits(form: Form, support: int) -> bool:
        n, d = map(int, form.X.shape)
        wider = bool(np.finfo(np.longdouble).epsneg <= UNIT_ROUNDOFF * EXTENDED_GAIN)
        if form.stored_gram is not None:
            return wider and n * support <= EXTENDED_WORK
        named = not form.linear and formula_of(form.kernel) is not None
        return wider and named and n * support * d <= EXTENDED_WORK

    def _expand(self, c: Vector, new_rows: Matrix | None) -> tuple[Vector, Vector]:
        form, support = self.form, np.flatnonzero(c)
        if new_rows is not None or not len(support):
            return super()._expand(c, new_rows)
        wide: Any = c[support].astype(np.longdouble)
        if form.stored_gram is None:
            X: Any = form.X.astype(np.longdouble)
            values, error = expand(form.kernel, X, X[support], wide)
        else:
            values, error = _from_stored(form, support, wide)
        error = EXTENDED_GAIN * error + roundoff(1) * np.abs(values) + UNDERFLOW
        return values.astype(np.float64), error.astype(np.float64)


class SplitSpace(KernelSpace):
    """The RBF pass on dense rows that are split in two. It is still all BLAS."""

    @staticmethod
    def suits(form: Form) -> bool:
        return form.kernel.name == "rbf" and isinstance(form.X, np.ndarray)

    def _expand(self, c: Vector, new_rows: Matrix | None) -> tuple[Vector, Vector]:
        X, origin, support = np.asarray(self.form.problem.X), self.form.origin, np.flatnonzero(c)
        if new_rows is not None or not len(support) or (grid := Grid.of(X)) is None:
            return super()._expand(c, new_rows)
        gamma = self.form.kernel.gamma
        values, error = expand_split(gamma, grid, X, X[origin[support]], c[support])
        return values[origin], error[origin]


def _key(c: Vector) -> bytes:
    return (c + 0.0).tobytes()  # adding 0 turns −0 into 0


def _from_stored(form: Form, support: Rows, c: Vector) -> tuple[Vector, Vector]:
    assert form.stored_gram is not None
    values, error = expand_stored(form.stored_gram, form.origin[support], c)
    return values[form.origin], error[form.origin]


def _with_intercept(g: Vector, error: Vector, b: float) -> tuple[Vector, Vector]:
    values = g + b
    return values, error + roundoff(1) * np.abs(values)
