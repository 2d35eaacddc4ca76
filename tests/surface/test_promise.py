"""The comparison itself tells a break from an addition."""

import pytest

from tests.surface.promise import assert_as_promised, assert_called_as_promised

PROMISED = "x, tol=1, *, seed=0"


@pytest.mark.parametrize(
    "function",
    [
        lambda x, tol=1: None,
        lambda X, tol=1, *, seed=0: None,
        lambda x, tol=2, *, seed=0: None,
        lambda x, *, tol=1, seed=0: None,
        lambda x, /, tol=1, *, seed=0: None,
        lambda x, new=0, tol=1, *, seed=0: None,
        lambda x, tol=1, *, seed=0, new: None,
    ],
    ids=["removed", "renamed", "default", "keyword", "positional", "moved", "required"],
)
def test_a_changed_signature_is_a_break(function):
    with pytest.raises(AssertionError, match="breaks users' scripts"):
        assert_called_as_promised(function, PROMISED)


def test_an_optional_parameter_is_an_addition():
    with pytest.raises(AssertionError, match=r"New: \['new=0'\]"):
        assert_called_as_promised(lambda x, tol=1, *, new=0, seed=0: None, PROMISED)


@pytest.mark.parametrize(("actual", "message"), [("ac", r"rely on \['b'\]"), ("abc", "New")])
def test_a_lost_name_is_told_from_a_new_one(actual, message):
    with pytest.raises(AssertionError, match=message):
        assert_as_promised(list(actual), "a b")
