"""The numbers that stand for named classes in a LAS file."""

from collections.abc import Sequence
from zlib import crc32

from common.wells.labels import Label, class_key

# Never reorder these: users' colour tables hold their numbers.
COMMON_ROCKS = (
    *("sandstone", "sand", "siltstone", "silt", "shale", "claystone", "clay", "mudstone", "marl"),
    *("limestone", "chalk", "dolomite", "anhydrite", "gypsum", "halite", "salt", "coal", "tuff"),
    *("conglomerate", "basement"),
)
OTHER_CODES = range(1000, 30_000)


def class_codes(classes: Sequence[Label]) -> list[int]:
    """Return each class's code. It follows from the name alone, so all runs agree on it.

    Only where two names would share a code does the later one take the next free number.

    Example:
        >>> class_codes(["Shale", "Sandstone", 7])
        [5, 1, 7]
    """
    taken, codes = {label for label in classes if not isinstance(label, str)}, []
    for label in classes:
        code = _code_of(label) if isinstance(label, str) else label
        while isinstance(label, str) and code in taken:
            code += 1
        taken.add(code)
        codes.append(code)
    return codes


def _code_of(name: str) -> int:
    key = str(class_key(name))
    if key in COMMON_ROCKS:
        return COMMON_ROCKS.index(key) + 1
    return OTHER_CODES[crc32(key.encode(errors="replace")) % len(OTHER_CODES)]
