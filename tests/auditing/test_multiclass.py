"""Verdicts on multiclass models, and how the parts make up the whole."""

import json
import math
import pickle
import re
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from svmcheck import Kernel, Problem, Solution, audit, check
from svmcheck.arithmetic.rounding import Interval
from svmcheck.explain.parts import summed_bounds
from tests.readers.helpers import clusters, train

X, y = clusters(("d", "b", "a", "c"))
PAIRS = list(combinations("abcd", 2))
WEIGHTS = np.resize([0, 0.5, 2, 1, 3], len(y))


def fitted(**settings):
    return SVC(decision_function_shape="ovo", **settings).fit(X, y)


def shifted(by_place, **settings):
    model = fitted(**settings)
    for place, shift in by_place.items():
        model.intercept_[place] += shift
        model._intercept_[place] += shift
    return model


def failing(result):
    return [part.problem.classes for part in result.parts if part.verdict != "pass"]


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("C", [0.03, 1, 30])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize("name", ["iris", "wine", "digits"])
def test_default_fits_on_standardised_data_pass(name, kernel, C):
    features, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    X, y = scale(features[:400]), labels[:400]
    assert audit(SVC(kernel=kernel, C=C).fit(X, y), X, y).verdict == "pass"


def test_a_sound_model():
    result = audit(fitted(), X, y)
    assert (result.verdict, result.cause, result.diagnosis) == ("pass", None, None)
    assert (result.classifier_optimal, result.multipliers_valid) == (True, True)
    assert result.summary.startswith("All 6 binary problems pass.")
    assert [part.problem.classes for part in result.parts] == PAIRS
    assert (result.problem.rows, result.problem.classes) == (len(y), tuple("abcd"))
    assert result.source == "scikit-learn SVC"
    assert result.kkt_violation == max(part.kkt_violation for part in result.parts)
    assert result.objective == pytest.approx(sum(part.objective for part in result.parts))
    assert_allclose(result.objective_bounds, result.objective, rtol=1e-2)


def test_a_binary_model_has_no_parts():
    assert audit(SVC().fit(X, y == "a"), X, y == "a").parts == ()


@pytest.mark.parametrize("place", range(6))
def test_a_wrong_intercept_fails_its_own_pair_alone(place):
    result = audit(shifted({place: 0.3}), X, y)
    assert (result.verdict, failing(result)) == ("fail", [PAIRS[place]])
    assert result.summary.startswith("5 of 6 binary problems pass and 1 fails.")
    assert "classes {!r} and {!r}".format(*PAIRS[place]) in result.summary


