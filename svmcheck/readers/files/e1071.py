"""The scale files that R's e1071 writes beside a LIBSVM model: a centre and a scale a line."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, read_text
from svmcheck.readers.stored import Scaling, StoredModel


def scale_file_beside(model: FilePath) -> Path | None:
    """`write.svm` gives the model and its scale files one stem by default."""
    path = Path(model).with_suffix(".scale")
    return path if path.is_file() and path != Path(model) else None


def with_scale_file(model: StoredModel, path: FilePath) -> StoredModel:
    """A regression's targets were scaled too, if there is a .yscale file beside this one."""
    model = replace(model, scaling=_scaling(path), notes=(_note("features", path),))
    targets = Path(path).with_suffix(".yscale")
    if model.kind != "regression" or not targets.is_file():
        return model
    if len((scaling := _scaling(targets)).shift) != 1:
        raise InputError(f"{targets} must have one line, with the targets' centre and scale.")
    note = f"{_note('targets', targets)} C, ε and the results are in those units."
    return replace(model, target_scaling=scaling, notes=(*model.notes, note))


def _note(what: str, path: FilePath) -> str:
    return f"The {what} were standardised with {Path(path).name}, as e1071 does in training."


def _scaling(path: FilePath) -> Scaling:
    lines = [line.split() for line in read_text(path).splitlines() if line.strip()]
    try:
        centres, scales = np.array(lines, dtype=float).reshape(-1, 2 if lines else 0).T
        if len(centres) == len(lines) and np.isfinite(centres).all() and _invertible(scales):
            return Scaling(centres, 1 / scales)
    except ValueError:
        pass
    raise InputError(
        f"{path} is not a scale file of e1071's write.svm, which has a centre and a positive scale "
        "on each line. After svm-scale, pass its output as the data."
    )


def _invertible(scales: np.ndarray) -> bool:
    return bool(((scales >= np.finfo(float).tiny) & (scales < np.inf)).all())
