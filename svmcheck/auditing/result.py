"""`Result`: a record, with the methods that need the problem itself."""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from svmcheck.auditing.live import Live
from svmcheck.auditing.proofs import save_proof
from svmcheck.auditing.proven import proven_predictions, proven_winners
from svmcheck.auditing.refits import search
from svmcheck.auditing.repair import Repair, repair_of
from svmcheck.auditing.subject import Subject
from svmcheck.explain.pictures import pictures_of
from svmcheck.explain.record import with_remedy
from svmcheck.limits import REFIT_SECONDS
from svmcheck.model.arrays import Mask, as_number
from svmcheck.model.case import save_case
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.solution import Solution
from svmcheck.records.audit import AuditRecord, badness
from svmcheck.records.evidence import Evidence, data_hash, joint_hash, model_hash, versions
from svmcheck.report.saved import read_record
from svmcheck.runtime import parallel, progress

PICTURED_PARTS = 6
"""How many of a multiclass model's binary problems get pictures: the worst."""

_RECORDED = tuple(field.name for field in fields(AuditRecord))


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Result(AuditRecord):
    """Whether a model is the solution of its problem, with the evidence.

    ``print(result)`` explains it, and ``bool(result)`` is True only for a pass. A figure that does
    not apply, or is not known, is None. The wording of sentences may change: test ``verdict``,
    ``cause`` and the figures instead.

    Attributes:
        verdict: ``"pass"``, ``"fail"`` or ``"inconclusive"``.
        theorem: Which one a pass rests on, ``"backward"`` or ``"forward"``, as in `check`.
        cause: Why it did not pass, as a fixed string such as ``"not_converged"``.
        headline: The verdict in words, with its numbers. It is empty for most inconclusive ones.
        diagnosis: What the cause means here. It says "probably" where the cause is only inferred.
        remedy: What to do about it.
        summary: The headline, the diagnosis and the remedy together.
        impact: What the optimum would change in the predictions: on the test rows, or after a
            failure on the training rows, if the solve is quick. It has ``on`` ("test" or
            "training"), ``rows`` (how many), ``changed`` (how many of those), ``changed_rows``,
            ``metric`` ("accuracy" or "r2"), ``score``, ``optimal_score`` and ``summary``.
        findings: One `Finding` for each condition that the optimum meets.
        notes: What was inferred or assumed, and anything else that you should know.
        classifier_optimal: Whether the scores f(x) are optimal, whatever the multipliers α are.
        multipliers_valid: Whether α passes, with the w that it gives and the best b.
        kkt_violation: How far the worst row's score is from where its multiplier puts it.
            Multipliers that are too small to matter count as 0.
        tol: The tolerance of the check.
        objective: The model's own objective. For a hard margin it is ½‖w‖², feasible or not.
        objective_bounds: Proven ``low`` and ``high`` bounds on the *optimal* objective. They are
            (∞, ∞) if no hard margin exists, and (−∞, ∞) unless the problem is known to be convex.
        duality_gap: (primal − dual)/primal, for the model's own f and α.
        w_error_bound: A proven bound on the distance from w to the optimal w, in feature space. For
            a large linear model it may be far above the true distance.
        b: The intercept that was checked.
        b_bounds: A proven interval that holds every optimal intercept.
        margin: 1/‖w‖, the distance from the boundary to the margins.
        support_vectors: Their rows: ``free`` with 0 < α < C, and ``bounded`` with α = C.
        slack: max(0, 1 − y·f(x)) for each row, or in regression max(0, |y − f(x)| − ε).
        training_accuracy: The share of the rows of positive weight with y·f(x) > 0.
        problem: What was checked: ``kind``, ``rows``, ``features``, ``classes``, ``C`` (None for a
            hard margin), ``nu``, ``epsilon``, ``kernel``, ``loss``, ``intercept``,
            ``intercept_scaling`` and ``weighted``.
        source: Where the model came from.
        parts: For a multiclass model or an ensemble, one result for each SVM in it. Pairs come in
            the order (0, 1), (0, 2), ..., (1, 2), and score positive for the larger class. The
            whole has the worst part's verdict, cause and words, the worst finding of each claim,
            the largest ``kkt_violation``, and the sum of the objectives and of their bounds. Its
            ``theorem`` and its other figures are None.
        rows: For a part, the rows of X that it was trained on. Its row numbers are those of X too.
        name: What a part is called, unless it is simply a pair of classes.
        feature_names: The names of the columns of X, where they are known.
        command: The command line that gave this result, if one did.
        kind, format_version: ``"audit"``, and the version of the JSON format.
        evidence: Private. It is gathered for the reports when a result is saved.

    >>> from svmcheck import Problem, check
    >>> result = check(Problem([[0], [1]], [-1, 1], C=10), Solution(alpha=[2, 2], b=-0.5))
    >>> result.verdict, result.cause, round(result.kkt_violation, 9)
    ('fail', 'wrong_intercept', 0.5)
    >>> result.objective_bounds.low <= 2 <= result.objective_bounds.high
    True
    >>> result.raise_if_failed()  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: FAIL: ...
    """

    parts: "tuple[Result, ...]" = ()
    _live: Live | None = None
    _subject: Subject | None = None

    @classmethod
    def _of(cls, record: AuditRecord, live: Live | None = None) -> Self:
        values = {name: getattr(record, name) for name in _RECORDED}
        values["parts"] = tuple(p if isinstance(p, cls) else cls._of(p) for p in record.parts)
        return cls(**values, _live=live)

    def raise_if_failed(self, allow_inconclusive: bool = False) -> None:
        """Raise an `AssertionError` unless the model passed.

        ``allow_inconclusive`` lets that verdict through too, though such a model may be any way
        wrong: it is also the verdict on data that the model was not trained on.
        """
        __tracebackhide__ = True
        if not (self or (allow_inconclusive and self.verdict == "inconclusive")):
            raise AssertionError(str(self))

    def __bool__(self) -> bool:
        """True only for a pass, so that ``assert result`` checks something."""
        return self.verdict == "pass"

    def to_html(self, path: FilePath, *, feature_names: Any = None) -> None:
        """Write the report as one file, making its folder if need be.

        ``feature_names``, such as a data frame's ``columns``, label the axes of its plots.

        The report holds some of your data: the margins and multipliers of up to 500 rows, their
        coordinates if there are one or two features, and up to 300 of a regression's predictions.
        """
        from svmcheck.report.html.audit import audit_page
        from svmcheck.report.html.destination import require_writable, write_report

        require_writable(path)
        record = saved(self)
        if feature_names is not None:
            record = replace(record, feature_names=_names(feature_names, self.problem.features))
        write_report(path, audit_page(record))

    def save_case(self, path: FilePath) -> None:
        """Write the problem and the solution that were checked as a case file."""
        if self.parts:
            raise InputError("A case file holds one problem. Call save_case on one of the parts.")
        live, solution = self._model("There is no case to save")
        save_case(path, live.problem(), solution)

    def save_proof(self, path: FilePath) -> None:
        """Write the case with a proof of the verdict, for ``svmcheck verify`` or ``verify.py``.

        A pass is proven in full. For another verdict the bounds on the optimum are.
        """
        lives = self._lives("There is no proof to save")
        parts = list(zip(self.parts or [self], lives, strict=True))
        with progress.task("Writing the proof"):
            save_proof(path, self, parts)

    def repair(self, *, n_jobs: int | None = None) -> Repair:
        """Solve the problem, starting from this model. ``repair().estimator`` is the one to use.

        ``n_jobs`` is as in `check`. Your own model is not changed.

        Raises:
            NotSeparableError, SolverError, InputError: As `solve` does.
        """
        lives = self._lives("There is nothing to repair from")
        with parallel.workers(n_jobs), progress.task("Repairing"):
            return repair_of(lives, [part.rows for part in self.parts or [self]], self._subject)

    def better_settings(self, *, seconds: float = REFIT_SECONDS) -> dict[str, Any] | None:
        """Settings for the model's ``set_params`` with which a refit has passed its audit.

        Clones are fitted with up to three other settings of the solver, never of the problem, in a
        process that is stopped once ``seconds`` have gone by. A seed is added if there was none. A
        model that passes needs no change, and gets ``{}``. If the search proves the ``remedy``
        wrong, that is reworded.

        None means that no refit passed, or that there is nothing to fit again: a file, a frozen
        estimator, a search over those very settings, or a model audited on another problem.
        """
        if not 0 < (seconds := as_number(seconds, "seconds")) < math.inf:
            raise InputError(f"seconds must be positive and finite, not {seconds:g}.")
        if self.verdict == "pass":
            return {}
        if (subject := self._subject) is None or (found := search(subject, seconds)) is None:
            return None
        advice, (passed, prefix, unfinished) = subject.advice, found
        assert advice is not None
        if passed is None:
            if subject.blamed and self.cause not in ("low_precision", "zero_optimum"):
                self._reword(advice.disproven(seconds, unfinished))
            return None
        own = advice.spelt(
            {name: value for name, value in passed.items() if name != "random_state"}
        )
        if subject.blamed and f"again with {own}." not in str(self.remedy):
            self._reword(advice.proven(passed))
        return {prefix + name: value for name, value in passed.items()}

    def _reword(self, remedy: str) -> None:
        """Advice that is known not to work must not be printed or saved again."""
        vars(self).update(remedy=remedy, summary=with_remedy(self, remedy).summary)
        vars(self).pop("_with_evidence", None)

    def proven_predictions(self, X: Any) -> Mask:
        """For each new row, whether the model provably predicts what every true optimum predicts.

        The rows are given as to `audit`, so a pipeline takes raw ones. With several classes it is
        the winner that is proven. False means "not proven", and not "different". Nothing is
        proven of a model whose own outputs contradict its coefficients, or that misses a problem
        which was only assumed. Of a calibrated SVM, it is the sign of the score that is proven.

        Raises:
            InputError: It is a regression, an ensemble's mean, or has a precomputed kernel.
        """
        lives, subject = self._lives("Nothing can be proven"), self._subject
        provable = all(live.provable for live in lives)
        if not self.parts:
            return proven_predictions(lives[0], X) & provable
        classes = self.problem.classes
        if subject is None or subject.original.calibrated:
            raise InputError(
                "Predictions cannot be proven for a calibration, or for an ensemble's mean. Call "
                "proven_predictions on one of the result's parts."
            )
        position = {label: k for k, label in enumerate(classes)}
        pairs = (part.problem.classes for part in self.parts)
        sides = [(position.get(negative), position[positive]) for negative, positive in pairs]
        winners = proven_winners(lives, sides, len(classes), X)
        own = subject.predictions(subject.original, X)
        return np.asarray((winners >= 0) & (winners == own) & provable)

    def _lives(self, refusal: str) -> list[Live]:
        return [part._model(refusal)[0] for part in self.parts or [self]]

    def _model(self, refusal: str) -> tuple[Live, Solution]:
        if self._live is None or self._live.solution is None:
            raise InputError(
                f"{refusal}: this result has no training data. Either the model did not match its "
                "data, or the result was copied, loaded or made by a watch. Call audit again."
            )
        return self._live, self._live.solution

    def _repr_html_(self) -> str:
        from svmcheck.report.html.audit import notebook_view

        return notebook_view(self)

    def _saved(self) -> Self:
        return self._with_evidence

    @cached_property
    def _with_evidence(self) -> Self:
        """Only saving a result pays for this."""
        if self.evidence is not None:
            return replace(self, _live=None, _subject=None)
        pictured = sorted(self.parts, key=badness, reverse=True)[:PICTURED_PARTS]
        parts = []
        with progress.task("Recording the parts", len(self.parts)) as advance:
            for part in self.parts:
                parts.append(replace(part, evidence=_evidence(part, part in pictured), _live=None))
                advance()
        evidence = replace(_evidence(self, pictured=True), versions=versions())
        if own := [part.evidence for part in parts if part.evidence]:
            data = joint_hash([each.data_hash for each in own])
            model = joint_hash([each.model_hash for each in own])
            evidence = replace(evidence, data_hash=data, model_hash=model)
        return replace(self, evidence=evidence, parts=tuple(parts), _live=None, _subject=None)

    def __getstate__(self) -> dict[str, Any]:
        """A pickled or copied result is the record alone, without the training data."""
        return vars(saved(self))


