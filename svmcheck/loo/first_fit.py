"""The certified fit to all rows. The kernel matrix that the refits need is put to use here too."""

from itertools import islice

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.certificate import Certificate
from svmcheck.loo.batches import tightened
from svmcheck.loo.fit import Fit, can_factor, is_tall, require_size
from svmcheck.loo.limits import PLAIN_ROWS
from svmcheck.loo.products import Stored
from svmcheck.model.arrays import Vector
from svmcheck.model.solution import Solution
from svmcheck.runtime import progress
from svmcheck.solvers.certified import attempt
from svmcheck.solvers.floats import finished
from svmcheck.solvers.hessians import Gram
from svmcheck.solvers.optimum import witness_of
from svmcheck.solvers.solve import require_convex, solve
from svmcheck.tolerances import CERTIFIED_GAP


def certified_fit(form: Form) -> tuple[Fit, Certificate]:
    """It meets the standard of `solve`, which takes over wherever SMO falls short of that."""
    require_size(form)
    space, stored = float_space(form), None
    if len(form.y) > PLAIN_ROWS and not is_tall(form):
        require_convex(form)
        stored = Stored(space)
        if (alpha := _by_smo(stored)) is not None:
            found = attempt(space, Solution(alpha), "SMO", CERTIFIED_GAP)
            if found.meets(CERTIFIED_GAP):
                return Fit(form, alpha, found.certificate.high, stored), found.certificate
    best = solve(form.problem)
    certificate = attempt(space, best, best.method, CERTIFIED_GAP, witness_of(best)).certificate
    return Fit(form, best.alpha, certificate.high, stored), certificate


def _by_smo(stored: Stored) -> Vector | None:
    """None if even the first goal is missed. Newton steps finish, since every proof starts here."""
    form = stored.form
    with progress.task("Fitting all rows"):
        rounds = tightened(stored, np.zeros(len(form.y)), np.zeros(0, dtype=np.intp))
        if len(tries := list(islice(rounds, 2))) < 2:
            return None
        if not can_factor(form, tries[-1]):
            return next(rounds, tries[-1])
        run = finished(Gram(form, stored.H), tries[-1])
    return np.clip(run.alpha, 0, form.upper) if run.optimal else None
