import gc
import multiprocessing
import pickle
import shutil
import tempfile
import threading
import tracemalloc
import warnings
import weakref
from concurrent.futures import ProcessPoolExecutor

import joblib
import numpy as np
import pytest
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor, BaggingClassifier
from sklearn.linear_model import SGDClassifier, SGDOneClassSVM, SGDRegressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC
from sklearn.utils.validation import has_fit_parameter

from svmcheck import InputError, audit, load_result, watch
from tests.readers.helpers import clusters

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, y = clusters(("a", "b"), n=60)
CLASSES = [SVC, svm.NuSVC, SVR, svm.NuSVR, svm.OneClassSVM, LinearSVC, svm.LinearSVR]
CLASSES += [SGDClassifier, SGDRegressor, SGDOneClassSVM]


def verdicts(seen):
    return [result.verdict for result in seen.results]


def stopped(max_iter=2):
    with warnings.catch_warnings(action="ignore"):
        return SVC(max_iter=max_iter).fit(X, y).max_iter


def search(**options):
    model = make_pipeline(StandardScaler(), SVC())
    return GridSearchCV(model, {"svc__max_iter": [-1, 2]}, cv=3, **options)


@pytest.mark.parametrize("cls", CLASSES)
def test_each_kind_of_svm_gets_the_verdict_of_an_audit(cls):
    model = cls(loss="epsilon_insensitive") if cls is SGDRegressor else cls()
    labels, weights = 1.0 * (y == "a"), np.resize([1, 2.0, 0], len(y))
    with watch() as seen:
        assert model.fit(X, labels, sample_weight=weights) is model
    (result,), alone = seen.results, audit(model, X, labels, sample_weight=weights)
    assert (result.verdict, result.objective) == (alone.verdict, alone.objective)


@pytest.mark.parametrize(
    "backend",
    [
        "sequential",
        "threading",
        pytest.param("loky", marks=pytest.mark.slow),
        pytest.param("multiprocessing", marks=pytest.mark.slow),
    ],
)
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_the_folds_that_fail_under_a_winner_that_passes(backend):
    with watch() as seen, joblib.parallel_config(backend=backend):
        model = search(n_jobs=2).fit(X, y)
    assert audit(model, X, y).verdict == "pass"
    assert sorted(verdicts(seen)) == ["fail"] * 3 + ["pass"] * 4
    assert seen.verdict == "fail"
    names = sorted(result.name.split(": ")[1] for result in seen.results if not result)
    for fold, name in enumerate(names, 1):
        place = f"fold {fold} of 3, in Pipeline in GridSearchCV, at test_watch.py:"
        assert name.startswith(f"SVC(max_iter=2) on 40 rows, {place}")
    assert [line.split() for line in seen.summary.splitlines()[1:]] == [
        ["fail", "3", "×", "SVC(max_iter=2):", "not_converged"],
        ["pass", "4", "×", "SVC()"],
    ]
    with pytest.raises(AssertionError, match="stopped at max_iter"):
        seen.raise_if_failed(allow_inconclusive=True)


@pytest.mark.slow
def test_workers_are_watched_only_while_the_block_lasts():
    with watch() as first:
        tasks = (joblib.delayed(stopped)(n) for n in (2, -1))
        assert list(joblib.Parallel(2, return_as="generator")(tasks)) == [2, -1]
    cross_val_score(SVC(), X, y, n_jobs=2)
    with watch() as outer, watch(tol=0.02) as inner:
        cross_val_score(SVC(), X, y, cv=2, n_jobs=2)
    assert (verdicts(first), verdicts(outer)) == (["fail", "pass"], ["pass"] * 2)
    assert [result.tol for result in inner.results] == [0.02] * 2


@pytest.mark.slow
def test_a_dask_worker_with_several_threads():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 3, "dashboard_address": None}
    with distributed.Client(**options), watch() as seen, joblib.parallel_config(backend="dask"):
        cross_val_score(SVC(), X, y, cv=6, n_jobs=-1)
    assert verdicts(seen) == ["pass"] * 6


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "method", sorted({"spawn", "fork"} & {*multiprocessing.get_all_start_methods()})
)
def test_other_processes_whenever_they_were_started(method):
    context = multiprocessing.get_context(method)
    with context.Pool(1) as earlier, watch() as seen:
        assert earlier.map(stopped, [2]) == [2]
        with ProcessPoolExecutor(1, context) as pool:
            assert pool.submit(stopped, max_iter=-1).result() == -1
        process = context.Process(target=stopped)
        process.start()
        process.join()
        assert sorted(verdicts(seen)) == ["fail", "fail", "pass"]
    assert len(seen.results) == 3


def test_a_thread():
    with watch() as seen:
        thread = threading.Thread(target=stopped)
        thread.start()
        thread.join()
    assert verdicts(seen) == ["fail"]


def test_each_round_of_boosting_has_its_own_weights_and_rows():
    with watch() as seen:
        boosted = AdaBoostClassifier(SVC(C=50), n_estimators=3).fit(X, y)
        resampled = AdaBoostRegressor(SVR(), n_estimators=3).fit(X, X[:, 0] ** 2)
    assert verdicts(seen) == ["pass"] * len(boosted.estimators_ + resampled.estimators_)
    assert len({result.objective for result in seen.results}) == len(seen.results) > 3


def test_a_subclass_is_audited_on_what_it_passes_on():
    class Squashed(SVC):
        def fit(self, X, y):
            return super().fit(np.tanh(X), y)

        def decision_function(self, X):
            return super().decision_function(np.tanh(X))

    with watch() as seen:
        Squashed().fit(X, y)
    assert verdicts(seen) == ["pass"]


