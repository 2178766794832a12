import zipfile

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from common.errors import InputError
from seisfacies.io import arrays
from seisfacies.io.survey import Line

CUBE = np.arange(4 * 5 * 6).reshape(4, 5, 6)


@given(st.permutations(range(3)), st.sampled_from("CF"), st.sampled_from(["<f8", ">f4", "i2"]))
def test_any_axis_and_memory_order(tmp_path_factory, survey_of, order, layout, dtype):
    folder, stored = tmp_path_factory.mktemp("arrays"), CUBE.transpose(order).astype(dtype, layout)
    np.save(folder / "a.npy", stored)
    np.savez_compressed(folder / "a.npz", data=stored, labels=stored * 0)
    for source in (stored, folder / "a.npy", folder / "a.npz"):
        survey = survey_of(source, axes=",".join(arrays.AXES[n] for n in order), crosslines=(1, 4))
        assert_array_equal(survey.read_stored(slice(1, 3), slice(1, None, 2)), CUBE[1:3, 2::2])


def test_2d_is_samples_down(tmp_path, survey_of):
    np.save(tmp_path / "a.npy", CUBE[0])
    tifffile.imwrite(tmp_path / "a.TIF", CUBE[0].astype(np.float32))
    for source in (CUBE[0], tmp_path / "a.npy", tmp_path / "a.TIF", tmp_path):
        assert_array_equal(survey_of(source).section(Line("inline", 0)), CUBE[0] - 14.5)


def test_reading_leaves_the_users_array_alone(survey_of):
    array = CUBE.astype(np.float32)
    array[0, 0] = 0
    assert np.isnan(survey_of(array).read_stored()[0, 0]).all()
    assert not np.isnan(array).any()


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".tiff"])
@pytest.mark.parametrize("size", [0, 6, 20, 200])
def test_cut_off_files_are_refused(tmp_path, survey_of, suffix, size):
    path = tmp_path / f"a{suffix}"
    {".npy": np.save, ".npz": np.savez, ".tiff": tifffile.imwrite}[suffix](path, CUBE[0] / 2)
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match=path.name):
        survey_of(path).read_stored()


@pytest.mark.parametrize("array", [np.ones(3), np.ones((2, 2), complex), np.ones((2, 2), object)])
def test_other_arrays_are_refused(tmp_path, survey_of, array):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match="numbers"):
        survey_of(tmp_path / "a.npy")


def test_an_archive_is_sized_before_it_is_unpacked(tmp_path, survey_of, monkeypatch):
    np.savez_compressed(tmp_path / "a.npz", CUBE)
    monkeypatch.setattr(arrays, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        survey_of(tmp_path / "a.npz")


def test_an_archive_that_cannot_be_unpacked_is_refused(tmp_path, survey_of):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive, archive.open("data.npy", "w") as file:
        layout = {"descr": "<f4", "fortran_order": False, "shape": (10**6,) * 3}
        np.lib.format.write_array_header_1_0(file, layout)
    with pytest.raises(InputError, match="more than the free memory"):
        survey_of(tmp_path / "a.npz")
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("data.npy", b"")
        archive.getinfo("data.npy").compress_type = 9  # Deflate64, as Windows uses for large files.
    with pytest.raises(InputError, match="compression"):
        survey_of(tmp_path / "a.npz")


def test_wrong_axes_name_the_flag(survey_of):
    with pytest.raises(InputError, match=r"--data.axes is 'x,y,z'"):
        survey_of(CUBE, axes="x,y,z")


def test_real_constant_traces_are_dead(samples, survey_of):
    section = survey_of(samples / "f3_lines/test/crossline_422.tiff").section(Line("inline", 0))
    assert np.isnan(section).all(axis=0).sum() == 50
