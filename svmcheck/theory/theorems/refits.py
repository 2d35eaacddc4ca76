"""Leave-one-out by n plain refits, with no shortcut that rests on the theorems being checked."""

import numpy as np

from svmcheck.arithmetic.space import Rationals
from svmcheck.model.arrays import Mask
from svmcheck.model.problem import Problem
from svmcheck.theory.fit import Fit
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.quadratic import ones
from svmcheck.theory.theorems.common import on_rows


def held_out_margins(problem: Problem, oracle: Oracle) -> Rationals:
    """yᵢf(xᵢ) after training without row i, at each end of the refit's interval of b.

    A refit that has lost a class predicts the other one, and gets the margin −1.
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


def possible_support(fit: Fit) -> Mask:
    """The rows with y·f ≤ 1 for some optimal b. They depend on no choice of α or b."""
    low, high = fit.b_interval
    return np.asarray((fit.margins(low) <= 1) | (fit.margins(high) <= 1))
