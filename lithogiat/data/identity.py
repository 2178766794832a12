"""Whether a well is one that a run has learned from: by its name, its UWI or its logs."""

import base64
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from common.wells.depths import METRES, step_of
from common.wells.formats.identifiers import stated_uwi, well_key
from common.wells.well import Well
from lithogiat.petrophysics.core_shift import cores

HASHES = 1024
HASHED_VALUES = 8  # Fewer in a row recur by chance in rounded logs.
MIN_SHARED_HASHES = 4
EXCERPTS, EXCERPT_ROWS, EXCERPT_CURVES = 12, 64, 4
DEPTH = ""  # Its key among the excerpts, which no curve has.
MIN_PAIRS = 30
MIN_AGREEMENT = 0.8  # Other wells agree half of the time.
MAX_MISFIT = 0.25  # Standard deviations.


class Identity(NamedTuple):
    """What tells a well from others, in whatever file it comes.

    Attributes:
        log_hashes: These find an exact copy of any part of the well, at any depth.
        excerpts: Short stretches of its logs, as base64 of float32. These find a copy that has
            been rounded or resampled.
        is_metric: Whether their depths are known to be in metres.
        cores: The top and the base of each labelled stretch; None if they were not kept.
    """

    name: str
    uwi: str
    log_hashes: Sequence[int] = ()
    is_named: bool = True
    excerpts: Mapping[str, str] = {}
    is_metric: bool = True
    cores: Sequence[Sequence[float]] | None = None

    @classmethod
    def of(cls, well: Well) -> Self:
        hashes, excerpts = _log_hashes(well), _excerpts(well)
        spans = [well.depth[rows[[0, -1]]].tolist() for rows in cores(well)]
        return cls(
            well.name, well.uwi, hashes, well.is_named, excerpts, well.depth_unit_known, spans
        )

    def is_copy(self, well: Well, other: "Identity") -> bool:
        """Whether `well`, whose identity is `other`, has this well's logs."""
        shared = len(set(self.log_hashes).intersection(other.log_hashes))
        if shared >= MIN_SHARED_HASHES:
            limit = min(self.log_hashes[-1], other.log_hashes[-1])
            if 1.5 * shared > min(bisect(each.log_hashes, limit) for each in (self, other)):
                return True
        scales = [1] if self.is_metric and other.is_metric else [1, METRES["ft"], 1 / METRES["ft"]]
        return bool(self.excerpts) and any(_resembles(self.excerpts, well, s) for s in scales)

    def matches(self, well: Well, other: "Identity") -> bool:
        if self.is_copy(well, other):
            return True
        if self.log_hashes and other.log_hashes and not (self.is_named or other.is_named):
            return False  # Any folder may hold a logs.csv.
        return self.has_name_of(well)

    def has_name_of(self, well: Well) -> bool:
        if stated_uwi(self.uwi) and well.uwi:
            return well_key(self.uwi) == well_key(well.uwi)
        return well_key(well.name) in (well_key(self.name), well_key(self.uwi))


def identities(wells: list[Well]) -> list[Identity]:
    return [*map(Identity.of, wells)]


def unseen(wells: list[Well], seen: list[Identity]) -> list[Well]:
    if not seen:
        return list(wells)
    pairs = zip(wells, identities(wells), strict=True)
    return [well for well, own in pairs if not any(each.matches(well, own) for each in seen)]


def learned_rows(well: Well, seen: list[Identity]) -> np.ndarray:
    """Whether each depth was labelled in a `seen` well of this name. All are, if it kept no cores.

    Logs are slow to compare, so only a well with no name of its own is checked by them.
    """
    is_learned = np.zeros(len(well.depth), bool)
    for each in seen:
        if each.has_name_of(well) and (well.is_named or each.matches(well, Identity.of(well))):
            is_comparable = each.is_metric == well.depth_unit_known
            for top, base in each.cores if each.cores and is_comparable else [(-np.inf, np.inf)]:
                is_learned |= (well.depth >= top) & (well.depth <= base)
    return is_learned


