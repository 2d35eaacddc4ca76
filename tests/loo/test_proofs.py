"""The batch certificate against exact refits, from good proposals and from bad."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcheck import solve
from svmcheck.arithmetic.form import Form
from svmcheck.loo.batches import Proofs, settle
from svmcheck.loo.fit import FullFit
from svmcheck.loo.skips import last_of_class
from svmcheck.model.problem import changed
from svmcheck.strategies import degenerate_problems
from tests.loo.brute_force import optimal_margins, tied_problems
from tests.loo.test_count import on_a_line
from tests.oracle import fractions, gram, truth

INTERCEPTS = ["free", "none", "penalized"]


class ExactFolds:
    def __init__(self, problem):
        self.problem, form, best = problem, Form(problem), solve(problem, "exact")
        self.fit = FullFit(form, best.alpha, best.objective_bounds.high)
        self.rows = np.flatnonzero(form.active & ~last_of_class(form))
        weights = (problem.sample_weight * (np.arange(len(problem.y)) != i) for i in self.rows)
        folds = [changed(problem, sample_weight=weight) for weight in weights]
        self.optima = [truth(fold) for fold in folds]
        self.alpha = np.array([optimum.best.alpha for optimum in self.optima])
        self.margins = [
            [m[i] for m in optimal_margins(fold)] for i, fold in zip(self.rows, folds, strict=True)
        ]

    def proofs(self, alpha):
        return Proofs(self.fit.anchor, self.fit.high, self.rows, alpha)

    def assert_true(self, signs):
        for sign, margins in zip(signs, self.margins, strict=True):
            assert math.isnan(sign) or all(int(sign) * m > 0 for m in margins)

    def clear(self):
        """The rows with one sign for every optimal b, by a good deal."""
        return np.array([m[0] > 0.05 or m[2] < -0.05 for m in self.margins])

    def proposals(self):
        """The exact α, spoilt more and more, and then some that are no attempt at all."""
        rng, alpha = np.random.default_rng(0), self.alpha
        for noise in (0, 1e-12, 1e-6, 1e-3, 3e-2, 1):
            yield alpha * (1 + noise * rng.normal(size=alpha.shape))
            yield alpha + noise * alpha.max() * rng.normal(size=alpha.shape)
            yield alpha * (1 + noise * self.problem.y)
        yield np.tile(self.fit.alpha, (len(alpha), 1))
        yield from (np.full(alpha.shape, value) for value in (0, -1, 1e300, math.inf, math.nan))


def assert_sound(folds):
    with np.errstate(all="ignore"):
        for alpha in folds.proposals():
            folds.assert_true(folds.proofs(alpha).signs())
        folds.assert_true(settle(folds.fit, folds.rows))


@pytest.mark.parametrize("intercept", INTERCEPTS)
@pytest.mark.parametrize(
    ("loss", "hard"), [("hinge", False), ("squared_hinge", False), ("hinge", True)]
)
@settings(max_examples=5)
@given(data=st.data())
def test_nothing_false_is_proven_where_ties_are_the_rule(loss, hard, intercept, data):
    problem = data.draw(tied_problems(loss, intercept, hard).filter(has_a_fold))
    assert_sound(ExactFolds(problem))


def has_a_fold(problem):
    return np.count_nonzero(problem.sample_weight) > 2


@settings(max_examples=20)
@given(
    degenerate_problems(
        min_size=5,
        max_size=7,
        C=st.sampled_from([2.0**-6, 1.0, 64.0]),
        losses=st.sampled_from(["hinge", "squared_hinge"]),
        intercepts=st.sampled_from(INTERCEPTS),
    ).filter(lambda problem: problem.C < math.inf and has_a_fold(problem))
)
def test_nothing_false_is_proven_on_degenerate_problems(problem):
    assert_sound(ExactFolds(problem))


@pytest.mark.parametrize("intercept", INTERCEPTS)
@pytest.mark.parametrize(
    "options", [{"C": 2}, {"C": 2, "loss": "squared_hinge"}, {"C": math.inf}], ids=str
)
def test_the_radius_holds_and_good_proposals_prove_every_clear_sign(options, intercept):
    problem = on_a_line([-3, -2.5, -0.5, 0.75, 1.25, 4], "---+++", intercept=intercept, **options)
    folds = ExactFolds(problem)
    K = gram(problem, problem.X) + Fraction(folds.fit.form.bias)
    cap = 2 * folds.fit.high
    with np.errstate(all="ignore"):
        for alpha in folds.proposals():
            radii = folds.proofs(alpha).radii
            for row, line, radius, best in zip(folds.rows, alpha, radii, folds.optima, strict=True):
                line = np.clip(line, 0, folds.fit.form.upper)
                # A hard margin's α is clipped too, a little past 2P*.
                if np.isfinite(radius) and (problem.C < math.inf or line.max() < cap):
                    line[row] = 0
                    apart = fractions(line * problem.y) - best.coef
                    assert apart @ K @ apart <= Fraction(radius) ** 2
        assert folds.clear().sum() >= 4
        for signs in (folds.proofs(folds.alpha).signs(), settle(folds.fit, folds.rows)):
            assert not np.isnan(signs[folds.clear()]).any()


@pytest.mark.parametrize(
    ("x", "labels", "C", "row"),
    [([-2, -1, 0, 1, 2], "--+++", math.inf, 2), ([0, 0, 0, 0, 0], "---++", 1, 0)],
    ids=["a score of 0", "b on either side"],
)
def test_no_sign_is_given_where_there_is_none(x, labels, C, row):
    folds = ExactFolds(on_a_line(x, labels, C=C))
    assert math.isnan(folds.proofs(folds.alpha).signs()[row])
