"""Oracles with one fault each. A theorem that passes with all of them checks nothing."""

import math
from dataclasses import replace

import numpy as np
from flint import fmpq

from svmcheck.model.problem import changed
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.programs import Minimum, identity, zeros


class ChangesTheFit(Oracle):
    def optimum(self, problem):
        fit = super().optimum(problem)
        return None if fit is None else self.change(fit)


class DoublesAlpha(ChangesTheFit):
    def change(self, fit):
        return replace(fit, alpha=2 * fit.alpha, b_interval=tuple(2 * b for b in fit.b_interval))


class ShrinksAlpha(ChangesTheFit):
    def change(self, fit):
        return replace(fit, alpha=fit.alpha / 64, b_interval=tuple(b / 64 for b in fit.b_interval))


class NegatesF(ChangesTheFit):
    def change(self, fit):
        return replace(fit, alpha=-fit.alpha, b_interval=tuple(-b for b in fit.b_interval[::-1]))


class NudgesB(ChangesTheFit):
    """By far less than float64 could show."""

    def change(self, fit):
        return replace(fit, b_interval=tuple(b + fmpq(1, 10**30) for b in fit.b_interval))


class DropsTheFirstMultiplier(ChangesTheFit):
    def change(self, fit):
        return replace(fit, alpha=np.r_[zeros(1), fit.alpha[1:]])


class FavoursThePositiveClass(ChangesTheFit):
    """By an amount that depends on the size of the problem."""

    def change(self, fit):
        shift = sum(fit.problem.X.shape) + int(np.abs(fit.problem.X).sum())
        return replace(fit, b_interval=tuple(b + shift for b in fit.b_interval))


class ForgetsTheIntercept(Oracle):
    def optimum(self, problem):
        return super().optimum(changed(problem, intercept="none"))


class IgnoresWeights(Oracle):
    """So it sees the row that was to be left out."""

    def optimum(self, problem):
        return super().optimum(changed(problem, sample_weight=None))


class InvertsC(Oracle):
    def optimum(self, problem):
        C = problem.C if problem.C == math.inf else 1 / problem.C
        return super().optimum(changed(problem, C=C))


class IgnoresTheKernel(Oracle):
    def optimum(self, problem):
        return super().optimum(changed(problem, kernel="linear"))


class SoftensTheHardMargin(Oracle):
    def optimum(self, problem):
        return super().optimum(changed(problem, C=min(problem.C, 1e9)))


class GivesUpOnTheHardMargin(Oracle):
    def optimum(self, problem):
        return None if problem.C == math.inf else super().optimum(problem)


class FindsNoPrimal(Oracle):
    def primal(self, problem):
        return None


class NegatesThePrimal(Oracle):
    def primal(self, problem):
        primal = super().primal(problem)
        return primal and primal._make(-part for part in primal)


class StopsShortOfTheMinimum(Oracle):
    def minimise(self, program):
        found = super().minimise(program)
        return found and found._replace(z=found.z / 2, value=found.value / 2)


class MissesUnboundedness(Oracle):
    def minimise(self, program):
        return super().minimise(program) or Minimum(zeros(len(program.q)), 0, zeros(0))


class LowersTheDiagonal(Oracle):
    def gram(self, problem):
        return super().gram(problem) - identity(len(problem.y))


class HalvesCInTheCvxpyDual(Oracle):
    def by_cvxpy(self, problem, method):
        return super().by_cvxpy(changed(problem, C=problem.C / (1 + (method == "dual"))), method)


class SwapsLabelsInCvxpy(Oracle):
    def by_cvxpy(self, problem, method):
        return super().by_cvxpy(changed(problem, y=-problem.y), method)


class NeverCertifies(Oracle):
    def by_cvxpy(self, problem, method):
        return None


class ReversesThePerceptron(Oracle):
    def perceptron(self, problem):
        run = super().perceptron(problem)
        return run._replace(w=-run.w)


class NudgesTheMinimum(Oracle):
    def minimise(self, program):
        found = super().minimise(program)
        return found and found._replace(z=found.z + found.z[::-1] / 10**30)


class LiftsTheUpperB(ChangesTheFit):
    """Only on an even number of rows, so that a fit and its refits disagree."""

    def change(self, fit):
        low, high = fit.b_interval
        return replace(fit, b_interval=(low, high + 100 * (1 - len(fit.y) % 2)))


class Overconfident(ChangesTheFit):
    """f times 1000: the same errors, but hardly a row within the margin."""

    def change(self, fit):
        return replace(fit, alpha=1000 * fit.alpha, b_interval=(1000 * fit.b,) * 2)
