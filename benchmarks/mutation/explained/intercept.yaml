(module):
  Any window serves, as the answer is used only if it lies inside:
  - _SAMPLE = 1024 → _SAMPLE = 512
_windows:
  Any window serves, as the answer is used only if it lies inside:
  - np.abs(knots[::len(knots) // _SAMPLE]) → knots[::len(knots) // _SAMPLE]
  - _SAMPLE // 64 → _SAMPLE // 32
  - _SAMPLE // 8 → _SAMPLE // 4
  Only whether the sum is finite matters:
  - moments + totals → moments - totals
  After an overflow, b leaves the window or the full sort overflows too:
  - np.isfinite(moments + totals).all → np.isfinite(moments + totals).any
  - moments + totals → moments
  - moments + totals → totals
best_intercepts:
  Speed only:
  - len(knots) >= LONG_VECTOR → len(knots) > LONG_VECTOR
  - -width < low <= high < width → -width < low < high < width
  Differs only at an exact tie, where either side is right:
  - -width < low <= high < width → -width <= low <= high < width
  - -width < low <= high < width → -width < low <= high <= width
_by_sorting:
  Speed only:
  - (knots < ceiling) | (knots > floor) → (knots < ceiling) & (knots > floor)
  Differs only at an exact tie, where either side is right:
  - floor <= ceiling → floor < ceiling
  - floor <= ceiling → floor < ceiling (2)
  - curvature[:-1] * knots + offset[:-1] >= 0 → curvature[:-1] * knots + offset[:-1] > 0
  Only the rounding of b can take it past that knot, and any b gives a valid bound:
  - b if k == len(knots) else min(b, knots[k]) → b
