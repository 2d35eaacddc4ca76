"""Pickles that real older versions of scikit-learn made. old_pickles/make.py makes them again."""

import json
import pickle
import warnings
import zipfile

import pytest
import sklearn

from svmcheck import InputError, audit
from tests.readers.files.old_pickles.make import FOLDER, ROWS, X, models, y
from tests.readers.helpers import outcome

VERSIONS = ("1.0.2", "1.2.2", "1.5.2")
NAMES = tuple(models(early=False))


def saved(version, name):
    with zipfile.ZipFile(FOLDER / f"{version}.zip") as archive:
        return archive.read(name)


def loaded(version, name):
    with warnings.catch_warnings(action="ignore"):  # of the version
        return pickle.loads(saved(version, f"{name}.pkl"))


def still_predicts(version, name):
    """As it did under the version that saved it. That depends on the one installed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            labels = loaded(version, f"sound/{name}").predict(ROWS.get(name, X))
    except (AttributeError, TypeError, ValueError):
        return False
    return labels.tolist() == json.loads(saved(version, f"sound/{name}.json"))


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", NAMES)
def test_what_still_predicts_is_audited_and_the_rest_names_the_versions(tmp_path, version, name):
    rows, path = ROWS.get(name, X), tmp_path / "model.pkl"
    path.write_bytes(saved(version, f"sound/{name}.pkl"))
    try:
        result = audit(path, rows, y, allow_pickle=True)
    except InputError as error:
        result = str(error)
    if isinstance(result, str):
        assert not still_predicts(version, name) or "ignores its IDF" in result
        assert version in result
        assert sklearn.__version__ in result
        return
    assert (result.verdict, version in " ".join(result.notes)) == ("pass", True)
    model = loaded(version, f"early/{name}")
    before, result = pickle.dumps(model), audit(model, rows, y)
    assert outcome(result) == ("fail", "not_converged")
    if name != "boosting":  # each round depends on the one before
        assert audit(result.repair().estimator, rows, y).verdict == "pass"
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("version", VERSIONS)
def test_the_commonest_pipeline_is_never_refused(version):
    assert audit(loaded(version, "sound/scaled"), X, y).verdict == "pass"
    assert audit(loaded(version, "early/scaled"), X, y).verdict == "fail"


def test_a_repaired_file_is_one_of_todays(tmp_path):
    (tmp_path / "old.pkl").write_bytes(saved("1.2.2", "early/scaled.pkl"))
    repaired = audit(tmp_path / "old.pkl", X, y, allow_pickle=True).repair().estimator
    assert "SVC" in repr(pickle.loads(pickle.dumps(repaired)))  # which asks for every parameter


@pytest.mark.slow
@pytest.mark.parametrize("name", ["scaled", "sgd", "calibrated"])
def test_better_settings(name):
    settings = audit(loaded("1.2.2", f"early/{name}"), X, y).better_settings()
    assert settings
    assert audit(models(early=True)[name].set_params(**settings).fit(X, y), X, y).verdict == "pass"


def test_an_object_that_no_longer_predicts_names_the_way_in():
    with pytest.raises(InputError, match=r"another version of scikit-learn.*skl2onnx"):
        audit(loaded("1.0.2", "sound/calibrated"), X, y)


def test_a_tfidf_that_has_lost_its_weights_is_refused_until_it_is_mended():
    model, words = loaded("1.2.2", "sound/tfidf"), ROWS["tfidf"]
    today = models(early=False)["tfidf"].fit(words, y)[0].transform(words)
    assert abs(model[0].transform(words) - today).max() > 0.01
    with pytest.raises(InputError, match="ignores its IDF weights"):
        audit(model, words, y)
    model[0]._tfidf.idf_ = model[0]._tfidf._idf_diag.diagonal()
    assert audit(model, words, y).verdict == "pass"
