"""Solvers, which only propose. `solve` accepts an answer by the bounds that it proves."""

from collections.abc import Iterator

from svmcheck.arithmetic.space import Space
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.proposal import Overlap, Proposal


def proposals(
    space: Space, start: Candidate | None, *, needed: bool
) -> Iterator[Proposal | Overlap]:
    """The judge's `Proposer`. Most audits solve nothing, and so load neither FLINT nor LAPACK."""
    from svmcheck.solvers import router

    return router.proposals(space, start, needed=needed)
