"""The kernel that the user meant, and how far the model's own is from it.

Within SAME_KERNEL, as after a file's rounding, the model is judged on its own kernel. Within tol,
its multipliers are judged on the stated one. Any further off, it fails.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.limits import CONFIRMED_ROWS
from svmcheck.model.arrays import Matrix
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import PARAMETERS, Kernel, as_kernel, kernel_matrix
from svmcheck.model.problem import changed
from svmcheck.model.samples import sampled_scores
from svmcheck.model.solution import Solution, amended
from svmcheck.readers.reading import OtherKernel, Reading, Settings
from svmcheck.readers.tolerances import SAME_KERNEL

_DEFAULTS = {"gamma": "scale", "degree": 3, "coef0": 0.0}
"""scikit-learn's, for a parameter that neither the user nor the model's own kernel has."""


def other_kernel(stated: Settings, own: Kernel, X: Matrix) -> tuple[OtherKernel | None, list[str]]:
    """None if no kernel is stated, or the model's own is. X is as the solver saw it."""
    given = {name: value for name in _DEFAULTS if (value := vars(stated)[name]) is not None}
    if stated.kernel is None and not given:
        return None, []
    meant, notes = _meant(stated.kernel, given, own, X)
    if (meant.name == "precomputed") != (own.name == "precomputed"):
        raise InputError(
            f"The model's kernel is {'not ' * (own.name != 'precomputed')}precomputed, so it "
            f"cannot be compared with {meant!r:.80}. Leave the kernel unstated."
        )
    distance = _distance(own, meant, X)
    return (None if distance <= SAME_KERNEL else OtherKernel(own, meant, distance)), notes


def on_stated_kernel(reading: Reading, other: OtherKernel) -> Reading:
    """Multipliers mean something under any kernel. Of a w, only its scores do."""
    own, problem = reading.solution, changed(reading.problem, kernel=other.stated)
    if own.alpha is not None:
        solution = amended(own, w=None)
    else:
        scores = sampled_scores(problem, problem.X @ np.asarray(own.w) + (own.b or 0.0))
        solution, other = Solution(decision_function=scores), other._replace(distance=math.inf)
    return replace(reading, problem=problem, solution=solution, other_kernel=other, log=None)


def _meant(
    kernel: object, given: dict[str, float | str], own: Kernel, X: Matrix
) -> tuple[Kernel, list[str]]:
    if kernel is None:  # as in `svmcheck loo`, a gamma alone speaks of the RBF kernel
        kernel = "rbf" if "gamma" in given and own.name == "linear" else own.name
        if lacking := [name for name in given if name not in PARAMETERS.get(kernel, ())]:
            raise InputError(f"The {kernel} kernel has no {lacking[0]}. State the kernel too.")
    if not isinstance(kernel, str):
        if given:
            raise InputError(f"{next(iter(given))} goes with a kernel's name, as in kernel='rbf'.")
        return as_kernel(kernel), []
    names = PARAMETERS[Kernel(kernel).name]
    notes = [f"{name} has no effect on the {kernel} kernel." for name in given if name not in names]
    known = {name: getattr(own, name) for name in PARAMETERS.get(own.name, ())} | given
    notes += [
        f"Neither you nor the model gave {name}, so it is {_DEFAULTS[name]!r}, as in scikit-learn."
        for name in names
        if name not in known
    ]
    values: dict[str, Any] = {name: (_DEFAULTS | known)[name] for name in names}
    if isinstance(word := values.get("gamma"), str):
        if word not in (gammas := _named_gammas(X)):
            raise InputError(f"gamma must be a number, 'scale' or 'auto', not {word!r:.40}.")
        values["gamma"] = gammas[word]
    return Kernel(kernel, **values), notes


def _named_gammas(X: Matrix) -> dict[str, float]:
    """scikit-learn's."""
    variance = X.var() if isinstance(X, np.ndarray) else X.multiply(X).mean() - X.mean() ** 2
    return {"scale": 1 / (X.shape[1] * variance) if variance else 1.0, "auto": 1 / X.shape[1]}


def _distance(own: Kernel, meant: Kernel, X: Matrix) -> float:
    """Relative. One formula is compared by its parameters, since on rows that lie far apart two
    large γ give the same matrix. Two formulas may be one kernel, so their values are compared."""
    if own.name == meant.name and own.name in PARAMETERS:
        pairs = ((getattr(own, name), getattr(meant, name)) for name in PARAMETERS[own.name])
        return max((abs(a - b) / max(abs(a), abs(b)) for a, b in pairs if a != b), default=0.0)
    rows = X[:: -(-X.shape[0] // CONFIRMED_ROWS)]
    A, B = (kernel_matrix(kernel, rows, rows) for kernel in (own, meant))
    return float(np.abs(A - B).max() / (max(np.ptp(A), np.ptp(B)) or 1.0))
