"""Import each module from where pytest did, whatever sys.path has become since."""

import filecmp
import importlib.util
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Self

from svmcheck.model.errors import InputError
from svmcheck.model.file_names import path_from
from svmcheck.testing.suite.process.module_state import is_own, modules, names_in

USERS_PATH = "SVMCHECK_USERS_PYTHONPATH"
"""Keeps the user's PYTHONPATH in the solver's process, whose own would break another Python."""


def users_path() -> str:
    return os.environ.get(USERS_PATH, os.environ.get("PYTHONPATH", ""))


@dataclass(frozen=True)
class Imports:
    """
    Attributes:
        places: The file of each module that pytest holds, and the folders of its submodules.
        first: The conftest files and the test file, with their names. They may set up a library.
        blocked: The names that a test has set to None in sys.modules, so that importing them fails.
        start, folder: The working folder in which pytest imported those, and the present one.
    """

    places: dict[str, tuple[str | None, list[str] | None]]
    first: list[tuple[str, str]]
    path: list[str]
    start: Path
    folder: Path
    blocked: list[str]

    @classmethod
    def here(cls, first: Sequence[ModuleType] = (), start: Path | None = None) -> Self:
        places = {}
        for name, module in modules().items():
            names = names_in(module)
            if names.get("__name__") == name or is_own(names.get("__file__")):  # not an alias
                folders = names.get("__path__")
                places[name] = names.get("__file__"), None if folders is None else list(folders)
        files = [(module.__name__, str(module.__file__)) for module in first]
        loaded: dict[str, object] = dict(sys.modules)
        blocked = [name for name, module in loaded.items() if module is None]
        return cls(places, files, sys.path.copy(), start or Path.cwd(), Path.cwd(), blocked)

    def repeat(self) -> None:
        """In the solver's process."""
        sys.meta_path[:] = [self, *sys.meta_path, _Empty(frozenset(self.places))]
        environment = os.environ.copy()
        os.chdir(self.start)
        for name, file in self.first:
            if self.places.get(name, (None,))[0] == file:
                importlib.import_module(name)
            else:  # another file has taken its name, as conftest files do
                sys.modules.pop(name, None)
                module_from(name, file)
                del sys.modules[name]
        os.chdir(self.folder)
        os.environ.update(environment)
        sys.path[:] = self.path
        sys.modules.update(dict.fromkeys(self.blocked))  # type: ignore[arg-type]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.places:
            if path is None and self.first:
                _require_no_rival(name, Path(self.first[-1][1]).parent)
            return None
        file, folders = self.places[name]
        if file is None:
            return _package(name, folders) if folders else None
        if not (is_own(file) or Path(file).is_file()):  # in an archive
            return None
        return importlib.util.spec_from_file_location(
            name, file, submodule_search_locations=folders
        )


@dataclass(frozen=True)
class _Empty:
    """The importer of last resort, for modules that were made without a file."""

    names: frozenset[str]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return _package(name, []) if name in self.names else None


def module_from(name: str, file: str | Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


def _package(name: str, folders: list[str]) -> ModuleSpec:
    spec = ModuleSpec(name, None)
    spec.submodule_search_locations = folders
    return spec


def _require_no_rival(name: str, folder: Path) -> None:
    """pytest puts every folder of tests on sys.path, so a late import may find another's module."""
    beside, found = PathFinder.find_spec(name, [str(folder)]), PathFinder.find_spec(name)
    if not (beside and beside.origin and found and found.origin and is_own(found.origin)):
        return
    if not Path(found.origin).samefile(beside.origin):
        raise _rivalry(name, found.origin, beside.origin)


def require_own_modules(test: ModuleType) -> None:
    """Python imports a name once, so a test may have been given another folder's module."""
    folder = str(Path(str(test.__file__)).parent)
    files: dict[str, set[str]] = {}
    for names in map(names_around, list(vars(test).values())):
        if is_own(file := names.get("__file__")) and "." not in (name := names["__name__"]):
            files.setdefault(name, set()).add(str(file))
    for name, found in files.items() if folder in sys.path else ():
        beside = getattr(PathFinder.find_spec(name, [folder]), "origin", None)
        if beside and not any(filecmp.cmp(file, beside, shallow=False) for file in found):
            raise _rivalry(name, min(found), beside)


def names_around(value: Any) -> dict[str, Any]:
    """Those of a module, or of the one that defines a function or a class."""
    if issubclass(type(value), type):
        module = sys.modules.get(value.__module__)
        value = module if getattr(module, value.__name__, None) is value else None
    if type(value) is FunctionType:
        return value.__globals__
    return names_in(value) if issubclass(type(value), ModuleType) else {}


def _rivalry(name: str, found: str, beside: str) -> InputError:
    found, beside = (path_from(Path.cwd(), file) for file in (found, beside))
    return InputError(
        f"Importing {name} gives {found}, and not {beside} beside the test. Give the two modules "
        "different names, or test each folder in a run of its own."
    )
