"""Each clause of the two theorems holds at its threshold, and fails just past it."""

from fractions import Fraction

import numpy as np
import pytest

from svmcheck import Kernel, Problem, Solution
from svmcheck.model.case import case_of
from svmcheck.verify import NotProven, verify
from tests.oracle import truth
from tests.verify.proofs import (
    PLANE,
    STEP,
    TOL,
    backward,
    bounded,
    case,
    claiming,
    forward,
    holds_up_to,
    one_class,
    pair,
    rejected,
    tube,
    witnessed,
)

NEAR = "near to an optimum"
SOFT = pair(0.25, 0.5, C=0.25)  # σ* = ½, and any b in [−½, ½] is optimal
ROUGH = pair(31 / 64)  # the gap is 2/64², so r = e = 1/32, and √tol·(σ* − e) = 31/256
FAR_OFF = pair(31 / 64, X=[[99, 0], [101, 0]])
STRETCHED = witnessed(pair(v=31 / 32, C=None), stretch="32/31")  # r = 1/32
ROUGH_TUBE = witnessed(tube(8, 3, C=3, epsilon=0), w=[385 / 64, 0])  # w* = 6, and r = 1/64
NU = witnessed(pair(1, 2, nu=0.5), C=2, rho=2)
ROUGH_NU = witnessed(NU, w=[33 / 16, 0])  # e = 1/16 and ρ − e = 2: E = 3/32, and r = 1/16
ONE_CLASS = one_class([[1, 0], [3, 0]], [1, 0], [1, 0])  # σ* = 1, and b is in [−3, −1]
CENTRED_CLASS = one_class([[-2, 0], [2, 0]], [0.5, 0.5], [0, 0])  # w* = 0, and T = R = 2
BLIND_NU = witnessed(pair(0.5, 0, X=[[2, 0], [2, 0]], nu=0.5), rho=0)  # w* = 0, and R = 2


def constant(C):
    """Three rows in one place: f* = 1, and the objective is 2C."""
    return case([[1, 0]] * 3, [1, 1, 0], {"alpha": [C / 2, C / 2, C], "w": [0, 0]}, C=C)


def nu_four(left, right, v, rho):
    """The rows at ±1 are bounded and the outer ones idle, so w* = 2 has many ρ, and many b."""
    X, witness = [[left, 0], *PLANE, [right, 0]], {"alpha": [0, 1, 1, 0], "w": [v, 0], "rho": rho}
    return case(X, [0, 0, 1, 1], witness, nu=0.5)


def mostly_fitted(v, **problem):
    """f* = x + 1 and ε = ¼. Three rows are on f*, so the median residual is 0."""
    witness = {"alpha": [0, 0.5, 0, 0, 0, 0.5, 0, 0, 0, 0], "w": [v, 0]}
    X, t = PLANE + [[0, 0]] * 3, [-0.25, 2.25, 1, 1, 1]
    return case(X, t, witness, kind="regression", C=1, **problem)


