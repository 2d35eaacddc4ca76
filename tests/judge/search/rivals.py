"""Solutions that are not the optimum, but have a chance of being taken for it."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from svmcheck import InputError, Solution
from svmcheck.arithmetic.form import Form
from svmcheck.model.arrays import dense
from svmcheck.model.problem import changed, coefficient_signs
from tests.examples import INTERCEPTS, LOSSES
from tests.judge.search.problems import GRID, early_stop, optimum, powers, retargeted, vectors
from tests.oracle import fractions

FORMS = ("alpha", "w", "both")


class Model(NamedTuple):
    """In Fractions. w is None with a kernel, and need not be that of the coefficients."""

    coef: np.ndarray
    w: np.ndarray | None
    b: object

    def towards(self, other, share):
        pairs = zip(self, other, strict=True)
        return Model(*(None if own is None else own + share * (far - own) for own, far in pairs))

    def rounded(self, problem, form, *, with_b=True):
        form = "alpha" if self.w is None else form
        alpha = None if form == "w" else self.coef.astype(float) * coefficient_signs(problem)
        w = None if form == "alpha" else self.w.astype(float)
        return Solution(alpha, w, float(self.b) if with_b else None)


def model_of(truth, coef=None, b=None):
    coef, problem = truth.coef if coef is None else coef, truth.problem
    w = coef @ fractions(problem.X) if problem.kernel.name == "linear" else None
    return Model(coef, w, truth.b if b is None else b)


def _levelled(truth, coef):
    """With the b that keeps the mean score."""
    problem, rows = truth.problem, truth.problem.sample_weight > 0
    if problem.intercept != "free":
        return model_of(truth, coef, truth.program.bias * coef.sum())
    return model_of(truth, coef, truth.b + (truth.g - truth.program.K @ coef)[rows].mean())


def another_problem(draw, truth):
    """The optimum for another C, other weights, another loss or intercept, ε or ν."""
    problem, n = truth.problem, len(truth.coef)
    factors = st.sampled_from([1.1, 0.9, 3, 0.3, 1e3, 1e-3])
    changes = [
        st.fixed_dictionaries({"C": factors.map(min(problem.C, 1e6).__mul__)}),
        st.fixed_dictionaries(
            {"sample_weight": vectors(factors | st.just(0), n).map(problem.sample_weight.__mul__)}
        ),
        st.just({"sample_weight": None}),
    ]
    if problem.nu is None:
        changes += [st.just({"loss": loss}) for loss in LOSSES if loss != problem.loss]
        changes += [st.just({"intercept": i}) for i in INTERCEPTS if i != problem.intercept]
    for name in ("epsilon", "nu"):
        if value := getattr(problem, name):
            changes.append(st.fixed_dictionaries({name: factors.map(value.__mul__)}))
    try:
        other = changed(problem, **draw(st.one_of(changes)))
    except InputError:  # a class is lost, or ν is past 1
        return None
    best = optimum(other) if Form(other).nu_is_feasible else None
    return best and model_of(best)


def missed_margins(draw, truth):
    """What a solver leaves when it stops at some KKT violation."""
    targets = truth.program.target
    size = draw(powers(-6, 0)) * float(max(np.ptp(targets), np.ptp(truth.g)) or 1)
    moves = fractions(size * draw(vectors(GRID, len(truth.coef))))[truth.program.rows]
    other = retargeted(
        truth, moves * (truth.program.y if truth.problem.kind == "regression" else 1)
    )
    return other and model_of(other)


def stopped_early(draw, truth):
    return _levelled(truth, early_stop(truth, draw(st.integers(1, 6))))


def wrong_rows(draw, truth):
    """Some of one row's multiplier is on another row of its class."""
    coef, signs = truth.coef.copy(), coefficient_signs(truth.problem)
    if not coef.any():
        return None
    i = draw(st.sampled_from(np.flatnonzero(coef).tolist()))
    j = draw(st.sampled_from(np.flatnonzero(signs == signs[i]).tolist()))
    coef[[i, j]] = coef[[j, i]]
    return _levelled(truth, coef)


def lopsided(draw, truth):
    """Two support vectors of one class have their multipliers on one of them."""
    coef, supports = truth.coef.copy(), np.flatnonzero(truth.coef)
    if not (pairs := [(i, j) for i, j in permutations(supports, 2) if coef[i] * coef[j] > 0]):
        return None
    i, j = draw(st.sampled_from(pairs))
    coef[i], coef[j] = coef[i] + coef[j], 0 * coef[j]
    return _levelled(truth, coef)


def flat_multipliers(draw, truth):
    """Along an eigenvector of the centred K. The least ones move f least."""
    K, n = truth.program.K, len(truth.coef)
    if truth.problem.intercept == "free":
        K = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
    direction = np.linalg.eigh(K.astype(float))[1][:, draw(st.integers(0, n - 1))]
    step = fractions(draw(GRID) * direction) * (np.abs(truth.coef).max() or 1)
    return _levelled(truth, truth.coef + step - step.mean() * (truth.problem.intercept == "free"))


def dust(draw, truth):
    """Every row keeps some multiplier, as in an interior-point method."""
    signs = fractions(coefficient_signs(truth.problem))
    return _levelled(truth, truth.coef + signs * np.abs(truth.coef).max())


def turned_w(draw, truth):
    """w moves along a principal axis of X, and the multipliers stay."""
    own, free = model_of(truth), truth.problem.intercept == "free"
    if own.w is None:
        return flat_multipliers(draw, truth)
    X = dense(truth.problem.X)
    centre = X[truth.problem.sample_weight > 0].mean(axis=0) * free
    axis = np.linalg.svd(X - centre)[2][draw(st.integers(0, X.shape[1] - 1))]
    step = fractions(draw(GRID) * axis) * (np.abs(own.w).max() or 1)
    return Model(own.coef, own.w + step, own.b - step @ fractions(centre))


def rescaled(draw, truth):
    """Reversed, constant or steeper."""
    return _levelled(truth, truth.coef * draw(st.sampled_from([-1, 0, 3])))


def shifted(draw, truth):
    size = max(np.ptp(truth.program.target), np.ptp(truth.g), int(bool(truth.problem.classes)))
    return model_of(truth, b=truth.b + size * draw(st.sampled_from([2, -2])))


RIVALS = (
    another_problem,
    missed_margins,
    stopped_early,
    wrong_rows,
    lopsided,
    flat_multipliers,
    dust,
    turned_w,
    rescaled,
    shifted,
)
