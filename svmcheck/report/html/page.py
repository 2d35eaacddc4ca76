"""Fill a template, and write numbers and users' text as a page shows them."""

import math
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, SupportsFloat

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from svmcheck import wording
from svmcheck.report.html.svg import with_unique_ids
from svmcheck.wording import count, percent

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def render(template: str, **context: Any) -> str:
    return with_unique_ids(_environment().get_template(template).render(context))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("svmcheck.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        number=number,
        percent=percent,
        counted=count,
        thousands="{:,}".format,
        label=label,
        shortened=shortened,
        breakable=breakable,
    )
    return environment


def _shown(value: Any) -> Any:
    return value if isinstance(value, Markup) else printable(str(value))


def printable(text: str) -> str:
    """Spell out what HTML cannot hold, or what would reorder its neighbours."""
    return wording.escaped(text, "\n\t\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}")


def shortened(text: str, most: int = 32) -> str:
    """One line of at most so many characters. Long names often differ only in how they end.

    >>> shortened("customer_group_north", 12)
    'custom…north'
    """
    line = " ".join(printable(text).split())
    return line if len(line) <= most else f"{line[: most // 2]}…{line[-((most - 1) // 2) :]}"


def breakable(text: str) -> Markup:
    """A file's name, which a line may break after an underscore or a slash.

    >>> print(breakable("a_<b>"))
    a_<wbr>&lt;b&gt;
    """
    return Markup("<wbr>").join(re.split(r"(?<=[_/])", printable(text)))


def label(value: object) -> str:
    """A class label as its owner would write it.

    >>> label(-1.0), label("1.0")
    ('−1', '1.0')
    """
    return value if isinstance(value, str) else str(value).removesuffix(".0").replace("-", "−")


def class_names(classes: Iterable[object]) -> list[str]:
    """
    >>> class_names([1, "the rest"])
    ['class 1', 'the rest']
    """
    names = [shortened(label(name)) for name in classes]
    return [name if name[:1].isalpha() else f"class {name}" for name in names]


def number(value: SupportsFloat | None, digits: int = 3) -> str:
    """The terminal's digits, with a true minus sign and a short exponent.

    >>> number(-0.000012345), number(math.inf), number(None)
    ('−1.23e−5', '∞', '–')
    """
    if value is None or math.isnan(value):
        return "–" if value is None else "NaN"
    text = wording.number(float(value), digits).replace("inf", "∞")
    return re.sub(r"e\+?(-?)0*", r"e\1", text).replace("-", "−")


def fraction(value: object) -> str:
    return str(value).replace("-", "−")


def power_of_ten(exponent: int) -> str:
    """
    >>> [power_of_ten(k) for k in (-6, -2, 0, 3)]
    ['10⁻⁶', '0.01', '1', '1,000']
    """
    if -2 <= exponent <= 3:
        return number(10.0**exponent)
    return "10" + str(exponent).translate(_SUPERSCRIPTS)
