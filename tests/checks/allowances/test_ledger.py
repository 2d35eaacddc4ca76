"""No allowance for rounding changes unnoticed. `ledger.py` says what to do if one should."""

import pytest

from tests.checks.allowances.ledger import ENTRIES, measured, recorded

RECORDED = recorded()


@pytest.mark.parametrize("name", ENTRIES)
def test_the_allowances_are_those_on_record(name):
    found = measured(name)
    assert found.keys() == RECORDED[name].keys()
    for quantity, numbers in RECORDED[name].items():
        assert found[quantity] == pytest.approx(numbers, rel=1e-10, abs=1e-13), quantity
