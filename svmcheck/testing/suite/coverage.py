"""What a solver is declared to cover. Nothing else is tested."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, get_args

from svmcheck.model.errors import InputError, as_choice
from svmcheck.model.kernel import Kernel
from svmcheck.model.problem import Kind, Problem

VARIANTS = {
    "linear": (Kernel("linear"),),
    "rbf": tuple(Kernel("rbf", gamma=gamma) for gamma in (0.5, 0.25, 1, 0.125, 2)),
    "poly": tuple(
        Kernel("poly", degree=degree, gamma=gamma, coef0=coef0)
        for degree, gamma, coef0 in ((2, 1, 1), (2, 0.5, 2), (3, 0.25, 1), (3, 0.5, 0))
    ),
    "conjunctions": (Kernel("conjunctions"),),
}
"""The parameters that are tried for a kernel declared by name. They suit data in [−4, 4]."""


@dataclass(frozen=True)
class KernelChoice:
    """One declared kernel. If it is `fixed`, the solver may know no other parameters."""

    label: str
    variants: tuple[Kernel, ...]
    fixed: bool

    @property
    def name(self) -> str:
        return self.variants[0].name

    @property
    def scalable(self) -> bool:
        """Whether X → cX can be made up for, by C or by gamma."""
        return self.name == "linear" or (self.name in ("rbf", "poly") and not self.fixed)

    @property
    def shiftable(self) -> bool:
        """Far from the origin a kernel of products is nearly singular, and a sound SMO needs
        millions of steps. That is for the harsh profile's `poly_unscaled`."""
        return self.name in ("linear", "rbf")


@dataclass(frozen=True)
class Coverage:
    kernels: tuple[KernelChoice, ...]
    loss: str
    intercept: str
    hard_margin: bool
    weights: bool
    kind: str = "classification"
    nu: bool = False
    multiclass: str | None = None


def coverage_of(
    kernels: Any = "linear",
    loss: Any = "hinge",
    intercept: Any = "free",
    hard_margin: Any = False,
    weights: Any = False,
    kind: Any = None,
    nu: Any = None,
    multiclass: Any = None,
) -> Coverage:
    valid = Problem([[0], [1]], [-1, 1], loss=loss, intercept=intercept)
    kind = as_choice("classification" if kind is None else kind, "kind", get_args(Kind))
    nu = False if nu is None else nu
    for name, flag in (("hard_margin", hard_margin), ("weights", weights), ("nu", nu)):
        if not isinstance(flag, bool):
            raise InputError(f"{name} must be True or False, not {flag!r:.60}.")
    return Coverage(
        _choices(kernels),
        valid.loss,
        valid.intercept,
        hard_margin,
        weights,
        kind,
        nu or kind == "one_class",
        _scheme(multiclass),
    )


def _scheme(multiclass: Any) -> str | None:
    if multiclass is None or multiclass is False:
        return None
    return as_choice(multiclass, "multiclass", ("ovo", "ovr"))


def _choices(kernels: Any) -> tuple[KernelChoice, ...]:
    several = isinstance(kernels, Iterable) and not isinstance(kernels, str)
    # A set has another order in every process, and xdist needs the same items in each.
    choices = {choice.label: choice for choice in map(_choice, kernels if several else [kernels])}
    if not choices:
        raise InputError("kernels is empty. Name at least one, such as 'linear'.")
    return tuple(choices[label] for label in sorted(choices))


def _choice(kernel: Any) -> KernelChoice:
    # It loads Hypothesis, which the solver's process should start without.
    from svmcheck.testing.generation.options import usable

    if isinstance(kernel, Kernel):
        parameters = repr(usable(kernel)).removesuffix(")").split(", ")[1:]
        return KernelChoice("_".join([kernel.name, *parameters]), (kernel,), fixed=True)
    if isinstance(kernel, str) and kernel in VARIANTS:
        return KernelChoice(kernel, VARIANTS[kernel], fixed=False)
    reason = (
        "The sigmoid kernel is indefinite, so it has no optimum to test against."
        if isinstance(kernel, str) and kernel == "sigmoid"
        else "A solver that takes a kernel matrix can use problem.kernel(problem.X, problem.X)."
    )
    raise InputError(
        f"kernels may hold {', '.join(VARIANTS)} or a Kernel; not {kernel!r:.60}. {reason}"
    )
