"""What a fit returned, as a solution of the problem that it was given.

A model file says which problem it solves, and may be wrong in that. So only its function is taken.
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from svmcheck.model.arrays import Dense, Rows, Vector, dense
from svmcheck.model.errors import InputError
from svmcheck.model.files import read_bytes
from svmcheck.model.matching import rows_differ
from svmcheck.model.multiclass import SCHEMES, MulticlassProblem, Posed
from svmcheck.model.problem import Problem, coefficient_signs
from svmcheck.model.solution import Solution, amended
from svmcheck.readers.dispatch import Model
from svmcheck.readers.files.svmlight import SvmlightModel
from svmcheck.readers.formats import format_of
from svmcheck.readers.objects.packages import package_format
from svmcheck.readers.reading import Reading, Readings, Settings, WrongDataError
from svmcheck.readers.stored import StoredModel
from svmcheck.readers.tolerances import FLOAT32_FEATURE
from svmcheck.readers.training.stated_kernel import other_kernel

_SETTINGS = ("C", "nu", "epsilon", "loss", "intercept", "intercept_scaling", "sample_weight")


class Opened(NamedTuple):
    """A solution, a list of one for each part, or else an object to be read as an estimator.

    `blur` is as in `Reading`.
    """

    answer: Any
    blur: float = 0.0


def opened(returned: Any, problem: Posed, *, allow_pickle: bool = False) -> Opened:
    """Read a model's path, or a model of LIBSVM, LIBLINEAR or OpenCV. Anything else is kept."""
    if isinstance(problem, MulticlassProblem) and isinstance(returned, list | tuple):
        if len(returned) != len(problem.parts):
            return Opened(returned)
        pairs = zip(returned, problem.parts, strict=True)
        return _listed([opened(one, p.problem, allow_pickle=allow_pickle) for one, p in pairs])
    if isinstance(returned, str | os.PathLike):
        if not os.path.exists(returned):  # noqa: PTH110  Path's may raise for a long text
            raise InputError(
                f"There is no model file {Path(returned).name!r:.80}. Did training write it, and "
                "in a folder that outlasts the fit?"
            )
    elif package_format(returned) is None:
        return Opened(returned)
    model = _model(returned, allow_pickle=allow_pickle)
    if not isinstance(stored := model.content, StoredModel):
        return Opened(stored)
    try:
        return _on_columns(model, stored, problem, np.arange(problem.X.shape[1]))
    except WrongDataError as error:
        # A model that was trained with indices from 0 does not show it if it never uses that one.
        try:
            return _on_columns(model, stored, problem, np.roll(np.arange(problem.X.shape[1]), -1))
        except InputError:
            raise InputError(
                f"The model was not trained on the data that was given: {error.fact}. Train on "
                "problem.X and problem.y as they are, and write them with all their digits."
            ) from None


def _model(returned: Any, *, allow_pickle: bool) -> Model:
    """Errors name the file alone, since its folder is another at every fit."""
    if package_format(returned) is not None:
        return Model(returned)
    path = Path(returned)
    try:
        if not allow_pickle and path.is_file() and format_of(read_bytes(path)) == "pickle":
            raise InputError(
                f"{path} is a pickle, and opening one runs code. If you trust it, pass "
                "joblib.load of it."
            )
        return Model(path, allow_pickle=allow_pickle)
    except InputError as error:
        raise InputError(str(error).replace(str(path), path.name)) from None


def _listed(parts: list[Opened]) -> Opened:
    return Opened([part.answer for part in parts], max(part.blur for part in parts))


