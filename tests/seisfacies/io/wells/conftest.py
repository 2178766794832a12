"""Wells on the synthetic survey, whose traces are 25 m apart and hold 0 to 252 ms."""

import pytest

from seisfacies.io.options import ReadOptions
from tests.seisfacies.io.conftest import open_labelled

HEADS = "Well,X,Y,KB (m)\nA-1,500250,6000125,20\nB-2,500750,6000500,20\nC-3,501250,6000750,20\n"
# At 2,000 m/s, a metre below sea level is a millisecond.
TIMES = "Well,MD (m),TWT (ms)\n" + "".join(
    f"{well},20,0\n{well},220,200\n" for well in ("A-1", "B-2", "C-3")
)


@pytest.fixture
def label(synthetic, tmp_path):
    """The labels that some tables give. A table is its text, or a folder's texts by file name."""

    def write(name, content):
        if isinstance(content, str):
            (tmp_path / f"{name}.csv").write_text(content, encoding="utf-8")
            return tmp_path / f"{name}.csv"
        if content:
            (tmp_path / name).mkdir(exist_ok=True)
            for file, text in content.items():
                (tmp_path / name / file).write_text(text, encoding="utf-8")
            return tmp_path / name
        return None

    def read(tops, well_heads=HEADS, time_depth=TIMES, deviation=None, seismic=None, **options):
        tables = {"well_heads": well_heads, "time_depth": time_depth, "deviation": deviation}
        options = ReadOptions(**{k: write(k, each) for k, each in tables.items()}, **options)
        labelled = open_labelled(seismic or synthetic / "survey.sgy", write("tops", tops), options)
        return labelled if seismic else labelled[0][1]

    return read


@pytest.fixture
def picks(label):
    """Each horizon's picks, as {(inline position, crossline position): Z}."""

    def read(*tables, **options):
        return {
            name: {
                (row, column): round(4 * float(position), 1)
                for row, line in enumerate(positions)
                for column, position in enumerate(line)
                if position == position
            }
            for name, positions in label(*tables, **options).picks.items()
        }

    return read
