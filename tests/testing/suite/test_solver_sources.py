"""How the child finds a solver. It runs here, where a failure is easy to read."""

import sys

import pytest

from svmcheck import InputError
from svmcheck.testing.suite.solver_sources import Named, Pickled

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
    for name in ("own_svm", "own_svm.solvers"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("place", ["own_svm/solvers.py", "own_svm.solvers"])
@pytest.mark.usefixtures("package")
def test_a_file_in_a_package_is_imported_as_part_of_it(place):
    fit, _ = Named.parse(f"{place}:fit").load()
    assert fit.solver is sys.modules["own_svm.solvers"].fit
    with pytest.raises(InputError, match="defines nothing called train"):
        Named.parse(f"{place}:train").load()


@pytest.mark.usefixtures("package")
def test_a_suite_brings_its_declarations():
    _, introduction = Named.parse("own_svm/solvers.py::test_it").load()
    assert list(introduction.declared["kernels"]) == ["rbf"]


def test_only_the_modules_that_were_sent_are_found(tmp_path):
    source = Pickled(b"", {"folder": None, "folder.solver": str(tmp_path / "solver.py")})
    assert source.find_spec("other") is None
    assert source.find_spec("folder").submodule_search_locations == []
    assert source.find_spec("folder.solver").origin == str(tmp_path / "solver.py")