@pytest.mark.parametrize(
    ("proof", "w", "b"),
    [
        (pair(), 1, 1 / 8),
        (pair(), 1, -1 / 8),
        (pair(C=None), 1, 1 / 8),
        (pair(X=[[-3, 0], [-1, 0]], C=None), 1, 2 + 1 / 8),
        (pair(0.25, 0.5, C=0.25, loss="squared_hinge"), 0.5, 1 / 16),
        (pair(0.25, 0.5, C=0.25, intercept="penalized"), 0.5, 1 / 16),
        (pair(0.25, 0.5, C=0.25, intercept="none"), 0.5, 1 / 16),
        (SOFT, 0.5, 1 / 2 + 1 / 16),
        (SOFT, 0.5, -1 / 2 - 1 / 16),
        (ROUGH, 1, 31 / 256 - 2 / 32),
        (pair(31 / 64, intercept="none"), 1, 31 / 256 - 1 / 32),
        (witnessed(FAR_OFF, centred=True), 1, -100 - 15 / 256),
        (pair(31 / 256, 0.5, X=[[-2, 0], [2, 0]]), 0.5, 31 / 256 - 2 / 32),  # r = 1/64, and R = 2
        (STRETCHED, 31 / 32, 30 / 256 - 2 / 32),
        (constant(1), 0, 64 / 63 - STEP / 2),  # past the margin, 1 + δ is compared relatively
        (tube(8, 3.75, C=100, epsilon=0.5), 7.5, 1 / 16),  # the margin is ε
        (tube(8, 3, C=3, epsilon=0), 6, 2 + 1 / 4),  # the median residual, 2
        (tube(8, 0.5, C=100, epsilon=7), 1, 1 / 8),  # σ* is less than the margin
        (tube(100, 50, C=1000, epsilon=0), 100, 1 / 8),  # a perfect fit: S/100
        (tube(10_000, 4999.5, C=10**5, epsilon=1), 9999, 100 / 8),  # just still perfect
        (tube(9_999, 4999, C=10**5, epsilon=1), 9998, 1 / 8),
        (tube(0, 0, C=1, epsilon=0), 0, TOL / 100 - STEP / 2),  # no targets to scale by: S = 1
        (tube(0, 0, C=1, epsilon=2, loss="squared_hinge"), 0, 2 + 2 * TOL),
        (tube(8, 3, C=6, nu=0.5), 6, 1 / 4),  # ε* = 2
        (tube(100, 50, C=1000, epsilon=0) | {"y": [900, 1100]}, 100, 1000 + 1 / 8),  # S = 100
        (mostly_fitted(1, epsilon=0.25), 1, 1 + 1 / 32),
        (mostly_fitted(1, nu=0.2), 1, 1 + 1 / 32),
        # v is r from w*. That takes r off ε or the residual, and leaves 2r in a score.
        (mostly_fitted(257 / 256, nu=0.2), 257 / 256, 1 + (1 / 4 - 2 / 256) / 8 - 2 / 256),
        (ROUGH_TUBE, 385 / 64, 127 / 64 + (2 - 3 / 64) / 8 - 2 / 64),
        (nu_four(-3, 3, 2, 4), 0.5, 1 / 2 + 1 / 8),
        (nu_four(-3, 3, 2, 4), 0.5, -1 / 2 - 1 / 8),
        # r = 1/128 and e = 5r. The inner rows have |f*| ≤ 1, so E = (2e + r)/(ρ − e) = 11/509.
        (nu_four(-5, 3, 257 / 128, 257 / 64), 0.5, 5 / 8 - 11 / 509 - STEP / 2),
        (nu_four(-3, 5, 257 / 128, 257 / 64), 0.5, -5 / 8 + 11 / 509 + STEP / 2),
        (ONE_CLASS, 1, -3 - 1 / 8),
        (one_class([[2, 0], [2, 0]], [1, 0], [2, 0]), 2, -4 - 4 * TOL),  # constant: tol·|b*|
        (CENTRED_CLASS, 0, 2**-46),
        (NU, 1, 1 / 8),
        (ROUGH_NU, 1, 15 / 128 - 3 / 32),
        (BLIND_NU, 0, TOL),
    ],
)
def test_forward_the_scores(proof, w, b):
    holds_up_to(b, lambda b: forward(proof, w=[w, 0], b=b), f"{NEAR}|rho")


@pytest.mark.parametrize(
    ("proof", "w", "b", "aside"),
    [
        (pair(), 1, 0, 1 / 8),
        (ROUGH, 1, 0, 31 / 256 - 1 / 32),
        (STRETCHED, 31 / 32, 0, 30 / 256 - 1 / 32),
        (constant(1), 0, 1, 2 / 8),  # √(2D) = 2
        (constant(1 / 16), 0, 1, 1 / 8),  # yard/R = 1
        (constant(1 / 16) | {"X": [[0, 0]] * 3}, 0, 1, 1 / 16),  # R = 0 leaves √(2D) = ½
        (one_class([[2, 0], [2, 0]], [1, 0], [2, 0]), 2, -4, 2 / 8),
        (CENTRED_CLASS, 0, 0, 2**-47),
        (ROUGH_NU, 1, 0, 15 / 128 - 1 / 16),
        (BLIND_NU, 0, 0, TOL / 2),
    ],
)
def test_forward_a_direction_that_no_row_spans(proof, w, b, aside):
    holds_up_to(aside, lambda x: forward(proof, w=[w, x], b=b), f"{NEAR}|rho")


def test_forward_states_what_it_found():
    statement = verify(forward(pair(), w=[1, 1 / 32], b=1 / 16))
    assert "within 0.0625 of an optimum\n(0.125 is allowed" in statement
    assert "w is within 0.0313" in statement


