"""A remedy works when it is followed to the letter, and a pass says what its owner should hear."""

import re
import time

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn import config_context
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer, load_wine, make_moons
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC

from svmcheck import InputError, Problem, Solution, audit, check, solve
from tests.auditing.loose import LOOSE_LINEAR, LOOSE_SVC, MODELS, X, fit, targets
from tests.optional import liblinear, libsvm
from tests.readers.files.writers import onnx, opencv
from tests.readers.helpers import as_dicts, train
from tests.readers.objects.fits import fitted

TWO, THREE, VALUES = (targets(name)[0] for name in ("two", "three", "values"))
BARE = {name: entry for name, entry in MODELS.items() if "tol" in entry[0].get_params()}
BARE |= {
    "SGD": (SGDClassifier(alpha=0.01, random_state=0), "three"),
    "SGD, squared": (SGDClassifier("squared_hinge", alpha=0.01, random_state=0), "two"),
    "SGD, constant": (SGDClassifier(alpha=0.01, learning_rate="constant", eta0=0.1), "two"),
    "LinearSVC, hinge": (LinearSVC(loss="hinge", max_iter=3, random_state=0), "three"),
    "LinearSVC, loose": (LinearSVC(tol=2), "three"),
    "NuSVC, default": (NuSVC(nu=0.02, gamma=0.05), "two"),
}


def settings_in(remedy):
    return eval("dict({})".format(re.search(r"with (\w+=.*?)\.( |$)", remedy)[1]))


@pytest.mark.parametrize("name", BARE)
@pytest.mark.sweep(one_in=3)
def test_the_remedy_mends_an_estimator(name):
    model, y = BARE[name][0], targets(BARE[name][1])[0]
    result = audit(fit(model, X, y), X, y)
    assert (result.verdict, result.cause) == ("fail", "not_converged")
    assert result.summary.endswith(result.remedy)
    assert audit(fit(clone(model).set_params(**settings_in(result.remedy)), X, y), X, y)


def test_the_remedy_mends_a_fit_that_is_too_near_to_fail():
    model = LinearSVC(tol=0.9)
    result = audit(fit(model, X, TWO), X, TWO)
    assert result.verdict == "inconclusive"
    assert audit(fit(model.set_params(**settings_in(result.remedy)), X, TWO), X, TWO)


def test_the_remedy_is_in_the_words_of_libsvm_and_liblinear(tmp_path):
    def by_liblinear(path, X, y, options):
        liblinear().save_model(str(path), liblinear().train(y, as_dicts(X), f"-q {options}"))

    for trained, options, words in ((train, "-e 1", "-e 1e-05"), (by_liblinear, "-e 9", "-s 2 -e")):
        trained(tmp_path / "m", X, THREE, options)
        remedy = audit(tmp_path / "m", X, THREE, C=1).remedy
        assert (words in remedy, "save_model(path)" in remedy, "estimator" in remedy) == (1, 1, 0)
        trained(tmp_path / "m", X, THREE, re.search(r"with (.*?)\. ", remedy)[1])
        assert audit(tmp_path / "m", X, THREE, C=1)


def test_the_remedy_is_in_the_words_of_opencv(tmp_path):
    remedy = audit(opencv(tmp_path / "m.xml", X, THREE, iterations=5), X, THREE).remedy
    criteria = eval(re.search(r"setTermCriteria(\(\(.*?\)\))", remedy)[1])
    assert audit(opencv(tmp_path / "m.xml", X, THREE, TermCriteria=criteria), X, THREE)


def test_another_stated_problem_gets_no_settings():
    result = audit(fit(SVC(max_iter=5), X, TWO), X, TWO, C=30)
    assert ("tol=" in result.remedy, result.better_settings()) == (False, None)


def test_hopeless_sgd_is_told_so_at_once():
    rows, y = load_wine(return_X_y=True)
    result = audit(fit(SGDClassifier(random_state=0), rows, y), rows, y)
    assert "cannot reach the optimum" in result.remedy
    assert "result.repair().estimator" in result.remedy
    assert result.better_settings() is None


def least_nu(rows, y):
    """The largest Σα/n with 0 ≤ α ≤ 1, Σαy = 0 and Σαyx = 0. Every ν up to it has w* = 0."""
    A = np.column_stack([rows, np.ones(len(y))]).T * np.where(y == y[0], 1, -1)
    return -linprog(-np.ones(len(y)), A_eq=A, b_eq=np.zeros(len(A)), bounds=(0, 1)).fun / len(y)


