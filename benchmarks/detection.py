"""How well the solver suite tells the faulty solvers of tests/zoo from the sound ones.

    python -m benchmarks.detection faulty --seeds 1 --failures 3
    python -m benchmarks.detection sound --seeds 1

Names after the options select some solvers. Each runs with the options that its author would give.
A fault is caught if the suite reports a defect, and "rows" is the size of the first defect's
example. It is named if that defect's diagnosis and remedy have the words that tests/zoo/mistakes.py
asks for, which are model-labelled. Advice that lacks them goes to standard error.

The solvers were written for this purpose, so this shows what the suite can catch, and not how often
such faults occur. Its experiments were developed on these same solvers: expect it to name a lower
share of others.
"""

import argparse
import statistics
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable

from joblib import Parallel, delayed

from svmcheck.testing.suite.records import SolverRecord
from tests import zoo
from tests.zoo import multiclass
from tests.zoo.kinds import catalogue as kinds
from tests.zoo.mistakes import MISTAKES, is_named
from tests.zoo.running import run_suite


def _estimators(classes: Iterable[type]) -> dict[str, zoo.Entry]:
    return {each.__name__: zoo.Entry(None, each.__name__, make=each) for each in classes}


FAULTY = zoo.FAULTY | kinds.FAULTY | _estimators(multiclass.FAULTY)
SOUND = zoo.SOUND | kinds.SOUND | _estimators(multiclass.SOUND)
WORDS = MISTAKES | {each.__name__: words for each, words in multiclass.FAULTY.items()}


def one_run(name: str, seed: int, failures: int) -> SolverRecord:
    entry = (FAULTY | SOUND)[name]
    record = run_suite(entry.solver(), until_failure=failures, **entry.options, seed=seed)
    found = [(*d.failure.names, len(d.items), d.failure.rows) for d in record.defects]
    missed = record.defects[:1] if not named(name, record) else ()
    advice = [f"NOT NAMED: {d.failure.diagnosis} {d.failure.remedy}" for d in missed]
    print(seed, name, record.verdict, *found, *advice, file=sys.stderr, flush=True)
    return record


def named(name: str, run: SolverRecord) -> bool:
    return name in WORDS and any(is_named(WORDS[name], d.failure) for d in run.defects[:1])


def faulty_row(name: str, runs: list[SolverRecord]) -> list[object]:
    first = [run.defects[0].failure for run in runs if run.defects]
    if not first:
        return [FAULTY[name].fault, f"0/{len(runs)}", "", "", "", ""]
    rows = sorted(failure.rows for failure in first)
    reported = Counter(name for failure in first for name in failure.names)
    return [
        FAULTY[name].fault,
        f"{len(first)}/{len(runs)}",
        f"{statistics.median(rows):g} ({rows[-1]})",
        ", ".join(f"`{cause}`" for cause, _ in reported.most_common()),
        f"{sum(named(name, run) for run in runs)}/{len(runs)}",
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
    "faulty": (FAULTY, faulty_row, ["fault", "caught", "rows", "reported as", "named", "defects"]),
    "sound": (SOUND, sound_row, ["solver", "alarms", "examples passed", "inconclusive"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=TABLES)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--failures", type=int, default=0, help="end a run at so many failed items")
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_intermixed_args()
    entries, row_of, header = TABLES[arguments.kind]
    names, runs = arguments.names or list(entries), defaultdict(list)
    pairs = [(name, seed) for seed in range(arguments.seeds) for name in names]
    calls = (delayed(one_run)(name, seed, arguments.failures) for name, seed in pairs)
    for (name, _), record in zip(pairs, Parallel(arguments.jobs)(calls), strict=True):
        runs[name].append(record)
    for row in (header, ["---"] * len(header), *(row_of(name, runs[name]) for name in names)):
        print("|", " | ".join(map(str, row)), "|")
    if arguments.kind == "faulty":
        hits = [named(name, run) for name in names for run in runs[name]]
        print(f"\nNamed in {sum(hits)} of {len(hits)} runs: {statistics.mean(hits):.0%}.")


if __name__ == "__main__":
    main()
