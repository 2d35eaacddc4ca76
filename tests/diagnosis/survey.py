"""Inject each fault into many problems, and tabulate the causes that are named.

    python -m tests.diagnosis.survey [PROBLEMS_OF_EACH_SIZE]  # the manual's figures are for 40

The faults are those of faults.py. The problems are generated and real ones of 30 to 150 rows, and
tiny ones of 3 to 12 rows on a grid. Only models that fail are counted. Each is given the injected
fault, no definite cause, or another cause.
"""

import sys
from collections import Counter
from typing import NamedTuple

import numpy as np

from svmcheck import check
from tests.diagnosis.faults import FAULTS, NOTHING_NAMED, problem_of

SIZES = ("tiny", "generated", "real")


class Outcome(NamedTuple):
    fault: str
    size: str
    seed: int
    parts: str
    cause: str
    diagnosis: str | None

    @property
    def grade(self):
        """Right, unnamed or wrong. `not_converged` claims only evidence, so it is unnamed."""
        if self.cause in FAULTS[self.fault][0]:
            return "right"
        return "unnamed" if self.cause in NOTHING_NAMED else "wrong"


def outcomes(size, seeds, faults=FAULTS):
    """Each faulty model that fails, shown as α, as w or as both by turns."""
    for seed in seeds:
        problem = problem_of(np.random.default_rng([SIZES.index(size), seed]), size)
        for k, (fault, (_, make)) in enumerate(FAULTS.items()):
            model = make(problem, np.random.default_rng([seed, k])) if fault in faults else None
            if model is None:
                continue
            order = np.roll(["w", "alpha", "w", "both"], seed + k)
            parts = next(str(parts) for parts in order if model.shown(parts))
            result = check(problem, model.shown(parts))
            if result.verdict == "fail":
                yield Outcome(fault, size, seed, parts, result.cause, result.diagnosis)


def table(found):
    print(
        "| fault | failures | right | unnamed | wrong | named instead |\n|---|---|---|---|---|---|"
    )
    for fault in (*FAULTS, "all"):
        rows = [outcome for outcome in found if fault in (outcome.fault, "all")]
        grades = Counter(outcome.grade for outcome in rows)
        instead = Counter(outcome.cause for outcome in rows if outcome.grade == "wrong")
        names = ", ".join(f"`{cause}` {n}" for cause, n in instead.most_common() if fault != "all")
        counts = " | ".join(str(grades[grade]) for grade in ("right", "unnamed", "wrong"))
        print(f"| {fault} | {len(rows)} | {counts} | {names} |")


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 100)
    for sizes in (SIZES[1:], SIZES[:1]):
        print(f"\n{' and '.join(sizes)} problems\n")
        table([outcome for size in sizes for outcome in outcomes(size, seeds)])
