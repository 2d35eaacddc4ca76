"""`svmcheck test` and `claims`, which test a solver and the theory on generated data."""

from pathlib import Path
from typing import Annotated, Any

import typer

from svmcheck.cli.common import (
    INTERCEPTS,
    LOSSES,
    AsJson,
    Html,
    Verbose,
    command_line,
    finish,
    require_apart,
    working,
)
from svmcheck.model.errors import InputError

Kind = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="classification, regression or one_class. Default: an estimator's own, or "
        "classification.",
    ),
]
Nu = Annotated[
    bool,
    typer.Option(
        "--nu", help="The solver takes nu, in place of a classifier's C or a regression's epsilon."
    ),
]
Multiclass = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Test on more than two classes: ovo (one against one), ovr (one against the rest), or "
        "none to keep to two.",
    ),
]
Kernels = Annotated[
    str | None,
    typer.Option(
        metavar="A,B",
        help="Any of linear, rbf, poly and conjunctions. Default: an estimator's own, or linear.",
    ),
]
Loss = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"{LOSSES} Default: an estimator's own, or hinge."),
]
Intercept = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"{INTERCEPTS} Default: an estimator's own, or free."),
]
HardMargin = Annotated[
    bool,
    typer.Option(
        "--hard-margin", help="The solver takes C = inf, and then refuses inseparable data."
    ),
]
Weights = Annotated[
    bool, typer.Option("--weights", help="The solver uses sample_weight, weights of 0 included.")
]
Profile = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="How hard the problems are: approximate (for SGD), standard (for SMO and QP solvers) "
        "or harsh (to find where a solver breaks). Default: standard.",
    ),
]
Tol = Annotated[
    float | None,
    typer.Option(
        metavar="T",
        help="How far from optimal a passing fit may be, on the scale of its scores, where the "
        "margin is 1. Default: 0.01, or 0.1 for approximate.",
    ),
]
Baseline = Annotated[
    str | None,
    typer.Option(
        metavar="FILE.py:FIT",
        help="A correct version of an algorithm that can stop short, such as simplified SMO. "
        "Missing the optimum then counts only on problems that the baseline solves every time.",
    ),
]
Seed = Annotated[
    int | None, typer.Option(metavar="N", help="The same seed draws the same data. Default: 0.")
]
Timeout = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS",
        help="The limit for one fit. Raise it if the solver compiles on first use. Default: 10.",
    ),
]
Known = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATTERN=REASON",
        help="Expect the failures whose test or cause matches PATTERN, as in '*-wide-*=too few "
        "rows'. May be repeated.",
    ),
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
            metavar="FILE.py:FIT",
            help="The solver: a function fit(problem), an unfitted estimator, or a suite. "
            "MODULE:FIT works too.",
        ),
    ] = None,
    command: Annotated[
        str | None,
        typer.Option(
            metavar="LINE",
            help='Test a program in any language instead, as in "node fit.js". It reads each '
            "problem as a line of JSON, and answers with one.",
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
        Path,
        typer.Option(
            metavar="DIR",
            help="The folder in which failing examples are saved. Default: svmcheck-failures.",
        ),
    ] = Path("svmcheck-failures"),
    verbose: Verbose = False,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Test a solver on generated problems.

    Each defect is shown with its cause, its remedy and the smallest example that was found. In
    Python, help(svmcheck.suite) says more of each option.

    Example: svmcheck test my_smo.py:fit --kernels linear,rbf --weights
    """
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
        typer.Argument(
            metavar="ID...",
            help="Check only these claims, and state each in full. --verbose lists the ids.",
        ),
    ] = None,
    profile: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="standard, or thorough for 50 times the examples. Default: standard.",
        ),
    ] = "standard",
    seed: Annotated[
        int, typer.Option(metavar="N", help="The same seed draws the same examples. Default: 0.")
    ] = 0,
    verbose: Verbose = False,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Check the textbook claims about SVMs on generated data.

    A theorem passes if it holds on every example. A pitfall is a statement that is often printed
    but false or misleading: it passes if its counterexample and its corrected form both hold. A
    pass is evidence from small problems, not a proof.
    """
    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.claims import render_claims
    from svmcheck.testing.claims.runner import run_claims
    from svmcheck.theory.catalogue import select

    with working("Checking the theory"):
        result = run_claims(select(ids or ()), profile, seed)
    report = result.to_json() if as_json else render_claims(result, verbose, detailed=bool(ids))

    finish(result.verdict, report, html, lambda: page_of(result))
