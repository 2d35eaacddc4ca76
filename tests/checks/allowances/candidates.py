"""Solutions near an optimum, with the bounds that they give and the intervals that judge them."""

import math

import numpy as np

from svmcheck import Kernel, Problem, Solution, solve
from svmcheck.checks import bounds, classifier, multipliers
from svmcheck.checks.candidate import candidate_of
from svmcheck.checks.enclosure import Enclosure, distance_to_optimum, optimal_norm
from svmcheck.checks.form import Form
from svmcheck.checks.kernel_space import float_space
from svmcheck.checks.outputs import evaluate
from svmcheck.checks.residual import residual
from svmcheck.solvers.optimum import witness_of
from tests.checks.allowances.passes import waves
from tests.checks.on_paper import TOL, samples

Y = np.array([1, -1, -1, 1, -1, 1, -1, -1])
WEIGHTS = [1.3, 0.7, 1.1, 2.1, 0, 0.9, 0.6, 1.7]


def problem(C=1.7, apart=0.2, y=Y, **options):
    X = waves(8, 2) + apart * Y[:, None] + 0.6
    return Problem(X, y, C, sample_weight=WEIGHTS, **options)


def regression(**options):
    return problem(y=Y + 3 * waves(8, phase=2) - 1, kind="regression", epsilon=0.3, **options)


PENALIZED = {"intercept": "penalized", "intercept_scaling": 1.5}
PROBLEMS = {
    "hinge": problem(),
    "hinge, no b": problem(intercept="none"),
    "hinge, penalised": problem(**PENALIZED),
    "hinge, poly": problem(kernel=Kernel("poly", gamma=0.5, degree=2, coef0=1)),
    "hinge, penalised, flipped": problem(y=-Y, **PENALIZED),
    "squared": problem(loss="squared_hinge"),
    "squared, penalised": problem(loss="squared_hinge", **PENALIZED),
    "hard": problem(math.inf, apart=1.5),
    "regression": regression(),
    "regression, far and tied": Problem(
        waves(8, 2), 20 + 3 * waves(8, phase=2), 1.7, kind="regression", epsilon=0.3
    ),
    "regression, penalised": regression(**PENALIZED),
    "one class": problem(1.0, apart=0, y=None, kind="one_class", nu=0.4),
}
CANDIDATES = {
    f"{name}; {parts}": (problem, parts, size)
    for name, problem in PROBLEMS.items()
    for parts, size in [("witness", 0), ("alpha", 2e-3), ("alpha and w", -0.04), ("w", 0.02)]
    if problem.kernel.name == "linear" or parts in ("witness", "alpha")
}


def disturbed(best, form, parts, size):
    """No margin stays on its target, where real rounding would choose between two branches."""

    def moved(v, phase):
        return v * (1 + size * waves(len(v), phase=phase))

    alpha = None if parts == "w" else form.lifted(moved(best.alpha, 5))
    if parts == "witness":
        return Solution(alpha, best.w, best.b)
    return Solution(alpha, None if parts == "alpha" else moved(best.w, 6), best.b + size / 3)


def measure_candidate(magnified, problem, parts, size):
    best = solve(problem, "exact")
    with magnified() as patch:
        space = float_space(form := Form(problem))
        optimum = candidate_of(space, disturbed(best, form, "witness", 0), witness_of(best))
        solution = disturbed(best, form, parts, size)
        candidate = optimum if parts == "witness" else candidate_of(space, solution)
        own, reference = bounds.certify(candidate), bounds.certify(optimum)
        enclosure = Enclosure(own)
        found = {
            "bounds": [own.low, own.high, own.radius, own.joint_radius],
            "constant": [bounds.least_constant(form), bounds.constant_bound(form)],
            "b": [*enclosure.shifts, *enclosure.intercepts],
            "w": [*distance_to_optimum(candidate, reference), *optimal_norm(own)],
            "margins": [candidate.error.sum(), candidate.blur[0].sum(), candidate.blur[1]],
            "outputs": evaluate(candidate, samples(Y, waves(2, 2))).noise.sum(),
            "rule": [],
        }

        def recorded(value, least, most, *more):
            found["rule"] += [least, most]
            return residual(value, least, most, *more)

        if parts != "witness":
            for module in (multipliers, classifier):
                patch.setattr(module, "residual", recorded)
            assert classifier.Classifier(candidate, reference, TOL).verdict
            if parts != "w":
                rule = multipliers.Multipliers(candidate, TOL)
                assert rule.verdict
                assert rule.slackness
        return found