def test_forward_compares_a_far_score_relatively_and_ignores_an_idle_row():
    witness = {"alpha": [0.5, 0.5, 0], "w": [1]}
    verify(forward(case([[-1], [1], [64]], [0, 1, 1], witness, C=10), w=[17 / 16], b=0))
    idle = case(
        [*PLANE, [0, 64]], [0, 1, 1], witness | {"w": [1, 0]}, C=10, sample_weight=[1, 1, 0]
    )
    statement = verify(forward(idle, w=[1, 1 / 16], b=0))  # on the idle row f = 4, and f* = 0
    assert "On every training row of positive weight, f is within 0 of" in statement


def test_the_statement_says_that_nu_svc_is_compared_at_margin_one():
    """At C = 1 this optimum has w* = 2, and the model has w = 1."""
    assert "scaled to a margin of 1" in verify(forward(pair(1, 2, nu=1), w=[1, 0], b=0))


def test_a_vanishing_optimum_is_not_measured_in_the_scale_of_the_witness():
    """At C = 1, w* = 2⁻⁸⁰. A small C in the witness makes every length as small as one likes."""
    C, X = 2**-100, [[0, 0], [2**-80, 0], [0, 9], [0, 9]]
    witness = {"alpha": [C] * 4, "w": [C * 2**-80, 0], "C": C}
    proof = case(X, [0, 1, 0, 1], witness, nu=1)
    statement = verify(forward(proof, w=[0, 0], b=0))
    assert statement.endswith("|f| <= 0. |w| <= 0. w* is 0 to 2^-70 of its terms.")


def test_an_optimum_counts_as_constant_only_up_to_the_level():
    """w* = 2C·x, so f* reaches ±2C·x². Its terms are about 4C."""

    def level(x, C):
        X = [[-x, 1], [x, 1], [0, -1], [0, -1]]
        witness = {"alpha": [C] * 4, "w": [2 * C * x, 0]}
        return forward(case(X, [0, 1, 0, 1], witness, C=C), w=[0, 0], b=0)

    verify(level(2**-15, 2**-4))
    rejected(level(2**-14, 2**-4), NEAR)  # they do not cancel enough
    verify(level(2**-17, 8))
    rejected(level(2**-16, 8), NEAR)  # they do, but the scores are not small beside the margin


def test_an_optimum_that_is_merely_tiny_is_not_constant():
    rejected(forward(pair(2**-40, 2**-39, C=2**-40), w=[0, 0], b=0), NEAR)


def test_an_optimum_counts_as_zero_only_up_to_the_level():
    """With v = x the radius is x too, and the terms are 2 long."""

    def around(x):
        return forward(witnessed(CENTRED_CLASS, w=[0, x]), w=[0, 0], b=0)

    holds_up_to(2**-70, around, NEAR, 2**-80)


@pytest.mark.parametrize(
    "proof",
    [
        pair(2**-10, 0, C=2**-10),
        pair(2**-50, 2**-29, X=[[-(2**20), 0], [2**20, 0]], C=2**-50),
        pair(1, 2**-19, X=[[-(2**-20), 0], [2**-20, 0]], C=1),
        tube(1, 2**-40, C=2**-40, epsilon=0),
    ],
    ids=["a constant witness", "long rows", "short rows", "regression"],
)
def test_an_optimum_that_is_merely_flat_is_not_taken_for_constant(proof):
    rejected(forward(proof, w=[0, 0], b=0), NEAR)


def test_a_witness_of_zero_does_not_make_a_negative_optimum_vanish():
    rejected(forward(witnessed(ONE_CLASS, w=[0, 0]), w=[0, 0], b=0), NEAR)


def test_rows_at_the_origin_do_not_excuse_a_w_where_the_optimum_has_none():
    proof = BLIND_NU | {"X": [[0, 0], [0, 0]]}
    verify(forward(proof, w=[0, 0], b=0))
    rejected(forward(proof, w=[1, 0], b=0), "rho")


def test_a_rough_witness_does_not_show_that_a_fit_is_perfect():
    """The residuals of f* may be 1/16, which is more than S/10⁴."""
    alpha = 50 - 1 / 64
    rough = witnessed(tube(100, 50, C=1000, epsilon=0), alpha=[0, alpha, alpha, 0])
    rejected(forward(rough, w=[100, 0], b=0), NEAR)


