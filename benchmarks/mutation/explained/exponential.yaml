(module):
  The factor of 2 is to spare:
  - 2 * math.exp(_LEAST_EXPONENT) → 1 * math.exp(_LEAST_EXPONENT)
