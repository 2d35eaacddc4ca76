"""Audit each of scikit-learn's SVMs as its fit returns, in this process and in its workers."""

import os
import pickle
import sys
import tempfile
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from importlib import import_module
from multiprocessing.pool import Pool
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from svmcheck.auditing.audit import audit_model
from svmcheck.auditing.result import Result
from svmcheck.explain.advice import REPAIR_WATCHED
from svmcheck.model.arrays import row_count
from svmcheck.model.errors import InputError
from svmcheck.readers.dispatch import Model
from svmcheck.readers.objects.fit_calls import (
    Given,
    Origin,
    as_instance_of,
    given_to,
    origin_of,
    settings_of,
)
from svmcheck.readers.objects.sklearn_estimator import FAMILIES
from svmcheck.readers.reading import Settings
from svmcheck.readers.refusals import OtherProblemError
from svmcheck.records.watch import SeenFit
from svmcheck.runtime.interception import Call, Method, intercepted
from svmcheck.wording import count

_PARTIAL = "partial_fit, which has no fixed training data"
_ABORTED = "a parallel job that raised, whose workers' last fits were lost with it"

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
        modules = [import_module("sklearn.svm"), import_module("sklearn.linear_model")]
        modules += filter(None, [sys.modules.get("sklearnex.svm")])
        found = {cls for module in modules for cls in vars(module).values() if _is_svm(cls)}
        methods = _DISPATCHERS | {(cls, name) for cls in found for name in ("fit", "partial_fit")}
        self._exits.enter_context(intercepted(methods - self._patched, self))
        self._patched |= methods

    def collect(self) -> None:
        """What other processes have left in its mailbox."""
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
            return call.proceed(self._by_post(work, origin), *rest, **kwargs)
        with _pushed(_fitting, (self, id(call.target))):
            value = call.proceed(*args, **kwargs)
        with self._auditing, warnings.catch_warnings(action="ignore"):
            self.tell(_seen(call, given_to(call, args, kwargs), origin, self.tol))
        return value

    def _parallel(self, call: Call, origin: Origin, iterable: Any) -> Any:
        """Each task brings its fits back beside its value, from any machine."""
        errand = _Errand(self.watch, self.name, self.tol, origin)
        tasks: Any = ((replace(errand, work=work), *rest) for work, *rest in iterable)
        # Threads that audit side by side may leave each other's filters behind.
        with self._minding_errors(call.target, origin), warnings.catch_warnings():
            answers = call.proceed(list(tasks) if hasattr(iterable, "__len__") else tasks)

        def values() -> Iterator[Any]:
            with self._minding_errors(call.target, origin):
                for value, fits in answers:
                    for fit in fits:
                        self.tell(fit)
                    yield value

        return list(values()) if isinstance(answers, list) else values()

    @contextmanager
    def _minding_errors(self, pool: Any, origin: Origin) -> Iterator[None]:
        try:
            yield
        except Exception:
            if pool.n_jobs != 1:
                self.tell(SeenFit("joblib.Parallel", str(origin), "skipped", _ABORTED))
            raise

    def _start(self, call: Call, origin: Origin) -> None:
        process = call.target
        if "loky" in type(process).__module__:  # joblib's own, which outlives the watch
            return call.proceed()  # type: ignore[no-any-return]
        process.run = self._by_post(run := process.run, origin)
        try:
            call.proceed()
        finally:
            del process.run
            if process.run != run:
                process.run = run

    def _by_post(self, work: Any, origin: Origin) -> "_Errand":
        """Its value goes straight to the caller, so its fits are written to a private folder."""
        if self._mailbox is None:
            folder = tempfile.TemporaryDirectory(prefix="svmcheck-", ignore_cleanup_errors=True)
            self._mailbox = Path(self._exits.enter_context(folder))
        return _Errand(self.watch, self.name, self.tol, origin, work, self._mailbox)


@dataclass(frozen=True, eq=False)
class _Errand:
    """Work that may be done in another process, where it starts a listener of its own."""

    watch: str
    sender: str
    tol: float
    origin: Origin
    work: Any = None
    mailbox: Path | None = None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        fits: list[SeenFit] = []
        origin = self.origin  # where `origin_of` stops
        with ExitStack() as stack:
            if (listener := _listeners.get((os.getpid(), self.sender))) is None:
                listener = Listener(
                    self.tol, self._post if self.mailbox else fits.append, self.watch
                )
                stack.enter_context(listener.listening())
            stack.enter_context(_pushed(_tasks, (listener, origin)))
            value = self.work(*args, **kwargs)
        return value if self.mailbox else (value, fits)

    def _post(self, fit: SeenFit) -> None:
        assert self.mailbox is not None
        draft = self.mailbox / uuid.uuid4().hex
        with suppress(FileNotFoundError):  # the watch has ended
            draft.write_bytes(pickle.dumps(fit))
            draft.rename(draft.with_suffix(".fit"))


@contextmanager
def _pushed(stack: ContextVar[tuple[Any, ...]], item: Any) -> Iterator[None]:
    token = stack.set((*stack.get(), item))
    try:
        yield
    finally:
        stack.reset(token)


def _is_svm(cls: Any) -> bool:
    return isinstance(cls, type) and any(base.__name__ in FAMILIES for base in cls.__mro__)


def _seen(call: Call, given: Given, origin: Origin, tol: float) -> SeenFit:
    """Whatever the audit meets, the caller's fit has succeeded and returns."""
    model, (X, y, weights) = as_instance_of(call.method[0], call.target), given
    settings, place = type(model).__name__, str(origin)
    try:
        settings, n = settings_of(model), row_count(X)
        place = ", ".join(filter(None, [f"on {count(n, 'row')}", place]))
        if call.method[1] == "partial_fit":
            return SeenFit(settings, place, "skipped", _PARTIAL)
        # With no weights stated, an audit would allow for some that it was not told of.
        stated = Settings(sample_weight=np.broadcast_to(1.0 if weights is None else weights, n))
        result = _without_rows(audit_model(Model(model), X, y, stated, tol, repair=REPAIR_WATCHED))
    except OtherProblemError as error:
        return SeenFit(settings, place, "skipped", error.what)
    except InputError as error:
        return SeenFit(settings, place, "inconclusive", f"It cannot be audited. {error}")
    except Exception as error:
        return SeenFit(settings, place, "inconclusive", f"svmcheck broke on it: {error!r:.200}")
    return SeenFit.of(settings, place, result)


def _without_rows(result: Result) -> Result:
    """Nothing that grows with the data is kept."""
    dropped: Any = dict.fromkeys(("slack", "support_vectors", "rows", "_live", "_subject"))
    return replace(result, parts=tuple(map(_without_rows, result.parts)), **dropped)
