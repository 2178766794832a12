import struct

import pytest

from common.errors import InputError


@pytest.mark.parametrize(
    ("text", "system", "interval", "unit"),
    [
        ("WATER DEPTH 80 M, STREAMER DEPTH: 7 M", 1, 5000, "ms"),
        ("WATER DEPTH MIN: 80 M", 1, 5000, "ms"),
        ("SAMPLE INTERVAL 5 M SEC", 1, 5000, "ms"),
        ("PSDM STRETCHED TO TIME", 1, 5000, "ms"),
        ("Depth min: -3000", 1, 5000, "m"),
        ("Depth min: -3000", 2, 5000, "ft"),
        ("First sample depth (ft): 0", 1, 5, "ft"),
        ("PSDM STACK, DEPTH DOMAIN\nRECORDED AT SAMPLE RATE 2 MS", 1, 5000, "m"),
        ("SAMPLE INTERVAL: 5.0 FEET", 0, 5000, "ft"),
        ("DOMAIN (TIME/DEPTH): DEPTH", 1, 5000, "m"),
        ("Z unit = metres", 0, 5000, "m"),
    ],
)
def test_the_stated_unit_is_used(write_segy, survey_of, text, system, interval, unit):
    geometry = survey_of(write_segy(text=text, interval=interval, binary={3255: system})).geometry
    assert (geometry.unit, geometry.interval) == (unit, 5)


@pytest.mark.parametrize(
    ("text", "system"),
    [
        ("KIRCHHOFF PSDM", 1),
        ("SAMPLE INTERVAL (M): 4", 1),
        ("DEPTH DOMAIN", 0),
        ("Data type: Amplitudes (Depth)", 1),
        ("VERTICAL DATUM: MSL, VERTICAL UNITS: METERS\nSAMPLE RATE 4 MS", 1),
        ("DEPTH DOMAIN\nSAMPLE INTERVAL 4 MS", 1),
    ],
)
def test_an_unclear_domain_is_asked_for(write_segy, survey_of, text, system):
    path = write_segy(text=text, binary={3255: system})
    with pytest.raises(InputError, match=r"--data.vertical_unit"):
        survey_of(path)
    assert survey_of(path, vertical_unit="m").geometry.extent.endswith("0 to 28 m")


def test_an_interval_in_whole_ms_agrees_with_one_in_microseconds(write_segy, survey_of):
    assert survey_of(write_segy(fields=lambda *_: {117: 4})).geometry.interval == 4


def test_an_interval_is_never_invented(write_segy, survey_of):
    assert survey_of(write_segy(interval=0)).geometry.unit is None
    assert survey_of(write_segy(interval=0, fields=lambda *_: {117: 2000})).geometry.interval == 2


@pytest.mark.parametrize(
    ("in_file", "in_traces"), [(-25565, 4000), (-25565, 0), (2000, 4000), (4, 4)]
)
def test_a_doubtful_interval_is_asked_for(write_segy, survey_of, in_file, in_traces):
    path = write_segy(interval=in_file, fields=lambda *_: {117: in_traces})
    with pytest.raises(InputError, match=r"--data.sample_interval"):
        survey_of(path)
    assert survey_of(path, sample_interval=4).geometry.extent.endswith("0 to 28 ms")


@pytest.mark.parametrize(("revision", "interval"), [(1, 0.062), (2, 0.0625)])
def test_the_extended_interval_counts_from_revision_2(
    write_segy, survey_of, patch, revision, interval
):
    path = patch(write_segy(interval=62), 3273, struct.pack(">d", 62.5))
    assert survey_of(patch(path, 3501, bytes([revision]))).geometry.interval == interval


@pytest.mark.parametrize(("delay", "lag", "start"), [(0, -100, 100), (0, 100, -100), (4, 4, 4)])
def test_the_lag_time_counts_where_there_is_no_delay(write_segy, survey_of, delay, lag, start):
    path = write_segy(start=delay, fields=lambda *_: {105: lag})
    assert survey_of(path).geometry.samples[0] == start


@pytest.mark.parametrize("byte", [105, 109])
def test_differing_start_times_are_refused(write_segy, survey_of, byte):
    path = write_segy(fields=lambda n, *_: {byte: n})
    with pytest.raises(InputError, match=rf"different times .* byte {byte}.*--data.first_sample"):
        survey_of(path)
    assert survey_of(path, first_sample=8).geometry.samples[0] == 8
