"""The pitfalls: their exact numbers, and that each of their clauses can fail."""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

from svmcheck import Kernel, Problem, Solution, check
from svmcheck.model.problem import changed
from svmcheck.theory.claim import Example
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.pitfalls import PITFALLS, tanh
from svmcheck.theory.pitfalls.common import on_a_line

BY_ID = {pitfall.id: pitfall for pitfall in PITFALLS}
EXHIBITS = {
    f"{pitfall.id} {k}": shown
    for pitfall in PITFALLS
    for k, shown in enumerate(pitfall.counterexamples, start=1)
}

# fmt: off
NUMBERS = {
    "loo-bound-unconditional 1": {
        "alpha": "0 1 1 1 1", "w": "0", "b": "-1", "held-out f": "0 -5/2 0 1/2 -1",
        "errors": "5", "support vectors": "4",
    },
    "loo-bound-unconditional 2": {
        "alpha": "0 1/16 1/16 1/16 1/16", "w": "1/8", "b": "-17/16",
        "least held-out margin": "-1/2 -7/16 -17/16 -11/16 -1",
        "errors": "5", "support vectors": "4",
    },
    "unique-minimum 1": {
        "alpha": "1 1", "w": "1", "b": "-1/2", "b interval": "-1 0",
        "objective at each end": "3/2 3/2",
        "slack at the low end": "0 1", "slack at the high end": "1 0",
    },
    "unique-minimum 2": {"alpha": "2 2 0 0", "w": "2 0", "b": "-1", "another alpha": "0 0 2 2"},
    "box-only-dual 1": {
        "alpha": "2 2", "w": "2", "b": "-1", "primal minimum": "2",
        "box-only maximum": "5/2", "box-only alpha": "2 1", "box-only w": "1",
    },
    "box-bound 1": {
        "alpha": "1/2 1/2", "w": "1/2", "b": "-1/4", "objective": "7/4",
        "alpha with box C": "1 1", "w with box C": "1", "objective with box C": "2",
    },
    "on-the-margin 1": {
        "alpha": "0 7/25 1 1 7/25", "w": "2/5", "b": "-7/5", "margins": "7/5 1 -3/5 1/5 1",
    },
    "b-from-any-support-vector 1": {
        "alpha": "0 7/25 1 1 7/25", "w": "2/5", "b": "-7/5", "objective": "62/25",
        "b from each support vector": "-7/5 1/5 -11/5 -7/5",
        "objective with b from each α = C": "132/25 82/25",
        "mean b": "-6/5", "objective with the mean b": "67/25",
    },
    "support-vectors-move-boundary 1": {
        "alpha": "2 2 0 0", "w": "2 0", "b": "-1", "row": "0",
        "w without it": "2 0", "b without it": "-1",
        "w with it moved": "2 0", "b with it moved": "-1",
    },
    "support-vector-definitions 1": {
        "alpha": "2 0 2", "w": "2 0", "b": "-1", "margins": "1 1 1",
        "rows on the margin": "0 1 2", "rows with α > 0": "0 2",
    },
    "kkt-list 1": {
        "alpha": "1 0", "w": "1", "b": "0", "Σαy": "-1", "objective": "1/2",
        "optimal w": "1/2", "optimal b": "-1/2", "optimal objective": "1/8",
    },
    "tanh-kernel 1": {"determinant": "-0.02619391235", "smallest eigenvalue": "-0.01324808457"},
    "tanh-kernel 2": {
        "alpha": "0 1 1", "dual value": "2.000043737",
        "better alpha": "1 1 0", "better dual value": "2.013086362",
    },
    "similar-points 1": {
        "alpha": "1 1 2 0", "w": "2 0", "b": "-5",
        "α of the pair that follows the rule": "2 0", "α of the pair that does not": "1 1",
        "squared distance within each pair": "1/16 1/16",
    },
    "similar-points 2": {
        "alpha": "12/25 1 1 1 12/25 0 1", "w": "2/5", "b": "-1/5",
        "α of the pair that follows the rule": "1 1", "α of the pair that does not": "0 1",
        "squared distance within each pair": "1/64 1/64",
    },
}
# fmt: on


def written(value):
    if isinstance(value, tuple):
        return " ".join(map(written, value))
    assert type(value) in (int, Fraction, str)
    return str(value)


def test_the_ids_are_the_public_ones():
    assert list(BY_ID) == list(dict.fromkeys(name.split()[0] for name in NUMBERS))
    assert list(EXHIBITS) == list(NUMBERS)


@pytest.mark.parametrize("name", EXHIBITS)
def test_the_exact_numbers_refute_the_printed_statement(name):
    shown = EXHIBITS[name]
    assert {key: written(value) for key, value in shown.numbers.items()} == NUMBERS[name]
    assert {outcome.status for outcome in shown.check(shown, Oracle())} == {"holds"}


def test_floats_agree_about_tanh():
    two, three = (EXHIBITS[f"tanh-kernel {k}"] for k in (1, 2))
    smallest = np.linalg.eigvalsh(two.problem.kernel(two.problem.X, two.problem.X))[0]
    assert smallest == pytest.approx(float(two.numbers["smallest eigenvalue"]), rel=1e-9)
    problem, alpha = three.problem, np.array(three.numbers["alpha"], dtype=float)
    scores = problem.kernel(problem.X, problem.X) @ (alpha * problem.y)
    result = check(problem, Solution(alpha=alpha, b=-1 - (scores[0] + scores[2]) / 2))
    assert (result.verdict, result.cause) == ("inconclusive", "indefinite_kernel")


