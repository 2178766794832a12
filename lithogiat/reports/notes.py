"""What the reader said of the wells, as `inspect` and the reports list it."""

from common.wording import listed
from lithogiat.io.well import Well


def shared_notes(wells: list[Well], limit: int) -> list[str]:
    """Each note once, after up to `limit` of the wells that it is about."""
    names: dict[str, list[str]] = {}
    for well in wells:
        for note in well.notes:
            names.setdefault(note, []).append(well.name)
    return [f"{listed(each, limit)}: {note}" for note, each in names.items()]
