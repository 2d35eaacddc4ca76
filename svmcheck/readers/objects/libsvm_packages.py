"""The live models of LIBSVM's and LIBLINEAR's Python packages, read through the files they save."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.readers.files.liblinear import read_liblinear
from svmcheck.readers.files.libsvm import read_libsvm
from svmcheck.readers.reading import Settings
from svmcheck.readers.stored import StoredModel


def is_package_model(model: Any) -> bool:
    return type(model).__name__ in ("svm_model", "model") and hasattr(model, "get_nr_class")


def read_package_model(model: Any) -> StoredModel:
    package = sys.modules[type(model).__module__]
    if hasattr(package, "libsvm"):
        stored = read_libsvm("This model", _saved(package.libsvm.svm_save_model, model))
        fresh = bool(model.sv_indices)  # then it predicts with the rows themselves, unrounded
        return replace(
            stored,
            source="LIBSVM model",
            recorded=_parameters(model, stored) if fresh else Settings(),
            rounding=None if fresh else stored.rounding,
            coded=False,
        )
    # LIBLINEAR gives no way to tell a trained model's parameters from a loaded one's garbage.
    stored = read_liblinear("This model", _saved(package.liblinear.save_model, model))
    return replace(stored, source="LIBLINEAR model")


def _saved(save: Any, model: Any) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        if save(bytes(path), model):
            raise InputError("The model could not be saved to a temporary file, to be read.")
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
    load = (
        package.libsvm.svm_load_model
        if hasattr(package, "libsvm")
        else package.liblinear.load_model
    )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model")).write_bytes(content)
        return package.toPyModel(load(bytes(path)))
