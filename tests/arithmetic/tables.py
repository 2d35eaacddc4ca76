"""Numbers and kernels that the tests of the arithmetic share."""

import numpy as np

from svmcheck import Kernel

RBF = Kernel("rbf", gamma=0.3)
POLY = Kernel("poly", gamma=0.3, degree=3, coef0=0.7)


def waves(*shape, phase=1):
    """Numbers of no pattern, which unlike a random stream no library can change."""
    return np.sin(phase * np.arange(1, np.prod(shape) + 1) ** 1.5).reshape(shape)
