"""Hand a model, live or in a file, to the reader of its library or format."""

import copy
import os
from pathlib import Path
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, Output, as_path, as_text, read_bytes
from svmcheck.readers.files.liblinear import read_liblinear
from svmcheck.readers.files.libsvm import read_libsvm
from svmcheck.readers.files.opencv import read_opencv
from svmcheck.readers.files.saved_objects import load_pickle, load_skops, saved_object
from svmcheck.readers.files.scale_files import read_scale_file, scale_files_beside
from svmcheck.readers.files.svmlight import SvmlightModel, read_svmlight
from svmcheck.readers.formats import format_of, refuse_folder, unread
from svmcheck.readers.libsvm_text import unended
from svmcheck.readers.objects.estimator import Estimator
from svmcheck.readers.objects.packages import package_format, package_model_like, read_package_model
from svmcheck.readers.objects.sklearn_data import (
    fills_gaps,
    first_fold,
    known_words,
    output_count,
    text_columns,
)
from svmcheck.readers.objects.sklearn_model import read_sklearn
from svmcheck.readers.onnx.reader import read_onnx
from svmcheck.readers.reading import Readings, Settings
from svmcheck.readers.stored import Container, StoredModel
from svmcheck.readers.training.alignment import rows_of_package
from svmcheck.readers.training.interpretation import interpret
from svmcheck.readers.training.libsvm_origin import Origin
from svmcheck.readers.training.svmlight_problem import on_its_data

_SUFFIXES = {".skops": "skops", ".onnx": "ONNX"}
_SUFFIXES |= dict.fromkeys((".pkl", ".pickle", ".joblib"), "pickle")
_SUFFIXES |= dict.fromkeys((".xml", ".yml", ".yaml"), "OpenCV")
_TEXT_READERS = {
    "LIBLINEAR": read_liblinear,
    "LIBSVM": read_libsvm,
    "OpenCV": read_opencv,
    "SVMlight": read_svmlight,
}
_MARKS = {"skops": b"schema.json", "OpenCV": b"sv_total", "pickle": b"sklearn"}
"""What tells a model from the other files that start like one, so that those are never replaced."""


class Model:
    """A live model, or the one in a file."""

    def __init__(
        self, given: Any, *, allow_pickle: bool = False, scale_file: FilePath | None = None
    ) -> None:
        path = given if isinstance(given, str | os.PathLike) else None
        found, content = given, b""
        if path is not None:
            refuse_folder(as_path(path))
            found = _load_model(path, content := read_bytes(path), allow_pickle=allow_pickle)
        self._path, self._format = path, package_format(found) or format_of(content)
        self._package = type(found) if package_format(found) else None
        self._found = found if self._package is None else read_package_model(found)
        if scale_file is not None and self._format != "LIBSVM":
            raise InputError(
                "A scale file goes only with a LIBSVM model, and this is not one. Leave it out, "
                "and give the features as the model takes them."
            )
        self._scale = None if scale_file is None else read_scale_file(scale_file)
        self._origin = Origin(self._scale)
        if self._format == "LIBSVM" and path is not None and self._package is None:
            beside = scale_files_beside(path) if scale_file is None else ()
            last = None if content.endswith(b"\n") else unended(path, as_text(path, content))
            self._origin = Origin(self._scale, beside, last)

    @property
    def content(self) -> Any:
        """A `StoredModel`, or a live estimator."""
        return self._found

    @property
    def scale_file(self) -> FilePath | None:
        """The one that was named, or else that `read` has found beside the model."""
        return None if self._scale is None else self._scale.path

    @property
    def kind(self) -> str:
        """An SVMlight model does not say, so its labels are to be read as a regression's."""
        found = self._found
        return found.kind if isinstance(found, StoredModel) else Estimator(first_fold(found)).kind

    @property
    def features(self) -> int | None:
        """How many columns it takes, if it says. A LIBSVM model takes at least so many."""
        if isinstance(found := self._found, StoredModel):
            return (
                found.vectors.shape[1] - 1
                if found.literal and found.vectors is not None
                else found.features
            )
        return getattr(first_fold(found), "n_features_in_", None)

    @property
    def outputs(self) -> int:
        return output_count(self._found)

    @property
    def feature_names(self) -> tuple[str, ...]:
        if self._container:
            return self._container.names
        names = getattr(first_fold(self._found), "feature_names_in_", ())
        return tuple(name.strip() for name in names)

    @property
    def texts(self) -> tuple[str, ...]:
        return self._container.texts if self._container else text_columns(self._found)

    @property
    def fills_gaps(self) -> bool:
        return self._container.gaps if self._container else fills_gaps(self._found)

    @property
    def _container(self) -> Container | None:
        return self._found.container if isinstance(self._found, StoredModel) else None

    @property
    def words(self) -> frozenset[str]:
        if self._container:
            return self._container.words
        if isinstance(self._found, StoredModel):
            return frozenset(label for label in self._found.labels if isinstance(label, str))
        return known_words(self._found)

    def read(self, X: Any, y: Any, stated: Settings) -> Readings:
        """X is a table, with a file's feature 1 in column 0, or the `Data` of a data file."""
        if not isinstance(self._found, StoredModel):
            return read_sklearn(self._found, X, y, stated)
        X = rows_of_package(X)
        if self._container:
            return self._container.read(X, y, stated)
        if isinstance(self._found, SvmlightModel):
            return interpret(on_its_data(self._found, X, y, stated), X, y, stated)
        if self._format != "LIBSVM":
            return interpret(self._found, X, y, stated)
        readings, self._scale = self._origin.read(self._found, X, y, stated)
        return readings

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
        twin._found, twin._origin = product, Origin(self._scale)
        if isinstance(product, bytes):
            twin._found = _load_model(self._path or "The model", product, allow_pickle=True)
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
            raise InputError(
                f"OpenCV would not be able to open {path}, since it reads no such compression. "
                "End the name in .gz, .xml, .yml or .json."
            )

        def recognises(target: Path, _: bytes) -> bool:
            content = read_bytes(target)
            return format_of(content) == name and _MARKS.get(name, b"") in content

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
                f"The repaired model is in the {own} format, but the ending of {path} stands for "
                f"{named}. Give it another ending."
            )
        return own


def _load_model(path: FilePath, content: bytes, *, allow_pickle: bool) -> Any:
    """A `StoredModel`, or the live object that the file holds."""
    name = format_of(content)
    if name in ("pickle", "skops"):
        load = load_pickle if name == "pickle" else load_skops
        return _unless_a_bundle(path, load(path, content, trusted=allow_pickle))
    if name == "ONNX":
        return read_onnx(path, content)
    if name is None:
        raise unread(path, content)
    return _TEXT_READERS[name](path, as_text(path, content))


def _unless_a_bundle(path: FilePath, found: Any) -> Any:
    """A model is often saved together with its scaler or its labels, and nothing says how."""
    if not isinstance(found, tuple | list | dict) or first_fold(found) is not found:
        return found
    parts = found.values() if isinstance(found, dict) else found
    kinds = ", ".join(dict.fromkeys(type(part).__name__ for part in parts)) or "nothing"
    raise InputError(
        f"{path} holds a {type(found).__name__} of {kinds:.120}, and not one model. Load it in "
        "Python and give svmcheck.audit the SVM, after any scaler as make_pipeline(scaler, svm)."
    )
