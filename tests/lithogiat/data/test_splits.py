import numpy as np
import pandas as pd

from lithogiat.data.splits import BUFFER, blind_split, trainable, within, without


def test_each_well_is_held_out_once_and_whole(make_well):
    wells = [make_well(name) for name in "ABCDE"]
    folds = blind_split(wells, 3).folds
    assert sorted(name for fold in folds for name in fold) == list("ABCDE")
    for fold in folds:
        assert {well.name for well in without(wells, fold)} == set("ABCDE") - set(fold)


def test_one_well_is_cut_into_blocks_with_a_buffer_and_says_so(make_well):
    wells = [make_well(depth=range(500), labels=[None] * 100 + [1] * 400)]
    folds, method = blind_split(wells, 4)
    [held], [kept] = within(wells, folds[1]), without(wells, folds[1])
    assert np.flatnonzero(pd.notna(held.labels)).tolist() == list(range(200, 300))
    expected = [*range(100, 200 - BUFFER), *range(300 + BUFFER, 500)]
    assert np.flatnonzero(pd.notna(kept.labels)).tolist() == expected
    assert "blocks of depth" in method


def test_labels_with_no_logs_are_named_and_left_out(make_well, caplog):
    assert trainable([make_well("A core", GR=np.full(100, np.nan))]) == []
    assert "A core is left out" in caplog.text
