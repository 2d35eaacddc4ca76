"""What a certificate proves about the range of the optimal f over the training rows.

The range of a model's own f is no evidence: where f* is nearly constant, it is the model's error.
"""

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import dot, roundoff
from svmcheck.bounds.certificate import Certificate, constant_objective
from svmcheck.bounds.objective import best_intercepts
from svmcheck.model.arrays import Mask


def optimum_spans(certificate: Certificate, span: float, rows: Mask | slice) -> bool:
    """Whether f* is proven to vary by at least `span`.

    The first proof needs a small duality gap, which a large C rules out. It looks only at `rows`,
    so that a far row can be left out. The second needs a model that does better than a constant.
    """
    if least_range(certificate, rows) >= span:
        return True
    form = certificate.candidate.form
    # A one-class objective gains by the level of f, and so says nothing of its range.
    return not form.total and certificate.high < least_level_loss(form, span)


def least_range(certificate: Certificate, rows: Mask | slice) -> float:
    """At most the range of f* on these rows, from |(w − w*)·(φ(x) − μ)| ≤ radius·‖φ(x) − μ‖."""
    candidate = certificate.candidate
    if not certificate.radius < np.inf or not len(f := candidate.scores.values[rows]):
        return 0.0
    doubt = candidate.error[rows] + certificate.radius * candidate.space.lengths[rows]
    return float(np.fmax((f - doubt).max() - (f + doubt).min(), 0.0))


def least_level_loss(form: Form, span: float) -> float:
    """At most the loss of every function whose range is at most `span`.

    Such a function is within span/2 of a constant. So its loss is at least that of the best
    constant with each margin raised by span/2.
    """
    P = constant_objective(form)
    target = P.target - span / 2 - roundoff(8) * (np.abs(P.target) + span)
    if form.hard:
        return np.inf if target.min() > 0 else 0.0
    low, high = best_intercepts(form, P.y * target, P.y > 0, P.cost)
    slack = np.maximum(target - P.y * (low / 2 + high / 2), 0)
    return dot(P.cost, slack**2 if form.squared else slack) * (1 - roundoff(len(form.y) + 12))
