"""A model as any library stores it, and what it outputs, before it has met its training data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from svmcheck.arithmetic.expansion import expand
from svmcheck.limits import FEW_CLASSES
from svmcheck.model.arrays import Dense, Mask, Matrix, Rows, Vector
from svmcheck.model.kernel import Kernel, formula_of
from svmcheck.model.problem import Kind
from svmcheck.readers.reading import Readings, Settings
from svmcheck.readers.solver_log import SolverLog
from svmcheck.readers.tolerances import RECOMPUTED_ROW
from svmcheck.tolerances import DEFAULT_TOL
from svmcheck.wording import count


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredFunction:
    """f(x) = Σ coefficientsⱼ·K(vectorsⱼ, x) + b, or w·x + b, or both.

    Attributes:
        negative, positive: The classes on its two sides, as positions in the model's labels.
            ``negative`` is None for all the other classes, and both are None without classes.
        vectors: Positions among the model's support vectors.
        sigmoid: A and B, where the positive class has the probability 1/(1 + exp(A·f + B)).
    """

    b: float
    w: Vector | None = None
    vectors: Rows | None = None
    coefficients: Vector | None = None
    negative: int | None = None
    positive: int | None = None
    sigmoid: tuple[float, float] | None = None

    @property
    def sides(self) -> tuple[int | None, int]:
        """Its negative and positive class. A one-class model has 0 for outliers, and 1 else."""
        return (0, 1) if self.positive is None else (self.negative, self.positive)

    def negated(self) -> "StoredFunction":
        w, c = (None if part is None else -part for part in (self.w, self.coefficients))
        sigmoid = self.sigmoid and (self.sigmoid[0], -self.sigmoid[1])
        return StoredFunction(
            b=-self.b,
            w=w,
            vectors=self.vectors,
            coefficients=c,
            negative=self.positive,
            positive=self.negative,
            sigmoid=sigmoid,
        )


class Scaling(NamedTuple):
    """The solver saw (x − shift)·factor."""

    shift: Vector
    factor: Vector


class Shown(NamedTuple):
    """What a model itself gives on some rows.

    Attributes:
        scores: A column for each of its functions.
        dissent: The rows on which another of its outputs, such as the label, contradicts those.
        conflict: Which two outputs these are, as a clause.
        roundoff, signs: As in `Outputs`.
        moved: Rows whose label is not that of the scores, if only by a near tie or a calibration.
    """

    scores: Dense
    dissent: Mask
    conflict: str
    roundoff: float | None
    signs: bool = False
    moved: Mask | bool = False

    @property
    def contradiction(self) -> str | None:
        rows = f"{self.dissent.sum():,} of {count(len(self.dissent), 'row')}"
        return f"{self.conflict} on {rows} tried" if self.dissent.any() else None

    def predictions(self, column: int) -> Vector:
        """The sign of one function, and 0 where the model's outputs disagree."""
        return np.asarray(np.sign(self.scores[:, column]) * ~(self.dissent | self.moved))


class Rounding(NamedTuple):
    """The relative errors of a file's numbers: b and the kernel's parameters, and c or w."""

    parameters: float = 0.0
    coefficients: float = 0.0


class Container(NamedTuple):
    """A file with steps of its own around its SVMs, and so with its own way to read its data.

    Attributes:
        read: From X, y and the stated settings.
        names, words, texts, gaps: As in `Wanted`.
    """

    read: Callable[[Any, Any, Settings], Readings]
    names: tuple[str, ...] = ()
    words: frozenset[str] = frozenset()
    texts: tuple[str, ...] = ()
    gaps: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredModel:
    """The numbers and the settings that a model keeps, and the habits of its library.

    Attributes:
        recorded: The settings that the model keeps.
        assumed: Likely values of those that it does not keep, and that cannot be inferred.
        nu_form: Whether it is one, recorded ν or not. None if it does not say.
        features: How many columns it was trained on, if it says.
        literal: Whether feature k of a file is in column k of ``vectors``.
        from_zero: Whether the features of sparse files count from 0. `aligned` decides that.
        float32: Whether the solver saw the features rounded to float32.
        prepare: Makes the solver's features of the user's table, where no ``scaling`` can say how.
        container: Set if it only stands for a file that holds more than one plain model.
        class_of_vector: For each support vector, its position in ``labels``.
        precision: The relative error of the stored features.
        floor: For features that were computed, the size in each column below which that error
            does not shrink.
        numberings: Ways in which the support vectors may be numbered among the rows of X.
        coded: Whether the labels may be R's factor codes, and the targets standardised.
        takes_sample_weights: Whether its library does. No model keeps them.
        ignores_class_weights: Whether its library accepts them to no effect.
        ignores_new_features: Whether it predicts as if a row had none beyond those of training.
        free_intercept: Whether b may be free, although ``recorded`` has it penalised.
        rounding: That of a file. It predicts with its rounded numbers, ``vectors`` included.
        run: Gives the model's own outputs, for rows as the user has them.
        confirm: Does the same on training rows, with no more work than shows a contradiction.
        sample: The training rows on which to run it, if not all.
        log: What it records of its solver.
        write: Gives a file like the one that was read, with the numbers of a restored model.
    """

    source: str
    kind: Kind
    functions: Sequence[StoredFunction]
    labels: tuple[Any, ...] = ()
    kernel: Kernel = field(default_factory=Kernel)
    recorded: Settings = field(default_factory=Settings)
    assumed: Settings = field(default_factory=Settings)
    nu_form: bool | None = False
    features: int | None = None
    literal: bool = False
    from_zero: bool = False
    float32: bool = False
    scaling: Scaling | None = None
    prepare: Callable[[Matrix], Matrix] | None = None
    container: Container | None = None
    target_scaling: Scaling | None = None
    vectors: Matrix | None = None
    class_of_vector: Rows | None = None
    precision: float = RECOMPUTED_ROW
    floor: Vector | None = None
    numberings: tuple[Rows, ...] = ()
    coded: bool = False
    takes_sample_weights: bool = False
    ignores_class_weights: bool = False
    ignores_new_features: bool = False
    free_intercept: bool = False
    rounding: Rounding | None = None
    run: Callable[[Any], Shown] | None = None
    confirm: Callable[[Any], Shown] | None = None
    sample: Rows | None = None
    log: SolverLog | None = None
    write: "Callable[[StoredModel], bytes] | None" = None
    notes: tuple[str, ...] = ()

    @cached_property
    def largest_coefficients(self) -> Vector:
        """For each support vector, its largest |coefficient| in any function."""
        assert self.vectors is not None
        sizes = np.zeros(self.vectors.shape[0])
        _, vectors, c = terms_of(self.functions)
        np.fmax.at(sizes, vectors, np.abs(c))
        return sizes


