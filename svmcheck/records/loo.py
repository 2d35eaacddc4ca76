"""The table for choosing C, with what its report says of where it came from."""

import math
from dataclasses import dataclass
from typing import Any

from svmcheck.loo.choice import FOLDS, Choice, Counts
from svmcheck.loo.count import RULE
from svmcheck.model import strict_json
from svmcheck.model.kernel import settings_of
from svmcheck.model.strict_json import FORMAT_VERSION
from svmcheck.records.evidence import Evidence, data_hash, versions

_HEADER = ("format_version", "kind")  # a file has these once, not for each C


@dataclass(frozen=True)
class ChoiceResult(strict_json.Record):
    """What `svmcheck loo` found. ``data`` says what was read."""

    choice: Choice
    data: str
    notes: tuple[str, ...]
    command: str | None
    evidence: Evidence

    @property
    def verdict(self) -> str:
        return "pass" if self.choice.certain else "inconclusive"

    def _saved(self) -> dict[str, Any]:
        """The best C's counts at the top level, and those of every C under ``trials``."""
        choice, problem = self.choice, self.choice.problem
        return {
            "format_version": FORMAT_VERSION,
            **_entries(choice.best),
            "certain": choice.certain,
            "data": self.data,
            "kernel": settings_of(problem.kernel),
            "loss": problem.loss,
            "intercept": problem.intercept,
            "rule": RULE,
            "notes": self.notes,
            "trials": [_entries(counts) for counts in choice.trials],
            "kind": "loo",
            "command": self.command,
            "evidence": self.evidence,
        }


def choice_result(choice: Choice, data: str, notes: list[str], command: str) -> ChoiceResult:
    problem = choice.problem
    digest = data_hash(problem.X, problem.y, problem.sample_weight)
    evidence = Evidence(versions=versions(), data_hash=digest)
    return ChoiceResult(choice, data, tuple(notes), command, evidence)


def _entries(counts: Counts) -> dict[str, Any]:
    C = None if counts.C == math.inf else counts.C  # as in a case file
    if counts.loo is None or counts.cross_validation is None:
        return {"C": C, "refusal": str(counts.refusal)}
    loo = {key: value for key, value in vars(counts.loo).items() if key not in _HEADER}
    folds = {"folds": min(FOLDS, counts.loo.n), **counts.cross_validation._asdict()}
    return {"C": C, **loo, "cross_validation": folds}
