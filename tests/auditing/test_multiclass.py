import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from svmcheck import InputError, MulticlassProblem, Problem, Solution, check

# With a row for each class and a large C, a pair's boundary lies midway between its two rows.
X = [[0.0], [2.0], [4.0]]
LINE = MulticlassProblem(X, ["a", "b", "c"], C=10)
W, B = np.array([[1], [0.5], [1]]), np.array([-1, -1, -3])
IRIS = [part[::5] for part in load_iris(return_X_y=True)]


def nearest(rows):
    return np.abs(rows - [0, 2, 4]).argmin(axis=1)


def model(**parts):
    return SimpleNamespace(fit=print, **parts)


def test_the_parts_of_each_scheme():
    assert [part.rows.tolist() for part in LINE.parts] == [[0, 1], [0, 2], [1, 2]]
    assert [part.problem.y.tolist() for part in LINE.parts] == [[-1, 1]] * 3
    rest = pickle.loads(pickle.dumps(MulticlassProblem(X, [5, 3, 4], scheme="ovr")))
    assert [part.problem.y.argmax() for part in rest.parts] == [1, 2, 0]
    assert "3 classes, one against the rest" in repr(rest)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scheme": "ova"}, "scheme"),
        ({"kind": "regression", "epsilon": 0}, "takes only classification"),
        ({"sample_weight": [1, 0, 1]}, "every row of class 'b'"),
    ],
)
def test_a_problem_that_is_none_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        MulticlassProblem(X, ["a", "b", "c"], **settings)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("votes", [{}, {"predict": nearest}])
def test_pairs_may_have_either_sign(sign, votes):
    assert check(LINE, model(coef_=sign * W, intercept_=sign * B, **votes)).verdict == "pass"
    scores = model(decision_function=lambda rows: sign * (rows @ W.T + B), **votes)
    assert check(LINE, scores).verdict == "pass"


def test_but_not_each_its_own():
    signs = np.array([1, 1, -1])
    result = check(LINE, model(coef_=signs[:, None] * W, intercept_=signs * B))
    assert [part.verdict for part in result.parts] == ["pass", "pass", "fail"]
    assert "class 2 against class 1" in result.summary


def test_a_list_has_a_solution_for_each_part():
    solutions = [Solution(w=w, b=b) for w, b in zip(W, B, strict=True)]
    assert check(LINE, solutions).verdict == "pass"
    assert check(LINE, solutions[::-1]).verdict == "fail"


def test_right_functions_and_a_wrong_vote_fail():
    result = check(LINE, model(coef_=W, intercept_=B, predict=lambda r: (nearest(r) + 1) % 3))
    assert (result.verdict, result.cause) == ("fail", "wrong_vote")
    assert "another class's name" in result.remedy


def test_labels_alone_can_fail_but_not_pass():
    assert check(LINE, model(predict=nearest)).verdict == "inconclusive"
    result = check(LINE, model(predict=lambda rows: np.minimum(nearest(rows), 1)))
    assert result.verdict == "fail"
    assert "elects 1 at row 2, where the optimal functions elect 2" in result.summary


@pytest.mark.parametrize(
    ("wrap", "scheme"),
    [
        (lambda svm: svm, "ovo"),
        (make_pipeline, "ovo"),
        (OneVsOneClassifier, "ovo"),
        (OneVsRestClassifier, "ovr"),
    ],
)
def test_scikit_learn_passes_for_its_own_C_alone(wrap, scheme):
    fitted = wrap(SVC(kernel="linear")).fit(*IRIS)
    assert check(MulticlassProblem(*IRIS, scheme=scheme), fitted).verdict == "pass"
    assert check(MulticlassProblem(*IRIS, C=0.1, scheme=scheme), fitted).verdict == "fail"


def test_multipliers_alone_are_read_in_libsvms_layout():
    svm = SVC(kernel="linear").fit(*IRIS)
    names = "dual_coef_", "support_vectors_", "n_support_", "intercept_", "predict"
    bare = model(**{name: getattr(svm, name) for name in names})
    assert check(MulticlassProblem(*IRIS), bare).verdict == "pass"
    bare.dual_coef_ = svm.dual_coef_[::-1]
    assert check(MulticlassProblem(*IRIS), bare).verdict == "fail"


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ([Solution(w=[1])], "list has 1 answer, but 3 classes make 3"),
        (model(), "shows no model"),
        (model(coef_=W[:2]), "coef_ has 2 rows"),
        (model(estimators_=[model()]), "estimators_ has 1 member"),
        (model(decision_function=lambda rows: rows), "gave 1 column"),
        (model(decision_function=lambda rows: rows.T), "gave shape"),
        (model(predict=lambda rows: [0]), "gave 1 labels"),
        (model(dual_coef_=[[1, 1]], n_support_=[1, 1, 1]), "n_support_"),
    ],
)
def test_a_model_of_another_shape_is_refused(returned, message):
    with pytest.raises(InputError, match=message):
        check(LINE, returned)


