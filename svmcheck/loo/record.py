"""What `leave_one_out` returns."""

from dataclasses import dataclass
from typing import Literal

from svmcheck.model import strict_json
from svmcheck.model.strict_json import FORMAT_VERSION

RULE = (
    "A refit takes the midpoint of its optimal intercepts. A score of exactly 0 is an error, "
    "and so is the last row of a class."
)


@dataclass(frozen=True)
class Bound:
    """An upper bound on the number of errors, for any optimal intercepts, from the full fit alone.

    Attributes:
        name: ``"support-vectors"``, ``"jaakkola-haussler"``, ``"xi-alpha"``, ``"radius-margin"``
            or ``"span"``.
        value: The bound, or None where it is not given.
        sentence: What it counts, or why it is not given.
    """

    name: str
    value: float | None
    sentence: str


@dataclass(frozen=True, kw_only=True)
class LeaveOneOut:
    """What n refits, each without one row, make of the row left out. Rows count from 0.

    Attributes:
        n: The rows of positive weight. Each counts once, and the others not at all.
        errors: How many have y·f(x) ≤ 0, with b at the midpoint of the refit's optimal intercepts,
            or are the last of their class.
        error_rate: errors / n.
        error_rows: Which they are.
        least_errors: The count with the kindest optimal b in each refit, and a zero score right.
        most_errors: The count with the harshest, and a zero score wrong.
        undecided_rows: Rows with a score too near 0 for its sign to be proven. Such a score counts
            as 0, so the true count is from ``errors - len(undecided_rows)`` to ``errors``, and
            ``least_errors`` and ``most_errors`` still enclose it.
        refits: How many rows needed a refit, because no proof covered them.
        exact_refits: How many of those went on to rational arithmetic.
        support_vectors: #SV, the rows with y·f(x) ≤ 1 for some optimal b. It is never too low: a
            row within the fit's certified error of its margin is counted.
        support_vector_rate: #SV / n.
        bounds: Each `Bound` on ``most_errors``, or the reason that it is not given.

    >>> from svmcheck import Problem, leave_one_out
    >>> loo = leave_one_out(Problem([[0], [1], [2], [5], [6]], [-1, -1, 1, 1, 1], C=10))
    >>> print(loo.error_rate, loo.bounds[0].name, loo.bounds[0].value)
    0.4 support-vectors 2.0
    """

    format_version: int = FORMAT_VERSION
    kind: Literal["leave_one_out"] = "leave_one_out"
    n: int
    errors: int
    error_rate: float
    error_rows: tuple[int, ...]
    least_errors: int
    most_errors: int
    undecided_rows: tuple[int, ...]
    refits: int
    exact_refits: int
    support_vectors: int
    support_vector_rate: float
    bounds: tuple[Bound, ...]

    def to_json(self) -> str:
        """Strict JSON, keyed by the attribute names."""
        return strict_json.dumps(self)

    def __str__(self) -> str:
        text = f"Leave-one-out errors: {self.errors:,} of {self.n:,} ({self.error_rate:.1%})"
        if self.undecided_rows:
            text += f", with {len(self.undecided_rows):,} undecided"
        if self.least_errors < self.most_errors:
            text += f"; from {self.least_errors:,} to {self.most_errors:,} under other tie rules"
        return f"{text}. Support vectors: {self.support_vectors:,}."
