import json
import re

import pytest

from tests.cli import program
from tests.testing.suite.project import write


def svmcheck(folder, *arguments):
    return program.svmcheck(*arguments, cwd=folder)


def whole_run(folder, *arguments):
    """In a fresh process, since the workers of an earlier run would keep that run's folder."""
    return program.svmcheck("test", *arguments, cwd=folder, fresh=True)


@pytest.mark.slow
def test_a_sound_solver_passes_and_its_prints_stay_out_of_the_json(tmp_path):
    write(tmp_path, "print('loading')", "mine.py")
    run = whole_run(tmp_path, "mine:sound", "--profile", "approximate", "--seed=3", "--json")
    assert run.returncode == 0
    (solver,) = json.loads(run.stdout)["solvers"]
    assert {item["status"] for item in solver["items"]} == {"pass"}
    assert len(solver["items"]) == solver["setup"]["planned_items"]
    assert solver["setup"]["command"] == "svmcheck test mine:sound --profile approximate --seed=3"


@pytest.mark.slow
def test_a_crash_is_saved_and_can_be_read_without_the_solver(tmp_path):
    write(
        tmp_path,
        """
        def fit(problem):
            raise ValueError("[bold]\\x1b[2J")

        test_it = svmcheck.suite(fit, kernels="rbf", profile="approximate")
        """,
    )
    run = whole_run(tmp_path, "test_mine.py:test_it", "--cases", "kept")
    assert run.returncode == 1
    assert run.stdout.count("It raised ValueError: [bold]\\x1b[2J") == 1
    assert "On 2 rows" in run.stdout
    assert re.search(r"problem = .*Kernel\('rbf', gamma=[\d.]+\)\)\n", run.stdout)  # not wrapped
    (case,) = (tmp_path / "kept").iterdir()
    replayed = svmcheck(tmp_path, "check", case)
    assert replayed.returncode == 1
    assert "It raised ValueError" in program.unwrapped(replayed.stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name one solver"),
        (["test_mine.py:sound", "--command", "node"], "Name one solver"),
        (["test_mine.py:sound", "--kind", "ranking"], "not 'ranking'"),
        (["test_mine.py:sound", "--multiclass", "all"], "not 'all'"),
        (["test_mine.py:sound", "--tol", "0"], "tol"),
        (["test_mine.py:sound", "--baseline", "test_mine.py"], "The baseline cannot be used"),
        (["test_mine.py"], "FILE.py:FUNCTION"),
        (["absent.py:fit"], "no file absent.py"),
        (["absent:fit"], "No module named 'absent'"),
        (["test_mine.py:absent"], "nothing called absent"),
        (["test_mine.py:smo"], "fit(problem)"),
        (["broken.py:fit"], "broken.py:1"),
        (["test_mine.py:sound", "--kernels", "linear,gauss"], "not 'gauss'"),
        (["test_mine.py:sound", "--known", "tiny"], "PATTERN=REASON"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input(tmp_path, arguments, message):
    write(tmp_path, "")
    (tmp_path / "broken.py").write_text("1 / 0")
    run = svmcheck(tmp_path, "test", *arguments)
    assert run.returncode == 2
    assert message in run.stderr
