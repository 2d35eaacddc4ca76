import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import chi2_kernel, rbf_kernel
from sklearn.svm import SVC

from svmcheck import InputError, audit
from svmcheck.readers.reading import Settings
from tests.readers.helpers import blobs, decision_values, kkt_violation, outcome, read_model

X, y = blobs()
WEIGHTS = np.resize([0, 0.5, 2, 1, 3], len(y))


def read(model, X=X, y=y, **stated):
    return read_model(model, X, y, Settings(**stated))


def assert_faithful(reading, model, X=X):
    assert_allclose(decision_values(reading), model.decision_function(X), atol=1e-10)
    assert kkt_violation(reading) < 2e-3


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("table", [np.array, sparse.csr_matrix, sparse.csc_array])
@pytest.mark.parametrize(
    "settings",
    [
        {"kernel": "linear", "C": 3},
        {"kernel": "rbf", "class_weight": {1: 4}},
        {"kernel": "rbf", "gamma": "auto", "class_weight": "balanced"},
        {"kernel": "poly", "degree": 2, "coef0": 1.5, "gamma": 0.3},
        {"kernel": "sigmoid", "gamma": 0.1, "coef0": -0.5},
    ],
    ids=str,
)
def test_reading_has_the_models_own_f_and_problem(settings, table, weights):
    model = SVC(**settings).fit(table(X), y, sample_weight=weights)
    reading = read(model, table(X), sample_weight=weights)
    assert_faithful(reading, model)
    assert (reading.source, reading.notes) == ("scikit-learn SVC", ())
    assert (reading.solution.w is None) == (model.kernel != "linear")


@pytest.mark.parametrize("fitted_on", [np.array, sparse.csr_array])
@pytest.mark.parametrize("given_as", [np.array, sparse.csr_array, np.ndarray.tolist])
def test_w_gives_the_same_f_whatever_the_container(fitted_on, given_as):
    model = SVC(kernel="linear").fit(fitted_on(X), y)
    solution = read(model, given_as(X)).solution
    assert_allclose(X @ solution.w + solution.b, model.decision_function(X), atol=1e-10)


@pytest.mark.parametrize("labels", [(0, 1), (7, 2), ("yes", "no"), ("10", "9"), (True, False)])
def test_any_two_labels(labels):
    y = np.resize([*labels, labels[1]], len(X))
    model = SVC(class_weight="balanced").fit(X, y)
    reading = read(model, X, pd.Series(y))
    assert_faithful(reading, model)
    assert reading.problem.classes == tuple(sorted(labels))


def test_float32_data():
    single = X.astype(np.float32)
    model = SVC().fit(single, y)
    assert_faithful(read(model, single), model, single)


def test_hard_margin():
    far = X + 10 * y[:, None]
    model = SVC(C=np.inf, kernel="linear").fit(far, y)
    assert_faithful(read(model, far), model, far)


@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
def test_a_model_without_support_vectors(table):
    model = SVC(tol=10).fit(table(X), y)
    assert_array_equal(read(model, table(X)).solution.alpha, np.zeros(len(y)))


def test_data_frame_columns_must_be_in_the_fitted_order():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    model = SVC().fit(frame, y)
    assert_faithful(read(model, frame), model, frame)
    assert_faithful(read(model, X), model, frame)
    with pytest.raises(InputError, match=r"Column 1 .* is 'c', but .* 'b'"):
        read(model, frame[["a", "c", "b"]])


def test_precomputed_kernel():
    K = rbf_kernel(X)
    model = SVC(kernel="precomputed").fit(K, y)
    assert_faithful(read(model, K), model, K)
    with pytest.raises(InputError, match="not the training data"):
        read(model, X)


@pytest.mark.parametrize("table", [np.array, sparse.csr_array, pd.DataFrame])
def test_callable_kernel(table):
    model = SVC(kernel=rbf_kernel).fit(table(X), y)
    assert_faithful(read(model, table(X)), model)
    for other in (2 * X, X[:-1], X[::-1]):
        with pytest.raises(InputError, match="not the training data"):
            read(model, other)
    with pytest.raises(InputError, match="kernel function raised"):
        read(model, X[:, :2])


def test_a_compiled_kernel_that_refuses_read_only_rows():
    counts = np.abs(X)
    assert audit(SVC(kernel=chi2_kernel).fit(counts, y), counts, y).verdict == "pass"
    assert audit(SVC(kernel=chi2_kernel, C=10, tol=1).fit(counts, y), counts, y).verdict == "fail"


