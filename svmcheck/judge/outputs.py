"""Compare a function with the scores and labels that a model gave."""

import math
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.rounding import largest, length
from svmcheck.arithmetic.space import Space
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.judge.residual import Residual, residual
from svmcheck.model.arrays import Vector
from svmcheck.model.samples import Samples
from svmcheck.model.solution import Solution, samples_of
from svmcheck.tolerances import EVALUATION_NOISE, SAMPLE_SHARE


class Evaluation(NamedTuple):
    """A function on the rows of some samples."""

    values: Vector
    noise: Vector
    """How far two float64 evaluations of it, ours and the model's, can be expected to differ."""
    lengths: Vector
    """At least ‖φ(x) − μ‖."""


def evaluate(candidate: Candidate, samples: Samples) -> Evaluation:
    space, f, scores = candidate.space, candidate.f, candidate.scores
    values, error, lengths = scores.values, scores.error, space.lengths
    if samples.probes.shape[0]:
        more = (*space.scores_at(f, samples.probes), space.lengths_at(samples.probes))
        values, error, lengths = map(
            np.concatenate, zip((values, error, lengths), more, strict=True)
        )
    reach = (0.0 if f.coef is None else space.reach(f.coef)) + (0.0 if f.w is None else length(f.w))
    terms = reach * (lengths + space.centre_length) + abs(f.b)
    return Evaluation(values, error + scores.drift + EVALUATION_NOISE * terms, lengths)


def units(scores: Vector) -> Vector:
    """What an error in a score is measured in: margins, or the score itself if that is larger."""
    return np.maximum(np.abs(scores), 1.0)


def resolution(tol: float, spread: float) -> float:
    """The difference up to which two functions are the same, where their scores span so much.

    The rule allows tol in a margin, and √tol in the direction of w, however flat f is.
    """
    return SAMPLE_SHARE * min(tol, math.sqrt(tol) * spread)


def score_agreement(candidate: Candidate, scores: Samples, tol: float) -> Residual:
    """Passes if the scores are the candidate's own, and fails if they are more than tol away."""
    own = evaluate(candidate, scores)
    unit = units(own.values)
    return _agreement(np.abs(scores.values - own.values) / unit, own.noise / unit, candidate, tol)


def label_agreement(candidate: Candidate, labels: Samples, tol: float) -> Residual:
    """The same for how far the candidate's scores are on the wrong side of the labels."""
    own = evaluate(candidate, labels)
    return _agreement(contradiction(own.values, labels.values), own.noise, candidate, tol)


def contradiction(scores: Vector, labels: Vector) -> Vector:
    """How far each score is from any that has its label. A score of 0 may have any label."""
    return np.where(labels == 0, np.abs(scores), np.maximum(-labels * scores, 0.0))


def shifts_with(scores: Vector, labels: Vector) -> tuple[float, float]:
    """The least and the greatest δ for which scores + δ has these labels, if they are in order."""
    return (
        float(np.max(-scores[labels >= 0], initial=-math.inf)),
        float(np.min(-scores[labels <= 0], initial=math.inf)),
    )


def stated_intercept(space: Space, solution: Solution, tol: float) -> float | None:
    """b; or else the one that the scores show, or the best that the labels allow, if any does."""
    scores, labels = samples_of(solution)
    if solution.b is not None or (samples := scores or labels) is None:
        return solution.b
    candidate = candidate_of(space, solution)
    own = evaluate(candidate, samples).values
    if samples is scores:
        shift = float(np.median(samples.values - own))
        miss = largest(np.abs(samples.values - own - shift) / units(samples.values))
    else:
        low, high = shifts_with(own, samples.values)
        shift, miss = min(max(low, 0.0), high), low - high
    return candidate.f.b + shift if miss <= tol and (shift or samples is scores) else None


def _agreement(miss: Vector, noise: Vector, candidate: Candidate, tol: float) -> Residual:
    same = np.minimum(resolution(tol, candidate.spread) + noise, SAMPLE_SHARE * tol)
    most = 0.0 if (miss <= same).all() else math.inf
    by_row = (miss * (miss > same))[: len(candidate.form.y)]
    return residual(largest(miss), largest(miss - noise), most, tol, by_row)
