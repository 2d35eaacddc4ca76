"""The verdict in words that someone who has forgotten the KKT conditions can act on."""

from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.diagnosis import Diagnosis
from svmcheck.explain.grading import grade
from svmcheck.judge.kkt import Multipliers
from svmcheck.judge.residual import Residual
from svmcheck.judge.verdict import Judgement
from svmcheck.tolerances import ABSOLUTE_STOP
from svmcheck.wording import number, percent

_RETRAIN = (
    "Make sure that C, the kernel, the weights and the data are those of training; then "
    "standardise the features or tighten the solver's tolerance, and train again."
)

_INCONCLUSIVE = {
    "flat": Diagnosis(
        "unexplained",
        "the model meets the optimality conditions, but its scores vary so little that an error "
        "within the tolerance could reorder the rows, and it {nearness}",
        "Train with a tighter tolerance or a larger C.",
    ),
    "turned": Diagnosis(
        "unexplained",
        "the model meets the optimality conditions on the training rows, but the small errors of "
        "its multipliers change w in a way that new rows could see, and it {nearness}",
        "Centre the features, or train with a tighter tolerance.",
    ),
    "loose_intercept": Diagnosis(
        "unexplained",
        "the model's objective is near the optimum, but its intercept is far from the best one, "
        "and it may predict quite differently",
        "Here the objective hardly depends on b: train with a tighter tolerance or a larger C.",
    ),
    "reordered": Diagnosis(
        "unexplained",
        "the model's objective and w are near the optimum, but it ranks the training rows quite "
        "differently",
        "Here the objective hardly depends on the ranking: standardise the features, or train "
        "with a tighter tolerance or a larger C.",
    ),
    "displaced": Diagnosis(
        "unexplained",
        "the model's objective and w are near the optimum, but its predictions are all shifted "
        "from the optimal ones",
        "Here the objective hardly depends on their level: centre the features and the targets, "
        "or train with a tighter tolerance.",
    ),
    "absolute_stop": Diagnosis(
        "not_converged",
        "the model misses the optimality conditions by more than the tolerance allows at this "
        f"problem's scale, but by less than {ABSOLUTE_STOP:g}, where LIBSVM stops whatever "
        "the scale",
        "Train with a tighter tolerance, or in regression scale the targets up.",
    ),
    "rounding": Diagnosis(
        "low_precision",
        "this problem is so ill-conditioned that float64 rounding alone could explain the miss, or "
        "hide one",
        "Centre and scale the features or lower C; for a linear model, give w as well.",
    ),
    "no_reference": Diagnosis(
        "unexplained",
        "without multipliers a model is compared with the optimum, and this problem is too large "
        "or too ill-conditioned to certify one",
        "Give alpha as well, which needs no solving.",
    ),
}


def undiagnosed(judgement: Judgement) -> Diagnosis:
    """What the verdict itself says of a model that did not pass. The clause may be empty."""
    if judgement.reason == "convexity":
        found = without_convexity(judgement.candidate.form.spectrum)
        opening = "the model is not shown to miss any optimality condition, but that proves nothing"
        return found._replace(clause=f"{opening}: {found.clause}")
    if judgement.verdict == "inconclusive":
        far = judgement.classifier is not None and judgement.classifier.verdict == "fail"
        nearness = (
            "is not close to the optimum" if far else "could not be shown close to the optimum"
        )
        rule = judgement.multipliers
        turned = judgement.reason == "flat" and rule is not None and rule.turned
        found = _INCONCLUSIVE["turned" if turned else judgement.reason]
        return found._replace(clause=found.clause.format(nearness=nearness))
    if judgement.reason == "inseparable":
        return Diagnosis("unexplained", "", "Train with a finite C.")
    if (rule := judgement.alpha_alone) is None:
        return Diagnosis("unexplained", "", _RETRAIN)
    w = "w = Σαyx and " * (judgement.candidate.f.w is not None)
    repair = f"{w}b = {number(rule.candidate.f.b, 6)}"
    return Diagnosis(
        "unexplained",
        f"its multipliers are optimal: with {repair} it passes",
        "Look at how the model is computed from them.",
    )


def without_convexity(spectrum: Spectrum) -> Diagnosis:
    cause = "indefinite_kernel" if spectrum.status == "indefinite" else "unexplained"
    return Diagnosis(cause, *spectrum.objection)


def summary_of(judgement: Judgement, objective: float, found: Diagnosis | None) -> str:
    """The verdict, then the diagnosis, then the remedy."""
    if found is None:
        return f"This model is the solution of its problem: {_evidence(judgement)}."
    facts = _failure(judgement, objective) if judgement.verdict == "fail" else []
    return " ".join([*facts, *([found.sentence] if found.clause else []), found.remedy])


def _failure(judgement: Judgement, objective: float) -> list[str]:
    if judgement.reason == "inseparable":
        return [
            "This model cannot be the solution of its problem: no hard margin separates these "
            "classes."
        ]
    optimal = judgement.classifier is not None and judgement.classifier.verdict == "pass"
    if optimal and judgement.alpha_alone is None:
        noun = "classifier" if judgement.candidate.form.classifies else "function"
        return [
            f"The {noun} is as good as optimal, but its multipliers are not valid: "
            f"{_worst_miss(judgement)}. Its predictions can be used; what is read from alpha, "
            f"such as the support vectors, cannot."
        ]
    facts = [f"This model is not the solution of its problem: {_worst_miss(judgement)}."]
    best = judgement.best
    if (
        best is not None
        and not (optimal or judgement.candidate.form.hard)
        and objective > best.high
    ):
        known = number(best.low, 6) == number(best.high, 6)
        optimum = f"{'' if known else 'at most '}{number(best.high, 6)}"
        facts.append(f"Its objective is {number(objective, 6)}, where the optimum is {optimum}.")
    return facts


def _evidence(judgement: Judgement) -> str:
    rule = judgement.multipliers
    if rule is not None and not judgement.judged_by_w:
        return (
            f"every training row meets the optimality conditions to within "
            f"{number(rule.slackness.value, 2)}, where {number(rule.band)} is allowed"
        )
    assert judgement.classifier is not None
    within = percent(judgement.classifier.tol)
    return f"its objective is within {within} of the certified optimum, and its w is close too"


def _worst_miss(judgement: Judgement) -> str:
    """The first failure, in the order in which one fault causes the others."""
    for residual, text in _misses(judgement):
        if residual is not None and residual.status == "fail":
            return f"{text.format(number(residual.value, 2))} ({grade(residual)})"
    return "its multipliers are too far from optimal for rounding to explain"


def _misses(judgement: Judgement) -> list[tuple[Residual | None, str]]:
    misses = [] if judgement.multipliers is None else _of_multipliers(judgement.multipliers)
    if (rule := judgement.classifier) is not None and judgement.judged_by_w:
        misses += [
            (rule.primal, "a training row is {} inside the hard margin"),
            (rule.intercept, "its intercept is wrong"),
            (rule.excess, "its objective is too high"),
            (rule.distance, "its w is not the optimal one"),
        ]
    return misses


def _of_multipliers(rule: Multipliers) -> list[tuple[Residual | None, str]]:
    return [
        (rule.dual, "its multipliers break their own constraints"),
        (rule.stationarity, "its w and its multipliers describe different models"),
        (rule.slackness, "a training row's score is {} from what its own multiplier demands"),
        (rule.intercept, "its intercept is {} off"),
        (rule.rebuilt, "its support vectors do not account for its scores"),
    ]
