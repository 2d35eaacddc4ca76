"""A snippet's imports work in a new Python, wherever the solver is and whatever it is called."""

import subprocess
import sys
from pathlib import Path

import pytest

from svmcheck import InputError
from svmcheck.testing.suite.process.messages import Named

SOLVER = """
from {helper} import answer

def fit(problem): return answer()
problem = fit
class Held: fit = fit
"""


@pytest.fixture(autouse=True)
def apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    before = set(sys.modules)
    yield
    for name in set(sys.modules) - before:
        if str(tmp_path) in str(getattr(sys.modules[name], "__file__", "")):
            del sys.modules[name]


@pytest.mark.parametrize(
    "target",
    [
        "smo.py:fit",
        "smo.py:problem",
        "smo.py::Held::fit",
        "my-smo.py:Held.fit",
        "my-smo:fit",
        "2 it's.py:fit",
        "smo.v2.py:fit",
        "lambda.py:fit",
        "os.py:fit",
        "pytest.py:fit",
        "week 3/smo.py:fit",
        "src/package/smo.py:fit",
        "src/package/my-smo.py:fit",
        "src/package/__init__.py:fit",
    ],
)
def test_the_snippet_reaches_the_solver(target):
    file = Path(target.partition(":")[0].removesuffix(".py") + ".py")
    file.parent.mkdir(parents=True, exist_ok=True)
    if packaged := "package" in target:
        file.with_name("__init__.py").touch()
    file.with_name("own_helper.py").write_text("def answer(): return 42")
    file.write_text(SOLVER.format(helper="." * packaged + "own_helper"))
    _, solver = Named.parse(target).load(None)
    snippet = f"{solver.imports}\nproblem = None\nprint({solver.callee}(problem))"
    run = subprocess.run([sys.executable, "-S", "-c", snippet], capture_output=True, check=False)
    assert run.stdout == b"42\n", (snippet, run.stderr)
    assert str(Path.cwd()) not in snippet


def test_a_plain_module_has_a_plain_import():
    Path("own_smo.py").write_text("def fit(problem): pass")
    assert Named.parse("own_smo.py:fit").load(None)[1].imports == "from own_smo import fit"
    assert Named.parse("svmcheck:solve").load(None)[1].imports == "from svmcheck import solve"


@pytest.mark.parametrize("target", ["smo.py", "smo.py:", ":fit", "smo:a-b", "smo:a..b"])
def test_a_name_that_is_none_is_refused(target):
    with pytest.raises(InputError, match="Name the solver as"):
        Named.parse(target)