@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
def test_a_nu_that_is_too_small_gets_the_least_that_works(y):
    model = NuSVC(nu=0.05, kernel="linear", max_iter=10**5)
    result = audit(fit(model, X, y), X, y)
    pairs = [y != label for label in set(y)] if y is THREE else [y == y]
    least, settings = max(least_nu(X[rows], y[rows]) for rows in pairs), settings_in(result.remedy)
    assert result.cause == "zero_optimum"
    assert least < settings["nu"] < least + 0.02
    assert audit(fit(model.set_params(**settings), X, y), X, y)


def test_so_does_one_whose_margin_float32_cannot_resolve():
    model = NuSVC(nu=0.02, gamma=0.05, max_iter=10**5)
    result = audit(fit(model, X[:, :2], TWO), X[:, :2], TWO)
    assert result.verdict == "fail"
    assert audit(fit(model.set_params(**settings_in(result.remedy)), X[:, :2], TWO), X[:, :2], TWO)


def test_and_one_whose_optimum_even_float64_finds_only_roughly():
    rows, _, y, _ = train_test_split(*make_moons(600, noise=0.3, random_state=0), random_state=0)
    rows = StandardScaler().fit_transform(rows)
    settings = settings_in(audit(fit(NuSVC(nu=0.1), rows, y), rows, y).remedy)
    assert settings["nu"] > 0.1
    assert audit(fit(NuSVC(**settings), rows, y), rows, y)


def test_a_step_below_the_least_nu_no_setting_works():
    rows, y = load_breast_cancer(return_X_y=True)
    settings = settings_in(audit(fit(NuSVC(nu=0.04), rows, y), rows, y).remedy)
    assert audit(fit(NuSVC(**settings), rows, y), rows, y)
    assert not audit(fit(NuSVC(**settings | {"nu": 0.75 * settings["nu"]}), rows, y), rows, y)


def test_where_no_nu_works_none_is_named():
    y = np.arange(120) % 10 == 0
    result = audit(fit(NuSVC(nu=0.1, kernel="linear"), X, y), X, y)
    assert least_nu(X, y) == pytest.approx(0.2)  # which is also the largest
    assert result.remedy.startswith("No ν")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["NuSVR", "LinearSVC", "search", "against the rest", "calibrated in a pipeline"]
)
def test_better_settings_go_to_set_params_and_change_no_problem(name):
    model, y = MODELS[name][0], targets(MODELS[name][1])[0]
    result = audit(fit(model, X, y), X, y)
    before, settings = result.to_json(), result.better_settings()
    solver = {"tol", "max_iter", "dual", "random_state"}
    assert {key.rpartition("__")[2] for key in settings} <= solver
    assert audit(fit(clone(model).set_params(**settings), X, y), X, y)
    assert result.to_json() == before


@pytest.mark.slow
@pytest.mark.parametrize("routing", [False, True])
def test_a_refit_gets_the_weights_and_a_seed(routing):
    weights, svm = 1 + np.arange(120) % 3, SGDClassifier(alpha=0.05)
    with config_context(enable_metadata_routing=routing):
        model = make_pipeline(svm.set_fit_request(sample_weight=True) if routing else svm)
        arguments = {"sgdclassifier__" * (not routing) + "sample_weight": weights}
        result = audit(model.fit(X, TWO, **arguments), X, TWO, sample_weight=weights)
        settings = result.better_settings()
        model.set_params(**settings).fit(X, TWO, **arguments)
    assert settings["sgdclassifier__random_state"] == 0
    assert audit(model, X, TWO, sample_weight=weights)


@pytest.mark.slow
def test_when_the_time_is_up_the_remedy_points_to_the_repair():
    rows, y = load_breast_cancer(return_X_y=True)
    result = audit(fit(LinearSVC(loss="hinge", random_state=0), rows, y), rows, y)
    assert "max_iter=" in result.remedy
    start = time.monotonic()
    assert result.better_settings(seconds=4) is None
    assert time.monotonic() - start < 60  # the fit itself would take several minutes
    assert re.search("No refit has passed within 4 s.*repair", result.remedy)
    assert "Train again" not in result.summary + result.to_json()


def test_what_cannot_be_fitted_again_has_no_better_settings(tmp_path):
    search = GridSearchCV(SVC(), {"tol": [1.5]}, cv=2).fit(X, TWO)
    file = opencv(tmp_path / "m.xml", X, THREE, iterations=5)
    for model, y in (
        (search, TWO),
        (FrozenEstimator(fit(LOOSE_LINEAR, X, TWO)), TWO),
        (file, THREE),
    ):
        result = audit(model, X, y)
        assert (bool(result), result.better_settings()) == (False, None)
        assert "cannot reach the optimum" not in result.remedy
    assert audit(SVC().fit(X, TWO), X, TWO).better_settings() == {}
    with pytest.raises(InputError, match="seconds must be positive"):
        audit(fit(LOOSE_SVC, X, TWO), X, TWO).better_settings(seconds=0)


