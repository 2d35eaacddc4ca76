import re

import numpy as np
import pytest

from svmcheck import InputError, audit
from tests.readers.files.writers import opencv
from tests.readers.helpers import blobs, clusters, outcome
from tests.readers.objects.fits import targets

CLASSES = clusters((5, -2, 3))
TYPES = [
    ("C_SVC", CLASSES, {"C": 2, "ClassWeights": np.array([2, 0.5, 1])}),
    ("NU_SVC", CLASSES, {"Nu": 0.6}),
    ("ONE_CLASS", (targets()[0] + 1, np.ones(100)), {"Nu": 0.25}),
    ("EPS_SVR", targets(), {"C": 2, "P": 0.2}),
    ("NU_SVR", targets(), {"C": 1, "Nu": 0.4}),
]
each_type = pytest.mark.parametrize(("kind", "data", "settings"), TYPES, ids=[t[0] for t in TYPES])


@each_type
@pytest.mark.parametrize("kernel", ["RBF", "LINEAR", "POLY"])
@pytest.mark.parametrize("name", ["m.xml", "m.yml"])
def test_the_file_says_everything(tmp_path, name, kernel, kind, data, settings):
    result = audit(opencv(tmp_path / name, *data, kind, kernel, **settings), *data)
    assert result.verdict == "pass"
    assert not any("inferred" in note for note in result.notes)


@pytest.mark.sweep(one_in=3)
@each_type
@pytest.mark.parametrize("kernel", ["RBF", "LINEAR"])
def test_the_silent_limit_on_iterations_fails(tmp_path, kernel, kind, data, settings):
    path = opencv(tmp_path / "m.xml", *data, kind, kernel, iterations=2, **settings)
    assert audit(path, *data).verdict == "fail"


@pytest.mark.parametrize("kernel", ["INTER", "CHI2"])
@pytest.mark.parametrize("name", ["m.yml.gz", "m.json"])
def test_kernels_of_histograms(tmp_path, name, kernel):
    X, y = blobs()
    assert audit(opencv(tmp_path / name, abs(X), y, kernel=kernel), abs(X), y).verdict == "pass"


def test_the_sigmoid_has_the_usual_sign(tmp_path):
    result = audit(opencv(tmp_path / "m.xml", *blobs(), kernel="SIGMOID", Coef0=-1), *blobs())
    assert (result.cause, result.kkt_violation < 1e-3) == ("indefinite_kernel", True)


def test_its_own_defects_are_found(tmp_path):
    X, y = targets()
    assert audit(opencv(tmp_path / "m.xml", X, y, "NU_SVR", C=2, Nu=0.4), X, y).verdict == "fail"
    results = [
        audit(opencv(tmp_path / "m.xml", X, np.ones(100), "ONE_CLASS", Nu=nu), X)
        for nu in (0.107, 0.207, 0.307, 0.507)
    ]
    assert "box_violated" in {result.cause for result in results}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><opencv_storage/>',
            "entities or YAML aliases",
        ),
        ("%YAML:1.0\n---\na: &a [1]\nb: *a\n", "entities or YAML aliases"),
        ("%YAML:1.0\n---\nopencv_ml_rtrees: {}\n", "holds 'opencv_ml_rtrees', and no SVM"),
        ("%YAML:1.0\n---\na: " + "[" * 10**6, "nested too deeply"),
        ("%YAML:1.0\n---\na: " + "{a: " * 10**6, "nested too deeply"),
        (
            f"<opencv_storage>{'<a>' * 10**4}{'</a>' * 10**4}</opencv_storage>",
            "truncated or damaged",
        ),
    ],
    ids=["entity", "alias", "forest", "deep list", "deep map", "deep XML"],
)
def test_other_storage_is_refused(tmp_path, text, message):
    (tmp_path / "m").write_text(text)
    with pytest.raises(InputError, match=message):
        audit(tmp_path / "m", *blobs())


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r"C_SVC", "C_SVM", "'C_SVM', which is none of"),
        (r"(<support_vectors>\s*<_>\s*)\S+", r"\g<1>1e300", "a support vector is not finite"),
        (r"(<index>\s*)\d+", r"\g<1>9999", "count different support vectors"),
        (r"(<index>\s*)\d+", r"\g<1>0.5", "'index' must hold whole numbers"),
        (r"(?s)(<decision_functions>)(.*)(</decision)", r"\1\2\2\3", "must list 1"),
    ],
)
def test_an_edited_file_is_refused(tmp_path, pattern, replacement, message):
    path = opencv(tmp_path / "m.xml", *blobs())
    path.write_text(re.sub(pattern, replacement, path.read_text()))
    with pytest.raises(InputError, match=message):
        audit(path, *blobs())


