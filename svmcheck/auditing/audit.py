"""`audit`: check a model that another library trained."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from svmcheck.auditing.check import validated_tol
from svmcheck.auditing.live import Live
from svmcheck.auditing.result import Result
from svmcheck.auditing.rivals import on_likeliest_problem
from svmcheck.auditing.shelf import Shelf, Shelved
from svmcheck.diagnosis import Diagnosis
from svmcheck.diagnosis.outputs import lost_in, of_rounded_file
from svmcheck.explain.loo_bound import loo_bound_finding
from svmcheck.explain.objections import Testimony
from svmcheck.explain.parts import combined
from svmcheck.explain.record import Context, record_of
from svmcheck.judge.audits import (
    AnyOutcome,
    held_to_itself,
    held_to_outputs,
    of_parts,
    on_wrong_data,
)
from svmcheck.judge.decision import Decision
from svmcheck.judge.rule import Terms
from svmcheck.model.arrays import borrowing
from svmcheck.model.files import FilePath
from svmcheck.readers.dispatch import Model
from svmcheck.readers.reading import Reading, Readings, Settings, WrongDataError
from svmcheck.records.audit import AuditRecord, badness
from svmcheck.runtime import parallel, progress
from svmcheck.solvers import proposals
from svmcheck.tolerances import DEFAULT_TOL


class _Brief(NamedTuple):
    """What every function of a model is checked with. `n` counts the rows of X."""

    tol: float
    loo: bool
    assumed: bool
    n: int


def audit(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    sample_weight: Any = None,
    tol: float = DEFAULT_TOL,
    C: float | None = None,
    nu: float | None = None,
    epsilon: float | None = None,
    class_weight: Mapping[Any, float] | str | None = None,
    loss: str | None = None,
    intercept: str | None = None,
    intercept_scaling: float | None = None,
    assume_psd: bool = False,
    scale_file: FilePath | None = None,
    allow_pickle: bool = False,
    loo: bool = False,
    n_jobs: int | None = None,
) -> Result:
    """Check that a trained model is the solution of its problem on its training data.

    A model with several functions, such as a multiclass one, has one of the result's ``parts``
    for each, and the verdict of the worst.

    Args:
        model: A fitted scikit-learn SVM, alone or in its wrappers; a model of the LIBSVM or
            LIBLINEAR package; or the path of a LIBSVM, LIBLINEAR, OpenCV, ONNX or skops file.
        X, y, sample_weight: The training data. A one-class model needs no y.
        tol: As in `check`.
        C, nu, epsilon, class_weight, loss, intercept, intercept_scaling: What the model was meant
            to solve. A stated value overrides the model's own. One that is neither stated nor
            recorded is inferred or assumed, and a note says so.
        assume_psd: As in `Problem`.
        scale_file: The one that R's e1071 wrote with the model, unless it lies beside it.
        allow_pickle: Open a pickle or joblib file, which can run any code.
        loo: Add the ``loo-bound`` finding, which costs a leave-one-out run.
        n_jobs: As in `check`. With several functions, each worker process takes whole ones.

    >>> from sklearn.svm import SVC
    >>> X, y = [[0, 0], [1, 0], [2, 2], [3, 1]], ["no", "no", "yes", "yes"]
    >>> audit(SVC().fit(X, y), X, y).verdict
    'pass'
    >>> audit(SVC().fit(X, y), X, y, C=0.1).verdict
    'fail'
    """
    tol = validated_tol(tol)
    stated = Settings(
        C=C,
        nu=nu,
        epsilon=epsilon,
        class_weight=class_weight,
        loss=loss,
        intercept=intercept,
        intercept_scaling=intercept_scaling,
        sample_weight=sample_weight,
        assume_psd=assume_psd,
    )
    with parallel.workers(n_jobs), progress.task("Auditing"):
        opened = Model(model, allow_pickle=allow_pickle, scale_file=scale_file)
        return audit_model(opened, X, y, stated, tol, loo=loo)


@borrowing()
def audit_model(model: Model, X: Any, y: Any, stated: Settings, tol: float, *, loo: bool) -> Result:
    try:
        readings = model.read(X, y, stated)
        result, solved = _of_model(readings, tol, loo)
        if not solved and (replayed := readings.replayed and readings.replayed()):
            readings, (result, _) = replayed, _of_model(replayed, tol, loo)
    except WrongDataError as error:
        return _of_wrong_data(error, tol)
    notes = (*readings.notes, *filter(None, [readings.assumption]), *result.notes)
    return replace(result, source=readings.source, notes=notes)


def _of_model(model: Readings, tol: float, loo: bool) -> tuple[Result, bool]:
    """With whether each of its functions passed, whatever its outputs are like."""
    brief = _Brief(tol, loo, model.assumption is not None, model.rows)
    testimony = Testimony(model.contradiction, model.unconfirmed, model.live)
    first = list(islice(model.parts, 2))
    if len(first) == 1 and len((part := first[0]).rows) == model.rows:
        record, decision = _of_function(brief, part, testimony)
        provable = decision.speaks_for_the_model
        live = Live(
            lambda: decision.form.problem, part.solution, tol, decision, part.predictor, provable
        )
        by_testimony = decision.reason in ("contradiction", "unconfirmed")
        return Result._of(record, live), (
            decision.own_verdict if by_testimony else record.verdict
        ) == "pass"

    shelf = Shelf(chain((first.pop(0) for _ in range(len(first))), model.parts))
    answers = parallel.spread(_task, shelf, brief, description="Binary problems", threads=False)
    outcome = of_parts(record.verdict for record, _, _ in answers)
    solved, outcome = outcome.verdict == "pass", _held_to(testimony, outcome)
    parts = []
    for k, ((record, problem, provable), entry) in enumerate(
        zip(answers, shelf.entries, strict=True)
    ):
        made = replace(problem, cut=shelf.cut(k)).problem
        provable &= outcome.speaks_for_the_model
        live = Live(made, entry["solution"], tol, None, entry["predictor"], provable)
        parts.append(Result._of(replace(record, rows=entry["rows"], source=model.source), live))
    worst = max(parts, key=badness).problem
    whole = replace(
        worst,
        rows=model.rows,
        features=model.rows if worst.kernel["name"] == "precomputed" else worst.features,
        classes=model.classes,
        weighted=any(part.problem.weighted for part in parts),
    )
    return Result._of(combined(parts, outcome, whole, testimony)), solved


def _task(brief: _Brief, part: Reading) -> tuple[AuditRecord, Shelved, bool]:
    """Only plain data comes back from a worker: the record, and the problem without its rows."""
    record, decision = _of_function(brief, part, Testimony())
    return record, Shelved.of(decision.form.problem), decision.speaks_for_the_model


def _of_function(
    brief: _Brief, part: Reading, testimony: Testimony
) -> tuple[AuditRecord, Decision]:
    part, decision, found = on_likeliest_problem(part, brief.assumed, Terms(brief.tol, proposals))
    found = of_rounded_file(decision, part.blur, part.outputs) or found
    if (outputs := part.outputs) is not None:
        decision = held_to_outputs(decision, outputs.rows, outputs.values, signs=outputs.signs)
    decision = _held_to(testimony, decision)
    context = Context(
        solution=part.solution,
        found=found,
        rows=part.rows if len(part.rows) < brief.n else None,
        n=brief.n,
        testimony=testimony,
        lost_in=lost_in(decision, outputs),
        more=(loo_bound_finding(decision),) if brief.loo else (),
    )
    record = record_of(decision, context)
    problem, notes = replace(record.problem, classes=part.classes), part.notes + record.notes
    return replace(record, problem=problem, name=part.name, notes=notes), decision


def _held_to(testimony: Testimony, outcome: AnyOutcome) -> AnyOutcome:
    contradicted, unconfirmed = bool(testimony.contradiction), bool(testimony.unconfirmed)
    return held_to_itself(outcome, contradicted=contradicted, unconfirmed=unconfirmed)


def _of_wrong_data(error: WrongDataError, tol: float) -> Result:
    decision = on_wrong_data(error.problem, tol)
    fact = f"{error.finding}, so nothing could be checked: {error.fact}"
    record = record_of(decision, Context(found=Diagnosis("wrong_data", fact, error.remedy)))
    live = Live(lambda: decision.form.problem, None, tol, decision)
    return Result._of(replace(record, source=error.source), live)
