"""What an import loads. The order of the packages is held by `lint-imports`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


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


def modules_loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, cwd=EXAMPLES, check=True)
    return set(re.findall(r"\| +([\w.]+)", run.stderr))


def test_the_audit_of_a_small_libsvm_file_loads_no_library_that_takes_longer_than_it():
    loaded = modules_loaded_by("-m", "svmcheck", "audit", "rings.model", "rings.txt", "-C", "10")
    assert "numpy" in loaded
    loaded -= modules_loaded_by("-c", "import scipy.sparse")  # in SciPy 1.15 it loads scipy.linalg
    heavy = r"(sklearn|pandas|joblib|numba|flint|matplotlib|scipy\.(linalg|special|spatial))\b"
    assert not [name for name in loaded if re.match(heavy, name)]
