"""A scikit-learn model as a whole: what it predicts, and a copy that holds the optimum."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import Rows
from svmcheck.readers.data.record import Data
from svmcheck.readers.objects.calibration import recalibrate
from svmcheck.readers.objects.estimator import called, some_rows
from svmcheck.readers.objects.sklearn_data import as_fitted
from svmcheck.readers.objects.sklearn_wrappers import Nested, Route, deep_copy, unwrapped
from svmcheck.readers.objects.sklearn_writing import has_sigmoids, write_estimator
from svmcheck.readers.original import Mender, RefusedError, Solved
from svmcheck.readers.stored import winners
from svmcheck.readers.training.deployed import Deployed


@dataclass(frozen=True, eq=False)
class Fitted:
    """The `Original` of an estimator.

    Attributes:
        top: The model and its data, both out of the caller's reach.
        svms: Each SVM in it, as it was read.
        route: How the model passes settings on to them.
        from_zero: Whether the features of a sparse training file count from 0.
    """

    top: Nested
    svms: Sequence[Deployed]
    route: Route
    calibrated: bool = False
    from_zero: bool | None = None

    def training_rows(self, rows: Rows | None = None) -> Any:
        return self.top.X if rows is None else some_rows(self.top.X, rows)

    def predict(self, X: Any) -> NDArray[Any]:
        model = self.top.model
        X = as_fitted(model, X, self.from_zero) if isinstance(X, Data) else X
        if hasattr(model, "predict"):
            return np.ravel(called(model, "predict", X))
        return self.svms[0].predict(X)

    def likeliest(self, rows: Rows) -> NDArray[Any] | None:
        model = self.top.model
        if self.calibrated or not hasattr(model, "predict_proba"):
            return None
        chances = called(model, "predict_proba", self.training_rows(rows))
        return np.asarray(winners(chances, model.classes_))

    def holding(self, optima: Sequence[Solved], mend: Mender, *, whole: bool) -> "Fitted":
        try:
            top = replace(self.top, model=deep_copy(self.top.model))
        except Exception as error:  # the user's own objects
            raise RefusedError(
                f"it cannot be copied ({error!r:.100}). Audit the SVM within it, and repair that."
            ) from None
        fits, left = list(unwrapped(top)), list(optima)
        for fit, svm in zip(fits, self.svms, strict=True):
            own, left = left[: len(svm.model.functions)], left[len(svm.model.functions) :]
            if whole and hasattr(fit.model, "clf_prob"):
                raise RefusedError(
                    "scikit-learn-intelex keeps other SVMs for its probabilities. Fit it without "
                    "probability, inside a CalibratedClassifierCV."
                )
            stored = svm.placement.restored(
                svm.model, own, calibrate=whole and has_sigmoids(fit.model)
            )
            write_estimator(fit.model, stored, svm.X.shape[0], fit.stated.class_weight)
        inner_first = {id(one.model): one for fit in fits for one in fit.calibrations}
        for calibration in sorted(inner_first.values(), key=lambda one: -len(one.wrappers)):
            recalibrate(calibration, mend)
        return replace(self, top=top)

    def product(self) -> Any:
        return self.top.model
