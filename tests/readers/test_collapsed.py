"""A linear expansion is summed before it is asked about all rows, which keeps an impact linear."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, OneClassSVM

import svmcheck
from svmcheck.readers.objects.sklearn_writing import collapsed


def overlapping(classes, n=400):
    y = np.arange(n) % classes
    return np.random.default_rng(0).normal(size=(n, 5)) + np.eye(classes, 5)[y], y


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("model", "classes"),
    [(SVC(), 2), (SVC(break_ties=True), 4), (NuSVC(), 3), (SVR(), 3), (OneClassSVM(), 2)],
)
def test_the_sums_score_as_the_support_vectors_do(model, classes, storage):
    X, y = overlapping(classes, 60)
    model = clone(model).set_params(kernel="linear").fit(X := storage(X), y)
    method = "decision_function" if hasattr(model, "decision_function") else "predict"
    short = collapsed(model)
    assert getattr(short, method)(X) == pytest.approx(getattr(model, method)(X), abs=1e-10)
    assert short.support_vectors_.shape[0] <= classes * (classes - 1) < len(model.support_)


@pytest.mark.parametrize("classes", [2, 3])
def test_an_impact_takes_no_product_of_all_rows_with_all_support_vectors(classes, monkeypatch):
    (X, y), products = overlapping(classes), []
    model = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(X, y)
    other = make_pipeline(StandardScaler(), SVC(kernel="linear", C=0.01, tol=1e-9)).fit(X, y)

    def counted(svm, rows, predict=SVC.predict):
        products.extend([len(svm.support_)] * (len(rows) == len(X)))
        return predict(svm, rows)

    monkeypatch.setattr(SVC, "predict", counted)
    impact = svmcheck.audit(model, X, y, C=0.01).impact
    assert products == [classes * (classes - 1)] * 2
    assert impact.changed == np.sum(model.predict(X) != other.predict(X)) > 0
    assert impact.score == model.score(X, y)
