"""The Hessian of the dual, Mᵢⱼ = yᵢyⱼK(xᵢ, xⱼ), is positive semi-definite, because

    vᵀMv = ‖Σ vᵢyᵢφ(xᵢ)‖² ≥ 0   for every v.

So the dual is concave, and its KKT points are its maxima. That needs K to be a kernel.
"""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from svmcheck import Kernel, Problem, Solution, strategies
from tests.textbook import BY_HAND, RATIONAL_KERNELS, ROUNDING, finding

RBF = st.sampled_from([Kernel("rbf", gamma=gamma) for gamma in (1, 1 / 16, 4)])


@given(strategies.problems(kernels=RATIONAL_KERNELS | RBF))
def test_m_has_no_negative_eigenvalue(problem):
    X, y = problem.X, problem.y
    M = np.outer(y, y) * problem.kernel(X, X)

    # Mᵢⱼ errs by at most ROUNDING·√(MᵢᵢMⱼⱼ), a matrix whose norm is ROUNDING·trace(M). By Weyl's
    # inequality no eigenvalue moves further. The eigensolver's backward error is allowed as much.
    assert np.linalg.eigvalsh(M).min() >= -2 * ROUNDING * np.trace(M)


@given(strategies.problems(), st.data())
def test_its_quadratic_form_is_a_squared_length(problem, data):
    X, y = problem.X, problem.y
    v = np.array([data.draw(st.integers(-9, 9)) for _ in y])
    M = np.outer(y, y) * problem.kernel(X, X)
    w = (v * y) @ X

    sizes = np.abs(v) @ np.abs(X)
    assert abs(v @ M @ v - w @ w) <= ROUNDING * (sizes @ sizes)


def test_the_sigmoid_is_no_kernel_and_check_says_so():
    """On the points 1 and 2, tanh(1 + x·v) has the determinant tanh 2·tanh 5 − tanh² 3 < 0."""
    x, y = np.array([1.0, 2.0]), np.array([-1, 1])
    M = np.outer(y, y) * np.tanh(1 + np.outer(x, x))
    assert np.linalg.eigvalsh(M).min() < -0.01

    problem = Problem(x[:, None], y, kernel=Kernel("sigmoid", gamma=1, coef0=1))
    assert finding("psd", problem, Solution(alpha=[1, 1], b=0)) == "fail"
    assert finding("psd", BY_HAND, Solution(alpha=[2, 2, 0], b=-1)) == "pass"
