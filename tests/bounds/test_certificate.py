"""Each step from a candidate to its certificate, on problems that can be worked on paper."""

import math
from dataclasses import replace

import numpy as np
import pytest

from svmcheck import Problem, Solution
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.linear import LinearSpace
from svmcheck.bounds import certificate as bounds
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.certificate import Certificate, certify, dual_bound, feasible
from tests.judge.on_paper import line, model, pair, tube

ONE_CLASS = line([1, 2], None, 1, kind="one_class", nu=0.5)
"""α = (1, 0), w = 1, b = −1 and P* = −½."""


def dual_of(form, alpha):
    candidate = candidate_of(LinearSpace(form), Solution(alpha, b=0))
    return dual_bound(candidate, candidate.alpha)[0]


def between(low, high, problem=ONE_CLASS):
    return Certificate(model(problem, w=np.zeros(problem.X.shape[1])), low, high, high, 1.0)


@pytest.mark.parametrize(
    ("low", "high", "size", "gap"),
    [
        (2, 3, (2, 3), 0.5),
        (-3, -2, (2, 3), 0.5),
        (2, 2, (2, 2), 0),
        (0, 0, (0, 0), 0),
        (0, 1, (0, 1), math.inf),
        (-3, 2, (0, 3), math.inf),
        (3, 2, (3, 2), math.inf),
    ],
)
def test_the_size_of_the_optimum_and_the_relative_gap(low, high, size, gap):
    assert (between(low, high).size, between(low, high).relative_gap) == (size, gap)


def test_a_classifier_has_no_optimum_of_zero():
    assert between(0, 0, pair()).relative_gap == math.inf


@pytest.mark.parametrize(
    ("low", "primal", "gap"),
    [
        (0.3, 0.4, 0.25),
        (-4, -3, 0.25),
        (-4, 1, 1.25),
        (-4, -5, 0),
        (4, 3, 0),
        (1, -2, 0),
        (0, 0, 0),
        (1, math.inf, 1),
        (-math.inf, -1, 1),
    ],
)
def test_the_gap_to_an_objective(low, primal, gap):
    assert between(low, 9).gap_to(primal) == pytest.approx(gap)


@pytest.mark.parametrize("w", [0.25, 3])
def test_a_hard_margin_is_stretched_to_fit_and_the_radius_pays_for_that(w):
    found = certify(model(pair(math.inf), [0.5, 0.5], [w, 0]))
    assert (found.low, found.high) == pytest.approx((0.5, 0.5))
    assert abs(w - 1) <= found.radius <= abs(w - 1) + 1e-6


@pytest.mark.parametrize("w", [0, -1, math.inf])
def test_no_stretch_mends_a_hard_margin_that_separates_nothing(w):
    candidate = model(pair(math.inf), w=[1, 0])
    with np.errstate(all="ignore"):
        found = certify(replace(candidate, f=replace(candidate.f, w=np.array([w, 0.0]))))
    assert (found.high, found.radius) == (math.inf, math.inf)


def test_nor_one_whose_margins_may_be_exactly_zero():
    candidate = model(pair(math.inf), w=[1, 0])
    vars(candidate)["error"] = candidate.margins
    assert certify(candidate).high == math.inf


def test_the_radius_is_never_more_than_both_norms_together():
    """‖w‖ ≤ 4 here, and ‖w*‖² ≤ 2|P*|, which is at most 40, and 1 for the one class."""
    assert certify(model(pair(), w=[-3, 0], norm2_error=7)).radius == pytest.approx(4 + 40**0.5)
    assert certify(model(ONE_CLASS, [1, 0], [-3])).radius == pytest.approx(4)


def test_one_class_has_no_floor_and_its_best_constant_costs_nothing():
    form = Form(ONE_CLASS)
    assert bounds.least_objective(form) == -math.inf
    assert bounds.constant_bound(form) == 0


@pytest.mark.parametrize(
    ("problem", "alpha", "mended"),
    [
        (pair(), [1, 3], [1, 1]),
        (ONE_CLASS, [1, 0.6], [0.625, 0.375]),
        (ONE_CLASS, [0.5, 0], [2 / 3, 1 / 3]),
    ],
)
def test_a_clear_imbalance_is_mended(problem, alpha, mended):
    assert feasible(Form(problem), np.array(alpha, dtype=float)) == pytest.approx(mended)


@pytest.mark.parametrize("t", [[10, 12], [-12, -10]])
@pytest.mark.parametrize("alpha", [[-2, 2.1], [-2.1, 2]])
def test_an_imbalance_that_is_left_is_paid_for(monkeypatch, t, alpha):
    """P* = 2. Each unit of imbalance would otherwise add a whole target to the dual."""
    monkeypatch.setattr(bounds, "ROUNDING_IMBALANCE", 0.1)
    form = Form(tube([0, 1], t, 0))
    assert 0 < dual_of(form, form.lifted(np.array(alpha))) <= 2


def test_at_the_price_of_the_largest_target(monkeypatch):
    """The gain is 1.05·11.5 − 10.5 less 0.05·12.5, and ‖w‖ is 1.025 plus 0.05·0.5."""
    monkeypatch.setattr(bounds, "ROUNDING_IMBALANCE", 0.1)
    form = Form(tube([0, 1], [10, 12], 0.5))
    found = dual_of(form, form.lifted(np.array([-1, 1.05])))
    assert found == pytest.approx((0.95 / 1.05) ** 2 / 2)


@pytest.mark.parametrize(
    ("problem", "alpha", "bound"),
    [
        (pair(), [0, 0], 0),
        (pair(math.inf, at=0), [4, 4], 0),
        (pair(1, at=1e200), [1, 1], 0),
        (pair(1), [1e-320, 1e-320], 0),
        (line([1e200, -1e200], None, 1e200, kind="one_class", nu=0.5), [1e200, 0], -math.inf),
    ],
)
def test_multipliers_that_prove_nothing(problem, alpha, bound):
    with np.errstate(all="ignore"):
        assert dual_of(Form(problem), np.array(alpha, dtype=float)) == bound


def test_a_norm_that_is_not_a_number_bounds_no_one_class_optimum(monkeypatch):
    monkeypatch.setattr(LinearSpace, "_combine", lambda *_: np.full((2, 1), math.nan))
    assert dual_of(Form(ONE_CLASS), np.array([1.0, 0])) == -math.inf


def test_the_best_constant_is_bounded_from_just_above():
    form = Form(Problem([[0]] * 3, [1, 2, 7], 2, kind="regression", epsilon=0.5))
    assert 10 < bounds.constant_bound(form) < 10 + 1e-12