def as_version_2(path):
    """As CvSVM::write lays it out, where the class weights are times C."""
    text = re.sub(r"<format>3</format>|   format: 3\n|---\n", "", path.read_text())
    for pattern, new in (
        ("<opencv_ml_svm>", '<my_svm type_id="opencv-ml-svm">'),
        ("</opencv_ml_svm>", "</my_svm>"),
        ("opencv_ml_svm:", "my_svm: !!opencv-ml-svm"),
        ("svmType", "svm_type"),
        (r"kernel:\s+type: (\w+)\s+gamma: (\S+)", r"kernel: { type:\1, gamma:\2 }"),
        (r"(?m)^.*var_count.*\n", lambda line: line[0].replace("count", "all") + line[0]),
        (r"2\.(,?) 0\.5,? 1\.", r"4.\1 1.\1 2.0000000000000000e+000"),
    ):
        text = re.sub(pattern, new, text)
    path.write_text(text)
    return path


def predictions(model, X):
    model = model if hasattr(model, "predict") else cv2().ml.SVM_load(str(model))
    return model.predict(X.astype(np.float32))[1].ravel().tolist()


def cv2():
    return pytest.importorskip("cv2")


@pytest.mark.parametrize("name", ["m.xml", "m.yml"])
def test_the_layout_of_version_2(tmp_path, name):
    (_, (X, y), settings), new = TYPES[0], tmp_path / f"new_{name}"
    best = as_version_2(opencv(tmp_path / f"best_{name}", X, y, **settings))
    assert "e+000" in best.read_text()
    assert audit(best, X, y).verdict == "pass"
    result = audit(as_version_2(opencv(tmp_path / name, X, y, iterations=3, **settings)), X, y)
    assert result.verdict == "fail"
    for _ in range(2):  # it replaces its own kind
        result.repair().save_model(new)
    assert ("opencv-ml-svm" in new.read_text(), audit(new, X, y).verdict) == (True, "pass")
    assert predictions(new, X) == predictions(best, X)


@pytest.mark.parametrize("name", ["m.xml", "m.yml", "m.json"])
@pytest.mark.parametrize(("iterations", "verdict"), [(10**6, "pass"), (3, "fail")])
def test_base64(tmp_path, name, iterations, verdict):
    _, data, settings = TYPES[0]
    opencv(f"{tmp_path / name}?base64", *data, iterations=iterations, **settings)
    assert re.search("binary|base64", (tmp_path / name).read_text())
    assert audit(tmp_path / name, *data).verdict == verdict


@pytest.mark.parametrize("name", ["m.xml", "m.yml", "m.json"])
def test_among_other_nodes_and_comments(tmp_path, name):
    X, y = blobs()
    storage = cv2().FileStorage(str(tmp_path / name), cv2().FILE_STORAGE_WRITE)
    storage.writeComment("HOG &c, 64 *128")
    storage.write("mean", np.ones((1, 3)))
    for node, iterations in (("faces", 10**6), ("cars", 2)):
        model = cv2().ml.SVM_load(str(opencv(tmp_path / "one.xml", X, y, iterations=iterations)))
        model.write(storage, node)
    storage.release()
    result = audit(tmp_path / name, X, y)
    assert (result.verdict, "Only the first, 'faces'" in result.notes[0]) == ("pass", True)


