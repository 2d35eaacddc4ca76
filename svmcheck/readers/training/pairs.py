"""The functions of a one-against-one model as one table, so that they can be evaluated together."""

from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.one_vs_one import OneVsOne
from svmcheck.limits import KEPT_ENTRIES, LENT_ENTRIES
from svmcheck.model.arrays import Matrix, read_only
from svmcheck.readers.stored import StoredModel, has_many_pairs
from svmcheck.readers.training.deployed import Deployed
from svmcheck.readers.training.posing import Training


def is_read_late(model: StoredModel, training: Training) -> bool:
    """Whether its pairs may be read after the audit has returned, which takes an X of its own."""
    X, classes = training.X, len(model.labels)
    return has_many_pairs(model) and not (_is_lent(X) and 2 * X.size > KEPT_ENTRIES * classes)


def with_own_rows(model: StoredModel, training: Training) -> Training:
    if not (is_read_late(model, training) and _is_lent(training.X)):
        return training
    return replace(training, X=read_only(np.array(training.X, order="C")))


def _is_lent(X: Matrix) -> bool:
    return isinstance(X, np.ndarray) and X.size >= LENT_ENTRIES


def one_vs_one_of(deployed: Deployed) -> OneVsOne | None:
    """None unless each vector has a row of its own, in one of the classes of its function."""
    model, placement, support = deployed.model, deployed.placement, deployed.support
    if not has_many_pairs(model) or placement.other_kernel is not None:
        return None
    training, functions = placement.training, [part.f for part in placement.parts]
    k, sides = len(training.classes), np.array([f.sides for f in functions]).T
    part, rows, values = deployed.terms
    (negative, positive), own = sides[:, part], training.class_of_row[rows]
    if not (
        np.array_equal(sides, np.triu_indices(k, 1))
        and ((own == negative) | (own == positive)).all()
        and len(np.unique(support)) == len(support)
    ):
        return None
    order, counts = np.concatenate(training.members), np.bincount(training.class_of_row)
    places = (negative + positive - own) * len(order) + np.argsort(order)[rows]
    coef, b = np.bincount(places, values, k * len(order)).reshape(k, -1), np.zeros((k, k))
    b[sides[0], sides[1]] = b[sides[1], sides[0]] = [f.b for f in functions]
    w = {(f.negative or 0, f.sides[1]): f.w for f in functions if f.w is not None}
    return OneVsOne(training.kernel, training.X, order, counts, coef.astype(float), b, w)
