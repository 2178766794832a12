import json

import numpy as np
import pytest

from common.wells.options import ReadOptions
from lithogiat.data.identity import Identity, identities, unseen
from lithogiat.data.splits import trainable
from lithogiat.io.reading import read_wells

DEPTH = 1000 + 0.1524 * np.arange(3000)
COPIES = {
    "rounded": lambda gr: (DEPTH.round(2), gr.round()),
    "every third row": lambda gr: (DEPTH[::3], gr[::3]),
    "interpolated": lambda gr: (d := np.arange(1001, 1450, 0.25), np.interp(d, DEPTH, gr)),
    "finer": lambda gr: (d := np.arange(1001, 1450, 0.05), np.interp(d, DEPTH, gr)),
    "averaged": lambda gr: (DEPTH.reshape(-1, 6).mean(axis=1), gr.reshape(-1, 6).mean(axis=1)),
    "a rounded part": lambda gr: (DEPTH[900:1700], gr[900:1700].round(1)),
}


def gamma(seed, bed=20):
    """The same beds for every seed, under other noise."""
    beds = np.random.default_rng(0).choice([30, 60, 110], len(DEPTH) // bed)
    return np.repeat(beds, bed) + np.random.default_rng(seed).normal(0, 5, len(DEPTH))


@pytest.mark.parametrize("copy", COPIES)
def test_a_rounded_or_resampled_copy_is_not_blind(make_well, copy):
    depth, values = COPIES[copy](gamma(1))
    wells = [make_well("A", DEPTH, GR=gamma(1)), make_well("B", depth, GR=values)]
    for seen, other in wells, wells[::-1]:
        saved = json.dumps(Identity.of(seen)._asdict())
        assert unseen([other], [Identity(**json.loads(saved))]) == []
    assert len(trainable(wells)) == 1


@pytest.mark.parametrize("bed", [1, 2, 20])
def test_wells_with_the_same_beds_are_no_copies(make_well, bed):
    wells = [make_well(str(seed), DEPTH, GR=gamma(seed, bed)) for seed in range(1, 5)]
    assert len(trainable(wells)) == 4


def test_an_identity_with_no_excerpts_knows_an_exact_copy_and_no_placeholder(make_well):
    hashes = Identity.of(make_well("A", DEPTH, GR=gamma(1))).log_hashes
    wells = [make_well(str(n), DEPTH, uwi="TBD", GR=gamma(n)) for n in (1, 2)]
    assert [well.name for well in unseen(wells, [Identity("A", "TBD", hashes)])] == ["2"]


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


def test_coarsely_rounded_logs_do_not_pass_for_copies(make_well):
    random = np.random.default_rng(0)
    logs = [np.round(60 + 8 * np.sin(random.normal(size=5000).cumsum() / 3)) for _ in range(6)]
    wells = [make_well(str(n), range(5000), GR=log) for n, log in enumerate(logs)]
    assert len(trainable(wells)) == 6
