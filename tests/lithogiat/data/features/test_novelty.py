import numpy as np

from lithogiat.data.features.novelty import Novelty


def fitted(values, wells=4):
    well = np.arange(len(values)) * wells // len(values)
    return Novelty.fit(values, np.zeros(len(values), int), well, ["RHOB", "NPHI", "CALI"])


def porous_rock():
    rng = np.random.default_rng(0)
    return rng.normal(size=(2000, 1)) * [-1, 1, 0] + 0.1 * rng.normal(size=(2000, 3))


def test_ordinary_values_in_a_new_combination_are_unlike_the_labelled_rock():
    porous, salt, density_alone = fitted(porous_rock()).radii(
        np.array([[-1, 1, 0], [-1, -1, 0], [-1, np.nan, np.nan]])
    )
    assert salt > 2
    assert max(porous, density_alone) < 0.1


def test_one_odd_well_does_not_widen_what_is_familiar():
    values = porous_rock()
    values[:100, 0] += 30
    assert fitted(values).radius == fitted(porous_rock()).radius


def test_a_wider_hole_is_no_new_rock():
    assert fitted(porous_rock()).radii(np.array([[0, 0, 20.0]])) < 0.1
