"""A verdict and its reason. Only this package may import it, so only this package can make one."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from svmcheck.judge.residual import Verdict

Reason: TypeAlias = Literal[
    # The two theorems. Nothing else passes a function.
    "backward",
    "forward",
    # It is not the optimum.
    "multipliers",  # α misses the KKT conditions
    "nu",  # Σα is not what ν demands
    "distance",  # f or w is proven far from every optimum
    "zero_optimum",  # w* = 0 leaves no function to scale to a margin, and f is not 0
    "not_finite",
    "inseparable",  # a hard margin that no function meets
    "nu_too_large",  # no α meets this ν
    "kernel",  # it is a function of another kernel than the stated one
    # It cannot be told.
    "between",  # f is too far to pass, and too near to fail
    "accuracy",  # it is as near as its solver promised, which here is not near enough
    "rounding",  # float64 explains the miss, or hides whether there is one
    "no_optimum",  # the optimum could not be enclosed closely enough
    "convexity",  # the problem is not proven convex
    "labels_alone",  # labels can refute a model, but never confirm one
    "wrong_data",
    "assumed",  # it misses a problem that was only a guess
    # The model is not, or may not be, the function that was judged.
    "scores",
    "labels",
    "outputs",
    "contradiction",
    "unconfirmed",
    # A model of several functions is as good as the worst.
    "parts",
]


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    reason: Reason
