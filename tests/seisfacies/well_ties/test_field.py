import re

import numpy as np
import pandas as pd
import pytest
import yaml

from common.errors import InputError


def verdicts(found):
    return {tie.well.name: tie.verdict for tie in found.ties}


def edit_log(files, name, change):
    path = files["well_logs"] / f"{name}.csv"
    change(pd.read_csv(path)).to_csv(path, index=False)


@pytest.mark.parametrize(("polarity", "event"), [(1, "peak"), (-1, "trough")])
def test_the_best_shift_undoes_an_error_in_the_table(oil_field, tied, polarity, event):
    found = tied(*oil_field({"B-2": 17, "C-3": -41}, polarity))
    assert [tie.best_shift for tie in found.ties] == pytest.approx([0, -17, 41], abs=1)
    assert min(tie.best_correlation for tie in found.ties) > 0.8
    assert verdicts(found) == {"A-1": "good", "B-2": "needs a shift", "C-3": "needs a shift"}
    assert f"an increase of impedance is a {event}" in found.notes[0]


def test_the_advised_shifts_include_the_users_own_and_tie_every_well(oil_field, tied):
    field = oil_field({"A-1": 20, "B-2": 30})
    [advice] = tied(*field, well_shifts={"A-1": -20, "B-2": -10}).advice
    shifts = yaml.safe_load(re.search(r'--data.well_shifts "(.*)"', advice)[1])
    assert shifts == pytest.approx({"A-1": -20, "B-2": -30}, abs=1)
    assert not tied(*field, well_shifts=shifts).warnings


def test_a_well_with_anothers_logs_is_named_as_poor(oil_field, tied):
    found = tied(*oil_field(strangers=["B-2"]))
    assert verdicts(found) == {"A-1": "good", "B-2": "poor", "C-3": "good"}
    assert found.warnings[0].startswith("B-2 ties poorly")
    assert found.warnings[1].endswith('--data.skip_wells "[B-2]"')


@pytest.mark.parametrize("error", [-70, 80, 130])
def test_a_side_lobe_of_a_match_beyond_the_limit_is_no_tie(oil_field, tied, error):
    assert verdicts(tied(*oil_field({"A-1": error})))["A-1"] == "poor"


def test_a_survey_in_depth_ties_in_metres(oil_field, tied):
    seismic, files = oil_field()
    found = tied(seismic, files, time_depth=None, vertical_unit="m", well_shifts={"C-3": 30})
    assert [tie.best_shift for tie in found.ties] == pytest.approx([0, 0, -30], abs=1)


def test_gaps_make_no_reflections_and_density_may_be_missing(oil_field, tied):
    seismic, files = oil_field()
    edit_log(files, "A-1", lambda log: log[~log["Depth (m)"].between(400, 500)])
    edit_log(files, "B-2", lambda log: log.drop(columns="RHOB"))
    edit_log(files, "C-3", lambda log: log.drop(columns="DT (us/m)"))
    found = tied(seismic, files)
    assert verdicts(found) == {"A-1": "good", "B-2": "good"}
    assert not ((found.ties[0].z > 372) & (found.ties[0].z < 468)).any()
    assert "No synthetic, with no sonic log: C-3." in found.notes


def test_runs_in_several_files_units_and_references_are_one_log(oil_field, tied):
    seismic, files = oil_field()
    whole = tied(seismic, files).ties[0]
    log = pd.read_csv(files["well_logs"] / "A-1.csv")
    (files["well_logs"] / "A-1.csv").unlink()
    depth, sonic, density, _ = log.to_numpy().T
    rows = [f"{z / 0.3048} {dt * 0.3048}\n" for z, dt in zip(depth, sonic, strict=True)]
    for name, part in ("deep", rows[1500:]), ("shallow", rows[1600::-1]):
        header = "~V\nVERS. 2.0 :\n~W\nWELL. a 1 :\n~C\nDEPT.FT :\nDTCO.US/F :\n~A\n"
        (files["well_logs"] / f"{name}.las").write_text(header + "".join(part))
    table = pd.DataFrame({"Well": "A-1", "TVDSS (m)": depth - 30, "DEN (kg/m3)": 1000 * density})
    table.to_csv(files["well_logs"] / "density.csv", index=False)
    np.testing.assert_allclose(tied(seismic, files).ties[0].synthetic, whole.synthetic, atol=1e-4)


def test_a_lithology_log_becomes_the_wells_beds(oil_field, tied):
    sand, shale = tied(*oil_field()).wells[0].intervals
    assert (sand.lithology, shale.lithology) == ("sand", "shale")
    assert [sand.top, sand.base, shale.top] == pytest.approx([150, 439, 439], abs=0.2)


def test_depths_with_no_unit_are_not_guessed(oil_field, tied):
    seismic, files = oil_field()
    edit_log(files, "A-1", lambda log: log.rename(columns={"Depth (m)": "Depth"}))
    assert re.match("A-1.csv: left out.*--data.well_units", tied(seismic, files).warnings[0])
    assert verdicts(tied(seismic, files, well_units=["m"]))["A-1"] == "good"


def test_a_folder_of_logs_is_offered_and_not_read(oil_field, tied):
    seismic, files = oil_field()
    found = tied(seismic, files, well_logs=None)
    assert not found.ties
    assert found.notes[0].endswith(f"--data.well_logs {files['well_logs']}")


def test_a_file_with_no_logs_is_refused(oil_field, tied):
    seismic, files = oil_field()
    with pytest.raises(InputError, match="holds no logs"):
        tied(seismic, files, well_logs=files["well_heads"])


def test_fit_stops_for_a_well_that_ties_at_another_time(oil_field, cli, tmp_path, capsys):
    seismic, files = oil_field({"B-2": 20}, strangers=["A-1"])
    files |= {"seismic": seismic, "labels": tmp_path / "tops.csv", "well_folds": 0}
    given = [*(f"--data.{name}={path}" for name, path in files.items()), "--out", tmp_path / "run"]
    with pytest.raises(SystemExit):
        cli("fit", *given)
    assert '--data.well_shifts "{B-2: -20}"' in capsys.readouterr().err
    cli("fit", *given, "--data.well_shifts", "{B-2: 0}")
