"""The note that a saved failure carries in its case file, under the key "failure"."""

import json
from dataclasses import dataclass

from svmcheck.model.files import FilePath, read_text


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


def note_in(case: FilePath) -> Note | None:
    """For a file that `load_case` accepts. To it the key is unknown, so it may hold anything."""
    match json.loads(read_text(case)).get("failure"):
        case {"defect": str(defect), "seed": int(seed), "what": str(what)}:
            return Note(defect, seed, what)
    return None
