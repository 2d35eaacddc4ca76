"""Tasks for other processes, through joblib, with what they share sent once."""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
import numpy as np
from joblib import Parallel, delayed

from svmcheck.model.errors import InputError
from svmcheck.runtime.orphans import watcher
from svmcheck.runtime.progress import Advance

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
    answers = []
    with _sent(_packed(_Job(function, shared, np.geterr())), backend) as (job, carrier):
        calls = (delayed(_run)(job, _packed(task)) for task in tasks)
        with under_way(calls, n_jobs, carrier) as arriving:
            for answer in arriving:
                answers.append(pickle.loads(answer))
                advance()
    return answers


@contextmanager
def under_way(calls: Iterable[Any], n_jobs: int, backend: Any = None) -> Iterator[Iterable[Any]]:
    """Start joblib's delayed calls, and give their answers in order. An error ends them all."""
    lazy = backend is None or backend.supports_return_generator
    options = _watched(backend) | {"return_as": "generator" if lazy else "list"}
    with Parallel(n_jobs, backend, **options) as pool:
        if not _is_cluster(backend):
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


def _is_local(backend: Any) -> bool:
    return type(backend).__module__ == "joblib._parallel_backends"


def _is_cluster(backend: Any) -> bool:
    return type(backend).__module__ in ("joblib._dask", "svmcheck.runtime.dask_backend")


def _packed(value: Any) -> bytes:
    """joblib leaves bytes alone. An array it would scatter, and that dies with its worker."""
    try:
        return bytes(cloudpickle.dumps(value))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"The work cannot be sent to another process: {error}. Use a kernel that can be "
            "pickled, or n_jobs=1."
        ) from error


@contextmanager
def _sent(job: bytes, backend: Any) -> Iterator[tuple[Any, Any]]:
    """Something that stands for the job in each task, and the back end to give the tasks to."""
    if _is_cluster(backend):
        from svmcheck.runtime.dask_backend import Cluster, held_by_scheduler

        with held_by_scheduler(job, backend.client, backend.submit_kwargs) as future:
            yield future, Cluster(backend)
    elif _is_local(backend):
        with TemporaryDirectory(prefix="svmcheck-") as folder:
            path = Path(folder, "job")
            path.write_bytes(job)
            yield path, backend
    else:
        yield job, backend


def _run(job: _Job | Path | bytes, task: bytes) -> bytes:
    """The answer is bytes too: if Dask failed to unpickle it, joblib would wait for ever."""
    opened = job if isinstance(job, _Job) else _opened(job)
    with np.errstate(**opened.error_state):
        return bytes(cloudpickle.dumps(opened.function(opened.shared, pickle.loads(task))))


@lru_cache(maxsize=1)
def _opened(job: Path | bytes) -> _Job:
    opened: _Job = pickle.loads(job.read_bytes() if isinstance(job, Path) else job)
    return opened
