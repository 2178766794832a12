import pytest


@pytest.mark.parametrize(
    ("curve", "step"),
    [
        ("RM.OHMM", 0),
        ("RM.OHMM", 0.001),
        ("ILM.OHMM", 0),
        ("RES.OHMM : Mud resistivity", 0.001),
        ("RHOM.G/C3 : Matrix density", 0.001),
    ],
)
def test_a_constant_or_a_property_of_the_mud_is_no_log(las, read, gamma, curve, step):
    rows = [[depth, gr, 2.1 + step * i] for i, (depth, gr) in enumerate(gamma())]
    wells = read(las(f"DEPT.M|GR.API|{curve}", rows))
    assert (wells.used, wells.left_out) == (["GR"], [curve.partition(".")[0]])


def test_a_density_at_just_the_labelled_depths_needs_the_users_word(write, read):
    write("a.csv", "Depth,GR,Density,Rock\n1,50,,\n2,30,2.65,Sand\n3,20,2.71,Lime\n4,60,,\n")
    assert read(label="Rock").used == ["GR"]
    assert read(label="Rock", curves=["GR", "Density"]).used == ["GR", "RHOB"]


def test_rock_types_are_no_resistivity(write, read):
    write("a.csv", "Depth,GR,RT\n" + "".join(f"{i},{50 + i},{1 + i % 3}\n" for i in range(12)))
    assert read().used == ["GR"]


def test_a_density_with_a_gap_in_a_well_that_is_labelled_throughout_is_a_log(write, read):
    rows = "".join(f"{d},{2 + d / 100 if d > 20 else ''},Sand\n" for d in range(50))
    assert read(write("a.csv", f"Depth,Density,Rock\n{rows}"), label="Rock").used == ["RHOB"]


def test_percent_signs_in_the_cells_state_the_unit(write, read):
    [well] = read(write("a.csv", "Depth,NPHI\n1,0.5%\n2,0.25%\n")).wells
    assert well.curves["NPHI"].round(4).tolist() == [0.005, 0.0025]
