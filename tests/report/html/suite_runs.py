"""Records of chosen answers to chosen problems, judged as the suite judges them."""

import math
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
from scipy import sparse

from svmcheck import Kernel, MulticlassProblem, Problem, Solution
from svmcheck.model.problem import changed
from svmcheck.model.solution import settled
from svmcheck.readers.objects.multiclass import split_of
from svmcheck.testing.suite.defects import solver_record
from svmcheck.testing.suite.examples.reference import reference
from svmcheck.testing.suite.inquiry.failures import failure_of
from svmcheck.testing.suite.inquiry.investigation import Investigation
from svmcheck.testing.suite.multiclass import trial_of
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process.messages import Answer, Introduction
from svmcheck.testing.suite.process.troubles import Trouble
from svmcheck.testing.suite.records import ItemRecord
from svmcheck.testing.suite.trials import SolverUnderTest

RANDOM = np.random.default_rng(0)
LINE = Problem([[0], [2]], [-1, 1])  # α = ½, w = 1 and b = −1
TWINS = Problem([[0], [0], [2]], [-1, -1, 1])  # the first two α may share ½ in any way
PLANE = Problem([[0, 0], [0, 0], [2, 1], [2, 1], [3, 3], [-1, 2]], [-1, -1, 1, -1, 1, -1], C=4)
WEIGHTED = changed(PLANE, sample_weight=[1, 2, 3, 0.5, 1, 0])
CURVED = Problem([[0, 0], [2, 2], [0, 2], [2, 0]], [1, 1, -1, -1], 8, Kernel("rbf", gamma=0.5))
CURVED_LINE = Problem([[-2], [0], [3]], [1, -1, 1], 8, Kernel("rbf", gamma=0.5))
FLAT = Problem(RANDOM.integers(-3, 4, (3, 5)), [1, -1, 1])
SOLID = Problem(RANDOM.integers(-3, 4, (6, 4)), [1, -1] * 3)
LARGE = Problem(sparse.csr_array(RANDOM.normal(size=(60, 2))), ["no", "$yes$"] * 30)
GRAM = Problem(SOLID.X @ SOLID.X.T, SOLID.y, kernel="precomputed")
OVERLAP = Problem([[0, 0], [1, 1], [2, 2]], [1, -1, 1], C=math.inf)
TUBE = Problem([[0], [1], [2], [4]], [0, 2, 1, 5], 4, kind="regression", epsilon=0.5)
NU_TUBE = changed(TUBE, kernel=Kernel("rbf", gamma=0.5), epsilon=None, nu=0.5)
WIDE_TUBE = Problem(SOLID.X, [3, 1, 4, 1, 5, 9], kind="regression", epsilon=0.5)
LEVEL = changed(TUBE, y=[7] * 4, epsilon=0)
CLOUD = Problem(PLANE.X, kernel=Kernel("rbf", gamma=0.5), kind="one_class", nu=0.5)
NU_PLANE = Problem(CURVED.X, CURVED.y, kernel=CURVED.kernel, nu=0.5)
THREE = MulticlassProblem(PLANE.X, [0, 0, 1, 2, 1, 2], sample_weight=[1, 2] * 3)
FIVE = MulticlassProblem([[0], [2], [4], [6], [8]], range(5), C=4)
RAISED = Trouble("raised", "It raised IndexError: no row.", "IndexError", "smo.py:7 in fit: a[0]")


def shifted(problem, by=0.75):
    best = reference(problem)
    return Solution(alpha=best.alpha, b=best.b + by)


def negated(problem):
    return lambda rows: -reference(problem).decision_function(rows)


ANSWERS = {
    "line": (LINE, shifted),
    "another optimal α": (TWINS, lambda p: Solution(alpha=[0.2, 0.3, 0.5], b=0)),
    "coinciding rows": (PLANE, shifted),
    "weights": (WEIGHTED, lambda p: shifted(PLANE, 0)),
    "kernel": (CURVED, lambda p: shifted(p, 0.4)),
    "scores": (PLANE, lambda p: Solution(decision_function=negated(p))),
    "kernel scores": (CURVED, lambda p: Solution(decision_function=negated(p))),
    "kernel scores on a line": (CURVED_LINE, lambda p: Solution(decision_function=negated(p))),
    "labels": (PLANE, lambda p: Solution(predict=lambda X: np.where(X[:, 1] > 0.5, -1, 1))),
    "three rows of five features": (FLAT, shifted),
    "four features": (SOLID, shifted),
    "many sparse rows": (LARGE, shifted),
    "precomputed": (GRAM, shifted),
    "far off": (LINE, lambda p: Solution(w=[1e300], b=1e300)),
    "nan": (LINE, lambda p: Solution(alpha=[0.5, math.nan], b=math.inf)),
    "one nan score": (SOLID, lambda p: Solution(decision_function=[1, math.nan, 1, -1, 1, -1])),
    "tube": (TUBE, shifted),
    "tube of ν": (NU_TUBE, shifted),
    "tube in four features": (WIDE_TUBE, shifted),
    "equal targets": (LEVEL, shifted),
    "one class": (CLOUD, lambda p: shifted(p, 0.4)),
    "one class on a line": (changed(CLOUD, X=PLANE.X[:, :1]), lambda p: shifted(p, 0.4)),
    "one class in four features": (changed(CLOUD, X=SOLID.X / 4), lambda p: shifted(p, 0.4)),
    "ν": (NU_PLANE, shifted),
    "a pair of three classes": (THREE, lambda p: [shifted(part.problem) for part in p.parts]),
    "a wrong vote": (FIVE, lambda p: SimpleNamespace(predict=lambda X: [0] * len(X))),
    "raised": (PLANE, lambda p: RAISED),
    "not refused": (OVERLAP, lambda p: Solution(w=[0.5, 0], b=0)),
    "hang on overlap": (OVERLAP, lambda p: Trouble("hang", "It was still running after 1 s.")),
}


@cache
def failure(name):
    problem, solve = ANSWERS[name]
    given, profile = solve(problem), plan_of().profile
    if isinstance(problem, MulticlassProblem):
        answer = Answer(split=split_of(given, problem))
    elif isinstance(given, Trouble):
        answer = Answer(trouble=given)
    else:
        answer = Answer(settled(problem, given))
    solver = SolverUnderTest(SimpleNamespace(fit=lambda *_: answer), profile)
    trial = trial_of(solver, problem, 7, causes=None)
    return failure_of(Investigation(trial, trial, trial), Introduction(), profile.tol)


def record(*failures, name="mine", changes=None, **options):
    """A whole run whose first items have these failures. `changes` amends items by their place."""
    plan = plan_of(**options)
    items = [
        ItemRecord(
            id=item.id,
            claim=item.claim.id,
            family=item.family.name,
            kernel=item.kernel.label,
            status="pass",
            passed=item.claim.examples,
            reasons={},
        )
        for item in plan.items
    ]
    for place, found in enumerate(failures):
        items[place] = replace(items[place], status="fail", passed=17, failed=3, failure=found)
    for place, fields in (changes or {}).items():
        items[place] = replace(items[place], **fields)
    return solver_record(plan.setup(name, "mine.py:fit", "svmcheck test mine.py:fit"), items)
