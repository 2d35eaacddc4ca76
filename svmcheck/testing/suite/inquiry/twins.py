"""Experiments on the solver itself: a twin of the failing problem, which differs in one respect.

A cause is named if the failure goes away on the twin, and stays on a control. Both must hold for
several seeds, or else a solver that fails at random would be given a cause at random.
`check` has only the answer, so on a saved example it may say `not_converged` or `unexplained`.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.diagnosis import Diagnosis
from svmcheck.model.arrays import Mask, dense
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, changed
from svmcheck.model.solution import Solution, has_coefficients, training_scores
from svmcheck.solvers.optimum import Optimum
from svmcheck.testing.generation.formulations import WITH_C, formulation_of
from svmcheck.testing.suite.examples.reference import inseparable, reference
from svmcheck.testing.suite.examples.transforms import rescaled, with_targets_scaled
from svmcheck.testing.suite.process.messages import Answer
from svmcheck.testing.suite.trials import SolverUnderTest, Trial
from svmcheck.wording import number

_SEEDS = 4
"""A solver that fails with any probability p then misleads one experiment in p⁴(1 − p)⁴ ≤ 1/256."""

_LENGTHS = ((1 / 8, 1), (1 / 8, 1 / 64), (8, 1), (8, 64))
"""The longest row of a twin, in neighbouring pairs. Past a cut-off every scale passes, while a rule
that merely suits one scale does not pass two that are 64 times apart in K."""

_SMALL_TARGETS, _TARGET_RANGE = 1 / 16, 64.0
"""On targets of an ordinary range, larger ones would only make up for a loose tolerance."""

_NUDGE = 1 / 32
"""In units of the data's range. The problem hardly changes, and a pair's curvature becomes a
thousandth of the others', far above the 1e-12 or 1e-5 that solvers take for zero."""

_FLAT = 1e-12  # of the largest Kᵢᵢ: what rounding leaves of a curvature of 0
_RAISED_COSTS = (4, 32, 256, 4096)
_FREE = 1e-6  # of C, from either bound

_TROUBLES = ("nan", "raised", "nothing", "refused")

_CUTOFF_ON_ALPHA = (
    "Look for a fixed cut-off such as 1e-5 on α, on a step, or on which rows count as support "
    "vectors. α scales as 1/‖x‖², so compare it with C or with the largest α, or with exactly 0."
)
_CUTOFF_ON_KERNEL = (
    "Look for a fixed cut-off such as 1e-5 on the curvature of a pair or on anything else that "
    "scales with the kernel matrix, or a fixed constant that is added to that. K scales as ‖x‖², "
    "so make it relative to the largest Kᵢᵢ."
)
_CUTOFF_ON_TARGETS = (
    "Look for a fixed cut-off on α, on a step or on the errors. They all scale with the targets, "
    "so make it relative to C or to the targets' range."
)
_FIXED_STEP = " A fixed learning rate, or a fixed tolerance on w, depends on the units too."
_FLAT_PAIR = (
    "Handle pairs of zero curvature, Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ = 0, which duplicate rows have. Neither "
    "skip such a pair nor divide by it: the dual is linear along it, so step to the better end of "
    "the segment, or use a tiny curvature such as 1e-12 in its place."
)
_FLAT_ROW = (
    "Handle rows of zero curvature, Kᵢᵢ = 0. Neither skip such a row nor divide by it: the dual is "
    "linear in its α, so move that to the better bound."
)
_NONE_FREE = (
    "Handle the case in which no support vector is free, with 0 < α < C. Each row then limits b "
    "from one side, by the b that would put it on its margin. Take the middle of the range left."
)


def by_twins(solver: SolverUnderTest, trial: Trial) -> Iterator[Diagnosis]:
    """The causes that refits confirm. A crash of the process is too dear to repeat so often."""
    if trial.infeasible == "box_violated":  # later steps may walk back into the box on any twin
        return
    if trial.kind in ("wrong", "hang", *_TROUBLES) and not inseparable(trial.problem):
        refits = _Refits(solver, trial)
        for experiment in (_cutoff, _no_free_vector, _curvature):
            with suppress(InputError):  # the twin is out of range
                if found := experiment(refits):
                    yield found


