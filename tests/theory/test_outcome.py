import math
from fractions import Fraction

import pytest
from flint import fmpq

from svmcheck.theory.outcome import at_most, equal, given, show, true, within


@pytest.mark.parametrize(
    ("outcome", "status"),
    [
        (equal("", [fmpq(1, 2), 0.5], Fraction(1, 2)), "holds"),
        (equal("", 0.1, Fraction(1, 10)), "violated"),
        (equal("", fmpq(1, 10**400), 0), "violated"),
        (equal("", [1], [1, 1]), "violated"),
        (at_most("", [1, 2], 2), "holds"),
        (at_most("", [1, 3], 2), "violated"),
        (true("", [True, True]), "holds"),
        (true("", [True, False]), "violated"),
        (within("", 1.0, 1.0), "holds"),
        (within("", 1.1, 1.0), "violated"),
        (within("", math.nan, 1.0), "violated"),
        (given(False, equal("", 0, 1), "why"), "not_applicable"),
        (given(True, equal("", 0, 1), "why"), "violated"),
    ],
)
def test_status(outcome, status):
    assert outcome.status == status


def test_a_violation_gives_its_worst_miss_and_its_numbers():
    outcome = equal("clause", [1, fmpq(1, 4)], [1, 1])
    assert (outcome.residual, outcome.detail) == (0.75, "(1, 1/4) ≠ (1, 1)")


def test_a_long_fraction_is_shown_as_a_decimal():
    assert show([fmpq(-5, 4), 0.1]) == "(-5/4, ≈0.1)"
