"""The fit to all rows, and what its refits share."""

import threading
from functools import cached_property
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.tiles import blocks
from svmcheck.loo import limits
from svmcheck.loo.anchor import Anchor
from svmcheck.loo.products import Factored, Products, Stored
from svmcheck.loo.tableau import Tableau
from svmcheck.model.arrays import Rows, Vector
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem
from svmcheck.solvers.exact import RationalHessian
from svmcheck.solvers.floats import signed_box
from svmcheck.solvers.hessians import FloatHessian, Gram, float_hessian, rank_bound


def require_size(form: Form) -> None:
    n, d = form.X.shape
    if not is_tall(form) and n > limits.KERNEL_ROWS:
        raise InputError(
            f"This {n:,}×{d:,} problem is too large for leave-one-out, which stores the kernel "
            f"matrix of up to {limits.KERNEL_ROWS:,} rows. Only a linear problem with few columns "
            "can have more. Use a sample."
        )


def is_tall(form: Form) -> bool:
    return rank_bound(form) < len(form.y)


def can_factor(form: Form, alpha: Vector) -> bool:
    """Whether a step of the active-set method is short enough, from here."""
    return is_tall(form) or int(np.sum((alpha > 0) & (alpha < form.upper))) <= limits.FACTORED_ROWS


class Fit:
    """It pickles as the problem and α. The matrices are made when first asked for."""

    def __init__(
        self, form: Form, alpha: Vector, high: float, stored: Stored | None = None
    ) -> None:
        self.form, self.alpha = form, alpha
        self.high = high
        """At least P*."""
        self.large = len(alpha) > limits.PLAIN_ROWS
        self._stored, self._lock = stored, threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _fit_of, (self.form.problem, self.alpha, self.high)

    def prepare(self) -> None:
        """Make the large matrices now, and once, however many threads ask."""
        with self._lock:
            _ = self.tableau, self.anchor

    def batches(self, rows: Rows) -> list[Rows]:
        entries = limits.FEATURE_BATCH_ENTRIES if is_tall(self.form) else limits.BATCH_ENTRIES
        most = min(limits.BATCH_FOLDS, max(entries // len(self.alpha), 1))
        return [rows[batch] for batch in blocks(len(rows), most)]

    @cached_property
    def products(self) -> Products:
        return self._stored or (Factored if is_tall(self.form) else Stored)(float_space(self.form))

    @cached_property
    def anchor(self) -> Anchor:
        return Anchor(self.products, self.alpha * self.form.y)

    @cached_property
    def floats(self) -> FloatHessian:
        if self.large and isinstance(self.products, Stored):
            return Gram(self.form, self.products.H)
        H = float_hessian(self.form)
        assert H is not None  # it is small, or tall
        return H

    @cached_property
    def rationals(self) -> RationalHessian:
        return RationalHessian(self.form)

    @cached_property
    def residual(self) -> Vector:
        """The knots, less the b that lies between those of the rows that can rise and can fall."""
        c, (low, high) = self.alpha * self.form.y, signed_box(self.form)
        knots = self.products.knots(c)
        if not self.form.free:
            return knots
        rising, falling = knots[c < high], knots[c > low]
        return knots - float(rising.max(initial=-np.inf) + falling.min(initial=np.inf)) / 2

    @cached_property
    def tableau(self) -> Tableau:
        form = self.form
        inside = (self.alpha > 0) & (self.alpha < form.upper)
        nearest = np.argsort(np.abs(self.residual), kind="stable")
        free, bound = (nearest[rows[nearest]] for rows in (inside, form.active & ~inside))
        if is_tall(form):
            free, bound = free[: limits.FEATURE_FACE_ROWS], bound[: limits.NEAR_ROWS]
        else:  # SMO moves any row that is left out here
            near = min(max(limits.NEAR_PER_FREE * len(free), limits.PLAIN_ROWS), limits.NEAR_ROWS)
            free, bound = free[: limits.FACE_ROWS], bound[:near]
        return Tableau(self.products, np.sort(free), np.sort(bound))


def _fit_of(problem: Problem, alpha: Vector, high: float) -> Fit:
    return Fit(Form(problem), alpha, high)
