"""Find a function of the problem's own kind that has a model's scores.

Write the function as the optimum plus Δ, and give Δ orthonormal coordinates z in feature space.
Ridge regression on z then finds, for a given misfit, the function whose w is nearest to w*. So if
that w is too far, they all are; and noise in the scores is not amplified into a large w.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import largest, roundoff
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import Certificate
from svmcheck.judge.samples import Evaluation, evaluate, resolution, units
from svmcheck.limits import PROBED_COLUMNS, RECOVERY_ENTRIES, RECOVERY_ROWS
from svmcheck.model.arrays import Dense, Vector, dense
from svmcheck.model.kernel import kernel_matrix
from svmcheck.model.samples import Samples
from svmcheck.tolerances import (
    EVALUATION_NOISE,
    FLOAT32_ROUNDOFF,
    NEGLIGIBLE_FRACTION,
    RANK_CUTOFF,
    SAMPLE_SHARE,
    UNIT_ROUNDOFF,
)

_RIDGES = np.append(4.0 ** np.arange(20, -60, -1), 0.0)
"""The ridge parameters tried, relative to the largest squared singular value. Largest first."""


def function_with(
    scores: Samples, best: Certificate, tol: float, margin: float = 1.0, rho: float = 1.0
) -> tuple[Candidate | None, float]:
    """The function, and the least misfit that any has, in margins. None if the problem is too
    large for it. The optimum of ν-SVC is divided by ρ."""
    found, form = best.candidate, best.candidate.form
    n, d = map(int, form.problem.X.shape)
    fits = d <= PROBED_COLUMNS and n * d <= RECOVERY_ENTRIES if form.linear else n <= RECOVERY_ROWS
    if not (fits and best.radius < math.inf):
        return None, 0.0
    part = np.asarray(found.scores.w if form.linear else found.f.coef) / rho
    coef, w = (None, part) if form.linear else (part, None)
    f = Function(coef, w, found.f.b / rho)
    optimum = Candidate(found.space, None, f, 0.0)
    # Where the problem has no b, one is recovered all the same, so that the diagnosis can name it.
    recovery = _Recovery(optimum, best.size.high / rho / rho, scores, tol, form.free, margin)
    if form.problem.intercept == "none" and recovery.least_misfit > SAMPLE_SHARE * tol:
        shifted = replace(recovery, free=True)
        recovery = shifted if shifted.least_misfit <= SAMPLE_SHARE * tol else recovery
    allowance = max(2 * largest(np.abs(recovery.misfit)), recovery.noise)
    if not form.linear:  # any scores on the rows are those of some expansion, whatever their noise
        spread = float(np.ptp(scores.training[form.active[:n]])) / margin
        allowance = max(allowance, resolution(tol, spread) / 2)
    return recovery.nearest(allowance), recovery.least_misfit - recovery.noise


class _Basis(NamedTuple):
    """Orthonormal functions in feature space."""

    values: Dense
    """Of each function on each sampled row."""
    coef: Dense | None
    """Their expansions over the training rows; None for the axes of a linear kernel."""
    centre: Vector | None
    """The point at which the linear ones are 0."""


@dataclass(frozen=True, eq=False)
class _Recovery:
    optimum: Candidate
    """Without multipliers or a witness."""
    objective: float
    """At least the size of the optimal one."""
    scores: Samples
    tol: float
    free: bool
    """Whether b may move at no cost."""
    margin: float = 1.0

    def nearest(self, allowance: float) -> Candidate:
        """The function nearest to the optimum whose misfit is within the allowance, if any is."""
        U, s, _ = self._svd
        whole = U.T @ self._target
        for ridge in _RIDGES * s.max(initial=0.0) ** 2:
            part = whole * s**2 / (s**2 + ridge)
            if largest(np.abs(self._target - U @ part)) <= allowance:
                break
        return self._candidate(part / s)

    @cached_property
    def misfit(self) -> Vector:
        """What the best fit leaves of each score, in `units`."""
        U = self._svd[0]
        return np.asarray(self._target - U @ (U.T @ self._target))

    @property
    def least_misfit(self) -> float:
        """No fit has a smaller worst misfit: r ⟂ every fit, so ‖r‖² = r·e ≤ ‖r‖₁·‖e‖∞."""
        total = float(np.abs(self.misfit).sum())
        return float(self.misfit @ self.misfit) / total if total else 0.0

    @cached_property
    def noise(self) -> float:
        """How well the model's arithmetic can evaluate the optimum on these rows, in `units`."""
        values = self.scores.values
        single = np.array_equal(values, values.astype(np.float32)) and values.any()
        noise, size = float(np.max(self._own.noise * self._weights)), 1.0
        if not self.optimum.form.classifies:  # f and b may be any number of margins
            size = (largest(np.abs(values)) + abs(self.optimum.f.b)) / self.margin
        return max(noise, EVALUATION_NOISE / UNIT_ROUNDOFF * FLOAT32_ROUNDOFF * size * single)

    @cached_property
    def _own(self) -> Evaluation:
        return evaluate(self.optimum, self.scores)

    @cached_property
    def _weights(self) -> Vector:
        return 1 / units(self.optimum.form, self.scores.values, self.margin)

    @cached_property
    def _basis(self) -> _Basis:
        form = self.optimum.form
        return _axes(form, self.scores) if form.linear else _eigenfunctions(form, self.scores)

    @cached_property
    def _design(self) -> Dense:
        """A penalised intercept is one more coordinate, whose feature is the constant B."""
        values, bias = self._basis.values, self.optimum.form.bias
        return np.column_stack([values, np.full(len(values), math.sqrt(bias))])

    @cached_property
    def _target(self) -> Vector:
        return self._weighted(self.scores.values - self._own.values)

    @cached_property
    def _svd(self) -> tuple[Dense, Vector, Dense]:
        """Without the directions that are rounding noise, and that no passing f could show."""
        U, s, Vt = np.linalg.svd(self._weighted(self._design), full_matrices=False)
        reach = 2 * math.sqrt(2 * self.objective)  # ‖w‖² ≤ 2P, for f and for the optimum
        kept = (s * s > RANK_CUTOFF * s[0] ** 2) | (s * reach > NEGLIGIBLE_FRACTION * self.tol)
        return U[:, kept], s[kept], Vt[kept]

    def _weighted(self, values: Dense) -> Dense:
        """In `units`, and without what a free b takes up."""
        return np.asarray(((values - self._constant(values)).T * self._weights).T)

    def _constant(self, values: Dense) -> Dense:
        shares = (self._weights / self._weights.max()) ** 2
        return np.asarray(shares @ values / shares.sum() * self.free)

    def _candidate(self, coordinates: Vector) -> Candidate:
        f, basis, z = self.optimum.f, self._basis, coordinates @ self._svd[2]
        left = self.scores.values - self._own.values - self._design @ z
        b = f.b + float(self._constant(left)) + z[-1] * math.sqrt(self.optimum.form.bias)
        if basis.centre is not None:
            moved = Function(None, np.asarray(f.w) + z[:-1], float(b - z[:-1] @ basis.centre))
        else:
            moved = Function(np.asarray(f.coef) + np.asarray(basis.coef) @ z[:-1], None, float(b))
        return replace(self.optimum, f=moved)


def _axes(form: Form, scores: Samples) -> _Basis:
    X = dense(form.problem.X)
    centre = X[form.active[: len(X)]].mean(axis=0) * form.free
    rows = np.concatenate([X, dense(scores.probes)]) if scores.probes.shape[0] else X
    return _Basis(rows - centre, None, centre)


def _eigenfunctions(form: Form, scores: Samples) -> _Basis:
    """Eigenvalues are raised to their rounding error, and not dropped: a probe may see them."""
    n, active = len(form.problem.y), np.flatnonzero(form.problem.sample_weight)
    K = form.gram(np.arange(n))[:, active]
    eigenvalues, vectors = np.linalg.eigh(K[active])
    floor = roundoff(len(active)) * eigenvalues[-1] or 1.0
    coef = np.zeros((len(form.y), len(active)))
    coef[active] = vectors / np.sqrt(np.maximum(eigenvalues, floor))
    if scores.probes.shape[0]:
        K = np.concatenate([K, kernel_matrix(form.kernel, scores.probes, form.X[active])])
    return _Basis(K @ coef[active], coef, None)
