"""Projects in which importing the solver afresh would give a right one, and pytest's is wrong."""

import re

import pytest

from tests.testing.suite.project import pytest_in

SOLVER = """
import svmcheck
ERROR = {}
def train(problem):
    best = svmcheck.solve(problem)
    assert best.b is not None
    return svmcheck.Solution(alpha=best.alpha, b=best.b + ERROR)
"""
RIGHT, WRONG = SOLVER.format(0), SOLVER.format(5)
HEADER = "import importlib.util, os, pathlib, sys, pytest, svmcheck\n"
HERE = "HERE = pathlib.Path(__file__).parent\nsys.path.insert(0, str(HERE))\n"
PLAIN = "from solver import train\ntest_it = svmcheck.suite(lambda p: train(p), timeout=60)"
LATE = "def fit(p):\n    import solver\n    return solver.train(p)\ntest_it = svmcheck.suite(fit)"
BY_PATH = """
spec = importlib.util.spec_from_file_location("solver", HERE / "solver.py")
solver = sys.modules["solver"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(solver)
test_it = svmcheck.suite(lambda p: solver.train(p), timeout=60)
"""
FIXTURE = """
import solver
@pytest.fixture(autouse=True, params=[0, 5], ids=["right", "wrong"])
def error(request, monkeypatch, tmp_path):
    monkeypatch.setattr(solver, "ERROR", request.param)
    monkeypatch.chdir(tmp_path)
test_it = svmcheck.suite(solver.train, timeout=60)
"""


def outcomes(folder, files, *options):
    for name, source in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(HEADER + HERE * ("test_" in name) + source)
    run = pytest_in(folder, "-k", "order-overlapping", *options)
    return re.findall(r"^\S+: (PASS|FAIL|INCONCLUSIVE)\. ", run.stdout, re.MULTILINE), run.stdout


def two_folders(test):
    return {"a/solver.py": WRONG, "a/test_a.py": test, "b/solver.py": RIGHT, "b/test_b.py": test}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("test", "mode", "verdicts"),
    [
        (PLAIN, "append", ["FAIL", "FAIL"]),
        (LATE, "prepend", ["FAIL", "PASS"]),
        (BY_PATH, "importlib", ["FAIL", "PASS"]),
    ],
    ids=["at the top", "in fit", "by path"],
)
def test_two_folders_with_one_name_for_their_solvers(tmp_path, mode, test, verdicts):
    found, output = outcomes(tmp_path, two_folders(test), f"--import-mode={mode}")
    assert found == verdicts, output


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        {"test_b.py": "import solver\nsolver.ERROR = 5"},
        {
            "site-packages/solver.py": SOLVER.format("{'b': 0}").replace("ERROR)", "ERROR['b'])"),
            "conftest.py": "sys.path.insert(0, 'site-packages')\n"
            "import solver\nsolver.ERROR['b'] = 5\nos.chdir('site-packages')",
        },
    ],
    ids=["another test", "conftest, on a library"],
)
def test_what_other_files_did_to_the_solver_counts(tmp_path, files):
    found, output = outcomes(tmp_path, {"solver.py": RIGHT, "test_a.py": PLAIN} | files)
    assert found == ["FAIL"], output
    assert "The answer is not the optimum" in output


@pytest.mark.slow
def test_each_parameter_of_a_fixture_makes_a_solver_of_its_own(tmp_path):
    found, output = outcomes(tmp_path, {"solver.py": RIGHT, "test_a.py": FIXTURE})
    assert found == ["PASS", "FAIL"], output
    assert "it[wrong]: FAIL" in output
    assert "The answer is not the optimum" in output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("second", "stops"), [(WRONG, True), (RIGHT, False)], ids=["other", "copy"]
)
def test_a_test_that_python_gave_another_folders_solver(tmp_path, second, stops):
    files = two_folders(PLAIN) | {"a/solver.py": RIGHT, "b/solver.py": second}
    found, output = outcomes(tmp_path, files)
    assert found.count("PASS") == 2 - stops, output
    assert ("beside the test" in output, " failed" in output) == (stops, stops)


@pytest.mark.slow
def test_what_a_fixture_sets_anew_reaches_each_item(tmp_path):
    test = """
import solver, tempfile
@pytest.fixture(autouse=True)
def work(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setattr(solver, "WORK", folder, raising=False)
        yield
def fit(problem, log=sys.stdout):
    print(os.listdir(solver.WORK), file=log)
    return solver.train(problem)
test_it = svmcheck.suite(fit, timeout=60)
"""
    files = {"solver.py": RIGHT, "test_a.py": test}
    found, output = outcomes(tmp_path, files, "-k", "order-overlapping or optimality-tiny")
    assert (found, "2 passed" in output) == (["PASS"], True), output