def test_the_headline_leads_with_the_largest_miss():
    problem = Problem([[-3], [-1], [1], [3]], [-1, -1, 1, 1], C=10)  # w* = 1, b* = 0, P* = 0.5
    gross, turned = (check(problem, Solution(w=[w], b=b)) for w, b in ((14, 13.2), (1.4, 0.15)))
    assert "its objective is 200 times the optimum" in gross.headline
    assert "near" not in gross.headline
    assert "problem: the weight vector w is off by 40% of the length" in turned.headline


def test_the_worst_part_is_the_furthest_from_its_optimum():
    model = LinearSVC(tol=1e-8).fit(X, THREE)
    model.coef_[0] *= 50  # relative to its own size, no score of this is off by more than 100%
    model.intercept_[0] *= 50
    model.intercept_[1] += 1.5
    assert "The worst is that of class -1 against the rest" in audit(model, X, THREE).headline


RARE = np.where(np.arange(120) % 4, "common", np.array(["a", "b"])[np.arange(120) // 4 % 2])


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (SVC(C=0.1), RARE),
        (SVC(C=0.1), RARE == "common"),
        (make_pipeline(StandardScaler(), OneVsRestClassifier(LinearSVC(C=1e-3))), RARE),
        (CalibratedClassifierCV(LinearSVC(), cv=2), RARE == "a"),
    ],
    ids=["pairs", "two", "against the rest", "calibrated"],
)
def test_a_pass_says_when_every_row_gets_one_class(model, y):
    model = fit(model, X, y)
    (label,) = set(model.predict(X).tolist())
    result = audit(model, X, y)
    assert result.verdict == "pass"
    assert f"all 120 training rows the same class, {label!r}" in result.notes[0]


def test_so_does_a_file_and_a_solution(tmp_path):
    problem = Problem(X, RARE == "common", C=0.01)
    assert "the same class, True" in check(problem, solve(problem)).notes[0]
    y = 1 * (RARE == "common")
    assert "the same class, 1" in audit(opencv(tmp_path / "m.xml", X, y, C=0.1), X, y).notes[0]


def test_one_row_of_another_class_is_enough_for_silence():
    weights = np.where(np.arange(120) == 0, 100, 1)
    model = fitted(SVC(C=0.1, gamma=5), X, RARE, weights)
    assert np.sum(model.predict(X) != "common") == 1
    assert audit(model, X, RARE, sample_weight=weights).notes == ()


@pytest.mark.skipif(not hasattr(SVC(), "probability"), reason="scikit-learn has dropped it")
@pytest.mark.parametrize("y", [TWO, THREE, RARE], ids=["two", "three", "rare"])
def test_a_pass_counts_the_rows_whose_probabilities_contradict_their_label(tmp_path, y):
    model = fit(SVC(probability=True, class_weight="balanced", random_state=0), X, y)
    contrary = np.sum(model.predict(X) != model.classes_[model.predict_proba(X).argmax(axis=1)])
    file = onnx(tmp_path / "m.onnx", model, X)
    for result in (audit(model, X, y), audit(file, X, y, C=1, class_weight="balanced")):
        assert result.verdict == "pass"
        assert f"on {contrary} of 120 training rows" in " ".join(result.notes)


def test_so_does_that_of_a_libsvm_file(tmp_path):
    model = train(tmp_path / "m", X, THREE, "-b 1 -w7 9")
    labels = (libsvm().svm_predict([], as_dicts(X), model, f"-q -b {b}")[0] for b in (0, 1))
    result = audit(tmp_path / "m", X, THREE, C=1, class_weight={7: 9})
    assert f"on {np.not_equal(*labels).sum()} of 120 training rows" in result.notes[0]


@pytest.mark.skipif(not hasattr(SVC(), "probability"), reason="scikit-learn has dropped it")
def test_probabilities_that_agree_get_no_remark():
    rows = X + 9 * (TWO == "yes")[:, None]
    assert audit(fit(SVC(probability=True, random_state=0), rows, TWO), rows, TWO).notes == ()
    assert audit(SVR().fit(X, VALUES), X, VALUES).notes == ()


def test_probabilities_that_cannot_be_had_cost_no_pass():
    class Unsure(SVC):
        def predict_proba(self, X):
            raise NotImplementedError

    assert audit(Unsure().fit(X, TWO), X, TWO).verdict == "pass"
