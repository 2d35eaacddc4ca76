import json

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, SVR, OneClassSVM

from tests import shared
from tests.adapters.files.writers import skops
from tests.adapters.helpers import clusters
from tests.cli.program import svmcheck, unwrapped

CODES = {"pass": 0, "fail": 1, "refuse": 2, "inconclusive": 3}
X, y = clusters(("a", "b", "c"))
FRAME = pd.DataFrame(X, columns=["u", "v", "w"])


def recorded_models():
    entries = json.loads((shared.MODELS / "index.json").read_text())
    return {entry["model"]: entry for entry in entries}


@shared.each("entry", recorded_models)
def test_recorded_models(entry):
    stated = entry["stated_options"]
    flags = [f"--class-weight={k}={w}" for k, w in stated.get("class_weights", {}).items()]
    flags += [
        f"--{key}={stated[key]}" for key in ("nu", "epsilon", "loss", "intercept") if key in stated
    ]
    flags += ["-C", stated["C"]] if "C" in stated else []
    run = svmcheck("audit", shared.MODELS / entry["model"], shared.MODELS / entry["data"], *flags)
    assert run.returncode == CODES[entry["verdict"]], run.stdout + run.stderr


def test_the_output_says_how_the_data_was_read_and_what_was_inferred():
    text = unwrapped(svmcheck("audit", "examples/rings.model", "examples/rings.txt").stdout)
    assert "Read rings.txt, in LIBSVM's format: 60 rows, 2 features" in text
    assert "the verdict is for an inferred C = 10." in text


def test_a_pickled_pipeline_gets_its_columns_by_name(tmp_path):
    frame = FRAME.assign(colour=np.resize(["red", "blue", "tan"], len(y)), big=X[:, 0] > 1)
    frame.loc[3, "v"] = np.nan
    encode = make_column_transformer(
        (OneHotEncoder(), ["colour", "big"]), remainder=SimpleImputer()
    )
    joblib.dump(make_pipeline(encode, SVC()).fit(frame, y), tmp_path / "m")
    frame.assign(kind=y).iloc[:, ::-1].to_csv(tmp_path / "d", sep=";")
    assert svmcheck("audit", tmp_path / "m", tmp_path / "d").returncode == 2
    run = svmcheck("audit", tmp_path / "m", tmp_path / "d", "--allow-pickle")
    assert (run.returncode, "the label in column 'kind'" in unwrapped(run.stdout)) == (0, True)


@pytest.mark.parametrize("model", [SVR(), OneClassSVM()], ids=str)
def test_a_failure_is_saved_as_a_case(tmp_path, model):
    FRAME.to_csv(tmp_path / "d", index=False)
    path = skops(tmp_path / "m", model.fit(X[:, 1:], X[:, 0]))
    stated = ("--epsilon", 0.5) if isinstance(model, SVR) else ("--nu", 0.2)
    run = svmcheck(
        "audit", path, tmp_path / "d", "--label", "u", *stated, "--save-case", tmp_path / "c"
    )
    replay = svmcheck("check", tmp_path / "c")
    assert run.returncode == replay.returncode == 1
    assert "wrong_C" in replay.stdout
