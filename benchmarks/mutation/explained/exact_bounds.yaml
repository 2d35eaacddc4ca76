witness_bounds:
  Equivalent, as the factor is ±1:
  - alpha * exact.y → alpha / exact.y
proves_inseparable:
  Equivalent, as the factor is ±1:
  - weights * rationals(form.y[rows]) → weights / rationals(form.y[rows])
