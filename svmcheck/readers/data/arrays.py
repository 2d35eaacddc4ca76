"""Tell the features, the labels and the weights among named arrays."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import as_matrix, dense
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.labels import as_labels, as_targets
from svmcheck.readers.data.held_out import rows_of
from svmcheck.readers.data.record import Data, Wanted, labels_in_words
from svmcheck.readers.data.roles import require_no_weights
from svmcheck.readers.data.table import INDEX_NAME, Table
from svmcheck.wording import count

_SPARSE_PARTS = ("data", "indices", "indptr", "shape")
_LABEL_ARRAYS = ("y", "Y", "target", "label", "labels")
_WEIGHT_ARRAYS = ("w", "weight", "weights", "sample_weight", "sample_weights")
COLUMN_ARRAYS = ("columns", "names", "header", "feature_names")
_SET = re.compile("^(?i:train|test)_|_(?i:train|test)$|(?<=^[XxYy])(?i:train|test)$")
_UNUSED_SHOWN = 5


def data_of_arrays(path: FilePath, arrays: dict[str, Any], wanted: Wanted, format: str) -> Data:
    """A matrix and a vector, by any names; or one matrix with the label among its columns."""
    if wanted.texts:
        raise InputError(
            f"The model takes text documents, but {path} is {format}. Save them as a column of a "
            "CSV file."
        )
    arrays = _of_one_set(arrays, wanted)
    if wanted.training is not None:
        wanted = wanted if wanted.label in arrays else replace(wanted, label=None)
    if all(part in arrays for part in _SPARSE_PARTS):
        arrays["X"] = _sparse(path, arrays)
    matrices = [
        name
        for name, a in arrays.items()
        if a.ndim == 2 and (a.shape[1] > 1 or names_features(name)) and name != wanted.label
    ]
    name = _only(path, matrices, ("X", "x", "data"), "matrix of features")
    stored = arrays.pop(name)
    gaps = wanted.gaps and isinstance(stored, np.ndarray) and stored.dtype.kind == "f"
    X = as_matrix(np.where(np.isnan(stored), 0, stored) if gaps else stored, f"{path}: {name}")
    if gaps or stored.dtype == np.float32:  # a pipeline computes in the type it is given
        X = stored
    vectors = [
        key for key, array in arrays.items() if array.shape in ((X.shape[0],), (X.shape[0], 1))
    ]
    if wanted.label in arrays and arrays[wanted.label].shape[:-1] == X.shape[:1]:
        vectors = list(dict.fromkeys([*vectors, wanted.label]))  # with a column for each output
    if wanted.kind != "one_class":
        _require_label_shapes(path, name, X.shape[0], arrays, vectors, wanted)
    if wanted.header or (wanted.index and (vectors or not isinstance(X, np.ndarray))):
        raise InputError(
            f"{path} is {format}, whose features have no header and no index column. Leave out "
            "--header and --index."
        )
    if not vectors and isinstance(X, np.ndarray):
        settled = wanted.label is not None or wanted.features or wanted.kind == "one_class"
        settled = settled or wanted.training is not None
        if names_features(name) and not settled:
            raise InputError(
                f"{path} has {name!r} and no vector of labels. Save them beside it as y, or give "
                f"--label the position of the label among the columns of {name!r}."
            )
        return rows_of(Table(path, list(X.T), None, f"{format},"), wanted)
    facts = f"as {format}: {count(X.shape[0], 'row')}, "
    facts += f"{count(X.shape[1], 'feature')} in {name!r:.40}"
    y = weights = None
    if wanted.weights is not None:
        if wanted.weights not in vectors:
            raise InputError(
                f"{path} has no array {wanted.weights!r:.40} with one weight for each row. Save "
                "the weights beside X and y as w, and give --sample-weight w."
            )
        vectors.remove(wanted.weights)
        weights = arrays[wanted.weights].ravel()
        facts += f", the weights in {wanted.weights!r:.40}"
    labelled = any(key not in _WEIGHT_ARRAYS for key in vectors)
    if labelled if wanted.training else wanted.kind != "one_class":
        named = [
            key
            for key in vectors
            if key == wanted.label or (wanted.label is None and key not in _WEIGHT_ARRAYS)
        ]
        label = _only(path, named, _LABEL_ARRAYS, "vector of labels")
        vectors.remove(label)
        y = _outputs(arrays[label], X.shape[0], wanted)
        facts += f", the label in {label!r:.40}, {labels_in_words(y, wanted)}"
    for key in vectors if wanted.features is None else ():  # an audit says if weights are lacking
        require_no_weights(path, key)
    facts += "".join(f", {key!r:.40} not used" for key in vectors[:_UNUSED_SHOWN])
    return Data(X=X, y=y, weights=weights, description=facts)


def _outputs(given: Any, rows: int, wanted: Wanted) -> Any:
    read = as_targets if wanted.kind == "regression" else as_labels
    columns = [read(column, rows) for column in dense(given).reshape(rows, -1).T]
    return np.column_stack(columns) if len(columns) > 1 else columns[0]


def _of_one_set(arrays: dict[str, Any], wanted: Wanted) -> dict[str, Any]:
    """Of a file with training rows and test rows, those that are wanted. An index is no label."""
    test = {key: a for key, a in arrays.items() if _plain(key) != key and "test" in key.lower()}
    if wanted.training is None:
        rest = {key: a for key, a in arrays.items() if key not in test}
        return rest if rest and wanted.label not in test else arrays
    kept = (test or arrays).items()
    return {key: a for key, a in kept if not INDEX_NAME.fullmatch(_plain(key).removesuffix("s"))}


def names_features(name: str) -> bool:
    return _plain(name) in ("X", "x")


def _plain(name: str) -> str:
    """X for X_train, Xtest and test_X."""
    return _SET.sub("", name)


def _require_label_shapes(
    path: FilePath,
    matrix: str,
    rows: int,
    arrays: dict[str, Any],
    vectors: list[str],
    wanted: Wanted,
) -> None:
    """Refuse an array that may be meant as the labels, but has not one value for each row."""
    usual = next((name for one in _LABEL_ARRAYS for name in arrays if _plain(name) == one), None)
    for name, array in arrays.items():
        about_rows = array.size > (rows // 2 if vectors else 1) and name not in COLUMN_ARRAYS
        likely = name == (wanted.label or usual) or (not (wanted.label or usual) and about_rows)
        if likely and name not in vectors:
            raise InputError(
                f"{path}: {name!r:.40} has the shape {array.shape}, but labels for the "
                f"{count(rows, 'row')} of {matrix!r:.40} need the shape ({rows},). Save one label "
                "for each row, which for one-hot labels is y.argmax(axis=1), and transpose a "
                "matrix whose samples are columns. If the labels are elsewhere, give --label their "
                "array or column."
            )


def _sparse(path: FilePath, arrays: dict[str, Any]) -> Any:
    data, indices, indptr, shape = (arrays.pop(part) for part in _SPARSE_PARTS)
    by_columns = b"csc" in np.asarray(arrays.pop("format", "")).astype("S").tobytes()
    try:
        matrix = (sparse.csc_array if by_columns else sparse.csr_array)(
            (data, indices, indptr), tuple(shape)
        )
        matrix.check_format(full_check=True)
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: its sparse matrix is inconsistent: {error!s:.120}.") from None
    return matrix


def _only(path: FilePath, found: list[str], usual: tuple[str, ...], what: str) -> str:
    if len(likely := [name for name in found if _plain(name) in usual] or found) == 1:
        return likely[0]
    among = f"{len(likely)} that could be its" if likely else "no"
    raise InputError(
        f"{path} has {among} {what}. Save the features as X and the labels as y, or name the "
        "labels' array with --label."
    )
