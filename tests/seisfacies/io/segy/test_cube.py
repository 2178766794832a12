import struct
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from common.errors import InputError
from seisfacies.io import records

GRID = list(product(range(10, 14), range(20, 26)))


def patch(path, byte, data):
    with path.open("r+b") as file:
        file.seek(byte - 1)
        file.write(data)
    return path


@given(
    first=st.tuples(st.integers(1, 10), st.integers(-5, 30)),
    steps=st.tuples(st.sampled_from([1, 2, -1]), st.sampled_from([1, 4, -2])),
    order=st.sampled_from(["inline", "crossline", "shuffled"]),
    holes=st.sets(st.integers(6, 18), max_size=5),
    line_bytes=st.sampled_from([(189, 193), (9, 21), (17, 13), (221, 225)]),
    code=st.sampled_from([1, 2, 3, 5, 6]),
    endian=st.sampled_from(["big", "little"]),
    start=st.integers(-100, 2000),
)
def test_generated_geometries_read_back(
    write_segy, survey_of, first, steps, order, holes, line_bytes, code, endian, start
):
    inlines, crosslines = (a + step * np.arange(5) for a, step in zip(first, steps, strict=True))
    cells = [cell for n, cell in enumerate(product(inlines, crosslines)) if n not in holes]
    if order == "crossline":
        cells.sort(key=lambda cell: cell[::-1])
    if order == "shuffled":
        cells = np.random.default_rng(0).permutation(cells)
    survey = survey_of(
        write_segy(cells, line_bytes=line_bytes, code=code, endian=endian, start=start)
    )

    geometry, expected = survey.geometry, np.full((5, 5, 8), np.nan)
    for il, xl in cells:
        cell = sorted(inlines).index(il), sorted(crosslines).index(xl)
        expected[cell] = 1000 * il + 10 * xl + np.arange(8)
        assert geometry.xy[cell].tolist() == [600_000.5 + 25 * xl, 6_000_000 + 25 * il]
    assert_array_equal(geometry.inlines, sorted(inlines))
    assert_array_equal(geometry.crosslines, sorted(crosslines))
    assert_array_equal(geometry.samples, start + 4 * np.arange(8))
    assert_array_equal(survey.read(), expected)
    assert_array_equal(survey.read(slice(1, None, 2), slice(0, 4, 3)), expected[1::2, 0:4:3])


def test_reads_span_several_mappings(write_segy, survey_of, monkeypatch):
    path = write_segy()
    expected = survey_of(path).read()
    monkeypatch.setattr(records, "MAPPED_BYTES", 1000)
    assert_array_equal(survey_of(path).read(), expected)


def test_dead_traces_and_undefined_samples_are_nan(write_segy, survey_of):
    values = np.tile(np.arange(8.0), (24, 1))
    values[0], values[1], values[3, :3] = 0, 0.25, (np.nan, np.inf, 1e30)
    path = write_segy(values=values, fields=lambda n, *_: {29: 2 if n == 2 else 1})
    assert np.isnan(survey_of(path).read()[0]).sum(axis=1).tolist() == [8, 8, 8, 3, 0, 0]


def test_ranges_are_inclusive_line_numbers_and_times(write_segy, survey_of):
    survey = survey_of(write_segy(), inlines=(11, 12), crosslines=(24, 99), samples=(7, 16))
    assert survey.geometry.extent == "inlines 11 to 12, crosslines 24 to 25, 8 to 16 ms"
    assert survey.read(slice(1, 2))[0, 0].tolist() == [12242, 12243, 12244]
    with pytest.raises(InputError, match=r"--data.inlines asks for 1 to 5.*inlines 10 to 13"):
        survey_of(write_segy(), inlines=(1, 5))


