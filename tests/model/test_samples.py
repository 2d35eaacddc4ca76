"""Scores and labels become plain data, which pickles and replays from a case file."""

import json
import pickle

import numpy as np
import pytest
from scipy import sparse

from svmcheck import InputError, Problem, Solution, check, load_case, save_case, solve
from svmcheck.model.case import case_of, parse_case
from svmcheck.model.problem import changed
from svmcheck.model.solution import samples_of, settled, training_labels, training_scores
from tests.forms import RBF, blobs, verdict

LINE = [[0.0], [1.0], [2.0]]


@pytest.mark.parametrize(
    ("classes", "labels", "signs"),
    [
        (["no", "yes"], ["no", "yes", "no"], [-1, 1, -1]),
        (["no", "yes"], np.array([[False], [True], [True]]), [-1, 1, 1]),
        (["no", "yes"], [0, 1.0, 1], [-1, 1, 1]),
        (["no", "yes"], ["no", np.nan, "yes"], [-1, np.nan, 1]),
        ([0, 1], np.sign([-2.0, -0.0, 2.0]), [-1, 0, 1]),
        ([1, 2], [1, 2, 2], [-1, 1, 1]),
        ([1, 2], [-1, 1, 1], [-1, 1, 1]),
        ([1, 2], [1, 1, 1], [1, 1, 1]),
        ([-1, 0], [-1, 0, 0], [-1, 1, 1]),
    ],
)
def test_labels_are_read_as_signs(classes, labels, signs):
    solution = settled(Problem(LINE, [*classes, classes[1]]), Solution(predict=labels))
    np.testing.assert_array_equal(training_labels(solution), signs)
    assert training_scores(solution) is None


def test_a_function_gets_copies_and_keeps_no_hold_on_its_samples():
    problem, kept = Problem(LINE, [0, 1, 1]), []

    def destructive(X):
        kept.append(2 * X[:, 0] - 1)
        X[:] = np.nan
        return kept[-1]

    solution = settled(problem, Solution(decision_function=destructive))
    kept[0][:] = 0
    assert training_scores(solution).tolist() == [-1, 1, 3]
    assert np.isfinite(samples_of(solution)[0].probes).all()


def test_an_optimum_is_settled_already():
    best = solve(problem := blobs())
    assert settled(problem, best) is best


@pytest.mark.parametrize(
    "problem",
    [
        blobs(),
        blobs(RBF),
        changed(blobs(), X=sparse.csr_array(blobs().X)),
        blobs(lambda A, B: RBF(A, B)),
    ],
    ids=["linear", "rbf", "sparse", "callable"],
)
def test_samples_replay_without_the_model(problem, tmp_path):
    best = solve(problem)
    f = best.decision_function
    for solution, expected in [
        (Solution(decision_function=f), "pass"),
        (Solution(predict=lambda X: f(X) < 0), "fail"),
        (Solution(best.alpha, decision_function=lambda X: 2 * f(X)), "fail"),
        (Solution(decision_function=f(problem.X) * np.nan), "fail"),
    ]:
        result = check(problem, solution)
        copy = pickle.loads(pickle.dumps(settled(problem, solution)))
        assert not next(filter(None, samples_of(copy))).values.flags.writeable
        assert check(problem, copy).summary == result.summary
        save_case(path := tmp_path / "case.json", problem, solution)
        assert json.loads(path.read_text("utf-8")) == case_of(problem, solution)
        assert verdict(*load_case(path)) == result.verdict == expected


def case(solution):
    return {"X": LINE, "y": ["a", "b", "b"], "problem": {"C": 10}, "solution": solution}


@pytest.mark.parametrize(
    "solution",
    [
        {"dual_coef": [2, -2], "support": [1, 0], "b": -1},
        {"alpha": [2, 2], "support_vectors": [[1], [0]], "predict": ["a", "b", "b"]},
        {"decision_function": [-1, 1, 3]},
    ],
)
def test_a_case_may_be_written_in_any_form(solution):
    assert verdict(*parse_case(case(solution))) == "pass"


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ({}, '"training" is missing'),
        ({"training": [1, 1]}, "predict has 2 entries, but X has 3 rows"),
        ({"training": [1, 1, 2]}, "must be −1, 0 or 1"),
        ({"training": [1, 1, 1], "probes": [[1]]}, '"at_probes" is missing'),
        (
            {"training": [1, 1, 1], "probes": [[1]], "at_probes": [1, 1]},
            '1 rows in "probes", but 2',
        ),
        ({"training": [1, 1, 1], "probes": [[1, 2]], "at_probes": [1]}, "have 2 columns"),
    ],
)
def test_bad_samples_in_a_case_are_named(samples, message):
    with pytest.raises(InputError, match=message):
        parse_case(case({"predict": samples}))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"decision_function": lambda X: 1 / 0}, "decision_function raised ZeroDivisionError"),
        ({"predict": lambda X: {}[0]}, "predict raised KeyError"),
        ({"decision_function": lambda X: None}, r"gave shape \(\) for"),
        ({"decision_function": lambda X: np.hstack([X, X])}, r"gave shape \(\d+, 2\)"),
        ({"predict": lambda X: [1, 1, 1]}, r"predict gave shape \(3,\)"),
        ({"predict": lambda X: [[1], [1, 2]]}, "predict gave shape"),
        ({"predict": [0.5, 1, 1]}, "If these are scores"),
        ({"predict": [{}, {}, {}]}, "one number or string"),
        ({"predict": np.ones((3, 2))}, "a function or a vector"),
        ({"decision_function": [1, 2]}, "has 2 entries, but X has 3 rows"),
        ({"decision_function": [1, 2, 3], "b": 1}, "b can be checked only with"),
    ],
)
def test_bad_outputs_are_named(parts, message):
    with pytest.raises(InputError, match=message):
        settled(Problem(LINE, [0, 1, 1]), Solution(**parts))
