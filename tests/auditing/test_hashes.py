"""A saved result tells which model and which data it is about."""

import json

import numpy as np
import pytest
from sklearn.svm import SVC

from svmcheck import Problem, Solution, audit, check, solve
from tests.examples import blobs
from tests.readers.helpers import clusters

X, y = blobs()
BEST = solve(Problem(X, y))
PARTS = {"alpha": BEST.alpha, "w": BEST.w, "b": BEST.b}
PARTS["decision_function"] = BEST.decision_function(X)


def hashes(result):
    evidence = json.loads(result.to_json())["evidence"]
    return evidence["model_hash"], evidence["data_hash"]


def nudged(values):
    """The last number is moved by one unit in its last place."""
    values = np.array(values)
    values.flat[-1] = np.nextafter(values.flat[-1], np.inf)
    return values[()]


MODEL, DATA = hashes(check(Problem(X, y), Solution(**PARTS)))


@pytest.mark.parametrize("name", PARTS)
def test_any_number_of_the_model_changes_its_hash_alone(name):
    model, data = hashes(check(Problem(X, y), Solution(**PARTS | {name: nudged(PARTS[name])})))
    assert (model == MODEL, data == DATA) == (False, True)


@pytest.mark.parametrize(
    "problem",
    [Problem(nudged(X), y), Problem(X, y, sample_weight=nudged(np.ones(len(y))))],
    ids=["row", "weight"],
)
def test_other_data_leaves_the_hash_of_the_model(problem):
    model, data = hashes(check(problem, Solution(**PARTS)))
    assert (model == MODEL, data == DATA) == (True, False)


def test_the_hash_of_a_model_with_parts_covers_the_last():
    X, y = clusters((0, 1, 2))
    fitted = SVC().fit(X, y)
    before = hashes(audit(fitted, X, y))
    fitted.intercept_ = fitted._intercept_ = nudged(fitted.intercept_)
    model, data = hashes(audit(fitted, X, y))
    assert (model == before[0], data == before[1]) == (False, True)
