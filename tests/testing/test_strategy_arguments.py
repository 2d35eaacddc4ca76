"""Bad arguments are refused at once, and a bad value of a strategy when it is drawn."""

import inspect
import math
import re

import pytest
from hypothesis import Phase, find, settings
from hypothesis import strategies as st

from svmcheck import InputError, Kernel, strategies
from svmcheck.strategies import (
    degenerate_problems,
    overlapping_problems,
    problems,
    separable_problems,
)

RBF = st.just(Kernel("rbf"))
HARD = st.just(math.inf)
NO_SHRINKING = settings(phases=[Phase.generate])


@pytest.mark.parametrize(
    "strategy", [problems, separable_problems, overlapping_problems, degenerate_problems]
)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"min_size": 1}, "min_size must be a whole number of at least 2, not 1"),
        ({"min_size": 5, "max_size": 4}, "max_size .* at least 5, not 4"),
        ({"max_size": 4.0}, "max_size must be a whole number"),
        ({"max_features": True}, "max_features must be a whole number"),
        ({"max_features": 0}, "max_features .* at least 1"),
        ({"max_size": 1000}, "more than Hypothesis can draw"),
        ({"C": 1.0}, r"C=st.just\(1.0\)"),
        ({"kernels": [Kernel()]}, r"kernels=st.sampled_from\("),
        ({"losses": "hinge"}, "losses must be a Hypothesis strategy"),
        ({"intercepts": "free"}, "intercepts must be a Hypothesis strategy"),
        ({"weighted": False}, "weighted must be a Hypothesis strategy"),
    ],
)
def test_a_bad_argument_is_refused_at_once(strategy, arguments, message):
    with pytest.raises(InputError, match=message):
        strategy(**arguments)


@pytest.mark.parametrize(
    ("family", "arguments", "message"),
    [
        ("twins", {}, "family must be one of duplicates, both_labels"),
        (["duplicates"], {}, "family must be one of"),
        ("collinear", {"max_features": 1}, "max_features ≥ 2"),
        ("barely_not_separable", {"max_size": 3}, "max_size ≥ 4"),
        ("d_gt_n", {"min_size": 4}, "max_features > min_size"),
        ("w_zero", {"min_size": 3, "max_size": 3}, "an even number of rows"),
        ("C_1e8", {"C": st.just(1.0)}, "leave C out"),
    ],
)
def test_a_family_that_cannot_fit_is_refused_at_once(family, arguments, message):
    with pytest.raises(InputError, match=message):
        degenerate_problems(family, **arguments)


@pytest.mark.parametrize(
    ("family", "arguments", "message"),
    [
        (None, {"C": st.just(0.0)}, "C must be positive"),
        (None, {"losses": st.just("log")}, "loss must be one of"),
        (None, {"intercepts": st.just(None)}, "intercept must be one of"),
        (None, {"weighted": st.just(1)}, "True or False"),
        (None, {"kernels": st.just("rbf")}, "must draw Kernel objects"),
        (None, {"kernels": st.just(Kernel("sigmoid"))}, "cannot build data for"),
        (None, {"kernels": st.just(Kernel("precomputed"))}, "cannot build data for"),
        (None, {"kernels": st.just(Kernel("rbf", gamma=0))}, "cannot build data for"),
        (None, {"kernels": st.just(Kernel("poly", degree=0))}, "cannot build data for"),
        (None, {"kernels": st.just(Kernel("poly", degree=2)), "max_features": 1}, "column of ones"),
        ("grid_ties", {"kernels": RBF}, "needs a linear kernel"),
        ("poly_unscaled", {"kernels": RBF}, "needs a poly kernel"),
        ("w_zero", {"C": HARD}, "a finite C"),
        ("offset_1e6", {"C": HARD, "intercepts": st.just("none")}, "miss the origin"),
        ("all_at_bound", {"losses": st.just("squared_hinge")}, "the hinge loss"),
        ("all_at_bound", {"C": st.just(1.0), "kernels": RBF}, "leave C out"),
    ],
)
def test_a_value_that_would_break_a_promise_is_refused_when_drawn(family, arguments, message):
    strategy = degenerate_problems(family, **arguments)
    with pytest.raises(InputError, match=message):
        find(strategy, lambda problem: True, settings=NO_SHRINKING)


def test_the_largest_sizes_allowed_can_be_drawn():
    strategy = separable_problems(min_size=300, max_size=300, weighted=st.just(True))
    first = find(strategy, lambda problem: problem.X.std() > 1, settings=NO_SHRINKING)
    assert len(first.y) == 300


@pytest.mark.parametrize("name", sorted(set(strategies.__all__) - {"FAMILIES"}))
def test_help_describes_every_argument(name):
    function = getattr(strategies, name)
    entries = re.findall(r"^    ([\w, ]+): ", inspect.getdoc(function), re.M)
    assert set(inspect.signature(function).parameters) <= set(", ".join(entries).split(", "))
