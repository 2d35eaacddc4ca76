"""A solution on the training rows: its unit, its blur, a missing b, and its witness."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from svmcheck import Solution
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rational import rational, rationals
from svmcheck.arithmetic.space import Witness
from svmcheck.bounds.candidate import candidate_of
from tests.judge.on_paper import line, model, pair, tube

ULP = 2.0**-52


def near(value):
    return pytest.approx(value, rel=1e-6, abs=0)


def test_a_row_of_weight_zero_has_no_shortfall_error_blur_or_share_in_the_range():
    problem = line([-1, 1, 50], [-1, 1, -1], sample_weight=[1, 1, 0])
    candidate = model(problem, w=[2], b=0.5, error=0.25)
    assert_array_equal(candidate.margins, [1.5, 2.5, -100.5])
    assert_array_equal(candidate.shortfall, [-0.5, -1.5, 0])
    assert_allclose(candidate.error, [0.25, 0.25, 0])
    assert (candidate.spread, candidate.blur[0][2]) == (4, 0)


@pytest.mark.parametrize(("w", "target"), [(1e-20, 1), (1 / 3, 1), (-1e20, 1), (1 / 3, -1e20)])
def test_the_error_covers_the_rounding_of_the_shortfall_even_of_exact_scores(w, target):
    problem = pair() if target == 1 else tube([-1, 1], [target, -target], 0)
    candidate = model(problem, w=[w, 0][: problem.X.shape[1]]).precisely()
    form = candidate.form
    exact = rationals(form.target) - rationals(candidate.margins)
    assert (abs(exact - rationals(candidate.shortfall)) <= rationals(candidate.error)).all()
    assert (candidate.error >= ULP * (abs(candidate.margins) + abs(form.target))).all()
    assert candidate.precisely() is None


class TestUnit:
    def test_a_classifier_counts_in_margins(self):
        assert model(pair(), w=[50, 0]).unit == 1

    @pytest.mark.parametrize(
        ("targets", "w", "epsilon", "unit"),
        [
            ([1, 2, 3], 1, 0.25, 0.25),
            ([0.5, 2.75, 103], 1, 0.25, 0.75),
            ([1, 2, 3], 1, 0, 0.01),
            ([4, 8, 12], 4, 0, 0.04),
            ([-8, 0, 0], 0, 0, 0.08),
            ([0, 0, 0], 0, 0, 0.01),
        ],
        ids=["epsilon", "median residual", "perfect fit", "scaled", "mostly equal", "all zero"],
    )
    def test_of_a_regression(self, targets, w, epsilon, unit):
        problem = tube([1, 2, 3, 4], [*targets, 1e9], epsilon, sample_weight=[1, 1, 1, 0])
        assert model(problem, w=[w]).unit == near(unit)

    @pytest.mark.parametrize(
        ("x", "w", "unit"),
        [
            ([1, 2, 3, 4, 5], 1, 4),
            ([1, 2, 3, 4, 500], 1, 8),
            ([1, 2, 3, 4, 5], 0, 2.0**-33 * 2.5 * 5 * 3),
            ([0, 0, 0, 0, 0], 0, 2.0**-300),
        ],
        ids=["range", "four interquartile ranges", "rounding", "all zero"],
    )
    def test_of_one_class(self, x, w, unit):
        problem = line([*x, 1e9], None, 1, kind="one_class", nu=0.5, sample_weight=[1] * 5 + [0])
        assert model(problem, w=[w]).unit == near(unit)


class TestBlur:
    problem = line([2, 6], [-1, 1])
    """The centre is at 4, and the rows are 2 from it."""

    @pytest.mark.parametrize(("w", "moved"), [(None, (3 + 5) * 6), ([7], 7)])
    def test_it_is_the_last_bit_of_whatever_gives_f(self, w, moved):
        candidate = model(self.problem, [3, 5], w, b=-100)
        assert candidate.alpha_blur == near(48 * ULP)
        assert candidate.blur[0] == near([2 * moved * ULP] * 2)
        assert candidate.blur[1] == near((4 * moved + 100) * ULP)

    @pytest.mark.parametrize(
        ("nu", "b", "read_off"), [(None, None, 1), (0.5, 0, 1), (0.5, None, 2)]
    )
    def test_a_b_or_an_epsilon_that_is_read_off_a_row_adds_that_of_the_row(self, nu, b, read_off):
        problem = tube([2, 6], [0, 1], None if nu else 0.1, nu=nu)
        assert model(problem, w=[7], b=b).blur[0] == near([14 * ULP * (1 + read_off)] * 4)

    def test_a_penalised_b_that_is_recovered_adds_that_of_alpha(self):
        problem = line([0, 0], [-1, 1], intercept="penalized", intercept_scaling=2)
        assert model(problem, [-3, -3], b=None).blur[1] == near(4 * 6 * ULP)

    def test_without_multipliers_they_add_none(self):
        candidate = model(self.problem, w=[7], w_error=1)
        assert (candidate.alpha_blur, candidate.witness_rounding, candidate.imbalance) == (0, 0, 0)


@pytest.mark.parametrize(
    ("problem", "parts", "b"),
    [
        (line([2, 4], [-1, 1]), {"w": [1]}, -3),
        (line([2, 4], [-1, 1], 0.1), {"alpha": [0.1, 0.1]}, -0.6),
        (line([2, 4], [-1, 1], intercept="none"), {"alpha": [1, 2]}, 0),
        (pair(intercept="penalized", intercept_scaling=2), {"alpha": [1, 4]}, 12),
        (line([2, 4], [-1, 1], intercept="penalized"), {"w": [1]}, -3),
        (line([0, 0, 0], [-1, -1, 1], 1, sample_weight=[0.1, 0.2, 0.3]), {"w": [0]}, 0),
        (line([2, 4], [-1, 1]), {"w": [1e308]}, 0),
    ],
    ids=["point", "interval", "none", "from alpha", "penalised", "tie", "overflow"],
)
def test_a_missing_b_becomes_the_one_that_suits_the_rest(problem, parts, b):
    with np.errstate(all="ignore"):
        assert model(problem, **parts, b=None).f.b == pytest.approx(b)


class TestWitness:
    """Rows at 1 and 4 have α = (2/9, 2/9), w = 2/3 and b = −5/3."""

    space = float_space(Form(line([1, 4], [-1, 1])))
    witness = Witness(rationals(np.array([2.0, 2.0])) / 9, rational(-5) / 3)

    def candidate(self, alpha=(2 / 9, 2 / 9), w=(2 / 3,), b=-5 / 3):
        return candidate_of(self.space, Solution(alpha, w, b), self.witness)

    @pytest.mark.parametrize("w", [None, [2 / 3]])
    def test_it_stands_in_for_floats_that_are_its_rounding(self, w):
        candidate = self.candidate(w=w)
        assert_array_equal(candidate.shortfall, [0, 0])
        assert candidate.f.witness is self.witness
        assert (candidate.alpha_blur, candidate.imbalance) == (0, 0)
        assert abs(rational(2 / 3) - rational(2) / 3) <= rational(candidate.witness_rounding)

    @pytest.mark.parametrize(
        "change",
        [
            {"alpha": None},
            {"alpha": [2 / 9, math.nextafter(2 / 9, 1)]},
            {"w": [math.nextafter(2 / 3, 1)]},
            {"b": math.nextafter(-5 / 3, 0)},
        ],
    )
    def test_and_for_no_others(self, change):
        assert self.candidate(**change).f.witness is None

    def test_its_imbalance_is_that_of_the_rationals(self):
        space = float_space(Form(line([1, 2, 3], None, 1, kind="one_class", nu=0.5)))
        witness = Witness(rationals(np.array([1.0, 1.0, 2.5])) / 3, rational(0))
        solution = Solution([1 / 3, 1 / 3, 2.5 / 3], b=0)
        assert candidate_of(space, solution, witness).imbalance == 0
