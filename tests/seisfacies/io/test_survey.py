import numpy as np
import pytest

from common.errors import InputError

NOISE = np.random.default_rng(0).normal(size=(20, 30, 40))


def test_scale_is_proportional_and_ignores_spikes_and_mutes(survey_of):
    spoilt = NOISE.copy()
    spoilt[::5, ::5, 30], spoilt[..., :20] = 1e9, 0
    assert survey_of(spoilt).scale == pytest.approx(1, abs=0.05)
    assert survey_of(1000 * NOISE).scale == pytest.approx(1000 * survey_of(NOISE).scale)


def test_a_crop_knows_nothing_of_the_rest(survey_of):
    other = NOISE.copy()
    other[10:] *= 50
    other[..., 30:] *= 50
    one, two = (survey_of(cube, inlines=(0, 9), samples=(0, 29)) for cube in (NOISE, other))
    assert (one.scale, one.fingerprint) == (two.scale, two.fingerprint)


def test_fingerprint_follows_content(tmp_path, survey_of):
    np.save(tmp_path / "a.npy", NOISE)
    assert survey_of(tmp_path / "a.npy").fingerprint == survey_of(NOISE).fingerprint
    assert survey_of(NOISE[::-1]).fingerprint != survey_of(NOISE).fingerprint


def test_one_live_trace_is_found_and_none_is_refused(survey_of):
    cube = np.zeros((100, 300, 2))
    with pytest.raises(InputError, match="every trace is dead"):
        _ = survey_of(cube).scale
    cube[0, 1] = 3, -3
    assert survey_of(cube).scale == 3


def test_the_middle_line_is_a_live_one(survey_of):
    cube = np.random.default_rng(0).normal(size=(9, 12, 20))
    cube[3:5] = 0
    assert survey_of(cube).middle_line("inline").position == 5
    assert survey_of(cube).middle_line("crossline").position == 6
