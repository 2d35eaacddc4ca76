"""What an import loads. The order of the packages is held by `lint-imports`."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("module", ["svmcheck", "svmcheck.cli.app"])
def test_heavy_libraries_load_only_when_needed(module):
    heavy = {"cvxpy", "sklearn", "flint", "hypothesis", "joblib", "numba", "numpy"}
    script = f"import sys, {module}; print({heavy} & set(sys.modules))"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "set()"


def test_a_solvers_process_starts_without_hypothesis():
    script = "import sys, svmcheck.testing.suite.process.child; print('hypothesis' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_the_strategies_load_on_first_use():
    script = "import svmcheck; print(svmcheck.strategies.problems.__module__)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "svmcheck.strategies"
