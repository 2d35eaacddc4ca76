"""Compare a function with the scores and labels that a model gave."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval, largest, length
from svmcheck.arithmetic.space import Space
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.optima import Optima, optima_of, optimal_margins
from svmcheck.judge.residual import Residual, residual, worst_rows
from svmcheck.limits import ANCHOR_ROWS
from svmcheck.model.arrays import Dense, Matrix, Rows, Vector
from svmcheck.model.kernel import kernel_matrix
from svmcheck.model.samples import Samples
from svmcheck.model.solution import Solution, samples_of
from svmcheck.tolerances import EVALUATION_NOISE, RESOLUTION, SAMPLE_SHARE


class Evaluation(NamedTuple):
    """A function on the rows of some samples: the problem's own, and then the probes."""

    values: Vector
    noise: Vector
    """How far two float64 evaluations of it, ours and the model's, can be expected to differ."""
    lengths: Vector
    """At least ‖φ(x) − μ‖."""


def evaluate(candidate: Candidate, samples: Samples) -> Evaluation:
    space, f, scores = candidate.space, candidate.f, candidate.scores
    n = len(samples.training)
    values, error, lengths = scores.values[:n], scores.error[:n], space.lengths[:n]
    if samples.probes.shape[0]:
        more = (*space.scores_at(f, samples.probes), space.lengths_at(samples.probes))
        values, error, lengths = map(
            np.concatenate, zip((values, error, lengths), more, strict=True)
        )
    reach = (0.0 if f.coef is None else space.reach(f.coef)) + (0.0 if f.w is None else length(f.w))
    terms = reach * (lengths + space.centre_length) + abs(f.b)
    return Evaluation(values, error + scores.drift + EVALUATION_NOISE * terms, lengths)


def units(form: Form, scores: Vector, margin: float = 1.0) -> Vector:
    """What an error in a score is measured in: margins, or a classifier's score if that is more."""
    return np.asarray(np.maximum(np.abs(scores) * form.classifies, margin))


def resolution(tol: float, spread: float) -> float:
    """The difference up to which two functions are the same, where they span so many margins.

    The theorems allow tol in a margin, and √tol of the spread, however flat f is.
    """
    return SAMPLE_SHARE * min(tol, math.sqrt(tol) * spread)


def score_agreement(
    candidate: Candidate, scores: Samples, tol: float, margin: float = 1.0
) -> Residual:
    """Passes if the scores are the candidate's own, and fails past tol margins from them."""
    own = evaluate(candidate, scores)
    unit = units(candidate.form, own.values, margin)
    miss = np.abs(scores.values - own.values) / unit
    return _agreement(miss, own.noise / unit, candidate, tol, margin)


def label_agreement(
    candidate: Candidate | None,
    scores: Samples | None,
    labels: Samples,
    tol: float,
    margin: float = 1.0,
) -> Residual:
    """The same for how far the function, or else the scores, are on the wrong side of the
    labels."""
    if candidate is not None:
        own = evaluate(candidate, labels)
        miss = contradiction(own.values, labels.values) / margin
        return _agreement(miss, own.noise / margin, candidate, tol, margin)
    assert scores is not None
    misses = contradiction(scores.training, labels.training) / margin
    return residual(largest(misses), largest(misses), largest(misses), tol, misses)


def contradiction(scores: Vector, labels: Vector) -> Vector:
    """How far each score is from any that has its label. A score of 0 may have any label."""
    return np.where(labels == 0, np.abs(scores), np.maximum(-labels * scores, 0.0))


def shifts_with(scores: Vector, labels: Vector) -> tuple[float, float]:
    """The least and the greatest δ for which scores + δ has these labels, if they are in order."""
    return (
        float(np.max(-scores[labels >= 0], initial=-math.inf)),
        float(np.min(-scores[labels <= 0], initial=math.inf)),
    )


def label_miss(best: Certificate, labels: Samples, tol: float) -> Residual | None:
    """Their `label_distance`, or None if the certificate does not enclose the optimum closely.

    It is 0 where a homogeneous problem has no one margin to measure by: f* is flat, or has many ρ.
    """
    form, unmeasured = best.candidate.form, Residual(0.0, tol, "inconclusive")
    low, high = optimal_margins(best) if form.mass else (1.0, 1.0)
    if best.vanishes or (optima := optima_of(best, low)) is None:
        return unmeasured if best.vanishes else None
    yardstick = optima.yardstick(optima.shifts)
    flat = form.homogeneous and optima.may_be_constant(yardstick)
    if not optima.error <= tol * optima.margin(optima.shifts).low:
        return unmeasured if flat and optima.is_constant(yardstick) else None
    one_margin = not flat and high / low - 1 <= RESOLUTION + optima.error
    return label_distance(optima, labels, tol) if one_margin else unmeasured


