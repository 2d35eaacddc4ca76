"""A constraint dropped or a constant mislaid, which pairs a primal with the wrong dual."""

import math
from collections.abc import Iterator

from svmcheck.arithmetic.rational import ZERO, rational
from svmcheck.arithmetic.space import Rational
from svmcheck.model.problem import Problem, changed
from svmcheck.theory.claim import Example, Pitfall
from svmcheck.theory.oracle import ExactOptimum, Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, show, true
from svmcheck.theory.pitfalls.common import (
    HARD_MARGINS,
    SOFT_MARGINS,
    Findings,
    counterexample,
    dual,
    margins,
    on_a_line,
    optimal,
    points,
    primal,
    solution,
    total_slack,
)
from svmcheck.theory.theorems.common import LECTURE, SLIDES


def _box_alone_drops_b(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem = example.problem
    fit, boxed = oracle.fit(problem), oracle.fit(changed(problem, intercept="none"))
    minimum, maximum = primal(problem, fit.w, fit.b), dual(problem, boxed.alpha)
    yield optimal("the box-only maximum is the minimum with b = 0", boxed)
    yield at_most("it is at least the minimum with b", minimum, maximum)
    low, high = fit.b_interval
    yield true(
        "the two agree exactly when b = 0 is optimal",
        (minimum == maximum) == (low <= ZERO <= high),
        f"they are {show(minimum)} and {show(maximum)}, with b in {show(fit.b_interval)}",
    )


def _dual_above_primal(problem: Problem, oracle: Oracle) -> Findings:
    fit, boxed = oracle.fit(problem), oracle.fit(changed(problem, intercept="none"))
    minimum, maximum = primal(problem, fit.w, fit.b), dual(problem, boxed.alpha)
    numbers = {
        "primal minimum": minimum,
        "box-only maximum": maximum,
        "box-only alpha": boxed.alpha,
        "box-only w": boxed.w,
    }
    return solution(fit) | numbers, [
        optimal("the fit is optimal", fit),
        optimal("the box-only α solves the problem without b", boxed),
        true("the box-only dual exceeds the primal", maximum > minimum, "it does not"),
    ]


BOX_ONLY_DUAL = Pitfall(
    id="box-only-dual",
    as_printed="The dual of the soft-margin problem with an intercept has only 0 ≤ α ≤ C.",
    printed_formula=(r"\max_{0 \le \alpha \le C} D(\alpha) = \min \, P",),
    statement=(
        "It also has Σαy = 0. With the box alone it is the dual of the problem without b, whose "
        "value is larger unless b = 0 happens to be optimal."
    ),
    formula=(r"\max_{0 \le \alpha \le C} D(\alpha) = \min_{b = 0} P \ge \min \, P",),
    source=f"{SLIDES}, the dual form",
    data=SOFT_MARGINS,
    check=_box_alone_drops_b,
    counterexamples=(
        counterexample(
            "The box-only maximum is above the primal minimum, which no dual can be.",
            on_a_line([0, 1], [-1, 1], C=2),
            _dual_above_primal,
        ),
    ),
)


def _without_half(problem: Problem, fit: ExactOptimum) -> Rational:
    """‖w‖² + CΣξ at a fit, with the problem's C whatever box the fit had."""
    return fit.w @ fit.w + rational(problem.C) * total_slack(problem, fit.w, fit.b)


def _both_boxes(problem: Problem, oracle: Oracle) -> tuple[ExactOptimum, ExactOptimum]:
    return oracle.fit(changed(problem, C=problem.C / 2)), oracle.fit(problem)


def _half_box_is_right(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    """‖w‖² + CΣξ is twice ½‖w‖² + (C/2)Σξ, so twice the dual with box C/2 is a lower bound."""
    problem = example.problem
    half, full = _both_boxes(problem, oracle)
    least, other = _without_half(problem, half), _without_half(problem, full)
    yield optimal("α maximises the dual with α ≤ C/2", half)
    yield equal("its w meets the lower bound on ‖w‖² + CΣξ", least, 2 * dual(problem, half.alpha))
    step = full.w - half.w
    yield at_most("with α ≤ C, w is worse by its squared error", least + step @ step, other)


def _full_box_is_worse(problem: Problem, oracle: Oracle) -> Findings:
    half, full = _both_boxes(problem, oracle)
    least, other = _without_half(problem, half), _without_half(problem, full)
    numbers = {
        "objective": least,
        "alpha with box C": full.alpha,
        "w with box C": full.w,
        "objective with box C": other,
    }
    return solution(half) | numbers, [
        optimal("one α maximises the dual with α ≤ C", full),
        optimal("the other maximises it with α ≤ C/2", half),
        true("the box C misses the minimum", least < other, f"{show(least)} ≥ {show(other)}"),
    ]


BOX_BOUND = Pitfall(
    id="box-bound",
    as_printed="Minimising ‖w‖² + CΣξ goes with maximising Σα − ½‖Σαyx‖² under α ≤ C.",
    printed_formula=(
        r"\min (\|w\|^2 + C \sum_i \xi_i)",
        r"\text{pairs with } 0 \le \alpha_i \le C",
    ),
    statement=(
        "With that dual objective the bound is α ≤ C/2. The bound C belongs to ½‖w‖² + CΣξ."
    ),
    formula=(
        r"\min (\|w\|^2 + C \sum_i \xi_i) = 2 \, \max \, D(\alpha)",
        r"\text{over } 0 \le \alpha_i \le \frac{C}{2}, \; \sum_i \alpha_i y_i = 0",
    ),
    source=f"{SLIDES}, the soft-margin primal and its dual form",
    data=SOFT_MARGINS,
    check=_half_box_is_right,
    counterexamples=(
        counterexample(
            "The box C gives a w that is twice too long, and a larger ‖w‖² + CΣξ than the box C/2.",
            on_a_line([0, 1], [-1, 1], C=1),
            _full_box_is_worse,
        ),
    ),
)


def _four_conditions(clause: str, fit: ExactOptimum) -> Outcome:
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
