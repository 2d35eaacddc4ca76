"""Tell a model file's format by its content, and read it."""

import re
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, as_text, read_bytes
from svmcheck.readers.files.liblinear import read_liblinear
from svmcheck.readers.files.libsvm import HEADER_KEYS, read_libsvm
from svmcheck.readers.files.onnx import read_onnx
from svmcheck.readers.files.opencv import read_opencv
from svmcheck.readers.files.saved_objects import load_pickle, load_skops

_FORMATS = "LIBSVM, LIBLINEAR, OpenCV, ONNX or skops"

_OTHER_TEXT = (
    (r"SVM-light\b", "an SVMlight model. Put it in a case file, and run svmcheck check"),
    (r"\{", "JSON. If it is a case file, run svmcheck check on it"),
    (
        r"[-+.\d]+\s+\d+:|.*[,;\t].*\n.*[,;\t]",
        "a data file. Give the model first and the data second",
    ),
    (r"version https://git-lfs", "a Git LFS pointer. Fetch the file with git lfs pull"),
    (r"\Z", "empty. Save the model again"),
)


def load_model(path: FilePath, *, allow_pickle: bool) -> Any:
    """A `StoredModel`, or the live object that the file holds."""
    content = read_bytes(path)
    if re.match(rb"\x80[\x02-\x05]|ccopy_reg\n|x[\x01\x5e\x9c\xda]|\x04\x22M\x18", content):
        return load_pickle(path, content, trusted=allow_pickle)
    if content.startswith(b"PK\x03\x04"):
        return load_skops(path, content, trusted=allow_pickle)
    if re.match(rb"(?s)\x08.[\x12\x1a\x22\x28\x32\x3a\x42]", content):
        return read_onnx(path, content)
    if re.match(rb"RD[AX]\d\n|[XA]\n\x00", content):
        raise InputError(f"{path} is an R object. Save the model with e1071's write.svm.")
    text = as_text(path, content)
    body = text.lstrip()
    if body.startswith("solver_type"):
        return read_liblinear(path, text)
    if body.startswith(HEADER_KEYS):
        return read_libsvm(path, text)
    if re.match(r'<\?xml|<opencv_storage|%YAML|\{\s*"opencv_', body):
        return read_opencv(path, text)
    for opening, what in _OTHER_TEXT:
        if re.match(opening, body[:1000]):
            raise InputError(f"{path} is {what}.")
    number, line = text.count("\n", 0, len(text) - len(body)) + 1, body.partition("\n")[0]
    raise InputError(f"{path}, line {number}: {line!r:.60} does not start a {_FORMATS} model.")
