import numpy as np
import pandas as pd
import pytest

from common.wells.well import TOPS, Source
from lithogiat.inference.thickness import (
    fit_thickness_error,
    labelled_thicknesses,
    with_range,
    zone_table,
)
from lithogiat.io.writing import Flag, Legend, Prediction


def predicted(well, tuff, flag=Flag.FINE):
    probabilities = np.tile([1 - tuff, tuff], (len(well.depth), 1))
    flag = np.broadcast_to(flag, len(well.depth))
    index = np.where(flag == Flag.FAR_OUTSIDE, -1, 0)
    return Prediction(well, probabilities, index, probabilities[:, 0], flag, flag.astype(str))


def zones_of(prediction, scale=1.0):
    prediction.well.sources = [Source("a", prediction.well.depth, "", scale, None)]
    return zone_table([prediction], Legend([1, 2], ["Shale", "Tuff"], [1, 2]), 0.5)


def test_a_class_that_is_never_the_likeliest_still_has_its_thickness(make_well):
    well = make_well()
    well.zones = pd.DataFrame({TOPS: ["Upper"] * 40 + ["Lower"] * 60})
    table = zones_of(predicted(well, 0.25), scale=0.5)
    assert table[["zone", "lithology_name", "top", "thickness"]].to_numpy().tolist() == [
        ["Upper", "Shale", -1, 60],
        ["Upper", "Tuff", -1, 20],
        ["Lower", "Shale", 79, 90],
        ["Lower", "Tuff", 79, 30],
    ]


def test_unlike_rock_widens_the_range_and_unanswered_rock_is_no_class(make_well):
    flags = np.repeat([Flag.FINE, Flag.UNLIKE, Flag.FAR_OUTSIDE], [50, 30, 20])
    table = zones_of(predicted(make_well(), 0.0, flags))
    lengths = table[["thickness", "low", "high", "unlike", "unanswered"]]
    assert lengths.to_numpy().tolist() == [[80, 50, 80, 30, 20], [0, 0, 30, 0, 20]]


def test_ranges_fitted_on_some_wells_hold_in_nine_of_ten_others(make_well):
    counts = np.random.default_rng(0).normal(15, 5, 120).clip(0).astype(int)
    wells = [make_well(depth=range(50), labels=[1] * (50 - n) + [2] * n) for n in counts]
    predictions = [predicted(well, 0.3) for well in wells]
    error = fit_thickness_error(predictions[:60], [1, 2])
    tables = (labelled_thicknesses(each, [1, 2], each.well.zone) for each in predictions[60:])
    table = with_range(pd.concat(tables), error + 1e-3)
    holds = table["labelled"].between(table["low"], table["high"])
    assert holds.mean() == pytest.approx(0.9, abs=0.08)
