"""From the failing examples of an item to the smallest one, with its cause."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from svmcheck.diagnosis import Diagnosis
from svmcheck.model.problem import Problem
from svmcheck.testing.suite.inquiry.consensus import EXAMINED, Consensus, rows_of
from svmcheck.testing.suite.inquiry.shrinking import complexity, shrunk
from svmcheck.testing.suite.trials import SolverUnderTest, Trial

_RERUNS = 8
_TRIES_IF_INTERMITTENT = 5

_STALE = Diagnosis(
    "stale_state",
    "the failure goes away in a new process",
    "Look for state that outlives a fit, such as a kernel cache, and clear it at the start.",
)
_STATE = (
    "It is intermittent: the first fit in a new process is not at fault, so the solver keeps "
    "state between fits. The snippet fails only after other fits."
)


@dataclass(frozen=True)
class Investigation:
    """
    Attributes:
        drawn: The example that was shrunk.
        largest: The largest example with the same cause.
        also: The other causes that fit most of the examined examples.
        confirmed: How many of those examples have the cause.
        evidence: Their rows, in all.
        passes_at: For a mere inaccuracy, a tolerance that all the failing examples meet.
        breach: How the smallest example's α is infeasible, whatever the cause of that.
    """

    smallest: Trial
    drawn: Trial
    largest: Trial
    intermittent: str | None = None
    also: tuple[str, ...] = ()
    confirmed: int = 0
    evidence: int = 0
    passes_at: float | None = None
    breach: Diagnosis | None = None


def investigations(
    solver: SolverUnderTest,
    failed: list[Trial],
    *,
    fixed_kernel: bool,
    counts: Callable[[Trial], bool] | None = None,
) -> Iterator[Investigation]:
    """One for each symptom. An infeasible α comes first, even one that only shrinking has met.

    An example is shrunk only to trials for which `counts` holds.
    """
    feasible = not any(trial.infeasible for trial in failed)
    for alike in by_symptom(failed):
        met: list[Trial] = []
        found = _investigated(solver, alike, fixed_kernel, counts, met)
        if feasible and (breaches := [trial for trial in met if trial.infeasible]):
            yield from investigations(solver, breaches, fixed_kernel=fixed_kernel)
        yield found


def by_symptom(failed: list[Trial]) -> list[list[Trial]]:
    """An infeasible α first, and then the commonest."""
    symptoms = dict.fromkeys(trial.symptom for trial in failed)
    groups = ([trial for trial in failed if trial.symptom == symptom] for symptom in symptoms)
    return sorted(groups, key=lambda alike: (not alike[0].infeasible, -len(alike)))


def as_it_stands(solver: SolverUnderTest, trial: Trial) -> Investigation:
    """Of one failed fit, which is not shrunk."""
    if not trial.alone:
        return Investigation(trial, trial, trial)
    return _concluded(solver, Consensus(solver, [trial]), trial, trial)


def _investigated(
    solver: SolverUnderTest,
    alike: list[Trial],
    fixed_kernel: bool,
    counts: Callable[[Trial], bool] | None,
    met: list[Trial],
) -> Investigation:
    """The dear tests are put to the end result, and to each step only if that fails them.

    `met` collects the trials on the way.
    """
    alike = sorted(alike, key=lambda trial: complexity(trial.problem))
    if not (alone := [trial for trial in alike if trial.alone]):
        return as_it_stands(solver, alike[0])
    consensus = Consensus(solver, alone[::-1])

    def sound(trial: Trial) -> bool:
        return consensus.clear(trial) and (counts is None or counts(trial))

    for same in (consensus.plausible, sound):
        drawn = next(filter(same, alone[:EXAMINED]), consensus.model.trial)
        if sound(smallest := _shrunk(solver, drawn, same, fixed_kernel, met)):
            break
    found = _concluded(solver, consensus, smallest, drawn)
    if smallest.kind == "hang":
        return found
    intermittent = _intermittence(solver, found.smallest)
    if intermittent is None and _needs_history(solver, found.smallest):  # twins are misled by that
        smallest = replace(found.smallest, diagnosis=_STALE)
        return Investigation(smallest, found.drawn, smallest, _STATE, breach=found.breach)
    return replace(found, intermittent=intermittent)


def _shrunk(
    solver: SolverUnderTest,
    drawn: Trial,
    same: Callable[[Trial], bool],
    fixed_kernel: bool,
    met: list[Trial],
) -> Trial:
    def again(problem: Problem, attempt: int = 0) -> Trial | None:
        met.append(trial := solver.trial(problem, drawn.seed + attempt))
        return trial if same(trial) else None

    steady = drawn.kind == "hang" or _failures(solver, drawn, same_seed=False) == _RERUNS
    tries = 1 if steady else _TRIES_IF_INTERMITTENT
    return shrunk(solver, drawn, again, tries=tries, fixed_kernel=fixed_kernel)


def _concluded(
    solver: SolverUnderTest, consensus: Consensus, smallest: Trial, drawn: Trial
) -> Investigation:
    found, confirming = consensus.found, consensus.confirming
    example = confirming[0]
    largest = replace(example.trial, diagnosis=found and example.causes[found.cause])
    smallest = replace(smallest, diagnosis=consensus.diagnosis(smallest))
    if found and not smallest.diagnosis:  # a generator of its own need not repeat an experiment
        smallest = drawn = largest
    breach = (smallest.infeasible,) if smallest.infeasible else ()
    return Investigation(
        smallest,
        drawn,
        largest,
        also=tuple(sorted(consensus.also - {smallest.cause})),
        confirmed=len(confirming),
        evidence=rows_of(confirming),
        passes_at=consensus.passes_at,
        breach=solver.judged(smallest.problem, smallest.seed, smallest.answer, breach).diagnosis,
    )


def _failures(solver: SolverUnderTest, trial: Trial, *, same_seed: bool) -> int:
    """How many of a few more fits fail. A solver that gives the same answer costs no check."""
    seeds = (trial.seed if same_seed else trial.seed + k for k in range(_RERUNS))
    return sum(solver.trial(trial.problem, seed).status == "fail" for seed in seeds)


def _intermittence(solver: SolverUnderTest, trial: Trial) -> str | None:
    failures = _failures(solver, trial, same_seed=False)
    if failures == _RERUNS:
        return None
    fact = f"It is intermittent: {failures} of {_RERUNS} more fits of this data failed."
    if _failures(solver, trial, same_seed=True) == _RERUNS:
        return f"{fact} The seed in the snippet repeats it."
    return (
        f"{fact} Seeding random and NumPy does not repeat it, so the solver has a generator of "
        "its own, or keeps state between fits."
    )


def _needs_history(solver: SolverUnderTest, trial: Trial) -> bool:
    """Whether a new process gets it right. That costs a start, so each symptom is tried once."""
    if trial.symptom not in solver.needs_history:
        solver.sandbox.start()
        solver.needs_history[trial.symptom] = (
            solver.trial(trial.problem, trial.seed).status != "fail"
        )
    return solver.needs_history[trial.symptom]
