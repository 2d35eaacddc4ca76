"""Changes to a problem that keep its set of optimal f.

That set is one w with an interval of b, so its least and its greatest member describe it. They
are compared on the training rows and on new points, each moved as the data was.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svmcheck.arithmetic.rational import rationals
from svmcheck.arithmetic.space import Rationals
from svmcheck.model.arrays import Dense, dense
from svmcheck.model.problem import Problem, changed
from svmcheck.theory.claim import Claim, Data, Example
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, equal, not_applicable
from svmcheck.theory.theorems.common import (
    CONJUNCTIONS,
    LINEAR,
    QUADRATIC,
    RBF,
    SOLVABLE,
    as_floats,
    dual_optimum,
    on_rows,
    quarters,
    rotated_in_more_dimensions,
)


def _optimal_f(problem: Problem, oracle: Oracle, points: Dense) -> Rationals:
    fit = oracle.fit(problem)
    return np.asarray(np.add.outer(np.array(fit.b_interval), fit.scores_at(points)))


def invariance(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem, random = example.problem, example.random()
    dual_optimum(problem, oracle)
    (n, d), kernel = problem.X.shape, problem.kernel.name
    points = np.vstack([dense(problem.X), random.integers(-4, 5, size=(2, d))])
    f = _optimal_f(problem, oracle, points)

    shuffled = on_rows(problem, random.permutation(n).tolist())
    yield equal("row order", _optimal_f(shuffled, oracle, points), f)
    swapped = changed(problem, y=-problem.y)
    yield equal("swapped labels negate f", _optimal_f(swapped, oracle, points), -f[::-1])

    row = int(random.integers(n))
    repeated = on_rows(problem, [*range(n), row])
    weighted = changed(problem, sample_weight=1 + (np.arange(n) == row))
    yield equal(
        "a repeated row is a weight of 2",
        _optimal_f(repeated, oracle, points),
        _optimal_f(weighted, oracle, points),
    )

    def moved(clause: str, applies: bool, exact_points: Rationals, **changes: Any) -> Outcome:
        if not applies:
            return not_applicable(clause, f"the kernel is {kernel}")
        if (images := as_floats(exact_points)) is None:
            return not_applicable(clause, "float64 cannot hold the moved rows")
        other = changed(problem, X=images[:n], **changes)
        return equal(clause, _optimal_f(other, oracle, images), f)

    P = rationals(points)
    yield moved("rotation", kernel != "conjunctions", rotated_in_more_dimensions(random, P))
    yield moved("translation", kernel in ("linear", "rbf"), P + quarters(random, d))
    c = 2.0 ** random.choice([-10, -2, -1, 1, 3, 10])  # so that C/c² is exact
    yield moved(
        "X → cX with C → C/c²", kernel == "linear", rationals(c * points), C=problem.C / c**2
    )


CLAIMS = (
    Claim(
        id="invariance",
        statement="The optimal scores stay the same if the rows are reordered, rotated or "
        "translated, or if X → cX with C → C/c². Swapping the labels negates them, and a repeated "
        "row equals a weight of 2.",
        formula=(
            r"\text{For the linear kernel, and } Q^\top Q = I \text{:}",
            r"x \mapsto Qx + t \implies (w, b) \mapsto (Qw, b - Qw \cdot t)",
            r"(x, C) \mapsto (cx, C/c^2) \implies (w, b) \mapsto (w/c, b)",
            r"y \mapsto {-y} \implies (w, b) \mapsto ({-w}, {-b})",
        ),
        side_conditions=(
            SOLVABLE,
            "Rotation needs a kernel other than all-conjunctions, translation the linear or RBF "
            "kernel, and scaling the linear one.",
        ),
        source="Follows from the form of the problem",
        # Only the linear kernel reaches every clause, so it is drawn twice as often.
        data=Data(kernels=(LINEAR, RBF, QUADRATIC, CONJUNCTIONS, LINEAR), max_size=6),
        check=invariance,
    ),
)
