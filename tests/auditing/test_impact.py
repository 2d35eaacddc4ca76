"""The impact is the difference from an independent tight refit, in the final predictions."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, OneClassSVM

from svmcheck import InputError, Problem, Solution, audit, check, limits, load_result
from tests.auditing.loose import LOOSE_LINEAR, LOOSE_SVC, MODELS, NEW, X, fit, pair, targets, tight


def differing(model, best, rows):
    return np.flatnonzero(model.predict(rows) != best.predict(rows)).tolist()


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.sweep(one_in=3)
def test_on_test_rows(name):
    model, best, y, new_y = pair(name)
    result = audit(model, X, y, X_test=NEW, y_test=new_y)
    impact = result.impact
    assert (result.verdict, impact.on, impact.rows) == ("fail", "test", 300)
    assert impact.changed == len(impact.changed_rows) > 0
    if is_regressor(model):
        assert impact.metric == "r2"
    else:
        assert impact.changed_rows.tolist() == differing(model, best, NEW)
    scores = [np.mean(each.predict(NEW) == new_y) for each in (model, best)]
    if hasattr(model, "score"):
        scores = [each.score(NEW, new_y) for each in (model, best)]
    assert [impact.score, impact.optimal_score] == pytest.approx(scores, abs=1e-5)


@pytest.mark.sweep(one_in=2)
@pytest.mark.parametrize("name", [name for name in MODELS if is_classifier(MODELS[name][0])])
def test_a_failure_has_it_on_the_training_rows_and_so_has_its_repair(name):
    model, best, y, _ = pair(name)
    result = audit(model, X, y)
    assert (result.impact.on, result.impact.score) == ("training", model.score(X, y))
    assert result.impact.changed_rows.tolist() == differing(model, best, X)
    assert result.repair().changed_rows.tolist() == differing(model, best, X)


def test_the_sentence():
    problem = Problem([[0], [1], [2], [3]], [0, 1, 1, 1], C=10)  # f* = 2x − 1
    assert str(check(problem, Solution(w=[2], b=-5)).impact) == (
        "With the optimum, 2 of 4 training predictions change, and accuracy would go from 50% to "
        "100%."
    )
    assert "1 of 4 training predictions changes" in str(check(problem, Solution(w=[2], b=-3)))


def test_a_regression_counts_the_moves_that_a_pass_would_not_allow():
    model, best, y, _ = pair("SVR")
    margin = max(0.1, np.median(np.abs(y - best.predict(X))))
    moves = np.abs(model.predict(NEW) - best.predict(NEW))
    impact = audit(model, X, y, X_test=NEW).impact
    assert impact.changed_rows.tolist() == np.flatnonzero(moves > 0.1 * margin).tolist()
    assert (impact.metric, impact.score, impact.optimal_score) == (None, None, None)
    assert audit(SVR(C=3).fit(X, y), X, y, X_test=NEW).impact.changed == 0


def test_a_pass_has_one_only_on_request_and_no_verdict_depends_on_it():
    model, best, y, new_y = pair("SVC")
    assert audit(best, X, y).impact is None
    for each, changes in ((best, False), (model, True)):
        plain, weighed = audit(each, X, y), audit(each, X, y, X_test=NEW, y_test=new_y[::-1])
        assert (weighed.summary, weighed.findings) == (plain.summary, plain.findings)
        assert bool(weighed.impact.changed) == changes


def test_a_large_failure_is_solved_only_on_request(monkeypatch):
    monkeypatch.setattr(limits, "EXPLAIN_WORK", 0)
    model, best, y, _ = pair("SVC")
    assert audit(model, X, y).impact is None
    assert audit(model, X, y, X_test=NEW).impact.changed == len(differing(model, best, NEW))


def test_raw_text_goes_through_the_whole_pipeline():
    words = np.array(["".join(letters) for letters in combinations("abcdefgh", 3)])
    rng, y = np.random.default_rng(0), np.arange(160) % 3
    texts = [" ".join(rng.choice(words[8 * k : 8 * k + 40], 6)) for k in y]
    pipeline = make_pipeline(TfidfVectorizer(), SVC(max_iter=5))
    model, best = (fit(each, texts[:80], y[:80]) for each in (pipeline, tight(pipeline)))
    impact = audit(model, texts[:80], y[:80], X_test=texts[80:]).impact
    assert impact.changed_rows.tolist() == differing(model, best, texts[80:]) != []


def test_a_precomputed_kernel():
    y, K, new = targets("three")[0], rbf_kernel(X), rbf_kernel(NEW, X)
    model, best = (SVC(kernel="precomputed", tol=tol).fit(K, y) for tol in (1.5, 1e-10))
    assert audit(model, K, y, X_test=new).impact.changed_rows.tolist() == differing(
        model, best, new
    )


def test_rows_of_weight_0_are_no_training_rows():
    y, weights = targets("two")[0], np.arange(120) % 3
    model, best = (SVC(C=5, tol=tol).fit(X, y, weights) for tol in (1.9, 1e-10))
    impact = audit(model, X, y, sample_weight=weights).impact
    assert impact.rows == 80
    assert impact.changed_rows.tolist() == [k for k in differing(model, best, X) if weights[k]]


def test_labels_are_matched_however_they_are_spelt_and_a_new_class_is_never_right():
    model, _, y, new_y = pair("SVC, pairs")
    spelt = np.where(np.arange(300) < 100, "new", new_y.astype(float).astype(str))
    impact = audit(model, X, y, X_test=NEW, y_test=spelt).impact
    assert impact.score == np.sum(model.predict(NEW)[100:] == new_y[100:]) / 300
    assert "not trained on the class of 100 test rows" in impact.summary


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ({"y_test": [1]}, "without X_test"),
        ({"X_test": NEW[:, :3]}, "test rows cannot be used.*3 features"),
        ({"X_test": NEW[:0]}, "test rows cannot be used"),
        ({"X_test": np.full((2, 5), np.nan)}, "test rows cannot be used.*NaN"),
        ({"X_test": NEW, "y_test": ["no"]}, "each of the 300 rows"),
        ({"X_test": NEW, "y_test": np.resize(["no", "maybe"], 300)}, "but one is 'maybe'"),
        ({"X_test": NEW, "y_test": np.arange(300) % 2}, "must be the model's, 'no' and 'yes'"),
    ],
)
def test_bad_test_rows_are_named(test, message):
    y = targets("two")[0]
    with pytest.raises(InputError, match=message):
        audit(SVC().fit(X, y), X, y, **test)


def test_the_labels_of_one_class_are_those_that_it_predicts():
    with pytest.raises(InputError, match="-1 and 1"):
        audit(OneClassSVM().fit(X), X, X_test=NEW, y_test=np.arange(300) % 2)


def test_columns_in_another_order_are_refused():
    frame, y = pd.DataFrame(X, columns=list("abcde")), targets("two")[0]
    with pytest.raises(InputError, match="test rows cannot be used"):
        audit(SVC().fit(frame, y), frame, y, X_test=frame[list("badce")])


class Contrary(SVC):
    def predict(self, X):
        return np.where(super().predict(X) == "no", "yes", "no")


def test_where_it_cannot_be_known_a_note_says_why():
    y, new_y = targets("two")
    frozen = CalibratedClassifierCV(FrozenEstimator(fit(LOOSE_LINEAR, X, y))).fit(NEW, new_y)
    for model, data, reason in (
        (frozen, X, "calibration was fitted to other rows"),
        (Contrary().fit(X, y), X, "still does not pass"),
        (SVC(kernel="sigmoid", coef0=1).fit(X, y), X, "No optimum can be certified"),
        (SVC().fit(X, y), X + 1, "could not be matched"),
    ):
        result = audit(model, data, y, X_test=NEW)
        assert result.impact is None
        assert reason in " ".join(result.notes)


def test_it_is_saved_and_read_again(tmp_path):
    y, new_y = targets("three")
    result = audit(fit(LOOSE_SVC, X, y), X, y, X_test=NEW, y_test=new_y)
    (tmp_path / "r.json").write_text(result.to_json())
    assert json.loads(result.to_json())["impact"]["changed"] == result.impact.changed
    assert load_result(tmp_path / "r.json").to_json() == result.to_json()
    damaged = result.to_json().replace('"on": "test", "rows": 300', '"on": "test", "rows": 0')
    (tmp_path / "r.json").write_text(damaged)
    with pytest.raises(InputError, match="damaged at 'impact'"):
        load_result(tmp_path / "r.json")
