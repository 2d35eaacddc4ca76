"""The KKT conditions in words: where each multiplier says that its row must lie."""

from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.judge.kkt import KKT
from svmcheck.model.arrays import Rows
from svmcheck.wording import number, told_apart


class Misplaced(NamedTuple):
    """A row that is not where its multiplier puts it.

    Attributes:
        rule: The multipliers of its kind, such as "α = 0".
        own: Its own multiplier.
        place, demand: Where such a row must lie, in words and as a value of the `measure`.
        found: The value that it has.
    """

    row: int
    rule: str
    own: str
    place: str
    measure: str
    demand: str
    found: str

    @property
    def in_brief(self) -> str:
        return (
            f"row {self.row} has {self.measure} = {self.found}, though its multiplier says that it "
            f"must lie {self.place}, at {self.demand}"
        )

    @property
    def in_full(self) -> str:
        return (
            f"A row with {self.rule} must lie {self.place}, with {self.measure} at {self.demand}. "
            f"Row {self.row} has {self.own}, but {self.measure} = {self.found}"
        )


def misplaced(kkt: KKT, numbers: Rows) -> Misplaced:
    """The worst such row. `numbers` has the user's row for each row of the form."""
    row, candidate, form = kkt.slackness.rows[0], kkt.candidate, kkt.candidate.form
    alpha, side = float(kkt.cleaned[row]), float(form.y[row]) if form.mirrored else 1.0
    name, slack = "α" if side > 0 else "α*", float(form.ridge[row]) * alpha
    edge, slackless, with_slack = _places(form, side)
    if form.mirrored:  # in terms of the residual, on this row's side of the tube
        measure, epsilon = "y − f(x)", form.problem.epsilon or 0.0
        demand, found = side * (epsilon + slack), side * (float(candidate.shortfall[row]) + epsilon)
    else:
        measure = "y·f(x)" if form.classifies else "f(x)"
        demand, found = float(form.target[row]) - slack, float(candidate.margins[row])
    (wanted, has), C = told_apart(demand, found), cost_name(form)
    if alpha in (0, form.upper[row]):
        rule = f"{name} = {C if alpha else 0}"
        place = f"on or {with_slack if alpha else slackless}"
        wanted += " or more" if demand > found else " or less"
    elif slack:
        rule, place = f"{name} > 0", f"{name}/(2{C}) {with_slack}"
    else:
        rule, place = f"0 < {name} < {C}" if form.boxed else f"{name} > 0", "on"
    own = f"{name} = {number(float(np.asarray(candidate.alpha)[row]))}"
    return Misplaced(int(numbers[row]), rule, own, f"{place} {edge}", measure, wanted, has)


def cost_name(form: Form) -> str:
    """What one row's slack costs. A library's one class has no C, which here is C = 1."""
    problem, weighted = form.problem, is_weighted(form)
    if problem.kind == "one_class" and problem.C == 1:
        return "weight" if weighted else "1"
    return "C·weight" if weighted else "C"


def is_weighted(form: Form) -> bool:
    return bool((form.problem.sample_weight != 1).any())


def supporting_rows(form: Form) -> str:
    """Where the support vectors lie."""
    if form.mirrored:
        return "on or outside the tube"
    edge, _, with_slack = _places(form, 1.0)
    return f"on or {with_slack} {edge}"


def support_rule(form: Form) -> str:
    C = cost_name(form)
    if form.squared:
        return f"Each α must be 2{C} times its row's slack"
    capped = f", and those not exactly on it need {'|α − α*|' if form.mirrored else 'α'} = {C}"
    return f"Only rows {supporting_rows(form)} may be support vectors{capped * form.boxed}"


def _places(form: Form, side: float) -> tuple[str, str, str]:
    """The edge, the side of it on which a row has no slack, and the other."""
    if form.classifies:
        return "the margin", "outside", "inside"
    if not form.mirrored:
        return "the boundary", "inside", "outside"
    if side > 0:
        return "the tube's upper edge", "below", "above"
    return "the tube's lower edge", "above", "below"
