Space:
  Only loosens a bound:
  - 'centre_length: float = 0.0 → centre_length: float = 1.0'
Space.lift:
  Speed only:
  - lift * self.lengths ** 2 * np.abs(coef) if lift else np.zeros(len(coef)) → lift * self.lengths ** 2 * np.abs(coef)
