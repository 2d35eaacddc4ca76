(module):
  Any stretch or shift gives a valid bound:
  - _REFINEMENTS = 4 → _REFINEMENTS = 2
primal_bound:
  Any stretch or shift gives a valid bound:
  - (1 + roundoff(4)) / least if least > 0 else 1.0 → (1 + roundoff(4)) / least if least > 0 else 0.5
  Equivalent, as the factor is ±1:
  - P.margins / P.target → P.margins * P.target
  Only loosens a bound:
  - 0.0 if form.free else scores.drift → scores.drift
constant_bound:
  Any stretch or shift gives a valid bound:
  - low / 2 + high / 2 → low / 2
  - low / 2 + high / 2 → high / 2
  - low / 2 → low / 1
  - high / 2 → high / 1
  Only loosens a bound:
  - P.margins >= P.target → P.margins > P.target
  The general case gives 0 too:
  - 'if form.total: → if False:'
dual_bound:
  Equivalent, as the factor is ±1:
  - alpha * form.y → alpha / form.y
  Speed only:
  - exact_sum(form.ridge * alpha * alpha) if form.squared else 0.0 → exact_sum(form.ridge * alpha * alpha)
  The last line refuses the same cases:
  - 'if not (0 < gain < math.inf and curvature < math.inf): → if False:'
  - 0 < gain < math.inf and curvature < math.inf → 0 < gain < math.inf or curvature < math.inf
  - 0 < gain < math.inf → 0 <= gain < math.inf
  - 0 < gain < math.inf → 0 < gain <= math.inf
  - curvature < math.inf → curvature <= math.inf (2)
  A value of 0 is 0 either way:
  - 0 < value < math.inf → 0 <= value < math.inf
  An infinite curvature gives the same:
  - curvature < math.inf → curvature <= math.inf
feasible:
  Equivalent, as the factor is ±1:
  - alpha * form.y → alpha / form.y
  - form.y * imbalance → form.y / imbalance
  An imbalance of 0 has returned already:
  - imbalance < 0 → imbalance <= 0
  - form.y * imbalance > 0 → form.y * imbalance >= 0
Certificate.is_zero:
  Differs only at an exact tie, where either side is right:
  - self.size.high <= UNDERFLOW → self.size.high < UNDERFLOW
constant_objective:
  The array broadcasts:
  - np.ones(2) → np.ones(1)
  - np.zeros(2) → np.zeros(1)
Certificate.gap_to:
  An objective below the lower bound has a gap of 0 either way:
  - abs(primal) → primal
  The size is 0 or infinite here:
  - size > 0 → size > 1
least_constant:
  The general case gives 0 too:
  - 'if form.total: → if False:'
