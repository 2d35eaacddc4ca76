"""Inner loops that BLAS cannot do. Numba loads at the first call, and keeps its work on disk."""

from collections.abc import Callable
from functools import cache
from typing import Any


@cache
def compiled(loop: Callable[..., Any], *, reorder: bool = True) -> Any:
    """The loop in machine code. Ctrl-C cannot reach it, so a call has to be short.

    It must return no array: Numba would turn a Ctrl-C that is waiting into a SystemError.
    Without `reorder`, it rounds as it is written, except that a product and a sum may be fused.
    """
    import numba

    liberties = {"contract", "reassoc", "nsz"} if reorder else {"contract"}
    options: Any = {"nogil": True, "error_model": "numpy", "fastmath": liberties}
    try:
        return numba.njit(cache=True, **options)(loop)
    except RuntimeError:  # there is no folder that it may write to
        return numba.njit(**options)(loop)
