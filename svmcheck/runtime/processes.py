"""Tasks for other processes, through joblib or on a `cluster`. What they share is sent once."""

import multiprocessing
import os
import pickle
import signal
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
import numpy as np
from joblib import Parallel, delayed, parallel_config

from svmcheck.model.errors import InputError
from svmcheck.runtime.cluster import cluster_behind, on_cluster
from svmcheck.runtime.interrupts import ctrl_c_goes_to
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
    job, packed = _packed(_Job(function, shared, np.geterr())), map(_packed, tasks)
    answers = []
    if not _is_local(backend) and (cluster := cluster_behind(backend)):
        running = on_cluster(cluster, _run, job, packed)
    else:
        running = _through_joblib(job, packed, backend, n_jobs)
    with running as arriving:
        for answer in arriving:
            answers.append(pickle.loads(answer))
            advance()
    return answers


@contextmanager
def _through_joblib(
    job: bytes, tasks: Iterator[bytes], backend: Any, n_jobs: int
) -> Iterator[Iterator[bytes]]:
    """Local workers read the job from a file. Any others get it with each task."""
    with ExitStack() as stack:
        sent: Path | bytes = job
        if _is_local(backend):
            sent = Path(stack.enter_context(TemporaryDirectory(prefix="svmcheck-")), "job")
            sent.write_bytes(job)
        calls = (delayed(_run)(sent, task) for task in tasks)
        yield iter(stack.enter_context(under_way(calls, n_jobs, backend)))


def within(seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
    """A call in another process, which is the only way to stop native code once its time is up.

    Raises:
        TimeoutError: It has been stopped.
    """
    call = _packed(partial(function, *arguments))
    if not seconds > 0:
        raise TimeoutError
    try:  # with one worker, joblib would make the call in this process
        with under_way([delayed(_called)(call)], 2, backend_named("loky"), seconds) as answers:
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
    if backend is not None:  # it is settled, whatever a parallel_config prefers or requires
        options |= {"prefer": None, "require": None}
    with Parallel(n_jobs, backend, timeout=timeout, **options) as pool:
        # The workers inherit this, or each would print a traceback. joblib ends them.
        with ctrl_c_goes_to(signal.SIG_IGN):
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


def _is_local(backend: Any) -> bool:
    return type(backend) in {type(backend_named(name)) for name in ("loky", "multiprocessing")}


def backend_named(name: str) -> Any:
    with parallel_config(name) as config:
        return config["backend"]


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
