"""The project's own solvers, tested as anyone's are."""

from functools import partial

import pytest

import svmcheck
from tests.solvers.routes import solve_by

pytestmark = pytest.mark.sweep(one_in=8)

test_auto = svmcheck.suite(
    svmcheck.solve, kernels=["linear", "poly"], hard_margin=True, weights=True, profile="harsh"
)
test_screened = svmcheck.suite(partial(solve_by, "screened"), profile="harsh")
test_compiled = svmcheck.suite(partial(solve_by, "compiled"), profile="harsh", timeout=60)
test_decomposed = svmcheck.suite(
    partial(solve_by, "decomposed"), kernels=["rbf"], profile="harsh", timeout=60
)
test_exact = svmcheck.suite(
    partial(svmcheck.solve, method="exact"),
    loss="squared_hinge",
    intercept="penalized",
    hard_margin=True,
    weights=True,
)
test_primal = svmcheck.suite(partial(svmcheck.solve, method="primal"), timeout=60)
test_dual = svmcheck.suite(partial(svmcheck.solve, method="dual"), kernels=["rbf"], timeout=60)
