"""What the theorems share: their data, exact random numbers, both optima, and plain refits."""

import math

import numpy as np
from flint import fmpq

from svmcheck.arithmetic.rational import nearest_floats, rationals
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.model.arrays import Dense, Mask, dense
from svmcheck.model.kernel import Kernel
from svmcheck.model.problem import Problem, changed
from svmcheck.theory.oracle import ExactOptimum, NotApplicableError, Oracle, Primal
from svmcheck.theory.programs import identity, ones, zeros

LECTURE = "Globerson, SVM lecture"
SLIDES = "Smith, CSE 446 slides"

HARD = (math.inf,)
SOFT = (1.0, 0.25, 4.0, 2.0**-6, 64.0, 2.0**20)

LINEAR = Kernel("linear")
QUADRATIC = Kernel("poly", degree=2, coef0=1)
CUBIC = Kernel("poly", degree=3, coef0=1)
QUARTIC = Kernel("poly", degree=4, gamma=0.25, coef0=4)
CONJUNCTIONS = Kernel("conjunctions")
RBF = Kernel("rbf", gamma=0.25)

SOLVABLE = "The margin is soft, or the classes are separable."
SEPARABLE = "The margin is hard, and the classes are separable."


def exact_data(problem: Problem) -> tuple[Rationals, Rationals]:
    return rationals(dense(problem.X)), rationals(problem.y)


def dual_optimum(problem: Problem, oracle: Oracle) -> ExactOptimum:
    fit = oracle.optimum(problem)
    if fit is None:
        raise NotApplicableError("the classes are not separable")
    return fit


def both_optima(problem: Problem, oracle: Oracle) -> tuple[Primal, ExactOptimum]:
    """The primal and the dual, solved apart. Any optimum of one pairs with any of the other."""
    fit, primal = dual_optimum(problem, oracle), oracle.primal(problem)
    if primal is None:
        raise AssertionError(f"The dual of {problem!r} has an optimum, but the primal has none.")
    return primal, fit


def dual_value(alpha: Rationals, y: Rationals, K: Rationals) -> Rational:
    return alpha.sum() - (alpha * y) @ K @ (alpha * y) / 2


def on_rows(problem: Problem, rows: Mask | list[int]) -> Problem:
    return changed(problem, X=problem.X[rows], y=problem.y[rows], sample_weight=None)


def quarters(random: np.random.Generator, *shape: int) -> Rationals:
    """Multiples of ¼ between −4 and 4."""
    return rationals(random.integers(-16, 17, size=shape) / 4)


def fractions(random: np.random.Generator, n: int) -> Rationals:
    """Multiples of 1/7 between 0 and 1."""
    return np.asarray(rationals(random.integers(0, 8, size=n)) / 7)


def nearby(random: np.random.Generator, v: Rationals) -> list[Rationals]:
    """Perturbations of v, from four times its size down to a part in 10⁹."""
    size = max(abs(v)) or 1
    return [v + size * quarters(random, len(v)) * fmpq(1, 2**k) for k in (0, 3, 6, 12, 32)]


def as_floats(values: Rationals) -> Dense | None:
    """The same numbers in float64, or None if that would round them and so change the problem."""
    floats = nearest_floats(values.ravel()).reshape(values.shape)
    return floats if np.isfinite(floats).all() and (rationals(floats) == values).all() else None


def rotated_in_more_dimensions(random: np.random.Generator, X: Rationals) -> Rationals:
    """Add four columns of zeros, and rotate by two reflections whose entries are halves."""
    d = X.shape[1] + 4
    X = np.column_stack([X, zeros(len(X), 4)])
    for _ in range(2):
        v = rationals(random.permutation(np.r_[random.choice([-1, 1], 4), np.zeros(d - 4)]))
        X = X @ (identity(d) - 2 * np.outer(v, v) / (v @ v))
    return X


def held_out_margins(problem: Problem, oracle: Oracle) -> Rationals:
    """yᵢf(xᵢ) after training without row i, at each end of the refit's interval of b.

    These are n plain refits, with no shortcut that rests on the theorems being checked. A refit
    that has lost a class predicts the other one, and gets the margin −1.
    """
    n = len(problem.y)
    margins = -ones(n, 2)
    for i, label in enumerate(problem.y):
        others = np.arange(n) != i
        if label in problem.y[others]:
            refit = oracle.fit(on_rows(problem, others))
            (score,) = refit.scores_at(problem.X[[i]])
            margins[i] = [int(label) * (score + b) for b in refit.b_interval]
    return margins


def possible_errors(held_out: Rationals) -> Mask:
    """The rows that some optimal refit gets wrong or leaves on its boundary."""
    return np.asarray((held_out <= 0).any(axis=1))


def possible_support(fit: ExactOptimum) -> Mask:
    """The rows with y·f ≤ 1 for some optimal b. They depend on no choice of α or b."""
    low, high = fit.b_interval
    return np.asarray((fit.margins(low) <= 1) | (fit.margins(high) <= 1))
