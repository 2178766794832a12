"""One horizon whose name is spelt in several ways, as `Top Chalk` and `TOP_CHALK`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from seisfacies.io.sources import Horizon, LabelSources


def spelling_key(name: str) -> str:
    """Case does not count, nor gaps between words. Those between numbers do: H1-1 is not H11."""
    words = re.sub(r"[\s_]+|(?<=\w)-(?=\w)", " ", name.casefold())
    return re.sub(r"(?<!\d) | (?!\d)", "", words)


def join_spellings(sources: Sequence[LabelSources]) -> None:
    """Make one horizon of each name, in place, unless its spellings are different surfaces."""
    spellings: dict[str, dict[str, None]] = defaultdict(dict)
    for horizon in (horizon for each in sources for horizon in each.horizons):
        spellings[spelling_key(horizon.name)][horizon.name] = None
    for names in (names for names in spellings.values() if len(names) > 1):
        found = [[h for h in each.horizons if h.name in names] for each in sources]
        quoted = " and ".join(f"'{name}'" for name in names)
        if any(_differ(a, b) for own in found for n, a in enumerate(own) for b in own[:n]):
            sources[0].account.append(f"{quoted} stay apart, as their picks disagree.")
            continue
        name = min(names, key=lambda name: (name.isupper(), name.islower(), "_" in name, name))
        sources[0].account.append(f"{quoted} are read as one horizon, '{name}'.")
        for each, own in zip(sources, found, strict=True):
            joined = [replace(reduce(Horizon.over, own), name=name)] if own else []
            each.horizons = [h for h in each.horizons if h.name not in names] + joined


def _differ(a: Horizon, b: Horizon) -> bool:
    """Whether they are over a sample apart on most traces where the user has picked both."""
    gaps = np.abs(a.positions - b.positions)[~(a.predicted | b.predicted)]
    return bool(2 * np.sum(gaps > 1) > np.isfinite(gaps).sum())
