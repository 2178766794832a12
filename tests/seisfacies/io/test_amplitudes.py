import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from seisfacies.io.amplitudes import muted

NOISE = np.random.default_rng(0).normal(size=(20, 30, 100)).astype(np.float32)


@given(st.sampled_from([0, 0.3, -5, 128]), st.floats(-8, 8), st.sampled_from([None, 0, -999.25]))
def test_offset_scale_and_fill_leave_the_amplitudes_alone(survey_of, offset, power, fill):
    clean = NOISE.copy()
    clean[:, 10:, :40] = 0
    stored = (clean + offset) * 10**power
    if fill is not None:
        stored[clean == 0] = fill
    survey = survey_of(stored)
    assert np.allclose(survey.read() / survey.scale, clean, atol=0.1)
    assert np.array_equal(muted(survey.read()), clean == 0)


@pytest.mark.parametrize(("zero", "fill"), [(0, 0), (0, 0.001), (128, 128)])
def test_a_mute_has_no_answer_however_stored_but_in_a_picture(survey_of, tmp_path, zero, fill):
    section = NOISE[0].T + zero
    section[:9, :10], section[:, -1] = fill, fill
    tifffile.imwrite(tmp_path / "line.tiff", section)
    array, picture = survey_of(section), survey_of(tmp_path / "line.tiff")
    assert array.missing_in(array.read()).sum() == 100 + 90
    assert picture.missing_in(picture.read()).sum() == 100


def test_an_ordinary_survey_is_read_as_stored(survey_of):
    assert np.array_equal(survey_of(NOISE + 0.05).read(), NOISE + 0.05)


@pytest.mark.parametrize(
    ("where", "factor"),
    [
        (np.s_[::5, ::5, 30], 1e9),
        (np.s_[:, ::15], 1e6),
        (np.s_[:, :20], 1e-9),
        (np.s_[..., :60], 0),
    ],
    ids=["spikes", "wild traces", "nearly dead traces", "mute"],
)
def test_damage_does_not_set_the_scale(survey_of, where, factor):
    spoilt = NOISE.copy()
    spoilt[where] *= factor
    assert survey_of(spoilt).scale == pytest.approx(1, abs=0.05)
    assert np.nanmax(np.abs(survey_of(spoilt).read())) < 250


def test_a_mute_is_a_short_run_at_an_end_or_a_long_one_inside():
    trace = np.array([int(digit) for digit in "0001001" + "0" * 16 + "1" + "0" * 15 + "100"])
    assert np.flatnonzero(muted(trace)).tolist() == [0, 1, 2, *range(7, 23)]
