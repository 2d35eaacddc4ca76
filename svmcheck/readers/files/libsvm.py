"""A LIBSVM model file: a header, the line ``SV``, and one support vector a line.

R's e1071 and ThunderSVM write the same format.
"""

import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from svmcheck.model.arrays import Vector
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.model.matching import with_width
from svmcheck.model.problem import Kind
from svmcheck.readers.libsvm_text import (
    COPY_AGAIN,
    Header,
    model_file,
    parse_lines,
    unended,
    vector_lines,
)
from svmcheck.readers.original import RefusedError
from svmcheck.readers.solver_log import SolverLog
from svmcheck.readers.stored import (
    Rounding,
    StoredModel,
    expansion,
    libsvm_layout,
    one_vs_one,
    pair_count,
    with_sigmoids,
)
from svmcheck.readers.tolerances import SIX_DIGITS, STORED_FEATURE

HEADER_KEYS = (
    *("svm_type", "kernel_type", "degree", "gamma", "coef0"),
    *("nr_class", "total_sv", "rho", "label", "nr_sv"),
    *("probA", "probB", "prob_density_marks"),  # probability estimates leave f as it is
    "coef",  # ThunderSVM's w, on a line of its own. It does not predict with that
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
    """A last line without an end is read as it is, and must be confirmed by the data."""
    text = re.sub(r"(?m)^coef[ \t]*\n(.*)\n", r"coef \1\n\n", text, count=1)
    if (last := unended(path, text)) is None:
        return _read(path, text)
    try:
        return _read(path, text + "\n")
    except InputError as error:
        raise last.error(f"Read as it stands, it gives this error: {error}") from None


def _read(path: FilePath, text: str) -> StoredModel:
    header = Header(path, text, HEADER_KEYS, "SV")
    (svm_type,) = header.values("svm_type", str)
    if svm_type not in _KINDS:
        raise header.error("svm_type", f"svm_type {svm_type:.40} is none of {', '.join(_KINDS)}.")
    labels = header.labels() if _KINDS[svm_type] == "classification" else ()
    k, kernel = len(labels) or 2, _kernel(header)
    intercepts = -np.array(header.values("rho", float, pair_count(k)))
    coefficients, vectors = parse_lines(header.body, "coefficient", k - 1)
    _require_all_vectors(header, vectors.shape[0])
    counts = np.array(_counts(header, k, vectors.shape[0]) if labels else [], dtype=np.intp)
    if labels:
        functions = one_vs_one(counts, coefficients, intercepts)
    else:
        functions = expansion(coefficients[0], float(intercepts[0]))
    if labels and "probA" in header.lines and "probB" in header.lines:
        A, B = (header.values(key, float, len(functions)) for key in ("probA", "probB"))
        functions = with_sigmoids(functions, A, B)
    return StoredModel(
        source=f"LIBSVM model {Path(path).name}",
        kind=_KINDS[svm_type],
        nu_form=svm_type.startswith("nu_"),
        labels=labels,
        kernel=kernel,
        functions=functions,
        vectors=vectors,
        class_of_vector=np.repeat(np.arange(k), counts) if labels else None,
        precision=STORED_FEATURE,
        rounding=Rounding(SIX_DIGITS * _has_six_digits(kernel, intercepts)),
        literal=True,
        coded=True,
        log=SolverLog(solver="smo", library="LIBSVM"),
        write=partial(_written, header.lines),
    )


def _written(old: dict[str, list[str]], model: StoredModel) -> bytes:
    """Features get all their digits, which LIBSVM reads although it writes only eight."""
    if not model.labels and old.keys() & {"probA", "prob_density_marks"}:
        raise RefusedError(
            "it holds probability estimates (-b 1) that were fitted to the old model. Train it "
            "without -b 1."
        )
    counts, coefficients, intercepts, sigmoids = libsvm_layout(model)
    new: dict[str, Any] = {"total_sv": [counts.sum()], "rho": -intercepts}
    new |= {"nr_sv": counts} if model.labels else {}
    new |= {} if sigmoids is None else {"probA": sigmoids[0], "probB": sigmoids[1]}
    assert model.vectors is not None
    if "coef" in old:  # ThunderSVM counts its spaces
        w = coefficients[0] @ with_width(model.vectors, len(old["coef"]))
        new["coef"] = ["\n" + "".join(f"{entry} " for entry in w)]
    lines = vector_lines(coefficients, model.vectors, first_index=not model.from_zero)
    return model_file(old | new, "SV", lines)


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
