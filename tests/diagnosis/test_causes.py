"""Each cause is found where it applies, and is not given to a near miss."""

import math

import numpy as np
import pytest
from scipy import sparse
from sklearn import preprocessing
from sklearn.datasets import load_wine
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

from svmcheck import Kernel, Problem, Solution, audit, check
from svmcheck.model.problem import changed
from tests.diagnosis.cases import LINEAR, PARTS, POLY, RBF, WEIGHTS, cause_among, failure, nudged
from tests.diagnosis.faults import NOTHING_NAMED, Model, libsvm, optimum, times

X, y = np.array(LINEAR.X), LINEAR.y
BEST = optimum(LINEAR)
WEIGHTED = changed(LINEAR, sample_weight=WEIGHTS)
PENALISED, ORIGIN = (changed(LINEAR, intercept=kind) for kind in ("penalized", "none"))
SEPARABLE = changed(LINEAR, X=X + 2 * np.outer(y, [1, 1, 0, -1]), C=0.002)

FOUND = {
    "b": (LINEAR, lambda: BEST._replace(b=0.5), "wrong_intercept", f"be {BEST.b:.3g}, not 0.5"),
    "-b": (LINEAR, lambda: BEST._replace(b=-BEST.b), "wrong_intercept", "sign is reversed"),
    "-f": (LINEAR, lambda: times(BEST, -1), "sign_flipped", "False were the positive class"),
    "7f": (LINEAR, lambda: times(BEST, 7), "rescaled", "and b are 7 times"),
    "w/3": (LINEAR, lambda: times(BEST, 1 / 3)._replace(b=BEST.b), "rescaled", "b is right"),
    "C/n": (LINEAR, lambda: libsvm(LINEAR, C=0.3 / 50), "wrong_C", "0.006, which is your C div"),
    "any C": (LINEAR, lambda: optimum(LINEAR, C=0.0213), "wrong_C", "C = 0.0213, not 0.3"),
    "hard": (SEPARABLE, lambda: optimum(SEPARABLE, C=math.inf), "wrong_C", "hard-margin"),
    "soft": (changed(LINEAR, C=math.inf), lambda: optimum(LINEAR, C=1), "wrong_C", "C = 1, which"),
    "penalised": (LINEAR, lambda: optimum(PENALISED), "intercept_penalized", "½b²"),
    "scaling": (
        LINEAR,
        lambda: optimum(PENALISED, intercept_scaling=0.6),
        "intercept_penalized",
        "½(b/0.6)²",
    ),
    "not penalised": (PENALISED, lambda: BEST, "intercept_penalized", "with a free intercept"),
    "no intercept": (LINEAR, lambda: optimum(ORIGIN), "intercept_missing", "without an"),
    "an intercept": (ORIGIN, lambda: BEST, "intercept_missing", "stated problem has none"),
    "squared": (LINEAR, lambda: optimum(LINEAR, loss="squared_hinge"), "squared_hinge", "squared"),
    "LinearSVC": (
        LINEAR,
        lambda: optimum(PENALISED, loss="squared_hinge"),
        "squared_hinge",
        "with a penalised intercept",
    ),
    "plain": (changed(LINEAR, loss="squared_hinge"), lambda: BEST, "squared_hinge", "r the plain"),
    "weights": (WEIGHTED, lambda: BEST, "weights_ignored", "every weight equal to 1"),
    "standardised": (
        LINEAR,
        lambda: libsvm(LINEAR, X=preprocessing.scale(X)),
        "wrong_data",
        "standardised",
    ),
    "unit rows": (
        LINEAR,
        lambda: libsvm(LINEAR, X=preprocessing.normalize(X)),
        "wrong_data",
        "unit length",
    ),
}
each_fault = pytest.mark.parametrize(
    ("problem", "make", "cause", "words"), FOUND.values(), ids=FOUND
)


@each_fault
@pytest.mark.parametrize("parts", PARTS)
def test_the_cause_is_found(problem, make, cause, words, parts):
    result = failure(problem, make(), parts)
    assert (result.cause, words in result.diagnosis) == (cause, True), result.diagnosis


@each_fault
@pytest.mark.parametrize("parts", PARTS[:2])
def test_a_near_miss_is_not_given_it(problem, make, cause, words, parts):
    assert cause_among([cause], problem, nudged(make()).shown(parts)) is None


