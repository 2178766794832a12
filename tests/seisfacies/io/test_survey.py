import numpy as np
import pytest

from common.errors import InputError

NOISE = np.random.default_rng(0).normal(size=(20, 30, 40))


def test_a_part_has_the_scale_of_the_whole_and_its_own_fingerprint(survey_of):
    other = NOISE.copy()
    other[10:] *= 50
    one, two = (survey_of(cube, inlines=(0, 9)) for cube in (NOISE, other))
    assert two.scale == survey_of(other).scale
    assert one.fingerprint == two.fingerprint


def test_polarity_is_reversed_on_request(survey_of):
    assert np.array_equal(survey_of(-NOISE, polarity="reversed").read(), survey_of(NOISE).read())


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
