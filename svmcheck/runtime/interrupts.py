"""Stretches of code that Ctrl-C must not break into."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def ctrl_c_goes_to(stand_in: Callable[..., object] | signal.Handlers) -> Iterator[None]:
    handler = signal.getsignal(signal.SIGINT)
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield  # it could not be put back
        return
    try:
        signal.signal(signal.SIGINT, stand_in)
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def ctrl_c_postponed() -> Iterator[None]:
    """A Ctrl-C within takes effect at the end."""
    pressed = []
    try:
        with ctrl_c_goes_to(lambda number, frame: pressed.append(number)):
            yield
    finally:
        if pressed:
            signal.raise_signal(signal.SIGINT)
