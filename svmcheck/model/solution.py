"""What a solver claims to be the answer."""

import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, as_vector, read_only
from svmcheck.model.errors import InputError
from svmcheck.model.matching import Group
from svmcheck.model.multiclass import MulticlassProblem
from svmcheck.model.pairs import as_multipliers, as_pairs, oriented
from svmcheck.model.problem import Problem, coefficient_signs
from svmcheck.model.samples import (
    Model,
    Samples,
    Source,
    as_predictions,
    sampled_labels,
    sampled_scores,
)
from svmcheck.model.support import (
    alpha_by_row,
    as_support,
    as_support_vectors,
    groups_of,
    require_copies,
    rows_by_target,
    rows_of,
)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Solution:
    """Your solver's answer, f(x) = w·x + b = Σ αᵢyᵢK(xᵢ, x) + b, for `check` to judge.

    Give whatever the solver exposes. Multipliers, w or scores can each pass alone. Multipliers are
    the quickest to check, since as a rule the problem need not be solved. A vector may be a list,
    a row, a column or a cvxopt matrix.

    Args:
        alpha: The multipliers, without the sign of the label: one per training row, or one per
            support vector. In regression, either the signed coefficients α − α*, or both: as the
            pair ``(alpha, alpha_star)``, as a table of two columns, or for all rows as one vector
            of 2n. α comes first, and belongs to the rows above the tube.
        w: One weight per feature, for the linear kernel. If alpha is given too, f comes from w.
        b: The intercept. If it is left out, it is read from the scores or the labels. Without
            those, the verdict is for the b that best suits the rest, and a note says so.
        dual_coef: αᵢyᵢ, in place of ``alpha``.
        support: Which rows the multipliers belong to: distinct indices from 0, or a boolean mask.
        support_vectors: Those rows themselves, exact or in float32, in place of ``support``. Where
            X repeats a row, the multipliers are shared out among its copies.
        decision_function: f, as a function of a table of rows, or as its values on the training
            rows. Those values alone do not fix f elsewhere. So under a built-in kernel that is
            always positive semi-definite, a function is also called on made-up rows near the data.
            Otherwise the verdict is about the training rows alone, and says so.
        predict: The same for labels, which may be ±1, 0 and 1, booleans or the problem's
            classes. A 0 beside −1 and 1 means f = 0. For one class, 1 is an inlier. Labels alone
            can fail, but never pass. In regression it is f itself.

    Parts that are given together must agree, or the check fails. NaN is accepted here, since a
    solver may return it, and fails the check too. Each argument but the last two is copied to a
    read-only attribute, which is None if it was not given.

    Raises:
        InputError: There is nothing to check, or a part has the wrong shape. Parts that do not suit
            the problem, and a function that raises, give this error in `check`.

    >>> Solution(w=[2.0], b=-1).b
    -1.0
    >>> Solution(dual_coef=[[-2, 2]], support=[0, 3])
    Solution(dual_coef=array([-2.,  2.]), support=array([0, 3]))
    """

    alpha: Vector | None
    w: Vector | None
    b: float | None
    dual_coef: Vector | None = None
    support: NDArray[Any] | None = None
    support_vectors: Matrix | None = None
    _scores: Source | None = field(default=None, init=False, repr=False)
    _labels: Source | None = field(default=None, init=False, repr=False)
    _pairs: Vector | None = field(default=None, init=False, repr=False)
    """Once settled: the 2n multipliers that a regression gave. `alpha` is then their difference."""
    _notes: tuple[str, ...] = field(default=(), init=False, repr=False)
    """What the reader of its case file has to tell, in the notes of a check."""

    def __init__(
        self,
        alpha: Any = None,
        w: Any = None,
        b: Any = None,
        *,
        dual_coef: Any = None,
        support: Any = None,
        support_vectors: Any = None,
        decision_function: Any = None,
        predict: Any = None,
    ) -> None:
        by_row = support is None and support_vectors is None
        vars(self).update(
            alpha=None if alpha is None else as_multipliers(alpha, by_row=by_row),
            w=None if w is None else as_vector(w, "w"),
            b=None if b is None else _scalar(b),
            dual_coef=None if dual_coef is None else as_vector(dual_coef, "dual_coef"),
            support=None if support is None else as_support(support),
            support_vectors=(
                None if support_vectors is None else as_support_vectors(support_vectors)
            ),
            _scores=(
                None
                if decision_function is None
                else _as_scores(decision_function, "decision_function")
            ),
            _labels=_as_labels(predict),
        )
        _require_whole(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """NumPy unlocks arrays when it copies or unpickles them."""
        vars(self).update(state)
        for part in state.values():
            if isinstance(part, np.ndarray):
                read_only(part)

    def __repr__(self) -> str:
        arguments = {"_scores": "decision_function", "_labels": "predict"}
        given = vars(self) | {"alpha": multipliers_of(self), "_pairs": None, "_notes": None}
        parts = (f"{arguments.get(k, k)}={part!r}" for k, part in given.items() if part is not None)
        return f"Solution({', '.join(parts)})"


def settled(problem: Problem, solution: Solution) -> Solution:
    """The same solution as plain data: α for every row, and samples in place of functions."""
    require_pair(problem, solution)
    solution, changes = _with_full_alpha(problem, solution), {}
    if problem.kind == "regression" and (predict := solution._labels) is not None:
        scores = sampled_scores(problem, _as_scores(predict, "predict"), "predict")
        return amended(solution, _scores=scores, _labels=None)
    if not isinstance(solution._scores, Samples | None):
        changes["_scores"] = sampled_scores(problem, solution._scores)
    if not isinstance(solution._labels, Samples | None):
        changes["_labels"] = sampled_labels(problem, solution._labels)
    return amended(solution, **changes) if changes else solution


def amended(solution: Solution, **parts: Any) -> Solution:
    """A copy with some attributes replaced by values that need no validation."""
    result = copy.copy(solution)
    vars(result).update({"_pairs": None} if "alpha" in parts else {}, **parts)
    return result


def multipliers_of(solution: Solution) -> Vector | None:
    """Those of a settled solution as it gave them: a regression's 2n, or else its `alpha`."""
    return solution.alpha if solution._pairs is None else solution._pairs


def has_coefficients(solution: Solution) -> bool:
    """Whether it states f by α or w, and not only by its outputs."""
    return any(part is not None for part in (solution.alpha, solution.dual_coef, solution.w))


def functions_of(solution: Solution) -> tuple[Model | None, Model | None]:
    """Its ``decision_function`` and its ``predict``, where they can be asked about new rows."""
    scores, labels = solution._scores, solution._labels
    return scores if callable(scores) else None, labels if callable(labels) else None


def samples_of(solution: Solution) -> tuple[Samples | None, Samples | None]:
    """The scores and the labels of a settled solution."""
    scores, labels = solution._scores, solution._labels
    return (
        scores if isinstance(scores, Samples) else None,
        labels if isinstance(labels, Samples) else None,
    )


def not_finite(solution: Solution) -> tuple[str, Vector] | None:
    """The first part of a settled solution with NaN or infinity in it, by the name of its argument;
    and 1 on each training row that has one."""
    for name, part in (("alpha", solution.alpha), ("w", solution.w), ("b", solution.b)):
        if part is not None and not np.isfinite(part).all():
            return name, 1.0 * ~np.isfinite(part) if name == "alpha" else np.zeros(0)
    for name, samples in zip(("decision_function", "predict"), samples_of(solution), strict=True):
        if samples is not None and not np.isfinite(samples.values).all():
            return name, 1.0 * ~np.isfinite(samples.training)
    return None


def training_scores(solution: Solution) -> Vector | None:
    """What a settled solution's ``decision_function`` gave on the training rows."""
    return solution._scores.training if isinstance(solution._scores, Samples) else None


def training_labels(solution: Solution) -> Vector | None:
    """What a settled solution's ``predict`` gave on the training rows, as −1, 0 or +1."""
    return solution._labels.training if isinstance(solution._labels, Samples) else None


def require_pair(problem: Problem, solution: Solution) -> None:
    """Refuse a solution that cannot belong to this problem."""
    require_problem(problem)
    if not isinstance(solution, Solution):
        raise InputError(
            f"solution must be a svmcheck.Solution, not a {type(solution).__name__}. "
            "For a fitted model, call svmcheck.audit(model, X, y)."
        )
    n, d = problem.X.shape
    paired = solution.alpha is not None and as_pairs(problem, solution.alpha, n) is not None
    for name, values in (("alpha", solution.alpha), ("dual_coef", solution.dual_coef)):
        if not (values is None or values.shape in ((0,), (n,)) or paired or _names_rows(solution)):
            both = " (or α and α* for each)" * (problem.kind == "regression" and name == "alpha")
            raise InputError(
                f"{name} has {_size(values)}, but X has {n} rows. Give one per row{both}, or say "
                "which rows they belong to: their indices as support, or the rows themselves as "
                "support_vectors."
            )
    if solution.w is not None and problem.kernel.name != "linear":
        raise InputError(
            f"w applies only to the linear kernel, not to {problem.kernel.name}. Give alpha alone."
        )
    if solution.w is not None and len(solution.w) != d:
        raise InputError(
            f"w has {len(solution.w)} entries, but X has {d} columns. "
            "Give one per column, and the intercept as b."
        )
    if problem.kind == "regression" and not (solution._scores is None or solution._labels is None):
        raise InputError("A regression's predict is its decision_function. Give one of the two.")
    _require_shape(solution._scores, "decision_function", n, d)
    _require_shape(solution._labels, "predict", n, d)


def require_problem(problem: Problem) -> None:
    if isinstance(problem, MulticlassProblem):
        raise InputError(
            "This takes one binary Problem, and a MulticlassProblem is several. Give it "
            "part.problem for each part in problem.parts."
        )
    if not isinstance(problem, Problem):
        raise InputError(
            f"problem must be a svmcheck.Problem, not a {type(problem).__name__}. Build one with "
            "Problem(X, y, C=...), or take a fitted model's: audit(model, X, y).repair().problem."
        )


def _with_full_alpha(problem: Problem, solution: Solution) -> Solution:
    """The same solution with any multipliers as one α for each training row."""
    signed = solution.dual_coef is not None
    values = solution.dual_coef if signed else solution.alpha
    n = len(problem.y)
    if values is None or (values.shape == (n,) and not (signed or _names_rows(solution))):
        return solution
    rows, groups = _named_rows(problem, solution)
    named = len(rows) if rows is not None else sum(len(group.vectors) for group in groups)
    pairs = None if signed else _full_pairs(problem, values, named, rows, groups)
    if pairs is not None:
        with np.errstate(all="ignore"):
            alpha, both = pairs[0] - pairs[1], read_only(pairs.ravel() + 0.0)
    elif values.shape == (named,):
        alpha, both = _placed(problem, values, rows, groups, signed=signed), None
    elif values.shape == (n,):
        alpha, both = values * coefficient_signs(problem) if signed else values, None
    else:
        raise InputError(
            f"{'dual_coef' if signed else 'alpha'} has {_size(values)}, but there are "
            f"{named} support vectors. Give one for each, or one for each of the {n} rows of X."
            + " Give their α and α* as a pair."
            * (problem.kind == "regression" and not signed)
        )
    unnamed = dict.fromkeys(("dual_coef", "support", "support_vectors"))
    return amended(solution, alpha=read_only(alpha + 0.0), _pairs=both, **unnamed)


def _named_rows(problem: Problem, solution: Solution) -> tuple[Rows | None, list[Group]]:
    """Those that `support` names, and the copies of each of the `support_vectors`."""
    vectors = solution.support_vectors
    rows = None if solution.support is None else rows_of(solution.support, len(problem.y))
    groups = [] if vectors is None else groups_of(vectors, problem.X)
    if rows is not None and vectors is not None:
        require_copies(groups, rows)
    return rows, groups


def _placed(
    problem: Problem, values: Vector, rows: Rows | None, groups: list[Group], *, signed: bool
) -> Vector:
    if rows is None and problem.kind != "regression":
        return alpha_by_row(problem, groups, values, signed=signed)
    rows = rows_by_target(problem, groups, values) if rows is None else rows
    alpha = np.zeros(len(problem.y))
    alpha[rows] = values * coefficient_signs(problem)[rows] if signed else values
    return alpha


def _full_pairs(
    problem: Problem, values: Dense, named: int, rows: Rows | None, groups: list[Group]
) -> Dense | None:
    """α above α* for every row, if that is what these are."""
    n = len(problem.y)
    if not named or (pairs := as_pairs(problem, values, named)) is None:
        pairs, rows = as_pairs(problem, values, n), np.arange(n)
    if pairs is None:
        return None
    with np.errstate(all="ignore"):
        rows = rows_by_target(problem, groups, pairs[0] - pairs[1]) if rows is None else rows
    full = np.zeros((2, n))
    full[:, rows] = oriented(problem, pairs, rows) if values.shape == (2, 2) else pairs
    return full


def _names_rows(solution: Solution) -> bool:
    return solution.support is not None or solution.support_vectors is not None


def _require_whole(solution: Solution) -> None:
    if solution.alpha is not None and solution.dual_coef is not None:
        raise InputError("Give alpha or dual_coef, not both: dual_coef is alpha times the label.")
    if _names_rows(solution) and solution.alpha is None and solution.dual_coef is None:
        raise InputError("Support vectors need their multipliers: give alpha or dual_coef too.")
    if has_coefficients(solution):
        return
    if solution._scores is None and solution._labels is None:
        raise InputError(
            "A solution needs alpha, or w, or dual_coef, or decision_function, or predict."
        )
    if solution.b is not None:
        raise InputError("b can be checked only with alpha, dual_coef or w. Leave it out.")


def _require_shape(source: Source | None, name: str, n: int, d: int) -> None:
    values = source.training if isinstance(source, Samples) else source
    if isinstance(values, np.ndarray) and len(values) != n:
        raise InputError(
            f"{name} has {len(values)} entries, but X has {n} rows. "
            "Give one per training row, or give the function itself."
        )
    if isinstance(source, Samples) and source.probes.shape[0] and source.probes.shape[1] != d:
        raise InputError(
            f"The probes of {name} have {source.probes.shape[1]} columns, but X has {d}."
        )


def _size(values: Dense) -> str:
    return f"{len(values)} entries" if values.ndim == 1 else f"shape {values.shape}"


def _as_scores(value: Any, name: str) -> Source:
    return value if callable(value) or isinstance(value, Samples) else as_vector(value, name)


def _as_labels(value: Any) -> Source | None:
    if value is None or callable(value) or isinstance(value, Samples):
        return value  # type: ignore[no-any-return]
    labels = as_predictions(value)
    if sum(size != 1 for size in labels.shape) > 1:
        raise InputError(f"predict must be a function or a vector, but has shape {labels.shape}.")
    return read_only(labels.ravel())


def _scalar(b: Any) -> float:
    values = as_vector(b, "b")
    if len(values) != 1:
        raise InputError(f"b must be one number, but has {len(values)} entries.")
    return float(values[0])
