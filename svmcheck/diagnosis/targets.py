"""A regression that was trained on other targets: scaled, centred, or their logarithms."""

from collections.abc import Iterator

import numpy as np

from svmcheck.diagnosis.data import scalers_of
from svmcheck.diagnosis.hypotheses import Diagnosis, Hypothesis, Variant
from svmcheck.diagnosis.misses import score_miss
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.diagnosis.tolerances import GAIN
from svmcheck.model.arrays import Vector
from svmcheck.wording import number

_REMEDY = "Give the targets exactly as the solver saw them."
_TRIED = 3  # the two kinds of standard deviation fit alike, and a power of ten may come between
_POWERS = [10.0**k for k in range(-6, 7) if k]


def other_targets(tester: HypothesisTester) -> Iterator[Hypothesis]:
    for name, targets in _likeliest(tester):
        diagnosis = Diagnosis("wrong_data", f"this is the optimum for {name}", _REMEDY)
        # Centred targets look like a wrong b too, but they also account for its size.
        yield Hypothesis(diagnosis, _on(tester, targets), guesses=-1 if "centred" in name else 1)
    if (line := _line_through_the_tube(tester)) is not None:
        shift, unit = line
        name = f"(y − {number(shift)})/{number(unit)}".replace("− -", "+ ")
        diagnosis = Diagnosis("wrong_data", f"this is the optimum for the targets {name}", _REMEDY)
        yield Hypothesis(diagnosis, _on(tester, (tester.form.problem.y - shift) / unit), fitted=2)


def nearer_targets(tester: HypothesisTester) -> Diagnosis | None:
    """A fit that is loose as well passes for no targets, but lies far nearer to one optimum."""
    if not tester.form.mirrored or (best := tester.reference) is None:
        return None
    for name, targets in _likeliest(tester):
        variant = _on(tester, targets)
        if (optimum := tester.optimum(variant.problem)) is None:
            break
        model = tester.candidate(variant)
        if GAIN * score_miss(model, optimum) < min(score_miss(tester.failed, best), 1):
            fact = f"it is far nearer to the optimum for {name}, and was probably trained on those"
            return Diagnosis("wrong_data", fact, _REMEDY)
    return None


def _likeliest(tester: HypothesisTester) -> list[tuple[str, Vector]]:
    """Of the targets that the model's scores are much nearer to, those that they follow best."""
    t = tester.form.problem.y
    f = tester.failed.scores.values[: len(t)]
    rivals = [(f"the targets {s.name}", (t - s.shift) / s.unit) for s in scalers_of(t[:, None])]
    rivals += [(f"the targets divided by {number(unit)}", t / unit) for unit in _POWERS]
    rivals += [("log(y)", np.log(t)), ("log(1 + y)", np.log1p(t)), ("log₁₀(y)", np.log10(t))]
    rivals += [("√y", np.sqrt(t))]

    def misfit(targets: Vector) -> float:
        return float(np.mean(np.abs(targets - f)) / np.std(targets))

    near = (rival for rival in rivals if 2 * misfit(rival[1]) < misfit(t))
    return sorted(near, key=lambda rival: misfit(rival[1]))[:_TRIED]


def _line_through_the_tube(tester: HypothesisTester) -> tuple[float, float] | None:
    """A row with a free multiplier lies on the tube, which shows the target that the solver saw."""
    form, alpha = tester.form, tester.stated.alpha
    if alpha is None or not form.boxed:
        return None
    free = (alpha > 0) & (alpha < form.upper)
    if free.sum() <= 3:
        return None
    t, f = form.problem.y[form.origin[free]], tester.failed.scores.values[free]
    columns = np.column_stack([f, np.ones(len(f)), form.y[free]])  # y·ε is the edge of the tube
    unit, shift, _ = np.linalg.lstsq(columns, t)[0]
    stretched = abs(unit - 1) > tester.close_fit  # a shift alone is any wrong b
    return (float(shift), float(unit)) if 0 < unit and stretched else None


def _on(tester: HypothesisTester, targets: Vector) -> Variant:
    return tester.stated.on(y=targets).implied(tester.tol)
