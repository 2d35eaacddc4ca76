"""The classical bounds on leave-one-out errors, each only where it is a theorem.

The last row of a class is an error by rule, which no theorem foresees, so each bound counts it.
"""

import numpy as np

from svmcheck.arithmetic.rounding import largest, roundoff
from svmcheck.loo.record import Bound
from svmcheck.loo.skips import Skips, last_of_class
from svmcheck.model.arrays import Mask

_HINGE_AND_FREE = "It is for the hinge loss with a free intercept."
_UNSTABLE = "those whose α the other free support vectors have no room to take up"


def bounds_of(skips: Skips) -> tuple[Bound, ...]:
    return (
        _support_vectors(skips),
        _jaakkola_haussler(skips),
        _xi_alpha(skips),
        _radius_margin(skips),
        _span(skips),
    )


def _all_but(skips: Skips, right: Mask) -> float:
    return float(np.sum(skips.form.active & (~right | last_of_class(skips.form))))


def _support_vectors(skips: Skips) -> Bound:
    value = _all_but(skips, skips.outside_margin)
    return Bound("support-vectors", value, "The rows with y·f(x) ≤ 1 for some optimal b.")


def _jaakkola_haussler(skips: Skips) -> Bound:
    name = "jaakkola-haussler"
    if skips.form.free:
        return Bound(name, None, "It is false with a free intercept.")
    value = _all_but(skips, skips.outside_margin | skips.too_light)
    diagonal = "(K(x, x) + intercept_scaling²)" if skips.form.bias else "K(x, x)"
    return Bound(name, value, f"The rows with y·f(x) ≤ α·{diagonal}.")


def _xi_alpha(skips: Skips) -> Bound:
    name = "xi-alpha"
    if not skips.form.free or skips.form.squared:
        return Bound(name, None, _HINGE_AND_FREE)
    return Bound(
        name,
        _all_but(skips, skips.outside_margin | skips.too_light),
        f"The rows with α·D² + ξ ≥ 1, where D bounds the diameter of the data, and {_UNSTABLE}.",
    )


def _radius_margin(skips: Skips) -> Bound:
    """An error has αᵢD² ≥ 1, and Σα = ‖w‖² = 2P*.

    The squared hinge is a hard margin with the ridge added to Kᵢᵢ, and D and w are taken there.
    """
    name, form = "radius-margin", skips.form
    certificate, diameter = skips.influence.certificate, skips.influence.diameter
    if form.boxed:
        return Bound(name, None, "It is false for the hinge loss with a finite C.")
    if form.free:  # the last row of a class has αᵢ = ‖w‖²/2, so it is counted already
        square, by_rule = diameter * diameter + 2 * largest(form.ridge), 0
        sentence = "D²·‖w‖², where D bounds the diameter of the data"
    else:
        radius = certificate.candidate.space.radius
        square = radius * radius + form.bias + largest(form.ridge)
        by_rule, sentence = int(last_of_class(skips.form).sum()), "‖w‖²·max K(x, x)"
    value = (square * 2 * certificate.high + by_rule) * (1 + roundoff(8))
    return Bound(name, value, sentence + ", with 1/(2C) added to K(x, x)" * form.squared + ".")


def _span(skips: Skips) -> Bound:
    if not skips.form.free or skips.form.squared:
        return Bound("span", None, _HINGE_AND_FREE)
    return Bound(
        "span",
        _all_but(skips, skips.outside_margin | skips.too_light | skips.spanned),
        f"The rows with α·S² + ξ ≥ 1, where S is the row's span, and {_UNSTABLE}.",
    )
