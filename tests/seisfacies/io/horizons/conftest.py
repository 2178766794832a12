import numpy as np
import pytest

from seisfacies.io.horizons.reading import read_picks
from seisfacies.io.options import ReadOptions
from seisfacies.io.survey import Geometry


@pytest.fixture(scope="session")
def geometry_of():
    """Inlines 10 to 13 and crosslines 20 to 25, 25 m apart, sampled from 0 to 996."""

    def geometry_of(unit="ms", inlines=range(10, 14), start=0):
        inlines, crosslines = np.array(inlines), np.arange(20, 26)
        xy = np.dstack(np.meshgrid(600_000.5 + 25 * crosslines, 6_000_000.5 + 25 * inlines))
        present = np.ones(xy.shape[:2], bool)
        return Geometry(inlines, crosslines, start + 4.0 * np.arange(250), unit, present, xy)

    return geometry_of


@pytest.fixture(scope="session")
def read(tmp_path_factory, geometry_of):
    """The sources in one text, as `top.txt`, or in a folder of texts by their names."""

    def read(texts, geometry=None, **options):
        folder = tmp_path_factory.mktemp("picks")
        files = texts if isinstance(texts, dict) else {"top.txt": texts}
        for name, text in files.items():
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        paths = sorted(folder.iterdir())
        origin = folder if files is texts else paths[0]
        return read_picks(paths, geometry or geometry_of(), ReadOptions(**options), origin)

    return read


@pytest.fixture(scope="session")
def picks_of():
    """Each horizon's Z by inline and crossline, on the default geometry."""

    def picks_of(sources):
        return {
            horizon.name: {
                (10 + row, 20 + column): round(4 * horizon.positions[row, column], 2)
                for row, column in np.argwhere(np.isfinite(horizon.positions)).tolist()
            }
            for horizon in sources.horizons
        }

    return picks_of
