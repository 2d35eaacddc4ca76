"""The bounds on the optimum, which every verdict has: standard form, kernels and feasibility."""

import math
from decimal import Decimal

import numpy as np
import pytest

from svmcheck.verify import NoProof, verify
from tests.verify.proofs import (
    LINE,
    STEP,
    bounded,
    case,
    holds_up_to,
    one_class,
    pair,
    rejected,
    tube,
    witnessed,
)


def two(X, kernel, alpha, C=None, **witness):
    """Two points at a distance d have α = 2/d² and, with a hard margin, that objective too."""
    witness = {"alpha": [alpha, alpha], "coef": [-alpha, alpha], **witness}
    return case(X, [0, 1], witness, C=C, kernel=kernel)


def sparse(X, columns):
    rows, places = np.nonzero(X)
    entries = {"rows": rows.tolist(), "columns": places.tolist()}
    return {"shape": [len(X), columns], "values": np.array(X)[rows, places].tolist(), **entries}


POLY = {"name": "poly", "gamma": 0.5, "coef0": 1, "degree": 2}
SHIFTED = {"X": [[0], [2]], "y": [0, 1], "witness": {"alpha": [0.75, 0.5], "w": [1]}}
PENALIZED = {"intercept": "penalized", "intercept_scaling": 2}
UNIT = [[1, 0], [0, 1]]
OPTIMA = {
    "hinge": (pair(), 1 / 2),
    "at the bound": (pair(0.25, 0.5, C=0.25), 3 / 8),
    "squared": (pair(0.25, 0.5, C=0.25, loss="squared_hinge"), 1 / 4),
    "squared, past C": (pair(0.375, 0.75, C=0.75, loss="squared_hinge"), 3 / 8),
    "hard": (pair(C=None), 1 / 2),
    "hard and squared": (pair(C=None, loss="squared_hinge"), 1 / 2),
    "hard, stretched": (witnessed(pair(v=0.75, C=None), stretch="4/3"), 1 / 2),
    "hard, no intercept": (
        case([[-1], [2]], [0, 1], {"alpha": [1, 0], "w": [1]}, C=None, intercept="none"),
        1 / 2,
    ),
    "no intercept": (
        case([[1], [2]], [1, 0], {"alpha": [1, 0.75], "w": [-0.5]}, C=1, intercept="none"),
        13 / 8,
    ),
    "penalized": (case(**SHIFTED, C=10, **PENALIZED), 5 / 8),
    "hard and penalized": (case(**SHIFTED, C=None, **PENALIZED), 5 / 8),
    "penalized, B = 1 by default": (
        case([[-10], [1]], [0, 1], {"alpha": [0, 0.5], "w": [0.5]}, C=1, intercept="penalized"),
        1 / 4,
    ),
    "idle row": (
        case(
            [[-1], [1], [5]],
            ["a", "b", "a"],
            {"alpha": [0.25, 0.25, 0], "w": [0.5]},
            C=0.125,
            sample_weight=[2, 2, 0],
        ),
        3 / 8,
    ),
    "w* = 0, by P(0)": (case([[1], [1]], [0, 1], {"alpha": [1, 1], "w": [7]}, C=1), 2),
    "regression": (tube(2, 0.5, C=10, epsilon=1), 1 / 2),
    "one class": (one_class([[1], [3]], [1, 0], [1]), -1 / 2),
    "nu as typed": (one_class([[1]] * 10, ["1/10"] * 10, [1], nu=0.1), -1 / 2),
    "nu-SVC": (witnessed(pair(1, 2, nu=0.5), C=2), -1 / 2),
    "nu-SVC, all it can be": (pair(1, 2, nu=1, sample_weight=[1, 1 + 2**-23]), -2),
    "nu-SVR": (tube(2, 0.5, C=1, nu=0.5, epsilon=7), 3 / 2),
    "poly": (two([[0], [2]], POLY, 0.25), 1 / 4),
    "poly's defaults": (two(LINE, {"name": "poly"}, 0.5), 1 / 2),
    "sparse poly": (two(sparse([[0], [2]], 100_000), POLY, 0.25), 1 / 4),
    "sparse poly of one column": (two(sparse([[0], [2]], 1), POLY, 0.25), 1 / 4),
    "sparse conjunctions": (two(sparse([[1, 1], [1, 0]], 2), "conjunctions", 1), 1),
    "sparse and stored": (two(sparse([[2, 0], [0, 2]], 2), "precomputed", 0.5), 1 / 2),
    "more rows than one block has": (
        case(
            [[-1]] * 101 + [[1]],
            [0] * 101 + [1],
            {"alpha": [0] * 100 + [0.5, 0.5], "coef": [0] * 100 + [-0.5, 0.5]},
            C=1,
            kernel={"name": "poly"},
        ),
        1 / 2,
    ),
    "poly that no theorem covers": (two(UNIT, POLY | {"gamma": 4, "coef0": -1}, 0.125), 1 / 8),
    "conjunctions": (two([[1, 1], [1, 0]], "conjunctions", 1), 1),
    "rbf that is constant": (two(LINE, {"name": "rbf", "gamma": 0}, 1, C=1), 2),
    "rbf on identical rows": (two([[0], [0]], {"name": "rbf", "gamma": 1e300}, 1, C=1), 2),
    "stored": (two([[3, 1], [1, 3]], "precomputed", 0.5), 1 / 2),
    "stored, singular": (two([[1, -1], [-1, 1]], "precomputed", 0.5), 1 / 2),
    "stored, a row of zeros": (two([[0, 0], [0, 4]], "precomputed", 0.5), 1 / 2),
    "lifted": (two(UNIT, "precomputed", 0.5, C=0.5, lift=2**-10), 3 / 4 - 2**-12),
}


