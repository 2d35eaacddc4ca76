"""The problem that one of scikit-learn's SVMs records, which `audit` needs and `check` is told.

With s a row's sample weight, its multiplier is bounded by C·class_weight·s in SVC, by C·s in SVR
and NuSVR, and by s in OneClassSVM, whose Σα = ν·Σs. NuSVC ignores class_weight. It also applies its
tol before it rescales f, so its margins truly miss by about tol·C/2, for the C that ν implies.
"""

import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, as_matrix
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.model.labels import as_classes
from svmcheck.model.matching import rows_differ
from svmcheck.model.problem import Kind, as_weights, symmetric
from svmcheck.readers import refusals
from svmcheck.readers.objects.estimator import (
    Estimator,
    is_libraries_own,
    is_plain_libsvm,
    rows_to_confirm,
    some_rows,
)
from svmcheck.readers.objects.pipeline_features import with_own_vectors
from svmcheck.readers.objects.sklearn_linear import (
    LINEAR_FAMILIES,
    read_linear_estimator,
    solver_of,
)
from svmcheck.readers.old_versions import installed_version, saved_by
from svmcheck.readers.reading import Readings, Settings
from svmcheck.readers.solver_log import AT_MAX_ITER, SolverLog
from svmcheck.readers.stored import (
    StoredFunction,
    StoredModel,
    expansion,
    one_vs_one,
    pair_count,
)
from svmcheck.readers.tolerances import FLOAT32_FEATURE, RECOMPUTED_KERNEL, RECOMPUTED_ROW
from svmcheck.readers.training.interpretation import interpret
from svmcheck.readers.training.posing import training_of
from svmcheck.readers.training.support_rows import wrong_data

_WRONG_COLUMNS = (
    "With a precomputed or callable kernel and zero sample weights, scikit-learn predicts from "
    "the wrong columns of the kernel matrix. Remove the rows of weight 0 and fit again."
)
FAMILIES = (*LINEAR_FAMILIES, "BaseLibSVM")
"""The base classes that `read_estimator` reads."""
_OF_LIBSVM = ("support_", "dual_coef_", "intercept_", "kernel")


def family_of(model: Any, names: tuple[str, ...]) -> str | None:
    """The first of these classes that the model is, by name, so that none has to be imported."""
    ancestors = {ancestor.__name__ for ancestor in type(model).__mro__}
    return next((name for name in names if name in ancestors), None)


def require_fitted(model: Any, attribute: str) -> None:
    if not hasattr(model, attribute):
        raise InputError(f"This {type(model).__name__} is not fitted. Call model.fit(X, y) first.")


def read_estimator(
    model: Any, X: Any, y: Any, stated: Settings, *, computed: bool = False
) -> Readings:
    """``computed`` is whether X was made again by the steps of a pipeline."""
    family = family_of(model, FAMILIES)
    if family is None and not all(hasattr(model, name) for name in _OF_LIBSVM):
        raise refusals.of_object(model)
    require_fitted(model, "offset_" if family == "SGDOneClassSVM" else "intercept_")
    _require_column_names(model, X)
    by_function = callable(getattr(model, "kernel", None))
    table = _gram_matrix(model, X) if by_function else as_matrix(X, "X")
    n = table.shape[0]
    weights = as_weights(stated.sample_weight, n)
    classified = hasattr(model, "classes_") and y is not None
    class_of_row = as_classes(y, n)[0] if classified else np.zeros(n, dtype=np.intp)
    estimator = Estimator(model)
    if family in LINEAR_FAMILIES:
        stored, stated = read_linear_estimator(estimator, family, class_of_row, weights, stated)
    else:
        stored = _read_kernel_estimator(estimator, weights)
        if computed and (own := with_own_vectors(X, stored.vectors, stored.numberings)) is not X:
            X, table = own, as_matrix(own, "X")
    if not by_function:
        _require_shape(model, stored, table, y, stated)
    if estimator.runs:
        run = partial(estimator.run, kind=stored.kind, sides=[f.sides for f in stored.functions])
        by_threshold = len(stored.functions) == 1 and is_plain_libsvm(model)
        stored = replace(stored, run=run, confirm=partial(run, by_threshold=by_threshold))
    stored = replace(stored, log=_log_of(model, family))
    if saver := saved_by(model):
        note = f"It was saved by scikit-learn {saver}, and was run with {installed_version()}."
        stored = replace(stored, notes=(*stored.notes, note))
    if is_libraries_own(model):
        stored = replace(stored, sample=rows_to_confirm(stored, table, class_of_row))
    given = X if stored.sample is None else some_rows(X, stored.sample)
    return interpret(stored, table, y, stated, given)


def _log_of(model: Any, family: str | None) -> SolverLog | None:
    """Only a library's own fit is known to mean by these attributes what they say."""
    package = getattr(getattr(model, "fit", None), "__module__", "").partition(".")[0]
    if family is None or package not in ("sklearn", "sklearnex"):
        return None
    solver: Any = "smo" if family == "BaseLibSVM" else solver_of(model, family)
    if package == "sklearnex":  # it reports convergence whatever has happened
        return SolverLog(solver=solver, library="intelex", tol=model.tol, max_iter=model.max_iter)
    iterations = int(np.max(getattr(model, "n_iter_", 0)))
    at_limit = getattr(model, "fit_status_", iterations >= model.max_iter)
    return SolverLog(
        solver=solver,
        library="scikit-learn",
        stopped="max_iter" if at_limit else "tol",
        tol=model.tol,
        max_iter=model.max_iter,
        iterations=iterations,
        twin=None if solver == "smo" else _unfitted(model),
    )


