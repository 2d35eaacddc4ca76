"""A simplified SMO against a baseline: faithful versions must pass, and a slip must fail.

    python -m benchmarks.baseline [BASELINE.py:FIT [SEEDS [VERSION ...]]]

By default the baseline is examples/simplified_smo.py, which stops after 100 idle sweeps. The
versions are that same code, with a fixed generator, with 20 or 10 idle sweeps, and with a slip in
the limit H. Each runs the standard profile with the linear kernel, and its examples are counted by
outcome. A version fails on a seed if any example is neither passed, excused nor inconclusive.
"""

import random
import sys
from collections import Counter

from examples.simplified_smo import SimplifiedSMO
from svmcheck.testing.suite.process.messages import Introduction, Named
from svmcheck.testing.suite.running import Job


class Slipped(SimplifiedSMO):
    """H is C for rows of different classes."""

    def ends(self, i, j):
        low, high = super().ends(i, j)
        return low, high if self.y[i] == self.y[j] else self.C


def faithful(problem, patience=100, kind=SimplifiedSMO):
    return kind(problem.kernel(problem.X, problem.X), problem.y, problem.C).train(patience)


def fixed_generator(problem):
    random.seed(42)
    return faithful(problem)


def patience_10(problem):
    return faithful(problem, 10)


def patience_20(problem):
    return faithful(problem, 20)


def slipped(problem):
    return faithful(problem, kind=Slipped)


VERSIONS = faithful, fixed_generator, patience_20, patience_10, slipped


def outcomes(version, baseline, seed):
    """Of the examples. Nothing is shrunk, since that changes no verdict."""
    job = Job(Named(__file__, version), {"seed": seed}, Introduction(), Named.parse(baseline))
    with job.runner() as runner:
        trials = [trial for item in runner.plan.items for trial in runner.trials(item)]
    return Counter("excused" if t.excused else t.infeasible or t.status for t in trials)


def main(baseline="examples/simplified_smo.py:fit", seeds=10, *versions):
    for version in versions or [each.__name__ for each in VERSIONS]:
        for seed in range(int(seeds)):
            print(version, seed, dict(outcomes(version, baseline, seed)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
