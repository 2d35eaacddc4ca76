(module):
  Either route is rigorous:
  - _SAFE_EXPONENT = 400 → _SAFE_EXPONENT = 200
Grid.of:
  Either route is rigorous:
  - 2.0 ** (-_SAFE_EXPONENT) < half_range < 2.0 ** _SAFE_EXPONENT → 2.0 ** (-_SAFE_EXPONENT) <= half_range < 2.0 ** _SAFE_EXPONENT
  - 2.0 ** (-_SAFE_EXPONENT) < half_range < 2.0 ** _SAFE_EXPONENT → 2.0 ** (-_SAFE_EXPONENT) < half_range <= 2.0 ** _SAFE_EXPONENT
_strip:
  The lengths are equal:
  - strict=True → strict=False
