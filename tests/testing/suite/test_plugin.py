import re
import shlex
import shutil
import textwrap
from xml.etree import ElementTree

import pytest

from tests.shared import ROOT
from tests.testing.suite.project import pytest_in, python, write
from tests.testing.suite.test_plan import drawn

FEW = ("-k", "invariance-order or optimality-tiny")


def section(output, title):
    return textwrap.dedent(re.search(rf"{title}\n((?:    .*\n|\n)+)", output)[1]).strip()


@pytest.mark.slow
def test_the_example_works_in_a_project_of_its_own(tmp_path):
    for name in ("smo.py", "test_smo.py"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    run = pytest_in(tmp_path, *FEW)
    assert run.returncode == 0, run.stdout
    assert "6 passed" in run.stdout
    assert "smo: PASS" in run.stdout
    assert not (tmp_path / "svmcheck-failures").exists()


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("failing")
    write(folder, "test_solver = svmcheck.suite(shifted)")
    # With CI set, pytest's short summary shows each failure's message in full.
    return folder, pytest_in(folder, "-n", "2", "--junit-xml=junit.xml", *FEW, CI="true")


def test_one_defect_is_told_once_and_its_example_replays(failed):
    folder, run = failed
    assert run.returncode == 1
    assert "1 failed, 2 same defect" in run.stdout
    assert run.stdout.count("To see it yourself") == 1
    assert "(wrong_intercept)" in run.stdout
    assert "On 2 rows" in run.stdout
    assert (folder / "junit.xml").read_text("utf-8").count("<failure") == 3

    pasted = python(folder, "-c", section(run.stdout, "To see it yourself:"))
    assert "AssertionError: FAIL" in pasted.stderr

    for command in section(run.stdout, "or from the saved answer:").splitlines():
        replayed = python(folder, "-m", *shlex.split(command))
        assert replayed.returncode == 1, replayed.stderr
        assert "wrong_intercept" in replayed.stdout

    (case,) = (folder / "svmcheck-failures").iterdir()
    mended = python(folder, "-m", "svmcheck", "test", "test_mine.py:sound", "--case", case)
    assert mended.returncode == 0


@pytest.mark.slow
def test_known_failures_are_expected_and_stale_ones_named(tmp_path):
    write(
        tmp_path,
        """
        known = {"*-tiny-*": "b is on the list", "squared_hinge": "long mended"}
        fit = lambda problem: (shifted if len(problem.y) < 4 else sound)(problem)
        test_solver = svmcheck.suite(fit, known_failures=known)
        """,
    )
    run = pytest_in(tmp_path, "-k", "tiny or optimality-blobs")
    assert run.returncode == 0
    assert "1 xfailed" in run.stdout
    assert "Known failure, 1 test (wrong_intercept): b is on the list" in run.stdout
    assert "long mended" not in run.stdout  # a part of the suite cannot tell


LABELS = """
def labels(problem):
    best = svmcheck.solve(problem)
    return svmcheck.Solution(predict=np.sign(best.decision_function(problem.X)))

test_labels = svmcheck.suite(labels)
test_sound = svmcheck.suite(sound)
"""


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_suite_that_shows_no_fit_optimal_fails_beside_one_that_does(tmp_path, workers):
    (folder := tmp_path / "run[1]").mkdir()
    write(folder, LABELS)
    run = pytest_in(tmp_path, "-n", workers, "-k", "order-overlapping", "--junit-xml=junit.xml")
    assert run.returncode == 1
    assert "1 failed, 1 passed, 1 skipped" in run.stdout
    reason = " - Inconclusive." * (pytest.version_tuple >= (9,))  # pytest 8 leaves it off this line
    assert f"FAILED run[1]/test_mine.py::test_labels{reason}" in run.stdout
    assert "sound: PASS" in run.stdout
    (failed,) = ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase[failure]")
    assert failed.get("name").split("::")[-1] == "test_labels"  # pytest 8 keeps a path with a [
    assert "Solution(alpha=..., b=...)" in " ".join(failed.find("failure").text.split())


@pytest.mark.slow
def test_suites_are_judged_without_the_plugin_and_outside_sys_path(tmp_path):
    (tmp_path / "deep").mkdir()
    write(tmp_path, LABELS + "test_shifted = svmcheck.suite(shifted)", "deep/test_mine.py")
    options = "-p", "no:svmcheck", "--import-mode=importlib"
    run = pytest_in(tmp_path, *options, "-k", "order-overlapping")
    assert "2 failed, 1 passed" in run.stdout
    assert "No fit could be shown to be optimal" in run.stdout
    assert "(wrong_intercept)" in run.stdout


@pytest.mark.slow
def test_the_seed_option_draws_other_data(tmp_path):
    write(
        tmp_path,
        """
        def fit(problem):
            with open("seen.txt", "a") as log:
                print(problem.X.tolist(), file=log)
            return sound(problem)

        test_solver = svmcheck.suite(fit)
        """,
    )
    assert pytest_in(tmp_path, "-k", "optimality-blobs", "--svm-seed", "1").returncode == 0
    seen = set((tmp_path / "seen.txt").read_text().splitlines())
    by_default = {str(problem.X.tolist()) for problem in drawn("optimality-blobs-linear")}
    assert len(seen - by_default) > len(seen) / 2
