"""What the text of one cell can mean."""

import re

LABEL_NAMES = ("label", "labels", "target", "class", "y")
WEIGHT_NAME = re.compile(r"(sample|case|instance)[ _.]?weights?", re.I)
INDEX_NAME = re.compile(
    r"|#|id|idx|index|row[ _.]?names?|unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1", re.I
)
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?")
BOOLEANS = ("false", "true")


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return "_" not in cell


def with_point(cell: str) -> str:
    return cell.replace(",", ".").replace("−", "-")


def is_figure(cell: str) -> bool:
    """A number, with either decimal mark."""
    return is_number(with_point(cell))


def is_value(cell: str) -> bool:
    return is_figure(cell) or cell.lower() in BOOLEANS
