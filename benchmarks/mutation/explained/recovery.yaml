Recovery.nearest:
  Differs only at an exact tie, where either side is right:
  - misfits <= allowance → misfits < allowance
Recovery._svd:
  Differs only at an exact tie, where either side is right:
  - s * reach > NEGLIGIBLE_FRACTION * self.tol → s * reach >= NEGLIGIBLE_FRACTION * self.tol
Recovery._constant:
  The shares are divided by their sum:
  - self._weights / self._weights.max() → self._weights * self._weights.max()
  - self._weights.max → self._weights.min
_eigenfunctions:
  Any floor serves a matrix of zeros:
  - roundoff(len(active)) * eigenvalues[-1] or 1.0 → roundoff(len(active)) * eigenvalues[-1] or 0.5
(module):
  A finer or shorter list of ridges only spends the allowance differently:
  - 4.0 ** np.arange(20, -60, -1) → 2.0 ** np.arange(20, -60, -1)
  - np.arange(20, -60, -1) → np.arange(10, -60, -1)
