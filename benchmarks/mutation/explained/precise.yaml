in_higher_precision:
  Only a linear kernel comes without α, and it needs no column:
  - 0 if alpha is None else int(np.count_nonzero(alpha)) → int(np.count_nonzero(alpha))
  - 0 if alpha is None else int(np.count_nonzero(alpha)) → 1 if alpha is None else int(np.count_nonzero(alpha))
PreciseSpace.scores:
  Equivalent, as the factor is ±1:
  - 0 * self.exact.y → 0 / self.exact.y
PreciseSpace._coef:
  Equivalent, as the factor is ±1:
  - f.witness.alpha * self.exact.y → f.witness.alpha / self.exact.y
PreciseSpace.centred_norm:
  Any row will do:
  - np.argmax → np.argmin
  - np.abs(coef) → coef
