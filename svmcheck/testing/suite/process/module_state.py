"""What the modules of a process hold, in a form that another process can compare with its own.

Of the project's modules that is every name. Of a library it is only what a project sets there,
since the rest is the library's record of its own process. The `home` is the package that defines
the solver, whose private settings count too, wherever it is installed.
"""

import copyreg
import hashlib
import io
import os
import pickle
import sys
import sysconfig
import threading
from collections import ChainMap
from collections.abc import Iterable, Iterator, MutableMapping
from contextvars import ContextVar
from functools import cache, partial
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, TypeAlias

import cloudpickle

Slot: TypeAlias = tuple[str, ...]
"""The name of a module, of any classes within it, and of an attribute."""

_INSTALLED = {"site-packages", "dist-packages"}
_NOT_THE_PROJECT = Path(sysconfig.get_path("stdlib")), Path(__file__).parents[3]
_HOLDERS = (dict, list, tuple, partial, MethodType, SimpleNamespace)
_ATOMS = (type(None), bool, int, float, complex, str, bytes)


def modules() -> dict[str, ModuleType]:
    """Each process has a main module of its own, under one name or two."""
    loaded = sys.modules.copy()
    return {
        name: module
        for name, module in loaded.items()
        if issubclass(type(module), ModuleType) and module is not loaded.get("__main__")
    }


def names_in(module: ModuleType) -> dict[str, Any]:
    """`vars` would run a module that is loaded lazily."""
    names: dict[str, Any] = object.__getattribute__(module, "__dict__")
    return names


@cache
def is_own(file: str | None) -> bool:
    """Whether this is source code of the project."""
    if file is None or file.startswith("<") or file.endswith(tuple(EXTENSION_SUFFIXES)):
        return False
    path = Path(file)
    return _INSTALLED.isdisjoint(path.parts) and not any(map(path.is_relative_to, _NOT_THE_PROJECT))


def home_of(function: FunctionType) -> str | None:
    """The imported module whose names are the function's globals."""
    name: str = function.__globals__.get("__name__", "")
    at_home = name != "__main__" and vars(sys.modules.get(name, sys)) is function.__globals__
    return name if at_home else None


def slots(names: Iterable[str], home: str, also: Iterable[Slot] = ()) -> dict[Slot, Any]:
    """What is compared in these modules. A slot in `also` is included whatever it holds.

    Of the project, all names. Of an installed library, only its settings and the user's patches.
    """
    loaded, wanted, found = modules(), set(also), {}
    for name in sorted(loaded.keys() & names):
        namespace = names_in(loaded[name])
        own = is_own(namespace.get("__file__"))
        package = name.partition(".")[0]
        standard = package in sys.stdlib_module_names
        for slot, value in _within((name,), namespace):
            setting = not standard and _is_setting(slot[-1], value, at_home=package == home)
            if own or setting or slot in wanted or _is_patch(value):
                found[slot] = value
    return found


def _within(place: Slot, namespace: Any) -> Iterator[tuple[Slot, Any]]:
    for name, value in list(namespace.items()):
        if type(name) is str and _is_state(name, value):
            slot = *place, name
            if issubclass(type(value), ModuleType) and sys.modules.get(".".join(slot)) is value:
                continue  # a submodule is there once it has been imported
            yield slot, value
            if issubclass(type(value), type) and _path(value) == slot:
                yield from _within(slot, vars(value))


def _is_state(name: str, value: Any) -> bool:
    """Not what Python itself notes in a module or a class, and when it pleases."""
    if not name.startswith("__") or name == "__file__":
        return True
    return callable(value) and not name.startswith("__annotate")


def _is_setting(name: str, value: Any, *, at_home: bool) -> bool:
    """Such as TOL, backend and a dict of options. At home, also an alias of a function."""
    parts = list(value.values()) if type(value) is dict else [value]
    plain = value is not None and bool(parts) and all(type(part) in _ATOMS for part in parts)
    if at_home:
        return plain or (type(value) is FunctionType and value.__name__ != name)
    return plain and not name.startswith("_")


def _is_patch(value: Any) -> bool:
    if type(value) is FunctionType:
        return is_own(value.__code__.co_filename)
    return type(value).__module__ == "unittest.mock"


def _path(thing: Any) -> Slot:
    return str(thing.__module__), *thing.__qualname__.split(".")


def _is_importable(thing: Any) -> bool:
    module, *names = _path(thing)
    found: Any = sys.modules.get(module)
    for name in names:
        found = getattr(found, name, None)
    return found is thing


