"""Log families: which mnemonics are one measurement, and how to bring them to one unit."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import resources
from pathlib import Path

import numpy as np
import yaml

from common.errors import InputError
from common.io.cells import categories, numbers
from common.io.headings import name_key
from common.io.tables import Column
from common.io.text import read_yaml

VERSION = re.compile(
    r"[\s_.:-]+((r|run)?[\s_]?\d|ed|edit|edited|cor|corr|raw|mean|avg)$|^(mean|avg)[\s_]+", re.I
)
NO_FAMILY_UNITS = ("cps", "cpm", "counts", "ur/h", "mmho/m", "ms/m", "m/s", "ft/s")
LOG10 = re.compile(r"log_?10", re.I)
NO_UNIT = re.compile(r"none|unitless|unkn(own)?|n/?a|\?*|raw|edited|corrected|limestone|bulk")
NOT_ROCK = "mud|filtrate|fluid|core|plug|grain|matrix"
NO_LOG = re.compile(  # A neutron on a limestone matrix is a log.
    rf"\b(?<!stone )({NOT_ROCK}) ?(cake |bulk )?(resist|dens|gamma|por)"
    rf"|y of (the )?({NOT_ROCK})|^mud weight",
    re.IGNORECASE,
)

Range = tuple[float, float]


class UnusableCurve(Exception):
    """A curve that is no log of its family, or cannot be brought to its unit. It says why."""


def unit_key(unit: str) -> str:
    """Fold a unit's spellings together: `µs/ft` gives `us/ft`, and `Ohm.m` gives `ohmm`."""
    key = re.sub(r"[\^*·⋅°]|units?$", "", name_key(LOG10.sub("", unit)))
    return "" if NO_UNIT.fullmatch(key) else key.replace("μ", "u").replace("ω", "ohm")


@dataclass
class Family:
    """One measurement. families.yaml explains the fields."""

    name: str
    mnemonics: list[str]
    units: dict[str, float] = field(default_factory=dict)
    possible: Range = (-np.inf, np.inf)
    unstated: list[str] = field(default_factory=list)
    usual: Range | None = None
    logarithmic: bool = False

    def convert(self, column: Column, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Return some rows of a curve in the family's unit, and notes on what that took."""
        cells = column.cells[rows]
        values = numbers(cells)
        is_given = ~np.isnan(values)
        text = [*filter(None, categories(cells[~is_given]))] if cells.dtype == object else []
        if LOG10.search(column.name + column.unit):
            values = 10 ** values.clip(max=99)
        given = values[is_given]
        if len(text) > len(given):
            raise UnusableCurve(f"it holds text, such as '{text[0][:40]}'")
        if not len(given) or not self.units:
            return values, []
        if NO_LOG.search(column.description):
            raise UnusableCurve(f"'{column.description[:40]}' is no log of the rock")
        if not unit_key(column.unit) and str(cells[is_given][0]).rstrip().endswith("%"):
            column = replace(column, unit="%")
        unit = column.unit if unit_key(column.unit) else self._unstated_unit(given, column)
        values *= (factor := self._factor(unit))
        impossible = (values < self.possible[0]) | (values > self.possible[1])
        if 2 * (count := np.count_nonzero(impossible)) > len(given):
            raise UnusableCurve(
                f"its values, about {np.median(given):.3g}, are impossible in {unit}. "
                "Correct its unit in the file"
            )
        values[impossible] = np.nan
        notes = []
        if unit != column.unit and len(self.unstated) > 1:
            notes.append(f"{column.name} has no unit; its values are read as {unit}.")
        elif factor == 0.01 and given.max() < 1:
            notes.append(f"{column.name} is in {unit} as it states, though it stays below 1.")
        elif factor != 1:
            notes.append(f"{column.name} is converted from {unit} to {self.unstated[0]}.")
        if count or text:
            notes.append(f"{column.name} has impossible values, left out: {count + len(text):,}.")
        return np.log10(values) if self.logarithmic else values, notes

    def _factor(self, unit: str) -> float:
        """A remark may follow the unit, as in `v/v, limestone`."""
        for key in unit_key(unit), unit_key(re.split(r"[\s,]+", unit)[0]):
            if key in self.units and "/" not in unit_key(unit)[len(key) :]:
                return self.units[key]
        raise UnusableCurve(f"{unit} cannot be converted to {self.unstated[0]}")

    def _unstated_unit(self, values: np.ndarray, column: Column) -> str:
        """Return the only unit that the values allow, in this well or else in its whole table."""
        if len(self.unstated) == 1:
            return self.unstated[0]
        fitting = self._fitting(values)
        if len(fitting) > 1:
            others = numbers(column.cells)
            fitting = self._fitting(others[~np.isnan(others)]) or fitting
        if len(fitting) > 1:
            raise UnusableCurve(
                f"it could be in {' or '.join(fitting)}. State its unit in the file"
            )
        return fitting[0] if fitting else max(self.unstated, key=lambda u: self._share(values, u))

    def _fitting(self, values: np.ndarray) -> list[str]:
        """Return the units in which nearly all the values are usual."""
        units = [unit for unit in self.unstated if self._share(values, unit) >= 0.9]
        # Whatever fits as a fraction fits as percent too. Only close factors leave a doubt.
        return [unit for unit in units if 10 * self._factor(unit) > self._factor(units[0])]

    def _share(self, values: np.ndarray, unit: str) -> float:
        low, high = self.usual or self.possible
        converted = values * self._factor(unit)
        return np.count_nonzero((converted >= low) & (converted <= high)) / len(values)


@cache
def shipped_families(file: str = "families.yaml") -> dict[str, Family]:
    """Return the families of families.yaml, or of hole.yaml, by name."""
    text = resources.files(__package__).joinpath(file).read_text(encoding="utf-8")
    families = {}
    for name, entry in yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)).items():
        units = {unit_key(u): factor for factor, names in entry["units"].items() for u in names}
        families[name] = Family(name, **{**entry, "units": units})
    return families


