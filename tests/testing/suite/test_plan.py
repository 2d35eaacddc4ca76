import math

import numpy as np
import pytest

import svmcheck
from svmcheck import InputError, Kernel, Problem, solve
from svmcheck.testing.suite.claims import CLAIMS, Invariance
from svmcheck.testing.suite.examples import transforms
from svmcheck.testing.suite.examples.families import FAMILIES
from svmcheck.testing.suite.examples.reference import fingerprint, inseparable
from svmcheck.testing.suite.plan import plan_of

EVERYTHING = {"kernels": ["linear", "poly"], "hard_margin": True, "weights": True}
FORMS = {
    "ν-SVC": {"nu": True},
    "ε-SVR": {"kind": "regression"},
    "ν-SVR": {"kind": "regression", "nu": True},
    "one class": {"kind": "one_class"},
}


def ids(**options):
    return {item.id for item in plan_of(**options).items}


def drawn(item_id, **options):
    plan = plan_of(**EVERYTHING | options)
    (item,) = (item for item in plan.items if item.id == item_id)
    return [problem for problem, _ in plan.examples(item)]


def test_only_what_is_declared_is_asked():
    extra = ids(hard_margin=True, weights=True) - ids()
    assert extra == {
        "optimality-weighted-linear",
        "optimality-hard_margin-linear",
        "invariance-weight-separable-linear",
        "invariance-weight-overlapping-linear",
        "refusal-inseparable-linear",
    }
    assert not any("translation" in name for name in ids(intercept="none"))
    assert not any("rotation" in name for name in ids(kernels="conjunctions"))
    assert not any("scale" in name for name in ids(kernels=[Kernel("rbf", gamma=0.5)]))


def test_every_family_is_in_some_profile():
    items = [item for form in FORMS.values() for item in plan_of("harsh", **form).items]
    items += plan_of("harsh", **EVERYTHING).items
    assert {item.family.name for item in items} == set(FAMILIES)


def test_a_gradient_method_with_a_free_b_gets_short_rows_and_the_same_optimum():
    problems = drawn("optimality-blobs-linear", profile="approximate")
    assert max(np.linalg.norm(problem.X, axis=1).max() for problem in problems) <= 1
    long = Problem([[3, 0], [7, 1], [6, -2], [4, 1]], [-1, 1, -1, 1], 0.5)
    short = plan_of("approximate").profile.posed(long)
    assert np.array_equal(short.X, long.X / 8)
    assert np.allclose(solve(short).w / 8, solve(long).w)


PROMISES = {
    "tiny": lambda p: len(p.y) <= 3,
    "blobs": lambda p: len(p.y) >= 16,
    "unbalanced": lambda p: abs(p.y.mean()) >= 0.5,
    "duplicates": lambda p: len(np.unique(np.column_stack([p.X, p.y]), axis=0)) < len(p.y),
    "conflicting": lambda p: inseparable(Problem(p.X, p.y, math.inf)),
    "wide": lambda p: p.X.shape[1] > p.X.shape[0],
    "shifted": lambda p: np.abs(p.X).min() >= 4,
    "rescaled": lambda p: not 0.01 < np.abs(p.X).max() <= 4 or not p.X.any(),
    "small_C": lambda p: p.C <= 1 / 32,
    "large_C": lambda p: p.C >= 1e3,
    "hard_margin": lambda p: p.C == math.inf and not inseparable(p),
}


@pytest.mark.parametrize("family", PROMISES)
def test_standard_families_keep_their_promise_and_stay_within_reach(family):
    problems = drawn(f"optimality-{family}-linear")
    assert len(set(map(fingerprint, problems))) >= 15
    for problem in problems:
        assert PROMISES[family](problem)
        largest = solve(problem).alpha.max() if family in ("large_C", "hard_margin") else problem.C
        assert largest * (problem.X**2).sum(axis=1).max() <= 1e3


def test_weights_include_zeros_and_refusal_gets_inseparable_data():
    assert any(0 in p.sample_weight for p in drawn("optimality-weighted-linear"))
    assert all(map(inseparable, drawn("refusal-inseparable-linear")))


@pytest.mark.parametrize(
    "claim",
    [
        claim
        for claim in CLAIMS
        if isinstance(claim, Invariance)
        and claim in {item.claim for item in plan_of(**EVERYTHING).items}
    ],
    ids=lambda c: c.id,
)
def test_each_transform_changes_the_problem_but_not_its_optimal_scores(claim):
    X, y = np.array([[0, 1], [2, 0], [1, 3], [3, 2], [1, 0.5]]), [-1, -1, 1, 1, 1]
    problem = Problem(X, y, C=2)
    image = claim.transform(problem)
    assert fingerprint(image) != fingerprint(problem)
    margins = [set(np.round(p.y * solve(p).decision_function(p.X), 7)) for p in (problem, image)]
    assert margins[0] == margins[1]


def test_rescaling_keeps_a_nonlinear_kernel_matrix():
    problem = Problem([[0.0], [1.5]], [-1, 1], kernel=Kernel("rbf", gamma=0.5))
    K, image = (p.kernel(p.X, p.X) for p in (problem, transforms.rescaled(problem)))
    assert np.array_equal(K, image)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernels": ["gauss"]}, "kernels may hold linear"),
        ({"kernels": ["sigmoid"]}, "indefinite"),
        ({"kernels": []}, "empty"),
        ({"kernels": 3}, "kernels may hold"),
        ({"kernels": [Kernel("sigmoid")]}, "cannot build data for"),
        ({"loss": "log"}, "loss must be one of"),
        ({"intercept": True}, "intercept must be one of"),
        ({"weights": [1, 2]}, "weights must be True or False"),
        ({"profile": "quick"}, "standard, approximate, harsh"),
        ({"seed": 0.5}, "whole number"),
        ({"timeout": 0}, "timeout must be above 0"),
        ({"timeout": math.nan}, "timeout must be above 0"),
        ({"known_failures": ["*"]}, "its reason"),
        ({"known_failures": {"*": ""}}, "its reason"),
    ],
    ids=str,
)
def test_bad_declarations_are_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        svmcheck.suite(solve, **options)


def test_a_kernel_of_products_gets_no_shifted_data():
    items = plan_of(kernels=["linear", "rbf", "poly", "conjunctions"]).items
    assert {i.kernel.name for i in items if i.family.name == "shifted"} == {"linear", "rbf"}