@pytest.mark.parametrize("name", ["dual_coef_", "_dual_coef_"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_an_edit_of_either_copy_fails_its_own_pair_alone(kernel, name):
    model = fitted(kernel=kernel)
    edited = getattr(model, name).copy()
    edited[2, : model.n_support_[0]] *= 0.5  # class a's side of its pair with d
    setattr(model, name, edited)
    result = audit(model, X, y)
    assert failing(result) == [("a", "d")]
    assert {f.claim: f.status for f in result.findings}["predictions"] == "fail"


@pytest.mark.parametrize(("place", "pair"), [(0, (1, 3)), (1, (2, 3)), (2, (1, 2))])
def test_a_wrong_rho_in_a_file_fails_its_own_pair_alone(tmp_path, place, pair):
    (X, y), path = clusters((3, 1, 2)), tmp_path / "m"
    train(path, X, y)
    assert audit(path, X, y, C=1).verdict == "pass"
    rho = re.search("rho (.*)", path.read_text())[1].split()
    rho[place] = str(float(rho[place]) + 0.3)
    path.write_text(re.sub("rho .*", f"rho {' '.join(rho)}", path.read_text()))
    assert failing(audit(path, X, y, C=1)) == [pair]


def test_the_whole_speaks_for_its_worst_part():
    result = audit(shifted({1: 0.1, 4: 0.5}), X, y)
    worst, prefix = result.parts[4], "For classes 'b' and 'd': "
    assert (result.cause, result.kkt_violation) == (worst.cause, worst.kkt_violation)
    assert result.diagnosis == (worst.diagnosis and prefix + worst.diagnosis)
    assert result.remedy == (worst.remedy and prefix + worst.remedy)
    assert [f.claim for f in result.findings] == [f.claim for f in worst.findings]
    ours, its = (
        next(f for f in r.findings if f.claim == "complementary-slackness") for r in (result, worst)
    )
    assert (ours.sentence, ours.worst_rows) == (prefix + its.sentence, its.worst_rows)
    with pytest.raises(AssertionError, match="classes 'b' and 'd'"):
        result.raise_if_failed()


def test_a_failure_outranks_what_is_inconclusive():
    settings = {"kernel": "sigmoid", "gamma": 0.1, "coef0": -0.5}
    result = audit(fitted(**settings), X, y)
    assert (result.verdict, result.cause) == ("inconclusive", "indefinite_kernel")
    assert result.objective_bounds == (-math.inf, math.inf)
    result = audit(shifted({5: 0.3}, **settings), X, y)
    assert result.verdict == "fail"
    assert result.summary.startswith("0 of 6 binary problems pass, 1 fails and 5 are inconclusive.")


def test_nan_in_one_pair_is_the_worst_failure():
    result = audit(shifted({0: 5, 3: math.nan}), X, y, loo=True)
    assert failing(result) == [PAIRS[0], PAIRS[3]]
    assert "classes 'b' and 'c'" in result.summary
    assert (result.kkt_violation, result.objective) == (None, None)


def test_row_numbers_are_those_of_x():
    """The same pair on all of X, with the other classes at weight 0, needs no renumbering."""
    model = shifted({4: 0.3}, gamma=0.5)
    part, inside = audit(model, X, y).parts[4], np.isin(y, ["b", "d"])
    alpha, classes = np.zeros(len(y)), y[model.support_]
    alpha[model.support_] = (classes == "b") * model.dual_coef_[2]
    alpha[model.support_] -= (classes == "d") * model.dual_coef_[1]
    problem = Problem(X, y == "d", kernel=Kernel("rbf", gamma=0.5), sample_weight=1.0 * inside)
    due = check(problem, Solution(alpha, b=-model.intercept_[4]))
    assert_array_equal(part.rows, np.flatnonzero(inside))
    assert_array_equal(part.support_vectors.free, due.support_vectors.free)
    assert_array_equal(part.support_vectors.bounded, due.support_vectors.bounded)
    assert_allclose(part.slack, inside * due.slack, atol=1e-12)
    assert part.findings[3].worst_rows == due.findings[3].worst_rows
    assert part.findings[3].sentence == due.findings[3].sentence
    assert part.findings[3].sentence.startswith("Row ")
    assert all(inside[list(finding.worst_rows)].all() for finding in part.findings)


def test_a_diagnosis_names_the_row_of_x_and_leaves_a_label_that_reads_like_one():
    labels = np.array([f"row {'abcd'.index(label)}" for label in y])
    model = SVC(C=0.1).fit(X, labels)
    last = model.support_[-1]  # of class d, whose last coefficient is for its pair with c
    model.dual_coef_[2, -1] = model._dual_coef_[2, -1] = -0.7
    result = audit(model, X, labels, sample_weight=np.ones(len(y)))
    assert result.cause == "box_violated"
    assert result.diagnosis.startswith("For classes 'row 2' and 'row 3': ")
    assert f"row {last} has 0.7" in result.diagnosis
    assert result.parts[5].rows.tolist().index(last) != last


@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
def test_weights_must_be_those_of_training(table):
    model = SVC(class_weight="balanced").fit(table(X), y, sample_weight=WEIGHTS)
    assert audit(model, table(X), y, sample_weight=WEIGHTS).verdict == "pass"
    assert audit(model, X, y, sample_weight=WEIGHTS, class_weight="balanced").verdict == "pass"
    assert audit(model, X, y, sample_weight=np.sign(WEIGHTS)).verdict == "fail"


def test_stated_values_override_the_models_own():
    assert failing(audit(fitted(), X, y, C=3)) == PAIRS
    result = audit(fitted(), X, y, class_weight={"c": 3})
    assert failing(result) == [pair for pair in PAIRS if "c" in pair]
    assert result.problem.weighted


def test_a_kernel_matrix_model_with_zero_weights_fails():
    K = rbf_kernel(X)
    assert audit(SVC(kernel="precomputed").fit(K, y), K, y).verdict == "pass"
    model = SVC(kernel="precomputed").fit(K, y, sample_weight=WEIGHTS)
    result = audit(model, K, y, sample_weight=WEIGHTS)
    assert failing(result) == PAIRS
    assert sum("wrong columns" in note for note in result.notes) == 1


def test_notes_are_not_repeated():
    with pytest.warns(ConvergenceWarning):
        model = fitted(max_iter=3)
    assert audit(model, X, y).notes == ("The solver stopped at max_iter.",)


def test_each_pair_gets_the_leave_one_out_bound():
    result = audit(fitted(), X, y, loo=True)
    for each in (result, *result.parts):
        assert (each.findings[-1].claim, each.findings[-1].status) == ("loo-bound", "pass")


def test_json_and_pickles_hold_the_parts():
    result = audit(shifted({2: 0.3}), X, y)
    record = json.loads(result.to_json())
    assert [tuple(part["problem"]["classes"]) for part in record["parts"]] == PAIRS
    assert record["parts"][2]["rows"] == np.flatnonzero(np.isin(y, PAIRS[2])).tolist()
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


@given(st.lists(st.floats(0, 1e300), min_size=1, max_size=8))
def test_summed_bounds_are_the_tightest_that_hold(terms):
    low, high = summed_bounds([Interval(term, term) for term in terms])
    total = sum(map(Fraction, terms))
    assert low <= total <= high
    assert high == (low if low == total else math.nextafter(low, math.inf))


@pytest.mark.parametrize(
    ("first", "second", "due"),
    [
        ((1, 2), (0, math.inf), (1, math.inf)),
        ((1, 2), (-math.inf, math.inf), (-math.inf, math.inf)),
        ((math.inf, math.inf), (-math.inf, math.inf), (math.inf, math.inf)),
        ((1, 1e308), (1, 1e308), (2, math.inf)),
    ],
)
def test_summed_bounds_that_are_not_finite(first, second, due):
    assert summed_bounds([Interval(*first), Interval(*second)]) == due
