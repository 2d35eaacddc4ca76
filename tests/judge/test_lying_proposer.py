"""Whatever a solver hands to the judge, no wrong model passes and no bound is false."""

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

import svmcheck
from svmcheck import Kernel, Problem, Solution
from svmcheck.arithmetic.space import Witness
from svmcheck.bounds.proposal import Overlap, Proposal
from svmcheck.judge.rule import Terms, judge
from svmcheck.model.solution import settled

X = np.random.default_rng(0).normal(size=(12, 2)) + [[1, 0], [-1, 0]] * 6
LABELS, TARGETS = [1, -1] * 6, X @ [1, 2] + np.sin(np.arange(12))
RBF = Kernel("rbf", gamma=0.5)

# Each problem, and another whose optimum is far from its own.
PAIRS = {
    "C": (Problem(X, LABELS, 0.01), Problem(X, LABELS, 10)),
    "labels": (Problem(X, LABELS, 1), Problem(X, LABELS[::-1], 1)),
    "loss": (Problem(X, LABELS, 0.02, loss="squared_hinge"), Problem(X, LABELS, 1)),
    "kernel": (Problem(X, LABELS, 1, RBF), Problem(X, LABELS, 0.2, RBF)),
    "hard": (Problem(X, LABELS, np.inf, RBF), Problem(X, LABELS, 0.5, RBF)),
    "epsilon": tuple(Problem(X, TARGETS, kind="regression", epsilon=e) for e in (0.1, 2)),
    "one class": tuple(Problem(X, kernel=RBF, kind="one_class", nu=nu) for nu in (0.2, 0.8)),
    "nu-SVC": tuple(Problem(X, LABELS, kernel=RBF, nu=nu) for nu in (0.3, 0.9)),
    "nu-SVR": tuple(Problem(X, TARGETS, kind="regression", nu=nu) for nu in (0.1, 0.9)),
}


def exact(values):
    return np.array([fmpq(*float(value).as_integer_ratio()) for value in values], dtype=object)


@st.composite
def lies(draw, problem, wrong):
    """The wrong model itself, dressed up in every way that a proposal can be."""
    alpha = wrong.alpha
    if problem.kind == "regression":
        alpha = np.maximum(np.append(alpha, -alpha), 0)
    odd = st.sampled_from([0, -1, 2, 1e-3, 1e300, np.nan, np.inf])
    with np.errstate(all="ignore"):
        alpha = alpha * draw(st.just(1) | odd)
        w = draw(st.sampled_from([wrong.w, None, np.zeros(2), np.ones(3), np.full(2, np.nan)]))
    alpha = draw(st.sampled_from([alpha, alpha, alpha[::-1], alpha[1:]]))
    finite, b = np.nan_to_num(alpha), exact([wrong.b])[0]
    witnesses = [None, Witness(exact(finite), b), Witness(exact(finite)[1:], b)]
    witnesses += [Witness(finite.astype(object), wrong.b), Witness(0 * exact(finite), b)]
    rows = np.array(draw(st.sampled_from([[0, 1], [0, 0], [1, -11], [], [99]])), dtype=int)
    weights = draw(st.sampled_from([1, 0, -1])) * exact(np.ones(len(rows)))
    proposal = Proposal(alpha, w, draw(st.sampled_from(witnesses)))
    return draw(st.sampled_from([proposal, proposal, Overlap(rows, weights)]))


@pytest.mark.parametrize("name", PAIRS)
def test_no_lie_makes_a_pass_or_a_false_bound(name):
    problem, other = PAIRS[name]
    best, wrong = svmcheck.solve(problem), svmcheck.solve(other)
    scores = wrong.decision_function(X)
    assert np.abs(scores - best.decision_function(X)).max() > 0.3
    models = [Solution(wrong.alpha, wrong.w, wrong.b)]
    models += [] if wrong.w is None else [Solution(w=wrong.w, b=wrong.b)]
    models += [Solution(decision_function=scores)] * (bool(problem.classes) and not problem.nu)

    @settings(max_examples=40)
    @given(st.sampled_from(models), st.lists(lies(problem, wrong), min_size=1, max_size=3))
    def run(model, told):
        decision = judge(problem, settled(problem, model), Terms(0.01, lambda *_, **__: iter(told)))
        assert decision.verdict != "pass"
        assert decision.reason != "inseparable"
        if decision.certificate is not None:
            low, high = decision.certificate.bounds
            assert low <= best.objective_bounds.high
            assert high >= best.objective_bounds.low

    run()


@pytest.mark.parametrize("name", ["C", "labels", "loss", "epsilon", "nu-SVR"])
def test_no_lie_fails_a_right_model(name):
    problem, other = PAIRS[name]
    best, wrong = svmcheck.solve(problem), svmcheck.solve(other)

    @settings(max_examples=20)
    @given(st.lists(lies(problem, wrong), min_size=1, max_size=3))
    def run(told):
        terms = Terms(0.01, lambda *_, **__: iter(told))
        assert judge(problem, Solution(w=best.w, b=best.b), terms).verdict != "fail"

    run()
