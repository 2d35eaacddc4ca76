(module):
  Either search ends within a small part of tol of the best stretch:
  - _SCAN_RATIO = 8 → _SCAN_RATIO = 4
  - math.sqrt(5) → math.sqrt(2)
Objective.best_shifts:
  y is never 0:
  - self.y > 0 → self.y >= 0
Objective._near:
  y is never 0:
  - self.y < 0 → self.y <= 0
  - self.y < 0 → self.y < 1
  - self.y > 0 → self.y >= 0
  Speed only:
  - 2 * limit → 2 / limit
  Differs only at an exact tie, where either side is right:
  - self.margins - 2 * limit >= self.target → self.margins - 2 * limit > self.target
  A stretch only raises a margin above 1, so one limit would do:
  - 2 * limit → 1 * limit
  Any row that never has slack serves:
  - (keep & side).any → (keep & side).all
  - np.argmin → np.argmax
Objective.rounding:
  Speed only:
  - 2 * self.form.total * (abs(self.b) + shift) if self.form.total else 0 → 2 * self.form.total * (abs(self.b) + shift)
  The value is infinite already:
  - roundoff(sum_depth(len(self.y)) + 12) * terms + len(self.y) * UNDERFLOW if terms < math.inf else 0.0 → roundoff(sum_depth(len(self.y)) + 12) * terms + len(self.y) * UNDERFLOW
  - terms < math.inf → terms <= math.inf
  - roundoff(sum_depth(len(self.y)) + 12) * terms + len(self.y) * UNDERFLOW if terms < math.inf else 0.0 → roundoff(sum_depth(len(self.y)) + 12) * terms + len(self.y) * UNDERFLOW if terms < math.inf else 1.0
Objective.adjusted:
  Speed only:
  - near._merged(limit) if len(near.y) >= LONG_VECTOR else near → near._merged(limit)
  - near._merged(limit) if len(near.y) >= LONG_VECTOR else near → near
  - len(near.y) >= LONG_VECTOR → len(near.y) > LONG_VECTOR
  - len(near.y) >= LONG_VECTOR → len(near.y) < LONG_VECTOR
  Differs only at an exact tie, where either side is right:
  - best > UNIT_ROUNDOFF → best >= UNIT_ROUNDOFF
  - at(best / _SCAN_RATIO) < at(best) → at(best / _SCAN_RATIO) <= at(best)
  - at(inner) < at(outer) → at(inner) <= at(outer)
Objective._merged:
  Differs only at an exact tie, where either side is right:
  - self.margins + 2 * limit < self.target → self.margins + 2 * limit <= self.target
