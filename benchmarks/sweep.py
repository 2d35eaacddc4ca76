"""Audit real fits of every kind, and hold each verdict to an optimum that svmcheck had no part in.

    python -m benchmarks.sweep

There are 416 scikit-learn fits on 150 rows each, many of them badly scaled or stopped early. The
optimum comes from Clarabel, on the textbook primal of primal.py. It is a fault if a pass by the
forward theorem is further from that than the theorem allows, if a failure by distance is nearer
than a failure must be, or if `verify.py` rejects a proof. Passes by the backward theorem promise no
such distance, but theirs is measured too.
"""

import argparse
import json
import tempfile
import warnings
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn import datasets
from sklearn.base import is_classifier, is_regressor
from sklearn.linear_model import SGDClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

import svmcheck
from benchmarks.primal import Primal, features
from svmcheck.verify import NoProof, NotProven, verify

ROWS = 150
ROOT_TOL = 0.1
CONSTANT = 1e-7  # of the yardstick: a spread of f* that Clarabel cannot tell from 0
ZERO = 1e-6  # and scores that it cannot tell from 0
SLACK = 1.01  # on each limit, for Clarabel's own error


def sample(X, y):
    rows = np.random.default_rng(0).permutation(len(X))[:ROWS]
    return X[rows], y[rows]


def classes():
    X, y = sample(*datasets.load_breast_cancer(return_X_y=True))
    yield "cancer", scale(X), y
    X, y = sample(*datasets.load_wine(return_X_y=True))
    yield "wine", scale(X), y == 1
    yield "wine, unscaled", X, y == 1
    X, y = sample(*datasets.load_iris(return_X_y=True))
    yield "iris", X, y == 1
    X, y = sample(*datasets.load_digits(return_X_y=True))
    yield "digits", X / 16, y == 8
    X, y = sample(*datasets.load_diabetes(return_X_y=True))
    yield "diabetes", scale(X), y > 140
    yield "moons", *datasets.make_moons(ROWS, noise=0.3, random_state=0)
    rng = np.random.default_rng(0)
    yield "noise", rng.normal(size=(ROWS, 3)), rng.random(ROWS) < 0.2


def targets():
    X, t = sample(*datasets.load_diabetes(return_X_y=True))
    yield "diabetes", scale(X), t
    yield "diabetes, scaled", scale(X), scale(t)
    yield "friedman", *datasets.make_friedman1(ROWS, noise=0.5, random_state=0)
    X, t = datasets.make_regression(ROWS, 5, noise=5, random_state=0)
    yield "small targets", X, t / 1000


def fits():
    """Each is a name, a model and its data. A model without C has the library's default."""
    kernels, costs = ("linear", "rbf", "poly"), ({"C": 0.01}, {}, {"C": 100})
    for name, X, y in classes():
        largest = 2 * min(y.mean(), 1 - y.mean())
        models = [SVC(kernel=kernel, **C) for kernel, C in product(kernels, costs)]
        models += [SVC(kernel=kernel, class_weight="balanced") for kernel in kernels]
        models += [SVC(max_iter=steps) for steps in (20, 60)]
        models += [NuSVC(kernel=k, nu=s * largest) for k, s in product(kernels, (0.3, 0.8))]
        for loss, C in product(("hinge", "squared_hinge"), costs):
            models.append(LinearSVC(loss=loss, random_state=0, **C))
        models += [LinearSVC(fit_intercept=False, random_state=0)]
        models += [SGDClassifier(random_state=0, **a) for a in ({}, {"alpha": 0.1}, {"alpha": 2})]
        models += [OneClassSVM(kernel=k, **nu) for k, nu in product(kernels, ({}, {"nu": 0.1}))]
        models += [OneClassSVM(gamma=gamma / X.var()) for gamma in (1e-3, 3)]
        yield from ((name, model, X, 1 * y) for model in models)
    for name, X, t in targets():
        models = [kind(kernel=k, **C) for kind, k, C in product((SVR, NuSVR), kernels, costs)]
        models += [SVR(epsilon=0), SVR(epsilon=0, C=1000), NuSVR(nu=0.9), NuSVR(nu=0.1)]
        for loss, C in product(("epsilon_insensitive", "squared_epsilon_insensitive"), costs):
            models.append(LinearSVR(loss=loss, random_state=0, **C))
        yield from ((name, model, X, t) for model in models)


