"""Which of the wells' tops become horizons, and in what order.

Wells name different tops, and at different ranks: one has a group where the next has its
formations. Horizons need one order, so they are the fullest chain of tops that the wells settle.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from common.errors import InputError
from common.wells.labels import NO_CLASS, class_key
from common.wording import listed
from seisfacies.io.options import ReadOptions
from seisfacies.io.wells.well import PlacedWell, Top

SAME_DEPTH = 0.05  # In metres.
MAX_NAMES = 1000
# As `class_key` folds them.
NO_BOUNDARY = re.compile(
    r"notinterpreted|t\.?d|totaldepth|kb|owc|woc|goc|gwc|fwl|odt|gdt|wut|fault\w{0,2}|casing.*"
)
REPEATED = "repeats a top higher in the well"


def settle_tops(
    wells: list[PlacedWell], picked: Collection[str], options: ReadOptions
) -> tuple[list[PlacedWell], list[str]]:
    """Give each top its horizon, or the reason that it has none.

    Args:
        wells: Their tops have a remark where they cannot be a pick, as below the record.
        picked: The horizons that are picked on the seismic. A top of such a name joins it.
        options: The user's aliases and order.

    Returns:
        The wells, and their horizons from the top down.
    """
    names = _horizon_names(wells, picked, options)
    wells = [replace(well, tops=_named(well.tops, names)) for well in wells]
    wells = _with_aliases_joined(wells, picked)
    picks = Counter(top.horizon for well in wells for top in well.tops if top.is_pick)
    depths = [{top.horizon: top.md for top in reversed(w.tops) if _orders(top)} for w in wells]
    known = [*dict.fromkeys(name for well in depths for name in well)]
    stated = [name for name in options.horizon_order or [] if name in known]
    votes = _votes(known, depths)
    above = _agreed_order(votes, [known.index(name) for name in stated])
    # A horizon that is picked on the seismic stays in any case, so its tops should too.
    weights = [picks[name] + len(wells) * (name in picked) for name in known]
    chain = [known[index] for index in _heaviest_chain(above, weights)]
    reasons = {
        name: _why_not(known.index(name), [known.index(n) for n in chain], known, above, votes)
        for name in picks
        if name not in chain
    }
    return [replace(w, tops=_in_chain(w.tops, chain, reasons)) for w in wells], chain


def _horizon_names(
    wells: list[PlacedWell], picked: Collection[str], options: ReadOptions
) -> dict[str, str]:
    """The horizon that each top's name stands for. Names that are skipped have none."""
    names = [*dict.fromkeys(top.name for well in wells for top in well.tops)]
    if len(names) > MAX_NAMES:
        raise InputError(f"The wells have {len(names):,} different tops, of {MAX_NAMES:,} at most.")
    spelt = {_key(name): name for name in [*reversed(names), *picked]}
    spelt |= {class_key(name): name for name in picked}
    horizons = {name: spelt.get(class_key(name)) or spelt[_key(name)] for name in names}
    by_key = {class_key(name): name for name in names}

    def find(name: str, option: str) -> str:
        if class_key(name) not in by_key:
            raise InputError(f"--data.{option} names '{name}', but the tops are {listed(names)}.")
        return by_key[class_key(name)]

    for alias, name in (options.top_aliases or {}).items() if names else ():
        known = horizons.get(by_key.get(class_key(name), "")) or spelt.get(_key(name), name)
        horizons[find(alias, "top_aliases")] = known
    for name in options.skip_tops or [] if names else ():
        horizons.pop(find(name, "skip_tops"), None)
    return horizons


def _key(name: str) -> str:
    """`Top_Chalk` and `Chalk` are one surface."""
    return class_key(re.sub(r"(?i)^top[\s_.-]+|[\s_.-]+top$", "", name))


def _named(tops: list[Top], horizons: dict[str, str]) -> list[Top]:
    named, first = [], dict[str, float]()
    for top in tops:
        key, horizon = class_key(top.name), horizons.get(top.name, "")
        if not horizon:
            named.append(top._replace(horizon="", remark="by --data.skip_tops"))
        elif not top.horizon or NO_BOUNDARY.fullmatch(key) or NO_CLASS.fullmatch(key):
            named.append(top._replace(horizon="", remark="no boundary of rock"))
        elif top.md > first.setdefault(horizon, top.md) + SAME_DEPTH:
            named.append(top._replace(horizon="", remark=REPEATED))
        elif not any(other.name == top.name and other.horizon for other in named):
            named.append(top._replace(horizon=horizon))
    return named


