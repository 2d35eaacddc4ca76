"""The strategies keep their promises for regression, one class and the ν forms."""

import math

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from svmcheck import InputError, Kernel, solve
from svmcheck.strategies import (
    FAMILIES,
    degenerate_problems,
    families,
    overlapping_problems,
    problems,
    separable_problems,
)
from tests.testing.test_strategies import DEFINITIONS, KERNELS, active

FORMS = {
    "nu-SVC": ("classification", True),
    "epsilon-SVR": ("regression", False),
    "nu-SVR": ("regression", True),
    "one-class": ("one_class", True),
}
REGRESSION, ONE_CLASS, NU = st.just("regression"), st.just("one_class"), st.just(True)
QUICK = settings(max_examples=8)


def of_form(form, **more):
    kind, nu = FORMS[form]
    return {"kinds": st.just(kind), "nu": st.just(nu), "weighted": st.booleans(), **more}


def mass(problem):
    """Σα on one side, where αᵢ ≤ sᵢ."""
    return problem.nu * problem.sample_weight.sum() / (1 if problem.kind == "one_class" else 2)


def room(problem):
    """The most that it can be."""
    if problem.kind == "classification":
        return min(problem.sample_weight[problem.y == sign].sum() for sign in (-1, 1))
    return mass(problem) / problem.nu


def in_rows(amount, problem):
    return round(amount / problem.sample_weight.min(), 9)


def narrowest_tube(problem):
    """Chebyshev's fit by Σ cⱼK(·, xⱼ) + b, as a linear program."""
    K, n = problem.kernel(problem.X, problem.X), len(problem.y)
    A = np.column_stack([K / (np.abs(K).max() or 1), np.full(n, problem.intercept != "none")])
    return linprog(
        np.eye(n + 2)[-1],
        np.column_stack([np.vstack([A, -A]), -np.ones(2 * n)]),
        np.append(problem.y, -problem.y),
        bounds=(None, None),
    ).fun


def has_two_targets(problem):
    same = (problem.X[:, None] == problem.X).all(axis=2)
    return (same & (problem.y[:, None] - problem.y > 2 * (problem.epsilon or 0))).any()


def has_outlier(problem):
    sizes = np.abs(problem.X).max(axis=1) if problem.kind == "one_class" else np.abs(problem.y)
    return np.sort(sizes)[-1] >= 32 > 4 * np.sort(sizes)[-2]


MORE_DEFINITIONS = {
    "equal_targets": lambda p: np.ptp(p.y) == 0,
    "two_targets": has_two_targets,
    "targets_1e6": lambda p: np.abs(p.y).max() >= 2**17,
    "targets_1e-6": lambda p: np.abs(p.y).max() <= 2**-18,
    "target_offset_1e6": lambda p: (np.abs(np.abs(p.y) - 1e6) <= 4).all(),
    "wide_tube": lambda p: not solve(p, "exact").alpha.any(),
    "no_tube": lambda p: p.epsilon == 0,
    "outlier": has_outlier,
    "one_point": lambda p: not np.ptp(p.X, axis=0).any(),
    "around_origin": lambda p: not (p.sample_weight @ p.X).any(),
    "whole_nu": lambda p: in_rows(mass(p), p) % 1 == 0 < in_rows(room(p) - mass(p), p),
    "small_nu": lambda p: 0 < in_rows(mass(p), p) < 1,
    "large_nu": lambda p: 0 < in_rows(room(p) - mass(p), p) < 1,
    "largest_nu": lambda p: math.isclose(mass(p), room(p)),
}
SHARED = ("duplicates", "collinear", "d_gt_n", "feature_scales", "offset_1e6", "poly_unscaled")
CHECKED = MORE_DEFINITIONS | {name: DEFINITIONS[name] for name in SHARED}


def test_every_new_family_has_a_definition_here():
    offered = {name for form in FORMS.values() for name in families(*form)}
    assert offered - set(FAMILIES) == set(MORE_DEFINITIONS)
    assert families() == FAMILIES


