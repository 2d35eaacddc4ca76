"""Refits without some rows: started from the full fit, and stopped once their signs are proven.

What floats cannot prove, such as a tie, goes on to `rationals`. All of it is held to a `budget`.

A refit takes these steps until one proves its sign: past PLAIN_ROWS, the path and then SMO, in
`batches`; the active-set method, under the bounds of an audit; 256 bits, which unscaled features
often need; and exact numbers, which a tie needs. RBF values are irrational and get 192 bits, so
there no score below about 1e-27 is decided. Symmetric data gives such scores, and so does a very
large gamma with no intercept.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import ExtendedSpace, float_space
from svmcheck.arithmetic.precise import PreciseSpace
from svmcheck.arithmetic.rounding import largest
from svmcheck.arithmetic.space import Space
from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.certificate import certify
from svmcheck.loo import tuning
from svmcheck.loo.batches import proposals, settle
from svmcheck.loo.budget import Meter, within_budget
from svmcheck.loo.fit import FullFit, can_factor, certified_fit, tightened
from svmcheck.loo.rationals import Spend, exactly, in_rationals, is_small
from svmcheck.loo.signs import Signs, certified_signs, optimal_margins
from svmcheck.loo.skips import Influence, Skips
from svmcheck.model.arrays import Dense, Mask, Rows, Vector
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution
from svmcheck.runtime.parallel import spread
from svmcheck.solvers.active_set import ActiveSet
from svmcheck.solvers.floats import proposal_of, step_budget
from svmcheck.solvers.hessians import FloatHessian
from svmcheck.solvers.sizes import rank_bound

_DEARER: dict[type[Space], int] = {ExtendedSpace: 4, PreciseSpace: tuning.RATIONAL_OPERATION}
"""How many times a pass costs more in the precisions that have no BLAS."""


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


class Refit(NamedTuple):
    """What is proven of the rows that one refit lacks, and what that took."""

    signs: Signs
    meter: Meter
    in_rationals: bool = False


class Refits:
    """The certified fit to all rows, and its refits. They do not affect each other."""

    def __init__(self, problem: Problem) -> None:
        self._fit, self._certificate = certified_fit(Form(problem))
        self.form = self._fit.form

    def skips(self) -> Skips:
        """On a small problem, which margins exceed 1 is settled exactly."""
        form, fit, margins = self.form, self._fit, optimal_margins(self._certificate)
        spend = Meter().allowance(math.inf)
        exact = exactly(fit, form.active, fit.alpha, spend) if is_small(fit) else None
        above_one = (margins.low if exact is None else exact.least_margins) > 1
        return Skips(Influence(self._certificate, margins), above_one, self._fit)

    def without_each(self, rows: Rows) -> list[Refit]:
        """Each of these rows left out alone."""
        fit, refits = self._fit, [_untried(1)] * len(rows)
        if fit.large and len(rows):
            fit.prepare()
            tried = within_budget(
                self._in_batches, [*rows], len(rows) * fit.one_pass, tuning.BATCH_WAVES
            )
            refits[: len(tried)] = tried
        left = [k for k, refit in enumerate(refits) if refit.signs.undecided.any()]
        singly = self.without(list(rows[left, None]), "Refitting one by one", len(rows))
        for k, refit in zip(left, singly, strict=True):
            refits[k] = refit
        return refits

    def without(self, folds: Sequence[Rows], description: str, passes: int) -> list[Refit]:
        """Both classes remain in each fold. So many passes are added to the budget."""

        def run(wave: Sequence[Rows]) -> list[Refit]:
            return spread(_refit, wave, self._fit, description=description, threads=False)

        tried = within_budget(run, folds, passes * self._fit.one_pass, tuning.SINGLE_WAVES)
        return tried + [_untried(len(fold)) for fold in folds[len(tried) :]]

    def _in_batches(self, rows: Sequence[int]) -> list[Refit]:
        fit = self._fit
        batches = fit.batches(np.array(rows))
        return [*chain(*spread(_batch, batches, fit, description="Refitting", threads=True))]


def _untried(rows: int) -> Refit:
    return Refit(Signs(*np.full((len(Signs._fields), rows), math.nan)), Meter(cut_short=True))


def _batch(fit: FullFit, rows: Rows) -> list[Refit]:
    meters = [Meter() for _ in rows]
    signs = settle(fit, rows, meters)[:, None]
    for sign, meter in zip(signs, meters, strict=True):
        meter.cut_short = bool(np.isnan(sign[0]))  # where most are, batches are of no use
    return [Refit(Signs(s, s, s), meter) for s, meter in zip(signs, meters, strict=True)]


def _refit(fit: FullFit, held_out: Rows) -> Refit:
    attempt = _Attempt(fit, held_out)
    attempt.make()
    return Refit(attempt.signs, attempt.meter, attempt.took_rationals)


class _Attempt:
    """One refit, by ever dearer means until its signs are proven."""

    def __init__(self, fit: FullFit, held_out: Rows) -> None:
        self._fit, self._fold = fit, _Fold(fit.form.problem, fit.form, held_out)
        self._space = float_space(self._fold)
        self._last: Candidate | None = None
        self.signs, self.meter, self.took_rationals = _untried(len(held_out)).signs, Meter(), False

    def make(self) -> None:
        fit = self._fit
        start = _start(fit, self._fold.held_out, self.meter) if fit.large else fit.alpha
        if fit.large and self._proves(candidate_of(self._space, Solution(start))):
            return
        if not can_factor(fit.form, start):
            self._in_more_digits()
        elif not self._in_floats(run := ActiveSet(fit.floats, start, self._fold.active)):
            # A run that did not converge may have a huge α: a worse start than the full fit.
            self._in_rationals(run.alpha if run.optimal else fit.alpha)
            if run.optimal and not (self.took_rationals or self.meter.cut_short):
                self._in_more_digits()

    def _in_floats(self, run: ActiveSet) -> bool:
        fit = self._fit
        spend = self.meter.allowance(tuning.FLOAT_WORK + tuning.REFIT_PASSES * fit.one_pass)
        return any(map(self._proves, _candidates(fit.floats, run, self._fold, self._space, spend)))

    def _in_rationals(self, guess: Vector) -> None:
        spend = self.meter.allowance(tuning.RATIONAL_WORK)
        for scores in in_rationals(self._fit, self._fold.active, guess, spend):
            self.took_rationals = True
            if self._decides(scores.signs(self._fold.held_out)):
                return

    def _in_more_digits(self) -> None:
        """The same α, where only the rounding of its scores may be in the way."""
        for precise in islice(self._last.refinements(), 1, None) if self._last else ():
            each = _DEARER.get(type(precise.space), 1)
            self.meter.work += tuning.PRECISE_PASSES * each * self._fit.one_pass
            if self._proves(precise):
                return

    def _proves(self, candidate: Candidate) -> bool:
        self._last, rows = candidate, self._fold.held_out
        self.meter.work += tuning.CERTIFICATE_WORK + self._fit.one_pass
        return self._decides(certified_signs(certify(candidate), rows, self._fit.rationals.cost))

    def _decides(self, found: Signs) -> bool:
        self.signs = Signs(*np.where(np.isnan(found), self.signs, found))
        return not self.signs.undecided.any()


def _start(fit: FullFit, held_out: Rows, meter: Meter) -> Vector:
    """The last α of the path and of SMO, whose steps cost less than a certificate does."""
    alpha = proposals(fit, held_out, [meter])[0] if len(held_out) == 1 else fit.alpha.copy()
    alpha[held_out] = 0
    return [alpha, *tightened(fit.products, alpha, held_out, meter)][-1]


def _candidates(
    H: FloatHessian, run: ActiveSet, fold: _Fold, space: Space, spend: Spend
) -> Iterator[Candidate]:
    """The points of a run that are worth a certificate, which costs as much as many steps."""
    for _ in chain(_promising_steps(H, run, fold, space, spend), [None]):
        if proposal := proposal_of(H, run):
            yield candidate_of(space, Solution(proposal.alpha, proposal.w))


def _promising_steps(
    H: FloatHessian, run: ActiveSet, fold: _Fold, space: Space, spend: Spend
) -> Iterator[None]:
    wanted, rank = 1.0, rank_bound(H.form)
    with suppress(np.linalg.LinAlgError):  # rounding has made the face singular
        for _ in islice(run.steps(), step_budget(H)):
            if (error := _relative_error(run, fold, space)) < wanted:
                yield
                wanted = error / 2
            if not spend(_step_work(len(H.y), len(run.face), rank)):
                return


def _step_work(rows: int, face: int, rank: int) -> float:
    """Python's share, the passes over all rows, and a factorisation of the face."""
    side = min(face, rank)
    return tuning.STEP_WORK + rows * (64 + side) + face * side * (16 + side / 32)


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
