"""Measure what a report draws, on a sample of the rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import roundoff
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.diagnosis.misses import outside_box
from svmcheck.judge.decision import Decision
from svmcheck.judge.kkt import KKT
from svmcheck.judge.nearby import margin_misses
from svmcheck.model.arrays import Dense, Mask, Matrix, Rows, Vector, dense
from svmcheck.model.errors import InputError
from svmcheck.records.audit import AuditRecord
from svmcheck.records.evidence import Eigenvalues, Histogram, Pictures, Plane, Sample
from svmcheck.records.grid import FAR, grid_over, nodes
from svmcheck.tolerances import EIGENVALUE_ROUNDINGS

SPECTRUM_DRAWN_ROWS = 1000
"""The most rows whose eigenvalues are computed only to be drawn: a tenth of a second."""

_LISTED_ROWS = 10
_BINS_PER_ROOT = 2.5  # of the number of rows
_BINS = (12, 40)  # the fewest and the most
_EIGENVALUES = 40  # from each end, and as many between
_GRID_COLUMNS = 1000  # of a sparse X with two in use; the grid is made dense


def pictures_of(result: AuditRecord, decision: Decision) -> Pictures:
    candidate, rule = decision.candidate, decision.kkt
    assert candidate is not None
    form, margins = candidate.form, _margins(candidate)
    # A part has only some rows of X.
    numbers = form.origin if result.rows is None else result.rows[form.origin]
    kkt, optimum = {} if rule is None else _kkt_columns(rule), _optimum(decision)
    badness = kkt.get("misses", -margins)
    shown = form.active & _telling_side(form, badness, margins)
    worst = ranked(badness, shown)
    listed = _listed(
        result, np.where(shown, numbers, -1), worst[badness[worst] != 0] if kkt else worst
    )
    extremes = [ranked(sign * margins, shown, 3) for sign in (-1, 1)]
    groups = [form.y > 0, form.y < 0, *([kkt["offending"], kkt["support"]] if kkt else [])]
    rows = thinned(shown, np.concatenate([listed, worst, *extremes]), groups)
    columns = {"rows": numbers, "y": form.y.astype(int), "margins": margins, "cost": form.cost}
    columns |= kkt | ({"optimal_margins": _margins(optimum)} if optimum else {})
    columns |= {"targets": form.problem.y[form.origin]} if form.mirrored else {}
    return Pictures(
        population=int(shown.sum()),
        offenders=int(kkt["offending"][shown].sum()) if kkt else 0,
        worst=_plain(rows.searchsorted(listed)),
        sample=Sample(**{name: _plain(column[rows]) for name, column in columns.items()}),
        histogram=_histogram(form, margins, shown),
        plane=None if form.mirrored else _plane(candidate, optimum, rows),
        eigenvalues=_eigenvalues(form),
        unit=candidate.unit if 0 < candidate.unit < FAR else 1.0,
    )


def _margins(candidate: Candidate) -> Vector:
    form = candidate.form
    return candidate.margins - form.target if form.mirrored else candidate.margins


def _telling_side(form: Form, badness: Vector, margins: Vector) -> Mask:
    """Of a regression's two copies of a row: the worse, or else the nearer to its edge."""
    if not form.mirrored:
        return np.ones(len(margins), dtype=bool)
    worse, nearer = (np.subtract(*np.split(values, 2)) for values in (badness, -margins))
    upper = np.where(worse == 0, nearer, worse) > 0
    return np.concatenate([upper, ~upper])


def _kkt_columns(rule: KKT) -> dict[str, Any]:
    """The attributes of a `Sample` that need multipliers, on every row."""
    form, alpha, misses = rule.candidate.form, np.asarray(rule.candidate.alpha), _misses(rule)
    scale = form.cost if form.boxed else np.abs(alpha).max()
    outside = outside_box(form, alpha) > rule.tol * scale
    offending = outside | ~(misses <= rule.band)
    return {"alpha": alpha, "misses": misses, "offending": offending, "support": rule.cleaned > 0}


def _misses(rule: KKT) -> Vector:
    """The KKT violation of each row, whose largest is the result's ``kkt_violation``."""
    return margin_misses(rule.candidate, rule.cleaned) + 0.0  # no −0 in a table


def _listed(result: AuditRecord, numbers: Rows, worst: Rows) -> Rows:
    named = [row for found in result.findings if found.status == "fail" for row in found.worst_rows]
    own = [at for row in named for at in np.flatnonzero(numbers == row)]
    return np.array(list(dict.fromkeys([*worst[:_LISTED_ROWS], *own])), dtype=np.intp)


def _optimum(decision: Decision) -> Candidate | None:
    """The true optimum, where the check of a model that did not pass has certified it."""
    forward = decision.forward
    if decision.verdict == "pass" or forward is None or (optima := forward.optima) is None:
        return None
    found, rho = optima.certificate.candidate, optima.rho
    if forward.vanishes or not optima.error <= decision.tol * found.unit:
        return None
    if rho == 1 and (found.f.witness is not None or not forward.shift):
        return found
    coef, w = (None if part is None else part / rho for part in (found.f.coef, found.f.w))
    return replace(found, f=Function(coef, w, found.f.b / rho + forward.shift))


