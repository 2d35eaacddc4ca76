"""A repaired file is loaded by its real library, and predicts there as a tight fit does."""

import pickle

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR

from svmcheck import InputError, audit
from tests.auditing.loose import LOOSE_SVC, NEW, X, fit, pair, sgd, targets, tight
from tests.optional import liblinear, libsvm
from tests.readers.files.test_e1071 import standardised
from tests.readers.files.writers import onnx, opencv, skops
from tests.readers.helpers import as_dicts, train

THREE, VALUES, ONES = (targets(name)[0] for name in ("three", "values", "none"))
TWO = 1 * (targets("two")[0] == targets("two")[0][0])  # the larger label comes first


def saved(path, X, y, new=NEW, **stated):
    """The path of the repaired model, and the impact on new rows."""
    result, target = audit(path, X, y, X_test=new, **stated), path.with_stem("repaired")
    assert result.verdict == "fail"
    result.repair().save_model(target)
    assert audit(target, X, y, **stated).verdict == "pass"
    return target, result.impact


def assert_mended(old, new, best, impact):
    """Each is the predictions of a model, by its own library."""
    assert_allclose(new, best, atol=2e-3)
    if impact.picture.classes:
        assert impact.changed_rows.tolist() == np.flatnonzero(np.not_equal(old, best)).tolist()
    assert impact.changed > 0


def by_libsvm(path, rows=NEW, options=""):
    rows = sparse.csr_matrix(rows) if isinstance(rows, np.ndarray) else rows
    return libsvm().svm_predict([], rows, libsvm().svm_load_model(str(path)), f"-q {options}")


