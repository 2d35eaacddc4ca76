"""The quadratic programs that the claims compare the SVM with, as a textbook writes them."""

import numpy as np

from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.theory.quadratic import Program, identity, ones, zeros


def slack_form(P: Rationals, Phi: Rationals, y: Rationals, C: Rational | None) -> Program:
    """Minimise ½wᵀPw + CΣξ over (w, b, ξ ≥ 0), with y(Φw + b) + ξ ≥ 1. With no C there is no ξ."""
    n, d = Phi.shape
    slacks = 0 if C is None else n
    curvature = zeros(d + 1 + slacks, d + 1 + slacks)
    curvature[:d, :d] = P
    prices = np.r_[zeros(d + 1), ones(slacks) * C]
    margins = np.column_stack([y[:, None] * Phi, y, identity(n)[:, :slacks]])
    return Program(curvature, prices, margins, ones(n), free=d + 1)


def projection(x: Rationals, w: Rationals, b: Rational) -> Program:
    """Minimise ½‖p − x‖² over p, less a constant, with w·p + b = 0."""
    return Program(identity(len(x)), -x, *_equalities(w[None, :], -b * ones(1)), free=len(x))


def nearest_hull_points(K: Rationals, y: Rationals) -> Program:
    """Minimise ‖Σ λᵢyᵢφ(xᵢ)‖² over λ ≥ 0 that sum to 1 in each class: the hulls' distance²."""
    classes = np.array([(1 + y) / 2, (1 - y) / 2])
    return Program(2 * np.outer(y, y) * K, zeros(len(y)), *_equalities(classes, ones(2)))


def enclosing_ball(K: Rationals) -> Program:
    """Minimise λᵀKλ − Σ λᵢKᵢᵢ over the simplex. The value is −R², for the smallest ball."""
    return Program(2 * K, -K.diagonal(), *_equalities(ones(1, len(K)), ones(1)))


def lagrangian(X: Rationals, y: Rationals, alpha: Rationals) -> Program:
    """Minimise ½‖w‖² − Σ αᵢyᵢ(w·xᵢ + b) over all (w, b). The Lagrangian is this plus Σα."""
    d = X.shape[1]
    curvature = identity(d + 1)
    curvature[d, d] *= 0
    return Program(curvature, -(alpha * y) @ with_ones(X), zeros(0, d + 1), zeros(0), free=d + 1)


def shortest_in_box(g: Rationals, A: Rationals) -> Program:
    """Minimise ‖g + Aᵀt‖² − ‖g‖² over 0 ≤ t ≤ 1."""
    return Program(2 * A @ A.T, 2 * A @ g, -identity(len(A)), -ones(len(A)))


def with_ones(X: Rationals) -> Rationals:
    """The rows (x, 1), on which b is one more weight."""
    return np.column_stack([X, ones(len(X))])


def _equalities(A: Rationals, c: Rationals) -> tuple[Rationals, Rationals]:
    """Az = c, as two inequalities."""
    return np.vstack([A, -A]), np.r_[c, -c]
