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
        curves: The inputs. By default, every recognised log family. Any other curve named here
            is taken as plain numbers or, if it holds text, as zones.
        mnemonics: A YAML file that adds mnemonics to the log families, in lines such as
            `GR: [GAMN, GRX]`.
        depth_unit: The depth unit of logs that state none.
        labels_unit: The depth unit of an interval table that states none. By default, the logs'.
        labels_shift: The core-to-log shift, added to every interval's depths, in their unit.
    """

    label: str | None = None
    labels: Path | None = None
    curves: list[str] | None = None
    mnemonics: Path | dict[str, list[str]] | None = None
    depth_unit: Literal["m", "ft"] | None = None
    labels_unit: Literal["m", "ft"] | None = None
    labels_shift: float = 0.0
