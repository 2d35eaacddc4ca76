"""Put a solver's answer through the checks."""

import math
from dataclasses import dataclass

import numpy as np

from svmcheck.arithmetic.rational import RationalForm, nearest, nearest_floats
from svmcheck.arithmetic.space import Space, Witness
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.certificate import Certificate, certify
from svmcheck.judge.verdict import judge
from svmcheck.model.solution import Solution
from svmcheck.tolerances import DEFAULT_TOL


@dataclass(frozen=True, eq=False)
class Attempt:
    method: str
    certificate: Certificate
    passes: bool
    """Whether `check` accepts it with no solver's help."""

    def meets(self, gap: float) -> bool:
        return self.passes and self.certificate.relative_gap <= gap

    @property
    def w_error(self) -> float:
        """A bound on ‖w − w*‖/‖w‖."""
        norm = self.certificate.candidate.scores.norm.low
        return self.certificate.radius / norm if norm > 0 else math.inf


def attempt(
    space: Space, solution: Solution, method: str, gap: float, witness: Witness | None = None
) -> Attempt:
    """Certify in float64, and again in higher precision if our own rounding may be in the way."""
    candidate = candidate_of(space, solution, witness)
    judgement = judge(candidate, DEFAULT_TOL, propose=lambda _: None)
    certificate = judgement.own
    assert certificate is not None  # no solver is run on an indefinite kernel
    short = certificate.relative_gap > gap and judgement.verdict != "fail"
    while short and (precise := certificate.candidate.precisely()):
        certificate = certify(precise)
        short = certificate.relative_gap > gap
    return Attempt(method, certificate, judgement.verdict == "pass")


def exact_attempt(space: Space, exact: RationalForm, witness: Witness) -> Attempt | None:
    """None if the optimum lies outside the range of float64."""
    alpha, b = nearest_floats(witness.alpha), nearest(witness.b)
    w = nearest_floats(exact.weights(witness.alpha * exact.y)) if space.form.linear else None
    if not all(np.isfinite(part).all() for part in (alpha, b, 0.0 if w is None else w)):
        return None
    return attempt(space, Solution(alpha, w, b), "exact", math.inf, witness)
