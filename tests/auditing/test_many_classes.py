"""A model with many pairs: they share a pass, and most are heard only when they are read."""

import copy
import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import BaggingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC, NuSVC

import svmcheck
from svmcheck.arithmetic import kernel_space, linear
from svmcheck.auditing import parts
from svmcheck.bounds.candidate import Candidate
from svmcheck.readers import stored
from svmcheck.readers.training import together
from svmcheck.solvers import certified
from svmcheck.verify import main as verify
from tests.judge.test_screen import PAIRS, clouds, moved

X, NUMBERS = clouds(0)
y = np.array(list("edcba"))[NUMBERS]
FIGURES = ("kkt_violation", "objective", "b", "margin", "slack")


def one_by_one(*arguments, **named):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stored, "FEW_CLASSES", 100)
        return svmcheck.audit(*arguments, **named)


def counted(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(1) or function(*given))
    return calls


def assert_same(result, alone):
    for name in ("verdict", "cause", "summary", "notes", "multipliers_valid", "classifier_optimal"):
        assert getattr(result, name) == getattr(alone, name)
    assert result.kkt_violation == pytest.approx(alone.kkt_violation)
    assert result.objective == pytest.approx(alone.objective)
    assert result.objective_bounds == pytest.approx(alone.objective_bounds, rel=1e-3)
    assert [(f.claim, f.status) for f in result.findings] == [
        (f.claim, f.status) for f in alone.findings
    ]
    for part, other in zip(result.parts, alone.parts, strict=True):
        for name in ("verdict", "theorem", "cause", "name", "problem", "notes", "source"):
            assert getattr(part, name) == getattr(other, name)
        for name in FIGURES:
            due = getattr(other, name)
            assert getattr(part, name) == (due if due is None else pytest.approx(due, abs=1e-9))
        # The search for a stretch may take another turn on scores that differ in the last bit.
        assert tuple(part.objective_bounds) == pytest.approx(
            tuple(other.objective_bounds), rel=1e-4
        )
        assert np.array_equal(part.rows, other.rows)
        assert np.array_equal(part.support_vectors.free, other.support_vectors.free)
        assert [f.status for f in part.findings] == [f.status for f in other.findings]


@pytest.mark.parametrize(
    "model",
    [
        SVC(class_weight="balanced"),
        SVC(kernel="linear"),
        SVC(kernel="sigmoid"),
        NuSVC(nu=0.3),
        make_pipeline(StandardScaler(), SVC(kernel="poly")),
        BaggingClassifier(SVC(), n_estimators=2, random_state=0),
    ],
    ids=lambda model: repr(model)[:25],
)
def test_the_result_is_that_of_each_pair_alone(model):
    model.fit(X, y)
    assert_same(svmcheck.audit(model, X, y), one_by_one(model, X, y))


@pytest.mark.parametrize("model", [SVC(), make_pipeline(StandardScaler(), NuSVC())], ids=["C", "ν"])
def test_a_part_that_is_heard_late_has_the_record_of_one_heard_at_once(monkeypatch, model):
    late = svmcheck.audit(model.fit(X, y), X, y)
    monkeypatch.setattr(parts, "screened", lambda *given: {})
    early = svmcheck.audit(model, X, y)
    assert [part.to_json() for part in late.parts] == [part.to_json() for part in early.parts]


@pytest.mark.parametrize("fault", ["b", "outputs"])
@pytest.mark.parametrize("solves", [0, 64])
def test_so_it_is_with_a_faulty_pair(monkeypatch, fault, solves):
    monkeypatch.setattr(parts, "IMPACT_SOLVES", solves)
    model = SVC().fit(X, y)
    pair = moved(model, fault, 0.3, np.random.default_rng(1))
    result = svmcheck.audit(model, X, y)
    assert [k for k, part in enumerate(result.parts) if part.verdict != "pass"] == [pair]
    assert_same(result, one_by_one(model, X, y))
    assert svmcheck.audit(result.repair().estimator, X, y).verdict == "pass"


def test_the_notes_of_the_pairs_do_not_flood_the_whole():
    result = svmcheck.audit(NuSVC(nu=0.3).fit(X, y), X, y)
    worst = max(result.parts, key=lambda part: part.kkt_violation)
    assert len({part.notes for part in result.parts}) == PAIRS
    assert result.notes[:1] == worst.notes
    assert result.notes[4:] == ("The parts have 6 more notes.",)


def test_a_model_that_only_stopped_early_is_not_scored_in_more_digits(monkeypatch):
    passes = counted(monkeypatch, Candidate, "precisely")
    assert svmcheck.audit(SVC().fit(X, y), X, y, X_test=X).impact.changed == 0
    assert not passes


def test_the_impact_of_a_failure_takes_no_second_solve(monkeypatch):
    model, solves = SVC(tol=1.5).fit(X, y), counted(monkeypatch, certified, "answers")
    result = svmcheck.audit(model, X, y)
    assert len(solves) == sum(part.verdict == "pass" for part in result.parts) < PAIRS
    changed = model.predict(X) != SVC(tol=1e-9).fit(X, y).predict(X)
    assert result.impact.changed == changed.sum() > 0


