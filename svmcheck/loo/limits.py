"""The sizes at which leave-one-out changes its method, or stops."""

KERNEL_ROWS = 20_000
"""The most rows whose kernel matrix is stored: 3.2 GB."""

PLAIN_ROWS = 256
"""Up to here the refits are made one by one, which ends sooner than Numba loads."""

FACE_ROWS = 8192
"""The most free support vectors in the tableau of a stored matrix. With the next: 680 MB."""

NEAR_ROWS = 1024
NEAR_PER_FREE = 4
"""The most rows at a bound that it holds as well, nearest their margins first, and how many for
each free support vector. Few paths reach a row that is further off."""

FEATURE_FACE_ROWS = 2048
"""FACE_ROWS where no matrix is stored. Only the squared hinge has a face so far past its rank."""

FACTORED_ROWS = 2500
"""The largest face of a stored matrix that a single refit factors anew at every step."""

PATH_WORK = 2**30
"""The most for rows of the tableau × pivots², the cost of one path: a fraction of a second."""

SMO_STEPS_PER_ROW = 10
"""SMO gets this many steps for each row and each goal. A few are usual, even from a cold start."""

BATCH_FOLDS = 128
BATCH_ENTRIES = 2**21
"""The most folds in a batch, enough for BLAS to reach its peak, and the most folds × rows."""

FEATURE_BATCH_ENTRIES = 2**17
"""BATCH_ENTRIES where no matrix is stored. Products are then cheap, and the cache matters more."""

SPLIT_ROWS = 1000
"""Past this the full fit's RBF scores are taken once in higher precision, for all the proofs."""
