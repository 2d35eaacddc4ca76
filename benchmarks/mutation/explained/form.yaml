Form.X:
  Speed only:
  - self._all_columns(X[self.origin]) if self.mirrored else X → self._all_columns(X[self.origin])
Form.weights:
  Speed only:
  - weights[self.origin] if self.mirrored else weights → weights[self.origin]
Form.taking_part:
  Speed only:
  - slice(None) if self.active.all() else self.active → self.active
Form.imbalance:
  Speed only:
  - np.append(coef, -self.total) if self.total else coef → np.append(coef, -self.total)
Form._computed_gram:
  Speed only:
  - symmetric(K, 'The kernel matrix') if self.kernel.name == 'callable' else K → symmetric(K, 'The kernel matrix')
Form.total:
  One class always has a ν:
  - self.problem.nu or 0.0 → self.problem.nu or 1.0
Form.cost:
  The weight of such a row is 0:
  - np.where(self.active, self.problem.C, 0.0) → np.where(self.active, self.problem.C, 1.0)
