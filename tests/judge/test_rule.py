"""The verdict on whole problems: right answers, their neighbours, and what rounding does."""

import dataclasses
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings

from svmcheck import Kernel, Problem, Solution, check, load_case, solve
from svmcheck.arithmetic.rational import rationals
from svmcheck.bounds.proposal import Overlap, Proposal
from svmcheck.judge.rule import Terms, decide
from svmcheck.solvers import proposals
from tests import shared
from tests.examples import INTERCEPTS, LOSSES, blobs, every_form, overlapping, separable
from tests.forms import decided
from tests.judge.on_paper import HALVES, TOL, either_side, line, model, outcome, pair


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


@settings(max_examples=50)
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
            assert decided(problem, solution).verdict == "fail", change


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


def test_w_alone_may_be_stretched_by_the_root_of_tol_whatever_the_objective():
    for problem in (separable(), separable(C=1e6)):
        best = solve(problem)
        for factor, verdict in [(0.91, "pass"), (0.89, "fail"), (1.09, "pass"), (1.11, "fail")]:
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


def test_a_broken_hard_margin_fails_by_its_multipliers_with_no_optimum_to_compare():
    found = decided(pair(math.inf), Solution([0, 0], b=0), propose=proposing())
    assert (found.verdict, found.reason) == ("fail", "multipliers")


def test_multipliers_whose_w_overflows_do_not_pass():
    problem = Problem([[0, 1], [1, 3], [2, 0], [3, 5]], [-1, 1, -1, 1])
    assert check(problem, Solution([1.7e308] * 4, b=0)).verdict != "pass"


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

    def test_without_multipliers_nothing_is_known(self):
        problem = Problem(self.X, self.y, kernel=self.kernel)
        for solution in (Solution(decision_function=self.y), Solution(predict=-self.y)):
            result = check(problem, solution)
            assert (result.verdict, result.cause) == ("inconclusive", "indefinite_kernel")

    def test_a_regression_does_not_fail_by_a_miss_that_libsvm_stops_at(self):
        """f = ±3α."""
        K = [[1, -2], [-2, 1]]
        problem = Problem(K, [-1.01, 1.01], 10, "precomputed", kind="regression", epsilon=0.01)
        found = either_side(lambda t: outcome(problem, [-(1 + t) / 3, (1 + t) / 3]), 1e-3)
        assert found == ("inconclusive", "fail")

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


class TestSolvers:
    @pytest.mark.parametrize(
        ("solution", "requests"),
        [
            (Solution(HALVES, b=0), []),
            (Solution(HALVES, b=0, decision_function=[-1, 1]), []),
            (Solution([1, 1], b=0), [False]),
            (Solution(w=[1, 0], b=0), [True]),
            (Solution(decision_function=[-1, 1]), [True]),
            (Solution(predict=[-1, 1]), [True]),
        ],
        ids=["passes", "with its own scores", "fails", "w", "scores", "labels"],
    )
    def test_one_is_asked_only_if_need_be_and_told_if_the_verdict_depends_on_it(
        self, solution, requests
    ):
        asked = []
        decided(pair(), solution, propose=lambda *_, needed: asked.append(needed) or [])
        assert asked == requests

    @pytest.mark.parametrize(
        "parts", [{"w": [1, 0]}, {"decision_function": [-1, 1]}, {"predict": [-1, 1]}], ids=str
    )
    def test_without_one_a_right_model_is_inconclusive(self, parts):
        found = decided(pair(), Solution(**parts), propose=proposing())
        assert (found.verdict, found.reason, found.theorem) == ("inconclusive", "no_optimum", None)

    def test_no_better_answer_is_asked_for_once_the_verdict_is_settled(self):
        """f is between passing and failing, which no further answer could change."""
        answers = iter([Proposal(np.full(2, 0.1)), "unused"])
        found = decided(pair(0.1), Solution(w=[0.2, 0], b=0.85), propose=lambda *_, needed: answers)
        assert (found.reason, list(answers)) == ("between", ["unused"])

    def test_a_worse_answer_does_not_replace_a_better_one(self):
        """α = (t, t) has P = 2t² from t = ½ on."""
        propose = proposing(*(Proposal(np.full(2, t)) for t in (0.6, 0.9)))
        found = decided(pair(), Solution(decision_function=[-1, 1]), propose=propose)
        assert (found.reason, found.certificate.high) == ("no_optimum", pytest.approx(0.72))

    @pytest.mark.parametrize(("C", "reason"), [(math.inf, "inseparable"), (10, "multipliers")])
    def test_a_proven_overlap_fails_a_hard_margin_only(self, C, reason):
        propose = proposing(Overlap(np.arange(2), rationals(np.ones(2))))
        found = decided(line([0, 0], [-1, 1], C), Solution([1, 1], b=0), propose=propose)
        assert (found.verdict, found.reason) == ("fail", reason)
        assert (found.certificate is None) == (C == math.inf)

    @pytest.mark.parametrize("parts", [{"w": [1, 0]}, {"predict": [-1, 1]}], ids=str)
    def test_a_false_overlap_is_not_believed(self, parts):
        propose = proposing(Overlap(np.arange(2), rationals(np.ones(2))))
        assert decided(pair(math.inf), Solution(**parts), propose=propose).verdict != "fail"


def proposing(*answers):
    return lambda *_, needed: answers


class TestHigherPrecision:
    def test_it_settles_the_kkt_conditions(self):
        """At an offset of 2⁴⁵, float64's bound on the error of b is more than tol."""
        offset = 2.0**45
        problem = line([offset - 1, offset + 1], [-1, 1], math.inf)
        assert model(problem, HALVES, b=-offset).scores.drift > TOL
        assert outcome(problem, HALVES, b=-offset) == "backward"

    def test_it_settles_the_distance(self):
        problem = Problem([[-1, 2.0**54, 2.0**54], [1, 2.0**54, 2.0**54]], [-1, 1], math.inf)
        w = [1, 0.0625, -0.0625]
        assert model(problem, w=w).scores.drift > 0.1
        assert outcome(problem, w=w) == "forward"

    @pytest.mark.parametrize(("unseen", "reason"), [(0, "forward"), (1, "distance")])
    def test_where_it_cannot_help_the_multipliers_a_given_w_is_judged_alone(self, unseen, reason):
        blurred = model(pair(), [2, 2], [1, unseen], blur=100)
        assert decide(blurred, Terms(TOL, proposals)).reason == reason


class TestWhatAFailureLeavesStanding:
    @pytest.mark.parametrize(
        ("alpha", "w", "b", "classifier", "multipliers"),
        [
            (HALVES, None, 1, False, True),
            (HALVES, None, 0.05, True, True),
            (HALVES, [2, 0], 0, False, True),
            ([1, 1], [1, 0], 0, True, False),
            ([1, 1], None, 0, False, False),
            (None, [2, 0], 0, False, None),
        ],
    )
    def test_the_function_or_the_multipliers(self, alpha, w, b, classifier, multipliers):
        result = check(pair(), Solution(alpha, w, b))
        assert (result.verdict, result.theorem) == ("fail", None)
        assert (result.classifier_optimal, result.multipliers_valid) == (classifier, multipliers)

    def test_multipliers_that_only_a_flat_f_hides_are_not_called_valid(self):
        result = check(line([-3, -1, 3], [-1, -1, 1], 1e-4), Solution([1e-4, 0, 1e-4], b=3))
        assert (result.verdict, result.multipliers_valid) == ("fail", False)
