"""How to read wells. Standard library only, so that `--help` stays quick."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(kw_only=True)
class ReadOptions:
    """Which curves and labels to take from the wells.

    Args:
        label: The curve or column that holds the lithology, as codes or names. With
            --data.labels, that table's column.
        labels: A table of labelled intervals, with the columns well, top, base and lithology.
        unlabelled: A code or name, or a list of them, that means "no label". By default -1, -9
            and -99, beside two or more other classes.
        tops: A table of formation tops: well, top and name.
        well_heads: A table of the wells' positions: well, X, Y and KB.
        curves: The inputs. By default, every recognised log family. Any other curve named here
            is taken as plain numbers or, if it holds text, as zones.
        mnemonics: A YAML file that adds mnemonics to the log families, in lines such as
            `GR: [GAMN, GRX]`.
        depth_column: The column that is the depth, where several could be.
        depth_unit: The depth unit of logs that state none, or two.
        labels_unit: The depth unit of a table of intervals, tops or well heads that states none.
        labels_shift: The core-to-log shift, added to every interval's depths, in their unit.
        encoding: The code page of text files that are not UTF-8, such as gbk or cp1251.
    """

    label: str | None = None
    labels: Path | None = None
    unlabelled: int | str | list[int | str] | None = None
    tops: Path | None = None
    well_heads: Path | None = None
    curves: list[str] | None = None
    mnemonics: Path | dict[str, list[str]] | None = None
    depth_column: str | None = None
    depth_unit: Literal["m", "ft"] | None = None
    labels_unit: Literal["m", "ft"] | None = None
    labels_shift: float = 0.0
    encoding: str | None = None
