"""The slips of regression, one class and ν, each made to scikit-learn's answer."""

import numpy as np
import pytest
from sklearn import svm

from svmcheck import Kernel, Problem, Solution, audit, check
from svmcheck.model.problem import changed
from tests.diagnosis.cases import failure

N = 30
_random = np.random.default_rng(1)
X = _random.normal(size=(N, 3)) + np.array([3, 1, 2])
T = X @ [1, -2, 0.5] + 3 + 0.7 * _random.normal(size=N)
SVR = Problem(X, T, 0.3, kind="regression", epsilon=0.4)
NU_SVR = Problem(X, T, 0.3, kind="regression", nu=0.35)
ONE_CLASS = Problem(X, kind="one_class", nu=0.35)
NU_SVC = Problem(X, T > np.median(T), nu=0.45)


def fitted(problem, **others):
    """The signed coefficients of every row, and b."""
    problem = changed(problem, **others)
    settings = {"kernel": "linear", "tol": 1e-7}
    if problem.kind != "regression":
        model = (svm.NuSVC if problem.classes else svm.OneClassSVM)(nu=problem.nu, **settings)
    elif problem.nu:
        model = svm.NuSVR(nu=problem.nu, C=problem.C, **settings)
    else:
        model = svm.SVR(epsilon=problem.epsilon, C=problem.C, **settings)
    model.fit(X, problem.y)
    return np.bincount(model.support_, model.dual_coef_[0], N), model.intercept_[0]


def shown(c, b, parts):
    return Solution(dual_coef=c, b=b) if parts == "alpha" else Solution(w=c @ X, b=b)


def summing_to(total):
    return lambda c, b: (c * total / abs(c).sum(), b * total / abs(c).sum())


def undivided(c, b):
    return c, b / abs(c).max()


ANSWERS = {
    "ρ for b": (ONE_CLASS, lambda c, b: (c, -b), "wrong_intercept", "sign is reversed"),
    "Σα = 1": (ONE_CLASS, summing_to(1), "rescaled", "makes Σα = 1"),
    "Σα = ν": (ONE_CLASS, summing_to(0.35), "rescaled", "a factor of 1/n"),
    "−f": (ONE_CLASS, lambda c, b: (-c, -b), "sign_flipped", "and b negated"),
    "α ≤ 1": (NU_SVC, summing_to(0.45 * N), "rescaled", "with α ≤ 1)"),
    "α ≤ 1/n": (NU_SVC, summing_to(0.45), "rescaled", "with α ≤ 1/n"),
    "α ≤ 1/(νn)": (NU_SVC, summing_to(1), "rescaled", "with α ≤ 1/(ν·n)"),
    "hulls": (NU_SVC, summing_to(2), "rescaled", "with α ≤ 2/(ν·n)"),
    "b·ρ": (NU_SVC, undivided, "wrong_intercept", "not divided by ρ"),
    "−b": (NU_SVC, lambda c, b: (c, -b), "wrong_intercept", "sign is reversed"),
    "α* − α": (SVR, lambda c, b: (-c, b), "sign_flipped", "negated"),
    "b + ε": (SVR, lambda c, b: (c, b + 0.4), "wrong_intercept", "off by ε"),
    "b − 2ε": (SVR, lambda c, b: (c, b - 0.8), "wrong_intercept", "off by 2ε"),
    "α/C": (SVR, lambda c, b: (c / 0.3, b), "rescaled", "a factor of 1/C"),
}
PARAMETERS = {
    "no ε": (SVR, {"epsilon": 0}, "left out"),
    "2ε": (SVR, {"epsilon": 0.8}, "twice your ε"),
    "any ε": (SVR, {"epsilon": 1.3}, "ε = 1.3, not 0.4"),
    "C/n": (NU_SVR, {"C": 0.01}, "your C divided by n"),
    "2ν": (NU_SVR, {"nu": 0.7}, "ν = 0.7, not 0.35"),
    "C·ν": (NU_SVR, {"nu": 0.35 / N}, "ν = 0.0117, not 0.35"),
    "1 − ν": (ONE_CLASS, {"nu": 0.65}, "share of inliers"),
    "any ν": (NU_SVC, {"nu": 0.7}, "ν = 0.7, not 0.45"),
}