def label_distance(optima: Optima, labels: Samples, tol: float) -> Residual:
    """How far the labels are from those of any function that the forward theorem would not fail.

    On a training row such a function is within √tol of f*. Elsewhere it is so at the nearest row,
    and ‖w − w*‖ bounds what the way from there adds. Labels can fail this, but never pass.
    """
    best, root = optima.certificate.candidate, math.sqrt(tol)
    own, form, n = evaluate(best, labels), best.form, len(labels.training)
    values, noise = own.values / optima.rho, own.noise / optima.rho
    margin, turn = optima.margin(optima.shifts).high, optima.radius + root * optima.norm.high
    if not form.homogeneous and optima.may_be_constant(Interval(1.0, 1.0)):
        turn += root * max(math.sqrt(2 * optima.certificate.high), 1 / best.space.radius)
    furthest = np.abs(values[:n]) + max(map(abs, optima.shifts))
    at_rows = root * units(form, furthest, margin) / (1 - root)
    near = np.flatnonzero(form.active)[np.argsort(np.abs(optima.scores))[:ANCHOR_ROWS]]
    at_probes = (at_rows[near] + turn * _distances(form, labels.probes, near)).min(axis=1)
    on_rows = np.where(form.active, root * margin, math.inf)
    allowed = np.append(on_rows, at_probes) + optima.error + noise

    def overlap(allowed: Vector, low: float, high: float) -> float:
        """By how much no δ in [low, high] lets f* + δ, moved by `allowed`, have the labels."""
        least = np.max((-values - allowed)[labels.values >= 0], initial=low)
        return float(least - np.min((allowed - values)[labels.values <= 0], initial=high))

    # Where f* is flat the second is sharper: whatever b is, w puts the rows in the same order.
    by_order = overlap(noise + turn * own.lengths, -math.inf, math.inf)
    miss = max(overlap(allowed, *optima.shifts), by_order, 0.0) / margin
    wrong = contradiction(values, labels.values)[:n] / margin
    return residual(miss, miss, math.inf, tol, wrong * (wrong > tol))


def _distances(form: Form, probes: Matrix, rows: Rows) -> Dense:
    """At least ‖φ(probe) − φ(row)‖."""
    if not probes.shape[0]:
        return np.empty((0, len(rows)))
    own, theirs = (kernel_matrix(form.kernel, A, A).diagonal() for A in (probes, form.X[rows]))
    squares = (own[:, None] + theirs) * (1 + EVALUATION_NOISE * probes.shape[1])
    squares -= 2 * kernel_matrix(form.kernel, probes, form.X[rows])
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


class Deployment(NamedTuple):
    """How a model's own outputs on some rows compare with the function that was judged.

    Attributes:
        excess: On each of those rows, how far the miss is above what is allowed.
        relabelled: On how many of them the label differs.
    """

    residual: Residual
    rows: Rows
    excess: Vector
    largest: float
    relabelled: int


def deployment_of(
    candidate: Candidate, rows: Rows, values: Vector, tol: float, *, signs: bool
) -> Deployment:
    """Its own rounding is no excuse, since the user gets that too. Ours counts in its favour."""
    form, f, limit = candidate.form, candidate.scores.values[rows], tol * candidate.unit
    apart = np.nan_to_num(contradiction(f, values) if signs else np.abs(values - f), nan=np.inf)
    changed = np.zeros(len(f), dtype=bool) if form.mirrored else f * values < 0
    # A flat f has labels too, and they may change only near the boundary, by its own measure.
    near = min(limit, math.sqrt(tol) * float(np.std(candidate.scores.values))) or limit
    allowed = np.where(changed & (np.abs(f) > near), near, limit)
    allowed *= units(form, f)
    doubt, k = candidate.scores.error[rows] + candidate.scores.drift, np.argmax(apart / allowed)
    least = largest((apart - doubt) / allowed) * allowed[k]
    found = residual(apart[k], least, apart[k], float(allowed[k]))
    if found.status != "pass":
        found = replace(found, rows=tuple(int(rows[at]) for at in worst_rows(apart / allowed)))
    return Deployment(found, rows, apart - allowed, largest(apart), int(changed.sum()))


def stated_intercept(space: Space, solution: Solution, tol: float) -> float | None:
    """b; or else the one that the scores show, or the best that the labels allow, if any does."""
    scores, labels = samples_of(solution)
    if solution.b is not None or (samples := scores or labels) is None:
        return solution.b
    candidate = candidate_of(space, solution)
    own = evaluate(candidate, samples).values
    if samples is scores:
        shift = float(np.median(samples.values - own))
        miss = largest(np.abs(samples.values - own - shift) / units(space.form, samples.values))
    else:
        low, high = shifts_with(own, samples.values)
        shift, miss = min(max(low, 0.0), high), low - high
    agrees = miss <= tol * candidate.unit
    return candidate.f.b + shift if agrees and (shift or samples is scores) else None


def _agreement(
    miss: Vector, noise: Vector, candidate: Candidate, tol: float, margin: float
) -> Residual:
    same = np.minimum(resolution(tol, candidate.spread / margin) + noise, SAMPLE_SHARE * tol)
    most = 0.0 if (miss <= same).all() else math.inf
    by_row = (miss * (miss > same))[: len(candidate.form.problem.y)]
    return residual(largest(miss), largest(miss - noise), most, tol, by_row)
