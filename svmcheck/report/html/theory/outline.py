"""The chapter, the title and the pictures of each claim.

A theorem is drawn on one of the `svmcheck.theory.scenes`, and a pitfall on its counterexamples.
Whatever a picture shows of a solution is computed in rationals.
"""

from collections.abc import Callable
from functools import cache

from svmcheck.report.html.canvas import Picture
from svmcheck.report.html.theory import generalisation, kernels, margins, optimality, pitfalls
from svmcheck.testing.claims.records import CounterexampleRecord
from svmcheck.testing.claims.runner import counterexample_record
from svmcheck.theory.claim import Counterexample
from svmcheck.theory.pitfalls import PITFALLS

CHAPTERS: dict[str, dict[str, str]] = {
    "Geometry of the margin": {
        "distance": "Distance to a hyperplane",
        "scale-invariance": "Scale does not matter",
        "canonical-margin": "The canonical margin",
        "maximum-margin": "The widest margin",
        "perceptron": "The perceptron",
    },
    "Duality": {
        "weak-duality": "Weak duality",
        "strong-duality": "Strong duality",
        "psd": "The dual is concave",
    },
    "The KKT conditions": {
        "stationarity": "Stationarity",
        "dual-feasibility": "Dual feasibility",
        "primal-feasibility": "Primal feasibility",
        "complementary-slackness": "Complementary slackness",
    },
    "The solution": {
        "support-vectors": "Support vectors suffice",
        "intercept-recovery": "Recovering the intercept",
        "unique-w": "The weights are unique",
        "invariance": "Invariances",
    },
    "The soft margin": {
        "slack-meaning": "What slack measures",
        "hard-margin-limit": "The hard margin as a limit",
        "regularisation-path": "The regularisation path",
        "hinge-equivalence": "Slack is hinge loss",
    },
    "Generalisation": {
        "loo-bound": "The leave-one-out bound",
        "loo-unbiased": "Leave-one-out is unbiased",
        "expected-error-bound": "The expected error",
        "margin-bound": "Radius and margin",
    },
    "Kernels": {
        "kernel-trick": "The kernel trick",
        "kernel-psd": "Gram matrices",
    },
    "Pitfalls": {
        "loo-bound-unconditional": "Errors beyond the support vectors",
        "unique-minimum": "More than one minimum",
        "box-only-dual": "A dual without its equality",
        "box-bound": "C or C/2?",
        "on-the-margin": "Support vectors off the margin",
        "b-from-any-support-vector": "The intercept from the wrong row",
        "support-vectors-move-boundary": "A support vector that can go",
        "support-vector-definitions": "Two kinds of support vector",
        "kkt-list": "A missing KKT condition",
        "tanh-kernel": "tanh is not a kernel",
        "similar-points": "Similar points",
    },
}

ELSEWHERE = {"theorem": "Further theorems", "pitfall": "Pitfalls"}
"""The chapter of a claim that is not listed. Its id serves as its title."""

_THEOREMS: dict[str, tuple[Callable[[], Picture], ...]] = {
    "distance": (margins.distance,),
    "scale-invariance": (margins.scale,),
    "canonical-margin": (margins.canonical_margin,),
    "maximum-margin": (margins.maximum_margin,),
    "perceptron": (margins.perceptron,),
    "weak-duality": (optimality.weak,),
    "strong-duality": (optimality.strong,),
    "psd": (optimality.spectrum,),
    "stationarity": (optimality.stationarity,),
    "dual-feasibility": (optimality.balance,),
    "primal-feasibility": (optimality.hulls_that_meet,),
    "complementary-slackness": (optimality.curve,),
    "support-vectors": (optimality.refit,),
    "intercept-recovery": (optimality.intercepts,),
    "unique-w": (optimality.one_w,),
    "invariance": (optimality.moved,),
    "slack-meaning": (margins.slack,),
    "hard-margin-limit": (margins.limit,),
    "regularisation-path": (margins.path,),
    "hinge-equivalence": (margins.hinge,),
    "loo-bound": (generalisation.errors_among_support,),
    "loo-unbiased": (generalisation.unbiased,),
    "expected-error-bound": (generalisation.expected_error,),
    "margin-bound": (generalisation.radius,),
    "kernel-trick": (kernels.rings, kernels.features),
    "kernel-psd": (kernels.spectra,),
}

_COUNTEREXAMPLES: dict[str, tuple[Callable[[Counterexample], Picture], ...]] = {
    "loo-bound-unconditional": (pitfalls.held_out, pitfalls.held_out),
    "unique-minimum": (pitfalls.band_of_optima, pitfalls.two_alphas),
    "box-only-dual": (pitfalls.box_alone,),
    "box-bound": (pitfalls.two_boxes,),
    "on-the-margin": (pitfalls.off_the_margin,),
    "b-from-any-support-vector": (pitfalls.wrong_intercepts,),
    "support-vectors-move-boundary": (pitfalls.spare_corner,),
    "support-vector-definitions": (pitfalls.multipliers_in_the_plane,),
    "kkt-list": (pitfalls.four_conditions,),
    "tanh-kernel": (kernels.negative_eigenvalue, kernels.two_maxima),
    "similar-points": (pitfalls.multipliers_in_the_plane, pitfalls.pairs),
}
"""One for each of a pitfall's counterexamples, in their order."""


def theorem_pictures(claim: str) -> list[Picture]:
    return [_drawn(draw) for draw in _THEOREMS.get(claim, ())]


def counterexample_pictures(claim: str, record: CounterexampleRecord) -> list[Picture]:
    """None for a counterexample that another version of the catalogue recorded."""
    known = next((pitfall.counterexamples for pitfall in PITFALLS if pitfall.id == claim), ())
    return [
        draw(shown)
        for draw, shown in zip(_COUNTEREXAMPLES.get(claim, ()), known, strict=False)
        if counterexample_record(shown, record.confirmed) == record
    ]


@cache
def _drawn(draw: Callable[[], Picture]) -> Picture:
    return draw()