@pytest.mark.parametrize("parts", ["alpha", "w"])
@pytest.mark.parametrize("name", ANSWERS)
def test_a_right_answer_in_another_convention(name, parts):
    problem, slip, cause, words = ANSWERS[name]
    result = failure(problem, shown(*slip(*fitted(problem)), parts))
    assert result.cause == cause
    assert words in result.diagnosis


@pytest.mark.parametrize("parts", ["alpha", "w"])
@pytest.mark.parametrize("name", PARAMETERS)
def test_the_optimum_for_another_parameter(name, parts):
    problem, others, words = PARAMETERS[name]
    result = failure(problem, shown(*fitted(problem, **others), parts))
    assert result.cause == "wrong_C"
    assert words in result.diagnosis


@pytest.mark.parametrize("problem", [SVR, NU_SVR], ids=["ε", "ν"])
@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (lambda above, below, b: ((below, above), b), "as if α* came first"),
        (lambda above, below, b: ((below, above), b + 5), "and with another b"),
        (lambda above, below, b: ((above, -below), b), "opposite signs"),
    ],
)
def test_the_signs_of_a_pair(problem, slip, words):
    c, b = fitted(problem)
    pair, b = slip(c.clip(0), (-c).clip(0), b)
    result = failure(problem, Solution(pair, b=b))
    assert result.cause == "sign_flipped"
    assert words in result.diagnosis


def test_pairs_that_fill_their_box_show_the_sign_of_epsilon():
    c, b = fitted(SVR)
    spare = SVR.C - abs(c)
    assert "Negate ε" in failure(SVR, Solution(np.c_[c, -c].clip(0) + spare[:, None], b=b)).remedy
    half_way = Solution(np.c_[c, -c].clip(0) + spare[:, None] / 2, b=b)
    assert failure(SVR, half_way).cause != "sign_flipped"


def test_a_nu_regression_has_another_tube_under_another_kernel():
    model = svm.NuSVR(nu=0.35, C=3, gamma=0.2).fit(X, T)
    stated = changed(NU_SVR, C=3, kernel=Kernel("rbf", gamma=0.1))
    assert "twice your gamma" in check(stated, model).diagnosis


def test_a_wider_box_with_the_stated_sum_is_no_other_C():
    """Σ(α + α*) is C·ν·n, so the bound alone is wrong."""
    c, b = fitted(NU_SVR, C=0.6, nu=0.175)
    assert failure(NU_SVR, Solution(c, b=b)).cause == "box_violated"


def test_a_constant_with_rounding_in_its_w_is_diagnosed_too():
    """The two copies cost the same for any b between their edges, and the last row wants ε."""
    problem = Problem([[2], [2], [3]], [1, 0, 0], 16, kind="regression", epsilon=0.1)
    result = failure(problem, Solution(w=[1e-18], b=0.05))
    assert "b should be 0.1, not 0.05" in result.diagnosis
    assert "half your ε" in result.diagnosis


def test_a_tube_that_is_shifted_and_not_widened():
    c, b = fitted(SVR, epsilon=0)
    assert "ε·Σ(α − α*)" in failure(SVR, Solution(c, b=b - 0.4)).diagnosis


@pytest.mark.parametrize("problem", [ONE_CLASS, NU_SVC, NU_SVR])
def test_a_factor_does_not_explain_multipliers_that_are_wrong_as_well(problem):
    c, b = fitted(problem)
    order = np.lexsort((X[:, 1], np.sign(c) * (problem is NU_SVC)))
    shuffled = c.copy()
    shuffled[order] = c[np.lexsort((X[:, 2], np.sign(c) * (problem is NU_SVC)))]
    assert failure(problem, Solution(dual_coef=shuffled / N, b=b / N)).cause != "rescaled"


