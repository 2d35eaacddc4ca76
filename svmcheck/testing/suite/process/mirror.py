"""Make the modules of the solver's process hold what pytest's hold.

Importing a module again need not give the same: a test may have set one of its names, or its file
may have changed. So the solver's process says what it holds, and is sent whatever differs. A fork
would need none of this, but it is unsafe once OpenMP or a GPU is in use, and Windows has none.

`module_state.slots` says which names are compared. State that lives elsewhere, such as that of
``sklearn.set_config``, arrives only if the test file's top level or the fit itself sets it.
"""

import io
import pickle
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache, reduce
from importlib import import_module
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NoReturn, Self

import cloudpickle

from svmcheck.model.errors import InputError
from svmcheck.testing.suite.process.module_state import (
    Slot,
    digests,
    home_of,
    is_own,
    modules,
    singletons,
    slots,
)

_LOCKS = {type(make()): make for make in (threading.Lock, threading.RLock)}
_FUNCTION_STATE = "__defaults__", "__kwdefaults__", "__dict__", "__name__", "__qualname__"


@dataclass(frozen=True)
class Holdings:
    """What the solver's process holds. The modules in `new` have not been compared before."""

    modules: frozenset[str]
    new: frozenset[str]
    home: str
    digests: dict[Slot, bytes]

    @classmethod
    def of(cls, names: frozenset[str], new: frozenset[str], home: str) -> Self:
        return cls(names, new, home, digests(slots(names, home), singletons(names)))


@dataclass(frozen=True)
class Changes:
    """What pytest holds instead, as pickles. One that could not be made is None."""

    values: dict[Slot, bytes | None]
    digests: dict[Slot, bytes]
    absent: frozenset[Slot]
    solver: bytes

    @classmethod
    def between(cls, theirs: Holdings, solver: Any) -> Self:
        ours = slots(theirs.modules, theirs.home, theirs.digests)
        by_name = singletons(theirs.modules)
        due = dict(digests(ours, by_name).items() - theirs.digests.items())
        differing = set(due)
        loaded = modules()
        absent = {slot for slot in theirs.digests.keys() - ours.keys() if slot[0] in loaded}
        # What has several names stays one object, and is not sent if they have it under one.
        named = {id(ours[slot]): slot for slot in [*sorted(differing), *ours.keys() - differing]}
        named |= {id(value): slot for slot, value in by_name.items()}
        if theirs.new.isdisjoint(slot[0] for slot in differing | absent):
            differing, absent = set(), set()  # the solver itself has changed the others since
        values: dict[Slot, bytes | None] = dict.fromkeys(sorted(differing))
        for slot in values:
            with suppress(Exception):
                values[slot] = _Pickler(named, slot).packed(ours[slot])
        try:
            return cls(values, due, frozenset(absent), _Pickler(named, None).packed(solver))
        except Exception as error:
            raise InputError(
                f"The solver runs in a process of its own, and cannot be sent there: {error}. "
                "Define it with def, at the top level of a module."
            ) from None

    def apply(self, stand_ins: "StandIns") -> Any:
        """Returns the solver."""

        def loaded(packed: bytes) -> Any:
            unpickler = _Unpickler(io.BytesIO(packed))
            unpickler.value_of = value_of
            return unpickler.load()

        @cache
        def value_of(slot: Slot) -> Any:
            if slot not in self.values:
                return vars(_owner(slot))[slot[-1]]
            with suppress(Exception):
                value = loaded(self.values[slot] or b"")
                # A pickle that only names its value brings back the one that differs.
                if value is not vars(_owner(slot)).get(slot[-1], self):
                    return value
            return stand_ins.of(slot, self.digests[slot])

        values, solver = {slot: value_of(slot) for slot in self.values}, loaded(self.solver)
        for slot, value in values.items():
            try:
                setattr(_owner(slot), slot[-1], value)
            except (AttributeError, TypeError, InputError):  # as for the members of an Enum
                setattr(sys.modules[slot[0]], slot[1], _Missing(slot, set()))
        for slot in self.absent:
            with suppress(AttributeError, InputError):  # it went with its class
                delattr(_owner(slot), slot[-1])
        return solver


def _owner(slot: Slot) -> Any:
    module: Any = sys.modules[slot[0]]
    return reduce(lambda owner, name: vars(owner).get(name), slot[1:-1], module)