@pytest.mark.parametrize("name", ["b", "-f", "7f", "C/n", "penalised", "squared", "weights"])
def test_sparse_data_gets_the_same_cause(name):
    problem, make, cause, _ = FOUND[name]
    wide = changed(problem, X=sparse.hstack([sparse.csr_array(X), sparse.csr_array((50, 20))]))
    model = make()
    for parts in PARTS[:2]:
        assert failure(wide, model._replace(w=np.pad(model.w, (0, 20))), parts).cause == cause


def test_an_interval_of_intercepts_is_given_whole():
    problem = Problem([[0.0], [1.0]], [-1, 1], C=0.5)
    result = failure(problem, Solution([0.5, 0.5], b=2))
    assert "The multipliers are optimal; b should be between -1 and 0.5, not 2" in result.diagnosis


def test_a_constant_optimum_can_have_the_wrong_b():
    problem = Problem([[-1.0], [0.0], [1.0]], [1, -1, 1])
    assert failure(problem, Solution(w=[0.0], b=0.3)).cause == "wrong_intercept"


@pytest.mark.parametrize("sign", [1, -1])
def test_signed_coefficients_passed_as_alpha(sign):
    best = optimum(RBF)
    result = failure(RBF, Solution(sign * best.alpha * y, b=sign * best.b))
    assert (result.cause, "dual_coef" in result.remedy) == ("sign_flipped", True)


def test_swapped_labels_leave_alpha_alone():
    result = failure(LINEAR, Solution(BEST.alpha, -BEST.w, -BEST.b))
    assert (result.cause, "with w and b negated" in result.diagnosis) == ("sign_flipped", True)


def test_one_part_may_be_scaled_alone():
    assert "α is 3.333 times (a factor of 1/C)" in (
        failure(LINEAR, Solution(BEST.alpha / 0.3, BEST.w, BEST.b)).diagnosis
    )
    assert "w is 2 times" in failure(LINEAR, Solution(BEST.alpha, 2 * BEST.w, BEST.b)).diagnosis


@pytest.mark.parametrize(
    ("problem", "kernel", "words"),
    [
        (RBF, Kernel("rbf", gamma=0.25), "1/d"),
        (
            changed(RBF, kernel=Kernel("rbf", gamma=0.1)),
            Kernel("rbf", gamma=1 / (4 * X.var())),
            "'scale'",
        ),
        (RBF, Kernel("rbf", gamma=0.035), "half your gamma"),
        (RBF, Kernel("rbf", gamma=0.0123), "gamma = 0.0123, not 0.07"),
        (RBF, lambda A, B: np.exp(-0.07 * np.linalg.norm(A[:, None] - B, axis=2)), "not squared"),
        (RBF, Kernel("linear"), "the linear kernel"),
        (POLY, Kernel("poly", gamma=0.05, degree=3, coef0=1), "degree = 3, not 2"),
        (POLY, Kernel("poly", gamma=0.05, degree=2, coef0=0), "coef0 = 0, not 1"),
        (POLY, Kernel("poly", gamma=0.05, degree=2, coef0=2.7), "coef0 = 2.7, not 1"),
        (POLY, Kernel("poly", gamma=0.17, degree=2, coef0=1), "gamma = 0.17, not 0.05"),
    ],
)
def test_another_kernel(problem, kernel, words):
    model = optimum(problem, kernel=kernel)
    result = failure(problem, model)
    assert (result.cause, words in result.diagnosis) == ("wrong_kernel_parameter", True)
    assert failure(problem, nudged(model)).cause in NOTHING_NAMED


def test_gamma_is_not_fitted_to_two_free_vectors():
    """Some gamma suits any α on two points."""
    problem = Problem([[0.0], [1.0]], [-1, 1], C=10, kernel=Kernel("rbf", gamma=0.3))
    assert failure(problem, Solution([2.9, 2.9], b=0)).cause == "not_converged"


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_weights_converted_back_from_scaled_features(storage):
    padded = np.pad(X, [(0, 0), (0, 8)])
    model = optimum(LINEAR, X=X / np.abs(X).max(axis=0))
    w = np.pad(model.w / np.abs(X).max(axis=0), (0, 8))
    result = failure(changed(LINEAR, X=storage(padded)), Solution(w=w, b=model.b))
    assert (result.cause, "converted back" in result.diagnosis) == ("wrong_data", True)


def test_multipliers_numbered_without_the_rows_of_weight_zero():
    problem = changed(RBF, sample_weight=np.arange(50) % 7 > 0)
    kept = optimum(problem)
    alpha = np.pad(kept.alpha[problem.sample_weight > 0], (0, 8))
    assert "after dropping 8 rows" in failure(problem, Solution(alpha, b=kept.b)).diagnosis
    assert failure(problem, Solution(np.roll(alpha, 1), b=kept.b)).cause == "box_violated"


