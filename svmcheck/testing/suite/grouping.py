"""Which failures of a run are one defect, and which example stands for it.

A failure joins the defect whose name fits it, so that name, listed as a known failure, covers it.
A few that show nothing for sure join the largest defect, which then gives their names too.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import partial

from svmcheck.testing.suite.records import BREACHES, VAGUE_CAUSES, Defect, Failure, ItemRecord

_Failures = dict[str, Failure]  # by item

_EVERYWHERE = ("wrong_C", "wrong_kernel_parameter", "rescaled")
"""A slip in a parameter spoils most examples, so in a single item it is likelier a coincidence."""


def defects_of(items: Iterable[ItemRecord]) -> tuple[Defect, ...]:
    alike: defaultdict[tuple[str, str | None], _Failures] = defaultdict(dict)
    for item in items:
        if item.failure is not None:
            alike[item.failure.symptom, item.known][item.id] = item.failure
    defects = [
        _defect(name, group, known)
        for (_, known), failures in alike.items()
        for name, group in _folded(dict(_groups(failures))).items()
    ]
    return tuple(sorted(defects, key=_place))


def _place(defect: Defect) -> tuple[int, ...]:
    """An infeasible α is the surest lead, and a miss that nothing explains is the weakest."""
    name = defect.failure.defect
    return bool(defect.known), name not in BREACHES, name in VAGUE_CAUSES, -len(defect.items)


def _groups(failures: _Failures) -> Iterator[tuple[str, _Failures]]:
    """On small data several causes fit one fault. The best attested takes all that it fits."""
    while failures:
        names = dict.fromkeys(failure.defect for failure in failures.values())
        name = max(names, key=partial(_support, failures.values()))
        group = {item: f for item, f in failures.items() if name in (f.defect, *f.also)}
        failures = {item: failure for item, failure in failures.items() if item not in group}
        yield name, group


def _folded(groups: dict[str, _Failures]) -> dict[str, _Failures]:
    hosts = (name for name, group in groups.items() if not _is_near(group))
    if (host := max(hosts, key=lambda name: len(groups[name]), default=None)) is None:
        return groups
    kept, size = {host: dict(groups[host])}, len(groups[host])
    for name, group in groups.items():
        # A fault that leaves gross misses leaves small ones too.
        minor = len(group) < size + _is_near(group) and _kernels(group) <= _kernels(groups[host])
        lone = len(group) == 1 and name in _EVERYWHERE
        if minor and (lone or all(map(_is_weak, group.values()))):
            kept[host] |= group
        else:
            kept.setdefault(name, group)
    return kept


def _is_near(group: _Failures) -> bool:
    return all(failure.passes_at for failure in group.values())


def _is_weak(failure: Failure) -> bool:
    """Whether nothing explains it, or a miss that is small or unexplained fits it as well."""
    if failure.defect == "stopped_early":
        return failure.passes_at is not None
    return not {failure.defect, *failure.also}.isdisjoint(VAGUE_CAUSES)


def _kernels(group: _Failures) -> set[str]:
    return {failure.case["problem"]["kernel"]["name"] for failure in group.values()}


def _support(failures: Collection[Failure], name: str) -> tuple[int, int]:
    """The rows that it fits, then those that it fits best. To have stopped short fits too much."""
    first = sum(_rows(failure) for failure in failures if failure.defect == name)
    second = sum(_rows(failure) for failure in failures if name in failure.also)
    return first + second * (name not in (*VAGUE_CAUSES, "stopped_early")), first


def _rows(failure: Failure) -> int:
    return failure.evidence or failure.rows_drawn


def _defect(name: str, failures: _Failures, known: str | None) -> Defect:
    # One gross miss shows that more than accuracy is at stake.
    worst = max(failure.passes_at or math.inf for failure in failures.values())
    own = [failure for failure in failures.values() if failure.defect == name]
    if all(failure.passes_at for failure in own):
        own = [failure for failure in failures.values() if (failure.passes_at or math.inf) == worst]
    else:
        own = [failure for failure in own if not failure.passes_at]
    own = _best_attested(own, lambda failure: failure.cause)
    best = min(_best_attested(own, lambda failure: failure.slip), key=_difficulty)
    others = {f.defect for f in failures.values() if best.defect not in (f.defect, *f.also)}
    return Defect(
        failure=best, items=tuple(failures), known=known, other_causes=tuple(sorted(others))
    )


def _best_attested(
    failures: Iterable[Failure], view: Callable[[Failure], Hashable]
) -> list[Failure]:
    """Those with the view that was confirmed on the most rows."""
    failures, rows = list(failures), Counter[Hashable]()
    for failure in failures:
        rows[view(failure)] += _rows(failure)
    ((winner, _),) = rows.most_common(1)
    return [failure for failure in failures if view(failure) == winner]


def _difficulty(failure: Failure) -> tuple[int, ...]:
    """An example that only one cause fits comes before a smaller one."""
    distinct_rows = len(set(map(str, failure.case["X"])))
    scores = failure.expected.scores if failure.expected and failure.kind == "wrong" else None
    flat = scores is not None and len(set(scores)) == 1
    return len(failure.also), flat, failure.rows, -distinct_rows, len(failure.snippet)
