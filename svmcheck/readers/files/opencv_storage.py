"""OpenCV's XML and YAML storage, as nested dicts and lists of strings."""

import re
from itertools import accumulate
from typing import Any
from xml.etree import ElementTree

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath

_DEEPEST = 32  # some versions of libyaml recurse until the process dies


def parse_storage(path: FilePath, text: str) -> Any:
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
