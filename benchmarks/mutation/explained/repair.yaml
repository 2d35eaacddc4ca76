correction:
  Equivalent, as the factor is ±1:
  - delta * form.y → delta / form.y
  The first attempt is a short cut to the second:
  - (snapped > 0) & (low < high) → (snapped > 0) | (low < high)
  - snapped > 0 → snapped >= 0
  - snapped > 0 → snapped <= 0
  - low < high → low <= high
  - low < high → low >= high
  - ways=1 → ways=0
  - left > 0 → left >= 0
_spending:
  Equivalent, as the factor is ±1:
  - y * excess → y / excess
  - -np.sign(excess) * y → -np.sign(excess) / y
  An excess of 0 has returned already:
  - y * excess > 0 → y * excess >= 0
  Spends nothing:
  - remaining > 0 → remaining >= 0
backward_error:
  Equivalent, as the factor is ±1:
  - delta * form.y → delta / form.y
  - delta * form.y → delta / form.y (2)
  Differs only at an exact tie, where either side is right:
  - change > tol → change >= tol
  - len(delta) * np.count_nonzero(delta) > EXPLAIN_PASS → len(delta) * np.count_nonzero(delta) >= EXPLAIN_PASS
  - reach <= NEGLIGIBLE_FRACTION * min(band, candidate.spread) → reach < NEGLIGIBLE_FRACTION * min(band, candidate.spread)
  Speed only:
  - len(delta) * np.count_nonzero(delta) → len(delta) / np.count_nonzero(delta)
  - 'if reach <= NEGLIGIBLE_FRACTION * min(band, candidate.spread) or not math.isfinite(reach): → if False:'
  - reach <= NEGLIGIBLE_FRACTION * min(band, candidate.spread) or not math.isfinite(reach) → reach <= NEGLIGIBLE_FRACTION * min(band, candidate.spread) and (not math.isfinite(reach))
