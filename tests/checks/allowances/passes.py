"""Each way of evaluating f, and the errors that it reports."""

import numpy as np
from scipy import sparse

from svmcheck import Kernel, Problem
from svmcheck.checks import rbf
from svmcheck.checks.bulk import BulkSpace
from svmcheck.checks.form import Form
from svmcheck.checks.function import Function
from svmcheck.checks.kernel_space import ExtendedSpace, SplitSpace, float_space
from svmcheck.checks.precise import PreciseSpace


def waves(*shape, phase=1):
    """Numbers of no pattern, which unlike a random stream no library can change."""
    return np.sin(phase * np.arange(1, np.prod(shape) + 1) ** 1.5).reshape(shape)


def table(n=9, d=3, kernel="linear", storage=np.asarray, **options):
    X = waves(n, d) + 0.6 * (-1) ** np.arange(d)
    X[np.abs(waves(n, d, phase=2)) < 0.4] = 0
    return Problem(storage(X), np.arange(n) % 2, kernel=kernel, **options)


def wide(kernel):
    """Rows that stay sparse, with one mostly full column."""
    X = np.where(waves(9, 600) > 0.9995, 0.7, 0.0)
    X[1:, 0] = 2 + waves(8)
    return Problem(sparse.csr_array(X), np.arange(9) % 2, kernel=kernel)


def stored(n=9):
    """Singular, so it needs a lift."""
    return Problem(waves(n, 3) @ waves(n, 3).T, np.arange(n) % 2, kernel="precomputed")


def precise(form):
    return PreciseSpace(float_space(form))


RBF = Kernel("rbf", gamma=0.3)
POLY = Kernel("poly", gamma=0.3, degree=3, coef0=0.7)
BLAS, COMPILED = {"_SMALL_PASS": 0}, {"_SMALL_PASS": 0, "_LARGE_PASS": 0}
PASSES = {
    "linear, centred": (table(), float_space),
    "linear, in blocks": (table(600), float_space),
    "linear, not centred": (table(intercept="none"), float_space),
    "linear, sparse": (wide("linear"), float_space),
    "linear, bulk": (table(), BulkSpace),
    "linear, bulk in tiles": (table(600), BulkSpace),
    "linear, precise": (table(), precise),
    "rbf, differences": (table(kernel=RBF), float_space),
    "rbf, BLAS": (table(kernel=RBF), float_space, BLAS),
    "rbf, compiled": (table(kernel=RBF), float_space, COMPILED),
    "rbf, sparse": (wide(RBF), float_space),
    "rbf, split": (table(kernel=RBF), SplitSpace),
    "rbf, extended": (table(kernel=RBF), ExtendedSpace),
    "rbf, precise": (table(kernel=RBF), precise),
    "poly": (table(kernel=POLY), float_space),
    "poly, sparse": (wide(POLY), float_space),
    "sigmoid": (table(kernel=Kernel("sigmoid", gamma=-0.4, coef0=-0.5)), float_space),
    "conjunctions": (table(kernel="conjunctions"), float_space),
    "conjunctions, sparse": (wide("conjunctions"), float_space),
    "callable": (table(kernel=lambda A, B: A @ B.T - 0.1), float_space),
    "precomputed": (stored(), float_space),
    "precomputed, extended": (stored(), ExtendedSpace),
    "precomputed, precise": (stored(), precise),
}


def measure_pass(magnified, problem, space_of, route=()):
    with magnified() as patch:
        for name, value in dict(route).items():
            patch.setattr(rbf, name, value)
        space, (n, d) = space_of(Form(problem)), problem.X.shape
        c = waves(n, phase=3) * (np.arange(n) != 4)
        found = {
            "geometry": [space.lengths.sum(), space.radius, space.centre_length],
            "norms": [space.centred_norm(c), space.reach(c)],
        }
        functions = {"c": Function(c, b=-0.7)}
        if space.form.linear:
            functions["w"] = Function(w=waves(d, phase=4), b=-0.7)
        for name, f in functions.items():
            scores, new_rows = space.scores(f), space.scores_at(f, problem.X[:4] * 0.9)
            found[name] = [scores.error.sum(), scores.drift, *scores.norm2, scores.w_error]
            found[f"{name}, new rows"] = np.sum(new_rows, axis=1)
        return found
