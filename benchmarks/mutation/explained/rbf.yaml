(module):
  Either route is rigorous:
  - 2 ** 24 → 2 ** 12
  - 2 ** 27 → 2 ** 13
expand_rbf:
  Either route is rigorous:
  - n * S.size <= _SMALL_PASS → n * S.size < _SMALL_PASS
  - n * S.size → n / S.size
  - n * len(c) >= _LARGE_PASS → n * len(c) > _LARGE_PASS
  - n * len(c) → n / len(c)
  - 'if has_fallback and (not 2 * per_q * support.largest_q <= RBF_EXPONENT_ERROR): → if False:'
  - 2 * per_q * support.largest_q <= RBF_EXPONENT_ERROR → 2 * per_q * support.largest_q < RBF_EXPONENT_ERROR
  - 2 * per_q * support.largest_q → 2 * per_q / support.largest_q
  - 2 * per_q → 1 * per_q
  - 'if has_fallback and (not worst <= RBF_EXPONENT_ERROR): → if False:'
  - worst <= RBF_EXPONENT_ERROR → worst < RBF_EXPONENT_ERROR
_Support._exp:
  Speed only:
  - 'if self._compiled: → if False:'
_varying_columns:
  Speed only:
  - None if varying.all() else np.flatnonzero(varying) → None
  - None if varying.all() else np.flatnonzero(varying) → np.flatnonzero(varying)
  - varying.all → varying.any
_appended:
  Speed only:
  - 'if isinstance(A, np.ndarray): → if False:'
_sparse_centre:
  Any centre serves:
  - 2 * counts >= S.shape[0] → 2 * counts > S.shape[0]
_Support._centred:
  Speed only:
  - centred if self._columns is None else centred.take(self._columns, axis=1) → centred
