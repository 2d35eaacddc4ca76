"""The files that say how a LIBSVM model's rows were scaled: those of R's e1071, and svm-scale's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import MAX_COLUMNS, Dense, Matrix, Vector
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, read_text
from svmcheck.model.matching import with_width
from svmcheck.readers.libsvm_text import dense_to_centre, round_as_stored
from svmcheck.readers.solver_log import SolverLog
from svmcheck.readers.stored import Scaling, StoredModel
from svmcheck.readers.tolerances import LABEL_DIGITS, RECOMPUTED_ROW, SAME_MOMENT, SCALED_DIGITS

_RANGE_FILE = re.compile(r"(?:y\n(?P<y>.*\n.*\n))?x\n(?P<limits>.*\n)(?P<x>(?s:.*))")


@dataclass(frozen=True, eq=False)
class Standardisation:
    """e1071's: a centre and a scale for each column that it scaled, with no word of which."""

    path: FilePath
    scaling: Scaling

    def models(self, model: StoredModel, X: Matrix) -> Iterator[StoredModel]:
        """A regression's targets were scaled too, if there is a .yscale file beside this one."""
        model = replace(model, log=SolverLog(solver="smo", library="e1071"))
        if not len(self.scaling.shift):  # scale = FALSE
            yield model
            return
        assert model.vectors is not None
        partly = len(self.scaling.shift) < model.vectors.shape[1] - 1
        scaling = self._on_columns(X) if partly else self.scaling
        model = replace(model, scaling=scaling, notes=(_standardised("features", self.path),))
        targets = Path(self.path).with_suffix(".yscale")
        if model.kind == "regression" and targets.is_file():
            if len((scaling := _centres_and_scales(targets, read_text(targets))).shift) != 1:
                raise InputError(f"{targets} must have one line, the targets' centre and scale.")
            note = f"{_standardised('targets', targets)} C, ε and the results are in those units."
            model = replace(model, target_scaling=scaling, notes=(*model.notes, note))
        yield model

    def _on_columns(self, X: Matrix) -> Scaling:
        """The lines come in the order of their columns, and are their means and deviations."""
        table = dense_to_centre(X)
        shift, factor = np.zeros(X.shape[1]), np.ones(X.shape[1])
        with np.errstate(all="ignore"):
            means = table.mean(axis=0)
            deviations = np.sqrt(((table - means) ** 2).sum(axis=0) / (len(table) - 1))
            columns = iter(range(X.shape[1]))
            for line, (centre, inverse) in enumerate(zip(*self.scaling, strict=True), 1):
                misses = np.hypot(means - centre, deviations - 1 / inverse)
                fits = misses <= SAME_MOMENT * (abs(centre) + 1 / inverse)
                if (k := next((k for k in columns if fits[k]), None)) is None:
                    raise InputError(
                        f"{self.path} scales only some columns, but none of the data has the mean "
                        f"and deviation of its line {line}. Pass all the training rows, in the "
                        "columns that R's model.matrix gives them."
                    )
                shift[k], factor[k] = centre, inverse
        return Scaling(shift, factor)


