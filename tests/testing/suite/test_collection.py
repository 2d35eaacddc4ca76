import shlex

import pytest

from svmcheck import InputError, solve, suite
from tests.cli.program import svmcheck
from tests.testing.suite.project import pytest_in, python, write
from tests.testing.suite.test_plugin import section

IN_CLASSES = """
class TestGood:
    test_it = staticmethod(svmcheck.suite(lambda problem: sound(problem)))

class Base:
    test_it = svmcheck.suite(lambda problem: shifted(problem), baseline=sound, tol=0.02)

class TestOuter:
    class TestBad(Base):
        pass
"""


def test_suites_in_classes_are_kept_apart_and_can_be_replayed(tmp_path):
    write(tmp_path, IN_CLASSES)
    run = pytest_in(tmp_path, "-k", "order-separable")
    assert "1 failed, 1 passed" in run.stdout
    assert "TestGood.it: PASS" in run.stdout
    assert "TestOuter.TestBad.it: FAIL" in run.stdout
    assert "comparison with the baseline sound" in run.stdout
    pasted = python(tmp_path, "-c", section(run.stdout, "To see it yourself:"))
    assert "AssertionError: FAIL" in pasted.stderr
    for command in section(run.stdout, "with the solver and without:").splitlines():
        assert command.endswith("--tol 0.02")
        replayed = svmcheck(*shlex.split(command)[1:], cwd=tmp_path)
        assert replayed.returncode == 1, replayed.stderr


def test_a_suite_that_is_called_says_how_to_run_it():
    with pytest.raises(InputError, match="Assign it to a name that starts with test_"):
        suite(solve)()
