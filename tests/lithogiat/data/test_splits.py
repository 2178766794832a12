import numpy as np
import pandas as pd

from lithogiat.data.splits import (
    BUFFER,
    Identity,
    blind_split,
    identities,
    trainable,
    unseen,
    within,
    without,
)
from lithogiat.io.options import ReadOptions
from lithogiat.io.reading import read_wells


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


def test_a_well_is_known_by_its_uwi_and_then_by_its_name(make_well):
    seen = [Identity("15/9-1 Sleipner", "15/9-1"), Identity("Smith 1", "42-1")]
    renamed, respelled = make_well("Other", uwi="15_9-1"), make_well("SMITH-1")
    namesake = make_well("Smith 1", uwi="42-2")
    assert [well.uwi for well in unseen([renamed, respelled, namesake], seen)] == ["42-2"]


def test_a_copy_under_another_name_is_neither_blind_nor_trained_on_twice(make_well):
    original, copy, other = (
        make_well("A"),
        make_well("A - Copy"),
        make_well("B", GR=np.arange(100) / 3),
    )
    assert [well.name for well in trainable([original, copy, other])] == ["A", "B"]
    assert [well.name for well in unseen([copy, other], identities([original]))] == ["B"]


def test_files_of_one_stem_that_name_no_well_are_told_apart_by_their_logs(logs, tmp_path):
    def read(folder, table):
        (tmp_path / folder).mkdir()
        table.to_csv(tmp_path / folder / "logs.csv", index=False)
        return read_wells(tmp_path / folder, ReadOptions()).wells

    first, second = (logs(name).drop(columns="well") for name in "AB")
    seen = identities(read("train", first))
    assert len(unseen(read("other", second), seen)) == 1
    assert unseen(read("copy", first), seen) == []
    assert unseen(read("part", first[60:90]), seen) == []
    assert unseen(read("named", second.assign(well="logs")), seen) == []


def test_labels_with_no_logs_are_named_and_left_out(make_well, caplog):
    assert trainable([make_well("A core", GR=np.full(100, np.nan))]) == []
    assert "A core is left out" in caplog.text


def test_coarsely_rounded_logs_do_not_pass_for_copies(make_well):
    random = np.random.default_rng(0)
    logs = [np.round(60 + 8 * np.sin(random.normal(size=5000).cumsum() / 3)) for _ in range(6)]
    wells = [make_well(str(n), range(5000), GR=log) for n, log in enumerate(logs)]
    assert len(trainable(wells)) == 6