def _unfitted(model: Any) -> Any:
    twin = copy.copy(model)
    for name in vars(model):
        if name.endswith("_") or name.startswith(("_average", "_standard")):
            delattr(twin, name)
    return twin


def _require_column_names(model: Any, X: Any) -> None:
    names = zip(getattr(X, "columns", ()), getattr(model, "feature_names_in_", ()), strict=False)
    for column, (given, fitted) in enumerate(names):
        if isinstance(given, str) and given != fitted:
            raise InputError(
                f"Column {column} of X (counting from 0) is {given!r}, but the model was fitted "
                f"with {fitted!r} there. Pass X[model.feature_names_in_]."
            )


def _require_shape(model: Any, stored: StoredModel, X: Matrix, y: Any, stated: Settings) -> None:
    shape = getattr(model, "shape_fit_", None)
    # Older scikit-learn-intelex keeps its class weights under that name.
    rows = shape[0] if isinstance(shape, tuple) else X.shape[0]
    if X.shape[1] != (features := getattr(model, "n_features_in_", X.shape[1])):
        raise InputError(
            f"X has {X.shape[1]:,} columns, but the model was fitted on {features:,}. This is not "
            "the training data: pass the X and y that fit was given."
        )
    if X.shape[0] != rows:
        look = "a subset of" if X.shape[0] < rows else "more than"
        fact = (
            f"X has {X.shape[0]:,} rows, but the model was fitted on {rows:,}, so this looks like "
            f"{look} the training data"
        )
        training = training_of(X, y, stored.kernel, stored.kind, stated)
        raise wrong_data(stored, training, fact, "Pass the X and y that fit was given.")


def _read_kernel_estimator(estimator: Estimator, weights: Vector) -> StoredModel:
    """The public attributes are what is read. `weights` are the sample weights of training."""
    model, labels, kind = estimator.model, estimator.labels, estimator.kind
    support, kernel = np.asarray(model.support_, dtype=np.intp), _kernel(model)
    functions = _functions(estimator, len(labels), len(support))
    if kernel.name == "linear" and len(support):  # without any, a sparse coef_ has the wrong shape
        functions = _with_weights(estimator.weights, functions)
    numberings = estimator.numberings(support, weights)
    notes = [AT_MAX_ITER] * bool(getattr(model, "fit_status_", 0))
    if kernel.name == "precomputed" and not np.array_equal(numberings[0], support):
        notes.append(_WRONG_COLUMNS)
    vectors = None if kernel.name == "precomputed" else estimator.vectors
    single = vectors is not None and model.support_vectors_.dtype == np.float32
    by_libsvm = getattr(getattr(model, "fit", None), "__module__", "").startswith("sklearn.")
    return StoredModel(
        source=estimator.source,
        kind=kind,
        labels=labels,
        kernel=kernel,
        functions=functions,
        recorded=_settings(model, kind, labels),
        features=None if vectors is None else vectors.shape[1],
        vectors=vectors,
        class_of_vector=_classes_of_vectors(estimator, functions),
        precision=FLOAT32_FEATURE if single else RECOMPUTED_ROW,
        numberings=numberings,
        takes_sample_weights=True,
        ignores_class_weights=by_libsvm and bool(getattr(model, "nu", 0)),
        notes=tuple(notes),
    )


def _gram_matrix(model: Any, X: Any) -> Matrix:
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
        values = kernel(*copy.deepcopy((A, B)))  # compiled code may refuse read-only rows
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
    """All of these estimators have C, nu and epsilon, and set those that they ignore to 0."""
    nu = getattr(model, "nu", 0) or None
    if kind == "regression":
        return Settings(C=model.C, nu=nu, epsilon=None if nu else model.epsilon)
    if kind == "one_class":
        return Settings(nu=nu)
    weights = getattr(model, "class_weight_", np.ones(len(labels)))
    class_weight = dict(zip(labels, weights, strict=True))
    return Settings(C=None if nu else model.C, nu=nu, class_weight=class_weight)


def _counts(model: Any) -> Rows | None:
    """The number of support vectors in each class. cuML keeps only their total."""
    counts = np.asarray(getattr(model, "n_support_", 0))
    return counts if counts.ndim else None


def _functions(estimator: Estimator, classes: int, vectors: int) -> list[StoredFunction]:
    c, b = (
        np.atleast_2d(np.asarray(estimator.coefficients)),
        np.ravel(np.asarray(estimator.intercepts)),
    )
    counts = _counts(estimator.model)
    if counts is None and classes > 2:
        raise InputError(
            "This model does not say how many support vectors each class has, so its pairs of "
            "classes cannot be told apart. Audit each of its binary models."
        )
    counts = np.array([vectors, 0]) if counts is None else counts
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
        or (k > 2 and (counts.sum() != vectors or counts.min() < 0))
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


def _classes_of_vectors(estimator: Estimator, functions: list[StoredFunction]) -> Rows | None:
    """Not every library sorts the vectors of two classes, but there the signs tell."""
    model, classes = estimator.model, len(estimator.labels)
    if classes > 2:
        return np.repeat(np.arange(classes), model.n_support_)
    if not classes:
        return None
    if estimator.source.startswith("scikit-learn-intelex") or _counts(model) is None:
        return (np.asarray(functions[0].coefficients) > 0).astype(np.intp)
    return np.asarray(np.arange(len(model.support_)) >= model.n_support_[0], dtype=np.intp)
