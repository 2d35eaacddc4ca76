"""A progress bar on standard error, for work that keeps someone at a terminal waiting."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from rich.table import Table

_PATIENCE = 2.0  # seconds that nobody minds waiting without news
_NESTED_PATIENCE = 0.5  # a step that ends sooner would only flicker
_FRAME = 0.2  # seconds between redraws, each of which takes the GIL from the work
_BAR_COLUMNS = 30  # leaves room for the words on a terminal of 80


class Advance(Protocol):
    def __call__(self, amount: float = 1) -> None: ...


class _Task:
    def __init__(self, description: str, total: float | None) -> None:
        self.description, self.total = description, total
        self.done, self.start = 0.0, time.monotonic()

    def advance(self, amount: float = 1) -> None:
        self.done += amount


_open: list[_Task] = []  # outermost first; only the main thread changes it


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Advance]:
    """A piece of work, and the function that counts towards its total. Tasks nest.

    >>> with task("Counting", total=2) as advance:
    ...     advance()
    """
    new = _Task(description, total)
    if not _is_watched():
        yield new.advance
        return
    _open.append(new)
    try:
        if len(_open) > 1:
            yield new.advance
        else:
            with _display():
                yield new.advance
    finally:
        _open.remove(new)


def _is_watched() -> bool:
    """Workers share their parent's terminal, and must leave it to the parent."""
    if threading.current_thread() is not threading.main_thread():
        return False
    processes = sys.modules.get("multiprocessing")
    if processes is not None and processes.parent_process() is not None:
        return False
    try:
        return sys.stderr.isatty()
    except (AttributeError, ValueError):  # absent, or closed
        return False


@contextmanager
def _display() -> Iterator[None]:
    """A thread draws, so the bar also appears during one long call into a library."""
    finished = threading.Event()
    painter = threading.Thread(target=_paint, args=(finished,), daemon=True)
    try:
        painter.start()
        yield
    finally:
        finished.set()
        if painter.is_alive():
            painter.join()  # the bar is gone before the caller prints


def _paint(finished: threading.Event) -> None:
    if finished.wait(_PATIENCE):
        return
    from rich.console import Console
    from rich.live import Live

    live = Live(
        console=Console(stderr=True, force_jupyter=False),
        get_renderable=_frame,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,  # or what the caller prints would end up on standard error
        redirect_stderr=False,
    )
    with suppress(OSError), live:  # the work outlives a terminal that was closed
        while not finished.wait(_FRAME):
            live.refresh()


def _frame() -> "Table":
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    frame, now = Table.grid(padding=(0, 1)), time.monotonic()
    for shown in _open.copy():
        if (seconds := now - shown.start) >= _NESTED_PATIENCE:
            frame.add_row(
                Text(shown.description, no_wrap=True),
                ProgressBar(shown.total, shown.done, width=_BAR_COLUMNS),
                f"{min(shown.done / shown.total, 1):4.0%}" if shown.total else "",
                f"{seconds:.0f} s",
            )
    return frame