def _on_columns(model: Model, stored: StoredModel, problem: Posed, columns: Rows) -> Opened:
    """A sparse file does not tell its trainer of empty columns at the end."""
    by_values = stored.kernel.name == "precomputed"
    columns = columns if stored.literal else columns[: stored.features]

    def table(X: Any) -> Dense:
        if by_values and problem.kernel.name != "precomputed":
            return problem.kernel(X, problem.X)
        return dense(X)[:, columns]

    readings = _read(model, stored, problem, table(problem.X))
    if isinstance(problem, Problem):
        (reading,) = readings.parts
        return _of_function(readings, reading, problem, table, columns)
    if {f.negative is None for f in stored.functions} != {problem.scheme == "ovr"}:
        raise InputError(
            f"The problem is {SCHEMES[problem.scheme]}, but the model is not. State its scheme: "
            "'ovo' or 'ovr'."
        )
    pairs = zip(readings.parts, problem.parts, strict=True)
    return _listed([_of_function(readings, one, p.problem, table, columns) for one, p in pairs])


def _of_function(
    readings: Readings,
    reading: Reading,
    problem: Problem,
    table: Callable[[Any], Dense],
    columns: Rows,
) -> Opened:
    by_values = reading.problem.kernel.name == "precomputed"
    scores = partial(_scores, readings, reading, table)
    if _is_rescaled(reading.problem, table(problem.X), problem):
        return Opened(Solution(decision_function=scores), reading.blur)
    own, kernel = reading.solution, Settings(kernel=problem.kernel)
    if not by_values and other_kernel(kernel, reading.problem.kernel, problem.X)[0] is not None:
        b = None if own.alpha is None else own.b
        return Opened(Solution(own.alpha, b=b, decision_function=scores), reading.blur)
    if own.w is None or problem.kernel.name != "linear":
        whole = Solution(decision_function=scores) if own.alpha is None else amended(own, w=None)
        return Opened(whole, reading.blur)
    w = np.zeros(problem.X.shape[1])
    w[columns] = own.w
    return Opened(Solution(own.alpha, w, own.b), reading.blur)


def _read(model: Model, stored: StoredModel, problem: Posed, X: Dense) -> Readings:
    """With all settings stated, nothing is inferred. Of two labels the larger is +1, as ever."""
    if not isinstance(stored, SvmlightModel):  # which shows its kind only on its data
        _require_kind(stored.kind, problem)
    y: Any = problem.y
    if stored.labels and len(stored.labels) != len(problem.classes):
        raise InputError(
            f"The model has {len(stored.labels)} classes, and y has {len(problem.classes)}. Train "
            "on all the rows of the problem."
        )
    if stored.labels:
        y = np.array(sorted(stored.labels))[np.unique(y, return_inverse=True)[1]]
    stated = Settings(class_weight={}, **{name: getattr(problem, name) for name in _SETTINGS})
    readings = model.read(X, y, stated)
    _require_kind(readings.kind, problem)
    if readings.contradiction:
        raise InputError(f"The model contradicts itself: {readings.contradiction}.")
    return readings


def _require_kind(kind: str, problem: Posed) -> None:
    if kind != problem.kind:
        raise InputError(
            f"The model's kind is {kind}, but the problem's is {problem.kind}. Choose the type of "
            "SVM by problem.kind, or state the kind that the solver handles."
        )


def _is_rescaled(theirs: Problem, X: Dense, posed: Problem) -> bool:
    """Whether the model has steps of its own, so that its coefficients are another problem's."""
    other_rows = theirs.X.shape != X.shape or rows_differ(theirs.X, X, FLOAT32_FEATURE).any()
    return bool(other_rows or not np.array_equal(theirs.y, posed.y))


def _scores(readings: Readings, reading: Reading, table: Callable[[Any], Dense], X: Any) -> Vector:
    """The model's own function, under its own kernel and after its own steps."""
    if readings.kind == "regression":
        return np.asarray(readings.original.predict(table(X)), dtype=float)
    assert reading.predictor is not None
    problem, own, rows = reading.problem, reading.solution, reading.predictor.features(table(X))
    if own.w is not None:
        return np.asarray(rows @ own.w + own.b)
    coefficients = np.asarray(own.alpha) * coefficient_signs(problem)
    return np.asarray(problem.kernel(rows, problem.X) @ coefficients + own.b)
