"""`--repair`, which `audit` and `check` share."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import svmcheck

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


def require_new(flag: str, output: Path | None, *others: Path | None) -> None:
    """Before the long work starts: an output must have a folder, and replace no other file."""
    if output is None:
        return
    if output.is_dir() or not output.parent.is_dir():
        raise svmcheck.InputError(
            f"{flag} cannot write {output}. Name a file in a folder that exists."
        )
    target, numbered = output.resolve(), r"(-\d+)?" * (flag == "--repair")  # one for each part
    pattern = re.escape(str(target.with_suffix(""))) + numbered + re.escape(target.suffix)
    for path in filter(None, others):
        if re.fullmatch(pattern, str(path.resolve())):
            raise svmcheck.InputError(f"{flag} would replace {path}. Name another file.")


def with_repair(result: "Result", path: Path | None) -> "Result":
    """Save the optimum, and say so in a note. The verdict stands even where there is none."""
    if path is None:
        return result
    try:
        repair = result.repair()
    except (svmcheck.InputError, svmcheck.NotSeparableError, svmcheck.SolverError) as error:
        return replace(result, notes=(*result.notes, f"No repair was saved. {error}"))
    paths = [path.with_stem(f"{path.stem}-{k}") for k in range(len(repair.parts))] or [path]
    for part, destination in zip(repair.parts or [repair], paths, strict=True):
        part.save_case(destination)
    where = f"{paths[0]} to {paths[-1]}, in the order of the parts" if repair.parts else path
    return replace(result, notes=(*result.notes, f"{repair} Saved as {where}."))
