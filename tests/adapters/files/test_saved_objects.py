import pickle
from pathlib import Path

import joblib
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from svmcheck import InputError, audit
from tests.adapters.files.writers import skops
from tests.adapters.helpers import blobs

X, y = blobs()


def doubled(X):
    return 2 * X


class Toucher:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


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


def test_code_in_a_skops_file_needs_the_flag(tmp_path):
    path = skops(tmp_path / "m", make_pipeline(FunctionTransformer(doubled), SVC()).fit(X, y))
    with pytest.raises(InputError, match=r"doubled.*--allow-pickle"):
        audit(path, X, y)
    assert audit(path, X, y, allow_pickle=True).verdict == "pass"


@pytest.mark.parametrize("compress", [0, 3, "gzip", "xz"])
def test_joblib_needs_the_flag(tmp_path, compress):
    joblib.dump(SVC().fit(X, y), tmp_path / "m", compress=compress)
    with pytest.raises(InputError, match="--allow-pickle"):
        audit(tmp_path / "m", X, y)
    assert audit(tmp_path / "m", X, y, allow_pickle=True).verdict == "pass"


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_no_pickle_runs_without_the_flag(tmp_path, protocol):
    (tmp_path / "m").write_bytes(pickle.dumps(Toucher(tmp_path / "ran"), protocol))
    with pytest.raises(InputError):
        audit(tmp_path / "m", X, y)
    assert not (tmp_path / "ran").exists()
