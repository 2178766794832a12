"""Lists and counts in messages."""

from collections.abc import Sequence


def listed(names: Sequence[str], limit: int = 20) -> str:
    """`a, b and 3 more`."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def counted(count: int, noun: str) -> str:
    """`1 well`, or `1,200 wells`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
