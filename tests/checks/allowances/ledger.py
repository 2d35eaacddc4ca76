"""Every allowance for rounding, measured with the unit roundoff magnified until it shows.

Real rounding errors stay far inside their bounds, so a term can be lost from a derivation without
any comparison with exact arithmetic noticing. Here each term moves a number in `ledger.json`. That
file is a record of this code, not evidence for it: the derivations and the exact tests are that.

After a deliberate change, run `python -m tests.checks.allowances.ledger` and read the difference.
"""

import json
import pkgutil
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import svmcheck.checks
from tests.checks.allowances.candidates import CANDIDATES, measure_candidate
from tests.checks.allowances.passes import PASSES, measure_pass

FILE = Path(__file__).with_suffix(".json")

U = 2.0**-16
MAGNIFIED = {
    "UNIT_ROUNDOFF": U,
    "STORAGE_ERROR": 2 * U,
    "FACTOR_NOISE": 4 * U,
    "EIGENVALUE_NOISE": 8 * U,
    "EVALUATION_NOISE": 16 * U,
    "UNDERFLOW": U**1.5,
    "LEAST_VALUE": U**1.25,
    "RBF_EXPONENT_ERROR": 1.0,
}

ENTRIES = {name: (measure_pass, case) for name, case in PASSES.items()}
ENTRIES |= {name: (measure_candidate, case) for name, case in CANDIDATES.items()}


@contextmanager
def magnified():
    with pytest.MonkeyPatch.context() as patch, np.errstate(all="ignore"):
        for found in pkgutil.iter_modules(svmcheck.checks.__path__, "svmcheck.checks."):
            module = import_module(found.name)
            for name in MAGNIFIED.keys() & vars(module).keys():
                patch.setattr(module, name, MAGNIFIED[name])
        yield patch


def measured(name):
    measure, case = ENTRIES[name]
    return {key: np.ravel(numbers) for key, numbers in measure(magnified, *case).items()}


def recorded():
    """The numbers are kept as text, since JSON has no infinity."""
    return {
        name: {key: list(map(float, text.split())) for key, text in quantities.items()}
        for name, quantities in json.loads(FILE.read_text("utf-8")).items()
    }


if __name__ == "__main__":
    ledger = {
        name: {key: " ".join(f"{x:.12g}" for x in row) for key, row in measured(name).items()}
        for name in ENTRIES
    }
    FILE.write_text(json.dumps(ledger, indent=1) + "\n", "utf-8")