def read_mnemonics(source: Path | dict[str, list[str]] | None) -> dict[str, list[str]]:
    """Return the user's mnemonics as plain data: a list of names for each family."""
    if source is None or isinstance(source, dict):
        return dict(source or {})
    if not Path(source).is_file():
        raise InputError(f"{source}: no such file. Check --data.mnemonics.")
    table = read_yaml(Path(source)) or {}
    form = "Write one line per family, such as `GR: [GAMN, GRX]`."
    if not isinstance(table, dict):
        raise InputError(f"{source}: not a table of mnemonics. {form}")
    mnemonics = {}
    for family, entry in table.items():
        names = entry.split(",") if isinstance(entry, str) else entry
        if not isinstance(names, list) or not all(isinstance(n, str) for n in [family, *names]):
            raise InputError(f"{source}: {family} needs a list of names, quoted if need be. {form}")
        mnemonics[family] = [name.strip() for name in names]
    return mnemonics


class Families:
    """The shipped families with the user's mnemonics, which are preferred to the shipped ones."""

    def __init__(self, mnemonics: dict[str, list[str]], file: str = "families.yaml") -> None:
        self.by_name = dict(shipped_families(file))
        self._index = {
            name_key(mnemonic): (family, rank)
            for family in self.by_name.values()
            for rank, mnemonic in enumerate(family.mnemonics)
        }
        claimed: dict[str, str] = {}
        for name, names in mnemonics.items():
            if name_key(name) not in self._index:
                self.by_name[name] = Family(name, [name])
                self._index[name_key(name)] = (self.by_name[name], 0)
            family = self._index[name_key(name)][0]
            for rank, mnemonic in enumerate(names, -len(names)):
                if claimed.setdefault(name_key(mnemonic), family.name) != family.name:
                    raise InputError(f"--data.mnemonics lists {mnemonic} under two families.")
                self._index[name_key(mnemonic)] = (family, rank)

    def match(self, column: Column) -> tuple[Family, float, str] | None:
        """Return a column's family, its rank there, and its unit, which may be in its name."""
        cuts = re.finditer(r"[\s._,/]+", name := column.name)  # As in `DT_us/ft`.
        for mnemonic, unit in [(name, ""), *((name[: c.start()], name[c.end() :]) for c in cuts)]:
            plain = LOG10.sub("", mnemonic)
            for spelling, penalty in (mnemonic, 0), (plain, 0.25), (VERSION.sub("", plain), 0.5):
                family, rank = self._index.get(name_key(spelling), (None, 0))
                if family and (not unit or unit_key(unit) in family.units):
                    return family, rank + penalty, column.unit or unit
        return None

    def family_of(self, name: str) -> str | None:
        """Return the name of the family that a mnemonic belongs to."""
        match = self.match(Column(name))
        return match[0].name if match else None


@cache
def _shipped() -> Families:
    return Families({})


def is_known_log(column: Column) -> bool:
    return _shipped().match(column) is not None


def is_unit(text: str) -> bool:
    """Whether some text is plainly the unit of a log."""
    key = unit_key(text)
    return key in NO_FAMILY_UNITS or any(key in f.units for f in shipped_families().values())
