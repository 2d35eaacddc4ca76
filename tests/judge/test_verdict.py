"""The verdict rule, clause by clause."""

import dataclasses
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import sparse
from svmcheck.judge.verdict import judge

from svmcheck import Kernel, Problem, Solution, check, load_case, solve
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rational import rational, rationals
from svmcheck.arithmetic.space import Witness
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.exact import proves_inseparable
from svmcheck.bounds.proposal import Overlap
from tests import shared
from tests.examples import INTERCEPTS, LOSSES, blobs, every_form, overlapping, separable


def forms_of(best):
    """The same answer as α alone and, if there is a w, as w alone and as both."""
    yield Solution(alpha=best.alpha, b=best.b)
    if best.w is not None:
        yield Solution(w=best.w, b=best.b)
        yield Solution(best.alpha, best.w, best.b)


@shared.each("path", shared.output_files)
def test_recorded_outputs(path):
    truth = json.loads(path.read_text())["truth"]
    result = check(*load_case(path))
    assert result.verdict == truth["verdict"]
    assert (result.verdict == "fail") == any(
        finding.status == "fail" for finding in result.findings if finding.claim != "psd"
    )
    if truth["max_kkt_violation"] is not None:
        assert result.kkt_violation == pytest.approx(truth["max_kkt_violation"], rel=0.05, abs=1e-6)


@shared.each("case", shared.solvable_hard_cases)
def test_rounded_exact_answers_raise_no_alarm(case):
    truth = case["truth"]
    rounded = Solution(truth["alpha"], truth.get("w"), np.mean(truth["b_interval"]))
    for solution in forms_of(rounded):
        result = check(shared.hard_problem(case), solution)
        if solution.w is not None or result.verdict != "inconclusive":
            assert result.verdict == "pass"
        else:
            assert result.cause == "low_precision"


@settings(max_examples=100)
@given(every_form())
def test_an_exact_optimum_never_fails(problem):
    best = solve(problem, "exact")
    assert check(problem, best).verdict == "pass"
    for solution in forms_of(best):
        result = check(problem, solution)
        assert result.verdict == "pass" or (solution.w is None and result.cause == "low_precision")