def scores_of(f: StoredFunction, kernel: Kernel, vectors: Matrix | None, X: Matrix) -> Vector:
    """f(x) by the numbers that the model stores."""
    with np.errstate(all="ignore"):
        if f.w is not None:
            return np.asarray(X @ f.w + f.b)
        c = np.asarray(f.coefficients)
        if vectors is None or not c.any():
            return np.full(X.shape[0], f.b)
        S, c = vectors[np.asarray(f.vectors)[c != 0]], c[c != 0]
        if kernel.name == "linear":
            return np.asarray(X @ (c @ S) + f.b)
        return expand(kernel, X, S, c)[0] + f.b


def has_many_pairs(model: StoredModel) -> bool:
    """With multipliers, and a kernel that has a formula."""
    first = model.functions[0]
    return (
        len(model.labels) > FEW_CLASSES
        and first.negative is not None
        and first.coefficients is not None
        and formula_of(model.kernel) is not None
    )


def terms_of(functions: Sequence[StoredFunction]) -> tuple[Rows, Rows, Vector]:
    """For each of their coefficients: its function, its support vector and its value."""
    vectors = [np.asarray(f.vectors) for f in functions]
    c = np.concatenate([np.asarray(f.coefficients) for f in functions])
    return np.repeat(np.arange(len(vectors)), list(map(len, vectors))), np.concatenate(vectors), c


@np.errstate(all="ignore")
def scores_of_pairs(model: StoredModel, vectors: Matrix, X: Matrix) -> Dense:
    """`scores_of` each function, as columns. A pass over a class's vectors serves its pairs."""
    function, vector, c = terms_of(model.functions)
    table = sparse.csr_array((c, (vector, function)), (vectors.shape[0], len(model.functions)))
    scores = np.repeat([[f.b] for f in model.functions], X.shape[0], axis=1).astype(float)
    for k in np.unique(classes := np.asarray(model.class_of_vector)):
        own = table[rows := np.flatnonzero(classes == k)]
        if len(users := np.unique(own.indices)):
            scores[users] += expand(model.kernel, X, vectors[rows], own[:, users].toarray().T)[0]
    return scores.T


def pair_count(classes: int) -> int:
    return classes * (classes - 1) // 2


def one_vs_one(counts: Rows, coefficients: Dense, intercepts: Vector) -> list[StoredFunction]:
    """LIBSVM's layout, which scikit-learn and ONNX share.

    The support vectors come in one block for each class, with a coefficient for each other class.
    Pairs run (0, 1), (0, 2), ..., (1, 2), ..., and each function is positive for the first.
    """
    blocks = np.split(np.arange(coefficients.shape[1]), np.cumsum(counts)[:-1])
    own = np.split(coefficients, np.cumsum(counts)[:-1], axis=1)
    return [
        StoredFunction(
            b=float(b),
            vectors=np.concatenate([blocks[i], blocks[j]]),
            coefficients=np.concatenate([own[i][j - 1], own[j][i]]),
            negative=j,
            positive=i,
        )
        for (i, j), b in zip(combinations(range(len(counts)), 2), intercepts, strict=True)
    ]


