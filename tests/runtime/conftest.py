import signal

import pytest


@pytest.fixture
def interruptible():
    """A background job ignores Ctrl-C, one under nohup a hang-up, and children inherit that."""
    handlers = {signal.SIGINT: signal.default_int_handler}
    if hasattr(signal, "SIGHUP"):
        handlers[signal.SIGHUP] = signal.SIG_DFL
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)