@pytest.mark.parametrize("options", ["-c 2", "-t 0", "-s 1 -n 0.3"])
def test_so_it_is_with_a_file_of_libsvm(tmp_path, options):
    svmutil = pytest.importorskip("libsvm.svmutil")
    path = str(tmp_path / "model")
    svmutil.svm_save_model(path, svmutil.svm_train(NUMBERS, X, f"-q {options}"))
    new, labels = clouds(1)
    result = svmcheck.audit(path, X, NUMBERS, X_test=new, y_test=labels)
    assert_same(result, one_by_one(path, X, NUMBERS))
    if "-n" not in options:  # there svm_predict overruns its buffer
        predicted, *_ = svmutil.svm_predict(labels, new, svmutil.svm_load_model(path), "-q")
        assert result.impact.score == pytest.approx(np.mean(predicted == labels))


def test_a_pair_is_heard_once_when_it_is_read_and_makes_no_pass(monkeypatch):
    hearings, passes = (
        counted(monkeypatch, parts, "heard"),
        counted(monkeypatch, kernel_space, "expand"),
    )
    result = svmcheck.audit(SVC().fit(X, y), X, y)
    assert all(part.verdict == "pass" and len(part.rows) for part in result.parts)
    assert "All 10 binary problems pass" in str(result)
    assert 1 <= len(hearings) <= 2
    for _ in range(2):
        assert all("backward theorem" in part.summary for part in result.parts)
    assert (len(hearings), len(passes)) == (PAIRS, 0)


@pytest.mark.parametrize("layout", ["dense", "sparse", "in place"])
def test_one_product_serves_the_classes_of_a_linear_model(monkeypatch, layout):
    monkeypatch.setattr(together, "_CLASSES_AT_ONCE", 3)
    if layout == "in place":
        monkeypatch.setattr(linear, "IN_PLACE_ENTRIES", 1)
    model = LinearSVC(tol=1e-8).fit(X, y)
    model.coef_[3] *= 2
    products = counted(monkeypatch, linear.LinearSpace, "passes")
    result = svmcheck.audit(model, sparse.csr_array(X) if layout == "sparse" else X, y)
    assert len(products) == 2
    assert [part.verdict for part in result.parts] == ["pass", "pass", "pass", "fail", "pass"]
    margins = np.where(y[:, None] == model.classes_, 1, -1) * model.decision_function(X)
    slacks = np.column_stack([part.slack for part in result.parts])
    assert slacks == pytest.approx(np.maximum(1 - margins, 0))


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("lent", [False, True])
def test_a_late_reading_is_of_the_model_and_the_data_as_they_were(monkeypatch, kernel, lent):
    if lent:
        for module in ("model.arrays", "readers.training.together"):
            monkeypatch.setattr(f"svmcheck.{module}.LENT_ENTRIES", 1)
    rows, labels, weights = X.copy(), y.copy(), 1 + np.arange(len(y)) % 2 / 2
    model = SVC(kernel=kernel).fit(rows, labels, sample_weight=weights)
    early, late = (svmcheck.audit(model, rows, labels, sample_weight=weights) for _ in range(2))
    saved = early.to_json()
    for array in (rows, weights, model.dual_coef_, model.intercept_, model.support_vectors_):
        array *= 2
    labels[:] = "a"
    assert late.to_json() == saved


@pytest.mark.parametrize(
    "twin", [copy.copy, copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))]
)
def test_a_copy_is_a_whole_record(twin):
    model = SVC().fit(X, y)
    first, second, third = (svmcheck.audit(model, X, y) for _ in range(3))
    assert twin(first).to_json() == second.to_json()
    assert [twin(part).summary for part in third.parts] == [part.summary for part in second.parts]


def test_parts_that_were_never_read_are_drawn_and_proven(tmp_path):
    model = NuSVC(nu=0.3).fit(X, y)
    svmcheck.audit(model, X, y).save_proof(tmp_path / "proof.json")
    assert verify([str(tmp_path / "proof.json")]) == 0
    svmcheck.audit(model, X, y).to_html(tmp_path / "page.html")
    assert "<svg" in (tmp_path / "page.html").read_text("utf-8")
    proven = svmcheck.audit(model, X, y).proven_predictions(X)
    assert proven.any()
    assert np.array_equal(proven, one_by_one(model, X, y).proven_predictions(X))


def test_a_watch_keeps_each_pair_in_brief_and_no_data():
    with svmcheck.watch() as seen:
        model = NuSVC(nu=0.3).fit(X, y)
    (result,), alone = seen.results, one_by_one(model, X, y)
    assert result.summary == alone.summary
    for part, other in zip(result.parts, alone.parts, strict=True):
        assert (part.verdict, part.theorem, part.notes) == ("pass", "backward", other.notes)
        assert part.problem.classes == other.problem.classes
        assert part.objective == pytest.approx(other.objective)
        assert type(part) is svmcheck.Result
        assert part.rows is part.slack is part._live is None
