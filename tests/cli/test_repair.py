import json

import joblib
import numpy as np
from sklearn.datasets import load_iris
from sklearn.svm import SVC

import svmcheck as library
from tests.cli.program import svmcheck
from tests.shared import ROOT

FILES = ROOT / "examples" / "rings_stopped_early.model", ROOT / "examples" / "rings.txt"


def test_a_failed_audit_ends_with_a_case_that_passes(tmp_path):
    run = svmcheck("audit", *FILES, "-C", "10", "--json", "--repair", tmp_path / "right.json")
    assert run.returncode == 1
    assert "training predictions. Saved as" in json.loads(run.stdout)["notes"][-1]
    assert library.check(*library.load_case(tmp_path / "right.json"), tol=1e-6).verdict == "pass"


def test_the_verdict_stands_where_there_is_no_optimum(tmp_path):
    problem = library.Problem([[0], [1], [2]], [0, 1, 0], C=np.inf)
    library.save_case(tmp_path / "case.json", problem, library.Solution(w=[1], b=0))
    run = svmcheck("check", tmp_path / "case.json", "--repair", tmp_path / "right.json")
    assert (run.returncode, "No repair was saved" in run.stdout) == (1, True)
    assert not (tmp_path / "right.json").exists()

    run = svmcheck("check", tmp_path / "case.json", "--repair", tmp_path / "case.json")
    assert (run.returncode, "would replace" in run.stderr) == (2, True)


def test_each_pair_gets_a_file(tmp_path):
    X, y = load_iris(return_X_y=True)
    joblib.dump(SVC().fit(X, y), tmp_path / "m")
    np.savez(tmp_path / "d.npz", X=X, y=y)
    svmcheck("audit", "m", "d.npz", "--allow-pickle", "--repair", "right.json", cwd=tmp_path)
    assert library.load_case(tmp_path / "right-2.json")[0].classes == (1, 2)
    assert len(list(tmp_path.glob("right*"))) == 3


def test_no_part_s_file_replaces_an_input(tmp_path):
    run = svmcheck("audit", FILES[0], tmp_path / "data-0.csv", "--repair", tmp_path / "data.csv")
    assert (run.returncode, "would replace" in run.stderr) == (2, True)


def test_a_missing_folder_is_named_before_the_audit(tmp_path):
    run = svmcheck("audit", *FILES, "--repair", tmp_path / "absent" / "right.json")
    assert (run.returncode, run.stdout) == (2, "")
    assert "a folder that exists" in " ".join(run.stderr.split())
