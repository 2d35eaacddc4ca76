"""What passes between the suite and the solver's process: the solver, requests and answers."""

import importlib
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, Self, TypeAlias

from svmcheck.model.arrays import Dense, Vector
from svmcheck.model.errors import InputError
from svmcheck.model.multiclass import Posed
from svmcheck.model.solution import Solution
from svmcheck.readers.objects.estimator import is_estimator
from svmcheck.readers.objects.multiclass import Split
from svmcheck.runtime.shell import pasted
from svmcheck.testing.suite.process.command import Command, command
from svmcheck.testing.suite.process.imports import Imports, module_from
from svmcheck.testing.suite.process.mirror import Changes, Holdings, StandIns
from svmcheck.testing.suite.process.reaching import reach
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.testing.suite.process.troubles import Trouble

SEEDS = 2**32
"""How many seeds NumPy's global generator takes."""


@dataclass(frozen=True)
class Request:
    """Fit this problem within `limit` seconds, and say on which side `new_rows` fall."""

    problem: Posed
    seed: int
    limit: float
    new_rows: Dense | None = None


@dataclass(frozen=True)
class Answer:
    """
    Attributes:
        blur: For a model file, how far the rounding of its numbers moves a score.
        shares_files: Whether that file lies where another process's fit would write it too.
    """

    solution: Solution | None = None
    sides: Vector | None = None
    trouble: Trouble | None = None
    output: str = ""
    blur: float = 0.0
    shares_files: bool = False
    split: Split | None = None
    """For a multiclass problem, in place of the solution."""


Ask: TypeAlias = Callable[[Holdings], Changes]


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
class Live:
    """A solver of this process. The solver's process gets a `Mirror` of it."""

    fit: Solver
    imports: Imports = field(default_factory=Imports.here)

    @property
    def home(self) -> str:
        """The package that defines it."""
        solver = getattr(self.fit.solver, "func", self.fit.solver)  # of a partial
        return str(getattr(solver, "__module__", "")).partition(".")[0]


@dataclass
class Mirror:
    """Loads a `Live` solver, with its modules as they are in the process that holds it."""

    imports: Imports
    home: str
    compared: frozenset[str] = frozenset()
    stand_ins: StandIns = field(default_factory=StandIns)

    def load(self, ask: Ask) -> tuple[Solver, Introduction]:
        self.imports.repeat()
        fit = self._changes(ask).apply(self.stand_ins)
        while self._behind():  # the changes have brought more modules
            fit = self._changes(ask).apply(self.stand_ins)
        return fit, Introduction()

    def caught_up(self, ask: Ask) -> bool:
        """Whether the last fit must be repeated, because something that it used has changed."""
        changed = False
        while self._behind():
            changes = self._changes(ask)
            if changes.values or changes.absent:
                changes.apply(self.stand_ins)
                changed = True
        return changed or self.stand_ins.call_for_another_fit(self.compared)

    def _behind(self) -> frozenset[str]:
        """The modules of both processes that have not been compared."""
        return frozenset(sys.modules.keys() & self.imports.places.keys()) - self.compared

    def _changes(self, ask: Ask) -> Changes:
        new = self._behind()
        self.compared |= new
        return ask(Holdings.of(self.compared, new, self.home))


@dataclass(frozen=True)
class Named:
    """FILE.py:NAME or MODULE:NAME. The name may be dotted, or be a test that `suite` returned."""

    place: str
    name: str

    @staticmethod
    def split(target: str) -> list[str]:
        """The place and the name. The colon of a drive is part of the place."""
        return re.split(r"(?<=\.py)::?|::?(?=[^:]*$)|$", target, maxsplit=1)

    @classmethod
    def parse(cls, target: str) -> Self:
        place, name = cls.split(target)
        name = name.replace("::", ".")
        if not place or not all(part.isidentifier() for part in name.split(".")):
            raise InputError(
                f"Name the solver as FILE.py:FUNCTION or MODULE:FUNCTION, not {target!r:.80}."
            )
        if place.endswith(".py") and not Path(place).is_file():
            raise InputError(f"There is no file {place}.")
        return cls(place, name)

    @property
    def target(self) -> str:
        """As `svmcheck test` takes it, quoted for a shell."""
        return pasted(f"{self.place}:{self.name}")

    def load(self, ask: Ask) -> tuple[Solver, Introduction]:
        start, module = Path.cwd(), self._module()
        try:
            found = attrgetter(self.name)(module)
        except AttributeError:
            raise InputError(f"{self.place} defines nothing called {self.name}.") from None
        imports, name = reach(module, self.name, start)
        if (declared := getattr(found, "_declared", None)) is not None:
            return found.fit, Introduction(declared, imports, f"{name}.fit")
        if isinstance(found, Solver):
            return found, Introduction(found.declared, imports, name)
        fit = Solver(found)
        callee = f"svmcheck.suite({name}).fit" if is_estimator(fit.solver) else name
        return fit, Introduction(fit.declared, imports, callee)

    def caught_up(self, ask: Ask) -> bool:
        """Never: no other process holds a version of its modules to catch up with."""
        return False

    def _module(self) -> Any:
        if not self.place.endswith(".py"):
            sys.path.insert(0, str(Path.cwd()))
            return importlib.import_module(self.place)
        # As pytest does: a file in a package is imported as part of it, and a link stays where it
        # is. Beside the link's target is only the second place to look.
        file = Path(os.path.abspath(self.place))  # noqa: PTH100
        root = _root(file)
        sys.path[:0] = [str(root), str(_root(file.resolve())), str(Path.cwd())]
        parts = file.relative_to(root).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        if parts[1:] and all(map(str.isidentifier, parts)) and parts[0] not in sys.modules:
            return importlib.import_module(name)  # its __init__.py first, which may import the file
        return module_from(name, file)


def _root(file: Path) -> Path:
    return next(folder for folder in file.parents if not (folder / "__init__.py").exists())


@dataclass(frozen=True)
class Commanded:
    """A program, as ``--command`` names it. It is used like a `Named`."""

    fit: Command

    @classmethod
    def parse(cls, line: str, cwd: Path | None = None) -> Self:
        return cls(command(line, cwd=cwd))

    @property
    def name(self) -> str:
        """That of the last file that it names, which is the script if there is an interpreter."""
        words = self.fit.arguments
        return Path([words[0], *filter(os.path.isfile, words)][-1]).stem

    @property
    def target(self) -> str:
        return pasted("--command", pasted(*self.fit.arguments))

    def load(self, ask: Ask) -> tuple[Solver, Introduction]:
        """Like `target`, a snippet is run where the program is: its folder here may be a copy."""
        callee = f"svmcheck.command({list(self.fit.arguments)!r})"
        return Solver(self.fit), Introduction(callee=callee)

    def caught_up(self, ask: Ask) -> bool:
        return False


Source = Live | Named | Commanded
