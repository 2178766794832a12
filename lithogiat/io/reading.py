"""Read wells from a file, a folder or a DataFrame."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from common.errors import InputError
from common.io.cells import categories
from common.io.headings import name_key
from common.io.tables import naming
from common.wells.families import Families, read_mnemonics
from common.wells.formats.files import SUFFIXES, File, read_files
from common.wells.labels import Label, remove_unlabelled, unify_classes
from common.wells.options import ReadOptions
from common.wells.well import Well
from common.wording import counted, listed
from lithogiat.io.account import Account, account_for, distinct, unused_columns
from lithogiat.io.curves.cleaning import Run, as_text, clean
from lithogiat.io.field.tops import add_tops
from lithogiat.io.field.well_heads import add_well_heads
from lithogiat.io.intervals import label_wells
from lithogiat.io.joining.matching import group_runs
from lithogiat.io.joining.merging import merge_runs
from lithogiat.io.joining.side_tables import set_aside

MAX_WARNINGS = 12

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
        account: What became of every file and column.
    """

    wells: list[Well]
    failures: list[str]
    used: list[str]
    left_out: list[str]
    missing: list[str]
    label_names: dict[Label, str]
    mnemonics: dict[str, list[str]]
    unmatched: list[str]
    account: Account = field(default_factory=Account)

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
    found = assemble(source, read_files(source, options), options)
    warnings = found.account.warnings
    for line in warnings[:MAX_WARNINGS]:
        logger.warning("%s", line)
    if more := len(warnings[MAX_WARNINGS:]):
        logger.warning("`lithogiat inspect` lists %s.", counted(more, "more warning"))
    return found


def assemble(source: Path | pd.DataFrame, files: Iterable[File], options: ReadOptions) -> WellSet:
    """Make wells of what `read_files` found in `source`."""
    _check_label_options(options)
    curves, mnemonics = _resolve_inputs(options)
    families = Families(mnemonics)
    by_file, skipped, failures = _clean_files(files, families, replace(options, curves=curves))
    groups = group_runs([run for runs in by_file.values() for run in runs])
    skipped |= set_aside(groups, by_file)
    if not groups:
        raise InputError(_why_none(source, skipped, failures))
    runs = [run for group in groups for run in group]
    zones = _settle_zones(runs)
    found = zones | {name for run in runs for name in run.curves}
    used = [name for name in curves or families.by_name if name in found]
    missing = [name for name in curves or [] if name not in found]
    account = account_for(groups, used, skipped, len(failures))
    account.tell("In no well", missing)
    label_names = _settle_labels(runs, options, failures, account)
    wells = []
    inputs = [n for n in used if n not in zones], [n for n in used if n in zones]
    for group in groups:
        try:
            wells.append(merge_runs(group, *inputs))
        except InputError as error:
            failures.append(str(error))
    if not wells:
        raise InputError(failures[-1])
    for table, add in (options.well_heads, add_well_heads), (options.tops, add_tops):
        if table:
            add(wells, Path(table), options, account)
    unmatched = label_wells(wells, Path(options.labels), options, account) if options.labels else []
    if options.label and not options.labels and families.family_of(options.label):
        # Rock types called RT must not pass for a resistivity when other wells are predicted.
        mnemonics["label"] = [options.label]
    left_out = [*unused_columns(runs)]
    return WellSet(
        wells, failures, used, left_out, missing, label_names, mnemonics, unmatched, account
    )


def _why_none(source: Path | pd.DataFrame, skipped: dict[str, str], failures: list[str]) -> str:
    if failures:
        others = f" (None of the {len(failures)} files is readable.)" if len(failures) > 1 else ""
        return failures[0] + others
    causes = [f"{name} is left out, as {cause}." for name, cause in skipped.items()]
    return " ".join([f"{source}: holds no logs.", *causes[:1]])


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
        mnemonics[family] = distinct([*names, *mnemonics.pop(family, [])])
    return distinct(curves), mnemonics


def _clean_files(
    files: Iterable[File], families: Families, options: ReadOptions
) -> tuple[dict[str, list[Run]], dict[str, str], list[str]]:
    """Return each file's runs, why the other files are left out, and the failures."""
    by_file, skipped, failures = {}, {}, []
    for file in files:
        if file.left_out:
            skipped[file.name] = file.left_out
        elif file.failure:
            failures.append(file.failure)
        else:
            try:
                with naming(file.logs[0].source.path):
                    by_file[file.name] = [
                        clean(file.name, log, families, options) for log in file.logs
                    ]
            except InputError as error:
                failures.append(str(error))
    return by_file, skipped, failures


def _settle_zones(runs: list[Run]) -> set[str]:
    """Return the inputs that are text in any file, and make them text in all."""
    zones = {name for run in runs for name in run.zones}
    for run in runs:
        for name in zones & set(run.curves):
            run.zones[name] = as_text(categories(run.curves.pop(name)))
    return zones


def _settle_labels(
    runs: list[Run], options: ReadOptions, failures: list[str], account: Account
) -> dict[Label, str]:
    if not options.label or options.labels:
        return {}
    labels, legends = [run.labels for run in runs], [run.legend for run in runs]
    account.tell("Taken as no label", remove_unlabelled(labels, legends, options.unlabelled))
    if all(pd.isna(run.labels).all() for run in runs):
        candidates = [*unused_columns(runs)]
        choice = f"one of: {listed(candidates)}" if candidates else "a curve of codes or names"
        unread = f"\nNot read: {failures[0]}" if failures else ""
        raise InputError(
            f"No well has labels in {options.label}. Give --data.label {choice}.{unread}"
        )
    return unify_classes(labels, legends, options.label)
