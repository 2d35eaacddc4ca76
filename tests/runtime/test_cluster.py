"""Work on a Dask cluster gives what it gives here, whatever happens to the workers."""

import faulthandler
import os
import signal
import sys
import time

import joblib
import numpy as np
import pytest
from distributed import Client, KilledWorker, LocalCluster
from sklearn.svm import SVC

import svmcheck
from svmcheck import InputError, Kernel, Problem
from svmcheck.runtime import parallel
from tests.examples import blobs
from tests.runtime import work
from tests.runtime.loopback import LOOPBACK, loopback

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster():
    with loopback() as running:
        yield running


@pytest.fixture
def on_cluster(cluster):
    faulthandler.dump_traceback_later(work.PATIENCE, exit=True, file=sys.__stderr__)
    yield cluster.run
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture(scope="module")
def large():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2600, 60)), rng.integers(2, size=2600)
    return SVC().fit(X, y), X, y


def spread(function, tasks, shared=None):
    return parallel.spread(function, tasks, shared, description="Testing", threads=False)


def test_row_blocks_with_the_support_vectors_sent_once(cluster, on_cluster, large):
    model, X, y = large
    problem = Problem(X, y, kernel=Kernel("rbf", gamma=model._gamma))
    on_cluster(lambda: cluster.client.run(exec, "import svmcheck.arithmetic.rbf"))  # a level start
    result, watch = on_cluster(lambda: svmcheck.check(problem, model))
    work.assert_same_answer(result, svmcheck.check(problem, model))
    assert result.verdict == "pass"
    assert len(watch.workers) == 2
    jobs = {key: size for key, size in watch.bytes.items() if key.startswith("loads")}
    assert all(1 < size / model.support_vectors_.nbytes < 1.2 for size in jobs.values())
    rest = sum(watch.bytes.values()) - sum(jobs.values())
    assert 1 < rest / (len(jobs) * X.nbytes) < 1.1  # in each pass, the tasks carry the rows alone
    logs = cluster.client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log))
    fetched = [key for log in logs.values() for entry in log for key in entry["keys"]]
    assert [fetched.count(key) for key in jobs] == [1] * len(jobs)  # by the second worker


@pytest.mark.parametrize("C", [1, 0.01], ids=["pass", "fail"])
def test_a_class_pair_from_a_worker_is_as_good_as_a_local_one(on_cluster, C, tmp_path):
    model, X, y = work.three_classes()
    result, watch = on_cluster(lambda: svmcheck.audit(model, X, y, C=C))
    local = svmcheck.audit(model, X, y, C=C)
    assert watch.workers
    assert result.verdict == ("pass" if C == 1 else "fail")
    work.assert_same_answer(result, local)
    part = result.parts[2]
    assert (part.proven_predictions(X) == local.parts[2].proven_predictions(X)).all()
    part.save_case(tmp_path / "case.json")
    assert svmcheck.check(*svmcheck.load_case(tmp_path / "case.json")).verdict == part.verdict
    if C == 1:
        part.to_html(tmp_path / "part.html")
        assert "<svg" in (tmp_path / "part.html").read_text("utf-8")


def test_a_worker_neither_fans_out_nor_hides_bad_input(on_cluster):
    places, _ = on_cluster(lambda: spread(work.nested_places, range(4)))
    assert [len(seen) for seen in places] == [1] * 4
    with pytest.raises(InputError, match="Task 3 is bad"):
        on_cluster(lambda: spread(work.refuse, range(8)))


def test_the_callers_own_task_does_not_fan_out(on_cluster):
    task = joblib.delayed(work.nested_places)(None, 1)
    (places,), _ = on_cluster(lambda: joblib.Parallel()([task]))
    assert len(places) == 1


def test_leave_one_out_although_a_worker_is_killed(on_cluster):
    problem = Problem(*blobs(n=60), kernel=Kernel("rbf", gamma=2))
    loo, watch = on_cluster(lambda: svmcheck.leave_one_out(problem), kill=1)
    assert watch.done_after_kill
    local = svmcheck.leave_one_out(problem)
    assert (loo.error_rows, loo.undecided_rows) == (local.error_rows, ())


def test_row_blocks_although_a_worker_is_killed(on_cluster, large):
    result, watch = on_cluster(lambda: svmcheck.audit(*large), kill=1)
    assert watch.done_after_kill
    work.assert_same_answer(result, svmcheck.audit(*large))


def test_every_copy_of_what_is_shared_is_lost(on_cluster):
    shared = np.arange(2**21.0)  # large enough for joblib to scatter, and for Dask to warn
    answers, watch = on_cluster(lambda: spread(np.take, range(20), shared), kill=2)
    assert watch.done_after_kill
    assert answers == list(range(20))


def test_a_task_that_dask_gives_up_is_an_error_and_not_a_hang(cluster, on_cluster, monkeypatch):
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", 0)
    with pytest.raises(KilledWorker):
        on_cluster(lambda: spread(lambda _, task: task and os._exit(1), range(2)))


def test_the_options_of_the_back_end_reach_every_task(cluster, on_cluster):
    def on_one_worker():
        with joblib.parallel_config(backend="dask", workers=[min(cluster.scheduler.workers)]):
            return spread(pow, range(30), 2)

    answers, watch = on_cluster(on_one_worker)
    assert answers == [2**k for k in range(30)]
    assert watch.workers == {min(cluster.scheduler.workers)}


def test_a_client_that_is_not_the_default_is_followed(cluster, on_cluster):
    def elsewhere():
        with joblib.parallel_config(backend="dask", client=cluster.client), other.as_current():
            return spread(pow, range(9), 2)

    with (
        LocalCluster(n_workers=0, **LOOPBACK) as idle,
        Client(idle, set_as_default=False) as other,
    ):
        answers, watch = on_cluster(elsewhere)
    assert answers == [2**k for k in range(9)]
    assert watch.workers


@pytest.mark.parametrize("config", [{"require": "sharedmem"}, {"n_jobs": 1}], ids=str)
def test_work_can_be_kept_off_the_cluster(on_cluster, config):
    def kept():
        with joblib.parallel_config(**config):
            return spread(work.place, range(4))

    assert dict(on_cluster(kept)[0]).keys() == {os.getpid()}


def test_an_interrupt_leaves_nothing_on_the_cluster(cluster, on_cluster, interruptible):
    def nap(caller, task):
        time.sleep(0.1)
        if task == 2:
            os.kill(caller, signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        on_cluster(lambda: spread(nap, range(10_000), os.getpid()))
    while cluster.scheduler.tasks:  # the guard against hangs ends this otherwise
        time.sleep(0.05)
    assert on_cluster(lambda: spread(pow, range(3), 2))[0] == [1, 2, 4]
