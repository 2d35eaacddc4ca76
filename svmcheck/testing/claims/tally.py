"""Count outcomes, by example and by clause."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from svmcheck.testing.claims.records import ClauseRecord
from svmcheck.theory.outcome import Outcome


class Tally:
    def __init__(self) -> None:
        self.examples = self.checked = 0
        self._checked: Counter[str] = Counter()
        self._reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._worst: dict[str, Outcome | None] = {}

    def add(self, outcomes: Sequence[Outcome]) -> None:
        """Count one example. A clause counts once, however many outcomes it has."""
        judged = [outcome for outcome in outcomes if outcome.status != "not_applicable"]
        names = {outcome.clause for outcome in judged}
        self.examples += 1
        self.checked += bool(judged)
        self._checked.update(names)
        for outcome in outcomes:
            self._worst.setdefault(outcome.clause, None)
        for outcome in judged:
            so_far = self._worst[outcome.clause] or outcome
            self._worst[outcome.clause] = max(so_far, outcome, key=_severity)
        for clause, reason in {o.clause: o.detail for o in outcomes}.items():
            if clause not in names:
                self._reasons[clause][reason] += 1

    @property
    def unreached(self) -> list[str]:
        return [clause for clause in self._worst if not self._checked[clause]]

    @property
    def worst(self) -> Outcome | None:
        return max(filter(None, self._worst.values()), key=_severity, default=None)

    def clauses(self) -> tuple[ClauseRecord, ...]:
        return tuple(
            ClauseRecord(
                clause,
                self._checked[clause],
                self.examples - self._checked[clause],
                dict(self._reasons[clause]),
                worst.residual if worst else None,
                worst.tolerance if worst else None,
            )
            for clause, worst in self._worst.items()
        )


def _severity(outcome: Outcome) -> tuple[bool, float, float, float]:
    """The share of the tolerance used. A tie goes to the inexact, so that it is not hidden."""
    violated = outcome.status == "violated"
    residual, tolerance = outcome.residual, outcome.tolerance
    share = residual / tolerance if tolerance else math.inf if violated else 0.0
    return violated, share, residual, tolerance
