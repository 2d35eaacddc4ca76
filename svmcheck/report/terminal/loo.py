"""The table for choosing C, on the terminal."""

from rich import box
from rich.console import Group
from rich.table import Table

from svmcheck.loo.choice import FOLDS, Choice
from svmcheck.loo.count import RULE, LeaveOneOut
from svmcheck.model.kernel import settings_of
from svmcheck.model.problem import Problem
from svmcheck.records.loo import ChoiceResult
from svmcheck.report import loo_table
from svmcheck.report.terminal.audit import describe_problem
from svmcheck.report.terminal.console import paragraphs, plain


def render_choice(result: ChoiceResult, verbose: bool = False) -> Group:
    choice = result.choice
    facts = [("Data", result.data), ("Problem", _problem(choice.problem))]
    notes = [("Note", note) for note in (*result.notes, *loo_table.remarks(choice))]
    return Group(
        plain(f"{loo_table.headline(choice)}.", "bold"),
        _table(choice),
        paragraphs([*facts, *(_rules(choice) if verbose else ()), *notes]),
    )


def render_count(result: LeaveOneOut, verbose: bool = False) -> Group:
    return Group(plain(result), *[paragraphs([("Ties", RULE)])] * verbose)


def _table(choice: Choice) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in (*loo_table.HEADINGS, ""):
        table.add_column(plain(heading), justify="right", overflow="fold")
    for trial in choice.trials:
        best = trial is choice.best and len(choice.trials) > 1
        cells = (loo_table.text_of_C(trial.C), *loo_table.cells(trial), "best" * best)
        table.add_row(*map(plain, cells), style="bold" if best else None)
    return table


def _rules(choice: Choice) -> list[tuple[str, str]]:
    return [
        ("Ties", RULE + " Of equally good C, the least is best." * (len(choice.trials) > 1)),
        ("Folds", f"The rows of each class are dealt in file order into up to {FOLDS} folds."),
    ]


def _problem(problem: Problem) -> str:
    return describe_problem(settings_of(problem.kernel), f"{problem.loss} loss", problem.intercept)