def test_the_median_residual_is_that_of_the_nearest_optimum():
    """w* = 8, and any b in [−3, 1] is optimal. At b = −½ the residuals are 2½, 3½, 1½ and 10½."""
    X, witness = [[-1], [-1], [1], [1]], {"alpha": [0, 0, 2, 2, 2, 2, 0, 0], "w": [8]}
    proof = case(X, [-11, -12, 9, 18], witness, kind="regression", C=2, epsilon=0)
    holds_up_to(3 / 8, lambda x: forward(proof, w=[8 + x], b=-0.5), NEAR)


@pytest.mark.parametrize("sign", [-1, 1])
def test_at_a_large_rho_the_outer_rows_bound_b(sign):
    """At w = ¼ they allow |b| ≤ ¼, where the inner rows allow ¾."""
    verify(forward(nu_four(-5, 5, 2, 8), w=[0.25, 0], b=sign / 4))
    rejected(forward(nu_four(-5, 5, 2, 8), w=[0.25, 0], b=sign / 2), NEAR)


def test_a_rho_past_the_outer_rows_is_not_believed():
    verify(forward(nu_four(-3, 3, 2, 12), w=[1 / 3, 0], b=0))
    rejected(forward(nu_four(-3, 3, 2, 12), w=[1 / 6, 0], b=0), NEAR)


def test_centring_counts_only_where_b_absorbs_a_shift():
    rejected(forward(FAR_OFF, w=[1, 0], b=-100), NEAR)
    rough = pair(31 / 64, X=[[-1, 100], [1, 100]], intercept="none")
    rejected(forward(witnessed(rough, centred=True), w=[1, 0], b=0), NEAR)


def test_a_penalized_intercept_may_not_use_the_room_that_a_hard_margin_leaves():
    """w* = b* = ½, though any b up to 4 meets both margins. δ is compared with 1 + δ."""
    witness = {"alpha": [0, 0.5], "w": [0.5]}
    proof = case([[-10], [1]], [0, 1], witness, C=None, intercept="penalized")
    holds_up_to(1 / 2 + 1 / 7 - STEP / 2, lambda b: forward(proof, w=[0.5], b=b), NEAR)


def test_the_model_may_expand_w_over_other_rows_than_the_witness():
    witness, kernel = {"alpha": [0.5, 0.5, 0], "coef": [-0.5, 0.5, 0]}, {"name": "poly"}
    proof = case([[-1], [1], [1]], [0, 1, 1], witness, C=10, kernel=kernel)
    assert "w is within 0.0313" in verify(forward(proof, alpha=[0.5, 0, 0.5 + 1 / 32], b=0))


def test_a_pass_needs_a_finite_objective():
    rejected(forward(pair(v=0.5, C=None), w=[1, 0], b=0), "upper bound")


def test_pulls_that_agree_to_rounding_are_tied():
    """The heavier positive class puts the one optimal b at ½."""

    def heavier(excess):
        return forward(pair(0.25, 0.5, C=0.25, sample_weight=[1, 1 + excess]), w=[0.5, 0], b=0)

    holds_up_to(2**-22, heavier, NEAR)


@pytest.mark.parametrize("x", [1, 1 / 64])
def test_a_light_row_is_no_rounding(x):
    C, w = 0.25 / x**2, [0.5 / x]
    witness = {"alpha": [C, C, 0], "w": w}
    proof = case([[-x], [x], [x]], [0, 1, 1], witness, C=C, sample_weight=[1, 1, 2**-23])
    verify(forward(proof, w=w, b=0.5))
    rejected(forward(proof, w=w, b=0), NEAR)


def test_a_tie_does_not_free_the_intercept_of_one_class():
    alpha = [1, str(2 * Fraction("0.999999999") - 1)]
    proof = one_class([[1], [3]], alpha, [str(1 + 3 * Fraction(alpha[1]))], nu=0.999999999)
    verify(forward(proof, w=[4], b=-12))
    rejected(forward(proof, w=[4], b=-100), NEAR)


@pytest.mark.parametrize(("rho", "w"), [(0, 1), (2, 1), (4, 0.5)])
def test_the_largest_nu_has_any_rho_from_the_margin_on(rho, w):
    proof = witnessed(pair(1, 2, nu=1), rho=rho)
    verify(forward(proof, w=[w, 0], b=0))
    rejected(forward(proof, w=[1.5 - w, 0], b=0), NEAR)


