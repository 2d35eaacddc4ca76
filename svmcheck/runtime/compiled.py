"""Inner loops that BLAS cannot do. Numba loads at the first call, and keeps its work on disk."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any


@cache
def compiled(loop: Callable[..., Any], *, reorder: bool = True) -> Callable[..., Any]:
    """The loop in machine code. Ctrl-C cannot reach it, so a call has to be short.

    It must return no array: Numba would turn a Ctrl-C that is waiting into a SystemError.
    Without `reorder`, it rounds as it is written, except that a product and a sum may be fused.
    """
    loaded: Callable[..., Any] | None = None

    def first_call(*arguments: Any) -> Any:
        nonlocal loaded
        answer = (function := _jitted(loop, reorder))(*arguments)
        loaded = function
        return answer

    def call(*arguments: Any) -> Any:
        if loaded is not None:
            return loaded(*arguments)
        # A Ctrl-C while Numba loads can be lost, or break it for good. None reaches another thread.
        with ThreadPoolExecutor(1) as aside:
            # Start the thread idle: if Ctrl-C comes as it starts, the pool will not wait for it.
            aside.submit(lambda: None).result()
            return aside.submit(first_call, *arguments).result()

    return call


def _jitted(loop: Callable[..., Any], reorder: bool) -> Any:
    import numba

    liberties = {"contract", "reassoc", "nsz"} if reorder else {"contract"}
    options: Any = {"nogil": True, "error_model": "numpy", "fastmath": liberties}
    try:
        return numba.njit(cache=True, **options)(loop)
    except RuntimeError:  # there is no folder that it may write to
        return numba.njit(**options)(loop)
