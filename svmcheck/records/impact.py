"""What the optimum would change in a model's predictions."""

from dataclasses import dataclass
from typing import Literal

from svmcheck.model.arrays import Rows
from svmcheck.records.evidence import Numbers
from svmcheck.spelling import readable
from svmcheck.wording import scores_text


@dataclass(frozen=True)
class ClassChange:
    """The rows of one class that the optimum gives it, and those that it takes from it.

    With true labels they become right or wrong. Without, they are all that it gains or loses.
    """

    label: str
    gained: int
    lost: int


@dataclass(frozen=True)
class Picture:
    """The classes that change most, or some predictions of a regression and of its optimum."""

    classes: tuple[ClassChange, ...] = ()
    own: Numbers = ()
    optimal: Numbers = ()

    def __post_init__(self) -> None:
        if len(self.own) != len(self.optimal):
            raise ValueError("lists differ in length")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Impact:
    """The model's final predictions against those of the certified optimum.

    The optimum need not predict better: stopping early is a regulariser too.

    Attributes:
        on: Whether they were compared on the ``"test"`` rows or the ``"training"`` rows.
        rows: How many rows that is.
        changed: On how many of them the prediction changes. In regression, by more than √tol
            margins.
        changed_rows: Which those are, counting from 0.
        metric: ``"accuracy"`` or ``"r2"``; None without true values.
        score, optimal_score: That of the model, and of the optimum; or None.
        summary: The same in words.
        picture: What the report draws. Its content is private.
    """

    on: Literal["test", "training"]
    rows: int
    changed: int
    changed_rows: Rows
    metric: Literal["accuracy", "r2"] | None = None
    score: float | None = None
    optimal_score: float | None = None
    summary: str
    picture: Picture

    def __post_init__(self) -> None:
        if not (self.rows > 0 and len(self.changed_rows) == self.changed <= self.rows):
            raise ValueError("the changed rows must be among the rows, and as many as stated")
        if len({self.metric is None, self.score is None, self.optimal_score is None}) > 1:
            raise ValueError("metric, score and optimal_score belong together")

    def __str__(self) -> str:
        return readable(self.summary)

    def __repr__(self) -> str:
        return readable(f"<Impact: {self.summary}>")


def bars_of(impact: Impact) -> list[tuple[float, str]]:
    """A length from 0 to 1 and a figure: for the changes, and then for any two scores."""
    bars = [(impact.changed / impact.rows, f"{impact.changed:,} of {impact.rows:,}")]
    if impact.metric and impact.score is not None and impact.optimal_score is not None:
        scores = impact.score, impact.optimal_score
        bars += zip(scores, scores_text(impact.metric, *scores), strict=True)
    return [(min(share, 1.0) if share > 0 else 0.0, figure) for share, figure in bars]
