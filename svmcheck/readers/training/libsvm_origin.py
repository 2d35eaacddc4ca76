"""Several programs write LIBSVM's format, and the file says neither which did nor what was done to
the rows. The support vectors do: they are copies of rows under only one account of that."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import Matrix, dense
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.matching import in_float32, with_width
from svmcheck.readers.files.scale_files import ScaleFile, read_scale_file
from svmcheck.readers.libsvm_text import Unended, round_as_stored
from svmcheck.readers.reading import Readings, Settings, WrongDataError
from svmcheck.readers.stored import StoredModel
from svmcheck.readers.tolerances import FEATURE_DIGITS
from svmcheck.readers.training.alignment import aligned
from svmcheck.readers.training.interpretation import interpret

_FLOAT32 = "The rows were rounded to float32, as in training: ThunderSVM does that."
_NOT_ITS_SCALING = (
    "The support vectors were compared with the rows after scaling with {}. Pass the raw "
    "training rows with the model's own scale file, or the scaled rows with none."
)
_SPELLINGS = (f".{FEATURE_DIGITS}g", ".17g", "")  # of a feature: by C, by a repair, and by Java


@dataclass(frozen=True)
class Origin:
    """What is known of a LIBSVM model, beside its numbers.

    Attributes:
        scale_file: The one that the user has named.
        beside: Files that may be its scale file, if none was named.
        unended: Its last line, if that has no end.
    """

    scale_file: ScaleFile | None = None
    beside: Sequence[FilePath] = ()
    unended: Unended | None = None

    def read(
        self, model: StoredModel, X: Any, y: Any, stated: Settings
    ) -> tuple[Readings, ScaleFile | None]:
        """With the scale file that was used. If no account fits, the nearest gives the error."""
        errors: list[InputError] = []
        for account, scale_file in self._accounts(model, X):
            try:
                readings = interpret(account, X, y, stated)
            except InputError as error:
                errors.append(error)
                continue
            if self.unended is not None and _may_go_on(account, X, self.unended):
                raise self.unended.error("That line matches the start of a training row.")
            return readings, scale_file
        nearest = max(errors, key=lambda error: getattr(error, "found", 0))
        if isinstance(nearest, WrongDataError):
            if self.unended is not None:
                raise self.unended.error(f"Or the data is not the model's: {nearest.fact}.")
            if self.scale_file is not None and not nearest.found:
                nearest.remedy = _NOT_ITS_SCALING.format(self.scale_file.path)
        raise nearest

    def _accounts(
        self, model: StoredModel, X: Any
    ) -> Iterator[tuple[StoredModel, ScaleFile | None]]:
        yield from _under(self.scale_file, model, X)
        for path in self.beside:
            with suppress(InputError):  # then it was some other file
                yield from _under(read_scale_file(path), model, X)


def _under(
    file: ScaleFile | None, model: StoredModel, X: Any
) -> Iterator[tuple[StoredModel, ScaleFile | None]]:
    for scaled in [model] if file is None else file.models(model, aligned(model, X).given):
        yield scaled, file
        if scaled.scaling is None and _may_be_float32(scaled):
            yield replace(scaled, float32=True, notes=(*scaled.notes, _FLOAT32)), file


def _may_be_float32(model: StoredModel) -> bool:
    assert model.vectors is not None
    features = sparse.csr_array(model.vectors).data
    single = in_float32(features := features[features != 0])
    if model.kernel.name == "precomputed" or not (np.isfinite(single) & (single != 0)).all():
        return False
    return np.array_equal(round_as_stored(single), round_as_stored(features))


def _may_go_on(model: StoredModel, X: Any, unended: Unended) -> bool:
    """Whether the line could be the start of that of another row than the one which it matches."""
    _, _, keys, model = aligned(model, X)
    if (last := re.search(r"(\d+):(\S+)( *)\Z", unended.line)) is None:
        return True
    assert model.vectors is not None
    k, width = int(last[1]) - (not model.from_zero), max(keys.shape[1], model.vectors.shape[1])
    table, vector = with_width(keys, width), dense(with_width(model.vectors[[-1]], width))[0]
    floor = 0.0 if model.scaling is None else np.abs(np.multiply(*model.scaling)).max()

    def agrees(columns: slice) -> Any:
        return _agree(table[:, columns], vector[columns], model.precision, floor)

    others = table[np.flatnonzero(agrees(slice(k)) & ~agrees(slice(k, None)))]
    values = dense(others[:, [k]]).ravel().tolist()
    starts = (f"{value:{spelling}} " for value in set(values) for spelling in _SPELLINGS)
    return any(start.startswith(last[2] + last[3][:1]) for start in starts)


def _agree(table: Matrix, vector: Any, precision: float, floor: float) -> Any:
    """Which rows are copies of the vector, without making the table dense."""
    entries = sparse.coo_array(table)
    slack = precision * (np.abs(vector) + floor)
    off = np.abs(entries.data - vector[entries.col]) > slack[entries.col]
    due = np.abs(vector) > slack
    counts = (np.bincount(entries.row, w, table.shape[0]) for w in (off, due[entries.col]))
    return (next(counts) == 0) & (next(counts) == due.sum())
