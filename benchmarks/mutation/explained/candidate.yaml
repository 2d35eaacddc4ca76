candidate_of:
  Equivalent, as the factor is ±1:
  - alpha * form.y → alpha / form.y
Candidate.blur:
  Speed only:
  - read_off * self.space.radius if read_off else 0.0 → read_off * self.space.radius
_recovered_intercept:
  Only the sign of a zero:
  - low / 2 + high / 2 + 0.0 → low / 2 + high / 2 - 0.0
  - low / 2 + high / 2 + 0.0 → low / 2 + high / 2
