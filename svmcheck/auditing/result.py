"""The record of a check, from which the terminal output, the JSON and the HTML are made."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np

from svmcheck.arithmetic.rounding import Interval
from svmcheck.auditing.lazy_problems import Shelved
from svmcheck.auditing.proven import proven_predictions
from svmcheck.judge.residual import Verdict
from svmcheck.judge.verdict import Judgement
from svmcheck.model import strict_json
from svmcheck.model.arrays import Mask, Rows, Vector
from svmcheck.model.case import save_case
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.problem import Kind, Problem
from svmcheck.model.solution import Solution
from svmcheck.model.strict_json import FORMAT_VERSION
from svmcheck.readers.reading import Predictor
from svmcheck.records.evidence import Evidence
from svmcheck.runtime import parallel, progress

if TYPE_CHECKING:
    from svmcheck.auditing.repair import Repair

Status: TypeAlias = Verdict | Literal["not_applicable"]


@dataclass(frozen=True)
class Finding:
    """One claim of the theory, checked on this model.

    Attributes:
        claim: The claim's id, such as ``"complementary-slackness"``.
        status: ``"pass"``, ``"fail"``, ``"inconclusive"`` or ``"not_applicable"``.
        value: What was measured, or None.
        tolerance: The most that the value may be, or None.
        worst_rows: Up to five rows that miss the most, worst first, counting from 0.
        sentence: The finding in words.

    >>> from svmcheck import check
    >>> result = check(Problem([[0], [1]], [-1, 1], C=10), Solution(alpha=[2, 2], b=-0.5))
    >>> finding = next(f for f in result.findings if f.claim == "complementary-slackness")
    >>> finding.status, round(finding.value, 9), finding.tolerance
    ('fail', 0.5, 0.01)
    """

    claim: str
    status: Status
    value: float | None
    tolerance: float | None
    worst_rows: tuple[int, ...]
    sentence: str


@dataclass(frozen=True)
class ProblemSummary:
    """Which problem was checked. ``classes`` are the labels of −1 and +1; C is None if hard.

    For a ν form, C or ``epsilon`` is the one that the model amounts to.
    """

    rows: int
    features: int
    classes: tuple[Any, ...]
    C: float | None
    kernel: dict[str, Any]
    loss: str
    intercept: str
    intercept_scaling: float
    weighted: bool
    kind: Kind = "classification"
    epsilon: float | None = None
    nu: float | None = None


@dataclass(frozen=True, eq=False)
class SupportVectors:
    """The rows with 0 < α < C, and those with α = C, once dust is set aside."""

    free: Rows
    bounded: Rows

    def __len__(self) -> int:
        return len(self.free) + len(self.bounded)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Result:
    """Whether a model is the solution of its problem, with the evidence.

    Attributes:
        verdict: ``"pass"``, ``"fail"`` or ``"inconclusive"``.
        cause: Why it did not pass, as a fixed string, or None.
        summary: The verdict in words, with the diagnosis and the remedy.
        headline: The part of the summary that states the verdict, without the diagnosis and the
            remedy. None in a result that was saved without one.
        diagnosis: What the cause means here, with its numbers, or None.
        remedy: What to do about it, or None for a pass.
        classifier_optimal: Whether f is optimal, or None if that is not known.
        multipliers_valid: Whether α passes with its own w and best b; None if absent or unclear.
        kkt_violation: The worst miss in margin units, dust aside; None without multipliers.
        tol: The tolerance of the check.
        objective: The model's own objective. For a hard margin it is ½‖w‖², feasible or not.
        objective_bounds: Rigorous low and high bounds on the *optimum*.
        duality_gap: (P − D)/P for the model's own f and α; None without multipliers.
        w_error_bound: A rigorous bound on ‖w − w*‖, in feature space.
        b: The intercept that was checked.
        b_bounds: A rigorous enclosure of every optimal intercept.
        margin: 1/‖w‖, the distance from the boundary to the margins.
        support_vectors: Their rows, ``free`` and ``bounded``; None without multipliers.
        slack: ξ = max(0, 1 − y·f(x)) for each row, or in regression max(0, |y − f(x)| − ε).
        training_accuracy: The share of the rows of positive weight with y·f(x) > 0; None
            without classes.
        findings: One `Finding` for each claim.
        notes: Assumptions, and anything else that the verdict rests on.
        problem: The problem that was checked.
        source: Where the model came from.
        parts: For a multiclass model or an ensemble, one result for each problem in it.
        name: What a part is called, unless it is simply a pair of classes.
        feature_names: The names of the columns of X, where they are known.
        command: The command line that gave this result, if one did.
        evidence: What a report shows beyond the above. It is gathered when a result is saved,
            so it is None until then. Its content is private.

    >>> from svmcheck import check
    >>> result = check(Problem([[0], [1]], [-1, 1], C=10), Solution(alpha=[2, 2], b=-0.5))
    >>> result.verdict, result.cause, round(result.kkt_violation, 9)
    ('fail', 'wrong_intercept', 0.5)
    >>> result.objective_bounds.low <= 2 <= result.objective_bounds.high
    True
    >>> result.raise_if_failed()  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: FAIL: ...
    """

    format_version: int = FORMAT_VERSION
    kind: Literal["audit"] = "audit"
    verdict: Verdict
    cause: str | None
    summary: str
    headline: str | None = None
    diagnosis: str | None = None
    remedy: str | None = None
    classifier_optimal: bool | None = None
    multipliers_valid: bool | None = None
    kkt_violation: float | None = None
    tol: float
    objective: float | None = None
    objective_bounds: Interval
    duality_gap: float | None = None
    w_error_bound: float | None = None
    b: float | None = None
    b_bounds: Interval | None = None
    margin: float | None = None
    support_vectors: SupportVectors | None = None
    slack: Vector | None = None
    training_accuracy: float | None = None
    findings: tuple[Finding, ...]
    notes: tuple[str, ...] = ()
    problem: ProblemSummary
    source: str | None = None
    parts: "tuple[Result, ...]" = ()
    name: str | None = None
    feature_names: tuple[str, ...] = ()
    command: str | None = None
    evidence: Evidence | None = None
    _judgement: Judgement | None = field(default=None)
    _problem: Problem | None = field(default=None)
    _solution: Solution | None = field(default=None)
    _shelved: Shelved | None = field(default=None)
    """In place of the problem and the judgement, in a part of a large model."""
    _predictor: Predictor | None = field(default=None)
    _provable: bool = field(default=True)
    """Whether the judgement is about the model's predictions, and about its own problem."""

    def _with_problem(self) -> Self:
        return self if self._shelved is None else replace(self, _problem=self._shelved.problem())

    def _with_judgement(self) -> Self:
        """With the problem as well. A shelved part is checked again."""
        from svmcheck.auditing.check import examine

        whole = self._with_problem()
        if self._shelved is None or whole._problem is None or whole._solution is None:
            return whole
        again = examine(whole._problem, whole._solution, self.tol, causes=())
        return replace(whole, _judgement=again._judgement)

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

    def to_json(self) -> str:
        """Strict JSON, keyed by the attribute names, which `load_result` reads back.

        A number that JSON lacks is the string "Infinity", "-Infinity" or "NaN".
        """
        return strict_json.dumps(self._saved)

    def to_html(self, path: FilePath, *, feature_names: Any = None) -> None:
        """Write the report as one file, making its folder if need be.

        ``feature_names``, such as a data frame's ``columns``, label the axes of its plots.
        """
        from svmcheck.report.html.audit import audit_page
        from svmcheck.report.html.destination import require_writable, write_report

        require_writable(path)
        record = self._saved
        if feature_names is not None:
            record = replace(record, feature_names=_names(feature_names, self.problem.features))
        write_report(path, audit_page(record))

    def save_case(self, path: FilePath) -> None:
        """Write the problem and the solution that were checked as a case file."""
        if self.parts:
            raise InputError("A case file holds one problem. Call save_case on one of the parts.")
        problem = self._with_problem()._problem
        if problem is None or self._solution is None:
            raise InputError(
                "There is no case to save: the model could not be matched to its data, or this "
                "result is a copy, which does not keep the data."
            )
        save_case(path, problem, self._solution)

    def repair(self, *, n_jobs: int | None = None) -> "Repair":
        """Solve the problem, starting from this model, and count the predictions that change.

        Raises:
            NotSeparableError, SolverError, InputError: As `solve` does.
        """
        from svmcheck.auditing.repair import repair_of

        with parallel.workers(n_jobs), progress.task("Repairing"):
            return repair_of(self)

    def _repr_html_(self) -> str:
        from svmcheck.report.html.audit import notebook_view

        return notebook_view(self)

    @cached_property
    def _saved(self) -> Self:
        """The record that JSON, HTML and pickles are made from."""
        from svmcheck.auditing.report_data.collection import with_evidence

        return with_evidence(self)

    def proven_predictions(self, X: Any) -> Mask:
        """For each new row, whether the model provably predicts what every true optimum predicts.

        The rows are given as to `audit`, so a pipeline takes raw ones. False means "not proven",
        which is not the same as "different". Nothing is proven of a model whose own outputs
        contradict its coefficients, or that misses a problem which was only assumed.
        """
        if self.parts:
            raise InputError("A proof is about one function. Call this on one of the parts.")
        judgement = self._with_judgement()._judgement
        return proven_predictions(judgement, self._predictor, X) & self._provable

    def __getstate__(self) -> dict[str, Any]:
        """A pickled or copied result is the record alone, without the training data."""
        return vars(self._saved)

    def __str__(self) -> str:
        shown = (finding for finding in self.findings if finding.status in ("fail", "inconclusive"))
        lines = [f"  {finding.claim} ({finding.status}): {finding.sentence}" for finding in shown]
        return "\n".join([f"{self.verdict.upper()}: {self.summary}", *lines, *self.notes])

    def __repr__(self) -> str:
        return f"<Result {self.verdict}: {self.summary}>"


def _names(names: Any, features: int) -> tuple[str, ...]:
    if np.ndim(names) != 1 or len(names) != features:
        raise InputError(
            f"feature_names must list a name for each of the {features:,} columns of X, "
            f"not {names!r:.60}."
        )
    return tuple(map(str, names))