@pytest.mark.parametrize("intercept", INTERCEPTS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("kernel", [Kernel("linear"), Kernel("rbf")], ids=repr)
def test_the_optimum_of_a_neighbouring_problem_fails(kernel, loss, intercept):
    X, y = blobs()
    stated = {"C": 0.05, "kernel": kernel, "loss": loss, "intercept": intercept}
    problem = Problem(X + 2, y, **stated)
    for change in (
        {"C": 0.25},
        {"loss": LOSSES[loss == "hinge"]},
        {"intercept": "none" if intercept == "free" else "free"},
        {"sample_weight": np.where(y > 0, 3, 1)},
    ):
        for solution in forms_of(solve(Problem(X + 2, y, **stated | change))):
            assert check(problem, solution).verdict == "fail", change


def test_an_exact_optimum_passes_where_a_penalised_b_is_far_below_rounding():
    kernel = Kernel("poly", gamma=0.3, degree=3, coef0=0.7)
    problem = Problem(
        [[1e6]] * 3, [-1, -1, 1], 1, kernel, loss="squared_hinge", intercept="penalized"
    )
    assert check(problem, solve(problem, "exact")).verdict == "pass"


def test_the_tolerance_is_in_margin_units():
    problem = overlapping()
    best = solve(problem)
    for shift, tol, verdict in [
        (0.009, 0.01, "pass"),
        (0.011, 0.01, "fail"),
        (0.011, 0.02, "pass"),
    ]:
        result = check(problem, Solution(alpha=best.alpha, b=best.b + shift), tol)
        assert (result.verdict, result.kkt_violation) == (verdict, pytest.approx(shift))


def test_a_large_duality_gap_is_not_the_verdict():
    problem = separable(C=1e5)
    best = solve(problem)
    result = check(problem, Solution(alpha=best.alpha, b=best.b + 1e-3))
    assert result.verdict == "pass"
    assert result.duality_gap > 0.99


@pytest.mark.parametrize("scale", [1, 1e4])
def test_dust_is_told_from_multipliers_by_its_effect(scale):
    X, y = blobs(apart=4)
    problem = Problem(X * scale, y, C=1)
    best = solve(problem)
    dusty = check(problem, Solution(alpha=best.alpha + 1e-7 * best.alpha.max(), b=best.b))
    assert dusty.verdict == "pass"
    assert dusty.kkt_violation < 1e-3
    np.testing.assert_array_equal(dusty.support_vectors.free, np.flatnonzero(best.alpha))
    heavy = Solution(alpha=best.alpha + 1e-2 * best.alpha.max())
    assert check(problem, heavy).verdict == "fail"


def test_float32_rounding_passes():
    problem = overlapping(C=0.7, kernel=Kernel("rbf"))
    best = solve(problem)
    result = check(problem, Solution(np.float32(best.alpha), b=np.float32(best.b)))
    assert result.verdict == "pass"
    assert len(result.support_vectors.bounded) == np.sum(best.alpha == 0.7) > 0


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_balanced_weights_leave_a_whole_interval_of_b_in_spite_of_rounding(dtype):
    X, y = blobs()
    weights = np.where(y > 0, 20 / np.sum(y > 0), 20 / np.sum(y < 0)).astype(dtype)
    problem = Problem(X, y, C=1e-3, sample_weight=weights)
    alpha = 1e-3 * problem.sample_weight
    assert [check(problem, Solution(alpha, b=b)).verdict for b in (-0.5, 0.5, 1.5)] == [
        "pass",
        "pass",
        "fail",
    ]


def test_a_nearly_balanced_problem_has_no_such_interval():
    X, y = np.linspace(0, 1, 401)[:, None], np.where(np.arange(401) > 200, 1, -1)
    assert check(Problem(X, y, C=1e-4), Solution(np.full(401, 1e-4), b=0)).verdict == "fail"


def test_heavy_rows_do_not_hide_light_ones_in_a_tie():
    weights = [1e7, 1e7, 1, 1, 1]
    problem = Problem([[0], [0], [1], [1], [-1]], [1, -1, 1, 1, -1], 0.1, sample_weight=weights)
    assert check(problem, Solution(0.1 * problem.sample_weight, [0.3], 0)).verdict == "fail"


def test_multipliers_on_rows_of_weight_zero_fail():
    weights = np.r_[np.zeros(10), np.ones(30)]
    problem = overlapping(sample_weight=weights)
    assert check(problem, solve(problem)).verdict == "pass"
    assert check(problem, solve(overlapping())).verdict == "fail"


class TestFlatFunctions:
    problem = Problem([[-3], [-2], [0], [1], [2]], [-1, -1, 1, -1, -1], C=1e-4)
    wider = Problem([[-3], [-2], [3], [1], [2]], [-1, -1, 1, -1, -1], C=1e-4)

    def test_multipliers_on_the_wrong_rows_do_not_pass(self):
        result = check(self.wider, Solution(alpha=[1e-4, 0, 1e-4, 0, 0], b=-1))
        assert result.kkt_violation < 0.01
        assert (result.verdict, result.classifier_optimal) == ("inconclusive", False)

    def test_a_reversed_w_fails_though_its_objective_is_right(self):
        best = solve(self.wider)
        result = check(self.wider, Solution(w=-best.w, b=best.b))
        assert result.objective == pytest.approx(best.objective, rel=1e-3)
        assert result.verdict == "fail"
        assert check(self.wider, Solution(best.alpha, -best.w, best.b)).verdict == "fail"

    @pytest.mark.parametrize("far", [1e3, 1e5])
    def test_one_far_row_does_not_make_f_steep(self, far):
        C = 1e-5
        problem = Problem([[0, 0], [-1, 0], [-1, 30], [-far, 0]], [1, -1, -1, -1], C=C)
        result = check(problem, Solution([C, 0, C, 0], [C, -30 * C], -1 + 901 * C))
        assert (result.verdict, result.classifier_optimal) == ("inconclusive", False)

    def test_a_b_that_reverses_every_prediction_does_not_pass_on_its_objective(self):
        X = np.r_[np.linspace(-2, -1, 101), np.linspace(1, 2, 100)][:, None]
        problem = Problem(X, X > 0, C=1e-4)
        best = solve(problem)
        result = check(problem, Solution(w=best.w, b=-best.b))
        assert result.objective == pytest.approx(best.objective, rel=0.01)
        assert (result.verdict, "intercept" in result.summary) == ("inconclusive", True)
        result = check(problem, Solution(best.alpha, best.w, -best.b))
        assert (result.verdict, result.classifier_optimal) == ("fail", None)

    def test_where_w_is_zero_a_constant_passes(self):
        assert solve(self.problem).w == 0
        assert check(self.problem, Solution(w=[1e-5], b=-1.001)).verdict == "pass"
        assert check(self.problem, Solution(w=[0], b=-0.9)).verdict == "fail"

    def test_a_w_that_the_rows_do_not_see_is_not_a_constant(self):
        padded = Problem(np.c_[self.problem.X, np.zeros(5)], self.problem.y, C=1e-4)
        assert check(padded, Solution(w=[0, 5], b=-1)).verdict == "fail"


def test_w_alone_may_be_stretched_by_tol_and_no_more():
    for problem in (separable(), separable(C=1e6)):
        best = solve(problem)
        for factor, verdict in [(0.995, "pass"), (0.98, "fail"), (1.004, "pass"), (1.02, "fail")]:
            result = check(problem, Solution(w=best.w * factor, b=best.b * factor))
            assert result.verdict == verdict, factor


def test_w_must_agree_with_alpha_outside_the_span_of_the_rows():
    X, y = blobs()
    problem = Problem(np.c_[X, np.zeros(40)], y)
    best = solve(problem)
    assert (
        check(problem, Solution(best.alpha, best.w + np.array([0, 0, 1]), best.b)).verdict == "fail"
    )


def test_an_optimal_classifier_with_invalid_multipliers_is_told_apart():
    problem = overlapping()
    best = solve(problem)
    result = check(problem, Solution(2 * best.alpha, best.w, best.b))
    assert (result.verdict, result.classifier_optimal, result.multipliers_valid) == (
        "fail",
        True,
        False,
    )


@pytest.mark.parametrize("size", [1, 1e30])
@pytest.mark.parametrize("kernel", [Kernel("linear"), Kernel("rbf")], ids=repr)
def test_a_hard_margin_on_inseparable_data_always_fails(kernel, size):
    problem = Problem([[0], [0], [1]], [-1, 1, 1], C=math.inf, kernel=kernel)
    result = check(problem, Solution(alpha=[size, size, 0], b=0))
    assert result.verdict == "fail"
    assert result.objective_bounds == (math.inf, math.inf)


def test_a_broken_hard_margin_fails_with_no_optimum_to_compare():
    X, y = blobs(n=5001)
    wide = sparse.hstack([sparse.csr_array(X), sparse.csr_array((5001, 3000))])
    result = check(Problem(wide, y, C=math.inf), Solution(w=np.zeros(3002), b=0))
    assert result.verdict == "fail"
    assert "nan" not in str(result)


def test_multipliers_whose_w_overflows_fail():
    problem = Problem([[0, 1], [1, 3], [2, 0], [3, 5]], [-1, 1, -1, 1])
    assert check(problem, Solution([1.7e308] * 4, b=0)).verdict == "fail"


class TestRounding:
    X, y = blobs(n=12)
    problem = Problem(X * [1e-6, 1e9], y, C=1e3)

    def test_a_miss_that_float64_explains_is_inconclusive_and_w_is_judged_alone(self):
        best = solve(self.problem)
        assert check(self.problem, best).verdict == "pass"
        alone = check(self.problem, Solution(alpha=best.alpha, b=best.b))
        assert (alone.verdict, alone.cause) == ("inconclusive", "low_precision")
        assert alone.kkt_violation > 1
        assert check(self.problem, Solution(best.alpha, best.w, best.b)).verdict == "pass"
        assert check(self.problem, Solution(best.alpha, 2 * best.w, best.b)).verdict == "fail"

    def test_ill_conditioning_excuses_no_real_miss(self):
        best = solve(self.problem)
        for alpha in (best.alpha / 4, np.roll(best.alpha, 3), best.alpha * 1.5):
            assert check(self.problem, Solution(alpha=alpha, b=best.b)).verdict == "fail"

    def test_an_offset_excuses_only_a_shift(self):
        X, y = blobs()
        wrong = solve(Problem(X + 1e8, y, sample_weight=np.linspace(0.1, 1, 40)))
        assert check(Problem(X + 1e8, y), Solution(alpha=wrong.alpha, b=wrong.b)).verdict == "fail"

    def test_a_witness_does_not_vouch_for_other_numbers(self):
        problem = overlapping()
        best = solve(problem, "exact")
        for change in ({"b": best.b + 1}, {"w": -best.w}, {"alpha": best.alpha / 2}):
            assert check(problem, dataclasses.replace(best, **change)).verdict == "fail"
        mirrored = Problem(problem.X[:, ::-1] * [1, -1], problem.y)  # the same α, another w
        assert check(mirrored, best).verdict == "fail"


class TestIndefiniteKernels:
    X, y = blobs(n=20)
    kernel = Kernel("sigmoid", gamma=1, coef0=0.5)

    def test_a_kkt_point_is_inconclusive_and_anything_else_fails(self):
        from sklearn.svm import SVC

        model = SVC(kernel="sigmoid", gamma=1, coef0=0.5).fit(self.X, self.y)
        alpha = np.bincount(model.support_, np.abs(model.dual_coef_[0]), minlength=20)
        problem = Problem(self.X, self.y, kernel=self.kernel)
        result = check(problem, Solution(alpha, b=model.intercept_))
        assert (result.verdict, result.cause) == ("inconclusive", "indefinite_kernel")
        assert result.objective_bounds == (-math.inf, math.inf)
        assert check(problem, Solution(alpha / 2, b=model.intercept_)).verdict == "fail"

    @pytest.mark.parametrize("as_given", ["precomputed", "callable"])
    def test_a_singular_matrix_is_psd_in_spite_of_rounding(self, as_given):
        X, kernel = (
            (self.X @ self.X.T, "precomputed")
            if as_given == "precomputed"
            else (self.X, Kernel().__call__)
        )
        assert np.linalg.eigvalsh(self.X @ self.X.T)[0] < 0
        best = solve(Problem(self.X, self.y))
        assert (
            check(Problem(X, self.y, kernel=kernel), Solution(best.alpha, b=best.b)).verdict
            == "pass"
        )

    def test_a_float32_matrix_is_psd_in_spite_of_its_own_rounding(self):
        K = np.float32(self.X) @ np.float32(self.X).T
        assert np.linalg.eigvalsh(np.float64(K))[0] < -1e-8
        best = solve(Problem(self.X, self.y))
        result = check(Problem(K, self.y, kernel="precomputed"), Solution(best.alpha, b=best.b))
        assert result.verdict == "pass"

    def test_one_long_row_does_not_hide_a_negative_eigenvalue(self):
        problem = Problem([[1, 2, 0], [2, 1, 0], [0, 0, 1e16]], [1, -1, 1], 10, "precomputed")
        assert check(problem, Solution([10, 10, 0], b=1)).cause == "indefinite_kernel"

    def test_beyond_the_sample_the_whole_diagonal_is_still_seen(self):
        diagonal = np.ones(2100)
        diagonal[np.setdiff1d(range(2100), np.linspace(0, 2099, 2000).astype(int))[0]] = -5
        assert not Form(
            Problem(np.diag(diagonal), np.arange(2100) % 2, kernel="precomputed")
        ).spectrum.psd


@pytest.mark.parametrize("part", ["alpha", "w", "b"])
@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_nan_never_passes(part, value):
    problem = overlapping()
    best = solve(problem)
    parts = {"alpha": best.alpha.copy(), "w": best.w.copy(), "b": np.array([best.b])}
    parts[part][0] = value
    result = check(problem, Solution(**parts))
    assert result.verdict == "fail"
    assert f"{part} holds NaN" in result.summary


class TestSolversOnlyPropose:
    problem = overlapping()

    def verdict(self, problem, solution, proposal):
        space = float_space(Form(problem))
        with np.errstate(all="ignore"):
            candidate = candidate_of(space, solution)
            return judge(candidate, 0.01, propose=lambda _: proposal(space)).verdict

    def test_a_solver_that_agrees_with_a_wrong_model_cannot_pass_it(self):
        wrong = solve(overlapping(C=0.02), "exact")
        solution = Solution(w=wrong.w, b=wrong.b)
        for witness in (None, wrong._witness):
            verdict = self.verdict(
                self.problem, solution, lambda s, w=witness: candidate_of(s, wrong, w)
            )
            assert verdict != "pass"

    def test_an_infeasible_witness_proves_nothing(self):
        alpha = np.full(40, 50.0)
        liar = Solution(alpha, nearest_w := (alpha * self.problem.y) @ self.problem.X, 0)
        witness = Witness(rationals(alpha), rational(0))
        alone = Solution(alpha, b=0)
        assert self.verdict(self.problem, liar, lambda s: candidate_of(s, alone, witness)) == "fail"
        assert self.verdict(self.problem, Solution(w=nearest_w, b=0), lambda s: None) == "fail"

    def test_without_a_solver_a_right_w_is_inconclusive(self):
        best = solve(self.problem)
        assert (
            self.verdict(self.problem, Solution(w=best.w, b=best.b), lambda s: None)
            == "inconclusive"
        )

    def test_a_false_overlap_is_not_believed(self):
        problem = separable()
        best, overlap = solve(problem), Overlap(np.array([0, 1]), rationals(np.ones(2)))
        assert self.verdict(problem, Solution(w=best.w, b=best.b), lambda s: overlap) != "fail"

    @pytest.mark.parametrize(
        ("weights", "kernel", "proves"),
        [
            ([1, 2, 1], Kernel("linear"), True),
            ([1, 2, 1], Kernel("poly", degree=1), True),
            ([1, 2, 1], Kernel("poly", degree=2, coef0=1), False),
            ([1, 2, 1], Kernel("rbf"), False),
            ([-1, -2, -1], Kernel("linear"), False),
            ([0, 0, 0], Kernel("linear"), False),
            ([3, 2, 1], Kernel("linear"), False),
            ([2, 3, 1], Kernel("linear"), False),
        ],
    )
    def test_what_proves_inseparability(self, weights, kernel, proves):
        form = Form(Problem([[0], [1], [2]], [1, -1, 1], C=math.inf, kernel=kernel))
        assert proves_inseparable(form, np.arange(3), rationals(np.array(weights))) == proves
