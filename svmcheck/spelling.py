"""Text for a stream that cannot show every character: α reads "alpha", and ≤ reads "<=".

It is a codec error handler, so only what an encoding lacks is spelt out. Text in quotes and words
of other alphabets are the user's. They get Python's escapes, which keep the label 'α' apart from
'alpha', and leave a line of code as right as it was.
"""

import codecs
import re
import sys
import unicodedata

SPELT_OUT = "svmcheck.spelling"
"""The name of the handler, for the ``errors`` of a stream or of `str.encode`."""

_GREEK = {
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "η": "eta"},
    **{"λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "ρ": "rho", "σ": "sigma", "τ": "tau"},
    **{"φ": "phi", "Δ": "Delta", "Φ": "Phi", "Σ": "sum", "Π": "product"},
}
_WORDS = _GREEK | {"√": "sqrt", "∞": "inf"}
_SIGNS = {
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "→": "->", "‖": "||", "′": "'", "½": "(1/2)"},
    **{"−": "-", "±": "+/-", "·": "*", "×": "x", "–": "-", "─": "-", "…": "...", "\xa0": " "},
}
_SCRIPTS = {"^": "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ", "_": "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙ"}
_MARKS = {script: mark for mark, scripts in _SCRIPTS.items() for script in scripts}
_OURS = _WORDS | _SIGNS | _MARKS

_QUOTED = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1)[^\\])*\1(?!\w)""")


def readable(text: str, errors: str = SPELT_OUT) -> str:
    """The text as standard output can show it. With "backslashreplace", all of it is the user's."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, errors).decode(encoding)


def _spell(error: UnicodeError) -> tuple[str | bytes, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text, places = error.object, range(error.start, error.end)
    if any(text[k] not in _OURS for k in places) or _is_quoted(text, error.start):
        return codecs.backslashreplace_errors(error)
    return "".join(_spelling(text, k, error.start) for k in places), error.end


def _is_quoted(text: str, place: int) -> bool:
    start = text.rfind("\n", 0, place) + 1
    end = text.find("\n", place)
    quotes = _QUOTED.finditer(text, start, len(text) if end < 0 else end)
    return any(quote.start() < place < quote.end() for quote in quotes)


def _spelling(text: str, k: int, first: int) -> str:
    """Of the character at k. Those from `first` up to it have just been spelt out too."""
    before, own, after = text[k - 1 : k] if k else "", text[k], text[k + 1 : k + 2]
    if own in _SIGNS:
        return _SIGNS[own]
    if own in _MARKS:
        plain = unicodedata.normalize("NFKC", own).replace("−", "-")
        mark = _MARKS[own] * (k == first or _MARKS.get(before) != _MARKS[own])
        return mark + plain + " " * _is_factor(after)
    parted = k > first and (before in _WORDS or before in _MARKS)
    return " " * (before.isalnum() and not parted) + _WORDS[own] + " " * _is_factor(after)


def _is_factor(character: str) -> bool:
    """Whether it would run into a word before it, as y would in αy."""
    return character in _WORDS or (character.isalnum() and character not in _MARKS)


codecs.register_error(SPELT_OUT, _spell)
