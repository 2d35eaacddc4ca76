"""What the judge gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.proposal import Overlap
from svmcheck.judge.backward import Backward
from svmcheck.judge.forward import Forward
from svmcheck.judge.kkt import KKT
from svmcheck.judge.residual import SEVERITY, Residual, Verdict
from svmcheck.judge.ruling import Reason, Ruling
from svmcheck.judge.samples import Deployment
from svmcheck.model.solution import Solution


@dataclass(frozen=True, eq=False)
class Outcome:
    """A ruling, and what else the model was held to. A model with parts has no more than this.

    Attributes:
        residuals: Each under the reason that it would be, had it been the worst.
        overruled: The ruling on the function itself, where another took its place.
    """

    ruling: Ruling
    residuals: Mapping[Reason, Residual] = field(default_factory=dict, kw_only=True)
    overruled: Ruling | None = field(default=None, kw_only=True)

    @property
    def verdict(self) -> Verdict:
        return self.ruling.verdict

    @property
    def reason(self) -> Reason:
        return self.ruling.reason

    @property
    def own_verdict(self) -> Verdict:
        """That on the function itself, on the problem as it was posed."""
        return (self.overruled or self.ruling).verdict

    @property
    def own_reason(self) -> Reason:
        return (self.overruled or self.ruling).reason

    @property
    def speaks_for_the_model(self) -> bool:
        """Whether what is known of f is known of the model's predictions, on its own problem."""
        agrees = all(found.status == "pass" for found in self.residuals.values())
        return agrees and self.reason != "assumed"

    def held_to(self, reason: Reason, residual: Residual) -> Self:
        """The worse verdict stands, so this can never make a pass."""
        held = replace(self, residuals={**self.residuals, reason: residual})
        if SEVERITY.index(residual.status) <= SEVERITY.index(self.verdict):
            return held
        ruling = Ruling(residual.status, reason)
        return replace(held, ruling=ruling, overruled=self.overruled or self.ruling)


@dataclass(frozen=True, eq=False)
class Decision(Outcome):
    """The outcome for one function, with all that it rests on.

    Attributes:
        form: Its problem. That of a ν model has the C or ε which the model amounts to.
        candidate: The function, if the model shows one. Of scores, one that has them.
        certificate: The best that is proven about the optimum, with its witness.
        overlap: The witness that there is no optimum.
        coefficients: The decision on those, where the model's scores were judged in their place.
        deployment: How the model's own outputs compare with the function.
    """

    form: Form
    tol: float
    candidate: Candidate | None = None
    kkt: KKT | None = None
    backward: Backward | None = None
    forward: Forward | None = None
    certificate: Certificate | None = None
    overlap: Overlap | None = None
    coefficients: "Decision | None" = None
    deployment: Deployment | None = None

    @property
    def theorem(self) -> Literal["backward", "forward"] | None:
        if self.verdict != "pass":
            return None
        return "backward" if self.reason == "backward" else "forward"

    @property
    def margin(self) -> float:
        """What the model's outputs are held to f in. A flat f of one class has none of its own."""
        margins = [] if self.candidate is None else [self.candidate.unit]
        if self.forward is not None and (self.form.total or not margins):
            margins.append(self.forward.margin)
        return max(margins, default=1.0)

    @property
    def by_distance(self) -> bool:
        """Whether the forward theorem decided on f, and was not only asked about a wrong α."""
        return self.forward is not None and self.own_reason not in ("multipliers", "nu")

    @cached_property
    def alpha_alone(self) -> KKT | None:
        """The KKT conditions on α with its own w and best b, if that passes and the model fails."""
        if self.own_reason != "multipliers" or self.kkt is None or self.certificate is None:
            return None
        own = self.kkt.candidate
        mended = KKT(candidate_of(own.space, Solution(alpha=own.alpha)), self.tol)
        return mended if Backward(mended).holds else None
