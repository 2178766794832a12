import numpy as np
import pytest

from common.wells.options import ReadOptions
from lithogiat.io.reading import read_wells


@pytest.fixture
def write(tmp_path):
    """Write text into the folder of wells."""

    def write(name, text, encoding="utf-8"):
        path = tmp_path / "wells" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def las(write):
    """Write LAS 2.0 from curves such as `DEPT.M GR.API`, and rows of values."""

    def las(
        curves, rows, name="a.las", well="A", uwi="", null=-999.25, wrap="NO", extra="", top=""
    ):
        header = f"~V\nVERS. 2.0 :\nWRAP. {wrap} :\n~W\nNULL. {null} :\n"
        header += f"WELL. {well} : WELL\nUWI. {uwi} : UWI\n{top}~C\n"
        header += "".join(
            f"{curve}{' :' * (':' not in curve)}\n"
            for curve in curves.split("|" if "|" in curves else None)
        )
        data = "".join(" ".join(map(str, row)) + "\n" for row in rows)
        return write(name, f"{header}{extra}~A\n{data}")

    return las


@pytest.fixture
def read(tmp_path):
    """Read a path, or by default the folder of wells."""
    return lambda source=tmp_path / "wells", **options: read_wells(source, ReadOptions(**options))


@pytest.fixture
def gamma():
    """Rows of depth and gamma ray. Each seed is another well."""

    def gamma(seed=0, top=1500, count=200):
        rng = np.random.default_rng(seed)
        values = np.repeat(rng.uniform(20, 140, 400), 5) + rng.normal(0, 3, 2000)
        rows = np.arange(count) + round(2 * (top - 1500))
        return [[1500 + row / 2, round(values[row], 2)] for row in rows]

    return gamma
