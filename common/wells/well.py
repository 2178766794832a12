"""A well, whatever files it came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.io.tables import Column

TOPS = "formation tops"  # The column of `Well.zones` that a table of tops fills.


class HeaderItem(NamedTuple):
    """One line of a LAS header, as text."""

    mnemonic: str
    unit: str
    value: str
    description: str


@dataclass
class Source:
    """The rows that one file gave to a well, kept so that each can be answered as it was written.

    Attributes:
        path: The file, or a stand-in name for a DataFrame.
        depth: Each row's depth as written: in the file's unit and order, with its repeats.
        unit: "m", "ft" or another depth unit; empty if none is stated.
        scale: Metres per written unit; negative where depths are written below zero.
        position: Each row's place in the file, which orders the wells of a shared table.
        header: A LAS file's ~Well section; None for a table.
        reference: "MD", "TVD" or "TVDSS". A depth that says nothing else is a measured depth.
        base: Where each row is a bed, its base as written. `depth` is then its top.
        converted: The rows' measured depths in metres, where they were written as vertical ones.
    """

    path: Path
    depth: np.ndarray
    unit: str
    scale: float
    position: np.ndarray
    header: list[HeaderItem] | None = None
    reference: str = "MD"
    base: np.ndarray | None = None
    converted: np.ndarray | None = None

    @property
    def metres(self) -> np.ndarray:
        """Where each row lies on the well's `depth`. A bed lies at its middle."""
        if self.converted is not None:
            return self.converted
        return (self.depth if self.base is None else (self.depth + self.base) / 2) * self.scale


@dataclass
class Log:
    """What one file holds of one well, before any cleaning.

    Attributes:
        columns: The file's other columns, whole. This well's cells are at `source.position`.
        constants: What the header says of the well, such as its position, as columns of one cell.
        legends: By column, the names of its codes.
        notes: What the user should know of how it was read.
    """

    name: str
    uwi: str
    source: Source
    columns: list[Column]
    constants: list[Column] = field(default_factory=list)
    legends: dict[str, dict[int, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass
class Well:
    """One well's logs, cleaned and merged from all of its files, at the depths they were given.

    Where files overlap at different depths, the most finely sampled one gives the depths, and
    the others are interpolated onto them.

    A depth unit is never guessed. If neither the file nor `--data.depth_unit` states one, `depth`
    holds the numbers as written and `depth_unit_known` is False. Such a well can be compared with
    others only by its step, so whoever resamples it must check that step, or ask for the unit.

    Attributes:
        name: The well's name as written.
        depth: Metres, strictly ascending, at any step.
        curves: One row per depth and one float column per input. Log families go by their family
            name, in the family's unit (resistivity as log10); NaN is missing.
        labels: One class per depth as the labels gave it (int codes or str names), None where
            unlabelled; an object array.
        notes: What the reader converted, dropped or doubted, as sentences for the user.
        zones: One row per depth and one column of strings per text input; None is missing.
        uwi: The unique well identifier as written; empty if there is none.
        is_named: False if its files state no name, so that it is called after one of them.
        depth_unit_known: Whether `depth` is known to be in metres.
        units: The unit that each curve had in its file; empty where none was stated.
        sources: The files' own rows, for the writers.
        survey: One row per depth, and a column for each of these that its files state: TVD and
            TVDSS (metres, positive down), X and Y (as written), BS and CALI (inches), and DRHO.
            A table of well heads may add KB, the rig floor's height above sea level.
        reference: What `depth` is: "MD", "TVD" or "TVDSS".
        beds: Where each row is a bed, its top and base in metres. `depth` is then its middle.
    """

    name: str
    depth: np.ndarray
    curves: pd.DataFrame
    labels: np.ndarray
    notes: list[str] = field(default_factory=list)
    zones: pd.DataFrame = field(default_factory=pd.DataFrame)
    uwi: str = ""
    is_named: bool = True
    depth_unit_known: bool = True
    units: dict[str, str] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    survey: pd.DataFrame = field(default_factory=pd.DataFrame)
    reference: str = "MD"
    beds: np.ndarray | None = None

    @property
    def file_stems(self) -> list[str]:
        return [source.path.stem for source in self.sources]

    @property
    def zone(self) -> np.ndarray:
        """Each depth's zone, by the tops or else the first text input; empty where it has none."""
        for name in TOPS, *self.zones:
            if name in self.zones:
                return self.zones[name].fillna("").to_numpy(object)
        return np.full(len(self.depth), "", object)
