"""Which files are one well.

Logs are joined only where nothing that their files state tells them apart.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path

from common.io.cells import tidy
from common.wells.field.names import names_agree
from common.wells.formats.identifiers import well_key
from lithogiat.io.curves.cleaning import Run
from lithogiat.io.joining.merging import show_same_rock
from lithogiat.io.joining.side_tables import is_core_beside

MAX_SPELLINGS = 20  # A UWI with more names identifies nothing.

Group = list[Run]
Keys = Callable[[Run], set[str]]


def group_runs(runs: list[Run]) -> list[Group]:
    """Return the runs of each well, sorted by its name, which is made unique."""
    _settle_names(runs)
    exact: dict[tuple[str, str], Group] = defaultdict(list)
    for run in runs:
        exact[run.name, well_key(run.uwi)].append(run)
    groups = sorted(exact.values(), key=lambda group: not group[0].uwi)
    _join(groups, lambda run: {well_key(run.uwi)}, _names_agree)
    _join(groups, lambda run: {run.name, run.uwi}, _lacks_uwi)
    _join(groups, _keys, _is_respelled)
    groups = [group for group in groups if group]
    for group in groups:
        group.sort(key=lambda run: not run.curves)  # The first run names the well.
    _tell_apart(groups)
    return sorted(groups, key=lambda group: group[0].name)


def _settle_names(runs: list[Run]) -> None:
    folders: dict[str, set[Path]] = defaultdict(set)
    for run in runs:
        folders[well_key(run.source.path.stem)].add(run.source.path.parent)
    for run in runs:
        run.is_named = bool(run.name or run.uwi)
        run.name = run.name or run.uwi or _name_from_path(run.source.path, folders)


def _name_from_path(path: Path, folders: dict[str, set[Path]]) -> str:
    """Return the file's stem, with its folders if need be: `A/logs.csv` is not `B/logs.csv`."""
    namesakes = folders[well_key(path.stem)]
    shared = min(len(parent.parts) for parent in namesakes)
    while len({parent.parts[:shared] for parent in namesakes}) > 1:
        shared -= 1
    return tidy("/".join([*path.parent.parts[shared:], path.stem]))


def _keys(run: Run) -> set[str]:
    return {well_key(run.name), well_key(run.uwi)}


def _names_agree(one: Group, other: Group) -> bool:
    names, others = ({run.name for run in runs if run.name != run.uwi} for runs in (one, other))
    return all(names_agree(name, each) for name in names for each in others)


def _lacks_uwi(one: Group, _: Group) -> bool:
    return not any(run.uwi for run in one)


def _is_respelled(one: Group, other: Group) -> bool:
    """Whether `one` belongs to a well whose name differs from its own in case or punctuation.

    That alone joins no logs: `15/9-1 A` need not be `15/9-1A`. But a table of core, or a file that
    states no name, is about some well, which is then the only one that fits.
    """
    files, other_files = ({run.file for run in group} for group in (one, other))
    if files & other_files or not (_lacks_uwi(one, other) or _lacks_uwi(other, one)):
        return False
    logs, others = ([run for run in group if run.curves] for group in (one, other))

    def adds_to(run: Run, log: Run) -> bool:
        is_other_log = log.is_named and not run.is_named and not run.curves.keys() & log.curves
        return is_other_log or is_core_beside(run, log)

    is_addition = bool(others) and all(adds_to(*pair) for pair in product(logs, others))
    return is_addition or show_same_rock(one, other)


def _join(groups: list[Group], keys: Keys, may_join: Callable[[Group, Group], bool]) -> None:
    """Empty each group into another with one of its keys, unless that leaves a choice of wells."""
    for sharing in _sharing(groups, keys):
        for group in reversed(sharing):
            homes = [g for g in sharing if g and group and g is not group and may_join(group, g)]
            if homes and all(may_join(g, homes[0]) for g in homes[1:]):
                homes[0] += group
                group.clear()


def _sharing(groups: list[Group], keys: Keys) -> list[list[Group]]:
    """Return the sets of groups that have a key in common."""
    by_key = defaultdict(list)
    for group in groups:
        for key in sorted(set().union(*map(keys, group)) - {""}):
            by_key[key].append(group)
    return [each for each in by_key.values() if 1 < len(each) <= MAX_SPELLINGS]


def _tell_apart(groups: list[Group]) -> None:
    """Give namesakes their UWIs, and say which wells were not joined though they are alike."""
    alike = _sharing(groups, _keys)
    counts = Counter(group[0].name for group in groups)
    for first, *_ in groups:
        if counts[first.name] > 1 and first.uwi:
            first.name = f"{first.name} ({first.uwi})"
    for sharing in alike:
        for first, *_ in sharing:
            first.warnings.append(
                "These have a UWI or nearly a name in common, but are kept as separate wells. "
                "To join files, give them the same name and UWI."
            )
