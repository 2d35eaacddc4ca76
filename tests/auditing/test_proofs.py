"""`save_proof`, as a model's owner uses it and a reviewer checks it."""

import json

import numpy as np
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.datasets import load_iris
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale

import svmcheck
from svmcheck import InputError, Kernel, Problem, Solution
from svmcheck.verify import NotProven, verify
from tests import shared

X, CLASSES = load_iris(return_X_y=True)
X, CLASSES = scale(X)[::3], CLASSES[::3]
BINARY, TARGETS = CLASSES == 1, X[:, 0] * X[:, 1]
WEIGHTS = np.resize([0.3, 1, 2.5], len(X))


def proof_of(result, folder):
    result.save_proof(folder / "proof.json")
    return json.loads((folder / "proof.json").read_text())


@pytest.mark.parametrize(
    ("model", "rows", "y"),
    [
        (svm.SVC(), X, CLASSES),
        (svm.SVC(kernel="poly", coef0=1, class_weight="balanced"), sparse.csr_matrix(X), BINARY),
        (svm.SVC(kernel="precomputed"), X @ X.T, CLASSES),
        (svm.SVC(kernel=rbf_kernel), X, BINARY),
        (svm.NuSVC(nu=0.3), X, CLASSES),
        (svm.LinearSVC(intercept_scaling=3), X, CLASSES),
        (svm.LinearSVC(loss="hinge", fit_intercept=False, max_iter=10**5), X, BINARY),
        (svm.SVR(), X, TARGETS),
        (svm.SVR(kernel="precomputed"), X @ X.T, TARGETS),
        (svm.NuSVR(), X, TARGETS),
        (svm.LinearSVR(loss="squared_epsilon_insensitive"), X, TARGETS),
        (svm.OneClassSVM(nu=0.3), X, None),
    ],
    ids=lambda value: type(value).__name__ if hasattr(value, "fit") else "",
)
def test_a_real_fit_has_a_proof_of_its_pass(model, rows, y, tmp_path):
    model.fit(rows, y, sample_weight=WEIGHTS)
    result = svmcheck.audit(model, rows, y, sample_weight=WEIGHTS)
    proof = proof_of(result, tmp_path)
    assert result.verdict == proof["proof"]["verdict"] == "pass"
    assert len(proof.get("parts", [])) == len(result.parts)
    assert "On every training row" in verify(proof)


def test_a_proof_is_a_case_file_of_the_same_model(tmp_path):
    result = svmcheck.audit(svm.SVC().fit(X, BINARY), X, BINARY)
    proof = proof_of(result, tmp_path)
    again = svmcheck.check(*svmcheck.load_case(tmp_path / "proof.json"))
    assert (again.theorem, again.b, again.objective) == ("backward", result.b, result.objective)
    assert proof["proof"]["objective_bounds"] == list(result.objective_bounds)


def test_one_wrong_part_spoils_the_proof_of_the_whole(tmp_path):
    proof = proof_of(svmcheck.audit(svm.SVC().fit(X, CLASSES), X, CLASSES), tmp_path)
    proof["parts"][2]["solution"]["b"] += 0.5
    with pytest.raises(NotProven):
        verify(proof)


@pytest.mark.parametrize(
    ("problem", "solution", "bounds"),
    [
        (Problem([[0], [1]], [0, 1], C=10), Solution(w=[5], b=0), (2, 2)),
        (Problem([[0], [1]], [0, 1], C=10), Solution(w=[np.nan], b=0), (0, 20)),
        (Problem([[0], [1]], [0, 1], C=10), Solution(predict=[0, 1]), (2, 2)),
        (Problem([[0], [1], [2]], [0, 1, 0], C=np.inf), Solution(w=[1], b=0), (np.inf, np.inf)),
        (Problem([[1], [2]], [0, 1], 1, Kernel("sigmoid")), Solution([1, 1]), (-np.inf, np.inf)),
    ],
    ids=["wrong", "NaN", "labels", "inseparable", "not convex"],
)
def test_another_verdict_has_its_bounds_proven(problem, solution, bounds, tmp_path):
    proof = proof_of(svmcheck.check(problem, solution), tmp_path)
    assert proof["proof"]["theorem"] is None
    assert tuple(map(float, proof["proof"]["objective_bounds"])) == pytest.approx(bounds)
    assert "On every training row" not in verify(proof)


def test_a_proof_replaces_only_a_proof(tmp_path):
    result = svmcheck.check(Problem([[0], [1]], [0, 1], C=10), Solution(w=[2], b=-1))
    result.save_case(tmp_path / "case.json")
    assert proof_of(result, tmp_path) == proof_of(result, tmp_path)
    with pytest.raises(InputError, match="is not a proof file"):
        result.save_proof(tmp_path / "case.json")
    with pytest.raises(InputError, match="is not a case file"):
        result.save_case(tmp_path / "proof.json")


def test_a_result_without_its_data_has_no_proof(tmp_path):
    result = svmcheck.audit(svm.SVC().fit(X, BINARY), X + 1, BINARY)
    with pytest.raises(InputError, match="no proof to save"):
        result.save_proof(tmp_path / "proof.json")


def test_an_optimum_that_floats_cannot_hold_is_proven_in_rationals(tmp_path):
    rows = 3000 + np.random.default_rng(0).normal(size=(12, 2))
    problem = Problem(rows, np.arange(12) % 2, 100, Kernel("poly", coef0=1))
    best = svmcheck.solve(problem, "exact")
    assert not svmcheck.check(problem, Solution(best.alpha, b=best.b))
    assert "On every training row" in verify(proof_of(svmcheck.check(problem, best), tmp_path))
    assert svmcheck.load_case(tmp_path / "proof.json")[1].alpha.tolist() == best.alpha.tolist()


def test_an_exact_optimum_of_nu_svc_has_a_proof_though_its_scale_is_rounded(tmp_path):
    rows = np.array([[45, 115, 33], [32, 90, 42], [33, 100, 36], [-60, 100, -160]])
    rows, weights, kernel = rows * [250, 1, 250_000], [0.01, 1, 0, 50], Kernel("poly")
    problem = Problem(rows, [1, 0, 1, 0], 3e-6, kernel, sample_weight=weights, nu=0.01 / 51.01)
    result = svmcheck.check(problem, svmcheck.solve(problem))
    assert "On every training row" in verify(proof_of(result, tmp_path))


@shared.each("path", shared.output_files)
def test_the_outside_cases_have_proofs(path, tmp_path):
    result = svmcheck.check(*svmcheck.load_case(path))
    assert ("On every training row" in verify(proof_of(result, tmp_path))) == bool(result)


@pytest.mark.sweep(one_in=8)
@shared.each("case", shared.solvable_hard_cases)
def test_the_optima_of_the_outside_hard_cases_have_proofs(case, tmp_path):
    problem = shared.hard_problem(case)
    result = svmcheck.check(problem, svmcheck.solve(problem))
    assert "On every training row" in verify(proof_of(result, tmp_path))
