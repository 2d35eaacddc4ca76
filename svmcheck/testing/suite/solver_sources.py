"""How a solver gets into the process that runs it."""

import importlib
import importlib.util
import sys
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any, Self

import cloudpickle

from svmcheck.adapters.objects.any_estimator import is_estimator
from svmcheck.model.errors import InputError
from svmcheck.testing.suite.fitting import Fit


@dataclass(frozen=True)
class Introduction:
    """What is known of a solver once it is loaded.

    Attributes:
        declared: Keyword arguments of `suite` that come with it.
        imports, callee: An import statement, and the expression that then fits a problem.
    """

    declared: dict[str, Any] = field(default_factory=dict)
    imports: str = ""
    callee: str = "fit"


@dataclass(frozen=True)
class Pickled:
    """A live object, with the files of the modules that it may refer to."""

    payload: bytes
    files: dict[str, str | None]

    @classmethod
    def of(cls, fit: Fit) -> Self:
        try:
            payload = cloudpickle.dumps(fit)
        except Exception as error:
            raise InputError(
                f"The solver runs in a process of its own, and cannot be sent there: {error}. "
                "Define it with def, at the top level of a module."
            ) from None
        modules = {name: getattr(module, "__dict__", {}) for name, module in sys.modules.items()}
        return cls(payload, {name: names.get("__file__") for name, names in modules.items()})

    def load(self) -> tuple[Fit, Introduction]:
        sys.meta_path.append(self)
        return cloudpickle.loads(self.payload), Introduction()

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        """The importer of last resort: pytest can load test modules from outside sys.path."""
        if name not in self.files:
            return None
        if (file := self.files[name]) is None:
            return ModuleSpec(name, None, is_package=True)
        return importlib.util.spec_from_file_location(name, file)


@dataclass(frozen=True)
class Named:
    """FILE.py:NAME or MODULE:NAME. The name may also be a test that `suite` returned."""

    place: str
    name: str

    @classmethod
    def parse(cls, target: str) -> Self:
        place, _, name = target.replace("::", ":").rpartition(":")
        if not place or not name.isidentifier():
            raise InputError(
                f"Name the solver as FILE.py:FUNCTION or MODULE:FUNCTION, not {target!r:.80}."
            )
        if place.endswith(".py") and not Path(place).is_file():
            raise InputError(f"There is no file {place}.")
        return cls(place, name)

    def load(self) -> tuple[Fit, Introduction]:
        module = self._module()
        if not hasattr(module, self.name):
            raise InputError(f"{self.place} defines nothing called {self.name}.")
        found, imports = getattr(module, self.name), f"from {module.__name__} import {self.name}"
        if (declared := getattr(found, "_declared", None)) is not None:
            return found.fit, Introduction(declared, imports, f"{self.name}.fit")
        fit = Fit(found)
        callee = f"svmcheck.suite({self.name}).fit" if is_estimator(fit.solver) else self.name
        return fit, Introduction(fit.declared, imports, callee)

    def _module(self) -> Any:
        if not self.place.endswith(".py"):
            sys.path.insert(0, str(Path.cwd()))
            return importlib.import_module(self.place)
        # As pytest does: a file in a package is imported as part of it.
        file = Path(self.place).resolve()
        root = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
        sys.path[:0] = [str(root), str(Path.cwd())]
        name = ".".join(file.relative_to(root).with_suffix("").parts)
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec is not None
        assert spec.loader is not None
        module = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(name, module)
        spec.loader.exec_module(module)
        return module


Source = Pickled | Named
