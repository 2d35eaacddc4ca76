(module):
  Any steps serve, as the end is proven or else infinite:
  - _WIDENINGS = 20 → _WIDENINGS = 10
  - _WIDENING_FACTOR = 16 → _WIDENING_FACTOR = 8
_proven_end:
  Any steps serve, as the end is proven or else infinite:
  - 2 * allowance → 1 * allowance
  Equivalent, as the factor is ±1:
  - P.y * side → P.y / side
  Differs only at an exact tie, where either side is right:
  - slack > 0 → slack >= 0
  - back * (1 - allowance) > onward * (1 + allowance) → back * (1 - allowance) >= onward * (1 + allowance)
  A product of ±1 is never 0:
  - P.y * side < 0 → P.y * side <= 0
  - P.y * side < 0 → P.y * side < 1
  - side > 0 → side >= 0
Enclosure.shifts:
  Equivalent, as the factor is ±1:
  - side * form.y → side / form.y
  The length of w has no say in b:
  - Objective.of(form, candidate.margins + side * form.y * error, 0.0, b) → Objective.of(form, candidate.margins + side * form.y * error, 1.0, b)
  Only whether the sum is finite matters:
  - candidate.margins + error → candidate.margins - error
  The error is a multiple of the margin, among other things:
  - candidate.margins + error → error
Enclosure.intercepts:
  Only loosens a bound:
  - self.certificate.radius * centre if centre else 0.0 → self.certificate.radius * centre
  Without a penalty the joint radius is infinite:
  - 'if not candidate.form.bias: → if False:'
Enclosure.signs:
  Differs only at an exact tie, where either side is right:
  - values - error > -self.shifts.low → values - error >= -self.shifts.low
  - values + error < -self.shifts.high → values + error <= -self.shifts.high
proven_agreement:
  Differs only at an exact tie, where either side is right:
  - values * signs > (error + candidate.scores.drift) * BOUND_INFLATION → values * signs >= (error + candidate.scores.drift) * BOUND_INFLATION
distance_to_optimum:
  Only whether the sum is finite matters:
  - mine.norm.high + theirs.norm.high → mine.norm.high - theirs.norm.high
  Both have a w, or neither has:
  - mine.w is not None and theirs.w is not None → mine.w is not None or theirs.w is not None
