"""Text and YAML files as people save them."""

import logging
import re
from pathlib import Path
from typing import Any

import yaml
from bs4 import UnicodeDammit

from common.errors import InputError

MAX_YAML_DEPTH = 20
BEYOND_ASCII = re.compile(r"[^\0-\x7f°µ²³].{0,20}")  # The signs in units spell no name.

log = logging.getLogger(__name__)


def read_text(path: Path) -> str:
    """Decode a file by its byte-order mark, or as UTF-8, or else as Windows-1252.

    The order is fixed because a guess from statistics garbles names in files that are mostly
    digits, even valid UTF-8 ones. Nothing tells Windows-1252 from other code pages, so the user is
    shown how such a file was read.
    """
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    is_utf = str(decoded.original_encoding).startswith("utf")
    if (decoded.contains_replacement_characters or not is_utf) and (
        example := BEYOND_ASCII.search(text)
    ):
        log.warning(
            "%s is not UTF-8, and is read as %r. If that is garbled, save it as UTF-8.",
            path,
            text[max(example.start() - 10, 0) : example.end()].strip(),
        )
    return text


def read_yaml(path: Path, as_text: bool = False) -> Any:
    """Read plain YAML. Aliases are refused, as a few lines of them can expand to gigabytes.

    With `as_text` every value stays as it was typed, so `NO` is not False, nor `010` eight.
    """
    text = read_text(path)
    try:
        _check_yaml_is_plain(text)
        return yaml.load(text, yaml.BaseLoader if as_text else yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}.") from error


def _check_yaml_is_plain(text: str) -> None:
    def refuse(problem: str, mark: Any) -> None:
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)

    depth = 0
    for event in yaml.parse(text):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            refuse("aliases (*name) are not supported; write the value out", event.start_mark)
        if depth > MAX_YAML_DEPTH:
            refuse(f"it nests deeper than {MAX_YAML_DEPTH} levels", event.start_mark)

    # PyYAML keeps the last of two equal keys, which would drop an entry without a word.
    nodes = [yaml.compose(text)]
    for node in nodes:
        if isinstance(node, yaml.SequenceNode):
            nodes.extend(node.value)
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if str(key.value) in seen:
                    refuse(f"'{key.value}' is given twice", key.start_mark)
                seen.add(str(key.value))
                nodes.append(value)
