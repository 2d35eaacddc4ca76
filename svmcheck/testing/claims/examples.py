"""The strategy that draws a claim's examples."""

from collections.abc import Callable

from hypothesis import strategies as st

from svmcheck import strategies
from svmcheck.model.problem import Problem
from svmcheck.testing.search import SEEDS
from svmcheck.theory.claim import Data, Example

_PROBLEMS: dict[str, Callable[..., st.SearchStrategy[Problem]]] = {
    "separable": strategies.separable_problems,
    "overlapping": strategies.overlapping_problems,
    "degenerate": strategies.degenerate_problems,
    "any": strategies.problems,
}


def examples(data: Data) -> st.SearchStrategy[Example]:
    problems = _PROBLEMS[data.kind](
        max_size=data.max_size,
        max_features=data.max_features,
        C=None if data.C is None else st.sampled_from(data.C),
        kernels=st.sampled_from(data.kernels),
    )
    return st.builds(Example, problems, SEEDS)
