"""The certified fit to all rows, and the matrices that its refits share."""

import threading
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.certificate import Certificate, feasible
from svmcheck.bounds.proposal import Proposal
from svmcheck.loo import tuning
from svmcheck.loo.budget import Meter
from svmcheck.loo.paths import Tableau
from svmcheck.loo.products import Anchor, Factored, Products, Stored
from svmcheck.model.arrays import Rows, Vector
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import formula_of
from svmcheck.model.problem import Problem, changed
from svmcheck.runtime import progress
from svmcheck.solvers.certified import attempt
from svmcheck.solvers.exact import RationalHessian
from svmcheck.solvers.floats import finished, float_hessian, signed_box
from svmcheck.solvers.hessians import FloatHessian, Gram
from svmcheck.solvers.optimum import witness_of
from svmcheck.solvers.sizes import rank_bound
from svmcheck.solvers.smo import smo
from svmcheck.solvers.solve import require_convex, solve


class FullFit:
    """The α of all rows. Its matrices are made when first asked for, and are not pickled."""

    def __init__(
        self, form: Form, alpha: Vector, high: float, stored: Stored | None = None
    ) -> None:
        self.form, self.alpha = form, alpha
        self.high = high
        """At least P*."""
        self.large = len(alpha) > tuning.PLAIN_ROWS
        self.one_pass = float(len(alpha) * min(len(alpha), rank_bound(form)))
        """The work of reading the kernel matrix, or the features that stand in for it."""
        self._stored, self._lock = stored, threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _fit_of, (self.form.problem, self.alpha, self.high)

    def prepare(self) -> None:
        """Make the large matrices now, and once, however many threads ask."""
        with self._lock:
            _ = self.tableau, self.anchor

    def batches(self, rows: Rows) -> list[Rows]:
        entries = tuning.FEATURE_BATCH_ENTRIES if is_tall(self.form) else tuning.BATCH_ENTRIES
        most = min(tuning.BATCH_FOLDS, max(entries // len(self.alpha), 1))
        pairs = -(-len(rows) // (2 * most))  # of equal batches, so that no core is left waiting
        return np.array_split(rows, 2 * pairs) if len(rows) > most else [rows]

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
        """The breakpoints y − Hc, less the b that best meets the KKT conditions."""
        c, (low, high) = self.alpha * self.form.y, signed_box(self.form)
        breakpoints = self.products.breakpoints(c)
        if not self.form.free:
            return breakpoints
        rising, falling = breakpoints[c < high], breakpoints[c > low]
        return breakpoints - float(rising.max(initial=-np.inf) + falling.min(initial=np.inf)) / 2

    @cached_property
    def tableau(self) -> Tableau:
        form = self.form
        inside = (self.alpha > 0) & (self.alpha < form.upper)
        nearest = np.argsort(np.abs(self.residual), kind="stable")
        free, bound = (nearest[rows[nearest]] for rows in (inside, form.active & ~inside))
        if is_tall(form):
            free, bound = free[: tuning.FEATURE_FACE_ROWS], bound[: tuning.NEAR_ROWS]
        else:  # SMO moves any row that is left out here
            near = min(max(tuning.NEAR_PER_FREE * len(free), tuning.PLAIN_ROWS), tuning.NEAR_ROWS)
            free, bound = free[: tuning.FACE_ROWS], bound[:near]
        return Tableau(self.products, np.sort(free), np.sort(bound))


def _fit_of(problem: Problem, alpha: Vector, high: float) -> FullFit:
    return FullFit(Form(problem), alpha, high)


def certified_fit(stated: Form) -> tuple[FullFit, Certificate]:
    """By SMO on the matrix that the refits need, or by `solve` if that misses its certified gap."""
    _require_size(stated)
    form = _without_empty_columns(stated)
    space, stored = float_space(form), None
    if len(form.y) > tuning.PLAIN_ROWS and not is_tall(form):
        require_convex(form)
        stored = Stored(space)
        if (alpha := _by_smo(stored)) is not None:
            found = attempt(space, "SMO", Proposal(alpha))
            if found is not None and found.acceptable:
                return FullFit(form, alpha, found.certificate.high, stored), found.certificate
    best = solve(stated.problem)
    w = best.w if best.w is None or form is stated else best.w[stated.columns.indices]
    found = attempt(space, best.method, Proposal(best.alpha, w, witness_of(best)))
    assert found is not None  # `solve` has accepted it
    return FullFit(form, best.alpha, found.certificate.high, stored), found.certificate


def _without_empty_columns(form: Form) -> Form:
    """They change no value of a named kernel, and would lengthen the w of every refit."""
    X = form.X if formula_of(form.kernel) is None else form.columns.packed(form.X)
    return form if X is form.X else Form(changed(form.problem, X=X))


def _by_smo(stored: Stored) -> Vector | None:
    """None if SMO misses its first goal. Every proof starts from this α, so Newton polishes it."""
    form = stored.form
    with progress.task("Fitting all rows"):
        rounds = tightened(stored, np.zeros(len(form.y)), np.zeros(0, dtype=np.intp), Meter())
        if len(tries := list(islice(rounds, 2))) < 2:
            return None
        if not can_factor(form, tries[-1]):
            return next(rounds, tries[-1])
        run = finished(Gram(form, stored.H), tries[-1])
    return np.clip(run.alpha, 0, form.upper) if run.optimal else None


def tightened(products: Products, alpha: Vector, held_out: Rows, meter: Meter) -> Iterator[Vector]:
    """The α without these rows at each of SMO's goals, until one is missed. It needs a stored H."""
    if not isinstance(products, Stored):
        return
    form, alpha = products.form, alpha.copy()
    low, high = signed_box(form)
    low[held_out] = high[held_out] = alpha[held_out] = 0
    c = feasible(form, alpha) * form.y
    breakpoints, steps = products.breakpoints(c), len(c) // tuning.SMO_TURNS + 1
    turn = partial(smo, products.H, breakpoints, c, (low, high), equalities=int(form.free))
    for goal in tuning.SMO_GOALS:
        for _ in range(tuning.SMO_STEPS_PER_ROW * tuning.SMO_TURNS):
            meter.work += 2 * steps * len(c)
            if not (violation := turn(goal=goal, budget=steps)) > goal:
                break
        if np.isfinite(c).all():
            yield np.abs(c)
        if not violation <= goal:
            return


def _require_size(form: Form) -> None:
    n, d = form.X.shape
    if not is_tall(form) and n > tuning.KERNEL_ROWS:
        raise InputError(
            f"This {n:,}×{d:,} problem is too large for leave-one-out, which stores the kernel "
            f"matrix of up to {tuning.KERNEL_ROWS:,} rows. Only a linear problem with few columns "
            "can have more. Use a sample of the rows."
        )


def is_tall(form: Form) -> bool:
    """Whether K = ZZᵀ for a Z with fewer columns than rows, so that K need not be stored."""
    return rank_bound(form) < len(form.y)


def can_factor(form: Form, alpha: Vector) -> bool:
    """Whether the active-set method can afford to factor the free rows of this α."""
    return is_tall(form) or int(np.sum((alpha > 0) & (alpha < form.upper))) <= tuning.FACTORED_ROWS