@pytest.mark.parametrize(
    ("proof", "w", "b", "clause"),
    [
        (pair(), 1, TOL, "the miss"),
        (pair(C=None), 1, -TOL, "the miss"),
        (SOFT, 0.5, 0.5 + TOL, "the miss"),  # rows at the bound may be inside the margin
        (pair(0.25, 0.5, C=0.25, loss="squared_hinge"), 0.5, TOL, "the miss"),
        (pair(0.25, 0.5, C=0.25, intercept="none"), 0.5, TOL, "the miss"),
        (tube(8, 3.75, C=100, epsilon=0.5), 7.5, TOL / 2, "the miss"),
        (witnessed(tube(8, 3, C=6, nu=0.5), epsilon=2), 6, 2 * TOL, "the miss"),
        (ONE_CLASS, 1, -3 - 2 * TOL, "span at least"),  # f* ranges over 2
        (pair(nu=0.5), 1, TOL - STEP, "span at least"),  # mass = 1 < 2(1 − Δ/2)
    ],
)
def test_backward_the_kkt_conditions(proof, w, b, clause):
    holds_up_to(b, lambda b: backward(proof, w=[w, 0], b=b), clause)


def test_backward_states_what_it_found():
    statement = verify(backward(pair(), alpha=[0.5, 0.5], b=1 / 128))
    assert "within 0.00782 of the exact" in statement
    assert "at most 0.0157" in statement


def test_backward_each_kind_of_miss():
    def inside(x):
        witness = {"alpha": [0.5, 0.5, 0], "w": [1]}
        return backward(case([[-1], [1], [1 - x]], [0, 1, 1], witness, C=10), w=[1], b=0)

    def beyond(x):
        return backward(pair(), [0.5 + x / 2] * 2, w=[1 + x, 0], b=0)

    holds_up_to(TOL, inside, "the miss")
    holds_up_to(TOL, beyond, "the miss")
    holds_up_to(TOL, lambda x: backward(pair(), [0.5 + x / 2] * 2, w=[1, 0], b=0), "the miss")


def test_backward_a_hard_margin_has_no_bound_that_excuses_a_miss():
    hard = pair(2, 2, X=[[-0.5, 0], [0.5, 0]], C=None)
    holds_up_to(TOL, lambda x: backward(hard, [2 - 2 * x] * 2, b=0), "the miss")


def test_backward_a_penalized_intercept_follows_from_the_multipliers():
    """b′ = 4(α₂ − α₁), so a change of α₁ by x moves f′ by 4x."""
    witness = {"alpha": [0.75, 0.5], "w": [1]}
    proof = case([[0], [2]], [0, 1], witness, C=10, intercept="penalized", intercept_scaling=2)
    holds_up_to(TOL / 4, lambda x: backward(proof, [0.75 + x, 0.5], w=[1], b=-1), "the miss")


def test_backward_the_clause_on_w():
    """x² ≤ (1 + x²)/64 up to 1/√63."""
    holds_up_to(0.12598, lambda x: backward(pair(), w=[1, x], b=0), "w is near to that of", 1e-5)


def test_backward_an_alpha_beside_w_is_held_to_the_nearby_one():
    def lowered(x):
        return backward(pair(), alpha=[0.5, 0.5 - x], w=[1, 0], b=0)

    holds_up_to(1 / 17 - STEP / 2, lowered, "alpha is near")  # x ≤ 4·tol·(1 − x)


def test_backward_costs_may_be_rounded_to_float32():
    def nearby(x):
        return backward(SOFT, [0.25 * (1 + x)] * 2, w=[0.5, 0], b=0)

    holds_up_to(2**-21, nearby, "within its bounds")
    holds_up_to(-(2**-21), nearby, "the miss")


def test_backward_the_guard():
    """w* = ⅛, so f* ranges over ¼. By its objective alone, 15/128 < (1 − Δ/2)/8, over ⅛."""
    small = pair(1 / 16, 1 / 8, C=1 / 16)
    blind = witnessed(small, alpha=[0, 0])
    for proof, limit in (small, TOL / 4), (blind, TOL / 8 - STEP):
        verify(backward(proof, [1 / 16] * 2, w=[1 / 8 + limit, 0], b=0))
        rejected(backward(proof, [1 / 16] * 2, w=[1 / 8 + limit + STEP, 0], b=0), "span at least")