@pytest.mark.parametrize("slope", [1, 0.9])
def test_pairs_may_sum_to_more_than_any_nu_allows(slope):
    """f = x fits these exactly, with α − α* = (−½, 0, ½)."""
    problem = Problem([[0], [1], [2]], [0, 1, 2], kind="regression", nu=0.5)
    both = (2 - slope / 2) / 3
    pair = np.array([[0, 0, slope / 2], [slope / 2, 0, 0]]) + both
    result = failure(problem, Solution(tuple(pair), b=0))
    assert result.cause == "equality_violated"
    assert "Σ(α + α*) is 4, where ν·ΣC is 1.5" in result.diagnosis


def test_b_is_printed_by_the_size_of_its_error():
    flat = Problem([[1, 1], [1, -1]], kind="one_class", nu=0.5)  # w* = (1, 0) and b* = −1
    assert "not -0.66667" in failure(flat, Solution([0.5, 0.5], b=-2 / 3)).diagnosis


def test_equal_weights_that_were_not_given_are_no_stray_factor():
    model = svm.OneClassSVM(nu=0.05, kernel="linear").fit(X, sample_weight=np.full(N, 3.0))
    assert audit(model, X).verdict == "inconclusive"


def test_a_b_that_only_just_fails_is_still_named():
    problem = Problem([[-1], [1], [3]], [-1, 1, 1], C=10)
    result = check(problem, Solution(alpha=[0.504, 0.504, 0], b=0.008))
    assert (result.verdict, result.cause) == ("fail", "wrong_intercept")


@pytest.mark.parametrize("tol", [1e-3, 1e-8])
def test_conventions_of_one_class_where_most_rows_are_on_the_boundary(tol):
    rows = np.random.default_rng(0).normal(size=(8, 3))
    problem = Problem(rows, kernel=Kernel("rbf", gamma=0.5), kind="one_class", nu=0.25)
    model = svm.OneClassSVM(nu=0.25, gamma=0.5, tol=tol).fit(rows)
    alpha, b = np.bincount(model.support_, model.dual_coef_[0], 8), model.intercept_
    assert np.count_nonzero((alpha > 0) & (alpha < 1)) > 6
    assert check(problem, Solution(alpha / 2, b=b / 2)).cause == "rescaled"
    assert check(problem, Solution(alpha, b=-b)).cause == "wrong_intercept"
    assert check(problem, Solution(np.full(8, 0.25), b=b)).cause != "wrong_intercept"


SLIPS_OF_F = [(-1, 0, "sign_flipped"), (2, 0, "rescaled"), (1, 0.5, "wrong_intercept")]


@pytest.mark.parametrize(("factor", "shift", "cause"), [*SLIPS_OF_F, (0, 0, "unexplained")])
@pytest.mark.parametrize(("n", "gamma"), [(2, 0.5), (8, 3), (20, 10)])
def test_scores_of_one_class_where_all_rows_are_on_the_boundary(n, gamma, factor, shift, cause):
    rows = np.random.default_rng(0).normal(size=(n, 3))
    f = svm.OneClassSVM(nu=0.1, gamma=gamma, tol=1e-9).fit(rows).decision_function
    assert f(rows) == pytest.approx(0, abs=1e-7)
    problem = Problem(rows, kernel=Kernel("rbf", gamma=gamma), kind="one_class", nu=0.1)
    result = failure(problem, Solution(decision_function=lambda Z: factor * f(Z) + shift))
    assert result.cause == cause


@pytest.mark.parametrize(("factor", "shift", "cause"), SLIPS_OF_F)
def test_w_of_one_class_where_all_rows_are_on_the_boundary(factor, shift, cause):
    flat = Problem([[1, 1], [1, -1]], kind="one_class", nu=0.5)  # w* = (1, 0) and b* = −1
    assert failure(flat, Solution(w=[factor, 0], b=shift - factor)).cause == cause


@pytest.mark.parametrize("w", [[-1, 0.5], [2, 1], [0.5, -1]])
def test_a_w_in_another_direction_is_neither_negated_nor_rescaled(w):
    flat = Problem([[1, 1], [1, -1]], kind="one_class", nu=0.5)
    assert failure(flat, Solution(w=w, b=-w[0])).cause == "unexplained"
