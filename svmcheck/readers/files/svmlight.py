"""An SVMlight model: its version, ten lines of one value each, and one support vector a line.

It does not say whether it classifies, regresses or ranks. `training.svmlight_problem` decides that.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.kernel import Kernel
from svmcheck.model.matching import in_float32
from svmcheck.readers.libsvm_text import COPY_AGAIN, Lines, parse_lines, vector_lines
from svmcheck.readers.solver_log import SolverLog
from svmcheck.readers.stored import Rounding, StoredModel, expansion, libsvm_layout
from svmcheck.readers.tolerances import FLOAT32_FEATURE, STORED_FEATURE

_HEADER = ("version", "kernel", "-d", "-g", "-s", "-r", "-u", "features", "documents", "count", "b")
"""What each line holds. The count is that of the support vectors plus 1, and f = Σ c·K − b."""

_KERNELS: dict[int, tuple[str, dict[str, str]]] = {
    0: ("linear", {}),
    1: ("poly", {"gamma": "-s", "coef0": "-r", "degree": "-d"}),
    2: ("rbf", {"gamma": "-g"}),
    3: ("sigmoid", {"gamma": "-s", "coef0": "-r"}),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class SvmlightModel(StoredModel):
    """A regression, until it has met its data.

    Attributes:
        documents: The training rows, each of which a regression counts twice.
    """

    documents: int


def read_svmlight(path: FilePath, text: str) -> SvmlightModel:
    *header, body = text.lstrip().split("\n", len(_HEADER))
    # The last vector is whole if the line goes on to its comment, or ends.
    last = body.rpartition("\n")[2]
    if len(header) < len(_HEADER) or (last.strip() and "#" not in last):
        raise InputError(f"{path} is truncated. {COPY_AGAIN}")
    value = partial(_value, path, header)
    (c,), vectors = parse_lines(Lines(path, body, len(_HEADER) + 1), "coefficient")
    if (due := value("count", int) - 1) != len(c):
        raise InputError(
            f"{path} should have {due:,} support vectors, but {len(c):,} follow. The file is "
            f"truncated, or has extra lines. {COPY_AGAIN}"
        )
    if c.tolist() == [1]:
        raise InputError(
            f"{path} holds only a w, as SVMrank and SVMperf write it. They solve other problems "
            "than an SVM's, so svmcheck gives no verdict on it."
        )
    vectors.data = in_float32(vectors.data)  # eight digits are not its value
    if not np.isfinite(vectors.data).all():
        raise InputError(f"{path} has a feature that is too large for SVMlight. {COPY_AGAIN}")
    if (code := value("kernel", int)) not in _KERNELS:
        raise InputError(
            f"{path} has the kernel type {code}, and only 0 to 3 are built in. For a kernel of "
            "your own, give it and the multipliers to svmcheck.check."
        )
    name, flags = _KERNELS[code]
    return SvmlightModel(
        source=f"SVMlight model {Path(path).name}",
        kind="regression",
        kernel=Kernel(name, **{key: value(flag, float) for key, flag in flags.items()}),
        functions=expansion(c, -value("b", float)),
        vectors=vectors,
        documents=value("documents", int),
        literal=True,
        float32=True,
        precision=FLOAT32_FEATURE,
        rounding=Rounding(STORED_FEATURE / 2),
        takes_sample_weights=True,
        log=SolverLog(solver="smo", library="LIBSVM"),  # its tolerance is -e too
        write=partial(_written, header),
    )


def _value(path: FilePath, header: list[str], name: str, kind: type) -> Any:
    line = _HEADER.index(name)
    field = header[line].partition("#")[0]
    try:
        return kind(field)
    except ValueError:
        due = "a whole number" if kind is int else "a number with a decimal point"
        raise InputError(
            f"{path}, line {line + 1}: {field.strip()!r:.40} is not {due}. {COPY_AGAIN}"
        ) from None


def _written(header: list[str], model: StoredModel) -> bytes:
    """Its label 1 comes first, so that LIBSVM's layout has the right sign."""
    _, coefficients, (b,), _ = libsvm_layout(model)
    new = {"count": coefficients.size + 1, "b": -float(b)}
    lines = [
        f"{new[name]} #{line.partition('#')[2]}" if name in new else line
        for name, line in zip(_HEADER, header, strict=True)
    ]
    vectors = vector_lines(coefficients, model.vectors, first_index=not model.from_zero)
    lines += [" ".join(map(str, [*fields, "#"])) for fields in vectors]
    return "".join(f"{line}\n" for line in lines).encode()
