"""The interface through which the checks evaluate functions in feature space."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from svmcheck.checks.form import Form
from svmcheck.checks.function import Function, Scores
from svmcheck.checks.rounding import dot, largest, roundoff
from svmcheck.model.arrays import Matrix, Vector


class Space(ABC):
    """The training rows as points φ(xᵢ), seen from a centre μ. Every answer bounds its error."""

    form: Form
    centre_length: float = 0.0
    """At least ‖μ‖."""

    @abstractmethod
    def scores(self, f: Function) -> Scores:
        """f on the training rows."""

    @abstractmethod
    def scores_at(self, f: Function, X: Matrix) -> tuple[Vector, Vector]:
        """f on new rows, and its error apart from the drift of `scores`."""

    @abstractmethod
    def lengths_at(self, X: Matrix) -> Vector:
        """At least ‖φ(x) − μ‖ for each row."""

    @abstractmethod
    def centred_norm(self, coef: Vector) -> float:
        """At least ‖Σ cⱼ(φ(xⱼ) − μ)‖. When Σc = 0 this is ‖w‖, wherever μ is."""

    @cached_property
    def lengths(self) -> Vector:
        return self.lengths_at(self.form.X)

    @cached_property
    def radius(self) -> float:
        """The largest length of a row that takes part."""
        return largest(self.lengths[self.form.taking_part])

    def lift(self, coef: Vector) -> Vector:
        """How far each score moves when a kernel that is PSD only up to rounding is made PSD."""
        lift = self.form.spectrum.lift
        return lift * self.lengths**2 * np.abs(coef) if lift else np.zeros(len(coef))

    def reach(self, change: Vector) -> float:
        """The most that w can move when each coefficient moves by |change|."""
        moved = np.flatnonzero(change != 0)
        total = dot(np.abs(change[moved]), self.lengths[moved] + self.centre_length)
        return total * (1 + roundoff(len(moved) + 2))
