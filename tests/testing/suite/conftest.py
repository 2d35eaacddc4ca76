import random
from contextlib import AbstractContextManager

import pytest

from svmcheck.testing.suite.process import child
from svmcheck.testing.suite.process.messages import Answer, Request
from svmcheck.testing.suite.process.troubles import TroubleError
from tests.zoo import running


class InProcess(AbstractContextManager):
    """Answers as the solver's own process would. It cannot stop a hang, or reset a solver."""

    out_of_patience = False

    def __init__(self, source, timeout):
        self.solver, self.timeout = source.fit, timeout

    def __exit__(self, *_):
        pass

    def start(self):
        pass

    def fit(self, problem, seed, new_rows=None):
        random.seed(seed)
        try:
            return child._read(self.solver(problem), Request(problem, seed, self.timeout, new_rows))
        except TroubleError as error:
            return Answer(trouble=error.trouble)
        except Exception as error:
            return Answer(trouble=child._raised(error))


@pytest.fixture
def in_process(monkeypatch):
    """For tests of how answers are judged and shrunk. A process takes a second or two to start."""
    monkeypatch.setattr(running, "Sandbox", InProcess)
    state = random.getstate()
    yield
    random.setstate(state)
