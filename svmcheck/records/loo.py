"""The table for choosing C, with what its report says of where it came from."""

import json
from dataclasses import dataclass

from svmcheck.loo.choice import Choice
from svmcheck.model import strict_json
from svmcheck.records.evidence import Evidence
from svmcheck.records.provenance import data_hash, versions


@dataclass(frozen=True)
class ChoiceResult:
    """What `svmcheck loo` found. ``data`` says what was read."""

    choice: Choice
    data: str
    notes: tuple[str, ...]
    command: str | None
    evidence: Evidence

    @property
    def verdict(self) -> str:
        return "pass" if self.choice.certain else "inconclusive"

    def to_json(self) -> str:
        table = json.loads(self.choice.to_json(self.data, self.notes))
        origin = {"kind": "loo", "command": self.command, "evidence": self.evidence}
        return strict_json.dumps(table | origin)


def choice_result(choice: Choice, data: str, notes: list[str], command: str) -> ChoiceResult:
    problem = choice.problem
    digest = data_hash(problem.X, problem.y, problem.sample_weight)
    evidence = Evidence(versions=versions(), data_hash=digest)
    return ChoiceResult(choice, data, tuple(notes), command, evidence)
