(module):
  The error bounds follow it:
  - TILE = 256 → TILE = 128
  Changes only where the work runs:
  - 2 ** 19 → 2 * 19
  - 2 ** 19 → 1 ** 19
  - 2 ** 19 → 2 ** 9
  - 2 ** 22 → 2 * 22
  - 2 ** 22 → 1 ** 22
  - 2 ** 22 → 2 ** 11
  - _COLUMNS_PER_ENTRY = 128 → _COLUMNS_PER_ENTRY = 64
by_strips:
  Changes only where the work runs:
  - 'work: Callable[[Any, Matrix], Dense], shared: Any, X: Matrix, S: Matrix, *, threads: bool=True → work: Callable[[Any, Matrix], Dense], shared: Any, X: Matrix, S: Matrix, *, threads: bool=False'
  - X.shape[0] * max(S.shape[0], S.size / _COLUMNS_PER_ENTRY) → X.shape[0] / max(S.shape[0], S.size / _COLUMNS_PER_ENTRY)
  - X.shape[0] → X.shape[1]
  - max(S.shape[0], S.size / _COLUMNS_PER_ENTRY) → min(S.shape[0], S.size / _COLUMNS_PER_ENTRY)
  - S.shape[0] → S.shape[1]
  - S.size / _COLUMNS_PER_ENTRY → S.size * _COLUMNS_PER_ENTRY
  - 'if entries >= _SPREAD_ENTRIES: → if False:'
  - entries >= _SPREAD_ENTRIES → entries > _SPREAD_ENTRIES
  - entries >= _SPREAD_ENTRIES → entries < _SPREAD_ENTRIES
  - 'if threads and entries >= _THREADED_ENTRIES: → if False:'
  - threads and entries >= _THREADED_ENTRIES → threads or entries >= _THREADED_ENTRIES
  - entries >= _THREADED_ENTRIES → entries > _THREADED_ENTRIES
  - entries >= _THREADED_ENTRIES → entries < _THREADED_ENTRIES
tiled_sums:
  The lengths are equal:
  - strict=True → strict=False
  - strict=True → strict=False (2)
_kernel_strip:
  Speed only:
  - dense(strip) if isinstance(support[0], np.ndarray) else strip → dense(strip)
  - dense(strip) if isinstance(support[0], np.ndarray) else strip → strip
