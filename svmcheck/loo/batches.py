"""Refits of a large problem, many at a time: paths propose, SMO tightens, and `Proofs` decides.

The proof takes any proposed multipliers. It runs as follows.

A fold lacks row i, and keeps both classes. Its rows have the losses Lⱼ(m) = Cⱼ·loss(m). A penalised
intercept is one more feature, and then b = 0, as with none.

**A radius.** Take any α in the box with αᵢ = 0, and any b. Let c = αy, s = Σc, w = Σ cⱼφⱼ, and
mⱼ = yⱼ(w·φⱼ + b). Each term of

    G = Σⱼ Lⱼ(mⱼ) − αⱼ(1 − mⱼ) + ½·ridgeⱼαⱼ²

is at least 0, and as Σ αⱼmⱼ = ‖w‖² + bs, the sum is P(w, b) − D(α) + bs. For any optimum (w*, b*),

    P(w, b) ≥ P* + ½‖w − w*‖²             by strong convexity, and
    P* ≥ D(α) + ½‖w − w*‖² − b*s          by the same termwise inequality, at the optimum's margins.

So r = ‖w − w*‖ has r² ≤ G + (b* − b)s. With a free intercept, no loss falls as |b| passes
1 + max|w*·φⱼ|, so some b* is at most 1 + max|w·φⱼ| + rR, where R = max‖φⱼ‖. Hence

    r ≤ √(G + |s|·(1 + |b| + max|w·φⱼ|)) + |s|·R.

G's terms are convex in mⱼ, so the ends of its enclosure bound them. Nothing cancels in their sum,
and a row that is well on its proper side of the margin adds no error at all. The box is C·weight
as rounded. So αⱼ may pass Cⱼ by u·Cⱼ, which costs the second inequality u·ΣCⱼξ*ⱼ ≤ u·P*.

**The sign.** Without a free intercept, f*(xᵢ) is within r‖φᵢ‖ of w·φᵢ. With one, f*(xᵢ) = 0 at
b₀ = −w*·φᵢ, where row j has the margin yⱼw*·(φⱼ − φᵢ), known to within r(‖φⱼ‖ + ‖φᵢ‖). The loss is
convex in b. If it falls as b leaves b₀ in the direction σ = ±1, even with each of those margins
moved adversely, then every optimal b lies that way, and f*(xᵢ) has the sign σ.

**A hard margin** has Σα* = 2P*, which leaving a row out only lowers. So it has the same optima as
the hinge with any C above twice the whole problem's P*, and is treated as that.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.rounding import roundoff
from svmcheck.loo.budget import Meter
from svmcheck.loo.fit import FullFit, tightened
from svmcheck.loo.paths import ends_of_paths
from svmcheck.loo.products import Anchor
from svmcheck.model.arrays import Dense, Mask, Rows, Vector
from svmcheck.solvers.floats import signed_box
from svmcheck.tolerances import BOUND_INFLATION, UNDERFLOW


def settle(fit: FullFit, rows: Rows, meters: Sequence[Meter] | None = None) -> Vector:
    """The sign of each row's margin when it alone is left out, or NaN where none is proven."""
    meters = meters or [Meter() for _ in rows]
    alpha = proposals(fit, rows, meters)
    signs = Proofs(fit.anchor, fit.high, rows, alpha).signs()
    unproven = np.flatnonzero(np.isnan(signs))
    runs = {k: tightened(fit.products, alpha[k], rows[[k]], meters[int(k)]) for k in unproven}
    while better := {k: a for k in unproven if (a := next(runs[k], None)) is not None}:
        tried, alpha = np.array([*better]), np.array([*better.values()])
        signs[tried] = Proofs(fit.anchor, fit.high, rows[tried], alpha).signs()
        unproven = tried[np.isnan(signs[tried])]
    return signs


def proposals(fit: FullFit, rows: Rows, meters: Sequence[Meter] = ()) -> Dense:
    """A line of α for each row left out."""
    fit.prepare()
    y = fit.form.y
    c, work = ends_of_paths(fit.tableau, fit.alpha * y, fit.residual, signed_box(fit.form), rows)
    for meter, of_path in zip(meters, work.tolist(), strict=False):
        meter.work += of_path
    return c * y


