"""The zoo on one seed. benchmarks/detection.py runs it in full, on many."""

import pytest

from svmcheck import Problem, Solution
from tests.zoo import FAULTY, SOUND, sound
from tests.zoo.running import run_suite


def run(entry, only, **options):
    if entry.requires:
        pytest.importorskip(entry.requires)
    return run_suite(entry.solver(), only, **entry.options | options)


@pytest.mark.sweep(one_in=16)
@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_solver_is_caught_on_few_rows(name):
    record = run(FAULTY[name], "*", until_failure=True, timeout=2)
    assert record.verdict == "fail"
    assert record.defects[0].failure.rows <= 6


@pytest.mark.sweep(one_in=10)
@pytest.mark.parametrize("name", SOUND)
def test_a_sound_solver_raises_no_alarm(name):
    expected = "inconclusive" if name == "labels-only" else "pass"
    assert run(SOUND[name], "*-overlapping-*").verdict == expected


@pytest.mark.parametrize(
    ("on_w", "on_C"), [(-1, 1), (0.5, 1), (2, 1), pytest.param(1, 0.5, id="half-C")]
)
def test_a_stochastic_solver_with_a_wrong_sign_or_scale_is_caught(in_process, on_w, on_C):
    def fit(problem):
        other = Problem(problem.X, problem.y, on_C * problem.C, intercept="none")
        return Solution(w=on_w * sound.sampled_pegasos(other).w, b=0)

    options = {"intercept": "none", "profile": "approximate"}
    assert run_suite(fit, "optimality-tiny-*", **options).verdict == "fail"
