"""A run of the solver suite on the terminal: the verdict, then each defect."""

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from svmcheck.report.terminal.console import paragraphs, status_text
from svmcheck.testing.suite.records import ItemRecord, SolverRecord, SuiteResult
from svmcheck.testing.suite.text import defect_text, remarks


def render_suite(result: SuiteResult, verbose: bool = False) -> Group:
    return Group(*(part for solver in result.solvers for part in _solver(solver, verbose)))


def _solver(solver: SolverRecord, verbose: bool) -> Iterator[RenderableType]:
    setup = solver.setup
    run = f"{setup.name}, {setup.profile} profile, seed {setup.seed}: {solver.summary}"
    yield paragraphs([(solver.verdict.upper(), run), *(("Note", text) for text in remarks(solver))])
    for defect in solver.defects:
        if not defect.known:
            yield Rule(style="dim")
            yield Verbatim(defect_text(defect))
    if verbose:
        yield _grid(solver.items)


class Verbatim:
    """Text that is neither wrapped nor cut, so that its code can be pasted."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __rich_console__(self, *_: object) -> Iterator[Text]:
        yield Text(self.text, no_wrap=True, overflow="ignore")


def _grid(items: tuple[ItemRecord, ...]) -> Table:
    kernels = list(dict.fromkeys(item.kernel for item in items))
    table = Table("claim", "data", *kernels, box=box.SIMPLE_HEAD, pad_edge=False)
    cells = {(item.claim, item.family, item.kernel): _cell(item) for item in items}
    for row in dict.fromkeys((item.claim, item.family) for item in items):
        table.add_row(*row, *(cells.get((*row, kernel), "") for kernel in kernels))
    return table


def _cell(item: ItemRecord) -> Text:
    total = item.passed + item.failed + item.inconclusive
    shown = item.failed or item.passed or item.inconclusive
    return Text.assemble(status_text(item.status), f" {shown}/{total}")
