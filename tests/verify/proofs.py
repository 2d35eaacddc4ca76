"""Proofs of tiny problems whose optima are worked out on paper.

tol is 1/64, so that its root, and with it every threshold, is a float.
"""

import pytest

from svmcheck.verify import NotProven, verify

TOL, STEP = 1 / 64, 2**-40
LINE = [[-1], [1]]
PLANE = [[-1, 0], [1, 0]]  # the rows say nothing of the second weight
UNBOUNDED = ["-Infinity", "Infinity"]


def case(X, y, witness, **problem):
    """It claims nothing yet."""
    proof = {"version": 1, "verdict": "fail", "theorem": None, "tol": TOL, "witness": witness}
    return {"X": X, "y": y, "problem": problem, "proof": proof | {"objective_bounds": UNBOUNDED}}


def pair(alpha=0.5, v=1, X=PLANE, C=10, **problem):
    """Two points. With C ≥ ½ the optimum is w = 1, b = 0, α = ½; below that α = C and w = 2C."""
    return case(X, [0, 1], {"alpha": [alpha, alpha], "w": [v, 0][: len(X[0])]}, C=C, **problem)


def tube(t, alpha, **problem):
    """A regression through (−1, −t) and (1, t), with w = 2α."""
    witness = {"alpha": [0, alpha, alpha, 0], "w": [2 * alpha, 0]}
    return case(PLANE, [-t, t], witness, kind="regression", **problem)


def one_class(X, alpha, v, nu=0.5):
    return case(X, None, {"alpha": alpha, "w": v}, kind="one_class", nu=nu)


def claiming(document, **claims):
    return document | {"proof": document["proof"] | claims}


def witnessed(document, **witness):
    return claiming(document, witness=document["proof"]["witness"] | witness)


def bounded(document, low, high):
    return claiming(document, objective_bounds=[low, high])


def forward(document, **solution):
    return claiming(document, verdict="pass", theorem="forward") | {"solution": solution}


def backward(document, nearby=None, **solution):
    """By default α′ is the witness's α, and the solution's alpha is α′."""
    nearby, n = nearby or document["proof"]["witness"]["alpha"], len(document["X"])
    signed = [a - b for a, b in zip(nearby[:n], nearby[n:] or [0] * n, strict=True)]
    document, solution = witnessed(document, nearby=nearby), {"alpha": signed} | solution
    return claiming(document, verdict="pass", theorem="backward") | {"solution": solution}


def rejected(document, clause):
    with pytest.raises(NotProven, match=clause):
        verify(document)


def holds_up_to(limit, proof, clause, step=STEP):
    """The proof holds at the limit, and a step further from 0 it does not."""
    verify(proof(limit))
    rejected(proof(limit + (step if limit > 0 else -step)), clause)
