"""Read wells from a file, a folder or a DataFrame."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from common.errors import InputError
from common.wording import listed
from lithogiat.io.columns import categories, name_key
from lithogiat.io.curves.cleaning import Run, as_text, clean
from lithogiat.io.curves.families import Families, read_mnemonics
from lithogiat.io.formats.files import SUFFIXES, find_files, naming, read_logs, split_wells
from lithogiat.io.formats.tables import frame_columns
from lithogiat.io.intervals import label_wells
from lithogiat.io.labels import Label, unify_classes
from lithogiat.io.merging import group_runs, merge_runs
from lithogiat.io.options import ReadOptions
from lithogiat.io.well import Well

logger = logging.getLogger(__name__)


@dataclass
class WellSet:
    """The wells of one source.

    To read other wells in the same way, give `ReadOptions(curves=used, mnemonics=mnemonics)`.

    Attributes:
        wells: Sorted by name, which is unique. All have the same curves and zones, empty where
            a well lacks one.
        failures: One line per unreadable file, with its name and the cause.
        used: The inputs that some well has, both curves and zones.
        left_out: The files' other curves, as written.
        missing: The inputs that `options.curves` names and no well has.
        label_names: The names of label codes, where the files have a legend.
        mnemonics: The user's own mnemonics, as plain data.
        unmatched: The wells of the interval table that match none of these.
    """

    wells: list[Well]
    failures: list[str]
    used: list[str]
    left_out: list[str]
    missing: list[str]
    label_names: dict[Label, str]
    mnemonics: dict[str, list[str]]
    unmatched: list[str]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the wells' names, depths, inputs and labels, wherever their files lie."""
        digest = hashlib.sha256(repr(self.used).encode())
        for well in self.wells:
            texts = (well.name, well.labels.tolist(), well.zones.to_numpy().tolist())
            digest.update(repr(texts).encode())
            # Rounded, as logarithms differ in their last bits between machines.
            digest.update(well.depth.round(6).tobytes())
            digest.update(well.curves.round(6).fillna(float("inf")).to_numpy().tobytes())
        return digest.hexdigest()


def read_wells(source: Path | pd.DataFrame, options: ReadOptions) -> WellSet:
    """Read, clean and merge the wells of a file, a folder or a DataFrame.

    An unreadable file goes to `failures`, and the others are still read.

    Raises:
        InputError: If no well can be read, or no well has the label that `options` names.
    """
    _check_label_options(options)
    curves, mnemonics = _resolve_inputs(options)
    families = Families(mnemonics)
    runs, failures = _read_runs(source, families, replace(options, curves=curves))
    if not runs:
        others = f" (None of the {len(failures)} files is readable.)" if len(failures) > 1 else ""
        raise InputError(failures[0] + others if failures else f"{source}: holds no logs.")
    zones = _settle_zones(runs)
    found = zones | {name for run in runs for name in run.curves}
    used = [name for name in curves or families.by_name if name in found]
    taken = {name_key(name) for run in runs for name, is_used in run.is_used.items() if is_used}
    left_out = _distinct(n for run in runs for n in run.is_used if name_key(n) not in taken)
    label_names = _settle_labels(runs, options, failures, left_out)
    wells = []
    inputs = [n for n in used if n not in zones], [n for n in used if n in zones]
    for group in group_runs(runs):
        try:
            wells.append(merge_runs(group, *inputs))
        except InputError as error:
            failures.append(str(error))
    if not wells:
        raise InputError(failures[-1])
    unmatched = label_wells(wells, Path(options.labels), options) if options.labels else []
    if options.label and not options.labels and families.family_of(options.label):
        # Rock types called RT must not pass for a resistivity when other wells are predicted.
        mnemonics["label"] = [options.label]
    missing = [name for name in curves or [] if name not in found]
    return WellSet(wells, failures, used, left_out, missing, label_names, mnemonics, unmatched)


def _check_label_options(options: ReadOptions) -> None:
    """The two options differ by one letter."""
    if options.label and options.label.lower().endswith((*SUFFIXES, ".txt", ".xls")):
        raise InputError(
            f"--data.label names a curve or column. For a table of intervals, give "
            f"--data.labels {options.label}"
        )
    if options.labels and not Path(options.labels).is_file():
        raise InputError(
            f"{options.labels}: no such table of intervals. To name a curve, give --data.label."
        )


def _resolve_inputs(options: ReadOptions) -> tuple[list[str] | None, dict[str, list[str]]]:
    """Name the inputs by family. A mnemonic that the user named becomes its family's first."""
    mnemonics = read_mnemonics(options.mnemonics)
    if not options.curves:
        return None, mnemonics
    families = Families(mnemonics)
    curves, preferred = [], dict[str, list[str]]()
    for name in options.curves:
        if options.label and not options.labels and name_key(name) == name_key(options.label):
            raise InputError(f"{name} is the label. Take it out of --data.curves.")
        family = families.family_of(name)
        curves.append(family or name)
        if family and name_key(name) != name_key(family):
            preferred.setdefault(family, []).append(name)
    for family, names in preferred.items():
        mnemonics[family] = _distinct([*names, *mnemonics.pop(family, [])])
    return _distinct(curves), mnemonics


def _read_runs(
    source: Path | pd.DataFrame, families: Families, options: ReadOptions
) -> tuple[list[Run], list[str]]:
    if isinstance(source, pd.DataFrame):
        with naming(path := Path("DataFrame")):
            logs = split_wells(path, frame_columns(source))
            return [clean(log, families, options) for log in logs], []
    runs, failures = [], []
    for path in find_files(Path(source)):
        try:
            with naming(path):
                logs = read_logs(path)
                runs += [clean(log, families, options) for log in logs]
        except InputError as error:
            failures.append(str(error))
        else:
            if not logs and not (
                options.labels and path.resolve() == Path(options.labels).resolve()
            ):
                logger.info("%s holds intervals or predictions, and is not read as logs.", path)
    return runs, failures


def _settle_zones(runs: list[Run]) -> set[str]:
    """Return the inputs that are text in any file, and make them text in all."""
    zones = {name for run in runs for name in run.zones}
    for run in runs:
        for name in zones & set(run.curves):
            run.zones[name] = as_text(categories(run.curves.pop(name)))
    return zones


def _settle_labels(
    runs: list[Run], options: ReadOptions, failures: list[str], candidates: list[str]
) -> dict[Label, str]:
    if not options.label or options.labels:
        return {}
    if all(pd.isna(run.labels).all() for run in runs):
        choice = f"one of: {listed(candidates)}" if candidates else "a curve of codes or names"
        unread = f"\nNot read: {failures[0]}" if failures else ""
        raise InputError(
            f"No well has labels in {options.label}. Give --data.label {choice}.{unread}"
        )
    return unify_classes([r.labels for r in runs], [r.legend for r in runs], options.label)


def _distinct(names: Iterable[str]) -> list[str]:
    """Keep the first spelling of each name."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name_key(name), name)
    return list(first.values())