def test_backward_the_guard_allows_for_the_radius():
    """v = 1 + 1/4 has P = 25/32 − 5/4, so r = 1/4 and e = 3/4: the range is at least 5/2 − 3/2."""
    rough = witnessed(ONE_CLASS, w=[1.25, 0])
    holds_up_to(TOL, lambda x: backward(rough, w=[1, 0], b=-1 + x), "span at least")


def test_backward_an_exact_constant_needs_no_guard():
    verify(backward(witnessed(constant(1), alpha=[0, 0, 0]), [0.5, 0.5, 1], w=[0, 0], b=1))
    rejected(backward(constant(1), w=[0, 0], b=1 + STEP), "span at least")


def test_backward_nu_svc_must_beat_zero():
    rejected(backward(pair(v=2, nu=0.5), w=[1, 0], b=TOL / 2), "span at least")


def test_backward_the_largest_nu_proves_no_range():
    rejected(backward(pair(nu=1, sample_weight=[0.5, 0.5]), w=[1, 0], b=TOL / 2), "span at least")


def test_backward_nu_svr_may_leave_mass_unused_only_without_a_tube():
    proof = witnessed(tube(1, 0.5, C=10, nu=0.5), alpha=[2.25, 2.75, 2.75, 2.25])
    verify(backward(witnessed(proof, epsilon=0), [0, 0.5, 0.5, 0], w=[1, 0], b=0))
    rejected(backward(witnessed(proof, epsilon=STEP), [0, 0.5, 0.5, 0], w=[1, 0], b=0), "equal")
    rejected(backward(witnessed(proof, epsilon=0), [3, 3.5, 3.5, 3], w=[1, 0], b=0), "equal")


@pytest.mark.parametrize(("theorem", "b"), [(forward, 0.87), (backward, 0.85)])
def test_a_pass_in_balls(theorem, b):
    """α = C = ¼ gives g = ±(1 − 1/e)/4 = ±0.158, so |b| ≤ 0.842 is optimal."""
    witness = {"alpha": [0.25, 0.25], "coef": [-0.25, 0.25]}
    proof = case([[0], [1]], [0, 1], witness, C=0.25, kernel={"name": "rbf"})
    verify(theorem(proof, alpha=[0.25, 0.25], b=b - 0.009))
    rejected(theorem(proof, alpha=[0.25, 0.25], b=b), f"{NEAR}|span at least")


def test_the_model_is_scored_without_the_lift_and_the_optimum_with_it():
    """With K = 64·I and α = 1/128, f = ±½ and f′ = ±½(1 + lift)."""
    witness = {"alpha": [1 / 128] * 2, "coef": [-1 / 128, 1 / 128], "lift": 2**-10}
    proof = case([[64, 0], [0, 64]], [0, 1], witness, C=1 / 128, kernel="precomputed")
    assert "within 0.000489" in verify(backward(proof, alpha=[1 / 128] * 2, b=0))


def scores(training=(-1, 1), probe=None, value=None):
    probed = {"probes": [probe], "at_probes": [value]} if probe else {}
    return {"training": list(training), **probed}


def test_scores_alone():
    def alone(*samples, proof=None):
        return forward(proof or pair(), decision_function=scores(*samples))

    assert "Nothing is proven at other points" in verify(alone())
    holds_up_to(1 / 8, lambda x: alone((-1, 1 - x)), NEAR)
    holds_up_to(1 / 8, lambda x: alone((-1, 1), [0, 5], x), NEAR)
    # The probe's own length counts: E = e + 2r = 3/32.
    holds_up_to(31 / 256 - 3 / 32, lambda x: alone((-1, 1), [0, 2], x, proof=ROUGH), NEAR)


def test_scores_alone_with_a_function_that_fits_them():
    def probed(aside, value):
        proof = witnessed(pair(), probed={"w": [1, aside], "b": "0/1"})
        return forward(proof, decision_function=scores(probe=[0, 4], value=value))

    holds_up_to(1 / 8, lambda x: probed(x, 4 * x), NEAR)
    holds_up_to(1 / 8, lambda x: probed(1 / 16, 1 / 4 + x), NEAR)


