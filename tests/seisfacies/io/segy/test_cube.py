from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from common.errors import InputError
from seisfacies.io import records

GRID = list(product(range(10, 14), range(20, 26)))


@given(
    first=st.tuples(st.integers(1, 10), st.integers(-5, 30)),
    steps=st.tuples(st.sampled_from([1, 2, -1]), st.sampled_from([1, 4, -2])),
    order=st.sampled_from(["inline", "crossline", "shuffled"]),
    holes=st.sets(st.integers(6, 18), max_size=5),
    line_bytes=st.sampled_from([(189, 193), (9, 21), (17, 13), (221, 225)]),
    code=st.sampled_from([1, 2, 3, 5, 6]),
    endian=st.sampled_from(["big", "little"]),
    start=st.integers(-100, 2000),
    start_byte=st.sampled_from([109, 105]),
    line_type=st.sampled_from(["i4", "i2"]),
    axis=st.sampled_from(
        [("", "ms"), ("DEPTH DOMAIN, Z UNIT: FEET", "ft"), ("SAMPLE RATE 4M", "m")]
    ),
)
def test_generated_geometries_read_back(
    write_segy,
    survey_of,
    first,
    steps,
    order,
    holes,
    line_bytes,
    code,
    endian,
    start,
    start_byte,
    line_type,
    axis,
):
    inlines, crosslines = (a + step * np.arange(5) for a, step in zip(first, steps, strict=True))
    cells = [cell for n, cell in enumerate(product(inlines, crosslines)) if n not in holes]
    if order == "crossline":
        cells.sort(key=lambda cell: cell[::-1])
    if order == "shuffled":
        cells = np.random.default_rng(0).permutation(cells)
    if endian == "little" and min(first) < 9:  # Its 2-byte numbers must not be negative.
        line_type = "i4"
    layout = {"line_bytes": line_bytes, "line_type": line_type, "code": code, "endian": endian}
    starts = {start_byte: start if start_byte == 109 else -start}
    survey = survey_of(write_segy(cells, fields=lambda *_: starts, text=axis[0], **layout))
    assert survey.geometry.unit == axis[1]

    geometry, expected = survey.geometry, np.full((5, 5, 8), np.nan)
    for il, xl in cells:
        cell = sorted(inlines).index(il), sorted(crosslines).index(xl)
        expected[cell] = 1000 * il + 10 * xl + np.arange(8)
        assert geometry.xy[cell].tolist() == [600_000.5 + 25 * xl, 6_000_000 + 25 * il]
    assert_array_equal(geometry.inlines, sorted(inlines))
    assert_array_equal(geometry.crosslines, sorted(crosslines))
    assert_array_equal(geometry.samples, start + 4 * np.arange(8))
    assert_array_equal(survey.read_stored(), expected)
    assert_array_equal(survey.read_stored(slice(1, None, 2), slice(0, 4, 3)), expected[1::2, 0:4:3])


def test_reads_span_several_mappings(write_segy, survey_of, monkeypatch):
    path = write_segy()
    expected = survey_of(path).read_stored()
    monkeypatch.setattr(records, "MAPPED_BYTES", 1000)
    assert_array_equal(survey_of(path).read_stored(), expected)


def test_dead_traces_and_undefined_samples_are_nan(write_segy, survey_of):
    values = np.tile(np.arange(8.0), (24, 1))
    values[0], values[1], values[3, :3] = 0, 0.25, (np.nan, np.inf, 1e30)
    path = write_segy(values=values, fields=lambda n, *_: {29: 2 if n == 2 else 1})
    assert np.isnan(survey_of(path).read_stored()[0]).sum(axis=1).tolist() == [8, 8, 8, 3, 0, 0]


def test_ranges_are_inclusive_line_numbers_and_times(write_segy, survey_of):
    survey = survey_of(write_segy(), inlines=(11, 12), crosslines=(24, 99), samples=(7, 16))
    assert survey.geometry.extent == "inlines 11 to 12, crosslines 24 to 25, 8 to 16 ms"
    assert survey.read_stored(slice(1, 2))[0, 0].tolist() == [12242, 12243, 12244]
    with pytest.raises(InputError, match=r"--data.inlines asks for 1 to 5.*inlines 10 to 13"):
        survey_of(write_segy(), inlines=(1, 5))


def test_two_byte_numbers_side_by_side_are_asked_for(write_segy, survey_of):
    path = write_segy(line_bytes=(189, 191), line_type="i2")
    with pytest.raises(InputError, match=r"--data.inline_byte"):
        survey_of(path)
    geometry = survey_of(path, inline_byte=189, crossline_byte=191).geometry
    assert geometry.extent.startswith("inlines 10 to 13, crosslines 20 to 25")


@pytest.mark.parametrize("kind", ["ibm", "ieee"])
@pytest.mark.parametrize("line_bytes", [(189, 193), (9, 21)])
def test_floats_in_headers_are_asked_about(write_segy, survey_of, kind, line_bytes):
    def word(number):
        digits = len(f"{number:x}")
        ibm = (64 + digits << 24) + (number << 24 - 4 * digits)
        return ibm if kind == "ibm" else int(np.float32(number).view("i4"))

    def fields(n, il, xl):
        numbers = il, xl, 600_000 + 25 * xl, 6_000_000 + 25 * il
        return dict(zip((*line_bytes, 181, 185), map(word, numbers), strict=True)) | {71: 1}

    path = write_segy(line_bytes=(), fields=fields)
    with pytest.raises(InputError, match=f"header_floats .*{kind} for inlines 10 to 13"):
        survey_of(path)
    geometry = survey_of(path, header_floats=kind).geometry
    assert geometry.extent.startswith("inlines 10 to 13, crosslines 20 to 25")
    assert geometry.xy[0, 0].tolist() == [600_500, 6_000_250]


