"""`leave_one_out`: the count that n refits would give, with the classical bounds on it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from svmcheck.arithmetic.rounding import largest, roundoff
from svmcheck.loo.signs import Signs
from svmcheck.loo.skips import Skips, last_of_class
from svmcheck.loo.tuning import PLAIN_ROWS
from svmcheck.model import strict_json
from svmcheck.model.arrays import Mask
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, form_of
from svmcheck.model.solution import require_problem
from svmcheck.model.strict_json import FORMAT_VERSION
from svmcheck.runtime import parallel

# Saved results hold these words, and must read back whole.
RULE = (
    "A refit takes the midpoint of its optimal intercepts. A score of exactly 0 is an error, and "
    "so is the last row of a class."
)


_HINGE_AND_FREE = "It applies only to the hinge loss with a free intercept."
_UNSTABLE = "those whose α is more than the other support vectors on the margin can take over"


@dataclass(frozen=True)
class Bound:
    """An upper bound on the number of errors, for any optimal intercepts, from the full fit alone.

    Attributes:
        name: ``"support-vectors"``, ``"jaakkola-haussler"``, ``"xi-alpha"``, ``"radius-margin"``
            or ``"span"``.
        value: The bound, or None where it is not given.
        sentence: What it counts, or why it is not given.
    """

    name: str
    value: float | None
    sentence: str


@dataclass(frozen=True, kw_only=True)
class LeaveOneOut(strict_json.Record):
    """What `leave_one_out` returns. Rows count from 0, and ``to_json()`` has the same keys.

    Attributes:
        n: The number of rows of positive weight. Each counts once, and the others not at all.
        errors: How many have y·f(x) ≤ 0 when left out, or are the only row of their class.
        error_rate: errors / n.
        error_rows: Which they are.
        least_errors: The count if every tie goes the row's way: each refit takes its kindest
            optimal intercept, and a score of 0 is right.
        most_errors: The count if every tie goes against the row.
        undecided_rows: Rows with a score whose sign is not proven. Such a score counts as 0, so
            the true count is from ``errors - len(undecided_rows)`` to ``errors``, and
            ``least_errors`` and ``most_errors`` still enclose it.
        refits: How many rows needed a refit.
        exact_refits: How many of those needed rational arithmetic.
        out_of_budget: Whether some rows are undecided because the refits were too slow to finish,
            as ill-conditioned ones are. Standardise the features, or lower C.
        support_vectors: The number of rows with y·f(x) ≤ 1 for some optimal b, in the fit to all
            rows. It is never too low: a row within that fit's proven error of its margin counts.
        support_vector_rate: support_vectors / n.
        bounds: The classical upper bounds on ``most_errors``, which need no refit. Each has a
            ``name``: ``"support-vectors"``, ``"jaakkola-haussler"``, ``"xi-alpha"``,
            ``"radius-margin"`` or ``"span"``. Its ``value`` is None where it does not hold for this
            problem, and its ``sentence`` says what it counts, or why it has no value.
        format_version, kind: What marks the JSON: 1 and ``"leave_one_out"``.

    >>> from svmcheck import Problem, leave_one_out
    >>> loo = leave_one_out(Problem([[0], [1], [2], [5], [6]], [-1, -1, 1, 1, 1], C=10))
    >>> print(loo.error_rate, loo.bounds[0].name, loo.bounds[0].value)
    0.4 support-vectors 2.0
    """

    format_version: int = FORMAT_VERSION
    kind: Literal["leave_one_out"] = "leave_one_out"
    n: int
    errors: int
    error_rate: float
    error_rows: tuple[int, ...]
    least_errors: int
    most_errors: int
    undecided_rows: tuple[int, ...]
    refits: int
    exact_refits: int
    out_of_budget: bool = False
    support_vectors: int
    support_vector_rate: float
    bounds: tuple[Bound, ...]

    def __str__(self) -> str:
        text = f"Leave-one-out errors: {self.errors:,} of {self.n:,} ({self.error_rate:.1%})"
        if self.undecided_rows:
            text += f", with {len(self.undecided_rows):,} undecided"
        if self.most_errors - self.least_errors > len(self.undecided_rows):
            text += (
                f"; from {self.least_errors:,} to {self.most_errors:,} if ties are broken in "
                "other ways"
            )
        text += f". Support vectors: {self.support_vectors:,}."
        return f"{text} The {out_of_budget(self)}" if self.out_of_budget else text


def out_of_budget(loo: LeaveOneOut) -> str:
    """The rest of a sentence that starts with "the"."""
    return (
        "refits were too slow to finish, because the problem is ill-conditioned. The "
        f"leave-one-out count is proven to be from {loo.errors - len(loo.undecided_rows):,} to "
        f"{loo.errors:,}. Standardise the features, or lower C."
    )


if TYPE_CHECKING:
    from svmcheck.loo.refits import Refits


def leave_one_out(problem: Problem, *, n_jobs: int | None = None) -> LeaveOneOut:
    """Count the rows that are misclassified when each in turn is left out of training.

    It is the count that n separate fits would give, with the same C and weights, but most rows are
    settled by a proof and need no refit. Where a refit has several optimal intercepts, their
    midpoint is taken. A score of exactly 0 is an error, and so is the only row of a class.

    The sign of every left-out score is proven, or else its row is in ``undecided_rows``. That
    happens to a score too near 0, such as a tie under the RBF kernel. It also happens once
    ill-conditioned refits have used up their budget of work, which is about a minute, or more on a
    large problem. Work is counted and not timed, so the answer does not depend on the load.

    Args:
        problem: A `Problem` with two classes and a C. For a fitted model, take
            ``audit(model, X, y).repair().problem``. A pipeline's earlier steps then stay fixed.
        n_jobs: How many workers share the refits, as joblib counts them. It does not change the
            count. By default a large problem uses every core, or the back end of
            ``joblib.parallel_config``. Each worker process holds a kernel matrix of its own.

    Returns:
        A `LeaveOneOut`.

    Raises:
        NotSeparableError, SolverError: As `solve` does on the whole problem.
        InputError: The problem is of another kind, or its kernel is not proven positive
            semi-definite, or it has over 20,000 rows, whose kernel matrix takes 3.2 GB. A linear
            problem with up to 2,000 columns needs no such matrix, and may have more.

    >>> loo = leave_one_out(Problem([[0], [1], [2], [5], [6]], [-1, -1, 1, 1, 1], C=10))
    >>> loo.errors, loo.error_rows, loo.support_vectors
    (2, (1, 2), 2)
    """
    from svmcheck.loo.refits import Refits  # loads FLINT and LAPACK

    require_problem(problem)
    if form_of(problem):
        raise InputError(
            "leave_one_out takes only classification with C, and not regression, one class or nu."
        )
    with parallel.workers(n_jobs), refitting(problem):
        return count_errors(Refits(problem))


@contextmanager
def refitting(problem: Problem) -> Iterator[None]:
    """Overflow ends as NaN or infinity, which proves nothing, so it needs no warning.

    A large problem is shared out in whole tasks, each with one BLAS thread. Otherwise the idle
    threads of NumPy's BLAS and of SciPy's compete for the cores, and it takes several times longer.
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
    made = refits.without_each(needed)
    if made:
        table[:, needed] = np.concatenate([refit.signs for refit in made], axis=1)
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
        exact_refits=sum(refit.in_rationals for refit in made),
        out_of_budget=any(r.meter.cut_short and r.signs.undecided.any() for r in made),
        support_vectors=support_vectors,
        support_vector_rate=support_vectors / n,
        bounds=_bounds(skips),
    )


