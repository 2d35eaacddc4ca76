(module):
  The factor of 2 is to spare:
  - 2 * math.exp(_LEAST_EXPONENT) → 1 * math.exp(_LEAST_EXPONENT)
exponentials:
  It only allows the compiler to reorder, so no test can be sure to see it:
  - reorder=False → reorder=True
