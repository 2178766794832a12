import numpy as np
import pandas as pd
import pytest

from common.wells.well import TOPS
from lithogiat.data.features.preprocessing import Preprocessing


@pytest.fixture
def at(make_well):
    def at(name, x, labels=None, top=1000, **survey):
        well = make_well(name, top + np.arange(100), labels, GR=np.arange(100.0))
        well.survey = pd.DataFrame({"X": x, "Y": 0.0, **survey}, range(100))
        return well

    return at


def features(training, well):
    fitted = Preprocessing.fit(training, ["sand", "shale"], True).with_offset_wells(training)
    return pd.DataFrame(fitted.features(fitted.logs(well)), columns=fitted.feature_names)


def test_the_nearest_well_counts_most_and_a_far_basin_not_at_all(at):
    training = [at("A", 0, ["sand"] * 100), at("B", 5000, ["shale"] * 100)]
    near_a = features(training, at("C", 100))
    assert (near_a["sand at this depth nearby"] > 2 * near_a["shale at this depth nearby"]).all()
    for x in 9e5, np.nan:
        assert not features(training, at("C", x)).filter(regex="nearby|X|Y").any(axis=None)


def test_a_well_never_sees_its_own_labels(at):
    training = [at("A", 0, ["sand"] * 100), at("B", 5000, ["shale"] * 100)]
    assert not features(training, training[0])["sand at this depth nearby"].any()


def test_depths_are_compared_below_sea_level(at):
    training = [at("A", 0, ["sand"] * 50 + ["shale"] * 50), at("B", 9, ["shale"] * 100)]
    plain = features(training, at("C", 1))
    on_a_hill = at("C", 1, top=1300, KB=300)
    deviated = at("C", 1, top=1700, TVDSS=1000 + np.arange(100))
    for well in on_a_hill, deviated:
        pd.testing.assert_frame_equal(features(training, well), plain)


def test_rocks_follow_their_zone_to_another_depth(at):
    wells = [at("A", 0, ["sand"] * 50 + ["shale"] * 50), at("C", np.nan, top=3000)]
    for well in wells:
        well.zones = pd.DataFrame({TOPS: ["Brent"] * 100})
    sand = features(wells[:1], wells[1])["sand at this position nearby"]
    assert sand[:20].min() > 1.8
    assert sand[80:].max() < 0.2


def test_further_offset_wells_leave_the_meaning_of_depth_and_place(at):
    old, well = [at("A", 0, ["sand"] * 100), at("B", 5000, ["sand"] * 100)], at("D", 100)
    fitted = Preprocessing.fit(old, ["sand", "shale"], True).with_offset_wells(old)
    joined = fitted.with_offset_wells([at("C", 9000, ["shale"] * 100, top=500)])
    before, after, shallow = (
        pd.DataFrame(each.features(each.logs(where)), columns=each.feature_names)
        for each, where in ((fitted, well), (joined, well), (joined, at("D", 8000, top=500)))
    )
    pd.testing.assert_frame_equal(after, before, atol=0.01)  # The wells' spacing has changed.
    assert (shallow["shale at this depth nearby"] > 1).all()
