"""Tasks for other processes, through joblib or on a Dask cluster. What they share is sent once."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import cloudpickle
import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import LokyBackend, MultiprocessingBackend

from svmcheck.model.errors import InputError
from svmcheck.runtime.orphans import watcher
from svmcheck.runtime.progress import Advance

_Answers: TypeAlias = Iterator[tuple[int, bytes]]
"""Pickled answers as they arrive, each with the index of its task."""

_HEAD_START = 2.0  # seconds to wait for every Dask worker to have the job; a busy one joins later
_TASKS_PER_THREAD = 3  # enough to keep a cluster busy; more would only fill the scheduler's memory

_watchers: list[Any] = []  # Python warns of a running process that nothing refers to


@dataclass(frozen=True)
class _Job:
    """What the tasks have in common."""

    function: Callable[[Any, Any], Any]
    shared: Any
    error_state: Any


def in_processes(
    function: Callable[[Any, Any], Any],
    tasks: Sequence[Any],
    shared: Any,
    backend: Any,
    n_jobs: int,
    advance: Advance,
) -> list[Any]:
    """``[function(shared, task) for task in tasks]`` on the workers of a joblib back end."""
    job, answers = _packed(_Job(function, shared, np.geterr())), [None] * len(tasks)
    run = _on_cluster if _is_dask(backend) else partial(_through_joblib, n_jobs=n_jobs)
    with run(job, map(_packed, tasks), backend) as arriving:
        for index, answer in arriving:
            answers[index] = pickle.loads(answer)
            advance()
    return answers


@contextmanager
def _through_joblib(
    job: bytes, tasks: Iterator[bytes], backend: Any, n_jobs: int
) -> Iterator[_Answers]:
    """Local workers read the job from a file. Any others get it with each task."""
    with ExitStack() as stack:
        sent: Path | bytes = job
        if _is_local(backend):
            sent = Path(stack.enter_context(TemporaryDirectory(prefix="svmcheck-")), "job")
            sent.write_bytes(job)
        calls = (delayed(_run)(sent, task) for task in tasks)
        yield enumerate(stack.enter_context(under_way(calls, n_jobs, backend)))


def within(seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
    """A call in another process, which is the only way to stop native code once its time is up.

    Raises:
        TimeoutError: It has been stopped.
    """
    call = _packed(partial(function, *arguments))
    if not seconds > 0:
        raise TimeoutError
    try:  # with one worker, joblib would make the call in this process
        with under_way([delayed(_called)(call)], 2, LokyBackend(), seconds) as answers:
            (answer,) = answers
            return pickle.loads(answer)
    except multiprocessing.TimeoutError:
        raise TimeoutError from None


def _called(call: bytes) -> bytes:
    return bytes(cloudpickle.dumps(pickle.loads(call)()))


@contextmanager
def under_way(
    calls: Iterable[Any], n_jobs: int, backend: Any = None, timeout: float | None = None
) -> Iterator[Iterable[Any]]:
    """Start joblib's delayed calls, and give their answers in order. An error ends them all."""
    lazy = backend is None or backend.supports_return_generator
    options = _watched(backend) | {"return_as": "generator" if lazy else "list"}
    with Parallel(n_jobs, backend, timeout=timeout, **options) as pool:
        with _ctrl_c_ignored():
            started = pool([delayed(int)()])
        with _aborting(started):
            list(started)
        with _aborting(pool(calls)) as answers:
            yield answers


def _watched(backend: Any) -> dict[str, Any]:
    """joblib's options for workers that end with this process. Its own would outlive it."""
    if backend is not None and not _is_local(backend):
        return {}
    stated = getattr(backend, "backend_kwargs", {})
    theirs = stated.get("initializer"), stated.get("initargs", ())
    return {"initializer": _start_worker, "initargs": (os.getpid(), *theirs)}


def _start_worker(owner: int, initializer: Callable[..., Any] | None, arguments: Any) -> None:
    _watchers.append(watcher(owner, os.getpid()))
    if initializer is not None:
        initializer(*arguments)


@contextmanager
def _aborting(answers: Iterable[Any]) -> Iterator[Iterable[Any]]:
    """joblib stops quietly on an error that it sees, but warns of a generator that is dropped."""
    try:
        yield answers
    except BaseException as error:
        if isinstance(answers, Generator):
            answers.throw(error)
        raise


@contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    """Processes started here inherit that, or each would print a traceback. joblib ends them."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield  # it could not be put back
        return
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def _on_cluster(job: bytes, tasks: Iterator[bytes], backend: Any) -> Iterator[_Answers]:
    """Use the client of joblib's Dask back end, and not the back end itself.

    That would scatter the job, which then dies with its workers, and would wait for ever for a
    task that Dask has given up on. A job that is itself a task is made again when it is lost.
    """
    import dask

    client, threads = backend.client, backend.effective_n_jobs(-1)  # it waits for a first worker
    submit = partial(client.submit, **backend.submit_kwargs | {"pure": False})
    # Dask's warning about large tasks advises scattering.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
        held = submit(pickle.loads, job)
        try:
            if not backend.submit_kwargs:  # which may keep the tasks to some of the workers
                _send_to_every_worker(held, client)
            futures = (submit(_run, held, task) for task in tasks)
            yield _as_they_finish(futures, client, _TASKS_PER_THREAD * max(threads, 2))
        finally:
            client.cancel(held)  # and with it every task that is still pending


def _send_to_every_worker(future: Any, client: Any) -> None:
    """Dask gives a task to a worker that has its input, so at first one would get them all."""
    from distributed import wait

    fetches = [
        client.submit(id, future, workers=[worker], allow_other_workers=True, pure=False)
        for worker in client.nthreads()
    ]
    with suppress(TimeoutError):
        wait(fetches, _HEAD_START)


def _as_they_finish(futures: Iterator[Any], client: Any, at_once: int) -> _Answers:
    """Taking a future from the iterator submits its task."""
    from distributed import as_completed

    numbered = enumerate(futures)
    pending = {future: index for index, future in islice(numbered, at_once)}
    finishing = as_completed(list(pending), loop=client.loop)
    for done in finishing:
        for index, future in islice(numbered, 1):
            pending[future] = index
            finishing.add(future)
        yield pending.pop(done), done.result()


def _is_local(backend: Any) -> bool:
    return type(backend) in (LokyBackend, MultiprocessingBackend)


def _is_dask(backend: Any) -> bool:
    if (distributed := sys.modules.get("distributed")) is None:
        return False
    return isinstance(getattr(backend, "client", None), distributed.Client)


def _packed(value: Any) -> bytes:
    """Bytes pass through every back end as they are, and cloudpickle also takes lambdas."""
    try:
        return bytes(cloudpickle.dumps(value))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"The work cannot be sent to another process: {error}. Use a kernel that can be "
            "pickled, or n_jobs=1."
        ) from error


def _run(job: _Job | Path | bytes, task: bytes) -> bytes:
    """The answer is bytes too, so that a failure to unpickle it is raised in the caller."""
    opened = job if isinstance(job, _Job) else _opened(job)
    with np.errstate(**opened.error_state):
        return bytes(cloudpickle.dumps(opened.function(opened.shared, pickle.loads(task))))


@lru_cache(maxsize=1)
def _opened(job: Path | bytes) -> _Job:
    opened: _Job = pickle.loads(job.read_bytes() if isinstance(job, Path) else job)
    return opened
