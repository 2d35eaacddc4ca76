"""`watch`: audit every SVM that is fitted inside a block."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

from svmcheck.auditing.listener import Listener
from svmcheck.auditing.result import Result
from svmcheck.judge.residual import Verdict
from svmcheck.model.arrays import validated_tol
from svmcheck.model.files import FilePath
from svmcheck.records.watch import SeenFit, account_of, summary_of, verdict_on
from svmcheck.spelling import readable
from svmcheck.tolerances import DEFAULT_TOL
from svmcheck.wording import escaped


class Watch:
    """The fits that `watch` has seen so far.

    ``print(seen)`` lists them by settings and cause, with the worst in full. ``bool(seen)`` is True
    only if all have passed.

    >>> from sklearn.svm import SVC, LinearSVC
    >>> with watch() as seen:
    ...     for model in SVC(), LinearSVC(penalty="l1"):
    ...         _ = model.fit([[0], [1]], [0, 1])
    >>> seen.verdict, len(seen.results), len(seen.skipped)
    ('pass', 1, 1)
    """

    def __init__(self, tol: float) -> None:
        self._heard: list[SeenFit] = []
        self._listener = Listener(tol, self._add)

    @property
    def results(self) -> list[Result]:
        """One for each audited fit. Its ``name`` gives the settings, the fold and the line.

        It keeps no data, so it has no ``slack``, ``support_vectors`` or ``repair()``, and of many
        pairs of classes, those that pass have no findings. For these, call `audit`.
        """
        return [cast(Result, fit.result) for fit in self._fits if fit.result is not None]

    @property
    def skipped(self) -> list[str]:
        """The fits that solve no SVM's problem, as with an L1 penalty, each with the reason."""
        return self._without_result("skipped")

    @property
    def unaudited(self) -> list[str]:
        """The SVMs that `audit` refuses, each with the reason. They count as inconclusive."""
        return self._without_result("inconclusive")

    @property
    def verdict(self) -> Verdict:
        """The worst of the fits'. If no SVM was fitted, it is inconclusive."""
        return verdict_on(self._fits)

    @property
    def summary(self) -> str:
        """How many fits there were of each setting, verdict and cause."""
        return escaped(summary_of(self._fits), "\n")

    def raise_if_failed(self, allow_inconclusive: bool = False) -> None:
        """Raise an `AssertionError` unless every fit passed, as `Result.raise_if_failed` does."""
        __tracebackhide__ = True
        if not (self or (allow_inconclusive and self.verdict == "inconclusive")):
            raise AssertionError(str(self))

    def to_html(self, path: FilePath) -> None:
        """Write the report as one file, making its folder if need be."""
        from svmcheck.report.html.destination import require_writable, write_report
        from svmcheck.report.html.watch import watch_page

        require_writable(path)
        write_report(path, watch_page(self._fits))

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __str__(self) -> str:
        return readable(escaped(account_of(self._fits), "\n"))

    def __repr__(self) -> str:
        return readable(f"<Watch {self.verdict}: {self.summary}>")

    @property
    def _fits(self) -> list[SeenFit]:
        self._listener.collect()
        return self._heard

    def _add(self, fit: SeenFit) -> None:
        if fit.result is not None:
            name = f"fit {len(self._heard) + 1}: {fit}"
            fit = replace(fit, result=replace(fit.result, name=name))
        self._heard.append(fit)

    def _without_result(self, status: str) -> list[str]:
        return [f"{f}: {f.reason}" for f in self._fits if f.result is None and f.status == status]


@contextmanager
def watch(*, tol: float = DEFAULT_TOL) -> Iterator[Watch]:
    """Audit each of scikit-learn's SVMs that is fitted inside, on the rows and weights it is given.

    Use it as ``with watch() as seen:``, which gives a `Watch`. ``tol`` is as in `check`. The fits
    and the random state are unchanged, and blocks may nest. A fit that fails its audit raises
    nothing until you call ``seen.raise_if_failed()``.

    It sees every thread, and the work that joblib, ``multiprocessing`` and ``concurrent.futures``
    hand to other processes. A remote worker needs svmcheck installed. It does not see tasks that
    reach workers in another way, a ``fit = model.fit`` that was bound before the block, or
    scikit-learn-intelex if that is first imported inside it. ``partial_fit`` is skipped.

    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.svm import SVC
    >>> with watch() as seen:
    ...     _ = cross_val_score(SVC(C=3), [[0], [1], [2], [5], [6], [7]], [0, 0, 0, 1, 1, 1], cv=3)
    >>> print(seen)
    PASS: 3 fits audited: 3 passed.
    """
    seen = Watch(validated_tol(tol))
    with seen._listener.listening():
        yield seen
