"""What a file cannot say about itself, and which part of it to read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from common.settings import as_path, as_paths, require_positive

Polarity = Literal["normal", "reversed"]
WellUnit = Literal["m", "ft", "MD", "TVD", "TVDSS", "ms", "s", "TWT", "OWT"]
SampleFormat = Literal[
    "ibm", "ieee", "float64", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32"
]


@dataclass(kw_only=True)
class ReadOptions:
    """How to read a survey. The defaults suit most files.

    Args:
        attributes: Further cubes on the survey's grid, such as angle stacks or impedance, as
            [near.sgy,far.sgy]. A run needs those that it was trained with, in the same order.
        inline_byte: SEG-Y trace header byte of the inline number. Default: 189, or another
            usual byte that holds a grid.
        crossline_byte: SEG-Y trace header byte of the crossline number. Default: 193, or
            another usual byte that holds a grid.
        header_floats: The kind of float, for a SEG-Y whose line numbers or coordinates are floats.
        sample_format: SEG-Y sample format, for a file whose binary header is wrong.
        trace_weights: How to use a SEG-Y's trace weighting factor N. standard divides by 2 to
            the power of N, and inverse multiplies.
        vertical_unit: Unit of a SEG-Y's vertical axis. Default: ms, unless the text header
            says that the survey is in depth.
        sample_interval: The step between samples in the vertical unit, where a SEG-Y's is wrong.
        first_sample: The time or depth of the first sample, where a SEG-Y's is wrong.
        resample: The step at which 2D lines are read. Default: that of most traces in the folder,
            and afterwards the run's.
        record: First and last time or depth to pad 2D lines to. Default: what the folder's lines
            span, and afterwards the run's too.
        polarity: reversed multiplies the amplitudes by -1. Default: in training normal, or that
            of most 2D lines, and afterwards the one that the run recognises.
        encoding: The code page of text files that are not UTF-8, such as gbk or cp1251.
        axes: Axis order of 3D arrays. Default: inline,crossline,sample, or as in training.
            A 2D array is always (sample, trace).
        inlines: First and last inline to read, as [300,500]. Arrays count from 0.
        crosslines: First and last crossline to read.
        samples: First and last time or depth to read, in the vertical unit.
        unlabelled: The value that means "no label" in masks, label cubes and picks, besides 255
            and the usual nulls such as -999.
        horizon_order: Horizons from the top down, as [A,B,C]. Default: from the graph or the picks.
        well_heads: A table of the wells' positions: well, X, Y and KB.
        time_depth: The wells' time-depth tables, as a file or a folder. A depth survey needs none.
        deviation: The deviated wells' surveys, as a file or a folder.
        grid_convergence: How many degrees grid north lies east of true north, for deviation
            surveys whose azimuths are from true north.
        well_logs: A file or a folder of logs: sonic and density for synthetics, and lithology.
        well_units: What the headings of the wells' tables leave unsaid, as [m,MD,ms,TWT].
        seismic_datum: The height of a depth survey's zero above sea level, in its vertical unit.
            Default: 0 at sea. Wells on land need it.
        well_shifts: How far to move wells down, in the vertical unit, as "{F02-1: 8, F03-4: -4}".
        skip_wells: Wells to leave out, as [F02-1,F03-4].
        skip_tops: Tops to leave out.
        well_distance: How far from a 2D line a well may lie, in the unit of the coordinates.
            Default: four traces.
        top_aliases: Tops to take as another, as "{Rupel Formation: Middle North Sea Group}".
    """

    attributes: list[Path | np.ndarray] | None = None
    inline_byte: int | None = None
    crossline_byte: int | None = None
    header_floats: Literal["ibm", "ieee"] | None = None
    sample_format: SampleFormat | None = None
    trace_weights: Literal["standard", "inverse", "none"] | None = None
    vertical_unit: Literal["ms", "m", "ft"] | None = None
    sample_interval: float | None = None
    first_sample: float | None = None
    resample: float | None = None
    record: tuple[float, float] | None = None
    polarity: Polarity | None = None
    encoding: str | None = None
    axes: str | None = None
    inlines: tuple[int, int] | None = None
    crosslines: tuple[int, int] | None = None
    samples: tuple[float, float] | None = None
    unlabelled: float | None = None
    horizon_order: list[str] | None = None
    well_heads: Path | None = None
    time_depth: Path | None = None
    deviation: Path | None = None
    grid_convergence: float | None = None
    well_logs: Path | None = None
    well_units: list[WellUnit] | None = None
    seismic_datum: float | None = None
    well_shifts: dict[str, float] | None = None
    skip_wells: list[str] | None = None
    skip_tops: list[str] | None = None
    well_distance: float | None = None
    top_aliases: dict[str, str] | None = None

    def __post_init__(self) -> None:
        self.attributes = as_paths(self.attributes)
        for name in "well_heads", "time_depth", "deviation", "well_logs":
            setattr(self, name, as_path(getattr(self, name)))
        require_positive("data", self, "well_distance")
