"""The words and the cells of the table for choosing C, which the terminal and the page share."""

from collections.abc import Callable, Iterator

from svmcheck.loo.choice import FOLDS, Choice, Counts
from svmcheck.loo.count import out_of_budget
from svmcheck.wording import count

HEADINGS = ("C", "LOO errors", "LOO rate", "#SV/n", f"{FOLDS}-fold errors", f"{FOLDS}-fold rate")


def text_of_C(C: float) -> str:
    return f"{C:.12g}"


def headline(choice: Choice, written: Callable[[float], str] = text_of_C) -> str:
    """Without a full stop, so that it can be a heading."""
    loo, C = choice.best.loo, written(choice.best.C)
    assert loo is not None
    errors = "at most " * bool(loo.undecided_rows) + count(loo.errors, "leave-one-out error")
    if len(choice.trials) == 1:
        return f"C = {C} gives {errors} in {count(loo.n, 'row')}"
    doubt = ", but not every count is certain" * (not choice.certain)
    return f"The best C is {C}, with {errors} in {count(loo.n, 'row')}{doubt}"


def cells(trial: Counts) -> tuple[str, ...]:
    loo, folds = trial.loo, trial.cross_validation
    if loo is None or folds is None:
        return ("-",) * (len(HEADINGS) - 1)
    return (
        _errors(loo.errors, len(loo.undecided_rows)),
        f"{loo.error_rate:.1%}",
        f"{loo.support_vector_rate:.1%}",
        _errors(folds.errors, folds.undecided),
        f"{folds.errors / loo.n:.1%}",
    )


def remarks(choice: Choice) -> list[str]:
    return [remark for trial in choice.trials for remark in _remarks(trial)]


def _errors(errors: int, undecided: int) -> str:
    return "≤ " * bool(undecided) + f"{errors:,}"


def _remarks(trial: Counts) -> Iterator[str]:
    at, loo, folds = f"At C = {text_of_C(trial.C)}", trial.loo, trial.cross_validation
    if loo is None or folds is None:
        yield f"{at}: {trial.refusal}"
        return
    if loo.most_errors - loo.least_errors > len(loo.undecided_rows):
        yield f"{at}, other tie rules give from {loo.least_errors:,} to {loo.most_errors:,} errors."
    if loo.out_of_budget:
        yield f"{at}, the {out_of_budget(loo)}"
    elif not trial.certain:
        yield (
            f"{at}, {count(len(loo.undecided_rows), 'leave-one-out score')} and "
            f"{count(folds.undecided, f'{FOLDS}-fold score')} are too near 0 for their sign to be "
            "proven with the precision and work at hand, and are taken as 0. Standardised features "
            "or a lower C need less of both."
        )
