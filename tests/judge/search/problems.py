"""Small problems of every kind at extreme settings, and their exact optima.

Every integer drawn is below 100 in size. Hypothesis mixes larger ones from whatever source files
are loaded into its draws, and a seed would then not repeat.
"""

import copy
import math

import numpy as np
from flint import fmpq
from hypothesis import strategies as st
from scipy import sparse

from svmcheck import Kernel, Problem
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.space import Witness
from svmcheck.model.problem import changed
from svmcheck.solvers.active_set import ActiveSet
from svmcheck.solvers.exact import RationalHessian, solve_exactly
from tests.examples import INTERCEPTS, LOSSES
from tests.oracle import Program, TooFewDigitsError, from_flint

KINDS = ("classification", "regression", "one_class")
KERNELS = ("linear", "rbf", "poly", "conjunctions", "precomputed")

GRID = st.integers(-8, 8).map(lambda k: k / 4)
NUS = st.sampled_from([0.5, 0.3, 0.1, 0.9, 1e-3, 0.999])
SEEDS = st.integers(0, 99)


def powers(least, most):
    return st.integers(least, most).map(lambda k: 10.0**k)


def vectors(elements, n):
    return st.lists(elements, min_size=n, max_size=n).map(np.array)


def mostly(usual, unusual):
    """With everything extreme at once, nearly every optimum would be out of float64's reach."""
    return st.integers(0, 2).flatmap(lambda k: unusual if k == 2 else st.just(usual))


PRICES = st.builds(float.__mul__, powers(-3, 3) | powers(-12, 12), st.sampled_from([1.0, 0.3]))


@st.composite
def tables(draw, n, d):
    """Rows on a grid or just off it, with one far row, uneven columns and an offset."""
    X = draw(vectors(GRID, n * d)).reshape(n, d)
    if jitter := draw(st.sampled_from([1, 0, 1e-2, 1e-6])):
        X = X + jitter * np.random.default_rng(draw(SEEDS)).normal(size=(n, d))
    X[-1] *= draw(mostly(1, powers(1, 6)))
    X = X + draw(mostly(0, powers(1, 8)))
    return X * draw(mostly(1, vectors(powers(-6, 6), d)))


@st.composite
def weights(draw, n):
    """The first two rows always take part."""
    usual = st.sampled_from([1, 0.3, 4, 50]) | powers(-9, 9)
    return np.append(draw(vectors(usual, 2)), draw(vectors(usual | st.just(0), n - 2)))


@st.composite
def features(draw, n, kernels):
    """X and the kernel."""
    name, d = draw(st.sampled_from(kernels)), draw(st.integers(1, 3))
    if name == "precomputed":  # on the grid and in powers of 2, so that it is exactly PSD
        X = draw(vectors(GRID, n * d)).reshape(n, d) * 2.0 ** draw(mostly(0, st.integers(-20, 20)))
        return X @ X.T, name
    X = draw(tables(n, d))
    kernel = Kernel(name)
    if name == "rbf":
        kernel = Kernel(name, gamma=draw(mostly(1, powers(-6, 3))) / (X.var() or 1))
    elif name == "poly":
        kernel = Kernel(name, degree=draw(st.integers(2, 3)), coef0=draw(st.sampled_from([1, 0])))
    return sparse.csr_array(X) if draw(mostly(False, st.just(True))) else X, kernel


