"""The cause that the suite names is the solver's mistake, and its example shows no other."""

import random

import numpy as np
import pytest

from svmcheck import Kernel, Problem, Solution, solve
from svmcheck.model.case import parse_case
from svmcheck.model.problem import changed
from svmcheck.testing.suite.examples.profiles import PROFILES
from svmcheck.testing.suite.inquiry.failures import failure_of
from svmcheck.testing.suite.inquiry.investigation import as_it_stands, investigations
from svmcheck.testing.suite.process.messages import Introduction, Live
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.testing.suite.records import covers
from svmcheck.testing.suite.text import headline
from svmcheck.testing.suite.trials import SolverUnderTest
from tests.testing.suite.conftest import InProcess
from tests.zoo import FAULTY, parts
from tests.zoo.mistakes import MISTAKES, is_named
from tests.zoo.running import run_suite

pytestmark = pytest.mark.usefixtures("in_process")

PAIR = Problem([[1], [3]], [-1, 1])  # α = ½, w = 1 and b = −2
HUGE = Problem([[0], [2000]], [-1, 1], C=1e-6)  # α = 5e-7
TINY = Problem([[0], [0.002]], [-1, 1], C=1e6)  # the curvature is 4e-6
BOUNDED = Problem([[0], [1]], [-1, 1], C=0.5)  # α = C
CONFLICT = Problem([[1], [1], [3]], [-1, 1, 1])
ORIGIN = Problem([[0], [2], [3]], [-1, 1, 1], intercept="none")
SPREAD = Problem([[0, 0], [1, 2], [2, 0], [3, 3], [4, 1], [1, 4]], [-1, -1, 1, 1, 1, -1], C=4)


def under_test(fit):
    return SolverUnderTest(InProcess(Live(Solver(fit)), 10), PROFILES["standard"])


def replayed(fit, problem, seed=0):
    solver = under_test(fit)
    trial = solver.trial(problem, seed)
    assert trial.status == "fail"
    return failure_of(as_it_stands(solver, trial), Introduction(), 0.01)


def shrunk(fit, *problems, **options):
    solver = under_test(fit)
    failed = [solver.trial(problem, 0) for problem in problems]
    assert {trial.status for trial in failed} == {"fail"}
    found = investigations(solver, failed, fixed_kernel=False, **options)
    return [failure_of(each, Introduction(), 0.01) for each in found]


@pytest.mark.parametrize(
    ("name", "problem", "names"),
    [
        ("cutoff-on-step", HUGE, ("absolute_cutoff",)),
        ("cutoff-on-curvature", TINY, ("absolute_cutoff",)),
        ("cutoff-on-support", HUGE, ("absolute_cutoff",)),
        ("cutoff-crash", HUGE, ("raised:IndexError", "absolute_cutoff")),
        ("cutoff-half-step", HUGE, ("equality_violated", "absolute_cutoff")),
        ("flat-pairs-skipped", Problem([[1], [1]], [-1, 1]), ("zero_curvature",)),
        ("flat-pairs-divided-by", CONFLICT, ("raised:ZeroDivisionError", "zero_curvature")),
        ("flat-rows-skipped", ORIGIN, ("zero_curvature",)),
        ("returns-none", BOUNDED, ("nothing", "no_free_vector")),
        ("duplicates-merged", Problem([[0], [0], [1], [1]], [-1, -1, 1, 1]), ("repeated_rows",)),
        ("w-from-free-vectors", changed(SPREAD, C=0.3), ("wrong_w",)),
    ],
)
def test_an_experiment_names_the_mistake(name, problem, names):
    found = replayed(FAULTY[name].fit, problem)
    assert found.names == names
    assert is_named(MISTAKES[name], found)
    assert all(word in headline(found) and covers(word, "item", found) for word in found.names)


def test_a_cut_off_in_a_regression_is_found_under_any_kernel():
    def fit(problem):
        best = solve(problem)
        return Solution(best.alpha * (np.abs(best.alpha) > 0.02), b=best.b)

    problem = Problem(
        [[0], [1]], [0, 0.03], 0.01, Kernel("rbf", gamma=1), kind="regression", epsilon=0
    )
    found = replayed(fit, problem)
    assert found.cause == "absolute_cutoff"
    assert "targets" in found.remedy


