import json

import duckdb
import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, SVR, LinearSVC, OneClassSVM

from tests import shared
from tests.cli.program import svmcheck, unwrapped
from tests.readers.files.writers import skops
from tests.readers.helpers import clusters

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


def saved(frame, path):
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
    else:
        words = frame.select_dtypes(exclude="number")
        duckdb.from_df(frame.astype(dict.fromkeys(words, object))).write_parquet(str(path))
    return path


@pytest.mark.parametrize(
    ("name", "regions"),
    [
        ("d.csv", ["EU", "NA", "null"]),
        ("d.parquet", ["EU", "NA", "null"]),
        ("d.parquet", ["01", "1", "3"]),
    ],
)
def test_a_category_or_class_is_not_taken_for_a_gap_or_a_number(tmp_path, name, regions):
    frame, labels = FRAME.assign(region=np.resize(regions, len(y))), np.where(y == "a", "NA", y)
    frame.loc[3, "v"] = np.nan
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["region"]), remainder=SimpleImputer()
    )
    joblib.dump(make_pipeline(encode, LinearSVC(tol=1e-8)).fit(frame, labels), tmp_path / "m")
    data = saved(frame.assign(target=labels), tmp_path / name)
    run = svmcheck("audit", tmp_path / "m", data, "--allow-pickle")
    assert run.returncode == 0, run.stdout + run.stderr
    assert "1 cell read as missing" in unwrapped(run.stdout)


WEIGHTS = np.resize([0.2, 1, 3], len(y))


@pytest.mark.parametrize("name", ["d.csv", "d.parquet"])
@pytest.mark.parametrize("rows", [X, FRAME], ids=["by position", "by name"])
def test_sample_weights_in_a_table(tmp_path, name, rows):
    joblib.dump(SVC().fit(rows, y, WEIGHTS), tmp_path / "m")
    data = saved(FRAME.assign(target=y, mass=WEIGHTS), tmp_path / name)
    run = svmcheck("audit", tmp_path / "m", data, "--allow-pickle", "--sample-weight", "mass")
    assert (run.returncode, "the weights in column 'mass'" in unwrapped(run.stdout)) == (0, True)


def test_sample_weights_in_an_archive_are_used_once_they_are_named(tmp_path):
    joblib.dump(SVC().fit(X, y == "a", WEIGHTS), tmp_path / "m")
    np.savez(tmp_path / "d.npz", X=X, y=y == "a", w=WEIGHTS)
    command = "audit", tmp_path / "m", tmp_path / "d.npz", "--allow-pickle"
    unweighted = unwrapped(svmcheck(*command).stdout)
    assert "'w' not used" in unweighted
    assert "optimal for some sample weights" in unweighted
    assert svmcheck(*command, "--sample-weight", "w").returncode == 0


def test_an_error_that_was_not_foreseen_is_no_fail(tmp_path):
    model = SVC().fit(X, y)
    model.feature_names_in_ = 3
    joblib.dump(model, tmp_path / "m")
    run = svmcheck("audit", tmp_path / "m", "examples/rings.txt", "--allow-pickle", foreseen=False)
    assert (run.returncode, run.stdout) == (4, "")


def test_a_saved_result_that_cannot_be_drawn(tmp_path):
    result = json.loads(svmcheck("check", "examples/wrong_intercept.json", "--json").stdout)
    result["evidence"]["pictures"]["histogram"]["edges"][0] = "NaN"
    (tmp_path / "r").write_text(json.dumps(result))
    run = svmcheck("report", tmp_path / "r", "--html", tmp_path / "r.html")
    assert (run.returncode, "is damaged" in run.stderr) == (2, True)


def test_balanced_class_weights_on_even_classes_are_no_weights():
    files = "examples/rings.model", "examples/rings.txt"
    assert svmcheck("audit", *files, "-C", 10, "--class-weight", "balanced").returncode == 0
