"""The other problems that a failed model may have been trained on, for all that is known of it.

Weights of 0, and the sample weights of a model without multipliers, could excuse any model. So they
are no rivals: they count as data, and must be passed with it.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.model.arrays import Mask, Vector
from svmcheck.model.problem import Problem, changed
from svmcheck.readers.reading import Reading
from svmcheck.readers.tolerances import SAME_CAP
from svmcheck.readers.training.cost_search import best_factors, with_factors
from svmcheck.readers.training.inference import with_epsilon, with_setting
from svmcheck.readers.training.interpretation import REST
from svmcheck.wording import label_text, number

_STATE_WEIGHTS = (
    "State class_weight as in training. If there was none, give any one class the weight 1."
)


_MIMICKED_BY_WEIGHTS = (
    "box_violated",
    "equality_violated",
    "not_converged",
    "unexplained",
    "wrong_C",
)


class Rival(NamedTuple):
    """Another problem that the model may solve.

    Attributes:
        reading: The model on that problem. None if the problem could not be found, or ruled out.
        setting: What sets it apart, as in "with a free intercept".
        remedy: How the user can settle it.
        inferred: Whether the model itself shows the problem, and nothing known speaks against it.
        fitted: Whether so many numbers were fitted that merely to pass shows little.
    """

    reading: Reading | None
    setting: str = ""
    remedy: str = ""
    cause: str = "unexplained"
    inferred: bool = False
    fitted: bool = False


def rivals_of(part: Reading, model: Candidate, tol: float, cause: str | None) -> Iterator[Rival]:
    """``model`` is its function as it was judged, and ``cause`` what was found wrong with it."""
    unknown = part.unknowns
    if unknown.standardised:
        yield from _standardised_targets(part)
    if unknown.nu is not None:
        plain = replace(part, notes=())
        yield Rival(with_setting(plain, "ν", nu=unknown.nu), inferred=True)
    if model.alpha is None:
        yield from _by_solving(part, model, cause)
        return
    shortfall = np.full(len(part.problem.y), -np.inf)
    np.maximum.at(shortfall, model.form.origin, model.shortfall)
    if unknown.class_weights:
        yield from _class_caps(part, shortfall > tol * model.unit, cause)
    scaled = cause == "rescaled" and model.form.total  # equal weights scale a one-class model
    if unknown.sample_weights and (cause in _MIMICKED_BY_WEIGHTS or scaled):
        yield from _row_caps(part, model.form.problem, shortfall, tol * model.unit)


def _standardised_targets(part: Reading) -> Iterator[Rival]:
    """e1071 standardises the targets whenever it does so to the features."""
    t = part.problem.y
    if not np.ptp(t):
        return
    note = (
        "The targets were standardised, as e1071 does in training. C, ε and the results are in "
        "those units."
    )
    notes = part.notes[: len(part.notes) - part.unknowns.epsilon]  # that on ε is the last
    problem = changed(part.problem, y=(t - t.mean()) / t.std(ddof=1))
    reading = replace(part, problem=problem, notes=(note, *notes))
    yield Rival(
        with_epsilon(reading) if part.unknowns.epsilon else reading,
        "for standardised targets, which are what R's e1071 trains on",
        "Pass the model's scale file with the raw data, or the targets as the solver saw them.",
        "wrong_data",
        inferred=part.unknowns.scaled_features,
    )


def _unweighted_sides(part: Reading, cause: str | None) -> tuple[int | None, ...]:
    """Which class keeps the weight 1, in each rival. None lets both have another.

    The rest has one only in a wrapper. And weights that amount to another C than the stated one
    are no excuse: that is the very mistake which stating C is meant to catch.
    """
    if part.unknowns.C:
        return (None,)
    if part.classes[0] == REST and not part.unknowns.weighted_rest:
        return (-1,)
    return (-1, 1) if cause == "wrong_C" and not part.unknowns.unequal_caps else (None,)


def _class_caps(part: Reading, inside: Mask, cause: str | None) -> Iterator[Rival]:
    """A row inside its margin has α at its class's bound, which is that class's largest α."""
    problem = part.problem
    sides = [problem.y < 0, problem.y > 0]
    caps = np.array(part.unknowns.class_caps) / problem.C
    stopped = np.array([inside[side].any() for side in sides])
    for plain in _unweighted_sides(part, cause):
        weights = np.where(stopped, caps, np.maximum(caps, 1))
        weights[(np.array([-1, 1]) == plain) | (np.abs(weights - 1) <= SAME_CAP)] = 1
        if (weights == 1).all() or not (0 < weights).all():
            continue
        notes = tuple(
            f"The multipliers of class {label_text(label)} imply a class weight of {weight:.6g}."
            for label, weight in zip(part.classes, weights, strict=True)
            if weight != 1
        )
        weighted = with_factors(problem, sides, weights)
        reading = replace(part, problem=weighted, notes=(*part.notes, *notes))
        yield Rival(reading, _with_weights(part, weights), _STATE_WEIGHTS, inferred=part.unknowns.C)


def _row_caps(part: Reading, problem: Problem, shortfall: Vector, slack: float) -> Iterator[Rival]:
    """The sample weights that the multipliers imply. A ν form keeps its implied C."""
    alpha = np.abs(np.asarray(part.solution.alpha))
    implied = part.unknowns.epsilon or part.problem.nu is not None
    if problem.epsilon is not None and implied and alpha.any():
        # ε was inferred from rows that may be at their own bounds. The least residual of a
        # support vector is a safer value.
        wider = max(float(shortfall[alpha > 0].min()), -problem.epsilon)
        problem, shortfall = changed(problem, epsilon=problem.epsilon + wider), shortfall - wider
    inside, least = shortfall > slack, alpha / problem.C
    weights = np.where(inside, least, np.maximum(least, problem.sample_weight))
    if not (weights > 0).all():
        return
    factors = (least / np.where(least > 0, problem.sample_weight, 1))[least > 0]
    if inside.sum() > 1 and factors[inside[least > 0]].min() >= (1 - SAME_CAP) * factors.max():
        return  # one bound for all rows is another C
    nu = alpha.sum() / (problem.C * weights.sum()) if problem.kind == "one_class" else None
    if nu is None or 0 < nu < 1:
        yield Rival(
            replace(part, problem=changed(problem, sample_weight=weights, nu=nu)),
            "for some sample weights, which a model does not record",
            "Pass the sample_weight that fit was given. If there was none, pass ones.",
            fitted=True,
        )


def _by_solving(part: Reading, model: Candidate, cause: str | None) -> Iterator[Rival]:
    unknown, y = part.unknowns, part.problem.y
    if unknown.class_weights:
        sides = _unweighted_sides(part, cause)
        searches = [[y == sign for sign in (-1, 1) if sign != plain] for plain in sides]
    else:
        searches = [[np.ones(len(y), dtype=bool)]] * unknown.C
    forms = [(part, "", "")]
    if unknown.free_intercept:
        free = replace(part, problem=changed(part.problem, intercept="free"))
        setting, remedy = (
            "with an unpenalised intercept, as LIBLINEAR's -R gives",
            "If you trained with -R, state the intercept as 'free'.",
        )
        yield Rival(free, setting, remedy, "intercept_penalized")
        forms.append((free, f", and {setting}", f" {remedy}"))
    for reading, also, too in forms:
        own = candidate_of(float_space(Form(reading.problem)), part.solution)
        for groups in searches:
            remedy = "State C. " * unknown.C + _STATE_WEIGHTS * unknown.class_weights + too
            if (factors := best_factors(own, groups)) is None:
                yield Rival(None, "with other class weights or another C", remedy.strip())
                continue
            problem = with_factors(reading.problem, groups, factors)
            ratios = np.select(groups, factors.tolist(), 1.0)
            setting = (
                _with_weights(part, ratios[[np.argmin(y), np.argmax(y)]])
                if unknown.class_weights
                else f"with C = {number(problem.C * ratios[0])}"
            )
            yield Rival(replace(reading, problem=problem), setting + also, remedy.strip())


def _with_weights(part: Reading, weights: Vector) -> str:
    pairs = zip(part.classes, weights, strict=True)
    listed = " and ".join(
        f"{number(weight, 2)} on {REST if label == REST else f'class {label_text(label)}'}"
        for label, weight in pairs
    )
    return f"with C = {number(part.problem.C)} and a weight of {listed}"
