"""`svmcheck test` and `claims`, which test a solver and the theory on generated data."""

from pathlib import Path
from typing import Annotated

import typer

from svmcheck.cli.common import AsJson, Html, command_line, finish, require_apart, working
from svmcheck.model.errors import InputError


def suite(
    solver: Annotated[
        str,
        typer.Argument(
            metavar="FILE.py:FIT",
            help="Or MODULE:FIT. A function fit(problem), an unfitted estimator, or a suite.",
        ),
    ],
    kernels: Annotated[
        str | None,
        typer.Option(help="Any of linear (the default), rbf, poly and conjunctions, with commas."),
    ] = None,
    loss: Annotated[str | None, typer.Option(help="hinge or squared_hinge.")] = None,
    intercept: Annotated[str | None, typer.Option(help="free, none or penalized.")] = None,
    hard_margin: Annotated[
        bool,
        typer.Option("--hard-margin", help="The solver takes C = ∞, and refuses inseparable data."),
    ] = False,
    weights: Annotated[
        bool, typer.Option("--weights", help="The solver uses sample_weight.")
    ] = False,
    profile: Annotated[
        str | None,
        typer.Option(
            help="How hard the data is: standard (the default), approximate (for SGD) or harsh."
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed draws the same data.")] = None,
    timeout: Annotated[
        float | None, typer.Option(help="The seconds that one fit may take: 10 by default.")
    ] = None,
    known: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN=REASON", help="A failure to expect, by item id or cause."),
    ] = None,
    case: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Replay a failure: fit only the problem in this case file."
        ),
    ] = None,
    cases: Annotated[
        Path, typer.Option(metavar="DIR", help="Where failing examples are saved.")
    ] = Path("svmcheck-failures"),
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Test a solver against the theory, on generated data."""
    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.suite import render_suite
    from svmcheck.testing.suite.running import run_named

    require_apart([case, Path(solver.partition(":")[0])], [("--html", html)])
    options = {
        "kernels": None if kernels is None else kernels.replace(",", " ").split(),
        "loss": loss,
        "intercept": intercept,
        "hard_margin": hard_margin or None,
        "weights": weights or None,
        "profile": profile,
        "seed": seed,
        "timeout": timeout,
        "known_failures": dict(map(_known_failure, known)) if known else None,
    }
    stated = {name: value for name, value in options.items() if value is not None}
    with working("Testing the solver"):
        result = run_named(solver, stated, command_line(), cases, case)

    finish(
        result.verdict,
        result.to_json() if as_json else render_suite(result),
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
    report = result.to_json() if as_json else render_claims(result, detailed=bool(ids))

    finish(result.verdict, report, html, lambda: page_of(result))
