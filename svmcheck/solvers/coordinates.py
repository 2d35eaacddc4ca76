"""Dual coordinate descent, for linear problems with too many rows and columns to factor anything.

Each step maximises the dual in one α, and costs one row of X. Each equality enters as an
augmented Lagrangian, whose multiplier is its intercept and moves after each sweep.
"""

import numpy as np
from scipy import sparse

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.proposal import Proposal
from svmcheck.model.arrays import Vector, squared_lengths
from svmcheck.runtime import progress
from svmcheck.runtime.compiled import compiled
from svmcheck.solvers.equalities import Equalities
from svmcheck.solvers.sizes import rank_bound
from svmcheck.tolerances import COORDINATE_GAP

WIDE_RANK = 2000
"""Past this many rows and columns, factoring costs more than these sweeps."""

_WORK = 2**32  # entries of X visited before giving up: about half a minute
_ROW_OVERHEAD = 16  # a visit to an empty row costs as much as this many entries
_SWEEPS_PER_TEST = 10
_PENALTY = 0.1  # on the equality, as a share of the mean ‖x‖²


def is_wide(form: Form) -> bool:
    return form.linear and not form.hard and rank_bound(form) > WIDE_RANK + 1


@progress.task("Coordinate descent")
def by_coordinates(
    form: Form, gap: float = COORDINATE_GAP, model: Candidate | None = None
) -> Proposal:
    X = sparse.csr_array(form.X)
    rows, lengths = np.flatnonzero(form.active), squared_lengths(X)
    penalty = _PENALTY * (float(lengths[rows].mean()) or 1.0) if form.free else form.bias
    curvatures = lengths + penalty + form.ridge
    equalities = Equalities(form)
    alpha, b = np.zeros(len(form.y)), np.zeros(max(equalities.count, 1))
    if model is not None and model.alpha is not None:
        alpha, b = np.clip(model.alpha, 0, form.upper), b + model.f.b * form.free
    w = np.asarray(X.T @ (alpha * form.y))
    imbalance = np.array(form.imbalances(alpha * form.y) or [form.imbalance(alpha * form.y)])
    generator, sweep, side = np.random.default_rng(0), compiled(_sweep), equalities.side
    arrays = X.indptr, X.indices, X.data, form.y, side, form.fixed_target, form.upper, form.ridge
    work, moving = 0, rows
    while work < _WORK:
        for _ in range(_SWEEPS_PER_TEST):
            order = generator.permutation(moving)
            sweep(order, *arrays, curvatures, alpha, w, b, penalty, imbalance)
            b += penalty * imbalance * form.free
        intercepts = b if form.free else penalty * imbalance
        shortfall = form.fixed_target - form.y * (X @ w + intercepts[side])
        visits = _SWEEPS_PER_TEST * len(moving) + len(rows)
        work += visits * (X.nnz // len(rows) + _ROW_OVERHEAD) + len(w)
        if not _relative_gap(form, alpha, w, shortfall, imbalance) > gap:
            break
        # Rows that rest on a bound, and are pressed against it, sit out until the next test.
        slope = shortfall - form.ridge * alpha
        resting = ((alpha == 0) & (slope < 0)) | ((alpha == form.upper) & (slope > 0))
        moving = np.flatnonzero(form.active & ~resting)
    return Proposal(alpha, w)


def _relative_gap(
    form: Form, alpha: Vector, w: Vector, shortfall: Vector, imbalance: Vector
) -> float:
    """P − D as a sum over the rows, plus what mending the equalities may cost."""
    slack = np.maximum(shortfall, 0)
    loss = form.cost @ (slack * slack if form.squared else slack)
    gap = loss - alpha @ shortfall + form.ridge @ alpha**2 / 2
    mending = form.free * np.abs(imbalance).sum() * np.abs(shortfall[form.active]).max()
    return float((abs(gap) + mending) / (w @ w / 2 + (0.0 if form.homogeneous else loss)))


def _sweep(  # type: ignore[no-untyped-def]
    order, indptr, indices, data, y, side, target, upper, ridge, curvatures,
    alpha, w, b, penalty, imbalance,
):  # fmt: skip
    for i in order:
        score = b[side[i]] + penalty * imbalance[side[i]]
        for k in range(indptr[i], indptr[i + 1]):
            score += w[indices[k]] * data[k]
        slope = target[i] - y[i] * score - ridge[i] * alpha[i]
        ideal = alpha[i] + slope / curvatures[i] if curvatures[i] > 0 else np.sign(slope) * upper[i]
        new = min(max(ideal, 0.0), upper[i])
        step, alpha[i] = (new - alpha[i]) * y[i], new
        if step != 0:
            imbalance[side[i]] += step
            for k in range(indptr[i], indptr[i + 1]):
                w[indices[k]] += step * data[k]
