"""The units and references of the wells' tables: stated by the file or the user, or refused."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import texts
from common.io.headings import METRES
from common.io.tables import Column, Table
from common.wells.field.cells import typed_numbers
from common.wells.formats import roles

DEPTH_UNITS, REFERENCES = ("m", "ft"), ("MD", "TVD", "TVDSS")
TIME_UNITS, WAYS = ("ms", "s"), ("TWT", "OWT")
# The ground, the sea floor, the seismic datum, and national or tidal datums.
OTHER_DATUM = re.compile(
    r"(?i)(?<![a-z])(m|ft|md|tvd)?"
    r"([ab]?gl|bsf|b?ml|ground|sea ?(floor|bed)|mud ?line|srd|lat|nap|ahd|a?od|nh?n)(?![a-z])"
)
SEA_LEVEL = re.compile(r"(?i)msl|ss|sub ?sea|(mean )?sea level")
MAX_DRIFT = 5  # Metres by which a vertical well's measured depth may outrun its vertical depth.


class Unsaid:
    """What `--data.well_units` says of the headings that leave something out."""

    def __init__(self, words: Sequence[str] | None) -> None:
        self._words = set(words or [])
        if unknown := self._words - {*DEPTH_UNITS, *REFERENCES, *TIME_UNITS, *WAYS}:
            raise InputError(
                f"--data.well_units has no word '{min(unknown)}'. Write [m,MD,ms,TWT]."
            )
        for choices in DEPTH_UNITS, REFERENCES, TIME_UNITS, WAYS:
            if len(both := [word for word in choices if word in self._words]) > 1:
                raise InputError(
                    f"--data.well_units gives {' and '.join(both)}. Give one, and write the other "
                    "in the headings that it holds for."
                )

    def given(self, choices: Sequence[str]) -> str:
        return next((word for word in choices if word in self._words), "")

    def settle(self, stated: str, choices: Sequence[str], heading: str) -> str:
        if word := stated or self.given(choices):
            return word
        either = f"{', '.join(choices[:-1])} or {choices[-1]}"
        raise InputError(
            f"'{heading}' does not say whether it is {either}. Write that in the heading, or add "
            f"it to --data.well_units, as in [{choices[0]}]."
        )

    def in_metres(self, rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
        """`rows` with their reference settled, and these `columns` converted from their unit."""
        if rows.empty:
            return rows
        heading = rows["heading"].iloc[0]
        refuse_other_datum(heading)
        units = {unit: self.settle(unit, DEPTH_UNITS, heading) for unit in set(rows["unit"])}
        kinds = {kind: self.settle(kind, REFERENCES, heading) for kind in set(rows["reference"])}
        metres = rows[columns].mul(rows["unit"].map(units).map(METRES), axis=0)
        rows = rows.assign(**metres, reference=rows["reference"].map(kinds))
        if (rows["is_flipped"] & (rows["reference"] != "TVDSS")).any():
            raise InputError(
                f"'{heading}' is negative, as heights above sea level are. If they are, head it "
                "TVDSS. Otherwise write the depths from KB as positive."
            )
        return rows


def refuse_other_datum(words: str) -> None:
    if OTHER_DATUM.search(words):
        raise InputError(
            f"'{words}' is measured from neither KB nor sea level. Give MD or TVD from KB, or "
            "TVDSS, which is from mean sea level."
        )


def check_datum_column(table: Table, references: pd.Series) -> None:
    """A column such as Datum must not contradict what the depths are taken to be."""
    if column := roles.find_named(table.columns, "datum depthdatum reference depthreference"):
        words = pd.Series(texts(column.cells))[references.index]
        for word, reference in set(zip(words, references, strict=True)):
            refuse_other_datum(word)
            if SEA_LEVEL.fullmatch(word) and reference != "TVDSS":
                raise InputError(
                    f"its {column.name} is {word}, but {reference} is measured from KB. Head "
                    "depths below sea level as TVDSS."
                )


def drift(table: Table) -> np.ndarray:
    """Each row's measured depth less its vertical depth in metres, where a table has both."""
    depths = [
        c for role in (roles.TOP, roles.DEPTH) for c in roles.depth_columns(table.columns, role)
    ]
    measured = _first(depths, "MD")
    vertical = _first(depths, "TVD", "TVDSS", "elevation")
    if not (measured and vertical):
        return np.full(len(table.columns[0].cells), np.nan)
    along, down = (
        typed_numbers(c) * METRES.get(c.heading.unit, np.nan) for c in (measured, vertical)
    )
    is_negative = vertical.heading.reference == "elevation" or downward(down) < 0
    return along + down if is_negative else along - down


def downward(values: np.ndarray) -> int:
    """-1 for depths or times that are written negative down, and otherwise 1."""
    values = np.nan_to_num(values)
    return -1 if values[np.abs(values).argmax()] < 0 else 1


def _first(columns: list[Column], *references: str) -> Column | None:
    return next((column for column in columns if column.heading.reference in references), None)
