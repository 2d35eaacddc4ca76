"""OpenCV's FileStorage: nested maps and lists, in its dialects of XML, YAML and JSON."""

import base64
import json
import re
from collections.abc import Iterable
from itertools import accumulate
from typing import Any
from xml.etree import ElementTree

import numpy as np

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath

_DEEPEST = 32  # some versions of libyaml recurse until the process dies
_PER_LINE = 4  # numbers: OpenCV limits the length of a line
_XML_COMMENT = re.compile(r"(?s)<!--.*?(-->|\Z)")  # OpenCV's may hold "--", unlike XML's

_BASE64 = "$base64$"
"""How JSON marks packed numbers. The marks of XML and YAML are turned into this one."""
_BASE64_HEADER = 24  # bytes, which hold the letter of a type, padded with spaces
_DTYPES = {"u": "u1", "c": "i1", "w": "<u2", "s": "<i2", "i": "<i4", "f": "<f4", "d": "<f8"}


def parse_storage(path: FilePath, text: str) -> Any:
    """The file as nested dicts and lists, of strings or of numbers that were packed."""
    import yaml

    text = text.lstrip()
    is_xml = text.startswith("<")
    standard = _XML_COMMENT.sub("", text) if is_xml else _standard_yaml(text)
    # Entities and aliases can blow up a small file, and OpenCV writes neither.
    if re.search("<!DOCTYPE|<!ENTITY" if is_xml else r"(?<![^\s\[{,:])[&*]\S", standard):
        raise InputError(
            f"{path} has XML entities or YAML aliases, which OpenCV never writes. Save the model "
            "again with OpenCV."
        )
    try:
        if is_xml:
            tree = _from_xml(ElementTree.fromstring(standard))
        else:
            steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", standard))
            if max(accumulate(steps), default=0) > _DEEPEST or "- " * _DEEPEST in standard:
                raise ValueError("it is nested too deeply")
            # Whatever is appended to a file is a document of its own.
            loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
            parts = map(_from_yaml, yaml.compose_all(standard, loader))
            tree = _map(pair for part in parts if isinstance(part, dict) for pair in part.items())
        return _unpacked(tree) if "binary" in text or _BASE64 in text else tree
    except (ElementTree.ParseError, yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{path} is truncated or damaged: {cause:.160}. Save the model again."
        ) from None


def _standard_yaml(text: str) -> str:
    """OpenCV's YAML has a directive of its own, and no space after the colons within braces. Its
    JSON has comments, and is otherwise YAML too."""
    text = re.sub(r"(?<!\S)//.*" if text.startswith("{") else r"\A%YAML.*|(?<!\S)#.*", "", text)
    text = re.sub(r"!!binary *\|\s*", lambda _: _BASE64, text)
    return re.sub(r"([{,]\s*\w+):(?=\S)", r"\1: ", text)


def _from_yaml(node: Any) -> Any:
    if node.id == "mapping":
        return _map((str(key.value), _from_yaml(child)) for key, child in node.value)
    return list(map(_from_yaml, node.value)) if node.id == "sequence" else node.value


def _from_xml(element: ElementTree.Element) -> Any:
    if element.get("type_id") == "binary":
        return _BASE64 + (element.text or "")
    if not len(element):
        words = (element.text or "").split()
        return words[0].strip('"') if len(words) == 1 else words
    if all(child.tag == "_" for child in element):
        return [_from_xml(child) for child in element]
    return _map((child.tag, _from_xml(child)) for child in element)


def _map(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Of two nodes with one name, OpenCV loads the first."""
    entries: dict[str, Any] = {}
    for key, node in pairs:
        entries.setdefault(key, node)
    return entries


def _unpacked(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _unpacked(child) for key, child in node.items()}
    if isinstance(node, list):
        return list(map(_unpacked, node))
    if not (isinstance(node, str) and node.startswith(_BASE64)):
        return node
    content = base64.b64decode("".join(node.removeprefix(_BASE64).split()), validate=True)
    letter = content[:_BASE64_HEADER].decode().strip().lstrip("0123456789")
    if letter not in _DTYPES:
        raise ValueError(f"packed numbers have the unknown type {letter!r}")
    return np.frombuffer(content[_BASE64_HEADER:], _DTYPES[letter]).tolist()


def storage_like(opening: str, tree: dict[str, Any]) -> str:
    """In the syntax of a file with this first character. Leaves are numbers or plain words."""
    if opening == "<":
        return f'<?xml version="1.0"?>\n{_xml("opencv_storage", tree)}\n'
    if opening == "{":
        return json.dumps(_for_json(tree), indent=1) + "\n"
    return f"%YAML:1.0\n---{_yaml(tree, '')}\n"


def _type_of(node: Any) -> str | None:
    """OpenCV wants it for a matrix, and version 2 for its own layout of an SVM."""
    marks = {"dt": "opencv-matrix", "var_all": "opencv-ml-svm"} if isinstance(node, dict) else {}
    return next((name for key, name in marks.items() if key in node), None)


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
    kind = f' type_id="{name}"' if (name := _type_of(node)) else ""
    return f"<{tag}{kind}>{content}</{tag}>"


def _yaml(node: Any, indent: str) -> str:
    if _is_flat(node):
        return f" [ {_wrapped(node, ',', indent + '   ')} ]"
    if not isinstance(node, list | dict):
        return f" {node}"
    keys = (f"{key}:" for key in node) if isinstance(node, dict) else "-" * len(node)
    children = zip(keys, node.values() if isinstance(node, dict) else node, strict=True)
    lines = (f"\n{indent}{key}{_yaml(child, indent + '   ')}" for key, child in children)
    return (f" !!{name}" if (name := _type_of(node)) else "") + "".join(lines)


def _for_json(node: Any) -> Any:
    """Numbers that were read are still text."""
    if isinstance(node, dict):
        kind = {"type_id": name} if (name := _type_of(node)) else {}
        return kind | {key: _for_json(child) for key, child in node.items()}
    if isinstance(node, list):
        return list(map(_for_json, node))
    if isinstance(node, str) and re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", node):
        return int(node) if node.lstrip("+-").isdigit() else float(node)
    return node
