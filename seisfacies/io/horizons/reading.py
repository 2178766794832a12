"""From the text files of an interpretation to horizons and classified points on a survey."""

from pathlib import Path

import numpy as np

from common.errors import InputError
from seisfacies.io.horizons.files import Picks, read_horizons
from seisfacies.io.horizons.maps import Gridder
from seisfacies.io.options import ReadOptions
from seisfacies.io.sources import Horizon, LabelSources
from seisfacies.io.survey import Geometry, span

MAX_HORIZONS = 99


def read_picks(
    paths: list[Path], geometry: Geometry, options: ReadOptions, origin: Path
) -> LabelSources:
    """Picks of one name are one horizon, whichever files they are in."""
    by_name: dict[str, list[Picks]] = {}
    for path in paths:
        for picks in read_horizons(path, in_depth=geometry.unit in ("m", "ft")):
            by_name.setdefault(picks.name, []).append(picks)
        if len(by_name) > MAX_HORIZONS:
            raise InputError(f"{origin}: holds over {MAX_HORIZONS} horizons. Give fewer.")
    gridder, sources = Gridder(geometry), LabelSources(origin)
    nowhere = np.zeros_like(geometry.present)
    for name, files in by_name.items():
        name = next((picks.title for picks in files if picks.title), name)
        positions, disagreeing = gridder.grid(files)
        if disagreeing:
            sources.account.append(f"{name}: left out {disagreeing} traces whose picks disagree.")
        if np.isfinite(positions).any():
            sources.horizons.append(Horizon(name, positions, nowhere, nowhere))
    last = len(geometry.samples) - 1
    if not any(((h.positions > -1) & (h.positions <= last)).any() for h in sources.horizons):
        z = np.concatenate([picks.z for files in by_name.values() for picks in files])
        raise InputError(
            f"{origin}: the picks ({f'Z {span(z)}' if len(z) else 'none'}) miss the survey "
            f"({geometry.extent}). Check their unit."
        )
    return sources
