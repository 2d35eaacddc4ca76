"""Independent tasks, on this machine's cores or on the workers of a joblib back end.

joblib's ``parallel_config`` is followed. Its ``n_jobs`` counts where the call states none, and
whatever asks it for threads or shared memory gets threads in place of processes. A worker starts
no more workers. The threads that BLAS starts outside a worker are left to ``threadpoolctl``.
"""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, lru_cache, partial
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

from svmcheck.model.errors import InputError
from svmcheck.runtime import progress
from svmcheck.runtime.interrupts import ctrl_c_postponed

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Answer = TypeVar("Answer")

_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)
"""Only a worker has this event. It is set once nobody waits for the worker's answers."""


@contextmanager
def workers(n_jobs: int | None) -> Iterator[None]:
    """How many workers the enclosed work gets, as joblib counts. None changes nothing."""
    if n_jobs is None:
        yield
        return
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(
            "n_jobs (--jobs) must be a whole number of workers, or -1 for one on each core; "
            f"not {n_jobs!r:.60}."
        )
    token = _n_jobs.set(int(n_jobs))
    try:
        yield
    finally:
        _n_jobs.reset(token)


def spread(
    function: Callable[[Shared, Task], Answer],
    tasks: Sequence[Task],
    shared: Shared,
    *,
    description: str,
    threads: bool,
) -> list[Answer]:
    """``[function(shared, task) for task in tasks]``, with progress.

    ``threads`` says that the work releases the GIL, and so gets all local cores unasked. Other
    work is sequential until `workers` or a joblib back end says otherwise. Another process is
    sent ``shared`` once. Tasks may run at the same time, or twice, so they must not change it.

    >>> spread(pow, [1, 2, 3], 10, description="Powers", threads=True)
    [10, 100, 1000]
    """
    with progress.task(description, len(tasks)) as advance:
        backend, count = _plan(threads) if len(tasks) > 1 else (None, 1)
        if backend is None:
            return _locally(partial(function, shared), tasks, count, advance)
        from svmcheck.runtime.processes import in_processes

        work = partial(_as_worker, function)
        return in_processes(work, tasks, shared, backend, count, advance)


def in_threads(function: Callable[[Task], Answer], tasks: Sequence[Task]) -> list[Answer]:
    """``[function(task) for task in tasks]`` in local threads, which may write to shared arrays."""
    return _locally(function, tasks, thread_count() if len(tasks) > 1 else 1, lambda amount=1: None)


def counted_in_threads(
    function: Callable[[Task], None],
    tasks: Sequence[Task],
    description: str,
    *,
    alone: bool = False,
) -> None:
    """`in_threads`, with progress. `alone` keeps the tasks in this thread."""
    with progress.task(description, len(tasks)) as advance:
        _locally(function, tasks, 1 if alone or len(tasks) < 2 else thread_count(), advance)


def thread_count() -> int:
    """How many threads `in_threads` would use here."""
    if _abandoned.get() is not None:
        return 1
    asked = _wishes().n_jobs or -1
    return 1 if asked == 1 else min(asked, _cores()) if asked > 0 else max(_cores() + 1 + asked, 1)


class _Wishes(NamedTuple):
    """What the caller has stated, to us or else to joblib."""

    n_jobs: int | None
    backend: Any = None
    """One of other processes."""
    threads_only: bool = False


def _wishes() -> _Wishes:
    n_jobs = _n_jobs.get()
    if (joblib := sys.modules.get("joblib")) is None:
        return _Wishes(n_jobs)
    with joblib.parallel_config() as config:  # what was not stated has a placeholder
        backend, shares = config["backend"], config["require"] == "sharedmem"
    if n_jobs is None and isinstance(config["n_jobs"], Integral):
        n_jobs = int(config["n_jobs"])
    if not isinstance(backend, joblib.ParallelBackendBase):
        return _Wishes(n_jobs, threads_only=shares or config["prefer"] == "threads")
    if getattr(backend, "uses_threads", False):
        sequential = backend.effective_n_jobs(2) == 1
        return _Wishes(1 if sequential else n_jobs, threads_only=True)
    return _Wishes(n_jobs, None if shares else backend, shares)


def _plan(threads: bool) -> tuple[Any, int]:
    """The joblib back end, or None for this process, and the number of workers."""
    n_jobs, backend, threads_only = _wishes()
    if _abandoned.get() is not None or n_jobs == 1:
        return None, 1
    if backend is None and (threads or threads_only or n_jobs is None):
        return None, thread_count() if threads or n_jobs else 1
    from svmcheck.runtime.cluster import in_a_dask_task
    from svmcheck.runtime.processes import backend_named

    if in_a_dask_task():  # joblib hands its back end down to tasks that are spread already
        return None, 1
    return backend or backend_named("loky"), n_jobs or -1


def _as_worker(function: Callable[..., Answer], *arguments: Any) -> Answer:
    token = _abandoned.set(threading.Event())
    try:
        return function(*arguments)
    finally:
        _abandoned.reset(token)


def _locally(
    function: Callable[[Task], Answer], tasks: Sequence[Task], count: int, advance: progress.Advance
) -> list[Answer]:
    answers: list[Any] = [None] * len(tasks)
    waiting = iter(range(len(tasks)))

    def drain() -> None:
        abandoned = _abandoned.get()
        for index in waiting:
            if abandoned is not None and abandoned.is_set():
                raise CancelledError
            answers[index] = function(tasks[index])
            advance()

    if count > 1:
        _together(drain, min(count, len(tasks)))
    else:
        drain()
    return answers


def _together(work: Callable[[], None], count: int) -> None:
    """Run it in this thread and in others. An error or Ctrl-C in one stops them all.

    joblib's own threads are polled for results, which adds a third to a short pass. A
    ThreadPoolExecutor can lose a Ctrl-C, or hang after one.
    """
    abandoned = threading.Event()
    errors: list[BaseException] = []

    def run() -> None:
        _abandoned.set(abandoned)
        try:
            work()
        except BaseException as error:
            errors.append(error)
            abandoned.set()

    others: list[threading.Thread] = []

    def start() -> None:
        other = threading.Thread(target=copy_context().run, args=(run,))
        other.start()
        others.append(other)

    def join() -> None:
        for other in others:
            other.join()

    with one_blas_thread():
        try:
            with ctrl_c_postponed():  # or it could leave a lock of `threading` held
                for _ in range(count - 1):
                    start()
            copy_context().run(run)  # the copies carry NumPy's error state too
            join()
        finally:
            abandoned.set()
            join()
            with ctrl_c_postponed():  # or a thread's finaliser could swallow it
                others.clear()
    if errors:
        raise errors[0]


_blas_is_held = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so a second caller would restore the first one's 1."""
    if not _blas_is_held.acquire(blocking=False):
        yield
        return
    try:
        with _blas(len(sys.modules)).limit(limits=1, user_api="blas"):
            yield
    finally:
        _blas_is_held.release()


@lru_cache(maxsize=1)
def _blas(modules: int) -> Any:
    """The search is slow, and is repeated only after an import, which may bring another BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def _cores() -> int:
    from joblib import cpu_count  # it heeds a container's quota

    return int(cpu_count())
