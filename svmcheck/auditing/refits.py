"""Prove a remedy: fit clones with other settings of the solver, and audit each."""

import time
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from svmcheck.auditing.subject import Subject
from svmcheck.model.errors import InputError
from svmcheck.readers.objects.sklearn_original import Fitted
from svmcheck.readers.solver_log import SolverSettings, ladder
from svmcheck.runtime import progress
from svmcheck.runtime.interception import bypassing


class Search(NamedTuple):
    """
    Attributes:
        passed: The first settings that passed, in the SVM's own names; or None.
        prefix: What the whole model's ``set_params`` wants before each name.
        unfinished: Those that were being tried when the time ran out, if it did.
    """

    passed: SolverSettings | None
    prefix: str
    unfinished: SolverSettings | None = None


@bypassing()
def search(subject: Subject, seconds: float) -> Search | None:
    """None if this model cannot be fitted again with other settings."""
    from sklearn import get_config
    from sklearn.base import clone

    from svmcheck.runtime.processes import within

    fitted, advice = subject.original, subject.advice
    if advice is None or not isinstance(fitted, Fitted):
        return None
    prefix, route = fitted.route_to(subject.missed)
    if prefix is None:
        return None
    config, deadline = get_config(), time.monotonic() + seconds
    route = "" if config["enable_metadata_routing"] else route
    weights = subject.stated.sample_weight
    arguments = {} if weights is None else {f"{route}sample_weight": weights}
    # Without a seed, one refit that passes would promise nothing of the next.
    seed = {"random_state": 0} if getattr(advice.log.twin, "random_state", 0) is None else {}
    rungs = [rung | seed for rung in ladder(advice.log, advice.demand)]
    with progress.task("Fitting again", len(rungs)) as advance:
        for rung in rungs:
            try:
                twin = clone(fitted.top.model).set_params(
                    **{prefix + k: v for k, v in rung.items()}
                )
                data = fitted.training_rows(), subject.y, arguments
                refit = within(deadline - time.monotonic(), _fitted, twin, *data, config)
            except TimeoutError:
                return Search(None, prefix, rung)
            except Exception as error:  # the user's own model
                raise InputError(
                    f"A clone of the model could not be fitted: {error!r:.300}. Audit the SVM "
                    "within it, and call better_settings on that result."
                ) from error
            record = subject.audit(subject.model.like(refit), subject.X, subject.y, subject.stated)
            if record.verdict == "pass":
                return Search(rung, prefix)
            advance()
    return Search(None, prefix)


def _fitted(model: Any, X: Any, y: Any, arguments: Mapping[str, Any], config: Any) -> Any:
    from sklearn import config_context

    with config_context(**config), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the audit says whether it has converged
        return model.fit(X, y, **arguments)
