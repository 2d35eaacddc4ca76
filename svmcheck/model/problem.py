"""The optimisation problem that an SVM is meant to solve."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from svmcheck.model.arrays import (
    Dense,
    Matrix,
    Vector,
    as_matrix,
    as_number,
    as_vector,
    dense,
    read_only,
)
from svmcheck.model.errors import InputError, as_choice
from svmcheck.model.kernel import Kernel, as_kernel
from svmcheck.model.labels import as_signs, as_targets
from svmcheck.tolerances import ASYMMETRY

Loss: TypeAlias = Literal["hinge", "squared_hinge"]
Intercept: TypeAlias = Literal["free", "none", "penalized"]
Kind: TypeAlias = Literal["classification", "regression", "one_class"]

_STRIP = 256  # rows of a kernel matrix at a time, so that no temporary is as large as it


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Problem:
    """An SVM's optimisation problem: the training data, and every setting that changes the optimum.

        minimise ½‖w‖² + Σ Cᵢ·loss(yᵢf(xᵢ)),  where f(x) = w·φ(x) + b and Cᵢ = C·sample_weightᵢ

    The losses are summed, not averaged. f(x) is a row's *score*, and y·f(x) its *margin*.

    Args:
        X: One row per point: an array, a list, a data frame or a sparse matrix, which stays
            sparse. With ``kernel="precomputed"``, the kernel matrix of the points.
        y: Any two labels, of which the larger is +1. In regression, the targets.
        C: The cost of a unit of slack. ``math.inf`` is the hard margin.
        kernel: A `Kernel`; ``"linear"``; a function from two tables of rows to their kernel
            matrix; or ``"precomputed"``.
        loss: ``"hinge"`` is max(0, 1 − margin), and ``"squared_hinge"`` its square.
        intercept: ``"free"``; ``"none"``, which fixes b = 0; or ``"penalized"``, which adds
            ½(b / intercept_scaling)² to the objective, as `LinearSVC` does.
        sample_weight: One weight ≥ 0 per row. Multiply any class weights in. A row of weight 0
            takes no part, even under a hard margin.
        intercept_scaling: Used only with a penalised intercept.
        kind: ``"classification"``; ``"regression"``, whose hinge is max(0, |y − f(x)| − epsilon);
            or ``"one_class"``, which needs nu and no y.
        epsilon: The half-width of a regression's tube.
        nu: Makes it ν-SVC, which ignores C, or ν-SVR, which ignores epsilon. Every problem with
            nu has the hinge loss and a free intercept.
        assume_psd: Your word that the kernel is positive semi-definite. It is needed only past
            10,000 rows, for a kernel that is not always so, such as a precomputed one.

    The problems with nu are in LIBSVM's scale (one class at C = 1). With weights sᵢ, they minimise:

        one class   ½‖w‖² + ν·b·ΣCᵢ + Σ Cᵢ·max(0, −f(xᵢ))
        ν-SVR       ½‖w‖² + ν·ε·ΣCᵢ + Σ Cᵢ·max(0, |yᵢ − f(xᵢ)| − ε),  over ε too
        ν-SVC       ½‖w‖² − ν·ρ·Σsᵢ + Σ sᵢ·max(0, ρ − yᵢf(xᵢ)),  over ρ too

    A solution of ν-SVC is f/ρ, which has a margin of 1, as libraries store it.

    Attributes:
        X: A read-only float64 copy. A read-only memory map of float64 is used without a copy.
        y: −1 or +1 for each row; in regression the targets; for one class all ones.
        classes: The two labels that −1 and +1 stand for. It is empty unless the problem classifies.
        kernel: Always a `Kernel`, so ``problem.kernel(A, B)`` gives a kernel matrix.
        sample_weight: Always an array: all ones, if none was given.
        C, loss, intercept, intercept_scaling, kind, epsilon, nu, assume_psd: As given.

    Raises:
        InputError: An argument has NaN, a wrong shape or a value out of range, or y has one
            class or more than two. For more, see `MulticlassProblem`.

    >>> Problem([[0.0], [1.0]], ["no", "yes"], C=2).y
    array([-1.,  1.])
    """

    X: Matrix
    y: Vector
    classes: tuple[Any, ...]
    C: float
    kernel: Kernel
    loss: Loss
    intercept: Intercept
    intercept_scaling: float
    sample_weight: Vector
    kind: Kind
    epsilon: float | None
    nu: float | None
    assume_psd: bool

    def __init__(
        self,
        X: Any,
        y: Any = None,
        C: float = 1.0,
        kernel: Kernel | Callable[[Any, Any], Any] | str = "linear",
        *,
        loss: str = "hinge",
        intercept: str = "free",
        sample_weight: Any = None,
        intercept_scaling: float = 1.0,
        kind: str = "classification",
        epsilon: float | None = None,
        nu: float | None = None,
        assume_psd: bool = False,
    ) -> None:
        kernel, X, C = as_kernel(kernel), as_matrix(X, "X"), _cost(C)
        if kernel.name == "precomputed":
            X = read_only(symmetric(X, "With kernel='precomputed', X"))
        kind = as_choice(kind, "kind", get_args(Kind))
        y, classes = _outputs(y, X.shape[0], kind)
        vars(self).update(
            X=X,
            y=y,
            classes=classes,
            C=C,
            kernel=kernel,
            loss=as_choice(loss, "loss", get_args(Loss)),
            intercept=as_choice(intercept, "intercept", get_args(Intercept)),
            intercept_scaling=_scaling(intercept_scaling),
            sample_weight=_weights(sample_weight, y, classes, C),
            kind=kind,
            epsilon=_epsilon(epsilon),
            nu=_nu(nu),
            assume_psd=_promise(assume_psd),
        )
        _require_known_form(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies and pickles go through the constructor, so their arrays are read-only too."""
        return _from_arguments, (arguments_of(self),)

    def __repr__(self) -> str:
        n, d = self.X.shape
        weighted = ", weighted" * bool((self.sample_weight != 1).any())
        form = "".join(f", {name}={value!r}" for name, value in form_of(self).items())
        return (
            f"<Problem: {n}×{d}, C={self.C!r}, kernel={self.kernel!r}, loss={self.loss!r}, "
            f"intercept={self.intercept!r}{form}{weighted}>"
        )


