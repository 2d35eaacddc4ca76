"""The standard form, in which the judge and the solvers see every problem.

    primal   minimise  ½‖w‖² + Σ costᵢ·loss(targetᵢ − yᵢf(xᵢ)) + total·b
                       (+ b²/2·bias if penalized)
    dual     maximise  Σ targetᵢαᵢ − ½‖Σ αᵢyᵢφ(xᵢ)‖² − ½ Σ ridgeᵢαᵢ² − ½·bias·(Σ αᵢyᵢ)²
             subject to 0 ≤ α ≤ upper, and Σ αᵢyᵢ = total if the intercept is free

    classification   target = 1, total = 0
    regression       each row twice: y = +1 with target t − ε, then y = −1 with target −t − ε
    one class        y = +1, target = 0, total = ν·Σ cost

ν-SVC and ν-SVR add a second equality, Σα = mass = ν·ΣC. Its multiplier is the margin ρ, or the
tube's ε, which the primal then chooses. So their objectives have `fixed_target`, which is 0 or ±t,
and `target` is that of the C or ε form that a solution amounts to. Together the two equalities say
that Σα = mass/2 on each side, y = +1 and y = −1, and each side has an intercept of its own.

Throughout, c = α·y are the signed coefficients, and r = target − y·f is the shortfall.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from svmcheck import limits
from svmcheck.arithmetic.columns import UsedColumns
from svmcheck.arithmetic.expansion import entry_errors
from svmcheck.arithmetic.rounding import exact_sum, roundoff
from svmcheck.arithmetic.spectrum import Spectrum, even_sample, spectrum_of
from svmcheck.arithmetic.tiles import blocks
from svmcheck.model.arrays import Dense, Mask, Matrix, Rows, Vector, as_matrix, dense
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import Kernel, is_psd_by_theorem, kernel_matrix
from svmcheck.model.problem import Problem, symmetric
from svmcheck.tolerances import BALANCE_TIE, DEFAULT_TOL


class Equality(NamedTuple):
    """Σαy = total, over some rows."""

    rows: Mask | slice
    total: float


@dataclass(frozen=True, eq=False)
class Form:
    problem: Problem
    least_lift: float = field(default=0.0, kw_only=True)
    """What K needs to be PSD together with rows that are not the problem's."""

    @property
    def classifies(self) -> bool:
        return self.problem.kind == "classification"

    @property
    def mirrored(self) -> bool:
        return self.problem.kind == "regression"

    @cached_property
    def origin(self) -> Rows:
        """The row of the problem that each row of the form stands for."""
        return np.tile(np.arange(len(self.problem.y)), 1 + self.mirrored)

    @cached_property
    def X(self) -> Matrix:
        X = self.problem.X
        return self._all_columns(X[self.origin]) if self.mirrored else X

    @cached_property
    def columns(self) -> UsedColumns:
        return UsedColumns(self.problem.X)

    @cached_property
    def y(self) -> Vector:
        return np.repeat([1.0, -1.0], len(self.problem.y)) if self.mirrored else self.problem.y

    @cached_property
    def weights(self) -> Vector:
        weights = self.problem.sample_weight
        return weights[self.origin] if self.mirrored else weights

    @property
    def kernel(self) -> Kernel:
        return self.problem.kernel

    @property
    def linear(self) -> bool:
        return self.kernel.name == "linear"

    @property
    def hard(self) -> bool:
        return math.isinf(self.problem.C)

    @property
    def squared(self) -> bool:
        return self.problem.loss == "squared_hinge" and not self.hard

    @property
    def boxed(self) -> bool:
        """Whether α has a finite upper bound."""
        return not (self.hard or self.squared)

    @property
    def free(self) -> bool:
        return self.problem.intercept == "free"

    @property
    def translatable(self) -> bool:
        """Whether b absorbs a translation of the features, so that they may be centred."""
        return self.free and not self.total

    @property
    def bias(self) -> float:
        """B² for a penalised intercept, which then is b = B²·Σαy; otherwise 0."""
        return self.problem.intercept_scaling**2 if self.problem.intercept == "penalized" else 0.0

    @cached_property
    def active(self) -> Mask:
        """The rows that take part: those of positive weight."""
        return self.weights > 0

    @cached_property
    def taking_part(self) -> Mask | slice:
        """The same as an index, which copies nothing where it is all rows."""
        return slice(None) if self.active.all() else self.active

    @cached_property
    def target(self) -> Vector:
        if self.mirrored:
            return self.y * self.problem.y[self.origin] - (self.problem.epsilon or 0.0)
        return np.full(len(self.y), float(self.classifies))

    @cached_property
    def target_scale(self) -> float:
        """How far a regression's targets typically differ from their median, where they do."""
        t = self.problem.y[self.problem.sample_weight > 0]
        deviations = np.abs(t - np.median(t))
        return float(np.median(deviations[deviations > 0]) if deviations.any() else abs(t[0]) or 1)

    @cached_property
    def total(self) -> float:
        if self.problem.kind != "one_class":
            return 0.0
        return (self.problem.nu or 0.0) * exact_sum(self.cost)

    @cached_property
    def mass(self) -> float:
        """Σα in ν-SVC and ν-SVR, and otherwise 0. A ν that ties with the largest is the largest."""
        if self.problem.nu is None or self.total:
            return 0.0
        nu = min(self.problem.nu, self.largest_nu)
        return nu * exact_sum(self.cost[: len(self.problem.y)])

    @cached_property
    def largest_nu(self) -> float:
        """Each class has to hold half of Σα, which the lighter one can do only up to this ν."""
        if not self.classifies:
            return 1.0
        totals = [exact_sum(self.weights[self.y == sign]) for sign in (-1, 1)]
        return 2 * min(totals) / sum(totals)

    @property
    def nu_is_feasible(self) -> bool:
        return (self.problem.nu or 0.0) <= self.largest_nu * (1 + self.tie)

    @property
    def homogeneous(self) -> bool:
        """Whether every fixed target is 0, so that P* = −½‖w*‖²: one class, and ν-SVC."""
        return bool(self.total or (self.mass and self.classifies))

    @cached_property
    def fixed_target(self) -> Vector:
        """The target without the part that ν leaves to the solution."""
        if not self.mass:
            return self.target
        return self.y * self.problem.y[self.origin] * self.mirrored

    @cached_property
    def equalities(self) -> tuple[Equality, ...]:
        """Those of the dual. The primal has one free intercept for each."""
        if self.mass:
            return tuple(Equality(self.y == sign, sign * self.mass / 2) for sign in (1, -1))
        return (Equality(slice(None), self.total),) if self.free else ()

    @cached_property
    def cost(self) -> Vector:
        """Cᵢ."""
        return np.where(self.active, self.problem.C, 0.0) * self.weights

    @cached_property
    def upper(self) -> Vector:
        return self.cost if self.boxed else np.where(self.active, math.inf, 0.0)

    @cached_property
    def ridge(self) -> Vector:
        """The squared hinge is a hard margin with 1/(2Cᵢ) added to Kᵢᵢ."""
        ridge = np.zeros(len(self.y))
        return np.divide(0.5, self.cost, out=ridge, where=self.active) if self.squared else ridge

    @cached_property
    def stored_gram(self) -> Dense | None:
        """The kernel matrix of the problem's own rows, where it is data and not a formula.

        A user's function gives each value once, so that every step sees the matrix that is proven.
        """
        X = self.problem.X
        if self.kernel.name == "precomputed":
            return dense(X)
        if self.kernel.name == "callable" and X.shape[0] <= limits.PROOF_ROWS:
            return self._computed_gram(X)
        return None

    @cached_property
    def spectrum(self) -> Spectrum:
        if is_psd_by_theorem(self.kernel):
            return Spectrum()
        rows, stored = np.flatnonzero(self.problem.sample_weight), self.stored_gram
        errors = entry_errors(self.kernel, self.problem.X)
        if len(rows) > limits.PROOF_ROWS or (self.kernel.name == "callable" and stored is None):
            found = spectrum_of(self.gram, self._sample(rows), errors)
            if found.psd:
                found = replace(found, status="assumed" if self.problem.assume_psd else "too_large")
        else:
            found = spectrum_of(self.gram, rows, errors)
        # Each of a row's two copies is lifted alone, and 2·I ⪰ [[1, 1], [1, 1]].
        return replace(found, lift=max((1 + self.mirrored) * found.lift, self.least_lift))

    @cached_property
    def tie(self) -> float:
        """The relative difference below which the two classes' pulls on b count as equal."""
        weights = self.weights[self.taking_part]
        one_row = float(weights.min() / weights.sum())
        return max(min(BALANCE_TIE, DEFAULT_TOL * one_row), roundoff(len(weights)))

    def outside_proof(self, coef: Vector) -> bool:
        """Whether f has a term on a row of weight 0, which the proof of PSD has left out. Its
        cᵀKc is then no squared norm."""
        return bool(self.spectrum.rows_examined and coef[~self.active].any())

    def imbalance(self, coef: Vector) -> float:
        """Σc − total, with one rounding."""
        return exact_sum(np.append(coef, -self.total) if self.total else coef)

    def imbalances(self, coef: Vector) -> list[float]:
        """The same for each equality."""
        return [exact_sum(np.append(coef[rows], -total)) for rows, total in self.equalities]

    def lifted(self, alpha: Vector) -> Vector:
        """The form's α, from a solution's. The 2n multipliers of a regression are that already."""
        return alpha if len(alpha) == len(self.y) else np.maximum(self.y * alpha[self.origin], 0)

    def folded(self, alpha: Vector) -> Vector:
        """A solution's α, from the form's."""
        return np.bincount(self.origin, self.y * alpha).astype(float) if self.mirrored else alpha

    def gram(self, rows: Rows) -> Dense:
        """The kernel matrix of some rows with themselves."""
        if self.stored_gram is not None:
            return self.stored_gram[np.ix_(self.origin[rows], self.origin[rows])]
        return self._computed_gram(self.X[rows])

    def new_rows(self, X: Any) -> Matrix:
        """Validate rows on which f is to be evaluated."""
        rows = as_matrix(X, "X")
        if rows.shape[1] != (width := self.problem.X.shape[1]):
            raise InputError(f"X has {rows.shape[1]} columns, but the training data has {width}.")
        return self._all_columns(rows)

    def _sample(self, rows: Rows) -> Rows:
        """Spread evenly, but with the least diagonal entry where that is known."""
        sample = even_sample(rows)
        if self.stored_gram is not None:
            lowest = rows[np.argmin(self.stored_gram.diagonal()[rows])]
            sample[np.argmin(np.abs(sample - lowest))] = lowest
        return sample

    def _all_columns(self, X: Matrix) -> Matrix:
        """A precomputed kernel has a column for each row of the form."""
        return X[:, self.origin] if self.mirrored and self.kernel.name == "precomputed" else X

    def _computed_gram(self, X: Matrix) -> Dense:
        """In parts, since a kernel's own temporaries may be many times the size of its result."""
        K, parts = np.empty((X.shape[0],) * 2), blocks(X.shape[0], limits.SPECTRUM_ROWS)
        for rows, columns in product(parts, parts):
            K[rows, columns] = kernel_matrix(self.kernel, X[rows], X[columns])
        return symmetric(K, "The kernel matrix") if self.kernel.name == "callable" else K
