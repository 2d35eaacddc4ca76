"""Kernels are dot products of features."""

import math
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from svmcheck.arithmetic.rational import ZERO, is_psd, is_rational, nearest_floats, rational
from svmcheck.arithmetic.space import Rationals
from svmcheck.model.kernel import Kernel
from svmcheck.model.problem import changed
from svmcheck.theory.claim import Claim, Data, Example
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, equal, not_applicable, show, true, within
from svmcheck.theory.programs import identity
from svmcheck.theory.theorems.common import (
    CONJUNCTIONS,
    CUBIC,
    LINEAR,
    QUADRATIC,
    QUARTIC,
    RBF,
    SLIDES,
    SOFT,
    as_floats,
    exact_data,
    quarters,
)
from svmcheck.theory.tolerances import RBF_ENTRY_ERROR

_POLYNOMIALS = {"quadratic": QUADRATIC, "cubic": CUBIC, "quartic": QUARTIC}


def _features(kernel: Kernel, x: Rationals) -> Rationals:
    """φ(x). Ordered products need no irrational multinomial weights, as monomials would."""
    if kernel.name == "conjunctions":
        terms = [subset for size in range(len(x) + 1) for subset in combinations(x, size)]
    else:  # gamma and coef0 are squares
        factors = np.r_[rational(math.sqrt(kernel.coef0)), rational(math.sqrt(kernel.gamma)) * x]
        terms = list(product(factors, repeat=int(kernel.degree)))
    return np.array([math.prod(term, start=ZERO + 1) for term in terms], dtype=object)


def kernel_trick(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    X, _ = exact_data(example.problem)
    points = np.vstack([X, quarters(example.random(), 2, X.shape[1])])
    floats = nearest_floats(points.ravel()).reshape(points.shape)
    for clause, kernel in (*_POLYNOMIALS.items(), ("all conjunctions", CONJUNCTIONS)):
        Phi = np.array([_features(kernel, x) for x in points])
        if (training := as_floats(Phi[: len(X)])) is None:
            yield not_applicable(clause, "float64 cannot hold the features")
            continue
        implicit = oracle.fit(changed(example.problem, kernel=kernel))
        explicit = oracle.fit(changed(example.problem, X=training))
        yield equal(clause, implicit.scores_at(floats), Phi @ explicit.w)
        yield equal(clause, implicit.b_interval, explicit.b_interval)


def kernel_psd(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    kernels = {"linear": LINEAR, **_POLYNOMIALS, "all conjunctions": CONJUNCTIONS, "RBF": RBF}
    for clause, kernel in kernels.items():
        K = oracle.gram(changed(example.problem, kernel=kernel))
        if is_rational(kernel):
            yield true(clause, is_psd(K), f"K = {show(K)}")
            continue
        # The residual is a shift of the eigenvalues that leaves none negative.
        tolerance = len(K) * RBF_ENTRY_ERROR
        shifts = (s for s in (0.0, tolerance) if is_psd(K + rational(s) * identity(len(K))))
        yield within(clause, next(shifts, math.inf), tolerance, f"K = {show(K)}")


CLAIMS = (
    Claim(
        id="kernel-trick",
        statement="The SVM with a kernel is the linear SVM on that kernel's explicit features: "
        "the two have the same optimal f, on new points too.",
        formula=(
            r"K(x, v) = \varphi(x) \cdot \varphi(v)",
            r"\sum_i \alpha_i y_i K(x_i, x) + b = w \cdot \varphi(x) + b",
        ),
        side_conditions=("The kernel is a polynomial or all conjunctions, so φ is finite.",),
        source=SLIDES,
        data=Data(C=SOFT, max_size=6, examples=25),
        check=kernel_trick,
    ),
    Claim(
        id="kernel-psd",
        statement="The linear, polynomial, RBF and all-conjunctions kernels have positive "
        "semi-definite Gram matrices.",
        formula=(r"\sum_{i,j} u_i u_j K(x_i, x_j) \ge 0 \text{ for all } u",),
        side_conditions=("gamma ≥ 0. A polynomial has a whole degree and coef0 ≥ 0.",),
        source=SLIDES,
        data=Data(),
        check=kernel_psd,
    ),
)
