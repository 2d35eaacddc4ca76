Multipliers.flat:
  With no support vector, all of f's range was forgiven:
  - SUPPORT_RANGE * np.ptp(supports) if len(supports) else 0 → SUPPORT_RANGE * np.ptp(supports) if len(supports) else 1
Multipliers.turned:
  Differs only at an exact tie, where either side is right:
  - self.backward.turn > limit + self.candidate.alpha_blur → self.backward.turn >= limit + self.candidate.alpha_blur
Multipliers.rebuilt:
  Differs only at an exact tie, where either side is right:
  - kkt.by_row > self.band → kkt.by_row >= self.band
  - largest(self._error) < self.band → largest(self._error) <= self.band
Multipliers._dust:
  Differs only at an exact tie, where either side is right:
  - kkt.by_row > self.band → kkt.by_row >= self.band
Multipliers.dual:
  Changes what is shown, and no verdict or bound:
  - np.abs(self._alpha) → self._alpha
  - np.abs(self._alpha).sum() or 1.0 → np.abs(self._alpha).sum() or 0.5
  - min(float(np.abs(delta).sum() / size), self.backward.change) → max(float(np.abs(delta).sum() / size), self.backward.change)
  - np.abs(delta).sum() / size → np.abs(delta).sum() * size
Multipliers.slackness:
  Changes what is shown, and no verdict or bound:
  - status if own == 'fail' else own → own
Multipliers.stationarity:
  It is multiplied by 0:
  - worst(0, 0) → worst(0, 1)
Multipliers.w_mismatch:
  Only loosens a bound:
  - (0.0, 0.0, own.norm.low) if same else (length(given.w - own.w), own.w_error, own.norm.low) → (length(given.w - own.w), own.w_error, own.norm.low)
  It divides 0:
  - own.norm.low → own.norm.high
Multipliers._own_intercept:
  A free intercept takes up any constant:
  - 0.0 if form.free else self.intercept_shift → self.intercept_shift
  - 0.0 if form.free else self.intercept_shift → 1.0 if form.free else self.intercept_shift
