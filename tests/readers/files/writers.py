"""Model files from the real OpenCV, skl2onnx and skops."""

import shutil
import subprocess
import warnings

import numpy as np
import pytest
from sklearn import linear_model


def opencv(path, X, y, svm_type="C_SVC", kernel="RBF", iterations=10**6, **settings):
    cv2 = pytest.importorskip("cv2")
    model = cv2.ml.SVM_create()
    model.setType(getattr(cv2.ml, f"SVM_{svm_type}"))
    model.setKernel(getattr(cv2.ml, f"SVM_{kernel}"))
    model.setTermCriteria((cv2.TERM_CRITERIA_COUNT + cv2.TERM_CRITERIA_EPS, iterations, 1e-5))
    for name, value in ({"Gamma": 0.2, "Degree": 2, "Coef0": 1} | settings).items():
        getattr(model, f"set{name}")(value)
    responses = y.astype(np.int32 if svm_type.endswith("SVC") else np.float32)
    model.train(X.astype(np.float32), cv2.ml.ROW_SAMPLE, responses)
    model.save(str(path))
    return path


def onnx(path, model, X, dtype=np.float32, **options):
    with warnings.catch_warnings(), pytest.MonkeyPatch.context() as patch:
        warnings.simplefilter("ignore")  # skl2onnx reads attributes that are deprecated
        # skl2onnx 1.20 imports two estimators that scikit-learn 1.10 has removed.
        for name in ("PassiveAggressiveClassifier", "PassiveAggressiveRegressor"):
            if not hasattr(linear_model, name):
                patch.setattr(linear_model, name, type(name, (), {}), raising=False)
        converted = pytest.importorskip("skl2onnx").to_onnx(
            model, X[:1].astype(dtype), options=options or None
        )
    path.write_bytes(converted.SerializeToString())
    return path


def skops(path, model):
    pytest.importorskip("skops.io").dump(model, path)
    return path


def program(name):
    """The path of a program that the tests cannot install."""
    return shutil.which(name) or pytest.skip(f"needs {name}")


def run_r(script, packages, folder):
    def run(code):
        command = [program("Rscript"), "-e", code]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)

    if run(";".join(f"library({name})" for name in packages.split())).returncode:
        pytest.skip(f"needs R's {packages}")
    (folder / "script.R").write_text(script)
    done = run('source("script.R")')
    assert done.returncode == 0, done.stderr
