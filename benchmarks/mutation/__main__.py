"""The command, and its report."""

import argparse
import sys
import tempfile
import zlib
from pathlib import Path

import pytest
import yaml

import benchmarks.mutation
from benchmarks.mutation.campaign import Campaign, Journal
from benchmarks.mutation.mutants import Mutant, mutants_of

_PYTEST = ["-qq", "--capture=sys", "-p", "no:cacheprovider", "-p", "no:logging"]


def explained(path: Path) -> set[tuple[str, str]]:
    file = Path(__file__).parent / "explained" / f"{path.stem}.yaml"
    functions = yaml.safe_load(file.read_text()) if file.exists() else {}
    return {
        (function, text)
        for function, reasons in functions.items()
        for texts in reasons.values()
        for text in texts
    }


def unexplained(path: Path, mutants: list[Mutant]) -> list[Mutant]:
    known = explained(path)
    return [mutant for mutant in mutants if (mutant.function, mutant.text) not in known]


def report(path: Path, mutants: list[Mutant], results: Journal) -> int:
    """Prints the unexplained survivors, and returns their number."""
    tried = unexplained(path, mutants)
    alive = [mutant for mutant in tried if not results[mutant.key]["killer"]]
    for mutant in alive:
        print(f"{path}:{mutant.line} {mutant.function}: {mutant.text}")
    for function, text in sorted(explained(path) - {(m.function, m.text) for m in mutants}):
        print(f"{path}: explained, but no longer a mutant: {function}: {text}")
    print(
        f"{path}: {len(mutants)} mutants, {len(tried) - len(alive)} killed, "
        f"{len(mutants) - len(tried)} explained, {len(alive)} unexplained"
    )
    return len(alive)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.mutation",
        description=benchmarks.mutation.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    state = Path(tempfile.gettempdir(), f"svmcheck-mutation-{zlib.crc32(bytes(Path.cwd())):x}")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--survivors", action="store_true", help="try the survivors again")
    parser.add_argument("--budget", type=float, default=1.0, help="CPU seconds for each mutant")
    parser.add_argument("--tests", nargs="+", default=["tests/checks"], help="what pytest collects")
    parser.add_argument("--state", type=Path, default=state, help=f"default: {state}")
    options = parser.parse_args()
    for path in options.files:
        if not (path.is_file() and path.parts[0] == "svmcheck"):
            parser.error(f"{path} is not a source file. Name one as in svmcheck/checks/bounds.py.")
    return options


def main() -> int:
    options = arguments()
    options.state.mkdir(parents=True, exist_ok=True)
    results = Journal(options.state / "mutants.jsonl")
    files = {path: mutants_of(path) for path in options.files}
    due = [
        mutant
        for path, mutants in files.items()
        for mutant in unexplained(path, mutants)
        if mutant.key not in results or (options.survivors and not results[mutant.key]["killer"])
    ]
    if due:
        campaign = Campaign(due, results, options.state, options.budget)
        if pytest.main([*_PYTEST, *options.tests], plugins=[campaign]):
            return 2
    return int(sum(report(path, mutants, results) for path, mutants in files.items()) > 0)


if __name__ == "__main__":
    sys.exit(main())