def singletons(names: Iterable[str]) -> dict[Slot, Any]:
    """A library's own objects, such as the generator behind `random.shuffle`. They go by name."""
    loaded = modules()
    found: dict[Slot, Any] = {}
    for name in sorted(loaded.keys() & names):
        namespace, package = names_in(loaded[name]), name.partition(".")[0]
        if name != "builtins" and not is_own(namespace.get("__file__")):
            for key, value in list(namespace.items()):
                maker = str(type(value).__module__).partition(".")[0]
                if maker == package and not callable(value):
                    found[name, key] = value
    return found


def digests(values: dict[Slot, Any], by_name: dict[Slot, Any]) -> dict[Slot, bytes]:
    """Equal for values that were built alike, in whichever process."""
    named = {id(value): (value, repr(slot).encode()) for slot, value in by_name.items()}
    return {slot: _digest(value, ChainMap({}, named)) for slot, value in values.items()}


def fingerprint(names: Iterable[str], home: str) -> dict[Slot, bytes]:
    """What a fixture may set anew for each test: the project's names, and the environment."""
    loaded = modules()
    own = [
        name
        for name in loaded.keys() & names
        if name.partition(".")[0] == home or is_own(names_in(loaded[name]).get("__file__"))
    ]
    environment = dict(os.environ, PYTEST_CURRENT_TEST="")
    return digests(slots(own, home) | {("os", "environ"): environment}, {})


def _digest(value: Any, seen: MutableMapping[int, tuple[Any, bytes]]) -> bytes:
    if type(value) in _ATOMS:
        return hashlib.sha256(pickle.dumps(value)).digest()
    if issubclass(type(value), io.TextIOWrapper) and value.closed is False and value.writable():
        return b"output"  # pytest has its own for what is printed
    if type(value) is list and {*map(type, value)} <= {int, float}:  # it may be long
        return hashlib.sha256(pickle.dumps(value)).digest()
    if id(value) not in seen:
        seen[id(value)] = value, b"cycle"  # held, so that its id is not used again
        try:
            parts = [_digest(part, seen) for part in _parts(value)]
        except Exception:  # a lock, an open file or a handle of compiled code: only its type shows
            parts = []
        ordered = sorted(parts) if type(value) in (set, frozenset) else parts
        whole = hashlib.sha256(b"".join([type(value).__qualname__.encode(), *ordered]))
        seen[id(value)] = value, whole.digest()
    return seen[id(value)][1]


def _parts(value: Any) -> Iterable[Any]:
    """An importable module or class goes by its name, since it has slots of its own."""
    if type(value) in (list, tuple, set, frozenset):
        return list(value)
    if type(value) is dict:
        return list(value.items())
    if isinstance(value, ModuleType):
        name = names_in(value)["__name__"]
        return [name] if sys.modules.get(name) is value else [_state(names_in(value))]
    if isinstance(value, type):
        return _path(value), value.__bases__, _is_importable(value) or _state(vars(value))
    if isinstance(value, FunctionType):
        return _parts_of_function(value)
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names, value.co_varnames
    if isinstance(value, CellType):
        return [value.cell_contents]
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, ContextVar):
        return [value.get(None)]
    if isinstance(value, threading.local):
        return [vars(value)]
    return _parts_of_instance(value)


def _parts_of_function(function: FunctionType) -> Iterable[Any]:
    bound = function.__defaults__, function.__kwdefaults__, function.__closure__
    code = function.__code__
    if is_own(code.co_filename) or code.co_filename.startswith("<"):
        return code, bound, vars(function), home_of(function) or _state(function.__globals__)
    if _is_importable(function) and not _is_defined_in_project(function):
        return _path(function)
    return code.co_qualname, bound  # a library made it, perhaps around a function of the project


def _is_defined_in_project(thing: Any) -> bool:
    return is_own(getattr(sys.modules.get(thing.__module__), "__file__", None))


def _parts_of_instance(value: Any) -> Iterable[Any]:
    """What pickle would save. A library's object that it cannot save is a resource, not a value."""
    if not (isinstance(value, _HOLDERS) or _is_defined_in_project(type(value))):
        if callable(value) and hasattr(value, "__wrapped__"):  # cached or compiled
            return [value.__wrapped__]
        cloudpickle.dumps(value)
    reduce = copyreg.dispatch_table.get(type(value), lambda value: value.__reduce_ex__(4))
    parts = reduce(value)
    if isinstance(parts, str):
        return [parts]
    return [list(part) if isinstance(part, Iterator) else part for part in parts]


def _state(namespace: Any) -> dict[str, Any]:
    return {name: value for name, value in namespace.items() if _is_state(name, value)}
