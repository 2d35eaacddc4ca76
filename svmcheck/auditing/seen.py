"""Audit one fit as it returns, and keep nothing of its data."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.auditing.audit import audit_model
from svmcheck.auditing.deferred import Deferred
from svmcheck.auditing.result import Result
from svmcheck.explain.advice import REPAIR_WATCHED
from svmcheck.model.arrays import row_count
from svmcheck.model.errors import InputError
from svmcheck.readers.dispatch import Model
from svmcheck.readers.objects.fit_calls import Given, Origin, as_instance_of, settings_of
from svmcheck.readers.objects.pipeline_features import undisturbed
from svmcheck.readers.reading import Settings
from svmcheck.readers.refusals import OtherProblemError
from svmcheck.records.watch import SeenFit
from svmcheck.runtime.interception import Call
from svmcheck.wording import count

_PARTIAL = "partial_fit, which has no fixed training data"


def seen_fit(call: Call, given: Given, origin: Origin, tol: float) -> SeenFit:
    """Whatever the audit meets, the caller's fit has succeeded and returns."""
    model, (X, y, weights) = as_instance_of(call.method[0], call.target), given
    settings, place = type(model).__name__, str(origin)
    try:
        settings, n = settings_of(model), row_count(X)
        place = ", ".join(filter(None, [f"on {count(n, 'row')}", place]))
        if call.method[1] == "partial_fit":
            return SeenFit(settings, place, "skipped", _PARTIAL)
        # With no weights stated, an audit would allow for some that it was not told of.
        unweighted = weights is None or not np.size(weights)
        stated = Settings(sample_weight=np.broadcast_to(1.0 if unweighted else weights, n))
        # Only a kernel could draw random numbers. To restore the generators would repeat the
        # draws of other threads.
        draws = callable(getattr(model, "kernel", None))
        with undisturbed() if draws else warnings.catch_warnings(action="ignore"):
            result = _without_rows(
                audit_model(Model(model), X, y, stated, tol, repair=REPAIR_WATCHED)
            )
    except OtherProblemError as error:
        return SeenFit(settings, place, "skipped", error.what)
    except InputError as error:
        return SeenFit(settings, place, "inconclusive", f"It cannot be audited. {error}")
    except Exception as error:
        return SeenFit(settings, place, "inconclusive", f"A bug in svmcheck: {error!r:.200}")
    return SeenFit.of(settings, place, result)


def _without_rows(result: Result) -> Result:
    """Nothing that grows with the data is kept."""
    dropped: Any = dict.fromkeys(("slack", "support_vectors", "rows", "_live", "_subject"))
    parts = (p.in_brief() if isinstance(p, Deferred) else _without_rows(p) for p in result.parts)
    return replace(result, parts=tuple(parts), **dropped)
