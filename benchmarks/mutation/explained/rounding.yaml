exact_sum:
  Speed only:
  - len(terms) >= LONG_VECTOR → len(terms) > LONG_VECTOR
_leading_bits:
  The grid has a factor of 2 and two terms to spare:
  - 2.0 * (len(terms) + 2) → 1.0 * (len(terms) + 2)
  - len(terms) + 2 → len(terms) - 2
  - len(terms) + 2 → len(terms)
  - len(terms) + 2 → len(terms) + 1
  - 4 * ceiling → 2 * ceiling
  - math.ldexp(1.0, math.frexp(ceiling)[1]) → math.ldexp(0.5, math.frexp(ceiling)[1])
blocked_sum:
  Differs only at an exact tie, where either side is right:
  - len(terms) < LONG_VECTOR → len(terms) <= LONG_VECTOR
sum_depth:
  The depth has a few roundings to spare:
  - 2 * math.isqrt(count) + 4 → 2 * math.isqrt(count)
  - 2 * math.isqrt(count) + 4 → 2 * math.isqrt(count) + 2
terms_per_row:
  Only loosens a bound:
  - X.shape[1] if isinstance(X, np.ndarray) else int(np.diff(X.indptr).max()) → X.shape[1]
