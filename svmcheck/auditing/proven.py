"""The new rows on which a model provably predicts what every optimum does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.tiles import blocks
from svmcheck.auditing.live import Judged, Live
from svmcheck.bounds.certificate import Certificate, certify
from svmcheck.bounds.enclosure import Enclosure, proven_agreement
from svmcheck.judge.decision import Decision
from svmcheck.judge.rule import sharpest
from svmcheck.model.arrays import Mask, Matrix, Rows, dense, is_lent
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import is_psd_by_theorem
from svmcheck.model.problem import Problem
from svmcheck.readers.stored import contenders
from svmcheck.solvers import proposals


def proven_predictions(live: Live, X: Any) -> Mask:
    """Both f and the model itself, where it can be asked, must have the optimum's sign."""
    decision, predictor = live.decision(), live.predictor
    enclosure, rows = _enclosed(live, decision, X)
    assert decision.candidate is not None
    with np.errstate(all="ignore"):
        optimal = proven_agreement(decision.candidate, enclosure, rows)
    own = None if predictor is None else predictor.signs(X)
    return optimal != 0 if own is None else optimal * own > 0


@np.errstate(all="ignore")
def proven_winners(
    lives: Sequence[Live], sides: Sequence[tuple[int | None, int]], classes: int, X: Any
) -> Rows:
    """The class that every optimum elects with no tie, and −1 where that is not proven.

    A pair that is in doubt spoils nothing if its vote cannot change the winner.
    """
    bounds = []
    for live, (negative, _) in zip(lives, sides, strict=True):
        enclosure, rows = _enclosed(live, live.decision(), X)
        if negative is None:
            bounds.append(enclosure.scores(rows))
        else:  # a vote needs only the sign
            signs = enclosure.signs(rows)
            bounds.append((signs, signs))
    rivals = contenders(sides, bounds, classes)
    return np.where(rivals.sum(axis=1) == 1, rivals.argmax(axis=1), -1)


def _enclosed(live: Live, decision: Decision, X: Any) -> tuple[Enclosure, Matrix]:
    """The optimum, and the new rows as it takes them."""
    form, best, predictor = decision.form, decision.certificate, live.predictor
    if decision.candidate is None or best is None:
        raise InputError(
            "Nothing can be proven: the model has no finite scores, or no optimum is known for its "
            "problem. The result's summary says which."
        )
    _require_signs(form)
    rows = form.new_rows(X if predictor is None else predictor.features(X))
    with np.errstate(all="ignore"):
        if not _has_same_rows(live, decision):
            raise InputError(
                "X has changed since the audit. Audit the model again on its own data."
            )
        return Enclosure(_lifted(sharpest(best, proposals), _joint_lift(form, rows))), rows


def _has_same_rows(live: Live, decision: Decision) -> bool:
    """A part was judged again just now, and one function reads X again for a solve or a kernel."""
    problem = decision.form.problem
    if live.kept is None:
        return live.judged.suits(problem) if live.judged else decision.verdict == "pass"
    judged = Judged.of(decision) if is_lent(problem.X) else None
    return judged is None or judged.suits(problem)


def _require_signs(form: Form) -> None:
    if form.mirrored:
        raise InputError("A regression predicts no class to prove. See w_error_bound.")
    if form.kernel.name == "precomputed":
        raise InputError(
            "Proving a prediction takes K(x, x), which a precomputed kernel does not give for "
            "new rows. State the kernel as a Kernel or a function."
        )


def _joint_lift(form: Form, new: Matrix) -> float:
    """Cauchy-Schwarz needs K to stay PSD when a new row joins the training rows."""
    if is_psd_by_theorem(form.kernel) or form.problem.assume_psd:
        return 0.0
    n, lift = len(form.y), 0.0
    room = max(min(max(n, limits.SPECTRUM_ROWS), limits.PROOF_ROWS - n), 1)
    for strip in blocks(new.shape[0], room):
        if isinstance(form.X, np.ndarray):
            X: Any = np.vstack([form.X, dense(new[strip])])
        else:
            X = sparse.vstack([form.X, sparse.csr_array(new[strip])])
        spectrum = Form(Problem(X, None, kernel=form.kernel, kind="one_class", nu=1 / 2)).spectrum
        if not spectrum.psd:
            reason, remedy = spectrum.objection
            raise InputError(
                f"Nothing can be proven about these rows: with them, {reason}. {remedy}"
            )
        lift = max(lift, spectrum.lift)
    return lift


def _lifted(certificate: Certificate, lift: float) -> Certificate:
    candidate = certificate.candidate
    if lift <= candidate.form.spectrum.lift:
        return certificate
    space = float_space(Form(candidate.form.problem, least_lift=lift))
    return certify(replace(candidate, space=space, f=replace(candidate.f, witness=None)))
