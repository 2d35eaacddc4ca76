"""Run one of the methods of `solve`, and turn what was certified into its result or its error."""

import math

import numpy as np

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import RationalForm, affordable, is_rational, nearest
from svmcheck.arithmetic.rounding import Interval, roundoff
from svmcheck.arithmetic.space import Space
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.proposal import Overlap
from svmcheck.judge.classifier import Classifier
from svmcheck.model.arrays import Vector
from svmcheck.model.errors import InputError
from svmcheck.model.problem import changed
from svmcheck.model.solution import Solution
from svmcheck.solvers.auto import exactly, search
from svmcheck.solvers.certified import Attempt, attempt
from svmcheck.solvers.errors import SolverError
from svmcheck.solvers.exact import exact_intercepts
from svmcheck.solvers.floats import solve_in_floats
from svmcheck.solvers.hessians import float_hessian
from svmcheck.solvers.optimum import Optimum
from svmcheck.solvers.separability import not_separable
from svmcheck.tolerances import CERTIFIED_GAP, CONIC_GAP, DEFAULT_TOL, POINT_INTERVAL


def require_size(form: Form, method: str) -> None:
    n, d = form.problem.X.shape
    if method == "exact" and not is_rational(form.kernel):
        raise InputError(
            f"method='exact' needs rational kernel values, which {form.kernel!r} does not have. "
            "Use method='auto'."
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


def run(space: Space, method: str, model: Candidate | None) -> tuple[Optimum, Vector]:
    """The optimum, and its scores on the rows of the form."""
    if method == "auto":
        found = search(space, model)
    elif method == "exact":
        found = exactly(space, _float_guess(space.form))
    else:
        found = _with_cvxpy(space, method)
    if isinstance(found, Overlap):
        raise not_separable(space.form, found)
    if found is None or not _acceptable(found):
        raise _shortfall(found, method)
    return _optimum(found), found.certificate.candidate.scores.values


def _float_guess(form: Form) -> np.ndarray | None:
    try:
        H = float_hessian(form)
    except InputError:  # the kernel overflows float64, which rationals do not mind
        return None
    guess = None if H is None else solve_in_floats(H)
    return guess.alpha if guess is not None and guess.optimal else None


def _with_cvxpy(space: Space, method: str) -> Attempt | Overlap | None:
    from svmcheck.solvers.dual import solve_dual
    from svmcheck.solvers.primal import solve_primal

    program = solve_primal if method == "primal" else solve_dual
    attempts: list[Attempt] = []
    form, unit = space.form, 1.0
    # Clarabel suits values near 1. A second try rescales by the first's objective, and a third
    # lowers caps that no multiplier can reach.
    for lower_caps in (False, False, True):
        if lower_caps:
            form = _capped(form, min(found.certificate.high for found in attempts))
        solution = program(form, unit)
        if solution is None or not np.isfinite(np.asarray(solution.alpha)).all():
            break
        attempts.append(attempt(space, solution, method, CONIC_GAP))
        if _acceptable(attempts[-1]):
            return attempts[-1]
        unit = attempts[-1].certificate.size.low or attempts[-1].certificate.size.high
        if not 0 < unit < math.inf:
            break
    # "Infeasible" is a status like any other: it takes a proof.
    if space.form.hard and isinstance(overlap := search(space), Overlap):
        return overlap
    return min(attempts, key=lambda item: item.certificate.relative_gap, default=None)


def _capped(form: Form, high: float) -> Form:
    """The same optimum with smaller Cᵢ. Since Σα ≤ 2P* ≤ 2·high, a cap of twice that is idle."""
    if not (form.classifies and form.boxed and 0 < high < math.inf):
        return form
    problem = form.problem
    weights = np.minimum(problem.sample_weight, 4 * high / problem.C)
    return Form(changed(problem, sample_weight=weights))


def _acceptable(found: Attempt) -> bool:
    if found.method not in ("primal", "dual"):
        return found.meets(CERTIFIED_GAP)
    # A right objective does not mean a right w, unless w = 0 is as good as any.
    classifier = Classifier(found.certificate.candidate, found.certificate, DEFAULT_TOL)
    pinned = found.w_error <= DEFAULT_TOL or classifier.constant == "pass"
    return found.meets(CONIC_GAP) and pinned


def _shortfall(found: Attempt | None, method: str) -> SolverError:
    by_cvxpy = method in ("primal", "dual")
    remedy = "Use method='auto'." if by_cvxpy else "Standardise the features, or lower C."
    if found is not None and found.certificate.candidate.form.mirrored and not by_cvxpy:
        remedy = "Standardise the features and the targets, or lower C."
    if found is None:
        cause = "Clarabel gave up" if by_cvxpy else "float64 cannot hold or find the optimum"
        return SolverError(f"method={method!r} found no answer: {cause}. {remedy}")
    certificate, candidate = found.certificate, found.certificate.candidate
    gap = CONIC_GAP if by_cvxpy else CERTIFIED_GAP
    if certificate.relative_gap > gap:
        flaw = f"a relative gap of {certificate.relative_gap:.2g} where {gap:g} is required"
    elif found.passes:
        flaw = f"but w is certain only to {found.w_error:.2g} of its length"
    else:
        flaw = "but the answer could not be confirmed as optimal in float64"
    return SolverError(
        f"method={method!r} certified only that the optimum lies in [{certificate.low:.12g}, "
        f"{certificate.high:.12g}], {flaw}. {remedy}",
        Interval(certificate.low, certificate.high),
        Solution(candidate.form.folded(np.asarray(candidate.alpha)), candidate.f.w, candidate.f.b),
    )


def _optimum(found: Attempt) -> Optimum:
    certificate, candidate = found.certificate, found.certificate.candidate
    return Optimum(
        alpha=candidate.form.folded(np.asarray(candidate.alpha)),
        w=candidate.f.w,
        b=candidate.f.b,
        b_interval=_intercepts(found),
        objective=certificate.low / 2 + certificate.high / 2,
        objective_bounds=Interval(certificate.low, certificate.high),
        w_error_bound=certificate.radius + candidate.witness_rounding,
        method=found.method,
        _problem=candidate.form.problem,
        _witness=candidate.f.witness,
    )


def _intercepts(found: Attempt) -> Interval:
    candidate = found.certificate.candidate
    form, b, witness = candidate.form, candidate.f.b, candidate.f.witness
    if witness is not None:
        return Interval(
            *map(nearest, exact_intercepts(RationalForm(form), witness.alpha, form.active))
        )
    low, high = candidate.objective.best_shifts(tie=roundoff(len(form.y)))
    if not form.free or high - low <= POINT_INTERVAL * candidate.unit:
        return Interval(b, b)
    return Interval(b + low, b + high)
