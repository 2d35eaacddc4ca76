"""What `solve` returns."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import Interval
from svmcheck.arithmetic.space import Function, Witness
from svmcheck.model.arrays import Vector
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution
from svmcheck.tolerances import CERTIFIED_GAP


@dataclass(frozen=True, eq=False, kw_only=True)
class Optimum(Solution):
    """What `solve` returns: a `Solution` with proven bounds on its own error.

    Attributes:
        alpha: Optimal multipliers, one for each row; in regression, α − α*. Others may be optimal
            too. The support vectors are the rows with α ≠ 0.
        w: The optimal weights, which are unique; None for a non-linear kernel.
        b: The middle of ``b_interval``.
        b_interval: The least and the greatest optimal intercept, as ``low`` and ``high``. In
            float64, class totals of C that differ only by rounding count as equal, which gives
            the wider interval.
        objective: The optimal value.
        objective_bounds: Proven bounds on it, as ``low`` and ``high``.
        w_error_bound: A proven bound on the distance from w to the true optimal w, in feature
            space.
        method: What found it: ``"float64"``, ``"refined"`` (in 256 bits), ``"exact"``,
            ``"primal"`` or ``"dual"``.
        dual_coef, support, support_vectors: Always None.

    Take f from ``decision_function`` or ``w``, and do not compute it from ``alpha``: rounding a
    multiplier moves a score by about 1e-16·C·‖x‖², which on unscaled features can be large. An
    exact optimum keeps its fractions, which `check` and ``decision_function`` use.

    The optimum of ν-SVC is scaled to a margin of 1, as libraries store it, but its objective is
    that at C = 1. If ν is too small for the overlap of the classes there is no margin: then f = 0,
    and α is that at C = 1.

    >>> from svmcheck import solve
    >>> best = solve(Problem([[0], [1], [3]], [-1, 1, 1], C=10), "exact")
    >>> best.alpha, best.objective, best.decision_function([[2]])
    (array([2., 2., 0.]), 2.0, array([3.]))
    """

    alpha: Vector
    b: float
    b_interval: Interval
    objective: float
    objective_bounds: Interval
    w_error_bound: float
    method: str
    dual_coef: None = field(default=None, init=False, repr=False)
    support: None = field(default=None, init=False, repr=False)
    support_vectors: None = field(default=None, init=False, repr=False)
    _problem: Problem = field(repr=False)
    _witness: Witness | None = field(repr=False)

    def __post_init__(self) -> None:
        Solution.__init__(self, self.alpha, self.w, self.b)

    def decision_function(self, X: Any) -> Vector:
        """f(x) for each row. With a precomputed kernel, a row holds K(x, xⱼ) for every j."""
        space = float_space(Form(self._problem))
        rows = space.form.new_rows(X)
        f = Function(space.form.lifted(self.alpha) * space.form.y, self.w, self.b)
        with np.errstate(all="ignore"):
            values, error = space.scores_at(f, rows)
            if self._witness is None:
                return values
            # The floats are a rounding of the true optimum, and in places too coarse a one.
            error = error + space.scores(replace(f, b=0.0)).drift
            coarse = np.flatnonzero(~(error <= CERTIFIED_GAP * np.abs(values)))
        if len(coarse):
            from svmcheck.arithmetic.rational import RationalForm, nearest_floats

            exact, (alpha, b) = RationalForm(space.form), self._witness
            values[coarse] = nearest_floats(exact.times_at(rows[coarse], alpha * exact.y) + b)
        return values


def witness_of(solution: Solution) -> Witness | None:
    return solution._witness if isinstance(solution, Optimum) else None