@pytest.mark.parametrize(
    ("y", "options", "stated"),
    [
        (TWO, "-c 5 -e 1.5", {"C": 5}),
        (1 - TWO, "-c 5 -t 1 -r 1 -e 1.5", {"C": 5}),
        (THREE, "-c 2 -t 0 -w7 3 -e 1.9", {"C": 2, "class_weight": {7: 3}}),
        (TWO, "-s 1 -e 0.9", {"nu": 0.5}),  # with more classes, svm_predict overruns its buffer
        (ONES, "-s 2 -n 0.3 -e 3", {"nu": 0.3}),
        (VALUES, "-s 3 -e 1", {"C": 1, "epsilon": 0.1}),
        (VALUES, "-s 4 -e 1", {"C": 1, "nu": 0.5}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.sweep(one_in=2)
def test_libsvm(tmp_path, y, options, stated):
    old, best = tmp_path / "old.model", tmp_path / "best.model"
    train(old, X, y, options), train(best, X, y, f"{options} -e 1e-10")
    new, impact = saved(old, X, y, **stated)
    assert_mended(*(by_libsvm(path)[0] for path in (old, new, best)), impact)
    assert_allclose(by_libsvm(new)[2], by_libsvm(best)[2], atol=2e-3)


def test_libsvm_counting_from_zero_and_with_new_features(tmp_path):
    old, best = tmp_path / "old.model", tmp_path / "best.model"
    rows, wider = as_dicts(X, 0), as_dicts(np.column_stack([NEW, NEW[:, 0]]), 0)
    train(old, rows, THREE, "-g 0.2 -e 1.5"), train(best, rows, THREE, "-g 0.2 -e 1e-10")
    new, impact = saved(old, rows, THREE, wider, C=1)
    assert_mended(*(by_libsvm(path, wider)[0] for path in (old, new, best)), impact)


def test_libsvm_with_a_precomputed_kernel(tmp_path):
    old, best = tmp_path / "old.model", tmp_path / "best.model"
    rows, fresh = (
        as_dicts(np.column_stack([1 + np.arange(len(A)) % 120, rbf_kernel(A, X)]), 0)
        for A in (X, NEW)
    )
    train(old, rows, THREE, "-t 4 -e 1.5"), train(best, rows, THREE, "-t 4 -e 1e-10")
    new, impact = saved(old, rows, THREE, fresh, C=1)
    assert_mended(*(by_libsvm(path, fresh)[0] for path in (old, new, best)), impact)
    assert audit(old, rows, THREE, C=1, X_test=rbf_kernel(NEW, X)).impact.changed == impact.changed
    with pytest.raises(InputError, match="each of the 120 training rows"):
        audit(old, rows, THREE, C=1, X_test=NEW)


@pytest.mark.parametrize("y", [TWO, 1 - TWO, THREE], ids=["1 first", "0 first", "three"])
def test_libsvm_s_probabilities_are_fitted_again(tmp_path, y):
    old, best = tmp_path / "old.model", tmp_path / "best.model"
    train(old, X, y, "-c 5 -b 1 -e 1.9"), train(best, X, y, "-c 5 -b 1 -e 1e-10")
    new, _ = saved(old, X, y, C=5)
    lines = [[k for k in p.read_text().splitlines() if k.startswith("prob")] for p in (old, new)]
    assert not set(lines[0]) & set(lines[1])
    ours, theirs = (np.array(by_libsvm(path, options="-b 1")[2]) for path in (new, best))
    assert np.abs(ours - theirs).mean() < 0.05  # their folds are random


def test_an_estimate_of_the_noise_is_not_left_stale(tmp_path):
    train(tmp_path / "m", X, VALUES, "-s 3 -b 1 -e 1")
    with pytest.raises(InputError, match="fitted to the old model"):
        audit(tmp_path / "m", X, VALUES, C=1, epsilon=0.1).repair().save_model(tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_all_digits_mend_a_file_that_eight_have_lost(tmp_path):
    far = X + 1e6
    train(tmp_path / "m.model", as_dicts(far), TWO, "-g 0.2")
    assert audit(tmp_path / "m.model", far, TWO, C=1).cause == "low_precision"
    saved(tmp_path / "m.model", far, TWO, NEW + 1e6, C=1)


@pytest.mark.parametrize("name", ["m.yscale", "lost.yscale"])
def test_e1071_s_scaling_of_features_and_targets(tmp_path, name):
    rows, y, new_y = 5 * X + 20, *(50 * t + 7 for t in targets("values"))
    scaled = standardised(rows, tmp_path / "m.scale"), standardised(y, tmp_path / name)
    train(tmp_path / "m.svm", *scaled, "-s 3 -e 1")
    result = audit(tmp_path / "m.svm", rows, y, C=1, epsilon=0.1, X_test=5 * NEW + 20, y_test=new_y)
    new, t = (NEW - X.mean(axis=0)) / X.std(axis=0, ddof=1), (new_y - y.mean()) / y.std(ddof=1)
    best = SVR(gamma="auto", tol=1e-10).fit(*scaled)
    assert result.impact.optimal_score == pytest.approx(best.score(new, t), abs=1e-5)
    assert "tolerance=" in result.remedy
    result.repair().save_model(tmp_path / "new.svm")
    assert_allclose(by_libsvm(tmp_path / "new.svm", new)[0], best.predict(new), atol=1e-4)


@pytest.mark.parametrize(
    ("y", "options", "exact", "stated"),
    [
        (TWO, "-s 1 -e 9", "-s 2", {}),
        (1 - TWO, "-s 1 -B 3 -e 9", "-s 2 -B 3", {"class_weight": {}}),
        (THREE, "-s 1 -B 1 -w7 2 -e 9", "-s 2 -B 1 -w7 2", {"class_weight": {7: 2}}),
        (VALUES, "-s 12 -B 1 -e 9", "-s 11 -B 1", {"epsilon": 0.1}),
        (ONES, "-s 21 -n 0.3 -e 900", "-s 21 -n 0.3", {"nu": 0.3}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.sweep(one_in=2)
def test_liblinear(tmp_path, y, options, exact, stated):
    library, paths = liblinear(), (tmp_path / "old.model", tmp_path / "best.model")
    rows, fresh = (A + 3 * (y is ONES) for A in (X, NEW))
    for path, words in zip(paths, (options, f"{exact} -e 1e-10"), strict=True):
        library.save_model(str(path), library.train(y, sparse.csr_matrix(rows), f"-q {words}"))
    new, impact = saved(paths[0], rows, y, fresh, **stated | ({} if y is ONES else {"C": 1}))
    models = (library.load_model(str(path)) for path in (paths[0], new, paths[1]))
    assert_mended(*(library.predict([], as_dicts(fresh), each, "-q")[0] for each in models), impact)


def test_a_live_model_is_repaired_as_one_of_its_own_class(tmp_path):
    for package, predict, model, best in (
        (
            libsvm(),
            "svm_predict",
            *(train(tmp_path / "m", X, THREE, f"-e {e}") for e in (1.5, 1e-9)),
        ),
        (
            liblinear(),
            "predict",
            *(liblinear().train(THREE, as_dicts(X), f"-q -s 2 -e {e}") for e in (0.9, 1e-9)),
        ),
    ):
        mended = audit(model, X, THREE, C=1, class_weight={}).repair().estimator
        assert type(mended) is type(model)
        ours, theirs = (
            getattr(package, predict)([], as_dicts(NEW), m, "-q") for m in (mended, best)
        )
        assert_allclose(ours[2], theirs[2], atol=1e-3)


@pytest.mark.sweep(one_in=5)
@pytest.mark.parametrize("suffix", ["xml", "yml", "json", "yml.gz"])
@pytest.mark.parametrize("kernel", ["RBF", "LINEAR"])
@pytest.mark.parametrize(
    ("kind", "y", "settings"),
    [
        ("C_SVC", THREE, {"C": 2, "ClassWeights": np.array([2, 0.5, 1])}),
        ("NU_SVC", TWO, {"Nu": 0.6}),
        ("ONE_CLASS", ONES, {"Nu": 0.25}),
        ("EPS_SVR", VALUES, {"C": 2, "P": 0.2}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_opencv(tmp_path, kind, y, settings, kernel, suffix):
    rows, fresh = (A + 3 * (y is ONES) for A in (X, NEW))
    old, best = (
        opencv(tmp_path / f"{name}.{suffix}", rows, y, kind, kernel, iterations, **settings)
        for name, iterations in (("old", 4), ("best", 10**7))
    )
    result, new = audit(old, rows, y, X_test=fresh), tmp_path / f"new.{suffix}"
    result.repair().save_model(new)
    assert audit(new, rows, y).verdict == "pass"
    models = (pytest.importorskip("cv2").ml.SVM_load(str(path)) for path in (old, new, best))
    assert_mended(*(m.predict(fresh.astype(np.float32))[1].ravel() for m in models), result.impact)


def by_onnx(path, output=0):
    session = pytest.importorskip("onnxruntime").InferenceSession(path)
    return session.run(None, {"X": NEW.astype(np.float32)})[output]


@pytest.mark.parametrize(
    ("name", "stated"),
    [
        ("SVC", {"C": 5}),
        ("pipeline", {"C": 5}),
        ("NuSVC", {"nu": 0.5}),
        ("SVR", {"C": 3, "epsilon": 0.1}),
        ("OneClassSVM", {"nu": 0.3}),
        ("LinearSVC", {"C": 1, "loss": "squared_hinge", "intercept": "penalized"}),
        ("LinearSVC, no b", {"C": 1, "loss": "squared_hinge", "intercept": "none"}),
        ("LinearSVR", {"C": 1, "loss": "hinge", "intercept": "penalized", "epsilon": 0}),
    ],
)
@pytest.mark.sweep(one_in=2)
def test_onnx(tmp_path, name, stated):
    model, best, y, _ = pair(name)
    stated |= {"intercept_scaling": 1} if stated.get("intercept") == "penalized" else {}
    new, impact = saved(onnx(tmp_path / "old.onnx", model, X), X, y, **stated)
    pytest.importorskip("onnx").checker.check_model(new)
    assert np.ravel(by_onnx(new)).tolist() == pytest.approx(best.predict(NEW).tolist(), abs=1e-3)
    if impact.picture.classes:
        assert impact.changed == np.sum(model.predict(NEW) != best.predict(NEW))


def test_onnx_of_sgd(tmp_path):
    path, stated = onnx(tmp_path / "old.onnx", sgd(TWO), X), {"loss": "hinge", "intercept": "free"}
    new, _ = saved(path, X, TWO, C=1 / 6, **stated)
    assert_allclose(by_onnx(new), SVC(kernel="linear", C=1 / 6, tol=1e-10).fit(X, TWO).predict(NEW))


@pytest.mark.skipif(not hasattr(SVC(), "probability"), reason="scikit-learn has dropped it")
def test_onnx_with_probabilities(tmp_path):
    model = fit(SVC(C=5, max_iter=4, probability=True, random_state=0), X, THREE)
    new, _ = saved(onnx(tmp_path / "old.onnx", model, X, zipmap=False), X, THREE, C=5)
    assert np.abs(by_onnx(new, 1) - fit(tight(model), X, THREE).predict_proba(NEW)).mean() < 0.05


def test_what_onnx_cannot_hold_is_not_written(tmp_path):
    wine, y = load_wine(return_X_y=True)
    calibrated = fit(CalibratedClassifierCV(LOOSE_SVC, cv=2, ensemble=False), X, TWO)
    for model, data, C, reason in (
        (SVC(kernel="linear", C=100).fit(wine, y == 1), (wine, 1 * (y == 1)), 100, "precision"),
        (calibrated, (X, TWO), 5, "cannot be fitted again"),
    ):
        repair = audit(onnx(tmp_path / "m.onnx", model, data[0]), *data, C=C).repair()
        with pytest.raises(InputError, match=reason):
            repair.save_model(tmp_path / "new.onnx")
    assert not (tmp_path / "new.onnx").exists()


def test_estimators_keep_their_format(tmp_path):
    model, best, y, _ = pair("pipeline")
    library = pytest.importorskip("skops.io")
    joblib.dump(model, tmp_path / "m.joblib", compress=3)
    for source, name, load in (
        (skops(tmp_path / "m.skops", model), "a", library.load),
        (tmp_path / "m.joblib", "b", joblib.load),
        (tmp_path / "m.joblib", "c.joblib.xz", joblib.load),
        (model, "d.pkl", lambda path: pickle.loads(path.read_bytes())),
        (model, "e.skops", library.load),
        (tmp_path / "m.joblib", "f.skops", library.load),
    ):
        for _ in range(2):  # it replaces its own kind
            audit(source, X, y, allow_pickle=True).repair().save_model(tmp_path / name)
        assert_allclose(load(tmp_path / name).predict(NEW), best.predict(NEW))


def test_it_replaces_neither_the_audited_model_nor_another_kind_of_file(tmp_path):
    path = opencv(tmp_path / "m.xml", X, TWO, iterations=2)
    (tmp_path / "notes.xml").write_text('<?xml version="1.0"?><notes/>')
    (tmp_path / "link.xml").symlink_to(path)
    repair = audit(path, X, TWO).repair()
    for name, reason in (("link.xml", "was audited"), ("notes.xml", "is not a model")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=reason):
            repair.save_model(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_a_setting_that_only_an_optimum_would_show_has_to_be_stated(tmp_path):
    linear, tube, boxed = (tmp_path / name for name in "abc")
    liblinear().save_model(
        str(linear), liblinear().train(VALUES, as_dicts(X), "-q -s 13 -c 9 -e 9")
    )
    train(tube, X, VALUES, "-s 3 -c 3 -e 0.9")
    for path, stated, flag in ((linear, {"epsilon": 0.1}, "-C"), (tube, {"C": 3}, "--epsilon")):
        result = audit(path, X, VALUES, X_test=NEW, **stated)
        assert (result.impact, flag in result.notes[0]) == (None, True)
        with pytest.raises(InputError, match=flag):
            result.repair().save_model(tmp_path / "new")
    train(boxed, X, TWO, "-c 5 -e 1.5")  # its multipliers at the bound show C
    audit(boxed, X, TWO).repair().save_model(tmp_path / "new")
    assert audit(tmp_path / "new", X, TWO, C=5).verdict == "pass"


@pytest.mark.parametrize("name", ["m.onnx", "m.pkl.gz", "m.xml.bz2"])
def test_a_name_that_promises_another_format_is_refused(tmp_path, name):
    repair = audit(opencv(tmp_path / "m.xml", X, TWO, iterations=2), X, TWO).repair()
    with pytest.raises(InputError, match=r"another ending|End the name in \.gz"):
        repair.save_model(tmp_path / name)
