"""One slip in reporting a right answer: its intercept, or a sign."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.diagnosis.hypotheses import Diagnosis, Hypothesis, Variant
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.model.arrays import Vector
from svmcheck.wording import number

_RECOMPUTE_B = {
    "free": (
        "Compute b from the rows with 0 < α < C only, as the mean of y − Σαy·K over them; if there "
        "are none, take any b that gives y·f(x) ≥ 1 where α = 0, and y·f(x) ≤ 1 where α = C."
    ),
    "penalized": "With a penalised intercept, b is intercept_scaling²·Σαy.",
    "none": "This problem has no intercept, so report b = 0.",
}
_FREE_B = {
    "classification": _RECOMPUTE_B["free"],
    "regression": (
        "Compute b from the rows on the tube's edges only: it is y − Σ(α − α*)K − ε where "
        "0 < α < C, and y − Σ(α − α*)K + ε where 0 < α* < C. If there are none, take any b that "
        "keeps the rows with α = α* = 0 within the tube, and the others on or beyond their edge."
    ),
    "one_class": (
        "Compute b = −ρ from the rows with 0 < α < C only, where ρ = Σα·K; if there are none, take "
        "any b that gives f(x) ≥ 0 where α = 0, and f(x) ≤ 0 where α = C."
    ),
}
_MINIMISE_B = "With w fixed, set b to the value that minimises the objective."
_NEGATE_B = (
    "Negate it: here f(x) = w·x + b, and many solvers store a threshold ρ that they subtract."
)
_DIVIDE_B = "Divide b by the margin ρ, as the multipliers are."

_SHOWN = 1e4  # b is printed to this share of its error at most, however flat f is

_CONVENTIONS = {
    "classification": "α ≥ 0, w = Σαyx and f(x) = w·x + b",
    "regression": "f(x) = Σ(α − α*)K + b, where α ≥ 0 is above the tube and α* ≥ 0 below it",
    "one_class": "α ≥ 0, and f(x) = Σα·K + b is negative on the outliers",
}


def intercept(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """The same model with the b that suits it. No number is fitted: the rest determines it."""
    stated, form = tester.stated, tester.form
    if stated.b is None:
        return
    yield from _other_intercept(tester, stated, tester.failed)
    if form.mass and form.mirrored and stated.alpha is not None:  # a wrong b may have chosen its ε
        unbent = replace(replace(stated, b=None).implied(tester.tol), b=stated.b)
        yield from _other_intercept(tester, unbent, tester.candidate(unbent))


def _other_intercept(
    tester: HypothesisTester, stated: Variant, failed: Candidate
) -> Iterator[Hypothesis]:
    form, b = failed.form, failed.f.b
    low, high = (b + shift for shift in failed.objective.best_shifts(tie=form.tie))
    if stated.alpha is not None and not form.free:
        low = high = form.bias * failed.imbalance
    if not math.isfinite(low + high + b):
        return
    step = max(tester.band, max(low - b, b - high) / _SHOWN)
    size = max(abs(low), abs(high), abs(b), step)
    digits = min(max(math.ceil(math.log10(size) - math.log10(step)), 3), 17)
    lowest, highest, given = (number(value, digits) for value in (low, high, b))
    single = high - low <= tester.band or lowest == highest
    right = lowest if single else f"between {lowest} and {highest}"
    if stated.alpha is not None:
        part, remedy = "the multipliers are", _RECOMPUTE_B[form.problem.intercept]
        remedy = _FREE_B[form.problem.kind] if form.free else remedy
    else:
        part = "the weights are" if form.linear else "apart from its intercept, f is"
        remedy = _RECOMPUTE_B["none"] if form.problem.intercept == "none" else _MINIMISE_B
    clause = f"{part} optimal; b should be {right}, not {given}"
    found = Diagnosis("wrong_intercept", clause, remedy)
    for mended, slip, words, advice in _slips_of_b(tester, form):
        if abs(mended - b) > 2 * tester.band and low - tester.band <= mended <= high + tester.band:
            found = found._replace(clause=f"{clause}, so {words}", remedy=advice, slip=slip)
            break
    yield Hypothesis(found, replace(stated, b=low / 2 + high / 2))


def _slips_of_b(tester: HypothesisTester, form: Form) -> Iterator[tuple[float, str, str, str]]:
    """What b would be without each, with its name, its words and its remedy."""
    b = tester.failed.f.b
    # On a flat f, the b that a row of the wrong class asks for is the negated one too.
    if not form.classifies or tester.failed.spread > tester.band:
        yield -b, "negated", "its sign is reversed", _NEGATE_B
    if form.mirrored and form.free and (epsilon := form.problem.epsilon):
        for off, name in (epsilon, "ε"), (2 * epsilon, "2ε"):
            for mended in b - off, b + off:
                yield mended, f"off by {name}", f"it is off by {name}", _FREE_B["regression"]
    if form.classifies and tester.nu:  # the caps of 1 or 1/n, divided by ρ, are C
        for cap in 1, 1 / form.weights.sum():
            yield b * form.problem.C / cap, "undivided", "it was not divided by ρ", _DIVIDE_B


def signs(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """α made non-negative, w made to agree with it, and b either way."""
    stated = tester.stated
    mended, flipped, signed = _unsigned(tester)
    if not (flipped or signed):
        return
    for sign in (1,) if not stated.b else (-1, 1) if flipped else (1, -1):
        names = flipped + ["b"] * (sign < 0)
        variant = replace(mended, b=None if stated.b is None else sign * stated.b)
        whole = (sign < 0 or not stated.b) and bool(flipped)
        found = _of_signs(tester, names, signed=signed, whole=whole)
        yield Hypothesis(found, variant.implied(tester.tol))
    sloped = tester.form.mirrored and tester.failed.spread > tester.band
    if flipped and sloped and stated.b is not None:  # b was read off the wrong f
        found = _of_signs(tester, flipped, signed=signed, whole=False)
        found = found._replace(
            clause=f"{found.clause}, and with another b",
            remedy=f"{found.remedy} Then compute b again.",
        )
        yield Hypothesis(found, replace(mended, b=None).implied(tester.tol), guesses=1)


def sign_of_epsilon(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """A dual that gains by ε·Σ(α + α*) raises each pair to its cap, and keeps their difference."""
    form, alpha = tester.form, tester.stated.alpha
    if alpha is None or form.mass or not form.boxed or alpha.min() < 0:
        return
    if np.allclose(np.tile(np.maximum(*np.split(alpha, 2)), 2), form.upper, tester.close_fit, 0):
        found = Diagnosis(
            "sign_flipped",
            "α − α* is optimal, but on every row one of the two is at its cap, as when ε has the "
            "wrong sign",
            "Negate ε: the dual maximises Σy(α − α*) − ε·Σ(α + α*) − ½‖w‖².",
            slip="ε",
        )
        yield Hypothesis(found, replace(tester.stated, alpha=form.lifted(form.folded(alpha))))


def _unsigned(tester: HypothesisTester) -> tuple[Variant, list[str], bool]:
    """The mended model, the parts that were negated, and whether α carried the labels' signs."""
    stated, form, y = tester.stated, tester.form, tester.form.y
    if stated.alpha is None:
        return stated.times(-1.0), ["w"], False
    patterns: list[Vector] = [np.ones(len(y)), -np.ones(len(y)), y, -y]
    k = int(np.argmax([pattern @ stated.alpha for pattern in patterns]))
    alpha, flipped = patterns[k] * stated.alpha, ["α"] * (k % 2)
    if (
        form.mirrored
        and form.folded(alpha) @ (form.problem.y - form.problem.y.mean() * form.free) < 0
    ):
        alpha, flipped = np.roll(alpha, len(y) // 2), ["α − α*"]  # the optimum's follow the targets
    mended = replace(stated, alpha=alpha)
    if stated.w is not None:
        own = tester.failed.space.scores(Function(mended.coef)).w
        if np.asarray(own) @ stated.w < 0:
            mended, flipped = replace(mended, w=-stated.w), [*flipped, "w"]
    return mended, flipped, k >= 2


def _of_signs(
    tester: HypothesisTester, names: list[str], *, signed: bool, whole: bool
) -> Diagnosis:
    parts = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    problem, slip = tester.form.problem, " ".join(["signed"] * signed + names)
    clause = f"the model is optimal with {parts} negated"
    remedy = f"Negate {parts}: here {_CONVENTIONS[problem.kind]}."
    if signed:
        clause = "alpha holds the signed coefficients α·y, and the model passes with α = |alpha|"
        remedy = "Pass them as Solution(dual_coef=...)"
        if tester.form.mirrored:
            clause = "α and α* have opposite signs, and the model passes with their absolute values"
            remedy = "Give both without a sign, or their difference alone"
        if names:
            clause += f" once {parts} {'are' if len(names) > 1 else 'is'} negated"
            remedy += f", and negate {parts}"
        remedy += "."
    elif whole and problem.classes:
        negative, positive = problem.classes
        clause += f", as if {negative!r} were the positive class"
        remedy = (
            f"Negate {parts}: here the larger label, {positive!r}, is +1, while some solvers take "
            "the first label that they meet."
        )
    elif "α − α*" in names:
        clause += ", as if α* came first"
    return Diagnosis("sign_flipped", clause, remedy, slip=slip)