@pytest.mark.parametrize(
    ("text", "system", "interval", "told", "unit"),
    [
        ("WATER DEPTH 80 M, PSDM", 1, 5000, None, "ms"),
        ("Depth min: -3000", 1, 5000, None, "m"),
        ("First sample depth (ft): 0", 2, 5, None, "ft"),
        ("First sample depth (ft): 0", 1, 5000, None, "ft"),
        ("Depth min: -3000", 2, 5000, None, "ft"),
        ("", 0, 5000, "m", "m"),
    ],
)
def test_vertical_unit(write_segy, survey_of, text, system, interval, told, unit):
    path = write_segy(text=text, interval=interval, binary={3255: system})
    geometry = survey_of(path, vertical_unit=told).geometry
    assert (geometry.unit, geometry.interval) == (unit, 5)


def test_an_interval_is_never_invented(write_segy, survey_of):
    assert survey_of(write_segy(interval=0)).geometry.unit is None
    assert survey_of(write_segy(interval=0, fields=lambda *_: {117: 2000})).geometry.interval == 2


@pytest.mark.parametrize(("revision", "interval"), [(1, 0.062), (2, 0.0625)])
def test_the_extended_interval_counts_from_revision_2(write_segy, survey_of, revision, interval):
    path = patch(write_segy(interval=62), 3273, struct.pack(">d", 62.5))
    assert survey_of(patch(path, 3501, bytes([revision]))).geometry.interval == interval


def test_counts_are_unsigned_and_extended_text_is_skipped(write_segy, survey_of):
    path = write_segy(GRID[:2], length=40_000, interval=50_000, binary={3505: 2})
    stored = path.read_bytes()
    path.write_bytes(stored[:3600] + bytes(6400) + stored[3600:])
    survey = survey_of(path)
    assert (survey.geometry.interval, survey.read()[0, 0, -1]) == (50, 10200 + 39_999)


@pytest.mark.parametrize(
    ("byte", "data", "cause"),
    [
        (3507, b"\0\0\0\1", "additional trace headers"),
        (3502, b"\1\0\1\0\0\0\1", "additional trace headers"),
        (3529, b"\0\0\0\1", "a trailer"),
        (3505, b"\xff\xff", "uncounted extended text"),
        (3505, b"\0\7", "after 7 extended text"),
        (3297, b"\2\1\4\3", "swapped in pairs"),
        (3269, b"\0\1\0\0", "over 65,535 samples"),
    ],
)
def test_other_layouts_are_refused_by_name(write_segy, survey_of, byte, data, cause):
    with pytest.raises(InputError, match=cause):
        survey_of(patch(patch(write_segy(), 3501, b"\2"), byte, data))


def test_unusual_bytes_are_asked_for(write_segy, survey_of):
    path = write_segy(line_bytes=(201, 205))
    with pytest.raises(InputError, match=r"ambiguous geometry.*--data.inline_byte"):
        survey_of(path)
    assert survey_of(path, inline_byte=201, crossline_byte=205).geometry.shape == (4, 6, 8)


def test_unusual_bytes_without_coordinates_are_no_2d_line(write_segy, survey_of):
    path = write_segy(line_bytes=(201, 205), fields=lambda *_: {181: 0, 185: 0})
    with pytest.raises(InputError, match="ambiguous geometry"):
        survey_of(path)


def test_two_different_grids_are_ambiguous(write_segy, survey_of):
    path = write_segy(line_bytes=(9, 21), fields=lambda n, il, xl: {17: xl, 13: il})
    with pytest.raises(InputError, match="9/21 and 17/13"):
        survey_of(path)