@pytest.mark.parametrize(("proof", "optimum"), OPTIMA.values(), ids=OPTIMA)
def test_an_exact_witness_proves_the_optimum_and_not_an_ulp_more(proof, optimum):
    assert "No more is proven" in verify(bounded(proof, optimum, optimum))
    rejected(bounded(proof, math.nextafter(optimum, math.inf), "Infinity"), "lower bound")
    rejected(bounded(proof, "-Infinity", math.nextafter(optimum, -math.inf)), "upper bound")


def tanh(x):
    return 1 - 2 / (Decimal(2 * x).exp() + 1)


@pytest.mark.parametrize("X", [UNIT, sparse(UNIT, 100_000)], ids=["dense", "sparse"])
@pytest.mark.parametrize(
    ("kernel", "square"),
    [
        ({"name": "rbf", "gamma": 0.25}, 2 - 2 * Decimal("-0.5").exp()),
        ({"name": "sigmoid", "gamma": 2, "coef0": 1}, 2 * tanh(3) - 2 * tanh(1)),
        ({"name": "poly", "gamma": 2, "degree": 1.5}, 2 * Decimal(8).sqrt()),
    ],
)
def test_an_irrational_optimum_is_held_between_neighbouring_floats(X, kernel, square):
    optimum = Decimal("0.5") - square / 32  # α = C = ¼, so it is 2C − C²d²/2
    near = float(optimum)
    low = near if near < optimum else math.nextafter(near, 0)
    high = math.nextafter(low, 1)
    proof = two(X, kernel, 0.25, C=0.25)
    verify(bounded(proof, low, high))
    rejected(bounded(proof, high, 1), "lower bound")
    rejected(bounded(proof, 0, low), "upper bound")


def test_a_ball_that_straddles_proves_nothing():
    """The optimum is 7/16 + exp(−2·10³⁰⁰)/16, which no precision tells from 7/16."""
    proof = two(UNIT, {"name": "rbf", "gamma": 1e300}, 0.25, C=0.25)
    verify(bounded(proof, 7 / 16 - STEP, 7 / 16 + STEP))
    rejected(bounded(proof, 0, 7 / 16), "upper bound")


@pytest.mark.parametrize(
    ("proof", "alpha", "clause"),
    [
        (pair(), [-STEP, -STEP], "within its bounds"),
        (pair(), [10 + STEP, 10 + STEP], "within its bounds"),
        (pair(), [0.5, 0.5 + STEP], "equalities"),
        (OPTIMA["idle row"][0], [0.125, 0.25, 0.125], "equalities"),
        (OPTIMA["one class"][0], [1, STEP], "equalities"),
        (OPTIMA["nu as typed"][0], [0.1] * 10, "equalities"),
        (OPTIMA["nu-SVC"][0], [1 - STEP, 1 - STEP], "equalities"),
        (pair(nu=1, sample_weight=[1, 1 + 2**-20]), [1, 1], "equalities"),
        (OPTIMA["nu-SVR"][0], [0, 0.25, 0.25, 0], "equalities"),
    ],
)
def test_an_infeasible_alpha_proves_no_bound(proof, alpha, clause):
    rejected(bounded(witnessed(proof, alpha=alpha), -100, 100), clause)


def test_the_squared_hinge_has_no_box():
    verify(bounded(pair(2, C=1, loss="squared_hinge"), -6, 1))  # D = 4 − 8 − 2


def test_no_bounds_need_no_witness():
    verify(case(LINE, [0, 1], None, C=1) | {"solution": {"w": ["NaN"], "bias": math.nan}})


def test_a_hard_margin_that_is_missed_has_no_finite_objective():
    rejected(bounded(pair(v=1 - STEP, C=None), 0, 1e300), "upper bound")


def test_bounds_are_printed_outwards():
    statement = verify(bounded(pair(), 1 / 3, 2 / 3))
    assert "between 0.333333333333 and 0.666666666667" in statement


