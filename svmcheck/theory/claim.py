"""Theorems and pitfalls as objects, which pytest, the command line and the reports all share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np

from svmcheck.model.kernel import Kernel
from svmcheck.model.problem import Problem
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome


@dataclass(frozen=True)
class Data:
    """The problems that a claim is tried on. The runner turns this into a Hypothesis strategy.

    Attributes:
        kind: Which of `svmcheck.strategies` draws them; ``"any"`` mixes the other three.
        C: The values to choose from, ``math.inf`` among them if wanted. None leaves the choice
            to the strategy.
        examples: How many the standard profile draws.
    """

    kind: Literal["separable", "overlapping", "degenerate", "any"] = "any"
    C: tuple[float, ...] | None = None
    kernels: tuple[Kernel, ...] = (Kernel("linear"),)
    max_size: int = 8
    max_features: int = 3
    examples: int = 70


@dataclass(frozen=True)
class Example:
    """A problem, and a seed for whatever else a check picks: a permutation, a rival, a scale."""

    problem: Problem
    seed: int = 0

    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)


Check: TypeAlias = Callable[[Example, Oracle], Iterable[Outcome]]
"""Yields an outcome for each clause of a claim. Every optimum comes from the oracle."""


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement that holds on every problem that meets its side conditions.

    Attributes:
        id: The public name, used for pytest items, JSON entries and report anchors.
        formula: The statement in LaTeX, in pieces that each fit the width of a phone.
        side_conditions: What it needs beyond the hinge loss, a free intercept and unit weights.
        source: Where the statement comes from.
    """

    id: str
    statement: str
    formula: tuple[str, ...] = ()
    side_conditions: tuple[str, ...] = ()
    source: str
    data: Data
    check: Check


@dataclass(frozen=True, kw_only=True)
class Counterexample:
    """A small problem on which a printed statement is false.

    Attributes:
        caption: What to see in it, in a sentence or two.
        numbers: The exact values that show it, by name: integers, `fractions.Fraction`s and
            strings, or tuples of them. A drawing reads ``"alpha"``, ``"w"`` and ``"b"``.
        check: Recomputes those numbers, and confirms that they refute the printed statement.
            Its outcomes *hold* when they do.
    """

    caption: str
    problem: Problem
    numbers: Mapping[str, Any] = field(default_factory=dict)
    check: Callable[["Counterexample", Oracle], Iterable[Outcome]]


@dataclass(frozen=True, kw_only=True)
class Pitfall(Claim):
    """A statement that is often printed and is false. ``statement`` is the form that holds.

    ``check`` tries that form on generated data, and each counterexample is checked once.
    """

    as_printed: str
    printed_formula: tuple[str, ...] = ()
    counterexamples: tuple[Counterexample, ...]
