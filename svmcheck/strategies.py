"""Hypothesis strategies that draw SVM problems: separable, overlapping and degenerate.

The data is constructed, never filtered. It starts from multiples of 1/8 between −4 and 4, so ties
are exact in float64. A failure shrinks towards a few small integers, and is printed as the call
that builds its `Problem`. Every promise is about the rows of positive weight.

``FAMILIES`` names the degenerate families of C-classification, and `families` those of any kind:

>>> len(FAMILIES), FAMILIES[:3]
(16, ('duplicates', 'both_labels', 'collinear'))
"""

import inspect
from collections.abc import Callable
from typing import TypeVar, get_args

from hypothesis.strategies import SearchStrategy

from svmcheck.model.errors import as_choice
from svmcheck.model.kernel import Kernel
from svmcheck.model.problem import Kind, Problem
from svmcheck.testing.generation.assembly import mixture, of_family
from svmcheck.testing.generation.families import DEGENERATE, OVERLAPPING, SEPARABLE
from svmcheck.testing.generation.formulations import formulation
from svmcheck.testing.generation.options import Options

__all__ = [
    "FAMILIES",
    "degenerate_problems",
    "families",
    "overlapping_problems",
    "problems",
    "separable_problems",
]


def families(kind: str = "classification", nu: bool = False) -> tuple[str, ...]:
    """The names that `degenerate_problems` takes for one kind of problem.

    Args:
        kind: ``"classification"``, ``"regression"`` or ``"one_class"``.
        nu: True for the problems that are stated with ν. One class always is.

    >>> families("one_class")[-3:]
    ('whole_nu', 'small_nu', 'large_nu')
    """
    form = formulation(as_choice(kind, "kind", get_args(Kind)), bool(nu))
    return tuple(name for name, family in DEGENERATE.items() if form in family.formulations)


FAMILIES: tuple[str, ...] = families()
"""Those of C-classification."""


def problems(
    *,
    min_size: int = 2,
    max_size: int = 10,
    max_features: int = 4,
    C: SearchStrategy[float] | None = None,
    kernels: SearchStrategy[Kernel] | None = None,
    losses: SearchStrategy[str] | None = None,
    intercepts: SearchStrategy[str] | None = None,
    weighted: SearchStrategy[bool] | None = None,
    kinds: SearchStrategy[str] | None = None,
    nu: SearchStrategy[bool | float] | None = None,
    epsilon: SearchStrategy[float] | None = None,
) -> SearchStrategy[Problem]:
    """Separable, overlapping and degenerate problems, mixed.

    A hard margin on inseparable data is among them, and has no solution. To have only problems
    with a solution, pass a strategy of finite C.

    Args:
        min_size, max_size: The fewest and the most rows, those of weight 0 included.
        max_features: The most columns. ``max_size·(max_features + 2)`` may be up to 2,000.
        C: A strategy, like all that follow, so write ``st.just(2.0)`` for one value. By default,
            powers of 2 from 1/64 to 64, ``math.inf``, and what a degenerate family needs.
        kernels: Draws `Kernel` objects: linear, the default; conjunctions; rbf with gamma > 0; or
            poly with gamma > 0, coef0 ≥ 0 and a whole degree of at least 1. With coef0 = 0 and an
            even degree, poly cannot tell x from −x, so the last column is made all ones.
        losses: Draws ``"hinge"``, the default, or ``"squared_hinge"``.
        intercepts: Draws ``"free"``, the default, ``"penalized"`` or ``"none"``.
        weighted: Draws False, the default, or True. That gives weights from 1/4 to 4, and up to
            two rows of weight 0. Those lie anywhere, so a solver that heeds them goes wrong.
        kinds: Draws ``"classification"``, the default, ``"regression"`` or ``"one_class"``. Only
            classification without ν has a hard margin, so the others draw a finite C.
        nu: Draws False, the default; True, for a problem with a feasible ν; or a number, for one
            with that ν, feasible or not. One class always has a ν. The problems with ν have only
            the default loss and intercept, and C = 1 unless they are regressions.
        epsilon: Draws the ε of a regression without ν. By default 0, and powers of 2 from 1/8 to 1.

    Raises:
        InputError: At once for a bad argument; when it is drawn, for a bad value of a strategy.

    >>> from hypothesis import given, settings
    >>> @settings(max_examples=1, deadline=None)  # the simplest example comes first
    ... @given(problems())
    ... def show(problem):
    ...     print(problem.X.tolist(), problem.y.tolist(), problem.C)
    >>> show()
    [[0.0], [1.0]] [-1.0, 1.0] 1.0
    """
    options = Options(
        min_size,
        max_size,
        max_features,
        C,
        kernels,
        losses,
        intercepts,
        weighted,
        kinds,
        nu,
        epsilon,
    )
    return mixture((SEPARABLE, OVERLAPPING, None, None), options)


