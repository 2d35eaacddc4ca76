"""Write a decision with its witness, as the proof file that `verify.py` checks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import WHOLE_LINE
from svmcheck.arithmetic.space import Function, Rationals
from svmcheck.auditing.live import Live
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.certificate import Certificate, certify, feasible
from svmcheck.judge.backward import Backward
from svmcheck.judge.decision import Decision
from svmcheck.judge.residual import worst
from svmcheck.model import strict_json
from svmcheck.model.case import PROOF, case_content
from svmcheck.model.files import FilePath
from svmcheck.model.problem import changed
from svmcheck.model.solution import Solution, amended, has_coefficients
from svmcheck.model.strict_json import FORMAT_VERSION
from svmcheck.records.audit import AuditRecord, part_name
from svmcheck.tolerances import UNIT_ROUNDOFF

PROOF_VERSION = 1


def save_proof(
    path: FilePath, whole: AuditRecord, parts: Sequence[tuple[AuditRecord, Live]]
) -> None:
    PROOF.require_writable(path)
    with np.errstate(all="ignore"):
        documents = [_document(record, live) for record, live in parts]
    document = documents[0]
    if whole.parts:
        verdict = worst([whole.verdict, *(part["proof"]["verdict"] for part in documents)])
        proof = {"version": PROOF_VERSION, "verdict": verdict, "tol": whole.tol}
        document = {"format_version": FORMAT_VERSION, "proof": proof, "parts": documents}
    PROOF.write(path, strict_json.dumps(document) + "\n")


def _document(record: AuditRecord, live: Live) -> dict[str, Any]:
    decision, solution = live.decision(), live.solution
    assert solution is not None
    form, problem = decision.form, decision.form.problem
    # A part's function is judged again here, and its record may know worse of the model.
    verdict = (
        worst([record.verdict, decision.verdict]) if record.verdict == "pass" else record.verdict
    )
    bounds, witness = _witness(decision)
    proof = {
        "version": PROOF_VERSION,
        "verdict": verdict,
        "theorem": decision.theorem if verdict == "pass" else None,
        "tol": decision.tol,
        "objective_bounds": bounds,
        **({} if record.rows is None else {"name": part_name(record)}),
        "witness": witness,
    }
    judged = (decision.coefficients or decision).candidate
    if judged is not None and has_coefficients(solution):
        solution = amended(solution, b=judged.f.b)
    if problem.kernel.name == "callable" and form.stored_gram is not None:
        problem = changed(problem, X=form.stored_gram, kernel="precomputed")
    case = case_content(problem, solution)
    if judged is not None and (exact := judged.f.witness) is not None:  # floats cannot hold it
        signed = np.subtract(*np.split(exact.alpha, 2)) if form.mirrored else exact.alpha
        case["solution"] = {"alpha": _written(signed), "b": _written(np.array([exact.b]))[0]}
    return {"format_version": FORMAT_VERSION, "proof": proof} | case


def _witness(decision: Decision) -> tuple[tuple[float, float], dict[str, Any] | None]:
    form, best = decision.form, decision.certificate
    if decision.overlap is not None:
        weights = np.zeros(len(form.y), dtype=object)
        np.add.at(weights, *decision.overlap)
        return (np.inf, np.inf), {"overlap": _written(weights)}
    if not (form.spectrum.psd and form.nu_is_feasible):
        return WHOLE_LINE, None
    best = best or certify(candidate_of(float_space(form), Solution(np.zeros(len(form.y)), b=0)))
    witness = _of_certificate(best)
    if form.mass:
        witness |= {"C": form.problem.C} if form.classifies else {"epsilon": form.problem.epsilon}
    if decision.theorem == "backward" and decision.backward is not None:
        witness["nearby"] = _written(_nearby(decision.backward))
    elif decision.theorem == "forward" and (forward := decision.forward) is not None:
        if form.mass and form.classifies and forward.optima is not None:
            witness["rho"] = forward.optima.rho
        if forward.samples is not None and forward.candidate and not forward.by_probes:
            witness["probed"] = _function(forward.candidate.f) | {"b": forward.candidate.f.b}
    return best.bounds, witness


def _of_certificate(best: Certificate) -> dict[str, Any]:
    from svmcheck.arithmetic.precise import PreciseSpace
    from svmcheck.arithmetic.rational import RationalForm, rational, rationals
    from svmcheck.bounds.exact import exactly_feasible

    candidate, form, space = best.candidate, best.candidate.form, best.candidate.space
    exact = space.exact if isinstance(space, PreciseSpace) else RationalForm(form)
    unlifted = isinstance(space, PreciseSpace) and exact.provably_psd
    witness: dict[str, Any] = {
        "stretch": best.stretch if isinstance(best.stretch, float) else str(best.stretch),
        "lift": 0.0 if unlifted else form.spectrum.lift,
        "centred": bool(space.centre_length),
    }
    if candidate.f.witness is not None:
        alpha = candidate.f.witness.alpha  # in a closed tube it falls short of ν
        mended = exactly_feasible(exact, alpha)
        return witness | {"alpha": _written(mended), "coef": _written(alpha * exact.y)}
    alpha = 0 * exact.y
    if candidate.alpha is not None:
        alpha = rationals(feasible(form, candidate.alpha)) * rational(best.scale)
    if form.boxed and (alpha > exact.cost).any():  # C·weight was rounded up
        alpha = alpha * (1 - rational(UNIT_ROUNDOFF))
    return witness | {"alpha": _written(exactly_feasible(exact, alpha))} | _function(candidate.f)


def _nearby(backward: Backward) -> Rationals:
    """α′, with what rounding left of each equality on its largest multiplier."""
    from svmcheck.arithmetic.rational import ZERO, RationalForm, rationals

    candidate, form = backward.kkt.candidate, backward.kkt.candidate.form
    exact, given = RationalForm(form), np.asarray(candidate.alpha)
    alpha = np.maximum(rationals(given) + rationals(backward.change), ZERO)
    sides = [rows for rows, _ in form.equalities]
    equalities = zip(sides, exact.totals, strict=True)
    for side, total in [(slice(None), ZERO)] if form.mass and not backward.with_nu else equalities:
        rows = np.arange(len(alpha))[side]
        k = rows[np.argmax((given + backward.change)[rows])]
        alpha[k] -= exact.y[k] * (alpha[rows] @ exact.y[rows] - total)
    return np.asarray(alpha)


def _function(f: Function) -> dict[str, Any]:
    return {"coef": f.coef} if f.w is None else {"w": f.w}


def _written(numbers: Rationals) -> list[float | str]:
    """Each as a float where that is exact, and otherwise as "p/q"."""
    from svmcheck.arithmetic.rational import nearest, rational

    floats = [nearest(number) for number in numbers]
    return [
        value if np.isfinite(value) and rational(value) == number else f"{number.p}/{number.q}"
        for value, number in zip(floats, numbers, strict=True)
    ]
