"""The zoo's solvers of regression, one class and ν, on one seed."""

import pytest

from tests.zoo.kinds.catalogue import FAULTY, SOUND
from tests.zoo.running import run_suite

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.mark.sweep(one_in=8)
@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_solver_is_caught_and_its_cause_named(name):
    entry = FAULTY[name]
    record = run_suite(entry.solver(), "optimality-*", until_failure=True, **entry.options)
    assert record.verdict == "fail"
    assert record.defects[0].failure.rows <= 6
    assert record.defects[0].failure.cause in entry.causes


@pytest.mark.sweep(one_in=5)
@pytest.mark.parametrize("name", SOUND)
def test_a_sound_solver_raises_no_alarm(name):
    entry = SOUND[name]
    options = entry.options | {"kernels": entry.options.get("kernels", ["linear"])[-1:]}
    assert run_suite(entry.solver(), "optimality-tiny-*", **options).verdict == "pass"
