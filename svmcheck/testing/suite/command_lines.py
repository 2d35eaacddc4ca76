"""The two lines of the protocol: a problem as a question, and an answer as a solution."""

import json
from typing import Any

from svmcheck.model import strict_json
from svmcheck.model.arrays import dense
from svmcheck.model.case import parse_case, problem_as_case
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, changed
from svmcheck.model.solution import Solution, has_coefficients
from svmcheck.testing.suite.troubles import Trouble, TroubleError
from svmcheck.wording import escaped

_QUOTED_BYTES = 80


def question_of(problem: Problem) -> dict[str, Any]:
    """Whole labels have no decimal point, so that a typed language can read them as either."""
    case = problem_as_case(changed(problem, X=dense(problem.X)))
    labels = {"y": problem.y.astype(int).tolist()} if problem.kind != "regression" else {}
    return {"format_version": strict_json.FORMAT_VERSION} | case | labels


def solution_in(line: bytes, question: dict[str, Any]) -> Solution:
    parts = _object(line)
    if (reason := parts.pop("error", None)) or (reason is not None and not parts):
        said = reason if isinstance(reason, str) else json.dumps(reason)
        raise TroubleError(Trouble("refused", f"It refused the problem: {escaped(said):.400}"))
    if "solution" in parts:
        raise garbled('Its answer has the key "solution". Write only what is under that key.')
    try:
        problem, solution = parse_case(question | {"solution": parts})
    except InputError as error:
        raise garbled(f"Its answer {quoted(line)} cannot be used. {error}") from None
    # Read as absent, b would be replaced by the best one, and a solver that lost it would pass.
    if parts.get("b", 0) is None and has_coefficients(solution) and problem.intercept != "none":
        raise garbled(
            'Its "b" is null, which is how many languages write NaN. If the solver has no b, '
            "leave the key out."
        )
    return solution


def garbled(sentence: str) -> TroubleError:
    return TroubleError(Trouble("garbled", sentence))


def quoted(output: bytes | bytearray) -> str:
    text = output.strip()
    shown = text[:_QUOTED_BYTES].decode(errors="replace")
    return repr(shown + "…" * (len(text) > _QUOTED_BYTES))


def _object(line: bytes) -> dict[str, Any]:
    try:
        parts = strict_json.loads(line.decode("utf-8-sig").replace('"NA"', '"NaN"'))  # as R has it
    except UnicodeDecodeError:
        raise garbled(f"It wrote {quoted(line)}, which is not UTF-8.") from None
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - _QUOTED_BYTES // 2, 0) :].encode()
        raise garbled(
            f"It wrote a line that is not JSON, at column {error.colno} of it: {quoted(near)}."
        ) from None
    except (ValueError, RecursionError) as error:
        raise garbled(f"Its answer {quoted(line)} cannot be read. {error}") from None
    if not isinstance(parts, dict):
        raise garbled(f'It wrote {quoted(line)}, and not an object such as {{"alpha": …, "b": …}}.')
    return parts
