"""Rounding must not keep the active-set method going."""

from itertools import islice

import numpy as np
import pytest

from svmcheck import Problem, solve
from svmcheck.arithmetic.form import Form
from svmcheck.solvers.active_set import ActiveSet
from svmcheck.solvers.features import Features
from svmcheck.solvers.floats import first_coefficients

ROWS = [[-7, 5e5], [2, 1e5], [-22, 2e6], [22, 3e6], [1, -1e6], [7, 2e6], [2153, -2e8]]
TARGETS = [5, -2.5, -5, -10, -12.5, 7.5, -17500]


def run_on(problem, hessian=Features):
    form = Form(problem)
    run = ActiveSet(hessian(form), np.abs(first_coefficients(form, None)), form.active)
    return run, len(list(islice(run.steps(), 1000)))


def far_row(seed):
    X = ROWS * np.random.default_rng(seed).uniform(0.5, 2, (7, 2))
    return Problem(X, TARGETS, C=300, nu=0.9, kind="regression")


@pytest.mark.parametrize("seed", range(8))
def test_a_face_that_drifts_is_levelled_before_it_misleads(seed):
    run, steps = run_on(problem := far_row(seed))
    assert steps < 100
    assert run.image == pytest.approx(solve(problem, "exact").w, rel=1e-3)


def test_a_run_that_rounding_leads_in_a_circle_ends():
    class Erratic(Features):
        def breakpoints(self, image, c):
            breakpoints, noise = super().breakpoints(image, c)
            return breakpoints + generator.normal(size=len(c)) * 1e-3, noise

    generator = np.random.default_rng(0)
    X = np.repeat([[-1.0], [1.0]], 20, axis=0)
    assert run_on(Problem(X, X[:, 0]), Erratic)[1] < 1000
