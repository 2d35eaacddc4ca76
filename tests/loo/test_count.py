import json
import math
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from svmcheck import InputError, Kernel, NotSeparableError, Problem, leave_one_out, solve
from svmcheck.model.problem import changed
from tests import shared
from tests.loo.brute_force import assert_agrees, tied_problems

RBF = Kernel("rbf", gamma=0.5)


def on_a_line(x, labels, **options):
    return Problem(np.reshape(x, (-1, 1)), [1 if c == "+" else -1 for c in labels], **options)


def blobs(n):
    y = np.resize([-1, 1, 1], n)
    return np.random.default_rng(0).normal(size=(n, 3)) + 0.6 * y[:, None], y


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("intercept", ["free", "none", "penalized"])
@pytest.mark.parametrize(
    ("loss", "hard"), [("hinge", False), ("squared_hinge", False), ("hinge", True)]
)
@settings(max_examples=20)
@given(data=st.data())
def test_agrees_with_exact_refits(loss, hard, intercept, data):
    problem = data.draw(tied_problems(loss, intercept, hard))
    assert_agrees(leave_one_out(problem), problem)


def cases_with_a_count():
    return {k: case for k, case in shared.hard_cases().items() if case["truth"].get("loo_errors")}


@pytest.mark.sweep(one_in=3)
@shared.each("case", cases_with_a_count)
def test_hard_cases(case):
    loo = leave_one_out(shared.hard_problem(case))
    assert [loo.least_errors, loo.most_errors] == case["truth"]["loo_errors"]
    assert loo.least_errors <= loo.errors <= loo.most_errors
    assert not loo.undecided_rows
    assert all(bound.value is None or bound.value >= loo.most_errors for bound in loo.bounds)


@shared.needs_shared
def test_heart_scale_has_the_published_count():
    loo = leave_one_out(Problem(*shared.heart_scale(), 16, Kernel("rbf", gamma=0.016)))
    assert (loo.errors, loo.n, loo.undecided_rows, loo.exact_refits) == (44, 270, (), 0)
    assert loo.refits < loo.support_vectors


@pytest.mark.parametrize(
    "options",
    [{}, {"C": math.inf}, {"intercept": "none"}, {"loss": "squared_hinge"}],
    ids=str,
)
def test_rbf_agrees_with_whole_solves(options):
    X, y = blobs(30)
    problem = Problem(X, y, kernel=RBF, **options)
    refits = (solve(changed(problem, sample_weight=np.arange(30) != i)) for i in range(30))
    wrong = [i for i, fit in enumerate(refits) if y[i] * fit.decision_function(X)[i] <= 0]
    assert leave_one_out(problem).error_rows == tuple(wrong)


@pytest.mark.parametrize("kernel", [Kernel("linear"), RBF], ids=repr)
def test_the_way_the_kernel_is_given_does_not_matter(kernel):
    X, y = blobs(40)
    calls = []

    def function(A, B):
        calls.append(len(A))
        return kernel(A, B)

    expected = leave_one_out(Problem(X, y, kernel=kernel))
    for rows, given_as in [
        (sparse.csr_array(X), kernel),
        (kernel(X, X), "precomputed"),
        (X, function),
    ]:
        loo = leave_one_out(Problem(rows, y, kernel=given_as))
        assert (loo.error_rows, loo.undecided_rows) == (expected.error_rows, ())
    assert len(calls) < expected.refits


def test_rows_of_weight_zero_are_not_counted():
    loo = leave_one_out(on_a_line([9, 0, 1, 5, 6], "---++", C=10, sample_weight=[0, 1, 1, 1, 1]))
    assert (loo.n, loo.errors, loo.support_vectors, loo.support_vector_rate) == (4, 0, 2, 0.5)


def test_a_zero_score_is_an_error_but_not_among_the_least():
    problem = on_a_line([-2, -1, 0, 1, 2], "--+++", C=math.inf)
    loo = leave_one_out(problem)
    assert_agrees(loo, problem)
    assert (loo.error_rows, loo.least_errors, loo.exact_refits) == ((1, 2), 0, 2)


@pytest.mark.parametrize(("x", "wrong"), [(1e-30, False), (-1e-30, True)])
def test_a_score_below_rounding_has_its_true_sign(x, wrong):
    loo = leave_one_out(on_a_line([-1, x, 1], "-++", C=math.inf))
    assert (1 in loo.error_rows, loo.undecided_rows) == (wrong, ())


def test_an_irrational_kernel_decides_a_near_tie_and_admits_a_tie():
    near, tied = (leave_one_out(on_a_line([-1, x, 1], "-++", C=9, kernel=RBF)) for x in (1e-20, 0))
    assert (1 in near.error_rows, near.undecided_rows) == (False, ())
    assert (1 in tied.error_rows, tied.undecided_rows) == (True, (1,))
    assert "1 undecided" in str(tied)


def test_a_wide_interval_of_b_needs_no_rationals():
    problem = Problem(blobs(7)[0], [-1, 1, 1, -1, 1, 1, -1], C=0.01)
    loo = leave_one_out(problem)
    assert_agrees(loo, problem)
    assert loo.least_errors < loo.most_errors
    assert loo.exact_refits == 0


@pytest.mark.parametrize(
    ("x", "labels", "C", "positive_alphas"),
    [
        ([0, 0, 0], "--+", 1, 2),
        ([0, 1, 2, 3, 4], "-+--+", 1, 4),
        ([0, 1, 2], "--+", 1 / 4, 2),
        ([0, 1, 2, 3, 4], "--+-+", 1 / 10, 4),
        ([0, 0, 0, 0, 0], "---++", 1, 4),
    ],
)
def test_a_row_with_zero_alpha_can_be_an_error(x, labels, C, positive_alphas):
    problem = on_a_line(x, labels, C=C)
    loo = leave_one_out(problem)
    assert_agrees(loo, problem)
    assert positive_alphas < loo.most_errors == loo.support_vectors == len(x)


def test_raises_as_solve_does():
    with pytest.raises(NotSeparableError):
        leave_one_out(on_a_line([0, 1, 2], "-+-", C=math.inf))
    with pytest.raises(InputError, match="negative eigenvalue"):
        leave_one_out(on_a_line([1, 2], "-+", kernel=Kernel("sigmoid", coef0=1)))
    with pytest.raises(InputError, match=r"must be a svmcheck\.Problem"):
        leave_one_out("data.txt")


def test_json_is_keyed_by_the_attributes():
    loo = leave_one_out(on_a_line([0, 1, 2, 5, 6], "--+++", C=10))
    record = json.loads(loo.to_json())
    assert record.keys() == vars(loo).keys()
    assert (record["format_version"], record["errors"], record["error_rows"]) == (1, 2, [1, 2])
    assert record["bounds"][1]["value"] is None


def test_a_callable_kernel_counts_as_the_kernel_that_it_computes():
    X, y = blobs(40)
    named, called = (
        leave_one_out(Problem(X, y, kernel=kernel))
        for kernel in (Kernel("poly", gamma=1, degree=2, coef0=1), lambda A, B: (A @ B.T + 1) ** 2)
    )
    assert named.errors > 0
    assert (called.error_rows, called.undecided_rows) == (named.error_rows, ())


def test_its_import_loads_nothing_heavy_and_a_small_problem_does_not_wait_for_numba():
    code = textwrap.dedent("""
        import sys
        from svmcheck import Problem, leave_one_out
        print({"flint", "sklearn", "cvxpy"} & {*sys.modules})
        leave_one_out(Problem([[0], [1], [2], [5]], [0, 0, 1, 1]))
        print("numba" in sys.modules)
    """)
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["set()", "False"]
