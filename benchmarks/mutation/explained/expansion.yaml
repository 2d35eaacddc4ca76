(module):
  Speed only:
  - _SPARSE_SLOWDOWN = 32 → _SPARSE_SLOWDOWN = 16
  - 4 * TILE → 2 * TILE
expand:
  Speed only:
  - 'if worth_densifying(S): → if False:'
  Changes only where the work runs:
  - threads=False → threads=True
envelope:
  Speed only:
  - TILE // 8 → TILE * 8
  - TILE // 8 → TILE // 4
_by_rows:
  Speed only:
  - 'if X.shape[0] <= size: → if False:'
  - X.shape[0] <= size → X.shape[0] < size
  - X.shape[0] <= size → X.shape[0] > size
  - X.shape[0] → X.shape[1]
worth_densifying:
  Speed only:
  - 'if isinstance(S, np.ndarray): → if False:'
  - return False → return True
  - d <= TILE or (m * d <= _SPARSE_SLOWDOWN * S.nnz and max(m, TILE) * d <= DENSE_ENTRIES) → d <= TILE and (m * d <= _SPARSE_SLOWDOWN * S.nnz and max(m, TILE) * d <= DENSE_ENTRIES)
  - d <= TILE → d < TILE
  - m * d <= _SPARSE_SLOWDOWN * S.nnz → m * d < _SPARSE_SLOWDOWN * S.nnz
  - _SPARSE_SLOWDOWN * S.nnz → _SPARSE_SLOWDOWN / S.nnz
  - max(m, TILE) * d <= DENSE_ENTRIES → max(m, TILE) * d < DENSE_ENTRIES
  - max(m, TILE) * d <= DENSE_ENTRIES → max(m, TILE) * d > DENSE_ENTRIES
  - max(m, TILE) * d → max(m, TILE) / d
  - max(m, TILE) → min(m, TILE)
_given_sums:
  The lengths are equal:
  - strict=True → strict=False
_conjunctions_envelope:
  Equivalent:
  - np.log1p(X * X) if isinstance(X, np.ndarray) else (X * X).log1p() → np.log1p(X * X)
