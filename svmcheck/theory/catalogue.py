"""Every claim, by its id."""

import difflib
from collections.abc import Iterable

from svmcheck.model.errors import InputError
from svmcheck.theory.claim import Claim
from svmcheck.theory.pitfalls import PITFALLS
from svmcheck.theory.theorems import THEOREMS

CLAIMS: dict[str, Claim] = {claim.id: claim for claim in (*THEOREMS, *PITFALLS)}


def select(ids: Iterable[str]) -> list[Claim]:
    """The claims with these ids, once each; all of them if there are no ids."""
    wanted = list(dict.fromkeys(ids)) or list(CLAIMS)
    for name in wanted:
        if name not in CLAIMS:
            close = difflib.get_close_matches(name, CLAIMS, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Use {', '.join(CLAIMS)}."
            raise InputError(f"There is no claim {name!r:.60}. {hint}")
    return [CLAIMS[name] for name in wanted]
