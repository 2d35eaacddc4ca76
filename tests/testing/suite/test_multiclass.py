import json
import shutil
import subprocess

import pytest
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import SGDClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC

import svmcheck
from svmcheck.testing.suite.multiclass import divided
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.testing.suite.text import defect_text
from tests.cli import program
from tests.zoo import multiclass as zoo
from tests.zoo.running import run_suite

SEPARABLE = "multiclass-*-separable-*"


@pytest.mark.parametrize(
    ("estimator", "scheme"),
    [
        (SVC(), "ovo"),
        (SVC(decision_function_shape="ovr"), "ovo"),
        (make_pipeline(NuSVC()), "ovo"),
        (LinearSVC(), "ovr"),
        (LinearSVC(multi_class="crammer_singer"), None),
        (SGDClassifier(), "ovr"),
        (OneVsOneClassifier(LinearSVC()), "ovo"),
        (OneVsRestClassifier(SVC()), "ovr"),
        (SVR(), None),
    ],
    ids=str,
)
def test_an_estimator_brings_its_scheme(estimator, scheme):
    declared = Solver(estimator).declared
    assert plan_of(**declared).coverage.multiclass == scheme
    assert plan_of(**declared | {"multiclass": False}).coverage.multiclass is None


def test_a_regression_has_no_scheme():
    with pytest.raises(svmcheck.InputError, match="has no classes"):
        plan_of(kind="regression", multiclass="ovo")


def test_classes_are_cut_up_and_nu_stays_feasible():
    binary = svmcheck.Problem([[x] for x in range(8)], [0] * 6 + [1] * 2, nu=0.45)
    whole = divided(binary, "ovr", 4)
    assert whole.y.tolist() == [2, 2, 2, 3, 0, 0, 1, 1]
    assert whole.nu == pytest.approx(0.9 * 2 / 8)  # the same share of its limit


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(
    "estimator",
    [SVC(), NuSVC(), OneVsOneClassifier(SVC()), *(sound() for sound in zoo.SOUND)],
    ids=lambda estimator: type(estimator).__name__,
)
def test_sound_estimators_pass(estimator):
    record = run_suite(estimator, "[im]*[ro]-overlapping-*")  # the order, and the classes
    assert record.verdict == "pass"
    assert {item.claim.split("-")[0] for item in record.items} == {"invariance", "multiclass"}


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("faulty", zoo.FAULTY)
def test_each_slip_is_caught_and_named(faulty, monkeypatch):
    monkeypatch.setattr("svmcheck.testing.suite.inquiry.shrinking.MAX_FITS", 2)
    (defect,) = run_suite(faulty(), "multiclass-*-blobs-*").defects
    assert zoo.FAULTY[faulty] in defect.failure.remedy


@pytest.mark.usefixtures("in_process")
def test_a_failure_shrinks_to_a_row_for_each_class_and_its_snippet_fails():
    (defect,) = run_suite(zoo.CSharedByPairs(), SEPARABLE).defects
    assert sorted(defect.failure.multiclass.y) == [0, 1, 2]
    assert "On 3 rows of 3 classes, one against one" in defect_text(defect)
    exec(defect.failure.snippet, {"fit": Solver(zoo.WithMembers())})
    with pytest.raises(AssertionError, match="binary problems"):
        exec(defect.failure.snippet, {"fit": Solver(zoo.CSharedByPairs())})


@pytest.mark.usefixtures("in_process")
def test_a_fault_that_two_classes_show_is_a_binary_one():
    def half_C(problem):
        return SVC(kernel="linear", C=problem.C / 2).fit(problem.X, problem.y)

    (defect,) = run_suite(half_C, "multiclass-*-overlapping-*", multiclass="ovo").defects
    assert (defect.failure.defect, defect.failure.multiclass) == ("wrong_C", None)


@pytest.mark.usefixtures("in_process")
def test_votes_alone_do_not_pass():
    class OnlyVotes(zoo.OneAgainstOne):
        def decision_function(self, X):
            return super().decision_function(X) if len(self.classes_) == 2 else self.tally(X)

    record = run_suite(OnlyVotes(), "[im]*[ro]-separable-*")
    assert record.verdict == "inconclusive"
    assert "multiclass=False" in record.summary


@pytest.mark.usefixtures("in_process")
@pytest.mark.skipif(not shutil.which("svm-train"), reason="needs LIBSVM's svm-train")
def test_a_model_file_of_several_classes(tmp_path):
    def train(problem):
        data, model = str(tmp_path / "data"), str(tmp_path / "model")
        dump_svmlight_file(problem.X, problem.y, data, zero_based=False)
        subprocess.run(["svm-train", "-t", "0", "-c", str(problem.C), data, model], check=True)
        return model

    assert run_suite(train, SEPARABLE, multiclass="ovo").verdict == "pass"
    (defect,) = run_suite(train, SEPARABLE, multiclass="ovr").defects
    assert "one against the rest, but the model is not" in defect.failure.story[0]


@pytest.mark.slow
def test_a_saved_wrong_vote_is_replayed_whole(tmp_path, in_process):
    (defect,) = run_suite(zoo.ComparesSigns(), SEPARABLE).defects
    case, module = tmp_path / "case.json", tmp_path / "mine.py"
    case.write_text(defect.failure.file_content())
    module.write_text(
        "from tests.zoo.multiclass import *\nbad, good = ComparesSigns(), OneAgainstRest()"
    )

    def replay(name, *more):
        return program.svmcheck("test", f"{module}:{name}", "--case", case, *more)

    assert "wrong class" in replay("bad", "--baseline", f"{module}:good").stdout
    assert replay("good").returncode == 0
    content = json.loads(case.read_text())
    del content["failure"]["multiclass"]["y"]
    case.write_text(json.dumps(content))
    assert replay("good").returncode == 2
