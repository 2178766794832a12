import numpy as np
import pytest
from numpy.testing import assert_allclose

from common.errors import InputError
from seisfacies.io.attributes.matching import counterparts, match_attributes, profiles_of


@pytest.fixture
def opened(cubes, survey_of, tmp_path):
    """The stack's first or last two inlines, with attributes given as `file name=cube`."""

    def open_half(half, *attributes, stack="stack"):
        folder, paths = tmp_path / str(half), []
        folder.mkdir(exist_ok=True)
        for each in stack, *attributes:
            name, _, cube = each.partition("=")
            paths.append(folder / f"{name}.npy")
            sign = -1 if cube.startswith("-") else 1
            np.save(paths[-1], sign * cubes[cube.strip("-") or name][2 * half : 2 * half + 2])
        return survey_of(paths[0], attributes=paths[1:])

    return open_half


@pytest.mark.parametrize(
    ("trained", "half", "given", "message"),
    [
        (["near", "far"], 0, [], r"2 attributes, \[near,far\], and is given none"),
        (["near"], 0, ["near", "far"], r"1 attribute, \[near\], and is given \[near,far\]"),
        ([], 0, ["far"], r"without attributes, so it cannot use \[far\]"),
        (["near", "far"], 0, ["near=far", "far=near"], "wrong place"),
        (["a=near", "b=near"], 1, ["new_b=near", "new_a=near"], "new_b seems .* wrong place"),
        (["near", "far"], 1, ["x=far", "y=near"], "wrong place"),
        (["near", "far"], 0, ["near", "near"], "wrong place"),
        (["impedance", "density"], 1, ["x=density", "y=impedance"], "wrong place"),
        (["impedance"], 1, ["impedance=density"], "is a property of 2.2.* same units"),
        (["far"], 1, ["impedance"], "impedance is a property"),
        (["near"], 1, ["near=-near"], "correlation of -0.9"),
    ],
)
def test_other_attributes_than_the_runs_are_refused(opened, trained, half, given, message):
    profiles = profiles_of(opened(0, *trained))
    with pytest.raises(InputError, match=message):
        match_attributes(profiles, [opened(half, *given)])


def test_the_survey_in_an_attributes_place_is_refused(opened):
    with pytest.raises(InputError, match="far was an attribute of this run"):
        match_attributes(profiles_of(opened(0, "far")), [opened(0, "stack", stack="far")])


def test_another_surveys_attributes_may_have_any_names(opened, caplog):
    profiles = profiles_of(opened(0, "f3_near=near", "far", "impedance"))
    match_attributes(profiles, [opened(1, "f3_a=near", "b=far", "f3_ai=impedance")])
    assert not caplog.text


def test_a_property_keeps_its_training_scale_and_a_stack_gets_its_own(cubes, survey_of):
    first = survey_of(cubes["stack"], attributes=[cubes["far"], cubes["impedance"]])
    other = survey_of(cubes["stack"], attributes=[1000 * cubes["far"], cubes["impedance"] + 700])
    match_attributes(profiles := profiles_of(first), [other])
    change = (other.read_channels() - first.read_channels()) / first.scale
    assert_allclose(change[1], 0, atol=1e-3)
    assert_allclose(change[2], 700 / profiles[1].spread, atol=1e-3)


def test_a_property_three_spreads_from_its_training_values_is_refused(cubes, survey_of):
    profiles = profiles_of(survey_of(cubes["stack"], attributes=[cubes["impedance"]]))
    higher = cubes["impedance"] + 3 * profiles[0].spread
    with pytest.raises(InputError, match="--from_run"):
        match_attributes(profiles, [survey_of(cubes["stack"], attributes=[higher])])


def test_fine_tuning_finds_each_known_attribute_in_its_new_place(opened):
    trained = profiles_of(opened(0, "far", "impedance"))
    given = profiles_of(opened(1, "impedance", "density", "far"))
    assert counterparts(trained, given) == [1, None, 0]
    assert counterparts(trained, profiles_of(opened(1, "x=far", "y=density"))) == [0, None]
