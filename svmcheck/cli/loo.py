"""`svmcheck loo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svmcheck.cli.common import (
    INTERCEPTS,
    LOSSES,
    AsJson,
    Encoding,
    Header,
    Html,
    Index,
    Jobs,
    Label,
    Verbose,
    command_line,
    finish,
    require_apart,
    working,
)
from svmcheck.limits import DENSE_ENTRIES, FEATURE_COLUMNS
from svmcheck.model.errors import InputError, as_choice

if TYPE_CHECKING:
    from svmcheck.model.kernel import Kernel
    from svmcheck.readers.data.record import Data

# Not read from the model, which would make --help wait for NumPy.
_KERNELS = ("linear", "poly", "rbf", "sigmoid", "conjunctions")


def loo(
    data: Annotated[
        str, typer.Argument(help="A data file with two classes, in any format that audit reads.")
    ],
    more_values: Annotated[list[str] | None, typer.Argument(metavar="C", hidden=True)] = None,
    C: Annotated[
        list[str] | None,
        typer.Option(
            "-C",
            metavar="C...",
            help="The values to try, as in -C 0.1 1 10 or -C 0.1,1,10. inf is a hard margin. "
            "Default: 1.",
        ),
    ] = None,
    kernel: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"One of {', '.join(_KERNELS)}. Default: linear, or rbf if --gamma is given.",
        ),
    ] = None,
    gamma: Annotated[
        float | None,
        typer.Option(metavar="G", help="For poly, rbf and sigmoid. Default: 1/features."),
    ] = None,
    degree: Annotated[int | None, typer.Option(metavar="D", help="For poly. Default: 3.")] = None,
    coef0: Annotated[
        float | None,
        typer.Option(metavar="R", help="The constant in poly and sigmoid. Default: 0."),
    ] = None,
    loss: Annotated[str, typer.Option(metavar="NAME", help=f"{LOSSES} Default: hinge.")] = "hinge",
    intercept: Annotated[
        str, typer.Option(metavar="NAME", help=f"{INTERCEPTS} Default: free.")
    ] = "free",
    label: Label = None,
    header: Header = None,
    index: Index = None,
    encoding: Encoding = None,
    jobs: Jobs = None,
    verbose: Verbose = False,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Choose C by its exact leave-one-out error.

    Beside it stand the error of 5-fold cross-validation, and the share of the rows that are support
    vectors (#SV/n), which bounds the leave-one-out error. Of equally good C, the least is best.

    Example: svmcheck loo train.csv --kernel rbf -C 0.1 1 10 100
    """
    from svmcheck.loo.choice import choose_C
    from svmcheck.model.arrays import dense
    from svmcheck.model.problem import Problem
    from svmcheck.readers.data.recognition import read_data
    from svmcheck.readers.data.record import Wanted
    from svmcheck.records.loo import choice_result
    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.loo import render_choice

    path, values = _path_and_values_of_C([data, *(more_values or [])], C or [])
    require_apart([path], [("--html", html)])
    table = read_data(path, Wanted(label=label, header=header, index=index, encoding=encoding))
    stated = {"gamma": gamma, "degree": degree, "coef0": coef0}
    chosen, notes = _kernel(
        kernel or ("linear" if gamma is None else "rbf"),
        {name: value for name, value in stated.items() if value is not None},
        table,
    )
    n, d = table.X.shape
    # Dense rows can be centred, which saves digits, and they are faster unless very wide.
    X = dense(table.X) if n * d <= DENSE_ENTRIES and d <= FEATURE_COLUMNS else table.X
    with working("Leaving one out", jobs):
        choice = choose_C(
            Problem(X, table.y, values[0], chosen, loss=loss, intercept=intercept), values
        )
    result = choice_result(choice, table.description, notes, command_line())
    output = result.to_json() if as_json else render_choice(result, verbose)
    finish(result.verdict, output, html, lambda: page_of(result))


def _path_and_values_of_C(words: list[str], options: list[str]) -> tuple[Path, list[float]]:
    """An option takes one word, so the rest of `-C 0.1 1 10` arrives among the arguments."""
    path = next((word for word in words if _numbers(word) is None), words[0])
    words.remove(path)
    if words and not options:
        raise InputError(f"Give one data file, and values of C after -C; not {words[0]!r:.60}.")
    values: list[float] = []
    for word in options + words:
        if (numbers := _numbers(word)) is None:
            raise InputError(f"-C takes numbers, as in -C 0.1,1,10 or -C inf; not {word!r:.60}.")
        values += numbers
    return Path(path), values or [1.0]


def _numbers(word: str) -> list[float] | None:
    try:
        return [float(part) for part in word.replace(",", " ").split()] or None
    except ValueError:
        return None


def _kernel(name: str, stated: dict[str, float], table: "Data") -> tuple["Kernel", list[str]]:
    """The kernel, and a note on each parameter that was assumed or ignored."""
    from svmcheck.model.kernel import PARAMETERS, Kernel
    from svmcheck.readers.libsvm_text import uses_index_zero

    as_choice(name, "--kernel", _KERNELS)
    used = {key: value for key, value in stated.items() if key in PARAMETERS[name]}
    notes = [f"--{key} has no effect on the {name} kernel." for key in stated if key not in used]
    if "gamma" in PARAMETERS[name] and "gamma" not in used:
        features = table.X.shape[1] - (table.literal and not uses_index_zero(table.X))
        used["gamma"] = 1 / features
        notes.append(f"No --gamma was given, so it is 1/features = 1/{features}, as in LIBSVM.")
    return Kernel(name, **used), notes
