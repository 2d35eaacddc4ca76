"""These solvers by name, with what to declare for each and what is wrong with it."""

from functools import partial

from tests.zoo.catalogue import Entry
from tests.zoo.kinds import nu_svc, nu_svr, one_class, svr

KINDS = {
    "svr": {"kind": "regression"},
    "one-class": {"kind": "one_class", "kernels": ["rbf"]},
    "nu-svc": {"nu": True},
    "nu-svr": {"kind": "regression", "nu": True},
}
_BROAD = {"kernels": ["linear", "rbf"], "weights": True}
_LINEAR = {"kernels": ["linear"]}
_B, _SIGN, _SCALE, _PARAMETER = "wrong_intercept", "sign_flipped", "rescaled", "wrong_C"
_BOX, _SUM, _EARLY = "box_violated", "equality_violated", "stopped_early"


def _entry(kind, solver, fault, *causes, **options):
    return Entry(solver.fit, fault, KINDS[kind] | options, causes)


def _scikit_learn(name):
    def make():
        from sklearn import svm

        return getattr(svm, name)()

    return Entry(None, f"scikit-learn's {name}", _BROAD, make=make)


_svr, _one_class, _nu_svc, _nu_svr = (partial(_entry, kind) for kind in KINDS)

FAULTY = {
    "svr-epsilon-ignored": _svr(svr.EpsilonIgnored, "Leaves ε out of the dual", _PARAMETER),
    "svr-epsilon-doubled": _svr(svr.EpsilonDoubled, "Counts ε twice", _PARAMETER),
    "svr-epsilon-as-width": _svr(
        svr.EpsilonAsWidth, "Gives scores only, and takes ε for the tube's whole width", _PARAMETER
    ),
    "svr-epsilon-added": _svr(svr.EpsilonAdded, "Adds ε·Σ(α + α*) to the dual", _SIGN),
    "svr-epsilon-on-one-side": _svr(
        svr.EpsilonOnOneSide, "Has ε·Σ(α − α*) in place of ε·Σ(α + α*)", _PARAMETER
    ),
    "svr-star-first": _svr(svr.StarFirst, "Returns α* − α", _SIGN),
    "svr-b-without-epsilon": _svr(
        svr.InterceptWithoutEpsilon, "Reads b from the free rows without their ±ε", _B
    ),
    "svr-b-mean-residual": _svr(svr.InterceptOfMeanResidual, "Sets b to the mean residual", _B),
    "svr-c-over-n": _svr(svr.MeanLoss, "Averages the loss, and so solves for C/n", _PARAMETER),
    "svr-star-unbounded": _svr(svr.StarUnbounded, "Bounds α by C, and α* by C·n", _BOX),
    "svr-targets-centred": _svr(
        svr.TargetsCentred, "Centres the targets, and leaves their mean out of b", "wrong_data", _B
    ),
    "svr-stops-early": _svr(svr.StopsEarly, "Stops after 5 steps without a word", _EARLY),
    "one-class-rho-for-b": _one_class(one_class.RhoForB, "Returns ρ, which is −b", _B),
    "one-class-rho-of-support": _one_class(
        one_class.RhoOfAllSupportVectors, "Averages ρ over the bounded support vectors too", _B
    ),
    "one-class-sum-of-one": _one_class(
        one_class.SumOfOne, "Answers in the scale Σα = 1, α ≤ 1/(νn)", _SCALE
    ),
    "one-class-share-of-inliers": _one_class(
        one_class.ShareOfInliers, "Takes ν for the share of inliers", _PARAMETER
    ),
    # Where νn < 1 no cap binds, so the next two give the very answer of one-class-sum-of-one.
    "one-class-cap-without-nu": _one_class(
        one_class.CapWithoutNu, "Has Σα = 1 with α ≤ 1, so ν does nothing", _PARAMETER, _SCALE
    ),
    "one-class-fraction-dropped": _one_class(
        one_class.FractionDropped, "Rounds Σα = νn down to a whole number", _PARAMETER, _SUM, _SCALE
    ),
    "one-class-negative-start": _one_class(
        one_class.StartRoundedUp, "Starts with a negative α where νn rounds upwards", _BOX
    ),
    "one-class-outliers-positive": _one_class(
        one_class.OutliersPositive, "Gives scores only, which are positive on outliers", _SIGN
    ),
    "one-class-small-alpha-dropped": _one_class(
        one_class.SmallMultipliersDropped, "Keeps only the α above half their cap", _SUM
    ),
    "one-class-stops-early": _one_class(
        one_class.StopsEarly, "Stops after 5 steps without a word", _EARLY
    ),
    "nu-svc-not-divided": _nu_svc(nu_svc.NotDivided, "Does not divide α and b by ρ", _SCALE),
    "nu-svc-textbook-scale": _nu_svc(
        nu_svc.TextbookScale, "Answers in the scale Σα = ν, α ≤ 1/n", _SCALE
    ),
    "nu-svc-w-not-divided": _nu_svc(
        nu_svc.WeightsNotDivided, "Gives w and b only, and does not divide them by ρ", _SCALE
    ),
    "nu-svc-b-not-divided": _nu_svc(nu_svc.InterceptNotDivided, "Divides α by ρ, but not b", _B),
    "nu-svc-rho-not-halved": _nu_svc(
        nu_svc.RhoNotHalved, "Takes the whole gap between the classes for ρ", _SCALE
    ),
    "nu-svc-b-negated": _nu_svc(nu_svc.InterceptNegated, "Returns the b of w·x − b", _B),
    "nu-svc-sum-not-halved": _nu_svc(
        nu_svc.SumNotHalved, "Gives each class Σα = νn, in place of half of it", _PARAMETER
    ),
    "nu-svc-sum-by-class": _nu_svc(
        nu_svc.SumByClass, "Gives each class ν times its own size, so Σαy is not 0", _SUM
    ),
    "nu-svc-stops-early": _nu_svc(nu_svc.StopsEarly, "Stops after 5 steps without a word", _EARLY),
    "nu-svr-textbook-scale": _nu_svr(
        nu_svr.TextbookScale, "Solves the textbook's form, with α ≤ C/n", _PARAMETER
    ),
    "nu-svr-c-ignored": _nu_svr(
        nu_svr.CostIgnored, "Bounds α by 1, whatever C is", _PARAMETER, _BOX
    ),
    "nu-svr-sum-not-halved": _nu_svr(
        nu_svr.SumNotHalved, "Gives α and α* each the sum Cνn", _PARAMETER, _SUM
    ),
    "nu-svr-sum-without-n": _nu_svr(
        nu_svr.SumWithoutN, "Has Σ(α + α*) = Cν with α ≤ C", _PARAMETER, _SUM
    ),
    "nu-svr-nu-as-epsilon": _nu_svr(nu_svr.NuAsEpsilon, "Solves ε-SVR with ε = ν", _PARAMETER),
    "nu-svr-star-first": _nu_svr(nu_svr.StarFirst, "Returns α* − α", _SIGN),
    "nu-svr-b-of-upper-edge": _nu_svr(
        nu_svr.InterceptOfUpperEdge, "Reads b from the tube's upper edge, which is b + ε", _B
    ),
    "nu-svr-epsilon-for-b": _nu_svr(
        nu_svr.EpsilonForB, "Takes half the edges' difference for b, in place of their mean", _B
    ),
    "nu-svr-stops-early": _nu_svr(nu_svr.StopsEarly, "Stops after 5 steps without a word", _EARLY),
}

