"""OpenCV's FileStorage: nested maps and lists, in its dialects of XML, YAML and JSON."""

import json
import re
from itertools import accumulate
from typing import Any
from xml.etree import ElementTree

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath

_DEEPEST = 32  # some versions of libyaml recurse until the process dies
_MATRIX = "opencv-matrix"
_PER_LINE = 4  # numbers: OpenCV limits the length of a line


def parse_storage(path: FilePath, text: str) -> Any:
    """The file as nested dicts and lists of strings."""
    import yaml

    # Entities and aliases can blow up a small file, and OpenCV writes neither.
    if re.search(r"<!DOCTYPE|<!ENTITY|[&*]", text):
        raise InputError(f"{path} has entities or aliases, so OpenCV did not write it.")
    try:
        if text.lstrip().startswith("<"):
            return _from_xml(ElementTree.fromstring(text.lstrip()))
        steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", text))
        if max(accumulate(steps), default=0) > _DEEPEST or "- " * _DEEPEST in text:
            raise ValueError("it is nested too deeply")
        # OpenCV's dialect has a directive of its own, and no space after the colons within braces.
        standard = re.sub(r"([{,]\s*\w+):(?=\S)", r"\1: ", re.sub(r"\A\s*%YAML.*", "", text))
        return yaml.load(standard, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (ElementTree.ParseError, yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{path} is truncated or damaged: {cause:.160}. Save the model again."
        ) from None


def _from_xml(element: ElementTree.Element) -> Any:
    if not len(element):
        words = (element.text or "").split()
        return words[0] if len(words) == 1 else words
    if all(child.tag == "_" for child in element):
        return [_from_xml(child) for child in element]
    return {child.tag: _from_xml(child) for child in element}


def storage_like(opening: str, tree: dict[str, Any]) -> str:
    """In the syntax of a file with this first character. Leaves are numbers or plain words."""
    if opening == "<":
        return f'<?xml version="1.0"?>\n{_xml("opencv_storage", tree)}\n'
    if opening == "{":
        return json.dumps(_for_json(tree), indent=1) + "\n"
    return f"%YAML:1.0\n---{_yaml(tree, '')}\n"


def _is_matrix(node: Any) -> bool:
    return isinstance(node, dict) and "dt" in node


def _is_flat(node: Any) -> bool:
    return isinstance(node, list) and not any(isinstance(item, list | dict) for item in node)


def _wrapped(numbers: list[Any], comma: str, indent: str) -> str:
    lines = (numbers[at : at + _PER_LINE] for at in range(0, len(numbers), _PER_LINE))
    return f"{comma}\n{indent}".join(f"{comma} ".join(map(str, line)) for line in lines)


def _xml(tag: str, node: Any) -> str:
    if _is_flat(node):
        content = _wrapped(node, "", "  ")
    elif isinstance(node, list | dict):
        children = node.items() if isinstance(node, dict) else (("_", item) for item in node)
        content = "".join(f"\n{_xml(*child)}" for child in children)
    else:
        content = str(node)
    kind = f' type_id="{_MATRIX}"' * _is_matrix(node)
    return f"<{tag}{kind}>{content}</{tag}>"


def _yaml(node: Any, indent: str) -> str:
    if _is_flat(node):
        return f" [ {_wrapped(node, ',', indent + '   ')} ]"
    if not isinstance(node, list | dict):
        return f" {node}"
    keys = (f"{key}:" for key in node) if isinstance(node, dict) else "-" * len(node)
    children = zip(keys, node.values() if isinstance(node, dict) else node, strict=True)
    lines = (f"\n{indent}{key}{_yaml(child, indent + '   ')}" for key, child in children)
    return f" !!{_MATRIX}" * _is_matrix(node) + "".join(lines)


def _for_json(node: Any) -> Any:
    """Numbers that were read are still text."""
    if isinstance(node, dict):
        kind = {"type_id": _MATRIX} if _is_matrix(node) else {}
        return kind | {key: _for_json(child) for key, child in node.items()}
    if isinstance(node, list):
        return list(map(_for_json, node))
    if isinstance(node, str) and re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", node):
        return int(node) if node.lstrip("+-").isdigit() else float(node)
    return node
