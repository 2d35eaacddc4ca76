"""What an audit is told, and what the readers give back."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from svmcheck.arithmetic.one_vs_one import OneVsOne
from svmcheck.arithmetic.space import Pass
from svmcheck.model.arrays import Dense, Matrix, Rows, Vector
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import Kernel
from svmcheck.model.problem import Kind, Problem
from svmcheck.model.solution import Solution
from svmcheck.readers.original import Original
from svmcheck.readers.solver_log import SolverLog

DEFAULT_C, DEFAULT_NU, DEFAULT_EPSILON = 1.0, 0.5, 0.1
"""LIBSVM's defaults, which the other libraries took over."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Settings:
    """What is known of a training run, from the user or from the model. None is unknown.

    ``class_weight`` is ``"balanced"``, or maps labels to weights; a class left out has weight 1.
    Only the user states ``kernel`` and its parameters, as `audit` takes them.
    """

    C: float | None = None
    nu: float | None = None
    epsilon: float | None = None
    class_weight: Mapping[Any, float] | str | None = None
    loss: str | None = None
    intercept: str | None = None
    intercept_scaling: float | None = None
    sample_weight: Any = None
    assume_psd: bool | None = None
    kernel: Any = None
    gamma: float | str | None = None
    degree: float | None = None
    coef0: float | None = None

    def over(self, other: "Settings") -> Self:
        """These settings, and the other's where these are silent."""
        return replace(self, **{k: v for k, v in vars(other).items() if vars(self)[k] is None})


@dataclass(frozen=True, eq=False)
class Outputs:
    """What a model itself gives on some rows of a problem.

    Attributes:
        roundoff: That of its arithmetic. None for a file, whose numbers are rounded as well.
        signs: Whether it shows only its labels, as ±1.
    """

    rows: Rows
    values: Vector
    roundoff: float | None
    signs: bool = False


class OtherKernel(NamedTuple):
    """A stated kernel that is not the model's own, and the relative distance between the two."""

    own: Kernel
    stated: Kernel
    distance: float


