"""The data of a scikit-learn model: files in the form that it takes, and what it records."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from svmcheck.limits import DENSE_ENTRIES
from svmcheck.model.errors import InputError
from svmcheck.readers.data.record import Data
from svmcheck.readers.data.table import is_number, is_value
from svmcheck.readers.libsvm_text import uses_index_zero
from svmcheck.readers.objects.members import estimators_in
from svmcheck.readers.objects.sklearn_estimator import family_of
from svmcheck.readers.refusals import imported
from svmcheck.readers.training.alignment import columns_of, counts_from_zero

_ROW_COUNTS = ("n_samples_seen_", "n_samples_", "n_samples_fit_")
_WRAPPED = ("best_estimator_", "regressor_")
_SEVERAL_OUTPUTS = (
    "MultiOutputClassifier",
    "MultiOutputRegressor",
    "ClassifierChain",
    "RegressorChain",
)


def first_fold(model: Any) -> Any:
    """The model itself, or the first of those in a result of cross_validate."""
    folds = model.get("estimator") if isinstance(model, dict) else None
    return folds[0] if isinstance(folds, list) and folds else model


def output_count(model: Any) -> int:
    """How many columns its y had."""
    model = first_fold(model)
    if family_of(model, ("Pipeline",)):
        return output_count(model.steps[-1][1])
    for name in _WRAPPED:
        if hasattr(model, name):
            return output_count(getattr(model, name))
    several = family_of(model, _SEVERAL_OUTPUTS) or getattr(model, "multilabel_", False)
    return len(getattr(model, "estimators_", [model])) if several else 1


def as_fitted(model: Any, data: Data, from_zero: bool | None) -> Any:
    """A data file in the form that the estimator takes: by column name, if it knows any."""
    model = first_fold(model)
    names = list(getattr(model, "feature_names_in_", ()))
    if names and data.names:
        if missing := [name for name in names if name.strip() not in data.columns]:
            raise InputError(
                f"The model was fitted with a column {missing[0]!r}, which the data lacks. Name "
                "the columns as in training."
            )
        known = dict(_categories(model))
        return imported("pandas").DataFrame(
            {name: _as_known(data.columns[name.strip()], known.get(name, ())) for name in names}
        )
    if not data.literal:
        return data.X
    from_zero = starts_at_zero(model, data) if from_zero is None else from_zero
    from_zero = from_zero or uses_index_zero(data.X)
    table = columns_of(data, bool(from_zero), getattr(model, "n_features_in_", None))
    if isinstance(table, np.ndarray) or np.prod(table.shape, dtype=float) > DENSE_ENTRIES:
        return table
    return table.toarray()  # many steps refuse sparse rows, and all take dense ones


def _categories(model: Any) -> Iterator[tuple[str, Any]]:
    """Those of each column that goes to an encoder, perhaps at the end of a pipeline."""
    for part in estimators_in(model):
        encoder = part.steps[-1][1] if family_of(part, ("Pipeline",)) else part
        known = getattr(encoder, "categories_", ())
        if len(known) and len(known) == len(names := getattr(part, "feature_names_in_", ())):
            yield from zip(names, known, strict=True)


def _as_known(cells: Any, categories: Sequence[Any]) -> Any:
    """A file does not show whether the encoder of this column was given 1 or "1"."""

    def meaning(value: Any) -> float | str:
        return float(value) if is_number(str(value)) else str(value).lower()

    spelt = {meaning(one): one for one in categories if is_value(str(one))}
    if not spelt:
        return cells
    own = set(categories)
    return [cell if cell in own else spelt.get(meaning(cell), cell) for cell in cells]


def starts_at_zero(model: Any, data: Any) -> bool | None:
    """Whether the features of a sparse file count from 0. None for other data."""
    if not (isinstance(data, Data) and data.literal):
        return None
    model = first_fold(model)
    stored = getattr(model, "support_vectors_", getattr(model, "coef_", None))
    return counts_from_zero(data, None if stored is None else np.unique(stored.nonzero()[-1]))


def rows_of_steps(steps: Sequence[Any], n: int) -> str | None:
    """How the steps of a pipeline record that they did not see n rows, if they do."""
    counts = [own.get(key) for own in _attributes(*steps) for key in _ROW_COUNTS]
    whole = [
        int(count)
        for count in counts
        if isinstance(count, int | float | np.number) and float(count).is_integer()
    ]
    if not whole or n in whole:
        return None
    return f"X has {n:,} rows, but a step of its pipeline was fitted to {max(whole):,}"


def unused_words(steps: Sequence[Any], features: Any) -> str | None:
    """The same where they have learnt words that these documents lack, as in another encoding."""
    vectorisers = [own for own in _attributes(*steps) if "analyzer" in own]
    learnt = all(own.get("fixed_vocabulary_") is False for own in vectorisers)
    if not (vectorisers and learnt and hasattr(features, "toarray")):
        return None
    if not (unused := features.shape[1] - len(np.unique(features.nonzero()[1]))):
        return None
    return (
        f"no document has {unused:,} of the {features.shape[1]:,} features that its pipeline has "
        "learnt, so the text may be another column, in another --encoding, or not cleaned alike"
    )


def other_row_count(svm: Any, n: int, by_steps: str | None) -> str | None:
    """The same of an SVM. SGD counts its steps, and its own word beats that of the pipeline.

    After partial_fit it shows one epoch, and its count is that of all the calls.
    """
    if not (hasattr(svm, "t_") and svm.n_iter_ > 1):
        return by_steps
    seen = round((svm.t_ - 1) / svm.n_iter_)
    return (
        None
        if seen == n
        else f"X has {n:,} rows, but the model's count of updates (t_) shows that it was fitted to "
        f"{seen:,}"
    )


def known_words(model: Any) -> frozenset[str]:
    """The classes and categories of all its estimators, so that "NA" among them is not a gap."""
    words: set[str] = set()
    for fitted in _attributes(model):
        for known in (fitted.get(kind, ()) for kind in ("classes_", "categories_")):
            for values in known if isinstance(known, list) else [known]:  # one for each column
                words.update(value for value in np.ravel(values) if isinstance(value, str))
    return frozenset(words)


def text_columns(model: Any) -> tuple[str, ...]:
    """The columns that go to a vectoriser. A model that takes bare documents has one, named ""."""
    if not _has_vectoriser(model := first_fold(model)):
        return ()
    if not hasattr(model, "n_features_in_"):
        return ("",)
    return tuple(
        column.strip() if isinstance(column, str) else fitted["feature_names_in_"][column].strip()
        for fitted in _attributes(model)
        if "feature_names_in_" in fitted
        for _, step, column in fitted.get("transformers_", ())
        if isinstance(column, str | int) and _has_vectoriser(step)
    )


def fills_gaps(model: Any) -> bool:
    """Whether it has an imputer."""
    return any("missing_values" in fitted for fitted in _attributes(model))


def _has_vectoriser(model: Any) -> bool:
    return any("analyzer" in fitted for fitted in _attributes(model))


def _attributes(*models: Any) -> Iterator[dict[str, Any]]:
    """Those of every estimator in them."""
    return (getattr(part, "__dict__", {}) for model in models for part in estimators_in(model))
