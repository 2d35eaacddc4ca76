"""What a fitted estimator in scikit-learn's style shows: its coefficients and its outputs.

`audit`, `check` and the suite all read it here, by the attributes and methods that it has.
"""

import copy
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from svmcheck.limits import CONFIRMED_ROWS, CONFIRMING_WORK, FEW_CONFIRMED_ROWS
from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, as_floats, as_vector, row_count
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Kind, Problem
from svmcheck.model.solution import Solution
from svmcheck.model.support import as_support, as_support_vectors, rows_of
from svmcheck.readers.old_versions import saved_by, way_in
from svmcheck.readers.stored import Shown, StoredModel, scores_of, unelected, winners
from svmcheck.readers.training.support_rows import named_rows
from svmcheck.tolerances import DEFAULT_TOL, FLOAT32_ROUNDOFF, UNIT_ROUNDOFF

_BINARY = ((0, 1),)
_SIGNS = ((-1, 1), (0, 1))

_LIBRARIES = {"sklearn": "scikit-learn ", "sklearnex": "scikit-learn-intelex "}


def is_estimator(thing: Any) -> bool:
    return callable(getattr(thing, "fit", None))


@dataclass(frozen=True, eq=False)
class Estimator:
    """What a fitted model shows. A part that it lacks is None."""

    model: Any

    @property
    def labels(self) -> tuple[Any, ...]:
        classes = getattr(self.model, "classes_", None)
        return () if classes is None else tuple(np.asarray(classes).tolist())

    @property
    def kind(self) -> Kind:
        if hasattr(self.model, "classes_"):
            return "classification"
        # A wrapper passes on the method of a one-class model, but not its attribute.
        one_class = hasattr(self.model, "offset_") or hasattr(self.model, "score_samples")
        return "one_class" if one_class else "regression"

    @property
    def source(self) -> str:
        package = type(self.model).__module__.partition(".")[0]
        return _LIBRARIES.get(package, "") + type(self.model).__name__

    @property
    def coefficients(self) -> Dense | None:
        return self._table("dual_coef_")

    @property
    def weights(self) -> Dense | None:
        """A row for each function."""
        return self._table("coef_")

    @property
    def intercepts(self) -> Vector | None:
        if (b := self._table("intercept_")) is not None:
            return b.ravel()
        return None if (offset := self._table("offset_")) is None else -offset.ravel()

    @property
    def vectors(self) -> Matrix | None:
        stored = getattr(self.model, "support_vectors_", None)
        vectors = None if stored is None else as_support_vectors(stored)
        return vectors if vectors is not None and vectors.shape[0] else None

    def numberings(self, support: Rows, sample_weight: Vector) -> tuple[Rows, ...]:
        """The rows that ``support_`` may stand for, the likeliest first.

        scikit-learn drops the rows of weight 0, and counts within the rest.
        """
        kept = np.flatnonzero(sample_weight)
        if len(kept) == len(sample_weight) or not ((support >= 0) & (support < len(kept))).all():
            return (support,)
        drops = hasattr(self.model, "_dual_coef_") or not sample_weight[support].all()
        return (kept[support], support) if drops else (support, kept[support])

    def run(
        self,
        X: Any,
        kind: Kind,
        sides: Sequence[tuple[int | None, int]] = _BINARY,
        classes: tuple[Any, ...] = (),
        *,
        by_threshold: bool = False,
    ) -> Shown:
        """Its scores and its predictions. ``classes`` are those of a model that names none.

        Labels that are known to be cut from one score `by_threshold` are asked only where another
        cut would show. `moved` then says nothing of the other rows.
        """
        n, conflict = row_count(X), ""
        scored = kind != "regression" and hasattr(self.model, "decision_function")
        predicts, dissent = hasattr(self.model, "predict"), np.zeros(n, dtype=bool)
        if kind != "regression" and not scored and len(sides) == 1:
            predicted, (negative, positive) = self._predictions(X, n, classes)
            signs = 1.0 * (predicted == positive) - (predicted == negative)
            return Shown(signs[:, None], dissent, conflict, UNIT_ROUNDOFF, signs=True)
        method = "decision_function" if scored or not predicts else "predict"
        scorer = self._scorer(X, len(sides))
        values = np.asarray(called(scorer, method, X))
        if values.size != n * len(sides) or values.dtype.kind not in "fiu":
            raise InputError(
                f"The model's {method} gave {values.dtype} values of shape {values.shape}, where "
                f"{len(sides)} numbers for each of {n} rows are expected."
            )
        scores = values.astype(float).reshape(n, len(sides))
        moved = dissent
        if scored and predicts:
            rows = _telling(scores[:, 0]) if by_threshold else np.arange(n)
            asked = X if len(rows) == n else some_rows(X, rows)
            election = *self._predictions(asked, len(rows), classes), sides, scores[rows]
            dissent, moved = np.zeros((2, n), dtype=bool)
            dissent[rows], moved[rows] = unelected(*election), unelected(*election, tie=0)
            if by_threshold and dissent.any():  # so that they are counted on all rows
                return self.run(X, kind, sides, classes)
            conflict = "its predict contradicts its decision_function"
        if scorer is not self.model and not is_libraries_own(self.model) and not dissent.any():
            voted = winners(called(self.model, method, X), self.labels)
            dissent = unelected(voted, self.labels, sides, scores)
            conflict = "its scores for the classes contradict its scores for the pairs of classes"
        single = np.float32 in (values.dtype, getattr(X, "dtype", None))
        roundoff = FLOAT32_ROUNDOFF if single else UNIT_ROUNDOFF
        return Shown(scores, dissent, conflict, roundoff, moved=moved)

    @property
    def runs(self) -> bool:
        return hasattr(self.model, "predict") or hasattr(self.model, "decision_function")

    def _table(self, name: str) -> Dense | None:
        value = getattr(self.model, name, None)
        return None if value is None else np.atleast_2d(as_floats(value, name))

    def _predictions(self, X: Any, n: int, classes: tuple[Any, ...]) -> tuple[Any, Any]:
        """Its labels for these rows, and the classes as it spells them."""
        predicted = predicted_labels(self.model, X, n)
        spellings = [self.labels] if self.labels else [*filter(None, [classes]), *_SIGNS]
        return predicted, max(spellings, key=lambda known: sum(map(known.__contains__, predicted)))

    def _scorer(self, X: Any, functions: int) -> Any:
        """A copy whose decision_function gives each pair's value, and not the votes."""
        if functions == 1 or getattr(self.model, "decision_function_shape", "ovo") == "ovo":
            return self.model
        scorer = copy.copy(self.model)
        scorer.decision_function_shape, scorer.break_ties = "ovo", False
        if is_plain_libsvm(scorer):
            return scorer  # it looks at the setting on each call
        row = some_rows(X, np.arange(1))
        if np.array_equal(*(called(one, "decision_function", row) for one in (scorer, self.model))):
            raise InputError(  # votes that were taken for scores would fail a sound model
                "Once fitted, this model gives only votes, and not the score of each pair of "
                "classes. Fit it with decision_function_shape='ovo', which changes nothing else."
            )
        return scorer


