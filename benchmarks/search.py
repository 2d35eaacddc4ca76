"""Search for wrong passes, false alarms and bounds that miss the optimum, on one core.

    python -m benchmarks.search --minutes 20 --seed 1

Hypothesis draws small problems, and walks from their exact optima towards a wrong pass, as
tests/judge/search defines it. Each fault is saved as a case file for `svmcheck check`. Names after
the options select some families of problems.
"""

import argparse
import itertools
import sys
import time
import warnings
from pathlib import Path

from svmcheck import save_case
from tests.judge.search.searches import FAMILIES, THEOREMS, Tally, false_alarm, search, wrong_pass

# Hypothesis spends a run on variations of a few problems, so many short runs cover more.
EXAMPLES = {wrong_pass: 60, false_alarm: 30}


def run(families: list[str], minutes: float, seed: int, folder: Path) -> dict[str, Tally]:
    tallies, end = {family: Tally() for family in families}, time.monotonic() + 60 * minutes
    for batch in itertools.count():
        for (family, tally), trial in itertools.product(tallies.items(), EXAMPLES):
            known, name = len(tally.faults), f"{family}-{trial.__name__}-{seed}-{batch}"
            search(trial, family, EXAMPLES[trial], seeded=name, tally=tally)
            if new := tally.faults[known:]:
                fault, path = min(new, key=lambda f: len(f.problem.y)), folder / f"{name}.json"
                folder.mkdir(parents=True, exist_ok=True)
                save_case(path, fault.problem, fault.solution)
                print(path, fault.what, fault.detail, file=sys.stderr, flush=True)
        if time.monotonic() > end:
            break
    return tallies


def table(tallies: dict[str, Tally]) -> str:
    counted = [
        "problems",
        "checks",
        "optima",
        "undecided optima",
        *(f"{t} passes" for t in THEOREMS),
    ]
    rows = [["family", *counted, *(f"furthest {t}" for t in THEOREMS), "faults"]]
    rows.append(["---"] * len(rows[0]))
    for family, tally in tallies.items():
        counts = [f"{tally.counts[name]:,}" for name in counted]
        rows.append(
            [family, *counts, *(f"{d:.2f}" for d in tally.furthest.values()), len(tally.faults)]
        )
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(FAMILIES))
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=Path, default=Path("reports/faults"), metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.families) - set(FAMILIES):
        parser.error(f"no such family: {', '.join(sorted(unknown))}")
    warnings.simplefilter("error")
    tallies = run(options.families or list(FAMILIES), options.minutes, options.seed, options.faults)
    print(table(tallies))
    return int(any(tally.faults for tally in tallies.values()))


if __name__ == "__main__":
    sys.exit(main())
