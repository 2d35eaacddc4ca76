"""Slack, the hinge loss, and what C does."""

import math
from collections.abc import Iterator

import numpy as np

from svmcheck.arithmetic.rational import ZERO, nearest, rational
from svmcheck.model.problem import changed
from svmcheck.theory import programs
from svmcheck.theory.claim import Claim, Data, Example
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, given
from svmcheck.theory.programs import identity
from svmcheck.theory.theorems.common import (
    HARD,
    LECTURE,
    LINEAR,
    QUADRATIC,
    RBF,
    SLIDES,
    SOFT,
    both_optima,
    dual_optimum,
    exact_data,
)


def slack_meaning(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    primal, fit = both_optima(example.problem, oracle)
    xi, margins = primal.xi, fit.margins(primal.b)
    for clause, by_slack, by_margin in (
        ("ξ = 0 on or outside the margin", xi == 0, margins >= 1),
        ("0 < ξ < 1 inside it but right", (xi > 0) & (xi < 1), (margins > 0) & (margins < 1)),
        ("ξ > 1 on the wrong side", xi > 1, margins < 0),
    ):
        outcome = equal(clause, by_slack, by_margin)
        yield given((by_slack | by_margin).any(), outcome, "no row is there")
    yield at_most("training errors ≤ Σξ", (margins <= 0).sum(), xi.sum())


def hard_margin_limit(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    hard = dual_optimum(example.problem, oracle)
    least_C = nearest(max(hard.alpha))
    if rational(least_C) < max(hard.alpha):
        least_C = math.nextafter(least_C, math.inf)
    larger_C = least_C * int(example.random().integers(2, 1000))
    for clause, C in (
        ("w and b agree at C = max α", least_C),
        ("they agree at a larger C", larger_C),
    ):
        primal, soft = both_optima(changed(example.problem, C=C), oracle)
        yield equal(clause, np.r_[primal.w, primal.b], np.r_[hard.w, hard.b])
        yield equal(clause, soft.b_interval, hard.b)


def regularisation_path(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    path = example.problem.C / 16 * np.cumprod(example.random().choice([1.125, 2, 8], size=5))
    fits = [oracle.fit(changed(example.problem, C=C)) for C in path]
    norms2, slacks = [fit.norm2 for fit in fits], [fit.slack().sum() for fit in fits]
    yield at_most("‖w‖ never falls", norms2[:-1], norms2[1:])
    yield at_most("Σξ never rises", slacks[1:], slacks[:-1])


def hinge_equivalence(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem = example.problem
    (X, y), (primal, fit) = exact_data(problem), both_optima(problem, oracle)
    (n, d), w = X.shape, primal.w
    strength = 1 / (n * fit.C)
    Z = y[:, None] * programs.with_ones(X)
    margins = Z @ np.r_[w, primal.b]
    J = np.maximum(1 - margins, ZERO).sum() / n + strength * (w @ w) / 2
    yield equal("the two objectives differ by the factor λ", J, strength * primal.value)

    # J has no constraints, so it is least where 0 is a subgradient. A hinge at its kink may
    # contribute any share of its slope.
    g = np.r_[strength * w, ZERO] - Z[margins < 1].sum(axis=0, initial=ZERO) / n
    shortest2 = g @ g + oracle.minimum(programs.shortest_in_box(g, -Z[margins == 1] / n)).value
    yield equal("the slack form's optimum minimises the hinge form", shortest2, 0)

    clause = "without the ½ it is the problem at C/2"
    unhalved = oracle.minimum(programs.slack_form(2 * identity(d), X, y, fit.C))
    at_half = oracle.fit(changed(problem, C=problem.C / 2))
    yield equal(clause, unhalved.z[:d], at_half.w)
    yield equal(clause, unhalved.value / 2, [at_half.objective(), at_half.objective(unhalved.z[d])])


CLAIMS = (
    Claim(
        id="slack-meaning",
        statement="At the optimum ξ = 0 on or outside the margin, 0 < ξ < 1 inside it on the "
        "right side, and ξ > 1 on the wrong side. So Σξ bounds the number of training errors.",
        formula=(
            r"\xi_i = \max(0, 1 - y_i f(x_i))",
            r"\#\{i : y_i f(x_i) \le 0\} \le \sum_i \xi_i",
        ),
        side_conditions=("The margin is soft.", "f = 0, where ξ = 1, counts as an error."),
        source=f"{LECTURE}, section 6.3.5",
        data=Data(C=SOFT),
        check=slack_meaning,
    ),
    Claim(
        id="hard-margin-limit",
        statement="Once C reaches the largest α of the hard margin, the soft margin has the same "
        "w and b.",
        formula=(
            r"C \ge \max_i \alpha_i^{\text{hard}}",
            r"\implies (w, b) = (w^{\text{hard}}, b^{\text{hard}})",
        ),
        side_conditions=("The classes are separable.",),
        source=f"{LECTURE}, section 6.3.5",
        data=Data("separable", C=HARD, examples=40),
        check=hard_margin_limit,
    ),
    Claim(
        id="regularisation-path",
        statement="As C grows, the optimal ‖w‖ never falls and the optimal Σξ never rises.",
        formula=(
            r"C_1 < C_2 \implies \|w(C_1)\| \le \|w(C_2)\|",
            r"C_1 < C_2 \implies \sum_i \xi_i(C_1) \ge \sum_i \xi_i(C_2)",
        ),
        side_conditions=("The margin is soft.",),
        source=f"{LECTURE}, section 6.3.5",
        data=Data(C=SOFT, kernels=(LINEAR, QUADRATIC, RBF), examples=40),
        check=regularisation_path,
    ),
    Claim(
        id="hinge-equivalence",
        statement="Minimising ½‖w‖² + CΣξ is the same as minimising the mean hinge loss plus "
        "½λ‖w‖², with λ = 1/(nC). Minimising ‖w‖² + CΣξ, without the ½, is the usual problem at "
        "C/2.",
        formula=(
            r"\frac{1}{n} \sum_i \max(0, 1 - y_i f(x_i)) + \frac{\lambda}{2} \|w\|^2",
            r"= \lambda \min_{\text{feasible } \xi} P(w, b, \xi)",
            r"\text{with } \lambda = \frac{1}{nC}",
        ),
        side_conditions=("The margin is soft.", "b is not penalised."),
        source=SLIDES,
        data=Data(C=SOFT, examples=40),
        check=hinge_equivalence,
    ),
)
