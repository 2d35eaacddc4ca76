"""Each strategy keeps its promise, as decided in rational arithmetic."""

import math

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcheck import Kernel
from svmcheck.arithmetic.rational import as_flint, rationals
from svmcheck.model.problem import changed
from svmcheck.strategies import (
    FAMILIES,
    degenerate_problems,
    overlapping_problems,
    problems,
    separable_problems,
)
from svmcheck.theory.oracle import Oracle
from tests.shared import hard_cases, needs_shared

LINEAR = Kernel("linear")
KERNELS = (
    LINEAR,
    Kernel("rbf", gamma=0.5),
    Kernel("conjunctions"),
    Kernel("poly", degree=2, coef0=1),
    Kernel("poly", degree=2),
    Kernel("poly", degree=3, gamma=0.5),
)
ANY = {
    "kernels": st.sampled_from((LINEAR, LINEAR, *KERNELS)),
    "losses": st.sampled_from(["hinge", "squared_hinge"]),
    "intercepts": st.sampled_from(["free", "none", "penalized"]),
    "weighted": st.booleans(),
}
SLIVER = fmpq(1, 2**10)

optimum = Oracle().optimum


def active(problem):
    """The rows that the promises are about."""
    rows = problem.sample_weight > 0
    X, y, weight = problem.X[rows], problem.y[rows], problem.sample_weight[rows]
    return changed(problem, X=X, y=y, sample_weight=weight)


def hard_margin(problem):
    return optimum(changed(problem, C=math.inf))


def varying(problem):
    """X without the column of ones that a homogeneous kernel of even degree gets."""
    lifted = problem.kernel == Kernel("poly", degree=2)
    return problem.X[:, :-1] if lifted else problem.X


def equal_rows(problem, same_label):
    same = (problem.X[:, None] == problem.X).all(axis=2) & ~np.eye(len(problem.y), dtype=bool)
    return (same & ((problem.y[:, None] == problem.y) == same_label)).any()


def is_collinear(problem):
    X = rationals(problem.X)
    return min(X.shape[0] - 1, X.shape[1]) >= 2 and as_flint(X - X[0]).rank() <= 1


def has_ties(problem):
    return len(np.unique(problem.X[hard_margin(problem).margins() == 1], axis=0)) >= 3


def is_all_at_bound(problem):
    """Margins below 1 leave α no other choice."""
    fit = optimum(problem)
    at_bound = fit.alpha == fit.C * rationals(problem.sample_weight)
    return at_bound.all() and (fit.margins() < 1).all()


def has_mixed_scales(problem):
    small, large = np.abs(problem.X[:, :2]).max(axis=0)
    return small > 0 and large / small > 1e10


def is_barely_inseparable(problem):
    """Moving one row by two slivers parts the hulls."""

    def nudged(row):
        X = problem.X.copy()
        X[row, 0] += problem.y[row] * 2 * float(SLIVER)
        return changed(problem, X=X, intercept="free")

    return not hard_margin(problem) and any(hard_margin(nudged(i)) for i in range(len(problem.y)))


DEFINITIONS = {
    "duplicates": lambda p: equal_rows(p, same_label=True),
    "both_labels": lambda p: equal_rows(p, same_label=False),
    "collinear": is_collinear,
    "grid_ties": has_ties,
    "all_at_bound": is_all_at_bound,
    "w_zero": lambda p: optimum(p).norm2 == 0,
    "singleton_class": lambda p: min(sum(p.y > 0), sum(p.y < 0)) == 1 < len(p.y) - 1,
    "d_gt_n": lambda p: p.X.shape[1] > p.X.shape[0],
    "margin_1e-6": lambda p: hard_margin(p).norm2 == 2**40,
    "feature_scales": has_mixed_scales,
    "offset_1e6": lambda p: (np.abs(np.abs(varying(p)) - 1e6) <= 5).all(),
    "C_1e-6": lambda p: p.C == 1e-6,
    "C_1e8": lambda p: p.C == 1e8,
    "barely_separable": lambda p: hard_margin(p).norm2 * SLIVER**2 >= 1,
    "barely_not_separable": is_barely_inseparable,
    "poly_unscaled": lambda p: p.kernel.name == "poly" and np.abs(p.X).max() >= 64,
}

LINEAR_ONLY = {"kernels": None}
RESTRICTIONS = {
    "grid_ties": LINEAR_ONLY,
    "all_at_bound": {"losses": None},
    "margin_1e-6": LINEAR_ONLY,
    "offset_1e6": {"kernels": st.sampled_from(KERNELS[:5]), "intercepts": None},
    "barely_separable": LINEAR_ONLY,
    "barely_not_separable": LINEAR_ONLY,
    "poly_unscaled": {"kernels": None},
}


def test_every_family_has_a_definition_here():
    assert tuple(DEFINITIONS) == FAMILIES


@needs_shared
def test_the_families_are_those_of_the_outside_test_set():
    assert {case["family"] for case in hard_cases().values()} == set(FAMILIES)


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=20)
@given(data=st.data())
def test_a_family_has_its_defining_property(family, data):
    problem = data.draw(degenerate_problems(family, **ANY | RESTRICTIONS.get(family, {})))
    assert DEFINITIONS[family](active(problem))
    if math.isinf(problem.C):
        assert (optimum(problem) is None) == (family in ("both_labels", "barely_not_separable"))


@given(degenerate_problems("all_at_bound", C=st.sampled_from([3.0, 1e6]), weighted=st.booleans()))
@settings(max_examples=20)
def test_a_given_C_is_kept_and_the_data_scaled_to_reach_the_bound(problem):
    assert problem.C in (3.0, 1e6)
    assert is_all_at_bound(active(problem))


@given(separable_problems(**ANY))
@settings(max_examples=100)
def test_separable_problems_have_a_hard_margin(problem):
    fit = hard_margin(problem)
    assert min(fit.margins()[problem.sample_weight > 0]) == 1


@given(overlapping_problems(**ANY))
@settings(max_examples=60)
def test_overlapping_problems_have_none(problem):
    assert hard_margin(problem) is None


@given(st.integers(2, 7), st.integers(0, 2), st.integers(1, 6), st.data())
@settings(max_examples=100)
def test_limits_and_choices_are_obeyed(min_size, spread, max_features, data):
    kernel = data.draw(st.sampled_from([k for k in KERNELS if max_features > 1 or k.degree != 2]))
    C = data.draw(st.sampled_from([0.3, math.inf]))
    problem = data.draw(
        problems(
            min_size=min_size,
            max_size=min_size + spread,
            max_features=max_features,
            **ANY | {"C": st.just(C), "kernels": st.just(kernel)},
        )
    )
    assert min_size <= len(problem.y) <= min_size + spread
    assert problem.X.shape[1] <= max_features
    assert (problem.C, problem.kernel) == (C, kernel)


@given(problems())
def test_the_defaults_are_linear_hinge_free_and_unweighted(problem):
    assert (problem.kernel, problem.loss, problem.intercept) == (LINEAR, "hinge", "free")
    assert (problem.sample_weight == 1).all()
