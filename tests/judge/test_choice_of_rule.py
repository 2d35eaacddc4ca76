"""Which rule decides, and what its outcome means. The solver is an answer worked out on paper."""

import math

import numpy as np
import pytest
from svmcheck.judge.verdict import judge

from svmcheck import Problem, Solution
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rational import rationals
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.proposal import Overlap
from tests.judge.on_paper import TOL, either_side, line, model, pair, tube

HALVES = [0.5, 0.5]
BY_ALPHA, BY_W = ("pass", "multipliers"), ("pass", "classifier")
NOT_BY_ALPHA, NOT_BY_W = ("fail", "multipliers"), ("fail", "classifier")
ROUNDING = "inconclusive", "rounding"


def judged(candidate, alpha=None, b=0.0):
    """With a solver that proposes this α and b, or nothing."""
    proposal = None if alpha is None else model(candidate.form.problem, alpha, b=b)
    return judge(candidate, TOL, propose=lambda _: proposal)


def outcome(*args, **options):
    judgement = judged(*args, **options)
    return judgement.verdict, judgement.reason


@pytest.mark.parametrize(
    ("candidate", "requests"),
    [
        (model(pair(), HALVES), []),
        (model(pair(0.01), [0.01] * 2, [0.02, 0], 0.985), []),
        (model(pair(), [1, 1]), [False]),
        (model(pair(), w=[1, 0]), [True]),
        (model(pair(), HALVES, error=1), [True]),
    ],
    ids=["passes", "flat but proves itself", "fails", "no multipliers", "blurred"],
)
def test_a_solver_is_asked_only_if_need_be_and_told_if_the_verdict_depends_on_it(
    candidate, requests
):
    asked = []
    judge(candidate, TOL, propose=asked.append)
    assert asked == requests


def test_the_tighter_of_each_bound_is_kept():
    """α = (t, t) has D = 2t − 2t² and P = 2t² from t = ½ on."""
    low, high = model(pair(), [0.4, 0.4]), model(pair(), w=[1.01, 0])
    for own, other in ((low, high), (high, low)):
        best = judge(own, TOL, propose=lambda _, other=other: other).best
        assert (best.low, best.high) == pytest.approx((0.48, 1.01**2 / 2))
    assert judged(low, HALVES).best.radius < 1e-6


class TestWithoutMultipliers:
    def test_the_comparison_with_the_optimum_decides(self):
        assert outcome(model(pair(), w=[1, 0]), HALVES) == BY_W
        assert outcome(model(pair(), w=[2, 0]), HALVES) == NOT_BY_W

    def test_rounding_is_blamed_only_where_the_optimum_is_known_to_tol_squared(self):
        """α = (½ + t, ½ + t) leaves a relative gap of about 4t."""

        def reason(gap):
            return outcome(model(pair(), w=[1, 0], error=0.1), [0.5 + gap / 4] * 2)

        assert either_side(reason, TOL**2) == (ROUNDING, ("inconclusive", "no_reference"))

    def test_a_loose_b_is_the_reason_only_where_the_objective_passes(self):
        problem = pair(0.001, sample_weight=[1, 1.001])
        loose = model(problem, w=[0.002, 0], b=-0.5)
        assert outcome(loose, [0.001] * 2, b=0.998) == ("inconclusive", "loose_intercept")
        assert outcome(loose) == ("inconclusive", "no_reference")


class TestHigherPrecision:
    """At an offset of 2⁴⁵, float64's bound on the error of b is more than tol."""

    offset = 2.0**45
    problem = line([offset - 1, offset + 1], [-1, 1], math.inf)

    def test_it_settles_the_rule_with_multipliers(self):
        candidate = model(self.problem, HALVES, b=-self.offset)
        assert candidate.scores.drift > TOL
        judgement = judged(candidate)
        assert (judgement.verdict, judgement.candidate.scores.drift) == ("pass", 0)

    def test_it_settles_the_rule_without(self):
        wide = Problem([[-1, 2.0**47, 2.0**47], [1, 2.0**47, 2.0**47]], [-1, 1], math.inf)
        candidate = model(wide, w=[1, 0.0625, -0.0625])
        assert candidate.scores.drift + candidate.error.max() > TOL / 2
        assert outcome(candidate, HALVES) == BY_W


