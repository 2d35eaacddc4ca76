"""Time svmcheck against its peers, in one process, and compare the answers.

pip install -e ".[peers,benchmarks]"
python -m benchmarks.speed [audit-rbf audit-linear solve-linear solve-rbf solve-exact loo]
"""

import sys
import warnings
from functools import partial

import cvxpy as cp
import numpy as np
from joblib import Parallel, delayed
from sklearn.svm import SVC, LinearSVC

import svmcheck
from benchmarks import data
from benchmarks.timing import machine, race

SAMPLED_FOLDS = 100

KERNEL_PEERS = {"`SVC`": SVC}
try:
    from sklearnex.svm import SVC as IntelexSVC

    KERNEL_PEERS["intelex"] = IntelexSVC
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

    X, y = data.overlapping(200_000)
    model = LinearSVC().fit(X, y)
    times, result, _ = race(partial(svmcheck.audit, model, X, y), partial(LinearSVC().fit, X, y))
    answers = slacks_differ(result, y, model.decision_function(X))
    row("`audit` of a `LinearSVC`, 200,000×50", "its fit", times, answers)


def hinge_objective(problem, w, b):
    penalty = b * b if problem.intercept == "penalized" else 0
    return (w @ w + penalty) / 2 + np.maximum(1 - problem.y * (problem.X @ w + b), 0).sum()


def with_clarabel(problem):
    w, b = cp.Variable(problem.X.shape[1]), cp.Variable()
    loss = cp.sum(cp.pos(1 - cp.multiply(problem.y, problem.X @ w + b)))
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + loss)).solve(solver=cp.CLARABEL)
    return w.value, b.value


def with_estimator(estimator, problem):
    estimator.fit(problem.X, problem.y)
    return estimator.coef_[0], estimator.intercept_[0]


def solve_linear():
    small = {"cvxpy with Clarabel": with_clarabel}
    if "intelex" in KERNEL_PEERS:
        small["intelex"] = partial(with_estimator, KERNEL_PEERS["intelex"](kernel="linear"))
    liblinear = LinearSVC(loss="hinge", random_state=0)
    large = {'`LinearSVC(loss="hinge")`': partial(with_estimator, liblinear)}
    for rows, intercept, peers in ((10_000, "free", small), (200_000, "penalized", large)):
        X, y = data.overlapping(rows)
        problem = svmcheck.Problem(X, y, intercept=intercept)
        for peer, fit in peers.items():
            times, best, (w, b) = race(partial(svmcheck.solve, problem), partial(fit, problem))
            answers = excess(best, hinge_objective(problem, w, b))
            row(f"`solve`, linear, {rows:,}×50", peer, times, answers)


def solve_rbf():
    for name, load in RBF_DATA.items():
        X, y = load()
        solve = partial(svmcheck.solve, data.rbf(X, y))
        for peer, estimator in KERNEL_PEERS.items():
            times, best, model = race(solve, partial(estimator().fit, X, y))
            answers = excess(best, svmcheck.audit(model, X, y).objective)
            row(f"`solve`, RBF, {name}", peer, times, answers)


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


JOBS = {
    job.__name__.replace("_", "-"): job
    for job in (audit_rbf, audit_linear, solve_linear, solve_rbf, solve_exact, loo)
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(JOBS):
        sys.exit(f"Unknown job {unknown.pop()}. Choose from {', '.join(JOBS)}.")
    warnings.simplefilter("ignore")  # the last column says how far a peer fell short
    print(f"{machine()}\n\n| job | time | peer | its time | ratio | answers |\n{'|---' * 6}|")
    for name in sys.argv[1:] or JOBS:
        JOBS[name]()
