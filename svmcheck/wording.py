"""Numbers, labels and users' text in sentences."""

from decimal import ROUND_CEILING, Context


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, without an exponent for everyday sizes."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    return f"{rounded:,.0f}" if 10**digits <= abs(rounded) < 10**6 else f"{rounded:.{digits}g}"


def at_most(value: float) -> str:
    """Two digits, rounded up, so that a bound is still true as it is written."""
    return number(rounded_up(value), 2)


def at_least(value: float) -> str:
    return number(-rounded_up(-value), 2)


def rounded_up(value: float) -> float:
    """To two significant digits."""
    return float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(float(value))))


def percent(share: float, digits: int = 2) -> str:
    return f"{number(100 * share, digits)}%"


def multiple(ratio: float) -> str:
    """As in "18% of" or "4.9 times" something."""
    return f"{percent(ratio)} of" if ratio < 2 else f"{number(ratio, 2)} times"


def told_apart(one: float, other: float) -> tuple[str, str]:
    """With four digits, or as many more as it takes for them to differ."""
    digits = next((k for k in range(4, 17) if number(one, k) != number(other, k)), 4)
    return number(one, digits), number(other, digits)


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def capitalised(clause: str) -> str:
    """Unless it starts with a symbol, such as α or w."""
    word = clause.split(" ", 1)[0]
    plain = word == "a" or (word.isascii() and len(word) > 1 and word != "alpha")
    return clause[0].upper() + clause[1:] if plain else clause


def label_text(label: object) -> str:
    return repr(label).removesuffix(".0")


def escaped(text: str, kept: str = "") -> str:
    """Spell out the characters that could drive a terminal, or reorder their neighbours."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or c in kept else c.encode("unicode_escape").decode() for c in text
    )


def scores_text(metric: str, before: float, after: float) -> tuple[str, str]:
    """Two accuracies or two R², with the digits that tell them from 1, and one row from none."""
    write = percent if metric == "accuracy" else number
    values = {before, after, 1.0} if metric == "accuracy" else {max(before, after), 1.0}
    digits = next((k for k in (3, 4) if len({write(v, k) for v in values}) == len(values)), 5)
    return write(before, digits), write(after, digits)
