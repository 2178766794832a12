import numpy as np
import pytest

from common.errors import InputError


@pytest.mark.parametrize(
    "junk",
    [{3501: b"\2", 3269: b"\0\0\x1b\x58"}, {3501: b"\2", 3507: b"junk"}, {3505: b"\0\7"}],
)
def test_junk_in_unassigned_bytes_is_ignored(write_segy, survey_of, patch, junk):
    path = write_segy()
    for byte, data in junk.items():
        patch(path, byte, data)
    assert survey_of(path).read_stored()[3, 5, 7] == 13257


@pytest.mark.parametrize("in_file", [0, 500, 76])  # 76 samples fill the file too.
def test_the_sample_count_may_be_in_the_traces_alone(write_segy, survey_of, in_file):
    path = write_segy(length=42, fields=lambda *_: {115: 42}, binary={3221: in_file})
    assert survey_of(path).geometry.shape == (4, 6, 42)


def test_counts_are_unsigned_and_extended_text_is_skipped(write_segy, survey_of):
    path = write_segy([(10, 20), (10, 21)], length=40_000, interval=50_000, binary={3505: 2})
    stored = path.read_bytes()
    path.write_bytes(stored[:3600] + bytes(6400) + stored[3600:])
    survey = survey_of(path)
    assert (survey.geometry.interval, survey.read_stored()[0, 0, -1]) == (50, 10200 + 39_999)


@pytest.mark.parametrize(
    ("byte", "data", "cause"),
    [
        (3507, b"\0\0\0\1", "additional trace headers"),
        (3502, b"\1\0\1\0\0\0\1", "additional trace headers"),
        (3529, b"\0\0\0\1", "a trailer"),
        (3505, b"\xff\xff", "uncounted extended text"),
        (3297, b"\2\1\4\3", "swapped in pairs"),
        (3269, b"\0\1\0\0", "over 65,535 samples"),
    ],
)
def test_other_layouts_are_refused_by_name(write_segy, survey_of, patch, byte, data, cause):
    path = patch(patch(write_segy(), 3501, b"\2"), byte, data)
    path.write_bytes(path.read_bytes() + bytes(3200))
    with pytest.raises(InputError, match=cause):
        survey_of(path)


@pytest.mark.parametrize("size", [0, 3600, 3700, 5000])
def test_a_cut_off_file_is_refused(write_segy, survey_of, size):
    path = write_segy()
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match="cut off"):
        survey_of(path)


def test_an_unknown_format_is_refused_until_named(write_segy, survey_of, patch):
    path = patch(write_segy(), 3225, b"\0\0")
    with pytest.raises(InputError, match=r"--data.sample_format"):
        survey_of(path)
    assert survey_of(path, sample_format="ieee").read_stored()[0, 0, 0] == 10200


@pytest.mark.parametrize(
    ("name", "code", "claimed", "middle", "spread"),
    [
        ("ieee", 5, 1, 0, 1e3),
        ("ieee", 5, 2, 0, 1e3),
        ("ieee", 5, 3, 0, 1e-3),
        ("ibm", 1, 5, 0, 1e3),
        ("ibm", 1, 2, 0, 1e3),
        ("int32", 2, 1, 0, 1e3),
        ("int32", 2, 5, 0, 3e8),
        ("int16", 3, 1, 0, 1e3),
        ("int16", 3, 11, 0, 1e3),
        ("uint16", 11, 3, 2**15, 1e3),
        ("int8", 8, 6, 0, 20),
        ("int8", 8, 16, 0, 20),
        ("uint8", 16, 8, 128, 20),
        ("float64", 6, 9, 0, 1),
    ],
)
def test_a_wrong_format_code_is_refused_with_advice_that_works(
    write_segy, survey_of, patch, name, code, claimed, middle, spread
):
    values = np.random.default_rng(0).normal(middle, spread, size=(4, 6, 100))
    values[..., :30] = middle
    path = write_segy(values=values, code=code)
    right = survey_of(path).read_stored()
    assert np.allclose(right, values, atol=spread / 10)
    with pytest.raises(InputError, match=rf"--data.sample_format {name}\."):
        survey_of(patch(path, 3225, bytes([0, claimed])))
    assert np.array_equal(survey_of(path, sample_format=name).read_stored(), right)


def test_heavy_clipping_is_no_wrong_format(write_segy, survey_of):
    values = np.random.default_rng(0).normal(128, 300, size=(4, 6, 100)).clip(0, 255)
    assert survey_of(write_segy(values=values, code=16)).read_stored().max() == 255


@pytest.mark.parametrize("padding", [b"\0" * 112, b"\x40" * 3200, b"\x1a", b"\0" * 272 * 3])
def test_padding_after_the_last_trace_is_ignored(write_segy, survey_of, padding):
    values = np.random.default_rng(0).normal(size=(4, 6, 8)).astype("f4")
    values[..., 5:] = 0
    path = write_segy(values=values)
    path.write_bytes(path.read_bytes() + padding)
    assert np.array_equal(survey_of(path).read_stored(), values)
