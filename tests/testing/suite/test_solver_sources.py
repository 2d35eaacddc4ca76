"""How the child finds a solver. It runs here, where a failure is easy to read."""

import sys

import pytest

from svmcheck import InputError
from svmcheck.testing.suite.process.messages import Named

SOLVERS = """
import svmcheck

def fit(problem):
    return svmcheck.solve(problem)

test_it = svmcheck.suite(fit, kernels=["rbf"])
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "own_svm").mkdir()
    (tmp_path / "own_svm/__init__.py").touch()
    (tmp_path / "own_svm/solvers.py").write_text(SOLVERS)
    yield
    for name in ("own_svm", "own_svm.solvers", "own_smo", "own_test"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("place", ["own_svm/solvers.py", "own_svm.solvers"])
@pytest.mark.usefixtures("package")
def test_a_file_in_a_package_is_imported_as_part_of_it(place):
    fit, _ = Named.parse(f"{place}:fit").load(None)
    assert fit.solver is sys.modules["own_svm.solvers"].fit
    with pytest.raises(InputError, match="defines nothing called train"):
        Named.parse(f"{place}:train").load(None)


@pytest.mark.usefixtures("package")
def test_a_suite_brings_its_declarations():
    _, introduction = Named.parse("own_svm/solvers.py::test_it").load(None)
    assert list(introduction.declared["kernels"]) == ["rbf"]


@pytest.mark.usefixtures("package")
def test_a_linked_file_imports_what_is_beside_the_link(tmp_path):
    for folder in ("shared", "mine"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "own_smo.py").write_text(f"def fit(problem): return {folder!r}")
    (tmp_path / "shared/own_test.py").write_text("from own_smo import fit")
    (tmp_path / "mine/own_test.py").symlink_to(tmp_path / "shared/own_test.py")
    fit, _ = Named.parse("mine/own_test.py:fit").load(None)
    assert fit.solver(None) == "mine"
