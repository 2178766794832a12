"""What a column's heading states: its name, and the unit and reference of a depth or time."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

METRES = {"m": 1.0, "ft": 0.3048, "cm": 0.01, "mm": 0.001, "in": 0.0254, "0.1in": 0.00254}
MILLISECONDS = {"ms": 1.0, "s": 1000.0}


def _by_word(spellings: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in spellings.items() for word in words.split()}


UNITS = _by_word(
    {
        "m": "m meter meters metre metres metros mtr м метр метры метер 米",
        "ft": "ft f feet foot ftus usft 英尺",
        "cm": "cm",
        "mm": "mm",
        "in": "in inch inches",
        "0.1in": "tenthinch",
        "ms": "ms msec millisecond milliseconds мс 毫秒",
        "s": "s sec second seconds",
        "samples": "samples",
    }
)
# Of several in one heading, the earliest holds: `TVD (m SS)` is TVDSS.
REFERENCES = {
    "elevation": "elevation elev asl amsl",
    "TVDSS": "tvdss sstvd tvdmsl ss subsea msl bsl bmsl",
    "TVD": "tvd 垂深",
    "MD": "md measured ah",
    "OWT": "owt",
    "TWT": "twt twtt time",
}
REFERENCE_OF = _by_word(REFERENCES)
DATUMS = "kb|rkb|dkb|bkb|rt|brt|df|bdf|gl|bgl|bsf"  # The rig's floor or the ground.
FILLER = re.compile(rf"{DATUMS}|below|from|us|none|unitless|unknown")
PHRASES = {
    r"(^|0)[.,]1 ?in(ch(es)?)?\b|^1in$": " tenthinch ",  # LAS writes `DEPT..1IN`.
    r"[\W_]+": " ",
    r"true ?vertical": " tvd ",
    r"two ?way ?(travel ?)?time": " twt ",
    r"one ?way ?(travel ?)?time": " owt ",
    r"above (mean )?(sea level|msl)": " asl ",
    r"sub sea|(mean )?sea level": " ss ",
    r"\bin (?=m\b|met|f)": " ",
    rf"\b(m|ft)?(md|tvdss|tvd|twt|ss|[ab]m?sl)?({DATUMS})?(m|ft)?\b(?<!\bmm)": r" \1 \2 \3 \4 ",
    r"\b(md|tvdss|tvd|measured)?(top|base|bottom|depth)(md|tvdss|tvd|ft|m)?\b": r" \1 \2 \3 ",
}


class Heading(NamedTuple):
    """A heading, taken apart: `Top (ft TVDSS)` gives ("top", "ft", "TVDSS", "").

    Attributes:
        stem: The name without its unit and reference, as `name_key` folds it. Empty for `MD (m)`.
        unit: A key of METRES or MILLISECONDS, or "samples"; empty if none is stated.
        reference: A key of REFERENCES; empty if none is stated. Elevation is positive up.
        unknown: The words in the place of the unit that are none of these.
    """

    stem: str
    unit: str
    reference: str
    unknown: str


@lru_cache(maxsize=10_000)
def parse_heading(name: str, unit: str = "") -> Heading:
    """Read a heading such as `Depth_ft`, `TopMD`, or `Z` with the unit `m TVDSS`."""
    first, *rest = _words(name) or [""]
    in_unit = _words(unit)
    qualifiers = [*in_unit, *reversed(rest)]
    stated = {REFERENCE_OF.get(word) for word in (first, *qualifiers)}
    stem = [] if first in REFERENCE_OF else [first]
    stem += [word for word in rest if word == "from" or not _is_qualifier(word)]
    return Heading(
        "".join(stem),
        next((UNITS[word] for word in qualifiers if word in UNITS), ""),
        next((reference for reference in REFERENCES if reference in stated), ""),
        " ".join(word for word in in_unit if not _is_qualifier(word)),
    )


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    for phrase, words in PHRASES.items():
        text = re.sub(phrase, words, text)
    return text.split()


def _is_qualifier(word: str) -> bool:
    return word in UNITS or word in REFERENCE_OF or bool(FILLER.fullmatch(word))


@lru_cache(maxsize=10_000)
def name_key(name: str) -> str:
    """Fold away a name's case, spacing and punctuation: `Well Name` gives `wellname`."""
    return re.sub(r"[\s_.:#()\[\]-]+", "", unicodedata.normalize("NFKC", name).casefold())
