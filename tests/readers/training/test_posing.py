import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from svmcheck import InputError, Kernel
from svmcheck.readers.reading import Settings
from svmcheck.readers.training.posing import find_class, training_of

X, y = np.arange(4.0)[:, None], np.array([-1.0, 1.0, 1.0, 1.0])


def posed(**stated):
    own = Settings(C=2, class_weight={-1: 5, 1: 7}, loss="hinge", intercept="free")
    known = Settings(**stated).over(own)
    training = training_of(X, y, Kernel(), "classification", known)
    return training.problem(0, 1, C=known.C, loss=known.loss, intercept=known.intercept)


def test_the_models_own_settings_are_the_default():
    problem = posed()
    assert (problem.C, problem.loss, problem.intercept) == (2, "hinge", "free")
    assert problem.sample_weight.tolist() == [5, 7, 7, 7]


def test_stated_settings_override():
    problem = posed(C=3, loss="squared_hinge", intercept="none", class_weight={})
    assert (problem.C, problem.loss, problem.intercept) == (3, "squared_hinge", "none")
    assert problem.sample_weight.tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize("label", [1, 1.0, "1", "+1", "1.0", np.int8(1)])
def test_class_and_sample_weights_multiply(label):
    problem = posed(class_weight={label: 3}, sample_weight=[2, 0, 1, 4])
    assert problem.sample_weight.tolist() == [2, 0, 3, 12]


def test_balanced_is_what_svc_means_by_it():
    weights = np.array([1, 2, 3, 4])
    by_class = SVC(class_weight="balanced").fit(X, y, sample_weight=weights).class_weight_
    problem = posed(class_weight="balanced", sample_weight=weights)
    assert_allclose(problem.sample_weight, by_class[[0, 1, 1, 1]] * weights)


@pytest.mark.parametrize(
    ("label", "classes", "position"),
    [
        ("-1", (-1.0, 1.0), 0),
        ("b", ("a", "b"), 1),
        ("True", (False, True), 1),
        ("1.0", ("1", "1.0"), 1),
        ("+1", ("1", "1.0"), None),
        ("c", ("a", "b"), None),
        (None, (0, 1), None),
    ],
)
def test_find_class(label, classes, position):
    assert find_class(label, classes) == position


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"class_weight": {"2": 1}}, "label '2', but the classes of y are -1.0 and 1.0"),
        ({"class_weight": {"1": 1, "+1": 2}}, "twice"),
        ({"class_weight": {1: 0}}, "class_weight of 1 must be positive"),
        ({"class_weight": {1: np.nan}}, "class_weight of 1 must be positive"),
        ({"class_weight": {1: "2"}}, "class_weight of 1 must be a number"),
        ({"class_weight": "auto"}, "'balanced' or a dict"),
        ({"class_weight": np.ones(2)}, "'balanced' or a dict"),
        ({"sample_weight": [1]}, "sample_weight has 1 entries"),
        ({"sample_weight": [1, -2, 1, 1]}, "sample_weight is -2.0 in row 1"),
        ({"C": 0}, "C must be positive"),
        ({"loss": ""}, "loss must be one of"),
    ],
)
def test_bad_statements(stated, message):
    with pytest.raises(InputError, match=message):
        posed(**stated)
