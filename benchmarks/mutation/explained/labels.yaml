Labels.rows:
  Differs only at an exact tie, where either side is right:
  - misses > self.tol → misses >= self.tol
Labels.order:
  Differs only at an exact tie, where either side is right:
  - self.best.candidate.scores.norm2.low <= 2 * CONSTANT_GAIN * self.best.high → self.best.candidate.scores.norm2.low < 2 * CONSTANT_GAIN * self.best.high
Labels._constraints:
  Equivalent, as the factor is ±1:
  - self.labels.values * sign → self.labels.values / sign
