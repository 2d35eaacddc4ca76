"""What a solver hands to the judge: numbers, of which nothing is believed.

A proposal names no problem. It is evaluated on the judge's own, so a solver that is wrong in any
way can leave the bounds wide, but cannot make them false.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from svmcheck.arithmetic.space import Rationals, Space, Witness
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.certificate import Certificate, certify
from svmcheck.bounds.objective import side_levels
from svmcheck.model.arrays import Rows, Vector
from svmcheck.model.solution import Solution


class Proposal(NamedTuple):
    """A solver's claim to have found the optimum. α has an entry for each row of the form."""

    alpha: Vector
    w: Vector | None = None
    witness: Witness | None = None
    """α and b in rationals. The floats have to be the nearest to its α and its w."""
    b: float | None = None
    """The intercept that suits w, if the solver has it already."""
    rough: bool = False
    """Whether it is only as near as a pass needs, so that nothing else should be read off it."""


class Overlap(NamedTuple):
    """A solver's claim that these weights on these rows prove the classes inseparable."""

    rows: Rows
    weights: Rationals


class Proposer(Protocol):
    def __call__(
        self, space: Space, start: Candidate | None, *, needed: bool
    ) -> Iterator[Proposal | Overlap]:
        """Ever better answers, for as long as they are asked for. Unless a verdict needs them,
        only those that are cheap."""


def certificate_of(space: Space, proposal: Proposal) -> Certificate | None:
    """What a proposal proves, in the precision of this space. None if it is no solution at all."""
    form, (alpha, w, witness, b, rough) = space.form, proposal
    w = w if form.linear else None
    for part, size in ((alpha, len(form.y)), (w, form.X.shape[1])):
        if part is not None and not (np.shape(part) == (size,) and np.isfinite(part).all()):
            return None
    if witness is not None and (exact_b := _intercept_of(witness)) is not None:
        return certify(candidate_of(space, Solution(alpha, w, exact_b), witness))
    usable = b is not None and np.isfinite(b) and form.problem.intercept != "none"
    solution = Solution(np.clip(alpha, 0, form.upper), w, b if usable else None)
    if form.mass:  # the bounds do not depend on b, but a level f keeps more digits
        unshifted = candidate_of(space, Solution(solution.alpha, w, 0.0))
        above, below = side_levels(form, form.fixed_target - unshifted.margins, 0.0)
        solution = Solution(solution.alpha, w, np.nan_to_num(above.high / 2 - below.high / 2))
    return certify(candidate_of(space, solution), rough=rough)


def _intercept_of(witness: Witness) -> float | None:
    """b as a float, if the witness is made of rationals."""
    from svmcheck.arithmetic.rational import are_rational, nearest

    exact = are_rational([*witness.alpha, witness.b])
    return b if exact and np.isfinite(b := nearest(witness.b)) else None
