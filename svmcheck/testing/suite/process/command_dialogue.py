"""Put questions to a program, so that no answer is taken for another question's.

Lines carry no number. So the end of a question is held back until the program has read the rest:
whatever it has written by then is no answer to it. After any trouble the program is ended, and
what it had yet to say goes with it.
"""

import os
import sys
from collections.abc import Sequence

from svmcheck.model import strict_json
from svmcheck.model.errors import InputError
from svmcheck.model.multiclass import MulticlassProblem
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution
from svmcheck.runtime.program import Program
from svmcheck.runtime.shell import pasted
from svmcheck.testing.suite.process import clock
from svmcheck.testing.suite.process.command_lines import (
    LOG_REMEDY,
    answer_in,
    garbled,
    question_of,
    quoted,
)
from svmcheck.testing.suite.process.imports import USERS_PATH
from svmcheck.testing.suite.process.troubles import TroubleError, died, end_of
from svmcheck.wording import escaped

_ENDING = b"}\n"  # a parser that streams would answer at the brace
_LEAST_ROOM, _ROOM_PER_BYTE = 2**20, 100
"""An answer may be a megabyte, and 100 times its question: far more than a solution takes."""

_FIRST_LINGER, _LINGER = 0.05, 0.001
"""Seconds to listen on after an answer, so that a surplus line is blamed on its own fit."""

_LAST_WORDS = 0.1  # seconds in which a program that is only waiting can flush and end


class StartError(InputError):
    """The command is at fault, and not the solver."""


class Dialogue:
    def __init__(self, arguments: Sequence[str], folder: str) -> None:
        self._arguments, self._folder = arguments, folder
        self._program: Program | None = None
        self._has_read = self._has_stalled = False
        self._room = _LEAST_ROOM

    def fit(self, problem: Problem | MulticlassProblem) -> Solution | list[Solution]:
        question = strict_json.dumps(question_of(problem)).encode()
        try:
            return answer_in(self._answer(question), problem)
        except BaseException as error:  # Ctrl-C too
            if not (isinstance(error, TroubleError) and error.trouble.kind == "refused"):
                with clock.paused():
                    self._abandon(error)
            raise
        finally:
            self._pass_on_log()

    def close(self) -> None:
        program, self._program = self._program, None
        if program is not None:
            program.close()

    def _answer(self, question: bytes) -> bytes:
        self._room = max(_LEAST_ROOM, _ROOM_PER_BYTE * len(question))
        program, linger = self._listener(question.removesuffix(b"}"))
        program.send(_ENDING)
        program.wait(lambda: b"\n" in program.output.lstrip() or self._overflows(program))
        if self._overflows(program):
            raise garbled(f"It wrote {self._room:,} bytes and went on: {quoted(program.output)}.")
        with clock.paused():
            program.wait(lambda: b"\n" in program.output.strip(), linger)
        line, newline, rest = bytes(program.output).lstrip().partition(b"\n")
        if program.ending is not None and not newline and (program.ending != 0 or not line):
            raise TroubleError(died(program.ending))
        if rest.strip():
            both = f"{quoted(line)}, then {quoted(rest)}"
            raise garbled(f"It wrote more than one line: {both}. {LOG_REMEDY}")
        program.output.clear()
        return line

    def _listener(self, start: bytes) -> tuple[Program, float]:
        """A program that has read the start of a question, and how long to listen on to it."""
        if (program := self._program) is not None and program.is_ours:
            program.send(start)
            self._await_reading(program)
            self._require_silence(program, "After its answer to the problem before this one")
            if program.ending is None:
                return program, _LINGER
            if program.ending != 0:
                raise TroubleError(died(program.ending, "After its last answer it ended"))
        return self._started(start), _FIRST_LINGER  # also for one that ends after each answer

    def _started(self, start: bytes) -> Program:
        with clock.paused():
            self.close()
            try:
                program = self._program = Program(self._arguments, self._folder, _environment())
            except OSError as error:
                raise self._unstartable(str(error), b"") from None
            program.send(start)
            self._await_reading(program, 0 if self._has_stalled else clock.START_SECONDS)
        self._has_stalled = True
        self._await_reading(program)
        self._has_stalled = False
        self._has_read |= program.has_read_all()
        if program.ending is not None and not self._has_read:
            how = program.ending
            if isinstance(how, int):
                how = f"it ended before reading a problem, with {died(how).name}"
            printed, program.log = program.output + program.log, bytearray()
            raise self._unstartable(how, bytes(printed))
        self._require_silence(program, "Before it had read the problem")
        return program

    def _await_reading(self, program: Program, seconds: float = float("inf")) -> None:
        program.wait(lambda: program.has_read_all() or self._overflows(program), seconds)

    def _overflows(self, program: Program) -> bool:
        return len(program.output) > self._room

    def _require_silence(self, program: Program, when: str) -> None:
        if program.output.strip() or self._overflows(program):
            raise garbled(f"{when}, it wrote {quoted(program.output)}. {LOG_REMEDY}")

    def _unstartable(self, reason: str, printed: bytes) -> StartError:
        end = " ".join(end_of(printed.decode(errors="replace")).split())
        return StartError(
            f"The command {pasted(*self._arguments):.200} could not start: {reason}. Run it by "
            "hand: it should wait for a line on standard input."
            + f" It printed: {escaped(end)}"
            * bool(end)
        )

    def _abandon(self, error: BaseException) -> None:
        if isinstance(error, clock.TimeUp) and self._program is not None:
            error.remark = _why_silent(self._program)
        self._pass_on_log()
        self.close()

    def _pass_on_log(self) -> None:
        if self._program is not None and self._program.log:
            sys.stderr.write(self._program.log.decode(errors="replace"))
            self._program.log.clear()


def _why_silent(program: Program) -> str:
    """Most programs that seem to hang are waiting, which the end of their input shows."""
    if not program.has_read_all():
        return "It had not read the problem from standard input."
    if program.output.strip():
        return f"It had written {quoted(program.output)}, and no newline."
    program.end_input()
    program.wait(lambda: program.output.strip(), _LAST_WORDS)
    if not program.output.strip():
        return ""
    return "It answered once its input was closed: read one line at a time, and flush each answer."


def _environment() -> dict[str, str]:
    environment = dict(os.environ)
    if USERS_PATH in environment:
        environment["PYTHONPATH"] = environment.pop(USERS_PATH)
    return environment
