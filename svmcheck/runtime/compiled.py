"""Inner loops that BLAS cannot do. Numba loads at the first use, and keeps its work on disk."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from svmcheck.runtime.interrupts import ctrl_c_postponed

# One of each, however many threads ask: the finaliser of a spare one could swallow a Ctrl-C.
_loops: dict[tuple[Callable[..., Any], bool], Callable[..., Any]] = {}
_adding = Lock()


def compiled(loop: Callable[..., Any], *, reorder: bool = True) -> Callable[..., Any]:
    """The loop in machine code. Ctrl-C cannot reach it, so a call has to be short.

    It must return no array: Numba would turn a Ctrl-C that is waiting into a SystemError.
    Without `reorder`, it rounds as it is written, except that a product and a sum may be fused.
    """
    if (loop, reorder) not in _loops:
        # A Ctrl-C while Numba loads or compiles can be lost, or break it for good.
        with ctrl_c_postponed(), _adding:
            if (loop, reorder) not in _loops:
                _loops[loop, reorder] = _jitted(loop, reorder)
    return _loops[loop, reorder]


def _jitted(loop: Callable[..., Any], reorder: bool) -> Any:
    import numba

    liberties = {"contract", "reassoc", "nsz"} if reorder else {"contract"}
    options: Any = {"nogil": True, "error_model": "numpy", "fastmath": liberties}
    try:
        function = numba.njit(cache=True, **options)(loop)
    except RuntimeError:  # there is no folder that it may write to
        function = numba.njit(**options)(loop)
    if function is not loop:  # NUMBA_DISABLE_JIT hands the loop back
        # Numba calls this at each new combination of argument types.
        function.compile = ctrl_c_postponed()(function.compile)
    return function
