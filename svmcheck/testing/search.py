"""Draw examples with Hypothesis, whatever settings the user's project has loaded."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from random import Random
from typing import TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import NoSuchExample

T = TypeVar("T")

# Hypothesis mixes integers of 100 and more from whatever source files are loaded into its draws.
# A seed made of smaller digits is the same in every process.
_DIGITS = st.integers(0, 99)
SEEDS = st.builds(lambda a, b, c: (a * 100 + b) * 100 + c, _DIGITS, _DIGITS, _DIGITS)


def search(
    examples: st.SearchStrategy[T],
    is_wanted: Callable[[T], bool],
    count: int,
    random: Random,
    *,
    shrink: bool = True,
) -> None:
    """Try up to `count` examples. If one is wanted, the last tried is the smallest such found."""
    options = settings(
        max_examples=count,
        phases=(Phase.generate, Phase.shrink) if shrink else (Phase.generate,),
        backend="hypothesis",
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with _temporary_storage(), suppress(NoSuchExample):
        find(examples, is_wanted, settings=options, random=random)


@contextmanager
def _temporary_storage() -> Iterator[None]:
    """Even with no database, Hypothesis writes caches into the working directory."""
    home = storage_directory(intent_to_write=False)
    with tempfile.TemporaryDirectory(prefix="svmcheck-") as directory:
        set_hypothesis_home_dir(directory)
        try:
            yield
        finally:
            set_hypothesis_home_dir(home.path)
