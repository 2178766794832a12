import pytest


def test_the_hole_is_read_whatever_the_inputs(las, read):
    curves = "DEPT.F GR.API TVD.F CALI.MM HDRA.K/M3"
    top = "X.M 600100 :\nY.M 6000200 :\nEKB.M 30 :\n"
    las(
        curves,
        [[1000, 5, 900, 254, 50], [1010, 6, 909, 254, 60]],
        top=top,
        extra="~P\nBS.MM 215.9 :\n",
    )
    [well] = read(curves=["GR"]).wells
    expected = {"X": 600100, "Y": 6000200, "TVD": 274.32, "TVDSS": 244.32}
    expected |= {"CALI": 10, "BS": 8.5, "DRHO": 0.05}
    assert well.survey.iloc[0].to_dict() == pytest.approx(expected)
    assert list(well.curves) == ["GR"]


@pytest.mark.parametrize("values", [(30, 30), (5, 50)], ids=["constant", "steeper than the hole"])
def test_what_cannot_be_a_vertical_depth_is_none(write, read, values):
    write("a.csv", "Depth (m),GR,Z\n1,10,{}\n2,20,{}\n".format(*values))
    assert read().wells[0].survey.empty
