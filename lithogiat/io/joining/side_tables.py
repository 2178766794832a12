"""Tables that lie beside the logs, and must not pass for logs or for further wells."""

import re

from common.io.headings import name_key
from common.wells.families import shipped_families
from lithogiat.io.curves.cleaning import Run
from lithogiat.io.joining.merging import is_side_table

MAX_CORE_CURVES = 2  # Of the log families, core gives density and gamma ray.
CORE_FILE = re.compile(r"(?<![a-z])(cores?|plugs?|rcal?|scal)(?![a-z])", re.IGNORECASE)


def set_aside(groups: list[list[Run]], by_file: dict[str, list[Run]]) -> dict[str, str]:
    """Take out of `groups` what is no log, and return the files that go whole, with the cause."""
    logs = {
        run: [each for each in group if each.curves and each.source.base is None]
        for group in groups
        for run in group
    }
    causes, dropped = {}, set[Run]()
    for name, runs in by_file.items():
        pairs = [(run, log) for run in runs for log in logs[run] if log.file != name]
        has_curves = any(run.curves for run in runs)
        if runs[0].source.base is not None and (pairs or (not has_curves and len(by_file) > 1)):
            causes[name] = "it holds intervals. To use them as labels, give --data.labels"
        elif pairs and all(map(is_side_table, runs)):
            dropped |= {run for run in runs if not logs[run]}
            if not any(run.survey for run in runs):
                causes[name] = "it holds no known log, and no label"
        elif any(is_core_beside(*pair) for pair in pairs):
            for run in runs:
                _leave_out_measurements(run)
        dropped |= set(runs if name in causes else [])
    groups[:] = filter(None, ([run for run in group if run not in dropped] for group in groups))
    return causes


def is_core_beside(run: Run, log: Run) -> bool:
    """What is measured on core gives its lithology away, and uncored wells do not have it."""
    if _is_called_core(run) or _is_called_core(log):
        return not _is_called_core(log)
    is_short = len(run.source.depth) < 0.9 * len(log.source.depth)
    signs = is_short + run.has_lithology + ("density" in map(name_key, run.used))
    return (
        signs >= 2 and _is_narrow_table(run) and not (log.has_lithology and _is_narrow_table(log))
    )


def _is_called_core(run: Run) -> bool:
    return len(run.curves) <= MAX_CORE_CURVES and bool(CORE_FILE.search(run.file))


def _is_narrow_table(run: Run) -> bool:
    return len(run.curves) <= MAX_CORE_CURVES and run.source.header is None


def _leave_out_measurements(run: Run) -> None:
    """Other columns are inputs only where the user has named them, so they stay."""
    families = run.curves.keys() & shipped_families().keys()
    for column in [column for column, name in run.used.items() if name in families]:
        run.leave_out(
            column,
            f"{run.file} looks like a table of core, whose measurements give the lithology away. "
            "If it is a log, save it in one file with the well's other logs",
        )
    run.curves = {name: values for name, values in run.curves.items() if name not in families}
    run.notes.clear()
