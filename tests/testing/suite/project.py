"""A user's project in a folder of its own, run with the real pytest."""

import os
import shutil
import subprocess
import sys
import textwrap

from tests.shared import ROOT

HEADER = """\
import numpy as np
import svmcheck
from smo import smo

def sound(problem):
    K = problem.kernel(problem.X, problem.X)
    alpha, b = smo(K, problem.y, problem.C * problem.sample_weight)
    return svmcheck.Solution(alpha=alpha, b=b)

def shifted(problem):
    right = sound(problem)
    return svmcheck.Solution(alpha=right.alpha, b=right.b + 5)
"""


def write(folder, source, name="test_mine.py"):
    shutil.copy(ROOT / "examples" / "smo.py", folder)
    (folder / name).write_text(HEADER + textwrap.dedent(source), encoding="utf-8")


def python(folder, *arguments, **environment):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=folder,
        env=inherited | {"PYTHONIOENCODING": "utf-8", "COLUMNS": "80"} | environment,
        check=False,
    )


def pytest_in(folder, *arguments, **environment):
    return python(folder, "-m", "pytest", "-q", "-W", "error", *arguments, **environment)
