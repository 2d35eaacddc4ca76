"""`svmcheck audit`, `check` and `demo`, and the case files that the first two can save."""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import svmcheck
from svmcheck.cli.common import (
    INTERCEPTS,
    LOSSES,
    AsJson,
    AssumePsd,
    Encoding,
    Header,
    Html,
    Index,
    Jobs,
    Label,
    Text,
    Tol,
    Verbose,
    command_line,
    finish,
    output_file,
    require_apart,
    working,
)
from svmcheck.model.errors import InputError
from svmcheck.model.file_names import folded
from svmcheck.model.files import FilePath
from svmcheck.tolerances import DEFAULT_TOL

_DEMO_REPORT = Path("reports", "demo.html")


ProofFile = Annotated[
    Path | None, output_file("--proof", "Save a proof, which svmcheck verify checks.")
]
RepairFile = Annotated[
    Path | None,
    output_file(
        "--repair",
        "Solve the problem, and save its optimum as a case file: JSON that svmcheck check reads. "
        "Several binary problems get numbered files.",
    ),
]


def audit(
    model: Annotated[
        Path,
        typer.Argument(
            help="A file of LIBSVM, LIBLINEAR, SVMlight, ThunderSVM, e1071, OpenCV, ONNX, skops, "
            "joblib or pickle."
        ),
    ],
    data: Annotated[
        Path,
        typer.Argument(
            help="Exactly the rows that it was trained on: in LIBSVM's format, CSV, Excel, ARFF, "
            "Parquet, NumPy or MATLAB."
        ),
    ],
    C: Annotated[
        float | None,
        typer.Option("-C", metavar="C", help="The C of training, or inf for a hard margin."),
    ] = None,
    nu: Annotated[
        float | None,
        typer.Option("--nu", metavar="NU", help="The nu of a nu-SVM or a one-class model."),
    ] = None,
    epsilon: Annotated[
        float | None, typer.Option(metavar="E", help="The half-width of a regression's tube.")
    ] = None,
    kernel: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The kernel that was meant: linear, poly, rbf or sigmoid. A model with another "
            "one fails.",
        ),
    ] = None,
    gamma: Annotated[
        str | None, typer.Option(metavar="G", help="The kernel's gamma: a number, scale or auto.")
    ] = None,
    degree: Annotated[
        float | None, typer.Option(metavar="D", help="The degree of a poly kernel.")
    ] = None,
    coef0: Annotated[
        float | None, typer.Option(metavar="R", help="The constant in a poly or sigmoid kernel.")
    ] = None,
    class_weight: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL=W",
            help="Multiply one class's C by W. Give it once for each class, or say balanced.",
        ),
    ] = None,
    sample_weight: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="The column or array of DATA that holds the rows' weights. No model records them.",
        ),
    ] = None,
    loss: Annotated[str | None, typer.Option(metavar="NAME", help=LOSSES)] = None,
    intercept: Annotated[str | None, typer.Option(metavar="NAME", help=INTERCEPTS)] = None,
    intercept_scaling: Annotated[
        float | None,
        typer.Option(metavar="S", help="The value of that constant feature, as in LIBLINEAR's -B."),
    ] = None,
    assume_psd: AssumePsd = False,
    label: Label = None,
    text: Text = None,
    header: Header = None,
    index: Index = None,
    encoding: Encoding = None,
    scale_file: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The scaling that svm-scale -s or e1071 saved, if it is not beside the model.",
        ),
    ] = None,
    allow_pickle: Annotated[
        bool,
        typer.Option(
            "--allow-pickle",
            help="Open a pickle or joblib file. That can run any code, so you must trust the file.",
        ),
    ] = False,
    save_case: Annotated[
        Path | None,
        output_file(
            "--save-case",
            "Save the problem and this model as a case file. Of several binary problems, it is the "
            "worst.",
        ),
    ] = None,
    test: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Measure the impact on these rows: how many predictions the optimum would change. "
            "If they have labels, the accuracy is compared too.",
        ),
    ] = None,
    repair_model: Annotated[
        Path | None,
        output_file(
            "--repair-model",
            "Save a copy of the model with the optimum in it, in the model's own format, if that "
            "copy passes its audit.",
        ),
    ] = None,
    repair: RepairFile = None,
    proof: ProofFile = None,
    loo: Annotated[
        bool,
        typer.Option(
            "--loo",
            help="Also count the leave-one-out errors, and check that they do not outnumber the "
            "support vectors.",
        ),
    ] = False,
    tol: Tol = DEFAULT_TOL,
    jobs: Jobs = None,
    verbose: Verbose = False,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Check a model file against its training data.

    The problem is read from the model. What the model does not record, such as the C of a LIBSVM
    file, is inferred, and a note says so. What you state overrides both, so state what you know.

    Example: svmcheck audit my.model train.csv -C 10 --repair-model right.model
    """
    from svmcheck.auditing.audit import audit_model
    from svmcheck.auditing.result import has_case, saved
    from svmcheck.explain.advice import REPAIR_FLAG
    from svmcheck.model.arrays import validated_tol
    from svmcheck.readers.data.recognition import read_data
    from svmcheck.readers.data.record import Wanted
    from svmcheck.readers.dispatch import Model
    from svmcheck.readers.reading import Settings
    from svmcheck.records.audit import badness
    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.audit import render

    inputs = [model, data, scale_file, test]
    _require_outputs(inputs, html, repair, proof, save_case, repair_model, numbered=True)
    stated = Settings(
        C=C,
        nu=nu,
        epsilon=epsilon,
        kernel=kernel,
        gamma=_gamma(gamma),
        degree=degree,
        coef0=coef0,
        class_weight=_class_weights(class_weight or []),
        loss=loss,
        intercept=intercept,
        intercept_scaling=intercept_scaling,
        assume_psd=assume_psd,
    )
    tol = validated_tol(tol)
    with working("Auditing", jobs):
        opened = Model(model, allow_pickle=allow_pickle, scale_file=scale_file)
        if repair_model is not None:
            opened.output(repair_model).require_writable(repair_model)
        wanted = Wanted(
            label=label,
            weights=sample_weight,
            header=header,
            index=index,
            encoding=encoding,
            kind=opened.kind,
            features=opened.features,
            names=opened.feature_names,
            outputs=opened.outputs,
            words=opened.words,
            texts=opened.texts,
            text=text,
            gaps=opened.fills_gaps,
        )
        rows = read_data(data, wanted)
        stated = replace(stated, sample_weight=rows.weights)
        new = test and read_data(test, replace(wanted, weights=None, training=rows))
        held_out: dict[str, Any] = (
            {"X_test": new, "y_test": _labels(new, opened.kind)} if new else {}
        )
        result = audit_model(
            opened, rows, rows.y, stated, tol, loo=loo, repair=REPAIR_FLAG, **held_out
        )
        result = _with_proof(_with_repair(result, repair), proof)
        result = _with_model(result, repair_model, opened.scale_file)
    names = rows.names if rows.X is not None and len(rows.names) == result.problem.features else ()
    notes = (*(f"Read {file.description}." for file in (rows, new) if file), *result.notes)
    result = replace(result, command=command_line(), notes=notes, feature_names=names)
    if save_case is not None and has_case(result):
        max(result.parts, key=badness, default=result).save_case(save_case)
    output = result.to_json() if as_json else render(result, verbose)
    finish(result.verdict, output, html, lambda: page_of(saved(result)))


def check(
    case: Annotated[Path, typer.Argument(help="A JSON file with X, y, problem and solution.")],
    repair: RepairFile = None,
    proof: ProofFile = None,
    assume_psd: AssumePsd = False,
    tol: Tol = DEFAULT_TOL,
    jobs: Jobs = None,
    verbose: Verbose = False,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Check a solution that is written out as JSON: a case file.

    Example: svmcheck check examples/wrong_intercept.json
    """
    from svmcheck.auditing.result import saved
    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.audit import render
    from svmcheck.testing.suite.records import load_noted_case

    _require_outputs([case], html, repair, proof)
    with working("Checking", jobs):
        problem, solution, note = load_noted_case(case)
        result = _with_repair(svmcheck.check(problem, solution, tol, assume_psd=assume_psd), repair)
        result = _with_proof(result, proof)
    if note is not None:
        result = replace(
            result, notes=(f"The solver suite saved this case. {note.what}", *result.notes)
        )
    result = replace(result, source=f"case {case.name}", command=command_line())
    output = result.to_json() if as_json else render(result, verbose)
    finish(result.verdict, output, html, lambda: page_of(saved(result)))


