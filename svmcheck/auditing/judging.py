"""Judge a candidate, with the project's solvers on call."""

from svmcheck.arithmetic.space import Space
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.proposal import Overlap
from svmcheck.judge.verdict import Judgement, judge
from svmcheck.tolerances import COORDINATE_GAP


def judgement_of(candidate: Candidate, tol: float) -> Judgement:
    return judge(candidate, tol, propose=lambda needed: propose(candidate.space, needed))


def propose(space: Space, needed: bool) -> Candidate | Overlap | None:
    """A solver's best answer. Unless the verdict needs one, only where that is cheap."""
    from svmcheck.solvers.certified import attempt
    from svmcheck.solvers.coordinates import is_wide
    from svmcheck.solvers.router import proposals

    best = None
    for proposal in proposals(space, None, needed=needed):
        if isinstance(proposal, Overlap):
            return proposal
        if found := attempt(space, "float64", proposal):
            best = found.certificate.candidate
            close = found.certificate.relative_gap <= 2 * COORDINATE_GAP
            if found.final or (is_wide(space.form) and close):
                break
    return best
