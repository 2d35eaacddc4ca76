"""Multiclass models are read as the functions that the real libraries predict with."""

import pickle
import re
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from svmcheck import InputError
from svmcheck.readers.reading import Settings
from tests.optional import libsvm
from tests.readers.helpers import (
    as_dicts,
    clusters,
    decision_values,
    kkt_violation,
    read_model,
    train,
)

X, y = clusters()
WEIGHTS = np.resize([0, 0.5, 2, 1, 3], len(y))


def read(model, X=X, y=y, **stated):
    return [(part.rows, part) for part in read_model(model, X, y, Settings(**stated)).parts]


def svc(**settings):
    return SVC(decision_function_shape="ovo", **settings)


def assert_faithful(parts, columns, y=y):
    """Each column is positive for the smaller class of its pair, and our f for the larger."""
    pairs = combinations(sorted(set(y)), 2)
    for (rows, reading), column, pair in zip(parts, columns.T, pairs, strict=True):
        assert reading.problem.classes == pair
        assert_array_equal(rows, np.flatnonzero(np.isin(y, pair)))
        assert_allclose(decision_values(reading), -column[rows], atol=1e-10)
        assert kkt_violation(reading) < 2e-3


def libsvm_columns(model, rows):
    """LIBSVM's own decision values, in scikit-learn's order and with its sign."""
    values = np.array(libsvm().svm_predict([], rows, model, "-q")[2])
    by_pair = {
        (min(a, b), max(a, b)): np.sign(b - a) * column
        for (a, b), column in zip(combinations(model.get_labels(), 2), values.T, strict=True)
    }
    return np.column_stack([by_pair[pair] for pair in sorted(by_pair)])


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    "settings",
    [
        {"kernel": "linear", "C": 3},
        {"kernel": "rbf", "class_weight": {1: 4, 3: 0.5}},
        {"kernel": "rbf", "class_weight": "balanced"},
        {"kernel": "poly", "degree": 2, "coef0": 1.5, "gamma": 0.3},
        {"kernel": "sigmoid", "gamma": 0.1, "coef0": -0.5},
    ],
    ids=str,
)
def test_each_part_is_a_column_of_the_svcs_own_function(settings, table, weights):
    model = svc(**settings).fit(table(X), y, sample_weight=weights)
    assert_faithful(read(model, table(X), sample_weight=weights), model.decision_function(X))


@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
def test_w_gives_the_same_function(table):
    model = svc(kernel="linear").fit(table(X), y)
    ours = [X @ reading.solution.w + reading.solution.b for _, reading in read(model)]
    assert_allclose(ours, -model.decision_function(X).T, atol=1e-10)


@pytest.mark.parametrize("labels", [("pear", "fig", "lime"), ("10", "9", "8"), (7.0, -2.0, 3.0)])
def test_any_labels(labels):
    X, y = clusters(labels)
    model = svc().fit(X, y)
    assert_faithful(read(model, X, y.tolist()), model.decision_function(X), y)


@pytest.mark.parametrize(("kernel", "X"), [("precomputed", rbf_kernel(X)), (rbf_kernel, X)])
def test_kernel_matrices(kernel, X):
    model = svc(kernel=kernel).fit(X, y)
    assert_faithful(read(model, X), model.decision_function(X))


def test_an_asymmetric_kernel_matrix_is_located_by_the_rows_of_x():
    K = rbf_kernel(X)
    model = svc(kernel="precomputed").fit(K, y)
    K[70, 75] += 1
    with pytest.raises(InputError, match=r"entry \(70, 75\)"):
        read(model, K)


@pytest.mark.parametrize("label", [0, 1, 3])
def test_a_class_whose_weights_are_all_zero_is_refused(label):
    weights = 1.0 * (y != label)
    with pytest.raises(InputError, match=r"4 classes, but coefficients for 3.*Remove the rows"):
        read(svc().fit(X, y, sample_weight=weights), sample_weight=weights)
    with pytest.raises(InputError, match=f"0 on every row of class {label}"):
        read(svc().fit(X, y), sample_weight=weights)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
def test_a_model_without_support_vectors(table, kernel):
    parts = read(svc(tol=10, kernel=kernel).fit(table(X), y), table(X))
    assert [reading.solution.alpha.any() for _, reading in parts] == [False] * 6


@pytest.mark.parametrize(
    ("other_X", "other_y"),
    [(2 * X, y), (X, (y + 1) % 4), (X, np.minimum(y, 2)), (X, y > 1)],
    ids=["scaled", "rotated labels", "merged classes", "two classes"],
)
def test_other_data_is_refused(other_X, other_y):
    with pytest.raises(InputError, match=r"match no training row|has the labels"):
        read(svc().fit(X, y), other_X, other_y)


