"""The record of a class's grades, and the scheme behind them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from svmcheck.model import strict_json
from svmcheck.model.strict_json import FORMAT_VERSION


class Criterion(NamedTuple):
    """`column` heads it in the table of grades."""

    column: str
    title: str
    points: int
    rule: str


SCHEME = (
    Criterion(
        "feasible_alpha",
        "Feasible α",
        20,
        "On ordinary data, α meets the constraints of the dual and is not simply 0.",
    ),
    Criterion("optimal_alpha", "Optimal α", 40, "On the same data, that α is also optimal."),
    Criterion("b", "Intercept b", 20, "On the same data, b is given too, and all of it is right."),
    Criterion(
        "edge_cases",
        "Edge cases",
        20,
        "The whole answer is right on awkward data, such as tiny, repeated or rescaled rows.",
    ),
)
FULL_SCORE = sum(criterion.points for criterion in SCHEME)

Status: TypeAlias = Literal["pass", "fail", "inconclusive", "not_loaded", "not_graded"]


@dataclass(frozen=True)
class Mark:
    """For one criterion: how many examples met it, of those that count."""

    points: float = 0.0
    met: int = 0
    examples: int = 0


@dataclass(frozen=True, kw_only=True)
class Grade:
    """
    Attributes:
        page: The name of its file.
        status: The suite's verdict; ``"not_loaded"`` if there was no `fit` to test; or
            ``"not_graded"`` after an error of svmcheck's own, which leaves no score.
        marks: In the order of `SCHEME`.
        defects: Their names, as the suite gives them.
        note: Why the status is neither pass nor fail.
    """

    name: str
    page: str
    status: Status
    score: float | None
    marks: tuple[Mark, ...]
    defects: tuple[str, ...] = ()
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Grades(strict_json.Record):
    """
    Attributes:
        passed_over: What lay in the folder, and is no submission.
    """

    format_version: int = FORMAT_VERSION
    kind: Literal["grades"] = "grades"
    command: str
    versions: dict[str, str]
    baseline: str | None
    grades: tuple[Grade, ...]
    passed_over: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return all(grade.score is not None for grade in self.grades)
