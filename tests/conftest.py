"""Settings for all tests, and the choice between the everyday run and `--full`."""

import gc
import math
import os
import zlib
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis.strategies import none

# The tests load onnxruntime themselves too, and it would report that to its maker.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Seeded, so that a run can be repeated; no deadline, so that a busy machine fails nothing.
settings.register_profile(
    "svmcheck-tests",
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("svmcheck-tests")


@pytest.fixture(scope="session", autouse=True)
def _options_stay_in_this_run():
    """Some tests run pytest on projects of their own, which know nothing of `--full`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTEST_ADDOPTS", raising=False)
        yield


def pytest_runtest_setup():
    # An estimator without a random_state draws from here, and a lucky SGD would pass its audit.
    np.random.seed(0)  # noqa: NPY002


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="Also run slow tests, and whole sweeps.")


def pytest_collection_modifyitems(config, items):
    by_name = config.option.keyword or any("::" in argument for argument in config.args)
    if not (config.getoption("full") or by_name):
        left_out = _left_out(items)
        config.hook.pytest_deselected(items=[item for item in items if item in left_out])
        items[:] = [item for item in items if item not in left_out]


def _left_out(items):
    """A sample by hash is the same in every process, and does not fall in step with a grid."""
    left_out, sweeps = set(), defaultdict(list)
    for item in items:
        if item.get_closest_marker("slow"):
            left_out.add(item)
        elif sweep := item.get_closest_marker("sweep"):
            sweeps[item.path, item.originalname, sweep.kwargs["one_in"]].append(item)
    for (*_, one_in), cases in sweeps.items():
        cases.sort(key=lambda item: zlib.crc32(item.name.encode()))
        left_out.update(cases[math.ceil(len(cases) / one_in) :])
    return left_out


def pytest_collection_finish():
    # On its first run Hypothesis looks for what refers to its generator, and misses frozen objects.
    given(none())(lambda value: None)()
    gc.freeze()  # or each full collection walks all that the libraries made on import
