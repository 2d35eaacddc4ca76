"""Nothing rests on a kernel being PSD unless that is proven, or stated where it cannot be."""

import math

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR, NuSVR

from svmcheck import InputError, Problem, Solution, audit, check, leave_one_out, limits, solve
from svmcheck.arithmetic import cholesky, spectrum

EVERYTHING = (-math.inf, math.inf)
SAMPLE, LIMIT = 20, 60


def data(n, classes=2):
    y = np.arange(n) % classes
    return np.random.default_rng(n).normal(size=(n, 2)) + 3.0 * y[:, None], y


def psd_of(result):
    return next(finding for finding in result.findings if finding.claim == "psd")


def dented(K, y, sample):
    """One entry is far too large, between two rows that neither the sample nor the model uses."""
    used = np.union1d(SVC(kernel="precomputed").fit(K, y).support_, sample)
    unused = np.setdiff1d(np.arange(len(y)), used)
    i, j = (unused[y[unused] == label][-1] for label in (0, 1))
    K[i, j] = K[j, i] = 50
    return {i, j}


@pytest.fixture
def factored(monkeypatch):
    """Lowers the limits, and lists the sizes of the matrices that get factored."""
    monkeypatch.setattr("svmcheck.limits.SPECTRUM_ROWS", SAMPLE)
    monkeypatch.setattr("svmcheck.limits.PROOF_ROWS", LIMIT)
    monkeypatch.setattr("svmcheck.diagnosis.tolerances.SCREEN_ROWS", SAMPLE)  # never above it
    sizes, factor = [], cholesky._factor
    monkeypatch.setattr(cholesky, "_factor", lambda A, d: sizes.append(len(A)) or factor(A, d))
    spectrum._remembered.cache_clear()
    yield sizes
    spectrum._remembered.cache_clear()


@pytest.mark.usefixtures("factored")
class TestWithinTheLimit:
    X, y = data(LIMIT)

    @pytest.mark.parametrize("stated", [False, True])
    def test_a_dent_that_the_sample_misses_is_found(self, stated):
        K = rbf_kernel(self.X)
        rows = dented(K, self.y, spectrum.even_sample(np.arange(LIMIT)))
        result = audit(SVC(kernel="precomputed").fit(K, self.y), K, self.y, assume_psd=stated)
        assert (result.verdict, result.cause) == ("inconclusive", "indefinite_kernel")
        assert result.objective_bounds == EVERYTHING
        assert set(psd_of(result).worst_rows[:2]) == rows

    def test_a_callable_gives_each_value_once_and_in_parts(self):
        shapes = []

        def kernel(A, B):
            shapes.append((len(A), len(B)))
            return rbf_kernel(A, B)

        model = SVR(kernel=rbf_kernel, tol=1e-6).fit(self.X, self.X[:, 0])
        alpha = np.zeros(LIMIT)
        alpha[model.support_] = model.dual_coef_[0]
        problem = Problem(self.X, self.X[:, 0], kernel=kernel, kind="regression", epsilon=0.1)
        result = check(problem, Solution(alpha, b=model.intercept_[0]))
        assert (result.verdict, result.notes) == ("pass", ())
        assert "proven" in psd_of(result).sentence
        assert shapes == [(SAMPLE, SAMPLE)] * 9

    def test_a_failing_audit_and_its_repair_factor_once(self, factored):
        K = rbf_kernel(self.X, gamma=5)
        model = NuSVR(kernel="precomputed", C=3).fit(K, self.X[:, 0])
        assert audit(model, K, self.X[:, 0], C=1).verdict == "fail"
        model = SVC(kernel="precomputed", C=0.1).fit(K, self.y)
        model.C = 1
        result = audit(model, K, self.y)
        assert (result.cause, result.repair().optimum.objective > 0) == ("wrong_C", True)
        assert factored == [LIMIT]

    def test_each_pair_of_classes_counts_its_own_rows(self):
        X, y = data(90, classes=3)
        assert audit(SVC(kernel=rbf_kernel).fit(X, y), X, y).verdict == "pass"


