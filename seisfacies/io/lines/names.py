"""Which file holds the line that an export of picks calls by some name."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Words that say how a line was processed or saved, and not which line it is.
FILLER = re.compile(
    r"(?<![^\W_])(?:2d|v\d+|\d+ ?(?:ms|bit))(?![^\W_])"
    r"|(?<![^\W\d_])(?:line|ln|l(?=\d)|profile|seismic|mig\w*?|stack|stk|final|full|ps[td]m|se?gy)"
    r"(?![^\W\d_])"
)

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


def line_in(name: str, files: Sequence[Sequence[str]]) -> tuple[int, str] | None:
    """The one file whose line a name begins or ends with, and the rest of the name."""
    splits = [(name, "")]
    for gap in re.finditer(r"[\W_]+", name):
        start, end = name[: gap.start()], name[gap.end() :]
        splits += [(start, end), (end, start)]
    for line, rest in sorted(splits, key=lambda split: -len(split[0])):
        fitting = [n for n, file in enumerate(files) if any(_fit(line, each) >= 3 for each in file)]
        if len(fitting) == 1:
            return fitting[0], rest
    return None


def stated_names(text: Sequence[str]) -> list[str]:
    """The line's name, where a SEG-Y text header gives one."""
    pattern = r"(?<![\w-])(?<!cross )(?<!in )line(?: ?(?:name|id|no|number))?[ .]*[:=] *(\S*\d\S*)"
    return re.findall(pattern, " ".join(text), re.IGNORECASE)[:1]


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