def test_broken_constraints_are_measured():
    row = int(np.argmax(BEST.alpha))
    one = np.arange(50) == row
    above = failure(LINEAR, Solution(BEST.alpha + 0.5 * one, b=BEST.b))
    assert (above.cause, f"row {row} has α = 0.8" in above.diagnosis) == ("box_violated", True)
    assert failure(LINEAR, Solution(BEST.alpha * ~one, b=BEST.b)).cause == "equality_violated"


def test_constraints_broken_by_rounding_are_not_the_cause():
    stalled = libsvm(LINEAR, max_iter=12)
    alpha = stalled.alpha.astype(np.float32).astype(float)
    assert alpha.max() > 0.3
    assert failure(LINEAR, Solution(alpha, b=stalled.b)).cause == "not_converged"


@pytest.fixture(scope="module")
def wine():
    features, cultivar = load_wine(return_X_y=True)
    model = SVC(kernel="linear", C=100).fit(features, cultivar == 1)
    return model, features, cultivar == 1


def test_the_wine_model_is_optimal_in_float32(wine):
    model, features, labels = wine
    result = audit(model, features, labels)
    assert (result.cause, result.remedy[:11]) == ("low_precision", "Standardise")
    alone = Solution(w=model.coef_[0], b=model.intercept_[0])
    assert failure(Problem(features, labels, 100), alone).cause == "low_precision"


@pytest.mark.filterwarnings("ignore:Solver terminated early")
def test_stopping_early_is_blamed_on_float32_only_where_running_on_would_not_help(wine):
    _, features, labels = wine
    for C, cause in ((100, "low_precision"), (0.001, "not_converged")):
        stalled, ended = (SVC(kernel="linear", C=C, max_iter=k, tol=1e-6) for k in (100, -1))
        assert audit(stalled.fit(features, labels), features, labels).cause == cause
        assert bool(audit(ended.fit(features, labels), features, labels)) == (C < 1)


@pytest.mark.parametrize(("parts", "offset"), [("alpha", 4e6), ("both", 4e6), ("w", 3e7)])
def test_features_rounded_to_float32(parts, offset):
    """w alone forgives more. At its offset, float64 no longer holds an α that would pass."""
    far = X + np.array([offset, 0, 0, 0])
    result = failure(changed(LINEAR, X=far), optimum(LINEAR, X=far.astype(np.float32)), parts)
    assert (result.cause, "features rounded" in result.diagnosis) == ("low_precision", True)


def test_an_indefinite_kernel_is_the_cause_only_at_a_kkt_point():
    problem = changed(LINEAR, X=preprocessing.scale(X), kernel=Kernel("sigmoid", gamma=1.0))
    model = libsvm(problem)
    assert check(problem, model.shown("alpha")).cause == "indefinite_kernel"
    result = failure(problem, model._replace(b=model.b + 1))
    assert (result.cause, "only that it meets" in result.diagnosis) == ("wrong_intercept", True)


@pytest.mark.parametrize("parts", PARTS)
def test_a_solver_stopped_early(parts):
    result = failure(LINEAR, libsvm(LINEAR, max_iter=15), parts)
    assert (result.cause, "probably" in result.diagnosis) == ("not_converged", True)


def test_a_model_that_made_no_progress_is_unexplained():
    noise = Model(np.where(y > 0, 0.3, 0.2), np.array([-1.0, 2, 3, 1]), 0.0)
    for parts in PARTS:
        result = failure(LINEAR, noise, parts)
        assert (result.cause, result.diagnosis) == ("unexplained", None)


def test_least_squares_is_not_taken_for_a_small_C():
    ridge = Ridge(alpha=1 / (2 * 0.3)).fit(X, y)
    problem = changed(LINEAR, loss="squared_hinge")
    result = failure(problem, Solution(w=ridge.coef_, b=ridge.intercept_))
    assert (result.cause, "least-squares" in result.diagnosis) == ("unexplained", True)


def test_a_flat_fit_that_meets_the_kkt_conditions_is_blamed_on_no_other_problem():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 3)), rng.random(150) < 0.2
    result = audit(SVC(C=0.01).fit(X, y), X, y)
    assert (result.verdict, result.cause) == ("fail", "not_converged")
    assert audit(SVC(C=0.01, tol=1e-7).fit(X, y), X, y)
