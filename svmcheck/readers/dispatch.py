"""Hand a model to the adapter that reads it."""

import os
from contextlib import suppress
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.files.e1071 import scale_file_beside, with_scale_file
from svmcheck.readers.files.recognition import load_model
from svmcheck.readers.objects.libsvm_packages import (
    is_package_model,
    read_package_model,
)
from svmcheck.readers.objects.sklearn_model import read_sklearn
from svmcheck.readers.objects.vocabulary import known_words
from svmcheck.readers.reading import Readings, Settings, WrongDataError
from svmcheck.readers.stored import StoredModel
from svmcheck.readers.training.alignment import rows_of_package
from svmcheck.readers.training.interpretation import interpret


class Model:
    """A live model, or the one in a file."""

    def __init__(
        self, given: Any, *, allow_pickle: bool = False, scale_file: FilePath | None = None
    ) -> None:
        path = given if isinstance(given, str | os.PathLike) else None
        found = given if path is None else load_model(path, allow_pickle=allow_pickle)
        self._found = read_package_model(found) if is_package_model(found) else found
        of_libsvm = isinstance(self._found, StoredModel) and self._found.literal
        self._likely_scale_file = scale_file_beside(path) if path and of_libsvm else None
        if scale_file is not None:
            if not of_libsvm:
                raise InputError("A scale file goes only with a LIBSVM model, as e1071 writes it.")
            self._found, self._likely_scale_file = with_scale_file(self._found, scale_file), None

    @property
    def kind(self) -> str:
        if isinstance(self._found, StoredModel):
            return self._found.kind
        if hasattr(self._found, "classes_"):
            return "classification"
        return "one_class" if hasattr(self._found, "score_samples") else "regression"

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
