"""SGDRegressor and SGDOneClassSVM, against Clarabel on the objective that their updates descend."""

import copy
import pickle

import cvxpy as cp
import numpy as np
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import SGDOneClassSVM, SGDRegressor
from sklearn.pipeline import make_pipeline

from svmcheck import InputError, audit
from svmcheck.readers.refusals import OtherProblemError
from tests.readers.helpers import outcome
from tests.readers.objects.fits import fitted

rng = np.random.default_rng(0)
X = 0.5 * rng.normal(size=(80, 3)) + [0.8, 0.3, 0]
y = X @ [2, -1, 1] + 1 + 0.5 * rng.normal(size=80)
WEIGHTS = rng.choice([0, 1, 2, 4], 80).astype(float)
HALVED = tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 9)

LONG = {"learning_rate": "invscaling", "power_t": 0.5, "eta0": 0.1, "tol": None, "max_iter": 10_000}
TUBE = {"alpha": 0.2, "epsilon": 0.3, "random_state": 0, **LONG}
MODELS = {
    "tube": SGDRegressor(loss="epsilon_insensitive", **TUBE),
    "squared": SGDRegressor(loss="squared_epsilon_insensitive", **TUBE),
    "no intercept": SGDRegressor(loss="epsilon_insensitive", fit_intercept=False, **TUBE),
    "one class": SGDOneClassSVM(nu=0.3, random_state=0, **LONG),
}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def at_optimum(model, weights=1, penalty=1):
    """A copy with Clarabel's minimum, after the penalty has been multiplied by so much."""
    w, b, model = cp.Variable(3), cp.Variable(), copy.deepcopy(model)
    f, one_class = X @ w + b * model.fit_intercept, isinstance(model, SGDOneClassSVM)
    if one_class:
        alpha, loss, more = model.nu / (1 + HALVED), cp.pos(-f), model.nu * b
    else:
        alpha, loss, more = model.alpha, cp.pos(cp.abs(y - f) - model.epsilon), 0 * b
        loss = loss**2 if model.loss.startswith("squared") else loss
    mean = cp.sum(cp.multiply(weights, loss)) / len(X)
    cp.Problem(cp.Minimize(penalty * alpha / 2 * cp.sum_squares(w) + mean + more)).solve("CLARABEL")
    model.coef_ = w.value
    if one_class:
        model.offset_ = -np.atleast_1d(b.value)
    else:
        model.intercept_ = np.atleast_1d(b.value * model.fit_intercept)
    return model


def scores(model):
    return getattr(model, "decision_function", model.predict)(X)


def stopped_early(model):
    return fitted(clone(model).set_params(max_iter=2, eta0=0.01), X, y)


@each_model
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_the_problem_is_the_one_that_sgd_converges_to(model, weights):
    model, s = fitted(clone(model), X, y, weights), 1 if weights is None else weights
    best = at_optimum(model, s)
    assert np.allclose(scores(model), scores(best), atol=0.02)
    for sound in (model, best):
        assert audit(sound, X, y, sample_weight=weights).verdict == "pass"
    for penalty in (0.5, 2):
        other = at_optimum(model, s, penalty)
        assert audit(other, X, y, sample_weight=weights).verdict == "fail"


@each_model
@pytest.mark.parametrize("average", [False, True])
def test_a_fit_that_stopped_early_fails_and_is_repaired(model, average):
    model = stopped_early(clone(model).set_params(average=average))
    best, result = at_optimum(model), audit(model, X, y)
    assert outcome(result) == ("fail", "not_converged")
    repaired = pickle.loads(pickle.dumps(result.repair().estimator))
    assert np.allclose(scores(repaired), scores(best), atol=1e-5)
    assert repaired.get_params() == model.get_params()
    repaired.set_params(eta0=1e-9).partial_fit(X, y)  # which goes on from the optimum
    assert np.allclose(scores(repaired), scores(best), atol=1e-5)


def test_the_impact_is_the_difference_from_clarabels_optimum():
    model, new = stopped_early(MODELS["one class"]), X[::-1] * [1, -3, 5]
    changed = (model.predict(new) != at_optimum(model).predict(new)).sum()
    assert audit(model, X, X_test=new).impact.changed == changed > 0
    model = stopped_early(MODELS["tube"])
    impact = audit(model, X, y, X_test=new, y_test=y).impact
    assert impact.optimal_score == pytest.approx(at_optimum(model).score(new, y), abs=1e-5)


def test_a_stated_nu_is_the_estimators():
    model = fitted(clone(MODELS["one class"]), X, y, WEIGHTS)
    assert audit(model, X, sample_weight=WEIGHTS, nu=0.3).verdict == "pass"
    result = audit(model, X, sample_weight=WEIGHTS, nu=0.8)
    repaired = result.repair().estimator
    assert (result.verdict, repaired.nu) == ("fail", pytest.approx(0.8))
    assert np.allclose(scores(repaired), scores(at_optimum(repaired, WEIGHTS)), atol=1e-5)


@each_model
@pytest.mark.parametrize("rows", [np.float32, sparse.csr_matrix])
def test_other_tables(model, rows):
    result = audit(fitted(clone(model).set_params(max_iter=2, eta0=0.01), rows(X), y), rows(X), y)
    assert result.verdict == "fail"
    assert audit(result.repair().estimator, rows(X), y).verdict == "pass"


@pytest.mark.slow
@pytest.mark.parametrize(
    "model",
    [
        SGDRegressor(loss="epsilon_insensitive", alpha=0.01, random_state=0),
        SGDRegressor(loss="squared_epsilon_insensitive", max_iter=5, tol=None, random_state=0),
        make_pipeline(Nystroem(n_components=20, random_state=0), SGDOneClassSVM(0.05, tol=1)),
    ],
    ids=["tube", "squared", "one class"],
)
def test_better_settings(model):
    settings = audit(model.fit(X, y), X, y).better_settings()
    assert settings
    assert audit(clone(model).set_params(**settings).fit(X, y), X, y).verdict == "pass"


@pytest.mark.parametrize(
    ("model", "what"),
    [
        (SGDRegressor(), "least squares"),
        (SGDRegressor(loss="huber"), "the huber loss"),
        (SGDRegressor(loss="epsilon_insensitive", penalty="l1"), "an L1 penalty"),
        (SGDRegressor(loss="epsilon_insensitive", penalty="elasticnet"), "an elastic net"),
        (SGDOneClassSVM(fit_intercept=False), "no offset"),
    ],
    ids=str,
)
def test_other_problems_are_refused_by_name(model, what):
    with pytest.raises(OtherProblemError, match=what) as caught:
        audit(fitted(model, X, y), X, y)
    assert what in pickle.loads(pickle.dumps(caught.value)).what


def test_weights_that_leave_no_optimum():
    weights = np.full(80, 1 / 80)
    with pytest.raises(InputError, match="below the mean sample weight"):
        audit(fitted(SGDOneClassSVM(max_iter=5), X, y, weights), X, sample_weight=weights)
