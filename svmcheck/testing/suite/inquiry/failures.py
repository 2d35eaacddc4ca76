"""Put an investigation into words and numbers."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from svmcheck.diagnosis import CAUSES, Diagnosis
from svmcheck.model.arrays import Vector, dense
from svmcheck.model.case import case_of
from svmcheck.model.multiclass import MulticlassProblem, Posed
from svmcheck.model.problem import Problem, form_of
from svmcheck.model.solution import Solution, has_coefficients, training_labels, training_scores
from svmcheck.records.audit import AuditRecord
from svmcheck.solvers.optimum import Optimum
from svmcheck.testing.suite.examples.reference import inseparable, reference
from svmcheck.testing.suite.inquiry.investigation import Investigation
from svmcheck.testing.suite.process.messages import Introduction
from svmcheck.testing.suite.records import VAGUE_CAUSES, Failure, Kind, Model, Multiclass, Note
from svmcheck.testing.suite.trials import Trial, Whole
from svmcheck.wording import count

_TITLES: dict[Kind, str] = {
    "wrong": "The answer is not the optimum",
    "nan": "The answer holds NaN or infinity",
    "raised": "The solver raises an exception",
    "nothing": "The solver returns None",
    "unusable": "What the solver returns cannot be read",
    "hang": "The solver does not finish",
    "died": "The solver crashes or exits",
    "not_refused": "The solver returns a model where none exists",
    "refused": "The program refuses a problem that has a solution",
    "garbled": "The program's answer cannot be read",
    "wrong_vote": "The model elects the wrong class",
}

_REMEDIES: dict[Kind, str] = {
    "wrong": "Return α and b, or w and b, so that the fit itself can be examined.",
    "nan": "Look for an overflow, a 0/0, or a mean over no support vectors.",
    "raised": "This problem has a solution. Run the example under a debugger.",
    "nothing": "Return a svmcheck.Solution or a fitted estimator on every path.",
    "unusable": "Return a svmcheck.Solution or a fitted estimator for the data that was given.",
    "hang": "Look for a loop that makes no progress. If the solver is only slow, raise timeout.",
    "died": "Read any error that it printed, or look for an exit or a fault in compiled code.",
    "not_refused": "Check that the margins hold before returning, and raise an error if not.",
    "refused": "Solve it, or test only the kinds and kernels that the program takes.",
    "garbled": 'Answer as in {"alpha": [2, 2], "b": -1}. help(svmcheck.command) has the protocol.',
    "wrong_vote": "Look at how the binary functions are combined.",
}

_BOX = (
    "Keep every α in its box, from 0 to C·weightᵢ, and make sure that C reaches the solver. In "
    "SMO, look at the limits L and H of a step: they must keep both α of the pair in their boxes, "
    "and depend on whether the labels agree."
)
_UNBOUNDED = (
    "No hard margin separates this data, so the dual is unbounded and α grows for ever. Detect "
    "that, or limit the steps, and raise an error."
)


def failure_of(found: Investigation, solver: Introduction, tol: float) -> Failure:
    trial, trouble, said = found.smallest, found.smallest.answer.trouble, found.smallest.diagnosis
    kind, problem = trial.kind, trial.problem
    assert kind is not None
    cause = said.cause if said else trial.infeasible
    plain = trial.symptom == ("wrong", "")
    defect = trial.infeasible or (plain and cause) or ":".join(filter(None, trial.symptom))
    story = tuple(_story(found))
    # Where the solver gave nothing, the file still has to be one that can be loaded.
    solution = trial.answer.solution or Solution(alpha=[math.nan] * len(problem.y))
    multiclass = None if trial.whole is None else _multiclass(trial.whole)
    noted = asdict(Note(defect, trial.seed, story[0], multiclass))
    note = {key: value for key, value in noted.items() if value is not None}
    return Failure(
        defect=defect,
        kind=kind,
        cause=cause,
        slip=said.slip if said else "",
        also=found.also,
        evidence=found.evidence,
        passes_at=found.passes_at,
        title=_title(found, kind),
        story=story,
        diagnosis=said.sentence if said else None,
        remedy=_remedy(found, kind),
        case=case_of(problem, solution) | {"failure": note},
        expected=_expected(problem),
        returned=_returned(trial),
        implied=_implied(trial),
        rows=len(problem.y),
        rows_drawn=len(found.drawn.problem.y),
        seed=trial.seed,
        intermittent=found.intermittent,
        traceback=trouble.traceback if trouble else "",
        output=trial.answer.output,
        snippet=_snippet(found, solver, tol),
        multiclass=multiclass,
    )


def _multiclass(whole: Whole) -> Multiclass:
    problem, part = whole.problem, whole.part
    X = tuple(map(tuple, dense(problem.X).tolist()))
    y, weights = tuple(problem.y.tolist()), tuple(problem.sample_weight.tolist())
    place = () if part is None else (part.name, tuple(part.rows.tolist()))
    return Multiclass(problem.scheme, X, y, weights, *place)


def _title(found: Investigation, kind: Kind) -> str:
    if found.smallest.infeasible:
        return "The multipliers break their constraints"
    if found.passes_at is not None:
        return "The answer is near the optimum, but not accurate enough"
    if found.smallest.cause == "stopped_early":
        return "The solver stops short of the optimum"
    return _TITLES[kind]


def _remedy(found: Investigation, kind: Kind) -> str:
    trial, said = found.smallest, found.smallest.diagnosis
    if trial.whole and trial.whole.remedy and trial.cause in (None, *VAGUE_CAUSES):
        return trial.whole.remedy
    # Any α with no cap at all is the optimum for some larger C.
    unnamed = said is None or (said.cause == "wrong_C" and not said.slip)
    if trial.infeasible == "box_violated" and unnamed:
        return _BOX
    if found.breach and said and said.cause not in CAUSES:  # a twin does not show which step it is
        return f"{found.breach.remedy} {said.remedy}"
    if said := said or found.breach:
        return said.remedy
    return _UNBOUNDED if kind in ("hang", "nan") and inseparable(trial.problem) else _REMEDIES[kind]


def _story(found: Investigation) -> Iterator[str]:
    trial, largest = found.smallest, found.largest
    if trial.answer.trouble is not None:
        yield trial.answer.trouble.sentence
    elif trial.kind == "nan":
        yield "It returned NaN or an infinite value."
    elif trial.kind == "not_refused":
        yield "It returned a model, though the margin is hard and the classes cannot be separated."
    elif trial.result is not None and (trial.alone or trial.whole):
        yield found.breach.sentence if found.breach else _miss(trial.result)
    if found.drawn.remark:
        yield found.drawn.remark
    if largest.diagnosis is not None and found.confirmed and largest.cause not in VAGUE_CAUSES:
        yield from _confirmation(found, largest.diagnosis)


def _miss(result: AuditRecord) -> str:
    failed = (finding.sentence for finding in result.findings if finding.status == "fail")
    return next(failed, result.headline or result.summary)


def _confirmation(found: Investigation, there: Diagnosis) -> Iterator[str]:
    """A number that was fitted to the answer says more on a larger example."""
    rows, here = len(found.largest.problem.y), found.smallest.diagnosis
    if rows > len(found.smallest.problem.y):
        sizes = f"{'up to ' * (found.confirmed > 1)}{rows} rows"
        yield f"The cause was confirmed on {count(found.confirmed, 'failure')} of {sizes}."
        if here != there and there.cause in CAUSES:
            yield f"On those {rows} rows, {there.clause}."


def _expected(problem: Problem) -> Model | None:
    best = reference(problem)
    if not isinstance(best, Optimum):
        return None
    return Model(
        _numbers(best.alpha),
        _numbers(best.w),
        best.b,
        (best.b_interval.low, best.b_interval.high),
        best.objective,
        _numbers(best.decision_function(problem.X)),
    )


def _returned(trial: Trial) -> Model | None:
    if (solution := trial.answer.solution) is None:
        return None
    scores, labels = training_scores(solution), training_labels(solution)
    labels_only = scores is None and not has_coefficients(solution)
    return Model(
        alpha=_numbers(solution.alpha),
        w=_numbers(solution.w),
        b=_finite(solution.b),
        scores=_numbers(labels if labels_only else scores),
        labels_only=labels_only,
    )


def _implied(trial: Trial) -> Model | None:
    solution, result = trial.answer.solution, trial.result
    judged = None if trial.decision is None else trial.decision.candidate
    if solution is None or result is None or judged is None:
        return None
    scores = judged.scores.values[: len(trial.problem.y)]  # a regression's form has each row twice
    return Model(
        w=_numbers(judged.scores.w) if solution.w is None else None,
        b=_finite(judged.f.b) if solution.b is None else None,
        objective=_finite(result.objective),
        scores=_numbers(scores) if training_scores(solution) is None else None,
    )


def _numbers(values: Vector | None) -> tuple[float | None, ...] | None:
    return None if values is None else tuple(map(_finite, values.tolist()))


def _finite(value: float | None) -> float | None:
    return float(value) + 0.0 if value is not None and math.isfinite(value) else None


def _snippet(found: Investigation, solver: Introduction, tol: float) -> str:
    trial = found.smallest
    imports, lines = ["import svmcheck", solver.imports], [f"problem = {_call(trial.posed)}"]
    if found.intermittent or trial.kind == "hang":
        imports.insert(0, "import random\nimport numpy")
        lines += [f"random.seed({trial.seed})", f"numpy.random.seed({trial.seed})"]
    fit = f"{solver.callee}(problem)"
    if trial.kind == "not_refused":
        lines.append(f'assert {fit} is None, "no such model exists"  # or let it raise')
    else:
        lines.append(f"svmcheck.check(problem, {fit}, tol={tol:g}).raise_if_failed()")
    return "\n".join([*filter(None, imports), "", *lines])


def _call(problem: Posed) -> str:
    binary = problem if isinstance(problem, Problem) else problem.parts[0].problem
    arguments = {
        "X": _short(dense(problem.X).tolist()),
        "y": problem.kind != "one_class" and _short(problem.y.tolist()),
        "C": 'float("inf")' if problem.C == math.inf else _short(problem.C),
        "kernel": problem.kernel.name != "linear" and f"svmcheck.{problem.kernel!r}",
        "loss": problem.loss != "hinge" and repr(problem.loss),
        "intercept": problem.intercept != "free" and repr(problem.intercept),
        "intercept_scaling": problem.intercept_scaling != 1 and _short(problem.intercept_scaling),
        "sample_weight": (problem.sample_weight != 1).any()
        and _short(problem.sample_weight.tolist()),
        **{name: _short(value) for name, value in form_of(binary).items()},
        "scheme": isinstance(problem, MulticlassProblem) and repr(problem.scheme),
    }
    stated = ", ".join(f"{name}={value}" for name, value in arguments.items() if value)
    return f"svmcheck.{type(problem).__name__}({stated})"


def _short(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_short, value))}]"
    return repr(value).removesuffix(".0")
