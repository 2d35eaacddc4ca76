"""A multiclass estimator as a solution for each binary problem, and the votes that it casts.

It is read by the attributes and methods that it has, so it may come from any author.
"""

import copy
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import Dense, Matrix, Vector, as_floats, dense
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import Kernel
from svmcheck.model.multiclass import MulticlassProblem, Part, with_classes
from svmcheck.model.problem import Problem
from svmcheck.model.samples import probes_of, stacked
from svmcheck.model.solution import Solution, settled
from svmcheck.readers.objects.estimator import Estimator, called, predicted_labels, solution_of
from svmcheck.readers.stored import one_vs_one, winners
from svmcheck.readers.votes import Votes, misvoted, near
from svmcheck.wording import count


class Split(NamedTuple):
    """A settled solution for each part, or none if the model shows only whom it elects."""

    solutions: tuple[Solution, ...]
    votes: Votes | None = None


@dataclass(frozen=True, eq=False)
class _Function:
    """Whatever a model shows of one of its functions."""

    w: Vector | None = None
    b: float | None = None
    dual_coef: Vector | None = None
    support_vectors: Matrix | None = None
    decision_function: Callable[[Any], Vector] | None = None

    def __neg__(self) -> Self:
        w, b, c = (None if part is None else -part for part in (self.w, self.b, self.dual_coef))
        f = self.decision_function
        return replace(self, w=w, b=b, dual_coef=c, decision_function=f and (lambda X: -f(X)))  # type: ignore[arg-type]

    @property
    def shown(self) -> bool:
        coefficients = self.w is not None or self.dual_coef is not None
        return self.decision_function is not None or (coefficients and self.b is not None)

    def scores(self, kernel: Kernel, X: Dense) -> Vector:
        if self.decision_function is not None:
            return self.decision_function(X)
        assert self.b is not None
        if self.w is not None:
            return X @ self.w + self.b
        if self.support_vectors is None or self.dual_coef is None:
            return np.full(len(X), self.b)
        return kernel(X, self.support_vectors) @ self.dual_coef + self.b


def split_of(model: Any, problem: MulticlassProblem) -> Split:
    """Everything that an estimator shows of its fit to ``problem.X`` and ``problem.y``. A list has
    an answer for each part."""
    if isinstance(model, list | tuple):
        if len(model) != len(problem.parts):
            raise InputError(_miscounted(f"list has {count(len(model), 'answer')}", problem))
        parts = (part.problem for part in problem.parts)
        return Split(
            tuple(settled(p, binary_solution(one, p)) for one, p in zip(model, parts, strict=True))
        )
    functions, votes = _read(model, problem)
    pairs = zip(problem.parts, functions, strict=False)
    return Split(tuple(_settled(part, f) for part, f in pairs), votes)


def _settled(part: Part, function: _Function) -> Solution:
    try:
        return settled(part.problem, Solution(**vars(function)))
    except InputError as error:
        raise InputError(
            f"The solution for {part.name} does not suit that binary problem. Check that it was "
            "trained on that problem's rows, and that the solutions are in the order of "
            f"problem.parts. {error}"
        ) from error.__cause__


def binary_solution(model: Any, problem: Problem) -> Solution:
    """Of a solution or any estimator, though that be written for many classes."""
    if isinstance(model, Solution):
        return model
    return _of_two_classes(model, problem) or solution_of(model, problem)


def _of_two_classes(model: Any, problem: Problem) -> Solution | None:
    """The solution of a multiclass estimator that has not made two classes a case apart.

    It keeps one member, or a function for each class. None for any other estimator.
    """
    members, width = len(_estimators(model)), 0
    if not problem.classes or problem.kernel.name == "precomputed":
        return None
    with suppress(InputError):
        width = _table(model, problem.X[:1]).shape[1]
    if members != 1 and (width or members) != 2:
        return None
    scheme = "ovo" if members == 1 else "ovr"
    whole = with_classes(problem, problem.X, problem.y, problem.sample_weight, scheme)
    functions, _ = _read(model, whole)
    if not functions:
        return None
    return Solution(**vars(functions[-1]), predict=getattr(model, "predict", None))