@pytest.mark.parametrize(("sign", "told"), [(1, None), (-1, "inverse"), (0, "none")])
def test_trace_weights_are_applied_or_asked_about(write_segy, survey_of, sign, told):
    values, powers = np.random.default_rng(0).normal(size=(24, 50)), np.arange(24) % 5
    stored = values * 2.0 ** (sign * powers[:, None])
    path = write_segy(values=stored, fields=lambda n, *_: {169: powers[n]})
    if told:
        with pytest.raises(InputError, match=f"--data.trace_weights {told}"):
            survey_of(path)
    assert np.allclose(survey_of(path, trace_weights=told).read_stored().reshape(24, 50), values)


def test_unusual_bytes_are_asked_for(write_segy, survey_of):
    path = write_segy(line_bytes=(201, 205))
    with pytest.raises(InputError, match=r"ambiguous geometry.*--data.inline_byte"):
        survey_of(path)
    assert survey_of(path, inline_byte=201, crossline_byte=205).geometry.shape == (4, 6, 8)


def test_unusual_bytes_without_coordinates_are_no_2d_line(write_segy, survey_of):
    path = write_segy(line_bytes=(201, 205), fields=lambda *_: {181: 0, 185: 0})
    with pytest.raises(InputError, match="ambiguous geometry"):
        survey_of(path)


def test_the_refusal_names_bytes_that_work(write_segy, survey_of):
    with pytest.raises(InputError, match="201 and 205 may"):
        survey_of(write_segy(line_bytes=(201, 205)))


@pytest.mark.parametrize(
    ("line_bytes", "text"),
    [
        ((201, 205), "INLINE 201-204 XLINE 205-208"),
        ((17, 25), "LINE NUMBER BYTES 17-20  TRACE NUMBER BYTES 25-28"),
        ((193, 189), "Cross-line: byte 189\nIn-line: byte 193"),
        ((189, 193), "INLINE NUMBER: BYTES 9-12, CROSSLINE NUMBER: BYTES 13-16"),
    ],
    ids=["ranges", "kingdom", "swapped", "outdated"],
)
def test_the_text_header_says_where_the_lines_are(write_segy, survey_of, line_bytes, text):
    geometry = survey_of(write_segy(line_bytes=line_bytes, text=text)).geometry
    assert geometry.extent.startswith("inlines 10 to 13, crosslines 20 to 25")


@pytest.mark.parametrize("byte", [81, 189])
def test_coordinates_are_found_where_old_programs_kept_them(write_segy, survey_of, byte):
    path = write_segy(
        line_bytes=(181, 185), fields=lambda n, il, xl: {byte: 10 * xl, byte + 4: 10 * il}
    )
    geometry = survey_of(path, inline_byte=181, crossline_byte=185).geometry
    assert geometry.xy[-1, -1].tolist() == [25, 13]


def test_shot_points_and_their_traces_make_no_grid(write_segy, survey_of):
    cells = [(1, 20 + n) for n in range(20)]
    path = write_segy(
        cells, line_bytes=(), fields=lambda n, _, cdp: {17: 100 + n // 2, 13: 1 + n % 2, 21: cdp}
    )
    assert survey_of(path).geometry.extent.startswith("inlines 1 to 1, crosslines 20 to 39")


def test_two_different_grids_are_ambiguous(write_segy, survey_of):
    path = write_segy(line_bytes=(9, 21), fields=lambda n, il, xl: {17: xl, 13: il})
    with pytest.raises(InputError, match="9/21 and 17/13"):
        survey_of(path)


@pytest.mark.parametrize("line_bytes", [(), (189, 193)])
def test_2d_and_arbitrary_lines_are_one_inline(write_segy, survey_of, line_bytes):
    path = write_segy([(n, n // 2) for n in range(20)], line_bytes=line_bytes)
    assert survey_of(path).read_stored()[..., 0].tolist() == [
        [1000 * n + n // 2 * 10 for n in range(20)]
    ]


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


@given(st.lists(st.tuples(st.integers(3213, 3840), st.binary(min_size=1, max_size=4)), max_size=30))
def test_damaged_headers_are_read_or_refused(write_segy, survey_of, patch, damage):
    path = write_segy()
    for byte, data in damage:
        patch(path, byte, data)
    try:
        survey = survey_of(path)
    except InputError:
        return
    assert survey.read_stored().shape == survey.geometry.shape


@pytest.mark.parametrize("name", ["f3-lsb", *(f"Format{code}msb" for code in (1, 2, 3, 5, 6))])
def test_real_formats_give_the_same_cube(samples, survey_of, name):
    survey = survey_of(samples / f"formats/segy/{name}.sgy")
    assert survey.geometry.extent == "inlines 111 to 133, crosslines 875 to 892, 4 to 300 ms"
    assert (survey.read_stored().min(), survey.read_stored().max()) == (-10239, 10827)
    assert_array_equal(
        survey.read_stored(), survey_of(samples / "formats/segy/f3.sgy").read_stored()
    )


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
