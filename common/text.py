"""Text and YAML files as people save them."""

from pathlib import Path
from typing import Any

import yaml
from bs4 import UnicodeDammit

from common.errors import InputError

MAX_YAML_DEPTH = 20


def read_text(path: Path) -> str:
    """Decode a file by its byte-order mark, or as UTF-8, or else as Windows-1252.

    The order is fixed because a guess from statistics garbles names in files that are mostly
    digits, even valid UTF-8 ones.
    """
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    return decoded.unicode_markup or ""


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
