"""A regression's two multipliers for each row, and outputs of every kind of SVM."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.pipeline import make_pipeline

from svmcheck import InputError, Kernel, Problem, Solution, check, load_case, save_case
from svmcheck.verify import NotProven, verify

_random = np.random.default_rng(0)
X = _random.normal(size=(24, 2)) + 2
T = X @ [1, -2] + 3 + 0.5 * _random.normal(size=24)
KINDS = {
    "svr": (svm.SVR(epsilon=0.3), {"y": T, "kind": "regression", "epsilon": 0.3}),
    "nu_svr": (svm.NuSVR(nu=0.4), {"y": T, "kind": "regression", "nu": 0.4}),
    "one_class": (svm.OneClassSVM(nu=0.3), {"kind": "one_class", "nu": 0.3}),
    "nu_svc": (svm.NuSVC(nu=0.45), {"y": T > 1, "nu": 0.45}),
}

# f = x/2 + 1/2 has the first row on the lower edge of its tube, and the last on the upper.
LINE = Problem([[0], [1], [2]], [0, 1, 2], C=1, kind="regression", epsilon=0.5)
UPPER, LOWER = np.array([0, 0, 0.25]), np.array([0.25, 0, 0])


def fitted(kind, kernel="rbf"):
    model, settings = KINDS[kind]
    problem = Problem(X, kernel=Kernel(kernel, gamma=0.5), **settings)
    model = type(model)(**model.get_params() | {"kernel": kernel, "gamma": 0.5, "tol": 1e-6})
    return problem, model.fit(X, problem.y)


def scorer(model):
    return getattr(model, "decision_function", model.predict)


def proof_of(result, folder):
    result.save_proof(folder / "proof.json")
    return json.loads((folder / "proof.json").read_text())


class TestPairs:
    @pytest.mark.parametrize(
        "given",
        [
            lambda a, s: {"alpha": np.r_[a, s]},
            lambda a, s: {"alpha": (a, s)},
            lambda a, s: {"alpha": [a[:, None], s[:, None]]},
            lambda a, s: {"alpha": np.c_[a, s]},
            lambda a, s: {"alpha": (a[[2, 0]], s[[2, 0]]), "support": [2, 0]},
            lambda a, s: {"alpha": np.c_[a, s][::2], "support_vectors": [[0], [2]]},
        ],
    )
    def test_in_each_shape(self, given):
        assert check(LINE, Solution(**given(UPPER, LOWER), b=0.5)).verdict == "pass"
        assert check(LINE, Solution(**given(LOWER, UPPER), b=0.5)).verdict == "fail"

    @pytest.mark.parametrize(
        ("both", "cause"), [([0, 0, 0.9], "box_violated"), ([0, -0.1, 0], "box_violated")]
    )
    def test_a_right_difference_does_not_excuse_them(self, both, cause):
        result = check(LINE, Solution((UPPER + both, LOWER + both), b=0.5))
        assert (result.verdict, result.cause) == ("fail", cause)
        assert (result.classifier_optimal, result.multipliers_valid) == (True, False)

    def test_one_pair_outside_the_box_is_not_lost_among_many(self):
        rows = np.linspace(0, 1, 400)[:, None]
        problem = Problem(rows, np.resize([5, -5], 400), kind="regression", epsilon=0)
        model = svm.SVR(kernel="linear", epsilon=0, tol=1e-8).fit(rows, problem.y)
        c = np.bincount(model.support_, model.dual_coef_[0], 400)
        pairs = np.c_[c, -c].clip(0)
        assert check(problem, Solution(pairs, b=model.intercept_)).verdict == "pass"
        pairs[np.argmax(c)] += 0.1
        assert check(problem, Solution(pairs, b=model.intercept_)).cause == "box_violated"

    def test_both_may_be_positive_only_in_a_closed_tube(self):
        assert check(LINE, Solution((UPPER + 0.2, LOWER + 0.2), b=0.5)).verdict == "fail"
        closed = Problem(LINE.X, LINE.y, kind="regression", epsilon=0)
        assert check(closed, Solution((2 * UPPER + 0.2, 2 * LOWER + 0.2), b=0)).verdict == "pass"

    @pytest.mark.parametrize(("both", "verdict"), [(0, "pass"), (1 / 12, "pass"), (0.2, "fail")])
    def test_nu_bounds_their_sum(self, both, verdict, tmp_path):
        """The tube is closed, and Σ|α − α*| = 1 leaves ½ of ν·C·n to spare."""
        problem = Problem(LINE.X, LINE.y, kind="regression", nu=0.5)
        result = check(problem, Solution((2 * UPPER + both, 2 * LOWER + both), b=0))
        assert result.verdict == verdict
        assert verify(proof_of(result, tmp_path))

    def test_dust_is_no_fault_where_the_tube_holds_every_target(self):
        wide = Problem(LINE.X, LINE.y, kind="regression", epsilon=2)
        dust = np.array([1, 2, 3, 3, 2, 1])
        assert check(wide, Solution(1e-9 * dust, b=1)).verdict == "pass"
        assert check(wide, Solution(1e-9 * dust, b=2.5)).verdict == "fail"
        assert check(wide, Solution(np.full(6, 0.1), b=1)).verdict == "fail"

    def test_a_tube_that_holds_every_target_has_no_pairs(self):
        wide = Problem(LINE.X, LINE.y, kind="regression", epsilon=2)
        assert check(wide, Solution(([], []), support=[], b=1)).verdict == "pass"

    def test_a_table_of_two_rows_is_read_the_way_that_suits(self):
        """Each row has an axis of its own, and needs a coefficient of y − ε."""
        problem = Problem(np.eye(2), [2, 3], 10, intercept="none", kind="regression", epsilon=1)
        pairs = np.array([[1, 2], [0, 0]])
        for alpha in pairs, pairs.T, tuple(pairs):
            assert check(problem, Solution(alpha, b=0)).verdict == "pass"
        assert check(problem, Solution(tuple(pairs.T), b=0)).verdict == "fail"

    def test_those_of_all_rows_beside_two_support_vectors(self):
        for alpha in (UPPER, LOWER), np.c_[UPPER, LOWER]:
            assert check(LINE, Solution(alpha, support=[0, 2], b=0.5)).verdict == "pass"
        with pytest.raises(InputError, match="2 support vectors"):
            check(LINE, Solution(np.zeros((2, 4)), support=[0, 2]))

    def test_one_pair_is_not_taken_for_two_rows(self):
        """f = −1.5x has the second row on the lower edge of its tube, and the first inside."""
        settings = {"kind": "regression", "epsilon": 0.5, "intercept": "none"}
        problem = Problem([[0.1], [1]], [0, -2], 10, **settings)
        assert check(problem, Solution(([0], [1.5]), support=[1])).verdict == "pass"
        assert check(problem, Solution(([1.5], [0]), support=[1])).verdict == "fail"

    def test_files_keep_both(self, tmp_path):
        save_case(tmp_path / "case.json", LINE, Solution((UPPER - 0.1, LOWER - 0.1), b=0.5))
        assert check(*load_case(tmp_path / "case.json")).cause == "box_violated"
        proof = proof_of(check(LINE, Solution((UPPER, LOWER), b=0.5)), tmp_path)
        assert proof["solution"]["alpha"] == [*UPPER, *LOWER]
        assert verify(proof)
        proof["solution"]["alpha"] = (np.r_[UPPER, LOWER] + 2).tolist()
        with pytest.raises(NotProven, match="alpha is near"):
            verify(proof)

    def test_a_file_that_keeps_them_apart_is_told_how_to_join_them(self, tmp_path):
        save_case(path := tmp_path / "case.json", LINE, Solution(UPPER, b=0.5))
        case = json.loads(path.read_text())
        case["solution"]["alpha_star"] = LOWER.tolist()
        path.write_text(json.dumps(case))
        with pytest.raises(InputError, match="two lists"):
            load_case(path)

    @pytest.mark.parametrize(
        ("problem", "alpha", "message"),
        [
            (LINE, np.zeros(5), r"5 entries.*or α and α\* for each"),
            (LINE, np.zeros((4, 2)), r"shape \(4, 2\), but X has 3 rows"),
            (Problem([[0], [1]], [0, 1], kind="regression", epsilon=0), np.zeros((2, 3)), "2 rows"),
            (Problem(LINE.X, [0, 0, 1]), np.zeros((3, 2)), "Only a regression"),
            (Problem(LINE.X, [0, 0, 1]), np.zeros(6), "6 entries"),
        ],
    )
    def test_other_shapes_are_refused(self, problem, alpha, message):
        with pytest.raises(InputError, match=message):
            check(problem, Solution(alpha))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("kind", KINDS)
def test_scores_alone_pass_with_a_proof(kind, kernel, tmp_path):
    problem, model = fitted(kind, kernel)
    f, objective = scorer(model), check(problem, model).objective
    hidden = make_pipeline(model)
    for shown in Solution(decision_function=f(X)), hidden, Solution(decision_function=f):
        result = check(problem, shown)
        assert (result.theorem, result.objective) == ("forward", pytest.approx(objective, 1e-3))
        proof = proof_of(result, tmp_path)
        assert verify(proof)
    for key in ("training", "at_probes"):
        samples = proof["solution"]["decision_function"]
        moved = samples | {key: [2 * value + 1 for value in samples[key]]}
        with pytest.raises(NotProven, match="near to an optimum"):
            verify(proof | {"solution": {"decision_function": moved}})
    off = 0.3 * f(X).std() + 0.3
    assert check(problem, Solution(decision_function=f(X) + off)).verdict == "fail"


@pytest.mark.parametrize("kind", KINDS)
def test_a_function_that_is_right_only_on_the_training_rows_fails(kind):
    problem, model = fitted(kind)

    def memorised(rows):
        return scorer(model)(rows) * (rows[:, None] == X).all(axis=2).any(axis=1)

    assert check(problem, Solution(decision_function=memorised)).verdict != "pass"


@pytest.mark.parametrize("kind", KINDS)
def test_outputs_are_held_to_the_coefficients(kind, tmp_path):
    problem, model = fitted(kind)
    parts = {"dual_coef": model.dual_coef_, "support_vectors": model.support_vectors_}
    f, b = scorer(model), model.intercept_
    right = check(problem, Solution(**parts, b=b, decision_function=f))
    proof = proof_of(right, tmp_path)
    assert verify(proof)
    assert right.theorem == "backward"
    assert check(problem, Solution(**parts, b=b, decision_function=f(X) + 0.05)).verdict == "fail"
    proof["solution"]["decision_function"]["training"][0] += 0.05
    with pytest.raises(NotProven, match="outputs"):
        verify(proof)


def test_a_witness_cannot_widen_the_tube_that_outputs_are_held_to(tmp_path):
    problem, model = fitted("nu_svr", "linear")
    solution = Solution(w=model.coef_, b=model.intercept_, predict=model.predict(X))
    proof = proof_of(check(problem, solution), tmp_path)
    assert verify(proof)
    proof["solution"]["decision_function"]["training"][0] += 100
    proof["proof"]["witness"]["epsilon"] = 1e6
    with pytest.raises(NotProven, match="outputs"):
        verify(proof)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_an_estimator_is_asked_in_a_form_that_it_takes(kind):
    problem, model = fitted(kind)
    model.fit(pd.DataFrame(X, columns=["a", "b"]), problem.y)
    stored = Problem(sparse.csr_array(X), kernel=problem.kernel, **KINDS[kind][1])
    assert check(problem, model).verdict == check(stored, model).verdict == "pass"


@pytest.mark.parametrize("scale", [1, 1e-6])
@pytest.mark.parametrize("nu", [None, 1 / 6])
def test_a_slip_in_a_regression_does_not_read_as_an_early_stop(nu, scale):
    tube = {"nu": nu} if nu else {"epsilon": scale / 2}
    problem = Problem(LINE.X, scale * LINE.y, scale, kind="regression", **tube)
    upper, lower, b = scale * UPPER, scale * LOWER, scale / 2
    assert check(problem, Solution((upper, lower), b=b)).verdict == "pass"
    assert check(problem, Solution((lower, upper), b=b)).cause == "sign_flipped"
    assert check(problem, Solution((upper, lower), b=0.6 * b)).cause == "wrong_intercept"
    assert "sign is reversed" in check(problem, Solution((upper, lower), b=-b)).summary


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_scores_of_a_regression_count_in_its_own_units(scale):
    problem = Problem(LINE.X, scale * LINE.y, scale, kind="regression", epsilon=scale / 2)
    for off, verdict in (0.01, "pass"), (0.1, "fail"):
        solution = Solution(predict=lambda X, off=off: scale * (X[:, 0] / 2 + 0.5 + off))
        assert check(problem, solution).verdict == verdict
    with pytest.raises(InputError, match="Give one of the two"):
        check(problem, Solution(predict=problem.y, decision_function=problem.y))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("kind", ["one_class", "nu_svc"])
def test_labels_alone_never_pass_but_can_fail(kind, kernel):
    problem, model = fitted(kind, kernel)
    f = scorer(model)
    assert check(problem, Solution(predict=model.predict)).verdict == "inconclusive"
    assert check(problem, Solution(predict=lambda X: f(X) < 0)).cause == "sign_flipped"
    shifted = Solution(predict=lambda rows: f(rows) > np.quantile(f(X), 0.8))
    assert check(problem, shifted).cause == "wrong_intercept"
    reversed_ = Solution(decision_function=f, predict=-model.predict(X))
    assert check(problem, reversed_).cause == "sign_flipped"


@pytest.mark.parametrize(
    "problem",
    [
        Problem([[-1], [1]], kind="one_class", nu=0.5),  # f* = 0
        Problem([[1, 1], [1, -1]], kind="one_class", nu=0.5),  # both rows are on the boundary
        Problem([[-1], [1]], [-1, 1], nu=1),  # any ρ from some size on
    ],
)
def test_labels_cannot_miss_an_optimum_that_has_no_one_margin(problem):
    result = check(problem, Solution(predict=[1, -1]))
    assert (result.verdict, result.classifier_optimal) == ("inconclusive", None)


def test_dust_does_not_hide_the_tube_of_a_nu_regression():
    """The last two rows are free, so w = (0.0375, 0), and the first lies inside the tube."""
    problem = Problem([[-1, 0], [0, -1], [1, -1]], [0, 0, 1], 0.1, kind="regression", nu=0.25)
    assert check(problem, Solution([-1e-9, -0.0375, 0.0375], b=0.48125)).verdict == "pass"
    assert check(problem, Solution([-0.01, -0.0275, 0.0375], b=0.48125)).verdict == "fail"


def test_copies_of_a_support_vector_go_by_their_targets():
    """f = 0 leaves the first target above the tube and the last below."""
    rows, given = [[1]] * 3, Solution([-1, 1], support_vectors=[[1], [1]], b=0)
    assert check(Problem(rows, [2, 0, -2], kind="regression", epsilon=1), given).verdict == "pass"
    weighted = Problem(rows, [2, 0, -2], kind="regression", epsilon=1, sample_weight=[1, 2, 1])
    with pytest.raises(InputError, match="with different weights"):
        check(weighted, given)
