"""From the failing examples of an item to the smallest one, with its cause."""

from collections import Counter
from dataclasses import dataclass, replace

from svmcheck.model.problem import Problem
from svmcheck.testing.suite.shrinking import complexity, shrunk
from svmcheck.testing.suite.trials import SolverUnderTest, Trial

VAGUE_CAUSES = ("not_converged", "unexplained")

_DIAGNOSED = 3  # the largest examples, on which a cause is least likely to fit by chance
_RERUNS = 8
_TRIES_IF_INTERMITTENT = 5


@dataclass(frozen=True)
class Investigation:
    """
    Attributes:
        drawn: The example that was shrunk.
        largest: The largest example with the same cause.
    """

    smallest: Trial
    drawn: Trial
    largest: Trial
    intermittent: str | None = None


def investigate(
    solver: SolverUnderTest, failed: list[Trial], *, fixed_kernel: bool
) -> Investigation:
    symptom = Counter(trial.symptom for trial in failed).most_common(1)[0][0]
    alike = [trial for trial in failed if trial.symptom == symptom]
    alike = [trial for trial in alike if trial.alone] or alike
    alike.sort(key=lambda trial: complexity(trial.problem))
    largest, cause = _common_cause(solver, alike)
    causes = () if cause is None else (cause,)

    def same(trial: Trial) -> bool:
        return trial.symptom == symptom and (cause is None or trial.cause == cause)

    drawn = next(filter(same, (_diagnosed(solver, trial, causes) for trial in alike)), largest)

    def again(problem: Problem, attempt: int = 0) -> Trial | None:
        trial = solver.trial(problem, drawn.seed + attempt, causes)
        return trial if same(trial) else None

    if not drawn.alone:
        return Investigation(drawn, drawn, largest)
    hangs = drawn.kind == "hang"
    steady = hangs or _failures(solver, drawn, same_seed=False) == _RERUNS
    tries = 1 if steady else _TRIES_IF_INTERMITTENT
    smallest = shrunk(solver, drawn, again, tries=tries, fixed_kernel=fixed_kernel)
    intermittent = None if hangs else _intermittence(solver, smallest)
    smallest = _diagnosed(solver, smallest, causes or VAGUE_CAUSES)
    return Investigation(smallest, drawn, largest, intermittent)


def _common_cause(solver: SolverUnderTest, alike: list[Trial]) -> tuple[Trial, str | None]:
    """A definite cause that most of the largest examples share, and the largest that has it."""
    diagnosed = [_diagnosed(solver, trial, None) for trial in alike[::-1][:_DIAGNOSED]]
    cause, count = Counter(trial.cause for trial in diagnosed).most_common(1)[0]
    if cause in VAGUE_CAUSES or 2 * count <= len(diagnosed):
        return diagnosed[0], None
    return next(trial for trial in diagnosed if trial.cause == cause), cause


def _diagnosed(solver: SolverUnderTest, trial: Trial, causes: tuple[str, ...] | None) -> Trial:
    if trial.result is None:
        return trial
    return replace(
        trial, result=solver.judged(trial.problem, trial.seed, trial.answer, causes).result
    )


def _failures(solver: SolverUnderTest, trial: Trial, *, same_seed: bool) -> int:
    """How many of a few more fits fail. A solver that gives the same answer costs no check."""
    seeds = (trial.seed if same_seed else trial.seed + k for k in range(_RERUNS))
    return sum(solver.trial(trial.problem, seed).status == "fail" for seed in seeds)


def _intermittence(solver: SolverUnderTest, trial: Trial) -> str | None:
    failures = _failures(solver, trial, same_seed=False)
    if failures == _RERUNS:
        return _needs_history(solver, trial)
    fact = f"It is intermittent: {failures} of {_RERUNS} more fits of this data failed."
    if _failures(solver, trial, same_seed=True) == _RERUNS:
        return f"{fact} The seed in the snippet repeats it."
    return (
        f"{fact} Seeding random and NumPy does not repeat it, so the solver has a generator of "
        "its own, or keeps state between fits."
    )


def _needs_history(solver: SolverUnderTest, trial: Trial) -> str | None:
    """Whether a new process gets it right. That costs a start, so each symptom is tried once."""
    if trial.symptom not in solver.needs_history:
        solver.sandbox.start()
        solver.needs_history[trial.symptom] = (
            solver.trial(trial.problem, trial.seed).status != "fail"
        )
    if not solver.needs_history[trial.symptom]:
        return None
    return (
        "It is intermittent: the first fit in a new process is not at fault, so the solver keeps "
        "state between fits. The snippet fails only after other fits."
    )
