"""Two real models on data that ships with scikit-learn, both quietly wrong, and their repairs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from svmcheck.auditing.audit import audit
from svmcheck.auditing.result import Result, saved
from svmcheck.records.audit import Demo
from svmcheck.wording import percent

_REPAIRED = "result.repair().estimator is a copy with the optimum in it. Its audit:"


def run_demo() -> Demo:
    introductions, results = zip(*_of_wine(), *_of_digits(), strict=True)
    return Demo(introductions, tuple(map(saved, results)))


def _of_wine() -> Iterator[tuple[str, Result]]:
    """A large miss that changes no label."""
    from sklearn.datasets import load_wine
    from sklearn.svm import SVC

    X, cultivar = load_wine(return_X_y=True)
    y = (cultivar == 1).astype(int)
    model = SVC(kernel="linear", C=100).fit(X, y)
    outcome = "convergence" if model.fit_status_ == 0 else "that it stopped early"
    introduction = (
        'SVC(kernel="linear", C=100) on the unscaled wine data, class 1 against the rest. '
        f"scikit-learn reports {outcome} and {percent(model.score(X, y), 4)} training accuracy."
    )
    yield from _with_repair(introduction, "SVC, unscaled wine", model, X, y)


def _of_digits() -> Iterator[tuple[str, Result]]:
    """A smaller one that costs accuracy."""
    from sklearn.datasets import load_digits
    from sklearn.linear_model import SGDClassifier
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    images, digits = load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(images, digits % 2, random_state=0)
    model = make_pipeline(StandardScaler(), SGDClassifier(random_state=0)).fit(X, y)
    introduction = (
        "StandardScaler and SGDClassifier, with their defaults, tell odd digits from even ones. A "
        "quarter of the images are held out, and given to the audit as X_test."
    )
    test = {"X_test": X_test, "y_test": y_test}
    yield from _with_repair(introduction, "SGDClassifier, odd and even digits", model, X, y, **test)


def _with_repair(
    introduction: str, name: str, model: Any, X: Any, y: Any, **test: Any
) -> Iterator[tuple[str, Result]]:
    result = audit(model, X, y, **test)
    yield introduction, replace(result, source=f"scikit-learn {name}")
    yield _REPAIRED, replace(audit(result.repair().estimator, X, y), source=f"repaired {name}")
