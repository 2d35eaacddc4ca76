import copy
import dataclasses
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from svmcheck import InputError, Kernel, Problem
from svmcheck.model.arrays import dense
from svmcheck.model.problem import changed

X, y = [[0, 1], [2, 0], [3, 4]], [0, 1, 1]


def with_entry(value):
    return [[0, 1], [2, 0], [3, value]]


def test_defaults():
    problem = Problem(X, y)
    assert (problem.C, problem.loss, problem.intercept) == (1, "hinge", "free")
    assert problem.kernel == Kernel("linear")
    assert problem.sample_weight.tolist() == [1, 1, 1]


@pytest.mark.parametrize("C", [1e-9, np.float32(2), 3, math.inf])
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("intercept", ["free", "none", "penalized"])
def test_settings_are_kept(C, loss, intercept):
    problem = Problem(X, y, C=C, loss=loss, intercept=intercept, sample_weight=[2, 0, 1])
    assert (problem.C, problem.loss, problem.intercept) == (C, loss, intercept)
    assert problem.sample_weight.tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    "table",
    [
        list,
        np.float32,
        np.asfortranarray,
        pd.DataFrame,
        lambda X: pd.DataFrame(X, dtype="Int64"),
        sparse.csr_matrix,
        sparse.coo_array,
        sparse.lil_array,
    ],
)
def test_any_table_becomes_float64_and_sparse_stays_sparse(table):
    problem = Problem(table(X), y)
    assert dense(problem.X).tolist() == X
    assert problem.X.dtype == np.float64
    assert sparse.issparse(problem.X) == sparse.issparse(table(X))


def test_repeated_sparse_entries_add_up():
    table = sparse.csr_array(([1, 2, 5], [0, 0, 0], [0, 2, 3]), shape=(2, 1))
    assert Problem(table, [0, 1]).X.data.tolist() == [3, 5]


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical, pd.DataFrame])
@pytest.mark.parametrize("classes", [(-1, 1), (0, 1), (0.5, 2.5), ("no", "yes"), (False, True)])
def test_the_larger_label_is_positive(classes, container):
    small, large = classes
    problem = Problem(X, container([large, small, large]))
    assert problem.y.tolist() == [1, -1, 1]
    assert problem.classes == classes


def test_callable_and_precomputed_kernels():
    gram = np.inner(X, X).tolist()
    for problem in (Problem(X, y, kernel=np.inner), Problem(gram, y, kernel="precomputed")):
        assert problem.kernel(problem.X, problem.X).tolist() == gram


def test_a_matrix_of_several_strips_keeps_its_upper_triangle_and_locates_a_fault():
    K, y = np.random.default_rng(0).uniform(1, 1 + 1e-6, size=(600, 600)), np.arange(600) % 2
    assert (Problem(K, y, kernel="precomputed").X == np.triu(K) + np.triu(K, 1).T).all()
    K[590, 300] = 2
    with pytest.raises(InputError, match=r"entry \(300, 590\) is 1 and"):
        Problem(K, y, kernel="precomputed")


def test_a_precomputed_matrix_is_made_exactly_symmetric():
    K = Problem([[2, 1 + 1e-7], [1, 2]], [0, 1], kernel="precomputed").X
    assert K[0, 1] == K[1, 0] == 1 + 1e-7


@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    "clone", [lambda p: p, copy.deepcopy, lambda p: pickle.loads(pickle.dumps(p))]
)
def test_a_problem_and_its_copies_are_immutable(table, clone):
    problem = clone(Problem(table(X), ["a", "b", "b"], C=2))
    assert (problem.C, problem.classes) == (2, ("a", "b"))
    with pytest.raises(dataclasses.FrozenInstanceError):
        problem.C = 3
    entries = problem.X.data if sparse.issparse(problem.X) else problem.X
    for array in (entries, problem.y, problem.sample_weight):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 9


def test_the_callers_arrays_are_copied():
    rows, weights = np.array(X, dtype=float), np.ones(3)
    problem = Problem(rows, y, sample_weight=weights)
    rows[:], weights[:] = 9, 9
    assert problem.X.tolist() == X
    assert problem.sample_weight.tolist() == [1, 1, 1]