@dataclass
class StandIns:
    """The values that could not be copied.

    Such a value may be something that the solver makes on its first call, like the handle of a
    compiled library. So a fit that uses one is tried once with the value that the import gives.

    Attributes:
        untried: For each slot not yet tried, the import's value and the digest of pytest's.
        on_trial: For each slot being tried, the digest of pytest's value.
    """

    untried: dict[Slot, tuple[Any, bytes]] = field(default_factory=dict)
    on_trial: dict[Slot, bytes] = field(default_factory=dict)
    used: set[Slot] = field(default_factory=set)

    def of(self, slot: Slot, due: bytes) -> "_Missing":
        names = vars(_owner(slot))
        if slot[-1] in names and type(names[slot[-1]]) is not _Missing:
            self.untried[slot] = names[slot[-1]], due
        return _Missing(slot, self.used)

    def call_for_another_fit(self, names: frozenset[str]) -> bool:
        """Whether to repeat the fit. A value on trial is kept if it now equals pytest's."""
        if wanted := self.used & self.untried.keys():
            for slot in wanted:
                own, self.on_trial[slot] = self.untried.pop(slot)
                setattr(_owner(slot), slot[-1], own)
            return True
        made = {slot: vars(_owner(slot)).get(slot[-1]) for slot in self.on_trial}
        found = digests(made, singletons(names)) if made else {}
        unlike = [slot for slot in made if found[slot] != self.on_trial.pop(slot)]
        for slot in unlike:
            setattr(_owner(slot), slot[-1], _Missing(slot, self.used))
        return bool(unlike)


class _Missing:
    """Stands for a value that could not be copied. Most are of no concern to the solver."""

    def __init__(self, slot: Slot, used: set[Slot]) -> None:
        vars(self)["_missing"] = slot, used

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        slot, used = vars(self)["_missing"]
        used.add(slot)
        raise InputError(
            f"{'.'.join(slot)} has changed since its module was imported, and the new value "
            "cannot be copied to the separate process in which the solver runs. Set it at the top "
            "level of the test file, or inside fit. If its file has changed, run pytest again."
        )

    __getattr__ = __setattr__ = __call__ = __bool__ = __eq__ = __getitem__ = __iter__ = _refuse
    __enter__ = __exit__ = __setitem__ = __contains__ = __len__ = _refuse


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A name may mean something else in the other process, so the project's code goes whole."""

    def __init__(self, named: dict[int, Slot], slot: Slot | None) -> None:
        self.named, self.slot, self.file = named, slot, io.BytesIO()
        super().__init__(self.file)

    def packed(self, value: Any) -> bytes:
        self.dump(value)
        return self.file.getvalue()

    def persistent_id(self, value: Any) -> Slot | None:
        slot = self.named.get(id(value))
        plain = type(value) in (str, int, bool, type(None))  # as a slot's own parts are
        return None if plain or slot == self.slot else slot

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType) and is_own(value.__code__.co_filename):
            if home := home_of(value):
                state = value.__closure__ or (), [getattr(value, key) for key in _FUNCTION_STATE]
                return _function, (value.__code__, home), state, None, None, _fill
        elif isinstance(value, ModuleType) and sys.modules.get(value.__name__) is not value:
            names = {key: each for key, each in vars(value).items() if key != "__builtins__"}
            return ModuleType, (value.__name__,), names
        elif type(value) is type(cache(int)):
            return _cached, (value.__wrapped__, value.cache_parameters())
        elif type(value) in _LOCKS:
            return _LOCKS[type(value)], ()
        elif value is sys.stdout or value is sys.stderr:
            return getattr, (sys, "stderr")
        return super().reducer_override(value)


class _Unpickler(pickle.Unpickler):
    value_of: Any

    def persistent_load(self, slot: Slot) -> Any:
        return self.value_of(slot)


def _function(code: CodeType, home: str) -> FunctionType:
    cells = tuple(CellType() for _ in code.co_freevars)
    return FunctionType(code, vars(import_module(home)), closure=cells)


def _fill(function: FunctionType, state: tuple[tuple[CellType, ...], list[Any]]) -> None:
    """Apart from its making, since a function may refer to itself."""
    cells, values = state
    for own, cell in zip(function.__closure__ or (), cells, strict=True):
        with suppress(ValueError):  # it is empty
            own.cell_contents = cell.cell_contents
    for key, value in zip(_FUNCTION_STATE, values, strict=True):
        setattr(function, key, value)


def _cached(function: FunctionType, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)