def _rows(mask: Mask) -> tuple[int, ...]:
    return tuple(np.flatnonzero(mask).tolist())


def _bounds(skips: Skips) -> tuple[Bound, ...]:
    """Each is given only where it is a theorem.

    The last row of a class is an error by rule, which the theorems omit, so each bound adds it.
    """
    return (
        _support_vectors(skips),
        _jaakkola_haussler(skips),
        _xi_alpha(skips),
        _radius_margin(skips),
        _span(skips),
    )


def _all_but(skips: Skips, right: Mask) -> float:
    return float(np.sum(skips.form.active & (~right | last_of_class(skips.form))))


def _support_vectors(skips: Skips) -> Bound:
    value = _all_but(skips, skips.outside_margin)
    return Bound(
        "support-vectors",
        value,
        "The rows on or inside the margin, y·f(x) ≤ 1, for some optimal b.",
    )


def _jaakkola_haussler(skips: Skips) -> Bound:
    name = "jaakkola-haussler"
    if skips.form.free:
        return Bound(name, None, "It does not hold with a free intercept.")
    value = _all_but(skips, skips.outside_margin | skips.too_light)
    diagonal = "(K(x, x) + intercept_scaling²)" if skips.form.bias else "K(x, x)"
    return Bound(name, value, f"The rows with y·f(x) ≤ α·{diagonal}.")


def _xi_alpha(skips: Skips) -> Bound:
    name = "xi-alpha"
    if not skips.form.free or skips.form.squared:
        return Bound(name, None, _HINGE_AND_FREE)
    return Bound(
        name,
        _all_but(skips, skips.outside_margin | skips.too_light),
        "The rows with α·D² + slack ≥ 1, where D bounds the diameter of the data, and "
        f"{_UNSTABLE}.",
    )


def _radius_margin(skips: Skips) -> Bound:
    """An error has αᵢD² ≥ 1, and Σα = ‖w‖² = 2P*.

    The squared hinge is a hard margin with the ridge added to Kᵢᵢ, and D and w are taken there.
    """
    name, form = "radius-margin", skips.form
    certificate, diameter = skips.influence.certificate, skips.influence.diameter
    if form.boxed:
        return Bound(name, None, "It does not hold for the hinge loss with a finite C.")
    if form.free:  # the last row of a class has αᵢ = ‖w‖²/2, so it is counted already
        square, by_rule = diameter * diameter + 2 * largest(form.ridge), 0
        sentence = "D²·‖w‖², where D bounds the diameter of the data"
    else:
        radius = certificate.candidate.space.radius
        square = radius * radius + form.bias + largest(form.ridge)
        by_rule, sentence = int(last_of_class(skips.form).sum()), "‖w‖²·max K(x, x)"
    value = (square * 2 * certificate.high + by_rule) * (1 + roundoff(8))
    return Bound(name, value, sentence + ", with 1/(2C) added to K(x, x)" * form.squared + ".")


def _span(skips: Skips) -> Bound:
    if not skips.form.free or skips.form.squared:
        return Bound("span", None, _HINGE_AND_FREE)
    return Bound(
        "span",
        _all_but(skips, skips.outside_margin | skips.too_light | skips.spanned),
        "The rows with α·S² + slack ≥ 1, where the span S is the row's distance to the affine "
        f"hull of the other support vectors on the margin, and {_UNSTABLE}.",
    )
