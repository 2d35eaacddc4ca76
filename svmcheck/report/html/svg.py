"""Turn Matplotlib's SVG document into a small element that follows the page's theme."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markupsafe import Markup

_NAMES = ["ink", "muted", "rule", "paper", "positive", "negative", "second"]
_NAMES += ["pass", "fail", "inconclusive"]
COLOURS = {name: f"#0102{index:02x}" for index, name in enumerate(_NAMES)}
"""Stand-ins to draw with. Each becomes the CSS variable of its name."""

_VARIABLES = {code: f"var(--{name})" for name, code in COLOURS.items()}
_START = '<svg class="plot"'
_PREFIX = "\0"  # where an id takes its plot's number; no text on a page holds this character
_XLINK = "{http://www.w3.org/1999/xlink}href"


def inline(document: str, description: str) -> Markup:
    source = ElementTree.fromstring(document)
    root = Element("svg", {"class": "plot", "viewBox": source.attrib["viewBox"], "role": "img"})
    root.set("aria-label", description)
    root.extend(source)
    ids = _referenced_ids(root)
    for element in root.iter():
        _tidy(element, ids)
    _prune(root)
    return Markup(ElementTree.tostring(root, encoding="unicode").replace(" />", "/>"))


def with_unique_ids(page: str) -> str:
    """Number the plots of a page, so that even two equal ones share no id."""
    parts = enumerate(page.split(_START))
    return _START.join(part.replace(_PREFIX, f"p{index}-") for index, part in parts)


def _referenced_ids(root: Element) -> dict[str, str]:
    links = (element.get(_XLINK) or element.get("clip-path") or "" for element in root.iter())
    used = dict.fromkeys(link.partition("#")[2].rstrip(")") for link in links if link)
    return {old: f"{_PREFIX}{index}" for index, old in enumerate(used)}


def _tidy(element: Element, ids: dict[str, str]) -> None:
    element.tag, element.tail = element.tag.rpartition("}")[2], None
    if element.tag not in ("text", "tspan"):
        element.text = None
    given, element.attrib = element.attrib, {}
    for name, value in given.items():
        if name == _XLINK:
            element.set("href", f"#{ids[value[1:]]}")
        elif name == "clip-path":
            element.set(name, f"url(#{ids[value[5:-1]]})")
        elif name == "style":
            element.set(name, _themed(value))
        elif name == "id":
            element.attrib |= {"id": ids[value]} if value in ids else {}
        elif not value.startswith("rotate(-0 "):
            element.set(name, value if name == "transform" else _rounded(value))


def _themed(style: str) -> str:
    style = re.sub(r"#[0-9a-f]{6}", lambda code: _VARIABLES.get(code[0], code[0]), style)
    return re.sub(r"font-family:[^;]*;? ?", "", style).replace(": ", ":").replace("; ", ";")


def _rounded(value: str) -> str:
    """A hundredth of a point is finer than any screen or printer."""
    return " ".join(re.sub(r"(\.\d\d)\d+", r"\1", value).split())


def _prune(parent: Element) -> None:
    """Drop the page-wide style sheet and bare groups, and state a style of many markers once."""
    kept: list[Element] = []
    for child in parent:
        _prune(child)
        if child.tag == "g" and not child.attrib:
            kept.extend(child)
        elif child.tag not in ("style", "metadata"):
            kept.append(child)
    parent[:] = kept
    styles = {child.get("style") if child.tag == "use" else None for child in kept}
    if parent.tag == "g" and len(styles) == 1 and (style := styles.pop()):
        parent.set("style", style)
        for child in kept:
            del child.attrib["style"]
