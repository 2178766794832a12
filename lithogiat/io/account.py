"""What became of every file and column, in few enough lines to be read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from common.io.headings import name_key
from common.wording import counted, listed
from lithogiat.io.curves.cleaning import HOLE, Run

MAX_NAMES = 60


@dataclass
class Account:
    """Sentences for the user.

    Attributes:
        lines: What was read, and what was left out as a matter of course.
        warnings: What was left out or doubted that the user may have counted on.
    """

    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def tell(self, title: str, names: Sequence[str]) -> None:
        self.lines += [f"{title}: {listed(names, MAX_NAMES)}."] * bool(names)

    def warn(self, title: str, names: Sequence[str]) -> None:
        self.warnings += [f"{title}: {listed(names, 10)}."] * bool(names)


def account_for(
    groups: list[list[Run]], inputs: list[str], skipped: dict[str, str], failures: int
) -> Account:
    """Account for the runs of each well, and for the files that are `skipped` or have failed."""
    runs = [run for group in groups for run in group]
    count = len({run.file for run in runs})
    files = counted(count + len(skipped) + failures, "file")
    files = f"{count:,} of {files}" if skipped or failures else files
    account = Account([f"Read {counted(len(groups), 'well')} from {files}."])
    written = defaultdict[str, list[str]](list)
    for name, purpose in dict.fromkeys(pair for run in runs for pair in run.used.items()):
        written[purpose].append(name)
    account.tell("Inputs", [_with_origin(name, distinct(written[name])) for name in inputs])
    account.tell("Read for the hole's path and state", distinct(written[HOLE]))
    unused = unused_columns(runs)
    for cause in filter(None, dict.fromkeys(unused.values())):
        account.tell(f"Left out, as {cause}", [name for name in unused if unused[name] == cause])
    account.warnings = shared_notes(((n, f"left out, as {why}.") for n, why in skipped.items()), 10)
    doubts = ((group[0].name, note) for group in groups for run in group for note in run.warnings)
    account.warnings += shared_notes(doubts, 3)
    return account


def _with_origin(name: str, written: list[str]) -> str:
    return f"{name} (from {listed(written, 5)})" if distinct([name, *written])[1:] else name


def unused_columns(runs: list[Run]) -> dict[str, str]:
    """Return the columns that no run uses, each with its cause unless a warning gives that."""
    used = {name_key(name) for run in runs for name in run.used}
    causes = {name: cause for run in runs for name, cause in run.left_out.items()}
    return {name: causes[name] for name in distinct(causes) if name_key(name) not in used}


def distinct(names: Iterable[str]) -> list[str]:
    """Keep the first spelling of each name."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name_key(name), name)
    return list(first.values())


def shared_notes(notes: Iterable[tuple[str, str]], limit: int) -> list[str]:
    """Say each (subject, note) once, after up to `limit` of its subjects. Counts are added up."""
    subjects, totals = defaultdict[str, dict[str, None]](dict), defaultdict[str, int](int)
    for subject, note in notes:
        if tally := re.fullmatch(r"(.*): ([\d,]+)\.", note):
            note = tally[1]
            totals[note] += int(tally[2].replace(",", ""))
        subjects[note][subject] = None
    return [
        f"{listed([*each], limit)}: {note}" + (f": {totals[note]:,}." if note in totals else "")
        for note, each in subjects.items()
    ]