class Predictor(NamedTuple):
    """For new rows as the user gives them.

    Attributes:
        features: The same rows as the SVM gets them.
        signs: The model's own prediction for each: ±1, or 0 where it has none that goes with its
            score. None if that is just f.
    """

    features: Callable[[Any], Any]
    signs: Callable[[Any], Vector | None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Unknowns:
    """What neither the model nor the user says of a problem, so that it had to be guessed.

    Attributes:
        C, epsilon: Whether it was inferred.
        estimated: The symbols of those that are right only if the model is optimal.
        class_weights, sample_weights: Whether they were taken as 1.
        class_caps: With multipliers, the largest α/weight of each side's class in any function.
        unequal_caps: Whether the multipliers of the whole model stop at more than one bound.
        weighted_rest: Whether, against the rest, those may have had a class weight too.
        free_intercept: Whether b may have been free, and not penalised.
        nu: The ν that all functions share, if the model is a ν form without saying so.
        standardised: Whether the library may have standardised the targets.
        scaled_features: Whether it is known to have standardised the features.
    """

    C: bool = False
    epsilon: bool = False
    estimated: tuple[str, ...] = ()
    class_weights: bool = False
    sample_weights: bool = False
    class_caps: tuple[float, ...] = ()
    unequal_caps: bool = False
    weighted_rest: bool = False
    free_intercept: bool = False
    nu: float | None = None
    standardised: bool = False
    scaled_features: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Reading:
    """One function of a model, as a problem and a candidate solution.

    Attributes:
        rows: The rows of the user's X that make up the problem.
        classes: The user's names for −1 and +1.
        name: What to call it among the other parts, unless it is simply a pair of classes.
        cut: Makes the problem's X again.
        made: The pass over its rows, if that was made for all classes together.
        blur: How far the rounding of a file's b, coefficients and kernel moves a score.
        ignored_weights: Whether the library is known to have ignored these classes' weights.
        log: What the library records of its solver, unless the user has stated another problem.
        other_rows: How the model records that it was fitted to another number of rows, if it does.
        other_kernel: Set if the problem has a stated kernel, and the model another.
    """

    problem: Problem
    solution: Solution
    rows: Rows
    classes: tuple[Any, ...]
    name: str | None = None
    outputs: Outputs | None = None
    cut: Callable[[], Matrix] | None = None
    made: Pass | None = None
    predictor: Predictor | None = None
    unknowns: Unknowns = field(default_factory=Unknowns)
    blur: float = 0.0
    ignored_weights: bool = False
    log: SolverLog | None = None
    other_rows: str | None = None
    other_kernel: OtherKernel | None = None
    notes: tuple[str, ...] = ()


class Together(NamedTuple):
    """The pairs of a one-against-one model, where they share all settings and can be read late.

    Attributes:
        like: The problem of one of them.
        weights: Those of the rows of the model's X.
        outputs: Some of those rows, with a table of what the model itself gives on them.
    """

    model: OneVsOne
    like: Problem
    weights: Vector
    outputs: tuple[Rows, Dense]


class Svm(NamedTuple):
    """The functions of one SVM. Each reading copies its rows, so it is made when it is wanted.

    `together` also does the work that they share, which may itself want the workers.
    """

    size: int
    reading: Callable[[int], Reading]
    together: Callable[[], Together | None]


class Parts(Sequence[Reading]):
    """The functions of all the SVMs in a model."""

    def __init__(self, svms: Iterable[Svm]) -> None:
        self.svms = tuple(svms)
        self._places = [(svm, k) for svm in self.svms for k in range(svm.size)]

    @classmethod
    def joined(cls, several: "Iterable[Parts]") -> Self:
        return cls(svm for parts in several for svm in parts.svms)

    def placed(self, move: Callable[[int, Reading], Reading]) -> "Parts":
        """Each with its number in its SVM is given other names or rows, but no other problem."""

        def moved(svm: Svm) -> Svm:
            return svm._replace(reading=lambda k: move(k, svm.reading(k)))

        return Parts(map(moved, self.svms))

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Reading]:
        return (svm.reading(k) for svm, k in self._places)

    def __getitem__(self, index: Any) -> Any:
        svm, k = self._places[index]
        return svm.reading(k)


@dataclass(frozen=True, eq=False, kw_only=True)
class Readings:
    """A whole model.

    Attributes:
        original: The model itself.
        source: What was read, such as "scikit-learn SVC".
        classes: All the classes, sorted.
        rows: How many X has.
        notes: Sentences that the user should see beside the verdict.
        assumption: A guess at the problem, which could be the reason for a failure.
        contradiction: How the model's own outputs disagree with each other, if they do.
        unconfirmed: Why its outputs could not be held to its coefficients, if they could not.
        obstacle: Why the optimum cannot simply be put in its place, if it cannot.
        live: Whether it is an object, and no file.
        replayed: Reads it on the features of a replay of its training, if those are others.
    """

    parts: Parts
    original: Original
    source: str
    kind: Kind
    classes: tuple[Any, ...]
    rows: int
    notes: tuple[str, ...] = ()
    assumption: str | None = None
    contradiction: str | None = None
    unconfirmed: str | None = None
    obstacle: str | None = None
    live: bool = True
    replayed: "Callable[[], Readings | None] | None" = None


class UnconfirmedError(InputError):
    """A model's own outputs cannot be had, or cannot be compared with its coefficients."""


class WrongDataError(InputError):
    """The model was not trained on these rows. An audit reports that as its result.

    Attributes:
        found: How many of its support vectors are among them, under whatever label.
    """

    finding = "this is not the model's training data"
    found = 0

    def __init__(self, fact: str, remedy: str, problem: Problem, source: str) -> None:
        super().__init__(f"{fact}. {remedy}")
        self.fact, self.remedy, self.problem, self.source = fact, remedy, problem, source
