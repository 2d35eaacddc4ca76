"""A right answer times a constant: a stray factor, or the scale that a textbook gives ν."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.space import Function, Scores
from svmcheck.bounds.objective import side_levels
from svmcheck.diagnosis.hypotheses import Diagnosis, Hypothesis, Variant
from svmcheck.diagnosis.misses import active_scores, dual_curvature
from svmcheck.diagnosis.search import least
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.diagnosis.tolerances import ALIGNED
from svmcheck.wording import number

_DIGITS = 4  # dividing by the printed factor must leave much less than tol

_ADVICE = {
    "one_class": (
        ". Here 0 ≤ α ≤ C and Σα = ν·ΣC, as in LIBSVM, which for C = 1 is ν·n times the scale of "
        "the textbooks that have Σα = 1. If the rows had weights, state them."
    ),
    "classification": (
        ", the margin ρ that they leave the free support vectors. Here a ν-SVC is scaled to a "
        "margin of 1, as libraries store it, and ρ is half the gap between the two classes' scores."
    ),
}
_SUM_OF_ONE = "1/(ν·n), which makes Σα = 1"  # so common that it counts as no guess
_STRAY = ", and look for a dropped or a stray factor."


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
    why = _ADVICE.get(tester.form.problem.kind, _STRAY) if tester.nu else _STRAY
    remedy = f"by {number(1 / s, _DIGITS)}{why}"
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
            replace(mended, b=b).implied(tester.tol),
            fitted=(not name) + refitted,
            guesses=name not in ("", _SUM_OF_ONE),
        )


def _scaled_multipliers(tester: HypothesisTester) -> tuple[Variant, str, float] | None:
    """The optimal w is Σαyx, so α and w may each have a factor."""
    stated, alpha = tester.stated, np.asarray(tester.stated.alpha)
    own = tester.failed.space.scores(Function(stated.coef))
    s = _scale_of_multipliers(tester, own)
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


def _scale_of_multipliers(tester: HypothesisTester, own: Scores) -> float:
    """ν fixes Σα, or for a classifier the margin. Otherwise α maximises the dual along its ray."""
    form, alpha = tester.form, np.asarray(tester.stated.alpha)
    if form.mass and form.classifies:
        return 1 / _margin(tester, own)
    if total := form.total or form.mass:
        return float(total / alpha.sum())
    curvature, caps = dual_curvature(tester.failed, own.nominal_norm2), form.upper / alpha
    return min(
        float(form.target @ alpha / curvature) if curvature > 0 else math.inf,
        float(caps.min(initial=math.inf, where=form.active & (alpha > 0))),
    )


def _margin(tester: HypothesisTester, own: Scores) -> float:
    """Of the ρ that leave half of ν inside the margin in each class, one that suits b."""
    form, b = tester.form, tester.stated.b
    above, below = side_levels(form, -form.y * (own.values + (b or 0.0)), form.tie)
    rho = 1.0 if b is None else min(max(1.0, -above.high, -below.high), -above.low, -below.low)
    return min(max(rho, -above.high / 2 - below.high / 2), -above.low / 2 - below.low / 2)


def _scaled_function(tester: HypothesisTester) -> tuple[Variant, str, float] | None:
    """The regression of the optimal scores on f's, or where the scores show nothing the ratio of
    the lengths of w, polished on the objective."""
    if tester.reference is None:
        return None
    ours, best = active_scores(tester.failed), active_scores(tester.reference)
    if tester.all_on_boundary:
        s = math.sqrt(tester.reference.scores.nominal_norm2 / tester.failed.scores.nominal_norm2)
    elif np.corrcoef(ours, best)[0, 1] >= ALIGNED:
        s = float(best.std() / ours.std())
    else:
        return None
    P = tester.failed.objective
    if not tester.form.hard:
        reach = math.sqrt(tester.tol)
        s *= least(lambda t: P(s * t, sum(P.best_shifts(s * t)) / 2), 1 - reach, 1 + reach)
    part = "w" if tester.form.linear else "the kernel expansion"
    return (tester.stated.times(s), part, s) if _differs(tester, s, 1) else None


def _differs(tester: HypothesisTester, factor: float, other: float) -> bool:
    return not math.isclose(factor, other, rel_tol=tester.close_fit)


def _factor_name(tester: HypothesisTester, factor: float) -> str:
    """What the factor is, if it is one that slips are known to make."""
    named = (name for name, value in _known_factors(tester) if not _differs(tester, factor, value))
    name = next(named, "")
    unit = not _differs(tester, tester.failed.scores.nominal_norm2, 1) and tester.freedom > 1
    return name or "1/‖w*‖, to unit length" * unit


def _known_factors(tester: HypothesisTester) -> list[tuple[str, float]]:
    form, C, n = tester.form, tester.form.problem.C, len(tester.form.problem.y)
    plain = [("2", 2.0), ("½", 0.5), ("n", n), ("1/n", 1 / n)]
    if form.total:
        return [(_SUM_OF_ONE, 1 / form.total), *plain, ("1/C", 1 / C)]
    if not (form.classifies and tester.nu):
        return [*plain, ("C", C), ("1/C", 1 / C)]
    # The dual's own α has the cap that it was solved with. Divided by ρ, it has the optimum's C.
    if tester.stated.alpha is not None:
        C /= _margin(tester, tester.failed.space.scores(Function(tester.stated.coef)))
    total = float(form.weights.sum())
    caps = {"1": 1, "1/n": 1 / total, "1/(ν·n)": 1 / (tester.nu * total)}
    caps["2/(ν·n)"] = 2 * caps["1/(ν·n)"]  # the nearest points of the reduced convex hulls
    return [(f"ρ, the margin of the dual with α ≤ {k}", cap / C) for k, cap in caps.items()] + plain
