"""One slip in reporting a right answer: its intercept, a sign, or a constant factor."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.space import Function
from svmcheck.diagnosis.hypotheses import Diagnosis, Hypothesis, Variant
from svmcheck.diagnosis.misses import active_scores, dual_curvature
from svmcheck.diagnosis.search import least
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.diagnosis.tolerances import ALIGNED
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

_DIGITS = 4  # dividing by the printed factor must leave much less than tol


def intercept(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """The same model with the b that suits it. No number is fitted: the rest determines it."""
    stated, form, b = tester.stated, tester.form, tester.failed.f.b
    if stated.b is None:
        return
    low, high = (b + shift for shift in tester.failed.objective.best_shifts(tie=form.tie))
    if stated.alpha is not None and not form.free:
        low = high = form.bias * tester.failed.imbalance
    if not math.isfinite(low + high + b):
        return
    size = max(abs(low), abs(high), abs(b), tester.band)
    digits = min(max(math.ceil(math.log10(size) - math.log10(tester.band)), 3), 17)
    lowest, highest, given = (number(value, digits) for value in (low, high, b))
    right = lowest if high - low <= tester.band else f"between {lowest} and {highest}"
    if stated.alpha is not None:
        part, remedy = "the multipliers are", _RECOMPUTE_B[form.problem.intercept]
        remedy = _MINIMISE_B if form.free and not form.classifies else remedy
    else:
        part = "the weights are" if form.linear else "apart from its intercept, f is"
        remedy = _RECOMPUTE_B["none"] if form.problem.intercept == "none" else _MINIMISE_B
    clause = f"{part} optimal; b should be {right}, not {given}"
    found = Diagnosis("wrong_intercept", clause, remedy)
    if abs(b) > tester.band and low - tester.band <= -b <= high + tester.band:
        clause = f"{clause}, so its sign is reversed"
        found = found._replace(clause=clause, remedy=_NEGATE_B, slip="negated")
    yield Hypothesis(found, replace(stated, b=low / 2 + high / 2))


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
        yield Hypothesis(found._replace(slip=" ".join(["signed"] * signed + names)), variant)


def _unsigned(tester: HypothesisTester) -> tuple[Variant, list[str], bool]:
    """The mended model, the parts that were negated, and whether α carried the labels' signs."""
    stated, y = tester.stated, tester.form.y
    if stated.alpha is None:
        return stated.times(-1.0), ["w"], False
    patterns: list[Vector] = [np.ones(len(y)), -np.ones(len(y)), y, -y]
    k = int(np.argmax([pattern @ stated.alpha for pattern in patterns]))
    mended, flipped = replace(stated, alpha=patterns[k] * stated.alpha), ["α"] * (k % 2)
    if stated.w is not None:
        own = tester.failed.space.scores(Function(mended.coef)).w
        if np.asarray(own) @ stated.w < 0:
            mended, flipped = replace(mended, w=-stated.w), [*flipped, "w"]
    return mended, flipped, k >= 2


def _of_signs(
    tester: HypothesisTester, names: list[str], *, signed: bool, whole: bool
) -> Diagnosis:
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
    negative, positive = tester.form.problem.classes
    return Diagnosis(
        "sign_flipped",
        f"{clause}, as if {negative!r} were the positive class",
        f"Negate {parts}: here the larger label, {positive!r}, is +1, while some solvers take the "
        "first label that they meet.",
    )


def factor(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """A right answer times a constant. b may be scaled too, left alone, or recomputed."""
    stated = tester.stated
    found = _scaled_function(tester) if stated.alpha is None else _scaled_multipliers(tester)
    if found is None:
        return
    mended, parts, s = found
    name, alone = _factor_name(tester, 1 / s), parts.replace(",", " and")
    times = f"{number(1 / s, _DIGITS)} times"
    if name not in ("", "2", "½"):
        times += f" (a factor of {name})"
    remedy = f"by {number(1 / s, _DIGITS)}, and look for a dropped or a stray factor."
    options = [(stated.b, alone, "", 0)]
    if stated.b:
        options = [
            (s * stated.b, f"{parts} and b", "", 0),
            (stated.b, alone, ", and b is right", 0),
        ]
    if stated.b is not None and tester.form.problem.intercept != "none":
        options.append((None, alone, ", and b is wrong too", 1))
    for b, what, rest, refitted in options:
        verb, they = ("are", "they") if " and " in what else ("is", "it")
        advice = f"Divide {what} {remedy}" + " Then compute b again." * refitted
        clause = f"{what} {verb} {times} what {they} should be{rest}"
        yield Hypothesis(
            Diagnosis("rescaled", clause, advice, slip=name and f"{what} times {name}{rest}"),
            replace(mended, b=b),
            fitted=(not name) + refitted,
            guesses=bool(name),
        )


def _scaled_multipliers(tester: HypothesisTester) -> tuple[Variant, str, float] | None:
    """The optimal α maximises the dual along its own ray, and the optimal w is Σαyx."""
    stated, form = tester.stated, tester.form
    alpha = np.asarray(stated.alpha)
    own = tester.failed.space.scores(Function(stated.coef))
    curvature = dual_curvature(tester.failed, own.nominal_norm2)
    caps = form.upper / alpha
    s = min(
        float(alpha.sum() / curvature) if curvature > 0 else math.inf,
        float(caps.min(initial=math.inf, where=form.active & (alpha > 0))),
    )
    if not 0 < s < math.inf:
        return None
    if stated.w is None or not stated.w.any():
        return (stated.times(s), "α", s) if _differs(tester, s, 1) else None
    t = s * float(np.asarray(own.w) @ stated.w / (stated.w @ stated.w))
    if not _differs(tester, t, s):
        return (stated.times(s), "α, w", s) if _differs(tester, s, 1) else None
    if not _differs(tester, t, 1):
        return replace(stated, alpha=s * alpha), "α", s
    if not _differs(tester, s, 1) and 0 < t < math.inf:
        return replace(stated, w=t * stated.w), "w", t
    return None


def _scaled_function(tester: HypothesisTester) -> tuple[Variant, str, float] | None:
    """The regression of the optimal scores on f's, polished on the objective."""
    if tester.reference is None:
        return None
    ours, best = active_scores(tester.failed), active_scores(tester.reference)
    if not np.corrcoef(ours, best)[0, 1] >= ALIGNED:
        return None
    s, P = float(best.std() / ours.std()), tester.failed.objective
    if not tester.form.hard:
        reach = math.sqrt(tester.tol)
        s *= least(lambda t: P(s * t, sum(P.best_shifts(s * t)) / 2), 1 - reach, 1 + reach)
    part = "w" if tester.form.linear else "the kernel expansion"
    return (tester.stated.times(s), part, s) if _differs(tester, s, 1) else None


def _differs(tester: HypothesisTester, factor: float, other: float) -> bool:
    return not math.isclose(factor, other, rel_tol=tester.close_fit)


def _factor_name(tester: HypothesisTester, factor: float) -> str:
    """What the factor is, if it is one that slips are known to make."""
    C, n = tester.form.problem.C, len(tester.form.y)
    names = {"2": 2.0, "½": 0.5, "n": n, "1/n": 1 / n, "C": C, "1/C": 1 / C}
    name = next((key for key, value in names.items() if not _differs(tester, factor, value)), "")
    unit = not _differs(tester, tester.failed.scores.nominal_norm2, 1) and tester.freedom > 1
    return name or "1/‖w*‖, to unit length" * unit
