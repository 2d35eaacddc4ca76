"""Regression, one-class and ν problems, against programs written apart from the product."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from svmcheck import InputError, Kernel, Problem, Solution, check, leave_one_out, solve

GRID = st.integers(-8, 8).map(lambda k: k / 4)
RNG = np.random.default_rng(0)
X = RNG.normal(size=(30, 3)) + 1
T = X @ [1, -2, 0.5] + RNG.normal(size=30)
S = RNG.choice([0, 0.5, 1, 2], 30)


@st.composite
def problems(draw):
    n = draw(st.integers(2, 8))
    X, y = draw(arrays(float, (n, 2), elements=GRID)), draw(arrays(float, n, elements=GRID))
    weights = np.append(1, draw(arrays(float, n - 1, elements=st.sampled_from([1, 0, 0.3, 4]))))
    kernel = draw(st.sampled_from([Kernel(), Kernel("poly", degree=2, coef0=1)]))
    shared = {"C": draw(st.sampled_from([1, 0.1, 30])), "kernel": kernel, "sample_weight": weights}
    if draw(st.booleans()):
        return Problem(X, kind="one_class", nu=draw(st.sampled_from([0.5, 0.1, 0.9])), **shared)
    return Problem(
        X,
        y + draw(st.sampled_from([0, 1000])),
        kind="regression",
        epsilon=draw(st.sampled_from([0.1, 0, 1])),
        loss=draw(st.sampled_from(["hinge", "squared_hinge"])),
        intercept=draw(st.sampled_from(["free", "none", "penalized"])),
        **shared,
    )


@settings(max_examples=50)
@given(problems())
def test_an_exact_optimum_passes_and_the_default_solver_agrees(problem):
    exact = solve(problem, "exact")
    # Rows that are one point, in a tube that holds them all, leave no length to measure w by.
    unmeasured = not (
        exact.objective > 1e-300 or np.ptp(problem.X[problem.sample_weight > 0], axis=0).any()
    )
    assert check(problem, exact).verdict in ("pass", "inconclusive" if unmeasured else "pass")
    assert solve(problem).objective == pytest.approx(exact.objective, rel=2e-9, abs=1e-300)
    assert check(problem, Solution(exact.alpha, b=exact.b)).verdict != "fail"


@settings(max_examples=40)
@given(problems(), st.data())
def test_the_bounds_hold_for_any_solution(problem, data):
    exact = solve(problem, "exact")
    size = data.draw(st.sampled_from([1e-9, 1e-3, 0.1, 1, 100]))
    noise = size * data.draw(arrays(float, len(exact.alpha) + 1, elements=GRID))
    result = check(problem, Solution(exact.alpha + noise[1:], b=exact.b + noise[0]))
    low, high = result.objective_bounds
    assert low <= exact.objective_bounds.high
    assert exact.objective_bounds.low <= high
    assert (
        result.b_bounds.low <= exact.b_interval.low <= exact.b_interval.high <= result.b_bounds.high
    )


def textbook(kind, nu=None):
    """The optimum of the primal as papers state it. A ν-SVC is scaled to a margin of 1."""
    w, b, level = cp.Variable(3), cp.Variable(), cp.Variable(nonneg=True)
    f = X @ w + b
    loss = {
        "regression": S @ cp.pos(cp.abs(T - f) - (level if nu else 0.4))
        + (nu or 0) * level * S.sum(),
        "one_class": S @ cp.pos(-f) + (nu or 0) * b * S.sum(),
        "classification": S @ cp.pos(level - cp.multiply(np.sign(T), f))
        - (nu or 0) * level * S.sum(),
    }[kind]
    value = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + loss)).solve(cp.CLARABEL)
    margin = level.value if kind == "classification" else 1
    return value, Solution(w=w.value / margin, b=b.value / margin)


@pytest.mark.parametrize("method", ["auto", "exact", "primal", "dual"])
@pytest.mark.parametrize(
    "form", [{"kind": "regression", "epsilon": 0.4}, {"kind": "one_class", "nu": 0.3}]
)
def test_every_method_solves_the_textbook_problem(form, method):
    value, solution = textbook(form["kind"], form.get("nu"))
    best = solve(Problem(X, T, sample_weight=S, **form), method)
    assert best.objective == pytest.approx(value, rel=1e-6)
    assert best.decision_function(X) == pytest.approx(X @ solution.w + solution.b, abs=1e-3)


@pytest.mark.parametrize("kind", ["classification", "regression", "one_class"])
def test_w_alone_passes_for_its_own_nu_only(kind):
    solution, y = textbook(kind, 0.5)[1], np.sign(T) if kind == "classification" else T
    results = [
        check(Problem(X, y, sample_weight=S, kind=kind, nu=nu), solution) for nu in (0.5, 0.25)
    ]
    assert [result.verdict for result in results] == ["pass", "fail"]
    assert "nu-property" in {finding.claim for finding in results[0].findings}


def test_the_tolerance_scales_with_the_targets():
    for scale in (1, 1000):
        problem = Problem(X, scale * T, scale, kind="regression", epsilon=0.5 * scale)
        best = solve(problem)
        verdicts = [
            check(problem, Solution(best.alpha, b=best.b + scale * d)) for d in (0.002, 0.03)
        ]
        assert [result.verdict for result in verdicts] == ["pass", "fail"]


def test_rows_are_the_users():
    problem = Problem(X, T, kind="regression", epsilon=0.4)
    best = solve(problem)
    result = check(problem, Solution(best.alpha, b=best.b + 1))
    residuals = T - best.decision_function(X) - 1
    assert result.slack == pytest.approx(np.maximum(abs(residuals) - 0.4, 0))
    assert {*result.support_vectors.free, *result.support_vectors.bounded} == {
        *np.flatnonzero(best.alpha)
    }
    (found,) = (f for f in result.findings if f.claim == "complementary-slackness")
    assert f"y − f(x) = {residuals[found.worst_rows[0]]:.4g}" in found.sentence


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Problem(X, T, kind="regression"), "needs epsilon"),
        (lambda: Problem(X, T > 0, epsilon=1), "only to regression"),
        (lambda: Problem(X, T, kind="regression", epsilon=-1), "at least 0"),
        (lambda: Problem(X, T * np.nan, kind="regression", nu=0.5), "nan in row 0"),
        (lambda: Problem(X, kind="one_class", nu=1), "below 1"),
        (lambda: Problem(X, C=np.inf, kind="one_class", nu=0.5), "must be finite"),
        (lambda: Problem(X, T > 0, nu=0.5, intercept="none"), "free intercept"),
        (lambda: solve(Problem(X, T > 1, nu=0.99)), "infeasible"),
        (lambda: leave_one_out(Problem(X, kind="one_class", nu=0.5)), "only classification with C"),
    ],
)
def test_what_is_no_such_problem(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("nu", [0.3, 0.999])
def test_the_exact_optimum_of_nu_svr_passes_where_float64_misreads_its_tube(nu):
    rng = np.random.default_rng(0)
    X, t = 1e4 + rng.normal(size=(10, 2)), rng.normal(size=10)
    problem = Problem(X, t, kernel=Kernel("poly", coef0=1), kind="regression", nu=nu)
    assert check(problem, solve(problem, "exact"))
