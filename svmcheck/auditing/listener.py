"""Audit each of scikit-learn's SVMs as its fit returns, in this process and in its workers."""

import itertools
import os
import pickle
import sys
import tempfile
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from multiprocessing.pool import Pool
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import joblib

from svmcheck.auditing.seen import seen_fit
from svmcheck.readers.objects.fit_calls import (
    Origin,
    given_to,
    origin_of,
)
from svmcheck.readers.objects.sklearn_estimator import FAMILIES
from svmcheck.records.watch import SeenFit
from svmcheck.runtime.interception import Call, Method, intercepted, prepare

_OF_A_POOL = (
    "apply_async",
    "map",
    "map_async",
    "starmap",
    "starmap_async",
    "imap",
    "imap_unordered",
)
_DISPATCHERS: set[Method] = {
    (joblib.Parallel, "__call__"),
    (BaseProcess, "start"),
    (ProcessPoolExecutor, "submit"),
    *((Pool, name) for name in _OF_A_POOL),
}
"""The calls that hand work to another process."""

_listeners: dict[tuple[int, str], "Listener"] = {}
"""By process and name, so that a task can tell whether it has left the process that made it."""

_tasks: ContextVar[tuple[tuple["Listener", Origin], ...]] = ContextVar("tasks", default=())
_fitting: ContextVar[tuple[tuple["Listener", int], ...]] = ContextVar("fitting", default=())


class Listener:
    """The hook of one watch in one process. Those of its workers have the same ``watch``."""

    def __init__(self, tol: float, tell: Callable[[SeenFit], None], watch: str = "") -> None:
        self.tol, self.tell, self.name = tol, tell, uuid.uuid4().hex
        self.watch = watch or self.name
        self._patched: set[Method] = set()
        self._exits = ExitStack()
        self._mailbox: Path | None = None
        self._errands, self._posting = itertools.count(), threading.Lock()
        self._auditing = threading.Lock()  # the filters of warnings are the whole process's

    @contextmanager
    def listening(self) -> Iterator[None]:
        key = os.getpid(), self.name
        with self._exits:
            _listeners[key] = self
            self._exits.callback(_listeners.pop, key)
            self.find_classes()
            try:
                yield
            finally:
                self.collect()

    def find_classes(self) -> None:
        """It may be called again, once more libraries have been imported."""
        methods = _methods()
        self._exits.enter_context(intercepted(methods - self._patched, self))
        self._patched |= methods

    def collect(self) -> None:
        """What other processes have left in its mailbox, a private folder."""
        with self._posting:
            for letter in sorted(self._mailbox.glob("*.fit")) if self._mailbox else ():
                self.tell(pickle.loads(letter.read_bytes()))
                letter.unlink()

    def __call__(self, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        tasks = [task for task in _tasks.get() if task[0].watch == self.watch]
        listener, outer = tasks[-1] if tasks else (self, None)
        # A worker may run several tasks at once, and one fit may call another class's.
        if listener is not self or (self, id(call.target)) in _fitting.get():
            return call.proceed(*args, **kwargs)
        origin = origin_of(call.target, outer)
        if isinstance(call.target, joblib.Parallel):
            return self._parallel(call, origin, *args, **kwargs)
        if isinstance(call.target, BaseProcess):
            return self._start(call, origin)
        if call.method in _DISPATCHERS:
            work, *rest = args or [kwargs.pop("func")]
            return call.proceed(self._errand(work, origin), *rest, **kwargs)
        with _pushed(_fitting, (self, id(call.target))):
            value = call.proceed(*args, **kwargs)
        self.collect()  # so that the fits are told in their order
        with self._auditing:
            self.tell(seen_fit(call, given_to(call, args, kwargs), origin, self.tol))
        return value

    def _parallel(self, call: Call, origin: Origin, iterable: Any) -> Any:
        """A task on another machine brings its fits back beside its value."""
        tasks: Any = ((self._errand(f, origin, paired=True), *rest) for f, *rest in iterable)
        with warnings.catch_warnings():  # threads may leave each other's filters behind
            answers = call.proceed(list(tasks) if hasattr(iterable, "__len__") else tasks)

        def values() -> Iterator[Any]:
            for value, fits in answers:
                for fit in fits:
                    self.tell(fit)
                yield value

        return list(values()) if isinstance(answers, list) else values()

    def _start(self, call: Call, origin: Origin) -> Any:
        process = call.target
        if "loky" in type(process).__module__:  # joblib's own, which outlives the watch
            return call.proceed()
        own, errand = dict(vars(process)), self._errand(process.run, origin)
        process.__dict__ = {"run": errand} | own | {"run": errand}  # to be unpickled first
        try:
            return call.proceed()
        finally:
            del process.run
            vars(process).update({"run": own["run"]} if "run" in own else {})

    def _errand(self, work: Any, origin: Origin, *, paired: bool = False) -> "_Errand":
        with self._posting:
            if self._mailbox is None:
                folder = tempfile.TemporaryDirectory(prefix="svmcheck-", ignore_cleanup_errors=True)
                self._mailbox = Path(self._exits.enter_context(folder))
        address = self._mailbox / f"{next(self._errands):012}"
        return _Errand(self.watch, self.name, self.tol, origin, work, address, paired)


@dataclass(eq=False)
class _Errand:
    """Work that may be done in another process, where it starts a listener of its own.

    Attributes:
        address: How the files start in which it posts its fits. They outlast an error.
        paired: Whether it returns its value with the fits that it could not post.
    """

    watch: str
    sender: str
    tol: float
    origin: Origin
    work: Any
    address: Path
    paired: bool

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        unposted: list[SeenFit] = []
        origin = self.origin  # where `origin_of` stops
        with ExitStack() as stack:
            if (listener := _listeners.get((os.getpid(), self.sender))) is None:
                listener = Listener(self.tol, partial(self._post, unposted), self.watch)
                stack.enter_context(listener.listening())
            stack.enter_context(_pushed(_tasks, (listener, origin)))
            value = self.work(*args, **kwargs)
        return (value, unposted) if self.paired else value

    def __reduce__(self) -> tuple[Any, ...]:
        return _arriving, (self.sender,), vars(self)

    def _post(self, unposted: list[SeenFit], fit: SeenFit) -> None:
        draft = Path(f"{self.address}-{time.time_ns()}-{uuid.uuid4().hex}")
        try:
            draft.write_bytes(pickle.dumps(fit))
            draft.rename(draft.with_suffix(".fit"))
        except OSError:  # this is another machine, or the watch has ended
            unposted.append(fit)


def _arriving(sender: str) -> _Errand:
    """The work may hold a ``model.fit``, which is bound as it is unpickled. So the classes of a
    worker are patched before that, and stay so."""
    if (os.getpid(), sender) not in _listeners:
        prepare(_methods())
    return object.__new__(_Errand)


def _methods() -> set[Method]:
    modules = [import_module("sklearn.svm"), import_module("sklearn.linear_model")]
    modules += filter(None, [sys.modules.get("sklearnex.svm")])
    classes = [cls for module in modules for cls in vars(module).values() if isinstance(cls, type)]
    svms = [cls for cls in classes if any(base.__name__ in FAMILIES for base in cls.__mro__)]
    return _DISPATCHERS | {(cls, name) for cls in svms for name in ("fit", "partial_fit")}


@contextmanager
def _pushed(stack: ContextVar[tuple[Any, ...]], item: Any) -> Iterator[None]:
    token = stack.set((*stack.get(), item))
    try:
        yield
    finally:
        stack.reset(token)
