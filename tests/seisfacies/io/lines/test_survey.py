import shutil

import numpy as np
import pytest
import segyio
from PIL import Image

from benchmarks.cut_lines import Cut
from common.errors import InputError
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic


@pytest.fixture(scope="module")
def surveys(lines):
    return {survey.name: survey for survey in open_seismic(lines[0], ReadOptions())}


def test_every_line_is_read_on_one_axis(surveys, lines, cuts):
    cube = segyio.tools.cube(lines[0] / "cube" / "survey.sgy")
    for survey in surveys.values():
        assert survey.geometry.samples.tolist() == list(range(0, 392, 4))
    finer = surveys["st85_002_mig"].read_stored()[0, :, 8:88] / 300
    assert np.abs(finer - cube[32, 63:3:-1, 8:88]).mean() < 0.03 * cube.std()
    shorter = surveys["st85_011_mig"].read_stored()[0]
    assert np.array_equal(shorter[:, 4:90], cube[:, 10, 4:90])
    assert np.isnan(shorter[:, np.r_[:4, 90:98]]).all()


def test_what_the_coarser_step_cannot_hold_is_filtered_out(write_segy, survey_of):
    wave = np.cos(2 * np.pi * 220 * np.arange(200) / 500)
    wave[:60] = 0
    path = write_segy([(1, 1), (1, 2)], [wave, wave], interval=2000)
    trace = survey_of(path, resample=4).read_stored()[0, 0]
    assert np.abs(trace[40:90]).max() < 0.02
    assert not trace[:25].any()


def test_a_line_alone_is_padded_to_a_given_record(surveys, lines, survey_of):
    alone = survey_of(lines[0] / "st85_011_mig.sgy", record=(0, 388))
    assert alone.fingerprint == surveys["st85_011_mig"].fingerprint


def test_crossings_are_found_once_with_their_seismic_mistie(surveys, cuts):
    tie = surveys["Tie line 3"]
    assert sorted(c.other.name for c in tie.crossings) == sorted({*cuts} - {tie.name})
    for crossing in tie.crossings:
        there = cuts[crossing.other.name].xy[crossing.other_trace]
        assert np.hypot(*(crossing.xy - there)) < 18
        assert crossing.seismic_tie().shift == pytest.approx(-2, abs=0.3)
    assert len(surveys["st85_001_mig"].crossings) == 3


def test_lines_that_run_together_meet_once(tmp_path):
    cube = np.random.default_rng(0).normal(size=(9, 60, 40))
    for name, cut in {"a": Cut((1, 0), (1, 40)), "b": Cut((1, 20), (1, 59))}.items():
        cut.write(tmp_path / f"{name}.sgy", cube)
    assert len(open_seismic(tmp_path, ReadOptions())[0].crossings) == 1


def test_a_crossline_of_a_cube_is_a_line_like_any_other(write_segy):
    [line] = open_seismic(write_segy([(n, 7) for n in range(10, 15)]).parent, ReadOptions())
    assert line.geometry.crosslines.tolist() == [10, 11, 12, 13, 14]
    assert line.read_stored()[0, :, 0].tolist() == [10070, 11070, 12070, 13070, 14070]


@pytest.mark.parametrize(
    "fields", [lambda n: {189: 7, 193: 50 + n // 2}, lambda n: {37: 100 * (n % 3)}]
)
def test_shotpoints_and_leftover_offsets_make_no_gathers(write_segy, survey_of, fields):
    cells = [(1, n) for n in range(12)]
    path = write_segy(cells, line_bytes=(), fields=lambda n, *_: {21: 100 + n} | fields(n))
    assert survey_of(path).geometry.crosslines.tolist() == list(range(100, 112))


@pytest.mark.parametrize(
    ("other", "cause"),
    [({}, "is a 3D survey"), ({"cells": [(1, 1), (1, 2)], "text": "Z UNIT: M"}, "is in m, but")],
)
def test_a_stranger_among_the_lines_is_named(lines, write_segy, other, cause):
    folder = write_segy(**other).parent
    shutil.copy(lines[0] / "st85_001_mig.sgy", folder)
    with pytest.raises(InputError, match=f"survey.sgy: {cause}"):
        open_seismic(folder, ReadOptions())


def test_velocities_among_the_lines_are_named_but_may_be_attributes(lines, cuts, tmp_path):
    for name, cut in cuts.items():
        cut._replace(gain=1).write(
            tmp_path / f"{name}.sgy", np.tile(np.arange(99.0, 195), (40, 64, 1))
        )
    shutil.copy(lines[0] / "st85_002_mig.sgy", tmp_path / "seismic.sgy")
    assert open_seismic(lines[0], ReadOptions(attributes=[tmp_path]))[0].attributes
    with pytest.raises(InputError, match=r"\.sgy: has no reflections"):
        open_seismic(tmp_path, ReadOptions())


def test_a_scanned_map_does_not_hide_the_lines(lines, cuts, tmp_path, caplog):
    shutil.copytree(lines[0], tmp_path / "lines")
    Image.new("RGB", (9, 9)).save(tmp_path / "lines" / "map.tif")
    assert {line.name for line in open_seismic(tmp_path / "lines", ReadOptions())} == {*cuts}
    assert "map.tif" in caplog.text
