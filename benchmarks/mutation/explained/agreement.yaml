Agreement.displaced:
  Differs only at an exact tie, where either side is right:
  - abs(shift) > self._share * max(self._deviations(rows)[1], best.unit) → abs(shift) >= self._share * max(self._deviations(rows)[1], best.unit)
Agreement._in_order:
  Differs only at an exact tie, where either side is right:
  - apart + error[rows].max() <= self._share * size → apart + error[rows].max() < self._share * size
