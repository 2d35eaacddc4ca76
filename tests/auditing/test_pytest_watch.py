"""pytest --svm-audit, on a project that has never heard of svmcheck."""

import re

import pytest

from tests.testing.suite.project import pytest_in

TESTS = """
import unittest
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC, LinearSVC

X, y = load_iris(return_X_y=True)

def stopped():
    return SVC(max_iter=2).fit(X, y)

@pytest.fixture
def model():
    return stopped()

def test_sound():
    assert cross_val_score(SVC(), X, y, cv=2).min() > 0.8

def test_stopped():
    assert stopped().score(X, y) > 0.5

def test_fixture(model):
    assert model.score(X, y) > 0.5

def test_own_failure():
    assert stopped().score(X, y) > 2

def test_no_svm():
    assert LinearSVC(penalty="l1").fit(X, y)

def test_inconclusive():
    assert SVC(kernel="sigmoid", gamma=0.01).fit(X, y)

@pytest.mark.no_svm_audit
def test_exempt(model):
    assert stopped()

@pytest.fixture(scope="module")
def shared():
    return stopped()

@pytest.mark.no_svm_audit
def test_exempt_and_first(shared):
    assert shared

@pytest.mark.parametrize("use", [1, 2])
@pytest.mark.xdist_group("shared")
def test_shared(shared, use):
    assert shared

class Old(unittest.TestCase):
    def test_unittest(self):
        self.assertTrue(stopped())
"""
AT_IMPORT = """
import pytest
from test_models import stopped

MODEL = stopped()

@pytest.mark.skip
def test_first():
    assert MODEL

def test_later():
    assert MODEL
"""


def run(folder, *arguments):
    (folder / "test_models.py").write_text(TESTS)
    (folder / "test_import.py").write_text(AT_IMPORT)
    lenient = "-W", "ignore::UserWarning", "--strict-markers"
    done = pytest_in(folder, *lenient, *arguments)
    return done.stdout, set(re.findall(r"^FAILED \S*::test_(\w+)", done.stdout, re.MULTILINE))


@pytest.mark.parametrize("workers", ["0", pytest.param("2", marks=pytest.mark.slow)])
def test_a_test_fails_unless_its_svms_pass(workers, tmp_path):
    out, failed = run(
        tmp_path, "--svm-audit", "-n", workers, "--dist", "loadgroup", "--svm-report", "fits.html"
    )
    assert failed == {
        "stopped",
        "fixture",
        "own_failure",
        "inconclusive",
        "unittest",
        "later",
        "shared",
    }
    assert out.count("FAILED test_models.py::test_shared") == 2
    assert "FAIL: 9 fits audited: 2 passed, 6 failed, 1 inconclusive. 1 fit skipped." in out
    assert re.search(r"6 × SVC\(max_iter=2\): not_converged", out)
    assert "> 2" in out  # the test's own message
    assert "test_models.py::test_fixture" in (tmp_path / "fits.html").read_text("utf-8")


@pytest.mark.slow
def test_without_the_option_nothing_is_audited(tmp_path):
    out, failed = run(tmp_path)
    assert failed == {"own_failure"}
    assert "audited" not in out


@pytest.mark.slow
def test_a_suite_and_the_fits_share_the_report(tmp_path):
    suite = "import svmcheck\nfrom sklearn.svm import SVC\ntest_svc = svmcheck.suite(SVC())"
    (tmp_path / "test_suite.py").write_text(suite)
    out, failed = run(tmp_path, "--svm-audit", "-k", "order or stopped", "--svm-report", "all.html")
    page = (tmp_path / "all.html").read_text("utf-8")
    assert failed == {"stopped"}
    assert "1 fit audited: 1 failed." in out
    assert "<h2>Every test</h2>" in page
    assert "SVC(max_iter=2)" in page
