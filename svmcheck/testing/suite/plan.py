"""From an author's declarations to the items that apply, and to their examples."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from random import Random
from typing import Any

from svmcheck.arithmetic.form import Form
from svmcheck.model.arrays import as_number, dense
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, changed, form_of
from svmcheck.testing.generation.formulations import NU_SVC, WITH_C, formulation_of
from svmcheck.testing.generation.nu import below
from svmcheck.testing.search import search
from svmcheck.testing.suite.claims import CLAIMS, SolverClaim
from svmcheck.testing.suite.examples.coverage import Coverage, KernelChoice, coverage_of
from svmcheck.testing.suite.examples.families import FAMILIES
from svmcheck.testing.suite.examples.family import DataFamily
from svmcheck.testing.suite.examples.profiles import Profile, profile_named
from svmcheck.testing.suite.examples.reference import fingerprint
from svmcheck.testing.suite.process.solver import DEFAULT_TIMEOUT
from svmcheck.testing.suite.records import Setup

MAX_TIMEOUT = 86_400.0

_DRAWS_PER_EXAMPLE = 10  # Hypothesis repeats itself, and a profile admits only some draws
_SHARES_OF_LARGEST_NU = (0.7, 0.9)
_SEEDS = 10**6
_ITEMS_REMEMBERED = 512


@dataclass(frozen=True)
class Item:
    claim: SolverClaim
    family: DataFamily
    kernel: KernelChoice

    @property
    def id(self) -> str:
        return f"{self.claim.id}-{self.family.name}-{self.kernel.label}"


@dataclass(frozen=True)
class Plan:
    coverage: Coverage
    profile: Profile
    seed: int
    timeout: float
    known_failures: dict[str, str]

    @cached_property
    def items(self) -> tuple[Item, ...]:
        return tuple(
            Item(claim, FAMILIES[name], kernel)
            for kernel in self.coverage.kernels
            for claim in CLAIMS
            if self.coverage.formulation in claim.formulations
            if claim.applies(self.coverage, kernel) and claim.id not in self.profile.waived
            for name in claim.families
            if FAMILIES[name] in self.profile.families
            if FAMILIES[name].applies(self.coverage, kernel)
        )

    def examples(self, item: Item) -> tuple[tuple[Problem, int], ...]:
        """Distinct problems that the profile admits, each with a seed for the solver."""
        return _examples(item, replace(self.coverage, kernels=()), self.profile, self.seed)

    def setup(self, name: str, target: str, command: str) -> Setup:
        coverage = self.coverage
        return Setup(
            name=name,
            target=target,
            command=command,
            kernels=tuple(kernel.label for kernel in coverage.kernels),
            loss=coverage.loss,
            intercept=coverage.intercept,
            hard_margin=coverage.hard_margin,
            weights=coverage.weights,
            profile=self.profile.name,
            seed=self.seed,
            tol=self.profile.tol,
            timeout=self.timeout,
            known_failures=self.known_failures,
            planned_items=len(self.items),
            kind=coverage.kind,
            nu=coverage.nu,
            multiclass=coverage.multiclass,
        )


def plan_of(
    profile: Any = "standard",
    seed: Any = 0,
    timeout: Any = DEFAULT_TIMEOUT,
    known_failures: Any = None,
    tol: Any = None,
    **covered: Any,
) -> Plan:
    if isinstance(seed, bool) or not isinstance(seed, int):
        raise InputError(f"seed must be a whole number, not {seed!r:.60}.")
    if not 0 < as_number(timeout, "timeout") <= MAX_TIMEOUT:
        raise InputError(f"timeout must be above 0 and at most {MAX_TIMEOUT:g} s, not {timeout}.")
    known = _known(known_failures)
    return Plan(coverage_of(**covered), profile_named(profile, tol), seed, float(timeout), known)


def _known(listed: Any) -> dict[str, str]:
    listed = {} if listed is None else listed
    if isinstance(listed, Mapping) and all(
        isinstance(text, str) and text.strip() for entry in listed.items() for text in entry
    ):
        return dict(listed)
    raise InputError(
        "known_failures must map each pattern to its reason, as in "
        f"{{'*-rescaled-*': 'uses a fixed cut-off'}}; not {listed!r:.60}."
    )


@lru_cache(_ITEMS_REMEMBERED)
def _examples(
    item: Item, coverage: Coverage, profile: Profile, seed: int
) -> tuple[tuple[Problem, int], ...]:
    """Drawing costs more than fitting and checking, so solvers that are tested alike share it."""
    random, wanted = Random(f"{item.id} {seed}"), item.claim.examples
    seen: set[str] = set()
    problems: list[Problem] = []

    def enough(drawn: Problem) -> bool:
        if len(problems) < wanted and (key := _identity(drawn)) not in seen:
            seen.add(key)
            for problem in _ever_softer(drawn, item, profile):
                if all(map(profile.admits, item.claim.fitted(problem))):
                    problems.append(problem)
                    break
        return len(problems) == wanted

    strategy = item.family.problems(coverage, item.kernel)
    search(strategy, enough, _DRAWS_PER_EXAMPLE * wanted, random, shrink=False)
    return tuple((problem, random.randrange(_SEEDS)) for problem in problems)


def _identity(problem: Problem) -> str:
    """Given an ε or a ν to vary, Hypothesis spends a third of its draws on its simplest data."""
    if form_of(problem):
        return repr([dense(problem.X).tolist(), problem.y.tolist(), problem.sample_weight.tolist()])
    return fingerprint(problem)


def _ever_softer(drawn: Problem, item: Item, profile: Profile) -> Iterator[Problem]:
    """A smaller C makes a problem less stiff, and so does a larger ν in classification."""
    posed, form = profile.posed(drawn), formulation_of(drawn)
    keeps_C = item.family.separable or form not in WITH_C
    yield posed if keeps_C else _softened(posed, item.claim, profile)
    if form is NU_SVC and not item.family.construction.parameter:
        for share in _SHARES_OF_LARGEST_NU:
            if (nu := below(Form(drawn).largest_nu, share)) > (drawn.nu or 0.0):
                yield profile.posed(changed(drawn, nu=nu))


def _softened(problem: Problem, claim: SolverClaim, profile: Profile) -> Problem:
    """C halved until the profile admits any α that it allows."""
    excess = max(map(profile.excess, claim.fitted(problem))) if problem.C < math.inf else 0
    return (
        changed(problem, C=problem.C / 2 ** math.ceil(math.log2(excess))) if excess > 1 else problem
    )