def test_intelex_is_watched_once_whichever_solver_it_uses():
    patched = pytest.importorskip("sklearnex.svm")
    with watch() as seen:
        patched.SVC().fit(X, y)
        patched.SVC(kernel=lambda A, B: A @ B.T).fit(X, y)
    assert verdicts(seen) == ["pass"] * 2


def test_what_is_no_svm_is_skipped_and_passes_nothing():
    with watch() as seen:
        LinearSVC(penalty="l1").fit(X, y)
        SGDClassifier(loss="log_loss").fit(X, y)
        SGDClassifier().partial_fit(X, y, classes=["a", "b"])
        assert (seen.verdict, seen.results) == ("inconclusive", [])
        with pytest.raises(AssertionError, match=r"No SVM was fitted\. 3 fits skipped"):
            seen.raise_if_failed()
        SVC().fit(X, y)
    assert seen
    for line, reason in zip(seen.skipped, ("L1", "logistic", "partial_fit"), strict=True):
        assert reason in line


def test_an_svm_that_cannot_be_audited_is_inconclusive():
    with watch() as seen:
        SVC().fit(X, y)
        SGDClassifier(early_stopping=True).fit(X, y)
    assert (seen.verdict, len(seen.unaudited), seen.skipped) == ("inconclusive", 1, [])
    assert "early stopping" in str(seen)
    seen.raise_if_failed(allow_inconclusive=True)


def test_the_fits_and_the_random_state_are_unchanged():
    def run():
        np.random.seed(1)  # noqa: NPY002
        own = np.random.RandomState(2)
        models = LinearSVC(loss="hinge", max_iter=3), SGDClassifier(random_state=own)
        models += (BaggingClassifier(SVC(max_iter=2), 2),)
        fitted = [model.fit(X, y) for model in models]
        return joblib.hash([fitted, np.random.get_state(), own])  # noqa: NPY002

    with watch() as seen:
        watched = run()
    assert watched == run()
    assert verdicts(seen) == ["fail"] * 4


def test_the_classes_are_restored_after_an_error_and_blocks_nest():
    before = [dict(vars(cls)) for cls in (*CLASSES, joblib.Parallel)]
    with pytest.raises(ValueError, match="one class|1 class"), watch() as outer:  # noqa: PT012, RUF043
        assert has_fit_parameter(SVC(), "sample_weight")
        with watch() as inner:
            stopped()
        SVC().fit(X, y)
        SVC().fit(X, np.zeros(len(y)))
    assert [dict(vars(cls)) for cls in (*CLASSES, joblib.Parallel)] == before
    stopped()
    assert (verdicts(inner), verdicts(outer)) == (["fail"], ["fail", "pass"])


def test_svmchecks_own_fits_are_not_reported():
    model = CalibratedClassifierCV(LinearSVC(loss="hinge", max_iter=2), cv=2, ensemble=False)
    boosted = AdaBoostClassifier(SVC(C=50), n_estimators=2).fit(X, y)
    model.fit(X, y)
    with watch() as seen:
        assert audit(model, X, y).repair().estimator is not None
        assert audit(boosted, X, y)
    assert seen.results == []


def test_no_data_is_kept(tmp_path):
    def kept(rows):
        data = clusters(("a", "b", "c"), n=rows)
        reference = weakref.ref(data[0])
        tracemalloc.start()
        with watch() as seen:
            for _ in range(3):
                SVC().fit(*data)
        del data
        gc.collect()
        size, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert reference() is None
        return seen, size

    kept(1500)  # imports and caches
    (_, few), (seen, many) = kept(30), kept(1500)
    assert many - few < 1500 * 8  # not one number for each row
    result = pickle.loads(pickle.dumps(seen.results[0]))
    (tmp_path / "fit.json").write_text(result.to_json(), encoding="utf-8")
    assert load_result(tmp_path / "fit.json").name == result.name
    with pytest.raises(InputError, match="watch"):
        result.repair()


def test_a_bad_tolerance():
    with pytest.raises(InputError, match="tol"), watch(tol=-1):
        pass


def fits_and_raises():
    raise KeyError(stopped())


@pytest.mark.slow
def test_a_bound_fit_that_is_sent_to_a_worker():
    model = SVC(max_iter=2)
    with watch() as seen:
        joblib.Parallel(2)(joblib.delayed(model.fit)(X, y) for _ in range(3))
        process = multiprocessing.get_context("spawn").Process(target=model.fit, args=(X, y))
        process.start()
        process.join()
    assert verdicts(seen) == ["fail"] * 4


@pytest.mark.slow
def test_the_fit_of_a_task_that_then_raises():
    with watch() as seen, pytest.raises(KeyError):
        joblib.Parallel(2)([joblib.delayed(fits_and_raises)()])
    assert verdicts(seen) == ["fail"]


@pytest.mark.slow
def test_a_worker_that_cannot_reach_the_folder_returns_its_fits(tmp_path, monkeypatch):
    """As one on another machine does."""

    def tasks():
        yield joblib.delayed(int)()
        shutil.rmtree(*tmp_path.glob("svmcheck-*"))
        yield joblib.delayed(stopped)()

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with watch() as seen:
        assert joblib.Parallel(2)(tasks()) == [0, 2]
    assert verdicts(seen) == ["fail"]


def test_a_kernel_that_draws_random_numbers():
    def after_a_fit():
        np.random.seed(3)  # noqa: NPY002
        SVC(kernel=lambda A, B: A @ B.T + 0 * np.random.rand()).fit(X, y)  # noqa: NPY002
        return np.random.rand()  # noqa: NPY002

    with watch() as seen:
        watched = after_a_fit()
    assert (watched, seen.verdict) == (after_a_fit(), "pass")
