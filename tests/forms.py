"""Small problems and fits, for the tests of the forms that a solution can take."""

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

from svmcheck import Kernel, Problem, strategies
from svmcheck.judge.rule import Terms, judge
from svmcheck.model.solution import settled
from svmcheck.solvers import proposals
from svmcheck.solvers.optimum import witness_of

RBF, POLY = Kernel("rbf", gamma=0.5), Kernel("poly", degree=2, gamma=0.5, coef0=1)
KERNELS = {"linear": Kernel(), "rbf": RBF, "poly": POLY}


def blobs(kernel="linear", n=12, d=2, **options):
    """Unbalanced classes that overlap, away from the origin."""
    y = np.where(np.arange(n) % 3, 1, -1)
    X = np.random.default_rng(3).normal(size=(n, d)) + 0.8 * y[:, None] + 1
    return Problem(X, y, kernel=kernel, **options)


def fitted(problem):
    k = problem.kernel
    model = SVC(C=problem.C, kernel=k.name, gamma=k.gamma, degree=k.degree, coef0=k.coef0)
    return model.fit(problem.X, problem.y, problem.sample_weight)


def drawn(family, kernel, count):
    """Seeded problems of one degenerate family, or of the overlapping or separable kind."""
    found = []
    options = {
        "kernels": st.just(kernel),
        "C": st.sampled_from([1.0, 1 / 64, 8.0]),
        "weighted": st.booleans(),
    }
    whole = getattr(strategies, f"{family}_problems", None)
    strategy = whole(**options) if whole else strategies.degenerate_problems(family, **options)

    @seed(0)
    @settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def draw(problem):
        found.append(problem)

    draw()
    return found


def decided(problem, solution, tol=0.01, *, propose=proposals, accuracy=0.0):
    """The decision that `check` words, without the cost of a diagnosis."""
    terms = Terms(tol, propose, accuracy)
    return judge(problem, settled(problem, solution), terms, witness_of(solution))


def verdict(problem, solution):
    return decided(problem, solution).verdict
