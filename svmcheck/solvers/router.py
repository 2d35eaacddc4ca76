"""Which algorithm takes which problem, and in what order.

Answers come lazily, each dearer and as a rule better than the last: a rough one that may settle a
pass, one in float64, and then one in rationals. They are numbers only, and no verdict is made here.

In float64, the first of these that suits the problem's shape (a regression's rows count twice):

    linear, with a soft margin, and dear to factor    `coordinates`, then one below if that is slow
    up to SMALL_ROWS, or a hard margin                `active_set`, from zero
    linear with few columns, or up to COMPILED_ROWS   `newton` and `interior`, then `active_set`
    up to GRAM_ROWS                                   `smo` and `conjugate`, then `active_set`
    any other                                         `decomposition`

A hard margin starts from zero only with few columns or up to COMPILED_ROWS.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import is_rational
from svmcheck.arithmetic.space import Space
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.proposal import Overlap, Proposal, certificate_of
from svmcheck.model.arrays import Vector
from svmcheck.model.solution import Solution
from svmcheck.solvers.coordinates import MOST_WORK, Descent, sweeping_budget
from svmcheck.solvers.decomposition import decomposed
from svmcheck.solvers.exact import LongHessian, budget_from, can_refine, exactly, refined
from svmcheck.solvers.floats import float_hessian, proposal_of, solve_in_floats
from svmcheck.solvers.separability import conflicting_rows, overlap_after, overlap_in_a_sample
from svmcheck.solvers.sizes import is_quick, rank_bound
from svmcheck.solvers.witnesses import needed_gap, suits_a_rough_witness, witnesses
from svmcheck.tolerances import CERTIFIED_GAP, COORDINATE_GAP, SMO_VIOLATION, SWEEP_GAP


class Answer(NamedTuple):
    method: str
    found: Proposal | Overlap


def proposals(
    space: Space, start: Candidate | None, *, needed: bool
) -> Iterator[Proposal | Overlap]:
    """Ever better answers for the judge. Unless its verdict needs them, only the cheap ones."""
    form, start = space.form, _usable(start)
    if not (needed or is_quick(form)):
        return
    pause = 0.0
    if start is not None and suits_a_rough_witness(start):
        if form.squared:
            yield from witnesses(start)
        else:  # w does not show the multipliers on the margin, which are most of the work
            pause = needed_gap(start)
    if _is_vast(form):
        start, pause = (yield from _by_sweeps_alone(space, start)), 0.0
        if start is None:
            return  # a decomposition would be as slow
    if rank_bound(form) <= limits.REFERENCE_ROWS:
        for answer in answers(space, start, patient=needed, pause=pause):
            yield answer.found


def _is_vast(form: Form) -> bool:
    """Whether sweeps can solve it, and no matrix of it can be stored."""
    return rank_bound(form) > limits.GRAM_ROWS and sweeping_budget(form) > 0


def _by_sweeps_alone(
    space: Space, start: Candidate | None
) -> Generator[Proposal, None, Candidate | None]:
    """Returns where they stand, if they came near. Each gap proves a tenth of the last radius."""
    descent = Descent(space.form, start)
    if start is not None and start.alpha is not None and not descent.is_promising:
        descent = Descent(space.form)
    for gap in (COORDINATE_GAP, COORDINATE_GAP / 10**2, COORDINATE_GAP / 10**4):
        descent.run(gap)
        yield descent.proposal
        if not descent.gap <= gap:
            break
    return _candidate(space, descent.proposal) if descent.gap <= COORDINATE_GAP else None


def float_optimum(space: Space, model: Candidate | None = None) -> Candidate | None:
    """The first answer, uncertified, for a problem that needs no decomposition.

    With a model to start from, it may be only as near as a pass of that model needs.
    """
    form = space.form
    if rank_bound(form) > limits.GRAM_ROWS and not _is_vast(form):
        return None
    found = next(proposals(space, model, needed=True), None)
    return _candidate(space, found) if isinstance(found, Proposal) else None


def answers(
    space: Space, start: Candidate | None, *, patient: bool = True, pause: float = 0.0
) -> Iterator[Answer]:
    """Those of float64 and beyond, at any size. Only the patient wait seconds for rationals.

    Sweeps also give a rough one on their way, at the gap `pause`.
    """
    form, start = space.form, _usable(start)
    if form.hard and not form.linear and (overlap := conflicting_rows(form)):
        yield Answer("exact", overlap)
        return
    last, converged = yield from _in_floats(space, start, pause)
    if start is not None and not (isinstance(last, Overlap) or _within(space, last)):
        last, converged = yield from _in_floats(space, None)  # a wild start is worse than none
    small = len(form.y) <= limits.SMALL_ROWS
    if isinstance(last, Overlap) or not (patient or (small and form.linear)):
        return
    # A run that went astray is no place to start from either: its α is huge, and inside the box.
    cold = small and not converged
    yield from _in_rationals(form, np.zeros(len(form.y)) if cold or last is None else last.alpha)


def _in_floats(
    space: Space, start: Candidate | None, pause: float = 0.0
) -> Generator[Answer, None, tuple[Proposal | Overlap | None, bool]]:
    """Returns its last answer, and whether the method that found it came to its end."""
    form = space.form
    found: Proposal | Overlap | None
    if work := sweeping_budget(form):
        found, start = yield from _by_sweeps(space, start, work, pause)
        if found is not None and (work == MOST_WORK or rank_bound(form) > limits.GRAM_ROWS):
            return found, True  # no matrix would do better
    if (H := float_hessian(form)) is not None:
        run = solve_in_floats(H, start)
        overlap = overlap_after(run) if form.hard and not run.optimal else None
        if (found := overlap or proposal_of(H, run)) is not None:
            yield Answer("float64", found)
        return found, run.optimal
    if (found := decomposed(space, start)) is not None:
        yield Answer("float64", found)
    if form.hard and (overlap := overlap_in_a_sample(form)):
        yield Answer("exact", found := overlap)
    return found, found is not None


def _by_sweeps(
    space: Space, start: Candidate | None, work: float, pause: float
) -> Generator[Answer, None, tuple[Proposal | None, Candidate | None]]:
    """Returns its last answer, and the better start for a method that factors."""
    descent = Descent(space.form, start)
    if (paying := descent.run_while_it_pays(max(pause, SWEEP_GAP), work)) and pause > SWEEP_GAP:
        yield Answer("float64", descent.proposal._replace(rough=True))
        paying = descent.run_while_it_pays(SWEEP_GAP, work)
    if paying:
        if not space.form.squared:  # whose gap is only quadratic in the misses of the margins
            yield Answer("float64", descent.proposal)
        descent.run(SMO_VIOLATION, 2 * descent.work)
        yield Answer("float64", found := descent.proposal)
        return found, _candidate(space, found)
    return None, _candidate(space, descent.proposal) if descent.is_promising else start


def _in_rationals(form: Form, alpha: Vector) -> Iterator[Answer]:
    """Exact numbers grow with the face, so only a small problem goes to them first."""
    small, rational = len(form.y) <= limits.SMALL_ROWS, is_rational(form.kernel)
    if not (small and rational) and can_refine(form, alpha) and (floats := float_hessian(form)):
        H = LongHessian(floats)  # while it lives, a certificate shares its kernel values
        sharper, optimal = refined(H, alpha)
        if sharper is not None:
            yield Answer("refined", sharper)
            alpha = sharper.alpha
        may_overlap = form.hard and rational and not optimal  # which takes exact numbers to prove
        if not (small or may_overlap):
            return
    if (budget := budget_from(form, alpha)) != 0 and (found := exactly(form, alpha, budget)):
        yield Answer("exact", found)


def _within(space: Space, proposal: Proposal | None, gap: float = CERTIFIED_GAP) -> bool:
    certificate = None if proposal is None else certificate_of(space, proposal)
    return certificate is not None and certificate.relative_gap <= gap


def _candidate(space: Space, proposal: Proposal) -> Candidate | None:
    return _usable(candidate_of(space, Solution(proposal.alpha, proposal.w)))


def _usable(start: Candidate | None) -> Candidate | None:
    if start is None or not np.isfinite(start.scores.values).all():
        return None
    return start if start.alpha is None or np.isfinite(start.alpha).all() else None
