"""What the caller of a strategy asked for, and one setting drawn from it."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any, get_args

import numpy as np
from hypothesis import strategies as st

from svmcheck.model.errors import InputError, as_choice
from svmcheck.model.kernel import Kernel, is_psd_by_theorem
from svmcheck.model.problem import Kind, Problem
from svmcheck.testing.generation.formulations import (
    C_SVC,
    EPSILON_SVR,
    ONE_CLASS,
    WITH_C,
    Formulation,
    formulation,
)

FINITE_C = (1.0, 2.0, 0.5, 4.0, 0.25, 16.0, 1 / 16, 64.0, 1 / 64)
"""Powers of 2, so that C times a weight is exact. Shrinking moves towards the front."""

SOFT_C = st.sampled_from(FINITE_C)
ANY_C = st.sampled_from(FINITE_C + (math.inf,) * 3)
"""A hard margin is one draw in four."""

EPSILONS = st.sampled_from((0.5, 1.0, 0.25, 0.125, 0.0))
"""On the grid, so that a row can lie exactly on the edge of the tube."""

_STRATEGIES = ("C", "kernels", "losses", "intercepts", "weighted", "kinds", "nu", "epsilon")

MAX_ENTRIES = 2000
"""Hypothesis abandons an example after 8192 bytes of choices; an entry of X takes about 2."""


@dataclass(frozen=True)
class Setting:
    """Everything about a problem but its data, and the room that the data has.

    Attributes:
        nu: None unless it was given, since what is feasible depends on the data.
        given: Which of C, epsilon and nu are the caller's, and no family's to choose.
    """

    min_size: int
    max_size: int
    max_features: int
    C: float
    kernel: Kernel
    loss: str
    intercept: str
    weighted: bool
    formulation: Formulation
    epsilon: float | None
    nu: float | None
    given: frozenset[str]

    @property
    def kind(self) -> str:
        return self.formulation.kind

    @property
    def hard(self) -> bool:
        return math.isinf(self.C)

    @property
    def linear(self) -> bool:
        return self.kernel.name == "linear"

    @property
    def lifted(self) -> bool:
        """Whether X ends in a column of ones. Without it (x·v)²ᵏ cannot tell x from −x."""
        return self._homogeneous and self.kernel.degree % 2 == 0

    @property
    def through_origin(self) -> bool:
        """Whether f can take the signs of every u·x, but perhaps not those of u·x + b."""
        return self.odd and (self.intercept == "none" or not self.linear)

    @property
    def odd(self) -> bool:
        """Whether φ(−x) = −φ(x). The other kernels have a constant feature, or are positive."""
        return self.linear or (self._homogeneous and not self.lifted)

    @property
    def free_features(self) -> int:
        return self.max_features - self.lifted

    @property
    def _homogeneous(self) -> bool:
        return self.kernel.name == "poly" and self.kernel.coef0 == 0


@dataclass(frozen=True)
class Options:
    """The keyword arguments of a public strategy. None stands for the default."""

    min_size: int
    max_size: int
    max_features: int
    C: st.SearchStrategy[float] | None
    kernels: st.SearchStrategy[Kernel] | None
    losses: st.SearchStrategy[str] | None
    intercepts: st.SearchStrategy[str] | None
    weighted: st.SearchStrategy[bool] | None
    kinds: st.SearchStrategy[str] | None = None
    nu: st.SearchStrategy[bool | float] | None = None
    epsilon: st.SearchStrategy[float] | None = None

    def __post_init__(self) -> None:
        _require_count("min_size", self.min_size, 2)
        _require_count("max_size", self.max_size, self.min_size)
        _require_count("max_features", self.max_features, 1)
        if self.max_size * (self.max_features + 2) > MAX_ENTRIES:
            raise InputError(
                f"max_size={self.max_size} with max_features={self.max_features} is more than "
                f"Hypothesis can draw. Keep max_size·(max_features + 2) within {MAX_ENTRIES}."
            )
        for name in _STRATEGIES:
            _require_strategy(name, getattr(self, name))

    def draw_setting(
        self,
        draw: st.DrawFn,
        default_C: st.SearchStrategy[float] = ANY_C,
        default_kernels: st.SearchStrategy[Kernel] | None = None,
        default: Formulation = C_SVC,
    ) -> Setting:
        kernels = default_kernels if self.kernels is None else self.kernels
        form, nu = self._draw_formulation(draw, default)
        default_C = default_C if form is C_SVC else SOFT_C if form in WITH_C else st.just(1.0)
        epsilons = EPSILONS if self.epsilon is None else self.epsilon
        # Problem is the one place that knows which values are valid.
        valid = Problem(
            [[0], [1]],
            [-1, 1],
            C=draw(default_C if self.C is None else self.C),
            kernel="linear" if kernels is None else usable(draw(kernels)),
            loss="hinge" if self.losses is None else draw(self.losses),
            intercept="free" if self.intercepts is None else draw(self.intercepts),
            kind=form.kind,
            epsilon=draw(epsilons) if form is EPSILON_SVR else None,
            nu=0.5 if form.nu and nu is None else nu,
        )
        weighted = False if self.weighted is None else draw(self.weighted)
        if not isinstance(weighted, bool | np.bool_):
            raise InputError(f"weighted must draw True or False, but drew {weighted!r:.60}.")
        given = {"C": self.C, "epsilon": self.epsilon, "nu": nu}
        setting = Setting(
            min_size=int(self.min_size),
            max_size=int(self.max_size),
            max_features=int(self.max_features),
            C=valid.C,
            kernel=valid.kernel,
            loss=valid.loss,
            intercept=valid.intercept,
            weighted=bool(weighted),
            formulation=form,
            epsilon=valid.epsilon,
            nu=None if nu is None else valid.nu,
            given=frozenset(name for name, value in given.items() if value is not None),
        )
        if not setting.free_features:
            raise InputError(
                f"{setting.kernel!r} cannot tell x from −x, so its data gets a column of ones. "
                "That needs max_features ≥ 2."
            )
        return setting

    def _draw_formulation(self, draw: st.DrawFn, default: Formulation) -> tuple[Formulation, Any]:
        """With ν, if a number was drawn for it."""
        kind = default.kind if self.kinds is None else draw(self.kinds)
        kind = as_choice(kind, "What kinds draws", get_args(Kind))
        nu = default.nu and default is not ONE_CLASS if self.nu is None else draw(self.nu)
        if nu is None or isinstance(nu, bool | np.bool_):
            return formulation(kind, bool(nu)), None
        return formulation(kind, True), nu


def _require_count(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r:.60}.")


def _require_strategy(name: str, value: Any) -> None:
    if value is not None and not isinstance(value, st.SearchStrategy):
        wrapper = "sampled_from" if isinstance(value, list | tuple) else "just"
        objects = " It must draw Kernel objects, such as Kernel('linear')." * (name == "kernels")
        raise InputError(
            f"{name} must be a Hypothesis strategy: write {name}=st.{wrapper}({value!r:.60})."
            + objects
        )


def usable(kernel: Any) -> Kernel:
    """The constructions rest on a convex problem whose f can follow a hyperplane."""
    if not isinstance(kernel, Kernel):
        raise InputError(f"kernels must draw Kernel objects, but drew {kernel!r:.60}.")
    constant = (kernel.name in ("poly", "rbf") and kernel.gamma == 0) or (
        kernel.name == "poly" and kernel.degree == 0
    )
    if constant or not is_psd_by_theorem(kernel):
        raise InputError(
            f"The strategies cannot build data for {kernel!r}. Use linear, conjunctions, rbf "
            "with gamma > 0, or poly with gamma > 0, coef0 ≥ 0 and a whole degree of at least 1."
        )
    return kernel
