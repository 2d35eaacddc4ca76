"""`solve`: a certified optimum, or an error that says why there is none."""

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import Candidate
from svmcheck.model.arrays import Vector
from svmcheck.model.errors import InputError, as_choice
from svmcheck.model.problem import Problem, changed
from svmcheck.model.solution import require_problem
from svmcheck.runtime import parallel, progress
from svmcheck.solvers.optimum import Optimum

METHODS = ("auto", "primal", "dual", "exact")


def solve(problem: Problem, method: str = "auto", *, n_jobs: int | None = None) -> Optimum:
    """Find the optimum of a problem, with proven bounds on its error.

    That is what *certified* means: no solver's report of success is trusted, and an answer is
    accepted only by the bounds that `check` uses too. The features need not be standardised.

    Args:
        problem: A `Problem` of any kind.
        method: ``"auto"`` proves the objective to a relative 1e-9, at any size. It works in
            float64, and in higher precision where that is not enough.
            ``"exact"`` works in fractions, on up to 200 rows. It takes the linear, conjunctions,
            precomputed and callable kernels, and poly of a whole degree.
            ``"primal"`` and ``"dual"`` are the two textbook programs in cvxpy, as plain references.
            They prove the objective to 1e-7, take up to 5,000 rows with a kernel (half as many in
            regression), and give up on some ill-conditioned problems.
        n_jobs: The most cores to use. By default, all.

    Returns:
        An `Optimum`. An accurate objective does not imply an accurate w: see its ``w_error_bound``.

    Raises:
        NotSeparableError: The margin is hard, and the classes provably overlap.
        SolverError: No answer could be certified. Its help lists the problems that may end so.
        InputError: The kernel is not proven positive semi-definite, nu is above the largest
            feasible one, or the problem is too large for the method.

    >>> best = solve(Problem([[0.0], [1.0]], [-1, 1], C=1))
    >>> round(best.objective, 9), best.w, tuple(best.b_interval)
    (1.5, array([1.]), (-1.0, 0.0))
    """
    require_problem(problem)
    method = as_choice(method, "method", METHODS)
    with parallel.workers(n_jobs):
        return _solved(problem, method, None)[0]


def solve_from(problem: Problem, model: Candidate | None) -> tuple[Optimum, Vector]:
    """`solve`, started warm from a model, with the optimum's scores on the rows of the form."""
    return _solved(problem, "auto", model)


def _solved(problem: Problem, method: str, model: Candidate | None) -> tuple[Optimum, Vector]:
    from svmcheck.solvers import certified  # loads FLINT and LAPACK

    centre = _centre_of_targets(problem)
    restated = changed(problem, y=problem.y - centre) if centre else problem
    form = Form(_without_implied_settings(restated))
    # Overflow ends as NaN or infinity, which certifies nothing.
    with progress.task("Solving"), np.errstate(all="ignore"):
        certified.require_size(form, method)
        _require_feasible(form)
        require_convex(form)
        return certified.run(float_space(form), method, model, centre)


def _centre_of_targets(problem: Problem) -> float:
    """What a free intercept can take off a regression's targets, so that float64 keeps more of
    their differences. The subtraction is exact within a factor of two (Sterbenz)."""
    if problem.kind != "regression" or problem.intercept != "free":
        return 0.0
    low, high = float(problem.y.min()), float(problem.y.max())
    return low if 0 < high <= 2 * low else high if 2 * high <= low < 0 else 0.0


def _without_implied_settings(problem: Problem) -> Problem:
    """ν takes the place of C in classification, and of ε in regression."""
    if problem.nu is None or problem.kind == "one_class":
        return problem
    return changed(problem, epsilon=0.0) if problem.kind == "regression" else changed(problem, C=1)


def _require_feasible(form: Form) -> None:
    if not form.nu_is_feasible:
        raise InputError(
            f"nu={form.problem.nu!r} is infeasible: it can be at most {form.largest_nu!r}, twice "
            "the smaller class's share of the rows, counted by their weights. Lower nu, or "
            "balance the classes."
        )


def require_convex(form: Form) -> None:
    if not form.spectrum.psd:
        fact, remedy = form.spectrum.objection
        raise InputError(f"No optimum can be certified: {fact}. {remedy}")