def _read(model: Any, problem: MulticlassProblem) -> tuple[list[_Function], Votes]:
    """It is read with its classes in its own order, and then they are sorted."""
    rows = dense(stacked([problem.X, *(probes_of(part.problem) for part in problem.parts)]))
    predicts = hasattr(model, "predict")
    elected = {"predict": predicted_labels(model, rows, len(rows))} if predicts else {}
    labels = _labels(model, problem, elected.get("predict", ()))
    elected = {name: _numbered(each, labels) for name, each in elected.items()}
    functions = _members(model, problem) or _own_functions(model, problem, rows, elected)
    if not all(f.shown for f in functions):
        functions = []
    if (table := _table(model, rows)).shape[1] == len(problem.classes) and (
        problem.scheme == "ovr" or _scores_classes(table, problem, elected)
    ):
        elected["decision_function"] = table.argmax(axis=1)
    if not functions and not elected:
        raise InputError(
            f"This {type(model).__name__} shows no model to check for {len(problem.classes)} "
            "classes. Give a list with a solution for each of problem.parts, or a fitted "
            "estimator with estimators_, or dual_coef_, or coef_, or decision_function, or "
            "predict."
        )
    order = np.argsort(np.array(labels), kind="stable").tolist()
    elected = {name: _numbered(each, order) for name, each in elected.items()}
    if not functions:
        return [], Votes(rows, elected, None)
    scores = np.column_stack([f.scores(problem.kernel, rows) for f in functions])
    places, signs = _arrangement(problem, _listings(model, problem, labels), scores, elected)
    functions = [
        functions[j] if s > 0 else -functions[j] for j, s in zip(places, signs, strict=True)
    ]
    return functions, Votes(rows, elected, scores[:, places] * signs)


def _labels(model: Any, problem: MulticlassProblem, predicted: Any) -> tuple[Any, ...]:
    """The classes as it spells and orders them. It was fitted to y, or to what y stands for."""
    own, spellings = Estimator(model).labels, (tuple(range(len(problem.classes))), problem.classes)
    if len(own) == len(problem.classes) and (len(own) == 2 or set(own) in map(set, spellings)):
        return own
    return max(spellings, key=lambda known: sum(map(known.__contains__, predicted)))


def _numbered(elected: NDArray[Any], labels: Sequence[Any]) -> NDArray[Any]:
    """The place of each among the labels. What is no label must not be taken for a place."""
    places = {place: str(place) for place in range(len(labels))}
    numbers = places | {label: place for place, label in enumerate(labels)}
    return np.array([numbers.get(label, label) for label in elected], dtype=object)


def _estimators(model: Any) -> list[Any]:
    members = getattr(model, "estimators_", None)
    return list(
        members.values() if isinstance(members, dict) else () if members is None else members
    )


def _members(model: Any, problem: MulticlassProblem) -> list[_Function]:
    members = _estimators(model)
    if members and len(members) != len(problem.parts):
        raise InputError(_miscounted(f"estimators_ has {count(len(members), 'member')}", problem))
    return [
        replace(_coefficients(member, problem, 1)[0], decision_function=_column(member, 0))
        for member in members
    ]


def _own_functions(
    model: Any, problem: MulticlassProblem, rows: Dense, elected: dict[str, NDArray[Any]]
) -> list[_Function]:
    m, scorer = len(problem.parts), _pair_scorer(model) if problem.scheme == "ovo" else model
    functions, table = _coefficients(model, problem, m), _table(scorer, rows)
    if not table.size or (problem.scheme == "ovo" and _scores_classes(table, problem, elected)):
        return functions
    if table.shape[1] != m:
        columns = count(table.shape[1], "column")
        raise InputError(_miscounted(f"decision_function gave {columns}", problem))
    return [replace(f, decision_function=_column(scorer, j)) for j, f in enumerate(functions)]


def _coefficients(model: Any, problem: MulticlassProblem, m: int) -> list[_Function]:
    """Support vectors are matched by value, since a member may have had its rows in any order."""
    estimator = Estimator(model)
    W = estimator.weights if problem.kernel.name == "linear" else None
    b, c, vectors = estimator.intercepts, estimator.coefficients, estimator.vectors
    if b is not None and len(b) == 1:  # as for a model without an intercept
        b = np.repeat(b, m)
    for name, table in (("coef_", W), ("intercept_", b)):
        if table is not None and len(table) != m:
            raise InputError(_miscounted(f"{name} has {count(len(table), 'row')}", problem))
    if c is not None and len(c) != m and hasattr(model, "n_support_"):
        c = _row_for_each_pair(np.asarray(model.n_support_), c)
    functions = [_Function(None if W is None else W[j]) for j in range(m)]
    if c is not None and vectors is not None and c.shape == (m, vectors.shape[0]):
        functions = [
            replace(f, dual_coef=row[used], support_vectors=vectors[used] if len(used) else None)
            for f, row, used in zip(functions, c, map(np.flatnonzero, c), strict=True)
        ]
    return [
        f if b is None or (f.w is None and f.dual_coef is None) else replace(f, b=float(b[j]))
        for j, f in enumerate(functions)
    ]


