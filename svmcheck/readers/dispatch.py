"""Hand a model, live or in a file, to the reader of its library or format."""

import codecs
import copy
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, Output, as_path, as_text, read_bytes
from svmcheck.readers.files.liblinear import read_liblinear
from svmcheck.readers.files.libsvm import (
    HEADER_KEYS,
    read_libsvm,
    scale_file_beside,
    with_scale_file,
)
from svmcheck.readers.files.onnx import read_onnx
from svmcheck.readers.files.opencv import read_opencv
from svmcheck.readers.files.saved_objects import load_pickle, load_skops, saved_object
from svmcheck.readers.objects.estimator import Estimator
from svmcheck.readers.objects.libsvm_packages import (
    is_package_model,
    package_model_like,
    read_package_model,
)
from svmcheck.readers.objects.sklearn_data import known_words
from svmcheck.readers.objects.sklearn_model import read_sklearn
from svmcheck.readers.reading import Readings, Settings, WrongDataError
from svmcheck.readers.stored import StoredModel
from svmcheck.readers.training.alignment import rows_of_package
from svmcheck.readers.training.interpretation import interpret

_FORMATS = "LIBSVM, LIBLINEAR, OpenCV, ONNX or skops"
_SIGNATURES = {
    "pickle": rb"\x80[\x02-\x05]|ccopy_reg\n|x[\x01\x5e\x9c\xda]|\x04\x22M\x18|\x5d\x00\x00",
    "skops": rb"PK\x03\x04",
    "ONNX": rb"(?s)\x08.[\x12\x1a\x22\x28\x32\x3a\x42]",
    "LIBLINEAR": rb"solver_type",
    "LIBSVM": "|".join(HEADER_KEYS).encode(),
    "OpenCV": rb'<\?xml|<opencv_storage|%YAML|\{\s*"opencv_',
}
_SUFFIXES = {".skops": "skops", ".onnx": "ONNX"}
_SUFFIXES |= dict.fromkeys((".pkl", ".pickle", ".joblib"), "pickle")
_SUFFIXES |= dict.fromkeys((".xml", ".yml", ".yaml"), "OpenCV")
_BINARY = ("pickle", "skops", "ONNX")
_TEXT_READERS = {"LIBLINEAR": read_liblinear, "LIBSVM": read_libsvm, "OpenCV": read_opencv}
_MARKS = {"skops": b"schema.json", "OpenCV": b"opencv_ml_svm", "pickle": b"sklearn"}
"""What tells a model from the other files that start like one, so that those are never replaced."""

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
        content = b"" if path is None else read_bytes(path)
        found = given if path is None else _load_model(path, content, allow_pickle=allow_pickle)
        self._path, self._format, self.scale_file = path, _format_of(content), scale_file
        self._package = type(found) if is_package_model(found) else None
        if self._package is not None:
            self._format = "LIBSVM" if self._package.__name__ == "svm_model" else "LIBLINEAR"
        self._found = found if self._package is None else read_package_model(found)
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
                    readings = interpret(scaled, X, y, stated)
                    self.scale_file = self._likely_scale_file
                    return readings
            raise

    @property
    def is_object(self) -> bool:
        """Whether it was given as one, or its file holds an estimator."""
        return self._package is not None or self.is_estimator

    @property
    def is_estimator(self) -> bool:
        return not isinstance(self._found, StoredModel)

    def like(self, product: Any) -> "Model":
        """The model that an `Original` has produced, as this one's user would open it."""
        twin = copy.copy(self)
        twin._found, twin._likely_scale_file = product, None
        if isinstance(product, bytes):
            twin._found = _load_model(self._path or "The model", product, allow_pickle=True)
        if self.scale_file is not None:
            twin._found = with_scale_file(twin._found, self.scale_file)
        return twin

    def as_object(self, product: Any) -> Any:
        return product if self._package is None else package_model_like(self._package, product)

    def as_file(self, product: Any, path: FilePath) -> bytes:
        if isinstance(product, bytes):
            return product
        return saved_object(product, skops=self._format_for(path) == "skops")

    def output(self, path: FilePath) -> Output:
        """What may be replaced at this path: another model in the same format."""
        name = self._format_for(path)
        if name == "OpenCV" and as_path(path).suffix in (".bz2", ".xz"):
            raise InputError(f"OpenCV could not open {path}. Name it .gz, or leave it unpacked.")

        def recognises(target: Path, _: bytes) -> bool:
            content = read_bytes(target)
            return _format_of(content) == name and _MARKS.get(name, b"") in content

        both = self._path is not None and as_path(path).exists() and Path(self._path).exists()
        if both and as_path(path).samefile(self._path or ""):
            raise InputError(f"{path} is the model that was audited. Name another file.")
        return Output(f"a model in the {name} format", recognises)

    def _format_for(self, path: FilePath) -> str:
        """Its own, unless the name asks for the other way of saving an estimator."""
        named = next(filter(None, map(_SUFFIXES.get, reversed(as_path(path).suffixes))), None)
        if self.is_estimator and named in ("skops", "pickle"):
            return named
        own = self._format or "pickle"
        kept = self._path is not None and as_path(path).suffixes == Path(self._path).suffixes
        if named not in (None, own) and not kept:
            raise InputError(
                f"The repaired model is in the {own} format, but {path} is named as {named}. Give "
                "it another ending."
            )
        return own


def _format_of(content: bytes) -> str | None:
    opening = content.removeprefix(codecs.BOM_UTF8).lstrip()
    for name, signature in _SIGNATURES.items():
        if re.match(signature, content if name in _BINARY else opening):
            return name
    return None


def _load_model(path: FilePath, content: bytes, *, allow_pickle: bool) -> Any:
    """A `StoredModel`, or the live object that the file holds."""
    name = _format_of(content)
    if name in ("pickle", "skops"):
        load = load_pickle if name == "pickle" else load_skops
        return load(path, content, trusted=allow_pickle)
    if name == "ONNX":
        return read_onnx(path, content)
    if re.match(rb"RD[AX]\d\n|[XA]\n\x00", content):
        raise InputError(f"{path} is an R object. Save the model with e1071's write.svm.")
    text = as_text(path, content)
    if name is not None:
        return _TEXT_READERS[name](path, text)
    body = text.lstrip()
    for opening, what in _OTHER_TEXT:
        if re.match(opening, body[:1000]):
            raise InputError(f"{path} is {what}.")
    number, line = text.count("\n", 0, len(text) - len(body)) + 1, body.partition("\n")[0]
    raise InputError(f"{path}, line {number}: {line!r:.60} does not start a {_FORMATS} model.")
