"""The live models of LIBSVM, LIBLINEAR and OpenCV, read through the files that they save."""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.readers.files.liblinear import read_liblinear
from svmcheck.readers.files.libsvm import read_libsvm
from svmcheck.readers.files.opencv import read_opencv
from svmcheck.readers.reading import Settings
from svmcheck.readers.stored import StoredModel

_PACKAGES = {
    "svm_model": ("LIBSVM", "get_nr_class"),
    "model": ("LIBLINEAR", "get_nr_class"),
    "SVM": ("OpenCV", "getSupportVectors"),
    "ml_SVM": ("OpenCV", "getSupportVectors"),  # before 4.6
}
"""For the name of a class, the format of its files and a method that confirms it."""

_FILE = "model.xml"  # OpenCV goes by the ending


def package_format(model: Any) -> str | None:
    name, method = _PACKAGES.get(type(model).__name__, (None, ""))
    return name if hasattr(model, method) else None


def read_package_model(model: Any) -> StoredModel:
    if package_format(model) == "OpenCV":
        if not model.isTrained():
            raise InputError("This OpenCV SVM is not trained. Call its train first.")
        stored = read_opencv("This model", _saved(lambda path: model.save(str(path))))
        return replace(stored, source="OpenCV model")
    package = sys.modules[type(model).__module__]
    if hasattr(package, "libsvm"):
        text = _saved(lambda path: package.libsvm.svm_save_model(bytes(path), model))
        stored = read_libsvm("This model", text)
        fresh = bool(model.sv_indices)  # then it predicts with the rows themselves, unrounded
        return replace(
            stored,
            source="LIBSVM model",
            recorded=_parameters(model, stored) if fresh else Settings(),
            rounding=None if fresh else stored.rounding,
            coded=False,
        )
    # LIBLINEAR gives no way to tell a trained model's parameters from a loaded one's garbage.
    text = _saved(lambda path: package.liblinear.save_model(bytes(path), model))
    return replace(read_liblinear("This model", text), source="LIBLINEAR model")


def _saved(save: Callable[[Path], Any]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, _FILE)
        if save(path):
            raise InputError(
                "The model is read through a temporary file, which could not be written. Save it "
                "yourself, and pass that path."
            )
        return path.read_text("ascii")


def _parameters(model: Any, stored: StoredModel) -> Settings:
    """After loading they are uninitialised, and the class weights may have been freed already."""
    given = model.param
    if stored.kind == "regression":
        tube = {"nu": given.nu} if stored.nu_form else {"epsilon": given.p}
        return Settings(C=given.C, **tube)
    if stored.nu_form or stored.kind == "one_class":
        return Settings(nu=given.nu)
    return Settings() if given.nr_weight else Settings(C=given.C, class_weight={})


def package_model_like(cls: type, content: bytes) -> Any:
    """The model in a file, as the package of this class loads it."""
    package = sys.modules[cls.__module__]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, _FILE)).write_bytes(content)
        if hasattr(package, "libsvm"):
            return package.toPyModel(package.libsvm.svm_load_model(bytes(path)))
        if hasattr(package, "liblinear"):
            return package.toPyModel(package.liblinear.load_model(bytes(path)))
        return sys.modules["cv2"].ml.SVM_load(str(path))
