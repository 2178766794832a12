"""Log families: which mnemonics are one measurement, and how to bring them to one unit."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import resources
from pathlib import Path

import numpy as np
import yaml

from common.errors import InputError
from common.io.text import read_yaml
from lithogiat.io.columns import Column, categories, name_key, numbers, unit_key

# Count rates and conductivities look like a family's values, but no factor converts them.
UNCONVERTIBLE = {"cps", "cpm", "counts", "c/s", "nt", "napi", "ms/m", "mmho/m", "mmho", "s/m"}
RUN_SUFFIX = re.compile(r"[\s_.:-]+((r|run)?[\s_]?\d|ed|edit|edited|cor|corr|raw)$", re.I)
LOG10 = re.compile(r"log_?10", re.I)

Range = tuple[float, float]


class UnusableCurve(Exception):
    """A curve that cannot be brought to its family's unit. The message says why."""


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

    def convert(self, column: Column) -> tuple[np.ndarray, list[str]]:
        """Return a curve in the family's unit, and notes on what that took."""
        values = numbers(column.cells)
        text = [cell for cell in categories(column.cells[np.isnan(values)]) if cell is not None]
        if LOG10.search(column.name + column.unit):
            values = 10 ** values.clip(max=99)
        given = values[~np.isnan(values)]
        if len(text) > len(given):
            raise UnusableCurve(f"it holds text, such as '{text[0][:40]}'")
        if not len(given) or not self.units:
            return values, []
        unit = self._unit_of(given, column)
        values *= self._factor(unit)
        impossible = (values < self.possible[0]) | (values > self.possible[1])
        if 2 * impossible.sum() > len(given):
            raise UnusableCurve(f"its values, about {np.median(given):g}, are impossible in {unit}")
        values[impossible] = np.nan
        notes = self._unit_notes(column, unit)
        if count := impossible.sum() + len(text):
            notes.append(f"{column.name} has impossible values, left out: {count:,}.")
        return np.log10(values) if self.logarithmic else values, notes

    def _unit_notes(self, column: Column, unit: str) -> list[str]:
        if unit == column.unit:
            is_converted = self._factor(unit) != 1
            return [f"{column.name} is converted from {unit} to {self.unstated[0]}."] * is_converted
        if unit_key(column.unit):
            return [f"{column.name} is marked {column.unit}, but its values are read as {unit}."]
        return [f"{column.name} has no unit; its values are read as {unit}."] * (
            len(self.unstated) > 1
        )

    def _factor(self, unit: str) -> float:
        return self.units[unit_key(unit)]

    def _unit_of(self, values: np.ndarray, column: Column) -> str:
        """Return the stated unit, unless it is unknown or the values rule it out."""
        stated, fitting = column.unit, self._fitting(values)
        if unit_key(stated) in UNCONVERTIBLE:
            raise UnusableCurve(f"{stated} cannot be converted to {self.unstated[0]}")
        if unit_key(stated) in self.units:
            is_possible = self._share(values, stated, self.possible) >= 0.5
            # Fractions marked as percent are possible, but a hundred times too small.
            is_tiny = bool(fitting) and self._factor(fitting[0]) >= 100 * self._factor(stated)
            return fitting[0] if fitting and (is_tiny or not is_possible) else stated
        if len(fitting) > 1 and column.all_wells is not None:
            others = numbers(column.all_wells)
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

    def _share(self, values: np.ndarray, unit: str, limits: Range | None = None) -> float:
        low, high = limits or self.usual or self.possible
        converted = values * self._factor(unit)
        return np.count_nonzero((converted >= low) & (converted <= high)) / len(values)


@cache
def shipped_families() -> dict[str, Family]:
    """Return the families of families.yaml by name."""
    text = resources.files(__package__).joinpath("families.yaml").read_text(encoding="utf-8")
    families = {}
    for name, entry in yaml.safe_load(text).items():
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

    def __init__(self, mnemonics: dict[str, list[str]]) -> None:
        self.by_name = dict(shipped_families())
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

    def match(self, column: Column) -> tuple[Family, float, Column] | None:
        """Return a column's family, its rank there, and the column with any unit in its name."""
        for mnemonic, unit in [(column.name, ""), *column.readings()]:
            plain = LOG10.sub("", mnemonic)
            for spelling, penalty in (mnemonic, 0), (plain, 0.25), (RUN_SUFFIX.sub("", plain), 0.5):
                family, rank = self._index.get(name_key(spelling), (None, 0))
                if family and (not unit or unit_key(unit) in family.units):
                    return (
                        family,
                        rank + penalty,
                        replace(column, unit=column.unit or unit),
                    )
        return None

    def family_of(self, name: str) -> str | None:
        """Return the name of the family that a mnemonic belongs to."""
        match = self.match(Column(name, "", np.empty(0)))
        return match[0].name if match else None
