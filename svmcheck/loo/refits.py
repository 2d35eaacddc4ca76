"""Refits without some rows: started from the full fit, and stopped once their signs are proven.

Floats prove no tie, so a tie or a near-tie goes on to rational arithmetic.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rational import ZERO, RationalForm, is_rational, nearest, rational
from svmcheck.arithmetic.rounding import largest
from svmcheck.arithmetic.space import Rational, Rationals, Space, Witness
from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.certificate import certify
from svmcheck.limits import SMALL_ROWS
from svmcheck.loo.batches import proposals, settle
from svmcheck.loo.fit import FullFit, can_factor, certified_fit, tightened
from svmcheck.loo.signs import Signs, certified_signs, optimal_margins
from svmcheck.loo.skips import Influence, Skips
from svmcheck.model.arrays import Dense, Mask, Rows, Vector
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution
from svmcheck.runtime.parallel import spread
from svmcheck.solvers.active_set import ActiveSet
from svmcheck.solvers.exact import budget_from, exact_intercepts, solve_exactly
from svmcheck.solvers.floats import proposal_of, step_budget
from svmcheck.solvers.hessians import FloatHessian
from svmcheck.tolerances import BOUND_INFLATION, UNDERFLOW


@dataclass(frozen=True, eq=False)
class _Fold(Form):
    """A problem in which some rows take no part. It copies no data and calls no kernel again."""

    whole: Form
    held_out: Rows

    @cached_property
    def active(self) -> Mask:
        active = self.whole.active.copy()
        active[self.held_out] = False
        return active

    @cached_property
    def stored_gram(self) -> Dense | None:
        return self.whole.stored_gram

    @cached_property
    def spectrum(self) -> Spectrum:
        return self.whole.spectrum


class Refits:
    """The certified fit to all rows, and its refits. They do not affect each other."""

    def __init__(self, problem: Problem) -> None:
        self.form = Form(problem)
        self._fit, self._certificate = certified_fit(self.form)

    def skips(self) -> Skips:
        """On a small problem, which margins exceed 1 is settled exactly."""
        form, margins = self.form, optimal_margins(self._certificate)
        cheap = len(form.y) <= SMALL_ROWS and is_rational(form.kernel)
        exact = _exactly(self._fit, form.active, self._fit.alpha) if cheap else None
        above_one = (margins.low if exact is None else exact.least_margins) > 1
        return Skips(Influence(self._certificate, margins), above_one, self._fit)

    def without_each(self, rows: Rows) -> tuple[Signs, int]:
        """The signs on these rows, each left out alone, and how many took rationals."""
        fit, table = self._fit, np.full((len(Signs._fields), len(rows)), math.nan)
        if fit.large and len(rows):
            fit.prepare()
            table[:] = np.concatenate(
                spread(settle, fit.batches(rows), fit, description="Refitting", threads=True)
            )
        left = np.flatnonzero(np.isnan(table[0]))
        answers = self.without(list(rows[left, None]), "Refitting one by one")
        for k, (signs, _) in zip(left, answers, strict=True):
            table[:, [k]] = signs
        return Signs(*table), sum(exactly for _, exactly in answers)

    def without(self, folds: Sequence[Rows], description: str) -> list[tuple[Signs, bool]]:
        """The signs on each fold's rows, and whether they took rationals. Both classes remain."""
        return spread(_refit, folds, self._fit, description=description, threads=False)


def _refit(fit: FullFit, held_out: Rows) -> tuple[Signs, bool]:
    fold, start = _Fold(fit.form.problem, fit.form, held_out), fit.alpha
    space = float_space(fold)
    signs, candidate = Signs(*np.full((len(Signs._fields), len(held_out)), math.nan)), None

    def decides(solution: Solution) -> bool:
        nonlocal signs, candidate
        candidate = candidate_of(space, solution)
        signs = certified_signs(certify(candidate), held_out, fit.rationals.cost)
        return not signs.undecided.any()

    if fit.large and decides(Solution(start := _start(fit, held_out))):
        return signs, False
    if can_factor(fit.form, start):
        run = ActiveSet(fit.floats, start, fold.active)
        if any(map(decides, _proposals(fit.floats, run, fold, space))):
            return signs, False
        # A run that did not converge may have a huge α, which is a worse start than the full fit.
        if exact := _exactly(fit, fold.active, run.alpha if run.optimal else fit.alpha):
            return exact.signs(held_out), True
    if candidate is not None and signs.undecided.any():
        for precise in islice(candidate.refinements(), 1, None):
            signs = certified_signs(certify(precise), held_out, fit.rationals.cost)
            if not signs.undecided.any():
                break
    return signs, False


def _start(fit: FullFit, held_out: Rows) -> Vector:
    """The last α of the path and of SMO, whose steps cost less than a certificate does."""
    alpha = proposals(fit, held_out)[0] if len(held_out) == 1 else fit.alpha.copy()
    alpha[held_out] = 0
    return [alpha, *tightened(fit.products, alpha, held_out)][-1]