@st.composite
def problems(draw, kind, kernels=("linear", "linear", *KERNELS), prices=PRICES, with_nu=False):
    """The ν forms have the hinge, a free intercept and a finite C."""
    n = draw(st.integers(3, 8))
    X, kernel = draw(features(n, kernels))
    options = {"C": draw(prices), "sample_weight": draw(mostly(None, weights(n))), "kind": kind}
    if kind == "one_class":
        return Problem(X, kernel=kernel, nu=draw(NUS), **options)
    if not with_nu:
        options["loss"] = draw(mostly("hinge", st.sampled_from(LOSSES[::-1])))
        options["intercept"] = draw(st.just("free") | st.sampled_from(INTERCEPTS[::-1]))
        options["intercept_scaling"] = draw(mostly(1, powers(-3, 3)))
    if kind == "regression":
        scale = draw(mostly(1, powers(-6, 6)))
        y = scale * (draw(tables(n, 1))[:, 0])
        if with_nu:
            return Problem(X, y, kernel=kernel, nu=draw(NUS), **options)
        epsilon = scale * draw(st.sampled_from([0.1, 0, 1, 1e-4]))
        return Problem(X, y, kernel=kernel, epsilon=epsilon, **options)
    if not with_nu and draw(st.integers(0, 5)) == 5:
        options["C"] = math.inf
    y = np.append([1, -1], draw(vectors(st.sampled_from([-1, 1]), n - 2)))
    if draw(st.integers(0, 3)) == 3:  # balanced but for a hair, so that b hardly matters
        totals = np.where(y > 0, np.sum(y > 0), np.sum(y < 0))
        options["sample_weight"] = (1 + y * draw(st.sampled_from([1e-3, 0]))) / totals
    problem = Problem(X, y, kernel=kernel, **options)
    if not with_nu:
        return problem
    return changed(problem, C=1, nu=draw(NUS | st.just(1)) * Form(problem).largest_nu)


@st.composite
def nearly_level(draw, kernels=("linear", "linear", "rbf", "poly"), prices=PRICES):
    """Problems of any kind whose f* is nearly constant, which random rows hardly ever give.

    Two heavy rows close together are all that holds the weight of the second feature, along which
    the other rows lie far apart. The first feature tells the two groups apart, but only by a hair.
    """
    kind, pairs = draw(st.sampled_from(KINDS)), draw(st.integers(1, 3))
    close, hair = draw(powers(-4, -1)), draw(powers(-7, -1))
    far = 1 + draw(vectors(GRID, pairs)) ** 2
    across = np.append(far, far + 1 if kind == "one_class" else -far)
    along = hair * (1 + draw(vectors(GRID, 2 * pairs)) ** 2)
    X = np.vstack([[[0, close], [0, -close]], np.column_stack([along, across])])
    X = (X + np.array([draw(mostly(1, powers(-2, 2))), 0])) * draw(mostly(1, powers(-3, 3)))
    name = draw(st.sampled_from(kernels))
    kernel = Kernel(name, gamma=1e-3 / X.var()) if name == "rbf" else Kernel(name)
    y = np.append([1, 1], -np.ones(2 * pairs))
    options = {"C": draw(prices), "kernel": kernel, "kind": kind}
    if kind == "one_class":
        return Problem(X, nu=1 / len(X), **options)
    options["sample_weight"] = np.where(y > 0, 3 * pairs, 1)
    options["loss"] = draw(mostly("hinge", st.sampled_from(LOSSES[::-1])))
    options["intercept"] = draw(mostly("free", st.sampled_from(INTERCEPTS[::-1])))
    return Problem(X, y, epsilon=0.5 if kind == "regression" else None, **options)


def optimum(problem):
    """None if the margin is hard and cannot be met, or the oracle cannot confirm an optimum."""
    return _solved(Program(problem))


def retargeted(truth, moves):
    """The optimum of the problem whose margin targets are moved by so much."""
    program = copy.copy(truth.program)
    program.target = program.target + moves * truth.rho
    return _solved(program)


def early_stop(truth, steps):
    """The coefficients after so many steps of the active-set method."""
    H = _hessian(truth.program)
    run = ActiveSet(H, 0 * H.y, H.form.active)
    run.run(steps)
    return truth.program.coef(np.array([from_flint(a) for a in run.alpha])) / truth.rho


def _solved(program):
    H = _hessian(program)
    found = solve_exactly(H, H.form.active)
    try:
        return program.confirmed(found) if isinstance(found, Witness) else None
    except TooFewDigitsError:
        return None


def _hessian(program):
    H = RationalHessian(
        Form(changed(program.problem, C=1) if program.normalises else program.problem)
    )
    H.exact = copy.copy(H.exact)  # the product may have a use for its own
    H.exact.fixed_target = np.array([fmpq(t.numerator, t.denominator) for t in program.target])
    H._at_zero = H.y * H.exact.fixed_target
    return H
