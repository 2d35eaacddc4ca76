"""The pictures of the claims. Whatever they show of a solution is computed in rationals.

A theorem is drawn on one of the `svmcheck.theory.scenes`, and a pitfall on its counterexamples.
"""

from collections.abc import Callable
from functools import cache

from svmcheck.report.html.theory.pictures import (
    duality,
    generalisation,
    geometry,
    kernels,
    kkt,
    pitfalls_of_duals,
    pitfalls_of_support,
    soft_margin,
    solution,
)
from svmcheck.report.html.theory.pictures.canvas import Picture
from svmcheck.testing.claims.records import CounterexampleRecord
from svmcheck.testing.claims.runner import counterexample_record
from svmcheck.theory.claim import Counterexample
from svmcheck.theory.pitfalls import PITFALLS

THEOREMS: dict[str, tuple[Callable[[], Picture], ...]] = {
    "distance": (geometry.distance,),
    "scale-invariance": (geometry.scale,),
    "canonical-margin": (geometry.canonical_margin,),
    "maximum-margin": (geometry.maximum_margin,),
    "perceptron": (geometry.perceptron,),
    "weak-duality": (duality.weak,),
    "strong-duality": (duality.strong,),
    "psd": (duality.spectrum,),
    "stationarity": (kkt.stationarity,),
    "dual-feasibility": (kkt.balance,),
    "primal-feasibility": (kkt.hulls_that_meet,),
    "complementary-slackness": (kkt.curve,),
    "support-vectors": (solution.refit,),
    "intercept-recovery": (solution.intercepts,),
    "unique-w": (solution.one_w,),
    "invariance": (solution.moved,),
    "slack-meaning": (soft_margin.slack,),
    "hard-margin-limit": (soft_margin.limit,),
    "regularisation-path": (soft_margin.path,),
    "hinge-equivalence": (soft_margin.hinge,),
    "loo-bound": (generalisation.errors_among_support,),
    "loo-unbiased": (generalisation.unbiased,),
    "expected-error-bound": (generalisation.expected_error,),
    "margin-bound": (generalisation.radius,),
    "kernel-trick": (kernels.rings, kernels.features),
    "kernel-psd": (kernels.spectra,),
}

COUNTEREXAMPLES: dict[str, tuple[Callable[[Counterexample], Picture], ...]] = {
    "loo-bound-unconditional": (pitfalls_of_support.held_out, pitfalls_of_support.held_out),
    "unique-minimum": (pitfalls_of_duals.band_of_optima, pitfalls_of_duals.two_alphas),
    "box-only-dual": (pitfalls_of_duals.box_alone,),
    "box-bound": (pitfalls_of_duals.two_boxes,),
    "on-the-margin": (pitfalls_of_support.off_the_margin,),
    "b-from-any-support-vector": (pitfalls_of_support.wrong_intercepts,),
    "support-vectors-move-boundary": (pitfalls_of_support.spare_corner,),
    "support-vector-definitions": (pitfalls_of_support.multipliers_in_the_plane,),
    "kkt-list": (pitfalls_of_duals.four_conditions,),
    "tanh-kernel": (kernels.negative_eigenvalue, kernels.two_maxima),
    "similar-points": (pitfalls_of_support.multipliers_in_the_plane, pitfalls_of_support.pairs),
}
"""One for each of a pitfall's counterexamples, in their order."""


def theorem_pictures(claim: str) -> list[Picture]:
    return [_drawn(draw) for draw in THEOREMS.get(claim, ())]


def counterexample_pictures(claim: str, record: CounterexampleRecord) -> list[Picture]:
    """None for a counterexample that another version of the catalogue recorded."""
    known = next((pitfall.counterexamples for pitfall in PITFALLS if pitfall.id == claim), ())
    return [
        draw(shown)
        for draw, shown in zip(COUNTEREXAMPLES.get(claim, ()), known, strict=False)
        if counterexample_record(shown, record.confirmed) == record
    ]


@cache
def _drawn(draw: Callable[[], Picture]) -> Picture:
    return draw()