class TestFlatFunctions:
    C = 1e-4
    problem = line([-3, -2, 3], [-1, -1, 1], C)
    optimum = (0, C, C), -1 + 10 * C

    def test_they_pass_if_the_rule_without_multipliers_passes_too(self):
        """f is optimal, but these multipliers alone prove too little."""
        candidate = model(self.problem, [self.C, 0, self.C], [5 * self.C], -1 + 10 * self.C)
        assert outcome(candidate) == ("inconclusive", "flat")
        assert outcome(candidate, *self.optimum) == BY_ALPHA

    def test_a_wrong_classifier_fails_only_if_w_is_also_the_root_of_tol_from_alpha(self):
        """α is on the wrong row, and its w is 6C where w* is 5C."""

        def given(share, **errors):
            alpha, w = [self.C, 0, self.C], [6 * self.C * (1 + share)]
            return outcome(model(self.problem, alpha, w, -0.995, **errors), *self.optimum)

        outcomes = ("inconclusive", "flat"), NOT_BY_W
        assert either_side(given, 0.1) == outcomes
        assert either_side(lambda t: given(t, w_error=0.06 * self.C), 0.11) == outcomes
        assert either_side(lambda t: given(t, blur=0.06 * self.C), 0.11) == outcomes
        alone = model(self.problem, [self.C, 0, self.C], b=-0.995)
        assert outcome(alone, *self.optimum) == outcomes[0]

    def test_a_contradiction_alone_fails_nothing(self):
        candidate = model(self.problem, [self.C, 0, self.C], [4.7 * self.C], -1 + 10 * self.C)
        assert outcome(candidate) == ("inconclusive", "flat")


class TestBlurredMultipliers:
    """The margins are lost in the blur, so only what rounding cannot change is left to judge."""

    def test_a_given_w_is_judged_alone(self):
        for unseen, expected in ((0, BY_W), (1, NOT_BY_W)):
            assert outcome(model(pair(), [2, 2], [1, unseen], blur=100), HALVES) == expected

    @pytest.mark.parametrize(
        ("limit", "outcomes"),
        [(0.5 / 1.05, (NOT_BY_ALPHA, ROUNDING)), (1.05, (ROUNDING, NOT_BY_ALPHA))],
    )
    def test_the_sum_of_alpha_lies_between_the_optimum_and_twice_that(self, limit, outcomes):
        def given(total):
            return outcome(model(pair(), [total / 2] * 2, blur=100), HALVES)

        assert either_side(given, limit) == outcomes

    def test_w_is_no_longer_than_the_optimum_allows(self):
        """Σα = 1 throughout, and ‖w*‖ = 1. A share of α on the row at 5 lengthens w."""
        problem = line([-1, 1, 5], [-1, 1, 1])

        def given(norm):
            share = (norm - 1) / 4
            alpha = [0.5, 0.5 - share, share]
            return outcome(model(problem, alpha, blur=0.25, error=100), [0.5, 0.5, 0])

        assert either_side(given, 1.05**1.5 + 0.25) == (ROUNDING, NOT_BY_ALPHA)

    def test_doubt_about_the_optimum_or_about_w_counts_in_their_favour(self):
        """The solver shows only that P* ≤ 0.605."""
        assert outcome(model(pair(), [0.6, 0.6], blur=100), [0.55, 0.55]) == ROUNDING
        errors = {"blur": 0.25, "error": 100, "norm2_error": 0.2}
        long = model(line([-1, 1, 5], [-1, 1, 1]), [0.5, 0.395, 0.105], **errors)
        assert outcome(long, [0.55, 0.55, 0]) == ROUNDING

    def test_in_a_regression_the_sum_says_nothing(self):
        problem = tube([-1, 1], [-5, 5], 4)
        assert outcome(model(problem, [-4, 4], blur=100), [-0.5, 0.5]) == ROUNDING


class TestAbsoluteStop:
    def test_a_miss_that_libsvm_stops_at_is_inconclusive(self):
        """ε = 0.01, so the tolerance is 1e-4. f = ±1 is on the edges of the tube."""
        problem = tube([-1, 1], [-1.01, 1.01], 0.01)

        def given(miss):
            return outcome(model(problem, [-(1 + miss) / 2, (1 + miss) / 2]))

        stop = "inconclusive", "absolute_stop"
        assert either_side(given, 1e-4) == (BY_ALPHA, stop)
        assert either_side(given, 1e-3) == (stop, NOT_BY_ALPHA)

    def test_a_classifier_gets_no_such_allowance(self):
        candidate = model(pair(), HALVES, b=5e-4)
        assert judge(candidate, 1e-4, propose=lambda _: None).verdict == "fail"


