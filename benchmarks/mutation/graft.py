"""Put a mutant into a running process.

Other modules hold the original functions and classes, so these keep their identity and are given
the mutant's code.
"""

import sys
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import FunctionType

import numpy as np
from flint import fmpq

from benchmarks.mutation.mutants import Mutant

_CONSTANT = int | float | str | tuple | list | dict | set | frozenset | np.ndarray | fmpq


def graft(mutant: Mutant, scratch: Path) -> None:
    module = import_module(".".join(mutant.path.with_suffix("").parts))
    mutated = {"__name__": module.__name__}
    exec(compile(mutant.tree(), module.__file__, "exec"), mutated)
    _update(module, mutated)
    if "compiled" in mutated:  # Numba's caches would hand back the original loop
        import numba

        numba.config.CACHE_DIR = str(scratch)
        module.compiled.cache_clear()


def _update(owner, mutated) -> None:
    for name, new in mutated.items():
        old = vars(owner).get(name)
        if new is old:
            continue
        if isinstance(new, type):
            _update(old, vars(new))
        elif isinstance(function := _function(new), FunctionType):
            for part in ("__code__", "__defaults__", "__kwdefaults__"):
                setattr(_function(old), part, getattr(function, part))
        elif isinstance(new, _CONSTANT) and not name.startswith("__") and repr(new) != repr(old):
            importers = [m for key, m in sys.modules.items() if key.startswith("svmcheck.")]
            for holder in [owner] if isinstance(owner, type) else importers:
                if vars(holder).get(name) is old:
                    setattr(holder, name, new)


def _function(member):
    if isinstance(member, property):
        return member.fget
    if isinstance(member, cached_property):
        return member.func
    return getattr(member, "__wrapped__", member)
