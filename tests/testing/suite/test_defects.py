from dataclasses import replace

from svmcheck.testing.suite.text import defect_text
from tests.report.html.suite_runs import failure, record

SHIFTED = replace(failure("line"), defect="wrong_intercept")
FLIPPED = replace(failure("scores"), defect="sign_flipped")
VAGUE = replace(failure("line"), defect="wrong")


def defects(*failures, **options):
    return [(d.failure.defect, len(d.items)) for d in record(*failures, **options).defects]


def test_a_minority_of_another_cause_is_no_second_defect():
    (defect,) = record(SHIFTED, FLIPPED, FLIPPED, VAGUE).defects
    assert (defect.failure, len(defect.items)) == (FLIPPED, 4)
    assert "another cause fits (wrong_intercept)" in " ".join(defect_text(defect).split())


def test_a_tie_names_no_cause():
    assert defects(SHIFTED, VAGUE) == [("wrong", 2)]


def test_an_exception_is_a_defect_of_its_own():
    assert defects(SHIFTED, SHIFTED, failure("raised"))[1] == ("raised:IndexError", 1)


def test_each_kernel_may_have_its_own_defect():
    kernels = ["linear", "rbf"]
    other = {0: {"kernel": "linear"}, 1: {"kernel": "rbf"}}
    assert len(defects(SHIFTED, FLIPPED, changes=other, kernels=kernels)) == 2
    assert len(defects(SHIFTED, SHIFTED, changes=other, kernels=kernels)) == 1
