import json
import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from svmcheck import InputError, Kernel, Problem, Solution, check, load_case, save_case
from svmcheck.model.arrays import dense
from svmcheck.model.case import problem_as_case
from tests.shared import each, output_files

X, y = np.array([[0, 0.1], [1 / 3, 0], [1e-300, 4]]), ["no", "sí", "sí"]
CASE = {"X": [[0], [1]], "y": [0, 1], "problem": {"C": 2}, "solution": {"w": [2], "b": -1}}
SPARSE = {"shape": [2, 1], "rows": [1], "columns": [0], "values": [1]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "case.json"


def load(path, **changes):
    path.write_text(json.dumps(CASE | changes))
    return load_case(path)


@pytest.mark.parametrize(
    "problem",
    [
        Problem(X, y),
        Problem(X, [True, False, True], C=math.inf, intercept="none"),
        Problem(sparse.csr_array(X), y, loss="squared_hinge", sample_weight=[0.1, 0, 2]),
        Problem(X, [3, 3, 7], intercept="penalized", intercept_scaling=10),
        Problem(X, y, kernel=Kernel("poly", gamma=1 / 3, degree=2, coef0=0.1)),
        Problem(X, y, kernel=Kernel("rbf", gamma=1 / 7)),
        Problem(X, y, kernel=Kernel("sigmoid", gamma=2, coef0=-1)),
        Problem(X, y, kernel="conjunctions"),
        Problem(X @ X.T, y, kernel="precomputed"),
    ],
    ids=repr,
)
def test_round_trip_is_exact(path, problem):
    save_case(path, problem, Solution(alpha=[0.1, 0, 1 / 3], b=math.pi))
    loaded, solution = load_case(path)
    assert sparse.issparse(loaded.X) == sparse.issparse(problem.X)
    assert_array_equal(dense(loaded.X), dense(problem.X))
    for name in vars(problem).keys() - {"X"}:
        assert_array_equal(getattr(loaded, name), getattr(problem, name))
    assert (solution.alpha.tolist(), solution.w, solution.b) == ([0.1, 0, 1 / 3], None, math.pi)
    assert problem_as_case(loaded) == problem_as_case(problem)


def test_a_callable_kernel_is_saved_as_its_matrix(path):
    save_case(path, Problem(X, y, kernel=np.inner), Solution(alpha=[0, 0, 0]))
    problem = load_case(path)[0]
    assert problem.kernel == Kernel("precomputed")
    assert_array_equal(problem.X, np.inner(X, X))


def test_nan_survives_in_strict_json(path):
    save_case(path, Problem(X, y), Solution(w=[np.nan, -np.inf], b=np.inf))
    assert json.loads(path.read_text(), parse_constant=pytest.fail)["format_version"] == 1
    solution = load_case(path)[1]
    assert_array_equal([*solution.w, solution.b], [np.nan, -np.inf, np.inf])


def test_defaults_and_unknown_keys(path):
    problem, solution = load(path, truth="?", problem={"C": None, "loss": None, "solver": "smo"})
    assert (problem.C, problem.kernel, problem.loss) == (math.inf, Kernel(), "hinge")
    assert (solution.alpha, solution.w.tolist(), solution.b) == (None, [2], -1)


def test_a_check_lists_the_keys_that_were_not_read(path):
    problem, solution = load(path, truth="?", problem={"C": 10, "solver": "smo"})
    assert check(problem, solution).notes[0].endswith("not read: problem.solver.")
    assert repr(solution) == "Solution(w=array([2.]), b=-1.0)"


def test_a_file_saved_on_windows(path):
    path.write_text(json.dumps(CASE, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert load_case(path)[0].C == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "Upgrade svmcheck"),
        ({"problem": []}, '"problem" must be a JSON object'),
        ({"problem": {}}, 'has no "C"'),
        ({"problem": {"C": 0}}, "C must be positive"),
        ({"problem": {"C": 1, "kind": "regression"}}, "Regression needs epsilon"),
        ({"problem": {"nu": 2}}, "nu must be above 0"),
        ({"problem": {"C": 1, "kernel": "rbf"}}, "has parameters.*gamma"),
        ({"problem": {"C": 1, "kernel": {"name": "rbf", "gamma": "auto"}}}, "must be a number"),
        ({"problem": {"C": 1, "kernel": {"gamma": 1}}}, '"name" is missing'),
        ({"problem": {"C": 1, "kernel": {"name": []}}}, "Unknown kernel"),
        ({"solution": None}, '"solution" must be a JSON object'),
        ({"solution": {"b": 1}}, "needs alpha, or w"),
        ({"solution": {"alpha": [1]}}, "alpha has 1 entries"),
        ({"X": [[0], [None]]}, "X has NaN in row 1"),
        ({"y": [[0, 1], [1]]}, "y has"),
        ({"X": {"shape": [2, 1]}}, '"rows" is missing'),
        ({"X": SPARSE | {"rows": [2]}}, "inconsistent"),
        ({"X": SPARSE | {"rows": [0.5]}}, "whole numbers"),
        ({"X": SPARSE | {"shape": [10**12, 1]}}, "past the limit"),
    ],
)
def test_bad_content_is_named(path, changes, message):
    with pytest.raises(InputError, match=f"case.json: .*{message}"):
        load(path, **changes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{\n"X": [1,]}', "line 2, column .*not valid JSON"),
        (b"[]", "must be a JSON object"),
        (b"{}", '"X" is missing'),
        (b'{"problem": {"C": 1, "C": 2}}', '"C" appears twice'),
        (b"[" * 10**5, "case.json"),
        (b"\x81\x00", "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_named(path, content, message):
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_case(path)


def test_truncation_at_any_byte_is_refused(path):
    text = json.dumps(CASE)
    for size in range(len(text)):
        path.write_text(text[:size])
        with pytest.raises(InputError, match="truncated"):
            load_case(path)


def test_paths_that_cannot_be_used(path):
    with pytest.raises(InputError, match=r"Cannot read .*case\.json"):
        load_case(path)
    path.mkdir()
    with pytest.raises(InputError, match=r"Cannot write .*case\.json"):
        save_case(path, Problem(X, y), Solution(w=[0, 0]))
    assert list(path.parent.iterdir()) == [path]


@each("recorded", output_files)
def test_recorded_outputs_load_as_written(recorded):
    case, (problem, solution) = json.loads(recorded.read_text()), load_case(recorded)
    assert problem.X.tolist() == case["X"]
    assert problem.C == (case["problem"]["C"] or math.inf)
    assert solution.b == case["solution"].get("b")


@pytest.mark.parametrize(("b", "verdict"), [(-2, "pass"), (-1.5, "fail")])
@pytest.mark.parametrize(
    "solution",
    [
        {"alpha": [0.5, 0.5, 0], "w": []},
        {"w": 1, "alpha": [], "dual_coef": [], "support": []},
        {"dual_coef": [-0.5, 0.5], "support_vectors": [1, 3], "support": []},
    ],
)
def test_as_matlab_writes_it(path, solution, b, verdict):
    settings = {"C": 10, "sample_weight": [], "kernel": {"name": "linear", "gamma": []}, "nu": []}
    case = load(path, X=[1, 3, 4], y=[-1, 1, 1], problem=settings, solution=solution | {"b": b})
    assert (case[0].X.shape, check(*case).verdict) == ((3, 1), verdict)


def test_matlab_has_no_list_of_one(path):
    X = {"shape": [2, 2], "rows": 1, "columns": 0, "values": 1}
    scores = {"training": [-1, 1], "probes": [3, 4], "at_probes": 5}
    assert check(*load(path, X=X, solution={"decision_function": scores})).verdict == "pass"


def test_an_empty_list_is_no_hard_margin_but_may_be_no_support_vectors(path):
    with pytest.raises(InputError, match='no "C"'):
        load(path, problem={"C": []})
    settings = {"C": 1, "kind": "regression", "epsilon": 1}
    for none in (["dual_coef", "support"], ["alpha"], ["alpha", "support_vectors", "w"]):
        for b, verdict in ((0.5, "pass"), (5, "fail")):
            case = load(path, problem=settings, solution={key: [] for key in none} | {"b": b})
            assert check(*case).verdict == verdict
