"""Complete a result with its evidence. Only saving a result pays for this."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from svmcheck.auditing.parts.multiclass import badness
from svmcheck.auditing.result import Result
from svmcheck.explain.pictures import pictures_of
from svmcheck.records.evidence import Evidence
from svmcheck.records.provenance import data_hash, joint_hash, versions

PICTURED_PARTS = 6
"""How many of a multiclass model's binary problems get pictures: the worst."""

AnyResult = TypeVar("AnyResult", bound=Result)


def with_evidence(result: AnyResult) -> AnyResult:
    """The record alone: it has its evidence, and no longer the training data."""
    if result.evidence is not None:
        return _detached(result, result.evidence)
    pictured = sorted(result.parts, key=badness, reverse=True)[:PICTURED_PARTS]
    parts = tuple(_detached(part, _evidence(part, part in pictured)) for part in result.parts)
    evidence = replace(_evidence(result, True), versions=versions())
    if parts:
        hashes = [part.evidence.data_hash if part.evidence else None for part in parts]
        evidence = replace(evidence, data_hash=joint_hash(hashes))
    return replace(_detached(result, evidence), parts=parts)


def _detached(result: AnyResult, evidence: Evidence) -> AnyResult:
    return replace(
        result,
        evidence=evidence,
        _judgement=None,
        _problem=None,
        _solution=None,
        _shelved=None,
        _predictor=None,
    )


def _evidence(result: Result, pictured: bool) -> Evidence:
    if result.evidence is not None:
        return result.evidence
    result = result._with_judgement() if pictured else result._with_problem()
    judgement, problem = result._judgement, result._problem
    with np.errstate(all="ignore"):
        pictures = pictures_of(result, judgement) if judgement and pictured else None
    digest = data_hash(problem.X, problem.y, problem.sample_weight) if problem else None
    return Evidence(versions={}, data_hash=digest, pictures=pictures)
