import pytest


@pytest.mark.parametrize(
    ("name", "heading", "label"),
    [
        ("samples.csv", "Density,Rock", "Rock"),
        ("samples.csv", "RHOB,Rock", "Rock"),
        ("samples.csv", "RHOB,Lithology", None),
        ("plugs.csv", "RHOB,Remark", None),
        ("core/a.csv", "RHOB,Remark", None),
    ],
)
def test_what_is_measured_on_core_is_no_input(
    las, write, read, gamma, caplog, name, heading, label
):
    las("DEPT.M GR.API", gamma())
    write(name, f"Well,Depth (m),{heading}\nA,1505,2.65,Sand\nA,1505.5,2.71,Lime\n")
    wells = read(label=label)
    assert wells.used == ["GR"]
    assert wells.wells[0].labels[10] == (label and "Sand")
    assert f"{name} looks like a table of core" in caplog.text


def test_a_labelled_table_as_long_as_the_logs_is_a_log(las, write, read, gamma):
    las("DEPT.M PE.", [[depth, gr / 30] for depth, gr in gamma()])
    write("a.csv", "Well,Depth (m),GR,Rock\n" + "".join(f"A,{d},{gr},Sand\n" for d, gr in gamma()))
    assert read(label="Rock").used == ["GR", "PE"]


def test_a_table_of_tops_adds_no_depths_and_no_wells(las, write, read):
    las("DEPT.M GR.API", [[1, 50]])
    write("0 tops.csv", "Well,Surface,MD\na,Brent,900\nB,Brent,950\n")
    [well] = read().wells
    assert (well.name, well.depth.tolist()) == ("A", [1])


def test_beds_beside_the_logs_of_their_wells_are_left_out(las, write, read, caplog):
    las("DEPT.M GR.API", [[1, 50]])
    write("beds.csv", "Well,Top (m),Base (m),DEN,Rock\nA,0,2,2.65,Sand\n")
    assert read().used == ["GR"]
    assert "beds.csv: left out, as it holds intervals" in caplog.text


def test_core_that_was_exported_as_las_is_no_input(las, read, gamma):
    las("DEPT.M GR.API", gamma())
    las("DEPT.M RHOB.G/C3", [[1505, 2.65]], name="a_core.las")
    assert read().used == ["GR"]


def test_a_density_as_long_as_the_other_logs_is_a_log(las, write, read, gamma):
    las("DEPT.M GR.API", gamma())
    write(
        "b.csv", "Well,Depth (m),Density\n" + "".join(f"A,{d},{2 + g / 300}\n" for d, g in gamma())
    )
    assert read().used == ["GR", "RHOB"]
