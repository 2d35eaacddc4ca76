"""The table for choosing C, on the terminal."""

from rich import box
from rich.console import Group
from rich.table import Table

from svmcheck.loo.choice import FOLDS, Choice
from svmcheck.loo.count import RULE
from svmcheck.model.kernel import settings_of
from svmcheck.model.problem import Problem
from svmcheck.report import loo_table
from svmcheck.report.terminal.audit import describe_problem
from svmcheck.report.terminal.console import fact_table, plain


def render_choice(choice: Choice, data: str, notes: list[str]) -> Group:
    remarks = [*notes, *loo_table.remarks(choice)]
    return Group(
        plain(f"{loo_table.headline(choice)}.", "bold"),
        _table(choice),
        _facts(choice, data),
        *(plain(f"Note: {remark}") for remark in remarks),
    )


def _table(choice: Choice) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in (*loo_table.HEADINGS, ""):
        table.add_column(heading, justify="right", overflow="fold")
    for trial in choice.trials:
        best = trial is choice.best and len(choice.trials) > 1
        cells = (loo_table.text_of_C(trial.C), *loo_table.cells(trial), "best" * best)
        table.add_row(*cells, style="bold" if best else None)
    return table


def _facts(choice: Choice, data: str) -> Table:
    facts = {
        "data": data,
        "problem": _problem(choice.problem),
        "ties": RULE + " Of equally good C, the least is best." * (len(choice.trials) > 1),
        "folds": f"The rows of each class are dealt in file order into up to {FOLDS} folds.",
    }
    return fact_table(facts.items())


def _problem(problem: Problem) -> str:
    return describe_problem(settings_of(problem.kernel), f"{problem.loss} loss", problem.intercept)