def test_outputs_must_agree_with_the_coefficients():
    def model(**outputs):
        return forward(pair(), w=[1, 0], b=0, **outputs)

    def labelled(label):
        return lambda x: model(predict=scores(probe=[x, 0], value=label))

    holds_up_to(TOL, lambda x: model(decision_function=scores((-1, 1 - x))), "outputs")
    holds_up_to(1, lambda x: model(decision_function=scores((-1, 1), [63, 0], 63 + x)), "outputs")
    holds_up_to(TOL, labelled(-1), "outputs")
    holds_up_to(-TOL, labelled(1), "outputs")
    holds_up_to(TOL, labelled(0), "outputs")
    verify(forward(pair(), decision_function=scores(), predict=scores()))
    rejected(forward(pair(), decision_function=scores(), predict=scores((1, 1))), "outputs")


def test_the_score_of_an_idle_row_is_held_to_the_coefficients_and_not_to_the_optimum():
    witness = {"alpha": [0.5, 0.5, 0], "w": [1]}
    proof = case([[-1], [1], [0]], [0, 1, 1], witness, C=10, sample_weight=[1, 1, 0])
    verify(forward(proof, decision_function=scores((-1, 1, 5))))
    rejected(forward(proof, w=[1], b=0, decision_function=scores((-1, 1, 5))), "outputs")


def test_labels_beside_scores_alone_are_held_to_the_scores():
    """f* = ±¼ + b for |b| ≤ ¾. The witness has no b, and so has other labels."""
    flat, shifted = pair(1 / 8, 1 / 4, C=1 / 8), scores((0.25, 0.75))
    verify(forward(flat, decision_function=shifted, predict=scores((1, 1))))
    rejected(forward(flat, decision_function=shifted, predict=scores()), "outputs")


def test_parts():
    def whole(verdict, *parts):
        return {"proof": {"version": 1, "verdict": verdict, "tol": TOL}, "parts": list(parts)}

    good, bounds_only = forward(pair(), w=[1, 0], b=0), bounded(pair(), 0, 1)
    assert "in 2 parts" in verify(whole("pass", good, good))
    verify(whole("fail", good, bounds_only))
    rejected(whole("pass", good, bounds_only), "every part")
    rejected(whole("pass", good, claiming(good, tol=0.25)), "every part")
    named = claiming(bounded(pair(), 1, 1), name="cat")
    rejected(whole("fail", good, named), "'cat'.*\nNot shown: the lower bound")


FORMS = [
    *({"loss": "hinge", "intercept": b} for b in ("free", "none", "penalized")),
    *({"loss": "squared_hinge", "intercept": b} for b in ("free", "none", "penalized")),
    {"kind": "regression", "epsilon": 0.25},
    {"kind": "regression", "epsilon": 0.25, "loss": "squared_hinge", "intercept": "penalized"},
    {"kind": "one_class", "nu": 0.375},
]


@pytest.mark.parametrize("kernel", ["linear", "conjunctions", Kernel("poly", degree=2, coef0=1)])
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_the_exact_optimum_of_a_random_problem(form, kernel):
    rng = np.random.default_rng(1)
    X, weights = rng.normal(size=(9, 2)) + 1, [1, 2, 0, 0.5, 1, 3, 1, 1, 0.75]
    y = X[:, 0] + rng.normal(size=9) - 1
    y = y if "kind" in form else y > 0
    problem = Problem(X, y, 2, kernel, sample_weight=weights, intercept_scaling=1.5, **form)
    best = truth(problem)
    exact, coef = best.alpha, best.alpha * best.program.y
    witness = {"alpha": [*map(str, exact)], "nearby": [*map(str, exact)], "coef": [*map(str, coef)]}
    alpha = (best.coef if "kind" in form else exact).astype(float)
    bounds = [np.nextafter(float(best.objective), end).item() for end in (-np.inf, np.inf)]
    for theorem in "forward", "backward":
        proof = {"version": 1, "verdict": "pass", "theorem": theorem, "tol": 0.01}
        proof |= {"objective_bounds": bounds, "witness": witness}
        verify(case_of(problem, Solution(alpha, b=float(best.b))) | {"proof": proof})
        with pytest.raises(NotProven):
            verify(case_of(problem, Solution(alpha, b=float(best.b) + 5)) | {"proof": proof})
