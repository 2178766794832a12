import numpy as np
import pytest
from dliswriter import DLISFile
from numpy.testing import assert_allclose

from common.errors import InputError

GR = np.linspace(20, 120, 21)


@pytest.fixture
def dlis(write):
    """Write frames, each an index type and its channels by name and unit."""

    def dlis(*frames, name="Wren 1"):
        file = DLISFile()
        logical = file.add_logical_file()
        logical.add_origin("ORIGIN", well_name=name, well_id="42-501-20130")
        for number, (index_type, curves) in enumerate(frames):
            channels = [
                logical.add_channel(mnemonic, data=values.astype("f4"), units=unit or None)
                for (mnemonic, unit), values in curves.items()
            ]
            logical.add_frame(f"F{number}", channels=channels, index_type=index_type)
        file.write(path := write("a.dlis", ""), output_chunk_size=2**16)
        return path

    return dlis


def test_frames_at_two_steps_make_one_well(dlis, read):
    fine = {("TDEP", "0.1 in"): 600_000 + 60 * np.arange(21)[::-1], ("GR", "gAPI"): GR[::-1]}
    fine |= {("FMI", ""): np.ones((21, 8)), ("TNPH", "%"): np.append(GR[1:] / 4, -999.25)}
    coarse = {("MD", "m"): 1524 + 0.3048 * np.arange(11), ("RHOZ", "kg/m3"): 2000 + 5 * GR[::2]}
    timed = {("TIME", "ms"): np.arange(5), ("ECGR", "gAPI"): GR[:5]}
    path = dlis(("BOREHOLE-DEPTH", fine), ("BOREHOLE-DEPTH", coarse), ("NON-STANDARD", timed))
    wells = read(path)
    [well] = wells.wells
    assert (well.name, well.uwi, wells.left_out) == ("Wren 1", "42-501-20130", ["FMI"])
    assert_allclose(well.depth, 1524 + 0.1524 * np.arange(21))
    assert_allclose(well.curves[["GR", "RHOB"]].T, [GR, 2 + GR / 200], rtol=1e-5)
    assert_allclose(well.curves["NPHI"][:2], [np.nan, 0.3])
    assert "The frame F2 is left out" in wells.account.warnings[0]


def test_a_frame_with_no_type_of_index_is_read_by_its_first_channel(dlis, read):
    [well] = read(dlis((None, {("DEPT", "m"): 1500.1 + np.arange(21), ("GR", "gAPI"): GR}))).wells
    assert well.depth[0] == 1500.1


def test_a_log_against_time_is_refused(dlis, read):
    with pytest.raises(InputError, match="none of its frames is indexed by depth"):
        read(dlis(("NON-STANDARD", {("TIME", "ms"): np.arange(21), ("GR", "gAPI"): GR})))


@pytest.mark.parametrize("length", [0, 50, 500, -7])
def test_a_file_that_is_cut_off(dlis, read, length):
    path = dlis(("BOREHOLE-DEPTH", {("TDEP", "m"): np.arange(21), ("GR", "gAPI"): GR}))
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match=r"a\.dlis: .*cut off"):
        read(path)


def test_a_name_in_another_code_page(dlis, read):
    path = dlis(("BOREHOLE-DEPTH", {("TDEP", "m"): np.arange(21), ("GR", "gAPI"): GR}), name="ZZZZ")
    path.write_bytes(path.read_bytes().replace(b"ZZZZ", "西井".encode("gbk")))
    with pytest.raises(InputError, match=r"--data\.encoding"):
        read(path)
    assert read(path, encoding="gbk").wells[0].name == "西井"