_Strategy = TypeVar("_Strategy", bound=Callable[..., SearchStrategy[Problem]])


def _with_keywords(strategy: _Strategy) -> _Strategy:
    """Spells out the keywords of `problems` in its `help`."""
    shared = (inspect.getdoc(problems) or "").partition("Args:\n")[2].partition("\n\n>>>")[0]
    own = inspect.getdoc(strategy) or ""
    strategy.__doc__ = own.replace("    The keywords are those of `problems`.", shared)
    return strategy


@_with_keywords
def separable_problems(
    *,
    min_size: int = 2,
    max_size: int = 10,
    max_features: int = 4,
    C: SearchStrategy[float] | None = None,
    kernels: SearchStrategy[Kernel] | None = None,
    losses: SearchStrategy[str] | None = None,
    intercepts: SearchStrategy[str] | None = None,
    weighted: SearchStrategy[bool] | None = None,
    kinds: SearchStrategy[str] | None = None,
    nu: SearchStrategy[bool | float] | None = None,
    epsilon: SearchStrategy[float] | None = None,
) -> SearchStrategy[Problem]:
    """Problems whose hard margin has a solution, under their own kernel and intercept.

    A hyperplane separates the classes. It passes through the origin if the kernel and intercept
    allow no other. Under rbf the labels are arbitrary, but equal points agree. C may be finite.
    In regression some function is within ε of every target, or with ν passes through them all.
    One class can be separated from the origin.

    Args:
        The keywords are those of `problems`.

    >>> import math
    >>> from hypothesis import given, settings, strategies as st
    >>> from svmcheck import solve
    >>> @settings(max_examples=1, deadline=None)  # the simplest example comes first
    ... @given(separable_problems(C=st.just(math.inf)))
    ... def show(problem):
    ...     print(problem.X.tolist(), solve(problem).w)
    >>> show()
    [[0.0], [1.0]] [2.]
    """
    options = Options(
        min_size,
        max_size,
        max_features,
        C,
        kernels,
        losses,
        intercepts,
        weighted,
        kinds,
        nu,
        epsilon,
    )
    return of_family(SEPARABLE, options)


@_with_keywords
def overlapping_problems(
    *,
    min_size: int = 2,
    max_size: int = 10,
    max_features: int = 4,
    C: SearchStrategy[float] | None = None,
    kernels: SearchStrategy[Kernel] | None = None,
    losses: SearchStrategy[str] | None = None,
    intercepts: SearchStrategy[str] | None = None,
    weighted: SearchStrategy[bool] | None = None,
    kinds: SearchStrategy[str] | None = None,
    nu: SearchStrategy[bool | float] | None = None,
    epsilon: SearchStrategy[float] | None = None,
) -> SearchStrategy[Problem]:
    """Problems whose hard margin has no solution, because the classes' convex hulls meet.

    Under a non-linear kernel they meet in a point that has both labels. C may still be infinite.
    In regression a point has two targets more than 2ε apart. The hull of one class holds the
    origin, which takes a kernel such as the linear one.

    Args:
        The keywords are those of `problems`.

    >>> from hypothesis import given, settings
    >>> @settings(max_examples=1, deadline=None)  # the simplest example comes first
    ... @given(overlapping_problems())
    ... def show(problem):
    ...     print(problem.X.tolist(), problem.y.tolist())
    >>> show()
    [[0.0], [0.0]] [-1.0, 1.0]
    """
    options = Options(
        min_size,
        max_size,
        max_features,
        C,
        kernels,
        losses,
        intercepts,
        weighted,
        kinds,
        nu,
        epsilon,
    )
    return of_family(OVERLAPPING, options)


