"""Put an optimum into one of scikit-learn's SVMs, in the attributes that its own fit would set."""

import copy
import math
from typing import Any

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import dense
from svmcheck.readers.objects.sklearn_linear import one_class_scale
from svmcheck.readers.original import RefusedError
from svmcheck.readers.stored import StoredModel, libsvm_layout, linear_layout


def has_sigmoids(svm: Any) -> bool:
    return bool(np.any(getattr(svm, "_probA", ())))  # intelex fills it with zeros


def write_estimator(svm: Any, stored: StoredModel, rows: int, class_weight: Any) -> None:
    """``svm`` is changed in place. It was fitted to so many rows, and the user may have stated
    class weights."""
    vars(svm).pop("_onedal_estimator", None)  # intelex then predicts from the attributes
    try:
        (_write_expansion if hasattr(svm, "support_") else _write_weights)(svm, stored)
        _write_problem(svm, stored, rows)
        if class_weight is not None and isinstance(weights := stored.recorded.class_weight, dict):
            svm.class_weight = weights
            if hasattr(svm, "class_weight_"):
                svm.class_weight_ = np.array(list(weights.values()))
    except AttributeError as error:
        raise RefusedError(
            f"the attributes of a {type(svm).__name__} cannot be set ({error!s:.100}). Predict "
            "with repair.optimum."
        ) from None


def _write_expansion(svm: Any, stored: StoredModel) -> None:
    counts, coefficients, intercepts, sigmoids = libsvm_layout(stored)
    assert stored.vectors is not None
    if sparse.issparse(getattr(svm, "support_vectors_", None)):
        svm.support_vectors_ = _sparse_like(svm.support_vectors_, stored.vectors)
    elif stored.kernel.name != "precomputed":
        svm.support_vectors_ = np.array(dense(stored.vectors), order="C")
    # Of two classes, the public attributes are positive for the second and LIBSVM's for the first.
    sign = -1 if len(stored.labels) == 2 else 1
    for prefix, factor in [("_", 1)] * hasattr(svm, "_dual_coef_") + [("", sign)]:
        setattr(
            svm, f"{prefix}dual_coef_", _coefficients_like(svm.dual_coef_, factor * coefficients)
        )
        setattr(svm, f"{prefix}intercept_", factor * intercepts)
    # fit would number them among the rows of positive weight, and then mistake a kernel's columns.
    svm.support_ = stored.numberings[0].astype(np.int32)
    counts = (counts if stored.labels else np.repeat(counts, 2)).astype(np.int32)
    kept = {"_n_support": counts, "n_support_": counts, "offset_": -intercepts, "fit_status_": 0}
    if sigmoids is not None:
        kept |= {"_probA": sigmoids[0], "_probB": sigmoids[1]}
    if "coef_" in vars(svm):
        kept["coef_"] = linear_layout(stored)[0]
    vars(svm).update({name: value for name, value in kept.items() if name in vars(svm)})


def collapsed(svm: Any) -> Any:
    """A copy of LIBSVM's model with a linear kernel, in which each class's support vectors are
    summed for each of its pairs. Otherwise it takes a product with every one, for every row."""
    short, table, vectors = copy.copy(svm), dense(svm._dual_coef_), svm.support_vectors_
    classes = len(getattr(svm, "classes_", ()))
    ends = [0, *np.cumsum(svm._n_support)[: max(classes - 1, 0)], table.shape[1]]
    groups = list(map(slice, ends[:-1], ends[1:]))
    sums = [sparse.csr_array(table[:, group]) @ vectors[group] for group in groups]
    is_sparse = sparse.issparse(vectors)
    short.support_vectors_ = (
        _sparse_like(vectors, sparse.vstack(sums)) if is_sparse else np.vstack(sums)
    )
    short._dual_coef_ = _coefficients_like(
        svm._dual_coef_, np.tile(np.eye(len(table)), len(groups))
    )
    short._n_support = np.full_like(svm._n_support, len(table))
    short.support_ = np.arange(len(table) * len(groups), dtype=np.int32)
    return short


def _coefficients_like(old: Any, table: Any) -> Any:
    """The sparse LIBSVM reads the entries as a dense table, so zeros are stored too."""
    if not sparse.issparse(old):
        return np.ascontiguousarray(table)
    full = _sparse_like(old, np.ones(table.shape))
    full.data = table.flatten()
    return full


def _sparse_like(old: Any, table: Any) -> Any:
    new = type(old)(table, copy=True).sorted_indices()
    new.indices, new.indptr = new.indices.astype(np.int32), new.indptr.astype(np.int32)
    return new


def _write_weights(svm: Any, stored: StoredModel) -> None:
    W, b = (part.astype(svm.coef_.dtype) for part in linear_layout(stored))
    W = W.reshape(svm.coef_.shape)
    svm.coef_ = _sparse_like(svm.coef_, W) if sparse.issparse(svm.coef_) else W
    if hasattr(svm, "offset_"):
        svm.offset_, b = -b, 1 + b  # SGD's own intercept is 1 − offset_
    elif np.ndim(svm.intercept_) or b.any():
        svm.intercept_ = b
    for name in ("_standard", "_average") if hasattr(svm, "_average_coef") else ():
        vars(svm).update({f"{name}_coef": W.copy(), f"{name}_intercept": b.copy()})  # partial_fit's


def _write_problem(svm: Any, stored: StoredModel, rows: int) -> None:
    """The copy records the problem that it solves, where the user has stated another."""
    known, own = stored.recorded, vars(svm)
    stated = {name: vars(known)[name] for name in ("C", "nu", "epsilon", "intercept_scaling")}
    if stored.kind == "one_class" and "alpha" in own:  # SGD, whose ν shows in C
        nu = one_class_scale(svm) / ((known.C or 1) * rows)
        stated["nu"] = None if math.isclose(nu, svm.nu) else nu
    elif known.C is not None and "alpha" in own and known.C != 1 / (svm.alpha * rows):
        stated["alpha"] = 1 / (known.C * rows)
    if known.loss is not None and stored.kind != "one_class":
        loss = "hinge" if stored.labels else "epsilon_insensitive"
        stated["loss"] = known.loss.replace("hinge", loss)
    if known.intercept is not None:
        stated["fit_intercept"] = known.intercept != "none"
    if stored.kind == "one_class":
        del stated["C"]
    own.update({name: value for name, value in stated.items() if value is not None and name in own})
