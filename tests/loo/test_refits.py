"""Solvers propose, checks decide: a poor fit or a broken solver costs certainty, not truth."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcheck import Problem, Solution, leave_one_out, solve
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.certificate import certify
from svmcheck.loo import rationals, refits
from svmcheck.loo.fit import FullFit
from svmcheck.loo.signs import optimal_margins
from svmcheck.loo.skips import Influence, Skips, last_of_class
from svmcheck.solvers.active_set import ActiveSet
from tests.loo.brute_force import held_out_margins, tied_problems
from tests.loo.test_count import RBF, blobs


@pytest.mark.parametrize("intercept", ["free", "none", "penalized"])
@settings(max_examples=20)
@given(data=st.data())
def test_skips_hold_for_an_inexact_fit(intercept, data):
    problem = data.draw(tied_problems("hinge", intercept, hard=data.draw(st.booleans())))
    form, noise = Form(problem), data.draw(st.sampled_from([1e-9, 1e-5, 1e-2]))
    alpha = solve(problem).alpha * (1 + noise * np.sin(np.arange(len(problem.y))))
    with np.errstate(all="ignore"):
        certificate = certify(candidate_of(float_space(form), Solution(alpha)))
        margins = optimal_margins(certificate)
        fit = FullFit(form, alpha, certificate.high)
        skips = Skips(Influence(certificate, margins), margins.low > 1, fit)
        right = (skips.outside_margin | skips.too_light | skips.spanned) & ~last_of_class(form)
    for row, (harshest, _, kindest) in held_out_margins(problem).items():
        assert harshest > 0 or not right[row]
        assert kindest < 0 or not skips.misclassified[row]


def test_refits_stop_before_their_optimum(monkeypatch):
    runs = []

    def recorded(*arguments):
        runs.append(ActiveSet(*arguments))
        return runs[-1]

    monkeypatch.setattr(refits, "ActiveSet", recorded)
    loo = leave_one_out(Problem(*blobs(70), kernel=RBF))
    assert len(runs) == loo.refits
    assert sum(run.optimal for run in runs) < loo.refits / 2


def test_broken_solvers_leave_rows_undecided(monkeypatch):
    class Stuck(ActiveSet):
        def steps(self):
            self.optimal = True
            yield

    problem = Problem(*blobs(20), C=10)
    truth = leave_one_out(problem)
    monkeypatch.setattr(refits, "ActiveSet", Stuck)
    assert leave_one_out(problem).error_rows == truth.error_rows

    monkeypatch.setattr(rationals, "ActiveSet", Stuck)
    loo = leave_one_out(problem)
    assert loo.undecided_rows
    assert {*loo.error_rows} - {*loo.undecided_rows} <= {*truth.error_rows} <= {*loo.error_rows}
    assert loo.least_errors <= truth.least_errors <= truth.most_errors <= loo.most_errors
