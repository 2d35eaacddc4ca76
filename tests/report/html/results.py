"""One result of each kind that a report has to show. Each is made once."""

import math
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.svm import SVC

from svmcheck import Kernel, Problem, Solution, audit, check, solve
from tests.auditing import loose
from tests.examples import blobs, overlapping, separable

MARKUP = '</svg><script>$x^$ & "<b>'
RBF = Kernel("rbf", gamma=0.5)


def solved(problem):
    return check(problem, solve(problem))


def shifted(problem):
    best = solve(problem)
    return check(problem, Solution(alpha=best.alpha, b=best.b + 0.7))


def only_on_the_rows(A, B):
    """A kernel that takes row numbers, and so is undefined on a grid."""
    X = blobs()[0]
    rows = [[{float(i): x for i, x in enumerate(X)}[row] for row in M[:, 0]] for M in (A, B)]
    return RBF(*rows)


def fitted(X, y, **settings):
    return audit(SVC(**settings).fit(X, y), X, y)


def multiclass(classes, wrong=False):
    y = np.arange(12 * len(classes)) % len(classes)
    X = np.random.default_rng(0).normal(size=(len(y), 2)) + 2.0 * y[:, None]
    model = SVC(kernel="linear").fit(X, np.array(classes)[y])
    if wrong:
        model._intercept_[-1] += 0.5
        model.intercept_ = model._intercept_
    return audit(model, X, np.array(classes)[y])


def weighed(labelled):
    names = np.array([MARKUP, "b" * 60, "c"])
    y, new_y = (names[np.searchsorted([-1, 3, 7], each)] for each in loose.targets("three"))
    model = loose.fit(SVC(max_iter=5), loose.X, y)
    return audit(model, loose.X, y, X_test=loose.NEW, y_test=new_y if labelled else None)


def with_markup():
    X, y = blobs()
    result = shifted(Problem(X, np.where(y > 0, MARKUP, "x" * 200)))
    return replace(result, source=MARKUP, notes=(MARKUP,), feature_names=(MARKUP, "$a$"))


X, y = blobs()


def without_classes(kind, alpha=True, **settings):
    X, y = blobs()
    problem = Problem(X + 3, X[:, 0] + y, kind=kind, **settings)
    best = solve(problem)
    return check(problem, Solution(best.alpha if alpha else None, best.w, best.b + 0.4))


MAKERS = {
    "regression": lambda: without_classes("regression", epsilon=0.2, kernel=RBF),
    "regression_by_w": lambda: without_classes("regression", False, epsilon=0),
    "one_class": lambda: without_classes("one_class", nu=0.2, kernel=RBF),
    "pass": lambda: solved(overlapping(kernel=RBF)),
    "fail": lambda: shifted(overlapping()),
    "nan": lambda: check(overlapping(), Solution(w=[math.nan, 0], b=0)),
    "hard": lambda: solved(separable(kernel=Kernel("poly", degree=2, coef0=1))),
    "infeasible": lambda: check(overlapping(C=math.inf), Solution(w=[0, 0], b=0)),
    "squared": lambda: shifted(
        overlapping(
            loss="squared_hinge",
            intercept="penalized",
            intercept_scaling=2,
            sample_weight=np.arange(40) % 4,
        )
    ),
    "w_alone": lambda: check(Problem(*blobs(d=5), intercept="none"), Solution(w=np.ones(5), b=0)),
    "precomputed": lambda: solved(Problem(RBF(X, X), y, kernel="precomputed")),
    "callable": lambda: shifted(Problem(np.arange(40)[:, None], y, kernel=only_on_the_rows)),
    "indefinite": lambda: fitted(X, y, kernel="sigmoid", coef0=1),
    "sparse": lambda: shifted(Problem(sparse.csr_array(np.insert(X, 0, 0, axis=1)), y)),
    "one_feature": lambda: shifted(Problem(*blobs(d=1), kernel=Kernel("conjunctions"))),
    "huge": lambda: check(Problem(X * 1e150, y), Solution(np.full(40, 1e200), b=1e308)),
    "tiny": lambda: check(Problem(X * 1e-200, y, C=1e-300), Solution(np.full(40, 1e-300), b=0)),
    "scores": lambda: check(
        overlapping(kernel=RBF),
        Solution(decision_function=solve(overlapping(kernel=RBF)).decision_function(X)),
    ),
    "labels": lambda: check(overlapping(), Solution(predict=-y)),
    "impact": lambda: weighed(True),
    "unlabelled_impact": lambda: weighed(False),
    "markup": with_markup,
    "multiclass": lambda: multiclass(["a", "b" * 60, "c", "d", MARKUP], wrong=True),
}


@cache
def result_named(name):
    return MAKERS[name]()


def html_of(result):
    with tempfile.TemporaryDirectory() as folder:
        result.to_html(Path(folder, "report.html"))
        return Path(folder, "report.html").read_text("utf-8")


@cache
def page_named(name):
    return html_of(result_named(name))
