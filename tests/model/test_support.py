"""Multipliers for the support vectors only."""

import itertools
import math

import numpy as np
import pytest
from scipy import sparse

from svmcheck import InputError, Problem, Solution, solve
from svmcheck.model.problem import changed
from svmcheck.model.solution import settled
from tests.forms import RBF, blobs, verdict

PROBLEM = blobs()
BEST = solve(PROBLEM)
ROWS = np.flatnonzero(BEST.alpha)[::-1]
ALPHA, SIGNED, VECTORS = BEST.alpha[ROWS], (BEST.alpha * PROBLEM.y)[ROWS], PROBLEM.X[ROWS]


@pytest.mark.parametrize(
    "parts",
    [
        {"dual_coef": BEST.alpha * PROBLEM.y},
        {"alpha": ALPHA[:, None], "support": ROWS.tolist()},
        {"alpha": ALPHA[::-1].tolist(), "support": BEST.alpha > 0},
        {"alpha": ALPHA[::-1], "support": np.nonzero(BEST.alpha)},
        {"alpha": BEST.alpha, "support": BEST.alpha > 0},
        {"dual_coef": SIGNED[None].view(np.matrix), "support": 1.0 * ROWS},
        {"alpha": ALPHA, "support_vectors": VECTORS.tolist()},
        {"alpha": ALPHA, "support_vectors": VECTORS, "support": ROWS},
        {"dual_coef": SIGNED, "support_vectors": VECTORS.astype(np.float32)},
        {"dual_coef": sparse.csr_array([SIGNED]), "support_vectors": sparse.csr_array(VECTORS)},
    ],
)
def test_every_form_settles_to_the_same_alpha(parts):
    for problem in (PROBLEM, changed(PROBLEM, X=sparse.csr_array(PROBLEM.X))):
        solution = settled(problem, Solution(**parts))
        np.testing.assert_array_equal(solution.alpha, BEST.alpha)
        assert settled(problem, solution) is solution


def test_cvxopt_matrices():
    matrix = pytest.importorskip("cvxopt").matrix
    for where in ({"support": matrix(ROWS.tolist())}, {"support_vectors": matrix(VECTORS)}):
        assert verdict(PROBLEM, Solution(matrix(ALPHA), b=matrix(BEST.b), **where)) == "pass"


@pytest.mark.parametrize(
    "where", [{}, {"support": []}, {"support_vectors": []}, {"support_vectors": np.empty((0, 2))}]
)
def test_an_empty_support_set_is_a_model_that_fails(where):
    assert verdict(PROBLEM, Solution(np.empty((0, 1)), b=1, **where)) == "fail"


@pytest.mark.parametrize("where", [{"support": ROWS}, {"support_vectors": VECTORS}])
@pytest.mark.parametrize("coef", [-SIGNED, 2 * SIGNED, np.abs(SIGNED), SIGNED * np.nan])
def test_wrong_coefficients_fail(where, coef):
    assert verdict(PROBLEM, Solution(dual_coef=coef, b=BEST.b, **where)) == "fail"


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize(
    ("loss", "intercept"),
    list(itertools.product(["hinge", "squared_hinge"], ["free", "none", "penalized"])),
)
def test_repeated_and_conflicting_rows_are_dealt_so_that_the_optimum_passes(
    loss, intercept, signed
):
    rng = np.random.default_rng(0)
    for kernel, weighted in itertools.product(["linear", RBF] * 2, [False, True]):
        X, y = rng.integers(3, size=(12, 2)), np.arange(12) % 3 > 0
        weights = rng.choice([0, 0.5, 1, 3], 12) + (np.arange(12) < 2) if weighted else None
        problem = Problem(X, y, 2.0, kernel, loss=loss, intercept=intercept, sample_weight=weights)
        best = solve(problem)
        rows = rng.permutation(np.flatnonzero(best.alpha))
        part = (
            {"dual_coef": (best.alpha * problem.y)[rows]} if signed else {"alpha": best.alpha[rows]}
        )
        assert verdict(problem, Solution(b=best.b, support_vectors=X[rows], **part)) == "pass"


def test_one_vector_may_stand_for_all_the_copies_of_its_row():
    problem = Problem([[0], [0], [0], [0], [1], [1]], [0, 0, 1, 1, 1, 1], C=1)
    assert verdict(problem, Solution([2, 2], b=1, support_vectors=[[0], [0]])) == "pass"
    assert verdict(problem, Solution([3, 3], b=1, support_vectors=[[0], [0]])) == "fail"


def test_no_coefficient_is_lost_in_dealing():
    problem = Problem([[0], [0], [1], [1]], [0, 0, 1, 1], C=1)
    solution = Solution(dual_coef=[-2, 2, -5], support_vectors=[[0], [1], [1]], b=-1)
    assert settled(problem, solution).alpha @ problem.y == -5


def test_too_many_unsigned_conflicts_ask_for_the_signs():
    X = np.repeat(np.arange(20.0), 2)[:, None]
    with pytest.raises(InputError, match=r"under both labels.*Give dual_coef"):
        settled(Problem(X, [0, 1] * 20, C=math.pi), Solution(np.ones(20), support_vectors=X[::2]))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"alpha": [1, 1]}, "their indices as support, or the rows themselves"),
        ({"alpha": [1], "support": [-1]}, "support holds -1"),
        ({"alpha": [1], "support": [0.5]}, "support holds 0.5"),
        ({"alpha": [1], "support": [12]}, "names row 12, but X has 12 rows"),
        ({"alpha": [1, 1], "support": [1, 1]}, "row 1 more than once"),
        ({"alpha": [1], "support": [True, False]}, "mask of 2 entries"),
        ({"dual_coef": [1], "support": [0, 1]}, "dual_coef has 1 entries, but there are 2"),
        ({"alpha": ALPHA, "support_vectors": VECTORS + 1e-4}, "0 .* matches no training row"),
        ({"alpha": [1, 1], "support_vectors": VECTORS[[0, 0]]}, "listed 2 times"),
        ({"alpha": [1], "support_vectors": [[1, 2, 1]]}, "3 columns, but X has 2"),
        ({"alpha": ALPHA, "support_vectors": VECTORS[::-1], "support": ROWS}, "not the rows"),
        ({"alpha": [1], "dual_coef": [1]}, "not both"),
        ({"w": [1, 1], "support": [0]}, "need their multipliers"),
    ],
)
def test_bad_input_is_named(parts, message):
    with pytest.raises(InputError, match=message):
        settled(PROBLEM, Solution(**parts))