def _row_for_each_pair(counts: Any, layout: Dense) -> Dense:
    """LIBSVM keeps a coefficient for each support vector and each other class."""
    if layout.shape != (len(counts) - 1, counts.sum()):
        raise InputError(f"dual_coef_ has shape {layout.shape}, but n_support_ is {counts}.")
    table = np.zeros((len(layout) * len(counts) // 2, layout.shape[1]))
    for row, f in zip(table, one_vs_one(counts, layout, table[:, 0]), strict=True):
        row[f.vectors] = f.coefficients
    return table


def _pair_scorer(model: Any) -> Any:
    """A copy whose decision_function gives each pair's value, if it can be told to."""
    if not hasattr(final_step(model), "decision_function_shape"):
        return model
    scorer = copy.deepcopy(model)
    final_step(scorer).decision_function_shape = "ovo"
    return scorer


def final_step(model: Any) -> Any:
    return model.steps[-1][1] if hasattr(model, "steps") else model


def _table(model: Any, rows: Matrix) -> Dense:
    """Its decision_function, with no columns if it has none."""
    if not hasattr(model, "decision_function"):
        return np.empty((rows.shape[0], 0))
    values = as_floats(called(model, "decision_function", rows), "decision_function's result")
    if values.shape[:1] != rows.shape[:1] or values.ndim > 2:
        raise InputError(f"decision_function gave shape {values.shape} for {rows.shape[0]} rows.")
    return values.reshape(len(values), -1)


def _column(model: Any, j: int) -> Callable[[Any], Vector] | None:
    return (lambda X: _table(model, X)[:, j]) if hasattr(model, "decision_function") else None


def _scores_classes(
    table: Dense, problem: MulticlassProblem, elected: dict[str, NDArray[Any]]
) -> bool:
    """Whether these are scores of the classes, and not of the pairs. Three classes have as many
    pairs, and then the reading that suits the model's own labels is taken."""
    if table.shape[1] == len(problem.parts) and "predict" not in elected:
        return False
    if table.shape[1] != 3 or len(problem.classes) != 3:
        return bool(table.shape[1] == len(problem.classes))
    labels = elected["predict"]
    as_pairs = min(misvoted(problem, labels, near(sign * table)).sum() for sign in (1, -1))
    return bool((winners(table, range(3)) != labels).sum() <= as_pairs)


def _arrangement(
    problem: MulticlassProblem,
    listings: list[list[tuple[Any, ...]]],
    scores: Dense,
    elected: dict[str, NDArray[Any]],
) -> tuple[list[int], NDArray[Any]]:
    """Which function is each part's, and its sign. A listing has the classes of each function.

    A pair may be positive for its first class, as in LIBSVM, or for its lesser one, or the reverse,
    if all pairs agree. The votes tell, or else the loss: f and −f have the same norm.
    """

    def misfit(arrangement: tuple[list[int], NDArray[Any]]) -> tuple[bool, float]:
        arranged = scores[:, arrangement[0]] * arrangement[1]
        votes = (misvoted(problem, labels, near(arranged)).any() for labels in elected.values())
        power, loss = 1 + (problem.loss == "squared_hinge"), 0.0
        for (part, rows, *_), f in zip(problem.parts, arranged.T, strict=True):
            loss += part.sample_weight @ np.maximum(0, 1 - part.y * f[rows]) ** power
        return any(votes), loss

    found = []
    for listing in listings:
        places = sorted(range(len(listing)), key=[sorted(sides) for sides in listing].__getitem__)
        turns = np.array([-1 if listing[j][0] > listing[j][-1] else 1 for j in places])
        signs = [abs(turns), -abs(turns), turns, -turns] if problem.scheme == "ovo" else [turns]
        found += [(places, each) for each in signs]
    return min(found, key=misfit)


def _listings(
    model: Any, problem: MulticlassProblem, labels: tuple[Any, ...]
) -> list[list[tuple[Any, ...]]]:
    """By the order of its classes, and by the keys of its members if they are classes or pairs."""
    size, members = 1 + (problem.scheme == "ovo"), getattr(model, "estimators_", None)
    keys = [tuple(np.ravel(key).tolist()) for key in members] if isinstance(members, dict) else []
    return [list(combinations(labels, size))] + [keys] * (set(map(len, keys)) == {size})


def _miscounted(fact: str, problem: MulticlassProblem) -> str:
    return (
        f"The model's {fact}, but {len(problem.classes)} classes make {len(problem.parts)} binary "
        f"problems under the scheme {problem.scheme!r}. State the scheme that the model follows: "
        "'ovo' for one against one, or 'ovr' for one against the rest."
    )
