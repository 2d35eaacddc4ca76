"""The exact optimum, confirmed in plain Fractions by code that shares nothing with the product.

The product's exact solver only proposes α and b. `Program.confirmed` proves them optimal.
"""

import decimal
import math
from dataclasses import dataclass, replace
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
    In ν-SVC and ν-SVR each side, y = +1 and y = −1, also lowers its targets by a level τ of its
    choice, at a price of τ·mass/2. ν-SVC has C = 1.
    """

    def __init__(self, problem):
        n, self.problem = len(problem.y), problem
        self.hard = problem.C == math.inf
        self.squared = problem.loss == "squared_hinge" and not self.hard
        self.rows, self.y = np.arange(n), fractions(problem.y)
        nu = Fraction(repr(problem.nu or 0))  # the decimal that was typed
        self.normalises = bool(nu and problem.classes)
        self.target = fractions(np.full(n, problem.kind == "classification" and not nu))
        if problem.kind == "regression":
            self.rows, self.y = np.tile(self.rows, 2), fractions(np.repeat([1, -1], n))
            epsilon = 0 if nu else Fraction(problem.epsilon)
            self.target = self.y * fractions(problem.y)[self.rows] - epsilon
        price = 1 if self.hard or self.normalises else Fraction(problem.C)
        self.cost = price * fractions(problem.sample_weight)[self.rows]
        self.active = self.cost > 0
        self.total = self.mass = 0
        if problem.kind == "one_class":
            self.total = nu * self.cost.sum()
        elif nu:
            sides = (2 * self.cost[self.y == sign].sum() for sign in (1, -1))
            self.mass = min(nu * self.cost[:n].sum(), *sides)
        self.bias = Fraction(problem.intercept_scaling) ** 2 * (problem.intercept == "penalized")

    @cached_property
    def K(self):
        return gram(self.problem, self.problem.X)

    def coef(self, alpha):
        """Of each row of the problem."""
        return (alpha * self.y).reshape(-1, len(self.problem.y)).sum(axis=0)

    def shortfall(self, f):
        return np.where(self.active, self.target - self.y * f[self.rows], 0)

    def levels(self, g, tie=0):
        """For each side of a ν problem, the least and the greatest τ that suit these scores."""
        ends = []
        for sign in (1, -1):
            rows = self.active & (self.y == sign)
            r, cost, half = self.shortfall(g)[rows], self.cost[rows], self.mass / 2
            optimal = [
                level
                for level in (*r, -math.inf)
                if cost[r > level].sum() <= half * (1 + tie)
                and cost[r >= level].sum() >= half * (1 - tie)
            ]
            ends.append((min(optimal), max(optimal)))
        return ends

    def squared_distance(self, solution, coef):
        """From the w of a solution to that of some coefficients."""
        if solution.w is not None:
            difference = fractions(solution.w) - coef @ fractions(self.problem.X)
            return difference @ difference
        difference = coefficients(self.problem, solution.alpha) - coef
        return difference @ self.K @ difference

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
        assert not self.mass or alpha.sum() == self.mass

        coef, gap = self.coef(alpha), RBF_GAP * (self.problem.kernel.name == "rbf")
        g = self.K @ coef
        shortfall, price = self.shortfall(g + b), 0
        if self.mass:
            (_, up), (_, down) = self.levels(g)
            b, price = (up - down) / 2, (up + down) * self.mass / 2
            shortfall = self.shortfall(g) - np.where(self.y > 0, up, down)
        slack = np.maximum(shortfall - gap * self.hard, 0)
        primal, dual = self.primal(coef @ g, b, slack) + price, self.dual(alpha, coef @ g)
        if not abs(primal - dual) <= gap * abs(dual):
            raise (TooFewDigitsError if gap else AssertionError)("There is a duality gap.")
        found = Truth(self, alpha, coef, g, b, dual)
        return found.divided(found.margins()[0] or 1) if self.normalises else found


@dataclass(eq=False)
class Truth:
    """An optimum. That of ν-SVC is divided by its margin ρ, unless w* = 0."""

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
    rho: Fraction = Fraction(1)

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
        return self.program.squared_distance(solution, self.coef)

    def margins(self, tie=0):
        """The least and the greatest optimal ρ of ν-SVC, as multiples of this one."""
        up, down = self.program.levels(self.g, tie)
        return -(up[1] + down[1]) / 2, -(up[0] + down[0]) / 2

    def epsilon(self, tie=0):
        """That of the problem, or the least optimal one of ν-SVR."""
        if not self.program.mass or self.program.normalises:
            return Fraction(self.problem.epsilon or 0)
        return max(-self.margins(tie)[1], 0)

    def divided(self, rho):
        parts = {name: getattr(self, name) / rho for name in ("alpha", "coef", "g", "b")}
        return replace(self, rho=self.rho * rho, **parts)

    def intercepts(self, tie=0):
        """The least and the greatest optimal b. Costs within a relative `tie` count as equal."""
        p = self.program
        if p.mass:  # b = (τ₊ − τ₋)/2, and in ν-SVC τ₊ + τ₋ = −2ρ
            up, down = p.levels(self.g, tie)
            if not p.normalises:
                return (up[0] - down[1]) / 2, (up[1] - down[0]) / 2
            rho = min(self.margins(tie)[1], 1)
            return max(up[0] + rho, -down[1] - rho), min(up[1] + rho, -down[0] - rho)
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


def broken_bounds(truth, solution, result):
    """The names of those bounds of a result that some optimum contradicts."""
    broken, optima = set(), [truth]
    if truth.program.normalises:
        low, high = truth.margins()
        optima = [truth.divided(rho) for rho in (low, min(high, 2**64)) if rho]
    if not contains(result.objective_bounds, truth.objective):
        broken.add("objective_bounds")
    for best in optima if result.b_bounds is not None else ():
        if not all(contains(result.b_bounds, b) for b in best.intercepts()):
            broken.add("b_bounds")
        radius = result.w_error_bound
        if radius != math.inf and not best.squared_distance(solution) <= Fraction(radius) ** 2:
            broken.add("w_error_bound")
    return sorted(broken)