class _Refits:
    """Whether other problems get further than a failed trial. With two faults, a twin that is rid
    of the one in α may still have the one in b."""

    def __init__(self, solver: SolverUnderTest, trial: Trial) -> None:
        self.solver, self.trial, self.problem = solver, trial, trial.problem
        self._outline = _outline(trial.problem, trial.answer)

    def cure(self, *twins: Problem) -> bool:
        return all(further for twin in twins for further in self._further(twin))

    def keep(self, *controls: Problem) -> bool:
        return not any(further for control in controls for further in self._further(control))

    @cached_property
    def wrong_beyond_b(self) -> bool:
        return not self._only_b(self.trial)

    def _further(self, problem: Problem) -> Iterator[bool]:
        seeds = range(self.trial.seed, self.trial.seed + _SEEDS)
        for seed in seeds[:1] if self.trial.kind == "hang" else seeds:
            answer = self.solver.sandbox.fit(problem, seed)
            if self._outline is not None and self._outline == _outline(problem, answer):
                yield False  # the same answer in other units, which need not be judged again
                continue
            refit = self.solver.judged(problem, seed, answer)
            yield refit.status != "fail" or (self.wrong_beyond_b and self._only_b(refit))

    def _only_b(self, trial: Trial) -> bool:
        given = trial.answer.solution
        if trial.symptom != ("wrong", "") or given is None or not has_coefficients(given):
            return False
        return self.solver.judged(trial.problem, trial.seed, without_b(trial)).status != "fail"

    def agree(self, *twins: Problem) -> bool:
        fit, seed = self.solver.sandbox.fit, self.trial.seed
        return len({_outline(twin, fit(twin, seed)) for twin in twins}) == 1


def without_b(trial: Trial) -> Answer:
    """Its coefficients alone, which are judged with the b that suits them."""
    given = trial.answer.solution
    assert given is not None
    return Answer(Solution(given.alpha, given.w))


def _outline(problem: Problem, answer: Answer) -> bytes | None:
    """Equal, to the last bit, for a problem and its rescaled twin if the solver has no units."""
    if (given := answer.solution) is None or problem.kernel.name != "linear":
        return None
    X = dense(problem.X)
    unit = np.abs(X).max() or 1.0
    with np.errstate(all="ignore"):
        alpha = None if given.alpha is None else given.alpha * unit**2
        w = None if given.w is None else given.w * unit
    parts = X / unit, problem.y, alpha, w, given.b, training_scores(given)
    return b"".join(np.asarray(part, float).tobytes() for part in parts if part is not None)


def _cutoff(refits: _Refits) -> Diagnosis | None:
    """Scaling by a power of 2 is exact, so only an absolute constant can tell the twins apart.

    Every gradient method on w depends on the units. Past a cut-off, the answer no longer does.
    """
    problem, given = refits.problem, refits.trial.answer.solution
    by_w = given is not None and given.alpha is None
    for twins, how, remedy in _rescalings(problem):
        if refits.cure(*twins) and refits.keep(problem):
            if by_w and refits.trial.kind == "wrong" and not refits.agree(*twins):
                continue
            clause = (
                f"the failure goes away once the problem is rescaled, with {how}, which is the "
                "same problem in other units"
            )
            return Diagnosis("absolute_cutoff", clause, remedy + _FIXED_STEP * by_w)
    return None


def _rescalings(problem: Problem) -> Iterator[tuple[list[Problem], str, str]]:
    """Under a kernel other than the linear one, rescaling X leaves K and α as they are."""
    longest = float(np.linalg.norm(dense(problem.X), axis=1).max())
    if longest and problem.kernel.name == "linear" and problem.intercept != "penalized":
        for lengths in _LENGTHS:
            factors = [length / _power_of_two(longest) for length in lengths]
            c = max(factors, key=lambda c: abs(math.log(c)))
            how = f"X {_times(c)}"
            if formulation_of(problem) in WITH_C and problem.C < math.inf:
                how += f" and C {_times(1 / c)}²"
            remedy = _CUTOFF_ON_ALPHA if c < 1 else _CUTOFF_ON_KERNEL
            yield [rescaled(problem, c) for c in factors], how, remedy
    if problem.kind == "regression" and 0 < (spread := float(np.ptp(problem.y))) < _SMALL_TARGETS:
        c = _TARGET_RANGE / _power_of_two(spread)
        twins = [with_targets_scaled(problem, factor) for factor in (c, c * _TARGET_RANGE)]
        yield twins, f"the targets {_times(c)}, and ε and C to match", _CUTOFF_ON_TARGETS


