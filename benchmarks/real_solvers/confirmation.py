"""A defect, seen without svmcheck: the library's own outputs beside Clarabel's optimum."""

import re
import subprocess
from dataclasses import dataclass

import cvxpy as cp
import numpy as np

from benchmarks.primal import Primal
from benchmarks.real_solvers.in_python import estimator

PATIENCE = 60  # seconds for one fit of a few rows
VISIBLE = 0.01  # of a number's size: far above float32 rounding and the stopping tolerance
NOISE = 1e-4  # in a score or a margin: what Clarabel's own error may reach
INFEASIBLE = 1e-4  # of the bound on α: far above float32 rounding
LEVEL = 1e-8  # of the costs: intercepts whose losses are this close are both optimal


@dataclass(frozen=True)
class Optimum:
    scores: np.ndarray
    b: float
    gain: float | None = None
    """The dual's linear term. It is the optimal value plus ½‖w‖², whichever optimal α is taken."""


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


def infeasibility(example, printed):
    """The constraint that the printed coefficients break, if any."""
    if "coefficients" not in printed:
        return None
    c, one_class = _numbers(printed["coefficients"]), example.form == "one class"
    largest, share = np.abs(c).max(initial=0), example.nu * len(example.X)
    bound = largest if example.form == "ν-SVC" else example.C  # ν-SVC is stored rescaled
    if largest > bound * (1 + INFEASIBLE):
        return f"|α| = {_short(largest)}, above its bound of {_short(bound)}"
    if one_class and c.min(initial=0) < -INFEASIBLE:
        return f"α = {_short(c.min())}, below 0"
    if example.intercept == "free" and abs(c.sum() - one_class * share) > INFEASIBLE * bound:
        return f"The coefficients add up to {_short(c.sum())}, not {_short(one_class * share)}"
    if example.form == "ν-SVR" and np.abs(c).sum() > bound * share * (1 + INFEASIBLE):
        return f"Σ|α| = {_short(np.abs(c).sum())}, above C·ν·n = {_short(bound * share)}"
    return None


def refusal(example, printed):
    """The library's error, if it gave one for a problem that has a solution."""
    if "error" not in printed or nearest_optimum(example, np.zeros(len(example.X))) is None:
        return None
    message = re.sub(r".*: error: ", "", printed["error"].strip())  # OpenCV's source path
    return f"No model: `{message}`"


def miss(example, printed):
    """How the printed model differs from every optimum, if it visibly does."""
    if "scores" not in printed:
        return None
    f = _numbers(printed["scores"])
    usable = np.abs(f) < np.finfo(np.float32).max
    if (best := nearest_optimum(example, np.where(usable, f, 0))) is None:
        return None
    error = np.where(usable, f - best.scores, np.inf)
    row, visible = np.argmax(np.abs(error)), VISIBLE * _margin(example, best.scores) + NOISE
    if abs(error[row]) <= visible:
        return _wrong_multipliers(example, printed, best)
    pairs = {f"f(row {row + 1})": (f[row], best.scores[row])}
    if "b" in printed and not abs(float(printed["b"]) - best.b) <= visible:
        pairs = {"b": (float(printed["b"]), best.b)} | pairs
    own = " and ".join(f"{name} = {_short(value)}" for name, (value, _) in pairs.items())
    right = " and ".join(_short(value * (abs(value) > NOISE)) for _, value in pairs.values())
    shifted = example.intercept == "free" and usable.all() and np.ptp(error) <= NOISE
    return f"{own}, where the nearest optimum has {right}" + ". Only b is wrong" * bool(shifted)


def nearest_optimum(example, f):
    """None for a ν-SVC with no margin, where f is 0/0."""
    labels = np.greater(example.y, 0) * 1 if "SVC" in example.form else np.array(example.y)
    primal = Primal(estimator(example), np.array(example.X, float), labels)
    w, sides = primal.solved()
    g, first = primal.Phi @ w, np.array([ends[0] for ends in sides])
    if primal.penalised:  # then b is unique
        return Optimum(g + (b := primal.has_b * first[0]), b)
    if primal.nu_svc and np.linalg.norm(w) < NOISE:
        return None
    b, least = cp.Variable(len(sides)), primal.loss(g, first).value
    middle, rho = (b[0] + b[-1]) / 2, (b[-1] - b[0]) / 2 if primal.nu_svc else cp.Constant(1)
    optimal = (primal.loss(g, b) - least) / primal.cost.sum() <= LEVEL
    cp.Problem(cp.Minimize(cp.norm_inf(g + middle - rho * f)), [optimal]).solve(cp.CLARABEL)
    return Optimum((g + middle.value) / rho.value, middle.value / rho.value, least + w @ w)


def _wrong_multipliers(example, printed, best):
    if best.gain is None or "coefficients" not in printed:
        return None
    c = _numbers(printed["coefficients"])
    if example.form == "C-SVC":
        name, gain = "Σα", np.abs(c).sum()
    elif example.form == "ε-SVR" and len(c) == len(example.y):
        name, gain = "Σ(yα − ε|α|)", c @ example.y - example.epsilon * np.abs(c).sum()
    else:
        return None
    if abs(gain - best.gain) <= VISIBLE * best.gain + NOISE * example.C:
        return None
    return f"f is optimal, but {name} = {_short(gain)}, where every optimum has {_short(best.gain)}"


def _margin(example, best):
    if "SVR" in example.form:
        return max(np.ptp(best), example.epsilon, np.median(np.abs(best - example.y)))
    return 1 if "SVC" in example.form else np.ptp(best)


def _numbers(text):
    return np.array([float(word) for word in text.split()])


def _short(value):
    return f"{value + 0:.4g}".replace("-", "−").replace("inf", "∞").replace("nan", "NaN")
