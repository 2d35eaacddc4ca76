"""Stationarity in w is not stationarity in (w, b)."""

import math
from collections.abc import Iterator

from svmcheck.model.problem import Problem, changed
from svmcheck.theory.claim import Example, Pitfall
from svmcheck.theory.fit import Fit
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, show, true
from svmcheck.theory.pitfalls.definitions import margins, optimal, points
from svmcheck.theory.pitfalls.exhibit import (
    HARD_MARGINS,
    Findings,
    counterexample,
    on_a_line,
    solution,
)
from svmcheck.theory.theorems.common import LECTURE


def _four_conditions(clause: str, fit: Fit) -> Outcome:
    m = margins(fit.problem, fit.w, fit.b)
    conditions = {
        "w = Σαyx": all(fit.w == (fit.alpha * fit.y) @ points(fit.problem)),
        "y·f(x) ≥ 1": all(m >= 1),
        "α ≥ 0": all(fit.alpha >= 0),
        "α(1 − y·f(x)) = 0": all(fit.alpha * (1 - m) == 0),
    }
    missed = [name for name, met in conditions.items() if not met]
    return true(clause, list(conditions.values()), f"it misses {' and '.join(missed)}")


def _fifth_condition_closes_the_gap(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    """The four say that w is best for its own b, so a penalised intercept meets them too.

    The Lagrangian is convex, flat in w there, and has the slope −Σαy in b. That gives
    ½‖w‖² − ½‖w*‖² ≤ (b* − b)·Σαy, so with Σαy = 0 nothing is better.
    """
    fit = oracle.fit(example.problem)
    rival = oracle.fit(changed(example.problem, intercept="penalized"))
    yield _four_conditions("the optimum meets the four conditions", fit)
    yield equal("and has Σαy = 0", fit.alpha @ fit.y, 0)
    yield _four_conditions("the optimum of a penalised intercept meets them too", rival)
    excess, imbalance = (rival.norm2 - fit.norm2) / 2, rival.alpha @ rival.y
    yield at_most("its excess is at most (b* − b)·Σαy", excess, (fit.b - rival.b) * imbalance)


def _four_are_not_enough(problem: Problem, oracle: Oracle) -> Findings:
    fit, rival = oracle.fit(problem), oracle.fit(changed(problem, intercept="none"))
    imbalance = rival.alpha @ rival.y
    numbers = {
        "Σαy": imbalance,
        "objective": rival.norm2 / 2,
        "optimal w": fit.w,
        "optimal b": fit.b,
        "optimal objective": fit.norm2 / 2,
    }
    return solution(rival) | numbers, [
        _four_conditions("the point meets the four conditions", rival),
        optimal("another point is optimal", fit),
        true("and has a wider margin", fit.norm2 < rival.norm2, f"its w is {show(fit.w)}"),
        true("the first has Σαy ≠ 0", imbalance != 0, "Σαy = 0"),
    ]


KKT_LIST = Pitfall(
    id="kkt-list",
    as_printed=(
        "A solution is optimal if w = Σαyx, y·f(x) ≥ 1, α ≥ 0 and α(1 − y·f(x)) = 0 on every row."
    ),
    printed_formula=(
        r"w = \sum_i \alpha_i y_i x_i",
        r"y_i f(x_i) \ge 1",
        r"\alpha_i \ge 0",
        r"\alpha_i (1 - y_i f(x_i)) = 0",
    ),
    statement=(
        "Σαy = 0, which is stationarity in b, is needed too. The other four only say that w is "
        "the best for that b; all five together are necessary and sufficient."
    ),
    formula=(r"\frac{\partial L}{\partial b} = 0 \iff \sum_i \alpha_i y_i = 0",),
    side_conditions=("The margin is hard.",),
    source=f"{LECTURE}, before (6.15)",
    data=HARD_MARGINS,
    check=_fifth_condition_closes_the_gap,
    counterexamples=(
        counterexample(
            "The best boundary through the origin meets all four conditions, with half the margin "
            "of the optimum.",
            on_a_line([-1, 3], [-1, 1], C=math.inf),
            _four_are_not_enough,
        ),
    ),
)
