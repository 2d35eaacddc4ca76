"""Clocks, and what they ran on."""

import os
import platform
import time
from importlib.metadata import PackageNotFoundError, version

PACKAGES = ("numpy", "scipy", "numba", "scikit-learn", "scikit-learn-intelex", "cvxpy", "clarabel")
ROUNDS = 7
PATIENCE = 30.0  # seconds, after which no round is started
PAUSE = 0.3  # seconds, in which the last call's idle threads stop spinning


def timed(call):
    time.sleep(PAUSE)
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def race(ours, theirs):
    """The least time of each, and their answers. They take turns, as machines drift."""
    ours()
    times, start = [], time.perf_counter()
    while len(times) < ROUNDS and time.perf_counter() - start < PATIENCE:
        seconds, answers = zip(timed(ours), timed(theirs), strict=True)
        times.append(seconds)
    return tuple(map(min, zip(*times, strict=True))), *answers


def machine():
    packages = ", ".join(f"{name} {_version(name)}" for name in PACKAGES)
    processor = f"{os.cpu_count()} cores ({platform.machine()})"
    return f"{processor}, Python {platform.python_version()}, {packages}"


def _version(name):
    try:
        return version(name)
    except PackageNotFoundError:
        return "absent"
