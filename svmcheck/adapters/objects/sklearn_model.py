"""A scikit-learn model of any depth, as the readings of all the SVMs in it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.adapters.data.record import Data
from svmcheck.adapters.extras import imported
from svmcheck.adapters.objects.sklearn_estimator import read_estimator
from svmcheck.adapters.objects.sklearn_wrappers import Fit, expendable, unwrapped
from svmcheck.adapters.reading import Reading, Readings, Settings, WrongDataError
from svmcheck.adapters.training.alignment import columns_of, counts_from_zero
from svmcheck.limits import DENSE_ENTRIES
from svmcheck.model.arrays import read_only
from svmcheck.model.errors import InputError
from svmcheck.model.labels import as_classes

_IN_ORDER = "The folds were drawn again, so the rows must be in the order of training."
_HINTS = {
    "Pipeline": (
        "A step whose fit_transform differs from its transform, such as a randomised PCA, has this "
        "effect too: then audit the last step on the features that it was fitted to."
    ),
    "CalibratedClassifierCV": _IN_ORDER,
}


def read_sklearn(model: Any, X: Any, y: Any, stated: Settings) -> Readings:
    X = _as_fitted(model, X) if isinstance(X, Data) else X
    n = X.shape[0] if getattr(X, "shape", ()) else len(X) if hasattr(X, "__len__") else 0
    fits = list(unwrapped(Fit(expendable(model), X, y, stated, np.arange(n))))
    wholes = list(map(_read, fits))
    if not fits[0].wrappers:
        return wholes[0]
    assumptions = [fit.assumption for fit in fits]
    contradictions = [fit.contradiction for fit in fits] + [whole.contradiction for whole in wholes]
    return Readings(
        parts=(p for fit, whole in zip(fits, wholes, strict=True) for p in _in_wrapper(fit, whole)),
        source=" in ".join([wholes[0].source, *reversed(fits[0].wrappers)]),
        classes=as_classes(y, n)[1] if wholes[0].classes else (),
        rows=n,
        notes=tuple(dict.fromkeys(note for whole in wholes for note in whole.notes)),
        assumption=next(filter(None, assumptions), None),
        contradiction=next(filter(None, contradictions), None),
    )


def _read(fit: Fit) -> Readings:
    try:
        whole = read_estimator(fit.model, fit.X, fit.y, fit.stated)
    except WrongDataError as error:
        hints = [hint for wrapper, hint in _HINTS.items() if wrapper in fit.wrappers]
        error.remedy = " ".join([error.remedy, *hints])
        raise
    in_fold = any(name.startswith("fold ") for name in fit.names)
    return replace(whole, notes=whole.notes + (_IN_ORDER,) * in_fold)


def _in_wrapper(fit: Fit, whole: Readings) -> Iterator[Reading]:
    for part in whole.parts:
        classes, names = fit.classes or part.classes, [*fit.names, *filter(None, [part.name])]
        if names and not names[-1].startswith("class ") and (fit.classes or len(whole.classes) > 2):
            names.append("classes {!r} and {!r}".format(*classes))
        rows = read_only(fit.rows[part.rows])
        yield replace(part, rows=rows, classes=classes, name=", ".join(names) or None)


def _as_fitted(model: Any, data: Data) -> Any:
    """A data file in the form that the estimator takes: by column name, if it knows any."""
    names = list(getattr(model, "feature_names_in_", ()))
    if names and data.names:
        if missing := [name for name in names if name.strip() not in data.columns]:
            raise InputError(
                f"The model was fitted with a column {missing[0]!r}, which the data lacks."
            )
        return imported("pandas", "pandas").DataFrame(
            {name: data.columns[name.strip()] for name in names}
        )
    if not data.literal:
        return data.X
    stored = getattr(model, "support_vectors_", getattr(model, "coef_", None))
    in_use = None if stored is None else np.unique(stored.nonzero()[-1])
    table = columns_of(data, counts_from_zero(data, in_use), getattr(model, "n_features_in_", None))
    if isinstance(table, np.ndarray) or np.prod(table.shape, dtype=float) > DENSE_ENTRIES:
        return table
    return table.toarray()  # many steps refuse sparse rows, and all take dense ones
