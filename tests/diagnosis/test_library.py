"""`not_converged` is named on evidence, and not where a rival explains the miss better."""

import re

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import (
    load_breast_cancer,
    load_diabetes,
    load_iris,
    make_classification,
    make_moons,
)
from sklearn.decomposition import PCA
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler, minmax_scale, scale
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

from svmcheck import Problem, Solution, audit, check
from tests.auditing.loose import NEW, X, fit, targets
from tests.readers.files.writers import opencv
from tests.readers.helpers import outcome

TWO, THREE = targets("two")[0], targets("three")[0]
ROWS, RAW = (values[:100] for values in load_diabetes(return_X_y=True))
ROWS = scale(ROWS)
CANCER, DIAGNOSES = (values[::4] for values in load_breast_cancer(return_X_y=True))


@pytest.mark.parametrize(
    ("model", "y", "evidence"),
    [
        (LinearSVR(C=100, max_iter=2), RAW, "stopped at max_iter, after 2 iter"),
        (LinearSVC(dual=True, max_iter=2), RAW > 140, "stopped at max_iter, after 2 iter"),
        (SVC(max_iter=1), RAW > 140, "stopped at max_iter, after 1 iter"),
        (SGDClassifier(tol=None, max_iter=3), RAW > 140, "stopped at max_iter, after 3 iter"),
        (SGDClassifier("squared_hinge", random_state=0), RAW > 140, "SGD stopped after"),
        (SVR(C=100, tol=30), RAW, "tolerance of 30, which is probably too loose"),
        (LinearSVC(tol=0.9), RAW > 140, "tolerance of 0.9, which is probably too loose"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_library_s_record_is_evidence(model, y, evidence):
    result = audit(fit(model, ROWS, y), ROWS, y)
    assert outcome(result) == ("fail", "not_converged")
    assert evidence in result.diagnosis
    assert not any("max_iter" in note for note in result.notes)


@pytest.mark.parametrize("max_iter", [50, 10**4])
@pytest.mark.parametrize(
    "model",
    [
        SVC(kernel="linear", C=100),
        SVC(kernel="poly", gamma=0.01, degree=2),
        NuSVC(kernel="linear", nu=0.01),
        SVR(kernel="linear", C=100),
        NuSVR(kernel="poly", gamma=0.01, degree=2),
    ],
    ids=str,
)
@pytest.mark.sweep(one_in=3)
def test_a_kernel_too_large_for_float32_comes_before_the_limit_on_iterations(model, max_iter):
    model = fit(model.set_params(max_iter=max_iter), CANCER, DIAGNOSES)
    result = audit(model, CANCER, DIAGNOSES)
    assert outcome(result) == ("fail", "low_precision")
    assert "tandardise the features" in result.remedy


def test_so_it_does_for_one_class_and_in_a_file(tmp_path):
    far = X + 3e3
    model = fit(OneClassSVM(kernel="poly", degree=2, gamma=1, coef0=1e13, max_iter=5), far, None)
    assert outcome(audit(model, far)) == ("fail", "low_precision")
    path = opencv(tmp_path / "m.xml", CANCER, DIAGNOSES, kernel="LINEAR", iterations=1000, C=100)
    assert outcome(audit(path, CANCER, DIAGNOSES)) == ("fail", "low_precision")


SCALINGS = {
    "standardised": scale,
    "scaled to [0, 1]": minmax_scale,
    "divided by 100": lambda t: t / 100,
    "log(y)": np.log,
    "centred": lambda t: t - t.mean(),
}


@pytest.mark.sweep(one_in=2)
@pytest.mark.parametrize("name", SCALINGS)
@pytest.mark.parametrize(
    "model",
    [SVR(), NuSVR(tol=1e-6), LinearSVR(random_state=0), SVR(C=10, tol=0.1)],
    ids=str,
)
def test_scaled_targets_are_the_wrong_data(model, name):
    result = audit(fit(model, ROWS, SCALINGS[name](RAW)), ROWS, RAW)
    assert outcome(result) == ("fail", "wrong_data")
    assert (name.removesuffix("y)") in result.diagnosis, result.impact) == (True, None)


def test_any_other_scale_is_read_off_the_tube():
    result = audit(fit(SVR(C=10, tol=1e-8), ROWS, (RAW - 111) / 37), ROWS, RAW)
    assert "the targets (y − 111)/37" in result.diagnosis


def test_targets_that_no_scaling_gives_are_still_not_blamed_on_the_solver():
    result = audit(fit(SVR(C=10), ROWS, RAW), ROWS, RAW + 40 * ROWS[:, 0])
    assert outcome(result) == ("fail", "wrong_data")
    assert "but on this data a score is off by" in result.diagnosis


EVERY_ROW, EVERY_LABEL = np.vstack([X, NEW]), np.concatenate(targets("three"))


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), LinearSVC()),
        make_pipeline(make_column_transformer((MinMaxScaler(), [0, 1, 2])), LinearSVC()),
        make_pipeline(PCA(4), LinearSVC(loss="hinge")),
        SGDClassifier(random_state=0),
    ],
    ids=["scaler", "columns", "PCA", "SGD"],
)
def test_a_model_that_has_counted_its_rows_does_not_fail_on_others(model):
    result = audit(fit(model, X, THREE), EVERY_ROW, EVERY_LABEL)
    assert outcome(result) == ("inconclusive", "wrong_data")
    assert "420 rows" in result.diagnosis
    assert "120" in result.diagnosis


