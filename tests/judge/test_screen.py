"""The screen of all pairs at once is held to the judge of each pair alone."""

import warnings

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVC, NuSVC

from svmcheck import audit
from svmcheck.auditing.hearing import Options, heard
from svmcheck.explain.record import Context, record_of
from svmcheck.judge.screen import screened
from svmcheck.readers.dispatch import Model
from svmcheck.readers.reading import Settings
from svmcheck.solvers.solve import solve

CLASSES = 5
PAIRS = CLASSES * (CLASSES - 1) // 2


def clouds(seed, rows=70):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.append(np.arange(2 * CLASSES) // 2, rng.integers(CLASSES, size=rows)))
    return rng.normal(size=(len(y), 6)) + 2 * np.eye(CLASSES, 6)[y], y


def passing(model, X, y, tol=0.01, **stated):
    """The pairs that pass the screen, once the judge has passed each with the same figures."""
    parts = Model(model).read(X, y, Settings(**stated)).parts
    found = screened(*parts.svms[0].together(), tol)
    for place, pair in found.items():
        reading = parts[place]
        decision = heard(reading, Options(tol, False, False, len(y), None)).decision
        assert (decision.verdict, decision.theorem) == ("pass", "backward")
        assert decision.backward.delta <= pair.delta <= tol
        record = record_of(decision, Context(solution=reading.solution))
        assert pair.violation == pytest.approx(record.kkt_violation, abs=1e-9)
        assert pair.objective == pytest.approx(record.objective, rel=1e-7)
        assert (pair.b, pair.rows) == (record.b, record.problem.rows)
        assert pair.weighted == record.problem.weighted
        assert pytest.approx(record.problem.C) == pair.C
        assert pair.largest_nu == pytest.approx(decision.form.largest_nu)
    for place, pair in list(found.items())[:1]:
        optimum = solve(parts[place].problem).objective_bounds
        assert pair.bounds.low <= optimum.high
        assert optimum.low <= pair.bounds.high
    return set(found)


SOUND = [
    SVC(),
    SVC(C=1e4),
    SVC(C=3, class_weight="balanced"),
    SVC(kernel="linear", class_weight={1: 3.0}),
    SVC(kernel="poly", coef0=1),
    NuSVC(nu=0.3),
    NuSVC(nu=0.4, kernel="linear"),
]


@pytest.mark.parametrize("model", SOUND, ids=repr)
def test_most_pairs_of_a_sound_model_pass(model):
    X, y = clouds(0)
    assert len(passing(model.fit(X, y), X, y)) >= PAIRS - 2


def test_so_they_do_with_weights_and_sparse_rows():
    X, y = clouds(1)
    X, weights = sparse.csr_array(X * (np.abs(X) > 0.5)), np.arange(len(y)) % 7 / 3
    model = SVC().fit(X, y, sample_weight=weights)
    assert len(passing(model, X, y, sample_weight=weights)) >= PAIRS - 2


def moved(model, fault, size, rng):
    """One pair gets a fault, in the numbers that predict as well as in those that are read."""
    pair = int(rng.integers(PAIRS))
    i, j = (int(k[pair]) for k in np.triu_indices(CLASSES, 1))
    first, second = (
        np.flatnonzero(np.repeat(range(CLASSES), model.n_support_) == k) for k in (i, j)
    )
    c, b = model.dual_coef_.copy(), model.intercept_.copy()
    if fault in ("b", "outputs"):
        b[pair] += size
    if fault in ("imbalance", "shifted"):
        c[j - 1, rng.choice(first)] += size
    if fault == "shifted":
        c[i, rng.choice(second)] -= size
    if fault == "scaled":
        c[j - 1, first] *= 1 + size
        c[i, second] *= 1 + size
        b[pair] *= 1 + size
    model._dual_coef_, model._intercept_ = c, b
    if fault != "outputs":
        model.dual_coef_, model.intercept_ = c, b
    return pair


FAULTS = ["b", "outputs", "imbalance", "shifted", "scaled"]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("size", [0.05, np.nan])
def test_a_faulty_pair_does_not_pass(fault, size):
    X, y = clouds(2)
    model = SVC().fit(X, y)
    sound, pair = passing(model, X, y), moved(model, fault, size, np.random.default_rng(0))
    assert pair in sound
    assert passing(model, X, y) == sound - {pair}


@pytest.mark.parametrize("stated", [{"C": 0.9}, {"C": 1.1}, {"nu": 0.2}], ids=str)
def test_nor_does_one_of_another_problem(stated):
    X, y = clouds(3)
    assert passing(SVC().fit(X, y), X, y, **stated) == set()


def test_nor_one_whose_w_is_not_that_of_its_multipliers():
    class Turned(SVC):
        @property
        def coef_(self):
            return super().coef_ + 0.2 * (np.arange(PAIRS) == 4)[:, None] * np.eye(7)[6]

    X, y = clouds(0)
    X = np.column_stack([X, np.zeros(len(y))])  # no score on these rows shows it
    sound = passing(SVC(kernel="linear").fit(X, y), X, y)
    assert 4 in sound
    assert passing(Turned(kernel="linear").fit(X, y), X, y) == sound - {4}


def test_nor_one_whose_few_far_rows_make_its_range():
    y = np.repeat(range(CLASSES), 10)
    X = np.eye(CLASSES)[y] * np.where(np.arange(len(y)) % 10 < 4, 1, 0.004)[:, None]
    model = SVC(kernel="linear", tol=1e-9).fit(X, y)
    assert len(passing(model, X, y)) == PAIRS
    model.intercept_ = model._intercept_ = model.intercept_ + 0.002
    assert passing(model, X, y) == set()


def test_a_flat_pair_passes_where_its_balance_is_exact():
    """Every α is at a bound, and the larger class lies within tol of its margin."""
    X, y = clouds(0)
    model = SVC(C=0.01, gamma=1e-4).fit(X, y)
    exact = {k for k, part in enumerate(audit(model, X, y).parts) if part.kkt_violation == 0}
    assert passing(model, X, y) >= exact != set()


@pytest.mark.parametrize("seed", [*range(30), 138, 175])
def test_whatever_passes_would_pass_alone(seed):
    """Loose fits, flat optima, odd weights, and faults from rounding size up to tol.

    The last two seeds have a pair that only its dust, or only its imbalance, keeps from passing.
    """
    rng = np.random.default_rng(seed)
    X, y = clouds(seed, rows=int(rng.integers(5, 60)))
    X = X[rng.integers(len(y), size=len(y))] if seed % 7 == 0 else X
    X = X * 10 ** rng.uniform(-2, 1) + rng.choice([0, 0, 30])
    kernel = ["rbf", "linear", "poly"][seed % 3]
    settings = {"kernel": kernel, "tol": 10 ** rng.uniform(-5, -1.5), "max_iter": 10_000}
    model = SVC(C=10 ** rng.uniform(-4, 3), class_weight=[None, "balanced"][seed % 2], **settings)
    model = NuSVC(nu=rng.uniform(0.05, 0.2), **settings) if seed % 5 == 4 else model
    weights = rng.uniform(0.6, 1.4, len(y)) if seed % 4 == 1 else None
    with warnings.catch_warnings(action="ignore"):
        try:
            model.fit(X, y, sample_weight=weights)
        except ValueError:  # a ν that is not feasible
            model = SVC(**settings).fit(X, y, sample_weight=weights)
    for fault in rng.choice(FAULTS, 3):
        moved(model, fault, rng.choice([-1, 1]) * 10 ** rng.uniform(-12, -1.5), rng)
    assert passing(model, X, y, 10 ** rng.uniform(-3, -1), sample_weight=weights) <= set(
        range(PAIRS)
    )
