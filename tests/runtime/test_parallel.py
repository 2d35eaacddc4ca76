"""Threads, and processes on this machine."""

import os
import signal
import threading
import time
import tracemalloc

import joblib
import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_info

import svmcheck
from svmcheck import InputError, Kernel, Problem, Solution
from svmcheck.arithmetic import tiles
from svmcheck.arithmetic.expansion import expand
from svmcheck.runtime import parallel
from svmcheck.runtime.processes import within
from tests.runtime import work

many_cores = pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
PROBLEM = Problem([[0.0], [1.0]], [-1, 1], C=10)


def spread(function, tasks, shared=None, threads=False):
    return parallel.spread(function, tasks, shared, description="Testing", threads=threads)


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2", True])
def test_a_bad_n_jobs_is_refused(n_jobs):
    for call in (
        lambda: svmcheck.check(PROBLEM, Solution(w=[2], b=-1), n_jobs=n_jobs),
        lambda: svmcheck.solve(PROBLEM, n_jobs=n_jobs),
        lambda: svmcheck.audit("absent.model", PROBLEM.X, PROBLEM.y, n_jobs=n_jobs),
    ):
        with pytest.raises(InputError, match=r"n_jobs .* -1 for one on each core"):
            call()


@pytest.mark.parametrize("threads", [False, True])
@pytest.mark.parametrize("n_jobs", [None, 1, 2])
def test_answers_come_in_order_and_errors_come_through(n_jobs, threads):
    with parallel.workers(n_jobs):
        assert spread(pow, range(40), 2, threads) == [2**k for k in range(40)]
        assert spread(pow, [], 2, threads) == []
        if threads or n_jobs != 2:  # an error costs joblib its processes, so a later test has that
            with pytest.raises(InputError, match="Task 3 is bad"):
                spread(work.refuse, range(40), threads=threads)


def test_work_stays_here_unless_it_is_sent_away():
    here = work.place(None, None)
    assert set(spread(work.place, range(4))) == {here}
    with parallel.workers(1), parallel.workers(None):
        assert set(spread(work.place, range(4), threads=True)) == {here}
    with joblib.parallel_config(backend="loky", n_jobs=2):
        assert os.getpid() not in dict(spread(work.place, range(4), threads=True))
        assert parallel.in_threads(lambda _: os.getpid(), range(4)) == [os.getpid()] * 4


@pytest.mark.parametrize("backend", [None, "sequential", "threading", "loky", "multiprocessing"])
@pytest.mark.parametrize("prefer", [None, "threads", "processes"])
@pytest.mark.parametrize("require", [None, "sharedmem"])
def test_every_parallel_config_puts_the_work_where_it_says(backend, prefer, require):
    stated = {"backend": backend} if backend else {}
    away = backend in ("loky", "multiprocessing") or (backend is None and prefer != "threads")
    with joblib.parallel_config(**stated, prefer=prefer, require=require, n_jobs=2):
        places, threads = spread(work.place, range(4)), parallel.thread_count()
        with parallel.workers(1):
            assert set(spread(work.place, range(4))) == {work.place(None, None)}
    assert (os.getpid() not in dict(places)) == (away and not require)
    assert threads == (1 if backend == "sequential" else min(joblib.cpu_count(), 2))


@pytest.mark.parametrize(
    "config", [{"require": "sharedmem"}, {"prefer": "threads"}, {"backend": "loky"}], ids=str
)
def test_every_call_gives_the_same_answer_under_a_parallel_config(config):
    model, X, y = work.three_classes()
    problem = Problem(X[50:], y[50:], kernel=Kernel("rbf"))

    def answers():
        best = svmcheck.solve(problem)
        verdicts = svmcheck.audit(model, X, y).verdict, svmcheck.check(problem, best).verdict
        return verdicts, best.objective, svmcheck.leave_one_out(problem)

    with joblib.parallel_config(**config, n_jobs=2):
        assert within(work.PATIENCE, os.getpid) != os.getpid()
        spread_out = answers()
    assert spread_out == answers()


