"""Three-valued comparisons."""

import math

import numpy as np
import pytest

from svmcheck.judge.residual import Residual, conjunction, residual, worst_rows


@pytest.mark.parametrize(
    ("least", "most", "status"),
    [
        (0, 1, "pass"),
        (1, 1, "pass"),
        (1, 2, "inconclusive"),
        (0, 2, "inconclusive"),
        (1.5, 2, "fail"),
        (0, math.nan, "inconclusive"),
        (math.nan, 2, "inconclusive"),
        (math.nan, math.nan, "inconclusive"),
    ],
)
def test_only_a_whole_interval_on_one_side_of_the_tolerance_decides(least, most, status):
    assert residual(0.7, least, most, 1) == Residual(0.7, 1, status, ())


def test_up_to_five_offenders_are_named_worst_first():
    assert worst_rows(np.array([1, 0, 3, 2, 3, 7, 0.5, 5])) == (5, 7, 2, 4, 3)
    assert residual(1, 1, 1, 1, np.array([0, -1, 0.5, math.nan])).rows == (2,)
    many = np.tile([1.0, 0, 3, 2], 1000)
    many[[3000, 77]] = 7, 5
    assert worst_rows(many) == (3000, 77, 2, 6, 10)


@pytest.mark.parametrize(
    ("statuses", "verdict"),
    [
        (["pass", "pass"], "pass"),
        (["pass", "inconclusive"], "inconclusive"),
        (["inconclusive", "fail", "pass"], "fail"),
    ],
)
def test_the_worst_clause_decides_and_an_absent_one_has_no_say(statuses, verdict):
    assert conjunction([None, *(Residual(0, 1, status) for status in statuses)]) == verdict
