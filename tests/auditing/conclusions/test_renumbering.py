from dataclasses import replace

import numpy as np
import pytest
from svmcheck.explain.renumbering import in_rows

from svmcheck import Problem, Solution, check


@pytest.mark.parametrize("label", ["row 1", "front row 0", "Bob's row 1"])
def test_a_label_that_reads_like_a_row_is_left_alone(label):
    result = check(Problem([[0], [2]], [0, 1]), Solution(alpha=[0.5, 0.5], b=-1))
    sentence = "The model's row {} is of class {!r}, as the solver's row {} is."
    moved = in_rows(replace(result, summary=sentence.format(0, label, 1)), np.array([5, 7]), 8)
    assert moved.summary == sentence.format(5, label, 7)
