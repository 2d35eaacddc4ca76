import re

import numpy as np
import pytest

from svmcheck import InputError, audit
from tests.readers.files.writers import opencv
from tests.readers.helpers import blobs, clusters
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
            "entities or aliases",
        ),
        ("%YAML:1.0\n---\na: &a [1]\nb: *a\n", "entities or aliases"),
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
