"""How well the solver suite tells the faulty solvers of tests/zoo from the sound ones.

    python -m benchmarks.detection faulty --seeds 1
    python -m benchmarks.detection sound --seeds 1

docs/failures.md sums up what they print. Names after the options select some solvers.
"""

import argparse
import statistics
import sys
from collections import Counter, defaultdict

from joblib import Parallel, delayed

from svmcheck.testing.suite.records import SolverRecord
from tests.zoo import FAULTY, SOUND
from tests.zoo.running import run_suite


def one_seed(names: list[str], seed: int) -> dict[str, SolverRecord]:
    records = {}
    for name in names:
        entry = (FAULTY | SOUND)[name]
        records[name] = record = run_suite(entry.solver(), **entry.options, seed=seed)
        found = [(d.failure.defect, len(d.items), d.failure.rows) for d in record.defects]
        print(seed, name, record.verdict, *found, file=sys.stderr, flush=True)
    return records


def faulty_row(name: str, runs: list[SolverRecord]) -> list[object]:
    first = [run.defects[0].failure for run in runs if run.defects]
    if not first:
        return [FAULTY[name].fault, f"0/{len(runs)}", "", "", ""]
    rows = sorted(failure.rows for failure in first)
    named = Counter(failure.cause or failure.kind for failure in first)
    return [
        FAULTY[name].fault,
        f"{len(first)}/{len(runs)}",
        f"{statistics.median(rows):g} ({rows[-1]})",
        ", ".join(f"`{cause}`" for cause, _ in named.most_common()),
        f"{statistics.median(len(run.defects) for run in runs):g}",
    ]


def sound_row(name: str, runs: list[SolverRecord]) -> list[object]:
    items = [item for run in runs for item in run.items]
    return [
        SOUND[name].fault,
        f"{sum(run.verdict == 'fail' for run in runs)}/{len(runs)}",
        f"{sum(item.passed for item in items):,}",
        f"{sum(item.inconclusive for item in items):,}",
    ]


TABLES = {
    "faulty": (FAULTY, faulty_row, ["fault", "caught", "rows", "reported as", "defects"]),
    "sound": (SOUND, sound_row, ["solver", "alarms", "examples passed", "inconclusive"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=TABLES)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_intermixed_args()
    entries, row_of, header = TABLES[arguments.kind]
    names, runs = arguments.names or list(entries), defaultdict(list)
    seeds = (delayed(one_seed)(names, seed) for seed in range(arguments.seeds))
    for records in Parallel(arguments.jobs)(seeds):
        for name, record in records.items():
            runs[name].append(record)
    for row in (header, ["---"] * len(header), *(row_of(name, runs[name]) for name in names)):
        print("|", " | ".join(map(str, row)), "|")


if __name__ == "__main__":
    main()
