"""A defect, seen without svmcheck: the library's own outputs beside Clarabel's optimum."""

import subprocess

import cvxpy as cp
import numpy as np

from benchmarks.primal import Primal
from benchmarks.real_solvers.in_python import estimator

PATIENCE = 60  # seconds for one fit of a few rows
VISIBLE = 0.01  # of the scores' size: far above float32 rounding and the stopping tolerance
INFEASIBLE = 1e-4  # of the bound on α, for the same reason
LEVEL = 1e-8  # of the costs: intercepts whose losses are this close are both optimal
NO_MARGIN = 1e-5  # a ρ of ν-SVC that Clarabel cannot tell from 0


def outputs(command):
    """What a program printed, by the first word of each line. Or how it ended, as an "error"."""
    try:
        run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    except subprocess.TimeoutExpired:
        return {"error": f"no answer in {PATIENCE} s"}
    if run.returncode < 0:
        return {"error": f"killed by signal {-run.returncode}"}
    if run.returncode:  # the library's exceptions are caught, so the program itself is at fault
        raise RuntimeError(f"{command} failed:\n{run.stderr}")
    return dict(line.partition(" ")[::2] for line in run.stdout.splitlines())


def evidence(example, printed, symptom):
    """A sentence on what is wrong, or None if the library's own outputs do not show the symptom."""
    scores, coefficients = (_numbers(printed.get(key, "")) for key in ("scores", "coefficients"))
    if symptom == "infeasible":
        return _infeasibility(example, coefficients) if "coefficients" in printed else None
    finite = "error" not in printed and np.isfinite(scores).all()
    best = nearest_optimum(example, scores if finite else np.zeros(len(example.X)))
    if best is None or finite != (symptom == "wrong"):
        return None
    if "error" in printed:
        return f"“{printed['error'].strip()}”, though f = {listed(best)} is optimal"
    if finite and np.abs(scores - best).max() <= VISIBLE * _size(example, best):
        return None
    return f"f = {listed(scores)}, where the nearest optimum has {listed(best)}"


def nearest_optimum(example, f):
    """Its scores. None for a ν-SVC with no margin, where f is 0/0."""
    primal = Primal(estimator(example), np.array(example.X, float), np.array(_labels(example)))
    w, sides = primal.solved()
    g, first = primal.Phi @ w, np.array([ends[0] for ends in sides])
    if primal.penalised:  # then b is unique
        return g + primal.has_b * first[0]
    b = cp.Variable(len(sides))
    middle, rho = (b[0] + b[-1]) / 2, (b[-1] - b[0]) / 2 if primal.nu_svc else cp.Constant(1)
    optimal = (primal.loss(g, b) - primal.loss(g, first).value) / primal.cost.sum() <= LEVEL
    distance = cp.norm_inf(g + middle - rho * f)
    cp.Problem(cp.Minimize(distance), [optimal]).solve(cp.CLARABEL)
    if primal.nu_svc and min(rho.value, np.linalg.norm(w)) < NO_MARGIN:
        return None
    return (g + middle.value) / rho.value


def listed(values):
    size = np.nanmax(np.abs(values), initial=0, where=np.isfinite(values))
    cleaned = np.where(np.abs(values) < 1e-5 * max(size, 0.1), 0.0, values)
    return "(" + ", ".join(f"{value:.4g}" for value in cleaned).replace("-", "−") + ")"


def _numbers(text):
    return np.array([float(word) for word in text.split()])


def _labels(example):
    return [int(label > 0) for label in example.y] if "SVC" in example.form else example.y


def _size(example, best):
    return (
        1
        if "SVC" in example.form
        else max(np.ptp(best), np.ptp(example.y), example.epsilon) or np.abs(best).max() or 1
    )


def _infeasibility(example, c):
    one_class, largest = example.form == "one class", np.abs(c).max(initial=0)
    bound = largest if example.form == "ν-SVC" else example.C  # ν-SVC is stored rescaled
    total = one_class * example.nu * len(example.X)
    if largest > bound * (1 + INFEASIBLE):
        return f"α = {largest:.4g}, above its bound of {bound:.4g}"
    if one_class and c.min(initial=0) < -INFEASIBLE:
        return f"α = −{-c.min():.4g}, below 0"
    if example.intercept == "free" and abs(c.sum() - total) > INFEASIBLE * bound:
        return f"the coefficients add up to {c.sum():.4g}, and not to {total:.4g}"
    if example.form == "ν-SVR" and np.abs(c).sum() > (1 + INFEASIBLE) * (
        most := bound * example.nu * len(example.X)
    ):
        return f"Σ|α| = {np.abs(c).sum():.4g}, above C·ν·n = {most:.4g}"
    return None
