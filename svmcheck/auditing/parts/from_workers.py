"""A result on its way back from a worker.

A pickled `Result` is the record alone. A part of an audit must keep its judgement as well, while
its data need not travel: the process that sent the problem still has it.
"""

import io
import pickle
from dataclasses import dataclass, fields
from typing import Any

from svmcheck.auditing.result import Result
from svmcheck.model.problem import Problem


@dataclass(frozen=True)
class Homebound:
    """A result with the problem that was sent for it. Within one process, nothing is copied."""

    result: Result
    sent: Problem | None

    def received(self, sent: Problem | None) -> Result:
        return self.result

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        stream = io.BytesIO()
        names = {id(value): name for name, value in _left_at_home(self.sent).items()}

        class Packer(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(self, value: Any) -> str | None:
                return names.get(id(value))

            def reducer_override(self, value: Any) -> Any:
                if type(value).__name__ == "fmpq_mat":  # FLINT pickles numbers, but no matrices
                    return type(value), (value.nrows(), value.ncols(), value.entries())
                return super().reducer_override(value)

        Packer(stream).dump({f.name: getattr(self.result, f.name) for f in fields(Result)})
        return _Arrived, (stream.getvalue(),)


@dataclass(frozen=True)
class _Arrived:
    """What a `Homebound` is after the journey."""

    content: bytes

    def received(self, sent: Problem | None) -> Result:
        class Unpacker(pickle.Unpickler):
            def persistent_load(self, name: str) -> Any:
                return _left_at_home(sent)[name]

        return Result(**Unpacker(io.BytesIO(self.content)).load())


def _left_at_home(problem: Problem | None) -> dict[str, Any]:
    return {} if problem is None else {"problem": problem, "X": problem.X, "kernel": problem.kernel}
