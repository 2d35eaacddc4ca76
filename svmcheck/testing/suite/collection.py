"""`suite`: a solver as a test that pytest collects."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from svmcheck.model.kernel import Kernel
from svmcheck.testing.suite.fitting import DEFAULT_TIMEOUT, Fit


def suite(
    fit: Any,
    *,
    kernels: Iterable[str | Kernel] | None = None,
    loss: str | None = None,
    intercept: str | None = None,
    hard_margin: bool = False,
    weights: bool = False,
    profile: str = "standard",
    seed: int = 0,
    timeout: float = DEFAULT_TIMEOUT,
    known_failures: Mapping[str, str] | None = None,
) -> Callable[..., None]:
    """A test of a solver. Give it a name that starts with ``test_``, and pytest collects it.

    There is one item for each claim, family of data and kernel that applies. The solver runs in a
    process of its own. The test's attribute ``fit`` calls it in this one.

    Args:
        fit: A function from a `Problem` to a `Solution` or a fitted estimator. Or an unfitted
            scikit-learn-style estimator, whose C and kernel parameters are set for each problem.
        kernels: Among ``"linear"``, ``"rbf"``, ``"poly"`` and ``"conjunctions"``, whose
            parameters vary, or a `Kernel`, whose parameters do not. Linear by default.
        loss, intercept: As in `Problem`. Like ``kernels``, an estimator's own are the default.
        hard_margin: The solver takes C = ∞, and refuses inseparable data.
        weights: The solver heeds ``sample_weight``, zeros too.
        profile: ``"standard"``; ``"approximate"``, for stochastic gradients; or ``"harsh"``,
            which adds ill-conditioned data.
        seed: The same seed draws the same examples. ``pytest --svm-seed`` overrides it.
        timeout: The seconds that one fit may take.
        known_failures: A reason for each failure to be expected, keyed by a pattern of item ids,
            such as ``"*-rescaled-*"``, or by a cause.

    >>> import svmcheck
    >>> test_reference = svmcheck.suite(svmcheck.solve, kernels=["linear", "rbf"])
    >>> test_reference.fit(svmcheck.Problem([[0], [1]], [-1, 1], C=10)).w
    array([2.])
    """
    from svmcheck.testing.suite.as_test import as_test  # loads pytest and Hypothesis

    solver = Fit(fit)
    kernels = kernels if kernels is None or isinstance(kernels, str | Kernel) else _listed(kernels)
    stated = {"kernels": kernels, "loss": loss, "intercept": intercept}
    declared = solver.declared | {key: value for key, value in stated.items() if value is not None}
    declared |= {"hard_margin": hard_margin, "weights": weights, "profile": profile}
    declared |= {"seed": seed, "timeout": timeout, "known_failures": known_failures}
    return as_test(solver, declared)


def _listed(kernels: Any) -> Any:
    return list(kernels) if isinstance(kernels, Iterable) else kernels