@pytest.mark.parametrize("name", ["dual_coef_", "intercept_"])
def test_arrays_of_another_shape_are_refused(name):
    model = svc().fit(X, y)
    setattr(model, name, getattr(model, name)[1:])
    with pytest.raises(InputError, match="altered after fitting"):
        read(model)


def test_the_callers_objects_are_left_alone():
    model = svc(kernel="linear").fit(X, y, sample_weight=WEIGHTS)
    before = pickle.dumps((model, X, y, WEIGHTS))
    read(model, sample_weight=WEIGHTS)
    assert pickle.dumps((model, X, y, WEIGHTS)) == before


@pytest.mark.parametrize("labels", [(1, 2, 3), (3, 1, 2), (5, -1, 10, 1, 0)], ids=str)
@pytest.mark.parametrize("options", ["-t 0", "-t 1 -d 2 -r 1", "-t 2 -b 1"])
def test_each_part_is_one_of_libsvms_own_functions(tmp_path, options, labels):
    X, y = clusters(labels)
    model = train(tmp_path / "m", X, y, f"-c 2 -w1 3 {options}")
    assert model.get_labels() == list(labels)
    parts = read(tmp_path / "m", X, y, C=2, class_weight={"1": 3})
    assert_faithful(parts, libsvm_columns(model, as_dicts(X)), y)


def test_libsvm_with_a_precomputed_kernel(tmp_path):
    numbered = np.column_stack([np.arange(1, len(y) + 1), rbf_kernel(X)])
    rows = as_dicts(numbered, first=0)
    columns = libsvm_columns(train(tmp_path / "m", rows, 3 - y, "-t 4"), rows)
    assert_faithful(read(tmp_path / "m", rbf_kernel(X), 3 - y, C=1), columns, 3 - y)
    parts = read(tmp_path / "m", numbered[::-1], 3 - y[::-1], C=1)
    assert_faithful(parts, columns[::-1], 3 - y[::-1])


def test_duplicates_within_and_across_classes(tmp_path):
    rows, labels = np.vstack([X, X, X[:30]]), np.concatenate([y, y, (y[:30] + 1) % 4])
    columns = libsvm_columns(train(tmp_path / "m", rows, labels), as_dicts(rows))
    assert_faithful(read(tmp_path / "m", rows, labels, C=1), columns, labels)
    model = svc().fit(rows, labels)
    assert_faithful(read(model, rows, labels), model.decision_function(rows), labels)


def test_duplicates_with_different_weights(tmp_path):
    rows, labels = np.vstack([X, X]), np.tile(y, 2)
    columns = libsvm_columns(train(tmp_path / "m", X, y), as_dicts(rows))
    parts = read(tmp_path / "m", rows, labels, C=1, sample_weight=np.repeat([0, 1], len(y)))
    assert_faithful(parts, columns, labels)


def test_a_file_without_support_vectors(tmp_path):
    train(tmp_path / "m", X, y, "-e 10")
    assert not any(reading.solution.alpha.any() for _, reading in read(tmp_path / "m", C=1))


@pytest.mark.parametrize("labels", [y + 1, np.minimum(y, 2), y + 4 * (np.arange(len(y)) == 0)])
def test_a_file_with_other_labels_is_refused(tmp_path, labels):
    train(tmp_path / "m", X, y)
    with pytest.raises(InputError, match="labels 0, 1, 2 and 3, but the data has"):
        read(tmp_path / "m", X, labels, C=1)


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r"rho \S+", "rho", "line 6: rho has 5 values, not 6"),
        ("label .*", "label 0 1 2 1", "line 7: 2 classes have the label 1"),
        (r"nr_sv \d+", "nr_sv", "line 8: nr_sv has 3 values, not 4"),
        (r"SV\n\S+ ", "SV\n\n", "line 11: .* must start with 3 coefficients"),
        (r"SV\n.*", "SV\n1 1", "line 10: .* must start with 3 coefficients"),
        (r"SV\n", "SV\n0 ", "line 10: .* is not index:value"),
        (r"SV\n(.*)", r"SV\n# note\n\1 9:1", "of the model's .* match no training row"),
        (r".*\n\Z", "", "line 5: .*truncated"),
    ],
)
def test_damage_is_located(tmp_path, pattern, replacement, message):
    path = tmp_path / "m"
    train(path, X, y)
    path.write_text(re.sub(pattern, replacement, path.read_text()))
    with pytest.raises(InputError, match=message):
        read(path, C=1)
