"""The optimal intercepts and signs that follow from a bound on ‖w − w*‖."""

import math

import numpy as np
import pytest

from svmcheck.arithmetic.rounding import WHOLE_LINE, Interval
from svmcheck.bounds import enclosure
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.enclosure import Enclosure, distance, proven_agreement
from svmcheck.bounds.objective import Objective
from svmcheck.tolerances import BOUND_INFLATION
from tests.judge.on_paper import either_side, line, model, pair

HARD = pair(math.inf, at=2)
"""w* = (½, 0) and b* = 0."""


def enclosed(problem=HARD, radius=0.0, w=(0.5, 0), b=0.0, **errors):
    return Enclosure(Certificate(model(problem, w=w, b=b, **errors), 0.0, 1.0, 1.0, radius))


def at(x):
    return np.array([[x, 0.0]])


def test_without_an_intercept_the_shift_is_known_whatever_else_is_not():
    assert enclosed(pair(intercept="none"), math.inf, b=0.25).shifts == (-0.25, -0.25)


@pytest.mark.parametrize(
    "doubt", [{"radius": math.inf}, {"error": [0, math.nan]}, {"w": [1e308, 0]}]
)
def test_one_score_that_is_unknown_leaves_b_unknown(doubt):
    with np.errstate(all="ignore"):
        assert enclosed(pair(at=2), **doubt).shifts == enclosed(**doubt).shifts == WHOLE_LINE


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_sign_is_proven_beyond_every_error(monkeypatch, sign):
    """b* is in doubt by 2·0.1 + 0.03, and f(x) = x/2 by 0.1·x + 0.03 and by 4% of itself."""
    monkeypatch.setattr(enclosure, "roundoff", lambda operations: operations / 100)
    found = enclosed(radius=0.1, error=0.03)
    limit = 0.26 / (0.5 / BOUND_INFLATION - 0.1 - 0.02)
    assert either_side(lambda x: found.signs(at(sign * x))[0], limit, by=1e-6) == (0, sign)


def test_a_model_agrees_only_beyond_its_own_errors():
    own = model(HARD, w=[0.25, 0], error=0.1, drift=0.2)
    assert either_side(
        lambda x: proven_agreement(own, enclosed(), at(x))[0], 1.2 * BOUND_INFLATION, by=1e-6
    ) == (False, True)


@pytest.mark.parametrize("order", [1, -1])
def test_a_norm_that_overflows_on_either_side_leaves_the_distance_unknown(order):
    own, other = [model(HARD, w=[0.5, 0]), model(HARD, w=[9, 0], norm2_error=math.inf)][::order]
    assert distance(own, other) == (0, math.inf)


class Misled(Objective):
    """Its guess at the best shift is 0, however wrong that is."""

    def best_shifts(self, stretch=1.0, tie=0.0):
        return Interval(0.0, 0.0)


def proven_ends(problem, b):
    P = model(problem, w=[0], b=b).objective
    return [enclosure.proven_end(Misled(**vars(P)), side) for side in (-1, 1)], P.best_shifts()


@pytest.mark.parametrize("b", [-30, -0.7, 0.2, 30])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"loss": "squared_hinge"},
        {"intercept": "penalized"},
        {"kind": "one_class", "nu": 0.5},
    ],
)
@pytest.mark.parametrize("weights", [[1, 2], [2, 1]])
def test_an_end_is_proven_and_not_taken_on_trust(options, weights, b):
    problem = line([0, 0], [-1, 1], 0.01, sample_weight=weights, **options)
    (low, high), best = proven_ends(problem, b)
    assert -1e3 < low <= best.low <= best.high <= high < 1e3


@pytest.mark.parametrize(("ulps", "proven"), [(8, False), (12, True)])
def test_a_slope_within_the_rounding_of_both_pulls_proves_nothing(ulps, proven):
    """Each pull is allowed 10 roundings, of half an ulp."""
    (_, high), _ = proven_ends(line([0, 0], [-1, 1], 1, sample_weight=[1 + ulps * 2.0**-52, 1]), 0)
    assert (high < 1) == proven


def test_an_end_that_is_out_of_reach_is_infinite():
    (low, _), _ = proven_ends(line([0, 0], [-1, 1]), 1e30)
    assert low == -math.inf
