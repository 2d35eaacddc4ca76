optimum_spans:
  Differs only at an exact tie, where either side is right:
  - certificate.high < least_level_loss(form, span) → certificate.high <= least_level_loss(form, span)
least_level_loss:
  Differs only at an exact tie, where either side is right:
  - target.min() > 0 → target.min() >= 0
  Only a classifier has a hard margin, and its targets are equal:
  - target.min → target.max
  Equivalent, as y is ±1:
  - P.y > 0 → P.y >= 0
  Moves the threshold of flatness by a rounding error, and no reported bound:
  - roundoff(8) → roundoff(4)
  - np.abs(P.target) + span → np.abs(P.target)
  - 1 - roundoff(len(form.y) + 12) → 1
  - len(form.y) + 12 → len(form.y)
  - len(form.y) + 12 → 12
  - len(form.y) + 12 → len(form.y) + 6
least_range:
  An infinite radius gives 0 either way, at worst through a NaN:
  - certificate.radius < np.inf → certificate.radius <= np.inf