@many_cores
def test_threads_run_together_with_one_blas_thread_and_the_callers_error_state():
    both = threading.Barrier(2, timeout=work.PATIENCE)

    def state(_):
        both.wait()
        pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
        return all(pool["num_threads"] == 1 for pool in pools), np.geterr()["over"]

    before = threadpool_info()
    with np.errstate(over="ignore"):
        assert parallel.in_threads(state, range(2)) == [(True, "ignore")] * 2
    assert threadpool_info() == before


@many_cores
@pytest.mark.parametrize("threads", [False, True])
def test_a_worker_does_not_fan_out_again(threads):
    with parallel.workers(2):
        assert [len(p) for p in spread(work.nested_places, range(4), threads=threads)] == [1] * 4


@many_cores
def test_an_interrupt_also_stops_what_other_threads_have_nested():
    both, steps = threading.Barrier(2, timeout=work.PATIENCE), []

    def outer(_):
        both.wait()
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        parallel.in_threads(lambda _: steps.append(time.sleep(0.01)), range(2000))

    with parallel.workers(2), pytest.raises(KeyboardInterrupt):
        parallel.in_threads(outer, range(2))
    assert len(steps) < 2000


@many_cores
def test_ctrl_c_as_a_thread_starts_leaves_none_running(interruptible, monkeypatch):
    started, start = [], threading.Thread.start

    def interrupted(thread):
        start(thread)
        started.append(thread)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(threading.Thread, "start", interrupted)
    with parallel.workers(2), pytest.raises(KeyboardInterrupt):
        parallel.in_threads(time.sleep, [0.2, 0.2])
    assert [thread.is_alive() for thread in started] == [False]


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "kernel", [Kernel("rbf", gamma=0.1), Kernel("poly"), Kernel("conjunctions")], ids=repr
)
def test_a_pass_makes_no_copy_of_the_data(kernel, storage):
    X = np.random.default_rng(0).uniform(-0.1, 0.1, size=(20_000, 100))
    rows, support = storage(X), storage(X[:5])
    expand(kernel, rows[:9], support, np.ones(5))  # imports
    tracemalloc.start()
    try:
        expand(kernel, rows, support, np.ones(5))
        assert tracemalloc.get_traced_memory()[1] < X.nbytes * 0.5
    finally:
        tracemalloc.stop()


def test_new_rows_far_from_the_support_vectors_keep_their_digits(monkeypatch):
    monkeypatch.setattr("svmcheck.arithmetic.rbf._TINY_PASS", 0)
    monkeypatch.setattr("svmcheck.arithmetic.rbf._SMALL_PASS", 0)
    S = np.random.default_rng(0).normal(size=(20, 3))
    X, kernel = np.vstack([S, [1e12, 0, 0]]), Kernel("rbf")
    values, error = expand(kernel, X, S, np.ones(20))
    np.testing.assert_allclose(values, kernel(X, S).sum(axis=1), rtol=0, atol=1e-13)
    assert error.max() < 1e-12


def test_a_kernel_function_goes_to_processes_if_it_can(monkeypatch):
    monkeypatch.setattr(tiles, "_SPREAD_ENTRIES", 0)
    X, lock = np.random.default_rng(0).normal(size=(600, 2)), threading.Lock()
    dot, locked = (
        Problem(X, X[:, 0] > 0, kernel=function).kernel
        for function in (lambda A, B: A @ B.T, lambda A, B: lock and A @ B.T)
    )
    with parallel.workers(2):
        np.testing.assert_allclose(expand(dot, X, X[:9], np.ones(9))[0], X @ X[:9].sum(axis=0))
        with pytest.raises(InputError, match=r"cannot be sent .* n_jobs=1"):
            expand(locked, X, X[:9], np.ones(9))


def test_class_pairs_in_processes():
    model, X, y = work.three_classes()
    work.assert_same_answer(svmcheck.audit(model, X, y, n_jobs=2), svmcheck.audit(model, X, y))
    with parallel.workers(2), pytest.raises(InputError, match="Task 3 is bad"):
        spread(work.refuse, range(40))
