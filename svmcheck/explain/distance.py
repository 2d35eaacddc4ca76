"""The clauses of the forward theorem in words. One that holds states its bound, rounded up."""

import math
from typing import NamedTuple

from svmcheck.judge.forward import Forward
from svmcheck.judge.residual import Residual
from svmcheck.model.samples import Samples
from svmcheck.wording import at_most, count, multiple, number


class Statement(NamedTuple):
    residual: Residual
    fact: str


def statements(forward: Forward) -> list[Statement]:
    """One for each clause that was measured, with that on the training rows first."""
    return [said for said in (on_rows(forward), on_w(forward), _on_samples(forward)) if said]


def deciding(forward: Forward) -> Statement:
    """The clause to blame. Scores that no function has come first: then the others mean little."""
    first, *others = statements(forward)
    order = [*reversed(others), first] if forward.misfit > forward.tol else [first, *others]
    return next((said for said in order if said.residual.status == forward.verdict), first)


def on_rows(forward: Forward) -> Statement:
    found = forward.clauses[0].residual
    if forward.vanishes:
        optimum = "0, which is the optimum to within rounding"
    else:
        optimum = "the optimum's" + ", which is all but constant" * forward.constant
    if found.status == "pass":
        fact = f"every training score is within {at_most(found.value)} of {optimum}"
        relative = f" (or {at_most(100 * found.value)}%, for a score beyond ±1)"
        return Statement(found, fact + relative * _is_relative(forward))
    apart = number(found.value, 2)
    if _is_relative(forward) and found.rows and abs(_score(forward, found.rows[0])) > 1:
        share = multiple(found.value)
        return Statement(found, f"a training score differs from {optimum} by {share} its own size")
    return Statement(found, f"a training score is {apart} away from {optimum}")


def on_w(forward: Forward) -> Statement | None:
    """Its residual is a share of what w is measured by, so that the tolerance is √tol."""
    if (clause := forward.on_w) is None:
        return None
    found, root = clause.residual, math.sqrt(forward.tol)
    share = found.value * root / found.tolerance if found.tolerance else math.inf
    holds, optima = found.status == "pass", forward.optima
    if optima is None or forward.vanishes or forward.constant or not optima.norm.low:
        origin = "0" if forward.vanishes else "the optimal w"
        near, far = f"{at_most(found.value)} of {origin}", f"{number(found.value, 2)} from {origin}"
    else:
        near = f"{at_most(100 * found.value / optima.norm.low)}% of the optimal w"
        far = f"off by {multiple(found.value / optima.norm.high)} the length of the optimal one"
    fact = f"w is within {near}" if holds else f"the weight vector w is {far}"
    return Statement(Residual(share, root, found.status), fact)


def sampled_rows(samples: Samples) -> str:
    probes = samples.probes.shape[0]
    return "the training rows " + (f"and {count(probes, 'further point')}" if probes else "alone")


def _on_samples(forward: Forward) -> Statement | None:
    """What scores show beyond the training rows: directly, or through the w that has them."""
    if (samples := forward.samples) is None or not (forward.vanishes or forward.optima):
        return None
    found, probes = forward.clauses[-1].residual, samples.probes.shape[0]
    if forward.by_probes:
        fact = f"a score off the training rows is {number(found.value, 2)} away from the optimum's"
        if found.status == "pass":
            fact = f"at {count(probes, 'further point')} it is within {at_most(found.value)}"
        return Statement(found, fact) if probes else None
    if found.status == "pass":
        return Statement(found, f"that w gives the model's scores to within {at_most(found.value)}")
    linear = forward.certificate.candidate.form.linear
    kind = "function w·x + b" if linear else "function of the stated kernel"
    has = "has" if found.status == "fail" else "was found that has"
    return Statement(found, f"no {kind} {has} its scores on {sampled_rows(samples)}")


def _is_relative(forward: Forward) -> bool:
    return forward.certificate.candidate.form.classifies and not forward.vanishes


def _score(forward: Forward, row: int) -> float:
    if forward.samples is not None:
        return float(forward.samples.training[row])
    assert forward.candidate is not None
    return float(forward.candidate.scores.values[row])
