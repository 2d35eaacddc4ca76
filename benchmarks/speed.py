"""Time svmcheck against its peers, in one process, and compare the answers.

    pip install -e ".[peers,benchmarks]"
    python -m benchmarks.speed [JOB ...]    such as audit-rbf; a wrong name lists them all

All the jobs take twenty minutes on 2 cores. A peer is another way to do the same work, and
"intelex" is scikit-learn-intelex. The two take turns in one warmed-up process, with all cores
available. Each time is the least of 7 turns, or of as many as start within 30 s. A peer's serial
leave-one-out fits are timed on 100 rows, and scaled up.

C is 1 unless stated, and γ is "scale". A peer runs at its default tolerance. In the last column,
"gap" is the relative duality gap that `solve` certified, and "peer" is how far the peer's objective
lies above the optimum, also relative.

The data is made in data.py. A size alone means `make_classification` with 5% of its labels redrawn,
which leaves 9,301 support vectors among 20,000 rows under RBF; the "separated" set has 337. The
TF-IDF rows are synthetic too. The SVC with a million rows is given the answer of `solve`, since its
own fit would take hours.
"""

import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import cvxpy as cp
import numpy as np
from joblib import Parallel, delayed
from rehline import plqERM_Ridge
from sklearn.base import clone
from sklearn.svm import SVC, LinearSVC

import svmcheck
from benchmarks import data
from benchmarks.timing import machine, race

SAMPLED_FOLDS = 100

EXAMPLES = Path(__file__).parents[1] / "examples"

KERNEL_PEERS = {"`SVC`": SVC}
try:
    from sklearnex import svm as intelex

    KERNEL_PEERS["intelex"] = intelex.SVC
except ImportError:
    print("scikit-learn-intelex is not installed, so its rows are left out.", file=sys.stderr)

RBF_DATA = {
    "20,000×50": partial(data.overlapping, 20_000),
    "20,000×50, separated": partial(data.separated, 20_000),
    "MNIST": data.mnist,
}


def row(job, peer, times, answers):
    ours, theirs = times
    ratio = f"{theirs / ours:.3g}× faster" if ours < theirs else f"{ours / theirs:.3g}× slower"
    print(f"| {job} | {ours:.3g} s | {peer} | {theirs:.3g} s | {ratio} | {answers} |", flush=True)


def slacks_differ(result, y, scores):
    slack = np.maximum(1 - np.where(y == 1, scores, -scores), 0)
    return f"{result.verdict}; slacks within {np.abs(result.slack - slack).max():.0e}"


def excess(best, objective):
    low, high = best.objective_bounds
    return f"gap {high / low - 1:.0e}; peer {objective / best.objective - 1:+.0e}"


def audit_rbf():
    for name, load in RBF_DATA.items():
        X, y = load()
        for peer, estimator in KERNEL_PEERS.items():
            model = estimator().fit(X, y)
            calls = partial(svmcheck.audit, model, X, y), partial(model.decision_function, X)
            times, result, scores = race(*calls)
            job = f"`audit`, RBF, {name}"
            row(job, f"{peer}: `decision_function`", times, slacks_differ(result, y, scores))


def audit_linear():
    X, y = data.overlapping(1_000_000)
    problem = svmcheck.Problem(X, y)
    best = svmcheck.solve(problem)
    solution = svmcheck.Solution(best.alpha, best.w, best.b)
    for job, call in {
        "`check`": partial(svmcheck.check, problem, solution),
        "`audit` of an `SVC`": partial(svmcheck.audit, data.as_svc(problem, best), X, y),
    }.items():
        times, result, scores = race(call, partial(np.matmul, X, best.w))
        answers = slacks_differ(result, y, scores + best.b)
        row(f"{job}, linear, 1,000,000×50", "`X @ w`", times, answers)

    audit_of_fit("`LinearSVC`, 200,000×50", LinearSVC(), *data.overlapping(200_000))


def audit_of_fit(name, estimator, X, y):
    model = clone(estimator).fit(X, y)
    times, result, _ = race(partial(svmcheck.audit, model, X, y), partial(estimator.fit, X, y))
    if result.parts:
        answers = parts_differ(result, model, X, y)
    else:
        answers = slacks_differ(result, y, model.decision_function(X))
    row(f"`audit`, {name}", "its fit", times, answers)


