"""The right model in place of the one that was checked."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from svmcheck.auditing.live import Live
from svmcheck.auditing.subject import Subject
from svmcheck.model.arrays import Rows
from svmcheck.model.case import save_case
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, packed
from svmcheck.model.problem import Problem
from svmcheck.readers.original import Original, RefusedError
from svmcheck.records.impact import Impact
from svmcheck.runtime import progress
from svmcheck.solvers.optimum import Optimum
from svmcheck.spelling import readable
from svmcheck.wording import count, number


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Repair:
    """The certified optimum of a model's problem, and the model with that optimum in it.

    `Result.repair` makes one. ``estimator`` is the model to use, and ``save_model`` writes it. The
    optimum is that of the problem which was checked, with any setting that you stated.

    Attributes:
        problem: The `Problem`, or None for a model with parts.
        optimum: Its `Optimum`, or None likewise. It is there even if ``estimator`` is refused.
        parts: For a multiclass model or an ensemble, one repair for each of the result's parts.

    >>> from svmcheck import Solution, check
    >>> repair = check(Problem([[0], [1], [3]], [0, 1, 1], C=10), Solution(w=[2], b=-3)).repair()
    >>> repair.optimum.b, repair.changed_predictions, repair.changed_rows
    (-1.0, 1, array([1]))
    """

    problem: Problem | None = None
    optimum: Optimum | None = None
    parts: "tuple[Repair, ...]" = ()
    _compare: Callable[[], Impact] | None = None
    _subject: Subject | None = None
    _lives: Sequence[Live] = ()

    @cached_property
    def estimator(self) -> Any:
        """A copy of the audited object, with its wrappers, whose SVMs hold the optimum.

        It has passed an audit of its own. What was fitted to the old scores, such as a
        calibration or Platt's probabilities, has been fitted again. But a search keeps its winner,
        and ``RFE`` its columns. None if no object was audited, and for a part.

        Raises:
            InputError: No such copy can be trusted, and the message says why. For example, the
                problem was only guessed, the optimum is f = 0, or other parts were fitted to the
                SVM's outputs, as in stacking and boosting. Try `Result.better_settings`.
        """
        if self._subject is None or not self._subject.model.is_object:
            return None
        return self._subject.model.as_object(self._repaired.product())

    @property
    def changed_rows(self) -> Rows | None:
        """The training rows whose final prediction changes; in regression, by more than √tol
        margins. For a part, those that change side. None if there is nothing to compare."""
        return None if isinstance(self._impact, str) else self._impact.changed_rows

    @property
    def changed_predictions(self) -> int | None:
        """How many ``changed_rows`` there are."""
        return None if self.changed_rows is None else len(self.changed_rows)

    @property
    def summary(self) -> str:
        """The repair in words."""
        if self.optimum is None:
            opening = f"All {len(self.parts):,} binary problems have a certified optimum, which"
        else:
            objective = number(self.optimum.objective, 6)
            opening = f"The certified optimum has the objective {objective}, and"
        if isinstance(impact := self._impact, str):
            return f"{opening} cannot be compared with the model: {impact}"
        return (
            f"{opening} changes {impact.changed:,} of {count(impact.rows, 'training prediction')}."
        )

    def save_case(self, path: FilePath) -> None:
        """Write the problem and its optimum as a case file."""
        if self.problem is None or self.optimum is None:
            raise InputError("A case file holds one problem. Call save_case on one of the parts.")
        save_case(path, self.problem, self.optimum)

    def save_model(self, path: FilePath) -> None:
        """Write the repaired model in the format of the audited one, once that has passed an audit.

        An estimator is pickled unless it came from skops; the endings .skops, .pkl and .joblib
        choose. A name that ends in .gz, .bz2 or .xz is compressed.

        Raises:
            InputError: It does not pass, as when the format is too coarse. Nothing is written.
        """
        if self._subject is None:
            raise InputError(
                "There is no model to save: only the repair of a whole audit has one, and not that "
                "of a part or of check, nor a copy. Use save_case."
            )
        model = self._subject.model
        (output := model.output(path)).require_writable(path)
        content = model.as_file(self._repaired.product(), path)
        if model.is_estimator:  # a file was audited as its bytes
            self._subject.require_pass(content)
        output.write(path, packed(path, content))

    @cached_property
    def _repaired(self) -> Original:
        assert self._subject is not None
        with progress.task("Auditing the repair"):
            return self._subject.repaired(self._lives)

    @cached_property
    def _impact(self) -> Impact | str:
        """Or why there is none. A library may take longer to predict than the solve has taken."""
        assert self._compare is not None
        try:
            return self._compare()
        except RefusedError as error:
            return error.reason

    def __getstate__(self) -> dict[str, Any]:
        """A pickled or copied repair has its estimator, and no way back to the audited model."""
        state = {"problem": self.problem, "optimum": self.optimum, "parts": self.parts}
        with suppress(RefusedError):
            return state | {"_impact": self._impact, "estimator": self.estimator}
        return state | {"_impact": self._impact}

    def __str__(self) -> str:
        return readable(self.summary)

    def __repr__(self) -> str:
        return readable(f"<Repair: {self.summary}>")


def repair_of(
    lives: Sequence[Live], rows: Sequence[Rows | None], subject: Subject | None
) -> Repair:
    """`rows` are those that each function has of the user's X; None for the only one."""
    parts = tuple(map(_of_function, lives, rows))
    if subject is None:
        return parts[0]
    whole: dict[str, Any] = {"parts": parts}
    if rows[0] is None:
        whole = {"problem": parts[0].problem, "optimum": parts[0].optimum}
    return Repair(**whole, _compare=partial(subject.impact, lives), _subject=subject, _lives=lives)


def _of_function(live: Live, rows: Rows | None) -> Repair:
    problem = live.problem()
    return Repair(problem=problem, optimum=live.solve(problem), _compare=partial(live.impact, rows))
