import copy
import dataclasses
import pickle

import numpy as np
import pytest
from scipy import sparse

from svmcheck import InputError, Kernel, Problem, Solution
from svmcheck.model.solution import require_pair

X, y = [[0, 1], [2, 0], [3, 4]], [0, 1, 1]


def test_what_is_left_out_is_none():
    assert (Solution(alpha=[1]).w, Solution(alpha=[1]).b, Solution(w=[1]).alpha) == (None,) * 3


@pytest.mark.parametrize("w", [[1, 2], [[1, 2]], [[1], [2]], sparse.csr_array([[1, 2]])])
def test_rows_and_columns_are_vectors(w):
    solution = Solution(w=w, b=np.array([3]))
    assert (solution.w.tolist(), solution.b) == ([1, 2], 3)


def test_nan_and_infinity_are_kept_for_the_check_to_fail():
    solution = Solution(alpha=[np.nan], w=[np.inf], b=np.nan)
    np.testing.assert_array_equal(
        [*solution.alpha, *solution.w, solution.b], [np.nan, np.inf, np.nan]
    )


@pytest.mark.parametrize(
    "clone", [lambda s: s, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_a_solution_and_its_copies_are_immutable(clone):
    alpha = np.ones(3)
    solution = clone(Solution(alpha, w=[1, 2], b=0))
    alpha[0] = 9
    assert solution.alpha.tolist() == [1, 1, 1]
    with pytest.raises(dataclasses.FrozenInstanceError):
        solution.b = 1
    for array in (solution.alpha, solution.w):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"b": 1}, "needs alpha, or w"),
        ({"alpha": np.eye(3)}, r"alpha must be a vector, but has shape \(3, 3\)"),
        ({"w": ["one"]}, "w must hold only real numbers"),
        ({"w": [1], "b": [1, 2]}, "b must be one number"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Solution(**arguments)


@pytest.mark.parametrize(
    ("problem", "solution", "message"),
    [
        (Problem(X, y), Solution(alpha=[1, 1]), "alpha has 2 entries, but X has 3 rows"),
        (Problem(X, y), Solution(w=[1, 1, 1]), "w has 3 entries, but X has 2 columns"),
        (Problem(X, y, kernel=Kernel("rbf")), Solution(w=[1, 1]), "only to the linear kernel"),
        (Problem(X, y), {"w": [1, 1]}, "must be a svmcheck.Solution, not a dict"),
        (X, Solution(w=[1, 1]), "must be a svmcheck.Problem, not a list"),
    ],
)
def test_a_solution_must_fit_its_problem(problem, solution, message):
    with pytest.raises(InputError, match=message):
        require_pair(problem, solution)
