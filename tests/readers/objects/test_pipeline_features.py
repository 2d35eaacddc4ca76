"""Pipelines whose steps give other features in training than afterwards."""

import pickle

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, scale
from sklearn.svm import SVC, LinearSVC

from svmcheck import audit
from tests.readers.helpers import blobs, outcome

X, y = blobs(120, d=80)


def rough_pca(seed):
    return PCA(20, svd_solver="randomized", iterated_power=0, random_state=seed)


class RoughPCA(PCA):
    """Its own fit_transform, of which nothing is known."""

    def fit_transform(self, X, y=None):
        return super().fit_transform(X, y)


def unknown(seed):
    return RoughPCA(**rough_pca(seed).get_params())


class Jitter(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.generator_ = np.random.default_rng(0)
        return self

    def transform(self, X):
        return X + self.generator_.normal(size=X.shape)


class HalvedInTraining(BaseEstimator):
    def fit(self, X, y=None):
        return self

    def fit_transform(self, X, y=None):
        return X / 2

    def transform(self, X):
        return X


class Unclonable(HalvedInTraining):
    def __sklearn_clone__(self):
        raise RuntimeError("one of a kind")


@pytest.mark.parametrize("step", [rough_pca(0), unknown(0), HalvedInTraining()], ids=str)
@pytest.mark.parametrize("last", [SVC(), LinearSVC(tol=1e-8)], ids=str)
def test_a_seeded_step_is_replayed(step, last):
    model = make_pipeline(StandardScaler(), step, last).fit(X, y)
    assert audit(model[-1], model[1].transform(model[0].transform(X)), y).verdict != "pass"
    before = pickle.dumps(model)
    result = audit(model, X, y)
    assert (result.verdict, "reproduced those of training" in result.notes[0]) == ("pass", True)
    assert pickle.dumps(model) == before


def test_a_solver_that_stopped_early_still_fails_after_a_replay():
    model = make_pipeline(rough_pca(0), SVC(C=10, tol=1)).fit(X, y)
    assert outcome(audit(model, X, y)) == ("fail", "not_converged")


def test_an_unseeded_step_that_trains_on_its_later_features_is_no_excuse():
    class Shuffled(HalvedInTraining):
        def fit_transform(self, X, y=None):
            self.order_ = np.random.default_rng().permutation(X.shape[1])
            return self.transform(X)

        def transform(self, X):
            return X[:, self.order_]

    assert audit(make_pipeline(Shuffled(), SVC(C=10, tol=1)).fit(X, y), X, y).verdict == "fail"


@pytest.mark.parametrize(
    ("step", "words"),
    [(Jitter(), "at each call"), (unknown(np.random.RandomState(0)), "svmcheck.watch()")],
    ids=["jitter", "unseeded"],
)
@pytest.mark.parametrize("searched", [False, True])
def test_features_that_cannot_be_made_again_fail_no_model(step, words, searched):
    model = make_pipeline(step, LinearSVC(tol=1e-8))
    if searched:
        model = GridSearchCV(model, {"linearsvc__C": [2]}, cv=2)
    before = pickle.dumps(model.fit(X, y))
    result = audit(model, X, y)
    assert (result.verdict, result.cause != "not_converged") == ("inconclusive", True)
    assert any(words in note for note in result.notes)
    assert pickle.dumps(model) == before


def test_a_replay_leaves_the_global_generator_alone():
    model = make_pipeline(unknown(None), SVC()).fit(X, y)
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    result = audit(model, X, y)
    assert outcome(result) == ("inconclusive", "wrong_data")
    assert "RoughPCA" in result.remedy
    assert "svmcheck.watch()" in result.remedy
    assert "not the model's training data" not in result.summary
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


def test_a_step_that_cannot_be_fitted_again():
    result = audit(make_pipeline(Unclonable(), LinearSVC(tol=1e-8)).fit(X, y), X, y)
    assert (result.verdict, "one of a kind" in result.notes[0]) == ("inconclusive", True)


def test_a_step_that_depends_on_its_batch_is_compared_on_all_rows():
    X, y = blobs(600)
    assert audit(make_pipeline(FunctionTransformer(scale), SVC()).fit(X, y), X, y).verdict == "pass"
