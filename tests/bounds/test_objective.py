"""P(s·f + δ), and the search for the best stretch and shift."""

import itertools
import math

import numpy as np
import pytest

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.objective import Objective
from tests.judge.on_paper import TOL, line, model, pair, tube

CORNERS = list(itertools.product([1, 1 + TOL], [-TOL, TOL]))


def objective(y, margins, norm2=0.0, C=1.0, **options):
    form = Form(line(range(len(y)), y, C, **options))
    return Objective.of(form, np.array(margins, dtype=float), norm2, 0.0)


def test_one_class_pays_for_b():
    """½·4 + a slack of 1 − 3, and f = 2·x − 3 is made by a stretch of 2 and a shift of −1."""
    P = model(line([1, 2], None, 1, kind="one_class", nu=0.5), w=[1], b=-1).objective
    assert (P(), P(2, -1)) == (-0.5, 0)


def test_the_regulariser_holds_a_penalised_b():
    problem = pair(intercept="penalized", intercept_scaling=2)
    assert model(problem, w=[3, 0], b=4).objective.regulariser() == pytest.approx(4.5 + 2)


def test_a_nan_is_no_objective():
    assert objective([-1, 1], [math.nan, 1])() == math.inf


@pytest.mark.parametrize("miss", [1e-12, 1e-7, 3e-3])
def test_the_stretch_finds_a_kink_at_any_distance(miss):
    found = objective([-1, 1], [1 / (1 + miss)] * 2, 2.0, C=1e15).adjusted(TOL, 24)
    assert found.stretch - 1 == pytest.approx(miss, rel=1e-2, abs=0)
    assert found.value == pytest.approx(found.stretch**2, rel=1e-14)


def test_a_regression_is_not_stretched():
    P = model(tube([-1, 1], [-1, 1], 0), w=[0.995]).objective
    assert P.adjusted(TOL, 24) == pytest.approx((P(), 1))


@pytest.mark.parametrize(("b", "removable"), [(0.005, True), (0.5, False)])
def test_without_an_intercept_the_shift_must_remove_b(b, removable):
    found = model(pair(intercept="none"), w=[1, 0], b=b).objective.adjusted(TOL, 24)
    assert found.value == pytest.approx(0.5 if removable else math.inf)


def test_a_row_just_outside_the_margin_resists_a_shift():
    """The positive row would take all of the shift, if the heavy negative one did not see it."""
    P = objective([1, -1, -1], [0, 0, 1.002], 1e4, sample_weight=[2, 1, 100])
    assert P.adjusted(TOL, 24).value == pytest.approx(5000 + 3 - 0.002, abs=1e-9)


@pytest.mark.parametrize("options", [{}, {"loss": "squared_hinge"}, {"C": math.inf}])
@pytest.mark.parametrize("near", [0.9, 0.985, 0.995, 1.005])
def test_merging_deep_rows_keeps_the_function(options, near):
    margins = [near, near, 0.97, 1.01] if options.get("C") else [near, near, 0.2, -3]
    P = objective([-1, 1] * 4, np.repeat(margins, 2), 1.0, sample_weight=range(1, 9), **options)
    merged = P._merged(TOL)
    assert len(merged.y) < 8 or options.get("C")
    for corner in CORNERS:
        assert merged(*corner) == pytest.approx(P(*corner), rel=1e-13)
    assert merged.best_shifts() == P.best_shifts() or not options.get("C")