def one_vs_rest(W: Dense, intercepts: Vector, classes: int) -> list[StoredFunction]:
    """A row of W for each class. One row serves two classes, being positive for the second."""
    if len(W) == 1:
        f = StoredFunction(w=W[0], b=float(intercepts[0]))
        return [replace(f, negative=0, positive=1) if classes else f]
    rows = enumerate(zip(W, intercepts, strict=True))
    return [StoredFunction(w=w, b=float(b), positive=k) for k, (w, b) in rows]


def expansion(coefficients: Vector, b: float) -> list[StoredFunction]:
    """The one function of a model without classes."""
    return [StoredFunction(b=b, vectors=np.arange(len(coefficients)), coefficients=coefficients)]


def with_sigmoids(functions: Sequence[StoredFunction], A: Any, B: Any) -> list[StoredFunction]:
    return [replace(f, sigmoid=(a, b)) for f, a, b in zip(functions, A, B, strict=True)]


class LibsvmLayout(NamedTuple):
    """The arguments of `one_vs_one`, and a row each of A and B. Without classes, one of each."""

    counts: Rows
    coefficients: Dense
    intercepts: Vector
    sigmoids: Dense | None


def libsvm_layout(model: StoredModel) -> LibsvmLayout:
    """Of a restored model, whose vectors are sorted by class."""
    classes, k = np.asarray(model.class_of_vector), len(model.labels)
    functions = [f.negated() if k and f.sides[0] == 0 else f for f in model.functions]
    coefficients = np.zeros((max(k - 1, 1), len(classes)))
    for f in functions:
        vectors, (j, i) = np.asarray(f.vectors), (f.negative or 1, f.positive or 0)
        coefficients[np.where(classes[vectors] == i, j - 1, i), vectors] = f.coefficients
    sigmoids = functions[0].sigmoid and np.array([f.sigmoid for f in functions]).T.copy()
    intercepts = np.array([f.b for f in functions])
    return LibsvmLayout(np.bincount(classes, minlength=k or 1), coefficients, intercepts, sigmoids)


def linear_layout(model: StoredModel) -> tuple[Dense, Vector]:
    """The arguments of `one_vs_rest`."""
    return np.array([f.w for f in model.functions]), np.array([f.b for f in model.functions])


def elected(functions: Sequence[StoredFunction], scores: Dense, classes: int) -> Rows:
    """The label with the largest score or the most votes. As in LIBSVM, a tie goes to the first."""
    tally = np.zeros((len(scores), classes))
    for (negative, positive), column in zip((f.sides for f in functions), scores.T, strict=True):
        tally[:, positive] += column if negative is None else column > 0
        if negative is not None:
            tally[:, negative] += ~(column > 0)
    return np.asarray(tally.argmax(axis=1))


def winners(table: Any, classes: Any) -> Any:
    """The class with the highest score. A single score is that of the second class."""
    table = np.reshape(table, (len(table), -1))
    best = 1 * (table[:, 0] > 0) if table.shape[1] == 1 else table.argmax(axis=1)
    return np.asarray(classes, dtype=object).take(best, mode="clip")


def contenders(sides: Sequence[tuple[int | None, int]], bounds: Any, classes: int) -> Mask:
    """For each row, the classes that may win if each function's score lies within its bounds.

    A function has a negative class and a positive one. Against the rest, which is None, the largest
    score wins, and otherwise the most votes. `bounds` has its low and its high scores.
    """
    (low, high), (negative, positive) = np.swapaxes(bounds, 0, 1), zip(*sides, strict=True)
    least, most = np.zeros((2, classes, low.shape[1]))
    if None in negative:
        least[list(positive)], most[list(positive)] = low, high
    else:
        for side, wins, loses in ((negative, high < 0, low > 0), (positive, low > 0, high < 0)):
            least += _totals(side, wins, classes)
            most += _totals(side, ~loses, classes)
    return np.asarray(~(most < least.max(axis=0)).T)


def _totals(side: Sequence[Any], votes: Mask, classes: int) -> Rows:
    """For each class, the votes of the functions that have it on this side."""
    order, counts = np.argsort(side, kind="stable"), np.bincount(side, minlength=classes)
    totals, starts = np.zeros((classes, votes.shape[1]), np.intp), np.cumsum(counts) - counts
    totals[counts > 0] = np.add.reduceat(votes[order], starts[counts > 0], dtype=np.int32)
    return totals


def unelected(
    predicted: Any,
    classes: Any,
    sides: Sequence[tuple[int | None, int]],
    scores: Dense,
    tie: float = DEFAULT_TOL,
) -> Mask:
    """The rows whose predicted class cannot have won, however ties and near ties are broken."""
    near = tie * min(1.0, float(np.abs(scores).max()))  # a flat f still has a sign
    low = scores if sides[0][0] is None else scores - near
    may_win = contenders(sides, np.stack([low.T, scores.T + near], axis=1), len(classes))
    named = np.asarray(predicted, dtype=object)[:, None] == np.asarray(classes, dtype=object)
    return np.asarray(~(named & may_win).any(axis=1))
