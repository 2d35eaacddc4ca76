"""The two proofs that the optimum is not level, on problems that can be worked on paper."""

import math
from fractions import Fraction

import numpy as np
import pytest
from svmcheck.bounds.steepness import least_level_loss, least_range, optimum_spans

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.certificate import Certificate
from tests.judge.on_paper import either_side, line, model, tube
from tests.oracle import fractions

ALL = slice(None)
THREE = line([-2, 1, 4], [-1, 1, 1], intercept="none")
"""With w = 1 the scores are the rows, and so are their lengths but for the sign."""


def certificate(problem=THREE, high=math.inf, radius=math.inf, **errors):
    return Certificate(model(problem, w=[1], **errors), 0.0, high, radius)


@pytest.mark.parametrize(
    ("radius", "error", "rows", "span"),
    [
        (0, 0, ALL, 6),
        (0.25, 0, ALL, 4.5),
        (0.25, 0.5, ALL, 3.5),
        (0.25, 0, np.array([True, True, False]), 2.25),
        (2, 0, ALL, 0),
        (math.inf, 0, ALL, 0),
        (0, 0, np.zeros(3, dtype=bool), 0),
    ],
)
def test_each_score_is_in_doubt_by_the_radius_times_its_length(radius, error, rows, span):
    assert least_range(certificate(radius=radius, error=error), rows) == pytest.approx(span)


def test_an_infinite_radius_proves_nothing_of_a_row_at_the_centre():
    assert least_range(certificate(line([0, 1], [-1, 1], intercept="none")), ALL) == 0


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
    found = least_level_loss(Form(problem), span)
    assert found == pytest.approx(least)
    assert found < least or found == 0


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize(("span", "least"), [(0, 40), (1, 30), (4, 0)])
def test_a_level_regression_has_a_tube_that_is_wider_by_the_span(offset, span, least):
    found = least_level_loss(Form(tube([0, 1, 2], offset + np.array([0, 1, 5]), 0.5)), span)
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
        assert least - Fraction(1, 10**4) < least_level_loss(form, span) <= least


def test_a_hard_margin_takes_a_range_of_two():
    form = Form(line([-1, 1], [-1, 1], math.inf))
    assert either_side(lambda span: least_level_loss(form, span), 2) == (math.inf, 0)


def test_either_proof_will_do():
    by_radius, by_loss = certificate(radius=0.25), certificate(high=15)
    assert either_side(lambda span: optimum_spans(by_radius, span, ALL), 4.5) == (True, False)
    assert either_side(lambda span: optimum_spans(by_loss, span, ALL), 0.5) == (True, False)
    assert optimum_spans(certificate(), 0, ALL)


def test_a_one_class_objective_proves_no_range():
    level = line([1, 1], None, 1, kind="one_class", nu=0.5)
    assert not optimum_spans(certificate(level, high=-0.5), 0.1, ALL)
