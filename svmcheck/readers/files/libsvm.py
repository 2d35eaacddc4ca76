"""A LIBSVM model file: a header, the line ``SV``, and one support vector a line.

R's e1071 writes the same format, and scale files beside it with a centre and a scale a line.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from svmcheck.model.arrays import Vector
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, read_text
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.model.problem import Kind
from svmcheck.readers.libsvm_text import COPY_AGAIN, Header, parse_vectors
from svmcheck.readers.stored import (
    Rounding,
    Scaling,
    StoredModel,
    expansion,
    one_vs_one,
    pair_count,
)
from svmcheck.readers.tolerances import SIX_DIGITS, STORED_FEATURE

HEADER_KEYS = (
    *("svm_type", "kernel_type", "degree", "gamma", "coef0"),
    *("nr_class", "total_sv", "rho", "label", "nr_sv"),
    *("probA", "probB", "prob_density_marks"),  # probability estimates leave f as it is
)

_KERNEL_NAMES = {
    "linear": "linear",
    "polynomial": "poly",
    "rbf": "rbf",
    "sigmoid": "sigmoid",
    "precomputed": "precomputed",
}

_KINDS: dict[str, Kind] = {
    "c_svc": "classification",
    "nu_svc": "classification",
    "one_class": "one_class",
    "epsilon_svr": "regression",
    "nu_svr": "regression",
}


def read_libsvm(path: FilePath, text: str) -> StoredModel:
    header = Header(path, text, HEADER_KEYS, "SV")
    (svm_type,) = header.values("svm_type", str)
    if svm_type not in _KINDS:
        raise header.error("svm_type", f"svm_type {svm_type:.40} is none of {', '.join(_KINDS)}.")
    labels = header.labels() if _KINDS[svm_type] == "classification" else ()
    k, kernel = len(labels) or 2, _kernel(header)
    intercepts = -np.array(header.values("rho", float, pair_count(k)))
    coefficients, vectors = parse_vectors(header.body, k - 1)
    _require_all_vectors(header, vectors.shape[0])
    counts = np.array(_counts(header, k, vectors.shape[0]) if labels else [], dtype=np.intp)
    return StoredModel(
        source=f"LIBSVM model {Path(path).name}",
        kind=_KINDS[svm_type],
        nu_form=svm_type.startswith("nu_"),
        labels=labels,
        kernel=kernel,
        functions=(
            one_vs_one(counts, coefficients, intercepts)
            if labels
            else expansion(coefficients[0], float(intercepts[0]))
        ),
        vectors=vectors,
        class_of_vector=np.repeat(np.arange(k), counts) if labels else None,
        precision=STORED_FEATURE,
        rounding=Rounding(SIX_DIGITS * _has_six_digits(kernel, intercepts)),
        literal=True,
        coded=True,
    )


def _kernel(header: Header) -> Kernel:
    (kernel_type,) = header.values("kernel_type", str)
    if kernel_type not in _KERNEL_NAMES:
        raise header.error(
            "kernel_type", f"kernel_type {kernel_type:.40} is none of {', '.join(_KERNEL_NAMES)}."
        )
    name, parameters = _KERNEL_NAMES[kernel_type], {}
    kernel = Kernel(name)
    for key in PARAMETERS[name]:
        parameters[key] = header.values(key, int if key == "degree" else float)[0]
        try:
            kernel = Kernel(name, **parameters)
        except InputError as error:
            raise header.error(key, str(error)) from None
    return kernel


def _has_six_digits(kernel: Kernel, intercepts: Vector) -> bool:
    return all(float(f"{value:g}") == value for value in (kernel.gamma, kernel.coef0, *intercepts))


def _require_all_vectors(header: Header, found: int) -> None:
    (total,) = header.values("total_sv", int)
    if total != found:
        cause = "is truncated" if found < total else "has extra lines"
        raise header.error(
            "total_sv",
            f"total_sv is {total}, but {found} support vectors follow. The file {cause}. "
            f"{COPY_AGAIN}",
        )


def _counts(header: Header, classes: int, total: int) -> list[int]:
    counts = header.values("nr_sv", int, classes)
    if min(counts) < 0 or sum(counts) != total:
        raise header.error(
            "nr_sv", f"nr_sv must be counts that add up to total_sv, {total}. {COPY_AGAIN}"
        )
    return counts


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
