"""A well in a survey's vertical unit, with its tops and its lithology."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Top(NamedTuple):
    """A formation top, at a depth in metres along the well.

    Attributes:
        horizon: The horizon that it belongs to; empty if it is left out.
        remark: Why it is left out, or why it is no pick of its horizon.
    """

    name: str
    md: float
    horizon: str = ""
    remark: str = ""

    @property
    def is_pick(self) -> bool:
        return bool(self.horizon) and not self.remark


class Interval(NamedTuple):
    """A bed, between two depths in metres along the well. Its lithology may have a `code` too."""

    top: float
    base: float
    lithology: str
    code: int | None = None


@dataclass(frozen=True, eq=False)
class PlacedWell:
    """A well's path, as points between which it is straight. Nothing is known beyond its ends.

    Attributes:
        md: Each point's measured depth in metres, ascending.
        xy: (point, 2) map coordinates.
        tvdss: Metres below sea level; NaN if the well has no KB.
        z: The survey's time or depth, with the `shift`; NaN outside the time-depth table.
        unit: The unit of `z` and of `shift`: ms (two-way), m or ft.
        shift: By how much the user has moved the well down.
        reach: How far from a 2D line the well may lie, if the user has said.
        has_md: False for a vertical well that is known in TVDSS alone. `md` then holds TVDSS.
        tops: From the top down, with those that are left out.
    """

    name: str
    md: np.ndarray
    xy: np.ndarray
    tvdss: np.ndarray
    z: np.ndarray
    unit: str
    uwi: str = ""
    shift: float = 0.0
    reach: float | None = None
    has_md: bool = True
    tops: list[Top] = field(default_factory=list)
    intervals: list[Interval] = field(default_factory=list)

    @property
    def file_stems(self) -> list[str]:
        return []

    @property
    def is_vertical(self) -> bool:
        return not np.ptp(self.xy, axis=0).any()

    @property
    def extent(self) -> tuple[float, float]:
        """The first and the last `md` that have a `z`."""
        known = self.md[np.isfinite(self.z)]
        return (known[0], known[-1]) if len(known) else (self.md[0], self.md[0])

    def z_at(self, md: ArrayLike) -> np.ndarray:
        return interpolate(md, self.md, self.z)

    def tvdss_at(self, md: ArrayLike) -> np.ndarray:
        return interpolate(md, self.md, self.tvdss)

    def xy_at(self, md: ArrayLike) -> np.ndarray:
        return np.stack([interpolate(md, self.md, each) for each in self.xy.T], axis=-1)

    def md_at(self, z: ArrayLike) -> np.ndarray:
        """Where the well first reaches each `z`."""
        return first_reaching(z, self.z, self.md)


def interpolate(at: ArrayLike, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Linear between the finite `values` at ascending `known`, and NaN beyond them."""
    at, has_value = np.asarray(at, float), np.isfinite(values)
    if not has_value.any():
        return np.full(at.shape, np.nan)
    return np.interp(at, known[has_value], values[has_value], np.nan, np.nan)


def first_reaching(levels: ArrayLike, depths: np.ndarray, md: np.ndarray) -> np.ndarray:
    """The `md` at which `depths` first reach each level. A horizontal well may climb again."""
    deepest = np.fmax.accumulate(depths)
    is_deeper = np.isfinite(depths) & ~(depths <= np.append(np.nan, deepest[:-1]))
    return interpolate(levels, depths[is_deeper], md[is_deeper])


PATH = ("md", "xy", "tvdss", "z")


def wells_to_plain(wells: Sequence[PlacedWell]) -> list[dict[str, Any]]:
    """All but the `paths_of` the wells, which are too large for JSON."""
    return [
        {key: value for key, value in vars(well).items() if key not in PATH}
        | {"tops": [top for top in well.tops if np.isfinite(top.md)]}
        for well in wells
    ]


def paths_of(wells: Sequence[PlacedWell]) -> dict[str, np.ndarray]:
    return {
        f"wells.{i}.{key}": np.array(getattr(w, key)) for i, w in enumerate(wells) for key in PATH
    }


def wells_from_plain(
    plain: list[dict[str, Any]], array: Callable[[str], np.ndarray]
) -> list[PlacedWell]:
    wells = []
    for index, saved in enumerate(plain):
        saved = saved | {key: array(f"wells.{index}.{key}") for key in PATH}
        saved["tops"] = [Top(*top) for top in saved["tops"]]
        saved["intervals"] = [Interval(*bed) for bed in saved["intervals"]]
        wells.append(PlacedWell(**saved))
    return wells