def test_callable_kernel_on_strings():
    def shared_letters(A, B):
        return np.array([[len(set(a) & set(b)) for b in B] for a in A], dtype=float)

    words, y = ["apple", "plum", "pear", "lime", "fig", "grape"], [0, 1, 0, 1, 1, 0]
    model = SVC(kernel=shared_letters).fit(words, y)
    assert_faithful(read(model, words, y), model, words)


def test_stated_weights_that_the_fit_never_saw_leave_f_alone():
    model = SVC().fit(X, y)
    reading = read(model, sample_weight=WEIGHTS)
    assert_allclose(decision_values(reading), model.decision_function(X), atol=1e-10)
    assert_array_equal(reading.problem.sample_weight, WEIGHTS)


def test_rows_recomputed_to_the_last_bit_are_the_training_data():
    model = SVC().fit(X, y)
    assert_faithful(read(model, X / 3 * 3 + 1e-17 * X), model)


@pytest.mark.parametrize("factor", [-1.5, np.nan])
def test_a_consistent_edit_is_read_as_it_predicts(factor):
    model = SVC().fit(X, y)
    model.dual_coef_ *= factor
    model._dual_coef_ *= factor
    assert_allclose(decision_values(read(model)), model.decision_function(X), atol=1e-10)


def test_parameters_set_after_fitting_count_as_they_do_in_prediction():
    model = SVC(kernel="poly").fit(X, y).set_params(gamma=9.0, degree=2, coef0=1.0)
    assert_allclose(decision_values(read(model)), model.decision_function(X), atol=1e-10)


def test_max_iter_is_noted():
    with pytest.warns(ConvergenceWarning):
        model = SVC(max_iter=2).fit(X, y)
    assert read(model).notes == ("The solver stopped at max_iter.",)


@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
def test_the_callers_objects_are_left_alone(table):
    data, weights = table(X), WEIGHTS.copy()
    model = SVC(kernel="linear", class_weight={1: 2}).fit(data, y, sample_weight=weights)
    before = pickle.dumps((model, data, y, weights))
    read(model, data, sample_weight=weights)
    assert pickle.dumps((model, data, y, weights)) == before
    assert weights.flags.writeable
    assert model.intercept_.flags.writeable


@pytest.mark.parametrize(("kernel", "X"), [("precomputed", rbf_kernel(X)), (rbf_kernel, X)])
def test_zero_weights_make_a_kernel_matrix_model_predict_from_the_wrong_columns(kernel, X):
    model = SVC(kernel=kernel).fit(X, y, sample_weight=WEIGHTS)
    result = audit(model, X, y, sample_weight=WEIGHTS)
    assert [f.claim for f in result.findings if f.status == "fail"] == ["predictions"]
    assert (result.verdict, "wrong columns" in result.notes[0]) == ("fail", True)


def test_zero_weights_must_be_passed():
    assert audit(SVC().fit(X, y, sample_weight=WEIGHTS), X, y).verdict == "fail"


def test_rows_in_another_order_are_found():
    assert audit(SVC().fit(X, y), X[::-1], y[::-1]).verdict == "pass"


@pytest.mark.parametrize("name", ["dual_coef_", "_dual_coef_", "intercept_", "_intercept_"])
def test_public_and_private_coefficients_must_agree(name):
    model = SVC().fit(X, y)
    setattr(model, name, 1.5 * getattr(model, name) + 0.1 * ("intercept" in name))
    result = audit(model, X, y)
    assert result.verdict == "fail"
    assert {f.claim: f.status for f in result.findings}["predictions"] == "fail"


def test_a_negative_count_of_vectors_is_refused():
    labels = np.arange(len(y)) % 3
    model = SVC().fit(X, labels)
    model._n_support[:2] = -1, model._n_support[:2].sum() + 1
    with pytest.raises(InputError, match="altered after fitting"):
        audit(model, X, labels)


def test_edited_support_is_refused():
    model = SVC().fit(X, y)
    model.support_vectors_[0, 0] += 1
    assert outcome(audit(model, X, y)) == ("inconclusive", "wrong_data")
    model.support_ = model.support_[1:]
    with pytest.raises(InputError, match="altered after fitting"):
        read(model)


class Renamed(SVC):
    pass


class Shifted(SVC):
    def decision_function(self, X):
        return super().decision_function(X) + 1


class Contrary(SVC):
    def predict(self, X):
        return -super().predict(X)


@pytest.mark.parametrize(
    ("subclass", "words"),
    [(Renamed, "is the solution"), (Shifted, "another function"), (Contrary, "contradicts")],
)
def test_a_subclass_is_held_to_its_own_predictions(subclass, words):
    X, y = blobs(600)
    result = audit(subclass().fit(X, y), X, y)
    assert (result.verdict == "pass", words in result.summary) == (subclass is Renamed, True)
