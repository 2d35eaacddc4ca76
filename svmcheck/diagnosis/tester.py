"""Confirm or refute hypotheses about a failed model, within a budget of solves."""

import copy
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import KernelSpace, float_space
from svmcheck.arithmetic.space import Function, Space
from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.proposal import Overlap, Proposal
from svmcheck.diagnosis import tolerances
from svmcheck.diagnosis.hypotheses import DerivedKernel, Hypothesis, Variant
from svmcheck.diagnosis.misses import active_scores, kkt_miss, score_miss
from svmcheck.diagnosis.screens import (
    CostScreen,
    RowScreen,
    constraints_plausible,
    sampled_scores,
    telling_rows,
)
from svmcheck.judge.decision import Decision
from svmcheck.judge.kkt import KKT
from svmcheck.judge.residual import conjunction
from svmcheck.judge.rule import Terms, decide
from svmcheck.model.arrays import Rows
from svmcheck.model.problem import Problem
from svmcheck.solvers import proposals
from svmcheck.solvers.sizes import rank_bound


class HypothesisTester:
    """A failed model, and the means to try it on other problems."""

    def __init__(
        self, decision: Decision, numbers: Rows, *, b_given: bool, nu: float | None = None
    ) -> None:
        """`numbers` has the user's row for each row of the form. `nu` is the stated one, which
        stays that where the decision is on the C or ε form."""
        assert decision.candidate is not None
        self.nu = nu
        self.decision, self.tol, self.numbers = decision, (tol := decision.tol), numbers
        self.failed, self.form = decision.candidate, decision.candidate.form
        f, self.unit = self.failed.f, self.failed.unit
        self.band = tol * self.unit
        blurred = decision.kkt and decision.kkt.verdict == "inconclusive"
        alpha = None if blurred and f.w is not None else self.failed.alpha
        w = self.failed.scores.w if alpha is None and f.w is None else f.w
        expansion = f.coef if alpha is None and w is None else None
        self.stated = Variant(self.form.problem, alpha, w, expansion, f.b if b_given else None)
        self._best_miss, self._budget = math.inf, self._whole_budget()
        # Only the last problem's space is kept: a rescaled copy of the data may be large.
        self._space: Space = self.failed.space
        self._optimum: Candidate | None = None

    @cached_property
    def reference(self) -> Candidate | None:
        """The optimum of the stated problem, if the verdict found it."""
        best = self.decision.certificate
        if best is None or best.candidate.alpha is None:
            return None
        return best.candidate if best.relative_gap <= self.tol else None

    @cached_property
    def miss(self) -> float:
        """How far the model is from solving the stated problem."""
        if self.stated.alpha is not None:
            assert self.decision.kkt is not None
            return max(kkt_miss(self.decision.kkt), self.tol)
        if self.reference is None or self.all_on_boundary:
            return 1.0
        size = self._least_size(self.reference)
        too_large = max(self.failed.spread / max(self.reference.spread, size), 1.0)
        return score_miss(self.failed, self.reference, size) * too_large

    @cached_property
    def rows(self) -> Rows:
        return telling_rows(self.failed, self.tol)

    @property
    def exact_fit(self) -> float:
        return tolerances.EXACT_FIT * self.tol

    @property
    def close_fit(self) -> float:
        return tolerances.CLOSE_FIT * self.tol

    @property
    def rival_miss(self) -> float:
        return tolerances.RIVAL_MISS * max(self._best_miss, self.close_fit)

    @cached_property
    def freedom(self) -> int:
        """How many numbers of the model a hypothesis has to account for.

        A b that is 0, or right already, is not one of them.
        """
        b, best = self.stated.b or 0.0, self.reference
        intercept = abs(b) > self.band and (best is None or abs(b - best.f.b) > self.band)
        if (alpha := self.stated.alpha) is not None:
            count = int(np.count_nonzero(np.abs(alpha) > self.tol * np.abs(alpha).max()))
            return count - self.form.free + intercept
        count = int(self.form.active.sum()) - self.form.free
        return (min(count, self.form.X.shape[1]) if self.form.linear else count) + intercept

    @cached_property
    def all_on_boundary(self) -> bool:
        """Whether a one-class f* is 0 on every row. So is any multiple of it: only w can tell."""
        if not self.form.total or (best := self.reference) is None:
            return False
        return best.spread < tolerances.BEYOND_ROUNDING * abs(best.f.b)

    def limit(self, fitted: int) -> float:
        """The largest miss at which a hypothesis with so many fitted numbers is worth naming."""
        spare = self.freedom - fitted
        if fitted and spare < 1:
            return -math.inf
        gain = tolerances.GAIN ** (1 + fitted) if spare > 1 or not fitted else tolerances.LONE_GAIN
        most = self.tol if self.stated.alpha is not None else math.sqrt(self.tol)
        return min(self.miss / gain, most, self.rival_miss)

    def confirm(self, hypothesis: Hypothesis) -> float | None:
        """The miss that is left, if the variant passes and that explains the failure."""
        variant, limit = hypothesis.variant, self.limit(hypothesis.fitted)
        if not (variant.valid and limit > 0):
            return None
        attempt = self._by_scores if variant.alpha is None else self._by_multipliers
        miss = attempt(variant, limit) if hypothesis.measured is None else hypothesis.measured
        if miss is None or not miss <= limit:
            return None
        self._best_miss = min(self._best_miss, miss)
        return miss

    def distance_to(self, variant: Variant) -> float:
        """How far the model's scores are from those of another model of the stated problem."""
        ours, theirs = active_scores(self.failed), active_scores(self.candidate(variant))
        apart = ours - theirs - (self.stated.b is None) * (ours - theirs).mean()
        return math.sqrt(apart @ apart / len(apart) / max(ours.var(), theirs.var()))

    def candidate(self, variant: Variant) -> Candidate:
        space, coef = self._space_of(variant.problem), variant.coef
        imbalance = 0.0 if variant.alpha is None else space.form.imbalance(np.asarray(coef))
        found = Candidate(
            space, variant.alpha, Function(coef, variant.w, variant.b or 0.0), imbalance
        )
        if variant.b is not None:
            return found
        b = space.form.bias * imbalance
        if variant.alpha is None or space.form.free:
            b = sum(found.best_shifts) / 2
        return replace(found, f=replace(found.f, b=b))

    def optimum(self, problem: Problem) -> Candidate | None:
        """An uncertified optimum, unless the budget is spent or float64 does not find one."""
        if problem is self.form.problem:
            return self.reference
        space = self._space_of(problem)
        if self._optimum is None and space.form.spectrum.psd and self.spend():
            from svmcheck.solvers.router import float_optimum

            self._optimum = float_optimum(space)
        return self._optimum

    def remember(self, optimum: Candidate) -> None:
        """Return to a problem that was solved earlier, so that it is not solved again."""
        self._space, self._optimum = optimum.space, optimum

    def cost_screen(self, variant: Variant, fitted: int) -> CostScreen:
        miss = tolerances.SCREEN_SLACK * self.limit(fitted)
        return CostScreen(self.candidate(variant), miss, self.tol)

    def _by_multipliers(self, variant: Variant, limit: float) -> float | None:
        tube = self.form.mirrored and variant.problem.nu is not None
        cheap = len(self.numbers) <= 2 * tolerances.SCREEN_ROWS
        if tube and cheap and not self._same_features(variant.problem):
            variant = variant.implied(self.tol)  # under another kernel α shows another ε
        form = Form(variant.problem)
        if not constraints_plausible(form, variant, tolerances.SCREEN_SLACK * self.tol, self.unit):
            return None
        if self._has_no_unit and variant.problem is self.form.problem:
            return self._by_whole_rule(variant)
        scores = sampled_scores(form, np.asarray(variant.coef), self.rows)
        violation = RowScreen(form, variant, self.rows, self.tol).violation(scores) / self.unit
        if not (violation <= tolerances.SCREEN_SLACK * limit and self.spend()):
            return None
        rule = KKT(self.candidate(variant), self.tol)
        if rule.verdict != "pass" or not (miss := kkt_miss(rule)) <= limit:
            return None
        if tube and conjunction([rule.nu]) == "fail":
            return None
        if not self._same_features(variant.problem) and not rule.candidate.spread > self.band:
            return None  # with nearly constant scores, too many α are optimal
        if self.form.spectrum.psd and not rule.candidate.form.spectrum.psd:
            return None
        if miss <= math.sqrt(self.tol) * rule.candidate.spread / rule.unit:
            return miss
        return miss if self._passes(rule.candidate, self._cheap_optimum(variant)) else None

    @cached_property
    def _has_no_unit(self) -> bool:
        """Whether most rows lie on a one-class boundary. The KKT conditions are then measured by
        the solver's own error, and only the whole rule can confirm a repair."""
        level = float(np.median(active_scores(self.failed))) - self.failed.f.b
        return bool(self.form.total) and self.unit <= self.tol * abs(level)

    def _by_whole_rule(self, variant: Variant) -> float | None:
        passes = self.spend() and self._passes(self.candidate(variant), self.reference)
        return self.exact_fit if passes else None

    def _passes(self, candidate: Candidate, optimum: Candidate | None) -> bool:
        def propose(
            space: Space, start: Candidate | None, *, needed: bool
        ) -> Iterator[Proposal | Overlap]:
            if optimum is None:
                return
            yield Proposal(np.asarray(optimum.alpha), optimum.f.w, optimum.f.witness)
            if optimum is self.reference or self._least_size(optimum):  # floats may not show w = 0
                yield from proposals(space, start, needed=needed)

        found, forward = decide(candidate, Terms(self.tol, propose)), self.decision.forward
        reconstructed = forward is not None and forward.samples is not None
        if not reconstructed or found.forward is None or self.all_on_boundary:
            return found.verdict == "pass"
        # A reconstruction has the scores only nearly, and takes from w* what they do not show.
        on_rows = found.forward.clauses[0]
        return on_rows.status == "pass" or on_rows.most < on_rows.limit.low

    def _cheap_optimum(self, variant: Variant) -> Candidate | None:
        """Solve the variant only if the verdict could afford to solve the stated problem."""
        return None if self.reference is None else self.optimum(variant.problem)

    def _by_scores(self, variant: Variant, limit: float) -> float | None:
        if variant.problem.intercept == "none" and abs(variant.b or 0.0) > self.band:
            return None
        if self.all_on_boundary and variant.problem is self.form.problem:
            return self._by_whole_rule(variant)
        candidate = self.candidate(variant)
        if not CostScreen(candidate, tolerances.SCREEN_SLACK * limit, self.tol).plausible:
            return None
        optimum = self.optimum(variant.problem)
        if optimum is None:
            return None
        if not (miss := score_miss(candidate, optimum, self._least_size(optimum))) <= limit:
            return None
        return miss if self._passes(candidate, optimum) else None

    def _least_size(self, optimum: Candidate) -> float:
        """The floor on the scale of `score_miss`: the margin, if the stated optimum is constant.

        Other problems get no floor, because w = 0 solves any problem whose C is small enough. But
        another ε only moves a constant that is optimal already.
        """
        best = self.reference
        moved = best is not None and optimum.form.problem.epsilon != self.form.problem.epsilon
        if best is None or not (optimum is best or moved):
            return 0.0
        flat = max(optimum.spread, best.spread) <= tolerances.BEYOND_ROUNDING * self.unit
        return self.unit * flat

    def _space_of(self, problem: Problem) -> Space:
        if problem is self.form.problem:
            return self.failed.space
        if problem is not self._space.form.problem:
            self._space, self._optimum = self._new_space(Form(problem)), None
        return self._space

    def _new_space(self, form: Form) -> Space:
        """What depends only on the kernel and the rows is shared with the stated problem."""
        if isinstance(form.kernel, DerivedKernel):
            vars(form).update(spectrum=Spectrum(), stored_gram=None)
        same = self._same_features(form.problem) and np.array_equal(form.active, self.form.active)
        if not (same and type(self.failed.space) is KernelSpace):
            return float_space(form)
        vars(form).update(spectrum=self.form.spectrum, stored_gram=self.form.stored_gram)
        space = copy.copy(self.failed.space)
        space.form = form
        return space

    def _same_features(self, problem: Problem) -> bool:
        return problem.X is self.form.problem.X and problem.kernel is self.form.kernel

    def _whole_budget(self) -> int:
        n, d = self.form.X.shape
        if self.stated.alpha is None:
            work = n * rank_bound(self.form) ** 2
        else:
            work = n * d * (1 if self.form.linear else np.count_nonzero(self.stated.alpha))
        return tolerances.SMALL_BUDGET if work <= tolerances.SMALL_WORK else tolerances.LARGE_BUDGET

    def spend(self) -> bool:
        """Whether the budget allows one more solve, or one more judgement on all rows."""
        self._budget -= 1
        return self._budget >= 0
