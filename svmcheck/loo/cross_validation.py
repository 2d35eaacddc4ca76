"""Stratified k-fold cross-validation, by the same certified refits and the same tie rule."""

from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.loo.refits import Refits
from svmcheck.model.arrays import Rows

FOLDS = 5


class CrossValidation(NamedTuple):
    errors: int
    undecided: int
    """How many of the errors are scores too near 0 for their sign to be proven."""


def stratified_folds(form: Form) -> list[Rows]:
    """Deal out the rows in order, one class after the other. Fewer rows than folds fill fewer."""
    rows = np.flatnonzero(form.active)
    dealt = rows[np.argsort(form.y[rows], kind="stable")]
    return [dealt[first::FOLDS] for first in range(min(FOLDS, len(rows)))]


def cross_validate(refits: Refits) -> CrossValidation:
    form, errors, undecided, fitted = refits.form, 0, 0, []
    for held_out in stratified_folds(form):
        classes = np.unique(form.y[np.setdiff1d(np.flatnonzero(form.active), held_out)])
        if len(classes) == 1:  # the one class that is left is all that can be predicted
            errors += int(np.sum(form.y[held_out] != classes[0]))
        else:
            fitted.append(held_out)
    for signs, _ in refits.without(fitted, "Cross-validating"):
        errors += int(np.sum(~(signs.midpoint > 0)))
        undecided += int(np.isnan(signs.midpoint).sum())
    return CrossValidation(errors, undecided)
