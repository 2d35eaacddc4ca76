"""Time and memory at the usual sizes and at ten times those. It needs Linux.

    python -m benchmarks.growth [WORDS]    only the jobs whose name has these words

Each job runs in a process of its own, on a memory-mapped X, after a small one that loads the
libraries. Its memory is the peak beyond what the process then holds: the data and the model. A job
that takes over three minutes is stopped, and has its peak until then.

Each is timed once. X has 50 columns unless its name says otherwise, and the one with a million has
50 entries in each row. MNIST and the digits are enlarged with copies that are moved by some pixels.
Where `as_svc` appears, an SVC is given the answer of `solve`, since its own fit could take hours.
"""

import ctypes
import re
import signal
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


def posed(function, pose, X, y):
    """The problem is made in the job's own process, where X is a memory map."""
    return function(pose(X, y))


def linear_job(X, y, **settings):
    return partial(posed, svmcheck.solve, partial(svmcheck.Problem, **settings), X, y)


def rbf_job(function, C, rows):
    X, y = data.overlapping(rows)
    pose = partial(svmcheck.Problem, C=C, kernel=data.rbf(X, y).kernel)
    return partial(posed, function, pose, X, y)


JOBS = {
    "`audit`, RBF": (audit_rbf, 20_000, 200_000),
    "`audit`, RBF, five classes": (lambda n: audit_fitted(SVC(), *five_classes(n)), 200_000),
    "`audit`, precomputed, definite": (partial(audit_precomputed, 50), 2_000, 5_000, 10_000),
    "`audit`, precomputed, singular": (partial(audit_precomputed, 2), 2_000, 5_000, 10_000),
    "`audit`, linear `SVC`": (audit_linear, 200_000, 1_000_000, 10_000_000),
    "`audit`, linear `SVC`, wrong C": (lambda n: partial(audit_linear(n), C=3), 20_000, 200_000),
    "`audit`, RBF, wrong C": (lambda n: partial(audit_rbf(n), C=3), 2_000, 20_000),
    "`audit`, `LinearSVC`": (
        lambda n: audit_fitted(LinearSVC(), *data.overlapping(n)),
        200_000,
        2_000_000,
    ),
    "`audit`, `LinearSVC`, a million sparse columns": (
        lambda n: audit_fitted(LinearSVC(), *data.documents(n, 10**6)),
        200_000,
    ),
    "`audit`, `SVC`, 40 classes": (
        lambda n: audit_fitted(SVC(), *data.in_classes(n, 40)),
        4_000,
        40_000,
    ),
    "`audit`, `SVC`, 100 classes": (
        lambda n: audit_fitted(SVC(), *data.in_classes(n, 100)),
        1_000,
        10_000,
    ),
    "`audit`, `LinearSVC(C=0.01)`, MNIST, 10 classes": (
        lambda n: audit_fitted(LinearSVC(C=0.01), *data.shifted(*data.mnist(10), n)),
        5_000,
        50_000,
    ),
    "`audit`, `LinearSVC`, TF-IDF, 20 classes": (
        lambda n: audit_fitted(LinearSVC(), *data.topics(n, 20)),
        12_000,
        120_000,
    ),
    "`GridSearchCV` on digits, under `watch`": (
        lambda n: partial(data.watched_search, *data.shifted(*data.digits(), n)),
        1_797,
        17_970,
    ),
    "`solve`, linear": (lambda n: linear_job(*data.overlapping(n)), 200_000, 2_000_000),
    "`solve`, linear, no intercept, 1,000 columns, C = 0.01": (
        lambda n: linear_job(*data.overlapping(n, 1000), C=0.01, intercept="none"),
        20_000,
        200_000,
    ),
    "`solve`, linear, no intercept, TF-IDF": (
        lambda n: linear_job(*data.topics(n, 2), intercept="none"),
        50_000,
        500_000,
    ),
    "`solve`, RBF": (partial(rbf_job, svmcheck.solve, 1), 20_000, 200_000),
    "`solve`, RBF, C = 10": (partial(rbf_job, svmcheck.solve, 10), 20_000, 200_000),
    "`solve`, SVR, RBF, 10 columns, C = 10": (
        lambda n: partial(posed, svmcheck.solve, data.regression, *data.friedman(n)),
        10_000,
        100_000,
    ),
    "`leave_one_out`, RBF": (partial(rbf_job, svmcheck.leave_one_out, 1), 2_000, 20_000),
}
WARM_UP_ROWS = 1500
LONGEST = 180  # seconds


def megabytes(field):
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measured(folder):
    joblib.load(folder / "warm-up")()
    job = joblib.load(folder / "job", mmap_mode="r")
    joblib.hash(job)  # reads the files in, so that they count as held
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    held = megabytes("VmRSS")
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(LONGEST)
    seconds, answer = timed(partial(outcome, job))
    return seconds, megabytes("VmHWM") - held, answer


def outcome(job):
    try:
        answer = job()
    except KeyboardInterrupt:
        return "stopped"
    except svmcheck.SolverError:
        return "not certified"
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
