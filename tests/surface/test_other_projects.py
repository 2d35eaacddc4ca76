"""A project's pytest run, and its Hypothesis settings, are its own."""

import json
import re
import shutil

import pytest

from tests.surface import promise
from tests.surface.promise import assert_as_promised
from tests.testing.suite.project import pytest_in, python, write

WITNESS = """
import json, os, sys, warnings, zlib

def pytest_addoption(parser):
    parser.addoption("--svm")  # the start of each of ours
    parser.addoption("--seed")

def pytest_sessionfinish(session):
    config = session.config
    seen = {
        "modules": sorted(sys.modules),
        "options": {name: repr(value) for name, value in vars(config.option).items()},
        "markers": config.getini("markers"),
        "warnings": repr(warnings.filters),
        "environment": {key: zlib.crc32(os.fsencode(text)) for key, text in os.environ.items()},
        "path": sys.path,
        "reports": REPORTS,
    }
    with open("seen.json", "w") as file:
        json.dump(seen, file)

REPORTS = []

def pytest_runtest_logreport(report):
    REPORTS.append([report.nodeid, report.when, report.outcome, sorted(vars(report))])
"""

UNRELATED = """
import warnings, pytest

def test_passes(request):
    assert request.config.getoption("--svm") == "mine"

def test_fails():
    assert 1 + 1 == 3

def test_warns():
    warnings.warn("mine")

@pytest.mark.skip
def test_skipped():
    pass
"""

HYPOTHESIS_STATE = """
import random
from hypothesis import configuration, settings

settings.register_profile("mine", max_examples=7, deadline=None, print_blob=True)
settings.load_profile("mine")
random.seed(5)

def state():
    home = configuration.storage_directory(intent_to_write=False)
    return repr((settings.default, settings(), settings._profiles, getattr(home, "path", home)))

BEFORE, RANDOM = state(), random.getstate()
"""


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The same project in the same place, with the plugin and without."""
    folder, seen = tmp_path_factory.mktemp("unrelated") / "project", []
    for plugin in ("no:absent", "no:svmcheck"):
        folder.mkdir()
        (folder / "conftest.py").write_text(WITNESS, encoding="utf-8")
        (folder / "test_theirs.py").write_text(UNRELATED, encoding="utf-8")
        run = python(folder, "-m", "pytest", "-ra", "--svm", "mine", "-p", plugin)
        assert "1 failed, 2 passed, 1 skipped, 1 warning" in run.stdout
        output = re.sub(r"=* .* in [\d.]+s.*", "", run.stdout + run.stderr)
        witnessed = json.loads((folder / "seen.json").read_text("utf-8"))
        del witnessed["options"]["plugins"]
        witnessed |= {"output": output, "files": files_in(folder)}
        fixtures = python(folder, "-m", "pytest", "--fixtures", "-p", plugin).stdout
        seen.append(witnessed | {"fixtures": re.findall(r"^(\w+) .*-- ", fixtures, re.MULTILINE)})
        shutil.rmtree(folder)
    return seen


@pytest.mark.parametrize(
    "aspect", ["fixtures", "warnings", "environment", "path", "reports", "files"]
)
def test_the_plugin_changes_nothing(runs, aspect):
    installed, absent = runs
    assert installed[aspect]
    assert installed[aspect] == absent[aspect]


def test_the_plugin_adds_one_marker(runs):
    """An exempt test must run under --strict-markers without --svm-audit too."""
    installed, absent = ({line.split(":")[0] for line in run["markers"]} for run in runs)
    assert installed == absent | {"no_svm_audit"}


def test_the_plugin_loads_only_itself(runs):
    installed, absent = (set(run["modules"]) for run in runs)
    assert installed - absent == {"svmcheck", "svmcheck.pytest_plugin"}
    assert "hypothesis" not in installed  # so no profile or setting of it can have changed


def test_the_output_differs_only_in_pytests_list_of_plugins(runs):
    installed, absent = (run["output"].splitlines() for run in runs)
    differing = [ours for ours, theirs in zip(installed, absent, strict=True) if ours != theirs]
    assert [line.split()[0] for line in differing] == ["plugins:"]


def test_the_plugin_adds_its_options_and_changes_no_other(runs):
    installed, absent = (run["options"] for run in runs)
    added = [f"--{name.replace('_', '-')}" for name in installed.keys() - absent.keys()]
    assert_as_promised(added, promise.PYTEST_OPTIONS)
    assert absent.items() <= installed.items()


def test_the_plugin_claims_no_abbreviation(tmp_path):
    run = pytest_in(tmp_path, "--svm-se=1")
    assert "unrecognized arguments: --svm-se=1" in run.stderr


def test_pytest_does_not_warn_after_svmcheck_was_imported(tmp_path):
    """From a wheel, pytest marks the package for rewriting. Here -p has it do so."""
    script = "import pytest, svmcheck; pytest.main(['-p', 'svmcheck'])"
    run = python(tmp_path, "-c", script, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert "no tests ran" in run.stdout
    assert "warning" not in run.stdout.lower()


@pytest.mark.slow
def test_imports_and_a_suite_leave_hypothesis_as_the_project_set_it(tmp_path):
    (tmp_path / "conftest.py").write_text(HYPOTHESIS_STATE, encoding="utf-8")
    write(
        tmp_path,
        """
        import os, random
        from hypothesis import given
        from conftest import BEFORE, RANDOM, state
        from svmcheck import *
        from svmcheck.strategies import *

        def test_tiny_imports():
            assert (state(), random.getstate()) == (BEFORE, RANDOM)

        test_sound = svmcheck.suite(sound)
        test_wrong = svmcheck.suite(shifted, known_failures={"*": "it is meant to fail"})

        def test_tiny_afterwards():
            assert (state(), random.getstate()) == (BEFORE, RANDOM)
            assert not os.path.exists(".hypothesis")
            drawn = []
            given(problems())(lambda problem: drawn.append(problem))()
            assert len(drawn) == 7
        """,
    )
    run = pytest_in(tmp_path, "-k", "tiny")
    assert "3 passed" in run.stdout, run.stdout
    assert "1 xfailed" in run.stdout
