"""Why a solver fails among several classes, though it solves each binary problem alone."""

from collections.abc import Iterator
from dataclasses import replace

from svmcheck.model.arrays import Vector
from svmcheck.model.multiclass import SCHEMES, MulticlassProblem, Part, with_classes
from svmcheck.model.problem import Problem, changed
from svmcheck.model.solution import Solution, settled
from svmcheck.testing.suite.inquiry.investigation import Investigation
from svmcheck.testing.suite.inquiry.shrinking import shrunk
from svmcheck.testing.suite.multiclass import FEWEST_CLASSES, divided, divided_trial
from svmcheck.testing.suite.process.messages import Answer
from svmcheck.testing.suite.records import VAGUE_CAUSES
from svmcheck.testing.suite.trials import SolverUnderTest, Trial, Whole

_LOOK = "Look at which rows, labels and settings each binary problem gets, and what is kept of it."


def investigate_whole(
    solver: SolverUnderTest, alike: list[Trial], *, fixed_kernel: bool
) -> Investigation:
    """What the failures have in common is found before shrinking, since much fits three rows."""
    drawn = max(alike, key=lambda trial: len(trial.posed.y))
    assert drawn.whole is not None
    assert drawn.whole.undivided is not None
    whole, undivided, remedy = drawn.whole.problem, drawn.whole.undivided, drawn.whole.remedy
    causes: tuple[str, ...] = ()
    if drawn.kind == "wrong":
        remedy = _shared_mixup(solver, alike)
        causes = () if remedy else _shared_cause(solver, alike)
        drawn = replace(drawn, diagnosis=_diagnosed(solver, drawn, causes).diagnosis)

    def again(simpler: Problem, attempt: int = 0) -> Trial | None:
        for classes in range(FEWEST_CLASSES, len(whole.classes) + 1):
            fewer = divided(simpler, whole.scheme, classes)
            admitted = (solver.profile.admits(part.problem) for part in fewer.parts)
            if len(fewer.classes) == classes and all(admitted):
                trial = divided_trial(solver, simpler, fewer, drawn.seed, causes)
                if _marks(trial) == _marks(drawn):
                    return trial
        return None

    start = replace(drawn, problem=undivided)
    smallest = shrunk(solver, start, again, tries=1, fixed_kernel=fixed_kernel)
    smallest = drawn if smallest is start else smallest
    assert smallest.whole is not None
    advised = smallest.whole._replace(remedy=remedy or _LOOK * (drawn.kind == "wrong"))
    return Investigation(replace(smallest, whole=advised), drawn, drawn)


def _marks(trial: Trial) -> object:
    cause = None if trial.cause in VAGUE_CAUSES else trial.cause
    return trial.whole and (trial.symptom, trial.infeasible, cause, trial.whole.remedy)


def _diagnosed(solver: SolverUnderTest, trial: Trial, causes: tuple[str, ...] | None) -> Trial:
    return solver.judged(trial.problem, trial.seed, trial.answer, causes)


def _shared_cause(solver: SolverUnderTest, alike: list[Trial]) -> tuple[str, ...]:
    causes = {_diagnosed(solver, trial, None).cause for trial in alike}
    return tuple(filter(None, causes - set(VAGUE_CAUSES))) if len(causes) == 1 else ()


def _shared_mixup(solver: SolverUnderTest, alike: list[Trial]) -> str | None:
    """The first that every failure shows."""
    wholes = sorted((trial.whole for trial in alike if trial.whole), key=lambda w: len(w.problem.y))
    tried = [list(_mixed_up(whole)) for whole in wholes]

    def solves(problem: Problem, f: Vector) -> bool:
        solutions = (settled(problem, Solution(decision_function=sign * f)) for sign in (1, -1))
        return any(solver.judged(problem, 0, Answer(s)).status == "pass" for s in solutions)

    for remedy in dict.fromkeys(remedy for remedy, *_ in tried[0]):
        if all(any(solves(p, f) for said, p, f in own if said == remedy) for own in tried):
            return remedy
    return None


def _mixed_up(whole: Whole) -> Iterator[tuple[str, Problem, Vector]]:
    """Each mix-up, with the scores that the function which failed has on its problem."""
    if whole.part is not None and whole.votes is not None and whole.votes.scores is not None:
        place = [part.sides for part in whole.problem.parts].index(whole.part.sides)
        for remedy, other in _mixups(whole.problem, whole.part):
            yield remedy, other.problem, whole.votes.scores[other.rows, place]


def _mixups(problem: MulticlassProblem, part: Part) -> Iterator[tuple[str, Part]]:
    """Other binary problems that may have been solved in the place of this one."""
    k, m, n = len(problem.classes), len(problem.parts), len(problem.y)
    yield "The function has the wrong sign. Give all the functions the same orientation.", part
    shares = {
        "the number of binary problems": m,
        "the number of classes": k,
        "the number of other classes": k - 1,
        "the ratio of all rows to the rows of the pair": n / len(part.rows),
    }
    for name, share in shares.items():
        shared = part._replace(problem=changed(part.problem, C=problem.C / share))
        yield f"It divides C by {name}. Give each binary problem the whole of C.", shared
    for other in problem.parts:
        if other.sides != part.sides:
            order = "(0, 1), (0, 2), ..., (1, 2), ..." if problem.scheme == "ovo" else "0, 1, ..."
            yield f"It keeps the functions in another order. Keep them in the order {order}", other
    scheme = next(name for name in SCHEMES if name != problem.scheme)
    data = problem.X, problem.y, problem.sample_weight
    for other in with_classes(part.problem, *data, scheme).parts:
        remedy = (
            f"It solves a problem of {SCHEMES[scheme]} instead. Give each binary problem the "
            f"rows that belong to it, or declare multiclass={scheme!r}."
        )
        yield remedy, other