def parts_differ(result, model, X, y):
    """The slacks of every part, against those of the model's own scores."""
    if isinstance(model, SVC):  # a pair's score is positive for its first class
        scores = -model.set_params(decision_function_shape="ovo").decision_function(X)
    else:
        scores = model.decision_function(X)
    worst = 0.0
    for part, column in zip(result.parts, scores.T, strict=True):
        margins = np.where(y == part.problem.classes[1], column, -column)
        worst = max(worst, np.abs(part.slack - np.maximum(1 - margins, 0))[part.rows].max())
    return f"{result.verdict}; slacks within {worst:.0e}"


def audit_classes():
    audit_of_fit("`SVC`, 40 classes, 4,000×50", SVC(), *data.in_classes(4000, 40))
    audit_of_fit("`SVC`, 100 classes of 10 rows", SVC(), *data.in_classes(1000, 100))
    audit_of_fit("`LinearSVC(C=0.01)`, MNIST, 10 classes", LinearSVC(C=0.01), *data.mnist(10))
    text = "`LinearSVC`, TF-IDF 12,000×100,000, 20 classes"
    audit_of_fit(text, LinearSVC(), *data.topics(12_000, 20))


def watch():
    X, y = data.digits()
    times, seen, _ = race(partial(data.watched_search, X, y), partial(data.search, X, y))
    answers = f"{seen.verdict}; {len(seen.results)} fits"
    row("`GridSearchCV` of `SVC` on digits, under `watch`", "unwatched", times, answers)


def start_up():
    run = partial(subprocess.run, capture_output=True, text=True, cwd=EXAMPLES)
    audit = [Path(sys.executable).with_name("svmcheck"), "audit", "rings.model", "rings.txt"]
    imports = [sys.executable, "-c", "import numpy, scipy.sparse"]
    times, audited, _ = race(partial(run, [*audit, "-C", "10"]), partial(run, imports))
    job = "`svmcheck audit` of `rings.model`, whole process"
    row(job, "`import numpy, scipy.sparse`", times, audited.stdout.split()[0].lower())


def hinge_objective(problem, w, b):
    penalty = b * b if problem.intercept == "penalized" else 0
    loss = np.maximum(1 - problem.y * (problem.X @ w + b), 0).sum()
    return (w @ w + penalty) / 2 + problem.C * loss


def with_clarabel(problem):
    w, b = cp.Variable(problem.X.shape[1]), cp.Variable()
    loss = cp.sum(cp.pos(1 - cp.multiply(problem.y, problem.X @ w + b)))
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + loss)).solve(solver=cp.CLARABEL)
    return w.value, b.value


def with_estimator(estimator, problem):
    estimator.fit(problem.X, problem.y)
    return estimator.coef_[0], np.ravel(estimator.intercept_)[0]


def with_liblinear(problem):
    intercept = problem.intercept == "penalized"
    return with_estimator(LinearSVC(loss="hinge", fit_intercept=intercept, random_state=0), problem)


def with_rehline(problem):
    model = plqERM_Ridge(loss={"name": "svm"}, C=problem.C)
    model.fit(problem.X, problem.y)
    return model.coef_, 0.0


def linear_race(name, problem, peer, fit):
    times, best, (w, b) = race(partial(svmcheck.solve, problem), partial(fit, problem))
    row(f"`solve`, linear, {name}", peer, times, excess(best, hinge_objective(problem, w, b)))


def solve_linear():
    liblinear = '`LinearSVC(loss="hinge")`', with_liblinear
    problem = svmcheck.Problem(*data.overlapping(10_000))
    linear_race("10,000×50", problem, "cvxpy with Clarabel", with_clarabel)
    if "intelex" in KERNEL_PEERS:
        fit = partial(with_estimator, intelex.SVC(kernel="linear"))
        linear_race("10,000×50", problem, "intelex", fit)
    problem = svmcheck.Problem(*data.overlapping(200_000), intercept="penalized")
    linear_race("200,000×50", problem, *liblinear)
    problem = svmcheck.Problem(*data.overlapping(20_000, 1000), C=0.01, intercept="none")
    linear_race("no intercept, 20,000×1,000, C = 0.01", problem, "ReHLine", with_rehline)
    problem = svmcheck.Problem(*data.topics(50_000, 2), intercept="none")
    linear_race("no intercept, TF-IDF 50,000×100,000", problem, *liblinear)