def solution_of(fitted: Any, problem: Problem) -> Solution:
    """Everything that an estimator shows of its fit to ``problem.X`` and ``problem.y``.

    A wrapper, such as a pipeline, shows no coefficients, and so goes by its scores.
    """
    estimator = Estimator(fitted)
    parts = _multipliers(estimator, problem)
    if problem.kernel.name == "linear" and (w := estimator.weights) is not None:
        parts["w"] = w
    if parts:
        parts["b"] = estimator.intercepts
    for name in ("decision_function", "predict"):
        if callable(getattr(fitted, name, None)):
            parts[name] = partial(_asked, fitted, name)
    if problem.kind == "regression" and "predict" in parts:  # it is what the users get
        parts.pop("decision_function", None)
    if not parts:
        what = "None" if fitted is None else f"This {type(fitted).__name__}"
        raise InputError(
            f"{what} shows no model to check. Return a svmcheck.Solution, or a fitted estimator "
            "with dual_coef_ and support_, or coef_, or decision_function, or predict."
        )
    return Solution(**parts)


def _multipliers(estimator: Estimator, problem: Problem) -> dict[str, Any]:
    """dual_coef_ with its rows, unless there is no telling which rows those are."""
    if (given := estimator.coefficients) is None:
        return {}
    coef, vectors, n = as_vector(given, "dual_coef_"), estimator.vectors, len(problem.y)
    if (support := getattr(estimator.model, "support_", None)) is None:
        if vectors is not None:
            return {"dual_coef": coef, "support_vectors": vectors}
        return {"dual_coef": coef} if len(coef) in (0, n) else {}
    named = rows_of(as_support(support), n)
    if len(coef) != len(named):
        return {"dual_coef": coef, "support": named}

    def has_classes(rows: Rows) -> bool:
        return not (problem.classes and (coef * problem.y[rows] < 0).any())

    if vectors is not None and vectors.shape != (len(named), problem.X.shape[1]):
        vectors = None
    numberings = estimator.numberings(named, problem.sample_weight)
    rows = named_rows(numberings, vectors, problem.X, has_classes)
    return {"dual_coef": coef, "support": numberings[0] if rows is None else rows}


