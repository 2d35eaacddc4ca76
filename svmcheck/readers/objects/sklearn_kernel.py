"""scikit-learn's LIBSVM estimators, and any others with their attributes."""

from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, as_matrix
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.model.problem import Kind, symmetric
from svmcheck.readers.objects.any_estimator import Estimator
from svmcheck.readers.reading import Settings
from svmcheck.readers.stored import StoredFunction, StoredModel, expansion, one_vs_one, pair_count
from svmcheck.readers.tolerances import FLOAT32_FEATURE, RECOMPUTED_KERNEL, RECOMPUTED_ROW
from svmcheck.readers.training.matching import rows_differ

_STOPPED = "The solver stopped at max_iter."
_WRONG_COLUMNS = (
    "With a precomputed or callable kernel and zero sample weights, scikit-learn predicts from "
    "the wrong columns of the kernel matrix. Remove the rows of weight 0 and fit again."
)


def has_support_vectors(model: Any) -> bool:
    return all(hasattr(model, name) for name in ("support_", "dual_coef_", "intercept_", "kernel"))


def read_kernel_estimator(estimator: Estimator, weights: Vector) -> StoredModel:
    """The public attributes are what is read. `weights` are the sample weights of training."""
    model, labels = estimator.model, estimator.labels
    kind: Kind = (
        "classification" if labels else "one_class" if hasattr(model, "offset_") else "regression"
    )
    support, kernel = np.asarray(model.support_, dtype=np.intp), _kernel(model)
    functions = _functions(estimator, len(labels), len(support))
    if kernel.name == "linear" and len(support):  # without any, a sparse coef_ has the wrong shape
        functions = _with_weights(estimator.weights, functions)
    guesses = estimator.numberings(support, weights)
    notes = [_STOPPED] * bool(getattr(model, "fit_status_", 0))
    if kernel.name == "precomputed" and not np.array_equal(guesses[0], support):
        notes.append(_WRONG_COLUMNS)
    vectors = None if kernel.name == "precomputed" else estimator.vectors
    single = vectors is not None and model.support_vectors_.dtype == np.float32
    by_libsvm = getattr(getattr(model, "fit", None), "__module__", "").startswith("sklearn.")
    return StoredModel(
        source=source_of(model),
        kind=kind,
        labels=labels,
        kernel=kernel,
        functions=functions,
        recorded=_settings(model, kind, labels),
        features=None if vectors is None else vectors.shape[1],
        vectors=vectors,
        class_of_vector=_classes_of_vectors(model, functions, len(labels)),
        precision=FLOAT32_FEATURE if single else RECOMPUTED_ROW,
        guesses=guesses,
        takes_sample_weights=True,
        ignores_class_weights=by_libsvm and bool(getattr(model, "nu", 0)),
        notes=tuple(notes),
    )


def source_of(model: Any) -> str:
    package = type(model).__module__.partition(".")[0]
    known = {"sklearn": "scikit-learn ", "sklearnex": "scikit-learn-intelex "}
    return known.get(package, "") + type(model).__name__


def gram_matrix(model: Any, X: Any) -> Matrix:
    """Call the kernel as the model does, on whole inputs, which need not be tables of numbers."""
    fitted = getattr(model, "_BaseLibSVM__Xfit", X)
    K = _call(model.kernel, fitted, fitted)
    if X is not fitted:
        given = _call(model.kernel, X, fitted)
        if given.shape != K.shape or rows_differ(given, K, RECOMPUTED_KERNEL).any():
            raise InputError(
                "X gives other kernel values than the rows that the model has kept. This is not "
                "the training data: pass the X and y that fit was given, in the same order."
            )
    return symmetric(K, "The result of the model's kernel function")


def _call(kernel: Any, A: Any, B: Any) -> Matrix:
    try:
        values = kernel(A, B)
    except Exception as error:
        raise InputError(
            f"The model's kernel function raised {error!r:.200}. Pass X as fit was given it."
        ) from error
    return as_matrix(values, "The result of the model's kernel function")


def _kernel(model: Any) -> Kernel:
    if callable(model.kernel):
        return Kernel("precomputed")
    # gamma may say "scale", or have been set since; _gamma is the number in use.
    names = PARAMETERS.get(model.kernel, ())
    values = {name: getattr(model, f"_{name}", getattr(model, name, None)) for name in names}
    return Kernel(model.kernel, **values)  # type: ignore[arg-type]


def _settings(model: Any, kind: Kind, labels: tuple[Any, ...]) -> Settings:
    """Each estimator has dummies for the settings of the others."""
    nu = getattr(model, "nu", 0) or None
    if kind == "regression":
        return Settings(C=model.C, nu=nu, epsilon=None if nu else model.epsilon)
    if kind == "one_class":
        return Settings(nu=nu)
    weights = getattr(model, "class_weight_", np.ones(len(labels)))
    class_weight = dict(zip(labels, weights, strict=True))
    return Settings(C=None if nu else model.C, nu=nu, class_weight=class_weight)


def _functions(estimator: Estimator, classes: int, vectors: int) -> list[StoredFunction]:
    c, b = (
        np.atleast_2d(np.asarray(estimator.coefficients)),
        np.ravel(np.asarray(estimator.intercepts)),
    )
    counts = np.asarray(getattr(estimator.model, "n_support_", [vectors, 0]))
    if classes and len(counts) != classes:
        raise InputError(
            f"This model has {classes} classes, but coefficients for {len(counts)}. fit drops a "
            "class whose sample weights are all 0 and keeps its label, so the model can predict "
            "the wrong labels. Remove the rows of that class and fit again."
        )
    k = classes or 2
    if (
        c.size != (k - 1) * vectors
        or len(b) != pair_count(k)
        or (k > 2 and counts.sum() != vectors)
    ):
        raise InputError(
            f"This model was altered after fitting: dual_coef_ has shape {c.shape} and intercept_ "
            f"has {len(b)} entries, which does not suit its {vectors} vectors. Fit it again."
        )
    if classes > 2:
        return one_vs_one(counts, c.reshape(k - 1, vectors), b)
    (f,) = expansion(c.ravel(), float(b[0]))
    return [replace(f, negative=0, positive=1) if classes else f]


def _with_weights(W: Dense | None, functions: list[StoredFunction]) -> list[StoredFunction]:
    if W is None or W.shape[0] != len(functions):
        return functions
    return [replace(f, w=w) for w, f in zip(W, functions, strict=True)]


def _classes_of_vectors(model: Any, functions: list[StoredFunction], classes: int) -> Rows | None:
    """Not every library sorts the vectors of two classes, but there the signs tell."""
    if classes > 2:
        return np.repeat(np.arange(classes), model.n_support_)
    if not classes:
        return None
    if source_of(model).startswith("scikit-learn-intelex") or not hasattr(model, "n_support_"):
        return (np.asarray(functions[0].coefficients) > 0).astype(np.intp)
    return np.asarray(np.arange(len(model.support_)) >= model.n_support_[0], dtype=np.intp)
