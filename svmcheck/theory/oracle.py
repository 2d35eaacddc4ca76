"""The exact optima on which the claims are checked. A test of a claim swaps in a wrong oracle.

There are two exact routes to an optimum. `optimum` runs the package's active-set method on the
dual. `primal` runs a general method on the primal, in which w, b and ξ are variables of their own.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import ZERO, RationalForm, is_psd, rational, rationals
from svmcheck.arithmetic.space import Rational, Rationals, Witness
from svmcheck.model.arrays import Mask, Matrix, dense
from svmcheck.model.problem import Problem
from svmcheck.solvers.errors import NotSeparableError, SolverError
from svmcheck.solvers.exact import RationalHessian, exact_intercepts, solve_exactly
from svmcheck.solvers.optimum import Optimum
from svmcheck.solvers.solve import solve
from svmcheck.theory import programs
from svmcheck.theory.programs import Minimum, Program, identity, zeros

PERCEPTRON_UPDATES = 1000
"""Where the perceptron is stopped. A margin of 1e-9 could take 1e18 updates."""


@dataclass(frozen=True, eq=False)
class ExactOptimum:
    """Multipliers α and an interval of b. All numbers are `flint.fmpq`s; nothing is verified."""

    problem: Problem
    alpha: Rationals
    b_interval: tuple[Rational, Rational]

    @property
    def b(self) -> Rational:
        """The middle of the interval."""
        low, high = self.b_interval
        return (low + high) / 2

    @cached_property
    def y(self) -> Rationals:
        return rationals(self.problem.y)

    @property
    def free(self) -> Mask:
        """0 < α < C. Under a hard margin that is every support vector."""
        positive = np.asarray(self.alpha > 0)
        return positive if math.isinf(self.problem.C) else positive & (self.alpha < self.C)

    @property
    def C(self) -> Rational:
        """Only for a soft margin."""
        return rational(self.problem.C)

    @cached_property
    def w(self) -> Rationals:
        """Σ αᵢyᵢxᵢ, for the linear kernel."""
        return self._exact.weights(self.alpha * self.y)

    @cached_property
    def scores(self) -> Rationals:
        """w·φ(xᵢ) on the training rows: f without its intercept."""
        return self._exact.times(self.alpha * self.y)

    def scores_at(self, X: Matrix) -> Rationals:
        """w·φ(x) on new rows."""
        return self._exact.times_at(X, self.alpha * self.y)

    @cached_property
    def norm2(self) -> Rational:
        """‖w‖²."""
        return (self.alpha * self.y) @ self.scores

    def margins(self, b: Rational | None = None) -> Rationals:
        """yᵢf(xᵢ), at the middle intercept unless another is given."""
        return np.asarray(self.y * (self.scores + (self.b if b is None else b)))

    def slack(self, b: Rational | None = None) -> Rationals:
        """ξᵢ = max(0, 1 − yᵢf(xᵢ))."""
        return np.asarray(np.maximum(1 - self.margins(b), ZERO))

    def objective(self, b: Rational | None = None) -> Rational:
        """½‖w‖² + Σ Cᵢξᵢ, for the hinge loss and an intercept that is not penalised."""
        loss = ZERO if self._exact.form.hard else self._exact.cost @ self.slack(b)
        return self.norm2 / 2 + loss

    @cached_property
    def _exact(self) -> RationalForm:
        return RationalForm(Form(self.problem))


class NotApplicableError(Exception):
    """No clause of a claim can be judged on this example."""


class Primal(NamedTuple):
    w: Rationals
    """With a non-linear kernel, its coefficients on the φ(xᵢ)."""
    b: Rational
    xi: Rationals
    value: Rational
    scores: Rationals
    """w·φ(xᵢ)."""
    multipliers: Rationals
    """Those of the margin constraints, of which only the sign is imposed."""


class Perceptron(NamedTuple):
    w: Rationals
    b: Rational
    updates: int
    finished: bool


class Oracle:
    def optimum(self, problem: Problem) -> ExactOptimum | None:
        """The exact optimum, or None for a hard margin on data that cannot be separated.

        The kernel must be positive semi-definite. An RBF matrix is rounded to rationals, and the
        problem with that matrix is the one solved.
        """
        form = Form(problem)
        H, rows = RationalHessian(form), np.arange(len(form.y))
        if form.kernel.name == "rbf":
            _require_psd(H.exact.block(rows, rows))
        found = solve_exactly(H, form.active)
        if not isinstance(found, Witness):
            return None
        return ExactOptimum(
            problem, found.alpha, exact_intercepts(H.exact, found.alpha, form.active)
        )

    def fit(self, problem: Problem) -> ExactOptimum:
        """The exact optimum of a problem that is known to have one."""
        found = self.optimum(problem)
        if found is None:
            raise AssertionError(f"{problem!r} has an optimum, but the solver found none.")
        return found

    def primal(self, problem: Problem) -> Primal | None:
        """None if infeasible. Only for the hinge loss, a free intercept and unit weights."""
        if problem.kernel.name == "linear":
            Phi = rationals(dense(problem.X))
            P = identity(Phi.shape[1])
        else:  # w = Σ βᵢφ(xᵢ), since any other part of w costs and changes no score
            Phi = P = self.gram(problem)
            if problem.kernel.name == "rbf":
                _require_psd(P)
        C = None if math.isinf(problem.C) else rational(problem.C)
        found = self.minimise(programs.slack_form(P, Phi, rationals(problem.y), C))
        if found is None:
            return None
        w, (b,), xi = np.split(found.z, [len(P), len(P) + 1])
        xi = zeros(len(Phi)) if C is None else xi
        return Primal(w, b, xi, found.value, Phi @ w, found.multipliers)

    def minimise(self, program: Program) -> Minimum | None:
        return programs.minimise(program)

    def minimum(self, program: Program) -> Minimum:
        """The minimum of a program that is known to have one."""
        found = self.minimise(program)
        if found is None:
            raise AssertionError("A feasible, bounded program came back without a minimum.")
        return found

    def gram(self, problem: Problem) -> Rationals:
        rows = np.arange(len(problem.y))
        return RationalForm(Form(problem)).block(rows, rows)

    def by_cvxpy(self, problem: Problem, method: str) -> Optimum | None:
        """The ``"primal"`` or the ``"dual"`` in floats, or None if that is not certified."""
        try:
            return solve(problem, method)
        except (SolverError, NotSeparableError):
            return None

    def perceptron(self, problem: Problem) -> Perceptron:
        """From (w, b) = 0, add yᵢ(xᵢ, 1) for the first row with yᵢf(xᵢ) ≤ 0, while there is one."""
        Z = rationals(problem.y)[:, None] * programs.with_ones(rationals(dense(problem.X)))
        v, updates = zeros(Z.shape[1]), 0
        while (wrong := Z @ v <= 0).any() and updates < PERCEPTRON_UPDATES:
            v, updates = v + Z[np.argmax(wrong)], updates + 1
        return Perceptron(v[:-1], v[-1], updates, finished=not wrong.any())


def _require_psd(K: Rationals) -> None:
    if not is_psd(K):
        raise NotApplicableError("rounding made the RBF matrix indefinite")
