"""`audit`: check a model that another library trained."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeAlias

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import WHOLE_LINE
from svmcheck.auditing.check import validated_tol
from svmcheck.auditing.guesses import on_likeliest_problem
from svmcheck.auditing.lazy_problems import Shelf, Shelved, is_heavy
from svmcheck.auditing.outputs.live_model import (
    contradicted,
    held_to_outputs,
    unconfirmed,
    with_rounded_numbers,
)
from svmcheck.auditing.parts.from_workers import Homebound
from svmcheck.auditing.parts.multiclass import badness, combined, renumbered
from svmcheck.auditing.result import Result
from svmcheck.explain.loo_bound import loo_bound_finding
from svmcheck.explain.outcome import Outcome, bare_result, with_findings
from svmcheck.model.arrays import Rows, borrowing
from svmcheck.model.files import FilePath
from svmcheck.model.problem import Problem
from svmcheck.readers.dispatch import Model
from svmcheck.readers.reading import Reading, Readings, Settings, WrongDataError
from svmcheck.runtime import parallel, progress
from svmcheck.tolerances import DEFAULT_TOL

_Terms: TypeAlias = tuple[str | None, float, bool]
"""What every part is checked with: the assumption, tol and loo."""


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
        result = _of_parts(readings, tol, loo)
        if not result and (replayed := readings.replayed and readings.replayed()):
            readings, result = replayed, _of_parts(replayed, tol, loo)
    except WrongDataError as error:
        return _of_wrong_data(error, tol)
    if readings.contradiction is not None:
        result = contradicted(result, readings.contradiction, live=readings.live)
    if readings.unconfirmed is not None:
        result = unconfirmed(result, readings.unconfirmed, live=readings.live)
    notes = (*readings.notes, *filter(None, [readings.assumption]), *result.notes)
    return replace(result, source=readings.source, notes=notes)


def _of_parts(model: Readings, tol: float, loo: bool) -> Result:
    checked = _checked(model.parts, (model.assumption, tol, loo))
    if len(checked) == 1 and len(checked[0][1]) == model.rows:
        return checked[0][0]
    parts = [renumbered(result, rows, model.rows) for result, rows in checked]
    worst = max(parts, key=badness).problem
    whole = replace(
        worst,
        rows=model.rows,
        features=model.rows if worst.kernel["name"] == "precomputed" else worst.features,
        classes=model.classes,
        weighted=any(part.problem.weighted for part in parts),
    )
    return combined([replace(part, source=model.source) for part in parts], whole)


def _checked(readings: Iterator[Reading], terms: _Terms) -> list[tuple[Result, Rows]]:
    first = list(islice(readings, 2))
    if len(first) == 1:
        (part,) = first
        return [(replace(_of_part(part, *terms), _predictor=part.predictor), part.rows)]
    shelf = Shelf(chain((first.pop(0) for _ in range(2)), readings))
    answers = parallel.spread(_task, shelf, terms, description="Binary problems", threads=False)
    return [
        (replace(_received(answer, entry["problem"]), _predictor=entry["predictor"]), entry["rows"])
        for answer, entry in zip(answers, shelf.entries, strict=True)
    ]


def _task(terms: _Terms, part: Reading) -> Homebound:
    result = _of_part(part, *terms)
    if not is_heavy(part.problem):
        return Homebound(result, part.problem)
    assert result._problem is not None  # a ν form's is the one that its solution implies
    light = replace(result, _judgement=None, _problem=None, _shelved=Shelved.of(result._problem))
    return Homebound(light, None)


def _received(answer: Homebound, sent: Problem | Shelved) -> Result:
    if isinstance(sent, Problem):
        return answer.received(sent)
    result = answer.received(None)
    assert result._shelved is not None
    return replace(result, _shelved=replace(result._shelved, cut=sent.cut))


def _of_part(part: Reading, assumption: str | None, tol: float, loo: bool) -> Result:
    part, result = on_likeliest_problem(part, assumption, tol)
    result = with_rounded_numbers(result, part.blur, part.outputs)
    if part.outputs is not None:
        result = held_to_outputs(result, part.outputs)
    if loo:
        result = with_findings(result, loo_bound_finding(part.problem, result))
    problem = replace(result.problem, classes=part.classes)
    return replace(result, problem=problem, name=part.name, notes=part.notes + result.notes)


def _of_wrong_data(error: WrongDataError, tol: float) -> Result:
    """The model may well be the optimum of the data that it did see."""
    fact = f"{error.finding}, so nothing could be checked: {error.fact}"
    outcome = Outcome("inconclusive", fact, error.remedy, "wrong_data", "support-vectors")
    result = bare_result(
        Form(error.problem), tol, outcome, WHOLE_LINE, "It needs the training data."
    )
    return replace(result, source=error.source, _problem=error.problem)