@pytest.mark.parametrize("degree", [0.07, 0.49, 3.43])
def test_a_fractional_degree_passes_only_where_its_matrix_is_psd(tmp_path, degree):
    X, y = blobs()
    for rows, labels in ((abs(X), y), (np.eye(40) + 0.01 * abs(X[:, :1]), y)):
        K = (0.2 * rows @ rows.T + 1) ** degree
        path = opencv(tmp_path / "m.xml", rows, labels, kernel="POLY", Degree=degree)
        due = ("pass", None) if rows.shape[1] == 40 else ("inconclusive", "indefinite_kernel")
        assert (np.linalg.eigvalsh(K)[0] > 0) == (due[0] == "pass")
        assert outcome(audit(path, rows, labels)) == due
    opencv(path, rows, labels, kernel="POLY", Degree=degree, iterations=2)
    assert audit(path, rows, labels).verdict == "fail"
    with pytest.raises(InputError, match="undefined on this data"):
        audit(opencv(path, 9 * X, y, kernel="POLY", Degree=degree), 9 * X, y)


@pytest.mark.parametrize("kernel", ["RBF", "LINEAR"])
def test_a_live_model_is_repaired_as_a_live_model(tmp_path, kernel):
    X, y = CLASSES
    loose, best = (
        cv2().ml.SVM_load(str(opencv(tmp_path / "m.xml", X, y, "C_SVC", kernel, iterations)))
        for iterations in (3, 10**6)
    )
    assert audit(best, X, y).verdict == "pass"
    before, result = predictions(loose, X + 0.3), audit(loose, X, y, X_test=X + 0.3)
    mended = result.repair().estimator
    assert (result.verdict, type(mended)) == ("fail", type(loose))
    assert predictions(mended, X + 0.3) == predictions(best, X + 0.3)
    assert result.impact.changed == np.not_equal(before, predictions(best, X + 0.3)).sum() > 0
    assert predictions(loose, X + 0.3) == before
    result.repair().save_model(tmp_path / "new.xml")
    assert predictions(tmp_path / "new.xml", X) == predictions(best, X)


def test_an_untrained_model_is_refused():
    with pytest.raises(InputError, match="not trained"):
        audit(cv2().ml.SVM_create(), *blobs())


@pytest.mark.parametrize("name", ["m.xml", "m.yml", "m.json"])
@pytest.mark.parametrize(("limits", "verdict"), [((3, 10**6), "fail"), ((10**6, 3), "pass")])
def test_of_two_appended_models_the_one_that_opencv_loads_is_judged(
    tmp_path, name, limits, verdict
):
    cv2, (X, y), path = pytest.importorskip("cv2"), CLASSES, str(tmp_path / name)
    for limit, mode in zip(limits, (cv2.FILE_STORAGE_WRITE, cv2.FILE_STORAGE_APPEND), strict=True):
        storage = cv2.FileStorage(path, mode)
        model = cv2.ml.SVM_load(str(opencv(tmp_path / "one.xml", X, y, iterations=limit)))
        model.write(storage, "svm")
        storage.release()
    assert cv2.ml.SVM_load(path).getTermCriteria()[1] == limits[0]
    assert audit(path, X, y).verdict == verdict


@pytest.mark.parametrize(
    ("old", "new"),
    [("(?s)<index>.*?</index>", ""), ("(?=<opencv_storage>)", f"<!-- {'a -- b ' * 900}-->\n")],
    ids=["no index", "a long comment"],
)
def test_a_linear_model_is_read_as_leniently_as_opencv_reads_it(tmp_path, old, new):
    cv2, (X, y) = pytest.importorskip("cv2"), blobs()
    path = opencv(tmp_path / "m.xml", X, y, kernel="LINEAR")
    before = cv2.ml.SVM_load(str(path)).predict(X.astype(np.float32))[1]
    path.write_text(re.sub(old, new, path.read_text()))
    assert (cv2.ml.SVM_load(str(path)).predict(X.astype(np.float32))[1] == before).all()
    assert audit(path, X, y).verdict == "pass"
