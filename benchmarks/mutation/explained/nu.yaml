shares_of:
  Differs only at an exact tie, where either side is right:
  - candidate.shortfall > max(tol * candidate.unit, 0 if form.classifies else ABSOLUTE_STOP) → candidate.shortfall >= max(tol * candidate.unit, 0 if form.classifies else ABSOLUTE_STOP)
implied_problem:
  Differs only at an exact tie, where either side is right:
  - np.finfo(float).tiny ** 0.5 < C < math.inf → np.finfo(float).tiny ** 0.5 <= C < math.inf
  - np.abs(alpha).sum() < (1 - tol) * problem.C * mass → np.abs(alpha).sum() <= (1 - tol) * problem.C * mass
  - tube.low <= ABSOLUTE_STOP → tube.low < ABSOLUTE_STOP
implied_is_blurred:
  Differs only at an exact tie, where either side is right:
  - rounding > tol * abs(unspent) → rounding >= tol * abs(unspent)
  - slope * largest(candidate.error + candidate.blur[0]) > tol * candidate.objective() → slope * largest(candidate.error + candidate.blur[0]) >= tol * candidate.objective()
_tube:
  Differs only at an exact tie, where either side is right:
  - unshifted.blur[1] + unshifted.scores.drift <= DEFAULT_TOL * unit → unshifted.blur[1] + unshifted.scores.drift < DEFAULT_TOL * unit
  - miss <= DEFAULT_TOL * max(tube.high, spread) + largest(unshifted.error + unshifted.blur[0]) → miss < DEFAULT_TOL * max(tube.high, spread) + largest(unshifted.error + unshifted.blur[0])
  It divides 0:
  - np.abs(c).max() or 1.0 → np.abs(c).max() or 0.5
_edge_by_rows:
  Differs only at an exact tie, where either side is right:
  - filled < 1 - BALANCE_TIE → filled <= 1 - BALANCE_TIE
_half_widths:
  Differs only at an exact tie, where either side is right:
  - low > high → low >= high
  0 is 0 either way:
  - 0 < end < math.inf → 0 <= end < math.inf
_implied_price:
  Differs only at an exact tie, where either side is right:
  - abs(cap - C) <= BALANCE_TIE * C → abs(cap - C) < BALANCE_TIE * C
  - abs(unspent) < rounding → abs(unspent) <= rounding
_balance:
  Differs only at an exact tie, where either side is right:
  - candidate.shortfall > doubt → candidate.shortfall >= doubt
_mass:
  It is called only with a ν:
  - problem.nu or 0.0 → problem.nu or 1.0
narrower_problem:
  Speed only:
  - changed(problem, epsilon=tube.low) if tube.low < tube.high else None → changed(problem, epsilon=tube.low)
  - tube.low < tube.high → tube.low <= tube.high