def _orders(top: Top) -> bool:
    return bool(top.horizon) and np.isfinite(top.md)


def _with_aliases_joined(wells: list[PlacedWell], picked: Collection[str]) -> list[PlacedWell]:
    """Names that share a depth in a well, and lie apart in none, are one horizon."""
    depths: dict[str, dict[str, float]] = defaultdict(dict)
    pairs = []
    for well in wells:
        tops = [*filter(_orders, well.tops)]
        pairs += [(a.horizon, b.horizon) for a, b in pairwise(tops) if b.md - a.md <= SAME_DEPTH]
        for top in tops:
            depths[top.horizon][well.name] = top.md
    uses = {name: (name in picked, len(found)) for name, found in depths.items()}
    joined = {name: name for name in depths}
    for pair, _ in Counter(pairs).most_common():
        kept, alias = sorted((joined[name] for name in pair), key=uses.__getitem__, reverse=True)
        shared = depths[kept].keys() & depths[alias].keys()
        is_apart = any(abs(depths[kept][w] - depths[alias][w]) > SAME_DEPTH for w in shared)
        if not is_apart and alias not in picked:
            depths[kept] |= depths[alias]
            joined = {name: kept if own == alias else own for name, own in joined.items()}
    return [
        replace(w, tops=[t._replace(horizon=joined.get(t.horizon, t.horizon)) for t in w.tops])
        for w in wells
    ]


def _votes(names: list[str], depths: list[dict[str, float]]) -> np.ndarray:
    """[a, b] is the count of wells that have a above b."""
    votes, places = np.zeros((len(names),) * 2, int), {name: i for i, name in enumerate(names)}
    for well in depths:
        own, md = [places[name] for name in well], np.array([*well.values()])
        votes[np.ix_(own, own)] += md[:, None] + SAME_DEPTH < md
    return votes


def _agreed_order(votes: np.ndarray, stated: Sequence[int]) -> np.ndarray:
    """[a, b] is true where a lies above b: by the user's word, then by the clearest majorities."""
    margins, above = votes - votes.T, np.eye(len(votes), dtype=bool)
    won = np.argwhere(margins > 0)
    for a, b in [*pairwise(stated), *won[np.argsort(-margins[*won.T], kind="stable")]]:
        if not (above[a, b] or above[b, a]):
            above |= above[:, [a]] & above[[b]]
    return above & ~np.eye(len(votes), dtype=bool)


def _heaviest_chain(above: np.ndarray, weights: Sequence[int]) -> list[int]:
    best: dict[int, tuple[int, list[int]]] = {}
    for last in np.argsort(above.sum(axis=0), kind="stable").tolist():
        if weights[last]:
            before = (found for other, found in best.items() if above[other, last])
            weight, chain = max(before, key=lambda found: found[0], default=(0, []))
            best[last] = weight + weights[last], [*chain, last]
    return max(best.values(), key=lambda found: found[0], default=(0, []))[1]


def _why_not(
    own: int, chain: list[int], names: list[str], above: np.ndarray, votes: np.ndarray
) -> str:
    other = next(index for index in chain if not (above[own, index] or above[index, own]))
    if votes[own, other]:
        return f"the wells disagree whether it lies above '{names[other]}' (--data.horizon_order)"
    return (
        f"no well shows whether it lies above '{names[other]}' (--data.top_aliases or "
        "--data.horizon_order)"
    )


def _in_chain(tops: list[Top], chain: list[str], reasons: dict[str, str]) -> list[Top]:
    """Of two tops in the wrong order either may be mistaken, so the well loses both."""
    ages = {name: age for age, name in enumerate(chain)}
    inverted = {}
    for a, b in combinations([top for top in tops if _orders(top) and top.horizon in ages], 2):
        if ages[a.horizon] > ages[b.horizon] and a.md + SAME_DEPTH < b.md:
            inverted[a] = f"above '{b.name}', against the order of the others"
            inverted[b] = f"below '{a.name}', against the order of the others"
    return [
        top
        if top.horizon in ages and top not in inverted
        else top._replace(
            horizon="", remark=inverted.get(top) or top.remark or reasons[top.horizon]
        )
        for top in tops
    ]
