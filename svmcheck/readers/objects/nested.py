"""A model within wrappers, with the rows and labels that they gave it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from svmcheck.model.arrays import Rows, as_matrix
from svmcheck.model.errors import InputError
from svmcheck.model.labels import as_classes
from svmcheck.model.problem import as_weights, symmetric
from svmcheck.readers.objects.estimator import some_rows
from svmcheck.readers.reading import Settings
from svmcheck.readers.training.interpretation import REST
from svmcheck.readers.training.posing import class_weights, find_class, listed


class Route(NamedTuple):
    """What stands before the name of an SVM's parameter in the outermost ``set_params``, and in its
    ``fit``. The first is None if no setting would reach the SVM."""

    settings: str | None = ""
    fit: str = ""

    def through(self, name: str, *, named_in_fit: bool = False) -> "Route":
        settings = None if self.settings is None else f"{self.settings}{name}__"
        return Route(settings, self.fit + f"{name}__" * named_in_fit)


_DIRECT, CLOSED = Route(), Route(None)


@dataclass(frozen=True, eq=False)
class Nested:
    """A model at some depth of wrappers, with the data that it was fitted to.

    Attributes:
        rows: Which rows of the user's X those are, unless they were `resampled`.
        classes: The user's name for each label, where a wrapper put its own in their place.
        wrappers, names: What it lies within, and what sets it apart from its siblings there.
        steps: Those of the pipelines that it lies within.
        calibrations: Those that it lies within, each with its own data.
        other_rows: As in `Reading`, by the record of those steps.
        replay: Whether to replay their training, or take the features that they give now.
        rebuilt: Whether that has given other features.
        opaque: Whether a wrapper makes its features in a way that `steps` cannot repeat.
        mixed: Whether a wrapper predicts otherwise than by the votes or scores of its classes.
        obstacle, notes, assumption, contradiction, unconfirmed: As in `Readings`.
    """

    model: Any
    X: Any
    y: Any
    stated: Settings
    rows: Rows
    classes: Mapping[Any, Any] | None = None
    wrappers: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    steps: tuple[Any, ...] = ()
    route: Route = _DIRECT
    calibrations: "tuple[Nested, ...]" = ()
    other_rows: str | None = None
    replay: bool = False
    rebuilt: bool = False
    resampled: bool = False
    opaque: bool = False
    mixed: bool = False
    obstacle: str | None = None
    notes: tuple[str, ...] = ()
    assumption: str | None = None
    contradiction: str | None = None
    unconfirmed: str | None = None

    def users_name(self, label: Any) -> Any:
        return label if self.classes is None else self.classes.get(label, label)

    def noting(self, note: str) -> "Nested":
        return replace(self, notes=(*self.notes, note))


def classes_of(fit: Nested) -> tuple[Rows, tuple[Any, ...]]:
    """The position of each row's label, and the labels. They must be the model's."""
    if fit.y is None:
        raise InputError("y is missing. A classifier needs one label for each row of X.")
    class_of_row, classes = as_classes(fit.y, len(fit.rows))
    fitted = tuple(fit.model.classes_.tolist())
    if [find_class(label, classes) for label in fitted] != list(range(len(classes))):
        raise InputError(
            f"The model has the labels {listed(fitted)}, but the data has {listed(classes)}. "
            "Pass the X and y that fit was given."
        )
    return class_of_row, classes


def relabelled(
    fit: Nested,
    class_of_row: Rows,
    classes: tuple[Any, ...],
    y: Any,
    meaning: Mapping[Any, int | None],
) -> Nested:
    """With a wrapper's own labels y. Each means one of the classes, by position, or the rest."""
    stated = fit.stated
    if stated.class_weight is not None and not isinstance(stated.class_weight, str):
        weights = class_weights(stated.class_weight, class_of_row, classes)
        own = {label: 1.0 if k is None else weights[k] for label, k in meaning.items()}
        stated = replace(stated, class_weight=own)
    names = {
        label: REST if k is None else fit.users_name(classes[k]) for label, k in meaning.items()
    }
    return replace(fit, y=y, stated=stated, classes=names)


def encoded(fit: Nested) -> Nested:
    """With the labels 0, 1, 2 and so on."""
    class_of_row, classes = classes_of(fit)
    return relabelled(fit, class_of_row, classes, class_of_row, {k: k for k in range(len(classes))})


def on_rows(fit: Nested, rows: Rows) -> Nested:
    X = some_rows(fit.X, rows)
    if is_pairwise(fit.model):
        X = symmetric(as_matrix(fit.X, "X"), "With a precomputed kernel, X")[np.ix_(rows, rows)]
    stated = fit.stated
    if stated.sample_weight is not None:
        stated = replace(
            stated, sample_weight=as_weights(stated.sample_weight, len(fit.rows))[rows]
        )
    y = None if fit.y is None else np.asarray(fit.y)[rows]
    return replace(fit, X=X, y=y, stated=stated, rows=fit.rows[rows])


def is_pairwise(model: Any) -> bool:
    """Whether its X is a kernel matrix."""
    from sklearn.utils import get_tags

    return bool(get_tags(model).input_tags.pairwise)
