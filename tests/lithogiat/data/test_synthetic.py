import numpy as np
import pandas as pd

from common.wells.options import ReadOptions
from lithogiat.data.synthetic import write_synthetic_wells
from lithogiat.io.reading import read_wells

OPTIONS = ReadOptions(label="LITH")


def test_wells_are_marked_split_and_read_cleanly(tmp_path):
    write_synthetic_wells(tmp_path, wells=5, samples=300)
    train, test = (read_wells(tmp_path / split, OPTIONS).wells for split in ("train", "test"))
    assert [len(well.depth) for well in train + test] == [300] * 5
    assert len(test) == 2
    assert not any(well.notes for well in train + test)
    assert [well.curves.isna().all().sum() for well in train] == [0, 1, 0]
    assert all("SYNTHETIC" in path.read_text() for path in tmp_path.rglob("*.las"))


def test_rocks_are_bedded_and_read_as_they_should(tmp_path):
    write_synthetic_wells(tmp_path, wells=3)
    wells = read_wells(tmp_path, OPTIONS)
    rocks = np.concatenate([[wells.label_names[c] for c in well.labels] for well in wells.wells])
    means = pd.concat([well.curves for well in wells.wells]).groupby(rocks).mean()
    assert means.idxmax()[["GR", "PE", "RHOB"]].tolist() == ["Shale", "Limestone", "Dolomite"]
    assert (rocks[1:] == rocks[:-1]).mean() > 0.9


def test_the_seed_decides_the_wells(tmp_path):
    def fingerprint(seed):
        write_synthetic_wells(tmp_path, seed, wells=3, samples=50)
        return read_wells(tmp_path, OPTIONS).fingerprint

    assert fingerprint(1) == fingerprint(1) != fingerprint(2)
