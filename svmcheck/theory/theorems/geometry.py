"""Hyperplanes, distances and the widest margin. Lengths are squared, to stay rational."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.theory import programs
from svmcheck.theory.claim import Claim, Data, Example
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, not_applicable
from svmcheck.theory.programs import zeros
from svmcheck.theory.theorems.common import (
    HARD,
    LECTURE,
    SEPARABLE,
    both_optima,
    dual_optimum,
    exact_data,
    nearby,
    quarters,
)


def _hyperplane(random: np.random.Generator, d: int) -> tuple[Rationals, Rational]:
    w = quarters(random, d)
    return (w if w.any() else w + 1), quarters(random, 1)[0]


def _offsets(oracle: Oracle, X: Rationals, w: Rationals, b: Rational) -> Rationals:
    """x − p for each row, where p is the nearest point of the hyperplane."""
    return np.array([x - oracle.minimum(programs.projection(x, w, b)).z for x in X])


def _lengths2(rows: Rationals) -> Rationals:
    return np.asarray((rows * rows).sum(axis=1))


def _margin2(X: Rationals, y: Rationals, w: Rationals, b: Rational) -> Rational:
    """The square of the geometric margin, with the margin's sign."""
    least = min(y * (X @ w + b))
    return least * abs(least) / (w @ w) if w.any() else 0


def distance(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    X, _ = exact_data(example.problem)
    X = np.vstack([X, zeros(1, X.shape[1])])  # the origin, which is |b|/‖w‖ away
    w, b = _hyperplane(example.random(), X.shape[1])
    offsets = _offsets(oracle, X, w, b)
    yield equal("the distance is |f(x)|/‖w‖", _lengths2(offsets), (X @ w + b) ** 2 / (w @ w))
    feet = X - offsets
    yield equal("w is orthogonal to the plane", (feet - feet[0]) @ w, 0)
    # Equality in the Cauchy–Schwarz inequality.
    yield equal("the shortest way is along w", (offsets @ w) ** 2, _lengths2(offsets) * (w @ w))


def scale_invariance(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    (X, _), random = exact_data(example.problem), example.random()
    w, b = _hyperplane(random, X.shape[1])
    c = fmpq(*random.integers(1, 1000, size=2).tolist())
    offsets, f = _offsets(oracle, X, w, b), X @ (c * w) + c * b
    yield equal("the predictions are kept", f >= 0, offsets @ w >= 0)
    yield equal("the margin is kept", min(f * f) / ((c * w) @ (c * w)), min(_lengths2(offsets)))


def canonical_margin(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    X, y = exact_data(example.problem)
    primal, fit = both_optima(example.problem, oracle)
    margins = y * (X @ primal.w + primal.b)
    yield equal("the least y·f is 1 in each class", [min(margins[y > 0]), min(margins[y < 0])], 1)
    nearest2 = min(_lengths2(_offsets(oracle, X, primal.w, primal.b)))
    yield equal("the margin is 1/‖w‖", nearest2 * fit.norm2, 1)


def maximum_margin(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem = example.problem
    (X, y), fit = exact_data(problem), dual_optimum(problem, oracle)
    widest = _margin2(X, y, fit.w, fit.b)

    clause, rival = "the perceptron's is no wider", oracle.perceptron(problem)
    if rival.finished:
        yield at_most(clause, _margin2(X, y, rival.w, rival.b), widest)
    else:
        yield not_applicable(clause, "the perceptron was stopped")

    clause = "a perturbed separator's is no wider"
    rivals = (_margin2(X, y, v[:-1], v[-1]) for v in nearby(example.random(), np.r_[fit.w, fit.b]))
    if separators := [margin2 for margin2 in rivals if margin2 > 0]:
        yield at_most(clause, separators, widest)
    else:
        yield not_applicable(clause, "no perturbation separates")

    distance2 = oracle.minimum(programs.nearest_hull_points(oracle.gram(problem), y)).value
    yield equal("it is half the distance between the hulls", widest, distance2 / 4)


CLAIMS = (
    Claim(
        id="distance",
        statement="A point x is |w·x + b|/‖w‖ from the plane w·x + b = 0, to which w is normal.",
        formula=(r"\min_{p\,:\,f(p) = 0} \|x - p\| = \frac{|w \cdot x + b|}{\|w\|}",),
        side_conditions=("w ≠ 0.",),
        source=f"{LECTURE}, (6.1)",
        data=Data(max_size=6),
        check=distance,
    ),
    Claim(
        id="scale-invariance",
        statement="(cw, cb) makes the same predictions as (w, b), with the same geometric margin.",
        formula=(
            r"\operatorname{sign}(cw \cdot x + cb) = \operatorname{sign}(w \cdot x + b)",
            r"\frac{|cw \cdot x + cb|}{\|cw\|} = \frac{|w \cdot x + b|}{\|w\|}",
        ),
        side_conditions=("c > 0 and w ≠ 0.",),
        source=f"{LECTURE}, (6.3) and (6.4)",
        data=Data(max_size=6),
        check=scale_invariance,
    ),
    Claim(
        id="canonical-margin",
        statement="At the optimum the least y·f(x) of each class is 1, and the margin is 1/‖w‖.",
        formula=(
            r"\min_{y_i = {+1}} y_i f(x_i) = \min_{y_i = {-1}} y_i f(x_i) = 1",
            r"\gamma = \min_i \frac{|f(x_i)|}{\|w\|} = \frac{1}{\|w\|}",
        ),
        side_conditions=(SEPARABLE,),
        source=f"{LECTURE}, (6.5) to (6.8)",
        data=Data("separable", C=HARD),
        check=canonical_margin,
    ),
    Claim(
        id="maximum-margin",
        statement="No separator has a wider margin than the SVM, whose margin is half the "
        "distance between the convex hulls of the classes.",
        formula=(
            r"\gamma = \max_{v \ne 0,\,c} \min_i \frac{y_i (v \cdot x_i + c)}{\|v\|}",
            r"\gamma = \frac{1}{2} \min_{p \in H_+,\,q \in H_-} \|p - q\|",
        ),
        side_conditions=(SEPARABLE,),
        source=f"{LECTURE}, (6.2) and (6.3)",
        data=Data("separable", C=HARD),
        check=maximum_margin,
    ),
)
