"""Which file holds the line that an export of picks calls by some name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

# Words that say how a line was processed or saved, and not which line it is.
FILLER = re.compile(
    r"(?<![^\W_])(?:2d|v\d+|\d+ ?(?:ms|bit))(?![^\W_])"
    r"|(?<![^\W\d_])(?:line|ln|l(?=\d)|profile|seismic|mig\w*?|stack|stk|final|full|ps[td]m|se?gy)"
    r"(?![^\W\d_])"
)

NUMBER = re.compile(r"\d+(?:[^\W\d_](?![^\W_]))?")  # With any letter, as in 11A.

Parts = tuple[str, ...]


def match_lines(names: Sequence[str], files: Sequence[Sequence[str]]) -> list[list[int]]:
    """For each name, the files that fit it best. A file goes only to the names that fit it best.

    Args:
        names: The lines' names in the picks.
        files: What each file is called: its own name, and any in its text header.

    Example:
        >>> match_lines(["ST85-7", "ST85-17"], [["st85_007_mig"], ["ST85-7A"]])
        [[0], []]
    """
    fits = [[max(_fit(name, each) for each in file) for file in files] for name in names]
    best_of_file = [max(column) for column in zip(*fits, strict=True)]
    return [
        [n for n, fit in enumerate(row) if fit and fit == max(row) == best_of_file[n]]
        for row in fits
    ]


def line_in(name: str, files: Sequence[Sequence[str]]) -> tuple[int, str, str] | None:
    """The one file whose line a name begins or ends with, that part, and the rest of the name."""
    splits = [(name, "")]
    for gap in re.finditer(r"[\W_]+", name):
        start, end = name[: gap.start()], name[gap.end() :]
        splits += [(start, end), (end, start)]
    for line, rest in sorted(splits, key=lambda split: -len(split[0])):
        fitting = [n for n, file in enumerate(files) if any(_fit(line, each) >= 3 for each in file)]
        if len(fitting) == 1:
            return fitting[0], line, rest
    return None


def project_names(files: Sequence[Sequence[str]], known: Mapping[str, str]) -> list[str]:
    """What the user's project calls each file's line, given the `known` names of some.

    A line without picks is named as the picked ones are whose files differ from its own by one
    number. If they do not agree, or there are none, it keeps its file's name.

    Example:
        >>> project_names([["st85_007"], ["st85_011A"], ["tie"]], {"st85_007": "ST85-7"})
        ['ST85-7', 'ST85-11A', 'tie']
    """
    is_stated = [known[file[0]] in file[1:] for file in files if file[0] in known]
    names = []
    for own, *stated in files:
        alike = {name for pair in known.items() for name in _named_alike(own, *pair)}
        guesses = stated if stated and is_stated and all(is_stated) else [*alike]
        names.append(known.get(own) or (guesses[0] if len(guesses) == 1 else own))
    counts = Counter(names)
    return [
        name if counts[name] == 1 or file[0] in known else file[0]
        for name, file in zip(names, files, strict=True)
    ]


def stated_names(text: Sequence[str]) -> list[str]:
    """The line's name, where a SEG-Y text header gives one."""
    pattern = r"(?<![\w-])(?<!cross )(?<!in )line(?: ?(?:name|id|no|number))?[ .]*[:=] *(\S*\d\S*)"
    return re.findall(pattern, " ".join(text), re.IGNORECASE)[:1]


def _named_alike(file: str, picked: str, name: str) -> list[str]:
    """The `name` of the `picked` file, with the one number in which `file` differs from it."""
    if NUMBER.split(file.casefold()) != NUMBER.split(picked.casefold()):
        return []
    pairs = zip(NUMBER.findall(picked), NUMBER.findall(file), strict=True)
    if len(changes := [(old, new) for old, new in pairs if old != new]) != 1:
        return []
    old, new = changes[0]
    places = [found for found in NUMBER.finditer(name) if _parts(found[0]) == _parts(old)]
    if len(places) != 1:
        return []
    spelt, digits = places[0][0], str(int(re.sub(r"\D", "", new)))
    if spelt.casefold() != old.casefold():  # The project pads its numbers otherwise.
        width = sum(map(str.isdigit, spelt)) if spelt[0] == "0" else 0
        new = digits.zfill(width) + re.sub(r"\d", "", new)
    return [name[: places[0].start()] + new + name[places[0].end() :]]


def _fit(name: str, file: str) -> float:
    """0 for different lines, and more the closer two spellings are."""
    if name == file:
        return 4
    ours, theirs = _parts(name), _parts(file)
    if not ours or not theirs:
        return 0
    if ours == theirs or _joined(name) == _joined(file):
        return 3
    if _core(ours) == _core(theirs):
        return 2
    # Either may have the survey's name before it, and a file's name often has more after it.
    if _holds(theirs, ours) or _core(ours)[-len(_core(theirs)) :] == _core(theirs):
        return 1 / (1 + abs(len(ours) - len(theirs)))
    return 0


@lru_cache(maxsize=10_000)
def _parts(name: str) -> Parts:
    """Its words and numbers, without case, punctuation, leading zeros or filler."""
    parts = re.findall(r"\d+|[^\W\d_]+", _without_filler(name))
    return tuple(part.lstrip("0") or "0" for part in parts)


@lru_cache(maxsize=10_000)
def _joined(name: str) -> str:
    """Where separators were dropped, as in ST8501 for ST85-01. 1-11 and 11-1 stay apart."""
    joined = re.sub(r"[\W_]+", "", _without_filler(name))
    return name if re.search(r"\d[\W_]+\d(?!\d)", name) else joined


def _without_filler(name: str) -> str:
    return FILLER.sub(" ", unicodedata.normalize("NFKC", name).casefold())


def _core(parts: Parts) -> Parts:
    """Up to its last number, and a letter after that: line 7A is not line 7."""
    last = max((n for n, part in enumerate(parts) if part.isdigit()), default=len(parts))
    return parts[: last + 1 + _is_letter(parts[last + 1 : last + 2])]


def _holds(longer: Parts, shorter: Parts) -> bool:
    """Whether `shorter` is in `longer`, with no letter or short number after it."""
    size = len(shorter)
    return any(
        longer[at : at + size] == shorter and not _goes_on(longer[at + size : at + size + 1])
        for at in range(len(longer) - size + 1)
    )


def _goes_on(following: Parts) -> bool:
    return _is_letter(following) or any(part.isdigit() and len(part) < 4 for part in following)


def _is_letter(parts: Parts) -> bool:
    return any(len(part) == 1 and part.isalpha() for part in parts)
