"""Problems of a few rows whose optimum is known, and candidates with errors large enough to see.

A bound on an error stays true when it is widened. So each direction in which a rule counts an
error can be tested with an error of 0.002, where float64's own would be lost in the threshold.
"""

from dataclasses import dataclass, replace

import numpy as np

from svmcheck import Problem, Solution, check
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.linear import LinearSpace
from svmcheck.arithmetic.rounding import Interval
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.model.samples import Samples

TOL = 0.01
PASS_FAIL = "pass", "fail"
PASS_OPEN = "pass", "inconclusive"
OPEN_FAIL = "inconclusive", "fail"
HALVES = [0.5, 0.5]


def pair(C=10.0, at=1.0, **options):
    """Rows at ±1, and a column of zeros. From C = ½ on: α = (½, ½), w = (1, 0), b = 0, P* = ½.

    Below that, α = (C, C), w = (2C, 0), P* = 2C − 2C², and any |b| ≤ 1 − 2C is optimal.
    """
    return Problem([[-at, 0], [at, 0]], [-1, 1], C, **options)


def line(x, y, C=10.0, **options):
    return Problem(np.array(x, dtype=float)[:, None], y, C, **options)


def tube(x, t, epsilon, C=10.0, **options):
    return line(x, t, C, kind="regression", epsilon=epsilon, **options)


def one_class(X, nu=0.5, **options):
    return Problem(X, kind="one_class", nu=nu, **options)


def outcome(problem, alpha=None, w=None, b=0.0, tol=TOL):
    """The theorem that a model passes by, or else its verdict."""
    result = check(problem, Solution(alpha, w, b), tol)
    return result.theorem or result.verdict


def either_side(found, limit, by=0.005):
    """The outcomes just inside a limit, and just outside it."""
    return found(limit * (1 - by)), found(limit * (1 + by))


def assert_limits(status, passes_to, fails_from, passing="pass"):
    if passes_to == fails_from:
        assert either_side(status, passes_to) == (passing, "fail")
    else:
        assert either_side(status, passes_to) == (passing, "inconclusive")
        assert either_side(status, fails_from) == OPEN_FAIL


class WidenedSpace(LinearSpace):
    def __init__(self, form, error=0.0, drift=0.0, w_error=0.0, norm2_error=0.0):
        super().__init__(form)
        self.widening = np.asarray(error), drift, w_error, norm2_error

    def scores(self, f):
        scores, (error, drift, w_error, norm2_error) = super().scores(f), self.widening
        return replace(
            scores,
            error=scores.error + error,
            drift=scores.drift + drift,
            w_error=scores.w_error + w_error,
            norm2=Interval(scores.norm2.low - norm2_error, scores.norm2.high + norm2_error),
        )

    def scores_at(self, f, X):
        values, error = super().scores_at(f, X)
        return values, error + self.widening[0].max()


@dataclass(frozen=True, eq=False)
class Coarse(Candidate):
    """Its α was stored with more blur than float64's, and no higher precision is to be had."""

    more_blur: float = 0.0

    @property
    def alpha_blur(self):
        return Candidate.alpha_blur.func(self) + self.more_blur

    def precisely(self):
        return None


def model(problem, alpha=None, w=None, b=0.0, *, blur=None, **errors):
    """A candidate. One that is given errors or a blur keeps them in any precision."""
    form = Form(problem)
    alpha = None if alpha is None else form.lifted(np.array(alpha, dtype=float))
    candidate = candidate_of(WidenedSpace(form, **errors), Solution(alpha, w, b))
    if blur is None and not errors:
        return candidate
    return Coarse(**vars(replace(candidate)), more_blur=blur or 0.0)


def samples(values, probes=()):
    """Outputs on the training rows, and then on these probes."""
    return Samples(np.array(values, dtype=float), np.array(probes, dtype=float))