class TestIndefiniteKernels:
    K = np.array([[1.0, -2.0], [-2.0, 1.0]])

    def given(self, problem, alpha, b=0):
        form = Form(problem)
        candidate = candidate_of(float_space(form), Solution(form.lifted(np.array(alpha)), b=b))
        return judge(candidate, TOL, propose=lambda _: None)

    def test_only_a_kkt_miss_fails(self):
        """f = ±3α."""
        problem = Problem(self.K, [-1, 1], 10, "precomputed")
        kkt, miss = (self.given(problem, [alpha] * 2) for alpha in (1 / 3, 1))
        assert (kkt.verdict, kkt.reason) == ("inconclusive", "convexity")
        assert (miss.verdict, miss.reason) == NOT_BY_ALPHA
        assert (miss.gap, miss.best, miss.alpha_alone) == (None, None, None)

    def test_and_not_one_that_libsvm_stops_at(self):
        problem = Problem(self.K, [-1.01, 1.01], 10, "precomputed", kind="regression", epsilon=0.01)
        assert ("inconclusive", "fail") == either_side(
            lambda miss: self.given(problem, [-(1 + miss) / 3, (1 + miss) / 3]).verdict, 1e-3
        )


@pytest.mark.parametrize(("C", "reason"), [(math.inf, "inseparable"), (10, "multipliers")])
def test_a_proven_overlap_fails_a_hard_margin_only(C, reason):
    overlap = Overlap(np.arange(2), rationals(np.ones(2)))
    judgement = judge(model(line([0, 0], [-1, 1], C), [1, 1]), TOL, propose=lambda _: overlap)
    assert (judgement.verdict, judgement.reason) == ("fail", reason)
    assert (judgement.best is None, judgement.own is None) == (C == math.inf,) * 2


class TestEvidence:
    @pytest.mark.parametrize(
        ("candidate", "by_w"),
        [
            (model(pair(), w=[1, 0]), True),
            (model(pair(), w=[1, 0], error=1), True),
            (model(pair(), HALVES, [1, 0], error=1), True),
            (model(pair(), HALVES, error=1), False),
            (model(pair(), HALVES, [1, 0]), False),
            (model(pair(), [1, 1], [1, 0]), False),
            (model(pair(1e-4), [1e-4] * 2, [-2e-4, 0]), True),
        ],
    )
    def test_whether_w_was_compared_with_the_optimum(self, candidate, by_w):
        C = candidate.form.problem.C
        assert judged(candidate, [min(C, 0.5)] * 2).judged_by_w == by_w

    @pytest.mark.parametrize(
        ("candidate", "valid"),
        [
            (model(pair(), HALVES, b=1), True),
            (model(pair(), HALVES, [2, 0]), True),
            (model(pair(), HALVES), False),
            (model(pair(), [1, 1]), False),
            (model(pair(), w=[2, 0]), False),
            (model(line([-3, -1, 3], [-1, -1, 1], 1e-4), [1e-4, 0, 1e-4], b=3), False),
        ],
    )
    def test_whether_alpha_alone_passes_where_the_model_fails(self, candidate, valid):
        assert (judged(candidate).alpha_alone is not None) == valid

    def test_a_gap_past_five_tol_fails_only_a_model_that_has_failed(self):
        """α = (t, t) with t ≥ ½ has P = 2t², and scaled down it proves D = ½."""

        def gap(size, **errors):
            return judged(model(pair(), [0.5 / math.sqrt(1 - size)] * 2, **errors)).gap

        assert either_side(lambda size: gap(size).status, 0.05) == ("pass", "fail")
        assert gap(0.5).value == pytest.approx(0.5)
        assert judged(model(pair(), HALVES, error=0.1)).gap.status == "inconclusive"
        assert judged(model(pair(), w=[1, 0])).gap is None

    def test_an_optimum_of_zero_has_no_gap(self):
        assert judged(model(tube([-1, 1], [-1, 1], 2), [0, 0])).gap.value == 0