@dataclass(frozen=True, eq=False)
class Ranges:
    """svm-scale's: each feature's least and largest value go to two limits.

    Attributes:
        low, high: For each feature. They are equal where it was constant, and so left out.
        targets: What was done to the labels, if anything.
    """

    path: FilePath
    limits: Vector
    low: Vector
    high: Vector
    targets: Scaling | None

    def models(self, model: StoredModel, X: Matrix) -> Iterator[StoredModel]:
        """The C program prints six digits, which are what training sees. Java's prints all."""
        note = f"The features were scaled with {Path(self.path).name}, as svm-scale does."
        model = replace(model, coded=False, notes=(note,))
        if self.targets is not None and model.kind == "regression":
            note = f"{note} So were the targets: C, ε and the results are in those units."
            model = replace(model, target_scaling=self.targets, notes=(note,))
        elif self.targets is not None:
            labels = np.array(model.labels) / self.targets.factor + self.targets.shift
            model = replace(model, labels=tuple(float(f"{k:.{LABEL_DIGITS}g}") for k in labels))
        for digits in (SCALED_DIGITS, None):
            yield replace(model, prepare=partial(self._scaled, digits))

    def _scaled(self, digits: int | None, X: Matrix) -> Matrix:
        width = max(X.shape[1], len(self.low))
        low, high = (np.pad(ends, (0, width - len(ends))) for ends in (self.low, self.high))
        if isinstance(X, np.ndarray):
            return self._moved(np.pad(X, [(0, 0), (0, width - X.shape[1])]), low, high, digits)
        table = with_width(X, width)
        if self._moved(np.zeros(width), low, high, digits).any():
            return self._moved(dense_to_centre(table), low, high, digits)
        values = self._moved(table.data, low[table.indices], high[table.indices], digits)
        return sparse.csr_array((values, table.indices, table.indptr), shape=table.shape)

    def _moved(self, x: Dense, low: Vector, high: Vector, digits: int | None) -> Dense:
        """In svm-scale's own order of operations, which decides the ties in the last digit."""
        lower, upper = self.limits
        with np.errstate(all="ignore"):
            moved = lower + (upper - lower) * (x - low) / (high - low)
            for end, limit in ((high, upper), (low, lower)):  # older files have them to 16 digits
                moved[np.abs(x - end) <= RECOMPUTED_ROW * np.abs(end)] = limit
        moved[..., low == high] = 0
        if digits is not None:
            printed = (moved != 0) & np.isfinite(moved)
            moved[printed] = round_as_stored(moved[printed], digits)
        return np.asarray(moved)


ScaleFile: TypeAlias = Standardisation | Ranges


def scale_files_beside(model: FilePath) -> list[Path]:
    """e1071's `write.svm` and LIBSVM's easy.py give a model and its scale file one stem."""
    paths = (Path(model).with_suffix(suffix) for suffix in (".range", ".scale"))
    return [path for path in paths if path.is_file() and path != Path(model)]


def read_scale_file(path: FilePath) -> ScaleFile:
    text = "".join(f"{line.strip()}\n" for line in read_text(path).splitlines() if line.strip())
    if (parts := _RANGE_FILE.fullmatch(text)) is None:
        return Standardisation(path, _centres_and_scales(path, text))
    (limits,), (indices, *ends) = _table(path, parts["limits"], 2), _table(path, parts["x"], 3).T
    if not ((indices % 1 == 0) & (indices >= 1) & (indices < MAX_COLUMNS)).all():
        raise _no_scale_file(path)
    low, high = np.zeros((2, int(indices.max(initial=0))))
    low[indices.astype(np.intp) - 1], high[indices.astype(np.intp) - 1] = ends
    targets = None
    if parts["y"] is not None:
        (lower, upper), (least, largest) = _table(path, parts["y"], 2)
        with np.errstate(all="ignore"):
            unit = (largest - least) / (upper - lower)
            targets = _scaling(path, np.array([least - lower * unit]), np.array([unit]))
    return Ranges(path, limits, low, high, targets)


def _centres_and_scales(path: FilePath, text: str) -> Scaling:
    return _scaling(path, *_table(path, text, 2).T)


def _scaling(path: FilePath, centres: Vector, scales: Vector) -> Scaling:
    if not (np.isfinite(centres) & (scales >= np.finfo(float).tiny) & (scales < np.inf)).all():
        raise _no_scale_file(path)
    return Scaling(centres, 1 / scales)


def _table(path: FilePath, text: str, columns: int) -> Dense:
    lines = [line.split() for line in text.splitlines() if line.strip()]
    try:
        table = np.array(lines, dtype=float).reshape(len(lines), columns)
    except ValueError:
        raise _no_scale_file(path) from None
    if not np.isfinite(table).all():
        raise _no_scale_file(path)
    return table


def _no_scale_file(path: FilePath) -> InputError:
    return InputError(
        f"{path} is not a scale file. That of e1071's write.svm has a centre and a positive scale "
        "on each line. That of svm-scale -s has the line 'x', the two limits, and then "
        "'index least largest' on each line."
    )


def _standardised(what: str, path: FilePath) -> str:
    return f"The {what} were standardised with {Path(path).name}, as e1071 does in training."