SOUND = {
    "svr-stacked": _svr(svr.Svr, "Gives α and α* as one vector of 2n", **_BROAD),
    "svr-pair": _svr(svr.Pair, "Gives α and α* as a pair"),
    "svr-predictions": _svr(svr.Predictions, "Gives predict alone", **_BROAD),
    "svr-weights": _svr(svr.Weights, "Gives w and b, and no α"),
    "svr-scikit-learn": _scikit_learn("SVR"),
    "one-class-smo": _one_class(one_class.OneClass, "Gives α for every row", **_BROAD),
    "one-class-support": _one_class(one_class.Support, "Gives α for the support vectors"),
    "one-class-scores": _one_class(one_class.Scores, "Gives a score function alone", **_BROAD),
    "one-class-weights": _one_class(one_class.Weights, "Gives w and b, and no α", **_LINEAR),
    "one-class-scikit-learn": _scikit_learn("OneClassSVM"),
    "nu-svc-smo": _nu_svc(nu_svc.NuSvc, "Gives αy for every row", **_BROAD),
    "nu-svc-support": _nu_svc(nu_svc.Support, "Gives αy for the support vectors"),
    "nu-svc-scores": _nu_svc(nu_svc.Scores, "Gives a score function alone", **_BROAD),
    "nu-svc-weights": _nu_svc(nu_svc.Weights, "Gives w and b, and no α"),
    "nu-svc-scikit-learn": _scikit_learn("NuSVC"),
    "nu-svr-stacked": _nu_svr(nu_svr.NuSvr, "Gives α and α* as one vector of 2n", **_BROAD),
    "nu-svr-support": _nu_svr(nu_svr.Support, "Gives α − α* for the support vectors"),
    "nu-svr-scores": _nu_svr(nu_svr.Scores, "Gives a score function alone", **_BROAD),
    "nu-svr-scikit-learn": _scikit_learn("NuSVR"),
}
