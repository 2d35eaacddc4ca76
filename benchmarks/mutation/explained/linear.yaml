(module):
  Speed only:
  - 2 ** 15 → 2 * 15
  - 2 ** 15 → 1 ** 15
  - 2 ** 15 → 2 ** 7
LinearSpace._apply:
  Speed only:
  - len(w) if self._centred else terms_per_row(X) → terms_per_row(X)
  The lengths are equal:
  - strict=True → strict=False
LinearSpace._centred_blocks:
  Speed only:
  - self._centred or isinstance(X, np.ndarray) → self._centred and isinstance(X, np.ndarray)
  - 'if stays_sparse: → if False:'
  - max(_BLOCK_ENTRIES // d, 1) → min(_BLOCK_ENTRIES // d, 1)
  - _BLOCK_ENTRIES // d → _BLOCK_ENTRIES * d
LinearSpace._from_centre:
  Speed only:
  - dense(X) - self.centre if self._centred else X → dense(X) - self.centre
LinearSpace._combine:
  Either route is rigorous:
  - 'if not isinstance(X, np.ndarray): → if False:'