@_with_keywords
def degenerate_problems(
    family: str | None = None,
    *,
    min_size: int = 2,
    max_size: int = 10,
    max_features: int = 4,
    C: SearchStrategy[float] | None = None,
    kernels: SearchStrategy[Kernel] | None = None,
    losses: SearchStrategy[str] | None = None,
    intercepts: SearchStrategy[str] | None = None,
    weighted: SearchStrategy[bool] | None = None,
    kinds: SearchStrategy[str] | None = None,
    nu: SearchStrategy[bool | float] | None = None,
    epsilon: SearchStrategy[float] | None = None,
) -> SearchStrategy[Problem]:
    """Problems on which solvers and textbook statements go wrong.

    ========================  =================================================================
    ``duplicates``            A row is repeated, with its label.
    ``both_labels``           A point has both labels.
    ``collinear``             All points lie on a line, in two or more dimensions.
    ``grid_ties``             Three or more distinct points lie on the hard margin. Linear.
    ``all_at_bound``          Every α is at its bound. Hinge loss, finite C.
    ``w_zero``                The optimal w is 0. Finite C.
    ``singleton_class``       One class has a single row.
    ``d_gt_n``                There are more features than rows.
    ``margin_1e-6``           The hard margin is 2⁻²⁰. Linear.
    ``feature_scales``        One feature is in units of 2⁻²⁰, another of 2²⁰.
    ``offset_1e6``            The features are shifted by ±1e6.
    ``C_1e-6``, ``C_1e8``     C is that number.
    ``barely_separable``      The hard margin is positive and at most 2⁻¹⁰. Linear.
    ``barely_not_separable``  One point is at most 2⁻¹⁰ inside the other class's hull. Linear.
    ``poly_unscaled``         A poly kernel, its own by default, on features of order 100.
    ========================  =================================================================

    Only ``both_labels`` and ``barely_not_separable`` give a hard margin with no solution. The
    other kinds have some of the above and some of these, as `families` lists:

    ========================  =================================================================
    ``equal_targets``         All targets are equal.
    ``two_targets``           A point has two targets, more than 2ε apart.
    ``targets_1e6``           The targets are in units of 2²⁰; in ``targets_1e-6``, of 2⁻²⁰.
    ``target_offset_1e6``     The targets are shifted by ±1e6.
    ``wide_tube``             ε is so large that there is no support vector.
    ``no_tube``               ε is 0.
    ``outlier``               One target is far from the others; for one class, one point.
    ``one_point``             All rows are one point.
    ``around_origin``         One class lies evenly around the origin, so w* = 0. Linear.
    ``whole_nu``              ν·n is whole for one class, and otherwise even.
    ``small_nu``              ν is so small that no α reaches its bound.
    ``large_nu``              ν is short of the largest by less than one row on each side.
    ``largest_nu``            ν is the largest that is feasible.
    ========================  =================================================================

    Args:
        family: A name from these tables. If you leave out ``kinds`` and ``nu``, it gets the first
            kind that has it. If the other arguments deny it what it needs, such as enough rows,
            the `InputError` says what that is. None mixes the families that fit, so the default
            kernel leaves out ``poly_unscaled``, and a given C leaves out ``C_1e-6`` and ``C_1e8``.
            To be sure of each, parametrise your test over ``FAMILIES`` or `families`.
        The keywords are those of `problems`.

    >>> from hypothesis import given, settings
    >>> @settings(max_examples=1, deadline=None)  # the simplest example comes first
    ... @given(degenerate_problems("grid_ties"))
    ... def show(problem):
    ...     print(problem.X.tolist(), problem.y.tolist())
    >>> show()
    [[-1.0, 0.0], [1.0, 0.0], [-1.0, 1.0]] [-1.0, 1.0, -1.0]
    """
    options = Options(
        min_size,
        max_size,
        max_features,
        C,
        kernels,
        losses,
        intercepts,
        weighted,
        kinds,
        nu,
        epsilon,
    )
    if family is None:
        return mixture((None,), options)
    return of_family(DEGENERATE[as_choice(family, "family", DEGENERATE)], options)