def test_a_solver_that_fails_at_random_is_given_no_cause_by_a_twin():
    generator = random.Random(0)

    def fit(problem):
        return Solution(alpha=[0, 0, 0]) if generator.random() < 0.5 else solve(problem)

    solver = under_test(fit)
    failed = [t for t in (solver.trial(CONFLICT, 0) for _ in range(20)) if t.status == "fail"]
    causes = {as_it_stands(solver, trial).smallest.cause for trial in failed}
    assert "stopped_early" in causes
    assert not causes & {"absolute_cutoff", "zero_curvature"}


def one_step(problem):
    solver = parts.Smo(problem)
    solver.max_steps = 1
    return solver.solve()


def test_a_step_budget_is_told_from_a_wrong_step():
    def short_step(problem):
        solver = parts.Smo(problem, 4 * parts.gram(problem) + np.eye(len(problem.y)))
        solver.max_steps = 1
        return solver.solve()

    budget, logic = replayed(one_step, SPREAD), replayed(short_step, SPREAD)
    assert (budget.cause, logic.cause) == ("stopped_early", "not_converged")
    assert "step budget" in budget.remedy
    assert "curvature" in logic.remedy
    assert covers("not_converged", "item", budget)


def test_an_alpha_a_rounding_short_of_its_bound_is_pointed_out():
    def dusty(problem):
        found = one_step(problem)
        return Solution(np.maximum(found.alpha, 1e-16), b=found.b)

    assert "onto the bound" in replayed(dusty, SPREAD).remedy
    assert "onto the bound" not in replayed(one_step, SPREAD).remedy


def test_optimal_multipliers_with_a_slightly_wrong_b_are_no_matter_of_accuracy():
    found = replayed(lambda p: Solution([0.5, 0.5], b=-2.05), PAIR)
    assert (found.cause, found.passes_at) == ("wrong_intercept", None)


def test_a_fixed_error_in_the_b_of_one_class_is_no_cut_off():
    def fit(problem):
        best = solve(problem)
        return Solution(best.alpha, b=best.b + 0.3)

    problem = Problem([[1], [2], [4], [5]], kind="one_class", nu=0.4)
    assert replayed(fit, problem).cause == "wrong_intercept"


def test_state_that_outlives_a_fit_is_named_whatever_the_twins_say():
    solver = under_test(FAULTY["cutoff-on-step"].fit)
    failed = [solver.trial(HUGE, 0)]
    solver.sandbox.start = lambda: vars(solver.sandbox).update(solver=solve)
    (found,) = investigations(solver, failed, fixed_kernel=False)
    assert found.smallest.cause == "stale_state"


def test_a_small_miss_reads_as_inaccuracy_and_passes_at_the_tol_that_is_named():
    fit, item = FAULTY["loose-tolerance"].fit, "invariance-order-separable-*"
    (defect,) = run_suite(fit, item).defects
    found = defect.failure
    assert (found.cause, "not accurate enough" in found.title) == ("stopped_early", True)
    assert f"--tol {found.passes_at:g}" in found.remedy
    assert run_suite(fit, item, tol=found.passes_at).verdict == "pass"


def test_outputs_that_contradict_the_coefficients_are_named():
    found = replayed(lambda p: Solution([0.5, 0.5], b=-2, decision_function=[-3, 2]), PAIR)
    assert (found.cause, "decision_function" in found.remedy) == ("outputs_disagree", True)


def test_a_wrong_b_beside_a_w_that_is_only_rounding_is_named():
    problem = Problem([[0], [1], [2]], [1, -1, 1])  # w = 0 and b = 1
    found = replayed(lambda p: Solution(w=[1e-17], b=0), problem)
    assert (found.cause, "set b to the value" in found.remedy) == ("wrong_intercept", True)


