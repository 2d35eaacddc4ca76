_decide:
  Differs only at an exact tie, where either side is right:
  - classifier.certificate.relative_gap <= classifier.tol ** 2 → classifier.certificate.relative_gap < classifier.tol ** 2
_within_stop:
  Differs only at an exact tie, where either side is right:
  - rule.band >= ABSOLUTE_STOP → rule.band > ABSOLUTE_STOP
_w_contradicts_alpha:
  Differs only at an exact tie, where either side is right:
  - apart - error - multipliers.candidate.alpha_blur > math.sqrt(multipliers.tol) * norm → apart - error - multipliers.candidate.alpha_blur >= math.sqrt(multipliers.tol) * norm
_beyond_rounding:
  Differs only at an exact tie, where either side is right:
  - best.low / allowance <= total <= 2 * best.high * allowance → best.low / allowance < total <= 2 * best.high * allowance
  - best.low / allowance <= total <= 2 * best.high * allowance → best.low / allowance <= total < 2 * best.high * allowance
  - candidate.scores.norm.low - candidate.alpha_blur > math.sqrt(2 * best.high * allowance) * allowance → candidate.scores.norm.low - candidate.alpha_blur >= math.sqrt(2 * best.high * allowance) * allowance
judge:
  Speed only:
  - certify(candidate) if multipliers is None else multipliers.certificate → certify(candidate)
