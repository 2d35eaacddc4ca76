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