def test_a_gradient_method_has_no_cut_off_though_it_depends_on_the_units():
    def descent(problem):
        w, b = np.zeros(1), 0.0
        for t in range(1, 2001):  # b takes the same steps as w, which suits one scale
            pull = problem.C * problem.y * (problem.y * (problem.X @ w + b) < 1)
            w, b = w - (w - pull @ problem.X) / t, b + pull.sum() / t
        return Solution(w=w, b=b)

    def without_alpha(problem):
        found = FAULTY["cutoff-on-step"].fit(problem)
        return Solution(w=parts.weights(problem, found.alpha), b=found.b)

    assert replayed(descent, HUGE).cause != "absolute_cutoff"
    assert replayed(without_alpha, HUGE).cause == "absolute_cutoff"


def overfull(problem):
    """On six rows, one α is far above C. On fewer, α is feasible and only too small."""
    alpha = solve(problem).alpha * 0.3
    if len(alpha) >= 6:
        alpha[[problem.y.argmax(), problem.y.argmin()]] += 2 * problem.C
    return Solution(alpha)


def test_an_infeasible_alpha_comes_first_and_is_not_shrunk_away():
    infeasible, other = shrunk(overfull, PAIR, CONFLICT, SPREAD)
    problem, solution = parse_case(infeasible.case)
    assert (infeasible.names, infeasible.rows) == (("box_violated",), 6)
    assert solution.alpha.max() > problem.C
    assert "above its cap" in infeasible.story[0]
    assert other.symptom == "wrong"


def test_an_infeasible_alpha_that_only_shrinking_meets_is_reported():
    def fit(problem):
        best = solve(problem)
        if len(problem.y) == 6:
            return Solution(best.alpha, b=best.b + 3)
        return Solution(best.alpha + problem.C * (problem.y > 0) / 2 + 2 * problem.C)

    assert [found.defect for found in shrunk(fit, SPREAD)] == ["box_violated", "wrong_intercept"]


def test_too_large_a_sum_is_infeasible_in_nu_svr_and_too_small_a_sum_is_not():
    problem = Problem([[0], [1], [2], [3]], [0, 2, 1, 5], kind="regression", nu=0.4)
    for nu, broken in ((0.8, "equality_violated"), (0.2, None)):
        trial = under_test(lambda p, nu=nu: solve(changed(p, nu=nu))).trial(problem, 0)
        assert (trial.status, trial.infeasible) == ("fail", broken)


def test_a_b_from_the_wrong_row_is_not_shrunk_to_where_it_looks_reversed():
    problem = Problem([[4], [0], [1], [2], [5], [6], [3]], [-1, -1, -1, -1, 1, 1, 1], C=0.5)
    (found,) = shrunk(FAULTY["b-from-bound-vector"].fit, problem)
    assert found.expected.w != (0.0,)
    assert (found.cause, found.slip) == ("wrong_intercept", "")
    assert "Negate" not in found.remedy


def test_a_negated_b_is_named_though_the_largest_failures_cannot_show_it():
    flat = [Problem([[0], [1], [2]] * k, [1, -1, 1] * k) for k in (2, 3)]  # w = 0 and b = 1
    (found,) = shrunk(FAULTY["b-negated"].fit, *flat, SPREAD)
    assert found.remedy.startswith("Negate it")


def test_c_over_n_is_not_shrunk_to_where_it_is_half_of_c():
    (found,) = shrunk(FAULTY["c-over-n"].fit, changed(SPREAD, C=0.25))
    assert (found.rows, found.slip) == (3, "your C divided by n")
    assert "confirmed on 1 failure of 6 rows" in " ".join(found.story)


def test_shrinking_does_not_slide_from_one_fault_into_another():
    def fit(problem):
        if len(np.unique(problem.X, axis=0)) < len(problem.y):
            return FAULTY["flat-pairs-skipped"].fit(problem)
        return one_step(problem)

    (found,) = shrunk(fit, SPREAD)
    assert found.cause == "stopped_early"
    assert len({tuple(x) for x in found.case["X"]}) == found.rows < 6


def test_shrinking_keeps_to_failures_that_count():
    fit = FAULTY["b-negated"].fit
    (found,) = shrunk(fit, SPREAD, counts=lambda trial: len(trial.problem.y) >= 5)
    assert found.rows == 5
