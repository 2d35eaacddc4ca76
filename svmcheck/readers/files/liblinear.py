"""A LIBLINEAR model file: a header, the line ``w``, and a line of weights for each feature.

It records the loss and -B, which gives a penalised intercept where by default there is none. It
records neither C, -w nor -R. Several classes are one against the rest.
"""

import io
import math
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from svmcheck.model.arrays import Dense
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.problem import Kind
from svmcheck.readers import refusals
from svmcheck.readers.libsvm_text import COPY_AGAIN, Header, model_file
from svmcheck.readers.reading import DEFAULT_EPSILON, DEFAULT_NU, Settings
from svmcheck.readers.solver_log import SolverLog
from svmcheck.readers.stored import StoredModel, linear_layout, one_vs_rest

_HEADER_KEYS = ("solver_type", "nr_class", "label", "nr_feature", "bias", "rho")

_SOLVERS: dict[str, tuple[Kind, Literal["hinge", "squared_hinge"]]] = {
    "L2R_L2LOSS_SVC_DUAL": ("classification", "squared_hinge"),
    "L2R_L2LOSS_SVC": ("classification", "squared_hinge"),
    "L2R_L1LOSS_SVC_DUAL": ("classification", "hinge"),
    "L2R_L2LOSS_SVR": ("regression", "squared_hinge"),
    "L2R_L2LOSS_SVR_DUAL": ("regression", "squared_hinge"),
    "L2R_L1LOSS_SVR_DUAL": ("regression", "hinge"),
    "ONECLASS_SVM": ("one_class", "hinge"),
}

_OTHER_PROBLEMS = {
    "L2R_LR": refusals.LOGISTIC,
    "L1R_LR": refusals.LOGISTIC,
    "L2R_LR_DUAL": refusals.LOGISTIC,
    "L1R_L2LOSS_SVC": refusals.L1_PENALTY,
    "MCSVM_CS": refusals.CRAMMER_SINGER,
}

_TAKE_R = ("L2R_L2LOSS_SVC", "L2R_L2LOSS_SVR")
"""With -B 1 these solvers accept -R, which frees the intercept and leaves no trace in the file."""

_DEFAULTS = {"regression": Settings(epsilon=DEFAULT_EPSILON), "one_class": Settings(nu=DEFAULT_NU)}


def read_liblinear(path: FilePath, text: str) -> StoredModel:
    header = Header(path, text, _HEADER_KEYS, "w")
    (solver,) = header.values("solver_type", str)
    if solver in _OTHER_PROBLEMS:
        raise refusals.other_problem(f"{path}, with solver_type {solver},", _OTHER_PROBLEMS[solver])
    if solver not in _SOLVERS:
        raise header.error("solver_type", f"solver_type {solver:.40} is unknown. {COPY_AGAIN}")
    kind, loss = _SOLVERS[solver]
    labels = header.labels() if kind == "classification" else ()
    (features,), (bias,) = header.values("nr_feature", int), header.values("bias", float)
    if not math.isfinite(bias) or features < 0:
        raise header.error("bias", f"bias must be finite, and nr_feature a count. {COPY_AGAIN}")
    # The first of two labels is the positive one.
    sign = -1 if len(labels) == 2 else 1
    W = sign * _weights(header, features + (bias >= 0), len(labels) if len(labels) > 2 else 1)
    if not features:  # its data was all zeros, which a sparse file does not mention
        W, features = np.insert(W, 0, 0.0, axis=1), 1
    recorded = Settings(loss=loss, intercept="none")
    intercepts = np.zeros(len(W))
    if kind == "one_class":
        recorded, intercepts = Settings(), -np.array(header.values("rho", float))
    elif bias > 0:
        recorded = Settings(loss=loss, intercept="penalized", intercept_scaling=bias)
        with np.errstate(over="ignore"):
            intercepts = bias * W[:, -1]
    return StoredModel(
        source=f"LIBLINEAR model {Path(path).name}",
        kind=kind,
        labels=labels,
        functions=one_vs_rest(W[:, :features], intercepts, len(labels)),
        features=features,
        recorded=recorded,
        ignores_new_features=True,
        free_intercept=bias == 1 and solver in _TAKE_R,
        assumed=_DEFAULTS.get(kind, Settings()),
        log=SolverLog(solver=loss, library="LIBLINEAR"),
        write=partial(_written, header.lines | {"nr_feature": [str(features)]}),
    )


def _written(old: dict[str, list[str]], model: StoredModel) -> bytes:
    (W, b), bias = linear_layout(model), float(old["bias"][0])
    if bias >= 0:
        W = np.column_stack([W, b / (bias or 1)])
    new = {"rho": -b} if model.kind == "one_class" else {}
    return model_file(old | new, "w", (-1 if len(model.labels) == 2 else 1) * W.T)


def _weights(header: Header, lines: int, columns: int) -> Dense:
    """One row for each function."""
    body = header.body.text
    try:
        W = (
            np.loadtxt(io.StringIO(body), ndmin=2)
            if body.partition("#")[0].strip()
            else np.empty((0, columns))
        )
    except ValueError as error:
        raise InputError(
            f"{header.path}: the lines after 'w' must each hold {columns} numbers: {error!s:.80}. "
            f"{COPY_AGAIN}"
        ) from None
    if W.shape != (lines, columns):
        raise header.error(
            "nr_feature",
            f"{lines:,} lines of {columns} weights are expected, but {len(W):,} lines of "
            f"{W.shape[1]} follow. The file is truncated or damaged. {COPY_AGAIN}",
        )
    return np.asarray(W.T)