def _proposals(H: FloatHessian, run: ActiveSet, fold: _Fold, space: Space) -> Iterator[Solution]:
    """The points of a run that are worth a certificate, which costs as much as many steps."""
    for _ in chain(_promising_steps(H, run, fold, space), [None]):
        if proposal := proposal_of(H, run):
            yield Solution(proposal.alpha, proposal.w)


def _promising_steps(H: FloatHessian, run: ActiveSet, fold: _Fold, space: Space) -> Iterator[None]:
    wanted = 1.0
    with suppress(np.linalg.LinAlgError):  # rounding has made the face singular
        for _ in islice(run.steps(), step_budget(H)):
            if (error := _relative_error(run, fold, space)) < wanted:
                yield
                wanted = error / 2


def _relative_error(run: ActiveSet, fold: _Fold, space: Space) -> float:
    """A cheap guess at the certified error of the held-out scores, relative to their size."""
    if fold.free and not len(run.face):
        return math.inf
    (breakpoints, noise), alpha = run.breakpoints(), run.alpha
    r = fold.y * (breakpoints - (breakpoints[run.face[0]] if fold.free else 0)) + fold.ridge * alpha
    slack = np.maximum(r, 0) * fold.active
    if fold.hard:  # stretching f to feasibility costs ‖w‖² = Σα times the worst slack
        loss = alpha.sum() * largest(slack)
    else:
        loss = fold.cost @ (slack * slack if fold.squared else slack)
    gap = abs(loss - alpha @ r + fold.ridge * alpha @ alpha / 2) + noise * alpha.sum()
    # Unless it is fixed, b is about as uncertain as the scores are.
    reach = space.lengths[fold.held_out] + space.radius * fold.free
    return float(np.max(np.sqrt(2 * gap) * reach / np.abs(1 - r[fold.held_out])))


@dataclass(frozen=True, eq=False)
class _ExactScores:
    """A verified optimum: f on every row, at the least and at the greatest optimal b."""

    y: Vector
    least: Rationals
    greatest: Rationals
    blur: Rational
    """How far the true f can be from these. It is 0 unless the kernel is irrational."""

    def signs(self, rows: Rows) -> Signs:
        least, greatest = self.least[rows], self.greatest[rows]
        tie = math.nan if self.blur else 0.0
        return Signs.of(
            self.y[rows],
            [
                np.select([f > self.blur, f < -self.blur], [1.0, -1.0], tie)
                for f in (least, (least + greatest) / 2, greatest)
            ],
        )

    @property
    def least_margins(self) -> Rationals:
        return np.asarray(np.where(self.y > 0, self.least, -self.greatest) - self.blur)


def _exactly(fit: FullFit, enabled: Mask, guess: Vector) -> _ExactScores | None:
    """None if rationals would cost too much, or if the solver's answer does not verify."""
    if (budget := budget_from(fit.form, guess)) == 0:
        return None
    found, exact = solve_exactly(fit.rationals, enabled, guess, budget), fit.rationals.exact
    if not isinstance(found, Witness):
        return None
    alpha = found.alpha
    g = exact.times(alpha * exact.y)
    low, high = exact_intercepts(exact, alpha, enabled)
    if not _meets_kkt(exact, enabled, alpha, g + low):
        return None
    blur = _kernel_blur(exact, alpha, fit.high) if exact.kernel_error else 0.0
    return _ExactScores(fit.form.y, g + low, g + high, rational(blur)) if blur < math.inf else None


def _meets_kkt(exact: RationalForm, enabled: Mask, alpha: Rationals, f: Rationals) -> bool:
    """Whether α is feasible and complementary to its own f, with no tolerance at all."""
    form = exact.form
    if alpha[~enabled].any() or (form.free and alpha @ exact.y != 0):
        return False
    shortfall = (exact.target - exact.y * f - exact.ridge * alpha)[enabled]
    alpha, cost = alpha[enabled], exact.cost[enabled]
    at_top = (alpha == cost) & form.boxed
    in_box = (alpha >= ZERO) & ((alpha <= cost) | (not form.boxed))
    return bool((in_box & ((shortfall <= 0) | at_top) & ((shortfall >= 0) | (alpha == 0))).all())


def _kernel_blur(exact: RationalForm, alpha: Rationals, whole: float) -> float:
    """How far f can move when the kernel's entries move by `kernel_error`. `whole` is at least P*.

    Under the true kernel, α is optimal for margin targets that are off by η = error·Σα at most.
    The KKT conditions are monotone, so ‖w − w*‖² ≤ η·‖α − α*‖₁, and Σα* ≤ 2P*, which leaving rows
    out only lowers. The ends of the interval of b move no further than the breakpoints do.
    """
    total = nearest(alpha.sum()) + UNDERFLOW
    eta = nearest(exact.kernel_error) * total + UNDERFLOW
    distance = math.sqrt(eta) * math.sqrt(total + 2 * whole)
    reach = float_space(exact.form).radius + math.sqrt(exact.form.bias)
    return 2 * (eta + distance * reach) * BOUND_INFLATION
