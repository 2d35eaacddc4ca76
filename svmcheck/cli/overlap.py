"""No output of a run may land on one of its inputs, or on another of its outputs."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from svmcheck.model.errors import InputError
from svmcheck.model.files import stream_into


def require_apart(
    inputs: Iterable[Path | None], outputs: Iterable[tuple[str, Path | None]] = ()
) -> None:
    """Each output comes with its flag. No file is opened, since an input may be a pipe.

    Files that a reader finds by itself, such as e1071's scales, need not be listed: they are of no
    output's kind.
    """
    taken = {}
    for path in filter(None, inputs):
        if stream := stream_into(path):
            raise InputError(f"{path} is an input, but {stream} goes to it. Redirect it elsewhere.")
        taken[_identity(path)] = f"the input {path}"
    for flag, output in outputs:
        if output is None:
            continue
        if (identity := _identity(output)) in taken:
            raise InputError(f"{flag} would replace {taken[identity]}. Name another file.")
        taken[identity] = f"{output}, which {flag} writes"
    for identity in taken:
        for folder in taken.keys() & getattr(identity, "parents", ()):
            raise InputError(f"{taken[folder]}, cannot also be a folder. Name another file.")


def _identity(path: Path) -> Path | tuple[int, int]:
    """The same for every name and link of one file, even of one that is yet to be written."""
    real = Path(os.path.realpath(path))
    with suppress(OSError):
        status = real.stat()
        return status.st_dev, status.st_ino
    return real
