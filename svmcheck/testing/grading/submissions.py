"""What a folder holds, and a copy of one submission in which it finds no other."""

import os
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

from svmcheck.model.errors import InputError
from svmcheck.model.file_names import folded, identity, safe_stem
from svmcheck.testing.suite.process.messages import Ask, Commanded, Introduction, Named
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.wording import escaped

FUNCTION = "fit"

_CLUTTER = shutil.ignore_patterns(".git", ".venv", "venv", "__pycache__", "__MACOSX")


@dataclass(frozen=True)
class Submission:
    name: str
    path: Path
    page: str


def submissions_in(folder: Path, out: Path, *, files: bool) -> tuple[list[Submission], list[str]]:
    """Each subfolder and, with `files`, each Python file; and the names of all the rest."""
    try:
        entries = sorted(folder.iterdir(), key=lambda path: (folded(path.name), path.name))
    except OSError as error:
        raise InputError(f"Cannot read {folder} as a folder: {error.strerror}.") from None
    entries = [p for p in entries if not _hidden(p.name) and identity(p) != identity(out)]
    paths = [p for p in entries if p.is_dir() or (files and p.suffix.lower() == ".py")]
    if not paths:
        wanted = "a Python file or a subfolder" if files else "a subfolder"
        raise InputError(f"{folder} holds no submission. Give it {wanted} for each name.")
    uses, taken = Counter(map(_stem, paths)), set[str]()
    names = [escaped(_stem(path) if uses[_stem(path)] == 1 else path.name) for path in paths]
    found = [Submission(n, p, free_page(n, taken)) for n, p in zip(names, paths, strict=True)]
    return found, [escaped(path.name) for path in entries if path not in paths]


def free_page(name: str, taken: set[str]) -> str:
    """NAME.html, with a number if a file system could confuse it with one that is `taken`."""
    stem = safe_stem(name)
    pages = chain([f"{stem}.html"], (f"{stem}~{number}.html" for number in count(2)))
    page = next(page for page in pages if folded(page) not in taken)
    taken.add(folded(page))
    return page


def page_beside(name: str, submissions: list[Submission]) -> str:
    """The submissions keep their pages, or sending each its NAME.html could send everyone's."""
    return free_page(name, {folded(submission.page) for submission in submissions})


def _hidden(name: str) -> bool:
    return name.startswith((".", "__"))


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


@dataclass(frozen=True)
class Copied(Named):
    """A solver that is named from within a folder, where it also runs."""

    folder: Path

    def load(self, ask: Ask) -> tuple[Solver, Introduction]:
        os.chdir(self.folder)
        return super().load(ask)


@contextmanager
def copy_of(submission: Submission) -> Iterator[Path]:
    """A folder with this work alone. What it imports or writes there touches no one else's."""
    path = submission.path
    is_package_name = path.name.isidentifier() and path.name not in sys.modules
    with TemporaryDirectory(prefix="svmcheck-", ignore_cleanup_errors=True) as scratch:
        folder = Path(os.path.realpath(scratch), path.name if is_package_name else "submission")
        try:
            if path.is_dir():
                shutil.copytree(path, folder, symlinks=True, ignore=_CLUTTER)
            else:
                folder.mkdir()
                shutil.copyfile(path, folder / f"{path.stem}.py")
        except OSError as error:
            reason = error.strerror or "it holds something that is no readable file"
            raise InputError(f"The submission cannot be copied: {reason}.") from None
        yield folder


def source_in(folder: Path, entry: str | None, command: str | None) -> Copied | Commanded:
    """`entry` is NAME or FILE.py:NAME. A submission of one file may call that file anything."""
    if command is not None:
        return Commanded.parse(command, cwd=folder)
    place, _, name = (entry or FUNCTION).rpartition(":")
    files = [
        file
        for file in sorted(path.relative_to(folder) for path in folder.rglob("*.py"))
        if (folder / file).is_file() and not any(map(_hidden, file.parts[:-1]))
        if not file.name.startswith(".")
    ]
    if len(files) > 1:
        files = _named(files, place) if place else _defining(folder, files, name)
    if len(files) > 1:
        listed = ", ".join(file.as_posix() for file in files)
        raise InputError(f"Several files define {name}: {listed:.200}. Keep it in one.")
    if not files:
        raise InputError(f"There is no {place or f'Python file that defines {name}'}.")
    return Copied(files[0].as_posix(), name, folder)


def _named(files: list[Path], place: str) -> list[Path]:
    return _shallowest([file for file in files if f"/{file.as_posix()}".endswith(f"/{place}")])


def _defining(folder: Path, files: list[Path], name: str) -> list[Path]:
    """By their text, since running the others could do anything, and one may not parse.

    A function of one argument comes before other definitions, and those before imports. Of what is
    left, a file that another imports is that one's helper.
    """
    texts = {file: (folder / file).read_bytes().decode("utf-8-sig", "replace") for file in files}
    one_argument = rf"def {name}\(\s*\w+\s*(:[^,)]*)?(\)|,\s*(\)|\*|\w+\s*(:[^,)=]*)?=))"
    for pattern in (
        rf"{one_argument}|{name}\s*[:=]",
        rf"def {name}\b",
        rf"from\s.*\simport\s.*\b{name}\b",
    ):
        if found := [file for file in files if re.search(f"(?m)^({pattern})", texts[file])]:
            break
    outer = [f for f in found if not any(_imports(texts[g], f.stem) for g in found if g != f)]
    return _shallowest(outer or found)


def _imports(text: str, module: str) -> bool:
    return bool(re.search(rf"(?m)^\s*(from|import)\s.*\b{re.escape(module)}\b", text))


def _shallowest(files: list[Path]) -> list[Path]:
    depth = min((len(file.parts) for file in files), default=0)
    return [file for file in files if len(file.parts) == depth]
