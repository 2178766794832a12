from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from common.wells.options import ReadOptions
from lithogiat.data.datamodule import CSCDataModule
from lithogiat.io.reading import read_wells
from lithogiat.petrophysics.core_shift import core_shifts, shifted
from lithogiat.settings import DataSettings

KANSAS = {"dataset": "kansas", "label": "Facies", "depth_unit": "ft"}
KANSAS["curves"] = ["GR", "ILD_log10", "DeltaPHI", "PHIND", "PE"]


@pytest.fixture
def well(synthetic):
    return read_wells(synthetic / "train", ReadOptions(label="LITH")).wells[0]


def test_the_core_that_is_off_depth_is_put_back_and_the_other_stays(well):
    true, well.labels = well.labels, np.full(1000, None)
    well.labels[50:350] = true[50:350]
    well.labels[620:920] = true[600:900]
    on_depth, too_deep = shifts = core_shifts([well])
    assert (on_depth.shift, on_depth.is_clear) == (0, False)
    assert (too_deep.shift, too_deep.is_clear) == (pytest.approx(-3, abs=0.1), True)
    labels, rows = shifted(well, shifts).labels, np.r_[50:350, 600:900]
    assert np.flatnonzero(pd.notna(labels)).tolist() == rows.tolist()
    assert (labels[rows] == true[rows]).all()


def test_a_moved_core_does_not_cover_its_neighbour(well):
    true, well.labels = well.labels, np.full(1000, None)
    well.labels[50:350], well.labels[380:680] = true[50:350], true[345:645]
    labels = shifted(well, core_shifts([well])).labels
    assert (labels[50:645] == true[50:645]).all()


@pytest.mark.parametrize("is_matched", [True, False])
def test_training_takes_the_moved_labels_unless_told_not_to(logs, is_matched):
    table = logs("A", ["sand", "shale", "lime"], 400)
    given = table.assign(rock=table["rock"].shift(10))
    data = CSCDataModule(DataSettings(wells=given, label="rock", match_depths=is_matched))
    data.read()
    expected = (table if is_matched else given)["rock"]
    assert data.wells[0].labels[10:-10].tolist() == expected[10:-10].tolist()


def test_a_core_of_two_beds_gives_no_estimate(make_well):
    assert core_shifts([make_well(labels=[1] * 50 + [2] * 50)]) == []


@pytest.mark.parametrize(
    ("folder", "options", "off_depth"),
    [
        ("kansas", KANSAS, set()),
        # These two fit over a metre higher, in one stretch after another.
        ("sergipe/train", {"label": "Lithology"}, {"1-BRSA-605-SE"}),
        ("force/train", {"label": "FORCE_2020_LITHOFACIES_LITHOLOGY"}, {"35/11-7"}),
    ],
)
def test_real_labels_move_only_if_they_are_off_depth(samples, folder, options, off_depth):
    data = CSCDataModule(DataSettings(wells=samples / folder, **options))
    data.read(with_test=False)
    pairs = zip(data.wells, data.found.wells, strict=False)
    assert {new.name for new, old in pairs if (new.labels != old.labels).any()} == off_depth

    rows = round(3 / data.preprocessing.sampling.step)
    deeper = [replace(w, labels=np.append([None] * rows, w.labels[:-rows])) for w in data.wells]
    found = [each.is_clear and abs(each.shift + 3) < 0.6 for each in core_shifts(deeper)]
    assert np.mean(found) > 0.85