def nearest_optimum(model, X, y, f):
    """The optimum that is nearest to the scores f: its scores, w, b and ε. None if f* is 0."""
    primal = Primal(model, X, y)
    w, sides = primal.solved()
    g, units = primal.Phi @ w, np.maximum(np.abs(f), 1) if is_classifier(model) else 1
    if not primal.target.any() and np.abs(g).max() < ZERO:
        return None
    optima = []
    for ends in product(*sides):
        b, half_width = (ends[0] + ends[-1]) / 2, (ends[0] - ends[-1]) / 2
        rho = -half_width if primal.nu_svc else 1
        optima.append(((g + b) / rho, w / rho, b / rho, max(primal.epsilon, half_width)))
    return min(optima, key=lambda optimum: np.max(np.abs(f - optimum[0]) / units))


def distances(model, X, y):
    """From the optimum: as multiples of what a pass allows, and of where a failure starts."""
    f = model.predict(X) if is_regressor(model) else model.decision_function(X)
    if (found := nearest_optimum(model, X, y, f)) is None:
        return (np.abs(f).max() / ZERO,) * 2
    best, w, b, epsilon = found
    apart, margin, yardstick = np.abs(f - best).max(), best.std(), abs(b)
    if is_classifier(model):
        apart, margin, yardstick = np.max(np.abs(f - best) / np.maximum(np.abs(f), 1)), 1, 1
    elif is_regressor(model):
        margin = max(epsilon, np.median(np.abs(y - best)))
        size = np.median(np.abs(y - np.median(y)))
        margin = yardstick = margin if margin > size / 1e4 else size / 100
    if best.std() <= CONSTANT * yardstick:
        return apart / (ROOT_TOL**2 * yardstick), apart / (ROOT_TOL * yardstick)
    if getattr(model, "kernel", "linear") == "linear":
        own = np.ravel(model.coef_)
    else:
        own = np.ravel(model.dual_coef_) @ features(model, X)[model.support_]
    turn = np.linalg.norm(own - w) / np.linalg.norm(w)
    return tuple(max(apart / unit, turn) / ROOT_TOL for unit in (min(margin, best.std()), margin))


def is_proven(result):
    with tempfile.TemporaryDirectory() as folder:
        result.save_proof(path := Path(folder, "proof.json"))
        try:
            return bool(verify(json.loads(path.read_text())))
        except (NoProof, NotProven):
            return False


def examined(name, model, X, y):
    warnings.simplefilter("ignore")
    if hasattr(model, "kernel") and model.max_iter < 0:
        model.set_params(max_iter=10**6)  # an unscaled linear fit would take minutes
    result = svmcheck.audit(model.fit(X, y), X, y)
    passing, failing = distances(model, X, y)
    by_distance = any(f.claim == "distance" and f.status == "fail" for f in result.findings)
    faults = {
        "a pass breaks the forward theorem": result.theorem == "forward" and passing > SLACK,
        "a failure by distance is near": by_distance and failing < 1 / SLACK,
        "the proof is rejected": not is_proven(result),
    }
    for fault in (fault for fault, found in faults.items() if found):
        print(f"{fault}: {model} on {name}, {passing:.3g}, {failing:.3g}", flush=True)
    if result.verdict == "inconclusive":
        print(f"inconclusive: {model} on {name}. {result.summary}", flush=True)
    untouched = model.get_params().get("C", 1) == 1 and not 0 < model.max_iter < 1000
    untouched &= (
        getattr(model, "alpha", 1e-4) == 1e-4 and getattr(model, "gamma", "scale") == "scale"
    )
    return result.theorem or result.verdict, untouched, passing, sum(faults.values())


def each_examined(examine, fits, description):
    """Those of the fits that the command line asks for, in parallel."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--every", type=int, default=1, help="take one fit in so many")
    arguments = parser.parse_args()
    jobs = (delayed(examine)(*fit) for fit in list(fits)[:: arguments.every])
    return Parallel(arguments.jobs)(jobs)


def main():
    rows = each_examined(examined, fits(), __doc__)
    for title, some in ("all", rows), ("default C and solver", [row for row in rows if row[1]]):
        print(f"{title}: {len(some)} fits,", dict(Counter(row[0] for row in some)))
    for theorem in ("backward", "forward"):
        shares = [row[2] for row in rows if row[0] == theorem]
        beyond, furthest = sum(share > SLACK for share in shares), max(shares)
        print(f"{theorem}: {beyond} past the forward limit, the furthest at {furthest:.2g}")
    print(f"faults: {sum(row[3] for row in rows)}")


if __name__ == "__main__":
    main()