def _power_of_two(value: float) -> float:
    return float(2.0 ** round(math.log2(value)))


def _times(c: float) -> str:
    return f"times {c:.0f}" if c > 1 else f"divided by {1 / c:.0f}"


def _curvature(refits: _Refits) -> Diagnosis | None:
    """Rows of zero curvature are moved a little, each way. The control moves duplicates alike."""
    problem = refits.problem
    K = problem.kernel(problem.X, problem.X)
    lengths, least = K.diagonal(), _FLAT * K.diagonal().max()

    def confirmed(steps: NDArray[Any], together: NDArray[Any]) -> bool:
        if not (steps.any() and refits.wrong_beyond_b):
            return False
        twins = [_nudged(problem, sign * steps) for sign in (1, -1)]
        if refits.trial.kind in _TROUBLES and not _has_free_vector(problem):
            twins = [twin for twin in twins if not _has_free_vector(twin)]  # one change at a time
        controls = (_nudged(problem, sign * together) for sign in (1, -1))
        return bool(twins) and refits.cure(*twins) and refits.keep(*controls)

    zero = (lengths <= least) & (problem.intercept == "none")
    if confirmed(1.0 * zero, np.zeros(len(K))):
        clause = "the failure goes away once the rows with Kᵢᵢ = 0 are moved a little"
        return Diagnosis("zero_curvature", clause, _FLAT_ROW)
    flat = lengths[:, None] + lengths - 2 * K <= least
    copies, repeated = np.tril(flat, -1).sum(axis=1), flat.sum(axis=1) > 1
    if _left_undone(refits.trial, flat) and confirmed(copies, 1.0 * repeated):
        clause = "the failure goes away without duplicate rows: it is enough to move them apart"
        return Diagnosis("zero_curvature", clause, _FLAT_PAIR)
    return None


def _left_undone(trial: Trial, flat: Mask) -> bool:
    """Whether a step on a flat pair could still gain. With one label and one score, it cannot."""
    problem, given = trial.problem, trial.answer.solution
    if trial.symptom != ("wrong", "") or given is None:
        return True
    gains = flat & (problem.y[:, None] > problem.y)
    if given.alpha is not None and problem.kind == "classification":
        room = given.alpha < (1 - _FREE) * problem.C * problem.sample_weight
        gains &= (room[:, None] & room) | (problem.loss != "hinge")
    return bool(gains.any())


def _nudged(problem: Problem, steps: NDArray[Any]) -> Problem:
    X = dense(problem.X).copy()
    X[:, 0] += _NUDGE * (np.ptp(X, axis=0).max() or np.abs(X).max() or 1.0) * steps
    return changed(problem, X=X)


def _no_free_vector(refits: _Refits) -> Diagnosis | None:
    problem = refits.problem
    if refits.trial.kind not in _TROUBLES or problem.C == math.inf or _has_free_vector(problem):
        return None
    admits = refits.solver.profile.admits
    twins = (changed(problem, C=factor * problem.C) for factor in _RAISED_COSTS)
    twin = next((twin for twin in twins if _has_free_vector(twin) and admits(twin)), None)
    if twin is None or not (refits.cure(twin) and refits.keep(problem)):
        return None
    clause = (
        "at the optimum every α is at a bound, and the failure goes away at "
        f"C = {number(twin.C)}, where some α is not"
    )
    return Diagnosis("no_free_vector", clause, _NONE_FREE)


def _has_free_vector(problem: Problem) -> bool:
    best = reference(problem)
    if not isinstance(best, Optimum):
        return True
    size, cap = np.abs(best.alpha), problem.C * problem.sample_weight
    return bool(((size > _FREE * cap) & (size < (1 - _FREE) * cap)).any())
