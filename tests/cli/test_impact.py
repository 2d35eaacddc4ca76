"""`--test` and `--repair-model`, on files as people keep them."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import dump_svmlight_file
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests.auditing.loose import LOOSE_SVC, NEW, X, fit, pair, targets, tight
from tests.cli.program import svmcheck, unwrapped
from tests.optional import libsvm
from tests.readers.files.writers import opencv, skops
from tests.shared import ROOT

Y, NEW_Y = targets("three")
TRAINING, TEST = (
    pd.DataFrame(rows, columns=list("abcde")).assign(kind=y) for rows, y in ((X, Y), (NEW, NEW_Y))
)
SHUFFLED = TEST.set_index(np.random.default_rng(0).permutation(1000)[:300])
RINGS = ROOT / "examples" / "rings_stopped_early.model", ROOT / "examples" / "rings.txt", "-C", "10"


def sparse_file(path, frame):
    dump_svmlight_file(frame[list("abcde")], frame["kind"], str(path), zero_based=False)


WRITERS = {
    "the same": (lambda path: TEST.to_csv(path, index=False), True),
    "other order, and an index": (lambda path: TEST[TEST.columns[::-1]].to_csv(path), True),
    "no labels": (lambda path: TEST[list("abcde")].to_csv(path, index=False), False),
    "no header": (lambda path: TEST.to_csv(path, index=False, header=False), True),
    "bare features": (lambda path: np.savetxt(path, NEW, delimiter=","), False),
    "sparse": (lambda path: sparse_file(path, TEST), True),
    "npz": (lambda path: np.savez(path, X=NEW, y=NEW_Y), True),
    "npz, no labels": (lambda path: np.savez(path, X=NEW, ids=np.arange(300)), False),
    "npz, both sets": (lambda p: np.savez(p, X_train=X, y_train=Y, X_test=NEW, y_test=NEW_Y), True),
    "label renamed": (lambda path: TEST.rename(columns={"kind": "Kind"}).to_csv(path), True),
    "an index, no header": (lambda path: SHUFFLED.to_csv(path, header=False), True),
    "an index alone": (lambda path: SHUFFLED[list("abcde")].to_csv(path, header=False), False),
    "sparse, from 0": (lambda path: dump_svmlight_file(NEW, NEW_Y, str(path)), True),
}


@pytest.fixture(scope="module")
def due():
    model, best = (fit(each, X, Y) for each in (LOOSE_SVC, tight(LOOSE_SVC)))
    changed = np.flatnonzero(model.predict(NEW) != best.predict(NEW)).tolist()
    return model, changed, best.score(NEW, NEW_Y)


def impact_in(folder, *arguments):
    run = svmcheck("audit", *arguments, "--json", cwd=folder)
    assert run.returncode == 1, run.stderr
    return json.loads(run.stdout)["impact"]


@pytest.mark.parametrize("named", [False, True], ids=["array", "frame"])
@pytest.mark.parametrize("layout", WRITERS)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.sweep(one_in=3)
def test_the_test_file_need_not_be_laid_out_as_the_training_file(tmp_path, due, layout, named):
    (write, labelled), (model, changed, score) = WRITERS[layout], due
    skops(tmp_path / "m", fit(LOOSE_SVC, TRAINING[list("abcde")], Y) if named else model)
    TRAINING.to_csv(tmp_path / "train.csv", index=False)
    write(tmp_path / "test.npz")
    impact = impact_in(tmp_path, "m", "train.csv", "--test", "test.npz")
    assert (impact["changed_rows"], impact["optimal_score"]) == (
        changed,
        score if labelled else None,
    )


@pytest.mark.sweep(one_in=4)
@pytest.mark.parametrize("layout", [k for k in WRITERS if "order" not in k])
@pytest.mark.parametrize(
    "write",
    [
        lambda path: TRAINING.to_csv(path),
        lambda path: TRAINING.to_csv(path, index=False, header=False),
        lambda path: sparse_file(path, TRAINING),
    ],
    ids=["index", "no header", "sparse"],
)
def test_nor_the_training_file_as_the_test_file(tmp_path, due, write, layout):
    skops(tmp_path / "m", due[0])
    write(tmp_path / "train"), WRITERS[layout][0](tmp_path / "test.npz")
    impact = impact_in(tmp_path, "m", "train", "--test", "test.npz")
    score = due[2] if WRITERS[layout][1] else None
    assert (impact["changed_rows"], impact["optimal_score"]) == (due[1], score)


def test_a_label_that_is_named_as_one_may_stand_anywhere(tmp_path, due):
    skops(tmp_path / "m", due[0])
    TRAINING.to_csv(tmp_path / "train", index=False, header=False)
    TEST[["kind", *"abcde"]].rename(columns={"kind": "target"}).to_csv(tmp_path / "test")
    assert impact_in(tmp_path, "m", "train", "--test", "test")["optimal_score"] == due[2]


def test_text_columns_are_found_without_a_header(tmp_path):
    training, test = (frame.assign(a=np.where(frame.a > 0, "u", "v")) for frame in (TRAINING, TEST))
    encoder = make_column_transformer((OneHotEncoder(), ["a"]), remainder="passthrough")
    model = fit(make_pipeline(encoder, LOOSE_SVC), training.drop(columns="kind"), Y)
    joblib.dump(model, tmp_path / "m")
    training.to_csv(tmp_path / "train", index=False)
    test.to_csv(tmp_path / "test", index=False, header=False)
    impact = impact_in(tmp_path, "m", "train", "--allow-pickle", "--test", "test")
    assert impact["score"] == model.score(test.drop(columns="kind"), NEW_Y)


def test_a_sparse_file_with_more_features_is_not_cut(tmp_path):
    opencv(tmp_path / "m.xml", X, Y)
    sparse_file(tmp_path / "train", TRAINING)
    dump_svmlight_file(np.hstack([NEW, NEW]), NEW_Y, str(tmp_path / "test"), zero_based=False)
    run = svmcheck("audit", "m.xml", "train", "--test", "test", cwd=tmp_path)
    assert (run.returncode, "has 10 features" in unwrapped(run.stderr)) == (2, True)


def test_a_table_of_test_rows_beside_sparse_training_data(tmp_path, due):
    skops(tmp_path / "m", due[0])
    sparse_file(tmp_path / "train.txt", TRAINING)
    for columns, score in ((list("abcde"), None), ([*"abcde", "kind"], due[2])):
        TEST[columns].to_csv(tmp_path / "test.csv", index=False)
        impact = impact_in(tmp_path, "m", "train.txt", "--test", "test.csv")
        assert (impact["changed_rows"], impact["optimal_score"]) == (due[1], score)


def test_weights_belong_to_training_and_one_test_row_will_do(tmp_path):
    skops(tmp_path / "m", fit(LOOSE_SVC, X, Y))
    for name, frame in (("train.csv", TRAINING), ("test.csv", TEST[:1])):
        frame.assign(w=1.0).to_csv(tmp_path / name, index=False)
    impact = impact_in(tmp_path, "m", "train.csv", "--sample-weight", "w", "--test", "test.csv")
    assert (impact["rows"], impact["metric"]) == (1, "accuracy")


@pytest.mark.parametrize(("label", "metric"), [(0, None), (1, "accuracy")])
def test_the_labels_of_one_class_count_only_if_they_are_its_own(tmp_path, label, metric):
    skops(tmp_path / "m", pair("OneClassSVM")[0])
    sparse_file(tmp_path / "train.txt", TRAINING)
    sparse_file(tmp_path / "test.txt", TEST.assign(kind=label))
    assert impact_in(tmp_path, "m", "train.txt", "--test", "test.txt")["metric"] == metric


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (TEST.drop(columns="c"), "lacks the column 'c'"),
        (TEST.assign(kind="other"), "labels must be the model's"),
        (TEST.assign(a="high"), "not a number"),
    ],
    ids=["column", "labels", "text"],
)
def test_a_bad_test_file_is_named(tmp_path, frame, message):
    opencv(tmp_path / "m.xml", X, Y)
    TRAINING.to_csv(tmp_path / "train.csv", index=False)
    frame.to_csv(tmp_path / "test.csv", index=False)
    run = svmcheck("audit", "m.xml", "train.csv", "--test", "test.csv", cwd=tmp_path)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in unwrapped(run.stderr)


def test_the_impact_comes_between_the_verdict_and_the_remedy():
    text = unwrapped(svmcheck("audit", *RINGS, "-v").stdout)
    order = "FAIL", "predictions change", "not_converged", "-e 1e-05", "--repair-model FILE", "psd"
    places = [text.index(words) for words in order]
    assert places == sorted(places)


def test_a_failed_audit_ends_with_a_model_that_passes(tmp_path):
    for _ in range(2):
        run = svmcheck("audit", *RINGS, "--repair-model", "right.model", cwd=tmp_path)
        assert (run.returncode, "is saved as right.model" in unwrapped(run.stdout)) == (1, True)
        assert "use the repaired model: right.model." in unwrapped(run.stdout)
    assert svmcheck("audit", tmp_path / "right.model", *RINGS[1:]).returncode == 0


@pytest.mark.parametrize("classes", [2, 3])
def test_a_repair_that_needs_c_is_offered_only_with_it(tmp_path, classes):
    rows = np.random.default_rng(0).normal(size=(60, 5))
    y = np.arange(60) % classes
    sparse_file(tmp_path / "d", pd.DataFrame(rows, columns=list("abcde")).assign(kind=y))
    libsvm().svm_save_model(str(tmp_path / "m"), libsvm().svm_train(y, rows, "-q -c 1e4 -e 1"))
    for flags in [], ["-C", "1e4"]:
        run = svmcheck("audit", "m", "d", *flags, cwd=tmp_path)
        text = unwrapped(run.stdout)
        assert (run.returncode, "Train again with -e" in text) == (1, True)
        assert ("use the repaired model" in text) == bool(flags)


def test_a_refusal_is_a_note_beside_the_verdict(tmp_path):
    joblib.dump(fit(LOOSE_SVC, X, Y), tmp_path / "m")
    np.savez(tmp_path / "d.npz", X=X + 1, y=Y)
    run = svmcheck("audit", "m", "d.npz", "--allow-pickle", "--repair-model", "new", cwd=tmp_path)
    assert (run.returncode, "No repaired model was saved" in unwrapped(run.stdout)) == (3, True)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--repair-model", RINGS[0]], "would replace the input"),
        (["--repair-model", "notes.txt"], "is not a model in the LIBSVM format"),
        (["--repair-model", "absent/m"], "a folder that exists"),
        (["--repair-model", "m", "--proof", "m"], "would replace m"),
        (["--test", "notes.txt", "--repair-model", "notes.txt"], "would replace the input"),
    ],
    ids=range(5),
)
def test_no_other_file_is_replaced(tmp_path, flags, message):
    (tmp_path / "notes.txt").write_text("mine")
    run = svmcheck("audit", *RINGS, *flags, cwd=tmp_path)
    assert (run.returncode, run.stdout, (tmp_path / "notes.txt").read_text()) == (2, "", "mine")
    assert message in unwrapped(run.stderr)
