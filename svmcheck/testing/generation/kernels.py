"""The kernels for which data can be constructed."""

from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.model.kernel import Kernel, is_psd_by_theorem


def usable(kernel: Any) -> Kernel:
    """The constructions rest on a convex problem whose f can follow a hyperplane."""
    if not isinstance(kernel, Kernel):
        raise InputError(f"kernels must draw Kernel objects, but drew {kernel!r:.60}.")
    constant = (kernel.name in ("poly", "rbf") and kernel.gamma == 0) or (
        kernel.name == "poly" and kernel.degree == 0
    )
    if constant or not is_psd_by_theorem(kernel):
        raise InputError(
            f"Nothing can be promised about data under {kernel!r}. Use linear, conjunctions, rbf "
            "with gamma > 0, or poly with gamma > 0, coef0 ≥ 0 and a whole degree of at least 1."
        )
    return kernel
