"""A run of the claims on the terminal: the verdict, then what went wrong."""

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from svmcheck.model import strict_json
from svmcheck.report.terminal.console import fact_table, plain, status_text, verdict_line
from svmcheck.testing.claims.records import ClaimRecord, ClaimsResult, ClauseRecord
from svmcheck.wording import count, number

_MORE = "--verbose lists them, and svmcheck claims ID states one in full."


def render_claims(result: ClaimsResult, verbose: bool = False, *, detailed: bool = False) -> Group:
    """With `detailed`, every claim also gets its statement and its clauses."""
    parts: list[RenderableType] = [_headline(result)]
    for kind in ("theorem", "pitfall"):
        records = [record for record in result.claims if record.kind == kind]
        if records := [record for record in records if verbose or record.verdict != "pass"]:
            table = _table(kind, "verdict")
            for record in records:
                table.add_row(plain(record.id), status_text(record.verdict), *_figures(record))
            parts.append(table)
    if len(parts) == 1:
        parts.append("" if detailed else plain(_MORE, "dim"))
    for record in result.claims:
        if detailed or record.verdict != "pass":
            parts.extend(_details(record, result))
    return Group(*parts)


def _headline(result: ClaimsResult) -> Table:
    passed = sum(record.verdict == "pass" for record in result.claims)
    examples = sum(record.checked for record in result.claims)
    return verdict_line(
        result.verdict,
        f"{passed} of {count(len(result.claims), 'claim')} passed, on "
        f"{count(examples, 'example')} ({result.profile} profile, seed {result.seed}).",
    )


def _table(*names: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in names:
        table.add_column(name, overflow="fold")
    for name in ("checked", "n/a", "worst miss", "allowed"):
        table.add_column(name, justify="right", no_wrap=True)
    return table


def _figures(record: ClaimRecord | ClauseRecord) -> tuple[str, ...]:
    residual, tolerance = record.worst_residual, record.tolerance
    counts = f"{record.checked:,}", f"{record.not_applicable:,}"
    if residual is None or tolerance is None:
        return *counts, "", ""
    return *counts, number(residual, 2), number(tolerance, 2) if tolerance else "exact"


def _details(record: ClaimRecord, result: ClaimsResult) -> Iterator[RenderableType]:
    yield Text.assemble(plain(record.id, "bold"), "  ", plain(record.summary))
    yield fact_table(_facts(record, result))
    clauses = _table("clause")
    for clause in record.clauses:
        clauses.add_row(plain(clause.clause), *_figures(clause))
    yield clauses


def _facts(record: ClaimRecord, result: ClaimsResult) -> Iterator[tuple[str, str]]:
    if record.as_printed:
        yield "as printed", record.as_printed
    yield "what holds" if record.as_printed else "statement", record.statement
    if record.side_conditions:
        yield "conditions", " ".join(record.side_conditions)
    yield "source", record.source
    for counterexample in record.counterexamples:
        yield "counterexample", counterexample.caption
    if record.failure:
        yield "example", strict_json.dumps(record.failure.case)
    if record.verdict != "pass":
        yield (
            "replay",
            f"svmcheck claims {record.id} --profile {result.profile} --seed {result.seed}",
        )
