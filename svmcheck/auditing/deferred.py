"""A part that has passed the screen, and is judged in full and worded only when it is read."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, NamedTuple, Self

from svmcheck.auditing.result import Result
from svmcheck.judge.screen import Screened
from svmcheck.records.audit import AuditRecord


class Origin(NamedTuple):
    """How to get the attributes of a part, from its place.

    Attributes:
        placed: Those in `_PLACED`, which take no verdict.
        worded: Its whole record.
        brief: The record of what the screen found, which needs no data.
    """

    placed: Callable[[int], dict[str, Any]]
    worded: Callable[[int], AuditRecord]
    brief: Callable[[int], AuditRecord]


_PLACED = ("rows", "name", "problem", "_live")


class Deferred(Result):
    """A copy, a pickle or a `replace` of it reads every attribute, and so is a plain record."""

    _origin: Origin
    _place: int

    @classmethod
    def of(cls, found: Screened, origin: Origin, place: int) -> Self:
        part = object.__new__(cls)
        vars(part).update(
            verdict=found.outcome.verdict,
            cause=None,
            kkt_violation=found.violation,
            parts=(),
            _subject=None,
            _origin=origin,
            _place=place,
        )
        return part

    def in_brief(self) -> Result:
        """Without the hearing, for a caller that keeps no data to hold one later."""
        return Result._of(self._origin.brief(self._place))

    def _fill(self, name: str) -> None:
        if name in _PLACED:
            values = self._origin.placed(self._place)
        else:
            record = self._origin.worded(self._place)
            assert record.verdict == self.verdict, "the screen is no more lenient than the judge"
            values = vars(record)
        vars(self).update(values | vars(self))


class _Unread:
    """Stands for an attribute until the part has it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, part: Deferred | None, owner: type) -> Any:
        if part is None:
            return self
        part._fill(self._name)
        return vars(part)[self._name]


for _field in fields(Result):
    setattr(Deferred, _field.name, _Unread(_field.name))
