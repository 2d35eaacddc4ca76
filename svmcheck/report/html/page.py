"""Fill a template."""

from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from svmcheck.report.html.svg import with_unique_ids
from svmcheck.report.html.text import label, number, printable
from svmcheck.wording import count, percent

FILTERS: dict[str, Callable[..., str]] = {
    "number": number,  # value | number(digits)
    "percent": percent,  # share | percent(digits)
    "counted": count,  # n | counted("row")
    "thousands": "{:,}".format,
    "label": label,
}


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
    environment.filters.update(FILTERS)
    return environment


def _shown(value: Any) -> Any:
    return value if isinstance(value, Markup) else printable(str(value))
