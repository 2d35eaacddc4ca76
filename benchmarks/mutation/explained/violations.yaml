margin_misses:
  A miss of 0 is 0 either way:
  - excess > 0 → excess >= 0
  - excess <= 0 → excess < 0
violations_of:
  Differs only at an exact tie, where either side is right:
  - total <= np.minimum(by_row[rows], tol * unit) → total < np.minimum(by_row[rows], tol * unit)
