Classifier.excess:
  Differs only at an exact tie, where either side is right:
  - most <= self.tol → most < self.tol
  Changes what is shown, and no verdict or bound:
  - best.size.high → best.size.low
Classifier.distance:
  Differs only at an exact tie, where either side is right:
  - least <= math.sqrt(self.tol) → least < math.sqrt(self.tol)
Classifier.intercept:
  Differs only at an exact tie, where either side is right:
  - mended < self.adjusted → mended <= self.adjusted
  - value > self.tol → value >= self.tol
  Changes what is shown, and no verdict or bound:
  - low / 2 + high / 2 → low / 2 - high / 2
  - low / 2 + high / 2 → low / 2
  - high / 2 → high / 1
  - _ratio(self.adjusted - mended, abs(mended)) if saved else 0.0 → _ratio(self.adjusted - mended, abs(mended))
  - abs(mended) → mended
  - _ratio(self.adjusted - mended, abs(mended)) if saved else 0.0 → _ratio(self.adjusted - mended, abs(mended)) if saved else 1.0
  - self.excess.status != 'pass' → self.excess.status != 'inconclusive'
Classifier.loose_intercept:
  Differs only at an exact tie, where either side is right:
  - abs(shift) > math.sqrt(self.tol) * candidate.unit → abs(shift) >= math.sqrt(self.tol) * candidate.unit
  - f > 0 → f >= 0
  - f + shift > 0 → f + shift >= 0
  - abs(shift) > FLAT_FRACTION * candidate.bulk_spread → abs(shift) >= FLAT_FRACTION * candidate.bulk_spread
Classifier.constant:
  Differs only at an exact tie, where either side is right:
  - miss - error > self.band → miss - error >= self.band
  - miss + error <= self.band → miss + error < self.band
  - least_constant(form) - certificate.high >= CONSTANT_GAIN * certificate.size.high → least_constant(form) - certificate.high > CONSTANT_GAIN * certificate.size.high
  - constant_bound(form) - certificate.low < CONSTANT_GAIN * certificate.size.low → constant_bound(form) - certificate.low <= CONSTANT_GAIN * certificate.size.low
  - miss + error <= self.band → miss + error < self.band (2)
Classifier._unless_constant:
  Changes what is shown, and no verdict or bound:
  - Residual(0.0, judged.tolerance, 'pass') → Residual(1.0, judged.tolerance, 'pass')
