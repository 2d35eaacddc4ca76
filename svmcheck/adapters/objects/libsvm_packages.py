"""The live models of LIBSVM's and LIBLINEAR's Python packages, read through the files they save."""

import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from svmcheck.adapters.data.record import Data
from svmcheck.adapters.files.liblinear import read_liblinear
from svmcheck.adapters.files.libsvm import read_libsvm
from svmcheck.adapters.reading import Settings
from svmcheck.adapters.stored import StoredModel
from svmcheck.model.arrays import MAX_COLUMNS
from svmcheck.model.errors import InputError


def is_package_model(model: Any) -> bool:
    return type(model).__name__ in ("svm_model", "model") and hasattr(model, "get_nr_class")


def read_package_model(model: Any) -> StoredModel:
    package = sys.modules[type(model).__module__]
    if hasattr(package, "libsvm"):
        stored = read_libsvm("This model", _saved(package.libsvm.svm_save_model, model))
        return replace(
            stored, source="LIBSVM model", recorded=_parameters(model, stored), coded=False
        )
    # LIBLINEAR gives no way to tell a trained model's parameters from a loaded one's garbage.
    stored = read_liblinear("This model", _saved(package.liblinear.save_model, model))
    return replace(stored, source="LIBLINEAR model")


def rows_of_package(X: Any) -> Any:
    """Both packages take a list of dicts from feature index to value."""
    if not (isinstance(X, Sequence) and len(X) and isinstance(X[0], Mapping)):
        return X
    try:
        starts = np.cumsum([0, *map(len, X)])
        indices = np.array([index for row in X for index in row], dtype=np.intp)
        values = np.array([value for row in X for value in row.values()], dtype=float)
        if not (len(indices) and indices.min() >= 0 and indices.max() < MAX_COLUMNS):
            raise ValueError
    except (TypeError, ValueError, AttributeError, OverflowError):
        raise InputError("Each row of X must be a dict from feature index to number.") from None
    table = sparse.csr_array((values, indices, starts), shape=(len(X), indices.max() + 1))
    return Data(X=table.sorted_indices(), y=None, literal=True)


def _saved(save: Any, model: Any) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        if save(bytes(path), model):
            raise InputError("The model could not be saved to a temporary file, to be read.")
        return path.read_text("ascii")


def _parameters(model: Any, stored: StoredModel) -> Settings:
    """After loading they are uninitialised, and the class weights may have been freed already."""
    if not model.sv_indices:
        return Settings()
    given = model.param
    if stored.kind == "regression":
        tube = {"nu": given.nu} if stored.nu_form else {"epsilon": given.p}
        return Settings(C=given.C, **tube)
    if stored.nu_form or stored.kind == "one_class":
        return Settings(nu=given.nu)
    return Settings() if given.nr_weight else Settings(C=given.C)
