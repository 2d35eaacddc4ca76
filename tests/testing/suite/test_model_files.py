"""A fit that returns the path of its model."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from svmcheck import Problem
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process import child
from svmcheck.testing.suite.process.messages import Named, Request
from svmcheck.testing.suite.process.sandbox import Sandbox
from svmcheck.testing.suite.process.scratch import Turns
from svmcheck.testing.suite.trials import SolverUnderTest

FITS = """
import os, pathlib, tempfile, time

def fit(problem, folder="."):
    path = pathlib.Path(folder, "model")
    header = "solver_type L2R_L1LOSS_SVC_DUAL\\nnr_class 2\\nlabel 1 -1\\nnr_feature 1\\nbias -1"
    path.write_text(f"{header}\\nw\\n{problem.C}\\n")
    print(folder)
    time.sleep(0.02)
    return path

def apart(problem):
    return fit(problem, tempfile.mkdtemp())
"""


def problem(C):
    return Problem([[0.0], [1.0]], [-1, 1], C=C)


@pytest.fixture
def fits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fits.py").write_text(FITS)


@pytest.mark.usefixtures("fits")
def test_processes_that_save_under_one_name_get_their_own_models():
    def weights(costs):
        with Sandbox(Named.parse("fits.py:fit"), 30) as box:
            return [box.fit(problem(C), 0).solution.w[0] for C in costs]

    costs = [list(range(1, 31)), list(range(31, 61))]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(weights, costs)) == costs


@pytest.mark.usefixtures("fits")
def test_temporary_files_go_with_the_solvers_process():
    with Sandbox(Named.parse("fits.py:apart"), 30) as box:
        answer = box.fit(problem(2), 0)
        assert (Path(answer.output).is_dir(), answer.shares_files) == (True, False)
    assert not Path(answer.output).parent.exists()


@pytest.mark.usefixtures("fits")
def test_a_turn_that_never_ends_is_not_waited_for_for_ever():
    with Turns().taken(600), Turns().taken(0.01):
        assert Path("fits.py").exists()


def test_a_miss_that_the_files_rounding_explains_is_no_failure(tmp_path):
    """LIBSVM up to 3.22 wrote b with six digits. Here b is −1230001.23."""
    X = np.array([[0.0], [2.0]]) + 1230000.23
    path = tmp_path / "model"

    def status(rho):
        header = f"svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho {rho}\n"
        vectors = f"0.5 1:{X[1, 0]}\n-0.5 1:{X[0, 0]}\n"
        path.write_text(f"{header}label 1 -1\nnr_sv 1 1\nSV\n{vectors}")
        posed = Problem(X, [-1, 1])
        answer = child._read(path, Request(posed, 0, 30))
        return SolverUnderTest(None, plan_of().profile).judged(posed, 0, answer).status

    rhos = "1230001.23", "1.23e+06", "1230000.01", "1.231e+06"
    assert list(map(status, rhos)) == ["pass", "inconclusive", "fail", "fail"]
