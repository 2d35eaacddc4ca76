"""The sizes past which svmcheck stops trying, chosen to keep each step to seconds."""

SPECTRUM_ROWS = 2000
"""The most rows whose kernel matrix has its eigenvalues computed, or is asked of a callable."""

PROOF_ROWS = 10_000
"""The most rows whose kernel matrix is proven PSD, and so the most for which a callable's is
stored. It takes 800 MB, and the proof two more copies."""

FACTORINGS = 10
"""The most shifts that the proof tries. One or two are usual."""

REMEMBERED_PROOFS = 16
"""How many proofs about large matrices are kept, so that one audit makes none of them twice."""

RATIONAL_ENTRIES = 2**18
"""The most entries of X, or of the kernel matrix, that are held as rationals."""

RATIONAL_WORK = 2**24
"""The most multiplications spent on a rational kernel matrix."""

RATIONAL_FACTORS = 64
"""The most factors in a rational kernel value: its degree, or its columns for conjunctions."""

DENSE_ENTRIES = 2**24
"""The most entries for which sparse support vectors are made dense."""

IN_PLACE_ENTRIES = 2**21
"""From this size a dense X is worked on where it lies, with as few passes as can be."""

LENT_ENTRIES = 2**21
"""From this size, 16 MB, an audit reads the caller's float64 X in place and makes no copy."""

KEPT_ENTRIES = 2**19
"""While a pair of classes has no more than these 4 MB of X, it takes longer to word than to copy.
So the audit of such pairs keeps its own X, however large, and words them when they are read."""

FEW_CLASSES = 3
"""Up to here each pair is judged alone: of so few, most would be heard in full anyway."""

LONG_VECTOR = 2**11
"""From this length, a few more passes over a vector cost less than sorting or listing it."""

EXTENDED_WORK = 2**30
"""The most multiplications spent on a pass in long double, which has no BLAS."""

EXACT_ROWS = 200
"""The most rows for `solve(method="exact")`, and the most free vectors when `auto` turns to it."""

SMALL_ROWS = 64
"""Up to here a cold active-set start is quickest, and `auto` lets the exact solver finish."""

EXACT_WORK = 2**25
"""Past SMALL_ROWS, `auto` gives the exact solver this many units: rows × free vectors² a step."""

REFINED_REACH = 4
REFINED_ROWS = 2**16
"""To refine a float answer: how many times RATIONAL_ENTRIES and RATIONAL_WORK are allowed, and the
most rows. It takes only a few products in rationals."""

REFINED_WORK = 2**24
"""The operations on rationals, about five seconds of them, after which refinement stops."""

GRAM_ROWS = 5000
"""The most rows for which a solver stores the kernel matrix."""

FACE_BYTES = 2**29
"""The kernel values that a solver keeps of more rows than that: all those of 16,000, in float32."""

COMPILED_ROWS = 1000
"""Up to here a kernel problem is solved before Numba would have loaded."""

THREADED_RANK = 2000
"""Past this side, a solver's linear systems get BLAS's own threads."""

FEATURE_COLUMNS = 2000
FEATURE_ENTRIES = 2**27
"""The widest X on which a linear problem is solved through w, and the largest sparse one."""

EXPLAIN_WORK = 2**32
"""The largest rows × rank² at which `check` solves only to explain a failure."""

ROUGH_WORK = 2**24
"""Past this rows × rank², about 10 ms of solving, a pass of w alone may rest on a rough witness."""

REFERENCE_ROWS = 50_000
"""The most rows of a kernel problem that `check` solves unasked, because its verdict needs that."""

EXPLAIN_PASS = 2**24
"""The most kernel values that are computed only to say how far a repair of α would move f."""

ASSIGNMENTS = 2**16
"""The most ways of giving labels to unsigned support vectors that are compared."""

PROBES = 16
"""How many probe rows lie between the training rows, and how many more near them."""

PROBED_COLUMNS = 1000
"""The widest X for which a linear model is probed along every axis, and its w recovered."""

RECOVERY_ROWS = 2000
"""The most rows for which a kernel expansion is recovered from scores."""

RECOVERY_ENTRIES = 2**24
"""The most entries of X for which w is recovered from scores."""

ANCHOR_ROWS = 256
"""How many rows near the boundary a probe's label is reached from."""

CONFIRMED_ROWS = 256
"""The most rows on which a library's own estimator is asked for its own outputs."""

CONFIRMING_WORK = 2**20
FEW_CONFIRMED_ROWS = 32
"""The multiplications that it may spend on them. Past that, a kernel model gets one row in 256, and
no fewer than these few. A linear one, whose audit is far quicker, may get as few as two."""

INTERPRETED_KERNEL_VALUES = 2**21
"""The most kernel values that ONNX's evaluator in plain Python is asked for, at about 5 µs each."""

WORST_ROWS = 5
"""How many offending rows are named."""

CLASSES = 2**12
"""The most classes in a model file. One against one, they make eight million functions."""

FILE_BYTES = 2**32
"""The largest model or data file, once it is unpacked."""

IMPACT_SOLVES = 64
"""The most passing parts that are solved unasked, to say what a failure beside them changes."""

SUMMED_VECTORS = 128
"""Past this many support vectors, a linear `SVC` is asked about all rows through their sums."""

PROBABILITY_ROWS = 2048
"""The most rows on which a model's probabilities are compared with its labels."""

REFIT_SECONDS = 60.0
"""What `better_settings` spends by default: about as long as one waits at a prompt."""
