"""Shrink a failing example.

Hypothesis's own shrinker needs hundreds of fits, and takes a failure that comes and goes for an
error in the test. Working on the rows and the numbers themselves needs tens.
"""

from collections.abc import Callable

from svmcheck.testing.suite.reference import fingerprint
from svmcheck.testing.suite.simpler_problems import simpler
from svmcheck.testing.suite.trials import Bench, Trial

MAX_FITS = 120


def shrunk(
    bench: Bench,
    trial: Trial,
    again: Callable[..., Trial | None],
    *,
    tries: int,
    fixed_kernel: bool,
) -> Trial:
    """The simplest trial found for which `again(problem)` gives the same failure.

    Each candidate gets `tries` fits. Fits that hang share one more time limit between them.
    """
    seen, fits = {fingerprint(trial.problem)}, 0
    candidates = simpler(trial.problem, fixed_kernel=fixed_kernel)
    while fits < MAX_FITS and not bench.sandbox.out_of_patience:
        if (candidate := next(candidates, None)) is None:
            break
        if (key := fingerprint(candidate)) in seen or not bench.profile.admits(candidate):
            continue
        seen.add(key)
        fits += 1
        if found := next(filter(None, (again(candidate, k) for k in range(tries))), None):
            trial, candidates = found, simpler(candidate, fixed_kernel=fixed_kernel)
    return trial
