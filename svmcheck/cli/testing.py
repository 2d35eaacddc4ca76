"""`svmcheck test` and `claims`, which test a solver and the theory on generated data."""

from pathlib import Path
from typing import Annotated, Any

import typer

from svmcheck.cli.common import AsJson, Html, Verbose, command_line, finish, require_apart, working
from svmcheck.model.errors import InputError

Kind = Annotated[
    str | None,
    typer.Option(
        help="classification, regression or one_class.",
        show_default="an estimator's own, or classification",
    ),
]
Nu = Annotated[
    bool, typer.Option("--nu", help="The solver takes ν, in place of a classifier's C or of ε.")
]
Multiclass = Annotated[
    str | None, typer.Option(help="Data of several classes, for ovo or ovr; or none.")
]
Kernels = Annotated[
    str | None,
    typer.Option(help="Any of linear (the default), rbf, poly and conjunctions, with commas."),
]
Loss = Annotated[str | None, typer.Option(help="hinge or squared_hinge.")]
Intercept = Annotated[str | None, typer.Option(help="free, none or penalized.")]
HardMargin = Annotated[
    bool,
    typer.Option("--hard-margin", help="The solver takes C = ∞, and refuses inseparable data."),
]
Weights = Annotated[bool, typer.Option("--weights", help="The solver uses sample_weight.")]
Profile = Annotated[
    str | None,
    typer.Option(
        help="How hard the data is: standard (the default), approximate (for SGD) or harsh."
    ),
]
Tol = Annotated[
    float | None,
    typer.Option(
        help="How far a passing fit may miss the optimality conditions.",
        show_default="that of the profile",
    ),
]
Baseline = Annotated[
    str | None,
    typer.Option(
        metavar="FILE.py:FIT",
        help="Count a miss only where this solver passes on each of several seeds, and the one "
        "under test on none.",
    ),
]
Seed = Annotated[int | None, typer.Option(help="The same seed draws the same data.")]
Timeout = Annotated[
    float | None, typer.Option(help="The seconds that one fit may take: 10 by default.")
]
Known = Annotated[
    list[str] | None,
    typer.Option(metavar="PATTERN=REASON", help="A failure to expect, by item id or cause."),
]

_PLAIN = ("kind", "nu", "loss", "intercept", "hard_margin", "weights", "profile", "tol")


def suite_options(given: dict[str, Any]) -> dict[str, Any]:
    """The keyword arguments of `svmcheck.suite` that a command's own arguments state."""
    options = {name: given[name] for name in (*_PLAIN, "baseline", "seed", "timeout")}
    stated = {name: v for name, v in options.items() if v is not None and v is not False}
    if (scheme := given["multiclass"]) is not None:
        stated["multiclass"] = scheme != "none" and scheme
    if given["kernels"] is not None:
        stated["kernels"] = given["kernels"].replace(",", " ").split()
    if given["known"]:
        stated["known_failures"] = dict(map(_known_failure, given["known"]))
    return stated


def suite(
    solver: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE.py:FIT]",
            help="Or MODULE:FIT. A function fit(problem), an unfitted estimator, or a suite.",
        ),
    ] = None,
    command: Annotated[
        str | None,
        typer.Option(
            metavar="LINE",
            help='Test a program that speaks the line protocol instead, as in "node fit.js".',
        ),
    ] = None,
    kind: Kind = None,
    nu: Nu = False,
    multiclass: Multiclass = None,
    kernels: Kernels = None,
    loss: Loss = None,
    intercept: Intercept = None,
    hard_margin: HardMargin = False,
    weights: Weights = False,
    profile: Profile = None,
    tol: Tol = None,
    baseline: Baseline = None,
    seed: Seed = None,
    timeout: Timeout = None,
    known: Known = None,
    case: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Replay a failure: fit only the problem in this case file."
        ),
    ] = None,
    cases: Annotated[
        Path, typer.Option(metavar="DIR", help="Where failing examples are saved.")
    ] = Path("svmcheck-failures"),
    verbose: Verbose = False,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Test a solver against the theory, on generated data."""
    stated = suite_options(locals())
    if (solver is None) == (command is None):
        raise InputError('Name one solver: as FILE.py:FIT, or as --command "node fit.js".')

    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.suite import render_suite
    from svmcheck.testing.suite.process.messages import Commanded, Named
    from svmcheck.testing.suite.running import run_named

    files = [Path(Named.split(name)[0]) for name in (solver, baseline) if name]
    require_apart([case, *files], [("--html", html)])
    source = Named.parse(solver or "") if command is None else Commanded.parse(command)
    with working("Testing the solver"):
        result = run_named(source, stated, command_line(), cases, case)

    finish(
        result.verdict,
        result.to_json() if as_json else render_suite(result, verbose),
        html,
        lambda: page_of(result),
    )


def _known_failure(text: str) -> tuple[str, str]:
    pattern, _, reason = text.partition("=")
    if not (pattern and reason):
        raise InputError(f"--known takes PATTERN=REASON, as in '*-wide-*=d > n'; not {text!r:.60}.")
    return pattern, reason


def claims(
    ids: Annotated[
        list[str] | None,
        typer.Argument(help="Check only these claims, and show their statements and clauses."),
    ] = None,
    profile: Annotated[
        str, typer.Option(help="standard, or thorough for 50 times the examples.")
    ] = "standard",
    seed: Annotated[int, typer.Option(help="The same seed draws the same examples.")] = 0,
    verbose: Verbose = False,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Check the theorems and pitfalls of SVM theory on generated data."""
    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.claims import render_claims
    from svmcheck.testing.claims.runner import run_claims
    from svmcheck.theory.catalogue import select

    with working("Checking the theory"):
        result = run_claims(select(ids or ()), profile, seed)
    report = result.to_json() if as_json else render_claims(result, verbose, detailed=bool(ids))

    finish(result.verdict, report, html, lambda: page_of(result))
