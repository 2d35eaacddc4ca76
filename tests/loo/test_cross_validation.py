import numpy as np
import pytest
from sklearn.svm import SVC

from svmcheck import Problem, leave_one_out
from svmcheck.arithmetic.form import Form
from svmcheck.loo.choice import choose_C, stratified_folds
from tests.loo.test_count import RBF, blobs, on_a_line


def cross_validation(problem):
    return choose_C(problem, [problem.C]).best.cross_validation


def test_folds_partition_the_rows_and_share_out_each_class():
    X, y = blobs(23)
    folds = stratified_folds(Form(Problem(X, y)))
    assert sorted(np.concatenate(folds)) == list(range(23))
    for sign in (-1, 1):
        assert np.ptp([np.sum(y[fold] == sign) for fold in folds]) <= 1


def test_agrees_with_libsvm_on_the_same_folds():
    X, y = blobs(80)
    problem, errors = Problem(X, y, 3, RBF), 0
    for fold in stratified_folds(Form(problem)):
        model = SVC(C=3, gamma=RBF.gamma, tol=1e-8).fit(np.delete(X, fold, 0), np.delete(y, fold))
        errors += np.sum(model.predict(X[fold]) != y[fold])
    assert cross_validation(problem) == (errors, 0)


@pytest.mark.parametrize("labels", ["-+", "--+", "-+-+", "--+-+"])
def test_up_to_five_rows_it_is_leave_one_out(labels):
    problem = on_a_line(range(len(labels)), labels)
    assert cross_validation(problem).errors == leave_one_out(problem).errors


def test_a_lost_class_costs_only_its_own_row():
    assert cross_validation(on_a_line([*range(9), 99], "-" * 9 + "+", C=10)) == (1, 0)
