import numpy as np
import pytest

from common.wells.options import ReadOptions
from lithogiat.io.reading import read_wells
from lithogiat.petrophysics.core_shift import core_shifts


def test_each_core_gets_the_shift_that_puts_it_back(logs):
    [well] = read_wells(logs("A", ["sand", "shale", "lime"], 800), ReadOptions(label="rock")).wells
    true, well.labels = well.labels, np.full(800, None)
    well.labels[50:250] = true[50:250]
    well.labels[520:720] = true[500:700]
    on_depth, too_deep = core_shifts(well)
    assert (on_depth.shift, on_depth.is_clear) == (0, False)
    assert (too_deep.shift, too_deep.is_clear) == (pytest.approx(-3), True)


def test_a_core_of_two_beds_gives_no_estimate(make_well):
    assert core_shifts(make_well(labels=[1] * 50 + [2] * 50)) == []
