"""Tasks for workers to import, and what every back end must do with a model."""

import os
import threading
import time
from contextlib import suppress

import numpy as np
import psutil

import svmcheck
from svmcheck.runtime import parallel

PATIENCE = 120
"""Seconds after which something counts as hung."""


def place(shared, task):
    return os.getpid(), threading.get_ident()


def nested_places(shared, task):
    with parallel.workers(2):
        inner = parallel.spread(place, range(4), None, description="", threads=task % 2 == 0)
    return {place(shared, task), *inner}


def refuse(shared, task):
    if task == 3:
        raise svmcheck.InputError("Task 3 is bad. Mend it.")
    return task


def soon(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def survivors(processes):
    """Those that do not end by themselves. They are killed, so that a test leaves none behind."""

    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    soon(lambda: not any(map(alive, processes)))
    left = list(filter(alive, processes))
    for process in left:
        process.kill()
    return left


def three_classes():
    from sklearn.datasets import load_iris
    from sklearn.svm import SVC

    X, y = load_iris(return_X_y=True)
    y = np.array(["a", "b", "c"])[y]
    return SVC().fit(X, y), X, y


def assert_same_answer(ours, local):
    """Both enclose the optimum, so they must meet. Another BLAS may round differently."""
    assert (ours.verdict, ours.cause) == (local.verdict, local.cause)
    assert ours.objective_bounds.low <= local.objective_bounds.high
    assert local.objective_bounds.low <= ours.objective_bounds.high
    np.testing.assert_allclose(ours.objective_bounds, local.objective_bounds, rtol=1e-9)
    assert [part.problem for part in ours.parts] == [part.problem for part in local.parts]
    for one, other in zip(ours.parts or [ours], local.parts or [local], strict=True):
        np.testing.assert_allclose(one.slack, other.slack, rtol=0, atol=1e-9)
