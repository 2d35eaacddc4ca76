"""The thresholds and budgets of the diagnosis. None of them can change a verdict."""

from svmcheck.tolerances import FLOAT32_ROUNDOFF, MUCH_NEARER

# Telling a cause from a coincidence.

GAIN = MUCH_NEARER
"""The factor by which a hypothesis must shrink the miss, times itself for each fitted number.

Passing is not enough: a model that misses by 1.2·tol passes many neighbouring problems. A stray
error lands this near a given point once in GAIN² times, and equally often within 1/GAIN² of a
curve. Sound solvers stop at tol/10, so a fixed hypothesis is
confirmed for any failure of theirs, and a fitted one from 1.6·tol.
"""

LONE_GAIN = GAIN**4
"""The same where only one number of the model is left over to test a fit with.

Along one degree of freedom, chance lands this near once in 256 times.
"""

CLOSE_FIT = 0.1
"""In units of tol, the miss that a sound solver leaves: LIBSVM's 1e-3. A search stops here."""

EXACT_FIT = CLOSE_FIT / 10
"""In units of tol, the miss below which fits count as equally good."""

RIVAL_MISS = 10.0
"""A hypothesis that misses by this many times more than one already confirmed is no rival."""

BEYOND_ROUNDING = 16 * FLOAT32_ROUNDOFF
"""The relative change that a few float32 steps, or printing seven digits, can make."""

ALIGNED = 0.9
"""The correlation with the optimal scores from which a function points the right way.

The part of f that the optimum does not explain is then under a fifth of its variance.
"""

UNLIKE = 0.5
"""The distance from the optimum, in deviations of f, from which a model is another function. Only
the optima of neighbouring problems lie near enough for a loose fit to hit one by chance."""

STOP_AHEAD = 1000
"""How far below the miss that a pass allows a solver is told to stop. A stiff problem magnifies
what it leaves up to 200 times, and SMO pays for further digits only linearly."""

# Screens. They can lose a diagnosis, but never make one.

SCREEN_SLACK = 2.0
"""How much more a screen allows than the confirmation does, since it only estimates the miss."""

SCREEN_ROWS = 64
"""The rows on which KKT conditions are screened: at 20,000 rows, 0.3% of a pass."""

# Budgets.

SMALL_WORK = 2**24
"""Up to this many multiplications, a pass or a step of a solve takes milliseconds."""

SMALL_BUDGET = 48
LARGE_BUDGET = 8
"""The most solves, or judgements on all rows, in one diagnosis: up to SMALL_WORK, and beyond."""

SEARCH_SOLVES = 10
"""The most solves spent on one unknown number. Brent's method gains half a digit or more each."""
