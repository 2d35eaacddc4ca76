"""Run the solver suite on real libraries, and print the table of the README beside this file.

    python -m benchmarks.real_solvers --write  # about 20 CPU minutes
    python -m benchmarks.real_solvers Weka ml-svm --forms C-SVC

It needs the extras "peers" and "test", and the libraries that the first lines of each file in
examples/adapters name. Each kind of SVM that a library has gets the whole standard profile, with
the linear and RBF kernels where it has both. The table is about solvers and not their defaults:
each is told to stop at 1e-6, and its limit on steps is raised where it has one to set. LIBLINEAR,
LinearSVC and LinearSVR are held to their own problem, which penalises the intercept.

A defect is printed only if it shows again without svmcheck. Its example is trained anew through
the library's own interface, in a program that shares no code with the adapter. The scores and
multipliers are then compared with Clarabel's optimum of the textbook primal, and a score must be
off by 1% of the margin. Any other failure of the suite goes to standard error, and a library that
has only such failures is "not confirmed".
"""

import argparse
import re
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.real_solvers.confirmation import infeasibility, miss, outputs, refusal
from benchmarks.real_solvers.example import FORMS, Example
from benchmarks.real_solvers.libraries import LIBRARIES
from svmcheck.testing.suite.records import BREACHES
from tests.adapters import MissingError
from tests.zoo.running import run_suite

PAGE = Path(__file__).with_name("README.md")
HEADER = [
    "library",
    "kinds",
    "verdict",
    "reported as",
    "smallest example",
    "the library's own answer",
]


@dataclass(frozen=True)
class Finding:
    """The cells of one row, after the library and its kinds."""

    verdict: str
    defect: str = ""
    example: str = ""
    evidence: str = ""


def shown(e):
    """In the shortest digits that give these very floats, so that it can be typed in again."""

    def exact(*values):
        return ", ".join(repr(float(v) + 0.0).removesuffix(".0") for v in values).replace("-", "−")

    rows = [f"({exact(*x)})" if len(x) > 1 else exact(*x) for x in e.X]
    settings = {"C": e.C} if e.form in ("C-SVC", "ε-SVR", "ν-SVR") else {}
    settings |= {"C-SVC": {}, "ε-SVR": {"ε": e.epsilon}}.get(e.form, {"ν": e.nu})
    settings |= {"RBF with γ": e.gamma} if e.kernel == "rbf" else {}
    parts = [f"x = {', '.join(rows)}", *[f"y = {exact(*e.y)}"] * (e.form != "one class")]
    return "; ".join([*parts, *(f"{name} = {exact(value)}" for name, value in settings.items())])


def confirmed(library, form, failure, folder):
    """The library has to show the same symptom that the suite saw."""
    example = Example.from_case(form, failure.case)
    answered = miss if failure.kind in ("wrong", "nan") else refusal
    symptom = infeasibility if failure.defect in BREACHES else answered
    printed = outputs(library.own_program(example, folder))
    if said := symptom(example, printed):
        warning = f". It warns: `{printed['WARNING:']}`" if "WARNING:" in printed else ""
        return Finding("fail", f"`{failure.defect}`", shown(example), said + warning)
    log("Not confirmed:", failure.defect, "on", shown(example), printed, *failure.story)
    return None


def findings(library, form, record, folder):
    """For each name of a defect, the smallest example that is confirmed."""
    found, failures = {}, [defect.failure for defect in record.defects]
    for failure in sorted(failures, key=lambda failure: np.size(failure.case["X"])):
        if failure.defect not in found and (finding := confirmed(library, form, failure, folder)):
            found[failure.defect] = finding
    return list(found.values()) or [Finding("not confirmed" if failures else record.verdict)]


def log(*words):
    print(*words, file=sys.stderr, flush=True)


def rows_of(name, forms, only, seed):
    """Kinds with nothing to show but the same verdict share a row."""
    library, kinds = LIBRARIES[name], {}
    with tempfile.TemporaryDirectory() as scratch:
        solvers, title = library.solvers(folder := Path(scratch)), f"{name} {library.version()}"
        for run in (run for run in library.runs if run.form in forms):
            start = time.monotonic()
            record = run_suite(solvers[run.form], only, **FORMS[run.form], **run.options, seed=seed)
            for finding in findings(library, run.form, record, folder):
                kinds.setdefault(finding, []).append(run.label)
            seconds = time.monotonic() - start
            log(f"{name}, {run.label}, {seconds:.0f} s: {record.summary}")
    return [[title, ", ".join(labels), *vars(found).values()] for found, labels in kinds.items()]


def table(rows):
    lines = [HEADER, ["---"] * len(HEADER), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def merged(page, rows):
    """The page, with these libraries' rows in place of those that it had."""
    before, old, after = re.split(r"(^\| library \| kinds .*\n(?:\|.*\n)*)", page, flags=re.M)
    header, rule, *lines = table(rows).splitlines(keepends=True)

    def name(line):
        return line.split()[1]

    kept = [line for line in old.splitlines(True)[2:] if name(line) not in map(name, lines)]
    lines = sorted(kept + lines, key=lambda line: list(LIBRARIES).index(name(line)))
    return "".join([before, header, rule, *lines, after])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(LIBRARIES)}; by default all")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS), type=_form)
    parser.add_argument("--only", default="*", help="a pattern for the ids of the suite's items")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--write", action="store_true", help="put the rows into the README")
    given = parser.parse_args()
    if unknown := set(given.names) - LIBRARIES.keys():
        parser.error(f"{min(unknown)} is not one of {', '.join(LIBRARIES)}")
    if given.write and (given.only, given.forms) != ("*", list(FORMS)):
        parser.error("--write takes whole libraries: leave out --only and --forms")
    work = (
        delayed(rows_of)(n, given.forms, given.only, given.seed) for n in given.names or LIBRARIES
    )
    try:
        rows = [row for some in Parallel(given.jobs, batch_size=1)(work) for row in some]
    except MissingError as error:
        parser.error(f"this {error}")
    print(table(rows), end="")
    if given.write:
        PAGE.write_text(merged(PAGE.read_text("utf-8"), rows), "utf-8")


def _form(typed):
    return typed.replace("nu-", "ν-").replace("epsilon-", "ε-").replace("one-", "one ")


if __name__ == "__main__":
    main()
