"""The best intercepts for given breakpoints, by sorting and through a window."""

import math

import numpy as np
import pytest

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import rationals
from svmcheck.bounds import objective as intercept
from svmcheck.bounds.objective import best_intercepts
from svmcheck.limits import LONG_VECTOR
from tests.judge.on_paper import pair

HINGE, SQUARED, HARD = Form(pair()), Form(pair(loss="squared_hinge")), Form(pair(math.inf))


def best(form, up, down, cost=1.0, **options):
    """From the breakpoints of the positive rows and of the negative ones."""
    breakpoints = np.array([*up, *down], dtype=float)
    positive = np.arange(len(breakpoints)) < len(up)
    return best_intercepts(form, breakpoints, positive, cost * np.ones(len(breakpoints)), **options)


@pytest.mark.parametrize(
    ("form", "up", "down", "options", "ends"),
    [
        (HINGE, [1], [3], {}, (1, 3)),
        (HINGE, [3], [1], {}, (1, 3)),
        (HINGE, [3, 5], [1], {}, (3, 5)),
        (SQUARED, [2], [2], {}, (2, 2)),
        (SQUARED, [3], [1], {}, (2, 2)),
        (SQUARED, [2], [0], {}, (1, 1)),
        (HARD, [3], [1], {}, (2, 2)),
        (HARD, [1], [3], {"bias": 1}, (1, 1)),
        (HARD, [-1], [3], {"bias": 1}, (0, 0)),
        (HARD, [1], [3], {"bias": 1, "anchor": 7}, (3, 3)),
        (HINGE, [1, 2, 3], [], {"total": 1.5}, (2, 2)),
        (HINGE, [5], [6], {"bias": 1}, (1, 1)),
        (HINGE, [-6], [-5], {"bias": 1}, (-1, -1)),
        (HINGE, [0.5], [6], {"bias": 1}, (0.5, 0.5)),
        (HINGE, [-6], [-0.5], {"bias": 1}, (-0.5, -0.5)),
        (HINGE, [0, 0], [-1], {"bias": 1}, (0, 0)),
    ],
)
def test_on_paper(form, up, down, options, ends):
    assert best(form, up, down, **options) == ends


class TestWindow:
    """Knots that are symmetric about a small b, so that the first window holds it."""

    up = np.linspace(-3, 3, LONG_VECTOR) ** 3 + 0.001

    @pytest.fixture
    def sorted_rows(self, monkeypatch):
        lengths, by_sorting = [], intercept._by_sorting

        def counted(form, breakpoints, *more):
            lengths.append(len(breakpoints))
            return by_sorting(form, breakpoints, *more)

        monkeypatch.setattr(intercept, "_by_sorting", counted)
        return lengths

    @pytest.mark.parametrize("form", [HINGE, SQUARED])
    def test_few_rows_are_sorted_for_the_same_answer(self, form, sorted_rows):
        up = self.up - 0.001 + 1e-7
        assert best(form, up, up) == pytest.approx((1e-7, 1e-7), abs=1e-8)
        assert max(sorted_rows) < LONG_VECTOR / 4

    def test_a_hard_margin_needs_the_extreme_knots(self):
        assert best(HARD, [*self.up, 27.003], self.up) == pytest.approx((0.002, 0.002))

    def test_rationals_are_not_rounded(self):
        breakpoints, positive = (
            rationals(np.tile(self.up, 2)),
            np.arange(2 * LONG_VECTOR) < LONG_VECTOR,
        )
        for cost in (rationals(np.ones(len(breakpoints))), np.ones(len(breakpoints))):
            assert best_intercepts(HINGE, breakpoints, positive, cost)[0] in list(breakpoints)

    def test_one_class_alone_may_pull(self):
        assert best(HINGE, self.up - 60, self.up + 1) == (self.up[-1] - 60, self.up[0] + 1)

    def test_a_moment_that_overflows_is_not_used(self):
        with np.errstate(all="ignore"):
            found = best(HINGE, [*self.up, 1e308, 1e308], [*self.up, -9, -9])
        assert found == pytest.approx((0.001, 0.001), abs=1e-8)