def demo(verbose: Verbose = False, as_json: AsJson = False, html: Html = None) -> None:
    """Audit and repair two real models, on data from scikit-learn.

    Both fail, as intended, so the exit code is 0. The report is written to reports/demo.html,
    unless --html names another file.
    """
    from svmcheck.auditing.demo import run_demo
    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.audit import render_demo

    html = html or _default_report()
    with working("Training and auditing"):
        shown = run_demo()
    output = shown.to_json() if as_json else render_demo(shown, verbose)
    finish("pass", output, html, lambda: page_of(shown))


def _labels(rows: Any, kind: str) -> Any:
    from svmcheck.readers.data.record import are_inlier_labels

    return rows.y if kind != "one_class" or rows.y is None or are_inlier_labels(rows.y) else None


def _gamma(word: str | None) -> float | str | None:
    try:
        return None if word is None else float(word)
    except ValueError:
        return word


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
            raise InputError(
                f"--class-weight takes LABEL=W once for each class, as in 1=2.5, or the word "
                f"balanced; not {argument!r}."
            ) from None
    return weights or None


def _default_report() -> Path | None:
    """The demo is worth seeing even in a folder that cannot be written to."""
    from svmcheck.report.html.destination import require_writable

    try:
        return require_writable(_DEMO_REPORT)
    except InputError as error:
        print(f"There will be no report. {error}", file=sys.stderr)
        return None


