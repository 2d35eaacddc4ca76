"""How much work a problem is for the solvers. Asking loads none of them."""

import numpy as np

from svmcheck import limits
from svmcheck.arithmetic.form import Form

_INTERIOR_POINT_STEPS = 30  # what EXPLAIN_WORK allows for


def has_few_features(form: Form) -> bool:
    n = len(form.y)
    held = n if isinstance(form.X, np.ndarray) else limits.FEATURE_ENTRIES // n
    return form.linear and form.columns.are_at_most(min(n, limits.FEATURE_COLUMNS, held))


def rank_bound(form: Form) -> int:
    """The side of the linear systems that a float solver has to factor."""
    return len(form.columns.indices) + 1 if has_few_features(form) else len(form.y)


def is_quick(form: Form) -> bool:
    """Whether the problem is worth solving only to explain a failure."""
    # A hard margin starts cold, and factors its face again for every support vector.
    rank = rank_bound(form)
    factorings = max(rank / _INTERIOR_POINT_STEPS, 1) if form.hard else 1
    return len(form.y) * rank**2 * factorings <= limits.EXPLAIN_WORK
