import signal

import pytest


@pytest.fixture
def interruptible():
    """A shell starts a background job with Ctrl-C ignored, and its children inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