def saved(result: Result) -> AuditRecord:
    """The record that JSON, HTML and pickles are made from: with its evidence, without its data."""
    return result._saved()


def has_case(result: Result) -> bool:
    """Whether the model was matched to its data."""
    return all(part._live and part._live.solution for part in result.parts or [result])


def load_result(path: FilePath) -> Any:
    """Read what ``--json`` or ``to_json()`` wrote, as the record that it was made from.

    An audit comes back as a `Result` without its training data, so it has everything but
    ``better_settings``, ``proven_predictions``, ``repair``, ``save_case`` and ``save_proof``. A
    `LeaveOneOut` comes back whole.
    Of what the other commands save, only ``to_json()`` is public. Unknown keys are ignored.

    >>> import pathlib, tempfile
    >>> from svmcheck import Problem, Solution, check
    >>> result = check(Problem([[0], [1]], [-1, 1], C=10), Solution(alpha=[2, 2], b=0))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "result.json")
    ...     _ = path.write_text(result.to_json())
    ...     print(load_result(path).cause)
    wrong_intercept
    """
    record = read_record(path)
    return Result._of(record) if isinstance(record, AuditRecord) else record


def _evidence(result: Result, pictured: bool) -> Evidence:
    if (live := result._live) is None:
        return result.evidence or Evidence(versions={})
    decision, problem = live.decision() if pictured else None, live.problem()
    with np.errstate(all="ignore"):
        pictures = pictures_of(result, decision) if decision and decision.candidate else None
    return Evidence(
        versions={},
        data_hash=data_hash(problem.X, problem.y, problem.sample_weight),
        model_hash=None if live.solution is None else model_hash(live.solution),
        pictures=pictures,
    )


def _names(names: Any, features: int) -> tuple[str, ...]:
    if np.ndim(names) != 1 or len(names) != features:
        raise InputError(
            f"feature_names must list a name for each of the {features:,} columns of X, "
            f"not {names!r:.60}."
        )
    return tuple(map(str, names))