def arguments_of(problem: Problem) -> dict[str, Any]:
    """The arguments that build this problem, with the user's own labels."""
    arguments = {name: value for name, value in vars(problem).items() if name != "classes"}
    if not problem.classes:
        return arguments
    return arguments | {"y": _labels(problem)}


def _labels(problem: Problem) -> Any:
    """Only labels of one type can share a plain array, which is far quicker to read."""
    plain = np.array(problem.classes)
    same = list(map(repr, plain.tolist())) == list(map(repr, problem.classes))
    return (plain if same else np.array(problem.classes, dtype=object))[1 * (problem.y > 0)]


def form_of(problem: Problem) -> dict[str, Any]:
    """The arguments that set it apart from C-classification."""
    settings = {"kind": problem.kind, "epsilon": problem.epsilon, "nu": problem.nu}
    return {
        name: value for name, value in settings.items() if value not in (None, "classification")
    }


def coefficient_signs(problem: Problem) -> Vector:
    """What turns a solution's alpha into coefficients of f. In regression it has its own sign."""
    return problem.y if problem.classes else np.ones(len(problem.y))


def changed(problem: Problem, **changes: Any) -> Problem:
    """The same problem with some arguments replaced."""
    return _from_arguments(arguments_of(problem) | changes)


def symmetric(K: Matrix, name: str) -> Dense:
    """Mirror the upper triangle of a kernel matrix that is symmetric up to rounding.

    Unlike an average, that leaves float32 values recognisable as such.
    """
    if K.shape[0] != K.shape[1]:
        raise InputError(f"{name} must be the square kernel matrix, but has shape {K.shape}.")
    K = dense(K)
    limit, mirrored = ASYMMETRY * max(K.max(), -K.min()), K.copy()
    for start in range(0, len(K), _STRIP):
        rows = slice(start, start + _STRIP)
        upper, lower = K[rows, start:], K[start:, rows].T
        asymmetry = np.abs(upper / 2 - lower / 2)
        if asymmetry.max() > limit:
            i, j = np.add(start, np.unravel_index(np.argmax(asymmetry), asymmetry.shape))
            raise InputError(
                f"{name} must be symmetric, but entry ({i}, {j}) is {K[i, j]:g} and entry "
                f"({j}, {i}) is {K[j, i]:g}. Use the kernel of the training rows with themselves."
            )
        mirrored[start:, rows] = upper.T
        corner = K[rows, rows]
        mirrored[rows, rows] = np.triu(corner) + np.triu(corner, 1).T
    return mirrored


