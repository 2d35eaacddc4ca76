"""Send a small problem down the route of a large one, by lowering the sizes at which they part."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import svmcheck

SCREENED = {"solvers.floats.SMALL_ROWS": 0, "solvers.newton._LEAST_ROWS": 1}
COMPILED = SCREENED | {
    "solvers.floats.COMPILED_ROWS": 0,
    "solvers.matrices.COMPILED_ROWS": 0,
    "limits.FEATURE_COLUMNS": 0,
}
DECOMPOSED = COMPILED | {
    "limits.GRAM_ROWS": 0,
    "solvers.decomposition.GRAM_ROWS": 16,
    "solvers.decomposition._FIRST_ROWS": 4,
}
ROUTES = {"screened": SCREENED, "compiled": COMPILED, "decomposed": DECOMPOSED}


@contextmanager
def route_taken(route):
    with ExitStack() as stack:
        for name, value in ROUTES[route].items():
            stack.enter_context(patch(f"svmcheck.{name}", value))
        yield


def solve_by(route, problem):
    with route_taken(route):
        return svmcheck.solve(problem)