def is_libraries_own(model: Any) -> bool:
    """Whether its methods are ones that are known to treat all rows alike, so a sample will do."""
    cls = type(model)
    replaced = any(callable(getattr(cls, name, None)) for name in getattr(model, "__dict__", ()))
    return cls.__module__.partition(".")[0] in _LIBRARIES and not replaced


def is_plain_libsvm(model: Any) -> bool:
    """Whether it is scikit-learn's own, whose labels and scores come from one routine of LIBSVM."""
    of_sklearn = type(model).__module__.startswith("sklearn.svm.")
    return of_sklearn and hasattr(model, "support_") and is_libraries_own(model)


def _telling(scores: Vector) -> Rows:
    """The extremes, and on each side the row nearest 0 that is no near tie. NaN tells nothing."""
    if not np.isfinite(scores).all():
        return np.arange(len(scores))
    order, tie = np.argsort(scores), DEFAULT_TOL * min(1.0, float(np.abs(scores).max()))
    edges = np.searchsorted(scores[order], [-tie, tie])
    return np.unique(order.take(np.r_[0, len(order), edges - 1, edges, edges + 1], mode="clip"))


def rows_to_confirm(model: StoredModel, X: Matrix, class_of_row: Rows) -> Rows:
    """A sample, or the most telling part of it where the model would be slow to score it all."""
    count, rows = _affordable_rows(model, len(class_of_row)), sampled_rows(class_of_row)
    if count >= len(rows):
        return rows
    if len(model.functions) > 1:
        return sampled_rows(class_of_row, count)
    # Another threshold shows first on the rows nearest 0, and another scale on the furthest.
    scores = scores_of(model.functions[0], model.kernel, model.vectors, X[rows])
    order = np.argsort(scores)
    edges = np.searchsorted(scores[order], [-2 * DEFAULT_TOL, 2 * DEFAULT_TOL]) - [1, 0]
    spread = np.linspace(0, len(rows) - 1, count - 2).astype(np.intp)
    return np.unique(rows[order.take(np.append(edges, spread), mode="clip")])


def _affordable_rows(model: StoredModel, n: int) -> int:
    """How many it can score in a small share of the time of its audit."""
    per_row = 1 if model.vectors is None else max(model.vectors.size, 1)
    least = min(FEW_CONFIRMED_ROWS, FEW_CONFIRMED_ROWS * CONFIRMING_WORK // per_row)
    share = 0 if model.kernel.name == "linear" else max(n // CONFIRMED_ROWS, FEW_CONFIRMED_ROWS)
    return max(CONFIRMING_WORK // per_row, least, share, 2 * len(model.labels) - 2, 2)


def sampled_rows(class_of_row: Rows, count: int = CONFIRMED_ROWS) -> Rows:
    """Some of every class, spread over the data."""
    n = len(class_of_row)
    one_of_each = np.zeros(class_of_row.max() + 1, dtype=np.intp)
    one_of_each[class_of_row] = np.arange(n)
    pool = np.union1d(np.arange(0, n, max(n // (4 * count), 1)), one_of_each)
    order = np.random.default_rng(0).permutation(pool)
    by_class = order[np.argsort(class_of_row[order], kind="stable")]
    classes = class_of_row[by_class]
    rank = np.arange(len(order)) - np.searchsorted(classes, classes)
    return np.asarray(np.sort(by_class[np.argsort(rank, kind="stable")[:count]]))


def some_rows(X: Any, rows: Rows) -> Any:
    from sklearn.utils import _safe_indexing  # public, in spite of its name

    return _safe_indexing(X.tocsr() if hasattr(X, "tocsr") else X, rows)


def _asked(model: Any, method: str, X: Any) -> Any:
    if hasattr(X, "toarray") and not getattr(model, "_sparse", True):
        X = X.toarray()  # an SVC that was fitted to dense rows takes no sparse ones
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about column names, which our own rows lack
        return getattr(model, method)(X)


def predicted_labels(model: Any, X: Any, n: int) -> Any:
    predicted = np.asarray(called(model, "predict", X), dtype=object).ravel()
    if len(predicted) != n:
        raise InputError(f"The model's predict gave {len(predicted)} labels for {n} rows.")
    return predicted


def called(model: Any, method: str, X: Any) -> Any:
    try:
        return _asked(model, method, copy.deepcopy(X))  # a step may work in place
    except Exception as error:  # the user's own model
        remedy, saver = "Pass X as fit was given it.", saved_by(model)
        if saver or isinstance(error, AttributeError):  # as for a part that it lacks
            remedy = f"{remedy} {way_in(saver)}"
        raise InputError(f"The model's {method} raised {error!r:.300}. {remedy}") from error
