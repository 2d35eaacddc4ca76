"""The lines by which a snippet reaches a solver, when it is run where the suite was."""

import keyword
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from svmcheck.model.file_names import path_from
from svmcheck.testing.suite.process.imports import names_around, users_path
from svmcheck.testing.suite.process.module_state import is_own

_TAKEN = ("problem", "svmcheck", "random", "numpy", "float")
"""The names that a snippet uses for something else."""


def reach(module: ModuleType, attribute: str, start: Path) -> tuple[str, str]:
    """Statements, and the expression that is then this attribute, which may be dotted."""
    name, dot, rest = attribute.partition(".")
    local = "fit" if name in _TAKEN else name
    lines = [f"sys.path[:0] = {folders!r}"] if (folders := _folders(module, start)) else []
    needed = ["import sys"] * len(lines)
    if _is_importable(module):
        lines.append(f"from {module.__name__} import {name}" + f" as {local}" * (local != name))
    else:
        file = path_from(start, module.__file__)
        member = f", run_name={module.__name__!r}" * (_root(vars(module)) != _file(module).parent)
        needed.insert(0, "import runpy")
        lines.append(f"{local} = runpy.run_path({file!r}{member})[{name!r}]")
    return "\n".join([*needed, *lines]), local + dot + rest


def _is_importable(module: ModuleType) -> bool:
    """Not my-smo.py, smo.v2.py or lambda.py, and not random.py, whose name another module has."""
    parts = module.__name__.split(".")
    if not is_own(getattr(module, "__file__", None)):
        return True
    return (
        all(part.isidentifier() and not keyword.iskeyword(part) for part in parts)
        and _named_root(vars(module)) is not None
        and parts[0] not in sys.stdlib_module_names
        and sys.modules.get(module.__name__, module) is module
    )


def _folders(module: ModuleType, start: Path) -> list[str]:
    """Where it and the project's modules that it uses lie, unless Python looks there anyway."""
    namespaces = [vars(module), *map(names_around, list(vars(module).values()))]
    roots = dict.fromkeys(_root(names) for names in namespaces if is_own(names.get("__file__")))
    known = [start, *(start / entry for entry in users_path().split(os.pathsep))]
    return [path_from(start, root) for root in roots if root not in known]


def _root(names: dict[str, Any]) -> Path:
    return _named_root(names) or Path(names["__file__"]).absolute().parent


def _named_root(names: dict[str, Any]) -> Path | None:
    """The folder from which a module's name leads to its file, if there is one."""
    path, parts = Path(names["__file__"]).absolute().with_suffix(""), names["__name__"].split(".")
    path = path.parent if path.name == "__init__" else path
    return path.parents[len(parts) - 1] if list(path.parts[-len(parts) :]) == parts else None


def _file(module: ModuleType) -> Path:
    return Path(str(module.__file__)).absolute()
