import numpy as np
import pytest
from scipy import sparse

from svmcheck import Problem, Solution, save_case
from svmcheck.testing.suite.process.messages import Named
from svmcheck.testing.suite.running import run_named
from svmcheck.testing.suite.text import defect_text
from tests.testing.suite.project import write

X = np.array([[0, 1], [1, 0], [2, 2], [3, 0], [4, 7.5]])
y = [-1, -1, 1, 1, 1]


def replayed(folder, problem):
    write(folder, "def fit(problem): return svmcheck.Solution(w=[1, 1], b=3)")
    save_case(folder / "case.json", problem, Solution(w=[0, 0], b=0))
    return run_named(
        Named(str(folder / "test_mine.py"), "fit"), {}, "", folder, folder / "case.json"
    )


@pytest.mark.parametrize(
    "form", [{"kind": "regression", "epsilon": 0.1}, {"kind": "one_class", "nu": 0.5}, {"nu": 0.5}]
)
def test_a_case_of_another_kind_is_replayed_as_that_kind(tmp_path, form):
    labels = None if form.get("kind") == "one_class" else y
    (solver,) = replayed(tmp_path, Problem(X, labels, **form)).solvers
    assert solver.verdict == "fail"
    assert (solver.setup.kind, solver.setup.nu) == (
        form.get("kind", "classification"),
        "nu" in form,
    )


def test_a_replayed_failure_shows_its_sparse_rows_and_its_whole_problem(tmp_path):
    problem = Problem(sparse.csr_array(X), y, intercept="penalized", intercept_scaling=3)
    (defect,) = replayed(tmp_path, problem).solvers[0].defects
    assert "(4, 7.5)" in defect_text(defect)
    assert "intercept_scaling=3" in defect.failure.snippet
