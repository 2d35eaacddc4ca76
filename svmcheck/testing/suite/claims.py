"""What a solver is held to: optimality, the invariances, the leave-one-out bound, and refusal.

That ν lies between the share of margin errors and that of support vectors needs no claim of its
own. It follows from the KKT conditions and Σα, so optimality covers it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.judge.residual import SEVERITY
from svmcheck.loo.skips import last_of_class
from svmcheck.model.arrays import dense
from svmcheck.model.multiclass import SCHEMES
from svmcheck.model.problem import Problem
from svmcheck.solvers.optimum import Optimum
from svmcheck.testing.generation.formulations import (
    ALL,
    C_SVC,
    CLASSIFIERS,
    REGRESSIONS,
    WITH_C,
    WITH_NU,
    Formulation,
)
from svmcheck.testing.suite.examples import transforms
from svmcheck.testing.suite.examples.coverage import Coverage, KernelChoice
from svmcheck.testing.suite.examples.families import FAMILIES
from svmcheck.testing.suite.examples.reference import reference, support_vectors
from svmcheck.testing.suite.multiclass import divided, divided_trial
from svmcheck.testing.suite.process.messages import Answer
from svmcheck.testing.suite.trials import SolverUnderTest, Trial

_PLAIN = ("separable", "overlapping", "within_tube", "noisy", "scattered")
"""Each kind has one or two of these families."""

_NO_OPTIMUM = "svmcheck could not find the optimum to compare with."
_NO_PREDICTION = "It gives no predictions on new rows, so leave-one-out cannot be tested."
_WITHIN_TOL = (
    "It makes more leave-one-out errors than there are support vectors, but each of those refits "
    "is optimal within the tolerance."
)


@dataclass(frozen=True)
class SolverClaim:
    """By default, that one fit is right: optimal, or refused where there is no optimum."""

    id: str
    statement: str
    families: tuple[str, ...]
    examples: int
    applies: Callable[[Coverage, KernelChoice], bool] = lambda coverage, kernel: True
    formulations: tuple[Formulation, ...] = ALL

    def fitted(self, problem: Problem) -> list[Problem]:
        """The problems that the profile must admit."""
        return [problem]

    def run(self, solver: SolverUnderTest, problem: Problem, seed: int) -> Trial:
        return solver.trial(problem, seed)


@dataclass(frozen=True, kw_only=True)
class ManyClasses(SolverClaim):
    scheme: str

    def fitted(self, problem: Problem) -> list[Problem]:
        return [part.problem for part in divided(problem, self.scheme).parts]

    def run(self, solver: SolverUnderTest, problem: Problem, seed: int) -> Trial:
        return divided_trial(solver, problem, divided(problem, self.scheme), seed)


@dataclass(frozen=True, kw_only=True)
class Invariance(SolverClaim):
    """Each fit is judged by itself, since two right answers may differ in α and in b."""

    transform: Callable[[Problem], Problem]
    change: str

    def fitted(self, problem: Problem) -> list[Problem]:
        return [problem, self.transform(problem)]

    def run(self, solver: SolverUnderTest, problem: Problem, seed: int) -> Trial:
        before = solver.trial(problem, seed)
        if before.status == "fail":
            return before
        after = solver.trial(self.transform(problem), seed)
        if (before.status, after.status) == ("pass", "fail"):
            return replace(after, remark=f"It solved the original problem, but not {self.change}.")
        return after


class LeaveOneOutBound(SolverClaim):
    """A score of 0 and a lost class count as errors. So counted, it holds for any optimal b."""

    def run(self, solver: SolverUnderTest, problem: Problem, seed: int) -> Trial:
        best, last = reference(problem), last_of_class(Form(problem))
        outcome = Trial(problem, seed, Answer(), "pass")
        if not isinstance(best, Optimum):
            return replace(outcome, status="inconclusive", remark=_NO_OPTIMUM)
        support = support_vectors(problem, best, solver.profile.tol) | last
        errors, suspects = int(last.sum()), []
        for row in np.flatnonzero(~last):
            rest = transforms.with_rows(problem, np.delete(np.arange(len(last)), row))
            answer = solver.sandbox.fit(rest, seed, dense(problem.X)[[row]])
            if answer.sides is None or np.isnan(answer.sides[0]):
                return _without_prediction(solver.judged(rest, seed, answer))
            wrong = answer.sides[0] != problem.y[row]
            errors += int(wrong)
            suspects += [(rest, answer)] * bool(wrong and not support[row])
        if errors <= support.sum():
            return outcome
        remark = (
            f"Refitted without each row in turn, it got {errors} left-out rows wrong. A right "
            f"solver errs only on support vectors, and there are {support.sum()}. The example "
            "comes from one of those refits."
        )
        return _blamed([solver.judged(rest, seed, answer) for rest, answer in suspects], remark)


def _without_prediction(refit: Trial) -> Trial:
    if refit.status == "fail":
        return refit
    return replace(refit, status="inconclusive", remark=_NO_PREDICTION)


def _blamed(refits: list[Trial], remark: str) -> Trial:
    """No exact refit errs on a row that is no support vector, but one within tol may."""
    refit = max(refits, key=lambda trial: SEVERITY.index(trial.status))
    if refit.status == "pass":
        return replace(refit, status="inconclusive", remark=_WITHIN_TOL)
    alone = refit.status == "fail"
    return replace(refit, status="fail", kind=refit.kind or "wrong", remark=remark, alone=alone)


def _invariance(
    name: str,
    transform: Callable[[Problem], Problem],
    change: str,
    applies: Callable[[Coverage, KernelChoice], bool] = lambda coverage, kernel: True,
    formulations: tuple[Formulation, ...] = ALL,
) -> Invariance:
    statement = f"A problem is solved just as well {change}."
    return Invariance(
        f"invariance-{name}",
        statement,
        _PLAIN,
        4,
        applies,
        formulations,
        transform=transform,
        change=change,
    )


def _many_classes(scheme: str) -> ManyClasses:
    return ManyClasses(
        f"multiclass-{scheme}",
        f"Given 3 to 5 classes, the solver solves each problem of {SCHEMES[scheme]}, and its model "
        "predicts the class that wins their vote.",
        (*_PLAIN, "blobs", "unbalanced", "duplicates", "weighted"),
        4,
        lambda coverage, kernel: coverage.multiclass == scheme,
        scheme=scheme,
    )


OPTIMALITY = SolverClaim(
    "optimality",
    "The answer is the optimum of its problem, within the tolerance.",
    tuple(name for name in FAMILIES if name != "inseparable"),
    examples=20,
)

CLAIMS = (
    OPTIMALITY,
    _invariance("order", transforms.reordered, "with its rows in reverse order"),
    _invariance("labels", transforms.swapped, "with its labels swapped", formulations=CLASSIFIERS),
    _invariance(
        "rotation",
        transforms.rotated,
        "with its features rotated",
        lambda coverage, kernel: kernel.name != "conjunctions",
    ),
    _invariance(
        "translation",
        transforms.shifted,
        f"with {transforms.SHIFT:g} added to every feature",
        lambda coverage, kernel: (
            kernel.name == "rbf"
            or (
                kernel.name == "linear"
                and coverage.intercept == "free"
                and coverage.kind != "one_class"
            )
        ),
    ),
    _invariance(
        "scale",
        transforms.rescaled,
        f"with X times {transforms.SCALE:g}, and C or gamma divided by the square of that",
        lambda coverage, kernel: (
            coverage.scalable(kernel)
            and (kernel.name != "linear" or coverage.intercept != "penalized")
        ),
    ),
    _invariance(
        "weight",
        transforms.with_first_row_split,
        "with its first row given twice, at half the weight",
        lambda coverage, kernel: coverage.weights,
    ),
    _invariance(
        "size",
        transforms.magnified,
        f"with X times {transforms.MAGNIFICATION:g}",
        lambda coverage, kernel: kernel.name == "linear" and coverage.formulation not in WITH_C,
    ),
    _invariance(
        "repetition",
        transforms.doubled,
        "with every row given twice, and the same ν",
        formulations=WITH_NU,
    ),
    _invariance("sign", transforms.swapped, "with its targets negated", formulations=REGRESSIONS),
    _invariance(
        "level",
        transforms.with_targets_shifted,
        f"with {transforms.LEVEL:g} added to every target",
        lambda coverage, kernel: coverage.intercept == "free",
        REGRESSIONS,
    ),
    _invariance(
        "units",
        transforms.with_targets_scaled,
        f"with its targets times {transforms.SCALE:g}, and ε and C to match",
        formulations=REGRESSIONS,
    ),
    LeaveOneOutBound(
        "loo-bound",
        "The solver's own refits make no more leave-one-out errors than the optimum has support "
        "vectors, counting every row that is on or inside the margin for some optimal b.",
        _PLAIN,
        examples=3,
        formulations=(C_SVC,),
    ),
    *map(_many_classes, SCHEMES),
    SolverClaim(
        "refusal",
        "Given C = ∞ and classes that cannot be separated, the solver raises an error or returns "
        "None.",
        ("inseparable",),
        examples=6,
    ),
)