@pytest.mark.parametrize(
    "model",
    [LinearSVC(), LinearSVC(dual=True, C=0.1), LinearSVC(loss="hinge", C=0.1, max_iter=10**5)],
    ids=str,
)
def test_one_that_has_not_is_fitted_again_to_see(model):
    result = audit(fit(model, X, THREE), EVERY_ROW, EVERY_LABEL)
    assert outcome(result) == ("fail", "wrong_data")


def test_a_scaler_that_was_fitted_apart_excuses_nothing_that_the_svm_s_own_count_confirms():
    scaler = StandardScaler().fit(EVERY_ROW)
    for svm, due in ((LinearSVC(), ("pass", None)), (SGDClassifier(), ("fail", "not_converged"))):
        model = Pipeline([("scaler", scaler), ("svm", fit(svm, scaler.transform(X), TWO))])
        assert outcome(audit(model, X, TWO)) == due


def test_a_loose_fit_that_passes_another_problem_by_chance_is_not_blamed_on_that():
    rows, y = make_moons(150, noise=0.3, random_state=0)
    model = fit(SGDClassifier(alpha=2, random_state=0), rows, y)
    by_experiment = check(Problem(rows, y, C=1 / 300), Solution(w=model.coef_, b=model.intercept_))
    assert (by_experiment.cause, audit(model, rows, y).cause) == ("wrong_data", "not_converged")


def test_a_long_run_on_other_features_is():
    model = fit(SGDClassifier(alpha=0.1, tol=None, max_iter=3000, random_state=0), scale(X), TWO)
    assert outcome(audit(model, X, TWO)) == ("fail", "wrong_data")


@pytest.mark.parametrize("seed", [1, 2])
def test_rows_that_were_left_in_beat_a_limit_on_iterations_that_did_no_harm(seed):
    rows, y = make_classification(300, 10, flip_y=0.1, random_state=seed)
    model = fit(LinearSVC(loss="hinge", random_state=seed, tol=1e-9), rows[:225], y[:225])
    assert (model.n_iter_, audit(model, rows[:225], y[:225]).verdict) == (1000, "pass")
    assert audit(model, rows, y).cause == "wrong_data"


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (LinearSVC(C=10, tol=0.01), load_iris(return_X_y=True)),
        (LinearSVR(C=10, tol=0.1, random_state=1), load_diabetes(return_X_y=True)),
        (NuSVR(C=10, tol=0.5), (ROWS, RAW / 1e4)),
        (NuSVC(nu=0.05), tuple(values[:200] for values in load_breast_cancer(return_X_y=True))),
    ],
    ids=["as another C", "as another b", "as another ν", "with a negative margin"],
)
def test_a_loose_tolerance_is_not_taken_for_a_fault_of_the_solver_s(model, data):
    result = audit(fit(model, *data), *data)
    assert result.cause in ("not_converged", "low_precision")
    assert "tol=" in result.remedy


def test_a_setting_that_was_changed_after_a_tight_fit_is_found():
    for model, change in ((SVC(), {"C": 9}), (LinearSVC(), {"C": 0.01}), (NuSVR(), {"nu": 0.8})):
        y = RAW / 100 if isinstance(model, NuSVR) else RAW > 140
        assert audit(fit(model, ROWS, y).set_params(**change), ROWS, y).cause == "wrong_C"


def test_partial_fit_has_no_stopping_rule():
    model = SGDClassifier(alpha=0.1).partial_fit(X, TWO, classes=["no", "yes"])
    assert "partial_fit" in audit(model, X, TWO).diagnosis


def test_no_setting_is_offered_for_a_defect_of_opencv_s(tmp_path):
    y = scale(RAW)
    result = audit(opencv(tmp_path / "m.xml", ROWS, y, "NU_SVR", C=5, Nu=0.4), ROWS, y)
    assert (result.cause, "whatever C is" in result.diagnosis) == ("wrong_C", True)
    assert "cannot reach the optimum" in result.remedy


@pytest.mark.parametrize(
    "model",
    [LinearSVC(loss="hinge"), SGDClassifier(alpha=0.1, tol=None, max_iter=3000, random_state=0)],
    ids=["LinearSVC", "SGD"],
)
def test_scaled_features_are_found_although_the_solver_would_fail_on_the_raw_ones(model):
    result = audit(fit(model, scale(CANCER), DIAGNOSES), CANCER, DIAGNOSES)
    assert (result.cause, "standardised" in result.diagnosis) == ("wrong_data", True)


def test_where_both_float32_and_max_iter_stop_it_the_remedy_mends_both():
    model = fit(SVC(kernel="linear", max_iter=12), CANCER, DIAGNOSES)
    result = audit(model, CANCER, DIAGNOSES)
    assert result.diagnosis.startswith("The solver stopped at max_iter, after 12 iterations")
    assert "float32" in result.diagnosis
    settings = re.match(r"Standardise the features, and train again with (.*?)\. ", result.remedy)
    model.set_params(**eval(f"dict({settings[1]})"))
    assert not audit(fit(model, CANCER, DIAGNOSES), CANCER, DIAGNOSES)
    assert audit(fit(model, scale(CANCER), DIAGNOSES), scale(CANCER), DIAGNOSES)
