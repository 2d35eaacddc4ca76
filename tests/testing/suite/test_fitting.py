import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import svmcheck
from svmcheck import InputError, Kernel, Problem
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process.solver import Solver
from tests.zoo.running import run_suite

PROBLEM = Problem([[0], [1], [2], [4]], [-1, 1, -1, 1], C=0.5, kernel=Kernel("rbf", gamma=0.25))


def test_an_estimator_is_copied_and_told_the_problem():
    unfitted = SVC(tol=1e-5)
    fitted = Solver(unfitted)(PROBLEM)
    assert (fitted.C, fitted.gamma, fitted.tol) == (0.5, 0.25, 1e-5)
    assert unfitted.C == 1
    assert not hasattr(unfitted, "support_")
    assert Solver(make_pipeline(SVC()))(PROBLEM)[0].C == 0.5
    assert Solver(SGDClassifier(tol=None))(Problem(PROBLEM.X, PROBLEM.y, C=0.5)).alpha == 1 / 2


def test_an_estimator_declares_its_own_problem():
    def own(estimator):
        setup = plan_of(**Solver(estimator).declared).setup("", "", "")
        return setup.kernels, setup.loss, setup.intercept

    assert own(SVC()) == (("rbf",), "hinge", "free")
    assert own(LinearSVC()) == (("linear",), "squared_hinge", "penalized")
    assert own(LinearSVC(loss="hinge", fit_intercept=False)) == (("linear",), "hinge", "none")


@pytest.mark.usefixtures("in_process")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_linear_svc_passes_as_what_it_is_and_not_as_the_textbook_problem():
    model, item = LinearSVC(tol=1e-8, max_iter=10**5), "optimality-overlapping-*"
    assert run_suite(model, item).verdict == "pass"
    assert run_suite(model, item, loss="hinge").defects[0].failure.cause == "squared_hinge"


class HandWritten:
    """No base class and no get_params."""

    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        self.decision_function = svmcheck.solve(Problem(X, y, self.C)).decision_function


@pytest.mark.usefixtures("in_process")
def test_a_plain_class_will_do():
    assert run_suite(HandWritten(), "optimality-small_C-*").verdict == "pass"


def test_check_takes_what_a_suites_fit_returns():
    assert svmcheck.check(PROBLEM, svmcheck.suite(SVC()).fit(PROBLEM)).verdict == "pass"
    assert svmcheck.check(PROBLEM, SVC(C=5).fit(PROBLEM.X, PROBLEM.y)).verdict == "fail"


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        pytest.param(SVC, r"unfitted SVC\(\), not the class", id="class"),
        pytest.param(GaussianNB(), "no parameter C", id="other"),
        pytest.param(lambda X, y: None, r"takes \(X, y\)", id="signature"),
        pytest.param("smo.py", "must be a function", id="text"),
    ],
)
def test_what_is_no_solver_is_refused(solver, message):
    with pytest.raises(InputError, match=message):
        svmcheck.suite(solver)
