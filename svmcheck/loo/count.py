"""`leave_one_out`: the count that n refits would give."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import numpy as np

from svmcheck.loo.bounds import bounds_of
from svmcheck.loo.limits import PLAIN_ROWS
from svmcheck.loo.record import LeaveOneOut
from svmcheck.loo.signs import Signs
from svmcheck.loo.skips import last_of_class
from svmcheck.model.arrays import Mask
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, form_of
from svmcheck.model.solution import require_problem
from svmcheck.runtime import parallel

if TYPE_CHECKING:
    from svmcheck.loo.refits import Refits


def leave_one_out(problem: Problem, *, n_jobs: int | None = None) -> LeaveOneOut:
    """Count the rows that the optimum of all the other rows gets wrong.

    C and the weights stay as they are. A refit takes the midpoint of its optimal intercepts. A
    score of exactly 0 is an error, and so is the last row of a class. Every sign is proven, or its
    row is listed in ``undecided_rows``.

    Args:
        n_jobs: How many workers share the refits, as joblib counts them. By default the batches
            of a large problem use every core, or the back end of ``joblib.parallel_config``.

    Raises:
        NotSeparableError, SolverError: As `solve` does on the whole problem.
        InputError: The kernel is not proven PSD, or its matrix is too large to store.

    >>> loo = leave_one_out(Problem([[0], [1], [2], [5], [6]], [-1, -1, 1, 1, 1], C=10))
    >>> loo.errors, loo.error_rows, loo.support_vectors
    (2, (1, 2), 2)
    """
    from svmcheck.loo.refits import Refits  # loads FLINT and LAPACK

    require_problem(problem)
    if form_of(problem):
        raise InputError("leave_one_out counts the errors of a C-classification problem only.")
    with parallel.workers(n_jobs), refitting(problem):
        return count_errors(Refits(problem))


@contextmanager
def refitting(problem: Problem) -> Iterator[None]:
    """Overflow ends as NaN or infinity, which proves nothing, so it needs no warning.

    The work is shared out in whole tasks. BLAS's own threads would spin between its many short
    calls, and NumPy's against SciPy's, which takes several times as long.
    """
    large = len(problem.y) > PLAIN_ROWS
    with np.errstate(all="ignore"), parallel.one_blas_thread() if large else nullcontext():
        yield


def count_errors(refits: "Refits") -> LeaveOneOut:
    active = refits.form.active
    skips = refits.skips()
    wrong = last_of_class(refits.form) | skips.misclassified
    right = skips.outside_margin | skips.too_light | skips.spanned
    needed = np.flatnonzero(active & ~wrong & ~right)

    table = np.tile(np.where(wrong, -1.0, 1.0), (len(Signs._fields), 1))
    table[:, needed], exact_refits = refits.without_each(needed)
    signs = Signs(*table)

    n, error_rows = int(active.sum()), _rows(~(signs.midpoint > 0))
    support_vectors = int(np.sum(active & ~skips.outside_margin))
    return LeaveOneOut(
        n=n,
        errors=len(error_rows),
        error_rate=len(error_rows) / n,
        error_rows=error_rows,
        least_errors=int(np.sum(signs.kindest < 0)),
        most_errors=int(np.sum(~(signs.harshest > 0))),
        undecided_rows=_rows(signs.undecided),
        refits=len(needed),
        exact_refits=exact_refits,
        support_vectors=support_vectors,
        support_vector_rate=support_vectors / n,
        bounds=bounds_of(skips),
    )


def _rows(mask: Mask) -> tuple[int, ...]:
    return tuple(np.flatnonzero(mask).tolist())
