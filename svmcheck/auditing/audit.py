"""`audit`: check a model that another library trained.

    read       the model and its data become a problem and a solution for each of its functions
    judge      each function on its problem, or on a likelier one where that was only a guess
    diagnose   a failure, by experiment
    hold       the model's own outputs to the function that was judged
    word       the decision, as a record
    weigh      what the optimum would change

The judge makes every verdict. This module only puts the steps in order.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from svmcheck.auditing.aftermath import NO_IMPACT, aftermath_of, informed, offering, weighed
from svmcheck.auditing.hearing import Audited, Options, heard, held_to, worded
from svmcheck.auditing.live import Live
from svmcheck.auditing.parts import audited_in_parts
from svmcheck.auditing.result import Result
from svmcheck.auditing.subject import Subject
from svmcheck.diagnosis import Diagnosis
from svmcheck.explain.advice import REPAIR_FILE, REPAIR_OBJECT
from svmcheck.explain.objections import Testimony
from svmcheck.explain.record import Context, record_of
from svmcheck.judge.audits import (
    on_wrong_data,
)
from svmcheck.model.arrays import borrowing, row_count, snapshot, validated_tol
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.dispatch import Model
from svmcheck.readers.original import IncomparableError, RefusedError
from svmcheck.readers.reading import Reading, Readings, Settings, WrongDataError
from svmcheck.readers.solver_log import AT_MAX_ITER
from svmcheck.runtime import parallel, progress
from svmcheck.runtime.interception import bypassing
from svmcheck.tolerances import DEFAULT_TOL


def audit(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    sample_weight: Any = None,
    X_test: Any = None,
    y_test: Any = None,
    tol: float = DEFAULT_TOL,
    C: float | None = None,
    nu: float | None = None,
    epsilon: float | None = None,
    kernel: Any = None,
    gamma: float | str | None = None,
    degree: float | None = None,
    coef0: float | None = None,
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
    """Check that a trained model is the solution of its problem, and return a `Result`.

    The model's coefficients are judged as in `check`. Then its own ``predict`` and
    ``decision_function`` must agree with them: on up to 256 training rows for the classes of
    scikit-learn and intelex, and otherwise on all. The quality of a calibration is not checked. A
    multiclass model or an ensemble has one of the result's ``parts`` for each SVM in it, and the
    worst verdict.

    A setting that is neither stated nor recorded in the model is inferred or assumed, and a note
    says so. A pass then holds for that value, so state what you know. A model that misses a problem
    which was only guessed, or whose support vectors are not rows of X, is inconclusive.

    Nothing that you pass is changed. An X of two million numbers or more may be used without a
    copy, so leave it as it is while you use the result.

    Args:
        model: A fitted scikit-learn SVM, alone or in any wrapper; a model of the LIBSVM, LIBLINEAR
            or OpenCV package; or the path of a LIBSVM, LIBLINEAR, SVMlight, OpenCV, ONNX or skops
            file. Of a search only the winner is audited, while `watch` audits every fit. The result
            of ``cross_validate`` will do, with ``return_estimator`` and ``return_indices``. A
            wrapper that does not record its members' data is fitted again, on a copy, to find it.
        X, y: What the outermost ``fit`` was given, so for a pipeline the raw rows. Their order
            matters only where folds or steps must be replayed. A one-class model needs no y.
        sample_weight: What ``fit`` was given. No model keeps it.
        X_test, y_test: Other rows, given as X and y are, on which the result's ``impact`` compares
            the model with the optimum. That costs a solve, and never changes the verdict. Without
            y_test, the impact has no accuracy.
        tol: How far the model may be from the optimum, as in `check`.
        C, nu, epsilon, loss, intercept, intercept_scaling: What the model was meant to solve, as in
            `Problem`. A stated value overrides the model's own. ``C=math.inf`` is a hard margin.
        class_weight: Likewise: a dict from a label to the factor on its C, or "balanced".
        kernel, gamma, degree, coef0: The kernel that was meant, so that a model with another fails:
            a `Kernel`, a function, or a name with any of its parameters. One that is left out is
            the model's own. ``gamma`` may be "scale" or "auto", as in scikit-learn, and on a linear
            model it means rbf.
        assume_psd: Your word that a precomputed or custom kernel is positive semi-definite, where
            it has too many rows to prove that.
        scale_file: The one that svm-scale or R's e1071 wrote, unless it lies beside the model.
        allow_pickle: Open a pickle or joblib file. That can run any code, so you must trust it.
        loo: Also count the leave-one-out errors, and check that they do not outnumber the support
            vectors. This adds the finding ``loo-bound``.
        n_jobs: The number of workers, as in `check`. Each process takes whole parts.

    Raises:
        InputError: The model or the data cannot be read, or the model solves another kind of
            problem, such as logistic regression, an L1 penalty or Crammer-Singer.

    >>> from sklearn.svm import SVC
    >>> X, y = [[0, 0], [1, 0], [2, 2], [3, 1]], ["no", "no", "yes", "yes"]
    >>> audit(SVC().fit(X, y), X, y).verdict
    'pass'
    >>> audit(SVC().fit(X, y), X, y, C=0.1).verdict
    'fail'
    """
    tol = validated_tol(tol)
    if X_test is None and y_test is not None:
        raise InputError("y_test was given without X_test. Pass the rows that it labels too.")
    stated = Settings(
        C=C,
        nu=nu,
        epsilon=epsilon,
        kernel=kernel,
        gamma=gamma,
        degree=degree,
        coef0=coef0,
        class_weight=class_weight,
        loss=loss,
        intercept=intercept,
        intercept_scaling=intercept_scaling,
        sample_weight=sample_weight,
        assume_psd=assume_psd,
    )
    with parallel.workers(n_jobs), progress.task("Auditing"):
        opened = Model(model, allow_pickle=allow_pickle, scale_file=scale_file)
        return audit_model(opened, X, y, stated, tol, loo=loo, X_test=X_test, y_test=y_test)


@borrowing()
@bypassing()
def audit_model(
    model: Model,
    X: Any,
    y: Any,
    stated: Settings,
    tol: float,
    *,
    loo: bool = False,
    X_test: Any = None,
    y_test: Any = None,
    weigh: bool = True,
    repair: str | None = None,
) -> Result:
    """Without ``weigh``, the audit ends with the verdict and its cause. ``repair`` is as in
    `Advice`, if it is not the usual way."""
    repair = repair or (REPAIR_OBJECT if model.is_object else REPAIR_FILE)
    X, y = snapshot(X), snapshot(y)  # the result outlives what the caller does to them
    stated = replace(stated, sample_weight=snapshot(stated.sample_weight))
    untested: tuple[str, ...] = ()
    try:
        readings = model.read(X, y, stated)
        subject = _subject(model, readings, X, y, stated, tol)
        try:
            test = None if X_test is None else (X_test, subject.on_test_rows(X_test, y_test))
        except IncomparableError as error:
            test, untested = None, (f"{NO_IMPACT} {error}",)
        audited = _audit_readings(readings, repair, tol, loo)
        # A pipeline may have trained its SVM on other features than it now makes of X.
        if not audited.solved and readings.replayed and (replayed := readings.replayed()):
            readings, audited = replayed, _audit_readings(replayed, repair, tol, loo)
    except WrongDataError as error:
        unknown = f"{NO_IMPACT} The model could not be matched to its data."
        return replace(_of_wrong_data(error, tol), notes=(unknown,) * (X_test is not None))
    result, subject = audited.result, informed(subject, readings, audited.result, audited.functions)
    notes = (*readings.notes, *filter(None, [readings.assumption]), *result.notes, *untested)
    if result.cause == "not_converged":  # its diagnosis says how the solver stopped
        notes = tuple(note for note in notes if note != AT_MAX_ITER)
    result = replace(result, source=readings.source, notes=notes, _subject=subject)
    if (result.parts or subject.doubt) and subject.advice is not None:
        result = offering(result, subject.advice.repair)
    return weighed(result, subject, audited.functions, test) if weigh and not untested else result


def _subject(
    model: Model, readings: Readings, X: Any, y: Any, stated: Settings, tol: float
) -> Subject:
    return Subject(
        model=model,
        original=readings.original,
        X=X,
        y=y,
        stated=stated,
        kind=readings.kind,
        classes=readings.classes,
        rows=row_count(readings.original.training_rows()),
        audit=partial(audit_model, tol=tol, weigh=False),
        mend=partial(_mended, tol),
    )


def _mended(tol: float, estimator: Any, X: Any, y: Any, stated: Settings) -> Any:
    result = audit_model(Model(estimator), X, y, stated, tol, weigh=False)
    if result._subject is None:
        raise RefusedError(f"a fold of its calibration cannot be audited. {result.summary}")
    return result._subject.holding(result._lives(""), whole=False).product()


def _audit_readings(readings: Readings, repair: str, tol: float, loo: bool) -> Audited:
    assumed = readings.assumption is not None
    options = Options(tol, loo, assumed, readings.rows, None if readings.obstacle else repair)
    testimony = Testimony(readings.contradiction, readings.unconfirmed, readings.live)
    if len(readings.parts) == 1:
        return _audit_whole(readings.parts[0], options, testimony)
    return audited_in_parts(readings, options, testimony)


def _audit_whole(reading: Reading, options: Options, testimony: Testimony) -> Audited:
    """A model that is one function."""
    hearing = heard(reading, options)
    held = hearing._replace(decision=held_to(testimony, hearing.decision))
    aftermath = aftermath_of(held, options.repair)
    record = worded(held, aftermath, options, testimony)
    live = Live.of(held.decision, reading.solution, reading.predictor)
    return Audited(Result._of(record, live), hearing.decision.verdict == "pass", [aftermath])


def _of_wrong_data(error: WrongDataError, tol: float) -> Result:
    decision = on_wrong_data(error.problem, tol)
    fact = f"{error.finding}, so nothing could be checked: {error.fact}"
    record = record_of(decision, Context(found=Diagnosis("wrong_data", fact, error.remedy)))
    return Result._of(replace(record, source=error.source), Live.of(decision, None))
