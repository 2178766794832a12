import numpy as np

from seisfacies.io.horizons.writing import HorizonMap, write_horizons, write_thickness

POSITIONS = np.where(np.arange(24).reshape(4, 6) == 1, np.nan, 1.5)
HORIZON = HorizonMap(POSITIONS, np.full((4, 6), 0.87), np.eye(4, 6, dtype=bool))


def rows(path):
    return [" ".join(line.split()) for line in path.read_text("utf-8").splitlines()]


def test_the_written_layouts(write_segy, survey_of, tmp_path):
    geometry = survey_of(write_segy()).geometry
    write_horizons(tmp_path, geometry, {"Top a": HORIZON})
    write_thickness(tmp_path, geometry, {"a": POSITIONS})
    charisma = rows(tmp_path / "Top_a.charisma")
    assert (len(charisma), charisma[0]) == (23, "INLINE : 10 XLINE : 20 600500.50 6000250.00 6.000")
    assert rows(tmp_path / "Top_a.xyz")[2:4] == [
        "# X Y Z (ms) Confidence Predicted Picked",
        "600500.50 6000250.00 6.000 0.87 6.000 1",
    ]
    assert rows(tmp_path / "a.xyz")[1:3] == ["# X Y Thickness (ms)", "600500.50 6000250.00 1.50"]


def test_any_names_get_files_of_their_own(write_segy, survey_of, tmp_path):
    names = ["../砂岩 a", "..\\砂岩 A", "CON"]
    write_horizons(tmp_path, survey_of(write_segy()).geometry, dict.fromkeys(names, HORIZON))
    assert len({path.name.lower() for path in tmp_path.glob("*.xyz")}) == 3
    assert {rows(path)[0] for path in tmp_path.glob("*.xyz")} == {f"# Horizon: {n}" for n in names}
