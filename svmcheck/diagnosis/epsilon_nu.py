"""The optimum for another ε or ν."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.nu import implied_epsilon
from svmcheck.diagnosis.hypotheses import Diagnosis, Hypothesis, Variant, other_than
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.diagnosis.tolerances import CLOSE_FIT
from svmcheck.model.arrays import Vector
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution
from svmcheck.readers.reading import DEFAULT_EPSILON
from svmcheck.wording import number

_FREE_ROWS = (5, 3, 2)  # more of them are less likely to lie together by chance

_TEXTBOOK_SUM = ", as from the textbooks' sum C·ν, which goes with a cap of C divided by n"
_TUBE = "The tube reaches ε to each side of f, and the dual subtracts ε·Σ(α + α*)."

SUMS = {
    "classification": "Before the division by ρ, the α of each class sum to ν·n/2, with α ≤ 1.",
    "regression": "α and α* each sum to C·ν·n/2, with α ≤ C.",
    "one_class": "The α sum to C·ν·n exactly, with α ≤ C, and ν bounds the share of outliers.",
}


def other_epsilon(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """The values that slips give, and then the one that the multipliers show."""
    stated, problem = tester.stated, tester.form.problem
    if tester.nu:
        return
    own = problem.epsilon or 0.0
    names = {0.0: "as if it were left out"} if own else {}
    names |= other_than(own, [(2 * own, "twice your ε"), (own / 2, "half your ε")])
    if own != DEFAULT_EPSILON:
        names.setdefault(DEFAULT_EPSILON, "the default of most libraries")
    for epsilon, name in names.items():
        yield Hypothesis(_of_epsilon(epsilon, own, name), stated.on(epsilon=epsilon), guesses=1)
    for shift in (own, -own) if own and stated.b is not None else ():
        found = _of_epsilon(0.0, own, "with b off by ε, as if the dual had ε·Σ(α − α*)")
        moved = replace(stated, b=tester.failed.f.b + shift)
        yield Hypothesis(found, moved.on(epsilon=0.0), guesses=1)
    if stated.alpha is not None and tester.form.boxed:
        epsilon = implied_epsilon(problem, Solution(tester.form.folded(stated.alpha), b=stated.b))
        yield Hypothesis(_of_epsilon(epsilon, own), stated.on(epsilon=epsilon), fitted=1)


def any_epsilon(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """Without multipliers the tube shows in the residuals: the free rows all have |y − f| = ε."""
    stated, form, own = tester.stated, tester.form, tester.form.problem.epsilon or 0.0
    if stated.alpha is not None or not tester.limit(fitted=1) > 0:
        return
    rows = np.flatnonzero(form.problem.sample_weight)
    t, f = np.unique([form.problem.y[rows], tester.failed.scores.values[rows]], axis=1)
    sizes = np.sort(np.abs(t - f))
    for count in (k for k in _FREE_ROWS if k <= len(sizes)):
        first = int(np.argmin(sizes[count - 1 :] - sizes[: len(sizes) - count + 1]))
        epsilon = float(sizes[first : first + count].mean())
        variant = stated.on(epsilon=epsilon)
        if not tester.nu:
            yield Hypothesis(_of_epsilon(epsilon, own), variant, fitted=1)
        elif tester.cost_screen(variant, 1).plausible and (best := tester.optimum(variant.problem)):
            yield nu_hypothesis(tester, nu_of(form, np.asarray(best.alpha)), variant)


def _of_epsilon(value: float, stated: float, name: str = "") -> Diagnosis:
    clause = f"this is the optimum for ε = {number(value)}, not {number(stated)}"
    remedy = (
        "Make sure that ε reaches the solver. "
        f"If the model is as intended, state epsilon = {number(value)}. {_TUBE}"
    )
    return Diagnosis("wrong_C", f"{clause}: {name}" if name else clause, remedy, slip=name)


def other_nu(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """Of one class. Without α: at an optimum ‖w‖² = Σαᵢ(fᵢ − b) = −ΣCᵢξᵢ − b·Σα."""
    stated, form, failed = tester.stated, tester.form, tester.failed
    if stated.alpha is None:
        loss = form.cost @ np.maximum(failed.shortfall, 0)
        nu = float(-(failed.scores.nominal_norm2 + loss) / failed.f.b / form.cost.sum())
    else:
        nu = nu_of(form, stated.alpha)
    if 0 < nu < 1 + tester.close_fit:
        yield nu_hypothesis(tester, nu, stated.on(nu=min(nu, 1.0)))


def nu_of(form: Form, alpha: Vector) -> float:
    """Σα/ΣC."""
    return float(np.abs(alpha).sum() / form.cost[: len(form.problem.y)].sum())


def nu_hypothesis(tester: HypothesisTester, own: float, variant: Variant) -> Hypothesis:
    found = of_nu(own, tester.nu or 0.0, variant.problem, tester.tol)
    return Hypothesis(found, variant, fitted=not found.slip, guesses=bool(found.slip))


def of_nu(own: float, stated: float, solved: Problem, tol: float) -> Diagnosis:
    """`solved` has the C or the ε that the model amounts to."""
    known = _named_nus(own, stated, solved).items()
    name = next((name for nu, name in known if math.isclose(own, nu, rel_tol=CLOSE_FIT * tol)), "")
    clause = f"this is the optimum for ν = {number(own)}, not {number(stated)}"
    remedy = (
        "Make sure that ν reaches the solver. "
        f"If the model is as intended, state nu = {number(own)}. {SUMS[solved.kind]}"
    )
    return Diagnosis("wrong_C", f"{clause}: {name}" if name else clause, remedy, slip=name)


def _named_nus(own: float, nu: float, solved: Problem) -> dict[float, str]:
    n, C = float(solved.sample_weight.sum()), solved.C
    by_n = "your ν divided by n" + _TEXTBOOK_SUM * (solved.kind == "regression")
    names = [(2 * nu, "twice your ν"), (nu / 2, "half your ν"), (nu / n, by_n)]
    if solved.kind == "one_class":
        names += [
            (1 - nu, "1 − ν, as if ν were the share of inliers"),
            (1 / n, "1/n, as if the multipliers summed to their cap"),
            (math.floor(nu * n) / n, "as if ν·n were rounded down"),
            (math.ceil(nu * n) / n, "as if ν·n were rounded up"),
        ]
    elif solved.kind == "regression":
        names.append((nu / C, "ν/C, as if the sum lacked its factor C"))
        names.append((own * (solved.epsilon or 0.0) / nu, "as if ν were ε"))
    else:
        names.append((own * C / nu, "as if ν were C"))
    return other_than(nu, [*names, (0.5, "the default of most libraries")])
