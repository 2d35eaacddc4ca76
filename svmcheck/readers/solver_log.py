"""What a library records of its solver's run, and the settings that would take it further."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from svmcheck.readers.tolerances import FINEST_STOP, GRADIENT_STOP, SGD_FIRST_STEP, SGD_STEPS

SolverSettings: TypeAlias = dict[str, Any]

AT_MAX_ITER = "The solver stopped at max_iter."

_ITERATIONS = 10**7  # LIBSVM's own limit, which scikit-learn lifts and OpenCV lowers
_FEWEST_STEPS = 3e6  # of SGD: they take a fraction of a second
_MOST_STEPS = 1e9  # a minute for each function on a few columns, and an hour on a thousand
_DEFAULT_ALPHA, _DEFAULT_SGD_TOL = 1e-4, 1e-3
_LAPS = 10  # an offset nears its optimum exponentially, so it must be able to go there many times
_STAGES = 7  # the adaptive rate is divided by 5 about so often before it ends at 1e-6


@dataclass(frozen=True, eq=False, kw_only=True)
class SolverLog:
    """
    Attributes:
        solver: SMO, with its float32 cache; LIBLINEAR's, for the hinge or its square; or SGD.
        library: In whose words its settings are named.
        stopped: The setting that ended the run, where that is recorded.
        tol, max_iter, iterations: As far as they are recorded.
        twin: An unfitted estimator with the same settings.
        defect: The cause, and a clause, of a fault of the library's that this model has met.
    """

    solver: Literal["smo", "hinge", "squared_hinge", "sgd"]
    library: Literal["scikit-learn", "intelex", "LIBSVM", "e1071", "LIBLINEAR", "OpenCV"]
    stopped: Literal["max_iter", "tol"] | None = None
    tol: float | None = None
    max_iter: int | None = None
    iterations: int | None = None
    twin: Any = None
    defect: tuple[str, str] | None = None

    @property
    def unfinished(self) -> bool:
        """SGD stops when its loss no longer falls, which says nothing of the optimum."""
        return self.stopped == "max_iter" or (self.solver == "sgd" and self.stopped is not None)


class Demand(NamedTuple):
    """What a problem asks of a solver.

    Attributes:
        accuracy: The KKT violation at which to stop, in the solver's own units.
        squared_length: The mean of ‖x‖² + 1.
        spread: The standard deviation of the optimum's scores, where that is known.
        convex: Whether there is an optimum to repair the model with.
        least_nu, largest_nu: The ν that work, where the stated one is too small.
    """

    kind: str
    rows: int
    accuracy: float
    squared_length: float
    convex: bool
    least_nu: float | None
    largest_nu: float
    spread: float | None = None


def strictest(demands: Sequence[Demand], largest_nu: float) -> Demand:
    """One set of settings serves all the functions of a model. Those that pass bound ν too."""
    return max(demands, key=lambda demand: demand.squared_length / demand.rows)._replace(
        accuracy=min(demand.accuracy for demand in demands),
        convex=all(demand.convex for demand in demands),
        least_nu=max(filter(None, (demand.least_nu for demand in demands)), default=None),
        largest_nu=largest_nu,
    )


def ladder(log: SolverLog, demand: Demand) -> list[SolverSettings]:
    """Settings of the solver alone, the likeliest to pass first. A hopeless fit has none."""
    tol = stopping_tolerance(min(demand.accuracy, (log.tol or math.inf) / 10))
    if log.solver == "sgd":
        return (_of_one_class_sgd if demand.kind == "one_class" else _of_sgd)(log, demand)
    if log.library == "OpenCV":
        return [{"epsilon": tol, "iterations": _ITERATIONS}]
    if log.library == "LIBLINEAR" and log.solver == "squared_hinge":
        return [{"s": 11 if demand.kind == "regression" else 2, "e": GRADIENT_STOP}]
    if log.library in ("LIBSVM", "LIBLINEAR", "e1071"):
        return [{"tolerance" if log.library == "e1071" else "e": tol}]
    if log.solver == "smo":
        limit = {"max_iter": _ITERATIONS if log.library == "intelex" else -1}
        limit = {} if limit["max_iter"] == log.max_iter else limit
        finer = stopping_tolerance(tol / 1000)
        return [{"tol": tol, **limit}, {"tol": finer, **limit, "shrinking": False}]
    # In regression even the dual method's tol is relative to its first violations.
    dual = {"tol": GRADIENT_STOP if demand.kind == "regression" else tol, "max_iter": _ITERATIONS}
    if log.solver == "hinge":
        return [dual]
    return [{"dual": False, "tol": GRADIENT_STOP, "max_iter": _ITERATIONS}, {"dual": True, **dual}]


def stopping_tolerance(accuracy: float) -> float:
    """The power of ten below."""
    return float(f"1e{math.floor(round(math.log10(max(accuracy, FINEST_STOP)), 9))}")


def _of_sgd(log: SolverLog, demand: Demand) -> list[SolverSettings]:
    """A rate that falls in stages comes first. The first steps of the default, 1/(alpha·t), can
    throw the intercept, or the squared hinge, further than the later ones bring it back."""
    twin = log.twin
    steps = SGD_STEPS * demand.squared_length / getattr(twin, "alpha", _DEFAULT_ALPHA)
    if not steps <= _MOST_STEPS:
        return []
    epochs = _round_up(max(steps, _FEWEST_STEPS) / demand.rows)
    rate = float(f"{SGD_FIRST_STEP / demand.squared_length:.1g}")
    plain = {"average": False} if getattr(twin, "average", False) else {}

    def staged(epochs: int) -> SolverSettings:
        schedule = {"eta0": rate, "n_iter_no_change": _round_up(epochs / _STAGES)}
        limits = {"tol": log.tol or _DEFAULT_SGD_TOL, "max_iter": 10 * epochs}
        return {"learning_rate": "adaptive", **schedule, **limits, **plain}

    decaying = {"learning_rate": "optimal", "tol": None, "max_iter": epochs, **plain}
    return [staged(epochs), decaying, staged(10 * epochs)]


def _of_one_class_sgd(log: SolverLog, demand: Demand) -> list[SolverSettings]:
    """Its stages cannot be lengthened, so the rate falls as 1/√t, to where a step is small beside
    its margin, the spread of f*.

    The offset has about ‖x‖² to go, at ν times the rate, and the rates add up to twice the last one
    times the steps. The default rate, 1/(ν·t), would take it only log t far.
    """
    last = (demand.spread or 1.0) / (SGD_STEPS * demand.squared_length)
    steps = _LAPS * demand.squared_length / (2 * getattr(log.twin, "nu", 1.0) * last)

    def falling(steps: float, last: float) -> SolverSettings:
        epochs = _round_up(max(steps, _FEWEST_STEPS) / demand.rows)
        rate = {"eta0": float(f"{last * math.sqrt(steps):.1g}"), "power_t": 0.5, "average": False}
        return {"learning_rate": "invscaling", **rate, "tol": None, "max_iter": epochs}

    return [falling(k**2 * steps, last / k) for k in (1, 4) if k**2 * steps <= _MOST_STEPS]


def _round_up(value: float) -> int:
    """To 1, 2 or 5 times a power of ten."""
    power = int(10 ** math.floor(math.log10(max(value, 1))))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= value)
