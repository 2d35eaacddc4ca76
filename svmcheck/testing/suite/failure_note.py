"""The note that a saved failure carries in its case file, under the key "failure"."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from svmcheck.model.case import parse_case
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution
from svmcheck.model.strict_json import read_saved


@dataclass(frozen=True)
class Note:
    """
    Attributes:
        seed: What `random` and NumPy were seeded with.
        what: What the solver did, in a sentence.
    """

    defect: str
    seed: int
    what: str


def load_noted_case(path: FilePath) -> tuple[Problem, Solution, Note | None]:
    """`load_case`, with the note. The file is read once, since it may be a pipe."""
    return read_saved(path, lambda case: (*parse_case(case), _note(case)), "a case file")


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
            return Note(defect, seed, what)
    return None
