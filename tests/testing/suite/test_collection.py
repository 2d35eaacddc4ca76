import re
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
    for command in section(run.stdout, "or from the saved answer:").splitlines():
        assert command.endswith("--tol 0.02")
        replayed = svmcheck(*shlex.split(command)[1:], cwd=tmp_path)
        assert replayed.returncode == 1, replayed.stderr


@pytest.fixture
def unnamed():
    return suite(solve)


def test_a_suite_that_is_called_says_how_to_run_it(unnamed):
    with pytest.raises(InputError, match="Assign it to a name that starts with test_"):
        unnamed()


NEVER_RUN = {
    "test_dropped.py": "svmcheck.suite(shifted)",
    "test_misnamed.py": "test_a = svmcheck.suite(sound)\ncheck_b = svmcheck.suite(shifted)",
    "test_replaced.py": "test_a = svmcheck.suite(shifted)\ntest_a = svmcheck.suite(sound)",
    "test_inside.py": "def test_ran():\n    svmcheck.suite(shifted)",
    "test_unittest.py": """
        import unittest
        class Case(unittest.TestCase):
            def test_ran(self):
                test_it = svmcheck.suite(shifted)
    """,
}
HELPERS = """
spare = svmcheck.suite(shifted)

def made(fit):
    return svmcheck.suite(fit, kernels=["rbf"])
"""
IN_ORDER = """
from unittest import mock
from helpers import made, spare

PROBLEM = svmcheck.Problem([[0], [1]], [-1, 1])
test_made = made(sound)
test_patched = mock.patch.dict("os.environ", A="1")(made(sound))
globals()["test_generated"] = made(sound)
fit = svmcheck.suite(sound).fit

class Base:
    test_inherited_elsewhere = staticmethod(made(sound))

def test_ran_a_solver():
    assert svmcheck.check(PROBLEM, svmcheck.suite(sound).fit(PROBLEM))

def test_ran_an_import():
    import late

def test_ran_a_doctest():
    import doctest
    source = ">>> test_shown = svmcheck.suite(sound)"
    example = doctest.DocTestParser().get_doctest(source, dict(globals()), "shown", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, 1)
"""


def test_a_suite_that_would_never_run_fails_and_no_other_does(tmp_path):
    files = NEVER_RUN | {"helpers.py": HELPERS, "late.py": HELPERS, "test_fine.py": IN_ORDER}
    for name, source in files.items():
        write(tmp_path, source, name)
    run = pytest_in(tmp_path, "-k", "test_ran", "--continue-on-collection-errors")
    assert re.search(r"2 failed, 3 passed, \d+ deselected, 3 errors", run.stdout), run.stdout
    blamed = set(re.findall(r"(test_\w+\.py):(\d+): this svmcheck.suite", run.stdout))
    assert {name for name, _ in blamed} == set(NEVER_RUN)
    for name, line in blamed:
        assert "suite(shifted)" in (tmp_path / name).read_text("utf-8").split("\n")[int(line) - 1]
    assert "    test_my_solver = svmcheck.suite(fit)" in run.stdout
