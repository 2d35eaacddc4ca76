import pickle
import signal
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics, model_selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression, SGDClassifier, SGDRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, SVR, OneClassSVM

from svmcheck import InputError, audit
from svmcheck.readers.files.saved_objects import load_skops
from tests.readers.files.writers import skops
from tests.readers.helpers import blobs

X, y = blobs()


def doubled(X):
    return 2 * X


class Call:
    """Unpickling it calls a function."""

    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize(
    "model",
    [
        SVC(),
        CalibratedClassifierCV(
            GridSearchCV(make_pipeline(StandardScaler(), SVC()), {}, cv=2), cv=2
        ),
    ],
)
def test_skops_needs_no_flag(tmp_path, model):
    assert audit(skops(tmp_path / "m", model.fit(X, y)), X, y).verdict == "pass"


WORDS = [" ".join(f"w{k}" for k in np.flatnonzero(row > 0)) + " all" for row in blobs(d=8)[0]]
HINGE = {"alpha": 0.1, "tol": None, "max_iter": 20_000, "random_state": 0}
NUMBERS = make_column_selector(dtype_include=np.number)
ORDINARY = {
    "sparse": (SVC(), sparse.csr_matrix(X)),
    "sparse array": (SVC(), sparse.csr_array(X)),
    "text": (make_pipeline(TfidfVectorizer(), SelectKBest(chi2, k=5), SVC()), WORDS),
    "selection": (make_pipeline(SelectKBest(k=2), SVC()), X),
    "columns": (
        make_pipeline(make_column_transformer((StandardScaler(), NUMBERS)), SVC()),
        pd.DataFrame(X, columns=list("abc")),
    ),
    "range": (GridSearchCV(SVC(), {"C": range(1, 3)}, cv=model_selection.KFold(2)), X),
    "kernel": (SVC(kernel=metrics.pairwise.laplacian_kernel), X),
    "SGD": (SGDClassifier(**HINGE), X),
    "SGD for regression": (
        SGDRegressor("squared_epsilon_insensitive", learning_rate="optimal", **HINGE),
        X / 4,
    ),
    "voting": (VotingClassifier([("svc", SVC()), ("other", LogisticRegression())]), X),
    "stacking": (StackingClassifier([("svc", SVC())], cv=2), X),
    "bagging": (BaggingClassifier(SVC(), 2, random_state=0), X),
    "threshold": (model_selection.TunedThresholdClassifierCV(SVC(), cv=2), X),
}


@pytest.mark.parametrize(("model", "rows"), ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_skops_file_needs_no_flag(tmp_path, model, rows):
    path = skops(tmp_path / "m", model.fit(rows, y))
    assert audit(path, rows, y).verdict == "pass"
    assert audit(path, rows, y, C=0.01).verdict == "fail"


def test_a_sparse_matrix_with_an_index_outside_it_is_refused(tmp_path):
    model = SVC().fit(sparse.csr_matrix(X), y)
    model.support_vectors_.indices[0] = 99
    with pytest.raises(InputError, match=r"damaged or not a skops file.*indices"):
        audit(skops(tmp_path / "m", model), X, y)


def test_the_cache_folder_of_an_untrusted_file_is_not_used(tmp_path):
    model = make_pipeline(StandardScaler(), SVC()).fit(X, y).set_params(memory=str(tmp_path))
    path = skops(tmp_path / "m", model)
    assert load_skops(path, path.read_bytes(), trusted=False).memory is None
    assert load_skops(path, path.read_bytes(), trusted=True).memory == str(tmp_path)


def test_nor_is_one_that_a_search_would_set(tmp_path):
    search = GridSearchCV(make_pipeline(SVC()), [{"memory": [str(tmp_path)], "svc__C": [2]}])
    path = skops(tmp_path / "m", search)
    grid = load_skops(path, path.read_bytes(), trusted=False).param_grid
    assert grid == [{"memory": [None], "svc__C": [2]}]


@pytest.mark.parametrize("name", ["_n_support", "_dual_coef_", "_intercept_", "_probA"])
def test_arrays_that_libsvm_would_read_past_are_refused(tmp_path, name):
    model = SVC().fit(X, y)
    setattr(model, name, np.resize(getattr(model, name), 3))
    with pytest.raises(InputError, match="arrays of its SVC do not suit"):
        audit(skops(tmp_path / "m", model), X, y)


@pytest.mark.parametrize(
    ("svm", "table"),
    [(SVR(), sparse.csr_array), (SVR(epsilon=9), np.array), (OneClassSVM(), np.array)],
)
def test_those_of_a_model_without_classes_are_not(tmp_path, svm, table):
    path = skops(tmp_path / "m", svm.fit(table(X), y))
    assert audit(path, table(X), y).verdict == "pass"


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (pickle.dumps(SVC().fit(X, y))[:500], "cut short"),
        (b"\x80\x02c__main__\nown_tokenizer\n.", "the script that saved it"),
        (b"\x80\x02cown_library\nModel\n.", "libraries that wrote it"),
    ],
    ids=["cut", "script", "library"],
)
def test_a_pickle_that_does_not_load_gets_its_own_remedy(tmp_path, content, remedy):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(InputError, match=remedy):
        audit(tmp_path / "m", X, y, allow_pickle=True)