def kernel_race(name, problem, peer, estimator, X, y):
    times, best, model = race(partial(svmcheck.solve, problem), partial(estimator.fit, X, y))
    row(f"`solve`, {name}", peer, times, excess(best, svmcheck.audit(model, X, y).objective))


def solve_rbf():
    for name, load in RBF_DATA.items():
        X, y = load()
        for peer, estimator in KERNEL_PEERS.items():
            kernel_race(f"RBF, {name}", data.rbf(X, y), peer, estimator(), X, y)


def solve_free():
    """Thousands of free support vectors. `SVC` would take minutes."""
    if "intelex" not in KERNEL_PEERS:
        return
    X, y = data.overlapping(20_000)
    kernel_race("RBF, 20,000×50, C = 10", data.rbf(X, y, 10), "intelex", intelex.SVC(C=10), X, y)
    X, y = data.friedman(10_000)
    name, peer = "SVR, RBF, 10,000×10, C = 10, γ = 1.2", intelex.SVR(C=10, gamma=1.2)
    kernel_race(name, data.regression(X, y), "intelex", peer, X, y)


def solve_exact():
    problem = svmcheck.Problem(*data.overlapping(30, 4), C=10)
    times, exact, primal = race(*(partial(svmcheck.solve, problem, m) for m in ("exact", "primal")))
    row(
        '`solve(method="exact")`, 30×4',
        "the primal in cvxpy",
        times,
        excess(exact, primal.objective),
    )


def wrong_without(estimator, problem, left_out):
    X, y, rest = problem.X, problem.y, np.arange(len(problem.y)) != left_out
    model = estimator(C=problem.C, gamma=problem.kernel.gamma).fit(X[rest], y[rest])
    return model.predict(X[[left_out]])[0] != y[left_out]


def loo():
    """All n fits run on all cores. Fits one at a time are timed on a sample, and scaled up."""
    for name, (X, y) in {"569×30": data.cancer(), "2,000×50": data.overlapping(2000)}.items():
        for C in (1, 10):
            problem, job, n = data.rbf(X, y, C), f"`leave_one_out`, {name}, C = {C}", len(y)
            count = partial(svmcheck.leave_one_out, problem)
            sample = np.linspace(0, n - 1, SAMPLED_FOLDS).astype(int)
            for peer, estimator in KERNEL_PEERS.items():
                fit = partial(wrong_without, estimator, problem)
                fits = partial(np.vectorize(fit, otypes=[bool]), sample)
                (ours, theirs), counted, wrong = race(count, fits)
                same = np.sum(wrong == np.isin(sample, counted.error_rows))
                answers = f"{same} of {len(sample)} rows agree"
                row(job, f"{peer}: n fits", (ours, theirs * n / len(sample)), answers)
            tasks = [delayed(wrong_without)(SVC, problem, i) for i in range(n)]
            times, counted, wrong = race(count, partial(Parallel(-1, prefer="threads"), tasks))
            answers = f"{counted.errors} and {sum(wrong)} errors"
            row(job, "`SVC`: n fits, in parallel", times, answers)


AUDITS = audit_rbf, audit_linear, audit_classes, watch, start_up
SOLVES = solve_linear, solve_rbf, solve_free, solve_exact, loo
JOBS = {job.__name__.replace("_", "-"): job for job in AUDITS + SOLVES}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(JOBS):
        sys.exit(f"Unknown job {unknown.pop()}. Choose from {', '.join(JOBS)}.")
    warnings.simplefilter("ignore")  # the last column says how far a peer fell short
    print(f"{machine()}\n\n| job | time | peer | its time | ratio | answers |\n{'|---' * 6}|")
    for name in sys.argv[1:] or JOBS:
        JOBS[name]()
