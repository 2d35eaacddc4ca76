"""Put a hook around other libraries' methods for a while, and leave their classes as they were."""

import inspect
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, NamedTuple, TypeAlias

Method: TypeAlias = tuple[type, str]


class Call(NamedTuple):
    """``proceed`` makes the call: it takes the arguments, without the object."""

    method: Method
    target: Any
    proceed: Callable[..., Any]


Hook: TypeAlias = Callable[..., Any]
"""It gets the `Call` and then its arguments, and returns its value."""


@dataclass
class _Patch:
    """``own`` is what the class itself had under that name. None if it inherits the method."""

    own: Any
    stand_in: Any = None
    kept: bool = False
    hooks: list[Hook] = field(default_factory=list)


_patches: dict[Method, _Patch] = {}
_lock = threading.Lock()
_bypassed: ContextVar[tuple[Hook, ...]] = ContextVar("bypassed", default=())


@contextmanager
def intercepted(methods: Iterable[Method], hook: Hook) -> Iterator[None]:
    """In every thread. Blocks may nest, and end in any order."""
    plain = _plain(methods)
    with _lock:
        for method in plain:
            (_patches.get(method) or _install(method)).hooks.append(hook)
    try:
        yield
    finally:
        with _lock:
            for method in plain:
                _remove(method, hook)


def prepare(methods: Iterable[Method]) -> None:
    """For good, so that a method which is bound before a block begins is intercepted too."""
    with _lock:
        for method in _plain(methods):
            (_patches.get(method) or _install(method)).kept = True


@contextmanager
def bypassing() -> Iterator[None]:
    """Hide the enclosed calls from the hooks that there are now."""
    with _lock:
        hooks = {hook for patch in _patches.values() for hook in patch.hooks}
    token = _bypassed.set((*_bypassed.get(), *hooks))
    try:
        yield
    finally:
        _bypassed.reset(token)


def _plain(methods: Iterable[Method]) -> list[Method]:
    return [m for m in set(methods) if inspect.isfunction(inspect.getattr_static(*m, None))]


def _install(method: Method) -> _Patch:
    cls, name = method
    patch = _patches[method] = _Patch(vars(cls).get(name))

    @wraps(getattr(cls, name))  # scikit-learn reads the signature of fit
    def stand_in(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        proceed = partial(patch.own, self) if patch.own else getattr(super(cls, self), name)
        for hook in tuple(patch.hooks):
            if hook not in _bypassed.get():
                proceed = partial(hook, Call(method, self, proceed))
        return proceed(*args, **kwargs)

    patch.stand_in = stand_in
    setattr(cls, name, stand_in)
    return patch


def _remove(method: Method, hook: Hook) -> None:
    (cls, name), patch = method, _patches.get(method)
    if patch is None or hook not in patch.hooks:  # in a forked child
        return
    patch.hooks.remove(hook)
    if patch.hooks or patch.kept:
        return
    del _patches[method]
    if vars(cls).get(name) is not patch.stand_in:  # someone has patched it since, and calls ours
        return
    if patch.own is None:
        delattr(cls, name)
    else:
        setattr(cls, name, patch.own)


def _forget_the_parent() -> None:
    """What its hooks gathered in a forked child would be lost with the child."""
    global _lock
    _lock = threading.Lock()
    for patch in _patches.values():
        patch.hooks.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parent)
