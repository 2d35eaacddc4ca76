"""Data files in LIBSVM's sparse format: ``label index:value ...``, one row a line."""

import numpy as np

from svmcheck.model.arrays import read_only
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.data.record import Data, Wanted, labels_in_words
from svmcheck.readers.libsvm_lines import Lines, parse_lines, uses_index_zero
from svmcheck.wording import count


def read_sparse(path: FilePath, text: str, wanted: Wanted) -> Data:
    """Blank lines, # comments and qid fields are skipped."""
    if wanted.label not in (None, "0"):
        raise InputError(
            f"{path} is in LIBSVM's format, whose label comes first. Leave out --label."
        )
    if wanted.header or wanted.index:
        raise InputError(
            f"{path} is in LIBSVM's format, which has no header and no index column. Leave out "
            "--header and --index."
        )
    lines = Lines(path, text)
    y, X = parse_lines(lines, "label")
    if X.nnz == 0:
        raise InputError(f"{path} has no data: no line reads 'label index:value ...'.")
    if not np.isfinite(y).all():
        row = int(np.argmin(np.isfinite(y)))
        raise lines.error(row, f"{y[row]} is not a class label. Remove the row or give its label.")
    for part in (X.data, X.indices, X.indptr, y):
        read_only(part)
    first, last = 0 if uses_index_zero(X) else 1, X.shape[1] - 1
    description = (
        f"in LIBSVM's format: {count(len(y), 'row')}, {count(last - first + 1, 'feature')} "
        f"(indices {first} to {last}), {labels_in_words(y, wanted.kind)}"
    )
    return Data(X=X, y=y, literal=True, description=description)
