"""The judge against `verify.py`, which shares no code with it and computes in rationals."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import assume, event, given, settings
from hypothesis import strategies as st

import svmcheck
from svmcheck import InputError, NotSeparableError, Problem, Solution, SolverError
from svmcheck.verify import NoProof, NotProven, verify
from tests.judge.search import problems as drawn

FORMS = ("classification", "regression", "one_class", "nu_svc", "nu_svr")


@st.composite
def problems(draw, form):
    if not form.startswith("nu"):
        return draw(drawn.problems(form))
    kind = "classification" if form == "nu_svc" else "regression"
    p = draw(drawn.problems(kind, with_nu=True))
    lighter = min(p.sample_weight[p.y == sign].sum() for sign in (-1, 1)) if p.classes else 0
    largest = 2 * lighter / p.sample_weight.sum() if p.classes else 1
    nu = largest * draw(st.sampled_from([0.5, 0.9, 0.3, 0.05, 1]))
    return Problem(p.X, p.y, p.C, p.kernel, sample_weight=p.sample_weight, kind=kind, nu=min(nu, 1))


@st.composite
def solutions(draw, problem):
    """The optimum, or something near it, in any of the ways that it can be given."""
    try:
        best = svmcheck.solve(problem)
    except (NotSeparableError, SolverError):
        return Solution(alpha=np.ones(len(problem.y)))
    rng = np.random.default_rng(draw(drawn.SEEDS))
    noise = draw(st.sampled_from([0, 1e-12, 1e-6, 1e-4, 1e-3, 1e-2, 5e-2]))

    def near(value):
        return None if value is None else value * (1 + noise * rng.uniform(-1, 1, np.shape(value)))

    alpha, w, b = near(best.alpha), near(best.w), near(best.b)
    ways = [Solution(alpha, w, b), Solution(alpha, b=b), Solution(alpha), best]
    ways += [] if w is None else [Solution(w=w, b=b)] * 2
    ways.append(Solution(decision_function=near(best.decision_function(problem.X))))
    ways.append(Solution(decision_function=lambda X: (1 + noise) * best.decision_function(X)))
    ways.append(Solution(alpha, w, b, decision_function=best.decision_function))
    if problem.kind == "regression":
        both = noise * np.abs(alpha).max() * rng.uniform(size=len(alpha))
        ways.append(Solution((np.maximum(alpha, 0) + both, np.maximum(-alpha, 0) + both), w, b))
    return draw(st.sampled_from(ways))


def proof_of(result, folder):
    result.save_proof(folder / "proof.json")
    return json.loads((folder / "proof.json").read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("proofs")


@pytest.mark.parametrize("form", FORMS)
def test_every_verdict_has_a_proof_that_the_verifier_accepts(form, folder):
    theorems = set()

    @settings(max_examples=100)
    @given(st.data())
    def run(data):
        problem = data.draw(problems(form))
        result = svmcheck.check(problem, data.draw(solutions(problem)))
        event(f"{result.verdict} {result.theorem}")
        theorems.add(result.theorem)
        verify(proof_of(result, folder))

    run()
    assert theorems == {"backward", "forward", None}


def _another_row(case, k):
    X = case["X"]
    if isinstance(X, dict):
        X["values"] = [
            -3 * value if i == k else value for i, value in zip(X["rows"], X["values"], strict=True)
        ]
    elif case["problem"]["kernel"]["name"] == "precomputed":
        scale = np.where(np.arange(len(X)) == k, -4.0, 1.0)
        case["X"] = (scale[:, None] * np.array(X) * scale).tolist()
    else:
        X[k] = [-3 * value for value in X[k]]


def _another_label(case, k):
    y = case["y"]
    y[k] = y[k] + 3 * np.ptp(y) if case["problem"].get("kind") else -y[k]


def _another_C(case, k):
    settings = case["problem"]
    settings["C"] = (settings["C"] or 1e-3) * 10.0 ** (-1) ** k


def _another_nu(case, k):
    if "nu" in case["problem"]:
        case["problem"]["nu"] /= 2 + k


def _another_coefficient(case, k):
    solution = case["solution"]
    scores = solution.get("decision_function", {}).get("training")
    values = scores or solution["w"] or solution["alpha"]
    values[k % len(values)] += np.abs(values).max()


def _another_intercept(case, k):
    if case["solution"]["b"] is not None:
        case["solution"]["b"] += (-1) ** k * (1 + abs(case["solution"]["b"]))


CHANGES = [
    _another_row,
    _another_label,
    _another_C,
    _another_nu,
    _another_coefficient,
    _another_intercept,
]


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("form", FORMS)
def test_a_proof_that_a_change_has_made_false_is_rejected(form, folder):
    rejected = set()

    @settings(max_examples=30)
    @given(st.data())
    def run(data):
        problem = data.draw(problems(form))
        assume(result := svmcheck.check(problem, data.draw(solutions(problem))))
        k = data.draw(st.integers(0, len(problem.y) - 1))
        for change in CHANGES:
            change(case := proof_of(result, folder), k)
            (folder / "changed.json").write_text(json.dumps(case))
            with suppress(InputError):  # a class may have lost its last row
                again = svmcheck.check(*svmcheck.load_case(folder / "changed.json"))
                if again.verdict == "fail" and again.classifier_optimal is False:
                    with pytest.raises((NotProven, NoProof)):
                        verify(case)
                    rejected.add(change)

    run()
    assert rejected >= {_another_row, _another_coefficient, _another_intercept}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=20)
@given(data=st.data())
def test_a_false_claim_is_rejected(form, folder, data):
    problem = data.draw(problems(form))
    result = svmcheck.check(problem, data.draw(solutions(problem)))
    proof = proof_of(result, folder)
    low, high = map(float, proof["proof"]["objective_bounds"])
    assume(np.isfinite([low, high]).all())
    step = max(abs(low), abs(high), 1e-300) / 1e6
    claims = [{"objective_bounds": [high + step, "Infinity"]}]
    claims.append({"objective_bounds": ["-Infinity", low - step]})
    if result.verdict == "fail" and result.classifier_optimal is False:
        claims.append({"verdict": "pass", "theorem": "forward"})
    for claim in claims:
        with pytest.raises((NotProven, NoProof)):
            verify(proof | {"proof": proof["proof"] | claim})


@pytest.mark.parametrize(
    ("problem", "right", "wrong"),
    [
        (  # f* = −1, and the support vectors are the mean of the rows
            Problem([[0], [0], [1], [-1]], [-1, 1, -1, -1], C=0.1),
            Solution([0.1, 0.1, 0, 0], b=-1),
            Solution(w=[0.5], b=-1),
        ),
        (  # f* = 0, and the one support vector is the origin
            Problem([[0], [1]], kind="one_class", nu=0.25),
            Solution([0.5, 0], b=0),
            Solution(w=[0.5], b=0),
        ),
        (  # f* = 1, and P* = 0 is below what balls can show of D
            Problem([[0], [1]], [1, 1], kernel=svmcheck.Kernel("rbf"), kind="regression", nu=0.5),
            Solution([0, 0], b=1),
            Solution([0, 0], b=2),
        ),
    ],
)
def test_an_optimum_without_terms_has_a_proof(problem, right, wrong, folder):
    result = svmcheck.check(problem, right)
    assert result.verdict == "pass"
    verify(proof_of(result, folder))
    assert svmcheck.check(problem, wrong).verdict == "fail"
