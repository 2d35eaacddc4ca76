"""`svmcheck audit`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import svmcheck
from svmcheck.cli.common import (
    AsJson,
    AssumePsd,
    Header,
    Html,
    Index,
    Jobs,
    Label,
    Tol,
    command_line,
    finish,
    working,
)
from svmcheck.cli.repair import RepairFile, require_room, with_repair
from svmcheck.tolerances import DEFAULT_TOL


def audit(
    model: Annotated[
        Path,
        typer.Argument(help="A LIBSVM, LIBLINEAR, e1071, OpenCV, ONNX, skops or joblib file."),
    ],
    data: Annotated[
        Path, typer.Argument(help="Its training data: LIBSVM's format, CSV, TSV, Parquet or .npz.")
    ],
    C: Annotated[
        float | None,
        typer.Option(
            "-C",
            help="The C of training, or inf for a hard margin.",
            show_default="recorded, or inferred",
        ),
    ] = None,
    nu: Annotated[float | None, typer.Option(help="The ν of a ν-SVM or one-class model.")] = None,
    epsilon: Annotated[float | None, typer.Option(help="The ε of a regression's tube.")] = None,
    class_weight: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL=W",
            help="Multiply one class's C by W. May be repeated, or be the word balanced.",
        ),
    ] = None,
    sample_weight: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="The column or array of the data that holds the rows' weights."
        ),
    ] = None,
    loss: Annotated[str | None, typer.Option(help="hinge or squared_hinge.")] = None,
    intercept: Annotated[str | None, typer.Option(help="free, none or penalized.")] = None,
    intercept_scaling: Annotated[
        float | None, typer.Option(help="The constant feature that gave a penalised intercept.")
    ] = None,
    assume_psd: AssumePsd = False,
    label: Label = None,
    header: Header = None,
    index: Index = None,
    scale_file: Annotated[
        Path | None, typer.Option(help="e1071's scale file, unless it lies beside the model.")
    ] = None,
    allow_pickle: Annotated[
        bool,
        typer.Option(
            "--allow-pickle",
            help="Open a pickle or joblib file. That runs code, so you must trust it.",
        ),
    ] = False,
    save_case: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Save the problem and the model as a case file; of several, the worst.",
        ),
    ] = None,
    repair: RepairFile = None,
    loo: Annotated[
        bool,
        typer.Option(
            "--loo",
            help="Also compare the leave-one-out errors with the number of support vectors.",
        ),
    ] = False,
    tol: Tol = DEFAULT_TOL,
    jobs: Jobs = None,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Check a model file against its training data."""
    from svmcheck.auditing.audit import audit_model
    from svmcheck.auditing.check import validated_tol
    from svmcheck.auditing.parts.multiclass import badness
    from svmcheck.readers.data.recognition import read_data
    from svmcheck.readers.data.record import Wanted
    from svmcheck.readers.dispatch import Model
    from svmcheck.readers.reading import Settings
    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.audit import render

    require_room([model, data, scale_file], html, repair, save_case, numbered=True)
    stated = Settings(
        C=C,
        nu=nu,
        epsilon=epsilon,
        class_weight=_class_weights(class_weight or []),
        loss=loss,
        intercept=intercept,
        intercept_scaling=intercept_scaling,
        assume_psd=assume_psd,
    )
    tol = validated_tol(tol)
    with working("Auditing", jobs):
        opened = Model(model, allow_pickle=allow_pickle, scale_file=scale_file)
        wanted = Wanted(
            label=label,
            weights=sample_weight,
            header=header,
            index=index,
            kind=opened.kind,
            features=opened.features,
            names=opened.feature_names,
            words=opened.words,
        )
        rows = read_data(data, wanted)
        stated = replace(stated, sample_weight=rows.weights)
        result = with_repair(audit_model(opened, rows, rows.y, stated, tol, loo=loo), repair)
    names = rows.names if rows.X is not None and len(rows.names) == result.problem.features else ()
    notes = (f"Read {rows.description}.", *result.notes)
    result = replace(result, command=command_line(), notes=notes, feature_names=names)
    if save_case is not None and (result.parts or result._solution is not None):
        max(result.parts, key=badness, default=result).save_case(save_case)
    output = result.to_json() if as_json else render(result)
    finish(result.verdict, output, html, lambda: page_of(result))


def _class_weights(arguments: list[str]) -> dict[str, float] | str | None:
    if arguments == ["balanced"]:
        return "balanced"
    weights = {}
    for argument in arguments:
        label, _, weight = argument.rpartition("=")
        try:
            if not label or label in weights:
                raise ValueError
            weights[label] = float(weight)
        except ValueError:
            raise svmcheck.InputError(
                f"--class-weight takes LABEL=W once for each class, as in 1=2.5, or the word "
                f"balanced; not {argument!r}."
            ) from None
    return weights or None
