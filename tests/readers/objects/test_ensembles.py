"""Every wrapper that people put around an SVM: a sound member passes, and a stopped one fails."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from packaging.version import Version
from scipy import sparse
from sklearn import ensemble, multioutput
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.feature_selection import RFE, RFECV, SelectFromModel
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    KFold,
    TunedThresholdClassifierCV,
    cross_validate,
)
from sklearn.multiclass import OneVsRestClassifier, OutputCodeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import SVC, SVR, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from svmcheck import InputError, audit
from tests.readers.helpers import clusters, outcome
from tests.readers.objects.fits import targets

X, y = clusters(("a", "b", "c"), n=90)
TWO = np.where(y == "c", "b", y)
TAGS = 1 * (X[:, :2] + np.random.default_rng(0).normal(size=(90, 2)) > X[:, :2].mean(axis=0))
SOME = np.where(np.arange(90) % 4 == 0, -1, y.astype(object))
A, t = targets()
OUTPUTS = np.column_stack([t, np.sin(A[:, 0]) + t])
STOPPED = {"max_iter": 3}


def imblearn(path):
    module, _, name = path.rpartition(".")
    return getattr(pytest.importorskip(f"imblearn.{module}"), name)


def balanced(sampler, svm, seed=0):
    step = imblearn(sampler)(
        sampling_strategy={"a": 50 if "over" in sampler else 20}, random_state=seed
    )
    return imblearn("pipeline.make_pipeline")(StandardScaler(), step, svm)


def scaled(svm):
    return make_pipeline(StandardScaler(), svm)


def calibrated(svm, **options):
    return CalibratedClassifierCV(svm, cv=2, **options)


def by_temperature(svm, **options):
    if Version(sklearn.__version__) < Version("1.8"):
        pytest.skip("temperature scaling came with scikit-learn 1.8")
    return calibrated(svm, method="temperature", **options)


def linear(svm):
    return svm.set_params(kernel="linear")


# None is seeded unless its data depends on the seed, and is not recorded.
CLASSIFIERS = {
    "multi-output": (multioutput.MultiOutputClassifier, TAGS),
    "chain": (lambda s: multioutput.ClassifierChain(s, order="random", random_state=1), TAGS),
    "chain with folds": (lambda s: multioutput.ClassifierChain(s, cv=2), TAGS),
    "multilabel": (OneVsRestClassifier, TAGS),
    "sparse multilabel": (OneVsRestClassifier, sparse.csr_matrix(TAGS)),
    "output codes": (lambda s: OutputCodeClassifier(s, code_size=4), y),
    "bagging": (lambda s: ensemble.BaggingClassifier(s, 3), y),
    "bagged columns": (lambda s: ensemble.BaggingClassifier(s, 3, bootstrap_features=True), TWO),
    "bagged pipelines": (lambda s: ensemble.BaggingClassifier(scaled(s), 3, max_samples=0.7), y),
    "boosting": (lambda s: ensemble.AdaBoostClassifier(s.set_params(C=30), n_estimators=3), TWO),
    "voting": (
        lambda s: ensemble.VotingClassifier([("svm", scaled(s)), ("lr", LogisticRegression())]),
        y,
    ),
    "stacked base": (lambda s: ensemble.StackingClassifier([("svm", s)], cv=2), y),
    "stacked final": (
        lambda s: ensemble.StackingClassifier([("lr", LogisticRegression())], s, cv=2),
        y,
    ),
    "RFE": (lambda s: RFE(linear(s), n_features_to_select=2), y),
    "RFECV": (lambda s: RFECV(linear(s), cv=2), y),
    "selecting step": (
        lambda s: make_pipeline(SelectFromModel(linear(s)), LogisticRegression()),
        y,
    ),
    "selecting twice": (
        lambda s: make_pipeline(RFE(linear(s), n_features_to_select=2), SVC(tol=1e-9)),
        y,
    ),
    "tuned threshold": (lambda s: TunedThresholdClassifierCV(s, cv=2), TWO),
    "held-out threshold": (
        lambda s: TunedThresholdClassifierCV(s, cv=0.3, refit=False, random_state=0),
        TWO,
    ),
    "fixed threshold": (lambda s: FixedThresholdClassifier(s, threshold=0.2), TWO),
    "self-training": (lambda s: SelfTrainingClassifier(calibrated(s, ensemble=False)), SOME),
    "SMOTE": (lambda s: balanced("over_sampling.SMOTE", s), y),
    "undersampling": (lambda s: balanced("under_sampling.RandomUnderSampler", s), TWO),
    "searched SMOTE": (
        lambda s: GridSearchCV(balanced("over_sampling.SMOTE", s), {"svc__C": [2]}, cv=2),
        y,
    ),
    "balanced bagging": (lambda s: imblearn("ensemble.BalancedBaggingClassifier")(s, 2), TWO),
    "isotonic": (lambda s: calibrated(s, method="isotonic"), y),
    "temperature": (by_temperature, y),
    "temperature, one model": (lambda s: by_temperature(s, ensemble=False), TWO),
}
REGRESSORS = {
    "transformed target": (
        lambda s: TransformedTargetRegressor(s, transformer=StandardScaler()),
        9 + 5 * t,
    ),
    "logarithm": (
        lambda s: TransformedTargetRegressor(scaled(s), func=np.log, inverse_func=np.exp),
        np.exp(t),
    ),
    "multi-output regression": (multioutput.MultiOutputRegressor, OUTPUTS),
    "regressor chain": (multioutput.RegressorChain, OUTPUTS),
    "bagged regression": (lambda s: ensemble.BaggingRegressor(s, 3, max_features=0.5), t),
    "boosted regression": (
        lambda s: ensemble.AdaBoostRegressor(s, n_estimators=3, random_state=0),
        t,
    ),
    "voting regression": (lambda s: ensemble.VotingRegressor([("svm", s), ("ridge", Ridge())]), t),
    "stacked regression": (lambda s: ensemble.StackingRegressor([("svm", s)], cv=2), t),
}
ENTANGLED = {
    *("chain with folds", "boosting", "stacked base", "stacked final", "selecting step"),
    *("tuned threshold", "held-out threshold", "self-training"),
    *("boosted regression", "stacked regression"),
}


def fit(model, X, y, **arguments):
    with warnings.catch_warnings(action="ignore"):  # about convergence
        return model.fit(X, y, **arguments)


def trained(name, **settings):
    wrap, labels = (CLASSIFIERS | REGRESSORS)[name]
    svm, rows = (SVC, X) if name in CLASSIFIERS else (SVR, A)
    np.random.seed(0)  # noqa: NPY002 (the audit cannot know this seed)
    return fit(wrap(svm(**settings)), rows, labels), rows, labels


each_wrapper = pytest.mark.parametrize("name", CLASSIFIERS | REGRESSORS)


@each_wrapper
def test_a_sound_model_passes_and_is_left_as_it_was(name):
    model, *data = trained(name)
    before, state = pickle.dumps((model, data)), np.random.get_state()  # noqa: NPY002
    result = audit(model, *data)
    assert outcome(result) == ("pass", None), result
    assert pickle.dumps((model, data)) == before
    assert pickle.dumps(np.random.get_state()) == pickle.dumps(state)  # noqa: NPY002
    assert len({(part.name, part.problem.classes) for part in result.parts}) == len(result.parts)


@each_wrapper
def test_a_member_that_was_stopped_early_fails(name):
    model, *data = trained(name, **STOPPED)
    result = audit(model, *data)
    assert outcome(result) == ("fail", "not_converged"), result
    assert (result.impact is None) == any("impact is not known" in note for note in result.notes)


@pytest.mark.sweep(one_in=3)
@each_wrapper
def test_a_repair_predicts_as_a_tight_fit_or_says_why_not(name, tmp_path):
    model, rows, labels = trained(name, **STOPPED)
    result = audit(model, rows, labels)
    result.to_html(tmp_path / "report.html")
    assert ("repair" in result.remedy) == (name not in ENTANGLED)
    if name in ENTANGLED:
        with pytest.raises(InputError, match="other parts that were fitted to the outputs"):
            _ = result.repair().estimator
        return
    if name == "selecting twice":  # it keeps its columns, and its last step was sound
        assert np.array_equal(result.repair().estimator.predict(rows), model.predict(rows))
        return
    repaired, tight = result.repair().estimator, trained(name, tol=1e-9)[0]
    if "RFE" in name:  # it keeps the columns that the stopped fits chose
        tight = make_pipeline(FrozenEstimator(model), linear(SVC(tol=1e-9))).fit(rows, labels)
    ours, theirs = repaired.predict(rows), tight.predict(rows)
    ours, theirs = (one.toarray() if sparse.issparse(one) else one for one in (ours, theirs))
    if name in REGRESSORS:
        assert ours == pytest.approx(theirs, abs=1e-4)
    else:
        assert np.array_equal(ours, theirs)
        if np.ndim(labels) == 1:
            assert result.impact.changed == np.sum(model.predict(rows) != theirs)


@pytest.mark.parametrize(
    ("name", "member", "failing"),
    [
        ("voting", lambda model: model.estimators_[0][-1], None),
        ("multi-output", lambda model: model.estimators_[1], "member 2"),
        ("boosting", lambda model: model.estimators_[0], "member 1"),
        ("bagged columns", lambda model: model.estimators_[2], "member 3"),
        ("stacked final", lambda model: model.final_estimator_, None),
        ("SMOTE", lambda model: model[-1], None),
    ],
)
def test_the_given_coefficients_are_judged_and_not_those_of_the_replay(name, member, failing):
    model, *data = trained(name)
    svm = member(model)
    svm.intercept_, svm._intercept_ = (
        svm.intercept_ * 0 + 3,
        np.sign(svm._intercept_ / svm.intercept_) * 3,
    )
    result = audit(model, *data)
    assert outcome(result) == ("fail", "wrong_intercept")
    assert {part.name for part in result.parts if part.verdict == "fail"} == {failing}


def test_an_unseeded_solver_does_not_hide_the_data():
    for iterations, verdict in (1, "fail"), (10**5, "pass"):
        svm = LinearSVC(loss="hinge", max_iter=iterations)
        assert (
            audit(fit(multioutput.MultiOutputClassifier(svm), X, TAGS), X, TAGS).verdict == verdict
        )


@pytest.mark.parametrize("seed", [None, np.random.RandomState(0)], ids=["none", "spent"])
@pytest.mark.parametrize(
    "svm", [SVR(), sklearn.svm.LinearSVR(max_iter=10**5, random_state=0)], ids=str
)
def test_data_that_was_drawn_without_a_seed_is_left_to_watch(svm, seed):
    model = fit(ensemble.AdaBoostRegressor(svm, n_estimators=3, random_state=seed), A, t)
    with pytest.raises(InputError, match=r"random_state.*svmcheck\.watch"):
        audit(model, A, t)


def test_unseeded_resampling_is_left_to_watch():
    with pytest.raises(InputError, match=r"svmcheck\.watch"):
        audit(balanced("over_sampling.SMOTE", LinearSVC(), seed=None).fit(X, y), X, y)


@pytest.mark.parametrize("name", ["voting", "bagging", "multi-output", "RFE", "boosting", "SMOTE"])
def test_other_data_never_passes(name):
    model, rows, labels = trained(name)
    try:
        assert audit(model, rows[::-1] * 1.5, labels).verdict == "inconclusive"
    except InputError as error:
        assert "that fit was given" in str(error)  # noqa: PT017


def test_members_that_are_no_svms_are_listed():
    members = {"svm": SVC(), "tree": DecisionTreeClassifier(), "sparse": LinearSVC(penalty="l1")}
    result = audit(fit(ensemble.VotingClassifier(list(members.items())), X, y), X, y)
    assert result.verdict == "pass"
    assert {part.name for part in result.parts} == {
        f"member 'svm', classes {a!r} and {b!r}" for a, b in ("ab", "ac", "bc")
    }
    listed = " ".join(note for note in result.notes if note.startswith("Not checked"))
    assert "DecisionTreeClassifier" in listed
    assert "L1 penalty" in listed


def test_an_ensemble_without_an_svm_is_refused():
    with pytest.raises(InputError, match="Cannot audit"):
        audit(ensemble.BaggingClassifier().fit(X, y), X, y)
    with pytest.raises(InputError, match="L1 penalty"):
        audit(fit(ensemble.BaggingClassifier(LinearSVC(penalty="l1"), 2), X, y), X, y)


def test_a_search_says_that_only_its_winner_was_checked():
    result = audit(GridSearchCV(SVC(), {"max_iter": [-1]}, cv=2).fit(X, y), X, y)
    assert any("Only the winner" in note and "watch" in note for note in result.notes)


def test_a_fitted_pattern_is_no_member():
    pattern = fit(SVC(**STOPPED), X[:30], y[:30]).set_params(max_iter=-1)
    assert audit(ensemble.VotingClassifier([("svm", pattern)]).fit(X, y), X, y).verdict == "pass"


@pytest.mark.parametrize(
    "wrap",
    [
        lambda svm: ensemble.StackingClassifier([("svm", svm)], cv="prefit"),
        lambda svm: TunedThresholdClassifierCV(svm, cv="prefit", refit=False),
        lambda svm: FixedThresholdClassifier(FrozenEstimator(svm)),
    ],
)
def test_a_member_that_was_fitted_beforehand_needs_its_own_data(wrap):
    model = wrap(SVC().fit(X[:60], TWO[:60])).fit(X[60:], TWO[60:])
    assert audit(model, X[:60], TWO[:60]).verdict == "pass"
    assert outcome(audit(model, X[60:], TWO[60:])) == ("inconclusive", "wrong_data")


@pytest.mark.parametrize("name", ["voting regression", "bagged regression", "transformed target"])
def test_sample_weights_reach_the_members(name):
    (wrap, labels), weights = REGRESSORS[name], np.resize([1, 3.0, 0.5], len(t))
    model = wrap(SVR())
    model.random_state = 0
    model.fit(A, labels, sample_weight=weights)
    assert audit(model, A, labels, sample_weight=weights).verdict == "pass"


@pytest.mark.parametrize("name", ["bagging", "voting", "RFE", "self-training", "multi-output"])
def test_a_data_frame(name):
    (wrap, labels), frame = CLASSIFIERS[name], pd.DataFrame(X, columns=list("uvw"))
    assert audit(wrap(SVC()).fit(frame, labels), frame, labels).verdict == "pass"


@pytest.mark.parametrize(("settings", "verdict"), [({}, "pass"), (STOPPED, "fail")])
def test_the_result_of_cross_validate(settings, verdict):
    with warnings.catch_warnings(action="ignore"):
        folds = KFold(3, shuffle=True)
        found = cross_validate(
            scaled(SVC(**settings)), X, TWO, cv=folds, return_estimator=True, return_indices=True
        )
    result = audit(found, X, TWO, X_test=X)
    assert [(part.name, part.verdict) for part in result.parts] == [
        (f"fold {k}", verdict) for k in (1, 2, 3)
    ]
    assert np.array_equal(result.parts[1].rows, found["indices"]["train"][1])
    assert any("impact is not known" in note for note in result.notes)
    with pytest.raises(InputError, match="return_indices=True"):
        audit({key: found[key] for key in found.keys() - {"indices"}}, X, TWO)


class Homemade(ClassifierMixin, BaseEstimator):
    def __init__(self, max_iter=-1):
        self.max_iter = max_iter

    def fit(self, X, y):
        self.svm = SVC(max_iter=self.max_iter).fit(np.tanh(X), y)
        return self

    def predict(self, X):
        return self.svm.predict(np.tanh(X))


def test_someones_own_wrapper():
    result = audit(Homemade().fit(X, TWO), X, TWO)
    assert result.verdict == "pass"
    assert "What the Homemade does with the outputs of its SVMs was not checked." in result.notes
    with pytest.raises(InputError, match="cannot be proven through this wrapper"):
        result.proven_predictions(X)
    assert audit(fit(Homemade(3), X, TWO), X, TWO).verdict == "fail"


def test_a_subclass_that_predicts_otherwise_fails():
    class Stubborn(ensemble.BaggingClassifier):
        def predict(self, X):
            return np.full(len(X), "a")

    assert audit(Stubborn(SVC(), 2).fit(X, y), X, y).verdict == "fail"


def test_a_part_proves_predictions_on_its_own_columns():
    model, *data = trained("bagged columns")
    assert all(part.proven_predictions(X).mean() > 0.9 for part in audit(model, *data).parts)


@pytest.mark.slow
def test_better_settings_reach_the_member_that_failed():
    members = [("sound", SVC(C=2)), ("stopped", scaled(SVC(**STOPPED))), ("other", scaled(SVC()))]
    model = fit(ensemble.VotingClassifier(members), X, y)
    settings = audit(model, X, y).better_settings()
    assert settings["stopped__svc__max_iter"] == -1
    assert audit(clone(model).set_params(**settings).fit(X, y), X, y).verdict == "pass"


@pytest.mark.parametrize("name", ["voting", "bagging", "RFE", "output codes", "self-training"])
def test_unfitted(name):
    wrap, labels = CLASSIFIERS[name]
    with pytest.raises(InputError, match="not fitted"):
        audit(wrap(SVC()), X, labels)


def test_one_function_of_some_rows_keeps_the_users_numbers():
    some = np.where(np.arange(90) < 30, -1, TWO == "a")
    svm = calibrated(SVC(**STOPPED), ensemble=False)
    result = audit(fit(SelfTrainingClassifier(svm, threshold=0.999), X, some), X, some)
    assert (result.verdict, result.parts, len(result.slack)) == ("fail", (), 90)
    assert min(row for finding in result.findings for row in finding.worst_rows) >= 30


def test_a_replay_prints_nothing_and_leaves_no_cache(tmp_path, capfd):
    member = make_pipeline(StandardScaler(), SVC(verbose=True))
    model = ensemble.VotingClassifier([("svm", member)], verbose=True).fit(X, y)
    member.memory = str(tmp_path / "cache")
    capfd.readouterr()
    assert audit(model, X, y).verdict == "pass"
    assert (tuple(capfd.readouterr()), list(tmp_path.iterdir())) == (("", ""), [])


def test_weights_that_were_routed_to_some_members():
    weights = np.resize([1, 3.0, 0.5], len(y))
    with sklearn.config_context(enable_metadata_routing=True):
        asking, deaf = (SVC().set_fit_request(sample_weight=asks) for asks in (True, False))
        voting = ensemble.VotingClassifier([("asking", asking), ("deaf", deaf)])
        voting.fit(X, y, sample_weight=weights)
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        bagging = ensemble.BaggingClassifier(make_pipeline(scaler, asking), 2, random_state=0)
        bagging.fit(X, y)
    assert audit(voting, X, y, sample_weight=weights).verdict == "pass"
    assert audit(bagging, X, y).verdict == "pass"


def test_weights_that_were_named_for_a_step():
    weights = np.resize([1, 3.0, 0.5], len(t))
    model = TransformedTargetRegressor(scaled(SVR())).fit(A, t, svr__sample_weight=weights)
    assert audit(model, A, t, sample_weight=weights).verdict == "pass"


def test_members_in_an_array_are_found():
    class Pair(Homemade):
        def fit(self, X, y):
            self.others = np.array([SVC(max_iter=3).fit(X, y)], dtype=object)
            return super().fit(X, y)

    assert audit(fit(Pair(), X, TWO), X, TWO).verdict == "fail"


@pytest.mark.parametrize("name", ["self-training", "bagging", "multi-output", "output codes"])
def test_x_and_y_of_other_lengths(name):
    model, rows, labels = trained(name)
    with pytest.raises(InputError, match="y has 90 entries, but X has 50 rows"):
        audit(model, rows[:50], labels)
