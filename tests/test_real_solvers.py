"""benchmarks.real_solvers prints a defect only if it can be seen without svmcheck."""

import re

import numpy as np
import pytest

from benchmarks.real_solvers import in_python
from benchmarks.real_solvers.__main__ import findings, merged, table
from benchmarks.real_solvers.confirmation import infeasibility, miss, outputs, refusal
from benchmarks.real_solvers.example import FORMS, Example
from benchmarks.real_solvers.libraries import LIBRARIES
from svmcheck import Solution
from tests.adapters import installed
from tests.zoo.running import run_suite

LINE = Example("C-SVC", [[0], [1], [3]], [-1, 1, 1], C=10)  # f = 2x − 1, with α = (2, 2, 0)
FLAT = Example("C-SVC", [[0], [0]], [-1, 1])  # f is any constant from −1 to 1, with α = (1, 1)
TWINS = Example("ε-SVR", [[0]] * 3, [1, 4, 0], epsilon=1)  # f is 1 to 2, with α = (0, 1, −1)
X = [[0, 0.5], [1, 0], [0.5, 2], [2, 1.5], [1.5, 0.25]]


@pytest.mark.parametrize(
    ("symptom", "example", "printed", "said"),
    [
        (miss, LINE, {"scores": "-1 1 5", "coefficients": "-2 2"}, None),
        (miss, LINE, {"scores": "-0.5 1.5 5.5"}, "Only b is wrong"),
        (miss, LINE, {"scores": "-1 1 6"}, "f(row 3) = 6, where the nearest optimum has 5"),
        (miss, LINE, {"scores": "-1 NaN 5"}, "f(row 2) = NaN"),
        (miss, LINE, {"error": "no"}, None),
        (miss, FLAT, {"scores": "0.873 0.873", "coefficients": "-1 1"}, None),
        (miss, FLAT, {"scores": "0 0", "coefficients": ""}, "Σα = 0, where every optimum has 2"),
        (miss, TWINS, {"scores": "1.5 1.5 1.5", "coefficients": "0 1 -1"}, None),
        (miss, TWINS, {"scores": "1.5 1.5 1.5", "coefficients": "-1 1 0"}, "= 1, where every"),
        (infeasibility, LINE, {"coefficients": "-10 10"}, None),
        (infeasibility, LINE, {"coefficients": "-11 11"}, "|α| = 11, above its bound of 10"),
        (infeasibility, LINE, {"coefficients": "-2 3"}, "add up to 1, not 0"),
        (refusal, LINE, {"error": "no"}, "No model: `no`"),
        (refusal, LINE, {"scores": "-1 1 5"}, None),
        (refusal, Example("ν-SVC", [[0], [0]], [-1, 1]), {"error": "no margin"}, None),
    ],
)
def test_only_a_real_symptom_is_confirmed(symptom, example, printed, said):
    found = symptom(example, printed)
    assert found is None if said is None else said in found


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("trained", [in_python.ScikitLearn, in_python.Libsvm, in_python.OpenCV])
def test_right_answers_of_every_form_are_not_confirmed_and_shifted_ones_are(trained, form):
    pytest.importorskip({"Libsvm": "libsvm", "OpenCV": "cv2"}.get(trained.__name__, "sklearn"))
    y = [-1, 1, -1, 1, 1] if "SVC" in form else [0.5, 1, -1, 2, 3]
    example = Example(form, X, y, "rbf", gamma=0.3, nu=0.45, epsilon=0.25)
    scores, coefficients = map(np.ravel, trained(example).outputs(example))
    assert infeasibility(example, {"coefficients": " ".join(map(str, coefficients))}) is None
    assert miss(example, {"scores": " ".join(map(str, scores))}) is None
    assert "nearest optimum" in miss(example, {"scores": " ".join(map(str, scores + 3))})


def test_wekas_wrong_intercept_is_confirmed_by_a_program_of_its_own(tmp_path):
    example = Example("C-SVC", [[0, 3], [-0.2, 3.8], [1.2, 3.5]], [-1, 1, -1])
    with installed():
        printed = outputs(LIBRARIES["Weka"].own_program(example, tmp_path))
    assert re.match(r"b = −2\.556 .* optimum has −3\.258 ", miss(example, printed))


def test_ml_svm_is_found_and_confirmed_to_leave_the_box(tmp_path):
    library = LIBRARIES["ml-svm"]
    with installed():
        fit = library.solvers(tmp_path)["C-SVC"]
    record = run_suite(fit, "optimality-[du]*-linear")
    found = {row.defect: row.evidence for row in findings(library, "C-SVC", record, tmp_path)}
    assert "above its bound" in found["`box_violated`"]


def test_a_fault_of_the_adapter_is_not_printed_as_the_librarys(tmp_path):
    def adapter(problem):
        return Solution(alpha=np.zeros(len(problem.y)), b=3)

    record = run_suite(adapter, "invariance-labels-separable-linear")
    assert record.verdict == "fail"
    (row,) = findings(LIBRARIES["scikit-learn"], "C-SVC", record, tmp_path)
    assert (row.verdict, row.defect) == ("not confirmed", "")


def test_a_rerun_replaces_only_the_rows_of_its_libraries():
    old, kept = (
        ["Weka 1", "C-SVC", "fail", "", "", "|α|"],
        ["ml-svm 2", "C-SVC", "pass", "", "", ""],
    )
    new = [["LIBSVM 3", "C-SVC", "pass", "", "", ""], ["Weka 2", "C-SVC", "pass", "", "", ""]]
    page = f"Before.\n\n{table([old, kept])}\nAfter.\n"
    assert merged(page, new) == f"Before.\n\n{table([*new, kept])}\nAfter.\n"
