"""Which well a table's row means."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

from common.wells.formats.identifiers import stated_uwi, well_key

RUN_WORDS = re.compile(r" (run|pass|suite|trip) \d+$| (main|repeat)( pass| section)?$")
OTHER_BORE = re.compile(r".{1,3}|\d+|side\w*|bypass|lateral|redrill|pilot|deep\w*|hor\w*|bis")


class Named(Protocol):
    """A well, as far as a table can refer to it."""

    @property
    def name(self) -> str: ...

    @property
    def uwi(self) -> str: ...

    @property
    def file_stems(self) -> Sequence[str]: ...


def names_agree(one: str, other: str) -> bool:
    """Whether two names under one UWI may be of one hole: `Heron 1` and `J. Heron 1 run 2` may.

    `Egret 1` may not, nor may `Heron 1 ST2`, as a sidetrack often has its parent's UWI.
    """
    short, long = sorted((RUN_WORDS.sub("", well_key(name)) for name in (one, other)), key=len)
    _, found, rest = f" {long} ".partition(f" {short} ")
    return bool(found) and not any(map(OTHER_BORE.fullmatch, rest.split()))


def match_wells(names: Iterable[str], uwis: Iterable[str], wells: Sequence[Named]) -> list[int]:
    """Return the index of the one well that each name and UWI can mean; -1 if there is none.

    An exact name comes first, then the UWI, another spelling of the name, and a file's name.
    A table that has both `A-1` and `A1` may mean two wells, so each must then be exact.
    """
    exact, folded, by_file = (defaultdict[str, set[int]](set) for _ in range(3))
    for i, well in enumerate(wells):
        exact[well.name].add(i)
        for identity in filter(None, (well.name, well.uwi)):
            folded[well_key(identity)].add(i)
        for stem in well.file_stems:
            by_file[well_key(stem)].add(i)

    rows = list(zip(names, uwis, strict=True))
    names_of_uwi = Counter(uwi for _, uwi in set(rows))
    spellings = Counter(map(well_key, {name.casefold() for name, _ in set(rows)}))

    def match(name: str, uwi: str) -> int:
        by_uwi = folded[well_key(stated_uwi(uwi))]
        by_uwi = {i for i in by_uwi if _may_be_called(wells[i], name, names_of_uwi[uwi] > 1)}
        key = well_key(name)
        alike = {
            i
            for i in folded[key] or by_file[key]
            if spellings[key] == 1 or wells[i].name.casefold() == name.casefold()
        }
        found = by_uwi & exact[name] or by_uwi or exact[name] or alike
        return min(found) if len(found) == 1 else -1

    matches = {row: match(*row) for row in dict.fromkeys(rows)}
    return [matches[row] for row in rows]


def _may_be_called(well: Named, name: str, is_uwi_shared: bool) -> bool:
    """A table may have its own name for the well with a UWI, but not that of another hole."""
    own = well.name.removesuffix(f" ({well.uwi})")
    if not name or well.uwi in (own, name) or names_agree(own, name):
        return True
    short, long = sorted(map(well_key, (own, name)), key=len)
    return not is_uwi_shared and not long.startswith(short)
