"""The plain case of the backward theorem, seen for all pairs of classes at once.

Most pairs of a sound model have multipliers that need no mending: α is feasible but for rounding,
and every margin is well within tol of what its own αᵢ demands. Then α′ is α but for rounding too,
and each clause of `KKT` and `Backward` becomes an inequality between sums over the pair's rows.
Each is demanded here with room to spare, on the scores that `judge` is given, so

    a pair that passes here passes `judge`, by the backward theorem, with no larger δ.

Nothing fails here. Every other pair goes to `judge`, and so does this one when it is read.
The tables and matrices are those of `OneVsOne`.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.one_vs_one import OneVsOne
from svmcheck.arithmetic.rounding import Interval, exact_sum, roundoff
from svmcheck.bounds.nu import EXTREME_C
from svmcheck.judge.decision import Outcome
from svmcheck.judge.ruling import Ruling
from svmcheck.model.arrays import Dense, Mask, Rows, Vector
from svmcheck.model.kernel import is_psd_by_theorem
from svmcheck.model.problem import Problem
from svmcheck.tolerances import (
    AT_BOUND,
    BALANCE_TIE,
    BOUND_INFLATION,
    DEFAULT_TOL,
    NEGLIGIBLE_FRACTION,
    RESOLUTION,
    TYPICAL_SCORE,
    UNDERFLOW,
)

_STRETCHES = (0.25, 0.5, 1.0)  # the shares of a pair's largest miss by which f is stretched


class Screened(NamedTuple):
    """A pair that has passed, with the figures of it that the whole model's record needs."""

    outcome: Outcome
    sides: tuple[int, int]
    rows: int
    weighted: bool
    C: float
    nu: float
    largest_nu: float
    b: float
    delta: float
    violation: float
    objective: float
    bounds: Interval

    @property
    def gap(self) -> float:
        return (self.bounds.high - self.bounds.low) / max(self.bounds.high, -self.bounds.low)


def can_screen(problem: Problem) -> bool:
    """Whether pairs with the settings of this one have a plain case."""
    form = Form(problem)
    return form.classifies and form.boxed and form.free and is_psd_by_theorem(form.kernel)


@np.errstate(all="ignore")  # overflow ends as NaN or infinity, which never passes
def screened(
    model: OneVsOne, like: Problem, weights: Vector, outputs: tuple[Rows, Dense], tol: float
) -> dict[int, Screened]:
    """The pairs that pass, by their place among the parts.

    All have the C or the ν of `like`. `weights` are those of the rows of X, and `outputs` are some
    rows with a table of the model's own scores on them.
    """
    screen = _Screen(model, like.C, like.nu, weights[model.order], tol)
    places = np.flatnonzero((screen.holds & screen.agrees_with(*outputs))[model.pairs])
    at = tuple(classes[places] for classes in model.pairs)
    matrices = (*screen.problems, model.b, screen.delta, screen.violation, *screen.objectives)
    columns = [np.broadcast_to(matrix, model.b.shape)[at].tolist() for matrix in matrices]
    outcome, sides = (
        Outcome(Ruling("pass", "backward")),
        zip(*(k.tolist() for k in at), strict=True),
    )
    return {
        place: Screened._make((outcome, pair, *figures, Interval(low, high)))
        for place, pair, *figures, low, high in zip(places.tolist(), sides, *columns, strict=True)
    }


