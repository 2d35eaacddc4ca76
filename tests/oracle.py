"""The exact optimum, confirmed in plain Fractions by code that shares nothing with the product.

The product's exact solver only proposes α and b. `Program.confirmed` proves them optimal.
"""

import decimal
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy import sparse

from svmcheck import solve

RBF_DIGITS = 80
RBF_GAP = Fraction(1, 10**25)
"""The relative duality gap left where the solver and the oracle each round exp in their own way."""


class TooFewDigitsError(AssertionError):
    """An RBF problem can be so ill-conditioned that the rounding of exp leaves a wider gap."""


def fractions(values):
    values = values.toarray() if sparse.issparse(values) else np.asarray(values, dtype=float)
    return np.vectorize(Fraction, otypes=[object])(values)


def from_flint(value):
    return Fraction(int(value.numerator), int(value.denominator))


def gram(problem, A):
    kernel, A, B = problem.kernel, fractions(A), fractions(problem.X)
    if kernel.name == "precomputed":
        return A
    if kernel.name == "conjunctions":
        return np.prod(1 + A[:, None] * B, axis=2)
    if kernel.name == "poly":
        return (Fraction(kernel.gamma) * (A @ B.T) + Fraction(kernel.coef0)) ** kernel.degree
    if kernel.name == "rbf":
        exponents = -Fraction(kernel.gamma) * ((A[:, None] - B) ** 2).sum(axis=2)
        return np.vectorize(_exp, otypes=[object])(exponents)
    assert kernel.name == "linear"
    return A @ B.T


def _exp(z):
    """To RBF_DIGITS places after the point."""
    with decimal.localcontext(prec=RBF_DIGITS + 5):
        scaled = (decimal.Decimal(z.numerator) / z.denominator).exp().scaleb(RBF_DIGITS)
    return Fraction(int(scaled), 10**RBF_DIGITS)


class Program:
    """Minimise ½‖w‖² + Σ cost·loss(target − y·f) + total·b, over constraints that each have a row.

    A row of a regression has two constraints, the lower edge of its tube and then the upper.
    """

    def __init__(self, problem):
        n, self.problem = len(problem.y), problem
        self.hard = problem.C == math.inf
        self.squared = problem.loss == "squared_hinge" and not self.hard
        self.rows, self.y = np.arange(n), fractions(problem.y)
        self.target = fractions(np.full(n, problem.kind == "classification"))
        if problem.kind == "regression":
            self.rows, self.y = np.tile(self.rows, 2), fractions(np.repeat([1, -1], n))
            self.target = self.y * fractions(problem.y)[self.rows] - Fraction(problem.epsilon)
        price = 1 if self.hard else Fraction(problem.C)
        self.cost = price * fractions(problem.sample_weight)[self.rows]
        self.active = self.cost > 0
        self.total = Fraction(problem.nu) * self.cost.sum() if problem.kind == "one_class" else 0
        self.bias = Fraction(problem.intercept_scaling) ** 2 * (problem.intercept == "penalized")

    @cached_property
    def K(self):
        return gram(self.problem, self.problem.X)

    def coef(self, alpha):
        """Of each row of the problem."""
        return (alpha * self.y).reshape(-1, len(self.problem.y)).sum(axis=0)

    def shortfall(self, f):
        return np.where(self.active, self.target - self.y * f[self.rows], 0)

    def primal(self, norm2, b, slack):
        if self.hard:
            loss = math.inf if slack.any() else 0
        else:
            loss = self.cost @ (slack**2 if self.squared else slack)
        return norm2 / 2 + (b * b / self.bias / 2 if self.bias else 0) + self.total * b + loss

    def dual(self, alpha, norm2):
        ridge = (alpha[self.active] ** 2 / self.cost[self.active]).sum() / 4 if self.squared else 0
        return self.target @ alpha - norm2 / 2 - ridge - self.bias * (alpha @ self.y) ** 2 / 2

    def confirmed(self, witness):
        """Prove a solver's α and b optimal: feasible, with no duality gap."""
        alpha, b = np.array([from_flint(a) for a in witness.alpha]), from_flint(witness.b)
        assert (alpha >= 0).all()
        assert not alpha[~self.active].any()
        assert self.hard or self.squared or (alpha <= self.cost).all()
        assert self.problem.intercept != "free" or alpha @ self.y == self.total
        assert self.problem.intercept != "none" or b == 0

        coef, gap = self.coef(alpha), RBF_GAP * (self.problem.kernel.name == "rbf")
        g = self.K @ coef
        slack = np.maximum(self.shortfall(g + b) - gap * self.hard, 0)
        primal, dual = self.primal(coef @ g, b, slack), self.dual(alpha, coef @ g)
        if not abs(primal - dual) <= gap * abs(dual):
            raise (TooFewDigitsError if gap else AssertionError)("There is a duality gap.")
        return Truth(self, alpha, coef, g, b, dual)


@dataclass(eq=False)
class Truth:
    program: Program
    alpha: np.ndarray
    """Of each constraint."""
    coef: np.ndarray
    g: np.ndarray
    """w*·φ(x) on the training rows."""
    b: Fraction
    objective: Fraction
    best: object = None
    """What `solve` returned, if that was the solver."""

    @property
    def problem(self):
        return self.program.problem

    @cached_property
    def w(self):
        return self.coef @ fractions(self.problem.X)

    def scores(self, X):
        """Without the intercept."""
        return gram(self.problem, X) @ self.coef

    def squared_distance(self, solution):
        """‖w − w*‖²."""
        if solution.w is not None:
            difference = fractions(solution.w) - self.w
            return difference @ difference
        difference = coefficients(self.problem, solution.alpha) - self.coef
        return difference @ self.program.K @ difference

    def intercepts(self, tie=0):
        """The least and the greatest optimal b. Costs within a relative `tie` count as equal."""
        p = self.program
        if self.problem.intercept != "free" or p.hard or (p.squared and self.alpha.any()):
            return self.b, self.b
        knots = (p.y * p.target - self.g[p.rows])[p.active]
        up, down = (p.cost * (p.y > 0))[p.active], (p.cost * (p.y < 0))[p.active]
        optimal = [  # the loss rises to both sides
            b
            for b in knots
            if up[knots > b].sum() <= (1 + tie) * (down[knots <= b].sum() + p.total)
            and down[knots < b].sum() + p.total <= (1 + tie) * up[knots >= b].sum()
        ]
        return min(optimal), max(optimal)


def coefficients(problem, alpha):
    """Those of f, for the alpha of a `Solution`."""
    return fractions(alpha * problem.y if problem.kind == "classification" else alpha)


def truth(problem):
    best = solve(problem, "exact")
    found = Program(problem).confirmed(best._witness)
    found.best = best
    return found


def contains(interval, value):
    """Python compares a float with a Fraction exactly."""
    return interval[0] <= value <= interval[1]
