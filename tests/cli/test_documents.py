"""Text pipelines from the command line."""

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from tests.cli.program import svmcheck, unwrapped

WORDS = ["good", "bad", "très", "film,", "plot\n", '"so"', "dull;", "fine", "at 10:30", "NA"]
rng = np.random.default_rng(0)
TEXTS = [" ".join(rng.choice(WORDS, rng.integers(1, 9))) for _ in range(60)]
TABLE = pd.DataFrame({"body": TEXTS, "stars": rng.integers(5, size=60)})
TABLE["label"] = ["pos" if "good" in text or "fine" in text else "neg" for text in TEXTS]
BY_NAME = make_column_transformer((TfidfVectorizer(), "body"), remainder="passthrough")


@pytest.mark.sweep(one_in=2)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("step", "columns", "svm"),
    [
        (TfidfVectorizer(), "body", LinearSVC(tol=1e-8)),
        (CountVectorizer(analyzer="char"), "body", SVC()),
        (HashingVectorizer(n_features=64), "body", SVC(kernel="linear")),
        (BY_NAME, ["body", "stars"], LinearSVC(tol=1e-8)),
    ],
)
def test_a_sound_pipeline_passes_and_one_stopped_early_fails(tmp_path, step, columns, svm):
    TABLE[:40].to_csv(train := tmp_path / "train", index=False, encoding="cp1252")
    TABLE[40:].to_csv(test := tmp_path / "test", index=False)
    model = make_pipeline(step, svm)
    for code in (0, 1):
        joblib.dump(model.fit(TABLE[columns][:40], TABLE.label[:40]), tmp_path / "m")
        run = svmcheck("audit", tmp_path / "m", train, "--test", test, "--allow-pickle")
        assert run.returncode == code, run.stdout + run.stderr
        svm.set_params(max_iter=1)
    assert "of 20 test predictions" in unwrapped(run.stdout)


@pytest.mark.sweep(one_in=2)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("max_iter", "code"), [(-1, 0), (1, 1)])
def test_several_tags_of_a_column_that_is_named(tmp_path, max_iter, code):
    table = TABLE.assign(title="a short title", liked=TABLE.label == "pos", odd=TABLE.stars % 2)
    table.to_csv(data := tmp_path / "train", index=False)
    model = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(SVC(max_iter=max_iter)))
    joblib.dump(model.fit(table.body, table[["liked", "odd"]].astype(int)), tmp_path / "m")
    columns = ("--text", "body", "--label", "liked,odd")
    run = svmcheck("audit", tmp_path / "m", data, *columns, "--allow-pickle")
    assert run.returncode == code, run.stdout + run.stderr


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_documents_in_another_code_page_raise_no_false_alarm(tmp_path):
    table = TABLE.assign(body=TABLE.body.str.replace("très", "да").str.replace("good", "хорошо"))
    table.to_csv(data := tmp_path / "train", index=False, encoding="cp1251")
    model = make_pipeline(TfidfVectorizer(), svm := LinearSVC(tol=1e-8))
    joblib.dump(model.fit(table.body, table.label), tmp_path / "m")
    audit = "audit", tmp_path / "m", data, "--allow-pickle"
    run = svmcheck(*audit)
    assert (run.returncode, "--encoding" in run.stdout) == (3, True), run.stdout
    assert svmcheck(*audit, "--encoding", "cp1251").returncode == 0
    svm.set_params(max_iter=1)
    joblib.dump(model.fit(table.body, table.label), tmp_path / "m")
    assert svmcheck(*audit, "--encoding", "cp1251").returncode == 1
