"""One slip in reporting a right answer: its intercept, or a sign."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.space import Function
from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.trial import Hypothesis, Trial
from svmcheck.model.arrays import Vector
from svmcheck.wording import number

_RECOMPUTE_B = {
    "free": (
        "Compute b from the rows with 0 < α < C only, as the mean of y − Σαy·K over them; if there "
        "are none, take any b between the limits that the other rows set."
    ),
    "penalized": "With a penalised intercept, b is intercept_scaling²·Σαy.",
    "none": "This problem has no intercept, so report b = 0.",
}
_MINIMISE_B = "With w fixed, set b to the value that minimises the objective."
_NEGATE_B = "Negate it: here f(x) = w·x + b, and many solvers store a threshold that they subtract."


def intercept(bench: Bench) -> Iterator[Hypothesis]:
    """The same model with the b that suits it. No number is fitted: the rest determines it."""
    stated, form, b = bench.stated, bench.form, bench.failed.f.b
    if stated.b is None:
        return
    low, high = (b + shift for shift in bench.failed.objective.best_shifts(tie=form.tie))
    if stated.alpha is not None and not form.free:
        low = high = form.bias * bench.failed.imbalance
    if not math.isfinite(low + high + b):
        return
    size = max(abs(low), abs(high), abs(b), bench.band)
    digits = min(max(math.ceil(math.log10(size) - math.log10(bench.band)), 3), 17)
    lowest, highest, given = (number(value, digits) for value in (low, high, b))
    right = lowest if high - low <= bench.band else f"between {lowest} and {highest}"
    if stated.alpha is not None:
        part, remedy = "the multipliers are", _RECOMPUTE_B[form.problem.intercept]
        remedy = _MINIMISE_B if form.free and not form.classifies else remedy
    else:
        part = "the weights are" if form.linear else "apart from its intercept, f is"
        remedy = _RECOMPUTE_B["none"] if form.problem.intercept == "none" else _MINIMISE_B
    clause = f"{part} optimal; b should be {right}, not {given}"
    if abs(b) > bench.band and low - bench.band <= -b <= high + bench.band:
        clause, remedy = f"{clause}, so its sign is reversed", _NEGATE_B
    yield Hypothesis(
        Diagnosis("wrong_intercept", clause, remedy), replace(stated, b=low / 2 + high / 2)
    )


def signs(bench: Bench) -> Iterator[Hypothesis]:
    """α made non-negative, w made to agree with it, and b either way."""
    stated = bench.stated
    mended, flipped, signed = _unsigned(bench)
    if not (flipped or signed):
        return
    for sign in (1,) if not stated.b else (-1, 1) if flipped else (1, -1):
        names = flipped + ["b"] * (sign < 0)
        trial = replace(mended, b=None if stated.b is None else sign * stated.b)
        whole = (sign < 0 or not stated.b) and bool(flipped)
        yield Hypothesis(_of_signs(bench, names, signed=signed, whole=whole), trial)


def _unsigned(bench: Bench) -> tuple[Trial, list[str], bool]:
    """The mended model, the parts that were negated, and whether α carried the labels' signs."""
    stated, y = bench.stated, bench.form.y
    if stated.alpha is None:
        return stated.times(-1.0), ["w"], False
    patterns: list[Vector] = [np.ones(len(y)), -np.ones(len(y)), y, -y]
    k = int(np.argmax([pattern @ stated.alpha for pattern in patterns]))
    mended, flipped = replace(stated, alpha=patterns[k] * stated.alpha), ["α"] * (k % 2)
    if stated.w is not None:
        own = bench.failed.space.scores(Function(mended.coef)).w
        if np.asarray(own) @ stated.w < 0:
            mended, flipped = replace(mended, w=-stated.w), [*flipped, "w"]
    return mended, flipped, k >= 2


def _of_signs(bench: Bench, names: list[str], *, signed: bool, whole: bool) -> Diagnosis:
    parts = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    if signed:
        clause = "alpha holds the signed coefficients α·y, and the model passes with α = |alpha|"
        remedy = "Pass them as Solution(dual_coef=...)"
        if names:
            clause, remedy = f"{clause} once {parts} are negated", f"{remedy}, and negate {parts}"
        return Diagnosis("sign_flipped", clause.replace("once b are", "once b is"), f"{remedy}.")
    clause = f"the model is optimal with {parts} negated"
    if not whole:
        remedy = f"Negate {parts}: here α ≥ 0, w = Σαyx and f(x) = w·x + b."
        return Diagnosis("sign_flipped", clause, remedy)
    negative, positive = bench.form.problem.classes
    return Diagnosis(
        "sign_flipped",
        f"{clause}, as if {negative!r} were the positive class",
        f"Negate {parts}: here the larger label, {positive!r}, is +1, while some solvers take the "
        "first label that they meet.",
    )
