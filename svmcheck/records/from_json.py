"""Records from parsed JSON, checked against their annotations."""

import dataclasses
import math
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import numpy as np
from cattrs import BaseValidationError, Converter, override, transform_error
from cattrs.cols import homogenous_tuple_structure_factory
from cattrs.gen import make_dict_structure_fn
from cattrs.v import format_exception

from svmcheck.loo.choice import Choice, Counts, CrossValidation
from svmcheck.loo.count import LeaveOneOut
from svmcheck.model.arrays import MAX_ROWS, Rows, Vector, read_only
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.model.problem import Problem
from svmcheck.records.audit import SLACK_OF_ROWS, AuditRecord, ProblemSummary
from svmcheck.records.evidence import Evidence
from svmcheck.records.loo import ChoiceResult
from svmcheck.solvers.errors import NotSeparableError, SolverError

Record = TypeVar("Record")

_NON_FINITE = ("Infinity", "-Infinity", "NaN")
_WORDS = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}
_LARGEST_WHOLE = 2**256  # far past any count or seed, and still a float


def record_from(document: Any, cls: type[Record]) -> Record:
    """Raises an `InputError` that says where the document departs from the record."""
    try:
        return _converter().structure(document, cls)
    except (BaseValidationError, KeyError, TypeError, ValueError) as error:
        fault, _, place = transform_error(error, "", _described)[0].rpartition(" @ ")
        where = f" at {place.lstrip('.')!r:.120}" * bool(place)
        raise InputError(f"The result is damaged{where}: {fault.rstrip('.')}.") from None


def _described(error: BaseException, expected: Any) -> str:
    if isinstance(error, KeyError):
        return f"the key {error} is missing"
    return str(error) if isinstance(error, ValueError) else format_exception(error, expected)


@cache
def _converter() -> Converter:
    converter = Converter()
    for scalar in _WORDS:  # cattrs would coerce, and take the text "no" for true
        converter.register_structure_hook(scalar, _scalar)
    converter.register_structure_hook_func(lambda cls: bool(_choices(cls)), _one_of)
    converter.register_structure_hook_func(lambda cls: cls in (Vector, Rows), _array)
    converter.register_structure_hook_factory(
        dataclasses.is_dataclass, lambda cls: _record_reader(cls, converter)
    )
    converter.register_structure_hook_factory(
        lambda cls: get_args(cls)[1:] == (...,), lambda cls: _tuple_reader(cls, converter)
    )
    converter.register_structure_hook_func(lambda cls: cls is AuditRecord, _result)
    converter.register_structure_hook(ChoiceResult, _choice_result)
    return converter


def _scalar(value: Any, cls: Any) -> Any:
    if type(value) is int and abs(value) > _LARGEST_WHOLE:
        raise ValueError("the number is too large")
    if type(value) is cls or (cls is float and (type(value) is int or value in _NON_FINITE)):
        return cls(value)
    raise ValueError(f"expected {_WORDS[cls]}, not {value!r:.40}")


def _choices(cls: Any) -> tuple[Any, ...]:
    """The values of a Literal, or of a union of nothing else."""
    if get_origin(cls) is Literal:
        return get_args(cls)
    members = [_choices(member) for member in get_args(cls)] if get_origin(cls) is Union else []
    return sum(members, ()) if all(members) else ()


def _one_of(value: Any, cls: Any) -> Any:
    if value not in _choices(cls):
        raise ValueError(f"expected one of {', '.join(map(str, _choices(cls)))}; not {value!r:.40}")
    return value


def _array(values: Any, cls: Any) -> Any:
    scalar = float if cls == Vector else int
    if not set(map(type, _require(values, list))) <= {scalar}:
        values = [_scalar(value, scalar) for value in values]
    return read_only(np.array(values, dtype=scalar))


def _tuple_reader(cls: Any, converter: Converter) -> Callable[[Any, Any], Any]:
    """Only from a list: cattrs would also take the letters of a string."""
    read = homogenous_tuple_structure_factory(cls, converter)
    return lambda values, _: read(_require(values, list), cls)


def _record_reader(cls: Any, converter: Converter) -> Callable[[Any, Any], Any]:
    """Private fields are never saved, so a file cannot set them."""
    names = (field.name for field in dataclasses.fields(cls))
    private: Any = {name: override(omit=True) for name in names if name[0] == "_"}
    read = make_dict_structure_fn(cls, converter, **private)
    return lambda entries, _: read(_require(entries, dict), cls)


