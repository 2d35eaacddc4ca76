"""Problems large enough for the batches, against refits made from scratch."""

import math
import pickle

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.svm import SVC

from svmcheck import InputError, Kernel, Problem, leave_one_out, solve
from svmcheck.arithmetic.form import Form
from svmcheck.loo.batches import proposals, settle
from svmcheck.loo.choice import choose_C, stratified_folds
from svmcheck.loo.fit import FullFit
from svmcheck.loo.tuning import BATCH_FOLDS, KERNEL_ROWS, PLAIN_ROWS
from svmcheck.model.problem import changed
from tests.loo.test_count import RBF, blobs

N = PLAIN_ROWS + 14
X, Y = blobs(N)


def fit_of(problem):
    best = solve(problem)
    return FullFit(Form(problem), best.alpha, best.objective_bounds.high)


def libsvm_margins(rows, C, held_out):
    kept = np.setdiff1d(np.arange(N), held_out)
    model = SVC(C=C, gamma=RBF.gamma, tol=1e-7).fit(rows[kept], Y[kept])
    return Y[held_out] * model.decision_function(rows[held_out])


@pytest.mark.parametrize(("rows", "C"), [(X, 10), (np.round(X), 1)], ids=["distinct", "repeated"])
def test_counts_agree_with_libsvm(rows, C):
    problem = Problem(rows, Y, C, RBF)
    best = choose_C(problem, [C]).best
    wrong = tuple(i for i in range(N) if libsvm_margins(rows, C, [i])[0] <= 0)
    assert (best.loo.error_rows, best.loo.undecided_rows) == (wrong, ())
    folds = stratified_folds(Form(problem))
    errors = sum(np.sum(libsvm_margins(rows, C, fold) <= 0) for fold in folds)
    assert best.cross_validation == (errors, 0)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"C": 1e-3},
        {"loss": "squared_hinge", "intercept": "penalized"},
        {"kernel": RBF, "intercept": "none", "sample_weight": np.resize([1, 0, 2, 0.1], N)},
        {"kernel": RBF, "loss": "squared_hinge"},
        {"kernel": Kernel("rbf", gamma=8), "C": math.inf},
        {"kernel": Kernel("poly", degree=2, coef0=1), "intercept": "penalized"},
    ],
    ids=["linear", "tiny C", "linear squared", "weighted", "squared", "hard", "poly"],
)
def test_paths_end_at_the_refits(options):
    problem = Problem(X, Y, **options)
    fit, loo = fit_of(problem), leave_one_out(problem)
    nearest = np.argsort(np.abs(Y * solve(problem).decision_function(X)))
    rows = np.append(nearest[fit.alpha[nearest] > 0][:2], np.argmax(fit.alpha))
    K = problem.kernel(X, X)
    for row, alpha in zip(rows, proposals(fit, rows), strict=True):
        weight = problem.sample_weight * (np.arange(N) != row)
        refit = solve(changed(problem, sample_weight=weight))
        assert K @ (alpha * Y) == pytest.approx(K @ (refit.alpha * Y), abs=1e-5)
        assert (row in loo.error_rows) == (Y[row] * refit.decision_function(X)[row] <= 0)
    assert not loo.undecided_rows


@pytest.mark.parametrize("intercept", ["free", "none"])
def test_smo_mends_the_paths_from_a_poor_fit(intercept):
    fit, rows = fit_of(Problem(X, Y, 1, RBF, intercept=intercept)), np.arange(12)
    signs = settle(FullFit(fit.form, fit.alpha / 2, fit.high), rows)
    assert np.array_equal(signs, settle(fit, rows))
    assert {*signs} == {-1, 1}


def test_what_the_batches_leave_open_is_settled_in_rationals():
    x = np.append([-1, 1e-30, 1], np.arange(3, N) * np.resize([-1, 1], N - 3))
    loo = leave_one_out(Problem(x[:, None], np.sign(x), C=math.inf))
    assert (1 in loo.error_rows, loo.exact_refits, loo.undecided_rows) == (False, 1, ())


def test_a_worker_is_sent_no_matrix():
    fit, rows = fit_of(Problem(X, Y, 1, RBF)), np.arange(12)
    signs, sent = settle(fit, rows), pickle.dumps(fit)
    assert len(sent) < 3 * X.nbytes
    assert np.array_equal(settle(pickle.loads(sent), rows), signs)


def test_workers_give_the_same_record():
    problem = Problem(X, Y, 1, RBF, loss="squared_hinge")
    alone = leave_one_out(problem, n_jobs=1)
    with parallel_config("loky"):
        assert leave_one_out(problem, n_jobs=2) == alone
    assert leave_one_out(problem, n_jobs=2) == alone
    assert alone.refits > BATCH_FOLDS
    with pytest.raises(InputError, match="n_jobs"):
        leave_one_out(problem, n_jobs=0)


def test_only_a_tall_linear_problem_may_have_more_rows_than_a_matrix():
    rows, y = blobs(KERNEL_ROWS + 1)
    with pytest.raises(InputError, match="too large for leave-one-out"):
        leave_one_out(Problem(rows, y, kernel=RBF))
    loo = leave_one_out(Problem(rows + 5 * y[:, None], y))
    assert (loo.n, loo.errors) == (KERNEL_ROWS + 1, 0)