@pytest.mark.usefixtures("factored")
@pytest.mark.parametrize("stored", [True, False], ids=["precomputed", "callable"])
class TestPastTheLimit:
    @pytest.fixture(autouse=True)
    def _fit(self, stored):
        X, self.y = data(LIMIT + 1)
        self.X, self.kernel = (rbf_kernel(X), "precomputed") if stored else (X, rbf_kernel)
        self.model = SVC(kernel=self.kernel).fit(self.X, self.y)

    def test_a_right_model_is_inconclusive_and_the_summary_names_the_option(self):
        result = audit(self.model, self.X, self.y)
        assert (result.verdict, result.cause) == ("inconclusive", "unexplained")
        assert psd_of(result).status == "inconclusive"
        assert (result.objective_bounds, result.w_error_bound) == (EVERYTHING, None)
        assert "assume_psd=True (--assume-psd" in result.summary

    def test_on_the_callers_word_it_passes_with_a_note(self):
        result = audit(self.model, self.X, self.y, assume_psd=True)
        assert result.verdict == "pass"
        assert any("assumed positive semi-definite" in note for note in result.notes)

    def test_a_miss_of_the_kkt_conditions_needs_no_convexity(self):
        self.model.C = 10
        result = audit(self.model, self.X, self.y)
        assert (result.verdict, result.cause) == ("fail", "wrong_C")
        assert result.objective_bounds == EVERYTHING
        assert "not proven positive semi-definite" in result.summary
        with pytest.raises(InputError, match="assume_psd=True"):
            result.repair()

    def test_scores_alone_have_no_optimum_to_be_compared_with(self):
        scores = Solution(decision_function=self.model.decision_function(self.X))
        result = check(Problem(self.X, self.y, kernel=self.kernel), scores)
        assert (result.verdict, result.objective_bounds) == ("inconclusive", EVERYTHING)
        assert "assume_psd=True" in result.summary

    @pytest.mark.parametrize("function", [solve, leave_one_out])
    def test_solvers_follow_the_same_rule(self, function):
        with pytest.raises(InputError, match="assume_psd=True"):
            function(Problem(self.X, self.y, kernel=self.kernel))
        function(Problem(self.X, self.y, kernel=self.kernel, assume_psd=True))


def test_a_failed_proof_is_neither_a_pass_nor_called_indefinite():
    K = [[1, 0, 1e-20], [0, 1, 0], [1e-20, 0, 0]]
    problem = Problem(K, [1, -1, 1], 0.5, "precomputed", intercept="none", assume_psd=True)
    result = check(problem, Solution([0.5, 0.5, 0.5]))
    assert (result.verdict, result.cause) == ("inconclusive", "unexplained")
    assert (psd_of(result).status, result.objective_bounds) == ("inconclusive", EVERYTHING)
    assert "not proven" in result.summary


@pytest.mark.parametrize("alpha", [[0, 0, 1e-6], [0.999, 0.999, 1e-9]])
def test_a_multiplier_on_a_row_of_weight_zero_cannot_bend_the_bounds(alpha):
    """Without the last row K = I, so α* = (1, 1) and P* = 1. With it K is far from PSD."""
    K = [[1, 0, 1e6], [0, 1, -1e6], [1e6, -1e6, 1]]
    problem = Problem(K, [1, -1, 1], 10, "precomputed", sample_weight=[1, 1, 0])
    result = check(problem, Solution(alpha, b=0))
    assert result.objective_bounds.low <= 1 <= result.objective_bounds.high
    assert result.w_error_bound >= math.sqrt(2) * (1 - alpha[0])


@pytest.mark.slow
def test_the_largest_matrix_that_is_proven():
    X, y = data(limits.PROOF_ROWS)
    K = rbf_kernel(X)
    result = audit(SVC(kernel="precomputed").fit(K, y), K, y)
    assert result.verdict == "pass"
    assert "proven" in psd_of(result).sentence
