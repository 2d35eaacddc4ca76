"""A scikit-learn model as a whole: what it predicts, and a copy that holds the optimum."""

import copy
import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.limits import SUMMED_VECTORS
from svmcheck.model.arrays import Rows
from svmcheck.readers.data.record import Data
from svmcheck.readers.objects.calibration import recalibrate
from svmcheck.readers.objects.estimator import called, is_plain_libsvm, some_rows
from svmcheck.readers.objects.members import deep_copy
from svmcheck.readers.objects.nested import CLOSED, Nested, Route
from svmcheck.readers.objects.sklearn_data import as_fitted
from svmcheck.readers.objects.sklearn_writing import collapsed, has_sigmoids, write_estimator
from svmcheck.readers.original import IncomparableError, Mender, RefusedError, Solved
from svmcheck.readers.stored import winners
from svmcheck.readers.training.deployed import Deployed


@dataclass(frozen=True, eq=False)
class Fitted:
    """The `Original` of an estimator.

    Attributes:
        top: The model and its data, both out of the caller's reach.
        fits, svms: Each SVM in it, as it was found and as it was read.
        from_zero: Whether the features of a sparse training file count from 0.
    """

    top: Nested
    fits: Sequence[Nested]
    svms: Sequence[Deployed]
    from_zero: bool | None = None

    @property
    def calibrated(self) -> bool:
        return any(fit.calibrations or fit.mixed for fit in self.fits)

    def route_to(self, functions: Collection[int]) -> Route:
        """How the model passes settings on to the SVMs of these functions, if in one way."""
        of_svms = zip(self.fits, self.svms, strict=True)
        every = [fit.route for fit, svm in of_svms for _ in svm.model.functions]
        routes = {every[k] for k in functions}
        return routes.pop() if len(routes) == 1 else CLOSED

    def training_rows(self, rows: Rows | None = None) -> Any:
        return self.top.X if rows is None else some_rows(self.top.X, rows)

    def predict(self, X: Any) -> NDArray[Any]:
        model = self.top.model
        if has_several_outputs(self.top.y):
            raise IncomparableError(
                "it has several outputs. The optimum for each is in result.repair().parts."
            )
        if self.fits[0].wrappers and not hasattr(model, "predict"):
            raise IncomparableError("it has no predict method.")
        X = as_fitted(model, X, self.from_zero) if isinstance(X, Data) else X
        if hasattr(model, "predict"):
            return np.ravel(called(self._quick_model, "predict", X))
        return self.svms[0].predict(X)

    @cached_property
    def _quick_model(self) -> Any:
        """The model, or a copy whose large linear expansions are summed beforehand."""
        models = (fit.model for fit in self.fits)
        if short := {id(svm): collapsed(svm) for svm in models if _is_long_and_linear(svm)}:
            with suppress(Exception):  # the user's own objects, which need not allow a copy
                return copy.deepcopy(self.top.model, short)
        return self.top.model

    def likeliest(self, rows: Rows) -> NDArray[Any] | None:
        model = self.top.model
        if self.calibrated or not hasattr(model, "predict_proba"):
            return None
        chances = called(model, "predict_proba", self.training_rows(rows))
        return np.asarray(winners(chances, model.classes_))

    def holding(self, optima: Sequence[Solved], mend: Mender, *, whole: bool) -> "Fitted":
        inner_first = {id(one.model): one for fit in self.fits for one in fit.calibrations}
        calibrations = sorted(inner_first.values(), key=lambda one: -len(one.wrappers))
        levels = [self.top, *self.fits, *calibrations]
        try:
            copies = deep_copy(*(level.model for level in levels))
        except Exception as error:  # the user's own objects
            raise RefusedError(
                f"it cannot be copied ({error!r:.100}). Audit the SVM within it, and repair that."
            ) from None
        top, *inner = (replace(old, model=new) for old, new in zip(levels, copies, strict=True))
        fits, calibrations, left = inner[: len(self.fits)], inner[len(self.fits) :], list(optima)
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
        for calibration in calibrations:
            recalibrate(calibration, mend)
        return replace(self, top=top, fits=fits)

    def product(self) -> Any:
        return self.top.model


def _is_long_and_linear(svm: Any) -> bool:
    return is_plain_libsvm(svm) and svm.kernel == "linear" and len(svm.support_) > SUMMED_VECTORS


def has_several_outputs(y: Any) -> bool:
    return math.prod(np.shape(y)[1:]) > 1