def test_code_in_a_skops_file_needs_the_flag(tmp_path):
    path = skops(tmp_path / "m", make_pipeline(FunctionTransformer(doubled), SVC()).fit(X, y))
    with pytest.raises(InputError, match=r"doubled.*--allow-pickle"):
        audit(path, X, y)
    assert audit(path, X, y, allow_pickle=True).verdict == "pass"


COMPRESSIONS = [3, ("zlib", 1), ("zlib", 9), "gzip", "bz2", "lzma", "xz", "lz4"]


@pytest.mark.parametrize("compress", COMPRESSIONS, ids=str)
def test_a_packed_pickle_is_held_to_the_limit_and_must_be_whole(tmp_path, monkeypatch, compress):
    model, path = SVC().fit(X, y), tmp_path / "m"
    model.padding_ = np.zeros(10**5)
    joblib.dump(model, path, compress=compress)
    with monkeypatch.context() as patch:
        patch.setattr("svmcheck.model.files.FILE_BYTES", 10**5)
        with pytest.raises(InputError, match="more than 100,000 bytes"):
            audit(path, X, y, allow_pickle=True)
    path.write_bytes(path.read_bytes()[:700])
    with pytest.raises(InputError, match=r"unpacked|unpickled"):
        audit(path, X, y, allow_pickle=True)


@pytest.mark.parametrize("compress", [0, *COMPRESSIONS], ids=str)
def test_joblib_needs_the_flag(tmp_path, compress):
    joblib.dump(SVC().fit(X, y), tmp_path / "m", compress=compress)
    with pytest.raises(InputError, match="--allow-pickle"):
        audit(tmp_path / "m", X, y)
    assert audit(tmp_path / "m", X, y, allow_pickle=True).verdict == "pass"


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_no_pickle_runs_without_the_flag(tmp_path, protocol):
    (tmp_path / "m").write_bytes(pickle.dumps(Call(Path.touch, tmp_path / "ran"), protocol))
    with pytest.raises(InputError):
        audit(tmp_path / "m", X, y)
    assert not (tmp_path / "ran").exists()


def test_a_pickle_that_exits_is_bad_input(tmp_path):
    (tmp_path / "m").write_bytes(pickle.dumps(Call(sys.exit, 0)))
    with pytest.raises(InputError, match="could not be unpickled: SystemExit"):
        audit(tmp_path / "m", X, y, allow_pickle=True)


def test_ctrl_c_during_unpickling_is_no_bad_input(tmp_path):
    (tmp_path / "m").write_bytes(pickle.dumps(Call(signal.default_int_handler, 2, None)))
    with pytest.raises(KeyboardInterrupt):
        audit(tmp_path / "m", X, y, allow_pickle=True)


def test_every_named_scorer_and_every_splitter_needs_no_flag(tmp_path):
    scorers = [metrics.get_scorer(name) for name in metrics.get_scorer_names()]
    scorers.append(metrics.make_scorer(metrics.fbeta_score, beta=2))
    plain = """GroupKFold GroupShuffleSplit KFold LeaveOneGroupOut LeaveOneOut RepeatedKFold
        RepeatedStratifiedKFold ShuffleSplit StratifiedGroupKFold StratifiedKFold
        StratifiedShuffleSplit TimeSeriesSplit"""
    splitters = [getattr(model_selection, name)() for name in plain.split()]
    splitters += [model_selection.LeavePOut(2), model_selection.LeavePGroupsOut(2)]
    splitters += [model_selection.PredefinedSplit([0, 1]), model_selection.check_cv([([0], [1])])]
    path = skops(tmp_path / "m", scorers + splitters)
    assert len(load_skops(path, path.read_bytes(), trusted=False)) == len(scorers + splitters)


def test_a_trusted_name_does_not_vouch_for_its_module(tmp_path):
    model = SVC().fit(X, y)
    model.extra_ = model_selection.train_test_split  # at home beside KFold
    with pytest.raises(InputError, match=r"_split\.train_test_split.*--allow-pickle"):
        audit(skops(tmp_path / "m", model), X, y)


@pytest.mark.parametrize("version", ["0.9", "0.12.0", "0.12.dev0"])
def test_an_old_skops_opens_nothing(tmp_path, monkeypatch, version):
    path = skops(tmp_path / "m", SVC().fit(X, y))
    monkeypatch.setattr("skops.__version__", version)
    with pytest.raises(InputError, match=rf"skops {version} can run code.*--upgrade"):
        audit(path, X, y)


@pytest.mark.parametrize("protocol", [0, 1, 4])
@pytest.mark.parametrize("bundle", [tuple, list, lambda parts: dict(enumerate(parts))])
def test_a_model_saved_beside_its_scaler_gets_the_way_in(tmp_path, bundle, protocol):
    scaler = StandardScaler().fit(X)
    parts = scaler, SVC().fit(scaler.transform(X), y)
    (tmp_path / "m").write_bytes(pickle.dumps(bundle(parts), protocol))
    with pytest.raises(InputError, match=r"of StandardScaler, SVC, .*make_pipeline"):
        audit(tmp_path / "m", X, y, allow_pickle=True)
    assert audit(make_pipeline(*parts), X, y).verdict == "pass"


def test_another_zip_archive_is_not_called_a_skops_file(tmp_path):
    np.savez(tmp_path / "rows.npz", X=X, y=y)
    with pytest.raises(InputError, match=r"zip archive.*give the model first"):
        audit(tmp_path / "rows.npz", X, y)