def test_changed_keeps_the_rest():
    problem = changed(Problem(X, ["a", "b", "b"], sample_weight=[1, 2, 3]), C=5)
    assert problem.classes == ("a", "b")
    assert repr(problem) == (
        "<Problem: 3×2, C=5.0, kernel=Kernel('linear'), loss='hinge', intercept='free', weighted>"
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X": with_entry(np.nan)}, "X has NaN in row 2, column 1"),
        ({"X": with_entry(None)}, "X has NaN in row 2, column 1"),
        ({"X": np.ma.masked_equal(X, 4)}, "X has NaN in row 2, column 1"),
        ({"X": sparse.csr_array(with_entry(-np.inf))}, "X has an infinite value in row 2, col"),
        ({"X": with_entry("four")}, "X must hold only real numbers"),
        ({"X": with_entry(1j)}, "X must hold only real numbers"),
        ({"X": sparse.csr_array(with_entry(1j))}, "X must hold only real numbers"),
        ({"X": [[0, 1], [2], [3, 4]]}, "rows of equal length"),
        ({"X": [0, 1, 2]}, r"shape \(3,\).*reshape"),
        ({"X": [[], [], []]}, r"shape \(3, 0\)"),
        ({"X": None}, "X must be a table"),
        ({"X": sparse.coo_array((3, 10**12))}, "past the limit"),
        ({"y": [0, 1]}, r"3 rows of X, but has shape \(2,\)"),
        ({"y": None}, "y is missing"),
        ({"y": [1, 1, 1]}, "only one class, 1"),
        ({"y": [1, 2, 3]}, r"3 classes \(1, 2, 3\)"),
        ({"y": np.array([0, 1, np.inf])}, "y has inf in row 2"),
        ({"y": ["a", math.nan, "b"]}, "y has nan in row 1"),
        ({"y": ["a", None, "b"]}, "y has None in row 1"),
        ({"y": np.ma.masked_array([0, 1, 1], [0, 0, 1])}, "in row 2"),
        ({"y": ["a", 1, 1]}, "mixes numbers and strings"),
        ({"y": np.array([0, 1j, 1j])}, "numbers or strings"),
        ({"C": 0}, "C must be positive"),
        ({"C": -1}, "C must be positive"),
        ({"C": math.nan}, "C must be positive"),
        ({"C": "1"}, "C must be a number"),
        ({"C": True}, "C must be a number"),
        ({"C": 10**400}, "C is too large"),
        ({"loss": "log"}, "loss must be one of hinge, squared_hinge"),
        ({"intercept": True}, "intercept must be one of free, none, penalized"),
        ({"intercept_scaling": 0}, "intercept_scaling must be positive"),
        ({"kernel": "rbf"}, r"pass Kernel\('rbf', gamma=...\)"),
        ({"kernel": 3}, "Unknown kernel 3"),
        ({"kernel": "precomputed"}, "square kernel matrix"),
        ({"kernel": "precomputed", "X": np.tri(3)}, r"symmetric, but entry \(0, 1\)"),
        ({"sample_weight": [1, 1]}, "sample_weight has 2 entries, but X has 3 rows"),
        ({"sample_weight": [1, -1, 1]}, "sample_weight is -1.0 in row 1"),
        ({"sample_weight": [1, 1, np.nan]}, "sample_weight is nan in row 2"),
        ({"sample_weight": [0, 1, 1]}, "0 on every row of class 0"),
        ({"sample_weight": [1, 1, 1e300], "C": 1e300}, "too large or too small for float64"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        Problem(**{"X": X, "y": y} | changes)


def test_input_error_is_a_value_error():
    assert issubclass(InputError, ValueError)


@pytest.mark.parametrize(("mode", "shared"), [("r", True), ("r+", False)])
def test_a_memory_map_is_copied_only_if_it_could_change(tmp_path, mode, shared):
    np.save(tmp_path / "X.npy", np.array(X, dtype=float))
    mapped = np.load(tmp_path / "X.npy", mmap_mode=mode)
    assert np.shares_memory(Problem(np.asarray(mapped), y).X, mapped) is shared


@pytest.mark.parametrize(
    ("X", "message"),
    [({"a": 1}, "only real numbers.*dict"), ([[10**400], [0]], "only real numbers.*too large")],
    ids=["no table", "beyond float64"],
)
def test_a_flaw_that_is_no_cell_of_text_is_named_too(X, message):
    with pytest.raises(InputError, match=message):
        Problem(X, [-1, 1])
