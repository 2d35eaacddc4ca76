"""A model that shows its scores: alone, or beside its coefficients."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcheck import Kernel, Problem, Solution, check, solve, strategies
from svmcheck.judge import recovery
from svmcheck.model.arrays import dense
from svmcheck.model.samples import Samples
from tests.examples import INTERCEPTS, LOSSES
from tests.forms import decided, verdict
from tests.judge.on_paper import HALVES, TOL, assert_limits, either_side, line, pair, samples


def affine(w, b):
    return lambda X: dense(X) @ np.asarray(w, dtype=float) + b


def verdicts(problem, w, b):
    """Of one function as w, as a function, and as an array."""
    f = affine(w, b)
    given = Solution(w=w, b=b), *(Solution(decision_function=s) for s in (f, f(problem.X)))
    return [verdict(problem, solution) for solution in given]


def scored(problem, values, probes=(), **parts):
    scores = Samples(np.array(values, dtype=float), np.array(probes, dtype=float))
    return decided(problem, Solution(decision_function=scores, **parts))


class TestTheSameAsForW:
    @pytest.mark.parametrize(
        ("problem", "model", "passes_to", "fails_from"),
        [
            (pair(), lambda t: ([1, 0], t), 0.1, 0.1),
            (pair(), lambda t: ([1 + t, 0], 0), 0.1, 0.1),
            (pair(math.inf, intercept="none"), lambda t: ([1, 0], t), 0.1, 0.1),
            (pair(intercept="penalized"), lambda t: ([1, 0], t), 0.1, 0.1),
            (pair(0.1), lambda t: ([0.2, 0], 0.8 + t), 0.02, 0.1),
            (pair(1e-6), lambda t: ([2e-6 * (1 - t), 0], 0), 0.1, 0.1),
            (line([-1, 0, 1], [-1, 1, -1]), lambda t: ([0], t - 1), TOL, 0.1),
        ],
        ids=["b", "w", "no intercept", "penalised", "between", "flat", "constant"],
    )
    def test_at_each_limit(self, problem, model, passes_to, fails_from):
        def common(t):
            (found,) = set(verdicts(problem, *model(t)))
            return found

        assert_limits(common, passes_to, fails_from)

    def test_only_a_function_shows_what_no_row_sees(self):
        found = either_side(lambda t: verdicts(pair(), [1, t], 0), 0.1)
        assert found == (["pass"] * 3, ["fail", "fail", "pass"])

    @settings(max_examples=40)
    @given(
        strategies.problems(
            kernels=st.just(Kernel()),
            C=st.sampled_from([1.0, 0.01, 30.0]),
            losses=st.sampled_from(LOSSES),
            intercepts=st.sampled_from(INTERCEPTS),
            weighted=st.booleans(),
        ),
        st.sampled_from([0.03, 0, 0.003, 0.11, 0.4, 3]),
        st.integers(0, 99),
    )
    def test_on_any_problem(self, problem, size, seed):
        """w moves within the span of the rows, since an array of scores shows no more."""
        best, rng = solve(problem), np.random.default_rng(seed)
        rows = dense(problem.X)[problem.sample_weight > 0]
        centre = rows.mean(axis=0) * (problem.intercept != "none")
        step = rng.normal(size=len(rows)) @ (rows - centre)
        step *= size * np.linalg.norm(best.w) / (np.linalg.norm(step) or 1)
        b = best.b + (size * rng.normal() - step @ centre) * (problem.intercept != "none")
        by_w, by_function, by_array = verdicts(problem, best.w + step, b)
        assert by_function == by_w
        assert by_array == by_w


class TestOtherFunctions:
    three = line([-1, 1, 1], [-1, 1, 1])

    def test_scores_that_no_line_has_fail_by_their_own_distance(self):
        assert_limits(lambda t: scored(self.three, [-1, 1, 1 - t]).verdict, 0.1 * 8**0.5 / 3, 0.1)

    def test_a_probe_may_be_as_far_from_the_line_that_fits_best(self):
        """Two probes coincide, and differ by 2t."""

        def found(t):
            return scored(pair(), [-1, 1, -t, t], [[0, 0], [0, 0]]).verdict

        assert_limits(found, 0.1, 0.1)

    def test_where_the_optimum_is_flat_a_pass_allows_less(self):
        def found(t):
            return scored(pair(0.1), [-0.2, 0.2, -t, t], [[0, 0], [0, 0]]).verdict

        assert_limits(found, 0.02, 0.1)

    def test_float32_scores_pass_though_a_feature_hardly_varies(self):
        X = np.array([[-1, 0], [1, 0], [1.3, 1e-8], [-1.7, 3e-8]])
        problem = Problem(X, [-1, 1, 1, -1], 10)
        assert verdict(problem, Solution(decision_function=np.float32(X[:, 0]))) == "pass"

    @pytest.mark.parametrize("part", ["decision_function", "predict"])
    def test_nan_fails(self, part):
        found = decided(pair(), Solution(**{part: samples([-1, math.nan])}))
        assert (found.verdict, found.reason) == ("fail", "not_finite")

    @pytest.mark.parametrize("part", ["decision_function", "predict"])
    def test_so_does_anything_on_classes_that_no_hard_margin_separates(self, part):
        result = check(line([0, 0], [-1, 1], math.inf), Solution(**{part: [-1, 1]}))
        assert (result.verdict, result.objective_bounds) == ("fail", (math.inf, math.inf))


class TestProbes:
    """The rows are so far apart that K = I: f* is ±1 on them, and 0 far from both."""

    problem = line([0, 100], [-1, 1], kernel=Kernel("rbf", gamma=1))

    def far_off(self, t):
        return scored(self.problem, [-1, 1, t], [[50]])

    @pytest.mark.parametrize("sign", [-1, 1])
    def test_they_count_as_further_rows(self, sign):
        found = either_side(lambda t: self.far_off(sign * t).forward.by_probes, 0.1)
        assert found == (True, False)
        assert self.far_off(sign * 0.099).theorem == "forward"

    def test_relatively_beyond_the_margin(self):
        """With K = x·z as a polynomial, f* is 9 at the probe."""
        problem = line([-1, 1], [-1, 1], kernel=Kernel("poly", degree=1, gamma=1))
        found = either_side(lambda t: scored(problem, [-1, 1, 9 + t], [[9]]).forward.by_probes, 1)
        assert found == (True, False)

    def test_one_that_misses_passes_if_a_function_with_a_near_w_has_that_score(self):
        """f* is 0 at the probe. w = (1, 0.05) gives it 0.5."""
        X, kernel = [[-1, 0], [1, 0], [2, 1]], Kernel("poly", degree=1, gamma=1)
        problem = Problem(X, [-1, 1, 1], 10, kernel)

        def found(t):
            return scored(problem, [-1, 1, 2 + t, 10 * t], [[0, 10]]).verdict

        assert_limits(found, 0.1, 0.1)

    def test_a_function_that_is_right_only_on_the_rows_fails(self):
        def memorised(X):
            return np.where(X[:, 0] == 0, -1.0, 1.0)

        assert verdict(self.problem, Solution(decision_function=memorised)) == "fail"
        assert verdict(self.problem, Solution(decision_function=[-1, 1])) == "pass"

    @pytest.mark.parametrize(
        ("limit", "kernel", "size"),
        [
            ("PROBED_COLUMNS", Kernel(), 2),
            ("RECOVERY_ENTRIES", Kernel(), 4),
            ("RECOVERY_ROWS", Kernel("poly", degree=1, gamma=1), 2),
        ],
    )
    def test_past_a_size_they_alone_decide_and_cannot_fail(self, monkeypatch, limit, kernel, size):
        def found(most, t):
            monkeypatch.setattr(recovery, limit, most)
            return scored(pair(kernel=kernel), [-1, 1, t], [[0, 0]]).verdict

        assert [found(size, 0.9), found(size - 1, 0.9)] == ["fail", "inconclusive"]
        assert either_side(lambda t: found(size - 1, t), 0.1) == ("pass", "inconclusive")


class TestBesideCoefficients:
    def beside(self, t, alpha=HALVES):
        found = scored(pair(), [-1 + t, 1 + t], alpha=alpha, b=0)
        return found.verdict, found.reason

    def test_they_may_differ_by_tol(self):
        assert either_side(self.beside, TOL) == (("pass", "backward"), ("fail", "scores"))

    def test_scores_that_fail_by_themselves_are_the_reason(self):
        assert either_side(self.beside, 0.1) == (("fail", "scores"), ("fail", "distance"))
        found = scored(pair(), [1, -1], alpha=HALVES, b=0)
        assert (found.coefficients.theorem, found.speaks_for_the_model) == ("backward", False)

    def test_right_scores_do_not_rescue_wrong_coefficients(self):
        assert self.beside(0, [1, 1]) == ("fail", "multipliers")

    def test_within_tol_they_must_pass_by_themselves_where_f_is_flat(self):
        """f* = ±0.02 + b for |b| ≤ 0.98, so a pass allows 0.002."""

        def found(t):
            scores = np.array([0.96, 1]) + t
            decision = scored(pair(0.01), scores, w=[0.02, 0], b=0.98)
            return decision.verdict, decision.reason

        assert either_side(found, 0.002) == (("pass", "forward"), ("inconclusive", "scores"))

    def test_they_show_a_b_that_was_left_out(self):
        found = [scored(pair(), [b - 1, b + 1], w=[1, 0]).verdict for b in (0.05, 0.5)]
        assert found == ["pass", "fail"]


@pytest.mark.parametrize("scale", [1e4, 1e5, 1e8])
def test_the_scores_of_an_exact_optimum_never_fail_however_ill_conditioned(scale):
    y = np.resize([1, -1], 8)
    X = (np.random.default_rng(0).normal(size=(8, 2)) + y[:, None]) * [scale, 1]
    problem = Problem(X, y, kernel=Kernel("poly", coef0=1))
    best = solve(problem, "exact")
    assert check(problem, Solution(decision_function=best.decision_function)).verdict != "fail"
