"""The same two searches, for scores alone and for the 2n multipliers of a regression."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st

from svmcheck import Solution
from svmcheck.judge.forward import Forward
from tests.forms import decided
from tests.judge.search.problems import GRID, powers, vectors
from tests.judge.search.rivals import RIVALS, model_of
from tests.judge.search.searches import first_fault, search
from tests.judge.search.theorems import miss_of
from tests.oracle import fractions, gram

FAMILIES = ("regression", "one_class", "nu_classification", "nu_regression", "nearly_level")
EXPONENTS = (0, 2, 4, 6, 8, 11, 14, 20, 30)


def scores_of(model, problem):
    """Exact but for their last rounding."""

    def f(X):
        g = gram(problem, X) @ model.coef if model.w is None else fractions(X) @ model.w
        return (g + model.b).astype(float)

    return f


def by_scores(case, draw):
    """From a rival to the optimum. No pass breaks the theorem, and the optimum does not fail."""
    problem, own, counts = case.problem, model_of(case.truth), case.tally.counts
    rival, probed = draw(st.sampled_from(RIVALS))(draw, case.truth), draw(st.booleans())
    nearer = [own.towards(rival, Fraction(1, 2**k)) for k in EXPONENTS] if rival else []
    for model in [*nearer, own]:
        f = scores_of(model, problem)
        solution = Solution(decision_function=f if probed else f(problem.X))
        decision = decided(problem, solution)
        counts[decision.verdict] += 1
        if decision.verdict == "fail" and model is own:
            case.report("false alarm", solution, decision.reason)
        if decision.verdict == "pass":
            miss = miss_of(case.truth, model.rounded(problem, "w"), decision, f(problem.X))
            if miss.shares[0] > 1:
                case.report("wrong pass", solution, miss.shares)


def by_labels(case, draw):
    """Nor do the labels of a model fail, if its scores do not."""
    problem, own = case.problem, model_of(case.truth)
    rival = draw(st.sampled_from(RIVALS))(draw, case.truth)
    for model in [own.towards(rival, Fraction(1, 2**k)) for k in (0, 3, 6)] if rival else [own]:
        f = scores_of(model, problem)
        decision = decided(problem, labels := Solution(predict=lambda X, f=f: np.sign(f(X))))
        case.tally.counts[decision.verdict] += 1
        if decision.verdict == "fail":
            shown = model.rounded(problem, "w")
            if decided(problem, shown).verdict == "pass":
                case.report("false alarm", labels, decision.reason)


def by_pairs(case, draw):
    """The optimum's α and α*, and the same with something added to both of each pair."""
    problem, n = case.problem, len(case.problem.y)
    best, b = case.truth.alpha.astype(float), float(case.truth.b)
    if decided(problem, solution := Solution(best, b=b)).verdict == "fail":
        case.report("false alarm", solution, None)
    size = best.max() or problem.C
    both = size * draw(powers(-6, 1)) * draw(vectors(GRID | st.just(0.0), n))
    decision = decided(problem, solution := Solution(alpha := best + np.tile(both, 2), b=b))
    case.tally.counts[decision.verdict] += 1
    if decision.verdict != "pass" or not best.any():
        return
    cap = np.inf if problem.loss != "hinge" else problem.C * np.tile(problem.sample_weight, 2)
    outside = np.abs(alpha - np.clip(alpha, 0, cap)).max() / np.abs(alpha).max()
    excess = alpha.sum() / (problem.nu * cap[:n].sum()) - 1 if problem.nu else 0
    if max(outside, excess) > 0.0101:
        case.report("infeasible pass", solution, (outside, excess))


@pytest.mark.sweep(one_in=4)
@pytest.mark.parametrize("family", FAMILIES)
def test_scores_alone_get_no_wrong_verdict(family):
    tally = search(by_scores, family, 4)
    assert tally.faults == []
    assert tally.counts["pass"]


@pytest.mark.sweep(one_in=2)
@pytest.mark.parametrize("family", ["one_class", "nu_classification"])
def test_nor_do_labels_alone(family):
    tally = search(by_labels, family, 8)
    assert tally.faults == []
    assert tally.counts["inconclusive"] > tally.counts["pass"] == 0


def test_the_search_finds_one_without_the_clause_on_the_rows(monkeypatch):
    monkeypatch.setattr(Forward, "verdict", "pass")
    assert first_fault(by_scores, {"kernels": ["linear"]}, "regression").what == "wrong pass"


@pytest.mark.sweep(one_in=2)
@pytest.mark.parametrize("family", ["regression", "nu_regression"])
def test_nor_do_pairs(family):
    tally = search(by_pairs, family, 20)
    assert tally.faults == []
    assert min(tally.counts["pass"], tally.counts["fail"]) > 0
