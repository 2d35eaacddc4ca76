"""The optimum for another ε, or in a one-class problem for another ν."""

from collections.abc import Iterator

import numpy as np

from svmcheck.bounds.nu import implied_epsilon
from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.trial import Hypothesis
from svmcheck.model.solution import Solution
from svmcheck.readers.reading import DEFAULT_EPSILON
from svmcheck.wording import number

_DEFAULT_EPSILONS = (DEFAULT_EPSILON, 0.0)  # the second is LinearSVR's


def other_epsilon(bench: Bench) -> Iterator[Hypothesis]:
    stated, problem = bench.stated, bench.form.problem
    if problem.nu is not None:
        return
    candidates = [(epsilon, False) for epsilon in _DEFAULT_EPSILONS if epsilon != problem.epsilon]
    if stated.alpha is not None and bench.form.boxed:
        own = Solution(bench.form.folded(stated.alpha), b=stated.b)
        candidates.append((implied_epsilon(problem, own), True))
    for epsilon, fitted in candidates:
        diagnosis = _of("ε", "epsilon", epsilon, problem.epsilon)
        yield Hypothesis(diagnosis, stated.on(epsilon=epsilon), fitted, guesses=not fitted)


def other_nu(bench: Bench) -> Iterator[Hypothesis]:
    stated = bench.stated
    if stated.alpha is not None and 0 < (nu := np.sum(stated.alpha) / bench.form.cost.sum()) < 1:
        diagnosis = _of("ν", "nu", float(nu), stated.problem.nu)
        yield Hypothesis(diagnosis, stated.on(nu=float(nu)), fitted=1)


def _of(symbol: str, name: str, value: float, stated: float | None) -> Diagnosis:
    return Diagnosis(
        "wrong_C",
        f"this is the optimum for {symbol} = {number(value)}, not {number(stated or 0.0)}",
        f"Make sure that {symbol} reaches the solver, or state {name} = {number(value)}.",
    )
