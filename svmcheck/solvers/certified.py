"""Run a method of `solve` until an answer's certificate is good enough, or say what fell short."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import (
    ZERO,
    affordable,
    is_rational,
    nearest,
    nearest_floats,
    rational,
    rational_form,
)
from svmcheck.arithmetic.rounding import Interval, largest, roundoff
from svmcheck.arithmetic.space import Space, Witness
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import Certificate, certify, constant_bound
from svmcheck.bounds.proposal import Overlap, Proposal, certificate_of
from svmcheck.model.arrays import Vector, dense
from svmcheck.model.errors import InputError
from svmcheck.model.problem import changed
from svmcheck.model.solution import Solution
from svmcheck.solvers.equalities import nu_intercepts
from svmcheck.solvers.errors import SolverError
from svmcheck.solvers.exact import exact_intercepts, exactly
from svmcheck.solvers.floats import float_hessian, shortfall_at, solve_in_floats
from svmcheck.solvers.optimum import Optimum, witness_of
from svmcheck.solvers.router import Answer, answers
from svmcheck.solvers.separability import not_separable
from svmcheck.tolerances import (
    CERTIFIED_GAP,
    CERTIFIED_W,
    CONIC_GAP,
    DEFAULT_TOL,
    POINT_INTERVAL,
    STORAGE_ERROR,
    TINY_UNIT,
)

_BY_CVXPY = ("primal", "dual")


@dataclass(frozen=True, eq=False)
class Attempt:
    """An answer, with what it proves."""

    method: str
    certificate: Certificate

    @property
    def required_gap(self) -> float:
        return CONIC_GAP if self.method in _BY_CVXPY else CERTIFIED_GAP

    @property
    def acceptable(self) -> bool:
        """Whether `solve` may return it."""
        certificate = self.certificate
        if self.has_one_point:
            return True
        if not certificate.relative_gap <= self.required_gap:
            return False
        if certificate.is_zero or certificate.candidate.f.witness is not None:
            return True
        pinned = self.method not in _BY_CVXPY or self.w_error <= DEFAULT_TOL or self._is_constant
        return pinned and self.kkt_miss <= DEFAULT_TOL * self.unit

    @property
    def final(self) -> bool:
        """Whether a dearer answer is not worth having. A small gap can hide a wrong w where f is
        flat or the loss swamps ½‖w‖², and multipliers that are too large for float64."""
        candidate = self.certificate.candidate
        if not self.acceptable or self.has_one_point or candidate.f.witness is not None:
            return self.acceptable
        small, space = len(candidate.form.y) <= limits.SMALL_ROWS, candidate.space
        if self.certificate.is_zero:
            return self.certificate.vanishes or not (small or candidate.form.homogeneous)
        blur = STORAGE_ERROR * space.reach(np.asarray(candidate.alpha)) * space.radius
        pinned = self.w_error <= (CERTIFIED_W if small else DEFAULT_TOL)
        return pinned and self.kkt_miss + blur <= DEFAULT_TOL * self.unit

    @cached_property
    def has_one_point(self) -> bool:
        """Whether it is a ν-SVC whose rows are all one point. Then every feasible α has w = 0, and
        is optimal, but there are no terms beside which a bound on w could be small."""
        space, form = self.certificate.candidate.space, self.certificate.candidate.form
        if not (form.mass and form.classifies and form.linear and space.radius < TINY_UNIT):
            return False
        return not np.ptp(dense(form.X[form.active]), axis=0).any()

    @property
    def w_error(self) -> float:
        """A bound on ‖w − w*‖/‖w‖."""
        norm = self.certificate.candidate.scores.norm.low
        return self.certificate.radius / norm if norm > 0 else math.inf

    @cached_property
    def kkt_miss(self) -> float:
        """The largest slope of the dual along which a multiplier has room to move.

        An interior-point method leaves none on its bound, so there the gap has to speak alone.
        """
        if self.method in _BY_CVXPY:
            return 0.0
        candidate = self.certificate.candidate
        form, alpha = candidate.form, np.asarray(candidate.alpha)
        slope = shortfall_at(candidate) - form.ridge * alpha
        return largest(np.maximum(slope * (alpha < form.upper), -slope * (alpha > 0)))

    @cached_property
    def unit(self) -> float:
        """The scale of f: the margin, or else the size of the scores and the range of targets."""
        candidate = self.certificate.candidate
        form, rows = candidate.form, candidate.form.taking_part
        if form.classifies and not form.mass:
            return 1.0
        sizes = np.abs(candidate.scores.values[rows] - candidate.f.b)
        return max(largest(sizes), float(np.ptp((form.y * form.fixed_target)[rows])))

    @property
    def _is_constant(self) -> bool:
        """Whether w* may be 0, a constant is as good as any function, and f is level."""
        certificate, candidate = self.certificate, self.certificate.candidate
        if self.w_error < 1:
            return False
        gain = constant_bound(candidate.form) - certificate.low
        spread = np.ptp(candidate.scores.values[candidate.form.taking_part])
        return bool(
            gain <= CERTIFIED_GAP * certificate.size.low and spread <= DEFAULT_TOL * self.unit
        )

    def is_blurred(self, tol: float) -> bool:
        """Whether the gap is too wide though the KKT conditions hold to `tol`, which rounding can
        explain."""
        if not self.certificate.relative_gap > self.required_gap:
            return False
        return self.kkt_miss <= tol * self.unit + largest(self.certificate.candidate.error)


def attempt(
    space: Space, method: str, proposal: Proposal, tol: float = DEFAULT_TOL
) -> Attempt | None:
    """Certify in float64, and again in higher precision if its rounding may be in the way."""
    if (certificate := certificate_of(space, proposal)) is None:
        return None
    found = Attempt(method, certificate)
    while found.is_blurred(tol) and (precise := found.certificate.candidate.precisely()):
        found = Attempt(method, certify(precise))
    return found


def run(
    space: Space, method: str, start: Candidate | None, centre: float
) -> tuple[Optimum, Vector]:
    """The optimum, and its scores on the rows of the form. `centre` is added to its f."""
    tried: list[Attempt] = []
    for found in _by_cvxpy(space, method) if method in _BY_CVXPY else _own(space, method, start):
        tried.append(found)
        if found.final or (method in _BY_CVXPY and found.acceptable):
            break
    best = min(tried, key=_shortcoming, default=None)
    if best is None or not best.acceptable:
        raise _failure(space.form, best, method, centre)
    optimum, candidate = _optimum(best), best.certificate.candidate
    scores = candidate.scores.values + (optimum.b - candidate.f.b)
    if space.form.mass and space.form.classifies:
        return _normalised(best, optimum, scores)
    return _shifted(optimum, centre) if centre else optimum, scores + centre


def _shortcoming(found: Attempt) -> tuple[bool, bool, float]:
    return not found.acceptable, not found.final, found.certificate.relative_gap


def require_size(form: Form, method: str) -> None:
    n, d = form.problem.X.shape
    if method == "exact" and not is_rational(form.kernel):
        raise InputError(
            f"method='exact' works in fractions, and the values of {form.kernel!r} are not "
            "rational. Use method='auto'."
        )
    if method == "exact" and not (n <= limits.EXACT_ROWS and affordable(form, len(form.y))):
        raise InputError(
            f"This {n:,}×{d:,} problem is too large for method='exact', which takes up to "
            f"{limits.EXACT_ROWS} rows and {limits.RATIONAL_ENTRIES:,} entries, and fewer at a "
            "high degree. Use method='auto'."
        )
    if method != "auto" and not form.linear and len(form.y) > limits.GRAM_ROWS:
        raise InputError(
            f"This {n:,}×{d:,} problem is too large for method={method!r}, which takes up to "
            f"{limits.GRAM_ROWS:,} rows with a kernel, or half as many in regression. Use "
            "method='auto'."
        )


def _own(space: Space, method: str, start: Candidate | None) -> Iterator[Attempt]:
    if start is not None and start.alpha is not None and start.form.problem is space.form.problem:
        given = Proposal(start.alpha, start.f.w, start.f.witness)  # it may be the optimum already
        name = "float64" if given.witness is None else "refined"
        # More digits cannot close the gap of a model that has stopped early.
        tried = attempt(start.space, name, given, tol=CERTIFIED_GAP)
        if tried is not None and tried.final:
            yield tried
    for name, found in answers(space, start) if method == "auto" else _exact(space.form):
        if isinstance(found, Overlap):
            raise not_separable(space.form, found)
        if tried := attempt(space, name, found):
            yield tried


def _exact(form: Form) -> Iterator[Answer]:
    try:
        H = float_hessian(form)
    except InputError:  # the kernel overflows float64, which rationals do not mind
        H = None
    guess = None if H is None else solve_in_floats(H)
    if found := exactly(form, guess.alpha if guess is not None and guess.optimal else None):
        yield Answer("exact", found)


def _by_cvxpy(space: Space, method: str) -> Iterator[Attempt]:
    from svmcheck.solvers.conic import solve_dual, solve_primal

    program = solve_primal if method == "primal" else solve_dual
    form, unit, high = space.form, 1.0, math.inf
    # Clarabel suits values near 1. A second try rescales by the first's objective, and a third
    # lowers caps that no multiplier can reach.
    for lower_caps in (False, False, True):
        proposal = program(_capped(form, high) if lower_caps else form, unit)
        if proposal is None or (found := attempt(space, method, proposal)) is None:
            break
        yield found
        size, high = found.certificate.size, min(high, found.certificate.high)
        if not 0 < (unit := size.low or size.high) < math.inf:
            break
    # "Infeasible" is a status like any other: it takes a proof.
    for _, answer in answers(space, None) if form.hard else ():
        if isinstance(answer, Overlap):
            raise not_separable(form, answer)


def _capped(form: Form, high: float) -> Form:
    """The same optimum with smaller Cᵢ. Since Σα ≤ 2P* ≤ 2·high, a cap of twice that is idle."""
    if not (form.classifies and form.boxed and not form.mass and 0 < high < math.inf):
        return form
    problem = form.problem
    weights = np.minimum(problem.sample_weight, 4 * high / problem.C)
    return Form(changed(problem, sample_weight=weights))


def _remedy(form: Form) -> str:
    if form.mirrored:
        return "Standardise the features and the targets, or lower C."
    if form.problem.nu is not None:  # C does not change what such a problem predicts
        return "Standardise the features, or raise nu."
    return "Standardise the features, or lower C."


def _failure(form: Form, found: Attempt | None, method: str, centre: float = 0.0) -> SolverError:
    by_cvxpy = method in _BY_CVXPY
    remedy = "Use method='auto'." if by_cvxpy else _remedy(form)
    if found is None:
        cause = (
            "cvxpy's solver, Clarabel, gave up"
            if by_cvxpy
            else "the optimum is too large, too small or too ill-conditioned for float64"
        )
        return SolverError(f"method={method!r} found no answer: {cause}. {remedy}")
    certificate, candidate = found.certificate, found.certificate.candidate
    gap, (low, high) = found.required_gap, certificate.bounds
    if certificate.relative_gap == math.inf:
        flaw = "which is too wide a range"
    elif certificate.relative_gap > gap:
        flaw = f"a relative duality gap of {certificate.relative_gap:.2g} where {gap:g} is required"
    elif by_cvxpy:
        flaw = f"but its w may be off by {found.w_error:.2g} times its length"
    else:
        flaw = "but its multipliers, rounded to float64, are not optimal"
    return SolverError(
        f"method={method!r} could not reach its accuracy. It proved only that the optimal "
        f"objective lies in [{low:.12g}, {high:.12g}], {flaw}. {remedy}",
        certificate.bounds,
        Solution(
            candidate.form.folded(np.asarray(candidate.alpha)),
            candidate.f.w,
            candidate.f.b + centre,
        ),
    )


def _optimum(found: Attempt) -> Optimum:
    certificate, candidate = found.certificate, found.certificate.candidate
    low, high = certificate.bounds
    intercepts = _intercepts(found)
    recentred = candidate.form.mass and candidate.f.witness is None
    alpha, witness = np.asarray(candidate.alpha), candidate.f.witness
    if witness is not None and candidate.form.mirrored:
        # Where the tube has closed, a row's two multipliers may nearly cancel. Round what is left.
        net = np.subtract(*np.split(witness.alpha, 2))
        witness = Witness(np.maximum(np.concatenate([net, -net]), ZERO), witness.b)
        alpha = nearest_floats(witness.alpha)
    return Optimum(
        alpha=candidate.form.folded(alpha),
        w=candidate.f.w,
        b=intercepts.low / 2 + intercepts.high / 2 if recentred else candidate.f.b,
        b_interval=intercepts,
        objective=low / 2 + high / 2,
        objective_bounds=certificate.bounds,
        w_error_bound=certificate.radius + candidate.witness_rounding,
        method=found.method,
        _problem=candidate.form.problem,
        _witness=witness,
    )


def _intercepts(found: Attempt) -> Interval:
    candidate = found.certificate.candidate
    form, b, witness = candidate.form, candidate.f.b, candidate.f.witness
    if witness is not None and found.method == "exact":
        ends = exact_intercepts(rational_form(form), witness.alpha, form.active)
        return Interval(*map(nearest, ends))
    if form.mass:
        low, high, _ = _nu_shifts(candidate)
    else:
        low, high = candidate.objective.best_shifts(tie=roundoff(len(form.y)))
    if not form.free or high - low <= POINT_INTERVAL * found.unit:
        low = high = low / 2 + high / 2 if form.mass and witness is None else 0.0
    return Interval(b + low, b + high)


def _nu_shifts(candidate: Candidate) -> tuple[float, float, float]:
    """The least and the greatest optimal shift of f in a ν problem, and its margin."""
    form, rows = candidate.form, candidate.form.taking_part
    breakpoints = (form.y * form.fixed_target - candidate.scores.values)[rows]
    tie = roundoff(len(form.y))
    low, high, rho = nu_intercepts(
        form, breakpoints, form.y[rows] > 0, form.cost[rows], form.mass, tie
    )
    return float(low), float(high), float(rho)


def _shifted(best: Optimum, shift: float) -> Optimum:
    b, witness = best.b + shift, witness_of(best)
    if witness is not None:
        witness = Witness(witness.alpha, witness.b + rational(shift))
        b = nearest(witness.b)
    low, high = (end + shift for end in best.b_interval)
    return replace(best, b=b, b_interval=Interval(min(low, b), max(high, b)), _witness=witness)


def _normalised(found: Attempt, best: Optimum, scores: Vector) -> tuple[Optimum, Vector]:
    """ν-SVC at a margin of 1, as libraries store it. If w* = 0 there is no margin, and f = 0."""
    certificate, candidate = found.certificate, found.certificate.candidate
    norm, rho = candidate.scores.norm.high, _nu_shifts(candidate)[2]
    if certificate.is_zero or found.has_one_point:
        return replace(
            best,
            w=None if best.w is None else np.zeros(len(best.w)),
            b=0.0,
            b_interval=Interval(0.0, 0.0),
            objective=0.0,
            objective_bounds=Interval(best.objective_bounds.low, 0.0),
            w_error_bound=norm + best.w_error_bound,
            _witness=None,
        ), 0 * scores
    # The optimal margin is within `doubt` of ρ, since every optimal score is.
    doubt = best.w_error_bound * candidate.space.radius + largest(candidate.scores.error)
    error = (best.w_error_bound + doubt * norm / rho) / (rho - doubt) if rho > doubt else math.inf
    C = float(np.divide(1, rho))
    if not 0 < C * candidate.form.mass < math.inf:
        raise _failure(candidate.form, None, found.method)
    alpha, w, b, witness = C * best.alpha, best.w, C * best.b, candidate.f.witness
    w = None if w is None else C * w
    if witness is not None:  # it stays exactly feasible, for the problem with this C
        witness = Witness(witness.alpha * rational(C), witness.b * rational(C))
        alpha, b = nearest_floats(witness.alpha), nearest(witness.b)
        if w is not None:
            exact = rational_form(candidate.form)
            w = exact.float_weights(witness.alpha * exact.y)
    return replace(
        best,
        alpha=alpha,
        w=w,
        b=b,
        b_interval=Interval(min(C * best.b_interval.low, b), max(C * best.b_interval.high, b)),
        w_error_bound=(error + roundoff(2) * C * norm) * (1 + roundoff(8)),
        _witness=witness,
    ), C * scores
