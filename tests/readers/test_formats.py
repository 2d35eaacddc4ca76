"""Formats that are not read are named, and the manual's way in for them works."""

import gzip
import io

import numpy as np
import pytest
from scipy.io import savemat

from svmcheck import InputError, audit, check, load_case
from tests.readers.files.writers import run_r
from tests.readers.helpers import EXAMPLES, blobs, read_data
from tests.shared import ROOT
from tests.test_docs import blocks


def saved_by(save, content):
    save(file := io.BytesIO(), content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'<?xml version="1.0"?>\n<!-- a -->\n<PMML version="4.4"/>', "PMML.*case file"),
        (b'<pmml:PMML xmlns:pmml="p"/>', "PMML"),
        (b'<?xml version="1.0"?><notes/>', "XML, but not OpenCV's"),
        (saved_by(savemat, {"Beta": [1.0]}), "MATLAB.*fitcsvm"),
        (b"MATLAB 7.3 MAT-file".ljust(512) + b"\x89HDF\r\n", "MATLAB"),
        (b"\xac\xed\x00\x05sr\x00\x1eweka.classifiers.functions.SMO", "Weka.*case file"),
        (b"\xac\xed\x00\x05sr\x00\x10libsvm.svm_model", "Java.*svm_save_model"),
        (gzip.compress(b"X\n\x00\x00\x00\x03", mtime=0), "R object.*write.svm"),
        (b"RDA3\nA\n3\n", "R object"),
        (saved_by(np.save, np.ones(2)), "NumPy array"),
        (b"SVM-multiclass Version V2.20\n", "jointly"),
        (b"x\n-1 1\n1 0 2\n", "--scale-file"),
        (b"% iris\n@RELATION iris\n", "a data file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_format_is_named(tmp_path, content, message):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(InputError, match=message):
        audit(tmp_path / "m", *blobs())


@pytest.mark.parametrize(("entry", "name"), [("MLmodel", "MLflow"), ("metadata", "Spark")])
def test_a_model_that_is_a_folder_is_named(tmp_path, entry, name):
    (tmp_path / entry).touch()
    with pytest.raises(InputError, match=name):
        audit(tmp_path, *blobs())


def test_a_model_that_windows_saved_again_is_read(tmp_path):
    text, rows = (EXAMPLES / "rings.model").read_text(), read_data(EXAMPLES / "rings.txt")
    (tmp_path / "m").write_text(text, "utf-16", newline="\r\n")
    assert audit(tmp_path / "m", rows, rows.y, C=10).verdict == "pass"


@pytest.mark.slow
@pytest.mark.parametrize(
    "labels", ['ifelse(side, "Yes", "no")', "factor(1 * side, levels = 1:0)", "2 * side - 1"]
)
def test_the_recipe_for_kernlab(tmp_path, labels):
    (recipe,) = blocks(ROOT / "docs" / "reference" / "models.md", "r")
    data = f"set.seed(1); X <- matrix(rnorm(80), 40); side <- X[, 1] > rnorm(40); y <- {labels}"
    run_r(f"{data}\n{recipe}", "kernlab jsonlite", tmp_path)
    assert check(*load_case(tmp_path / "case.json")).verdict == "pass"
