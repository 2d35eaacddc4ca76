"""The five problems that go by the name of SVM: a kind, stated with ν or without."""

from enum import Enum

from svmcheck.model.problem import Problem


class Formulation(Enum):
    C_SVC = "C-SVC", "classification", False
    NU_SVC = "ν-SVC", "classification", True
    EPSILON_SVR = "ε-SVR", "regression", False
    NU_SVR = "ν-SVR", "regression", True
    ONE_CLASS = "one-class SVM", "one_class", True

    def __init__(self, title: str, kind: str, nu: bool) -> None:
        self.title, self.kind, self.nu = title, kind, nu


C_SVC, NU_SVC, EPSILON_SVR, NU_SVR, ONE_CLASS = ALL = tuple(Formulation)

CLASSIFIERS = C_SVC, NU_SVC
REGRESSIONS = EPSILON_SVR, NU_SVR
WITH_NU = NU_SVC, NU_SVR, ONE_CLASS

WITH_C = C_SVC, EPSILON_SVR, NU_SVR
"""In the other two the dual has no linear term, so C only scales α. It is left at 1."""


def formulation(kind: str, nu: bool) -> Formulation:
    """One class has a ν whatever is said."""
    return next(each for each in ALL if each.kind == kind and (each.nu == nu or each is ONE_CLASS))


def formulation_of(problem: Problem) -> Formulation:
    return formulation(problem.kind, problem.nu is not None)
