"""The zoo's solvers of regression, one class and ν, on one seed."""

import pytest

from tests.zoo.kinds.catalogue import FAULTY, SOUND
from tests.zoo.running import run_suite

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.mark.sweep(one_in=8)
@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_solver_is_caught_with_its_cause_among_those_that_fit(name):
    entry = FAULTY[name]
    record = run_suite(entry.solver(), "optimality-*", until_failure=True, **entry.options)
    assert record.verdict == "fail"
    failure = record.defects[0].failure
    assert failure.rows <= 6
    # The first item that fails has tiny examples, which several causes can fit.
    assert {failure.cause, *failure.also} & set(entry.causes)


@pytest.mark.sweep(one_in=5)
@pytest.mark.parametrize("name", SOUND)
def test_a_sound_solver_raises_no_alarm(name):
    entry = SOUND[name]
    options = entry.options | {"kernels": entry.options.get("kernels", ["linear"])[-1:]}
    assert run_suite(entry.solver(), "optimality-tiny-*", **options).verdict == "pass"