@cache
def _result_reader() -> Callable[[Any, Any], Any]:
    return _record_reader(AuditRecord, _converter())


def _result(entries: Any, cls: Any) -> AuditRecord:
    result: AuditRecord = _result_reader()(entries, cls)
    _require_sound(result.problem, binary=not result.parts)
    if result.evidence is None:
        raise ValueError("it has no evidence")
    if not result.tol > 0 or (result.slack is not None and not len(result.slack)):
        raise ValueError("tol must be positive, and slack must have rows")
    if len(result.feature_names) not in (0, result.problem.features):
        raise ValueError("feature_names must name every feature")
    saved = zip(result.parts, entries.get("parts", ()), strict=True)
    parts = (_unpacked(part, keys.get(SLACK_OF_ROWS), result.problem.rows) for part, keys in saved)
    return dataclasses.replace(result, parts=tuple(parts))


def _unpacked(part: AuditRecord, packed: Any, n: int) -> AuditRecord:
    """With its slack on all n rows of the whole."""
    if packed is None:
        return part
    own, rows = _array(packed, Vector), part.rows
    if rows is None or len(own) != len(rows) or not 0 <= rows.min() <= rows.max() < n <= MAX_ROWS:
        raise ValueError(f"{SLACK_OF_ROWS} must have an entry for each of the part's rows of X")
    slack = np.zeros(n)
    slack[rows] = own
    return dataclasses.replace(part, slack=read_only(slack))


def _require_sound(problem: ProblemSummary, *, binary: bool) -> None:
    labels = all(isinstance(label, str | int | float) for label in problem.classes)
    fewest = 2 if problem.kind == "classification" else 0
    if not labels or len(problem.classes) < fewest or (binary and len(problem.classes) > 2):
        raise ValueError(f"the classes cannot be {list(problem.classes)!r:.60}")
    name = _scalar(problem.kernel.get("name"), str)
    for key in {*problem.kernel, *PARAMETERS.get(name, ())} - {"name"}:
        if type(problem.kernel.get(key)) not in (int, float):
            raise ValueError(f"the kernel's {key:.40} must be a number")


@dataclasses.dataclass(frozen=True)
class _Table:
    """The keys of a `ChoiceResult` that are not worked out from others."""

    C: float | None
    certain: bool
    data: str
    kernel: dict[str, Any]
    loss: str
    intercept: str
    notes: tuple[str, ...]
    trials: tuple[dict[str, Any], ...]
    command: str | None
    evidence: Evidence


def _choice_result(entries: Any, _: Any) -> ChoiceResult:
    table = _converter().structure(entries, _Table)
    trials = tuple(_trial(trial, table.certain) for trial in table.trials)
    best = next((t for t in trials if t.loo and t.C == _stated_C(table.C)), None)
    if best is None:
        raise ValueError("the best C is not among the trials")
    # The rows are not saved. Two of no meaning hold the settings, and validate them.
    problem = Problem(
        [[0], [1]], [0, 1], 1, Kernel(**table.kernel), loss=table.loss, intercept=table.intercept
    )
    choice = Choice(problem, trials, best)
    return ChoiceResult(choice, table.data, table.notes, table.command, table.evidence)


def _trial(entries: dict[str, Any], certain: bool) -> Counts:
    C = _stated_C(entries["C"])
    if "refusal" in entries:
        message = _scalar(entries["refusal"], str)
        proven = NotSeparableError(message, None, np.empty(0))
        return Counts(C, refusal=proven if certain else SolverError(message))
    loo = _converter().structure(entries, LeaveOneOut)
    if loo.n <= 0:
        raise ValueError("a trial has no rows")
    folds = (_scalar(entries["cross_validation"][key], int) for key in CrossValidation._fields)
    return Counts(C, loo, CrossValidation(*folds))


def _stated_C(value: Any) -> float:
    C: float = math.inf if value is None else _scalar(value, float)
    if not C > 0:
        raise ValueError(f"C must be positive, not {C:g}")
    return C


def _require(value: Any, cls: type) -> Any:
    if not isinstance(value, cls):
        raise ValueError(f"expected {'a list' if cls is list else 'an object'}, not {value!r:.40}")
    return value