def test_scikit_learn_makes_the_five_errors_too():
    from sklearn.svm import SVC

    problem = EXHIBITS["loo-bound-unconditional 1"].problem
    X, y = problem.X, problem.y
    refits = [SVC(kernel="linear").fit(np.delete(X, i, 0), np.delete(y, i)) for i in range(5)]
    assert [refit.predict(X)[i] for i, refit in enumerate(refits)] == list(-y)
    assert len(SVC(kernel="linear").fit(X, y).support_) == 4


class Wrong(Oracle):
    """Alters the problem before it is solved, or the answer afterwards."""

    def __init__(self, before=lambda problem: problem, after=lambda fit: fit):
        self.before, self.after = before, after

    def optimum(self, problem):
        fit = super().optimum(self.before(problem))
        return fit and self.after(replace(fit, problem=problem))


def moved(fit, low, high):
    return replace(fit, b_interval=(fit.b_interval[0] + low, fit.b_interval[1] + high))


def scaled(fit, factor):
    return replace(fit, alpha=fit.alpha * factor)


WRONG_ORACLES = (
    Wrong(after=lambda fit: moved(fit, 5, 5)),
    Wrong(after=lambda fit: moved(fit, -9, 9)),
    Wrong(after=lambda fit: replace(fit, b_interval=(fit.b, fit.b))),
    Wrong(after=lambda fit: scaled(fit, fmpq(1, 2))),
    Wrong(after=lambda fit: replace(fit, alpha=fit.alpha + 1)),
    Wrong(after=lambda fit: scaled(fit, 0)),
    Wrong(after=lambda fit: scaled(fit, 2)),
    Wrong(after=lambda fit: scaled(fit, fmpq(1, len(fit.alpha) ** 3))),
    Wrong(after=lambda fit: scaled(fit, len(fit.alpha) ** 3)),
    Wrong(after=lambda fit: replace(fit, alpha=np.roll(fit.alpha, 1))),
    Wrong(before=lambda problem: changed(problem, intercept="penalized")),
    Wrong(before=lambda problem: changed(problem, intercept="free")),
    Wrong(before=lambda problem: changed(problem, C=1 / 8)),
)

SEPARABLE = (
    on_a_line([0, 1], [-1, 1], C=1),
    on_a_line([0, 1, 2, 4, 5, 7], [-1, -1, -1, 1, 1, 1], C=1),
    Problem([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, 1, -1, 1], C=4),
)


def violable(run):
    """Every clause that holds with the true oracle, and those that some wrong one violates."""
    true_outcomes = run(Oracle())
    assert "violated" not in {outcome.status for outcome in true_outcomes}
    wrong_outcomes = []
    for oracle in WRONG_ORACLES:
        with suppress(ZeroDivisionError):  # with α = 0 there is no mean over the support vectors
            wrong_outcomes += run(oracle)
    return (
        {outcome.clause for outcome in true_outcomes},
        {outcome.clause for outcome in wrong_outcomes if outcome.status == "violated"},
    )


@pytest.mark.parametrize("name", BY_ID)
def test_each_general_clause_fails_on_falsified_numbers(name, monkeypatch):
    pitfall = BY_ID[name]
    hard = pitfall.data.C == (math.inf,)
    examples = [Example(changed(p, C=math.inf) if hard else p) for p in SEPARABLE]

    def run(oracle):
        if isinstance(oracle, Wrong):
            monkeypatch.setattr(tanh, "TANH", Kernel("sigmoid", gamma=2.0**-20, coef0=1))
        return [outcome for example in examples for outcome in pitfall.check(example, oracle)]

    clauses, violated = violable(run)
    assert violated == clauses


HARMLESS = {
    "unique-minimum 2": [Problem([[0, 0], [1, 0], [0, 1], [3, 1]], [-1, 1, -1, 1], C=4)],
    "support-vector-definitions 1": [Problem([[0, 0], [0, 0], [1, 0]], [-1, -1, 1], C=math.inf)],
    "b-from-any-support-vector 1": [on_a_line([0, 1], [-1, 1], C=2)],
    "tanh-kernel 1": [Problem([[0], [1]], [-1, 1], kernel=Kernel("sigmoid", coef0=0.25))],
    "tanh-kernel 2": [Problem([[-1], [1]], [-1, 1], C=64, kernel=Kernel("sigmoid", coef0=1))],
    "similar-points 1": [Problem([[0, 0], [0, 1], [1, 0], [1, 3]], [-1, -1, 1, 1], C=math.inf)],
    "similar-points 2": [on_a_line([-1, -1, -1, 1, 1, 1, 2], [-1, -1, -1, 1, 1, 1, 1], C=4)],
}
"""Data that refutes nothing, for the clauses that are about the data and not about the solver."""


@pytest.mark.parametrize("name", EXHIBITS)
def test_each_clause_of_a_counterexample_can_fail(name):
    shown = EXHIBITS[name]
    clauses, violated = violable(lambda oracle: list(shown.check(shown, oracle)))
    for problem in HARMLESS.get(name, ()):
        outcomes = shown.check(replace(shown, problem=problem), Oracle())
        violated |= {outcome.clause for outcome in outcomes if outcome.status == "violated"}
    assert violated == clauses
