"""The ladder of precisions, and its top rung: feature space in rational arithmetic.

Where rounding could change an answer, a space is followed by the first of these that suits the
problem and is more precise than itself. `Candidate.refinements` is the loop that climbs.

    LinearSpace       after InPlaceSpace: centred rows, with errors bounded entry by entry
    PreciseSpace      rationals, if the problem is small enough; nothing follows
    CompensatedSpace  a linear problem, of any size; nothing follows
    SplitSpace        a dense RBF problem, of any size
    ExtendedSpace     long double, up to a limit on the work; nothing follows
"""

import math
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.kernel_space import ExtendedSpace, SplitSpace
from svmcheck.arithmetic.linear import CompensatedSpace, InPlaceSpace, LinearSpace
from svmcheck.arithmetic.rational import (
    ZERO,
    affordable,
    nearest,
    nearest_floats,
    rational,
    rational_form,
    rationals,
)
from svmcheck.arithmetic.rounding import Interval, length, root, roundoff
from svmcheck.arithmetic.space import Function, Rational, Rationals, Scores, Space
from svmcheck.model.arrays import Matrix, Vector
from svmcheck.tolerances import STORAGE_ERROR, UNDERFLOW


def in_higher_precision(space: Space, alpha: Vector | None) -> Space | None:
    """The next rung of the ladder, if there is one. α says how many support vectors to expect."""
    if isinstance(space, PreciseSpace | ExtendedSpace | CompensatedSpace):
        return None
    if isinstance(space, InPlaceSpace):
        return LinearSpace(space.form)
    support = 0 if alpha is None else int(np.count_nonzero(alpha))
    if affordable(space.form, support):
        return PreciseSpace(space)
    if space.form.linear:
        return CompensatedSpace(space.form)
    if SplitSpace.suits(space.form) and not isinstance(space, SplitSpace):
        return SplitSpace(space.form)
    return ExtendedSpace(space.form) if ExtendedSpace.suits(space.form, support) else None


def enclose(value: Rational, error: Rational = ZERO) -> Interval:
    """The floats just outside value ± error."""
    low, high = nearest(value - error), nearest(value + error)
    return Interval(math.nextafter(low, -math.inf), math.nextafter(high, math.inf))


class PreciseSpace(Space):
    """Scores are exact until their one final rounding. Lengths need no precision."""

    def __init__(self, floats: Space) -> None:
        self.form, self.centre_length, self._floats = floats.form, floats.centre_length, floats
        self.exact = rational_form(floats.form)

    def scores(self, f: Function) -> Scores:
        b = rational(f.b) if f.witness is None else f.witness.b
        if self.form.linear:
            return self._linear_scores(f, b)
        c = self._coef(f)
        g, g_error = self.times(c)
        return Scores(*_rounded(g + b, g_error), 0.0, enclose(c @ g, np.abs(c) @ g_error))

    def _linear_scores(self, f: Function, b: Rational) -> Scores:
        columns = self.form.columns
        if f.w is not None and f.witness is None:  # it may have weight on an empty column
            w, floats, entries = rationals(f.w[columns.indices]), f.w, rationals(f.w[f.w != 0])
        else:
            w = entries = self.exact.weights(self._coef(f))
            floats = columns.unpacked(nearest_floats(w))
        values, error = _rounded(self.exact.dots(w) + b, 0 * self.exact.y)
        w_error = length(roundoff(1) * floats[floats != 0])
        return Scores(values, error, 0.0, enclose(entries @ entries), floats, w_error)

    def times(self, c: Rationals) -> tuple[Rationals, Rationals]:
        """K·c, and on each row how far the rounding or the lift of K can have moved it."""
        g, size = self.exact.times(c), np.abs(c)
        error = 0 * size + self.exact.kernel_error * size.sum()
        if not self.exact.provably_psd:
            error = error + rationals(self.lift(np.ones(len(c)))) * size
        return g, error

    def scores_at(self, f: Function, X: Matrix) -> tuple[Vector, Vector]:
        """Float64 is enough here: a larger error only leaves more rows undecided."""
        values, error = self._floats.scores_at(f, X)
        error = error + self._floats.scores(f).drift
        if f.witness is None:
            return values, error
        moved = length(f.w) if f.w is not None else self.reach(np.asarray(f.coef))
        lengths = self.lengths_at(X) + self.centre_length
        return values, error + STORAGE_ERROR * (moved * lengths + abs(f.b))

    @cached_property
    def lengths(self) -> Vector:
        return self._floats.lengths

    def lengths_at(self, X: Matrix) -> Vector:
        return self._floats.lengths_at(X)

    def centred_norm(self, coef: Vector) -> float:
        """Σ cⱼ(φ(xⱼ) − μ) is within |Σc|·‖φ(xₖ) − μ‖ of Σ cⱼφ(xⱼ) − (Σc)φ(xₖ), for any row k."""
        c, k = rationals(coef), int(np.argmax(np.abs(coef)))
        total = c.sum() if self.centre_length else ZERO
        c[k] -= total
        g, error = self.times(c)
        norm2 = enclose(c @ g, np.abs(c) @ error)
        return float(root(norm2).high + abs(nearest(total)) * self.lengths[k]) * (1 + roundoff(4))

    def balanced_norm(self, coef: Vector, leftover: float) -> float:
        norm = super().balanced_norm(coef, leftover)
        if not (self.form.linear and leftover):
            return norm
        return float(np.fmin(norm, CompensatedSpace(self.form).balanced_norm(coef, leftover)))

    def _coef(self, f: Function) -> Rationals:
        return (
            rationals(np.asarray(f.coef)) if f.witness is None else f.witness.alpha * self.exact.y
        )


def _rounded(values: Rationals, error: Rationals) -> tuple[Vector, Vector]:
    floats = nearest_floats(values)
    inherited = nearest_floats(error) * (1 + roundoff(2))
    return floats, roundoff(1) * np.abs(floats) + inherited + UNDERFLOW