def _log_hashes(well: Well) -> list[int]:
    """The lowest hashes of the curves' runs of values: a sample that any part of a well shares."""
    hashes = [np.empty(0, np.uint64)]
    for _, curve in well.curves.items():
        values = np.round(1000 * curve.dropna().to_numpy(float)).astype(np.int64)
        changes = values[np.diff(values, prepend=values[:1] + 1) != 0]
        if len(changes) >= HASHED_VALUES:
            runs = pd.DataFrame(sliding_window_view(changes, HASHED_VALUES))
            hashes.append(pd.util.hash_pandas_object(runs, index=False).to_numpy() >> 32)
    return np.unique(np.concatenate(hashes))[:HASHES].tolist()


def _excerpts(well: Well) -> dict[str, str]:
    """Stretches of the fullest curves, spread over the labelled depths. NaN parts them."""
    labelled = np.flatnonzero(pd.notna(well.labels))
    if not len(labelled):
        return {}
    starts = labelled[np.linspace(0, len(labelled), EXCERPTS, endpoint=False).astype(int)]
    rows = np.unique(starts[:, None] + np.arange(EXCERPT_ROWS))
    rows = rows[rows < len(well.depth)]
    curves = well.curves.iloc[rows]
    names = curves.count().nlargest(EXCERPT_CURVES).index
    is_last = np.append(np.diff(rows) > 1, False)
    columns = {DEPTH: well.depth[rows]} | {n: np.where(is_last, np.nan, curves[n]) for n in names}
    return {n: base64.b64encode(v.astype("<f4").tobytes()).decode() for n, v in columns.items()}


def _decoded(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<f4").astype(float)


def _resembles(excerpts: Mapping[str, str], well: Well, scale: float) -> bool:
    """Whether a well's curves follow the excerpts down to their noise."""
    depth, values, pairs = scale * _decoded(excerpts[DEPTH]), well.curves.to_numpy(), []
    for column, name in enumerate(well.curves.columns.tolist()):
        if name in excerpts:
            own = _decoded(excerpts[name])
            # A glance at a few depths rules out nearly every other well.
            near = np.interp(depth[::4], well.depth, values[:, column], np.nan, np.nan)
            if _are_close(own[::4], near, MAX_MISFIT * 2):
                pairs.append(((depth, own), (well.depth, values[:, column])))
    if not pairs or min(steps := (step_of(depth), step_of(well.depth))) <= 0:
        return False
    pairs = [pair[::-1] for pair in pairs] if steps[0] < 0.9 * steps[1] else pairs
    ratio = round(max(steps) / min(steps))
    return any(map(_agree, zip(*(_resampled(*pair, ratio) for pair in pairs), strict=True)))


def _resampled(
    coarse: tuple[np.ndarray, np.ndarray], fine: tuple[np.ndarray, np.ndarray], ratio: int
) -> Iterator[np.ndarray]:
    """Yield a coarse curve beside a fine one: sampled, averaged around, and averaged below."""
    (targets, values), (depth, detail) = coarse, fine
    yield np.array([values, np.interp(targets, depth, detail, np.nan, np.nan)])
    if 1 < ratio < min(EXCERPT_ROWS, len(depth)):
        middles, means = (np.convolve(each, np.ones(ratio) / ratio, "valid") for each in fine)
        for places in middles, depth[: len(means)]:
            yield np.array([values, np.interp(targets, places, means, np.nan, np.nan)])


def _are_close(a: np.ndarray, b: np.ndarray, misfit: float) -> bool:
    is_given = ~np.isnan(a - b)
    a, b = a[is_given], b[is_given]
    return len(a) > 1 and bool(np.mean(np.abs(a - b) < misfit * a.std()) > 0.5)


def _agree(curves: Sequence[np.ndarray]) -> bool:
    """Whether pairs of curves rise and fall together, both down the well and within one rock.

    Wells with the same beds do the first. Only a copy keeps the order of nearly equal values.
    """
    down, within = [np.empty(0)], [np.empty(0)]
    for pair in curves:
        a, b = pair = pair[:, ~np.isnan(pair).any(axis=0)]
        if _are_close(a, b, MAX_MISFIT):
            ranked, lag = pair[:, np.argsort(a)], max(1, len(a) // 16)
            down.append(np.sign(np.diff(pair)).prod(axis=0))
            within.append(np.sign(ranked[:, lag:] - ranked[:, :-lag]).prod(axis=0))
    return all(
        np.count_nonzero(signs) >= MIN_PAIRS and np.mean(signs[signs != 0] > 0) >= MIN_AGREEMENT
        for signs in map(np.concatenate, (down, within))
    )