def _from_arguments(arguments: dict[str, Any]) -> Problem:
    return Problem(**arguments)


def _outputs(y: Any, n: int, kind: str) -> tuple[Vector, tuple[Any, ...]]:
    if kind == "one_class":
        return read_only(np.ones(n)), ()
    if y is None:
        raise InputError(f"y is missing. A {kind} problem needs one value for each row of X.")
    return as_signs(y, n) if kind == "classification" else (as_targets(y, n), ())


def _epsilon(value: Any) -> float | None:
    if value is not None and not 0 <= (value := as_number(value, "epsilon")) < math.inf:
        raise InputError(f"epsilon must be finite and at least 0, not {value:g}.")
    return value  # type: ignore[no-any-return]


def _nu(value: Any) -> float | None:
    if value is not None and not 0 < (value := as_number(value, "nu")) <= 1:
        raise InputError(f"nu must be above 0 and at most 1, not {value:g}.")
    return value  # type: ignore[no-any-return]


def _promise(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"assume_psd must be True or False, not {value!r:.40}.")
    return bool(value)


def _require_known_form(problem: Problem) -> None:
    kind, nu = problem.kind, problem.nu
    if problem.epsilon is not None and kind != "regression":
        raise InputError(f"epsilon applies only to regression, and this problem is {kind}.")
    if kind == "regression" and problem.epsilon is None and nu is None:
        raise InputError("Regression needs epsilon, the half-width of its tube, or else nu.")
    if kind == "one_class" and nu in (None, 1):
        raise InputError("A one-class problem needs a nu above 0 and below 1.")
    if problem.C == math.inf and form_of(problem):
        raise InputError(
            "C must be finite: a regression, a one-class problem or one with nu has no hard margin."
        )
    if nu is not None and (problem.loss, problem.intercept) != ("hinge", "free"):
        raise InputError(
            "A problem with nu has the hinge loss and a free intercept. Leave out loss and "
            "intercept."
        )


def _cost(value: Any) -> float:
    if value is None:
        raise InputError("C must be a number, not None. A hard margin is math.inf.")
    C = as_number(value, "C")
    if not C > 0:
        raise InputError(f"C must be positive, or infinite for a hard margin, not {C:g}.")
    return C


def _scaling(value: Any) -> float:
    scaling = as_number(value, "intercept_scaling")
    if not (scaling > 0 and 0 < scaling * scaling < math.inf):
        raise InputError(f"intercept_scaling must be positive and finite, not {scaling:g}.")
    return scaling


def as_weights(value: Any, n: int) -> Vector:
    """One finite weight ≥ 0 for each of n rows. None stands for all ones."""
    weights = as_vector(np.ones(n) if value is None else value, "sample_weight")
    if len(weights) != n:
        raise InputError(f"sample_weight has {len(weights)} entries, but X has {n} rows.")
    bad = ~(np.isfinite(weights) & (weights >= 0))
    if bad.any():
        row = int(np.argmax(bad))
        raise InputError(
            f"sample_weight is {weights[row]} in row {row} (counting from 0). "
            "Weights must be finite and at least 0."
        )
    return weights


def _weights(value: Any, y: Vector, classes: tuple[Any, ...], C: float) -> Vector:
    weights = as_weights(value, len(y))
    if not weights.any():
        raise InputError("sample_weight is 0 on every row, which leaves no data.")
    positive = weights > 0
    for sign, label in zip((-1, 1), classes, strict=False):
        if not (positive & (y == sign)).any():
            raise InputError(
                f"sample_weight is 0 on every row of class {label!r}, which leaves one class."
            )
    least, most = C * float(weights.min(where=positive, initial=math.inf)), C * float(weights.max())
    if C < math.inf and not np.finfo(float).tiny <= least <= most < math.inf:
        raise InputError(
            "C times sample_weight is too large or too small for float64. Rescale them."
        )
    return weights
