"""A pytest plugin that runs mutants in place of the tests, and remembers how each ended."""

import gc
import json
import zlib
from collections import Counter, defaultdict
from importlib import import_module
from pathlib import Path

import pytest

from benchmarks.mutation.mutants import Mutant
from benchmarks.mutation.trial import place, traced, trial

_OVERHEAD = 0.005  # seconds that even the shortest test costs in a new process
_LIBRARIES = ["cvxpy", "flint", "joblib", "scipy.optimize", "sklearn.svm", "threadpoolctl"]


class Journal(dict):
    """Records by their key, each written as it comes, so that a run may stop at any time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        lines = path.read_text().splitlines() if path.exists() else []
        super().__init__((record["key"], record) for record in map(json.loads, lines))

    def add(self, record: dict) -> None:
        self[record["key"]] = record
        with self._path.open("a") as file:
            file.write(json.dumps(record) + "\n")


class Campaign:
    def __init__(self, mutants: list[Mutant], results: Journal, state: Path, budget: float) -> None:
        self.mutants, self.results, self.state, self.budget = mutants, results, state, budget
        self.tests = Journal(state / "tests.jsonl")
        self.items: dict[str, pytest.Item] = {}
        self.reaching: dict[str, set[str]] = defaultdict(set)
        self.kills: Counter = Counter()

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        from hypothesis import Phase, configuration, settings

        from tests import shared

        session.config.option.full = True
        shared.CASES, shared.needs_shared = self.state / "absent", pytest.mark.skip()
        configuration.set_hypothesis_home_dir(self.state / "hypothesis")
        phases = [Phase.explicit, Phase.generate, Phase.target]
        settings.register_profile("mutation", settings(), phases=phases, report_multiple_bugs=False)
        settings.load_profile("mutation")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            raise session.Failed("The tests could not be collected.")
        _warm_up()
        self._learn(session.items)
        for record in self.results.values():
            self._credit(record)
        for mutant in self.mutants:
            passed = self.results.get(mutant.key, {}).get("passed", [])
            names = self._likeliest_first(mutant, self._covering(mutant) - set(passed))
            tests = [(name, self.items[name], self.tests[name]["seconds"]) for name in names]
            record = trial(mutant, tests, self.budget) if tests else {"killer": None, "passed": []}
            record["passed"] = [] if record["killer"] else passed + record["passed"]
            self.results.add(record | {"key": mutant.key, "near": _surroundings(mutant)})
            self._credit(self.results[mutant.key])
        return True

    def _learn(self, items: list[pytest.Item]) -> None:
        """A test is traced again once its file has changed."""
        versions = {path: zlib.crc32(path.read_bytes()) for path in {item.path for item in items}}
        self.items = {f"{item.nodeid}@{versions[item.path]:x}": item for item in items}
        new = {name: item for name, item in self.items.items() if name not in self.tests}
        folders = {mutant.path.resolve().parent for mutant in self.mutants}
        paths = {str(path) for folder in folders for path in folder.glob("*.py")}
        for record in traced(new, paths):
            self.tests.add(record)
        for name in self.items:
            test = self.tests[name]
            if test["outcome"] == "failed":
                print(f"Left out, as it fails without a mutant: {name}")
            elif test["outcome"] != "skipped":
                for line in test["places"]:
                    self.reaching[line].add(name)
                    self.reaching[line.partition(":")[0]].add(name)

    def _covering(self, mutant: Mutant) -> set[str]:
        """Constants, compiled loops and new lines leave no trace: they get the file's tests."""
        lines = (place(str(mutant.path), line) for line in mutant.lines)
        found = set().union(*(self.reaching[line] for line in lines))
        return found or self.reaching[mutant.path.stem]

    def _likeliest_first(self, mutant: Mutant, names: set[str]) -> list[str]:
        """By kills nearby for each second. Further cases of one test function promise less."""
        near, siblings, promise = _surroundings(mutant), Counter(), {}
        for name in sorted(names, key=lambda name: zlib.crc32(name.encode())):
            item, test = self.items[name], name.rpartition("@")[0]
            siblings[family := test.partition("[")[0]] += 1
            named = 10 if mutant.path.stem in item.path.stem else 1
            kills = sum(w * self.kills[at, test] for w, at in zip((30, 5, 0.3), near, strict=True))
            seconds = self.tests[name]["seconds"] + _OVERHEAD
            promise[name] = (named / siblings[family] + kills) / seconds
        return sorted(promise, key=promise.get, reverse=True)

    def _credit(self, record: dict) -> None:
        if record["killer"]:
            self.kills.update((at, record["killer"].rpartition("@")[0]) for at in record["near"])


def _surroundings(mutant: Mutant) -> list[str]:
    stem = mutant.path.stem
    return [place(str(mutant.path), mutant.line), f"{stem}.{mutant.function}", stem]


def _warm_up() -> None:
    """Load once what the product loads on demand, or each mutant would pay for it."""
    import numpy as np

    from svmcheck.checks.exponential import exponentials

    ours = [
        path for part in ("checks", "solvers") for path in Path("svmcheck", part).glob("[a-z]*.py")
    ]
    for name in _LIBRARIES + [".".join(path.with_suffix("").parts) for path in ours]:
        import_module(name)
    exponentials(np.zeros((1, 1)), np.zeros(1), np.zeros(1))
    gc.freeze()
