"""Tell a model file's format by its content, and name the way in for those that are not read."""

import os
import re
from pathlib import Path

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, as_text
from svmcheck.readers.files.libsvm import HEADER_KEYS

_OPENING = 2**16  # bytes: a signature, after an XML declaration and a licence in a comment

_BINARY = {
    "pickle": (
        rb"\x80[\x02-\x05]|\(?ccopy_reg\n|\([dl]p\d\n|[]}]q[\x00\x01]"  # the last three: Python 2's
        rb"|x[\x01\x5e\x9c\xda]|\x04\x22M\x18|\x5d\x00\x00"  # joblib's zlib, lz4 and lzma
    ),
    "skops": rb"(?s)PK\x03\x04.*schema\.json",
    "ONNX": rb"(?s)\x08.[\x12\x1a\x22\x28\x32\x3a\x42]",
}
_TEXT = {
    "LIBLINEAR": r"solver_type",
    "LIBSVM": "|".join(HEADER_KEYS),
    "SVMlight": r"SVM-light\b",
    "OpenCV": r'(?s)(?=<).*<opencv_storage|%YAML|\{\s*"opencv_|\{.*"svm(Type|_type)".*"var_count"',
}

_RECIPE = (
    "write the coefficients as a case file and run svmcheck check. docs/reference/models.md has "
    "a recipe for"
)
_UNREAD = {
    rb"MATLAB \d\.\d MAT-file|# Created by Octave|Octave-1-": (
        "a MATLAB or Octave file, whose models svmcheck does not read. If it holds the data, give "
        f"the model first. Otherwise, {_RECIPE} fitcsvm"
    ),
    rb"(?s)\xac\xed\x00\x05.*weka\.": (
        "a Weka model, which only Java can open. For Weka's LibSVM, set its modelFile and audit "
        "that. For SMO, put the coefficients that it prints in a case file, with the rows as it "
        "normalised them, and run svmcheck check"
    ),
    rb"\xac\xed\x00\x05": (
        "a serialised Java object, which only Java can open. Save it with LIBSVM's "
        "svm_save_model, or put its coefficients in a case file, and run svmcheck check"
    ),
    rb"\x00\x01\x00\x00\x00\xff\xff\xff\xff": (
        "a serialised .NET object, which only .NET can open. Put its coefficients in a case file, "
        "and run svmcheck check"
    ),
    rb"RD[ABX]\d\n|[BX]\n[\x00\x02\x03]|A\n[23]\n": (
        f"an R object. Save an e1071 model with write.svm. Otherwise, {_RECIPE} kernlab"
    ),
    rb"PK\x03\x04": (
        "a zip archive, and not a complete skops file. If it holds the data, as an .npz does, "
        "give the model first. Otherwise unpack it, or copy it again"
    ),
    rb"\x89HDF": (
        "an HDF5 file, which has no standard layout for an SVM. Put the coefficients in a case "
        "file, and run svmcheck check"
    ),
    rb"PAR1": (
        "a Parquet file. If it holds the data, give the model first. If it is part of a Spark "
        f"model, {_RECIPE} Spark"
    ),
    rb"\x93NUMPY": (
        "a NumPy array. If it holds the data, give the model first. Give coefficients to "
        "svmcheck.check"
    ),
}
_OTHER_TEXT = {
    r"(?s)<.*\bPMML\b": (
        "a PMML file, which svmcheck does not read. Audit the model that it was exported from, or "
        "put its support vectors and coefficients in a case file, and run svmcheck check"
    ),
    r"SVM-(multiclass|struct|HMM)\b": (
        "a model of SVMstruct, which trains all its outputs jointly. That is another problem, "
        "and gets no verdict"
    ),
    r"\{": "JSON. If it is a case file, run svmcheck check on it",
    r"<": "XML, but not OpenCV's. Put the coefficients in a case file, and run svmcheck check",
    r"[-+.\d]+\s+\d+:|(?=.*[,;\t]).*\n.*[,;\t]|(?is:.*@relation)": (
        "a data file. Give the model first and the data second"
    ),
    r"[xy]\n[-+.\d]": "a range file of svm-scale. Give the model first, and this as --scale-file",
    r"version https://git-lfs": "a Git LFS pointer. Fetch the file with git lfs pull",
    r"\Z": "empty. Save the model again",
}
_FOLDERS = {
    "MLmodel": "an MLflow model. Give the pickle or skops file in it",
    "metadata": f"a Spark model, which svmcheck does not read. Instead, {_RECIPE} Spark",
}


def format_of(content: bytes) -> str | None:
    for name, signature in _BINARY.items():
        if re.match(signature, content):
            return name
    # The marks are ASCII, and so the same in any encoding but for a byte-order mark and zeros.
    opening = content[:_OPENING].replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    return next((name for name, mark in _TEXT.items() if re.match(mark, opening)), None)


def unread(path: FilePath, content: bytes) -> InputError:
    """The error for a file in none of the formats."""
    for signature, what in _UNREAD.items():
        if re.match(signature, content[:_OPENING]):
            return InputError(f"{path} is {what}.")
    text = as_text(path, content)
    body = text.lstrip()
    for opening, what in _OTHER_TEXT.items():
        if re.match(opening, body[:_OPENING]):
            return InputError(f"{path} is {what}.")
    number, line = text.count("\n", 0, len(text) - len(body)) + 1, body.partition("\n")[0]
    return InputError(
        f"{path}, line {number}: {line!r:.60} does not start a LIBSVM, LIBLINEAR, SVMlight, "
        "OpenCV, ONNX, skops or pickled model. Check the path, or put the model's coefficients "
        "in a case file and run svmcheck check."
    )


def refuse_folder(path: Path) -> None:
    """Some libraries save a model as one."""
    for entry, what in _FOLDERS.items():
        if os.path.exists(path / entry):  # noqa: PTH110 (Path's raises for a name too long)
            raise InputError(f"{path} is the folder of {what}.")
