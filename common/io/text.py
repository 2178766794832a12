"""Text and YAML files as people save them."""

import logging
import re
from pathlib import Path
from typing import Any

import yaml
from bs4 import UnicodeDammit

from common.errors import InputError

MAX_YAML_DEPTH = 20
NAME_THE_CODE_PAGE = (
    "Give --data.encoding its code page, such as gbk, cp1251, shift_jis or cp1252, or save it as "
    "UTF-8."
)
BEYOND_ASCII = re.compile(r"[^\0-\x7f°µ²³]")  # The signs in units spell no name.
ACCENT = r"[^\0-\x7f\xa0\u2013-\u201e\u2026]"  # Dashes and quotes stand beside anything.
START, END = rf"(?<![A-Za-z])(?<!{ACCENT})", rf"(?![A-Za-z]|{ACCENT})"
# Western words have their accents among plain letters. Other scripts, misread, have no plain ones.
NOT_WESTERN = [
    rf"(?!(.)\1\1){ACCENT}{{4}}",  # A row of accents, unless it is a ruled line.
    rf"{START}(?![°±²³¼½¾]{{2}}|(.)\2\2){ACCENT}{{2,3}}+(?![a-z]|[A-Z]{{2}})",  # A word of them.
    rf"{START}(?![ÅÄÆÑÖØåäæöø]|(?<![\d-])[ÀÉÈÁÍàéèáí](?![\d-]))[À-ÖØ-öø-Ÿ]{END}",  # A lone one.
    r"[à-öø-ÿ][À-ÖØ-Þ]",  # A capital after a small letter.
    r"[ÂÃ][¡-¿]|[À-ÿ][¡-¨¬¯¶\xb8¹¼-¿×÷]|[¡-¨¬¯±¶\xb8¹¼-¾×÷][À-ÿ]",  # A sign beside an accent.
    r"[ƒˆ¤¦¨¬¶\xb8]\S|[£¥¢§÷‰‡†\u02dc™][^\W\d]|[^\W\d][¿¡][^\W\d]",  # A sign within a word.
]
NONSENSE = re.compile("|".join(NOT_WESTERN))
# The GBK bytes of some characters, such as 山 and 太, are UTF-8 for signs that begin no name.
STRAY = re.compile(r"[\u0220-\u0385\u0500-\u07ff](?<![əɸ\u02bb\u02bc˚])(?<![^\W\d_].)")

log = logging.getLogger(__name__)


def read_text(path: Path, encoding: str | None = None, remedy: str = NAME_THE_CODE_PAGE) -> str:
    """Decode a file by its byte-order mark, or as UTF-8, or else in the code page `encoding`.

    That is Windows-1252 unless stated. It is never guessed: statistics garble the names in files
    that are mostly digits.
    """
    return decode(path.read_bytes(), path, encoding, remedy)


def decode(data: bytes, path: Path, encoding: str | None, remedy: str = NAME_THE_CODE_PAGE) -> str:
    """Decode some of a file's bytes, as `read_text` does."""
    if not data:
        return ""
    # Latin-1 takes any bytes, so the library never goes on to its own guesses. It is refused.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", _known(encoding or "cp1252"), "latin_1"])
    text = decoded.unicode_markup or ""
    if not str(decoded.original_encoding).startswith("utf"):
        _check_names(path, text, encoding, decoded.original_encoding != "latin_1", remedy)
    elif len(data) > len(text) and len(strays := STRAY.findall(text)) == len(data) - len(text):
        raise InputError(
            f"{path}: its names come out as {strays[0]!r}, as its code page passes for UTF-8, even "
            "with --data.encoding. Save it as UTF-8 with a byte-order mark."
        )
    return text


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"'{encoding}' is no code page. {NAME_THE_CODE_PAGE}") from None
    return encoding.replace("_", "-")


def _check_names(path: Path, text: str, encoding: str | None, fits: bool, remedy: str) -> None:
    """Refuse text that is plainly in another code page, and show a name that may be."""
    if encoding and fits:
        return
    if "\0" in text.rstrip("\0"):
        raise InputError(f"{path}: is not a text file. Export it as text, in UTF-8.")
    if encoding:
        raise InputError(f"{path}: is neither UTF-8 nor {encoding}. {remedy}")
    lines = " ".join(line for line in text.split("\n") if not line.isascii())
    words = dict.fromkeys(word for word in re.split(r"[ \t\r,;]", lines) if not word.isascii())
    nonsense = next((word for word in words if NONSENSE.search(word)), "")
    if nonsense or not fits:
        example = (nonsense or min(words))[:20]
        raise InputError(f"{path}: is not UTF-8, and its names come out as {example!r}. {remedy}")
    if accent := BEYOND_ASCII.search(text):
        example = text[max(accent.start() - 10, 0) : accent.end() + 20].strip()
        log.warning(
            "%s is not UTF-8, and is read as %r. Is that garbled? %s", path, example, remedy
        )


def read_yaml(path: Path, as_text: bool = False) -> Any:
    """Read plain YAML. Aliases are refused, as a few lines of them can expand to gigabytes.

    With `as_text` every value stays as it was typed, so `NO` is not False, nor `010` eight.
    """
    text = read_text(path, remedy="Save it as UTF-8.")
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