def test_a_model_may_be_fitted_to_the_labels_that_y_stands_for():
    X, y = IRIS[0], IRIS[1] + 1
    fitted = SVC(kernel="linear").fit(X, y)
    assert check(MulticlassProblem(X, y), fitted).verdict == "pass"
    fitted.predict = lambda rows: SVC.predict(fitted, rows) - 1
    assert check(MulticlassProblem(X, y), fitted).verdict == "fail"


@pytest.mark.parametrize(
    ("classes", "pairs", "keyed"),
    [([2, 0, 1], [(2, 0), (2, 1), (0, 1)], False), ([0, 1, 2], [(1, 2), (1, 0), (2, 0)], True)],
)
def test_members_follow_the_order_of_the_classes_or_their_keys(classes, pairs, keyed):
    def member(first, second):
        rows = [first, second]
        return SVC(kernel="linear", C=10).fit(LINE.X[rows], [1, -1])

    members = {pair: member(*pair) for pair in pairs}
    estimators = members if keyed else list(members.values())
    assert check(LINE, model(classes_=classes, estimators_=estimators)).verdict == "pass"
    with pytest.raises(InputError, match="class 1 against class 0 does not suit"):
        check(LINE, model(estimators_=list(members.values())))


@pytest.mark.parametrize("k", [2, 3])
def test_columns_follow_the_order_of_the_classes(k):
    X, y = IRIS[0][: 10 * k], IRIS[1][: 10 * k]
    classes = np.roll(range(k), 1)
    members = [SVC(kernel="linear").fit(X, y == label) for label in classes]

    def scores(rows):
        return np.column_stack([member.decision_function(rows) for member in members])

    fitted = model(classes_=classes, estimators_=None, decision_function=scores)
    fitted.predict = lambda rows: classes[scores(rows).argmax(axis=1)]
    problem = Problem(X, y) if k == 2 else MulticlassProblem(X, y, scheme="ovr")
    assert check(problem, fitted).verdict == "pass"


def test_a_rule_is_not_named_for_fitting_only_by_its_ties():
    problem = MulticlassProblem([[1], [0], [7]], [1, 2, 0], scheme="ovr")
    members = OneVsRestClassifier(SVC(kernel="linear")).fit(problem.X, problem.y).estimators_

    def distances(rows):
        scores = [m.decision_function(rows) / (abs(m.coef_.item()) + 1e-9) for m in members]
        return np.argmax(scores, axis=0)

    result = check(problem, model(estimators_=members, predict=distances))
    assert result.verdict == "fail"
    assert "predictions and not scores" not in result.summary


def test_a_part_counts_the_rows_of_the_whole():
    """f = x − 2.5 on the last pair has the row x = 2, which is row 1, half inside its margin."""
    answers = [Solution(w=w, b=b) for w, b in zip(W, [-1, -1, -2.5], strict=True)]
    assert check(LINE, answers).parts[2].slack.tolist() == [0, 0.5, 0]


def test_a_pair_that_predicts_wrongly_is_worse_than_one_with_wrong_multipliers():
    """Or the headline would say of the model that its predictions can be used."""
    problem = MulticlassProblem([[-9], [-1], [1], [3]], [0, 0, 1, 2], C=10, scheme="ovo")
    only_alpha = Solution(alpha=[0.1, 0, 0.1], w=[1], b=0)  # f* = x, with α on a far row
    right = Solution(alpha=[0, 1 / 8, 1 / 8], b=-0.5)
    shifted = Solution(alpha=[0.5, 0.5], b=-1.7)  # f* = x − 2
    result = check(problem, [only_alpha, right, shifted])
    first, _, last = result.parts
    assert (first.classifier_optimal, last.classifier_optimal) == (True, False)
    assert first.kkt_violation > last.kkt_violation
    assert result.headline.endswith(last.headline)
