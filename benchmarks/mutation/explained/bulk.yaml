is_bulk:
  Either space is rigorous on any data:
  - max(len(X) // TILE, 1) → min(len(X) // TILE, 1)
  - axis=0 → axis=1
  - spreads > 0 → spreads >= 0
  - spreads > 0 → spreads > 1
  - np.abs(sample).max() <= EVEN_COLUMNS * np.median(spreads) → np.abs(sample).max() < EVEN_COLUMNS * np.median(spreads)
  - np.abs(sample).max → np.abs(sample).min
  - np.abs(sample) → sample
  - EVEN_COLUMNS * np.median(spreads) → EVEN_COLUMNS / np.median(spreads)
BulkSpace._combine:
  Either space is rigorous on any data:
  - 'if np.count_nonzero(coef) * TILE < len(coef): → if False:'
  - np.count_nonzero(coef) * TILE < len(coef) → np.count_nonzero(coef) * TILE <= len(coef)
  Speed only:
  - self._last[0] → self._last[1]
BulkSpace._apply:
  Speed only:
  - self.lengths if X is self.form.X else self.lengths_at(X) → self.lengths_at(X)
_combination:
  Either way serves at the limit:
  - len(c) > TILE → len(c) >= TILE
