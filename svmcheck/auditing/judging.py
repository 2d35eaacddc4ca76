"""Judge a candidate, with the project's solvers on call."""

from svmcheck.arithmetic.space import Space
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import certify
from svmcheck.bounds.proposal import Overlap
from svmcheck.judge.verdict import Judgement, judge
from svmcheck.limits import EXPLAIN_WORK, GRAM_ROWS, REFERENCE_ROWS
from svmcheck.tolerances import COORDINATE_GAP

_INTERIOR_POINT_STEPS = 30  # what EXPLAIN_WORK allows for


def judgement_of(candidate: Candidate, tol: float) -> Judgement:
    return judge(candidate, tol, propose=lambda needed: propose(candidate.space, needed))


def propose(space: Space, needed: bool) -> Candidate | Overlap | None:
    """A solver's best answer. Unless the verdict needs one, only where that is cheap."""
    from svmcheck.solvers.auto import search
    from svmcheck.solvers.coordinates import is_wide
    from svmcheck.solvers.floats import float_optimum
    from svmcheck.solvers.hessians import rank_bound

    form, rank = space.form, rank_bound(space.form)
    # A hard margin starts cold, and factors its face again for every support vector.
    factorings = max(rank / _INTERIOR_POINT_STEPS, 1) if form.hard else 1
    if not needed and len(form.y) * rank**2 * factorings > EXPLAIN_WORK:
        return None
    if rank > REFERENCE_ROWS and not is_wide(form):
        return None
    if is_wide(form) and (rough := float_optimum(space)) is not None:
        close = certify(rough).relative_gap <= 2 * COORDINATE_GAP
        if close or rank > GRAM_ROWS:
            return rough
    found = search(space, persistent=needed)
    return found if found is None or isinstance(found, Overlap) else found.certificate.candidate
