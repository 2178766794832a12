"""The ties of all wells, and what to tell the user about them."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from common.errors import InputError
from common.wording import listed
from seisfacies.io.options import ReadOptions
from seisfacies.io.survey import Survey
from seisfacies.io.wells.logs import WellLogs, read_logs
from seisfacies.io.wells.tracks import tracks_on
from seisfacies.io.wells.well import PlacedWell
from seisfacies.well_ties.tie import MAX_SHIFT, NoTie, Tie, tie_well

LOG_FOLDERS = ("logs", "las", "well_logs")

log = logging.getLogger(__name__)


@dataclass
class TiedWells:
    """Wells with the lithology of their logs, and their synthetics.

    Attributes:
        ties: One for each survey that a well with a sonic lies on.
        notes: What was found, and what was left out as a matter of course.
        problems: The logs that could not be used.
        advice: The options that would shift or leave out the wells whose tie is not good.
    """

    wells: list[PlacedWell]
    ties: list[Tie] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        doubted = [tie for tie in best_ties(self.ties) if tie.verdict != "good"]
        return [*self.problems, *map(describe, doubted), *self.advice]

    @property
    def summary(self) -> list[str]:
        return [*map(describe, best_ties(self.ties)), *self.notes, *self.problems, *self.advice]

    def tell(self) -> Self:
        """Write what was found to the log."""
        for line in self.notes:
            log.info("%s", line)
        for line in self.warnings:
            log.warning("%s", line)
        return self

    def require_in_place(self, names: Collection[str]) -> None:
        """Refuse to learn from these wells if their logs show that one lies at another depth."""
        ties = [tie for tie in best_ties(self.ties) if tie.well.name in names]
        if misplaced := [t for t in ties if t.verdict == "needs a shift" or t.is_out_of_range]:
            shifts = ", ".join(f"{_quoted(t.well.name)}: {t.best_shift:.0f}" for t in misplaced)
            raise InputError(
                "The synthetics put some wells on the wrong reflectors. Give "
                f'--data.well_shifts "{{{shifts}}}" to move them, or shifts of 0 to keep them.'
            )


def tie_wells(
    wells: Sequence[PlacedWell], surveys: Sequence[Survey], options: ReadOptions
) -> TiedWells:
    """Read `--data.well_logs`, if it is given, and tie each well to each survey that it is on."""
    if not options.well_logs:
        return TiedWells([*wells], notes=_offer_of_logs(options.well_heads) if wells else [])
    if not wells:
        raise InputError(
            f"{options.well_logs}: is of wells. Give their positions as --data.well_heads."
        )
    found, problems = read_logs(Path(options.well_logs), wells, options)
    logs = {}
    for well in wells:
        own = found.get(well, WellLogs())
        logs[replace(well, intervals=well.intervals or own.intervals)] = own
    tied, untied = TiedWells([*logs], problems=problems), defaultdict(list)
    for survey in surveys:
        ties = []
        for well, track in tracks_on(tied.wells, survey.geometry).items():
            try:
                ties.append(tie_well(well, logs[well], survey, track))
            except NoTie as cause:
                untied[str(cause)].append(well.name)
        tied.ties += in_one_polarity(ties)
    tied.notes += _polarities(tied.ties)
    for why, names in untied.items():
        tied.notes.append(f"No synthetic, with {why}: {listed(sorted({*names}), 10)}.")
    tied.advice = _advice(best_ties(tied.ties), tied.wells, options)
    return tied


def in_one_polarity(ties: list[Tie]) -> list[Tie]:
    """A survey has one polarity. A well that chose its own would often slip by half a cycle."""
    pairs = [(tie, replace(tie, polarity=-1)) for tie in ties]
    telling = [pair for pair in pairs if any(tie.verdict != "poor" for tie in pair)] or pairs
    lead = sum(peak.best_correlation - trough.best_correlation for peak, trough in telling)
    return [pair[lead < 0] for pair in pairs]


def best_ties(ties: Sequence[Tie]) -> list[Tie]:
    """One for each well, though it may lie on several lines."""
    ranked = sorted(ties, key=lambda tie: (tie.verdict != "poor", tie.best_correlation))
    best = {tie.well: tie for tie in ranked}
    return [tie for tie in ties if best[tie.well] is tie]


def describe(tie: Tie) -> str:
    """The verdict with its figures, as a sentence."""
    name, unit = tie.well.name, tie.well.unit
    shift = f"at a shift of {tie.best_shift:+.0f} {unit}" if round(tie.best_shift) else "unshifted"
    best = f"{tie.best_correlation:.2f} {shift}"
    if tie.is_out_of_range:
        limit = f"{MAX_SHIFT[unit]} {unit}"
        return f"{name} ties poorly: its best correlation is {best}, beyond the limit of {limit}."
    if tie.verdict == "needs a shift":
        return f"{name} needs a shift: its correlation is {tie.correlation:.2f}, and {best}."
    verdict = "ties" if tie.verdict == "good" else "ties poorly"
    return f"{name} {verdict}: its best correlation is {best}, and chance gives {tie.chance:.2f}."


def _polarities(ties: list[Tie]) -> Iterator[str]:
    """With the rival's figure, since a close call leaves every shift in doubt by half a cycle."""
    for sign, event, rival in (1, "peak", "trough"), (-1, "trough", "peak"):
        if own := [tie for tie in ties if tie.polarity == sign and tie.verdict != "poor"]:
            mean, other = (
                np.mean([replace(tie, polarity=each).best_correlation for tie in own])
                for each in (sign, -sign)
            )
            surveys = listed([*dict.fromkeys(tie.survey.name for tie in own)], 10)
            yield (
                f"In {surveys}, an increase of impedance is a {event}: the wells that tie have a "
                f"mean correlation of {mean:.2f}, against {other:.2f} if it were a {rival}."
            )


def _advice(ties: list[Tie], wells: list[PlacedWell], options: ReadOptions) -> list[str]:
    """Each option is given whole, with what the user has already put in it."""
    lines = []
    if movable := [tie for tie in ties if tie.verdict == "needs a shift"]:
        shifts = {well.name: well.shift for well in wells if well.shift}
        shifts |= {tie.well.name: round(tie.well.shift + tie.best_shift) for tie in movable}
        pairs = ", ".join(f"{_quoted(name)}: {shift:g}" for name, shift in shifts.items())
        lines.append(f'To move wells to their best tie, give --data.well_shifts "{{{pairs}}}"')
    if poor := [tie for tie in ties if tie.verdict == "poor"]:
        names = ", ".join(map(_quoted, [*(options.skip_wells or []), *(t.well.name for t in poor)]))
        lines.append(
            "A poor tie leaves a well unchecked: its logs, its time-depth table or its position "
            f'may be at fault. To leave such wells out, give --data.skip_wells "[{names}]"'
        )
    return lines


def _quoted(name: str) -> str:
    """As YAML, within the shell's double quotes."""
    is_plain = re.fullmatch(r"[^\W\d_]+[-/]?\d[\w/-]*", name)
    return name if is_plain else "'{}'".format(name.replace("'", "''"))


def _offer_of_logs(well_heads: Path | None) -> list[str]:
    """Logs are read only when they are named: a folder nearby may hold anything."""
    beside = sorted(Path(well_heads).parent.iterdir()) if well_heads else []
    folders = [path for path in beside if path.name.lower() in LOG_FOLDERS and path.is_dir()]
    return [f"To check the wells with synthetics, add --data.well_logs {f}" for f in folders[:1]]
