"""An optimum in rational numbers, and the textbook's quantities at it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import ZERO, RationalForm, rational, rationals
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.model.arrays import Matrix
from svmcheck.model.problem import Problem


@dataclass(frozen=True, eq=False)
class Fit:
    """Multipliers α and an interval of b. All numbers are `flint.fmpq`s; nothing is verified."""

    problem: Problem
    alpha: Rationals
    b_interval: tuple[Rational, Rational]

    @property
    def b(self) -> Rational:
        """The middle of the interval."""
        low, high = self.b_interval
        return (low + high) / 2

    @cached_property
    def y(self) -> Rationals:
        return rationals(self.problem.y)

    @property
    def C(self) -> Rational:
        """Only for a soft margin."""
        return rational(self.problem.C)

    @cached_property
    def w(self) -> Rationals:
        """Σ αᵢyᵢxᵢ, for the linear kernel."""
        return self._exact.weights(self.alpha * self.y)

    @cached_property
    def scores(self) -> Rationals:
        """w·φ(xᵢ) on the training rows: f without its intercept."""
        return self._exact.times(self.alpha * self.y)

    def scores_at(self, X: Matrix) -> Rationals:
        """w·φ(x) on new rows."""
        return self._exact.times_at(X, self.alpha * self.y)

    @cached_property
    def norm2(self) -> Rational:
        """‖w‖²."""
        return (self.alpha * self.y) @ self.scores

    def margins(self, b: Rational | None = None) -> Rationals:
        """yᵢf(xᵢ), at the middle intercept unless another is given."""
        return np.asarray(self.y * (self.scores + (self.b if b is None else b)))

    def slack(self, b: Rational | None = None) -> Rationals:
        """ξᵢ = max(0, 1 − yᵢf(xᵢ))."""
        return np.asarray(np.maximum(1 - self.margins(b), ZERO))

    def objective(self, b: Rational | None = None) -> Rational:
        """½‖w‖² + Σ Cᵢξᵢ, for the hinge loss and an intercept that is not penalised."""
        loss = ZERO if self._exact.form.hard else self._exact.cost @ self.slack(b)
        return self.norm2 / 2 + loss

    @cached_property
    def _exact(self) -> RationalForm:
        return RationalForm(Form(self.problem))
