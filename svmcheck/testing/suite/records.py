"""The record of a run of the suite, from which pytest, the terminal, JSON and HTML all report."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, TypeAlias

from svmcheck.judge.residual import Verdict
from svmcheck.model import strict_json
from svmcheck.model.case import parse_case
from svmcheck.model.errors import InputError
from svmcheck.model.file_names import safe_stem
from svmcheck.model.files import FilePath
from svmcheck.model.multiclass import SCHEMES, Posed, with_classes
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution
from svmcheck.model.strict_json import FORMAT_VERSION, read_saved
from svmcheck.wording import count

REPLAYED = "case"
"""Stands for the family of a problem that was read from a case file."""

BREACHES = ("box_violated", "equality_violated")
VAGUE_CAUSES = ("not_converged", "unexplained")
"""These describe an answer, and say nothing of how it came about."""

_UNCONVERGED = ("absolute_cutoff", "zero_curvature")
"""`check` has no solver to experiment on, and calls what these leave `not_converged`."""

Kind: TypeAlias = Literal[
    "wrong",
    "nan",
    "raised",
    "nothing",
    "unusable",
    "hang",
    "died",
    "not_refused",
    "refused",
    "garbled",
    "wrong_vote",
]
ItemStatus: TypeAlias = Literal["pass", "fail", "inconclusive", "known", "crashed"]


@dataclass(frozen=True)
class Model:
    """One answer to a failure's problem. A part that it does not have is None.

    Attributes:
        scores: f on the training rows, or ±1 if only labels are known.
        b_interval: For the right answer, every optimal b.
    """

    alpha: tuple[float | None, ...] | None = None
    w: tuple[float | None, ...] | None = None
    b: float | None = None
    b_interval: tuple[float, float] | None = None
    objective: float | None = None
    scores: tuple[float | None, ...] | None = None
    labels_only: bool = False


@dataclass(frozen=True)
class Multiclass:
    """The data of several classes that the solver was given. The settings are the case's.

    Attributes:
        part, rows: The binary problem that is the case, and its rows here. If the fault lies in no
            one part, these are None, and the case serves only to replay it.
    """

    scheme: str
    X: tuple[tuple[float, ...], ...]
    y: tuple[int, ...]
    sample_weight: tuple[float, ...]
    part: str | None = None
    rows: tuple[int, ...] | None = None

    @property
    def caption(self) -> str:
        return f"{count(len(self.y), 'row')} of {max(self.y) + 1} classes, {SCHEMES[self.scheme]}"


@dataclass(frozen=True, kw_only=True)
class Failure:
    """The smallest example found of one way in which a solver goes wrong.

    Attributes:
        defect: Names the failure: the constraint that α breaks, the cause of another wrong
            answer, or else the kind with the exception's type.
        cause: Its diagnosis. An exception or an infeasible α may have one too.
        slip: The well-known form of that cause, if it has one, such as a negated b.
        also: The other causes that fit most of the item's largest failures.
        evidence: How many rows there are in those of them on which the cause was confirmed.
        passes_at: For a mere inaccuracy, a tolerance that all the item's examples meet.
        title: The defect in a few words.
        story: What came back, and how the claim is broken. One sentence an entry.
        case: The content of the case file.
        expected: The optimum; None if the data is inseparable.
        returned: What the solver returned, and no more; None if there was no answer.
        implied: The parts that it left out, as far as they follow from the rest.
        rows, rows_drawn: The size of the example, and its size before shrinking.
        seed: What `random` and NumPy were seeded with.
        intermittent: How the failure comes and goes, if it does.
        output: The end of what the solver printed.
        snippet: Python code that shows the failure.
    """

    defect: str
    kind: Kind
    cause: str | None
    slip: str = ""
    also: tuple[str, ...] = ()
    evidence: int = 0
    passes_at: float | None = None
    title: str
    story: tuple[str, ...]
    diagnosis: str | None
    remedy: str
    case: dict[str, Any]
    expected: Model | None
    returned: Model | None
    implied: Model | None = None
    rows: int
    rows_drawn: int
    seed: int
    intermittent: str | None
    traceback: str
    output: str
    snippet: str
    multiclass: Multiclass | None = None

    @property
    def symptom(self) -> str:
        """`defect`, before any diagnosis."""
        return "wrong" if self.kind == "wrong" and self.defect not in BREACHES else self.defect

    @property
    def names(self) -> tuple[str, ...]:
        """What a report calls it. Each of these lists it as a known failure."""
        return tuple(dict.fromkeys(filter(None, (self.defect, self.cause))))

    @property
    def answer(self) -> Model | None:
        """What was returned, filled in with what that implies."""
        if self.returned is None or self.implied is None:
            return self.returned
        parts = {name: part for name, part in vars(self.implied).items() if part is not None}
        del parts["labels_only"]
        return replace(self.returned, **parts)

    def setting(self, number: Callable[[float], str]) -> str:
        """The kernel with its parameters, and C, ε and ν."""
        problem = self.case["problem"]
        values = dict(problem["kernel"])
        name = values.pop("name")
        only_a_scale = "nu" in problem and problem.get("kind") != "regression"
        if not (only_a_scale and problem["C"] == 1):
            values["C"] = problem["C"]
        values |= {"ε": problem.get("epsilon"), "ν": problem.get("nu")}
        stated = [f"{key} = {number(value)}" for key, value in values.items() if value is not None]
        return ", ".join([f"{name} kernel", *stated, *["a hard margin"] * (problem["C"] is None)])

    def file_stem(self, solver: str) -> str:
        return safe_stem(re.sub(r"[^\w.-]+", "-", f"{solver}-{self.defect}"))

    def file_content(self) -> str:
        return strict_json.dumps(self.case) + "\n"


@dataclass(frozen=True, kw_only=True)
class ItemRecord:
    """One claim on one family of data, under one kernel.

    Attributes:
        status: ``"inconclusive"`` if no example could be decided, ``"known"`` for a listed failure,
            and ``"crashed"`` if the process that tested it ended first.
        passed, failed, inconclusive: Counts of examples.
        refused: How many of those that passed had no solution, and were rightly refused.
        excused: How many of the inconclusive ones failed, and were excused by a baseline.
        reasons: Why examples were inconclusive, with counts.
        known: The reason given for a listed failure.
    """

    id: str
    claim: str
    family: str
    kernel: str
    status: ItemStatus
    passed: int = 0
    failed: int = 0
    inconclusive: int = 0
    refused: int = 0
    excused: int = 0
    reasons: dict[str, int]
    failure: Failure | None = None
    known: str | None = None


@dataclass(frozen=True, kw_only=True)
class Defect:
    """Failures of one origin: the best example, the items that it stands for, and its file.

    Attributes:
        other_causes: The names of the few items whose examples are too weak to show its own.
    """

    failure: Failure
    items: tuple[str, ...]
    known: str | None
    other_causes: tuple[str, ...] = ()
    case_file: str | None = None
    replay: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Setup:
    """Which solver was tested, for what, and how.

    Attributes:
        target: The solver as `svmcheck test` names it.
        command: What repeats the run.
        known_failures: Patterns of item ids, or defects, with their reasons.
        kind, nu: The kind of the problems, and whether they are stated with ν.
        multiclass: ``"ovo"`` or ``"ovr"``, if the data has more than two classes.
        baseline: The name of the solver whose own misses are excused.
    """

    name: str
    target: str
    command: str
    kernels: tuple[str, ...]
    loss: str
    intercept: str
    hard_margin: bool
    weights: bool
    profile: str
    seed: int
    tol: float
    timeout: float
    known_failures: dict[str, str]
    planned_items: int
    kind: str = "classification"
    nu: bool = False
    multiclass: str | None = None
    baseline: str | None = None


@dataclass(frozen=True, kw_only=True)
class SolverRecord:
    """
    Attributes:
        stale: Known failures that matched nothing in a complete run.
    """

    verdict: Verdict
    summary: str
    setup: Setup
    defects: tuple[Defect, ...]
    stale: tuple[str, ...]
    items: tuple[ItemRecord, ...]

    def reasons(self) -> Counter[str]:
        """Why examples were inconclusive, with counts."""
        return sum((Counter(item.reasons) for item in self.items), Counter[str]())


@dataclass(frozen=True, kw_only=True)
class SuiteResult(strict_json.Record):
    """
    Attributes:
        claims, families: What each one that was used means, in the order of the plan.
    """

    format_version: int = FORMAT_VERSION
    kind: Literal["suite"] = "suite"
    verdict: Verdict
    versions: dict[str, str]
    claims: dict[str, str]
    families: dict[str, str]
    solvers: tuple[SolverRecord, ...]


def covers(pattern: str, item: str, failure: Failure) -> bool:
    """Whether an entry of the known failures names this item, or this defect."""
    broader = ["not_converged"] * (failure.defect in _UNCONVERGED)
    others = failure.also if failure.symptom == "wrong" else ()
    return any(fnmatchcase(name, pattern) for name in (item, *failure.names, *others, *broader))


@dataclass(frozen=True)
class Note:
    """What a saved failure carries in its case file, under the key "failure".

    Attributes:
        seed: What `random` and NumPy were seeded with.
        what: What the solver did, in a sentence.
        multiclass: The attributes of a `Multiclass`, if the problem is a part of one.
    """

    defect: str
    seed: int
    what: str
    multiclass: Any = None


def load_noted_case(path: FilePath) -> tuple[Problem, Solution, Note | None]:
    """`load_case`, with the note. The file is read once, since it may be a pipe."""
    return read_saved(path, lambda case: (*parse_case(case), _note(case)), "a case file")


def load_posed(path: FilePath) -> tuple[Posed, Note | None]:
    """The problem that the solver was given, of which the case may be a part."""
    problem, _, note = load_noted_case(path)
    match note and note.multiclass:
        case None:
            return problem, note
        case {"X": X, "y": y, "sample_weight": weights, "scheme": scheme}:
            return with_classes(problem, X, y, weights, scheme), note
    raise InputError(f"In {path}, failure.multiclass needs X, y, sample_weight and scheme.")


def is_saved_failure(path: Path) -> bool:
    """Whether the suite wrote this file. It writes no links."""
    try:
        return path.is_file() and not path.is_symlink() and load_noted_case(path)[2] is not None
    except InputError:
        return False


def _note(case: dict[str, Any]) -> Note | None:
    """To `parse_case` the key is the user's own, so it may hold anything."""
    match case.get("failure"):
        case {"defect": str(defect), "seed": int(seed), "what": str(what)}:
            return Note(defect, seed, what, case["failure"].get("multiclass"))
    return None