class Proofs:
    """Folds that each lack one of the rows, with a line of proposed α for each.

    `whole` is at least the optimal value with all rows. Tables are folds × rows.
    """

    def __init__(self, anchor: Anchor, whole: float, rows: Rows, alpha: Dense) -> None:
        self._form = form = anchor.products.form
        self._anchor, self._whole, self._own = anchor, whole, (np.arange(len(rows)), rows)
        penalty = (2 * whole + UNDERFLOW) * BOUND_INFLATION
        self._cost = np.where(form.active, penalty, 0.0) if form.hard else form.cost
        self._top = form.upper if form.squared else self._cost
        self._alpha = np.clip(alpha, 0, self._top)
        self._alpha[self._own] = 0
        self._c = self._alpha * form.y
        self._g, self._error = anchor.scores(self._c)
        self._size = np.abs(self._g).max(axis=1) + self._error.max(axis=1)
        self._b = self._intercepts() if form.free else np.zeros(len(rows))
        # This covers the few more roundings on the way to any margin.
        self._error += roundoff(8) * (1 + np.abs(self._b) + 2 * self._size)[:, None]

    @cached_property
    def radii(self) -> Vector:
        """At least ‖w − w*‖."""
        square, linear = self._gaps() + roundoff(1) * self._whole, np.zeros(len(self._b))
        if self._form.free:
            s = self._anchor.imbalances(self._c)
            square += s * (1 + np.abs(self._b) + self._size)
            linear = s * self._anchor.products.radius
        return np.asarray((np.sqrt(square) + linear) * BOUND_INFLATION)

    def signs(self) -> Vector:
        """The sign of yᵢf*(xᵢ) at every optimum, or NaN where none is proven."""
        own, y = self._own, self._form.y[self._own[1]]
        score = self._g[own] + self._b
        side = np.where(score > 0, 1.0, -1.0)
        uncertainty = np.outer(self.radii, self._anchor.products.lengths) + self._error
        proven = (
            self._falls(side, uncertainty) if self._form.free else np.abs(score) > uncertainty[own]
        )
        return np.where(proven & np.isfinite(self.radii), y * side, np.nan)

    def _intercepts(self) -> Vector:
        """Any b is sound. This one halves the worst violation of the KKT conditions."""
        form, alpha = self._form, self._alpha
        breakpoints = form.y - self._g - form.ridge * self._c if form.squared else form.y - self._g
        below, above, positive = alpha < self._top, alpha > 0, form.y > 0
        below[self._own] = False
        # Adding `far` excludes the rows that cannot move, and is faster than a mask.
        far = 2 * np.abs(breakpoints).max(axis=1, keepdims=True)
        rising = breakpoints - far * ~((below & positive) | (above & ~positive))
        falling = breakpoints + far * ~((above & positive) | (below & ~positive))
        return np.asarray(rising.max(axis=1) / 2 + falling.min(axis=1) / 2)

    def _gaps(self) -> Vector:
        """At least G."""
        form, alpha = self._form, self._alpha
        shortfall = 1 - form.y * (self._g + self._b[:, None])
        slack = np.maximum(shortfall + self._error, 0)
        terms = alpha * np.maximum(self._error - shortfall, 0)
        if form.squared:  # Cξ² − αξ + α²/4C = C(ξ − α/2C)²
            balanced = form.ridge * alpha
            least = np.maximum(shortfall - self._error, 0)
            miss = np.maximum(slack - balanced, balanced - least) + roundoff(8) * balanced
            terms += self._cost * miss * miss
        else:
            terms += (self._cost * (1 + roundoff(4)) - alpha) * slack
        terms[self._own] = 0
        return np.asarray(terms.sum(axis=1) + 4 * len(self._cost) * UNDERFLOW)

    def _falls(self, side: Vector, uncertainty: Dense) -> Mask:
        """Whether the loss provably falls as b leaves b₀ towards this side."""
        form, own = self._form, self._own
        # How far each score can be ahead of the held-out one, seen from that side.
        ahead = (
            side[:, None] * (self._g - self._g[own][:, None])
            + uncertainty
            + uncertainty[own][:, None]
        )
        towards = np.outer(side, form.y)
        slack = 1 - towards * ahead
        # `uncertainty` is a strict overestimate, so a slack of exactly 0 may be counted either way.
        pull = np.maximum(slack, 0) if form.squared else (slack > 0).astype(float)
        pull[own] = 0
        n = len(self._cost)
        rounding = roundoff(n + 8) * (pull @ self._cost) + n * UNDERFLOW
        return np.asarray((pull * towards) @ self._cost > rounding)