@pytest.mark.parametrize("line_bytes", [(), (189, 193)])
def test_2d_and_arbitrary_lines_are_one_inline(write_segy, survey_of, line_bytes):
    path = write_segy([(n, n // 2) for n in range(20)], line_bytes=line_bytes)
    assert survey_of(path).read()[..., 0].tolist() == [[1000 * n + n // 2 * 10 for n in range(20)]]


@pytest.mark.parametrize("has_offsets", [True, False])
def test_gathers_are_refused(write_segy, survey_of, has_offsets):
    def fields(n, *_):
        return {37: n // 24 * has_offsets, 9: n // 24 + 1, 21: n % 24}

    with pytest.raises(InputError, match="pre-stack gathers"):
        survey_of(write_segy(GRID * 3, fields=fields))


def test_a_giant_grid_is_refused(write_segy, survey_of):
    path = write_segy([*GRID, (8_000_000, 8_000_000)], np.ones((25, 2)))
    with pytest.raises(InputError, match=r"cells for 25 traces"):
        survey_of(path)


@pytest.mark.parametrize("size", [0, 3600, 3700, 5000])
def test_a_cut_off_file_is_refused(write_segy, survey_of, size):
    path = write_segy()
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match="cut off"):
        survey_of(path)


def test_an_unknown_format_is_refused_until_named(write_segy, survey_of):
    path = patch(write_segy(), 3225, b"\0\0")
    with pytest.raises(InputError, match=r"--data.sample_format"):
        survey_of(path)
    assert survey_of(path, sample_format="ieee").read()[0, 0, 0] == 10200


@pytest.mark.parametrize(("code", "claimed", "name"), [(5, 1, "ieee"), (1, 5, "ibm")])
def test_mislabelled_floats_are_noticed(write_segy, survey_of, code, claimed, name):
    values = 1000 * np.random.default_rng(0).normal(size=(4, 6, 100))
    path = write_segy(values=values, code=code)
    assert np.allclose(survey_of(path).read(), values)
    with pytest.raises(InputError, match=f"--data.sample_format {name}"):
        survey_of(patch(path, 3225, bytes([0, claimed])))
    assert np.allclose(survey_of(path, sample_format=name).read(), values)


def test_differing_start_times_are_refused(write_segy, survey_of):
    with pytest.raises(InputError, match=r"different times \(0 to 23\)"):
        survey_of(write_segy(fields=lambda n, *_: {109: n}))


@given(st.lists(st.tuples(st.integers(3213, 3840), st.binary(min_size=1, max_size=4)), max_size=30))
def test_damaged_headers_are_read_or_refused(write_segy, survey_of, damage):
    path = write_segy()
    for byte, data in damage:
        patch(path, byte, data)
    try:
        survey = survey_of(path)
    except InputError:
        return
    assert survey.read().shape == survey.geometry.shape


@pytest.mark.parametrize("name", ["f3-lsb", *(f"Format{code}msb" for code in (1, 2, 3, 5, 6))])
def test_real_formats_give_the_same_cube(samples, survey_of, name):
    survey = survey_of(samples / f"formats/segy/{name}.sgy")
    assert survey.geometry.extent == "inlines 111 to 133, crosslines 875 to 892, 4 to 300 ms"
    assert (survey.read().min(), survey.read().max()) == (-10239, 10827)
    assert_array_equal(survey.read(), survey_of(samples / "formats/segy/f3.sgy").read())


@pytest.mark.parametrize(
    ("name", "shape", "traces"),
    [
        ("formats/segy/Format8msb.sgy", (23, 18, 75), 414),
        ("formats/segy/f3-withdead.sgy", (23, 18, 75), 239),
        ("formats/segy/f3-iline-111.sgy", (1, 18, 75), 18),
        ("formats/segy/f3-two-inlines.sgy", (2, 951, 462), 1902),
        ("formats/segy/volve10r12-full-twt-arb.sgy", (1, 225, 850), 225),
        ("f3_cube/f3.sgy", (401, 701, 255), 281_101),
    ],
)
def test_real_geometries(samples, survey_of, name, shape, traces):
    geometry = survey_of(samples / name).geometry
    assert (geometry.shape, geometry.present.sum(), geometry.interval) == (shape, traces, 4)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Format4msb.sgy", "fixed"), ("Format7msb.sgy", "3-byte"), ("viking_small.segy", "pre-stack")],
)
def test_real_refusals(samples, survey_of, name, cause):
    with pytest.raises(InputError, match=cause):
        survey_of(samples / "formats/segy" / name)
