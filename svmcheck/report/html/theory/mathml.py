"""LaTeX as MathML that a browser sets with no script.

A saved result brings its own LaTeX, so only known elements and attributes are let through.
"""

import html
import re
from fractions import Fraction
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from svmcheck.report.html.page import printable

_TOKENS = {"mi", "mn", "mo", "mtext", "mspace"}
_LAYOUTS = {"math", "mrow", "mfrac", "msqrt", "msub", "msup", "msubsup", "munder"}
_ATTRIBUTES = {"stretchy", "width", "mathvariant"}

# The converter takes some relations for letters, and some plain symbols for binary operators.
_RELATIONS = {"⟹", "⟺", ":"}
_PLAIN = {"‖", "|", "/", "⊤", "∅", "∂", "∞", "sign"}
_EXTREMA = {"min", "max", "inf"}

_LOOSE_SPACE = re.compile(r" (?=[=≠≤≥<>+−→] )|(?<= [=≠≤≥<>+−→]) |(?<=,) (?=\w{1,2}(?:, \w)?\))")
_RATIONAL = re.compile(r"(-?)(\d+)/(\d+)")


def typeset(latex: str, *, display: bool = True) -> Markup:
    """What cannot be converted is shown as its source."""
    try:
        root = convert_to_element(latex, display="block" if display else "inline")
        _tidy(root)
    except Exception:  # the converter's errors have no common base
        return Markup("<code>{}</code>").format(printable(latex))
    root.attrib = {"displaystyle": "true"} if display else {}
    return Markup(ElementTree.tostring(root, encoding="unicode", short_empty_elements=False))


def exact(value: object, brackets: str = "()") -> Markup:
    """A record's exact number, or a list of them, with fractions stacked."""
    return typeset(_latex(value, brackets))


def unbroken(prose: str) -> str:
    """Keep a relation, or a tuple such as (w, b), on one line."""
    return _LOOSE_SPACE.sub("\N{NO-BREAK SPACE}", prose)


def exact_float(value: float) -> Markup:
    """As a fraction where that is short, and otherwise with every digit that the float has."""
    fraction = Fraction(value)
    short = fraction.denominator <= 1024 and abs(fraction.numerator) < 10**9
    return exact(str(fraction) if short else repr(value))


def _latex(value: object, brackets: str = "()") -> str:
    if isinstance(value, list | tuple):
        items = ", ".join(map(_latex, value))
        return items if len(value) == 1 else rf"\left{brackets[0]}{items}\right{brackets[1]}"
    if parts := _RATIONAL.fullmatch(str(value)):
        return rf"{{{parts[1]}\frac{{{parts[2]}}}{{{parts[3]}}}}}"
    digits, _, exponent = str(value).partition("e")
    power = rf" \cdot 10^{{{int(exponent)}}}" if re.fullmatch(r"[+-]\d+", exponent) else ""
    return f"{{{digits}}}{power}" if power else f"{{{value}}}"


def _tidy(element: Element) -> None:
    if element.tag not in _TOKENS | _LAYOUTS:
        element.tag = "mrow"
    element.attrib = {key: value for key, value in element.items() if key in _ATTRIBUTES}
    element.text = text = printable(html.unescape(element.text or ""))
    if element.tag == "msub" and element[0].text in _EXTREMA:
        element.tag = "munder"
        _tidy_children(element)
        element[0].attrib = {"movablelimits": "false", "lspace": "0.15em", "rspace": "0.15em"}
        return
    if element.tag == "mi" and text in _RELATIONS:
        element.tag, element.attrib = "mo", {"lspace": "0.28em", "rspace": "0.28em"}
    elif element.tag == "mo" and text in _PLAIN | _EXTREMA:
        element.attrib |= {"lspace": "0", "rspace": "0"}
    _tidy_children(element)


def _tidy_children(element: Element) -> None:
    for child in element:
        _tidy(child)
