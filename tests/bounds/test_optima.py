"""What a certificate proves of the optimal scores, on problems that can be worked on paper."""

import math
from fractions import Fraction

import numpy as np
import pytest

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.optima import _level_loss, optima_of, optimal_margins, optimum_spans
from tests.judge.on_paper import either_side, line, model, tube
from tests.oracle import fractions

YES_NO = True, False
THREE = line([-2, 1, 4], [-1, 1, 1], intercept="none")
"""With w = 1 the scores are the rows, and so are their lengths but for the sign."""


def certificate(problem=THREE, high=math.inf, radius=math.inf, **errors):
    return Certificate(model(problem, w=[1], **errors), 0.0, high, high, radius)


def near(*values):
    """Each error bound is inflated by a thousandth, up to twice."""
    return pytest.approx(values, rel=0.003, abs=1e-12)


class TestEnclosure:
    """The rows are 2 from their centre, so a radius of 0.1 moves each score by e = 0.2."""

    @pytest.mark.parametrize(("intercept", "error"), [("none", 0.2), ("free", 0.4)])
    def test_an_intercept_doubles_the_error(self, intercept, error):
        found = optima_of(certificate(line([-2, 2], [-1, 1], intercept=intercept), radius=0.1))
        assert (found.error, *found.spread, *found.norm) == near(error, 1.8, 2.2, 0.9, 1.1)

    def test_an_infinite_radius_encloses_nothing(self):
        assert optima_of(certificate()) is None

    def test_the_tube_of_nu_is_in_doubt_by_as_much_as_a_score(self):
        found = optima_of(certificate(tube([-2, 2], [-5, 5], None, nu=0.5), radius=0.1))
        assert (found.error, *found.epsilon, *found.shifts) == near(0.4, 2.8, 3.2, 0, 0)

    def test_so_is_the_margin_of_nu_by_which_everything_is_divided(self):
        own = certificate(line([-2, 2], [-1, 1], nu=0.5), radius=0.1)
        found = optima_of(own, 2)
        assert optimal_margins(own) == (2, 2)
        assert (*found.scores, found.error, found.radius) == near(-1, 1, 0.6 / 1.8, 0.2 / 1.8)
        assert found.spread == near(1 - 0.4 / 1.8, 1 + 0.4 / 1.8)

    def test_a_margin_that_may_be_zero_encloses_nothing(self):
        def encloses(radius):
            return optima_of(certificate(line([-2, 2], [-1, 1], nu=0.5), radius=radius), 2)

        assert either_side(lambda radius: encloses(radius) is not None, 1) == YES_NO


@pytest.mark.parametrize("intercept", ["free", "penalized", "none"])
@pytest.mark.parametrize(
    ("loss", "span", "least"),
    [
        ("hinge", 0, 20),  # the negative row has a slack of 2 − span
        ("hinge", 0.5, 15),
        ("hinge", 3, 0),
        ("squared_hinge", 0.5, 15),  # it has 1, and the two positive rows ½ each
    ],
)
def test_a_level_classifier_may_choose_any_constant(intercept, loss, span, least):
    problem = line([-2, 1, 4], [-1, 1, 1], loss=loss, intercept=intercept)
    found = _level_loss(Form(problem), span)
    assert found == pytest.approx(least)
    assert found < least or found == 0


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize(("span", "least"), [(0, 40), (1, 30), (4, 0)])
def test_a_level_regression_has_a_tube_that_is_wider_by_the_span(offset, span, least):
    found = _level_loss(Form(tube([0, 1, 2], offset + np.array([0, 1, 5]), 0.5)), span)
    assert least * 0.999 <= found <= least


@pytest.mark.parametrize("offset", [0, 1e9, -1e9])
def test_the_level_loss_is_a_lower_bound_whatever_the_rounding(offset):
    """The loss is piecewise linear in the constant, so it is least where a row meets the tube."""
    for rng in map(np.random.default_rng, range(40)):
        t, weights, span = offset + rng.normal(size=5), rng.random(5), rng.random()
        form = Form(tube(np.arange(5), t, 0.1, 1, sample_weight=weights))
        t, width = fractions(t), Fraction(0.1) + Fraction(span) / 2
        least = min(
            fractions(weights) @ np.maximum(np.abs(t - b) - width, 0)
            for b in np.append(t - width, t + width)
        )
        assert least - Fraction(1, 10**4) < _level_loss(form, span) <= least


def test_a_hard_margin_takes_a_range_of_two():
    form = Form(line([-1, 1], [-1, 1], math.inf))
    assert either_side(lambda span: _level_loss(form, span), 2) == (math.inf, 0)


@pytest.mark.parametrize(
    ("options", "span"),
    [({"radius": 0.25}, 4), ({"radius": 0.25, "error": 0.5}, 3), ({"high": 15}, 0.5)],
)
def test_either_proof_of_a_range_will_do(options, span):
    """The scores span 6, and each is in doubt by 4 times the radius."""
    assert either_side(lambda s: optimum_spans(certificate(**options), s), span) == YES_NO


def test_a_level_nu_regression_pays_for_its_tube():
    """Σα = 10, and a function of range s leaves a tube of half-width 5 − s/2."""
    own = certificate(tube([-2, 2], [-5, 5], None, nu=0.5), high=40)
    assert either_side(lambda span: optimum_spans(own, span), 2) == YES_NO


def test_a_nu_classifier_has_a_range_only_if_its_optimum_is_below_zero():
    problem = line([-2, 2], [-1, 1], nu=0.75)
    own = certificate(problem, high=-1)
    assert either_side(lambda span: optimum_spans(own, span), 0.5) == YES_NO
    assert not optimum_spans(certificate(problem, high=0, radius=0), 0.1)


def test_a_one_class_objective_proves_no_range():
    level = line([1, 1], None, 1, kind="one_class", nu=0.5)
    assert not optimum_spans(certificate(level, high=-0.5), 0.1)
