"""What a diagnosis is."""

from typing import NamedTuple

CAUSES = (
    "wrong_intercept",
    "sign_flipped",
    "rescaled",
    "wrong_C",
    "intercept_penalized",
    "intercept_missing",
    "squared_hinge",
    "wrong_kernel_parameter",
    "wrong_data",
    "weights_ignored",
    "box_violated",
    "equality_violated",
    "low_precision",
    "indefinite_kernel",
    "not_converged",
    "unexplained",
)


class Diagnosis(NamedTuple):
    """A cause, the clause that says what it means for this model, and what to do about it."""

    cause: str
    clause: str
    remedy: str

    @property
    def sentence(self) -> str:
        """The clause with a capital, unless it starts with a symbol such as α or w."""
        word = self.clause.split(" ", 1)[0]
        plain = word.isascii() and len(word) > 1 and word != "alpha"
        return f"{word.capitalize() if plain else word}{self.clause[len(word) :]}."
