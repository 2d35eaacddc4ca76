import json
import re

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

from svmcheck import SolverError
from svmcheck.loo import choice
from svmcheck.model.kernel import PARAMETERS
from tests import shared
from tests.cli.program import svmcheck

LINE = "-1 1:0\n-1 1:1\n1 1:2\n1 1:5\n1 1:6\n-1 1:-3\n"
CROSSED = "-1 1:1\n1 1:2\n-1 1:3\n1 1:4\n"


def assert_refused(done, pattern):
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(pattern, done.stderr), done.stderr


@pytest.fixture
def run(tmp_path):
    def run(arguments, text=LINE):
        path = tmp_path / "data.txt"
        path.write_text(text)
        words = [str(path) if word == "DATA" else word for word in arguments.split()]
        return svmcheck("loo", *words)

    return run


@pytest.mark.parametrize(
    "arguments",
    ["DATA -C 0.1 -C 10 -C inf", "DATA -C 0.1,10,inf", "DATA -C inf 10 0.1", "-C 0.1 10 inf DATA"],
)
def test_every_way_to_give_several_C(run, arguments):
    done = run(f"{arguments} --json")
    table = json.loads(done.stdout)
    assert done.returncode == 0
    assert [trial["C"] for trial in table["trials"]] == [0.1, 10, None]
    best = min(table["trials"], key=lambda trial: trial["errors"])
    assert {key: table[key] for key in best} == best


@shared.needs_shared
def test_heart_scale(run):
    text = (shared.MODELS / "heart_scale.txt").read_text()
    table = json.loads(run("DATA -C 16 --gamma 0.016 --json", text).stdout)
    assert (table["errors"], table["n"], table["kernel"]["name"]) == (44, 270, "rbf")


def test_the_table_marks_the_best_and_states_the_gamma_that_it_assumed(run):
    output = run("DATA -C 0.001 10 --kernel poly --degree 1").stdout
    assert [line.split()[0] for line in output.splitlines() if line.rstrip().endswith(" best")] == [
        "10"
    ]
    assert "1/features = 1/1" in " ".join(output.split())


@pytest.mark.parametrize("name", sorted(PARAMETERS.keys() - {"precomputed"}))
def test_every_kernel_with_a_formula_is_offered(run, name):
    assert name in run("--help").stdout
    assert_refused(run("DATA --kernel other"), f"--kernel.*{name}")


def test_options_reach_the_problem(run):
    arguments = "--kernel rbf --coef0 1 --loss squared_hinge --intercept none --json"
    table = json.loads(run(f"DATA {arguments}", LINE + "1 1:4 4:1\n").stdout)
    assert table["kernel"] == {"name": "rbf", "gamma": 0.25}
    assert (table["loss"], table["intercept"], table["C"]) == ("squared_hinge", "none", 1)
    assert table["notes"][0] == "--coef0 has no effect on the rbf kernel."


def test_an_undecided_row_exits_with_3(run):
    done = run("DATA -C 9 --gamma 0.5", "-1 1:-1\n1 1:0\n1 1:1\n")
    assert done.returncode == 3
    assert "too near 0" in " ".join(done.stdout.split())


def test_an_inseparable_hard_margin_is_a_note_unless_it_is_alone(run):
    done = run("DATA -C 1 inf", CROSSED)
    assert done.returncode == 0
    assert "No hard margin" in done.stdout
    assert_refused(run("DATA -C inf", CROSSED), "No hard margin")


def test_an_uncertified_solve_exits_with_3(run, monkeypatch):
    class Fragile(choice.Refits):
        def __init__(self, problem):
            if problem.C > 1:
                raise SolverError("No certificate.")
            super().__init__(problem)

    monkeypatch.setattr(choice, "Refits", Fragile)
    done = run("DATA -C 1 10 --json")
    assert done.returncode == 3
    assert json.loads(done.stdout)["trials"][1] == {"C": 10, "refusal": "No certificate."}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("DATA -C 1 0", "C must be positive"),
        ("DATA -C nan", "C must be positive"),
        ("DATA -C ten", "-C takes numbers"),
        ("DATA 10", "Give one data file"),
        ("DATA --kernel precomputed", "--kernel must be one of"),
        ("DATA --loss log", "loss must be one of"),
    ],
)
def test_bad_input(run, arguments, message):
    assert_refused(run(arguments), message)


@pytest.mark.parametrize(
    ("flags", "rows", "columns"),
    [("--header --no-index", 1, 0), ("--header --index", 1, 1), ("--no-header --no-index", 0, 0)],
)
def test_the_count_is_that_of_the_stated_reading(run, flags, rows, columns):
    week = np.arange(20.0)
    body = np.column_stack([week, np.sin(week * week), week > 8])
    table = np.vstack([[0, 1, 0], body])
    text = "\n".join(",".join(f"{cell:g}" for cell in row) for row in table)
    assert_refused(run("DATA", text), r"--header or --no-header|--no-index")
    X, y = table[rows:, columns:-1], table[rows:, -1]
    predicted = cross_val_predict(SVC(kernel="linear", C=3), X, y, cv=LeaveOneOut())
    result = json.loads(run(f"DATA -C 3 {flags} --json", text).stdout)
    assert (result["n"], result["errors"]) == (len(y), (predicted != y).sum())
