"""A problem as plain numbers, in the words that the libraries share."""

from dataclasses import dataclass

FORMS = {
    "C-SVC": {"kind": "classification", "nu": False},
    "ν-SVC": {"kind": "classification", "nu": True},
    "ε-SVR": {"kind": "regression", "nu": False},
    "ν-SVR": {"kind": "regression", "nu": True},
    "one class": {"kind": "one_class"},
}
"""With the suite's options for each."""

TOLERANCE = 1e-6
"""Every library is told to stop at this, so that no defect is only a loose default."""


@dataclass(frozen=True)
class Example:
    """A setting that the form does not use has a harmless value."""

    form: str
    X: list[list[float]]
    y: list[float]
    kernel: str = "linear"
    gamma: float = 1.0
    C: float = 1.0
    nu: float = 0.5
    epsilon: float = 0.0
    loss: str = "hinge"
    intercept: str = "free"

    @classmethod
    def from_case(cls, form, case):
        problem, X = case["problem"], case["X"]
        names = problem.keys() & {"C", "nu", "epsilon", "loss", "intercept"}
        settings = {name: problem[name] for name in names}
        y = [(int if "SVC" in form else float)(label) for label in case.get("y", [1] * len(X))]
        kernel = problem["kernel"]
        return cls(form, X, y, kernel["name"], kernel.get("gamma", 1.0), **settings)