def _require_outputs(
    inputs: list[Path | None],
    html: Path | None,
    repair: Path | None,
    proof: Path | None,
    save_case: Path | None = None,
    repair_model: Path | None = None,
    *,
    numbered: bool = False,
) -> None:
    """Before the long work starts: every output can be written, and replaces no other file.

    With ``numbered``, the model may turn out to have any number of parts.
    """
    from svmcheck.model.case import CASE, PROOF

    cases = [("--save-case", save_case), ("--repair", repair), ("--proof", proof)]
    cases.append(("--repair-model", repair_model))
    require_apart(inputs, [("--html", html), *cases])
    for path in filter(None, (save_case, repair)):
        CASE.require_writable(path)
    if proof is not None:
        PROOF.require_writable(proof)
    if repair is None or not numbered:
        return
    paths = _numbered_in_use(repair, [*inputs, html, proof, save_case, repair_model])
    try:
        require_apart(inputs, [("--html", html), *cases, *(("--repair", path) for path in paths)])
        for path in paths:
            CASE.require_writable(path)
    except InputError as error:
        raise InputError(
            f"--repair saves the parts of a model, if it has any, as {paths[0]} and so on. {error}"
        ) from None


def _numbered(path: Path, k: int) -> Path:
    return path.with_stem(f"{path.stem}-{k}")


def _numbered_in_use(path: Path, others: list[Path | None]) -> list[Path]:
    """The first numbered file, and each whose name is in its folder or on the command line."""
    stem, suffix = (re.escape(folded(part)) for part in (path.stem, path.suffix))
    pattern = re.compile(rf"{stem}-([0-9]+){suffix}")
    names = [file.name for file in path.parent.glob("*-*")]
    names += [Path(os.path.realpath(other)).name for other in filter(None, others)]
    numbers = {int(match[1]) for match in map(pattern.fullmatch, map(folded, names)) if match}
    return [_numbered(path, k) for k in sorted({0, *numbers})]


def _with_repair(result: "svmcheck.Result", path: Path | None) -> "svmcheck.Result":
    """Save the optimum, and say so in a note. The verdict stands even where there is none."""
    from svmcheck.auditing.live import NO_OPTIMUM

    if path is None:
        return result
    try:
        repair = result.repair()
    except NO_OPTIMUM as error:
        return replace(result, notes=(*result.notes, f"No repair was saved. {error}"))
    paths = [_numbered(path, k) for k in range(len(repair.parts))] or [path]
    for part, destination in zip(repair.parts or [repair], paths, strict=True):
        part.save_case(destination)
    where = f"{paths[0]} to {paths[-1]}, in the order of the parts" if repair.parts else path
    return replace(result, notes=(*result.notes, f"{repair.summary} Saved as {where}."))


def _with_model(
    result: "svmcheck.Result", path: Path | None, scale_file: FilePath | None
) -> "svmcheck.Result":
    """The same for the repaired model."""
    if path is None:
        return result
    from svmcheck.auditing.aftermath import offering
    from svmcheck.auditing.live import NO_OPTIMUM
    from svmcheck.readers.original import RefusedError

    repair = None
    try:
        (repair := result.repair()).save_model(path)
    except NO_OPTIMUM as error:
        if repair is not None and not isinstance(error, RefusedError):
            raise  # the file could not be written
        note = f"No repaired model was saved. {error}"
        return replace(offering(result, None), notes=(*result.notes, note))
    note = f"The repaired model passes its own audit, and is saved as {path}."
    note += f" It takes the features as {scale_file} scales them." * (scale_file is not None)
    return replace(offering(result, str(path)), notes=(*result.notes, note))


def _with_proof(result: "svmcheck.Result", path: Path | None) -> "svmcheck.Result":
    """The same for a proof."""
    from svmcheck.auditing.result import has_case

    if path is None:
        return result
    note = "No proof was saved, since the model could not be matched to its data."
    if has_case(result):
        result.save_proof(path)
        note = f"The proof is saved as {path}. Check it with svmcheck verify."
    return replace(result, notes=(*result.notes, note))
