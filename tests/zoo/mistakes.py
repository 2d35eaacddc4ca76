"""For each faulty solver, what advice has to say in order to name its mistake.

The labels are model-labelled, from each solver's code. A mistake that the suite has no words for
has a label all the same, and counts against it.
"""

import re

_B = "Compute b|set b to the value"
_B_NEGATED = "sign is reversed|Negate b"
_CUTOFF = "fixed cut-off"
_FLAT = "zero curvature"
_STOP = "stopping rule|stopping tolerance"
_BOX = "in its box|own cap"
_SUM = "equality|right sum"
_NO_B = "Σαy = 0"
_NEGATED = "Negate (w|the|α)"
_NOT_DIVIDED = "the margin ρ"

MISTAKES = {
    "b-from-bound-vector": _B,
    "b-from-dust": _B,
    "b-mean-of-support": _B,
    "b-mean-of-all": _B,
    "b-from-predictions": _B,
    "b-from-last-pair": _B,
    "b-between-classes": _B,
    "b-zero-fallback": _B,
    "labels-without-b": "how predict gets b",
    "cutoff-crash": _CUTOFF,
    "cutoff-nan": _CUTOFF,
    "cutoff-drops-alpha": _CUTOFF,
    "cutoff-on-step": _CUTOFF,
    "cutoff-half-step": _CUTOFF,
    "cutoff-on-curvature": _CUTOFF,
    "cutoff-on-support": _CUTOFF,
    "stale-error-cache": "error cache",
    "one-partner": _STOP,
    "one-quiet-sweep": _STOP,
    "line-search-on-loss": "line search",
    "iteration-limit": "step budget",
    "epoch-limit": "step budget",
    "loose-tolerance": "stopping tolerance",
    "flat-pairs-skipped": _FLAT,
    "flat-pairs-divided-by": _FLAT,
    "flat-rows-skipped": _FLAT,
    "last-row-skipped": "last row|every row can be chosen",
    "unit-diagonal": "curvature Kᵢᵢ",
    "equality-missing": _NO_B,
    "equality-as-inequality": _NO_B,
    "wrong-weighted-box": _BOX,
    "wrong-upper-limit": "limits L and H",
    "hinge-not-clamped": "clamp|each side of the margin",
    "hinge-squared": "squared hinge",
    "rbf-not-squared": "not squared",
    "rbf-gamma-as-width": "the width σ",
    "poly-without-coef0": "coef0 = 0",
    "large-ridge": "constant that is added",
    "float16-kernel": "float16|precision",
    "w-from-free-vectors": "all the support vectors",
    "singular-when-wide": "singular",
    "b-negated": _B_NEGATED,
    "c-over-n": "C divided by n",
    "c-halved": "half your C",
    "constant-feature": "constant feature",
    "weights-ignored": "every weight equal",
    "weights-normalised": "mean weight",
    "zero-weights-shift": "weight 0",
    "duplicates-merged": "add up their C",
    "standardised": "standardised",
    "sign-from-first-row": "first label",
    "labels-from-first-row": _NEGATED,
    "unit-normal": "unit length",
    "scores-averaged": "Divide .* by",
    "scores-minus-b": _B_NEGATED,
    "hangs-on-two-points": "two rows",
    "hangs-on-inseparable": "dual is unbounded",
    "hangs-in-c": "dual is unbounded",
    "never-refuses": "raise an error",
    "returns-none": "no support vector is free",
    "intermittent": _STOP,
    "state-between-fits": "kernel cache",
    "svr-epsilon-ignored": "ε = 0,.*left out",
    "svr-epsilon-doubled": "twice your ε",
    "svr-epsilon-as-width": "half your ε",
    "svr-epsilon-added": "Negate ε",
    "svr-epsilon-on-one-side": r"ε·Σ\(α − α\*\)",
    "svr-star-first": r"Negate α − α\*",
    "svr-b-without-epsilon": _B,
    "svr-b-mean-residual": _B,
    "svr-c-over-n": "C divided by n",
    "svr-star-unbounded": _BOX,
    "svr-targets-centred": f"centred|{_B}",
    "svr-stops-early": "step budget",
    "one-class-rho-for-b": _B_NEGATED,
    "one-class-rho-of-support": _B,
    "one-class-sum-of-one": "Σα = 1",
    "one-class-cap-without-nu": "summed to their cap",
    "one-class-share-of-inliers": "share of inliers",
    "one-class-fraction-dropped": "rounded down",
    "one-class-negative-start": _BOX,
    "one-class-outliers-positive": _NEGATED,
    "one-class-small-alpha-dropped": "drop",
    "one-class-stops-early": "step budget",
    "nu-svc-not-divided": _NOT_DIVIDED,
    "nu-svc-textbook-scale": _NOT_DIVIDED,
    "nu-svc-w-not-divided": _NOT_DIVIDED,
    "nu-svc-b-not-divided": "Divide b",
    "nu-svc-rho-not-halved": "half the gap",
    "nu-svc-b-negated": _B_NEGATED,
    "nu-svc-sum-not-halved": "twice your ν",
    "nu-svc-sum-by-class": _SUM,
    "nu-svc-stops-early": "step budget",
    "nu-svr-textbook-scale": "C divided by n",
    "nu-svr-c-ignored": "C = 1, which is the default",
    "nu-svr-sum-not-halved": "twice your ν|each sum to C·ν·n/2",
    "nu-svr-sum-without-n": "ν divided by n",
    "nu-svr-nu-as-epsilon": "as if ν were ε",
    "nu-svr-star-first": r"Negate α − α\*",
    "nu-svr-b-of-upper-edge": _B,
    "nu-svr-epsilon-for-b": _B,
    "nu-svr-stops-early": "step budget",
}
"""Regular expressions."""


def is_named(words, failure):
    """The advice is the diagnosis with its remedy. A list of places to look at names nothing."""
    advice = f"{failure.diagnosis or ''} {failure.remedy}"
    return failure.cause not in ("not_converged", "unexplained") and bool(re.search(words, advice))