def stored(K, lift=0, coef=None, **problem):
    y = [i % 2 for i in range(len(K))]
    form_rows = len(K) * (2 if problem.get("kind") else 1)
    witness = {"alpha": [0] * form_rows, "coef": coef or [0] * form_rows, "lift": lift}
    return bounded(case(K, y, witness, C=1, kernel="precomputed", **problem), 0, "Infinity")


def test_the_lift_must_make_the_matrix_psd():
    holds_up_to(1, lambda k: stored([[1, k], [k, 1]]), "PSD")
    holds_up_to(1 + 2**-12, lambda k: stored([[1, k], [k, 1]], 2**-12), "PSD")
    regression = {"kind": "regression", "epsilon": 0}
    holds_up_to(1 + 2**-13, lambda k: stored([[1, k], [k, 1]], 2**-12, **regression), "PSD")
    rejected(stored([[0, STEP], [STEP, 1]], 2**-10), "PSD")
    rejected(stored([[-1, 0], [0, -1]]), "PSD")
    rejected(stored([[1, 1], [1, 0]]), "PSD")


def test_a_lift_is_small_and_is_printed():
    holds_up_to(2**-10, lambda lift: stored(UNIT, lift), "lift")
    rejected(stored(UNIT, -STEP), "lift")
    rejected(bounded(witnessed(pair(), lift=STEP), 0, 1), "lift")
    assert "0.000977" in verify(stored(UNIT, 2**-10))
    assert "raised" not in verify(stored(UNIT))


def test_an_idle_row_must_be_psd_only_if_it_has_a_coefficient():
    K, weights = [[1, 0, 0], [0, 1, 0], [0, 0, -1]], [1, 1, 0]
    verify(stored(K, sample_weight=weights))
    rejected(stored(K, coef=[0, 0, 1], sample_weight=weights), "PSD")


@pytest.mark.parametrize(
    "kernel",
    [
        {"name": "sigmoid"},
        {"name": "poly", "degree": 1, "coef0": -1},
        {"name": "poly", "degree": 1, "gamma": -1},
        {"name": "poly", "degree": 1.5, "coef0": 1},
    ],
)
def test_a_kernel_that_no_theorem_covers_is_tested(kernel):
    witness = {"alpha": [0] * 5, "coef": [0] * 5}
    proof = case([[0], [1], [2], [3], [4]], [0, 1, 0, 1, 0], witness, C=1, kernel=kernel)
    rejected(bounded(proof, 0, 100), "PSD")


def test_a_matrix_of_low_rank_that_was_rounded_needs_its_lift():
    X = np.random.default_rng(0).normal(size=(30, 3))
    K = ((X @ X.T + (X @ X.T).T) / 2).tolist()
    verify(stored(K, 2**-40))
    rejected(stored(K), "PSD")


def overlapping(X, y, weights, **problem):
    return bounded(case(X, y, {"overlap": weights}, C=None, **problem), "Infinity", "Infinity")


def test_overlap():
    X, y, rbf = [[0], [1], [3]], [1, 0, 1], {"name": "rbf"}
    assert "between Infinity and Infinity" in verify(overlapping(X, y, ["2/3", 1, "1/3"]))
    verify(overlapping([[1], [1], [2]], y, ["1/3", "1/3", 0], kernel=rbf))
    verify(overlapping([[1], [1], [2]], y, [1, 1, 0], kernel={"name": "sigmoid"}))
    verify(overlapping([[1], [2]], [0, 1], [2, 1], intercept="none"))
    rejected(overlapping([[1], [2]], [0, 1], [2, 1], intercept="penalized"), "overlap")
    rejected(overlapping([[1], [2]], [0, 1], [2, 1]), "equalities")
    rejected(overlapping(X, y, [0.5, 1, 0.5]), "overlap")
    rejected(overlapping(X, y, [0, 0, 0]), "overlap")
    rejected(overlapping(X, y, [2, 3, 1], sample_weight=[1, 1, 0]), "equalities")
    rejected(overlapping([[0], [1e-200]], [0, 1], [1, 1], kernel=rbf), "overlap")


def test_an_overlap_must_hold_on_idle_rows_too():
    """A coefficient of 1 on the idle row scores the others −1 and 1."""
    K = [[0, 0, -1], [0, 0, 1], [-1, 1, 0]]
    proof = overlapping(K, [0, 1, 1], [1, 1, 0], kernel="precomputed", sample_weight=[1, 1, 0])
    rejected(proof, "overlap")


def test_a_lift_separates_what_overlaps():
    proof = overlapping([[1, 1], [1, 1]], [0, 1], [1, 1], kernel="precomputed")
    verify(proof)
    with pytest.raises(NoProof):
        verify(witnessed(proof, lift=2**-10))


def test_a_verdict_that_is_no_pass_is_said_to_be_unproven():
    """Anyone can write "fail" beside the true bounds of an optimal model."""
    proof = bounded(pair(), 0.5, 0.5) | {"solution": {"w": [1, 0], "b": 0}}
    assert "not even the verdict" in verify(proof)
