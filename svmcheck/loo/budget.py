"""How much work the refits may take. It is counted, not timed, so that answers repeat.

The unit is about a nanosecond of one core. Refits are made in waves that grow, and the budget is
looked at between them, so that what is tried does not depend on the workers.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Protocol, TypeVar

from svmcheck.loo import tuning


@dataclass
class Meter:
    """The work of one refit."""

    work: float = 0.0
    cut_short: bool = False

    def allowance(self, most: float) -> Callable[[float], bool]:
        """A function that counts some more work, and says whether so much has yet to be passed."""
        limit = self.work + most

        def spend(work: float) -> bool:
            self.work += work
            self.cut_short |= self.work > limit
            return self.work <= limit

        return spend


class Metered(Protocol):
    @property
    def meter(self) -> Meter: ...


Task = TypeVar("Task")
Answer = TypeVar("Answer", bound=Metered)


def within_budget(
    run: Callable[[Sequence[Task]], list[Answer]],
    tasks: Sequence[Task],
    extra: float,
    waves: tuple[int, int],
) -> list[Answer]:
    """The answers to as many of the first tasks as the budget allows.

    `extra` is added to it for their size. `waves` are the tasks in the first, and their growth.
    """
    answers: list[Answer] = []
    size, growth = waves
    while wave := tasks[len(answers) :][:size]:
        answers += run(wave)
        meters, waiting = [answer.meter for answer in answers], len(tasks) - len(answers)
        spent = sum(meter.work for meter in meters)
        left = tuning.REFITS_WORK + extra - spent
        typical = median_low(math.inf if meter.cut_short else meter.work for meter in meters)
        if not waiting * typical <= tuning.HOPELESS_OVERRUN * left:
            break  # a few more would tell next to nothing
        size = int(min(size * growth, left * len(answers) / max(spent, 1)))
    return answers
