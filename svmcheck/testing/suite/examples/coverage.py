"""What a solver is declared to cover. Nothing else is tested."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, get_args

from svmcheck.model.errors import InputError, as_choice
from svmcheck.model.kernel import Kernel
from svmcheck.model.multiclass import SCHEMES
from svmcheck.model.problem import Kind, Problem
from svmcheck.testing.generation.formulations import (
    ALL,
    C_SVC,
    ONE_CLASS,
    WITH_C,
    Formulation,
    formulation,
)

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
    formulation: Formulation = C_SVC
    multiclass: str | None = None

    @property
    def kind(self) -> str:
        return self.formulation.kind

    @property
    def nu(self) -> bool:
        return self.formulation.nu

    def scalable(self, kernel: KernelChoice) -> bool:
        """Whether X → cX can be made up for, by C or by gamma."""
        if kernel.name == "linear":
            return self.formulation in WITH_C
        return kernel.name in ("rbf", "poly") and not kernel.fixed


@dataclass(frozen=True)
class Brought:
    """The problems that an estimator can be told to solve, the likeliest first."""

    name: str
    formulations: tuple[Formulation, ...]


def coverage_of(
    kernels: Any = "linear",
    loss: Any = "hinge",
    intercept: Any = "free",
    hard_margin: Any = False,
    weights: Any = False,
    kind: Any = None,
    nu: Any = None,
    multiclass: Any = None,
    brought: Brought | None = None,
) -> Coverage:
    valid = Problem([[0], [1]], [-1, 1], loss=loss, intercept=intercept)
    for name, flag in (("hard_margin", hard_margin), ("weights", weights)):
        if not isinstance(flag, bool):
            raise InputError(f"{name} must be True or False, not {flag!r:.60}.")
    form = _formulation(kind, nu, brought)
    coverage = Coverage(
        _choices(kernels),
        valid.loss,
        valid.intercept,
        hard_margin,
        weights,
        form,
        _scheme(multiclass),
    )
    _require_known_form(coverage)
    return coverage


def _formulation(kind: Any, nu: Any, brought: Brought | None) -> Formulation:
    """The first on offer that agrees with what was stated."""
    if kind is not None:
        as_choice(kind, "kind", get_args(Kind))
    if not (nu is None or isinstance(nu, bool)):
        raise InputError(
            f"nu must be True or False, not {nu!r:.60}. The suite chooses a ν for each problem."
        )
    offered = ALL if brought is None else brought.formulations
    for form in offered:
        if kind in (None, form.kind) and (nu in (None, form.nu) or form is ONE_CLASS):
            return form
    assert brought is not None
    asked = formulation(kind or offered[0].kind, bool(nu))
    raise InputError(
        f"This {brought.name} solves the {offered[0].title}, but kind and nu ask for the "
        f"{asked.title}. Leave them out, since an estimator brings its own."
    )


def _require_known_form(coverage: Coverage) -> None:
    title = coverage.formulation.title
    if coverage.hard_margin and coverage.formulation is not C_SVC:
        raise InputError(f"The {title} has no hard margin. Leave hard_margin out.")
    if coverage.multiclass and coverage.kind != "classification":
        raise InputError(f"The {title} has no classes. Leave multiclass out.")
    if coverage.nu and (coverage.loss, coverage.intercept) != ("hinge", "free"):
        raise InputError(
            f"The {title} has the hinge loss and a free intercept, not loss={coverage.loss!r} "
            f"with intercept={coverage.intercept!r}."
        )
    if coverage.multiclass and coverage.kind != "classification":
        raise InputError(f"The {title} has no classes. Leave multiclass out.")


def _scheme(multiclass: Any) -> str | None:
    if multiclass is None or multiclass is False:
        return None
    return as_choice(multiclass, "multiclass", SCHEMES)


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
