"""The customary colours of rocks."""

import re
from collections.abc import Sequence

from common.reports.colours import PALETTE

# The first of these that a class's name holds gives its colour, unless it is an adjective there.
ROCK_COLOURS = {
    "sandstone/shale": "#c9b458",
    "dolo|白云岩|доломит": "#9b6fd0",
    "chalk": "#9fe8ee",
    "marl|泥灰岩|мергель": "#5fb8a0",
    r"lime|\bls\b|\blst\b|石灰岩|известняк": "#4a90d9",
    "wacke": "#2e6db4",
    "pack": "#7fc4f0",
    "baffle": "#1fb5ad",
    "siltstone and shale": "#55645c",
    "silt|粉砂岩|алевролит": "#c98a4b",
    r"sand|\bsst?\b|砂岩|песчаник": "#f7dc4a",
    r"shale|\bsh\b|页岩|泥岩|аргиллит": "#7c8b78",
    "clay|глина": "#8f9a6c",
    "mud": "#3d4f73",
    "halite|salt": "#f7b6d2",
    "anhydrite": "#d65db1",
    "tuff": "#e8743b",
    "coal|煤|уголь": "#1a1a1a",
    "basement": "#b22234",
}
ADJECTIVE = re.compile(r"\b(?!clay\b)\w+(y|ic|ous)\b")


def rock_colours(names: Sequence[str]) -> list[str]:
    """Each rock's customary colour, shaded where classes share one."""
    colours, bases = [], list[str]()
    for index, name in enumerate(names):
        words = ADJECTIVE.sub("", name.casefold().replace("_", " "))
        known = (each for word, each in ROCK_COLOURS.items() if re.search(word, words))
        base = next(known, PALETTE[index % len(PALETTE)])
        colours.append(_darkened(base, 0.7 ** bases.count(base)))
        bases.append(base)
    return colours


def _darkened(colour: str, factor: float) -> str:
    return "#" + bytes(round(factor * channel) for channel in bytes.fromhex(colour[1:])).hex()