@dataclass(frozen=True, eq=False)
class _Screen:
    model: OneVsOne
    stated_C: float
    nu: float | None
    weights: Vector
    tol: float

    @property
    def holds(self) -> Mask:
        """With δ ≤ tol/2 no margin sends α′ elsewhere, and the b that suits w is within δ."""
        tol, radius = self.tol, self._radius
        turn = (self._reach + 2 * self._largest_error) / radius  # ‖w − w′‖, w being stated or not
        return np.asarray(
            self._is_feasible
            & (self.delta <= tol / 2)
            & (self._reach <= NEGLIGIBLE_FRACTION / 2 * np.minimum(tol, self._spread))
            & (2 * turn <= math.sqrt(tol) * np.sqrt(self._norm2[0]))
            & self._is_small_on_most_rows
            & self._optimum_spans
            & self._has_no_dust_to_report
        )

    def agrees_with(self, rows: Rows, outputs: Dense) -> Mask:
        """As `deployment_of` demands of a label that changes. The spread bounds f's deviation."""
        columns, apart = self.model.column[rows], np.zeros(self._scores.shape)
        apart[:, columns] = np.abs(outputs - self._scores[:, columns])
        deviation = self._spread / np.sqrt(2 * self._rows)
        near = np.minimum(self.tol, math.sqrt(self.tol) * deviation)
        return np.asarray(self._most(apart) + 2 * self._largest_error <= near / 2)

    @cached_property
    def delta(self) -> Dense:
        """An imbalance goes to free rows. Without those, any row in the band may get some."""
        alpha, r = self._alpha, self._shortfall
        room = self.model.by_side(np.add, np.minimum(alpha, np.maximum(self._cost - alpha, 0)))
        absorbed = (np.minimum if self.nu else np.add)(room, room.T) >= 2 * self._mending
        miss = np.maximum(self.violation, ~absorbed * self._most(-r * (r >= -2 * self.tol)))
        if not self.nu:
            for i, j in np.argwhere(np.triu((miss > self.violation) & (self._snapped == 0), 1)):
                if exact_sum(self.model.coefficients(i, j)) == 0:
                    miss[i, j] = miss[j, i] = self.violation[i, j]
        return np.asarray((miss + 4 * self._largest_error + 2 * self._reach) * BOUND_INFLATION)

    @cached_property
    def violation(self) -> Dense:
        return self._most(self._misses)

    @property
    def problems(self) -> tuple[Any, ...]:
        """Each pair's rows, whether they are weighted, its C, its ν or 0, and its largest ν."""
        weighted = self.model.by_pair(np.logical_or, self.weights != 1)
        return self._rows, weighted, self._C, self.nu or 0.0, self._largest_nu

    @property
    def objectives(self) -> tuple[Dense, Dense, Dense]:
        """The model's own, and bounds on the optimum by weak duality. A ν form has them at C = 1.

        Some feasible α″ lies within the mending of α, and its w within `_reach` of α's.
        """
        low2, high2 = self._norm2
        norm = np.sqrt(high2) + self._reach / self._radius
        dual = -norm * norm / 2 * (1 + self._rounding)
        if self.nu:
            own = (low2 + high2) / 4 + self._nu_loss[0]
            own, low, high = (value / self._C / self._C for value in (own, dual, self._primal))
            return own, low * (1 + roundoff(4)) - UNDERFLOW, high * (1 - roundoff(4))
        own = (low2 + high2) / 4 + self._sum(self._cost * np.maximum(self._shortfall, 0))
        low = (self._size - 2 * self._mending) * (1 - self._rounding) + dual
        stretched = (self._primal_at(1 + share * self.violation) for share in _STRETCHES)
        return own, np.maximum(low, 0), np.min([self._primal, *stretched], axis=0)

    # The clauses.

    @property
    def _is_feasible(self) -> Mask:
        """The mending takes no row off its bound, fits on the largest α, and keeps b's tie."""
        least = self.model.by_pair(np.minimum, np.where(self._active, self.weights, math.inf))
        tie = np.minimum(BALANCE_TIE, DEFAULT_TOL * least / self._sum(self.weights))
        tops = self.model.by_side(np.maximum, self._alpha)
        small = self._mending <= tie / 4 * np.minimum(self._C * least, np.minimum(tops, tops.T))
        if not self.nu:
            return np.asarray(small)
        usual = (self._C > 2 / EXTREME_C) & (self._C < EXTREME_C / 2)
        return np.asarray(small & usual & (self.nu < self._largest_nu * (1 - AT_BOUND)))

    @property
    def _is_small_on_most_rows(self) -> Mask:
        least = self.delta / math.sqrt(self.tol) / TYPICAL_SCORE + 2 * self._largest_error
        large = (np.abs(self._scores) >= self.model.on_rows(least)) & self._active
        return np.asarray(2 * self._sum(1 * large) >= self._sum(1 * self._active))

    @property
    def _optimum_spans(self) -> Mask:
        """By the objective, with f unstretched. A ν model must also have a margin."""
        flat = self._C * self._largest_nu * self._sum(self.weights)  # the best constant's loss
        level = flat * (1 - self.delta / self.tol / 2) * (1 - RESOLUTION - self._rounding)
        if not self.nu:
            return np.asarray(self._primal < level)
        below = self._primal < -RESOLUTION * self._mass
        return np.asarray(
            below & (self._mass * BOUND_INFLATION < level) & (self._spread > 4 * self.tol)
        )

    @property
    def _has_no_dust_to_report(self) -> Mask:
        """`violation` is the one that is reported, unless its row is light enough to be dust."""
        change = np.where(self._shortfall > 0, self._cost - self._alpha, self._alpha)
        on_rows, lengths = self.model.on_rows, self.model.lengths
        influence = np.maximum(on_rows(1 / self._size), lengths * on_rows(self._least_radius))
        heavy = change * influence > 2 * self._misses
        return np.asarray(self._most(self._misses * heavy) == self.violation)

    # Matrices.

    @cached_property
    def _C(self) -> Any:
        """As `implied_problem` reads it, where there is a ν."""
        if not self.nu:
            return self.stated_C
        by_mass = self._size / (self.nu * self._sum(self.weights))
        cap = self._most(np.where(self._active, self._alpha / self.weights, 0))
        return np.where(np.abs(cap - by_mass) <= 2 * BALANCE_TIE * by_mass, cap, by_mass)

    @cached_property
    def _mass(self) -> Dense:
        return np.asarray((self.nu or 0.0) * self._C * self._sum(self.weights))

    @cached_property
    def _largest_nu(self) -> Dense:
        totals = self.model.by_side(np.add, self.weights)
        return np.asarray(2 * np.minimum.outer(totals, totals) / self._sum(self.weights))

    @cached_property
    def _mending(self) -> Dense:
        """At least ‖α′ − α‖₁: into the box, onto the bounds that it touches, and the equalities."""
        sides = self.model.by_side(np.add, self._alpha)
        apart = np.abs(sides - (self._mass / 2 if self.nu else sides.T))
        imbalance = apart + apart.T if self.nu else apart
        return np.asarray(2 * self._snapped + imbalance + self._rounding * self._size + UNDERFLOW)

    @cached_property
    def _snapped(self) -> Dense:
        alpha = self._alpha
        return self._sum(np.where(self._full, np.abs(self._cost - alpha), np.maximum(-alpha, 0)))

    @cached_property
    def _reach(self) -> Dense:
        """How far the mending moves a score. Seen from their centre, rows may be twice as long."""
        return np.asarray(8 * self._mending * self._radius**2)

    @cached_property
    def _radius(self) -> Dense:
        return self._most(self.model.lengths)

    @property
    def _least_radius(self) -> Dense:
        """From any centre: the range of f is at most ‖w‖ times the diameter."""
        if self.model.linear:
            return np.asarray(self._spread / np.sqrt(self._norm2[1]) / 2)
        return self._most(self.model.lengths * self._active)

    @cached_property
    def _spread(self) -> Dense:
        """At most the range of f."""
        ends = (self._most(np.where(self._active, s * self._scores, -math.inf)) for s in (1, -1))
        return np.asarray(sum(ends) - 4 * self._largest_error)

    @cached_property
    def _norm2(self) -> tuple[Dense, Dense]:
        """Contains ‖w‖² = Σ cᵢ(f(xᵢ) − b)."""
        terms = self.model.coef * self.model.sums.values
        error = self._sum(np.abs(self._alpha) * self._error) + self._rows * UNDERFLOW
        error = 2 * (error + self._rounding * self._sum(np.abs(terms)))
        return self._sum(terms) - error, self._sum(terms) + error

    @cached_property
    def _primal(self) -> Dense:
        """At least the objective of f as it is; for a ν form, at the best b and ρ."""
        if not self.nu:
            return self._primal_at(np.ones(self.model.b.shape))
        loss, error = self._nu_loss
        return np.asarray(self._norm2[1] / 2 * (1 + self._rounding) + loss + error)

    def _primal_at(self, stretch: Dense) -> Dense:
        margins = (1 - self._shortfall - 4 * self._error) * self.model.on_rows(stretch)
        loss = self._sum(self._cost * np.maximum(1 - margins, 0)) + self._rows * UNDERFLOW
        return np.asarray((stretch * stretch * self._norm2[1] / 2 + loss) * (1 + self._rounding))

    @cached_property
    def _nu_loss(self) -> tuple[Dense, Dense]:
        """As `nu_loss`, with its error. Any levels give an upper bound."""
        model, shortfall, levels = self.model, self._shortfall - 1, np.zeros(self.model.b.shape)
        for k in range(len(levels)):
            own = model.members(k)
            order = np.argsort(-shortfall[:, own], axis=1)
            above = np.cumsum(np.take_along_axis(self._cost[:, own], order, 1), axis=1)
            last = (above[:, :-1] < self._mass[:, [k]] / 2).sum(axis=1, keepdims=True)
            levels[:, [k]] = np.take_along_axis(
                shortfall[:, own], np.take_along_axis(order, last, 1), 1
            )
        slack = self._sum(self._cost * np.maximum(shortfall - model.on_rows(levels), 0))
        error = self._rounding * (slack + self._mass * (np.abs(levels) + np.abs(levels.T)))
        error += 4 * self._mass * self._largest_error + self._rows * UNDERFLOW
        return slack + self._mass / 2 * (levels + levels.T), error

    @cached_property
    def _largest_error(self) -> Dense:
        return self._most(self._error)

    @cached_property
    def _size(self) -> Dense:
        return self._sum(np.abs(self._alpha))

    @cached_property
    def _rows(self) -> Any:
        return np.add.outer(self.model.counts, self.model.counts)

    @cached_property
    def _rounding(self) -> Dense:
        """The relative error of a sum over a pair's rows, here and in `judge` together."""
        return np.asarray(roundoff(2) * (self._rows + 32))

    # Tables.

    @cached_property
    def _active(self) -> Mask:
        return self.weights > 0

    @cached_property
    def _y(self) -> Any:
        others = np.arange(len(self.model.counts))[:, None]
        return np.sign(self.model.classes - others).astype(np.int8)

    @cached_property
    def _alpha(self) -> Dense:
        return np.asarray(self.model.coef * self._y)

    @cached_property
    def _cost(self) -> Dense:
        return np.asarray((self.model.on_rows(self._C) if self.nu else self._C) * self.weights)

    @cached_property
    def _full(self) -> Mask:
        return np.asarray(self._alpha >= self._cost * (1 - AT_BOUND / 4))

    @cached_property
    def _scores(self) -> Dense:
        return np.asarray(self.model.sums.values + self.model.on_rows(self.model.b))

    @cached_property
    def _shortfall(self) -> Dense:
        return np.where(self._active, 1 - self._y * self._scores, 0.0)

    @cached_property
    def _error(self) -> Dense:
        return np.asarray(self.model.sums.error + roundoff(16) * (np.abs(self._scores) + 1))

    @cached_property
    def _misses(self) -> Dense:
        """α below its bound demands r ≤ 0, and α > 0 demands r ≥ 0."""
        r = self._shortfall
        return np.asarray(np.abs(r) * np.where(r > 0, ~self._full, self._alpha > 0))

    def _sum(self, table: Any) -> Dense:
        return np.asarray(self.model.by_pair(np.add, table))

    def _most(self, table: Any) -> Dense:
        return np.asarray(self.model.by_pair(np.maximum, table))