@pytest.mark.parametrize(
    ("form", "family"),
    [(form, name) for form in FORMS for name in families(*FORMS[form]) if name in CHECKED],
)
@QUICK
@given(data=st.data())
def test_a_family_has_its_defining_property(form, family, data):
    problem = data.draw(degenerate_problems(family, **of_form(form)))
    assert (problem.kind, problem.nu is not None) == FORMS[form]
    assert CHECKED[family](active(problem))


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=40)
@given(data=st.data())
def test_a_mix_is_of_its_kind_and_feasible_under_every_kernel(form, data):
    problem = data.draw(problems(**of_form(form, kernels=st.sampled_from(KERNELS))))
    assert (problem.kind, problem.nu is not None) == FORMS[form]
    assert 2 <= len(problem.y) <= 10
    assert problem.nu is None or mass(problem) <= room(problem) * (1 + 1e-15)


@settings(max_examples=40)
@given(
    separable_problems(
        kinds=REGRESSION,
        nu=st.booleans(),
        kernels=st.sampled_from([kernel for kernel in KERNELS if kernel.name != "rbf"]),
        max_size=6,
        max_features=2,
    )
    | separable_problems(kinds=REGRESSION, intercepts=st.just("none"), epsilon=st.just(0.3))
)
def test_separable_targets_fit_in_the_tube_but_no_constant_does(problem):
    assert narrowest_tube(problem) - 1e-6 <= (problem.epsilon or 0) < np.ptp(problem.y) / 2


@QUICK
@given(overlapping_problems(kinds=REGRESSION))
def test_overlapping_targets_fit_in_no_tube(problem):
    assert narrowest_tube(problem) > problem.epsilon


@pytest.mark.parametrize("strategy", [separable_problems, overlapping_problems])
@settings(max_examples=20)
@given(data=st.data())
def test_one_class_is_separable_if_it_has_a_margin_from_the_origin(strategy, data):
    X = data.draw(strategy(kinds=ONE_CLASS)).X
    margin = linprog(np.zeros(X.shape[1]), -X, -np.ones(len(X)), bounds=(None, None))
    assert margin.success == (strategy is separable_problems)


@QUICK
@given(
    problems(kinds=st.sampled_from(["regression", "one_class"]), nu=st.just(0.3), C=st.just(3.0)),
    problems(kinds=REGRESSION, epsilon=st.just(0.3)),
)
def test_given_numbers_are_kept(with_nu, with_epsilon):
    assert (with_nu.nu, with_nu.C, with_epsilon.epsilon) == (0.3, 3, 0.3)


def first(strategy):
    return find(strategy, lambda problem: True, settings=settings(phases=[Phase.generate]))


@pytest.mark.parametrize(
    ("family", "kind", "nu"),
    [("no_tube", "regression", False), ("around_origin", "one_class", True)],
)
def test_a_family_supplies_its_kind(family, kind, nu):
    problem = first(degenerate_problems(family))
    assert (problem.kind, problem.nu is not None) == (kind, nu)


def test_a_failure_shrinks_to_a_few_small_numbers():
    found = find(separable_problems(kinds=REGRESSION, max_size=5), lambda p: np.ptp(p.y) >= 3)
    assert len(found.y) <= 3
    assert np.abs(found.y).max() <= 4
    assert not (found.y % 1).any()


@pytest.mark.parametrize(
    ("family", "arguments", "message"),
    [
        (None, {"kinds": "regression"}, r"kinds=st.just\('regression'\)"),
        (None, {"nu": True}, "nu must be a Hypothesis strategy"),
        (None, {"kinds": st.just("svr")}, "one of classification, regression, one_class"),
        (None, {"nu": st.just(1.5)}, "nu must be above 0 and at most 1"),
        (None, {"kinds": REGRESSION, "epsilon": st.just(-1)}, "epsilon must be finite"),
        (None, {"kinds": REGRESSION, "C": st.just(math.inf)}, "C must be finite"),
        (None, {"nu": NU, "intercepts": st.just("none")}, "a free intercept"),
        ("both_labels", {"kinds": REGRESSION}, "needs the C-SVC or ν-SVC, not the ε-SVR"),
        ("no_tube", {"epsilon": st.just(1.0)}, "to choose epsilon itself"),
        ("whole_nu", {"nu": st.just(0.5)}, "to choose nu itself"),
        ("around_origin", {"kernels": st.just(Kernel("rbf"))}, "such as the linear one"),
    ],
)
def test_what_cannot_be_drawn_is_refused(family, arguments, message):
    with pytest.raises(InputError, match=message):
        first(degenerate_problems(family, **arguments))
