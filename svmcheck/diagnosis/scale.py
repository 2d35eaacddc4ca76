"""A right answer, multiplied by a constant."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.space import Function
from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.misses import active_scores, dual_curvature
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.search import least
from svmcheck.diagnosis.tolerances import ALIGNED
from svmcheck.diagnosis.trial import Hypothesis, Trial
from svmcheck.wording import number

_DIGITS = 4  # dividing by the printed factor must leave much less than tol


def factor(bench: Bench) -> Iterator[Hypothesis]:
    """b may have been scaled with the rest, left alone, or computed from the scaled model."""
    stated = bench.stated
    found = _scaled_function(bench) if stated.alpha is None else _scaled_multipliers(bench)
    if found is None:
        return
    mended, parts, s = found
    name, alone = _name(bench, 1 / s), parts.replace(",", " and")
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
    if stated.b is not None and bench.form.problem.intercept != "none":
        options.append((None, alone, ", and b is wrong too", 1))
    for b, what, rest, refitted in options:
        verb, they = ("are", "they") if " and " in what else ("is", "it")
        advice = f"Divide {what} {remedy}" + " Then compute b again." * refitted
        yield Hypothesis(
            Diagnosis("rescaled", f"{what} {verb} {times} what {they} should be{rest}", advice),
            replace(mended, b=b),
            fitted=(not name) + refitted,
            guesses=bool(name),
        )


def _scaled_multipliers(bench: Bench) -> tuple[Trial, str, float] | None:
    """The optimal α maximises the dual along its own ray, and the optimal w is Σαyx."""
    stated, form = bench.stated, bench.form
    alpha = np.asarray(stated.alpha)
    own = bench.failed.space.scores(Function(stated.coef))
    curvature = dual_curvature(bench.failed, own.nominal_norm2)
    caps = form.upper / alpha
    s = min(
        float(alpha.sum() / curvature) if curvature > 0 else math.inf,
        float(caps.min(initial=math.inf, where=form.active & (alpha > 0))),
    )
    if not 0 < s < math.inf:
        return None
    if stated.w is None or not stated.w.any():
        return (stated.times(s), "α", s) if _differs(bench, s, 1) else None
    t = s * float(np.asarray(own.w) @ stated.w / (stated.w @ stated.w))
    if not _differs(bench, t, s):
        return (stated.times(s), "α, w", s) if _differs(bench, s, 1) else None
    if not _differs(bench, t, 1):
        return replace(stated, alpha=s * alpha), "α", s
    if not _differs(bench, s, 1) and 0 < t < math.inf:
        return replace(stated, w=t * stated.w), "w", t
    return None


def _scaled_function(bench: Bench) -> tuple[Trial, str, float] | None:
    """The regression of the optimal scores on f's, polished on the objective."""
    if bench.reference is None:
        return None
    ours, best = active_scores(bench.failed), active_scores(bench.reference)
    if not np.corrcoef(ours, best)[0, 1] >= ALIGNED:
        return None
    s, P = float(best.std() / ours.std()), bench.failed.objective
    if not bench.form.hard:
        reach = math.sqrt(bench.tol)
        s *= least(lambda t: P(s * t, sum(P.best_shifts(s * t)) / 2), 1 - reach, 1 + reach)
    part = "w" if bench.form.linear else "the kernel expansion"
    return (bench.stated.times(s), part, s) if _differs(bench, s, 1) else None


def _differs(bench: Bench, factor: float, other: float) -> bool:
    return not math.isclose(factor, other, rel_tol=bench.close_fit)


def _name(bench: Bench, factor: float) -> str:
    """What the factor is, if it is one that slips are known to make."""
    C, n = bench.form.problem.C, len(bench.form.y)
    names = {"2": 2.0, "½": 0.5, "n": n, "1/n": 1 / n, "C": C, "1/C": 1 / C}
    name = next((key for key, value in names.items() if not _differs(bench, factor, value)), "")
    unit = not _differs(bench, bench.failed.scores.nominal_norm2, 1) and bench.freedom > 1
    return name or "1/‖w*‖, to unit length" * unit
