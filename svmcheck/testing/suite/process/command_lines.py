"""The two lines of the protocol: a problem as a question, and an answer as a solution."""

import json
from typing import Any

from svmcheck.model import strict_json
from svmcheck.model.arrays import dense
from svmcheck.model.case import parse_case, problem_as_case
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import CallableKernel
from svmcheck.model.multiclass import MulticlassProblem
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution, has_coefficients
from svmcheck.testing.suite.process.troubles import Trouble, TroubleError
from svmcheck.wording import escaped

LOG_REMEDY = "Standard output is for one line of JSON per problem: log to standard error."
_QUOTED_BYTES = 80


def question_of(problem: Problem | MulticlassProblem) -> dict[str, Any]:
    """Whole labels have no decimal point, so that a typed language can read them as either."""
    binary = problem if isinstance(problem, Problem) else problem.parts[0].problem
    settings = problem_as_case(binary)["problem"] | {
        "sample_weight": problem.sample_weight.tolist()
    }
    if isinstance(problem, MulticlassProblem):
        settings["scheme"] = problem.scheme
    X, y = problem.X, problem.y if problem.kind == "regression" else problem.y.astype(int)
    table = dense(problem.kernel(X, X) if isinstance(problem.kernel, CallableKernel) else X)
    case = {"X": table.tolist(), "y": y.tolist(), "problem": settings}
    return {"format_version": strict_json.FORMAT_VERSION} | case


def answer_in(line: bytes, problem: Problem | MulticlassProblem) -> Solution | list[Solution]:
    """For a multiclass problem, a solution for each of its parts."""
    content = _content(line)
    _require_no_refusal(content)
    if isinstance(problem, Problem):
        return _solution(content, problem, line)
    if not isinstance(content, list) or len(content) != len(problem.parts):
        raise garbled(
            f"It wrote {quoted(line)}, and not a list with a solution for each of the "
            f"{len(problem.parts)} binary problems."
        )
    pairs = zip(content, problem.parts, strict=True)
    return [_solution(parts, part.problem, line) for parts, part in pairs]


def _require_no_refusal(content: Any) -> None:
    """A typed language may write an empty error beside its solution."""
    reason = content.pop("error", None) if isinstance(content, dict) else None
    if reason or (reason is not None and not content):
        said = reason if isinstance(reason, str) else json.dumps(reason)
        raise TroubleError(
            Trouble("refused", f"It refused the problem: {escaped(said.strip()):.400}")
        )


def _solution(parts: Any, problem: Problem, line: bytes) -> Solution:
    if not isinstance(parts, dict):
        raise garbled(f'It wrote {quoted(line)}, and not an object such as {{"alpha": …, "b": …}}.')
    if "solution" in parts:
        raise garbled('Its answer has the key "solution". Write only what is under that key.')
    try:
        _, solution = parse_case(question_of(problem) | {"solution": parts})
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


def _content(line: bytes) -> Any:
    try:
        return strict_json.loads(line.decode("utf-8-sig").replace('"NA"', '"NaN"'))  # as R has it
    except UnicodeDecodeError:
        raise garbled(f"It wrote {quoted(line)}, which is not UTF-8.") from None
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - _QUOTED_BYTES // 2, 0) :].encode()
        raise garbled(
            f"It wrote a line that is not JSON, at column {error.colno} of it: {quoted(near)}. "
            + LOG_REMEDY
        ) from None
    except (ValueError, RecursionError) as error:
        raise garbled(f"Its answer {quoted(line)} cannot be read. {error}") from None
