"""`svmcheck claims`."""

from typing import Annotated

import typer

from svmcheck.cli.common import AsJson, Html, finish, working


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
    from svmcheck.report.terminal.claims import render_claims
    from svmcheck.testing.claims.runner import run_claims
    from svmcheck.theory.catalogue import select

    with working("Checking the theory"):
        result = run_claims(select(ids or ()), profile, seed)
    report = result.to_json() if as_json else render_claims(result, detailed=bool(ids))

    def page() -> str:
        from svmcheck.report.html.theory.page import render_theory

        return render_theory(result)

    finish(result.verdict, report, html, page)
