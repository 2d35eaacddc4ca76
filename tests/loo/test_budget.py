"""Ill-conditioned refits finish, or stop within their budget with a range that holds."""

from functools import cache
from types import SimpleNamespace

import joblib
import numpy as np
import pytest
from scipy import sparse

from svmcheck import Kernel, Problem, leave_one_out, solve
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import nearest, nearest_floats, rationals
from svmcheck.loo import rationals as in_rationals
from svmcheck.loo import tuning
from svmcheck.loo.budget import Meter, within_budget
from svmcheck.loo.choice import choose_C
from svmcheck.loo.fit import certified_fit
from svmcheck.report.loo_table import remarks
from tests.loo.test_count import blobs

X, Y = blobs(66)
UNSCALED = Problem((X + 5) * np.geomspace(1, 1e8, X.shape[1]), Y)


@cache
def true_errors():
    """By a fit of its own for each row."""
    fits = (solve(Problem(np.delete(UNSCALED.X, i, 0), np.delete(Y, i))) for i in range(len(Y)))
    scores = [best.w @ x + best.b for best, x in zip(fits, UNSCALED.X, strict=True)]
    return set(np.flatnonzero(UNSCALED.y * scores <= 0).tolist())


def waves_of(costs, cut_short=False, extra=0):
    sizes = []

    def run(wave):
        sizes.append(len(wave))
        return [SimpleNamespace(meter=Meter(c * tuning.REFITS_WORK, cut_short)) for c in wave]

    assert len(within_budget(run, costs, extra * tuning.REFITS_WORK, (2, 4))) == sum(sizes)
    return sizes


def test_the_waves_grow_while_the_budget_lasts():
    assert waves_of([1 / 128] * 100) == [2, 8, 32, 58]
    assert sum(waves_of([1 / 64] * 100)) == 64
    assert sum(waves_of([1 / 2] + [1 / 256] * 99)) == 100  # one dear refit does not stop the rest
    assert sum(waves_of([1] * 100, extra=100)) == 100  # nor do many, if they are large


def test_hopeless_refits_stop_after_the_first_wave():
    assert waves_of([1 / 16] * 100) == waves_of([0] * 100, cut_short=True) == [2]


def test_unscaled_columns_are_decided_without_the_exact_solver(monkeypatch):
    monkeypatch.setattr(in_rationals, "exactly", None)
    loo = leave_one_out(UNSCALED)
    assert ({*loo.error_rows}, loo.undecided_rows, loo.out_of_budget) == (true_errors(), (), False)
    assert loo.exact_refits > 0


@pytest.mark.parametrize(
    ("limit", "work"), [("REFITS_WORK", 2**26), ("RATIONAL_WORK", 0), ("REFITS_WORK", 0)]
)
def test_a_count_that_is_stopped_still_encloses_the_true_one(monkeypatch, limit, work):
    monkeypatch.setattr(tuning, limit, work)
    loo = leave_one_out(UNSCALED)
    proven = {*loo.error_rows} - {*loo.undecided_rows}
    assert loo.out_of_budget
    assert proven <= true_errors() < {*loo.error_rows}
    assert f"from {len(proven)} to {loo.errors}. Standardise the features" in str(loo)
    with joblib.parallel_config("threading", n_jobs=2):
        assert leave_one_out(UNSCALED) == loo


def test_the_table_gives_the_range_and_the_advice(monkeypatch):
    monkeypatch.setattr(tuning, "FLOAT_WORK", 0)
    monkeypatch.setattr(tuning, "RATIONAL_WORK", 0)
    choice = choose_C(UNSCALED, [1])
    (remark,) = remarks(choice)
    assert not choice.certain
    assert choice.best.cross_validation.undecided > len(Y) / 2
    assert "too slow to finish" in remark
    assert remark.endswith(f"to {choice.best.loo.errors}. Standardise the features, or lower C.")


@pytest.mark.parametrize("intercept", ["none", "penalized", "free"])
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_the_blur_covers_what_multipliers_miss(intercept, loss):
    options = {"kernel": Kernel("poly", degree=2), "intercept": intercept, "loss": loss}
    problem, other = (Problem(X[:14], Y[:14], C, **options) for C in (1, 0.99))
    fit, best = certified_fit(Form(problem))[0], solve(problem, "exact")
    alpha = in_rationals.exactly_feasible(fit.rationals.exact, rationals(solve(other).alpha))
    scores = in_rationals._verified(fit, fit.form.active, alpha)
    middle = nearest_floats((scores.least + scores.greatest) / 2)
    assert 0 < np.abs(middle - best.decision_function(X[:14])).max() <= nearest(scores.blur)


@pytest.mark.parametrize("kernel", [Kernel("linear"), Kernel("rbf", gamma=1)], ids=repr)
def test_empty_columns_change_nothing(kernel):
    rows, y = blobs(300)
    wide = sparse.hstack([sparse.csr_array((300, 10**7)), rows], format="csr")
    packed, loo = (leave_one_out(Problem(table, y, kernel=kernel)) for table in (rows, wide))
    assert (loo.error_rows, loo.undecided_rows) == (packed.error_rows, ())
