import numpy as np
import pandas as pd
import pytest

from common.errors import InputError
from lithogiat.data.features.preprocessing import Preprocessing, class_indices


def features(preprocessing, well):
    values = preprocessing.features(preprocessing.logs(well))
    return pd.DataFrame(values, columns=preprocessing.feature_names)


def test_statistics_come_from_the_labelled_depths(make_well):
    well = make_well(depth=range(5), labels=[1, 1, 1, None, None], GR=[1, 2, 3, 900, 900.0])
    assert Preprocessing.fit([well], [], True).centre == [2]


def test_a_curve_with_no_labelled_values_is_no_input(make_well):
    well = make_well(depth=range(3), labels=[1, 2, None], GR=[1, 2, 3.0], PE=[np.nan, np.nan, 4])
    assert Preprocessing.fit([well], [], True).curves == ["GR"]
    with pytest.raises(InputError, match="No curve has values at the labelled depths"):
        Preprocessing.fit([make_well(GR=np.full(100, np.nan))], [], True)


def test_a_missing_curve_is_masked_and_its_rows_are_kept(make_well):
    preprocessing = Preprocessing.fit(
        [make_well(GR=np.arange(100.0), PE=np.arange(100.0))], [], True
    )
    table = features(preprocessing, make_well())
    assert len(table) == 100
    assert (table["GR present"] == 1).all()
    assert not table.filter(like="PE").to_numpy().any()


def test_the_two_sides_of_a_gap_are_not_taken_for_neighbours(make_well):
    well = make_well(depth=np.r_[0:50, 650:700], GR=np.repeat([20.0, 120], 50))
    table = features(Preprocessing.fit([well], [], True), well)
    assert table.filter(regex="gradient|contrast").abs().max().max() < 1e-4


def test_zones_are_one_hot_and_a_new_zone_is_none(make_well):
    well = make_well(depth=range(3))
    well.zones = pd.DataFrame({"Zone": ["Upper", "Lower", "Lower"]})
    preprocessing = Preprocessing.fit([well], [], False)
    well.zones = pd.DataFrame({"Zone": ["UPPER", "Lower", "Other"]})
    inside = features(preprocessing, well)[["Zone Upper", "Zone Lower"]] > 0
    assert inside.to_numpy().tolist() == [[True, False], [False, True], [False, False]]


def test_classes_match_in_any_spelling():
    labels = np.array(["FINE sand", None, "coal", "Shale"], object)
    assert class_indices(labels, ["shale", "Fine Sand"]).tolist() == [1, -1, -1, 0]


def test_neutron_and_density_separate_in_shale_and_cross_over_in_gas(make_well):
    well = make_well(depth=range(3), NPHI=[0.2, 0.35, 0.05], RHOB=[2.32, 2.45, 2.1])
    table = features(Preprocessing.fit([well], [], True), well)
    assert table["neutron-density value"].round(2).apply(np.sign).tolist() == [0, 1, -1]
