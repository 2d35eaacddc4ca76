"""`--repair`, which `audit` and `check` share."""

import glob
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import svmcheck
from svmcheck.cli.overlap import require_apart

if TYPE_CHECKING:
    from svmcheck import Result

RepairFile = Annotated[
    Path | None,
    typer.Option(
        "--repair",
        metavar="FILE",
        help="Also solve the problem, and save its certified optimum as a case file.",
    ),
]


def require_room(
    inputs: list[Path | None],
    html: Path | None,
    repair: Path | None,
    save_case: Path | None = None,
    *,
    numbered: bool = False,
) -> None:
    """Before the long work starts: every output can be written, and costs no other file.

    With ``numbered``, the model may turn out to have any number of parts.
    """
    from svmcheck.model.case import CASE

    cases = [("--save-case", save_case), ("--repair", repair)]
    require_apart(inputs, [("--html", html), *cases])
    for path in filter(None, (save_case, repair)):
        CASE.require_writable(path)
    if repair is None or not numbered:
        return
    paths = _numbered_in_use(repair, [*inputs, html, save_case])
    try:
        require_apart(inputs, [("--html", html), *cases, *(("--repair", path) for path in paths)])
        for path in paths:
            CASE.require_writable(path)
    except svmcheck.InputError as error:
        raise svmcheck.InputError(
            f"--repair saves the parts of a model, if it has any, as {paths[0]} and so on. {error}"
        ) from None


def _numbered(path: Path, k: int) -> Path:
    return path.with_stem(f"{path.stem}-{k}")


def _numbered_in_use(path: Path, others: list[Path | None]) -> list[Path]:
    """The first numbered file, and each whose name is in its folder or on the command line."""
    pattern = re.compile(rf"{re.escape(path.stem)}-([0-9]+){re.escape(path.suffix)}")
    names = [file.name for file in path.parent.glob(f"{glob.escape(path.stem)}-*")]
    names += [Path(os.path.realpath(other)).name for other in filter(None, others)]
    numbers = {int(match[1]) for match in map(pattern.fullmatch, names) if match}
    return [_numbered(path, k) for k in sorted({0, *numbers})]


def with_repair(result: "Result", path: Path | None) -> "Result":
    """Save the optimum, and say so in a note. The verdict stands even where there is none."""
    if path is None:
        return result
    try:
        repair = result.repair()
    except (svmcheck.InputError, svmcheck.NotSeparableError, svmcheck.SolverError) as error:
        return replace(result, notes=(*result.notes, f"No repair was saved. {error}"))
    paths = [_numbered(path, k) for k in range(len(repair.parts))] or [path]
    for part, destination in zip(repair.parts or [repair], paths, strict=True):
        part.save_case(destination)
    where = f"{paths[0]} to {paths[-1]}, in the order of the parts" if repair.parts else path
    return replace(result, notes=(*result.notes, f"{repair} Saved as {where}."))
