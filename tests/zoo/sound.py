"""Correct solvers that differ in every way that a correct solver may."""

import math

import numpy as np

from examples.smo import smo
from svmcheck import Solution
from tests.zoo import parts


def example(problem):
    return parts.solution_of(parts.gram(problem), problem.y, parts.box(problem))


def interior_point(problem):
    alpha, b = parts.interior_point(parts.gram(problem), problem.y, problem.C)
    return Solution(alpha=alpha, b=b)


def lowest_intercept(problem):
    alpha, _ = parts.optimum(problem)
    return Solution(alpha=alpha, b=parts.intercept_interval(problem, alpha)[0])


def primal_only(problem):
    alpha, b = parts.optimum(problem)
    return Solution(w=parts.weights(problem, alpha), b=b)


def loose_primal(problem):
    alpha, b = smo(parts.gram(problem), problem.y, problem.C, tol=1e-3)
    return Solution(w=parts.weights(problem, alpha), b=b)


def support_rows(problem):
    alpha, b = parts.optimum(problem)
    kept = alpha > 0
    return Solution(alpha=alpha[kept, None], support_vectors=problem.X[kept], b=np.array([[b]]))


def signed_coefficients(problem):
    alpha, b = parts.optimum(problem)
    support = np.flatnonzero(alpha)[::-1]
    return Solution(dual_coef=(alpha * problem.y)[support], support=support, b=b)


def scores_only(problem):
    return Solution(decision_function=parts.scorer(problem, *parts.optimum(problem)))


def labels_only(problem):
    score = parts.scorer(problem, *parts.optimum(problem))
    return Solution(predict=lambda X: np.where(score(X) > 0, 1, -1))


def noisy(problem):
    np.random.seed(0)  # noqa: NPY002
    for epoch in range(200):
        print(f"epoch {epoch}")
    return example(problem)


def squared_hinge(problem):
    return Solution(alpha=parts.squared_hinge_dual(parts.gram(problem), problem.y, problem.C), b=0)


def hard_margin(problem):
    """The shortest w with w·(p − q) ≥ 2 for each positive p and negative q, by least squares."""
    if problem.C < math.inf:
        return example(problem)
    from scipy.optimize import nnls

    p, q = np.nonzero(problem.y[:, None] > problem.y)
    differences = problem.X[p] - problem.X[q]
    scale = np.abs(differences).max() or 1.0
    system = np.vstack([differences.T / scale, np.ones(len(p))])
    goal = np.eye(len(system))[-1]
    shares, _ = nnls(system, goal, maxiter=100 * len(p))
    residual = np.linalg.norm(system @ shares - goal)
    if residual < 1e-9:  # some mean of the differences is 0, so the hulls meet
        raise ValueError("The classes cannot be separated.")
    pulls = 2 * shares / (residual * scale) ** 2
    alpha = np.bincount(np.append(p, q), np.tile(pulls, 2), len(problem.y))
    return Solution(alpha=alpha, b=parts.midpoint(problem, alpha))


def pegasos(problem, steps=4000):
    """Pegasos on whole batches, with the second half of its iterates averaged."""
    signed = problem.y[:, None] * problem.X
    Q = problem.C * signed @ signed.T
    # After t steps, w is C/t times the sum of yx over every violation so far.
    violations, history = np.zeros(len(Q)), np.empty((steps, len(Q)))
    for t in range(steps):
        violations += Q @ violations < max(t, 1)
        history[t] = violations
    shares = (history / np.arange(1, steps + 1)[:, None])[steps // 2 :].mean(axis=0)
    return Solution(w=problem.C * shares @ signed, b=0)


def sampled_pegasos(problem, passes=2000):
    """Pegasos on one row at a time, drawn with replacement. It returns its last iterate."""
    signed = problem.y[:, None] * problem.X
    n = len(signed)
    Q, margins, violations = problem.C * n * signed @ signed.T, np.zeros(n), np.zeros(n)
    for t, i in enumerate(np.random.randint(n, size=n * passes).tolist()):  # noqa: NPY002
        if margins[i] < max(t, 1):
            margins += Q[i]
            violations[i] += 1
    return Solution(w=problem.C / passes * violations @ signed, b=0)


def dual_coordinate_ascent(problem, passes=200):
    """Maximises the dual along one random α at a time, and never tests for convergence."""
    Q = parts.gram(problem) * np.outer(problem.y, problem.y)
    alpha = np.zeros(len(Q))
    for i in np.random.randint(len(Q), size=len(Q) * passes).tolist():  # noqa: NPY002
        step = (1 - Q[i] @ alpha) / Q[i, i] if Q[i, i] else math.inf
        alpha[i] = min(max(alpha[i] + step, 0), problem.C)
    return Solution(alpha=alpha, b=0)


def sgd():
    from sklearn.linear_model import SGDClassifier

    return SGDClassifier(max_iter=1000, tol=None)


def svc():
    from sklearn.svm import SVC

    return SVC()


def svc_in_a_pipeline():
    from sklearn.pipeline import make_pipeline

    return make_pipeline(svc())


def libsvm(problem):
    from libsvm.svmutil import svm_train

    kernel = "-t 0" if problem.kernel.name == "linear" else f"-t 2 -g {problem.kernel.gamma!r}"
    model = svm_train(problem.y.tolist(), problem.X.tolist(), f"-q -c {problem.C!r} {kernel}")
    alpha = np.zeros(len(problem.y))
    alpha[np.array(model.get_sv_indices()) - 1] = np.abs(model.get_sv_coef()).ravel()
    # LIBSVM's scores are positive for whichever label it lists first.
    return Solution(alpha=alpha, b=-model.rho[0] * model.get_labels()[0])
