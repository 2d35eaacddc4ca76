"""Whether any function that passes could predict some labels.

Labels do not show the scale of f, so they can refute a model but never confirm one. There are two
tests, for the two halves of the rule without multipliers.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.enclosure import optimal_norm
from svmcheck.judge.outputs import Evaluation, contradiction, evaluate
from svmcheck.judge.residual import Residual, residual, worst_rows
from svmcheck.limits import LABEL_CONSTRAINTS
from svmcheck.model.arrays import Matrix, Rows, Vector, dense
from svmcheck.model.problem import Problem, changed
from svmcheck.model.samples import Samples, stacked
from svmcheck.tolerances import CONSTANT_GAIN, GAP_PER_TOL


@dataclass(frozen=True, eq=False)
class Constrained(Form):
    """A form in which each row has a margin target of its own."""

    targets: Vector

    @cached_property
    def target(self) -> Vector:
        return self.targets


@dataclass(frozen=True, eq=False)
class Labels:
    best: Certificate
    labels: Samples
    tol: float

    @cached_property
    def optimum(self) -> Evaluation:
        return evaluate(self.best.candidate, self.labels)

    @cached_property
    def misses(self) -> Vector:
        """How far the optimum's score is on the wrong side of each label."""
        return contradiction(self.optimum.values, self.labels.values)

    @property
    def rows(self) -> tuple[int, ...]:
        """The training rows on which the labels differ most from the optimum's."""
        misses = self.misses[: len(self.labels.training)]
        return worst_rows(misses * (misses > self.tol))

    @cached_property
    def order(self) -> Residual:
        """How far a row labelled −1 outscores one labelled +1, for every w near w* and every b."""
        own, labels = self.optimum, self.labels.values
        radius = self.best.radius + math.sqrt(self.tol) * optimal_norm(self.best).high
        # The optimum may count as constant, and then any w of this length passes.
        if self.best.candidate.scores.norm2.low <= 2 * CONSTANT_GAIN * self.best.high:
            radius += math.sqrt(2 * self.tol * self.best.high)
        error = own.noise + radius * own.lengths
        highest = np.max((own.values - error)[labels <= 0], initial=-math.inf)
        lowest = np.min((own.values + error)[labels >= 0], initial=math.inf)
        inversion = max(float(highest - lowest), 0.0)
        return residual(inversion, inversion, math.inf, self.tol)

    def excess(self, least: float) -> Residual:
        """Judge a lower bound on the optimum of `constrained`.

        After its stretch and shift, a passing f is within GAP_PER_TOL·tol of the optimum by
        either rule, and has these labels to within the shift.
        """
        share = max(1 - self.best.high / least, 0.0) if least > 0 else 0.0
        return residual(share, share, math.inf, GAP_PER_TOL * self.tol)

    def constrained(self) -> Constrained:
        """The problem with label·f(x) ≥ −tol on the rows where that is most likely to bind.

        Hard constraints get a finite price, at which a miss of tol costs the whole objective.
        Like leaving rows out, that can only lower the optimum.
        """
        form, (rows, signs) = self.best.candidate.form, self._constraints
        price = self.best.high / self.tol**2
        costs = np.concatenate([np.minimum(form.cost, price), np.full(len(rows), price)])
        problem = changed(
            form.problem,
            X=_with_rows(form.problem, self.labels.probes, rows),
            y=np.concatenate([form.y, signs]),
            C=1.0,
            loss="squared_hinge" if form.squared else "hinge",
            sample_weight=costs,
        )
        return Constrained(problem, np.concatenate([form.target, np.full(len(rows), -self.tol)]))

    @property
    def _constraints(self) -> tuple[Rows, Vector]:
        """A label of 0 gives two."""
        sides = [np.flatnonzero(self.labels.values * sign >= 0) for sign in (-1, 1)]
        rows, signs = np.concatenate(sides), np.repeat([-1.0, 1.0], [len(side) for side in sides])
        margins = signs * self.optimum.values[rows]
        chosen = np.argsort(margins, kind="stable")[: min((margins < 1).sum(), LABEL_CONSTRAINTS)]
        return rows[chosen], signs[chosen]


def _with_rows(problem: Problem, probes: Matrix, rows: Rows) -> Matrix:
    """X, and below it some of the sampled rows."""
    every = np.concatenate([np.arange(len(problem.y)), rows])
    if problem.kernel.name == "precomputed":
        gram: Matrix = dense(problem.X)[np.ix_(every, every)]
        return gram
    table: Matrix = (stacked([problem.X, probes]) if probes.shape[0] else problem.X)[every]
    return table
