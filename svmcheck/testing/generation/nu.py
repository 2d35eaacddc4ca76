"""Values of ν that suit a data set.

ν fixes Σα on each side: in each class, on each edge of the tube, or for one class in all. With
αᵢ ≤ sᵢ, that *mass* is ν·Σs shared among the sides, and it can be at most the lightest side's room.
"""

import math

from hypothesis import strategies as st

from svmcheck.testing.generation.formulations import NU_SVC, ONE_CLASS
from svmcheck.testing.generation.grid import Table
from svmcheck.testing.generation.options import Setting

ORDINARY = (0.5, 0.25, 0.75, 0.3, 0.7, 0.1, 0.9)
"""With the decimals, ν·n falls on either side of a half."""

_PARTS_OF_A_ROW = st.sampled_from((0.5, 0.25, 0.75, 0.1, 0.01))


def ordinary(draw: st.DrawFn, setting: Setting, table: Table) -> float:
    limit = largest(draw, setting, table)
    nu = draw(st.sampled_from(ORDINARY))
    return nu if nu < limit else below(limit, nu)


def below(limit: float, share: float) -> float:
    """This share of the limit, rounded down to two digits."""
    scale = 10.0 ** (1 - math.floor(math.log10(share * limit)))
    return math.floor(share * limit * scale) / scale


def whole(draw: st.DrawFn, setting: Setting, table: Table) -> float:
    """Whole rows can hold the mass, so no α need be free, and nothing then pins b."""
    row = table.weight.min()
    rows = draw(st.integers(1, math.ceil(_room(setting, table) / row) - 1))
    return _nu(setting, table, rows * row)


def small(draw: st.DrawFn, setting: Setting, table: Table) -> float:
    """Less than one row can hold, so no α reaches its bound."""
    return _nu(setting, table, draw(_PARTS_OF_A_ROW) * table.weight.min())


def large(draw: st.DrawFn, setting: Setting, table: Table) -> float:
    """Short of the largest by less than one row."""
    return _nu(setting, table, _room(setting, table) - draw(_PARTS_OF_A_ROW) * table.weight.min())


def largest(draw: st.DrawFn, setting: Setting, table: Table) -> float:
    return _nu(setting, table, _room(setting, table))


def _room(setting: Setting, table: Table) -> float:
    if setting.formulation is NU_SVC:
        return float(min(table.weight[table.y == sign].sum() for sign in (-1, 1)))
    return float(table.weight.sum()) / _sides(setting)


def _nu(setting: Setting, table: Table, mass: float) -> float:
    return float(_sides(setting) * mass / table.weight.sum())


def _sides(setting: Setting) -> int:
    return 1 if setting.formulation is ONE_CLASS else 2
