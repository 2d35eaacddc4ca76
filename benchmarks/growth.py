"""Time and memory at the usual sizes and at ten times those. It needs Linux.

    python -m benchmarks.growth [WORDS]    only the jobs whose name has these words

Each job runs in a process of its own, on a memory-mapped X, after a small one that loads the
libraries. Its memory is the peak beyond what the process then holds: the data and the model.
"""

import ctypes
import re
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import joblib
import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, LinearSVC

import svmcheck
from benchmarks import data
from benchmarks.timing import machine, timed


def audit_rbf(rows):
    X, y = data.overlapping(rows)
    problem = data.rbf(X, y)
    return partial(svmcheck.audit, data.as_svc(problem, svmcheck.solve(problem)), X, y)


def audit_linear(rows):
    X, y = data.overlapping(rows)
    problem = svmcheck.Problem(X, y)
    return partial(svmcheck.audit, data.as_svc(problem, svmcheck.solve(problem)), X, y)


def audit_fitted(model, X, y):
    return partial(svmcheck.audit, model.fit(X, y), X, y)


def audit_precomputed(columns, rows):
    """With few columns the matrix is singular to rounding, and its proof needs the residual."""
    X, y = data.overlapping(rows)
    return audit_fitted(SVC(kernel="precomputed"), rbf_kernel(X[:, :columns]), y)


def five_classes(rows):
    generator = np.random.default_rng(0)
    y = generator.integers(5, size=rows)
    return generator.normal(size=(rows, 50)) + 7 * np.eye(5, 50)[y], y


def solve_linear(X, y):
    return svmcheck.solve(svmcheck.Problem(X, y))


def on_rbf(function, gamma, X, y):
    return function(svmcheck.Problem(X, y, kernel=svmcheck.Kernel("rbf", gamma=gamma)))


def rbf_job(function, rows):
    X, y = data.overlapping(rows)
    return partial(on_rbf, function, data.rbf(X, y).kernel.gamma, X, y)


JOBS = {
    "`audit`, RBF": (audit_rbf, 20_000, 200_000),
    "`audit`, RBF, five classes": (lambda n: audit_fitted(SVC(), *five_classes(n)), 200_000),
    "`audit`, precomputed, definite": (partial(audit_precomputed, 50), 2_000, 5_000, 10_000),
    "`audit`, precomputed, singular": (partial(audit_precomputed, 2), 2_000, 5_000, 10_000),
    "`audit`, linear `SVC`": (audit_linear, 200_000, 1_000_000, 10_000_000),
    "`audit`, `LinearSVC`": (
        lambda n: audit_fitted(LinearSVC(), *data.overlapping(n)),
        200_000,
        2_000_000,
    ),
    "`audit`, `LinearSVC`, a million sparse columns": (
        lambda n: audit_fitted(LinearSVC(), *data.documents(n, 10**6)),
        200_000,
    ),
    "`solve`, linear": (
        lambda n: partial(solve_linear, *data.overlapping(n)),
        200_000,
        2_000_000,
    ),
    "`solve`, RBF": (partial(rbf_job, svmcheck.solve), 20_000, 200_000),
    "`leave_one_out`, RBF": (partial(rbf_job, svmcheck.leave_one_out), 2_000, 20_000),
}
WARM_UP_ROWS = 1500


def megabytes(field):
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measured(folder):
    joblib.load(folder / "warm-up")()
    job = joblib.load(folder / "job", mmap_mode="r")
    joblib.hash(job)  # reads the files in, so that they count as held
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    held = megabytes("VmRSS")
    seconds, answer = timed(job)
    return seconds, megabytes("VmHWM") - held, outcome(answer)


def outcome(answer):
    if isinstance(answer, svmcheck.Optimum):
        return f"gap {answer.objective_bounds.high / answer.objective_bounds.low - 1:.0e}"
    if isinstance(answer, svmcheck.LeaveOneOut):
        return f"{answer.errors:,} errors, {len(answer.undecided_rows)} undecided"
    return answer.verdict


def main(words):
    print(f"{machine()}\n\n| job | rows | time | memory | answer |\n{'|---' * 5}|")
    for name, (make, *sizes) in JOBS.items():
        for rows in sizes if all(word in name for word in words) else ():
            with tempfile.TemporaryDirectory() as folder:
                joblib.dump(make(WARM_UP_ROWS), Path(folder, "warm-up"))
                joblib.dump(make(rows), Path(folder, "job"))
                with ProcessPoolExecutor(1, get_context("spawn")) as process:
                    seconds, memory, answer = process.submit(measured, Path(folder)).result()
            line = f"| {name} | {rows:,} | {seconds:.3g} s | {memory:,.0f} MB | {answer} |"
            print(line, flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(sys.argv[1:])
