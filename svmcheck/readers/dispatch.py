"""Hand a model, live or in a file, to the reader of its library or format."""

import os
import re
from contextlib import suppress
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, as_text, read_bytes
from svmcheck.readers.files.liblinear import read_liblinear
from svmcheck.readers.files.libsvm import (
    HEADER_KEYS,
    read_libsvm,
    scale_file_beside,
    with_scale_file,
)
from svmcheck.readers.files.onnx import read_onnx
from svmcheck.readers.files.opencv import read_opencv
from svmcheck.readers.files.saved_objects import load_pickle, load_skops
from svmcheck.readers.objects.estimator import Estimator
from svmcheck.readers.objects.libsvm_packages import (
    is_package_model,
    read_package_model,
)
from svmcheck.readers.objects.sklearn_model import known_words, read_sklearn
from svmcheck.readers.reading import Readings, Settings, WrongDataError
from svmcheck.readers.stored import StoredModel
from svmcheck.readers.training.alignment import rows_of_package
from svmcheck.readers.training.interpretation import interpret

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


class Model:
    """A live model, or the one in a file."""

    def __init__(
        self, given: Any, *, allow_pickle: bool = False, scale_file: FilePath | None = None
    ) -> None:
        path = given if isinstance(given, str | os.PathLike) else None
        found = given if path is None else _load_model(path, allow_pickle=allow_pickle)
        self._found = read_package_model(found) if is_package_model(found) else found
        of_libsvm = isinstance(self._found, StoredModel) and self._found.literal
        self._likely_scale_file = scale_file_beside(path) if path and of_libsvm else None
        if scale_file is not None:
            if not of_libsvm:
                raise InputError("A scale file goes only with a LIBSVM model, as e1071 writes it.")
            self._found, self._likely_scale_file = with_scale_file(self._found, scale_file), None

    @property
    def kind(self) -> str:
        found = self._found
        return found.kind if isinstance(found, StoredModel) else Estimator(found).kind

    @property
    def features(self) -> int | None:
        """How many columns it takes, if it says. A LIBSVM model takes at least so many."""
        if isinstance(found := self._found, StoredModel):
            return (
                found.vectors.shape[1] - 1
                if found.literal and found.vectors is not None
                else found.features
            )
        return getattr(self._found, "n_features_in_", None)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(name.strip() for name in getattr(self._found, "feature_names_in_", ()))

    @property
    def words(self) -> frozenset[str]:
        if isinstance(self._found, StoredModel):
            return frozenset(label for label in self._found.labels if isinstance(label, str))
        return known_words(self._found)

    def read(self, X: Any, y: Any, stated: Settings) -> Readings:
        """X is a table, with a file's feature 1 in column 0, or the `Data` of a data file."""
        if not isinstance(self._found, StoredModel):
            return read_sklearn(self._found, X, y, stated)
        X = rows_of_package(X)
        try:
            return interpret(self._found, X, y, stated)
        except WrongDataError:
            if self._likely_scale_file is not None:
                with suppress(InputError):  # then it was some other file
                    scaled = with_scale_file(self._found, self._likely_scale_file)
                    return interpret(scaled, X, y, stated)
            raise


def _load_model(path: FilePath, *, allow_pickle: bool) -> Any:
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
