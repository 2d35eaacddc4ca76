"""Problems that several test modules share."""

import math

import numpy as np
from hypothesis import strategies as st

from svmcheck import Kernel, Problem, strategies

RATIONAL_KERNELS = [
    Kernel("linear"),
    Kernel("poly", degree=2, coef0=1),
    Kernel("poly", gamma=0.3, degree=3, coef0=0.7),
    Kernel("conjunctions"),
]
LOSSES = ["hinge", "squared_hinge"]
INTERCEPTS = ["free", "none", "penalized"]


def blobs(n=40, d=2, apart=1.0, seed=0):
    """Two unbalanced Gaussian classes, off the origin. They overlap unless far apart."""
    rng = np.random.default_rng(seed)
    y = np.where(np.arange(n) % 3 == 0, 1, -1)
    return rng.normal(size=(n, d)) + apart * y[:, None] / math.sqrt(d) + 0.5, y


def overlapping(**settings):
    return Problem(*blobs(), **settings)


def separable(**settings):
    return Problem(*blobs(apart=4), **{"C": math.inf} | settings)


def every_form(kernels=RATIONAL_KERNELS):
    """Generated problems that have a solution, of every loss, intercept and weighting."""
    settings = {
        "kernels": st.sampled_from(kernels),
        "losses": st.sampled_from(LOSSES),
        "intercepts": st.sampled_from(INTERCEPTS),
        "weighted": st.booleans(),
    }
    soft = strategies.problems(C=st.sampled_from([1.0, 0.1, 30.0, 1e-6, 1e8]), **settings)
    return soft | strategies.separable_problems(C=st.just(math.inf), **settings)