def _histogram(form: Form, margins: Vector, shown: Mask) -> Histogram:
    counted, margins = shown & np.isfinite(margins), np.clip(margins, -FAR, FAR)
    low = float(margins[counted].min(initial=0.0))
    high = float(margins[counted].max(initial=float(form.classifies)))
    span = (low, high) if low < high else (-1.0, 1.0)
    bins = int(np.clip(_BINS_PER_ROOT * np.sqrt(counted.sum()), *_BINS))
    counts = (np.histogram(margins[counted & (form.y == y)], bins, span)[0] for y in (-1, 1))
    return Histogram(_plain(np.linspace(span[0], span[1], bins + 1)), *map(_plain, counts))


def _plane(candidate: Candidate, optimum: Candidate | None, rows: Rows) -> Plane | None:
    form = candidate.form
    if form.kernel.name == "precomputed" or form.X.shape[1] > _GRID_COLUMNS:
        return None
    columns = _columns_in_use(form.X)
    if len(columns) not in (1, 2):
        return None
    coordinates = dense(form.X[rows])[:, columns]
    grid = grid_over(coordinates)
    points = np.zeros((len(nodes(grid)), form.X.shape[1]))
    points[:, columns] = nodes(grid)
    try:
        values = _on_grid(candidate, points)
        optimal_values = _on_grid(optimum, points) if optimum else None
    except InputError:  # a kernel need not be defined between the rows
        return None
    return Plane(
        columns=_plain(columns),
        coordinates=tuple(map(_plain, coordinates.T)),
        grid=tuple(map(_plain, grid)),
        values=values,
        optimal_values=optimal_values,
    )


def _columns_in_use(X: Matrix) -> Rows:
    """All of one or two columns. Of more, those that are not all 0."""
    if X.shape[1] <= 2:
        return np.arange(X.shape[1])
    return np.flatnonzero(X.any(axis=0) if isinstance(X, np.ndarray) else np.bincount(X.indices))


def _on_grid(candidate: Candidate, points: Dense) -> tuple[float, ...]:
    form = candidate.form
    f = replace(candidate.f, witness=None)
    values, _ = float_space(form).scores_at(f, form.new_rows(points))
    return tuple(float(f"{value:.5g}") for value in values)


def _eigenvalues(form: Form) -> Eigenvalues | None:
    rows = np.flatnonzero(form.problem.sample_weight)
    if len(rows) > SPECTRUM_DRAWN_ROWS:
        return None
    try:
        values = np.linalg.eigvalsh(form.gram(rows))[::-1]  # M has the eigenvalues of K
    except (InputError, np.linalg.LinAlgError):  # K overflows
        return None
    rounding = float(np.abs(values).max()) * roundoff(EIGENVALUE_ROUNDINGS * len(rows))
    if form.spectrum.psd:  # the check has judged these to be rounding
        rounding = max(rounding, -float(values[-1]))
    if not 0 < rounding < FAR:
        return None
    every = np.arange(len(rows))
    between = np.linspace(0, every[-1], _EIGENVALUES).astype(int)
    shown = np.unique(np.concatenate([every[:_EIGENVALUES], between, every[-_EIGENVALUES:]]))
    return Eigenvalues(_plain(shown + 1), _plain(values[shown]), rounding)


def _plain(values: Any) -> tuple[Any, ...]:
    return tuple(values.tolist())


SAMPLE_ROWS = 500
_KEPT_WORST = 60
_GROUP_ROWS = 50


def ranked(badness: Vector, active: Mask, most: int = _KEPT_WORST) -> Rows:
    """The worst active rows, worst first and then by number. NaN is worse than any number."""
    rows = np.flatnonzero(active)
    badness = np.nan_to_num(badness[rows], nan=np.inf, posinf=np.inf, neginf=-np.inf)
    if len(rows) > most:  # a partition saves sorting a million rows
        near = badness >= np.partition(badness, -most)[-most]
        rows, badness = rows[near], badness[near]
    return rows[np.argsort(-badness, kind="stable")[:most]]


def thinned(active: Mask, kept: Rows, groups: Sequence[Mask]) -> Rows:
    """Up to SAMPLE_ROWS active rows: the kept ones, some of each group, and an even draw."""
    chosen = np.zeros(len(active), dtype=bool)
    chosen[kept] = True
    generator = np.random.default_rng(0)  # a fixed stride could fall in step with the rows
    for group, share in (*((group, _GROUP_ROWS) for group in groups), (active, SAMPLE_ROWS)):
        rest = np.flatnonzero(group & active & ~chosen)
        room = max(min(share, len(rest), SAMPLE_ROWS - int(chosen.sum())), 0)
        chosen[generator.choice(rest, room, replace=False)] = True
    return np.flatnonzero(chosen & active)
