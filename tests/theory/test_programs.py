import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from svmcheck.arithmetic.rational import is_psd, rationals
from svmcheck.theory import programs
from svmcheck.theory.programs import Program, identity, minimise, zeros


def exact(values):
    return rationals(np.array(values, dtype=float))


def small(*shape):
    return arrays(int, shape, elements=st.integers(-2, 2)).map(exact)


@given(small(2, 4), small(4), small(5, 4), small(4), small(5), st.integers(0, 4))
def test_the_minimum_of_a_degenerate_program_has_a_certificate(A, q, G, inside, room, free):
    # A box keeps it bounded, and it is feasible at a point where many constraints are tight.
    G = np.vstack([G, identity(4), -identity(4)])
    h = G @ abs(inside) - np.r_[abs(room), 3 + zeros(8)]
    z, value, multipliers = minimise(Program(A.T @ A, q, G, h, free))
    reduced = A.T @ A @ z + q - G.T @ multipliers
    assert min([*(G @ z - h), *multipliers, *z[free:], *reduced[free:]]) >= 0
    assert not reduced[:free].any()
    assert reduced @ z == multipliers @ (G @ z - h) == 0
    assert value == (A @ z) @ (A @ z) / 2 + q @ z


def test_an_infeasible_or_unbounded_program_has_no_minimum():
    assert minimise(Program(identity(1), zeros(1), exact([[1], [-1]]), exact([1, 0]), 1)) is None
    assert minimise(Program(zeros(1, 1), exact([1]), zeros(0, 1), zeros(0), 1)) is None


def test_the_smallest_ball_round_an_obtuse_triangle_stands_on_its_long_side():
    X = exact([[0, 0], [4, 0], [1, 1]])
    assert minimise(programs.enclosing_ball(X @ X.T)).value == -4


def test_the_nearest_point_of_a_hull_may_be_inside_an_edge():
    X, y = exact([[0, 0], [1, 0], [0, 2]]), exact([-1, 1, 1])
    assert minimise(programs.nearest_hull_points(X @ X.T, y)).value == fmpq(4, 5)


@pytest.mark.parametrize(
    ("K", "expected"),
    [
        ([[1, 1], [1, 1]], True),
        ([[0, 0], [0, 0]], True),
        ([[1, 1], [1, 1 - 2**-52]], False),
        ([[0, 0], [0, -1]], False),  # no leading minor is negative
        ([[-1, 0], [0, -1]], False),
        ([[1, 1], [0, 1]], False),
    ],
)
def test_is_psd(K, expected):
    assert is_psd(exact(K)) is expected
